"""Does a job for one row after another: by its script where there is one, and otherwise by the model."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from rci_agent.agent.job import Job
from rci_agent.agent.mind import Mind
from rci_agent.approval import Question
from rci_agent.each.prelude import Prelude
from rci_agent.each.recipe import Recipe
from rci_agent.errors import ActionError, SetupError
from rci_agent.instructions.arguments import quote
from rci_agent.instructions.parser import Instruction, parse
from rci_agent.instructions.placeholders import Values, fill
from rci_agent.instructions.recording import record
from rci_agent.instructions.scripts import ParsedScript, UnkeptValue
from rci_agent.runtime.budget import Budget
from rci_agent.runtime.consent import Consent
from rci_agent.runtime.result import Result
from rci_agent.runtime.run import Run
from rci_agent.runtime.trace import Event
from rci_agent.session import Session

FOR_THE_MODEL = (
    "Your steps will be repeated, without you, for other values. Do not skip a step because this value "
    "happens to need none. End with a bare `done`, unless the goal asks for an answer."
)
NOTHING_SENT = "the page sent nothing, though it did for the row before, so it may have turned the form down"


@dataclass(frozen=True)
class _Moment:
    """How things stood before a step."""

    view: str
    writes: int


@dataclass(frozen=True)
class Learnt:
    script: ParsedScript
    is_question: bool = False  # the model gave an answer, so it must give one for each row


class Repeater:
    def __init__(
        self,
        recipe: Recipe,
        run: Run,
        open_session: Callable[[Run, str], Session],
        mind: Mind,
        budget_for: Callable[[Job], Budget],
        learnt: Learnt | None = None,
    ) -> None:
        """`open_session` is given the first row's start. `learnt` is what an earlier run has left."""
        self._recipe, self._open_session, self._mind, self._budget_for = (
            recipe,
            open_session,
            mind,
            budget_for,
        )
        self._consent = Consent()
        self._run = replace(run, consent=self._consent, trace=run.trace.labelled().heard_by(self._hear))
        self.session: Session | None = None  # it is opened for the first row
        self.learnt = learnt
        self.may_have_acted = False  # in the last row
        self._has_solved = self._has_applied = self._expects_write = self._told_unkept = False
        self._prelude: Prelude | None = None
        self._prelude_events: list[Event] = []
        self._moments: list[_Moment] = []

    @property
    def script(self) -> ParsedScript | None:
        return self.learnt.script if self.learnt else self._recipe.script

    def close(self) -> None:
        if self.session:
            self.session.close()

    def approve(self, values: Values, rows_left: int) -> bool:
        """Asks once, before the first row that would run with nobody asked about it."""
        runs_unasked = self._recipe.script is not None and self._recipe.place == "browser"
        if self._consent.given or not (self._has_solved or runs_unasked):
            return True
        rows = f"{rows_left:,} {'more ' * self._has_solved}row{'s' * (rows_left > 1)}"
        steps = self.script.text.split("\n") if self.script else ["The model does each one."]
        shown = ", ".join(f"{name} = {quote(value)}" for name, value in values.items())
        detail = "\n".join(
            [*(step for step in steps if step.strip()[:1] not in "#"), f"The first has {shown}."]
        )
        self._consent.given = self._run.allows(Question("rows", f"Do this for {rows}?", detail))
        return self._consent.given

    def do(self, number: int, values: Values, before_acting: Callable[[], None] = lambda: None) -> Result:
        """One row, from the start page or a fresh shell. Raises `Fault` if the session cannot go on."""
        self._run.trace.labels["row"], self.may_have_acted = number, False
        start, is_first = self._recipe.start_for(values), self.session is None
        if self.session is None:
            self.session = self._open_session(self._run, start)
            self.session.view()
        session, writes = self.session, self.session.writes
        try:
            job = self._job_for(values)
            if not is_first:
                session.start_over(start)
            skipped = self._lines_to_skip(session, job)
            # An empty cell can turn `rm -r logs/{{NAME}}` into something that the person has not seen.
            self._consent.applies = self._consent.given and self._has_applied and all(values.values())
            self._consent.replaying, self._moments = True, []
            before_acting()
            rest = replace(job, script=job.script[skipped:])
            result = session.work_on_row(rest, self._mind, self._budget_for(job), [FOR_THE_MODEL])
        except (ActionError, SetupError) as error:
            self.may_have_acted = bool(self._moments) and session.writes > writes
            return Result("failed", self._run.secrets.redact(str(error)))
        wrote = session.writes > writes
        was_held_back = result.status == "declined" and not any(line.is_users for line in job.script)
        self.may_have_acted = wrote or (session.acts_unseen and result.spent.steps > 0 and not was_held_back)
        if result.solved:
            result = self._learn_from(session, job, values, result, skipped)
        self._has_solved |= result.solved
        self._has_applied |= result.solved and wrote and not result.details.get("left_out")
        return result

    def _job_for(self, values: Values) -> Job:
        def by(script: ParsedScript | None) -> Job:
            return self._recipe.job_for(values, script, self._run.secrets, self._mind.model is not None)

        try:
            job = by(self.script)
        except UnkeptValue:
            if not (self._recipe.goal and self._mind.model):
                raise
            return by(None)
        if not self.learnt:
            return job
        own = []
        with suppress(UnkeptValue):
            own = [line.instruction for line in by(self._recipe.script).script]
        lines = [replace(line, is_users=line.instruction in own) for line in job.script]
        return replace(job, script=lines, is_question=job.is_question or self.learnt.is_question)

    def _lines_to_skip(self, session: Session, job: Job) -> int:
        def can_take(step: Instruction) -> bool:
            with suppress(ActionError):
                session.operator.resolve(step)
                return True
            return False

        if not (self._prelude and job.script):
            return 0
        return self._prelude.lines_to_skip(session.operator.observation.text, can_take)

    def _hear(self, event: Event) -> None:
        if event["type"] == "call":
            self._consent.replaying = False
        elif event["type"] in ("start", "step") and self.session:
            self._moments.append(_Moment(event["view"], self.session.writes))

    def _learn_from(self, session: Session, job: Job, values: Values, result: Result, skipped: int) -> Result:
        """Keep the script of a solved row. A replay that sent nothing is found out here."""
        events, by_script = session.operator.events, self._consent.replaying
        lesson = None if by_script else self._lesson_of(events, job, values, skipped)
        script = self.script if by_script else lesson and lesson.script
        if script and self._recipe.place == "browser":
            steps = self._opening_steps(script, values)
            places = _places_of(steps[skipped:], events)
            wrote = (
                session.writes > self._moments[places[-1] if places else 0].writes
            )  # a login does not count
            if self._expects_write and not wrote:
                # A model may find that its row needs nothing, but other rows cannot go by that.
                doubted = by_script and result.status != "verified"
                return replace(result, status="failed", reason=NOTHING_SENT) if doubted else result
            self._expects_write = wrote
            if not skipped and (lesson or not self._prelude):
                views = [self._moments[place].view for place in places]
                self._prelude = Prelude(steps, views) if places else None
                self._prelude_events = [events[place + 1] for place in places]
        if lesson and lesson != self.learnt:
            self.learnt = lesson
        return result

    def _lesson_of(self, events: Sequence[Event], job: Job, values: Values, skipped: int) -> Learnt | None:
        """None if the script would not do for other rows."""
        whole = [events[0], *self._prelude_events[:skipped], *events[1:]]
        recording = record(whole, job.variables, self._run.secrets.typable)
        if unkept := sorted(recording.unkept.keys() & values.keys()):
            if not (self.script or self._told_unkept):
                why = f"A script cannot keep {{{{{unkept[0]}}}}} ({recording.unkept[unkept[0]]})"
                self._run.record("notice", text=f"{why}, so the model does the next row too.")
                self._told_unkept = True
            return None
        taken = [parse(event["instruction"]) for event in events[1:]]
        has_answer = bool(taken[-1].facts.ends and taken[-1].text) and all(s.verb != "collect" for s in taken)
        return Learnt(ParsedScript.parse(recording.text, self._recipe.place), job.is_question or has_answer)

    def _opening_steps(self, script: ParsedScript, values: Values) -> list[Instruction]:
        """Filled in, up to and with the first that depends on the row."""
        steps = [line.instruction for line in script.lines]
        first = next((index for index, step in enumerate(steps) if fill(step, values) != step), -1)
        return [fill(step, {**self._recipe.variables, **values}) for step in steps[: first + 1]]


def _places_of(steps: Sequence[Instruction], events: Sequence[Event]) -> list[int]:
    """For each step, the index of the event before it, or no places at all if one was not taken."""
    rest = enumerate(events[1:])
    places = [
        next((index for index, event in rest if str(step) in (event["replay"], event["instruction"])), -1)
        for step in steps
    ]
    return [] if -1 in places else places
