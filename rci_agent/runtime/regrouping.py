"""Finds a secret whose separators a page has added, removed or changed, as in "4111 2222 3333 4444".

Text and secret are compared without their separators, which is quick however long the text is. Only
then is each find judged by its groups, so that words and figures that agree by chance stay as they are.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate, pairwise, takewhile

Span = tuple[int, int]

SHORTEST_NUMBER = 4
SHORTEST_CODE = 6
LONGEST_BY_CHANCE = 8  # a longer one is hidden inside other letters and digits too
LONGEST_WORDS = 15
_MARKS = (
    "-_.,:/|+()·•\xad\u200b\u200e\u200f\u2010\u2011\u2012\u2013\u2014\u202a\u202c\u2060\u2066\u2069\u2212"
)
_ESCAPED = (
    r"%(?:25)?(?i:2[0bcdf89]|3a|c2%a0)|&(?:nbsp|thinsp|ndash|#160|#32);|\\(?:[nrt]|xa0|u00a0|u20[012]\w)"
)
_TAG = r'<[a-z][^<>]{0,200}? value="|"[^<>"]{0,200}>|</?[a-z][^<>]{0,200}>|\x1b\[[\d;]*m'
_ESCAPED_OR_TAG = f"{_ESCAPED}|{_TAG}"
_WORDS = re.compile(r"(?i)(?!.*[b-df-hj-np-tv-xz]{5})(?=.*[^\W\d]{3})[^\W\d]*\d{0,4}")
_THOUSANDS = re.compile(r"\d{1,3}([.,])\d{3}(\1\d{3})*")


def bare(text: str, spelt_gaps: str = _ESCAPED) -> str:
    """Without separators. On a long page this is many times quicker than one pattern for them all."""
    text = "".join(re.sub(spelt_gaps, "", text).split())
    for mark in _MARKS:
        text = text.replace(mark, "")
    return text


def agreeing(text: str, value: str) -> int:
    """For how many characters the two begin alike."""
    pairs = zip(text, value, strict=False)
    return sum(1 for _ in takewhile(lambda pair: pair[0].lower() == pair[1].lower(), pairs))


def _split(text: str, spelt_gaps: str) -> list[str]:
    """The groups, with the separators between them."""
    return re.split(rf"((?:[\s{re.escape(_MARKS)}]|{spelt_gaps})+)", text)


def _small(text: str) -> str:
    """Of the same length."""
    return text.replace("İ", "i").lower()


class BareText:
    """A text in small letters and without its separators, and the way back to it."""

    def __init__(self, text: str, spelt_gaps: str) -> None:
        self.text, self._spelt_gaps = text, spelt_gaps
        self.letters = _small(bare(text, spelt_gaps))

    @classmethod
    def readings(cls, text: str) -> list["BareText"]:
        """The groups may be within a tag, or each in an element of its own."""
        has_tags = "<" in text or "\x1b" in text
        return [cls(text, gaps) for gaps in [_ESCAPED, _ESCAPED_OR_TAG][: 1 + has_tags]]

    @cached_property
    def _starts(self) -> tuple[list[int], list[int]]:
        """Of each group, in `letters` and in the text."""
        lengths = list(map(len, _split(self.text, self._spelt_gaps)))
        return list(accumulate(lengths[::2], initial=0)), list(accumulate(lengths, initial=0))[::2]

    def groups(self, start: int, end: int) -> list[Span]:
        """Where this stretch of `letters` lies in the text."""
        here, there = self._starts
        return [
            (there[at] + max(start - here[at], 0), there[at] + min(end, here[at + 1]) - here[at])
            for at in range(bisect_right(here, start) - 1, bisect_right(here, end - 1))
        ]

    def places_of(self, letters: str) -> Iterator[int]:
        at = -1
        while (at := self.letters.find(letters, at + 1)) >= 0:
            yield at


class Regrouped:
    """One secret, in whatever groups."""

    def __init__(self, value: str, telling_parts: Iterable[str], *, is_ordinary: bool) -> None:
        self._letters, self._is_ordinary = _small(bare(value)), is_ordinary
        self._parts = [part for part in map(_small, telling_parts) if len(set(part)) > 1]

    def spans_in(self, reading: BareText) -> Iterator[Span]:
        length = len(self._letters)
        if length < (SHORTEST_NUMBER if self._letters.isdecimal() else SHORTEST_CODE):
            return
        for at in reading.places_of(self._letters):
            if self._gives_it_away(found := _Grouping(reading.text, reading.groups(at, at + length))):
                yield from found.spans
        for start, end in {span for part in self._parts for span in self._widened(part, reading)}:
            found = _Grouping(reading.text, reading.groups(start, end)).without_cut_words()
            if len(found.groups) > 1 and found.is_in_blocks and not found.reads_as_words:
                yield from found.spans

    def _widened(self, part: str, reading: BareText) -> Iterator[Span]:
        before, _, after = self._letters.partition(part)
        for start in reading.places_of(part):
            end = start + len(part)
            left = agreeing(reading.letters[max(start - len(before), 0) : start][::-1], before[::-1])
            yield start - left, end + agreeing(reading.letters[end : end + len(after)], after)

    def _gives_it_away(self, found: "_Grouping") -> bool:
        if len(self._letters) <= LONGEST_BY_CHANCE:
            if found.cuts_first or found.cuts_last:
                return False
            if self._letters.isdecimal():
                return found.is_one_number
        if self._is_ordinary:
            return found.looks_like_a_code or not _WORDS.fullmatch(self._letters)
        may_be_one_word = self._letters.isalpha() and len(self._letters) <= LONGEST_BY_CHANCE
        return not found.reads_as_words or (len(found.groups) == 1 and not may_be_one_word)


class _Grouping:
    """How one find is set out in the text."""

    def __init__(self, text: str, places: list[Span]) -> None:
        self._text, self._places = text, places
        self._start, self._end = places[0][0], places[-1][1]
        self.groups = [text[start:end] for start, end in places]
        self._gaps = [text[end:start] for (_, end), (start, _) in pairwise(places)]
        self._has_tags = any(mark in gap for gap in self._gaps for mark in "<>\x1b")
        self._before, self._after = (
            text[max(self._start - 12, 0) : self._start],
            text[self._end : self._end + 12],
        )
        self.cuts_first = bool(_split(self._before, _ESCAPED_OR_TAG)[-1][-1:].isalnum())
        self.cuts_last = self._after[:1].isalnum()

    @property
    def spans(self) -> list[Span]:
        """Tags stay, since steps need them."""
        return self._places if self._has_tags else [(self._start, self._end)]

    def without_cut_words(self) -> "_Grouping":
        """The words beside a part may begin or end as the secret goes on."""
        places = self._places[self.cuts_first : len(self._places) - self.cuts_last]
        return _Grouping(self._text, places or self._places[:1])

    @property
    def is_in_blocks(self) -> bool:
        """Unlike a row of amounts, times or small numbers."""
        plain = self._has_tags or not any(mark in gap for gap in self._gaps for mark in ".,:|")
        return plain and all(len(group) > 2 for group in self.groups[1:-1])

    @property
    def looks_like_a_code(self) -> bool:
        even = self.is_in_blocks and len(set(self._gaps)) == 1 and "(" not in self._gaps
        even &= len(set(map(len, self.groups[:-1]))) == 1
        if len(self.groups) > 2:
            return even and len(self.groups[-1]) <= len(self.groups[0])
        return even and len(self.groups[0]) == len(self.groups[1]) and "".join(self.groups).isupper()

    @property
    def reads_as_words(self) -> bool:
        """As "Summer 2024" and "Alice Smith" do."""
        letters = "".join(self.groups)
        short = len(self.groups) <= 2 and len(letters) <= LONGEST_WORDS
        return short and bool(_WORDS.fullmatch(letters)) and not self.looks_like_a_code

    @property
    def is_one_number(self) -> bool:
        """And no amount, time, row of a table, or stretch of a date or a calendar."""
        gaps, digits = set(self._gaps), sum(map(len, self.groups))
        if not gaps:
            return True
        if self._has_tags:
            return digits >= SHORTEST_CODE and min(map(len, self.groups)) > 2
        gap = self._gaps[0]
        if len(gaps) > 1 or set(gap) & set(":|()") or (digits < SHORTEST_CODE and gap not in " -\xa0"):
            return False
        is_amount_or_list = set(gap) & set(".,") and (gap != "." or len(self.groups) == 2)
        if is_amount_or_list and not _THOUSANDS.fullmatch(self._text, self._start, self._end):
            return False
        goes_on = re.search(rf"\d{re.escape(gap)}$", self._before) or re.match(
            rf"{re.escape(gap)}\d", self._after
        )
        return not goes_on or (gap.isspace() and min(map(len, self.groups)) > 2)
