"""What `js/collecting.js` says of a table at one moment, and what a whole page of it comes to."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

Cell = tuple[str, tuple[str, ...]]  # its text and its links
Content = tuple[tuple[str, Cell], ...]  # a row's cells that are not empty, each with its column's key


@dataclass
class DrawnRow:
    cells: dict[str, Cell]
    start: float = 0.0  # where it lies in all that scrolls
    end: float = 0.0
    beside: float = 0.0  # and where it lies across that
    serial: int = 0  # its element's
    index: int | None = None  # its number, where the page gives one
    loading: bool = False  # it only keeps the place of a row that is on its way
    across: bool = False  # it is one cell across the whole table

    @cached_property
    def content(self) -> Content:
        return tuple(sorted((key, cell) for key, cell in self.cells.items() if any(cell)))


@dataclass(frozen=True)
class Course:
    """How the table's area is scrolled. `js/rows/scrollers.js` works it out."""

    at: float
    last: float
    size: float
    first: float = 0.0  # where the first rows are drawn
    next: float = 0.0  # where those after the present ones are
    room_before: bool = False  # there is blank room, as a list keeps for rows that it does not draw
    room_after: bool = False
    top: int = 0  # which of the drawn rows is the first in sight

    @property
    def at_end(self) -> bool:
        return self.at >= self.last - 2


@dataclass(frozen=True)
class Drawn:
    names: Mapping[str, str]  # of the columns, by their keys
    rows: list[DrawnRow]
    course: Course
    band: Course | None  # the same for its columns, if they scroll
    declared: int  # how many rows the grid says that it has, or 0
    footer: str
    words: Sequence[str]  # those beside the rows, after the table and before it
    signs: int  # how many spinners and words say that something is loading
    pending: bool  # the page has a short timer or a request running

    @classmethod
    def of(cls, told: Mapping[str, Any]) -> "Drawn":
        rows = []
        for row in told["rows"]:
            cells = {key: (cell["text"], tuple(cell["links"])) for key, cell in row["cells"].items()}
            rows.append(DrawnRow(**row | {"cells": cells}))
        fields = {name: told[name] for name in ("names", "declared", "footer", "words", "signs", "pending")}
        if len(rows) == 1 and rows[0].across and not rows[0].loading:  # it says why there are none
            fields["words"] += [text for text, _ in rows.pop().cells.values()]
        band = Course(**told["band"]) if told["band"] else None
        return cls(rows=rows, course=Course(**told["course"]), band=band, **fields)

    @cached_property
    def look(self) -> list[object]:
        """Equal for two moments between which no other rows or columns were drawn."""
        return [(row.index or round(row.start), row.content) for row in self.rows]

    @property
    def has_data(self) -> bool:
        return any(row.content and not row.loading for row in self.rows)


@dataclass(frozen=True)
class Position:
    """Which part of its data the page says that it shows."""

    unit: Literal["page", "row"]
    first: int
    last: int
    total: int
    words: str = field(compare=False)

    @property
    def has_more(self) -> bool:
        return self.last < self.total


_WAY_BACK = re.compile(r"[?&](page=\d+|[^&#=]*=[^&#]*(%3D|=)[^&#]*)", re.I)
_NUMBER = r"(?<![\d.,])(\d{1,3}(?:[,. ]\d{3})+(?!\d)|\d+)"
_OF = r"\s*(?:of|out of|/|von|de|di|sur|av|af|van|z|из)\s*"
_PAGES = re.compile(rf"\b(?:page|seite|p[aá]gina|side|sida|strona):?\s*{_NUMBER}{_OF}{_NUMBER}", re.I)
_ROWS = re.compile(
    rf"(?:{_NUMBER}\s*(?:[-\u2013\u2014]|to|bis|à|a)\s*)?{_NUMBER}{_OF}{_NUMBER}"
    r"(?![\d/]| ?\S* ?selected| stars)",
    re.I,
)


def position_in(words: Sequence[str], rows: int) -> Position | None:
    """A range of rows is believed only if it is as long as the table, since other things are counted too."""

    def numbers(found: re.Match[str]) -> list[int]:
        return [int(re.sub(r"\D", "", each or "1")) for each in found.groups()]

    for text in (" ".join(each.split()) for each in words):
        for found in _ROWS.finditer(_PAGES.sub("", text)):
            first, last, total = numbers(found)
            if last - first + 1 == rows and last <= total and (found[1] or "/" not in found[0]):
                return Position("row", first, last, total, found[0])
        for found in _PAGES.finditer(text):
            page, total = numbers(found)
            if 0 < page <= total:
                return Position("page", page, page, total, found[0])
    return None


@dataclass
class TablePage:
    """All that a table holds without a click."""

    names: dict[str, str]
    rows: list[DrawnRow]  # with the blank ones
    declared: int = 0
    footer: str = ""
    position: Position | None = None
    number: int | None = None  # the one that its pager marks
    onward: Sequence[str] = ()  # the words of each control that seems to lead to more rows
    address: str = ""
    problem: str = ""  # why these are not all of its rows

    @cached_property
    def contents(self) -> tuple[Content, ...]:
        """Equal wherever the same rows are shown, though their links may lead back to that address."""
        here = self.address.partition("#")[0]

        def bare(cell: Cell) -> Cell:
            text, links = cell
            return text, tuple(_WAY_BACK.sub("", link.removeprefix(here)) for link in links)

        contents = (row.content for row in self.rows if row.content)
        return tuple(tuple((key, bare(cell) if cell[1] else cell) for key, cell in each) for each in contents)

    @property
    def place(self) -> object:
        """Tells two pages apart whose rows are equal."""
        return self.position or self.number
