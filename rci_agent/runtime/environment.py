"""What is worked on: a Gymnasium environment whose observations and actions are text."""

import math
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal

import gymnasium

from rci_agent.approval import Question
from rci_agent.errors import ActionError, TargetGone
from rci_agent.instructions.grammar import Control
from rci_agent.instructions.parser import Instruction, parse
from rci_agent.instructions.purpose import Purpose
from rci_agent.instructions.verbs import Place, Verb
from rci_agent.runtime.outline import Outline
from rci_agent.runtime.schema import Schema
from rci_agent.runtime.secrets import Secrets

VIEW_LIMIT = 12_000

# Who gave an instruction. Only a model is watched for loops, and only the user's script needs no approval.
Source = Literal["model", "caller", "script"]


@dataclass(frozen=True)
class Remarks:
    """What a script should know of a step, beside its lasting form."""

    doubt: str = ""  # why a replay will not find its target
    ties: Mapping[str, str] = field(default_factory=dict)  # why it is right for only this value, by variable
    opens: bool = False  # it seems only to show something that the goal did not ask for
    was_harmless: Callable[[], bool] = lambda: False  # once it is taken: it sent no change


@dataclass(frozen=True)
class Action:
    """An instruction whose targets have been found. What is approved and what is done are this one thing."""

    instruction: Instruction
    perform: Callable[[Instruction], str]  # is given the instruction with its secrets filled in
    lasting: Instruction  # the same step, with targets that survive a reload
    touches: str = ""  # for a person: the element and its site
    risk: str = ""  # why it may be hard to take back, if it may
    takes_secrets: bool = True
    question: str = ""  # how a person is asked about it, in plain words
    control: str = ""  # the same for every use of one control, so that a person can allow them all
    remarks: Remarks = field(default_factory=Remarks)


@dataclass(frozen=True)
class Verdict:
    """An environment's judgement of the work.

    Attributes:
        passed: Whether the goal counts as reached.
        evidence: What that rests on. After a miss, the agent is told it.
        reward: A task's own score. It ends the episode, so there is no second try.
        proven: False if the check would have passed before any work, so that success is only `claimed`.
    """

    passed: bool
    evidence: str = ""
    reward: float | None = None
    proven: bool = True


@dataclass(frozen=True)
class Effect:
    """What came of an action."""

    ok: bool
    report: str = ""
    replay: str | None = None  # for a failed step: the line that repeats what it did all the same
    verdict: Verdict | None = None
    ends: bool = False  # the episode is over
    answer: str = ""


