"""A sandboxed shell that stays open: `open_shell`."""

import os
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from rci_agent.agent import Agent
from rci_agent.agent.job import Job, filled_check
from rci_agent.agent.mind import Mind
from rci_agent.approval import Approver
from rci_agent.errors import Fault, SetupError
from rci_agent.instructions.placeholders import Values
from rci_agent.runtime.budget import Budget
from rci_agent.runtime.environment import Verdict
from rci_agent.runtime.result import Result
from rci_agent.runtime.run import Run, new_run, runs_home
from rci_agent.runtime.schema import SchemaSource
from rci_agent.runtime.secrets import Secrets
from rci_agent.runtime.trace import Listener
from rci_agent.session import GoalGiver, Session
from rci_agent.terminal.changes.change import Change
from rci_agent.terminal.changes.file_tree import remove_tree
from rci_agent.terminal.changes.layer import Layer
from rci_agent.terminal.changes.offer import Applied, Offer
from rci_agent.terminal.changes.pending import CHANGED_MEANWHILE, Pending, flaws_in
from rci_agent.terminal.changes.review import ChangeReviewer
from rci_agent.terminal.handover import Handover, after
from rci_agent.terminal.probe import make_layer
from rci_agent.terminal.sandbox.bubblewrap import find_bubblewrap
from rci_agent.terminal.sandbox.limits import Limits
from rci_agent.terminal.terminal import Terminal

SENT_BACK = (
    "{goal}\n\nThe work so far is still in place. The person has reviewed its changes and sent them back "
    "with this comment, which comes first where it differs from the goal: {comment}"
)


def open_shell(
    folder: Path | str,
    *,
    approver: Approver,
    agent: Agent | None = None,
    variables: Values | None = None,
    secrets: Secrets | Mapping[str, str] | None = None,
    check: str | None = None,
    read: Sequence[Path | str] = (),
    network: bool = False,
    limits: Limits | None = None,
    git_setup: bool = False,
    out: Path | str | None = None,
    listener: Listener | None = None,
) -> "ShellSession":
    """Start a sandboxed bash on a private layer over a folder. Use it in a `with` block, or call `close`.

    Args:
        folder: The folder to work on. Only `apply` changes it.
        approver: Is asked before every step, and before any change is applied.
        agent: The default for `pursue`.
        variables: Values for `{{NAME}}` in instructions, goals, scripts and `check`. They are quoted for the
            shell.
        secrets: Values that are typed for `{{NAME}}`, and hidden everywhere.
        check: The default for `pursue`. It also judges `act("done")`.
        read: More folders or files that the sandbox may read, at their own paths.
        network: Share the machine's network. Every command is then a risky step.
        limits: What the sandbox may use.
        git_setup: Also apply git hooks and git configuration.
        out: The run's folder, outside `folder`. By default it is a new one in your state folder.
        listener: Is called with each event of the trace.
    """
    folder, inputs = checked_folder(folder, out), checked_inputs(read)
    run = new_run("shell", approver, secrets, out, listener)
    session = ShellSession(run, folder, network=network, limits=limits, git_setup=git_setup, inputs=inputs)
    return session.start(agent, variables, check)


def checked_folder(folder: Path | str, run_dir: Path | str | None) -> Path:
    """The folder's real path, if a sandbox can work on it for a run that is kept in `run_dir`."""
    real, run_dir = Path(os.path.realpath(folder)), Path(run_dir or runs_home())
    if not os.access(real, os.R_OK | os.X_OK) or not real.is_dir():
        raise SetupError(f"{folder} is not a folder that you can read: name one with --dir")
    if run_dir.resolve().is_relative_to(real):
        raise SetupError(f"the run's folder {run_dir} would be inside {real}: choose another with --out")
    find_bubblewrap()
    return real


def checked_inputs(paths: Sequence[Path | str]) -> list[Path]:
    if isinstance(paths, str | Path):
        raise SetupError(f"`read` takes a list of paths: give [{str(paths)!r}]")
    inputs = [Path(os.path.abspath(os.path.expanduser(path))) for path in paths]  # noqa: PTH100, PTH111
    if missing := [path for path in inputs if not os.access(path, os.R_OK)]:
        raise SetupError(f"--read names {missing[0]}, which is not there or cannot be read")
    return inputs


