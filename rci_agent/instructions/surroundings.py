"""The words around an element, and how well the clue of a target fits them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

from rci_agent.instructions.arguments import Clue
from rci_agent.instructions.phrases import folded, holds, says, squeezed, without_passing

_Rank = tuple[int, int]  # how loosely a clue fits, and how far from the element


@dataclass(frozen=True)
class Phrase:
    """A text near an element. `browser/js/surroundings.js` finds them."""

    text: str
    depth: int  # 0 in the element's own row or card, and more the further out it lies
    title: bool  # it is what the record is called
    heading: bool  # it is one of those over the record
    column: str
    kind: Literal["text", "field", "control", "own"]


@dataclass(frozen=True)
class Surroundings:
    kind: Literal["row", "card", "dialog", "page"]
    column: str
    phrases: list[Phrase]

    @property
    def is_record(self) -> bool:
        return self.kind in ("row", "card")


def fits_message(clue: Clue, message: str, redact: Callable[[str], str]) -> bool:
    """For an alert, a confirm or a prompt."""
    around = Surroundings("dialog", "", [Phrase(redact(message), 1, True, True, "", "text")])
    return rank(replace(clue, words=redact(clue.words)), around, is_first=True) is not None


def is_its_title(around: Surroundings) -> bool:
    """Whether the element's own words are what its record is called."""
    return around.is_record and any(p.kind == "own" and p.title and not p.depth for p in around.phrases)


def is_column(column: str, wanted: str) -> bool:
    return folded(without_passing(column)) == folded(without_passing(wanted))


def _is_in_place(phrase: Phrase, clue: Clue) -> bool:
    if clue.place == "under":
        return is_column(phrase.column, clue.column)
    return {"as title": phrase.title, "as heading": phrase.heading}.get(clue.place, True)


def rank(clue: Clue, around: Surroundings, *, is_first: bool) -> _Rank | None:
    """None if the clue does not fit. The first clue is about the element's own record, if it has one."""
    is_strict = bool(clue.place or clue.more_before or clue.more_after)
    phrases = [phrase for phrase in around.phrases if _is_in_place(phrase, clue)]
    if is_first and around.is_record and clue.place != "as heading":
        # A list of results has the words that were searched for above it, whatever it has found.
        may_be_section = not (is_strict or clue.from_variable)
        phrases = [phrase for phrase in phrases if not phrase.depth or (may_be_section and phrase.heading)]
    elif around.kind == "page" and not is_strict:
        phrases = [phrase for phrase in phrases if phrase.kind != "field"]
    tests: list[Callable[[Phrase], bool]] = [
        lambda phrase: says(phrase.text, clue) and squeezed(clue.words) in phrase.text,
        lambda phrase: says(phrase.text, clue),
    ]
    if clue.more_before or clue.more_after:
        tests.insert(0, lambda phrase: folded(phrase.text) == folded(clue.words))
    if not is_strict:
        tests.append(lambda phrase: holds(phrase.text, clue.words))
    for looseness, test in enumerate(tests):
        if depths := [phrase.depth for phrase in phrases if test(phrase)]:
            return looseness, min(depths) if not is_strict else 0
    # The words may also run over several cells.
    together = " ".join(phrase.text for phrase in phrases if not phrase.depth or not around.is_record)
    return (len(tests), 0) if not is_strict and holds(together, clue.words) else None
