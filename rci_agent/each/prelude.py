"""A script may begin with steps that work only once in a browser, such as a login or a cookie banner."""

import re
from collections.abc import Callable, Sequence

from rci_agent.instructions.parser import Instruction
from rci_agent.runtime.trace import Event

ALIKE = 0.5


class Prelude:
    """The lines up to the first that uses a row's value, each with the page on which it was taken."""

    def __init__(self, steps: Sequence[Instruction], views: Sequence[str], events: Sequence[Event]) -> None:
        self.events = events  # of these steps, so that a mended script can begin with them too
        self._steps, self._pages = steps, list(map(_words, views))
        self._spent: int | None = None

    def lines_to_skip(self, view: Callable[[], str], can_take: Callable[[Instruction], bool]) -> int:
        """How many of them the page has no more use for."""
        if self._spent == 0:
            return 0
        now = _words(view())
        likeness = [len(now & page) / (len(now | page) or 1) for page in self._pages]
        # Only the very next row can show that. If a target goes missing later, the site has changed.
        if self._spent is None:
            self._spent = self._first_in_reach(likeness, can_take)
        # A login that has run out brings the first page back.
        return self._spent if likeness[self._spent] > likeness[0] else 0

    def _first_in_reach(self, likeness: Sequence[float], can_take: Callable[[Instruction], bool]) -> int:
        if len(self._steps) < 2 or can_take(self._steps[0]):
            return 0
        for index, step in enumerate(self._steps[1:], 1):
            is_last = index == len(self._steps) - 1
            # A login's button may have the same name as the form's, so the page must be alike too.
            is_here = likeness[index] >= max(likeness) * ALIKE and (is_last or can_take(step))
            if is_here or step.verb == "goto":
                return index
        return 0


def _words(view: str) -> set[str]:
    return set(re.findall(r"[^\W\d]{2,}", view))
