"""Does a job for one row after another: by a script where there is one, and otherwise by the model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from rci_agent.agent.job import Job
from rci_agent.agent.mind import Mind
from rci_agent.approval import Question
from rci_agent.each.mends import ScriptMend, Stumble
from rci_agent.each.recipe import Recipe
from rci_agent.each.routine import MOST_ROUTINES, Moment, Routine
from rci_agent.errors import ActionError, SetupError
from rci_agent.instructions.arguments import quote
from rci_agent.instructions.parser import Instruction, parse
from rci_agent.instructions.placeholders import Values
from rci_agent.instructions.recording import record
from rci_agent.instructions.scripts import ParsedScript, ScriptLine, UnkeptValue
from rci_agent.models.templates import templates_of
from rci_agent.runtime.budget import Budget
from rci_agent.runtime.consent import Consent
from rci_agent.runtime.operator import Step
from rci_agent.runtime.result import Result
from rci_agent.runtime.run import Run
from rci_agent.runtime.trace import Event
from rci_agent.session import Session

FOR_THE_MODEL = (
    "Your steps are repeated for other values. End with a bare `done`, unless the goal asks for an answer."
)
NOTHING_SENT = "the page sent nothing, though it did for the row before, so it may have turned the form down"


@dataclass
class _Row:
    """The one that is being done."""

    values: Values
    variables: Values = field(default_factory=dict)  # with those that all rows share
    routine: Routine | None = None
    skipped: int = 0  # lines of its prelude
    moments: list[Moment] = field(default_factory=list)
    stumble: Stumble | None = None  # the last
    stumbled_at: int = 0  # how many moments there were then
    mends: list[ScriptMend] = field(default_factory=list)  # those that it has needed


class Repeater:
    def __init__(
        self,
        recipe: Recipe,
        run: Run,
        open_session: Callable[[Run, str], Session],
        mind: Mind,
        budget_for: Callable[[Job], Budget],
        learnt: Sequence[Routine] = (),
    ) -> None:
        """`open_session` is given the first row's start. `learnt` is from earlier runs, oldest first."""
        self._recipe, self._open_session = recipe, open_session
        self._mind = replace(mind, way_round=self._way_round)
        self._budget_for, self._consent = budget_for, Consent()
        self._run = replace(run, consent=self._consent, trace=run.trace.labelled().heard_by(self._hear))
        # A script may be good for only one value of a column, such as "yes". Then each value gets its own.
        self._routines = [*([Routine(recipe.script)] if recipe.script else []), *learnt]
        self._has_solved = self._has_applied = False
        self._row = _Row({})
        self._gone: list[Instruction] = []  # the lines that the row before had to get round
        self._warned: set[str] = set()
        self._notes = [FOR_THE_MODEL] if mind.model and not templates_of(mind.model).own else []
        self.session: Session | None = None  # it is opened for the first row
        self.may_have_acted = False  # in the last row
        self.lesson: Routine | None = None  # the new script that the model has left of the last row
        self.script: ParsedScript | None = None  # the steps that solved a row last

    def close(self) -> None:
        if self.session:
            self.session.close()

    def approve(self, values: Values, rows_left: int) -> bool:
        """Asks once, before the first row that would run with nobody asked about it."""
        runs_unasked = self._recipe.script is not None and self._recipe.place == "browser"
        if self._consent.given or not (self._has_solved or runs_unasked):
            return True
        rows = f"{rows_left:,} {'more ' * self._has_solved}row{'s' * (rows_left > 1)}"
        script = self._routines[-1].script if self._routines else None
        lines = [str(line.instruction) for line in script.lines] if script else []
        lines += ["The model does each row that this is not good for."] * (not script or bool(script.fixed))
        lines.append(
            "It starts with " + ", ".join(f"{name} = {quote(value)}" for name, value in values.items())
        )
        self._consent.given = self._run.allows(Question("rows", f"Do this for {rows}?", "\n".join(lines)))
        return self._consent.given

    def do(self, number: int, values: Values, before_acting: Callable[[], None] = lambda: None) -> Result:
        """One row, from the start page or a fresh shell. Raises `Fault` if the session cannot go on."""
        self._run.trace.labels["row"] = number
        self._gone = [mend.stumble.line for mend in self._row.mends]
        self._row = row = _Row(values)
        self.may_have_acted, self.lesson = False, None
        start, is_first = self._recipe.start_for(values), self.session is None
        if self.session is None:
            self.session = self._open_session(self._run, start)
            self.session.view()
        try:
            if not is_first:
                self.session.start_over(start)
            row.routine, job = self._job_for(values)
            result = self._work_on(self.session, job, before_acting)
        except (ActionError, SetupError) as error:
            self.may_have_acted = len(row.moments) > 1
            return Result("failed", self._run.secrets.redact(str(error)))
        wrote = bool(row.moments) and self.session.writes > row.moments[0].writes
        # If the job is known to act by a request, or each step needed approval, no request means no effect.
        is_seen = (row.routine and row.routine.sends) or (
            result.status == "declined" and not any(line.is_users for line in job.script)
        )
        self.may_have_acted = wrote or (self.session.acts_unseen and not is_seen and self._set_off(result))
        if result.solved and not self._consent.replaying:
            self._learn(row, job.is_question)
        elif result.solved and row.routine:
            result = self._replayed(row, row.routine, result)
        self._has_solved |= result.solved
        self._has_applied |= result.solved and wrote and not result.details.get("left_out")
        return result

    def forget_lesson(self) -> None:
        """For a caller who knows that the model's steps were good for the last row alone."""
        self._routines = [routine for routine in self._routines if routine is not self.lesson]
        if (followed := self._row.routine) and not self._consent.replaying:
            followed.mends = [mend for mend in followed.mends if mend not in self._row.mends]
        self.lesson = None

    def _work_on(self, session: Session, job: Job, before_acting: Callable[[], None]) -> Result:
        row = self._row
        prelude = row.routine and row.routine.prelude
        row.skipped = prelude.lines_to_skip(session.view, session.can_take) if prelude else 0
        row.variables = job.variables
        # An empty cell can turn `rm -r logs/{{NAME}}` into something that the person has not seen.
        self._consent.applies = self._consent.given and self._has_applied and all(row.values.values())
        self._consent.replaying = True
        before_acting()
        rest = replace(job, script=job.script[row.skipped :])
        return session.work_on_row(rest, self._mind, self._budget_for(job), self._notes)

    def _replayed(self, row: _Row, routine: Routine, result: Result) -> Result:
        """A script ran to its end. Only here is it found out that the page sent nothing."""
        if self._recipe.place == "browser":
            sent = routine.study(row.moments, row.values, row.variables, row.skipped)
            if routine.sends and not sent and result.status != "verified":
                return replace(result, status="failed", reason=NOTHING_SENT)
            routine.sends |= sent
        self.script = row.mends[-1].whole if row.mends else routine.script
        return result

    def _set_off(self, result: Result) -> bool:
        """Whether a step may have acted with no request to show for it, as a link or a WebSocket can."""
        steps = [(parse(m.event["instruction"]).facts, m.event["ok"]) for m in self._row.moments[1:]]
        steps = [(verb, ok) for verb, ok in steps if not (verb.aside or verb.ends)]
        # A step whose target was not found is not counted.
        failed_midway = result.spent.steps > sum(ok for _, ok in steps)
        return any(
            verb.clicks or verb.at_focus or verb.risk or verb.answers_dialog or verb.name in ("goto", "back")
            for verb, ok in steps
            if ok or failed_midway
        )

    def _hear(self, event: Event) -> None:
        row = self._row
        if event["type"] == "call":
            self._consent.replaying = False
        elif event["type"] in ("start", "step") and self.session:
            row.moments.append(Moment(self.session.last_event, event["view"], self.session.writes))
            lines = row.routine.script.lines if row.routine and not row.stumble else []
            coming = lines[row.skipped + len(row.moments) - 1 :][:1]
            # To wait the usual seconds for a button that has been renamed would cost them in every row.
            self.session.hurry(any(line.instruction in self._gone for line in coming))

    def _job_for(self, values: Values) -> tuple[Routine | None, Job]:
        """By the newest script that is good for these values."""

        def by(script: ParsedScript | None) -> Job:
            return self._recipe.job_for(values, script, self._run.secrets, self._mind.model is not None)

        own = [line.instruction for line in self._recipe.script.lines] if self._recipe.script else []
        for routine in reversed(self._routines):
            try:
                job = by(routine.script)
            except UnkeptValue:
                if not (self._recipe.goal and self._mind.model):
                    raise
                continue
            lines = [
                replace(line, is_users=written.instruction in own)
                for line, written in zip(job.script, routine.script.lines, strict=True)
            ]
            return routine, replace(job, script=lines, is_question=job.is_question or routine.is_question)
        return None, by(None)

    def _way_round(self, line: ScriptLine, step: Step) -> Sequence[ScriptLine]:
        row = self._row
        stumble = Stumble.of(line, step, row.values, with_output=self._recipe.place == "terminal")
        row.stumble, row.stumbled_at = stumble, len(row.moments)
        known = row.routine.mends if row.routine else []
        if mend := next((each for each in known if each.stumble == stumble and each not in row.mends), None):
            row.mends.append(mend)
            return mend.lines_for(row.variables, self._run.secrets.values)
        return ()

    def _learn(self, row: _Row, is_question: bool) -> None:
        """From a row that the model has solved, alone or after a script."""
        start, *steps = (moment.event for moment in row.moments)
        followed, in_browser = row.routine, self._recipe.place == "browser"
        opening = followed.prelude.events[: row.skipped] if followed and followed.prelude else ()
        whole, unkept = self._recorded([start, *opening, *steps], row)
        taken = [parse(step["instruction"]) for step in steps]
        has_answer = bool(taken[-1].facts.ends and taken[-1].text) and all(s.verb != "collect" for s in taken)
        routine = followed or Routine(whole, is_question or has_answer)
        sent = in_browser and routine.study(row.moments, row.values, row.variables, row.skipped)
        if not followed:
            for name in sorted(unkept.keys() & row.values.keys() - self._warned):
                self._warned.add(name)
                text = f"The script cannot keep {name} ({unkept[name]}), so the model does each new value."
                self._run.record("notice", text=text)
            routine.sends, self.lesson, self.script = sent, routine, whole
            self._routines.append(routine)
            if len(self._routines) > MOST_ROUTINES:
                self._routines.remove(next((r for r in self._routines if r.script.fixed), self._routines[0]))
        elif row.stumble and (sent or not followed.sends):
            mend = ScriptMend(
                row.stumble, self._recorded([start, *steps[row.stumbled_at - 1 :]], row)[0], whole
            )
            if mend.suits_other_rows(followed.script, row.values) and len(followed.mends) < MOST_ROUTINES:
                followed.mends.append(mend)
                row.mends.append(mend)
                self.script = whole

    def _recorded(self, events: Sequence[Event], row: _Row) -> tuple[ParsedScript, dict[str, str]]:
        """With the variables that it could not keep."""
        secrets = self._run.secrets
        recording = record(events, secrets.redact_within(dict(row.variables)), secrets.typable)
        return ParsedScript.parse(recording.text, self._recipe.place), recording.unkept
