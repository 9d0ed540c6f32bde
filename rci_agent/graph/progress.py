"""`progress.jsonl` in the run's folder: the graph, and then a line for each stage that a node has reached."""

import hashlib
import json
import os
import threading
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from rci_agent.errors import SetupError
from rci_agent.graph.nodes import GraphError, Node, ancestors_of, nodes_from, redacted, to_json
from rci_agent.graph.outcomes import Outcome
from rci_agent.graph.scope import exists, locations_of
from rci_agent.instructions.placeholders import fill_text
from rci_agent.runtime.secrets import Secrets
from rci_agent.storage import refuse_newer, write_whole

FORMAT = 2
NOT_STORED = "it held a secret, which is never stored, so run that node again with --again"

# A browser node is `sending` before a write leaves, and a terminal node `applying` before its folder changes.
Stage = Literal["started", "sending", "applying", "finished", "failed"]


@dataclass(frozen=True)
class Milestone:
    id: int
    digest: str  # of the node
    stage: Stage
    outcome: Outcome | None = None
    item: str = ""  # which line of an `each` it is about, or "" for the whole node
    key: str = ""  # a digest of the outputs that the node was given; format 1 has none
    home: str = ""  # the attempt's folder, within the run's
    time: int = 0  # when the attempt began, in nanoseconds
    patterns: Sequence[str] = ()  # of the files that it read
    seen: dict[str, str] = field(default_factory=dict)  # those files, each with a digest
    applied: int = 0  # how many paths it changed


