"""Instructions that were given together. They run in order, until one fails or leaves the rest in doubt."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rci_agent.errors import ActionError
from rci_agent.instructions.parser import Instruction
from rci_agent.runtime.environment import Source
from rci_agent.runtime.operator import Operator, Step

MOST_UNREAD = 24_000  # characters of commands' output, which all go into the next prompt


@dataclass(frozen=True)
class Batch:
    """What came of them."""

    taken: list[tuple[Instruction, Step]]
    left: Sequence[Instruction]
    reason: str  # why any were left


def take_in_turn(
    operator: Operator,
    instructions: Sequence[Instruction],
    source: Source,
    act: Callable[[Instruction], Step] | None = None,
) -> Batch:
    """Each is grounded, approved and recorded by itself. Raises `Stop` when the episode is over.

    A caller who does more around a step gives `act`, which may raise `ActionError` to leave it untaken.
    """
    premises = [operator.premise(instruction) for instruction in instructions[1:]]
    seen = operator.output() if premises else ""
    unread: list[str] = []  # what the page or the commands have shown since, which their author has not seen
    taken: list[tuple[Instruction, Step]] = []
    for index, instruction in enumerate(instructions):
        try:
            if taken:
                _refuse_if_in_doubt(operator, instruction, premises[index - 1], taken[-1], unread)
                if unread and instruction.facts.ends and source == "model":
                    _refuse_to_end_unseen(operator, instruction, taken[-1][0])
            operator.resolve(instruction)
            repeats = instruction in instructions[:index]
            step = act(instruction) if act else operator.act(instruction, source, repeats=repeats)
        except ActionError as error:
            return Batch(taken, instructions[index:], str(error))
        taken.append((instruction, step))
        if index < len(premises) and not instruction.facts.aside:
            unread = operator.unread(unread, seen, operator.output())
    return Batch(taken, (), "")


def _refuse_if_in_doubt(
    operator: Operator,
    instruction: Instruction,
    premise: str,
    last: tuple[Instruction, Step],
    unread: list[str],
) -> None:
    before, step = last
    if not step.ok:
        raise ActionError("the step before failed")
    if before.facts.informs:
        raise ActionError(f"it was written before `{before.verb}` had its result")
    if operator.premise(instruction) != premise:
        raise ActionError(operator.lost_premise)
    if unread and instruction.at and not instruction.target:
        raise ActionError("the page has changed since the screenshot")
    if sum(map(len, unread)) > MOST_UNREAD:
        raise ActionError("there is much output to read first")


def _refuse_to_end_unseen(operator: Operator, ending: Instruction, before: Instruction) -> None:
    """A page may refuse a form with no error from the server, so a claim needs something else to go by."""
    awaited_proof = before.verb == "wait" and before.text is not None
    has_ground = operator.has_check or awaited_proof or ending.verb == "done with output"
    if ending.text is not None or not has_ground:  # an answer cannot be known before what it is read from
        raise ActionError("look at the result before you end")