class AnyText(gymnasium.Space[str]):
    """Gymnasium's own `Text` space needs a finite alphabet."""

    def contains(self, x: Any) -> bool:
        return isinstance(x, str)

    def sample(self, mask: Any = None, probability: Any = None) -> str:
        return "".join(map(chr, self.np_random.integers(32, 127, size=8)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, AnyText)


class Environment(gymnasium.Env[str, str]):
    """The base of everything that can be worked on. A subclass says how to `begin`, `observe` and `perform`.

    It also sets `place` to "browser" or "terminal", and `verbs` to those of `verbs_of(place)` that it takes.
    """

    place: Place
    verbs: tuple[Verb, ...]
    observation_space = action_space = AnyText()
    view_limit = VIEW_LIMIT
    is_exercise = False  # it gives its own reward, and a wrong step harms nobody
    lost_premise = "the page has changed under it"  # why an instruction is dropped when its `premise` changes
    # The operator puts its own here, so that a secret is hidden before a view is cut to size.
    secrets = Secrets()
    # It does the same with this, for a question that comes up in the middle of a step.
    ask: Callable[[Question], bool] = staticmethod(lambda question: False)
    # It says who gave the step that is being taken, and how long the time budget still lasts.
    acting_for: Source = "caller"
    seconds_left: Callable[[], float] = staticmethod(lambda: math.inf)
    purpose: Purpose = Purpose()  # of the present goal, whose words a script's targets go by
    schema: Schema | None = None  # what the answer to the present goal must fit
    # And it takes each action that is part of a larger step, such as a click of `collect`.
    take_part: Callable[[Instruction], Effect] | None = None

    @abstractmethod
    def begin(self, seed: int) -> str:
        """Open the page or the shell afresh. Return the task's goal, or "" where the user gives the goals."""

    @abstractmethod
    def observe(self) -> str:
        """What a person would see now, in at most `view_limit` characters."""

    def perform(self, instruction: Instruction) -> str:
        """Do it and report what happened beyond the obvious, or raise `ActionError`."""
        raise NotImplementedError

    def resolve(self, instruction: Instruction) -> Action:
        """Where instructions name targets, override this and not `perform`. Raises `ActionError`."""
        return Action(instruction, self.perform, instruction)

    @property
    def writes(self) -> int:
        """A count that grows whenever a step is seen to change a site's data or a file."""
        return 0

    def refresh(self) -> None:
        """Catch up with whatever `resolve` goes by, after time has passed."""

    def controls(self) -> list[Control]:
        """What the last view offers to act on."""
        return []

    def outline(self) -> Outline | None:
        """All of the page as it was last read, where the environment can give it as a tree."""
        return None

    def fingerprint(self, view: str) -> str:
        """Equal for two moments between which no progress was made."""
        return view

    def output(self, view: str) -> str:
        """What a person would copy out of a view: its text, without what we have added."""
        return view

    def ended(self) -> Verdict | None:
        """The verdict, if the task has ended the episode by itself."""
        return None

    def expect(self, check: str) -> None:
        """Take the user's check for the goal that starts now, which is "" if they gave none."""

    def notes(self) -> list[str]:
        """What a model should know of the place as it is now, before it plans."""
        return []

    def check(self, answer: str) -> Verdict | None:
        """Judge a claim of success. None means that there is nothing to judge it by."""
        return None

    def reached(self) -> Verdict | None:
        """A passed verdict, if the goal is seen to be reached although the agent never said so."""
        return None

    def printed(self) -> str:
        """All that the last command printed, exactly, or `ActionError` if that is not known."""
        raise ActionError("no command has printed anything")

    def premise(self, instruction: Instruction) -> str:
        """What the instruction takes for granted, such as the element behind its ref.

        One that was given together with others is dropped if they have changed this.
        """
        return ""

    def unread(self, earlier: list[str], seen: str, output: str) -> list[str]:
        """What the author of several instructions has yet to read, after one more has led to this output."""
        return [output] if output != seen else []

    @contextmanager
    def handed_over(self) -> Iterator[None]:
        """While the person answers a question, they may use the page themselves, for example to log in."""
        yield

    def marked_screenshot(self) -> bytes | None:
        """The screenshot for a model, with each ref written on its control."""
        return self.screenshot()

    def screenshot(self) -> bytes | None:
        """A PNG with every secret covered, where there is a picture to take."""
        return None

    def redact(self, text: str) -> str:
        return self.secrets.redact(text)

    def confirm(self, action: Action) -> Action:
        """The action as things are now. Raises `ActionError` if it is not the one that was approved."""

        def meaning(each: Action) -> tuple[object, ...]:
            return each.lasting, each.takes_secrets, each.risk, each.risk and self.fingerprint(each.touches)

        self.refresh()
        again = self.resolve(action.instruction)
        if meaning(again) != meaning(action):
            raise ActionError(f"the target changed before the step was taken, and is now {again.touches}")
        return again

    def take(self, action: Action, typed: Instruction) -> Effect:
        """Carry out an action. `typed` is its instruction with the secrets filled in."""
        verdict, ends, answer = None, typed.facts.ends, ""
        try:
            if ends and typed.verb != "fail":
                answer = self.printed() if typed.verb == "done with output" else typed.text or ""
                verdict = self._misfit(answer) or self.check(answer)
                ends = verdict is None or verdict.passed
            try:
                report = "" if typed.facts.ends else action.perform(typed)
            except TargetGone:
                report = self.confirm(action).perform(typed)
            ok, replay = True, None
        except ActionError as error:
            ok, report, replay, ends = False, str(error), error.replay, False
        verdict = verdict or self.ended()
        ends = ends or bool(verdict and verdict.reward is not None)
        return Effect(ok, report, replay, verdict, ends, answer)

    def _misfit(self, answer: str) -> Verdict | None:
        try:
            if self.schema:
                self.schema.data_of(self.redact(answer))
        except ActionError as misfit:
            return Verdict(False, str(misfit))
        return None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[str, dict[str, Any]]:
        super().reset(seed=seed)
        goal = self.begin(int(self.np_random.integers(2**31) if seed is None else seed))
        return self.observe(), {"goal": goal}

    def step(self, action: str) -> tuple[str, float, bool, bool, dict[str, Any]]:
        """Gymnasium's way in, for whoever holds a bare environment. Runs go through an operator."""
        try:
            instruction = parse(action, [verb for verb in self.verbs if not verb.aside])
            effect = self.take(self.resolve(instruction), instruction)
        except ActionError as error:
            verdict = self.ended()
            effect = Effect(False, str(error), None, verdict, ends=verdict is not None)
        info = vars(effect).copy()
        ends, reward = info.pop("ends"), effect.verdict.reward if effect.verdict else None
        return self.observe(), reward or 0.0, ends, False, info
