"""The draft, its critique and the person's review. The critique sets the page's names against the draft."""

import re
from dataclasses import replace

from rci_agent.agent.stepwise.errand import Errand, Lost, note_call
from rci_agent.agent.stepwise.removals import is_a_removal
from rci_agent.agent.stepwise.verbs import HEEDING
from rci_agent.instructions.plans import Intent, parse_plan, written
from rci_agent.models.stepwise.reader import GoalReader, GoalReading, ReadStep
from rci_agent.models.stepwise.spelling import words_of
from rci_agent.models.stepwise.tokens import Extent, quotations
from rci_agent.runtime.outline import Outline

LONGEST_NAME = 12  # words
# A click is hard to take back, while opening only shows something.
LEAST_SURENESS, LEAST_OTHERWISE = {"click": 0.1, "submit": 0.1, "open": 0}, 0.02
_CONDITION = re.compile(r"(?i)\b(if|unless|provided that|as long as)\b[^,.;()\n]*")
SURE_DRAFT = 0.15  # above this, only evidence changes it
LARGER_MODEL = "the built-in model follows only explicit instructions, so name a larger one with --model"


class Planning:
    """Raises `Lost`, before anything is touched, for a goal that is unclear or that calls for judgement."""

    def __init__(self, errand: Errand, reader: GoalReader, *, may_solve: bool) -> None:
        self._may_solve = may_solve  # one clause, through the reasoner
        self._errand, self._reader, self._goal = errand, reader, errand.operator.wording
        self._named: list[Extent] = []  # the stretches of the goal that the page has been seen to name
        self._is_ours = True
        self.steps: list[Intent] = []
        draft = self._read(self._goal)
        note_call(errand.operator, "plan", self._goal, written(draft.plan), draft.tokens)
        second = self._read_beside_page()
        evidence = _evidence(self._goal, draft, self._named)
        # Evidence may be chance, as when the page has a Select button and the goal says "select".
        is_mended = len(_evidence(self._goal, second, self._named)) < len(evidence)
        is_better = _sureness(second) > _sureness(draft) * (0.5 if is_mended else 1)
        reading = second if is_better and (is_mended or _sureness(draft) < SURE_DRAFT) else draft
        self._note_critique(evidence, reading, is_changed=reading.plan != draft.plan)
        if doubt := self._doubt(reading):
            raise Lost(f"{doubt}: {LARGER_MODEL}")
        self._adopt(tuple(self._with_its_object(step, reading) for step in reading.steps))

    def agree(self) -> None:
        """The person may edit the steps, or write new ones in plain words."""
        operator, shown = self._errand.operator, written(self.steps)
        while (review := operator.run.review(shown)).comment:
            note_call(operator, "revise", review.comment, shown, 0)
            operator.run.record("notice", text="The built-in model cannot follow a comment: edit the plan.")
        if review.plan != shown:
            lines = filter(None, map(str.strip, review.plan.splitlines()))
            self._adopt(tuple(step for line in lines for step in self._steps_of(line)))
            self._is_ours = self.may_send = False  # they may have struck out the step that sends

    def revise(self, done: int, reason: str) -> bool:
        """After a step has found no target, the goal is read beside the page as it is now."""
        named = self._named
        reading = self._read_beside_page()
        steps = [step for step in reading.plan if step.verb != "refrain"]
        is_better = (
            self._named != named and steps[:done] == self.steps[:done] and steps[done:] != self.steps[done:]
        )
        if (
            is_adopted := self._is_ours
            and is_better
            and len(steps) >= len(self.steps)
            and not self._doubt(reading)
        ):
            self._note_critique([f"Step {done + 1} has no target: {reason}."], reading, is_changed=True)
            self.steps = steps
        return is_adopted

    def _adopt(self, plan: tuple[Intent, ...]) -> None:
        self.steps = [step for step in plan if step.verb != "refrain"]
        self.may_send = len(self.steps) == len(plan)

    def _read(self, text: str, on_page: list[Extent] | None = None) -> GoalReading:
        try:
            return self._reader.read(text, on_page)
        except ValueError as error:
            raise Lost(str(error)) from error

    def _read_beside_page(self) -> GoalReading:
        known = sorted(
            {*self._named, *names_in_goal(self._goal, self._errand.page)}, key=lambda e: e[0] - e[1]
        )
        self._named = []
        for start, end in known:  # the longest first
            if not any(a < end and start < b for a, b in self._named):
                self._named = sorted([*self._named, (start, end)])
        return self._read(self._goal, self._named)

    def _note_critique(self, evidence: list[str], reading: GoalReading, *, is_changed: bool) -> None:
        problem = " ".join(evidence) or "Beside the page, the goal reads otherwise."
        reply = f"Problem: {problem}\n{written(reading.plan)}" if is_changed else "No problems."
        question = " ".join([*evidence, "Find problems with this plan."])
        note_call(self._errand.operator, "critique", question, reply, reading.tokens)

    def _doubt(self, reading: GoalReading, text: str = "") -> str:
        for step in reading.steps:
            if step.intent.verb == "solve" and not self._may_solve:
                return f'"{step.intent.arguments[0]}" calls for judgement'
            if unheeded := _unheeded(step.intent):
                return f'it is not clear what to do with "{unheeded[0]}"'
            if step.sureness < LEAST_SURENESS.get(step.intent.verb, LEAST_OTHERWISE):
                return f"it is not clear that the goal means `{step.intent}`"
        if condition := self._condition(reading, text or self._goal):
            return f'"{condition}" calls for judgement'
        if reading.unused:
            return f'it is not clear what to do with "{(text or self._goal)[slice(*reading.unused[0])]}"'
        return (
            "" if any(step.verb != "refrain" for step in reading.plan) else "the goal names no step to take"
        )

    def _condition(self, reading: GoalReading, text: str) -> str:
        """One that the plan has left out, unless it is such as "if it is not already"."""
        kept = [*quotations(text), *(extent for step in reading.steps for extent in step.extents)]
        is_heeded = any("maybe" in step.intent.flags for step in reading.steps)
        for found in () if is_heeded else _CONDITION.finditer(text):
            is_a_value = any(start <= found.start() < end for start, end in kept)
            if not is_a_value and not self._errand.picker.serves(found[0], "proviso"):
                return found[0].strip()
        return ""

    def _with_its_object(self, step: ReadStep, reading: GoalReading) -> Intent:
        """ "Delete the email" must not become a bare Delete."""
        if step.intent.scopes or not step.extents or not is_a_removal(self._errand, step.intent):
            return step.intent
        used = [extent for each in reading.steps for extent in each.extents]
        for start, end in self._named:
            is_next = len(self._goal[step.extents[0][1] : start].split()) < 2 and start > step.extents[0][1]
            if is_next and not any(a < end and start < b for a, b in used):
                return replace(step.intent, modifiers=(("in", self._goal[start:end]), *step.intent.modifiers))
        return step.intent

    def _steps_of(self, line: str) -> tuple[Intent, ...]:
        try:
            steps = parse_plan(line)
        except ValueError:
            if doubt := self._doubt(reading := self._read(line), line):
                raise Lost(f"{doubt}: {LARGER_MODEL}") from None
            return reading.plan
        if any(step.verb == "solve" for step in steps):
            raise Lost(LARGER_MODEL)
        return steps


