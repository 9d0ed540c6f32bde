"""How a node ended, and the record of that which lets a run resume."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from rci_agent.errors import SOLVED, SetupError, Status
from rci_agent.graph.nodes import GraphError, Node, in_order, nodes_from, redacted, to_json
from rci_agent.graph.scope import exists, places_of
from rci_agent.secrets import Secrets

FORMAT = 1


@dataclass(frozen=True)
class Outcome:
    status: Status | Literal["skipped"]
    output: str = ""
    reason: str = ""
    files: Sequence[str] = ()  # those that it made or changed
    ran_on: str = ""  # a site, a folder, a tool or a model
    replanned: bool = False
    resumed: bool = False
    evidence: str = ""  # of a failure, for the replan

    @property
    def solved(self) -> bool:
        return self.status in SOLVED

    @property
    def is_files(self) -> bool:
        return bool(self.files) and self.output == "\n".join(self.files)


def digest(*nodes: Node) -> str:
    """Equal for the same work: the same nodes, with scripts that say the same."""
    state = hashlib.sha256(to_json(nodes).encode())
    for node in nodes:
        for place in places_of(node):
            if place.kind == "script" and exists(place):
                state.update(Path(place.name).read_bytes())
    return state.hexdigest()


@dataclass
class Progress:
    """`progress.json` in the run's folder."""

    goal: str
    plan: str  # the digest of the user's plan, or of none
    nodes: list[Node]
    secrets: Secrets
    folder: Path = Path()
    approved: bool = (
        False  # only then are the nodes, with any replans, those that a later attempt goes on with
    )
    secret_sites: list[str] = field(default_factory=list)
    outcomes: dict[int, Outcome] = field(default_factory=dict)
    _finished: dict[str, dict[str, Any]] = field(default_factory=dict)

    @classmethod
    def load(cls, folder: Path | None, goal: str, plan: Sequence[Node], secrets: Secrets) -> "Progress":
        """What is left of earlier attempts. An edited plan keeps the finished nodes that it did not touch."""
        progress = cls(goal, digest(*plan), list(plan), secrets)
        if folder and (path := folder / "progress.json").exists():
            try:
                saved = json.loads(path.read_text(encoding="utf-8"))
                if saved["format"] != FORMAT or saved["goal"] != goal:
                    raise SetupError(
                        f"{folder} holds a run with another goal or format: choose another --out"
                    )
                progress._resume(saved)
            except (OSError, ValueError, KeyError, TypeError, GraphError) as error:
                raise SetupError(f"cannot resume from {path}: choose another --out") from error
        elif folder and (folder / "trace.jsonl").exists():
            raise SetupError(f"{folder} already holds another kind of run: choose another --out")
        return progress

    @property
    def unfinished(self) -> list[Node]:
        return [node for node in self.nodes if node.id not in self.outcomes]

    def record(self, node: Node, outcome: Outcome) -> None:
        self.outcomes[node.id] = outcome
        if outcome.solved:
            self._finished[str(node.id)] = {"digest": digest(node), "outcome": asdict(outcome)}
            self.save()

    def save(self) -> None:
        saved = {
            "format": FORMAT,
            "goal": self.goal,
            "plan": self.plan if self.approved else None,
            "nodes": [vars(redacted(node, self.secrets)) for node in self.nodes],
            "secret_sites": self.secret_sites,
            "finished": self._finished,
        }
        (partial := self.folder / "progress.partial").write_text(json.dumps(saved), encoding="utf-8")
        partial.replace(self.folder / "progress.json")

    def _resume(self, saved: dict[str, Any]) -> None:
        if saved["plan"] == self.plan:
            own = {to_json([redacted(node, self.secrets)]): node for node in self.nodes}
            self.nodes = [own.get(to_json([node]), node) for node in nodes_from(saved["nodes"])]
            self.approved, self.secret_sites = True, saved["secret_sites"]
        for node in in_order(self.nodes):
            kept = saved["finished"].get(str(node.id))
            if kept and kept["digest"] == digest(node) and self.outcomes.keys() >= set(node.dep):
                self.outcomes[node.id] = replace(Outcome(**kept["outcome"]), resumed=True)
                self._finished[str(node.id)] = kept
