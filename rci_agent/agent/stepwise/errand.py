"""The page as a plan is carried out on it: what is there, what is new, and what has been touched."""

import time
from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from rci_agent.agent.stepwise.aliases import VALUED, Aliases
from rci_agent.agent.stepwise.amounts import number_in
from rci_agent.errors import COVERED
from rci_agent.instructions.arguments import Target
from rci_agent.instructions.parser import Instruction
from rci_agent.instructions.plans import Intent
from rci_agent.models.stepwise.picker import TargetPicker, Use
from rci_agent.models.stepwise.tokens import quotations
from rci_agent.runtime.operator import Operator, Step
from rci_agent.runtime.outline import Outline, Part

PATIENCE_S, LAST_PATIENCE_S = 0.4, 1.5  # for a page to answer, and before giving up
LOOK_AGAIN_S, SLIDING_S, EXERCISE_S = 0.1, 0.4, 1.0
Seen = TypeVar("Seen")
Asked = ParamSpec("Asked")


class Lost(Exception):
    """A step cannot be done. The text says why."""


class Absent(Lost):
    """Its target is not on the page, so another way of doing the step may still work."""


def note_call(operator: Operator, stage: str, question: str, reply: str, tokens: int) -> None:
    """Each question to the reader or the picker counts and is traced as a model call."""
    operator.run.require_call()
    usage = {"prompt_tokens": tokens, "completion_tokens": 0}
    operator.run.budget.add(model_calls=1, **usage)
    added = [{"role": "user", "content": question}]
    operator.run.record(
        "call", stage=stage, stepwise=True, kept=0, added=added, reply=reply, cut_off=False, **usage
    )


