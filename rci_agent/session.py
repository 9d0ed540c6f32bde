"""A browser or a shell that stays open, to be driven step by step and given one goal after another."""

import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from types import TracebackType
from typing import Protocol, Self, runtime_checkable

from rci_agent.agent import Agent
from rci_agent.agent.job import Job, check_variables, filled_check
from rci_agent.agent.mind import Mind
from rci_agent.errors import ActionError, Fault, SetupError, Stop
from rci_agent.instructions.parser import Instruction, parse
from rci_agent.instructions.placeholders import Values, fill
from rci_agent.instructions.purpose import Purpose
from rci_agent.instructions.recording import Recording, record
from rci_agent.runtime.budget import Budget
from rci_agent.runtime.environment import Environment
from rci_agent.runtime.operator import Operator, Step
from rci_agent.runtime.result import Result, save_result
from rci_agent.runtime.run import Run
from rci_agent.runtime.schema import SchemaSource
from rci_agent.runtime.trace import Event
from rci_agent.storage import write_whole


@runtime_checkable
class GoalGiver(Protocol):
    """An approver that also has this method can keep `browse` or `shell` going after their goal."""

    def next_goal(self, last: Result) -> str:
        """Another goal for the same browser or shell, or "" to end the run.

        Args:
            last: How the goal before it ended.
        """


