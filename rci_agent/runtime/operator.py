"""The only way to act. Methods, scripts and the user's own code all go through an operator.

It knows no model. For each step it finds the target, asks the approver, fills in secrets, counts the budget
and writes the trace, and in the end it says how the episode went. An episode is the work on one goal, and one
operator can serve many, one after another, on an environment that stays open.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import astuple, dataclass, field, replace

from rci_agent.approval import Question
from rci_agent.errors import ActionError, Fault, LastingFault, Stop
from rci_agent.instructions.arguments import quote
from rci_agent.instructions.grammar import Control
from rci_agent.instructions.parser import Instruction
from rci_agent.instructions.placeholders import fill, names_in
from rci_agent.instructions.purpose import Purpose
from rci_agent.runtime.album import Album
from rci_agent.runtime.budget import Budget
from rci_agent.runtime.environment import Action, Effect, Environment, Source, Verdict
from rci_agent.runtime.journal import Journal
from rci_agent.runtime.loops import LoopWatch
from rci_agent.runtime.outline import Outline
from rci_agent.runtime.result import Result
from rci_agent.runtime.run import Run
from rci_agent.runtime.schema import Schema
from rci_agent.runtime.trace import Event

FALSE_CLAIMS_ALLOWED = 2
SMALLEST_VIEW = 1_000
STALE_AFTER_S = 0.05  # after a longer wait for a person or a program, the page is read again


@dataclass(frozen=True)
class Observation:
    text: str = ""
    marked: bytes | None = None  # the PNG that `screenshot` took for a model, with the refs written on it


@dataclass(frozen=True)
class Step:
    """What came of one instruction. It is true if it is `ok`.

    Attributes:
        instruction: The instruction, with its secrets hidden.
        ok: False if the step was malformed or refused, or if the page or the command said that it failed.
        report: Why it is not ok, or else whatever happened beyond the obvious.
        changed: Whether the page or the shell is any different now.
        view: The page or the screen after the step.
    """

    instruction: str
    ok: bool
    report: str
    changed: bool
    view: str = field(repr=False)

    def __bool__(self) -> bool:
        return self.ok


@dataclass
class _Episode:
    goal: str = ""
    first_event: int = 0
    has_check: bool = False
    started: float = field(default_factory=time.monotonic)
    answer: str = ""
    reward: float | None = None
    false_claims: int = 0
    loops: LoopWatch = field(default_factory=LoopWatch)
    journal: Journal = field(default_factory=lambda: Journal(Purpose()))


class Operator:
    def __init__(self, env: Environment, run: Run, *, seed: int | None = None) -> None:
        """The environment is opened on first use."""
        self._env, self._seed = env, seed
        self.run, self.place, self.verbs = run, env.place, env.verbs
        self.unread, self.lost_premise, self.is_exercise = env.unread, env.lost_premise, env.is_exercise
        env.secrets, env.ask = run.secrets, self._asked_mid_step
        env.seconds_left, env.take_part = lambda: self.run.budget.seconds_left, self._take_part
        self.album = Album("none", lambda steps, png: None)
        self.observation = Observation()
        self.purpose = Purpose()  # the wording and the variables of the goal that begins next
        self.events: list[Event] = []  # every `start` and `step` of the trace, less its view
        self._ended: list[tuple[int, Result]] = []  # each episode's first event, and its result
        self._task_goal: str | None = None  # None until the environment is open
        self._view_limit = env.view_limit
        self._episode = _Episode()
        self._cut: Callable[[str], str] = str  # see `narrowed`
        self._looked_at = 0.0
        self._resolved: Action | None = None
        self._acting_for: Source | None = None  # whoever gave the last instruction of this episode
        self._declined = ""
        self._unapproved = ""  # the latest risky step, if it was refused and no `done` has said so yet
        self._taking = ""

    # Looking

    def look(self) -> Observation:
        if self._task_goal is None:
            view, info = self._env.reset(seed=self._seed)
            self._task_goal = info["goal"]
        else:
            view = self._env.observe()
        self._looked_at, self._resolved = time.monotonic(), None
        self.observation = Observation(self._cut(self._env.redact(view)))
        return self.observation

    def current(self) -> Observation:
        """The last observation if it was made just now, and otherwise a new one."""
        return self.look() if self._is_stale else self.observation

    def screenshot(self) -> bytes | None:
        self.look()  # secrets are covered where the last look found them
        return self._env.screenshot()

    def output(self) -> str:
        return self._env.output(self.observation.text)

    def premise(self, instruction: Instruction) -> str:
        return "" if instruction.facts.aside or instruction.facts.ends else self._env.premise(instruction)

    def state(self) -> str:
        """The view, with whatever progress it does not show, such as a change to a file."""
        return self.observation.text + self._env.fingerprint(self.observation.text)

    def notes(self) -> list[str]:
        return [self._env.redact(note) for note in self._env.notes()]

    def controls(self) -> list[Control]:
        return self._env.controls()

    def outline(self) -> Outline | None:
        return self._env.outline()

    @contextmanager
    def narrowed(self, goal: str, cut: Callable[[str], str]) -> Iterator[None]:
        """Meanwhile the episode seems to have just begun, with this goal and this much of the view."""
        episode = self._episode
        whole = episode.goal, episode.first_event, self._cut
        episode.goal, episode.first_event, self._cut = goal, len(self.events) - 1, cut
        try:
            self.look()
            yield
        finally:
            episode.goal, episode.first_event, self._cut = whole

    def shrink_view(self) -> bool:
        """Halve the view for the rest of the episode. False if it can get no smaller."""
        size = min(self._env.view_limit, len(self.observation.text))
        if size <= SMALLEST_VIEW:
            return False
        self._env.view_limit = max(size // 2, SMALLEST_VIEW)
        self.look()
        return True

    # Episodes

    @property
    def goal(self) -> str:
        return self._episode.goal

    @property
    def variables(self) -> dict[str, str]:
        """Those of this goal, with any secrets in them hidden."""
        return dict(self._env.purpose.variables)

    @property
    def wording(self) -> str:
        """The goal with its variables' placeholders."""
        return self._env.purpose.wording

    @property
    def has_check(self) -> bool:
        return self._episode.has_check

    @property
    def history(self) -> list[Event]:
        """The steps of this episode."""
        return self.events[self._episode.first_event + 1 :]

    @property
    def past(self) -> list[tuple[Result, list[Event]]]:
        """The earlier episodes, each with its steps."""
        starts = [*(first for first, _ in self._ended), self._episode.first_event]
        return [
            (result, self.events[first + 1 : starts[n]]) for n, (first, result) in enumerate(self._ended, 1)
        ]

    def forget_events_from(self, index: int) -> None:
        """Between episodes, for steps whose effects were thrown away. They stay in the trace."""
        del self.events[index:]
        self._ended = [each for each in self._ended if each[0] < index]

    def require(self, schema: Schema | None) -> None:
        """From now on, an episode is solved only with an answer that fits this."""
        self._env.schema = schema

    def attempt(
        self, work: Callable[[], None], goal: str = "", check: str = "", budget: Budget | None = None
    ) -> Result:
        """One whole episode. `work` acts until it is stopped."""
        try:
            self.begin(goal, check, budget)
            work()
        except Stop as stop:
            return self.end(self._unless_reached(stop))
        except Fault as fault:
            return self.end(fault)
        return self.end(Stop("failed", "the method gave up"))

    def _unless_reached(self, stop: Stop) -> Stop:
        """An agent may reach its goal and never notice."""
        with suppress(Fault, ActionError):
            if (
                stop.status in ("stuck", "over_budget")
                and not self._env.schema  # or else the answer is still missing
                and (verdict := self._env.reached())
                and verdict.proven
            ):
                return Stop("verified", verdict.evidence)
        return stop

    def begin(self, goal: str = "", check: str = "", budget: Budget | None = None) -> None:
        """Without a goal, it is the task's own. Without a budget, the run's goes on."""
        self.run = replace(self.run, budget=budget or self.run.budget)
        self._episode = _Episode(self._env.redact(goal), len(self.events), bool(check))
        self._declined = ""
        self.current()
        self._episode.goal = self.goal or self._env.redact(self._task_goal or "")
        self._env.expect(check)
        wording, variables, fixed = self.run.secrets.redact_within(astuple(self.purpose))
        self._env.purpose = Purpose(wording or self.goal, variables, fixed)
        self._episode.journal = journal = Journal(self._env.purpose)
        self._record(
            "start", goal=self.goal, place=self.place, seed=self._seed, **journal.of_start(self._shown)
        )

    def end(self, ending: Stop | Fault) -> Result:
        """A fault is the status `error`."""
        self._acting_for = None
        self._env.view_limit = self._view_limit
        result = Result(
            ending.status if isinstance(ending, Stop) else "error",
            self._env.redact(str(ending)),
            self._episode.answer,
            self.goal,
            self._episode.reward,
            replace(self.run.budget.spent),
            round(time.monotonic() - self._episode.started, 3),
            isinstance(ending, LastingFault),
        )
        if self.album.which == "failures" and not result.solved and result.status != "error":
            self._photograph()
        self._ended.append((self._episode.first_event, result))
        self.run.trace.write("end", **result.to_json())
        return result

    # Acting

    def resolve(self, instruction: Instruction) -> None:
        """Find its targets now, for `act` to use. Raises `ActionError` if the step cannot be taken."""
        self._resolved = None if instruction.facts.aside else self._action_for(self._filled(instruction))

    def act(self, instruction: Instruction, source: Source, *, repeats: bool = False) -> Step:
        """Take one step. Raises `Stop` when the episode is over, as it is when a step is not approved.

        One that `repeats` an instruction of the same reply was counted out on purpose, so it is no loop.
        """
        try:
            instruction = self._filled(instruction)
        except ActionError as error:
            return self._step(instruction, False, str(error), self._shown)
        if instruction.facts.aside:
            return self._aside(instruction, source)
        is_step, self._acting_for = not instruction.facts.ends, source
        self._env.acting_for = source
        if is_step and source == "caller":
            self._declined = ""  # a program goes on after a refusal, and this step is not the one refused
        if is_step:
            self.run.require_step()
        elif source == "caller" and self._unapproved and instruction.verb != "fail" and not self.has_check:
            refused, self._unapproved = self._unapproved, ""
            raise Stop("declined", f"this was not approved, so it was not done: {refused}")
        before = self._shown
        try:
            action = self._action_for(instruction)
            if is_step and source != "script":
                action = self._approved(action)
        except ActionError as error:
            self.look()  # a name was waited for, or the person was, and the page may have moved on
            return self._step(instruction, False, str(error), before)

        effect = self._take(action, instruction)
        self.run.budget.add(steps=int(is_step))

        refutation = None if effect.ends else effect.verdict
        ok, report = (False, refutation.evidence) if refutation else (effect.ok, effect.report)
        replay = str(action.lasting) if ok and is_step else effect.replay
        step = self._step(instruction, ok, report, before, action if replay else None, replay)
        if self._declined:
            raise Stop("declined", self._declined)
        if effect.ends:
            self._episode.answer = self._env.redact(effect.answer)
            raise self._ending(instruction, effect.verdict)
        self._episode.false_claims += refutation is not None
        if self._episode.false_claims > FALSE_CLAIMS_ALLOWED:
            raise Stop("failed", step.report)
        if is_step and source == "model" and not repeats:
            self._episode.loops.note(action.lasting, self._env.fingerprint(step.view) + step.report)
        return step

    def _take(self, action: Action, instruction: Instruction) -> Effect:
        """A script cannot leave out a step that was cut short after it had an effect, nor repeat half."""
        writes, self._taking = self._env.writes, str(instruction)
        try:
            effect = self._env.take(action, self._as_typed(instruction))
            self.look()
        except (Fault, KeyboardInterrupt):
            if self._env.writes > writes:
                report = "it was cut short, after it had begun to change things"
                stops = f"`{action.lasting}` was cut short when this was recorded"
                facts = {"ok": False, "changed": True, "report": report, "replay": None, "stops": stops}
                self._record("step", instruction=str(instruction), **facts)
            raise
        finally:
            self._taking = ""
        return effect

    def _take_part(self, instruction: Instruction) -> Effect:
        """One action within a step. It needs the same approval as a step, but is not counted or recorded."""
        self.run.require_time()
        action = self._env.resolve(instruction)
        return self._env.take(action if self._acting_for == "script" else self._approved(action), instruction)

    def _aside(self, instruction: Instruction, source: Source) -> Step:
        """`note`, `ask` and `screenshot` are the same in every environment, and count as no step."""
        before, ok, report = self._shown, True, ""
        if instruction.verb == "ask":
            with self._env.handed_over():
                answer = self.run.answer_to(instruction.text or "")
            ok = answer is not None
            report = f"the person says: {quote(answer)}" if answer is not None else "there is nobody to ask"
            self.look()
        elif instruction.verb == "screenshot":
            self.look()
            self.observation = replace(self.observation, marked=self._env.marked_screenshot())
            ok = self.observation.marked is not None
            report = "" if ok else "the page cannot be drawn now"
        step = self._step(instruction, ok, report, before)
        if source == "model":
            self._episode.loops.note(instruction, self._env.fingerprint(step.view) + step.report)
        return step

    @property
    def _is_stale(self) -> bool:
        return self._task_goal is None or time.monotonic() - self._looked_at > STALE_AFTER_S

    def catch_up(self) -> None:
        """For a caller who has been away, so that a name means what the page shows now."""
        if self._is_stale:
            self._env.refresh()

    def _filled(self, instruction: Instruction) -> Instruction:
        """A model writes `{{NAME}}` too. What has been filled once is data, and is not filled again."""
        if self.run.secrets.values:
            self.run.secrets.adopt(names_in(str(instruction)))
        return instruction if instruction.origin else fill(instruction, self.purpose.variables)

    @property
    def _shown(self) -> str:
        return self._env.fingerprint(self.observation.text)

    def _action_for(self, instruction: Instruction) -> Action:
        action, self._resolved = self._resolved, None
        if action is None or action.instruction != instruction:
            action = self._env.resolve(instruction)
        types_elsewhere = instruction.facts.types and not action.takes_secrets
        if types_elsewhere and self._holds_secret(instruction):
            raise ActionError(
                "a secret is typed only on the starting site (the user can give --secret NAME@HOST)"
            )
        return action

    def _holds_secret(self, instruction: Instruction) -> bool:
        typed = self._as_typed(instruction)
        return typed != instruction or bool(self.run.secrets.spans_in(typed.text or ""))

    def _as_typed(self, instruction: Instruction) -> Instruction:
        if not instruction.facts.types:
            return instruction
        filled = fill(instruction, self.run.secrets.typable)
        return replace(instruction, text=filled.text, old=filled.old)

    def _approved(self, action: Action) -> Action:
        detail = ": ".join(filter(None, [action.risk, action.touches]))
        asked_at = time.monotonic()
        summary = action.question or str(action.instruction)
        if not self._allows(Question("risk" if action.risk else "step", summary, detail, action.control)):
            raise Stop("declined", f"`{action.instruction}` had no approval or --yes ({detail or 'a step'})")
        return self._env.confirm(action) if time.monotonic() - asked_at > STALE_AFTER_S else action

    def _asked_mid_step(self, question: Question) -> bool:
        """Some risks show only as they happen, such as a list that sends its form."""
        allowed = (self._acting_for == "script" and question.kind == "risk") or self._allows(question)
        if not allowed and question.kind == "risk":
            self._declined = f"the step had no approval or --yes: {question.summary} ({question.detail})"
            self._stop_scripts_at(question)
        return allowed

    def _allows(self, question: Question) -> bool:
        allowed = self.run.allows(question)
        if question.kind == "risk":
            self._unapproved = "" if allowed else question.summary
        return allowed

    def _stop_scripts_at(self, refused: Question) -> None:
        """An autosave is asked about after its step was recorded, and a replay would not ask again."""
        if self._taking and f"`{self._taking}`" in refused.detail:
            return  # the step that is being taken, which will fail
        steps = [event for event in self.events if event.get("replay")]
        named = [each for each in steps if f"`{each['instruction']}`" in self._env.redact(refused.detail)]
        for event in (named or ([] if self._taking else steps))[-1:]:
            event["stops"] = "what the next line sends was refused when this was recorded"

    def _step(
        self,
        instruction: Instruction,
        ok: bool,
        report: str,
        before: str,
        action: Action | None = None,
        replay: str | None = None,
    ) -> Step:
        changed = (after := self._shown) != before
        facts = self._episode.journal.of_step(instruction, action, after)
        told, report = self._env.redact(str(instruction)), self._env.redact(report)
        self._record("step", instruction=told, ok=ok, changed=changed, report=report, replay=replay, **facts)
        return Step(told, ok, report, changed, self.observation.text)

    def _record(self, kind: str, **fields: object) -> None:
        fields = self.run.secrets.redact_within(fields)
        self.events.append({"type": kind, **fields})
        if self.album.which == "all":
            self._photograph()
        self.run.trace.write(kind, **fields, view=self.observation.text)  # which `look` has redacted

    def _photograph(self) -> None:
        with suppress(Fault, ActionError):  # a lost picture does not change a result
            if png := self._env.screenshot():
                self.album.keep(sum(event["type"] == "step" for event in self.events), png)

    def _ending(self, instruction: Instruction, verdict: Verdict | None) -> Stop:
        if verdict:
            self._episode.reward = verdict.reward
            passed = Stop("verified" if verdict.proven else "claimed", verdict.evidence)
            return passed if verdict.passed else Stop("failed", verdict.evidence)
        return Stop("failed", instruction.text or "") if instruction.verb == "fail" else Stop("claimed")