class Errand:
    def __init__(self, operator: Operator, picker: TargetPicker, page: Outline) -> None:
        self.operator, self.picker = operator, picker
        self.intent = Intent("wait")  # the step that is being done
        self.before = Intent("wait")
        self.ahead: list[Intent] = []
        self.placeholders: dict[str, str] = {}  # each value as the goal wrote it, with its variables
        self.last: Part | None = None  # the control that the plan last used
        self.used: set[str] = set()  # the keys of all such controls
        self.entered: list[str] = []  # the names of what was opened, which need not be seen once inside it
        self.answers: list[str] = []
        self.noted = ""
        self.may_send = True  # a form that the plan does not itself send
        self.has_opened_a_form = False  # which the plan knows nothing of, and so may not save
        self.unsent: Part | None = None  # the button that adds what a step has typed
        self._born: dict[str, int] = {}  # by each part's key, how many steps had been taken when it came
        self._steps = 0
        self._context = ""
        self._take_in(page)

    def _read(self) -> None:
        outline = self.operator.outline()
        assert outline
        self._take_in(outline)

    def _take_in(self, outline: Outline) -> None:
        self.page: Outline = outline
        self.known: dict[Hashable, Any] = {}  # see `once_a_page`
        self.view = self.operator.observation.text
        self.aliases = Aliases(outline, self._context)
        self._born = {part.key: self._born.get(part.key, self._steps) for part in outline.parts}

    def look(self) -> None:
        self.operator.look()
        self._read()

    def await_that(self, looking: Callable[[], Seen], seconds: float) -> Seen:
        """What `looking` gives, as soon as that is true. An exercise fetches nothing, and gets less time."""
        deadline = time.monotonic() + (min(seconds, EXERCISE_S) if self.operator.is_exercise else seconds)
        while not (seen := looking()) and time.monotonic() < deadline:
            time.sleep(LOOK_AGAIN_S)
            self.look()
        return seen

    def within_reach(self, *kinds: str) -> list[Part]:
        """The controls of these kinds, or of any, that no layer covers."""
        return [p for p in self.page.root.controls if not p.has("covered") and (not kinds or p.kind in kinds)]

    @property
    def dialog(self) -> Part | None:
        """The one on top."""
        return next(
            (p for p in reversed(self.page.parts) if p.kind == "dialog" and not p.has("covered")), None
        )

    @property
    def last_here(self) -> Part | None:
        """The control that the plan last used, if the page still has it."""
        return self.last and self.page.again(self.last)

    @property
    def following(self) -> Intent:
        return self.ahead[0] if self.ahead else Intent("wait")

    def born(self, part: Part) -> int:
        return self._born.get(part.key, 0)

    def is_fresh(self, part: Part) -> bool:
        """Whether the last step brought it."""
        return self.born(part) == self._steps > 0

    @property
    def steps(self) -> int:
        return self._steps

    def since(self, steps: int) -> list[Part]:
        """The parts that came after so many steps."""
        return [part for part in self.page.parts if self.born(part) > steps and not part.has("covered")]

    def now(self, part: Part) -> Part:
        return self.page.again(part) or part

    def number(self, *modifiers: str) -> float:
        """What the step gives as its `by` or its `times`, or else 1."""
        words = next(filter(None, map(self.intent.said, modifiers)), "1")
        if not (number := number_in(words)):
            raise Lost(f'"{words}" is not a number that is understood: write it in figures')
        return float(number)

    def is_data(self, phrase: str) -> bool:
        """A variable's value, which nobody has seen beside the page, so it must fit exactly."""
        return self.placeholders.get(phrase, phrase) != phrase

    def is_quoted(self, phrase: str) -> bool:
        goal = self.operator.goal
        return any(goal[start:end] == phrase for start, end in quotations(goal))

    def serves(self, part: Part, *uses: Use) -> bool:
        return any(self.picker.serves(name, use) for name in part.names[:3] for use in uses)

    def attempt(self, verb: str, part: Part | None = None, **fields: Any) -> Step:
        """One instruction, which may fail."""
        if part and part.dialog and part.dialog.tag == "browser":
            verb, part = "dialog dismiss" if part.name == "Cancel" else "dialog accept", None
        if "text" in fields:
            fields["text"] = self.placeholders.get(fields["text"], fields["text"])
        instruction = Instruction(verb, target_of(part) if part else None, **fields)
        step = self.operator.act(instruction, "model", repeats=True)  # a plan is finite, so it is no loop
        self._steps += 1
        if part and verb in ("click", "hover"):
            self._context = " ".join(alias.text for alias in self.aliases.of(part, "", "click"))
        self._read()
        return step

    def do(self, verb: str, part: Part | None = None, **fields: Any) -> Step:
        """One instruction that the plan calls for."""
        step = self.attempt(verb, part, **fields)
        if not step.ok and part and COVERED in step.report:
            is_open = any(
                p.kind == "option" or (p.has("expanded") and (p.has("popup") or p.kind in VALUED))
                for p in self.within_reach()
            )
            is_open |= not self.dialog and self.before.verb in ("set", "add", "choose")
            if is_open and part.kind not in ("option", "menuitem"):
                self.attempt("press", key="escape")  # a list of several choices stays open
            time.sleep(SLIDING_S)  # or something may still be sliding into place
            self.look()
            step = self.attempt(verb, self.now(part), **fields) if self.page.again(part) else step
        if not step.ok:
            raise Lost(step.report)
        if part:
            self.touched(part)
        return step

    def touched(self, part: Part) -> None:
        self.last = part
        self.used.add(part.key)


def once_a_page(
    question: Callable[Concatenate[Errand, Asked], Seen],
) -> Callable[Concatenate[Errand, Asked], Seen]:
    """A step asks the same things several times, and the answer holds until the page is read again."""

    @wraps(question)
    def remembering(errand: Errand, /, *given: Asked.args, **named: Asked.kwargs) -> Seen:
        if (key := (question, given, *named.items())) not in errand.known:
            errand.known[key] = question(errand, *given, **named)
        answer: Seen = errand.known[key]
        return answer

    return remembering


def target_of(part: Part) -> Target:
    return Target("ref", part.ref) if part.ref else Target("name", part.text)
