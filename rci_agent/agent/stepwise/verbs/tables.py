"""The verbs that search, filter and sort."""

from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from typing import Any

from rci_agent.agent.stepwise.aliases import TYPED, VALUED, cells_of, column_of
from rci_agent.agent.stepwise.amounts import day_in, number_in
from rci_agent.agent.stepwise.entering import enter, switch
from rci_agent.agent.stepwise.errand import PATIENCE_S, Absent, Errand, Lost
from rci_agent.agent.stepwise.finding import Sought, candidates, one_of_kind
from rci_agent.agent.stepwise.fitting import option_like
from rci_agent.agent.stepwise.scopes import places_of
from rci_agent.agent.stepwise.seeking import seek
from rci_agent.agent.stepwise.verbs.values import set_value
from rci_agent.instructions.plans import Intent
from rci_agent.models.stepwise.spelling import words_not_in
from rci_agent.runtime.outline import Part


def search(errand: Errand, intent: Intent) -> None:
    """Enter is pressed unless the page answers as one types, or the plan goes on to send the search."""
    if intent.said("by"):
        return set_value(errand, Intent("set", (intent.said("by"), intent.arguments[0])))

    def texts() -> list[str]:
        return [part.text for part in errand.page.parts if part.kind == "text"]

    field = _search_field(errand, intent.scopes)
    before, following = texts(), errand.following
    errand.do("fill", field, text=intent.arguments[0])
    is_sent = following.verb == "click" and errand.picker.serves(following.arguments[0], "search")
    if not (is_sent or following.verb == "press" or errand.await_that(lambda: texts() != before, PATIENCE_S)):
        errand.do("press", key="enter")
    return None


def _search_field(errand: Errand, scopes: tuple[str, ...]) -> Part:
    def is_for_searching(part: Part) -> bool:
        names = (alias.text for alias in errand.aliases.of(part, "", "value") if alias.source != "kind")
        return part.type == "search" or any(errand.picker.serves(name, "search") for name in names)

    fields = [part for part in errand.within_reach(*TYPED) if not part.has("readonly", "disabled")]
    found = list(filter(is_for_searching, fields)) or fields * (len(fields) == 1)
    is_plain = len(found) == 1 and not any(
        place.row for scope in scopes for place in places_of(errand, scope)
    )
    return one_of_kind(errand, found) if is_plain else seek(errand, Sought("search", "value", scopes))


def filter_by(errand: Errand, intent: Intent) -> None:
    """By a choice or a list, where the page has one with this value, and otherwise by searching."""
    value, lists = intent.arguments[0], [p for p in errand.within_reach("list", "combobox") if not p.row]
    if not intent.said("by"):
        if holders := [part for part in lists if part.options and option_like(errand, value, part)]:
            return enter(errand, one_of_kind(errand, holders), value)
        with suppress(Absent):
            choice = replace(Sought.by(intent, "choice"), admits=lambda part: not part.row)
            return switch(errand, seek(errand, choice, explores=any(not p.options for p in lists)), True)
    return search(errand, intent)


def title_of(column: str) -> Sought:
    return Sought(column, "click", admits=lambda part: part.is_in_a_header and part.kind not in VALUED)


def as_titled(errand: Errand, column: str) -> str:
    """A title is often shorter than what people call its column, as Due is for "due date"."""
    titles = [cell.name or cell.text for row in errand.aliases.header_rows for cell in cells_of(row)]
    within = [title for title in titles if title and not words_not_in(title, column)]
    return within[0] if len(within) == 1 and not candidates(errand, title_of(column)) else column


def sort(errand: Errand, intent: Intent) -> None:
    """The column's title is clicked until its own values are in the order that was asked for."""
    column, direction = intent.arguments[0], intent.said("by")
    column = as_titled(errand, column)
    if not errand.await_that(lambda: candidates(errand, title_of(column)), PATIENCE_S):
        return set_value(errand, Intent("set", ("sort by", f"{column} {direction}".strip())))
    wanted = -1 if errand.picker.serves(direction, "descending") else 1

    def is_sorted() -> bool:
        return _order_under(errand, seek(errand, title_of(column))) == wanted

    for _ in range(3):
        is_changed = errand.do("click", seek(errand, title_of(column))).changed
        if errand.await_that(is_sorted, PATIENCE_S) if direction else is_changed or is_sorted():
            return None
    raise Lost(f'a click on "{column}" does not sort it' + f' "{direction}"' * bool(direction))


def _order_under(errand: Errand, title: Part) -> int:
    """1 if the column rises, -1 if it falls, and otherwise 0."""
    at = column_of(title) or 0
    rows = [part for part in errand.page.parts[title.end :] if part.has("row") and not part.has("header")]
    cells = (cells_of(row)[at : at + 1] for row in rows if row.parent is rows[0].parent)
    texts = [cell.text for some in cells for cell in some if cell.text]
    days, numbers = [day_in(text) for text in texts], [number_in(text) for text in texts]
    keys: list[Any] = [text.casefold() for text in texts]
    if all(days) or all(numbers):
        keys = days if all(days) else list(map(float, numbers))
    rises = {(a < b) - (a > b) for a, b in pairwise(keys)} - {0}
    return int(rises.pop()) if len(rises) == 1 else 0
