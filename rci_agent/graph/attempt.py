"""One try at a node, or at one line of its `each`, and the record that it leaves for a resumed run."""

import glob
import itertools
import time
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from rci_agent.graph import sources
from rci_agent.graph.graph_run import GraphRun
from rci_agent.graph.health_files import holds_health
from rci_agent.graph.inputs import Inputs
from rci_agent.graph.outcomes import Outcome
from rci_agent.graph.progress import Milestone, Progress, Stage, digest, digest_of
from rci_agent.instructions.placeholders import fill_text
from rci_agent.runtime.secrets import Secrets
from rci_agent.runtime.trace import Event


@dataclass
class Attempt:
    inputs: Inputs
    progress: Progress
    item: str  # a name for the line, or "" for the whole node
    key: str
    is_private: bool
    steps: list[Event] = field(default_factory=list)  # its `start` and `step` events
    has_sent: bool = False
    has_asked_model: bool = False

    def __post_init__(self) -> None:
        node, self.shared_trace, self.began = self.inputs.node, self.run.trace, time.time_ns()
        run = replace(self.run, trace=self.shared_trace.heard_by(self.hear))
        self.inputs = replace(self.inputs, run=run.discreet(self.is_private), opened=[])
        self._latest = Milestone(node.id, digest(node), "started", None, self.item, self.key, time=self.began)

    def hear(self, event: Event) -> None:
        self.has_asked_model |= event["type"] == "call"
        if event["type"] in ("start", "step"):
            self.steps.append(event)

    @property
    def run(self) -> GraphRun:
        return self.inputs.run

    @cached_property
    def home(self) -> Path:
        """Each attempt has its own folder, so that nothing of an earlier one is lost or taken for new."""
        name, nodes = f"{self.inputs.node.id}{self.item and '-'}{self.item[:8]}", self.run.folder / "nodes"
        nodes.mkdir(exist_ok=True)
        for count in itertools.count(1):
            try:
                (home := nodes / (f"{name}-{count}" if count > 1 else name)).mkdir()
            except FileExistsError:
                continue
            break
        self._latest = replace(self._latest, home=f"nodes/{home.name}")
        return home

    def heed_opened_files(self) -> None:
        """A file whose path came out of an output may turn out to hold health figures."""
        if not self.is_private and any(map(holds_health, self.inputs.opened)):
            self.is_private, self.inputs = True, replace(self.inputs, run=self.run.discreet(True))

    def rests_on(self, files: Iterable[Path], patterns: Iterable[str] = ()) -> None:
        """Take note of the node's input files as they are now, which is before any change is applied."""
        lasting = (file for file in [*self.inputs.opened, *files] if file.parent.name != "inputs")
        watched = sorted({*(glob.escape(str(file)) for file in lasting), *patterns})
        self._latest = replace(self._latest, patterns=watched, seen=sources.state_of(watched))

    def note(self, stage: Stage, outcome: Outcome | None = None, applied: int = 0) -> None:
        self.progress.note(
            replace(self._latest, stage=stage, outcome=outcome and self.sealed(outcome), applied=applied)
        )

    def note_sending(self) -> None:
        if not self.has_sent:
            self.has_sent = True
            self.note("sending")

    def sealed(self, outcome: Outcome) -> Outcome:
        seen = sorted((path, sign.split(":")[-1]) for path, sign in self._latest.seen.items())
        stamp, private = digest_of(self._latest.digest, self.key, seen), self.is_private or outcome.private
        return replace(outcome, stamp=stamp, private=private).shown(self.progress.secrets)


def unhidden(text: str, source: str, secrets: Secrets) -> str:
    """A model saw a placeholder where its source had the value, so its words get the value back.

    A source that only spells the placeholder gets nothing.
    """
    return fill_text(text, {name: value for name, value in secrets.typable.items() if value in source})
