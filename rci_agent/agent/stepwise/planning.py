"""The draft, its critique and the person's review. The critique sets the page's own names against the draft."""

import re

from rci_agent.agent.stepwise.errand import Errand, Lost, note_call
from rci_agent.instructions.plans import Intent, parse_plan, written
from rci_agent.models.stepwise.reader import GoalReader, GoalReading
from rci_agent.models.stepwise.spelling import words_of
from rci_agent.models.stepwise.tokens import Extent
from rci_agent.runtime.outline import Outline

LONGEST_NAME = 12  # words
LEAST_SURENESS = 0.1


def plan(errand: Errand, reader: GoalReader) -> list[Intent]:
    operator = errand.operator
    goal = operator.wording
    try:
        draft = reader.read(goal)
    except ValueError as error:
        raise Lost(str(error)) from error
    note_call(operator, "plan", goal, written(draft.plan), draft.tokens)
    named = names_in_goal(goal, errand.page)
    evidence, second = _evidence(goal, draft, named), reader.read(goal, named)
    reading = second if evidence or _sureness(second) > _sureness(draft) else draft
    problem = " ".join(evidence) or "A second reading, beside the page, is surer."
    reply = "No problems." if reading.plan == draft.plan else f"Problem: {problem}\n{written(reading.plan)}"
    note_call(
        operator, "critique", " ".join([*evidence, "Find problems with this plan."]), reply, second.tokens
    )
    if reading.unused:
        raise Lost(f'it is not clear what to do with "{goal[slice(*reading.unused[0])]}"')
    if doubtful := next((step for step in reading.steps if step.sureness < LEAST_SURENESS), None):
        raise Lost(f"it is not clear that the goal means `{doubtful.intent}`")
    if not reading.steps:
        raise Lost("the goal names no step to take")
    return list(reading.plan)


def agreed(errand: Errand, reader: GoalReader, steps: list[Intent]) -> list[Intent]:
    """The person may edit the steps, or write new ones in plain words."""
    run = errand.operator.run
    while (review := run.review(written(steps))).comment:
        note_call(errand.operator, "revise", review.comment, written(steps), 0)
        run.record(
            "notice", text="The built-in model cannot follow a comment on its plan: edit the plan instead."
        )
    agreed_steps: list[Intent] = []
    for line in filter(None, map(str.strip, review.plan.splitlines())):
        try:
            agreed_steps += parse_plan(line)
        except ValueError as error:
            if not (reading := reader.read(line)).steps or reading.unused:
                raise Lost(f"this line of the plan is not clear: {line}") from error
            agreed_steps += reading.plan
    return agreed_steps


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


def _sureness(reading: GoalReading) -> float:
    return 0 if reading.unused else min((step.sureness for step in reading.steps), default=0)