def names_in_goal(goal: str, page: Outline) -> list[Extent]:
    """The stretches of the goal that are a whole name or text on the page, the longest from each word."""
    texts = (
        text
        for part in page.parts
        for text in (*part.names, *part.options, part.text * (part.kind == "text"))
    )
    names = {words_of(text) for text in texts if 2 < len(text) < 100}
    words = [word.span() for word in re.finditer(r"\w+", goal)]
    found: list[Extent] = []
    for index, (start, _) in enumerate(words):
        ends = (end for _, end in words[index : index + LONGEST_NAME][::-1])
        if (not found or start >= found[-1][1]) and (
            end := next((e for e in ends if words_of(goal[start:e]) in names), 0)
        ):
            found.append((start, end))
    return found


def _evidence(goal: str, draft: GoalReading, named: list[Extent]) -> list[str]:
    spans = [extent for step in draft.steps for extent in step.extents]
    evidence = [f'No step uses "{goal[start:end]}".' for start, end in draft.unused]
    for start, end in named:
        touching = [(a, b) for a, b in spans if a < end and start < b]
        if not touching:
            evidence.append(f'The page has "{goal[start:end]}", and no step covers it.')
        elif not any(a <= start and end <= b for a, b in touching):
            evidence.append(f'The page has "{goal[start:end]}", and the plan cuts it.')
    return evidence


def _unheeded(intent: Intent) -> list[str]:
    return [span for word, span in intent.modifiers if word != "in" and intent.verb not in HEEDING[word]]


def _sureness(reading: GoalReading) -> float:
    is_whole = not reading.unused and not any(_unheeded(step.intent) for step in reading.steps)
    return is_whole * min((step.sureness for step in reading.steps), default=0)
