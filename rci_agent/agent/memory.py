"""What the model is reminded of, because the messages that first told it may be gone."""

from collections.abc import Sequence
from typing import TypedDict

from rci_agent.runtime.operator import Operator
from rci_agent.runtime.trace import Event

GOALS_RECALLED = 10
STEPS_RECALLED = 15
LONGEST_LINE = 300
LONGEST_READ = 1_000
LONGEST_ANSWER = 2_000


class EarlierGoal(TypedDict):
    goal: str  # "" for steps that the user's program took
    steps: list[str]
    outcome: str


def retold(step: Event) -> str:
    result = (step["report"] or "ok") if step["ok"] else f"FAILED: {step['report']}"
    if step["instruction"].startswith("read ") and len(result) > LONGEST_READ:  # it can be read again
        result = f"{result[:LONGEST_READ]}… (the rest is no longer shown)"
    return f"{step['instruction']} -> {result}"


def kept_facts(events: Sequence[Event]) -> list[str]:
    """The model's notes, and the person's answers."""
    steps = [event for event in events if event["type"] == "step" and event["ok"]]
    facts = (
        retold(step) if step["report"] else step["instruction"]
        for step in steps
        if step["instruction"].startswith(("note ", "ask "))
    )
    return list(dict.fromkeys(facts))


def earlier_goals(operator: Operator) -> list[EarlierGoal]:
    return [
        EarlierGoal(
            goal=result.goal,
            steps=[retold(step)[:LONGEST_LINE] for step in steps[-STEPS_RECALLED:]],
            outcome=": ".join(
                filter(None, [result.status, (result.answer or result.reason)[:LONGEST_ANSWER]])
            ),
        )
        for result, steps in operator.past[-GOALS_RECALLED:]
    ]
