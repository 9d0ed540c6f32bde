"""Notices when an agent goes round in circles."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence

from rci_agent.errors import Stop
from rci_agent.instructions.parser import Instruction

GROWTH_DOUBTED, GROWTH_STUCK = 4, 8
_CLOCK = re.compile(r"\d+:\d\d(?::\d\d)?(?:[.,]\d+)?")


class _Repeats:
    def __init__(self) -> None:
        self._seen: Counter[Hashable] = Counter()

    def count(self, event: Hashable) -> int:
        """How often it has come, with nothing new in between."""
        if event not in self._seen:
            self._seen = Counter(dict.fromkeys(self._seen, 0))
        self._seen[event] += 1
        return self._seen[event]


class LoopWatch:
    """A loop is the same step with the same result, again and again, with nothing new in between."""

    def __init__(self) -> None:
        self._repeats = _Repeats()

    def note(self, instruction: Instruction, result: str) -> None:
        """Raises `Stop` if this step closes a loop."""
        if (times := self._repeats.count((instruction, result))) >= instruction.facts.stuck_after:
            raise Stop("stuck", f"`{instruction}` led to the same state {times} times")


class GrowthWatch:
    """Sees the loop that never comes back to the same state, because each round adds the same text again.

    It counts replies and not steps, since one reply that repeats a step has counted them out on purpose.
    """

    def __init__(self) -> None:
        self._repeats = _Repeats()

    def note(self, instructions: Sequence[str], reports: str, before: str, after: str) -> str:
        """Describes the repetition when it first looks like a loop, and raises `Stop` if it goes on."""
        old, new = (Counter(_CLOCK.sub("", view)) for view in (before, after))
        effect = after if old - new else frozenset((new - old).items())
        # A file that is saved once more differs only by its number.
        times = self._repeats.count((tuple(instructions), re.sub(r" ?\(?\d+\)?", "", reports), effect))
        repetition = f"`{'; '.join(instructions)[:200]}` had the same effect {times} times"
        if times >= GROWTH_STUCK:
            raise Stop("stuck", repetition)
        return f"{repetition}." if times == GROWTH_DOUBTED else ""