class Session:
    """What `open_browser` and `open_shell` have in common.

    In the trace, each goal is an episode, and so is each stretch of the caller's own steps between goals.
    """

    _saves_each_result = True
    acts_unseen = True  # a step may have an effect that `writes` does not count

    def __init__(self, env: Environment, run: Run, folder: Path, cleanup: ExitStack) -> None:
        """`folder` gets the script and the result. `cleanup` ends the environment."""
        self._operator = Operator(env, run)
        self._run, self._folder, self._cleanup = run, folder, cleanup
        self._result: Result | None = None
        self._agent = Agent()  # the defaults of `pursue`
        self._variables: Values = {}
        self._check: str | None = None
        self._values_used: set[tuple[str, str]] = set()  # of variables, by name
        self._warned: list[str] = []  # about the script
        self._own_step: Step | None = None  # the last, while a stretch of the caller's own steps is open
        self._connection = cleanup.enter_context(ExitStack())
        self._connected: tuple[Agent, Mind] | None = None
        self._turn = threading.RLock()
        self._acting = self._closed = False
        self._does_rows = False  # then the script and the result are those of all the rows together

    @property
    def run_dir(self) -> str:
        """The folder that holds the trace, the script and the result."""
        return str(self._folder)

    @property
    def result(self) -> Result | None:
        """How the latest goal, or stretch of your own steps, ended."""
        return self._result

    def view(self) -> str:
        """The page or the screen as it is now, exactly as a model would get it."""
        with self._call(acting=False):
            self._make_ready()
            return self._operator.current().text

    def act(self, instruction: str, variables: Values | None = None) -> Step:
        """Take one step, under the same approver, sites and secrets as a model's.

        A step that is malformed, refused or failed comes back with `ok` false, and you can go on.

        Args:
            instruction: One line of docs/instructions.md, such as `click "Save"` or `run ls`.
            variables: More values for `{{NAME}}`. Whatever they hold stays text, in a command too.
        """
        variables = {**self._variables, **(variables or {})}
        check_variables(variables, self._run.secrets)
        with self._call(acting=True):
            operator = self._operator
            self._make_ready()
            try:
                if self._own_step is None:
                    self._forget_result()
                    check = filled_check(operator.place, self._check, self._variables)
                    operator.purpose = Purpose("", self._variables)
                    operator.begin(check=check, budget=Budget())
                self._own_step = self._untaken(instruction, False, "it was cut short")
                self._values_used.update(variables.items())
                operator.catch_up()
                self._own_step = operator.act(fill(parse(instruction, operator.verbs), variables), "caller")
            except ActionError as malformed:
                self._run.record("rejected", reply=instruction, reason=str(malformed))
                self._own_step = self._untaken(instruction, False, str(malformed))
            except Stop as stop:
                result = self._finish(operator.end(stop))
                return self._untaken(instruction, result.solved, result.reason)
            except Fault as fault:
                self._finish(operator.end(fault))
                raise
            return self._own_step

    def close(self) -> None:
        """End every process, and finish the files in `run_dir`. Leaving a `with` block does this."""
        self._close(None)

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        self._close(error)

    # For this package's own commands

    @property
    def last_output(self) -> str:
        """The text of the last page view, or what the last command printed."""
        return self._operator.output()

    @property
    def last_event(self) -> Event:
        """The latest `start` or `step`."""
        return self._operator.events[-1]

    def can_take(self, step: Instruction) -> bool:
        """Whether its targets are there. It does nothing to them."""
        with suppress(ActionError):
            self._operator.resolve(step)
            return True
        return False

    @property
    def writes(self) -> int:
        """How often the steps have changed something outside: a site's data, or the real folder."""
        raise NotImplementedError

    def hurry(self, is_hurried: bool) -> None:
        """Whether the next steps wait only briefly for a target to appear."""

    def start_over(self, start: str) -> None:
        """Before another row: as the first one found things. Raises `ActionError` if that fails."""
        raise NotImplementedError

    def work_on_row(self, job: Job, mind: Mind, budget: Budget, notes: Sequence[str]) -> Result:
        """`work_on`, with nothing kept of earlier rows."""
        self._does_rows = True
        self._operator.forget_events_from(0)
        self._values_used.clear()
        return self.work_on(job, mind, budget, notes)

    def totals(self) -> dict[str, object]:
        """What this kind of session adds to the result of all the rows, once it is closed."""
        return {}

    def start(self, agent: Agent | None, variables: Values | None, check: str | None) -> Self:
        """Take the defaults of `pursue`, and open the page or the shell now."""
        with ExitStack() as on_failure:
            on_failure.push(self)
            self._agent, self._variables, self._check = agent or Agent(), dict(variables or {}), check
            self._values_used = set(self._variables.items())
            check_variables(self._variables, self._run.secrets)
            filled_check(self._operator.place, check, self._variables)
            self.view()
            on_failure.pop_all()
        return self

    def work_on(
        self, job: Job, mind: Mind, budget: Budget | None = None, notes: Sequence[str] = ()
    ) -> Result:
        """`pursue`, for a job that has been checked. Without a budget, it draws on the run's."""
        with self._call(acting=True):
            self._end_own_steps()
            self._make_ready()
            notes = [*self._prepare_for(job), *notes]
            if job.schema:
                notes.append(f"End with `done` and the answer, as JSON that fits this schema: {job.schema}")
            self._operator.require(job.schema)
            self._values_used.update(job.variables.items())
            self._forget_result()
            events_before = len(self._operator.events)
            try:
                result = mind.work_on(self._operator, job, budget or self._run.budget, notes)
            except BaseException as error:
                if len(self._operator.events) > events_before:  # the episode had begun
                    self._finish(self._operator.end(_interrupted_by(error)))
                raise
            finally:
                self._operator.require(None)
            if job.schema and result.solved:
                result = replace(result, details={"data": job.schema.data_of(result.answer)})
            return self._finish(result)

    def jobs_from(self, first: Job, agent: Agent) -> Iterator[tuple[Job, Budget]]:
        """The first job, and then those that the person gives after each has ended."""
        job, budget = first, agent.budget(first.default_steps)
        yield job, budget
        giver, secrets = self._run.approver, self._run.secrets
        while first.goal and agent.model and self._result and isinstance(giver, GoalGiver):
            if self._result.status == "error" or not (goal := giver.next_goal(self._result)).strip():
                return
            # Work that failed its check is still in a shell's layer, and would be applied with the next.
            check = job.check if self._operator.place == "terminal" and not self._result.solved else ""
            try:
                job = replace(
                    Job.of(self._operator.place, goal, None, first.variables, None, secrets, True),
                    check=check,
                )
            except SetupError as error:  # a slip of the person's must not cost them the open session
                self._run.record("notice", text=str(error))
            else:
                yield job, (budget := agent.budget().after(budget.spent))

    def _pursue(
        self,
        goal: str,
        agent: Agent | None,
        script: Path | str | None,
        variables: Values | None,
        check: str | None,
        schema: SchemaSource | None,
    ) -> Result:
        own = variables or {}  # those of the opening may serve a later step
        agent, variables = agent or self._agent, {**self._variables, **own}
        check = self._check if check is None else check
        job = Job.of(
            self._operator.place, goal, script, variables, check, self._run.secrets, agent.model is not None
        ).fitting(schema)
        job.refuse_unused(among=own)
        with self._call(acting=True):
            if self._connected is None or self._connected[0] != agent:
                self._connected = None
                self._connection.close()  # one model at a time, since the embedded one takes much memory
                self._connected = agent, self._connection.enter_context(agent.ready())
            mind = self._connected[1]
        return self.work_on(job, mind, agent.budget(job.default_steps))

    def _untaken(self, instruction: str, ok: bool, report: str) -> Step:
        redact = self._run.secrets.redact
        return Step(redact(instruction), ok, redact(report), False, self._operator.observation.text)

    def _make_ready(self) -> None:
        """Comes before any use of the environment."""

    def _prepare_for(self, job: Job) -> Sequence[str]:
        """Returns what the model should know beside the goal."""
        return ()

    def _completed(self, result: Result) -> Result:
        """The result, with what this kind of session adds to it."""
        return result

    def _wind_up(self) -> None:
        """The last thing that is done, once no step can follow."""

    def _finish(self, result: Result) -> Result:
        self._own_step = None
        result = self._completed(result)
        if result.solved and not self._does_rows:
            recording = self._recording()
            for warning in recording.warnings:
                if warning not in self._warned:
                    self._run.record("notice", text=f"{warning[:1].upper()}{warning[1:]}.")
            self._warned = recording.warnings
            if recording.unkept:
                result = replace(result, details={**result.details, "unkept_variables": recording.unkept})
        result = self._keep(result)
        if result.solved:
            self._write_script()
        return result

    def _write_script(self) -> None:
        if not self._does_rows:
            write_whole(self._folder / "script.txt", self._recording().text)

    def _recording(self) -> Recording:
        """Every step since the opening, since that is where a replay starts."""
        # One `--var` cannot stand for two values, so the values of such a variable stay as they were typed.
        uses = Counter(name for name, _ in self._values_used)
        variables = {name: value for name, value in sorted(self._values_used) if uses[name] == 1}
        secrets = self._run.secrets
        return record(self._operator.events, secrets.redact_within(variables), secrets.typable)

    def _forget_result(self) -> None:
        """So that after a kill, an earlier episode's success cannot pass for this one's."""
        self._result = None
        (self._folder / "result.json").unlink(missing_ok=True)

    def _keep(self, result: Result) -> Result:
        self._result = replace(result, run_dir=self.run_dir)
        if self._saves_each_result:
            self._save_result()
        return self._result

    def _save_result(self) -> None:
        """A graph's node has a folder of its own, but the graph writes one result for all of them."""
        if self._result and self._folder == self._run.folder and not self._does_rows:
            save_result(self._result, self._folder)

    def _end_own_steps(self, error: BaseException | None = None) -> None:
        """Nothing has checked them, so they are `claimed` at most."""
        if (last := self._own_step) is not None:
            ending = Stop("claimed") if last.ok else Stop("failed", f"`{last.instruction}`: {last.report}")
            self._finish(self._operator.end(_interrupted_by(error) if error else ending))

    def _close(self, error: BaseException | None) -> None:
        if not self._closed:
            with self._call(acting=True), self._cleanup:
                self._closed = True
                try:
                    self._end_own_steps(error)
                finally:
                    self._wind_up()

    @contextmanager
    def _call(self, *, acting: bool) -> Iterator[None]:
        """What a step calls on its own thread, such as a listener, may look but may not act."""
        if self._closed:
            raise SetupError(f"this {self._operator.place} is closed")
        if (acting and self._acting) or not self._turn.acquire(blocking=False):
            raise SetupError(f"this {self._operator.place} is in the middle of another call")
        was_acting, self._acting = self._acting, self._acting or acting
        try:
            yield
        finally:
            self._acting = was_acting
            self._turn.release()


def _interrupted_by(error: BaseException) -> Stop:
    return Stop("failed", f"interrupted by {type(error).__name__}")