class ShellSession(Session):
    """What `open_shell` returns."""

    _saves_each_result = False  # until it closes, solved work may never reach the folder

    def __init__(
        self,
        run: Run,
        worked_on: Path,
        *,
        network: bool = False,
        limits: Limits | None = None,
        git_setup: bool = False,
        inputs: Sequence[Path] = (),
        folder: Path | None = None,
    ) -> None:
        """Sessions that share a run each need a `folder` of their own."""
        folder = folder or run.folder
        self._opened_at = time.monotonic()
        for name in ("layer", "changes"):
            if (folder / name).exists():
                raise SetupError(f"{folder} already holds {name}/: choose another --out")
        self._worked_on, self._layer_home = worked_on, folder / "layer"
        self._network, self._git_setup, self.acts_unseen = network, git_setup, network
        outside = [path.absolute() for path in inputs if not path.absolute().is_relative_to(worked_on)]
        self._layer: Layer | None = self._new_layer()
        try:
            self._terminal = Terminal(self._layer, network=network, limits=limits, inputs=outside)
        except BaseException:
            self._drop_layer()
            raise
        self._handover = Handover(run, folder)
        self._refusal: Applied | None = None  # of the last `apply`, if nothing has run since
        self._last_check = ""  # of the last goal
        self._events_applied, self._state_applied = 0, ""  # what `discard` goes back to
        super().__init__(self._terminal, run, folder, ExitStack())

    def pursue(
        self,
        goal: str = "",
        *,
        agent: Agent | None = None,
        check: str | None = None,
        script: Path | str | None = None,
        variables: Values | None = None,
        schema: SchemaSource | None = None,
    ) -> Result:
        """Let the agent work on a goal, in the shell as it is now. The changes wait in the layer for `apply`.

        Args:
            goal: What to do, in words.
            agent: The model and method. A script alone needs none.
            check: A command that exits 0 once the goal is reached. Without it, success is `claimed`.
            script: The path of a file of instructions that is run first. As your own, its steps need no
                approval.
            variables: More values for `{{NAME}}`.
            schema: A JSON Schema, or its file, that the answer must fit. Its value is the result's `data`.
        """
        (agent or self._agent).refuse_terminal_goal(goal)
        return self._pursue(goal, agent, script, variables, check, schema)

    def changes(self) -> str:
        """The preview of what `apply` would do: a line for each path, and then the diffs.

        It is "" for no changes.
        """
        with self._call(acting=False):
            if not (layer := self._layer):
                return ""
            try:
                return self._pending(layer).whole
            except OSError as error:
                raise Fault(_stranded(error)) from error
            finally:
                layer.close_folders()

    def apply(self) -> Applied:
        """Ask the approver, and make the changes in the real folder. `undo(run_dir)` takes them back.

        Background jobs end first, so that nothing can change between the preview and the applying.
        """
        applied = self._apply(self._terminal.suspend, can_send_back=True)
        if applied.changed_files:
            self._write_script()
        return applied

    def _apply(self, end_processes: Callable[[], None], can_send_back: bool, blank: str = "") -> Applied:
        """`blank` names a row's value that is empty."""
        with self._call(acting=True):
            self._end_own_steps()
            if not (layer := self._layer):
                return Applied("applied")
            if not (obstacle := self._terminal.unfinished()):
                end_processes()
            self._refusal = Applied("declined", "applying was interrupted")
            try:
                doubt, judge = self._terminal.failed_after_writing, partial(self._judge_part, layer)
                offer = Offer(self._run, self._pending(layer), obstacle, doubt, judge, can_send_back)
                if blank and any(c.before and not c.after for c in offer.pending.all):
                    offer.doubt = doubt or f"files would be removed or moved by a row whose {blank} is empty"
                offer.is_whole = layer.is_applied_whole()
                applied = self._handover.apply(offer)
            except OSError as error:
                self._keep(replace(self._result or Result("error"), status="error", reason=_stranded(error)))
                raise Fault(_stranded(error)) from error
            finally:
                layer.close_folders()
            self._refusal = None if applied.ok else applied
            if applied.ok and not obstacle:
                self._events_applied = len(self._operator.events)
                self._state_applied = self._terminal.saved_state
                self._drop_layer()
                if self._result and self._result.solved:
                    self._keep(after(self._result, applied))
            return applied

    def _judge_part(self, layer: Layer, changes: Sequence[Change]) -> Verdict | None:
        """Run the check on the real folder as it would be with only these changes."""
        if not (self._last_check or self._check) or not (self._result and self._result.solved):
            return None
        check = self._last_check or filled_check("terminal", self._check, self._variables)
        with layer.rehearsal(changes) as rehearsed:
            return self._terminal.judge(check, rehearsed)

    def discard(self) -> None:
        """Throw away all work since the last `apply`, and go on from the real folder as it is now."""
        with self._call(acting=True):
            self._end_own_steps()
            if self._result and self._result.solved and len(self._operator.events) > self._events_applied:
                self._keep(replace(self._result, status="declined", reason="its work was discarded"))
            self._discard()

    @property
    def writes(self) -> int:
        return self._handover.times_applied

    def start_over(self, start: str) -> None:
        self._terminal.close()
        self._terminal.saved_state = self._state_applied = ""
        self._drop_layer()

    def work_on_row(self, job: Job, mind: Mind, budget: Budget, notes: Sequence[str]) -> Result:
        """Its changes are applied if it is solved, and otherwise thrown away."""
        try:
            result = super().work_on_row(job, mind, budget, notes)
            if result.solved:
                blank = next((name for name, value in job.variables.items() if not value), "")
                applied = self._apply(self._terminal.close, can_send_back=False, blank=blank)
                result = replace(
                    after(result, applied), details=result.details | {"left_out": applied.left_out}
                )
            return result
        finally:
            self.start_over("")

    def totals(self) -> dict[str, object]:
        return self._handover.details

    def complete(self, job: Job, mind: Mind, budget: Budget | None = None) -> Result:
        """For this package's own commands: do one job, apply its changes if it is solved, and close."""
        return self.complete_all([(job, budget)], mind)

    def complete_all(self, jobs: Iterable[tuple[Job, Budget | None]], mind: Mind) -> Result:
        """The same for several jobs, each of which starts where the one before it ended."""
        with self, suppress(Fault):  # the result then has the status `error`
            for job, budget in jobs:
                self._see_through(job, mind, budget)
        assert self.result
        return self.result

    def _see_through(self, job: Job, mind: Mind, budget: Budget | None) -> None:
        """Work and review take turns for as long as the person sends the work back."""
        may_go_on = mind.model is not None and isinstance(self._run.approver, ChangeReviewer | GoalGiver)
        end_processes = self._terminal.suspend if may_go_on else self._terminal.close
        result = self.work_on(job, mind, budget)
        was_verified = result.status == "verified"
        while result.solved and not (applied := self._apply(end_processes, mind.model is not None)):
            if not applied.comment:
                self._keep(after(result, applied))
                return
            if budget:  # the person has asked for more work, so what was spent does not count against it
                budget.max_steps += result.spent.steps
                budget.max_calls += result.spent.model_calls
                budget.restart_clock()
            goal = SENT_BACK.format(goal=job.goal, comment=applied.comment).strip()
            result = self.work_on(replace(job, goal=goal, script=()), mind, budget)
            # The check passed before this round, but not before the work as a whole.
            if was_verified and result.solved:
                result = self._keep(
                    replace(
                        result,
                        status="verified",
                        reason=self._terminal.mask(f"the check `{job.check}` exited 0"),
                    )
                )

    def _discard(self) -> None:
        self._terminal.close()
        self._terminal.saved_state = self._state_applied
        self._refusal = None
        self._drop_layer()
        self._operator.forget_events_from(self._events_applied)
        self._run.record("notice", text="The changes that were not applied are discarded.")
        if (self._folder / "script.txt").exists():
            self._write_script()

    def _make_ready(self) -> None:
        if not self._layer:
            self._layer = self._new_layer()
            self._terminal.move_to(self._layer)
            self._operator.look()

    def _prepare_for(self, job: Job) -> Sequence[str]:
        self._refusal, self._last_check = None, job.check
        return ()

    def _completed(self, result: Result) -> Result:
        self._refusal = None
        if self._terminal.overfilled:
            self._discard()
        return result

    def _wind_up(self) -> None:
        unfinished = self._terminal.unfinished()
        self._terminal.close()
        if not self._run.trace.path.exists():  # nothing was done
            self._drop_layer()
            return
        result, doubt = self._result or Result("failed", "interrupted"), self._terminal.failed_after_writing
        try:
            left = self._pending(self._layer) if self._layer else None
            result = self._handover.conclude(result, left, self._refusal, doubt, unfinished)
        except OSError as error:
            result = replace(result, status="error", reason=_stranded(error))
        finally:
            self._drop_layer()
        details, seconds = self._handover.details, round(time.monotonic() - self._opened_at, 3)
        reason = self._run.secrets.redact(result.reason)
        result = self._keep(replace(result, reason=reason, seconds=seconds, details=result.details | details))
        with suppress(*[OSError] * (result.status == "error" or bool(details["applied"]))):
            # On a full disk, the caller must still learn what became of the folder.
            self._save_result()
            self._run.trace.write("outcome", status=result.status, reason=result.reason, **details)

    def _pending(self, layer: Layer) -> Pending:
        changes, terminal = layer.changes(), self._terminal
        flaws = flaws_in(changes, layer.folder, layer.files, terminal.mask, terminal.has_masked)
        flaws |= dict.fromkeys(layer.changed_meanwhile(changes), CHANGED_MEANWHILE)
        return Pending(
            changes, layer.folder, layer.files, terminal.mask, terminal.redact, self._git_setup, flaws
        )

    def _new_layer(self) -> Layer:
        try:
            return make_layer(self._worked_on, self._layer_home)
        except BaseException:
            remove_tree(self._layer_home)
            raise

    def _drop_layer(self) -> None:
        """The next is made when it is needed, and so starts from the folder as it is then."""
        if self._layer:
            self._layer.close()
        remove_tree(self._layer_home)
        self._layer = None


def _stranded(error: OSError) -> str:
    return f"cannot hand over the changes, so they were not applied: {error.strerror}"
