"""A goal as the reader takes it in: word pieces, and what lower-casing and splitting would hide."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from tokenizers import Tokenizer

from rci_agent.models.hub import hub_file
from rci_agent.models.stepwise.network import BASE

Extent = tuple[int, int]  # the first character, and the one after the last
QUOTED_PIECES = 10  # the rest of a long quotation says nothing about the plan
TRAITS = 14
_QUOTATION = re.compile(
    r"""(?<!\w)(?:"([^"]+)"|\u201c([^\u201d]+)\u201d|`([^`]+)`|['\u2018](\S.*?)['\u2019])(?!\w)|(\{\{\w+\}\})"""
)


@dataclass(frozen=True)
class WordPiece:
    id: int
    start: int
    end: int
    traits: tuple[int, int, int, int]  # its case, the space before it, quotes, and whether the page has it
    is_glued: bool  # no span may start or end just before it


@cache
def _tokenizer() -> Tokenizer:
    tokenizer = Tokenizer.from_file(str(hub_file(*BASE, "tokenizer.json")))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def quotations(goal: str) -> list[Extent]:
    return [found.span(found.lastindex or 0) for found in _QUOTATION.finditer(goal)]


def pieces_of(goal: str, on_page: Sequence[Extent] | None = None) -> list[WordPiece]:
    """`on_page` are the stretches that name something on the page, if it has been looked at."""
    encoded, quoted = _tokenizer().encode(goal.encode(errors="replace").decode()), quotations(goal)
    pieces: list[WordPiece] = []
    inside = 0
    for number, (start, end) in zip(encoded.ids, encoded.offsets, strict=True):
        quotation = next((each for each in quoted if each[0] <= start < each[1] and end), None)
        inside = inside + 1 if quotation else 0
        if quotation and inside > QUOTED_PIECES:
            continue
        text, before = goal[start:end], goal[pieces[-1].end if pieces else 0 : start]
        case = 3 if not text[:1].isalpha() else 2 if text[1:2].isupper() else int(text[0].isupper())
        space = 2 if "\n" in before else int(bool(before))
        name = next((each for each in on_page or () if each[0] <= start < each[1] and end), None)
        seen = 0 if on_page is None else 1 if name is None else 2 if name[0] == start else 3
        traits = case, 4 + space, 7 + min(inside, 2), 10 + seen
        in_a_word = bool(start and goal[start - 1].isalnum() and text[:1].isalnum())
        end = quotation[1] if quotation and inside == QUOTED_PIECES else end
        pieces.append(WordPiece(number, start, end, traits, inside > 1 or in_a_word))
    return pieces
