"""What browser and terminal nodes have in common: their job, their inputs and their secrets."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from rci_agent.agent.job import Job
from rci_agent.errors import Stop
from rci_agent.graph.applied import Rewind
from rci_agent.graph.attempt import Attempt
from rci_agent.graph.graph_run import GraphRun
from rci_agent.graph.inputs import Inputs
from rci_agent.graph.kit import Kit
from rci_agent.graph.long_values import LONG
from rci_agent.graph.scope import locations_of, origin
from rci_agent.instructions.placeholders import fill_command, fill_text, names_in
from rci_agent.instructions.scripts import ParsedScript, UnkeptValue
from rci_agent.instructions.stand_ins import secret_behind
from rci_agent.session import Session
from rci_agent.terminal.changes.file_tree import remove_tree


class NodeSession(Session):
    notes: Sequence[str] = ()  # for the model, beside its goal

    def _prepare_for(self, job: Job) -> Sequence[str]:
        return [*super()._prepare_for(job), *self.notes]

    def _write_script(self) -> None:
        """`recording.py` writes a node's."""


@dataclass
class AgentWork:
    attempt: Attempt
    kit: Kit
    wanted: str  # what later nodes need of the output: "list", "data" or ""
    rewind: Rewind = field(default_factory=Rewind)

    @property
    def inputs(self) -> Inputs:
        return self.attempt.inputs

    @contextmanager
    def prepared(self) -> Iterator[None]:
        """The files that hold outputs last only as long as the node, since they may hold secrets."""
        for location in locations_of(self.inputs.node):
            self.kit.scope.require(location, self.inputs.node, self.inputs.run)
        self.attempt.inputs = replace(self.inputs, spill=(spill := self.attempt.home / "inputs"))
        try:
            yield
        finally:
            remove_tree(spill)

    def own_job(self) -> Job:
        try:
            return self.job(self.kit.script_of(self.inputs.node))
        except UnkeptValue:
            if not (self.inputs.marked("goal") and self.inputs.run.mind.model):
                raise
            return self.job(None)

    def job(self, script: ParsedScript | None) -> Job:
        inputs = self.inputs
        wording, variables = inputs.wording()
        values = variables | inputs.values(script.names if script else set())
        lines, fixed = (inputs.lines(script, values), script.fixed) if script else ((), {})
        variables |= {name: value for name, value in values.items() if len(value) <= LONG}
        return Job(fill_text(wording, variables), lines, variables, self.check, wording=wording, fixed=fixed)

    @property
    def check(self) -> str:
        if self.inputs.node.task == "browser":
            return self.inputs.value("expect").strip()
        return fill_command(command := self.inputs.marked("check"), self.inputs.values(names_in(command)))

    @property
    def notes(self) -> list[str]:
        """Only a node with a goal has a model to tell."""
        inputs = self.inputs
        if not inputs.marked("goal"):
            return []
        told = {"inputs": inputs.told(), "wanted": self.wanted, "place": inputs.node.task}
        return list(filter(None, [inputs.run.render("graph_inputs", **told)]))

    def run_with_secrets(self, url: str = "") -> GraphRun:
        """Data is typed as it is, so it must neither pass for a secret's placeholder nor carry one off."""
        node, run, secrets = self.inputs.node, self.inputs.run, self.inputs.run.secrets
        script = self.kit.script_of(node)
        own = names_in(" ".join(node.args.values())) | (script.names if script else set())
        data = "\n".join(self.inputs.given[number].data for number in self.kit.outputs_used(node))
        data += "" if node.each is None else "\n".join(["", *self.inputs.items()])
        needs = any(secret_behind(name, secrets.values) for name in own)
        spelt = [name for name in names_in(data) if secret_behind(name, secrets.typable)]
        if needs and spelt:
            raise Stop("failed", f"an output holds {{{{{min(spelt)}}}}}, which would be typed as the secret")
        if url and origin(url) not in self.attempt.progress.secret_sites:
            # A plain word or a short number occurs by chance, but only a script can type it unseen.
            shown = secrets.redact(data)
            by_chance = not node.args.get("goal") and secrets.restore(shown, ordinary_only=True) == data
            if needs or not (shown == data or by_chance):
                raise Stop("failed", "a secret is typed only on a site that your goal or plan names for it")
        elif not spelt:
            return run
        return replace(run, secrets=secrets.hidden_only())

    @property
    def offered(self) -> list[Path]:
        """The files that the agent may read or upload."""
        spilt = sorted(self.inputs.spill.glob("*")) if self.inputs.spill else []
        return [*spilt, *self.kit.users_files(), *self.inputs.files()]

    @property
    def instructions(self) -> list[str]:
        """What its steps have said, less their verbs."""
        steps = (step.get("instruction", "") for step in self.attempt.steps)
        texts = [self.attempt.progress.secrets.restore(text) for text in steps if not text.startswith("done")]
        return [text.partition(" ")[2].replace("\\n", "\n").replace('\\"', '"') for text in texts]

    @property
    def files_used(self) -> list[Path]:
        said = "\n".join(self.instructions)
        return [file for file in self.offered if file.name in said]
