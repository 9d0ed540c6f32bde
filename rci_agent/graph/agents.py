"""Runs a node on the browser agent or the terminal agent."""

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

from rci_agent.agent.job import Job
from rci_agent.browser.session import checked_permissions
from rci_agent.errors import Stop
from rci_agent.graph import sources
from rci_agent.graph.applied import Rewind, applied_in
from rci_agent.graph.attempt import Attempt, unhidden
from rci_agent.graph.graph_run import GraphRun
from rci_agent.graph.inputs import Inputs
from rci_agent.graph.kit import Kit
from rci_agent.graph.outcomes import Outcome
from rci_agent.graph.recording import recorded
from rci_agent.graph.scope import locations_of, origin
from rci_agent.graph.sessions import MASKED, NodeBrowser, NodeShell
from rci_agent.instructions.parser import Instruction
from rci_agent.instructions.placeholders import fill_command, names_in
from rci_agent.instructions.scripts import ScriptLine
from rci_agent.runtime.result import Result
from rci_agent.storage import unused_name
from rci_agent.terminal.changes.file_tree import remove_tree
from rci_agent.terminal.masking import MASK
from rci_agent.terminal.session import checked_folder

MAX_INPUT_FILES = 1_000  # each is a mount

_moving_downloads = threading.Lock()
_using_profile = threading.Lock()  # one browser at a time can have the user's own


