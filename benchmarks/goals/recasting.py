"""Other names and values for a goal that was written whole, so that it cannot be learnt by heart."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from random import Random

from goals.wordings import BRACKETS, Wording, wordings

SWAPPED, LOWERED = 0.45, 0.12  # the share of the parts, and of the goals
_KEPT_VERBS = ("solve", "press", "goto", "read")
_CLAUSE_START = re.compile(r"(?i)(^|[,.;:\n-] ?|\b(and|then|please|you|first|now|just|but|finally|also) )$")
Sort = tuple[object, ...]


def recast(wording: Wording, random: Random) -> list[str]:
    """The words of its bracketed parts, some of them changed for others of the same sort."""
    parts = BRACKETS.findall(wording.text)
    for indexes, sort in _swappable(wording):
        if random.random() < SWAPPED:
            for index, words in zip(indexes, random.choice(_by_sort(wording.source)[sort]), strict=True):
                parts[index] = words
    return [part.lower() for part in parts] if random.random() < LOWERED else parts


def _swappable(wording: Wording) -> Iterator[tuple[list[int], Sort]]:
    """A field goes together with its value, since their fit tells which is which."""
    parts, taken = list(BRACKETS.finditer(wording.text)), set()
    for step in wording.steps:
        places = [(word, (number,)) for word, number in step.modifiers if word in ("in", "to")]
        for role, numbers in [("", step.arguments), *places] if step.verb not in _KEPT_VERBS else ():
            indexes = [int(number) - 1 for number in numbers]
            looks = [_look(parts[index]) for index in indexes]
            # A verb that is a control's name decides what may follow it.
            is_a_verb = len(looks) == 1 and looks[0][0] and not role
            if indexes and not is_a_verb and taken.isdisjoint(indexes):
                yield indexes, (step.verb, role, indexes[0] < indexes[-1], *looks)
            taken.update(indexes)


def _look(part: re.Match[str]) -> tuple[bool, ...]:
    """Whether it starts a clause, how it is set off, and how it begins."""
    before, words, after = part.string[: part.start()], part[1], part.string[part.end() :]
    set_off = before.endswith(('"', "'", "\u201c")), before.endswith("] "), after.startswith(" [")
    return bool(_CLAUSE_START.search(before)), *set_off, words[0].isupper(), words.startswith("{{")


@cache
def _by_sort(source: str) -> dict[Sort, list[tuple[str, ...]]]:
    found = defaultdict(set)
    for wording in wordings():
        parts = BRACKETS.findall(wording.text)
        for indexes, sort in _swappable(wording) if wording.source == source else ():
            found[sort].add(tuple(parts[index] for index in indexes))
    return {sort: sorted(some) for sort, some in found.items()}
