"""Decides when what came of the steps is evidence against the plan."""

from collections.abc import Sequence

from rci_agent.instructions.parser import Instruction
from rci_agent.runtime.operator import Step


class Surprises:
    """A failed step is one. A command's non-zero exit, or a step with no visible effect, is often meant, as
    with a failing test or a click that only sets the focus. Those count when two replies in a row end so.
    """

    def __init__(self) -> None:
        self._in_doubt = False

    def evidence_in(self, taken: Sequence[tuple[Instruction, Step]]) -> str:
        """For the steps of one reply. It is "" if there is none."""
        instruction, step = taken[-1]
        verb = instruction.facts
        idle = not (verb.quiet or verb.aside or any(each.changed or each.report for _, each in taken))
        doubt = idle if step.ok else verb.is_command
        surprising = doubt and self._in_doubt if doubt else not step.ok
        self._in_doubt = doubt and not surprising
        return f"`{step.instruction}` {'changed nothing' if step.ok else 'failed'}." if surprising else ""