@dataclass(frozen=True)
class AgentWork:
    attempt: Attempt
    kit: Kit
    wanted: str  # what later nodes need of the output: "list", "data" or ""
    rewind: Rewind

    def browse(self) -> Outcome:
        with self._inputs() as inputs:
            url, job = inputs.url(), self.job(inputs)
            with self.browser(inputs, url, job) as browser:
                result = browser.work_on(job, inputs.run.mind)
                outcome = self.browsed(browser, result)
                text = "" if result.answer else outcome.data
            files = self.collected(browser.downloads)
        outcome = replace(outcome, data="" if files else outcome.data, files=files, ran_on=url)
        return self._ended(recorded(self.attempt, job, outcome, bool(self.wanted), text))

    def shell(self) -> Outcome:
        with self._inputs() as inputs:
            folder, job = inputs.folder(), self.job(inputs)
            solved, printed = Outcome("failed", ran_on=str(folder)), ""

            def when_solved(result: Result) -> None:
                nonlocal solved, printed
                solved, printed = (
                    replace(self.printed(shell, result), ran_on=str(folder)),
                    shell.printed().data,
                )
                self.about_to_apply(solved, folder)

            shell = self.sandbox(inputs, folder, job)
            shell.when_solved = when_solved
            result = shell.complete(job, inputs.run.mind)
        outcome = replace(
            solved, status=result.status, reason=result.reason, files=self.changed(result, folder)
        )
        return self._ended(recorded(self.attempt, job, outcome, bool(self.wanted), printed))

    def recheck(self, kept: Outcome) -> Outcome:
        """A terminal node's check, on its folder as it is now."""
        if not self.attempt.inputs.node.args.get("check", "").strip():
            return kept
        with self._inputs() as inputs:
            job = Job(script=[ScriptLine(1, Instruction("done"))], check=self._check(inputs))
            result = self._shell_on(inputs, inputs.folder(), job).complete(job, inputs.run.mind)
        if result.solved:
            return kept
        why = f"it ran before, but now {result.reason.partition('`done`: ')[2] or result.reason}"
        return replace(
            kept, status="failed", reason=f"{why}; --again {inputs.node.id} runs it again", warning=""
        )

    def job(self, inputs: Inputs) -> Job:
        for location in locations_of(inputs.node):
            self.kit.scope.require(location, inputs.node, inputs.run)
        script = self.kit.script_of(inputs.node)
        goal, variables = inputs.briefing(self.wanted)
        variables |= inputs.values(script.text if script else "")
        check = inputs.value("expect").strip() if inputs.node.task == "browser" else self._check(inputs)
        return Job(goal, inputs.lines(script) if script else (), variables, check)

    @contextmanager
    def browser(self, inputs: Inputs, url: str, job: Job) -> Iterator[NodeBrowser]:
        scope, launch = self.kit.scope, self.kit.launch
        permissions = checked_permissions(url, [*scope.named("site"), *scope.also_allowed], self._offered)
        run = self._with_secrets(inputs, job, url)
        with (
            _using_profile if launch.profile or launch.attach else nullcontext(),
            NodeBrowser(run, *permissions, launch, self.attempt.home) as browser,
        ):
            browser.tell_before_writes(self.attempt.note_sending)
            yield browser
        self.attempt.rests_on(self._files_used)

    def browsed(self, browser: NodeBrowser, result: Result) -> Outcome:
        text = browser.page_text() if result.solved else ""
        answer = unhidden(result.answer, text, self.attempt.progress.secrets)
        return Outcome(result.status, reason=result.reason, data=answer or text)

    def collected(self, downloads: Sequence[Path]) -> list[str]:
        """Every node's downloads end in the run's one `downloads/`."""
        run, files = self.attempt.run, []
        with _moving_downloads:
            for download in downloads:
                (home := run.folder / "downloads").mkdir(exist_ok=True)
                files.append(str(download.rename(unused_name(home / run.secrets.redact(download.name)))))
        return files

    def sandbox(self, inputs: Inputs, folder: Path, job: Job) -> NodeShell:
        shell = self._shell_on(inputs, folder, job)
        self.attempt.note("started")
        if self.wanted:
            shell.pipe_last_command(job.script)
        if self.rewind.commands:
            step = shell.act(str(Instruction("run", text=" &&\n".join(self.rewind.commands))))
            if not step.ok:
                shell.close()
                raise Stop("failed", f"its earlier changes could not be set aside: {step.report}")
            self.attempt.steps.clear()
        return shell

    def printed(self, shell: NodeShell, result: Result) -> Outcome:
        """An answer that only repeats what was printed gives way to the exact text."""
        outcome = replace(shell.printed(), status=result.status, reason=result.reason)
        if result.answer.strip() in ("", outcome.output.strip()):
            return outcome
        answer = unhidden(result.answer, outcome.data, self.attempt.progress.secrets)
        if MASK in answer:
            return Outcome(result.status, answer, result.reason, unusable=MASKED)
        return Outcome(result.status, reason=result.reason, data=answer)

    def about_to_apply(self, solved: Outcome, folder: Path) -> None:
        self.attempt.rests_on(self._files_used, sources.named_by(self._instructions, folder))
        self.attempt.note("applying", solved)

    def changed(self, result: Result, folder: Path) -> list[str]:
        applied = set(result.details["changed_files"] if result.details["applied"] else [])
        names = map(self.attempt.progress.secrets.restore, sorted(applied - set(result.details["held_back"])))
        paths = (folder / name for name in names)
        return [str(path) for path in paths if path.is_file() and os.path.realpath(path) == str(path)]

    def _ended(self, outcome: Outcome) -> Outcome:
        attempt = self.attempt
        if outcome.solved:
            home = f"nodes/{attempt.home.name}"
            applied = applied_in(attempt.run.folder) if attempt.inputs.node.task == "terminal" else []
            attempt.note("finished", outcome, sum(each.home == home for each in applied))
        elif attempt.has_sent and outcome.status in ("failed", "stuck"):
            attempt.note("failed")
        return outcome

    @contextmanager
    def _inputs(self) -> Iterator[Inputs]:
        """The files that hold outputs last only as long as the node, since they may hold secrets."""
        spill = self.attempt.home / "inputs"
        spill.mkdir()
        try:
            yield replace(self.attempt.inputs, spill=spill)
        finally:
            remove_tree(spill)

    def _shell_on(self, inputs: Inputs, folder: Path, job: Job) -> NodeShell:
        readable = [*self.rewind.reads, *self._offered][:MAX_INPUT_FILES]
        run, home = self._with_secrets(inputs, job), self.attempt.home
        return NodeShell(run, checked_folder(folder, run.folder), inputs=readable, folder=home)

    def _check(self, inputs: Inputs) -> str:
        return fill_command(command := inputs.marked("check"), inputs.values(command))

    def _with_secrets(self, inputs: Inputs, job: Job, url: str = "") -> GraphRun:
        """Data is typed as it is, so it must neither pass for a secret's placeholder nor carry one off."""
        run, secrets, script = inputs.run, inputs.run.secrets, self.kit.script_of(inputs.node)
        own = " ".join([*inputs.node.args.values(), script.text if script else ""])
        data = "\n".join([inputs.item, *(inputs.given[n].data for n in self.kit.outputs_used(inputs.node))])
        needs, spelt = names_in(own) & secrets.values.keys(), names_in(data) & secrets.typable.keys()
        if needs and spelt:
            raise Stop("failed", f"an output holds {{{{{min(spelt)}}}}}, which would be typed as the secret")
        if url and origin(url) not in self.attempt.progress.secret_sites:
            # A plain word or a short number occurs by chance, but only a script can type it unseen.
            shown = secrets.redact(data)
            harmless = data == (shown if job.goal else secrets.restore(shown, ordinary_only=True))
            if needs or not (harmless or shown == data):
                raise Stop("failed", "a secret is typed only on a site that your goal or plan names for it")
        elif not spelt:
            return run
        return replace(run, secrets=secrets.hidden_only())

    @property
    def _offered(self) -> list[Path]:
        spilt = sorted((self.attempt.home / "inputs").glob("*"))
        return [*spilt, *self.kit.users_files(), *self.attempt.inputs.files()]

    @property
    def _instructions(self) -> list[str]:
        steps = (step.get("instruction", "") for step in self.attempt.steps)
        texts = [self.attempt.progress.secrets.restore(text) for text in steps if not text.startswith("done")]
        return [text.partition(" ")[2].replace("\\n", "\n").replace('\\"', '"') for text in texts]

    @property
    def _files_used(self) -> list[Path]:
        said = "\n".join(self._instructions)
        return [file for file in self._offered if file.name in said]
