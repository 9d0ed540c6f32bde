"""A script that rows are done by, with what its solved rows have shown about it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from rci_agent.each.mends import ScriptMend
from rci_agent.each.prelude import Prelude
from rci_agent.instructions.parser import Instruction
from rci_agent.instructions.placeholders import Values, fill, names_in
from rci_agent.instructions.scripts import ParsedScript
from rci_agent.runtime.trace import Event

MOST_ROUTINES = 30


@dataclass(frozen=True)
class Moment:
    """A `start` or a `step` of one row, and how things stood after it."""

    event: Event
    view: str
    writes: int


@dataclass(eq=False)
class Routine:
    script: ParsedScript
    is_question: bool = False  # the model gave an answer, so it must give one for each row
    sends: bool = False  # its last row changed a site's data
    prelude: Prelude | None = None
    mends: list[ScriptMend] = field(default_factory=list)

    def study(self, moments: Sequence[Moment], row: Values, variables: Values, skipped: int) -> bool:
        """Take in a solved row, which left out `skipped` lines. Returns whether it sent anything."""
        steps = [line.instruction for line in self.script.lines]
        first = next((index for index, step in enumerate(steps) if names_in(str(step)) & row.keys()), -1)
        opening = [fill(step, variables) for step in steps[: first + 1]]
        places = _places_of(opening[skipped:], moments)
        if places and not (skipped or self.prelude):
            events = [moments[place + 1].event for place in places]
            self.prelude = Prelude(opening, [moments[place].view for place in places], events)
        # What was sent before the row's first value, such as a login, does not count.
        return moments[-1].writes > moments[places[-1] if places else 0].writes


def _places_of(steps: Sequence[Instruction], moments: Sequence[Moment]) -> list[int]:
    """For each step, the index of the moment before it, or no places at all if one was not taken."""
    taken = enumerate((moment.event["replay"], moment.event["instruction"]) for moment in moments[1:])
    places = [next((index for index, lines in taken if str(step) in lines), -1) for step in steps]
    return [] if -1 in places else places