def digest_of(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def digest(*nodes: Node) -> str:
    """Equal for the same work: the same nodes, with scripts that say the same."""
    state = hashlib.sha256(to_json(nodes).encode())
    for node in nodes:
        for location in locations_of(node):
            if location.kind == "script" and exists(location):
                state.update(Path(location.name).read_bytes())
    return state.hexdigest()


@dataclass
class Progress:
    goal: str
    plan: str  # the digest of the user's plan, or of none
    nodes: list[Node]
    secrets: Secrets
    folder: Path = Path()
    approved: bool = False  # only then does a later attempt go on with these nodes
    secret_sites: list[str] = field(default_factory=list)
    scripts: list[str] = field(default_factory=list)  # the user's files that the first graph ran as scripts
    parents: dict[int, int] = field(default_factory=dict)  # for each part of a split node, that node
    splits: dict[int, str] = field(default_factory=dict)  # for each split node, the key of what it was given
    outcomes: dict[int, Outcome] = field(default_factory=dict)  # of this attempt
    _milestones: dict[tuple[int, str], list[Milestone]] = field(default_factory=lambda: defaultdict(list))
    _lines: list[dict[str, Any]] = field(default_factory=list)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    @classmethod
    def load(cls, folder: Path | None, goal: str, plan: Sequence[Node], secrets: Secrets) -> "Progress":
        """What is left of earlier attempts."""
        progress = cls(goal, digest(*plan), list(plan), secrets)
        if folder and (path := folder / "progress.jsonl").exists():
            try:
                saved, *lines = _whole_lines(path)
                refuse_newer(path, saved["format"], FORMAT)
                if saved["goal"] != goal:
                    raise SetupError(f"{folder} holds a run with another goal: choose another --out")
                progress._resume(saved, lines)
            except (OSError, ValueError, KeyError, TypeError, GraphError) as error:
                raise SetupError(f"cannot resume from {path}: choose another --out") from error
        elif folder and (folder / "trace.jsonl").exists():
            raise SetupError(f"{folder} already holds another kind of run: choose another --out")
        return progress

    @property
    def finished(self) -> set[int]:
        """The nodes that an attempt has solved. Whether that still holds is seen when each is reached."""
        return {n.id for n in self.nodes if any(m.stage == "finished" for m in self.milestones(n)[-1:])}

    @property
    def unfinished(self) -> list[Node]:
        finished = self.finished
        return [node for node in self.nodes if node.id not in finished]

    def milestones(self, node: Node, item: str = "") -> list[Milestone]:
        """Those of the node as it is now, the latest last."""
        known = self._milestones.get((node.id, item), [])
        now = digest(node) if known else ""
        return [each for each in known if each.digest == now]

    def lines_done(self, node: Node, applied_homes: set[str]) -> set[str]:
        """The names of those that have sent something, or whose changes to a folder stand."""
        with self._lock:
            known = [m for (number, _), each in self._milestones.items() if number == node.id for m in each]
        now = digest(node)
        return {
            m.item
            for m in known
            if m.item and m.digest == now and (m.home in applied_homes or m.stage == "sending")
        }

    def has_sent(self, numbers: set[int]) -> bool:
        with self._lock:
            return any(
                m.stage == "sending" for (n, _), ms in self._milestones.items() if n in numbers for m in ms
            )

    def homes_of(self, numbers: set[int]) -> set[str]:
        with self._lock:
            return {m.home for (n, _), known in self._milestones.items() if n in numbers for m in known}

    def seen_before(self, time: int) -> dict[str, str]:
        """The files that any node had read by then."""
        with self._lock:
            earlier = [m for known in self._milestones.values() for m in known if m.time <= time]
        return {path: sign for m in sorted(earlier, key=lambda m: m.time) for path, sign in m.seen.items()}

    def parts_of(self, number: int) -> list[Node]:
        return [node for node in self.nodes if self.parents.get(node.id) == number]

    def above(self, number: int) -> list[int]:
        """The split nodes that a node is part of, the nearest first."""
        return [self.parents[number], *self.above(self.parents[number])] if number in self.parents else []

    def before(self, node: Node) -> set[int]:
        """All nodes that must finish before this one, with the parts of those that were split."""
        outer = [node, *(other for other in self.nodes if other.id in self.above(node.id))]
        found = {number for each in outer for number in ancestors_of(each, self.nodes)}
        return found | {number for number in self.parents if found & set(self.above(number))}

    @property
    def top(self) -> list[Node]:
        """The nodes that are no part of another."""
        return [node for node in self.nodes if node.id not in self.parents]

    @property
    def free_id(self) -> int:
        with self._lock:
            return max([*(node.id for node in self.nodes), *(number for number, _ in self._milestones)]) + 1

    def note(self, milestone: Milestone) -> None:
        line = self._stored(milestone)
        with self._lock, (self.folder / "progress.jsonl").open("a", encoding="utf-8") as file:
            self._milestones[milestone.id, milestone.item].append(milestone)
            self._lines.append(line)
            file.write(json.dumps(line) + "\n")
            if milestone.stage in ("sending", "applying"):
                file.flush()
                os.fsync(file.fileno())

    def save(self) -> None:
        saved = {
            "format": FORMAT,
            "goal": self.goal,
            "plan": self.plan if self.approved else None,
            "nodes": [redacted(node, self.secrets).as_json() for node in self.nodes],
            "secret_sites": self.secret_sites,
            "scripts": self.scripts,
            "parents": list(self.parents.items()),
            "splits": list(self.splits.items()),
        }
        with self._lock:
            text = "".join(json.dumps(line) + "\n" for line in (saved, *self._lines))
            write_whole(self.folder / "progress.jsonl", text)

    def _stored(self, milestone: Milestone) -> dict[str, Any]:
        """No secret is stored. Data that holds one is kept only if its placeholders give it back exactly."""
        line, redact = {"format": FORMAT, **asdict(milestone)}, self.secrets.redact
        line["patterns"] = list(map(redact, milestone.patterns))
        line["seen"] = {redact(path): sign for path, sign in milestone.seen.items()}
        if outcome := milestone.outcome:
            line["outcome"]["files"] = list(map(redact, outcome.files))
            del line["outcome"]["data"]
            line["filled"] = outcome.data != outcome.output
            if line["filled"] and self._filled(outcome.output) != outcome.data:
                line["outcome"]["unusable"] = outcome.unusable or NOT_STORED
        return line

    def _read(self, line: dict[str, Any]) -> Milestone:
        fields = {"stage": "finished", **line}
        del fields["format"]
        is_filled = fields.pop("filled", False)
        fields["patterns"] = list(map(self._filled, line.get("patterns", [])))
        fields["seen"] = {self._filled(path): sign for path, sign in line.get("seen", {}).items()}
        if line["outcome"]:
            outcome = Outcome(**line["outcome"])
            data = self._filled(outcome.output) if is_filled else outcome.output
            if is_filled and data == outcome.output:  # the secret was not given this time
                outcome = replace(outcome, unusable=outcome.unusable or NOT_STORED)
            files = list(map(self._filled, outcome.files))
            fields["outcome"] = replace(outcome, data="" if outcome.unusable else data, files=files)
        return Milestone(**fields)

    def _filled(self, text: str) -> str:
        return fill_text(text, self.secrets.values)

    def _resume(self, saved: dict[str, Any], lines: list[dict[str, Any]]) -> None:
        parents, splits = dict(saved.get("parents", [])), dict(saved.get("splits", []))
        if saved["plan"] == self.plan:
            own = {to_json([redacted(node, self.secrets)]): node for node in self.nodes}
            self.nodes = [own.get(to_json([node]), node) for node in nodes_from(saved["nodes"])]
            self.approved, self.secret_sites, self.scripts = True, saved["secret_sites"], saved["scripts"]
            self.parents, self.splits = parents, splits
        else:
            self._keep_parts(nodes_from(saved["nodes"]), parents, splits)
        self._lines = lines
        for milestone in map(self._read, lines):
            self._milestones[milestone.id, milestone.item].append(milestone)

    def _keep_parts(self, earlier: Sequence[Node], parents: dict[int, int], splits: dict[int, str]) -> None:
        """An edit elsewhere in the plan must not have a node split anew, and its work done twice."""
        own = {node.id for node in self.nodes}
        kept = {node.id for node in self.nodes if redacted(node, self.secrets) in earlier}
        for part in sorted(earlier, key=lambda node: node.id):  # a part's id is above its parent's
            if parents.get(part.id) in kept:
                if part.id in own:
                    raise SetupError(
                        f"the id {part.id} belongs to a part of node {parents[part.id]}: use another"
                    )
                kept.add(part.id)
                self.nodes.append(part)
                self.parents[part.id] = parents[part.id]
        self.splits = {number: key for number, key in splits.items() if number in kept}


def _whole_lines(path: Path) -> list[dict[str, Any]]:
    lines = []
    for line in path.read_bytes().splitlines():
        with suppress(ValueError):  # a kill tore it
            lines.append(json.loads(line))
    return lines
