"""Sorting, reading a value, and counting along a list."""

from collections import defaultdict
from itertools import pairwise

from rci_agent.agent.stepwise.aliases import VALUED, cells_of, column_of
from rci_agent.agent.stepwise.amounts import day_in, number_in
from rci_agent.agent.stepwise.errand import Absent, Errand, Lost
from rci_agent.agent.stepwise.finding import Sought, places_of
from rci_agent.agent.stepwise.seeking import MOST_PAGES, next_page, seek
from rci_agent.runtime.outline import Part


def _title(errand: Errand, column: str) -> Part:
    def is_a_title(part: Part) -> bool:
        return bool(part.row and part.row.has("header")) and part.kind not in VALUED

    return seek(errand, Sought(column, "click", admits=is_a_title), explores=False)


def sort(errand: Errand, column: str, direction: str) -> None:
    """The title is clicked until the column's own values are in that order."""
    down = errand.picker.serves(direction, "descending")
    for _ in range(3):
        errand.do("click", title := _title(errand, column))
        if not direction or errand.await_that(
            lambda: _order_under(errand, title) == (-1 if down else 1), 0.3
        ):
            return
    raise Lost(f'the column "{column}" did not come to be sorted by "{direction}"')


def _order_under(errand: Errand, title: Part) -> int:
    title = errand.now(title)
    at = column_of(title) or 0
    rows = [p for p in errand.page.parts if p.has("row") and not p.has("header") and p.index > title.index]
    texts = [
        cells[at].text
        for row in rows
        if len(cells := cells_of(row)) > at and row.parent is rows[0].parent and cells[at].text
    ]
    days, numbers = [day_in(text) for text in texts], [number_in(text) for text in texts]
    keys: list[float] | list[str] = (
        [float(day.toordinal()) for day in days if day]
        if all(days)
        else [*map(float, numbers)]
        if all(numbers)
        else [*map(str.casefold, texts)]
    )
    rises = {(a < b) - (a > b) for a, b in pairwise(keys)} - {0}  # type: ignore[operator]
    return int(rises.pop()) if len(rises) == 1 else 0


def read(errand: Errand, label: str, scopes: tuple[str, ...]) -> str:
    """A cell under its column's title, a field's value, or the words that follow a label."""
    rows = {place.row for scope in scopes[:1] for place in places_of(errand, scope) if place.row}
    if (
        len(rows) == 1
        and (at := column_of(_title(errand, label))) is not None
        and at < len(cells := cells_of(*rows))
    ):
        return cells[at].text
    try:
        return seek(
            errand, Sought(label, "value", scopes, admits=lambda part: bool(part.value)), explores=False
        ).value
    except Absent:
        words = seek(
            errand, Sought(label, "click", scopes, admits=lambda part: part.kind == "text"), explores=False
        )
    line = next((box for box in words.lineage() if box.text != words.text), words)
    following = [part for part in line.walk() if part.kind == "text" and part.index > words.index]
    if ":" in words.text.rstrip(": "):
        return words.text.partition(":")[2].strip()
    if not following or (words.row and words.row.has("header")):
        raise Lost(f'"{label}" is on the page, but no one value stands beside it')
    return following[0].text


def entry_at(errand: Errand, at: int, scopes: tuple[str, ...]) -> Part:
    """The Nth of the results, rows or options, which may be on a later page."""
    for _ in range(MOST_PAGES):
        errand.await_that(lambda: _series(errand, scopes), 1)
        series = _series(errand, scopes)
        if -len(series) <= at < len(series):
            return series[at]
        if at < 0 or not (turner := next_page(errand)):
            break
        at -= len(series)
        errand.do("click", turner)
    raise Lost("the list is not that long")


def _series(errand: Errand, scopes: tuple[str, ...]) -> list[Part]:
    """The first control of each record in the newest list, or else in the longest."""
    alike = defaultdict(list)
    after = max((place.index for scope in scopes[:1] for place in places_of(errand, scope)[:1]), default=-1)
    for part in errand.page.root.controls:
        is_entry = part.kind not in VALUED and part.index > after and not part.has("covered")
        if is_entry and not (part.row and part.row.has("header")) and sum(map(str.isalpha, part.name)) > 1:
            alike[part.kind, column_of(part), *(outer.tag for outer in part.lineage())].append(part)
    lists = [parts for parts in alike.values() if len(parts) > 1 or errand.is_fresh(parts[0])]

    def weight(parts: list[Part]) -> tuple[bool, int, bool, int]:
        kind = parts[0].kind
        return (
            kind == "option",
            max(map(errand.born, parts)),
            bool(parts[0].row),
            sum(len(p.text) for p in parts),
        )

    return max(lists, key=weight, default=[])
