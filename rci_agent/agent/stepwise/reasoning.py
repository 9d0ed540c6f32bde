"""Hands an exercise, or one clause and its part of the page, to the reasoner."""

from collections.abc import Callable

from rci_agent.agent.methods.planning import draft, improve
from rci_agent.agent.methods.rci import rci
from rci_agent.agent.pursuit import Pursuit
from rci_agent.agent.stepwise.errand import Errand, Lost
from rci_agent.instructions.plans import Intent
from rci_agent.runtime.operator import Operator
from rci_agent.runtime.outline import Part

Converse = Callable[[Callable[[Pursuit], None]], None]  # has the reasoner follow a method
MOST_CALLS, MOST_TOKENS = 12, 400  # about ten seconds
LONGEST_GOAL, LONGEST_VIEW = 140, 2_000  # characters: with more, the reasoner loses its place
MOST_STEPS_ASIDE = 3


def can_take_over(operator: Operator) -> bool:
    """Only on an exercise, where a wrong step harms nobody."""
    is_small = len(operator.goal) < LONGEST_GOAL and len(operator.observation.text) < LONGEST_VIEW
    return operator.is_exercise and is_small


def take_over(operator: Operator, converse: Converse) -> None:
    budget = operator.run.budget
    budget.max_calls = min(budget.max_calls, budget.spent.model_calls + MOST_CALLS)
    budget.max_reply_tokens = budget.spent.completion_tokens + MOST_TOKENS
    operator.run.record("notice", text="This is more than plain steps, so the reasoner takes over.")
    converse(rci)


def solve_aside(errand: Errand, intent: Intent, converse: Converse) -> None:
    """The clause must ask for an answer in a field. The plan goes on as soon as that is filled."""
    operator, clause = errand.operator, intent.arguments[0]
    if not (field := _field_for(errand, clause)):
        raise Lost("it calls for judgement, and no field is plainly for its answer")
    box = next(
        box for box in field.lineage() if not box.parent or any(p.kind == "button" for p in box.controls)
    )

    def is_answered() -> bool:
        return any(
            step["ok"] and step["instruction"].startswith(("fill", "type")) for step in operator.history
        )

    def method(pursuit: Pursuit) -> None:
        _, steps = improve(pursuit, draft(pursuit))
        for _ in range(MOST_STEPS_ASIDE):
            pursuit.follow(steps or pursuit.ask("step"))
            if is_answered():
                return
            steps = ""
        raise Lost("the reasoner has found no answer")

    operator.run.record("notice", text="This step calls for judgement, so the reasoner does it.")
    with operator.narrowed(f"{clause[0].upper()}{clause[1:]}.", lambda view: _lines_of(box, view)):
        converse(method)
    errand.look()
    errand.touched(errand.now(field))


def _field_for(errand: Errand, clause: str) -> Part | None:
    """The empty one whose names and surroundings are most like the clause."""

    def likeness(field: Part) -> float:
        return errand.picker.likeness(clause, " ".join([*field.names, field.cluster.text[:60]]))

    empty = [
        field for field in errand.within_reach("field") if not field.value and field.key not in errand.used
    ]
    return max(empty, key=likeness, default=None)


def _lines_of(box: Part, view: str) -> str:
    """From its first words to its last control."""
    lines = view.splitlines()
    ours = [
        at
        for at, line in enumerate(lines)
        if any(f" ref={p.ref}{end}" in line for p in box.controls for end in " >/")
    ]
    start = ours[0] if ours else 0
    while start and lines[start - 1].replace(" ", "") in box.text.replace(" ", ""):
        start -= 1
    return "\n".join(lines[start : ours[-1] + 1]) if ours else view
