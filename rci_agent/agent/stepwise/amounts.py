"""Numbers, places in a row, times and dates as English writes them, and as fields want them."""

import re
from calendar import month_abbr
from contextlib import suppress
from datetime import date

from rci_agent.instructions.dates import WHOLE_FORMS, written_as

_COUNTS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth".split()  # noqa: SIM905
_NUMBERS = dict(zip(_COUNTS, range(13), strict=True)) | {"once": 1, "twice": 2, "thrice": 3, "both": 2}
_MONTHS = [name.lower() for name in month_abbr[1:]]
MONTH = rf"(?i:\b({'|'.join(_MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b)"


def number_in(text: str) -> str:
    """The one number in such words as "four stars" or "$1,200", or ""."""
    figures = re.findall(r"-?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?(k\b)?", text)
    if len(figures) == 1 and not figures[0]:
        return re.findall(r"-?\d[\d,]*(?:\.\d+)?", text)[0].replace(",", "")
    words = [_NUMBERS[word] for word in re.findall(r"[a-z]+", text.lower()) if word in _NUMBERS]
    return str(words[0]) if len(words) == 1 and not figures else ""


def count_in(text: str) -> int | None:
    return int(number) if (number := number_in(text)).isdigit() else None


def place_in(text: str) -> int | None:
    """An index into a list: 0 for "first", and -2 for "second to last"."""
    words = re.findall(r"\w+", text.lower())
    places = [_ORDINALS.index(word) for word in words if word in _ORDINALS]
    places += [int(word[:-2]) - 1 for word in words if re.fullmatch(r"[1-9]\d*(st|nd|rd|th)", word)]
    if "last" in words:
        return -1 - sum(places)
    return places[0] if places else None


def seconds_in(text: str) -> float:
    unit = 0.001 if re.search(r"ms\b|milli", text) else 60 if "min" in text else 1
    return float(number_in(text) or 1) * unit


def time_in(text: str) -> str:
    """As 14:05, or "" if it is no time of day."""
    found = re.fullmatch(r"(\d\d?)(?:[:.](\d\d))? ?(?:([ap])\.?m\.?)?", text.strip().lower())
    if not found or not (found[2] or found[3]):
        return ""
    hour = int(found[1]) % 12 + 12 * (found[3] == "p") if found[3] else int(found[1])
    return f"{hour:02}:{found[2] or '00'}"


def month_in(text: str) -> int | None:
    return _MONTHS.index(found[1].lower()) + 1 if (found := re.search(MONTH, text)) else None


def day_in(text: str, *, day_first: bool = False, year: int | None = None) -> date | None:
    """`day_first` settles 03/04/2031, and `year` is for a date that names none."""
    numbers = [int(each) for each in re.findall(r"\d+", text)]
    years = [number for number in numbers if number > 999]
    rest = [number for number in numbers if number <= 999]
    with suppress(ValueError, OverflowError):
        if (month := month_in(text)) and len(rest) == 1 and len(years) < 2 and (years or year):
            return date((years or [year or 0])[0], month, rest[0])
        if len(years) == 1 and re.fullmatch(r"\d+([-/.])\d+\1\d+", text.strip()):
            swaps = numbers[0] <= 999 and rest[1] <= 12 and (day_first or "." in text or rest[0] > 12)
            return date(years[0], *(rest[::-1] if swaps else rest))
    return None


def date_form(hint: str, value: str) -> str:
    """The form that a field asks for in its placeholder, or that the date in it shows beyond doubt."""
    if found := re.search(r"(?i)\b(YYYY|MM?|DD?)\W(MM?|DD?)\W(YYYY|YY|MM?|DD?)\b", hint):
        return found[0].upper()
    days = {day_in(value, day_first=first) for first in (False, True)} - {None}
    forms = [
        form for day in days if day for form in ("YYYY-MM-DD", *WHOLE_FORMS) if written_as(day, form) == value
    ]
    return forms[0] if forms and len(days) == 1 else ""
