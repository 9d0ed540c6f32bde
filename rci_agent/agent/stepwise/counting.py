"""A step's targets: one, unless it says which of several, how many, or all."""

import re
from collections import defaultdict
from dataclasses import replace
from itertools import pairwise

from rci_agent.agent.stepwise.aliases import VALUED, column_of
from rci_agent.agent.stepwise.amounts import count_in, place_in
from rci_agent.agent.stepwise.errand import Errand, Lost
from rci_agent.agent.stepwise.finding import Sought, note_choice
from rci_agent.agent.stepwise.fitting import Fit, fits_among
from rci_agent.agent.stepwise.purposes import next_page
from rci_agent.agent.stepwise.scopes import places_of
from rci_agent.agent.stepwise.seeking import MOST_PAGES, seek, seek_all
from rci_agent.agent.stepwise.unfolding import closed_scope, unfold
from rci_agent.instructions.plans import Intent
from rci_agent.models.stepwise.picker import Alias
from rci_agent.runtime.outline import Part


def targets(errand: Errand, intent: Intent, sought: Sought, *, explores: bool = True) -> list[Part]:
    which, count = intent.said("which"), count_in(intent.said("count"))
    is_all = any(errand.picker.serves(words, "all") for words in (which, which.partition(" ")[0]))
    at = None if is_all else _place(errand, which)
    if at is None and not is_all and not count:  # `which` may describe it, as in "the red one"
        scopes = (which, *sought.scopes) if which else sought.scopes
        return [seek(errand, replace(sought, scopes=scopes), explores=explores)]
    if at is not None and errand.picker.serves(sought.phrase, "entry"):
        return [_entry_at(errand, at, sought.scopes)]
    if at is not None and errand.picker.serves(sought.phrase, "slide") and (dots := _dots(errand, sought)):
        fits = [Fit(dot, 0, Alias(dot.name, "kind", dot.kind)) for dot in dots]
    else:
        fits = seek_all(errand, sought, explores=explores)
    if is_all and sought.need == "value":
        fits = _fields_like(errand, sought, is_a_pair=count_in(which) == 2)
    parts = [fit.part for fit in fits]
    if (at is not None and not -len(parts) <= at < len(parts)) or (count or 0) > len(parts):
        raise Lost(f'only {len(parts)} of "{sought.phrase}" are on the page')
    if at == -1 and len(parts) == 1 and any(map(str.isdigit, parts[0].name)) and not parts[0].row:
        raise Lost(f"{parts[0]} is not plainly the last of several")
    parts = parts[:count] if at is None else [parts[at]]
    note_choice(errand, fits, parts[0])
    return parts


def _place(errand: Errand, which: str) -> int | None:
    if (at := place_in(which)) is not None:
        return at
    if number := count_in(which):
        return number - 1
    return 0 if errand.picker.serves(which, "start") else -1 if errand.picker.serves(which, "end") else None


def _dots(errand: Errand, sought: Sought) -> list[Part]:
    """The one row of like controls with no words, which stand for a carousel's slides."""
    if opener := closed_scope(errand, sought):
        unfold(errand, opener)
    alike = defaultdict(list)
    for part in errand.within_reach("radio", "button", "tab", "item"):
        if not part.row and not any(map(str.isalpha, part.text)):
            alike[part.cluster, part.kind, re.sub(r"\d", "", part.name)].append(part)
    rows = [parts for parts in alike.values() if len(parts) > 2]
    return rows[0] if len(rows) == 1 else []


def _fields_like(errand: Errand, sought: Sought, *, is_a_pair: bool) -> list[Fit]:
    """ "Both password fields" are not both spelt just so. They are the two that lie closest together."""
    fields = [part for part in errand.within_reach(*VALUED) if part.key not in errand.used]
    fits = fits_among(errand, sought.phrase, "value", fields)

    def depth(pair: tuple[Fit, Fit]) -> int:
        return len(list(pair[0].part.shared_with(pair[1].part).lineage()))

    return list(max(pairwise(fits), key=depth)) if is_a_pair and len(fits) > 2 else fits


def _entry_at(errand: Errand, at: int, scopes: tuple[str, ...]) -> Part:
    """The Nth of the results, rows or options, which may be on a later page."""
    for _ in range(MOST_PAGES):
        series = errand.await_that(lambda: _series(errand, scopes), 1)
        if -len(series) <= at < len(series):
            return series[at]
        if at < 0 or not (turner := next_page(errand)):
            break
        at -= len(series)
        errand.do("click", turner)
    raise Lost("the list is not that long")


def _series(errand: Errand, scopes: tuple[str, ...]) -> list[Part]:
    """One control of each record in the newest list, or else in the longest."""
    alike = defaultdict(list)
    after = max((place.index for scope in scopes[:1] for place in places_of(errand, scope)[:1]), default=-1)
    for part in errand.within_reach():
        is_entry = part.kind not in VALUED and part.index > after and not part.is_in_a_header
        if is_entry and sum(map(str.isalpha, part.text)) > 1:
            alike[part.kind, column_of(part), *(outer.tag for outer in part.lineage())].append(part)

    def weight(parts: list[Part]) -> tuple[bool, int, bool, int]:
        length = sum(len(part.text) for part in parts)
        return parts[0].kind == "option", max(map(errand.born, parts)), bool(parts[0].row), length

    lists = [parts for parts in alike.values() if len(parts) > 1 or errand.is_fresh(parts[0])]
    return max(lists, key=weight, default=[])
