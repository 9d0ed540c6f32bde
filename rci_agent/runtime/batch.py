"""Instructions that were given together. They run in order, until one fails or leaves the rest in doubt."""

from collections.abc import Sequence
from dataclasses import dataclass

from rci_agent.errors import ActionError
from rci_agent.instructions.parser import Instruction
from rci_agent.runtime.environment import VIEW_LIMIT, Source
from rci_agent.runtime.operator import Operator, Step

MOST_UNREAD = 24_000  # characters of commands' output, which all go into the next prompt


@dataclass(frozen=True)
class Batch:
    """What came of them."""

    taken: list[tuple[Instruction, Step]]
    left: Sequence[Instruction]
    reason: str  # why any were left


def take_in_turn(operator: Operator, instructions: Sequence[Instruction], source: Source) -> Batch:
    """Each is grounded, approved and recorded by itself. Raises `Stop` when the episode is over."""
    premises = [operator.premise(instruction) for instruction in instructions[1:]]
    seen = operator.output() if premises else ""
    unread: list[str] = []  # what the page or the commands have shown since, which their author has not seen
    taken: list[tuple[Instruction, Step]] = []
    for index, instruction in enumerate(instructions):
        try:
            if taken:
                _refuse_if_in_doubt(operator, instruction, premises[index - 1], taken[-1], unread)
            operator.resolve(instruction)
        except ActionError as error:
            return Batch(taken, instructions[index:], str(error))
        taken.append(
            (instruction, operator.act(instruction, source, repeats=instruction in instructions[:index]))
        )
        if index < len(premises) and not instruction.facts.aside:
            shown = operator.output()
            if operator.place == "browser":
                unread = [shown] if shown != seen else []
            elif shown:
                unread.append(shown[:VIEW_LIMIT])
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
        raise ActionError(
            "the page has changed under it"
            if operator.place == "browser"
            else "a program has begun or ceased to wait for input, or the shell is a new one"
        )
    if unread and instruction.at and not instruction.target:
        raise ActionError("the page has changed since the screenshot")
    if sum(map(len, unread)) > MOST_UNREAD:
        raise ActionError("there is much output to read first")
    if unread and instruction.facts.ends and not _can_end_unseen(operator, instruction, before):
        raise ActionError("look at the result before you end")


def _can_end_unseen(operator: Operator, ending: Instruction, before: Instruction) -> bool:
    """A page may refuse a form with no error from the server, so a claim needs something else to go by."""
    if ending.text is not None:  # an answer cannot be known before what it is read from
        return False
    awaited_proof = before.verb == "wait" and before.text is not None
    return operator.has_check or awaited_proof or ending.verb == "done with output"
