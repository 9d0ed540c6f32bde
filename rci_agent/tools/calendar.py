"""Today's date, weekdays, and sums of dates."""

import re
from calendar import monthrange
from contextlib import suppress
from datetime import date, datetime, timedelta

from rci_agent.tools.tool import Tool, ToolError

MAX_LENGTH = 200

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_NEAR = {"": 0, "today": 0, "now": 0, "tomorrow": 1, "yesterday": -1}
_FORMS = (
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%d/%m/%Y",
    "%m/%d/%Y",
    "%d %m %Y",
    "%m %d %Y",
    "%d %B %Y",
    "%B %d %Y",
    "%d %b %Y",
    "%b %d %Y",
)
_FILLER = (
    r"\b(?:what|which|is|was|will|be|it|the|of|on|current|date|weekday|day of the week|how many|there|are)\b"
)
_SPAN = r"(?P<count>\d{1,7}) ?(?P<unit>day|week|month|year)s?"
_SHIFTS = (
    rf"(?P<start>.*?) ?(?P<way>\+|(?<!\d)-|-(?= )|plus|minus|\bin) ?{_SPAN}",
    rf"{_SPAN} (?P<way>after|from|before|ago) ?(?P<start>.*)",
)


def consult(text: str, today: date | None = None) -> str:
    """A date as `Friday, 2031-02-07`, or a count of days."""
    if len(text) > MAX_LENGTH:
        raise ToolError(f"a question for the calendar has at most {MAX_LENGTH} characters")
    today = today or date.today()
    words = re.sub(r"'s\b|[,?.]|(?<=\d)(?:st|nd|rd|th)\b", " ", text.lower())
    words = " ".join(re.sub(_FILLER, " ", words).split()).removeprefix("day").removeprefix("s ").strip()
    try:
        if found := re.fullmatch(r"(?:between|from) (.+) (?:and|to|until) (.+)", words):
            return str((_date(found[2], today) - _date(found[1], today)).days)
        if found := re.fullmatch(r"(until|since) (.+)", words):
            return str((_date(found[2], today) - today).days * (1 if found[1] == "until" else -1))
        day = _date(words, today)
    except (OverflowError, ValueError):
        raise ToolError("that date is outside the years 1 to 9999") from None
    return f"{_WEEKDAYS[day.weekday()].title()}, {day.isoformat()}"


def _date(words: str, today: date) -> date:
    if words in _NEAR:
        return today + timedelta(_NEAR[words])
    for pattern in _SHIFTS:
        if found := re.fullmatch(pattern, words):
            count = int(found["count"]) * (-1 if found["way"] in ("-", "minus", "before", "ago") else 1)
            return _shifted(_date(found["start"], today), count, found["unit"])
    first, _, rest = words.partition(" ")
    if first in ("next", "last") and rest in _WEEKDAYS:
        way = 1 if first == "next" else -1
        return today + timedelta(way * ((_WEEKDAYS.index(rest) - today.weekday()) * way % 7 or 7))
    readings = set()
    for form in _FORMS:
        with suppress(ValueError):
            readings.add(datetime.strptime(rest if first in _WEEKDAYS else words, form).date())
    if len(readings) == 1:
        return readings.pop()
    raise ToolError(
        f"{words!r} is not a date that the calendar can be sure of: write 2031-02-03, "
        "3 February 2031, today + 30 days, or days between DATE and DATE"
    )


def _shifted(day: date, count: int, unit: str) -> date:
    if unit in ("day", "week"):
        return day + timedelta(count * (7 if unit == "week" else 1))
    year, month = divmod(day.year * 12 + day.month - 1 + count * (12 if unit == "year" else 1), 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


CALENDAR = Tool(
    "calendar",
    "A date with its weekday (`today`, `2031-02-03 + 6 weeks`, `next friday`), "
    "or a count of days (`days between DATE and DATE`, `days until DATE`).",
    "today + 30 days",
    consult,
    input_is_optional=True,
    cue=r"(?:day|week|month|year)s?\b|\b(?:tomorrow|tonight|ago|age|old|overdue|expir\w+)\b",
)
