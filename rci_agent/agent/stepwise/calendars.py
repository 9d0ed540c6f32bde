"""Picks a day in a page's own calendar."""

import re
from datetime import date

from rci_agent.agent.stepwise.amounts import MONTH, day_in, month_in
from rci_agent.agent.stepwise.errand import Errand, Lost
from rci_agent.agent.stepwise.purposes import serving
from rci_agent.models.stepwise.picker import Use
from rci_agent.models.stepwise.spelling import words_not_in
from rci_agent.runtime.outline import Part

MOST_TURNS = 30
FEWEST_DAYS, LONGEST_FRAME = 28, 20  # days of a month, and characters around its grid


def calendar_on(errand: Errand) -> tuple[Part, int, int] | None:
    """The smallest box with a month's days and its caption, and that caption's year and month."""
    for box in sorted(errand.page.parts, key=lambda part: part.end - part.index):
        if box.end - box.index > FEWEST_DAYS and not box.has("covered") and len(_days_in(box)) >= FEWEST_DAYS:
            words = " ".join(
                part.value or part.text for part in box.walk() if part.kind in ("text", "list", "field")
            )
            year, month = re.search(r"\b(19|20)\d\d\b", words), re.search(MONTH, words)
            if year and month:
                return box, int(year[0]), month_in(month[0]) or 0
    return None


def pick_day(errand: Errand, words: str, *, day_first: bool | None = None) -> None:
    """The calendar is open."""
    for _ in range(MOST_TURNS):
        if not (shown := errand.await_that(lambda: calendar_on(errand), 1)):
            raise Lost("no calendar has opened")
        box, year, month = shown
        if not (day := day_in(words, day_first=day_first, year=year)):
            raise Lost(f'"{words}" is not a date')
        if not (months := 12 * (day.year - year) + day.month - month):
            errand.do("click", _cell_of(box, day))
            return
        errand.do("click", _turner(errand, box, months))
    raise Lost(f"{words} is too many turns of the calendar away")


def settle_picker(errand: Errand, field: Part) -> None:
    """Some calendars keep a choice only when their own OK is pressed."""
    if (shown := calendar_on(errand)) and errand.born(shown[0]):
        new = [part for part in errand.within_reach("button") if errand.born(part) >= errand.born(field) + 1]
        popup = [part for part in new if not part.shared_with(shown[0]).holds(errand.now(field))]
        is_named = errand.following.verb == "click" and any(
            not words_not_in(errand.following.arguments[0], part.name) for part in popup
        )
        if (keeps := serving(errand, popup, "confirm", "finish")) and not is_named:
            errand.do("click", keeps[0])
    errand.touched(field)


def _days_in(box: Part) -> list[Part]:
    texts = (part for part in box.walk() if part.kind == "text" and re.fullmatch(r"[0-3]?\d", part.text))
    return [next((p for p in text.lineage() if p.is_control and p.text == text.text), text) for text in texts]


def _cell_of(box: Part, day: date) -> Part:
    days = _days_in(box)
    # The grid may begin with the end of the month before.
    first = next(index for index, part in enumerate(days) if int(part.text) == 1)
    cell = next((part for part in days[first:] if int(part.text) == day.day), None)
    if not cell or cell.has("disabled"):
        raise Lost(f"the calendar does not offer {day}")
    return cell


def _turner(errand: Errand, box: Part, months: int) -> Part:
    """Only a button within the calendar will do, and only one that has no words or says that it turns."""
    arrows = _arrows(box)
    if not arrows and box.parent and len(box.parent.text) < len(box.text) + LONGEST_FRAME:
        arrows = _arrows(box.parent)
    way = "next" if months > 0 else "prev"
    uses: tuple[Use, Use] = ("next year", "next month") if months > 0 else ("previous year", "previous month")
    named = [part for part in arrows if way in part.name.lower()]
    by_year = [part for part in named + serving(errand, arrows, uses[0]) if "month" not in part.name.lower()]
    by_year = [part for part in by_year if "year" in part.name.lower() or errand.serves(part, uses[0])]
    by_month = [part for part in named + serving(errand, arrows, uses[1]) if part not in by_year]
    wordless = [part for part in arrows if not any(map(str.isalpha, part.text))]
    if len(wordless) in (2, 4) and not by_month:  # arrows stand in their natural order
        middle = len(wordless) // 2
        by_month, by_year = [wordless[middle - (months < 0)]], [wordless[-(months > 0)]] * (middle - 1)
    if not (turners := by_year * (abs(months) > 6) + by_month):
        raise Lost("the calendar has no button that turns its month that way")
    return turners[0]


def _arrows(box: Part) -> list[Part]:
    buttons = (part for part in box.controls if part.kind in ("button", "link", "item"))
    return [part for part in buttons if len(part.controls) == 1 and not re.search(rf"\d|{MONTH}", part.text)]
