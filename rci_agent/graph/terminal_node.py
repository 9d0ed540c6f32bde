"""Runs a node on the terminal agent."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from rci_agent.agent.job import Job
from rci_agent.agent.mind import Mind
from rci_agent.errors import ActionError, Stop
from rci_agent.graph import sources
from rci_agent.graph.agents import AgentWork, NodeSession
from rci_agent.graph.applied import applied_in
from rci_agent.graph.attempt import unhidden
from rci_agent.graph.outcomes import Outcome
from rci_agent.graph.recording import recorded
from rci_agent.instructions.parser import Instruction
from rci_agent.instructions.placeholders import fill
from rci_agent.instructions.scripts import ScriptLine
from rci_agent.runtime.budget import Budget
from rci_agent.runtime.result import Result
from rci_agent.runtime.run import Run
from rci_agent.terminal.masking import MASK
from rci_agent.terminal.session import ShellSession, checked_folder

MAX_INPUT_FILES = 1_000  # each is a mount
MASKED = "it shows a value from a key or dotenv file: write it to a file instead"


class NodeShell(NodeSession, ShellSession):
    gives_data = False  # a program reads what a script's last command prints
    when_solved: Callable[[Job, Result], None] = staticmethod(lambda job, result: None)  # before applying

    def work_on(
        self, job: Job, mind: Mind, budget: Budget | None = None, notes: Sequence[str] = ()
    ) -> Result:
        steps = [line.instruction for line in job.script if not line.instruction.facts.ends]
        if self.gives_data and steps and steps[-1].verb == "run":
            self._terminal.data_command = fill(steps[-1], self._run.secrets.typable)
        if (result := super().work_on(job, mind, budget, notes)).solved:
            self.when_solved(job, result)
        return result

    def printed(self) -> Outcome:
        """What the last command printed, less the line feed at its end."""
        try:
            exact = self._terminal.printed_exactly() or ""
        except ActionError as error:
            return Outcome("claimed", f"[{error}]", unusable=str(error))
        data = exact.removesuffix("\n")
        if (shown := self._terminal.mask(data)) != self._run.secrets.redact(data):
            return Outcome("claimed", shown, unusable=MASKED)
        return Outcome("claimed", shown, data=data, line_end=exact[len(data) :])


class TerminalWork(AgentWork):
    _solved, _job, _printed = Outcome("failed"), Job(), ""  # as they were when its work was solved

    def work(self) -> Outcome:
        with self.prepared():
            job = self.own_job()
            return self.ended(self.shell(self.run_with_secrets()).complete(job, self.inputs.run.mind))

    def recheck(self, kept: Outcome) -> Outcome:
        """The node's check, on its folder as it is now."""
        if not self.inputs.marked("check"):
            return kept
        with self.prepared():
            job = Job(script=[ScriptLine(1, Instruction("done"))], check=self.check)
            result = self._opened(self.run_with_secrets()).complete(job, self.inputs.run.mind)
        if result.solved:
            return kept
        why = f"it ran before, but now {result.reason.partition('`done`: ')[2] or result.reason}"
        why += "" if self.attempt.item else f"; --again {self.inputs.node.id} runs it again"
        return replace(kept, status="failed", reason=why, warning="")

    def shell(self, run: Run) -> NodeShell:
        """With the node's earlier changes set aside, if it runs again."""
        notes, shell = self.notes, self._opened(run)
        shell.notes, shell.gives_data = notes, bool(self.wanted)
        shell.when_solved = partial(self._about_to_apply, shell)
        self.attempt.note("started")
        for first in range(0, len(commands := self.rewind.commands), 100):
            if not (
                step := shell.act(str(Instruction("run", text=" &&\n".join(commands[first : first + 100]))))
            ):
                shell.close()
                raise Stop("failed", f"its earlier changes could not be set aside: {step.report}")
        self.attempt.steps.clear()
        return shell

    def ended(self, result: Result) -> Outcome:
        attempt = self.attempt
        since = applied_in(attempt.run.folder, attempt.began)
        applied = [each.path for each in since if each.home == f"nodes/{attempt.home.name}"]
        files = sorted(path for path in applied if Path(path).is_file() and os.path.realpath(path) == path)
        outcome = replace(self._solved, status=result.status, reason=result.reason, files=files)
        outcome = replace(outcome, ran_on=str(self.inputs.folder()))
        if outcome.solved:
            outcome = recorded(attempt, self._job, outcome, bool(self.wanted), self._printed)
            attempt.note("finished", outcome, len(applied))
        return outcome

    def _opened(self, run: Run) -> NodeShell:
        readable, folder = [*self.rewind.reads, *self.offered][:MAX_INPUT_FILES], self.inputs.folder()
        return NodeShell(run, checked_folder(folder, run.folder), inputs=readable, folder=self.attempt.home)

    def _about_to_apply(self, shell: NodeShell, job: Job, result: Result) -> None:
        """An answer that only repeats what was printed gives way to the exact text."""
        outcome, folder = shell.printed(), self.inputs.folder()
        self._job, self._printed = job, outcome.data
        if result.answer.strip() not in ("", outcome.output.strip()):
            answer = unhidden(result.answer, outcome.data, self.attempt.progress.secrets)
            outcome = (
                Outcome("claimed", answer, unusable=MASKED)
                if MASK in answer
                else Outcome("claimed", data=answer)
            )
        self._solved = replace(outcome, status=result.status, reason=result.reason, ran_on=str(folder))
        self.attempt.rests_on(
            self.files_used, [] if self.inputs.node.saves else sources.named_by(self.instructions, folder)
        )
        self.attempt.note("applying", self._solved)
