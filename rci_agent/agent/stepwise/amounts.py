"""Numbers, places in a row, times and dates as English writes them, and as fields want them."""

import re
from calendar import month_abbr, month_name
from contextlib import suppress
from datetime import date

from rci_agent.instructions.dates import WHOLE_FORMS, written_as

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_NUMBERS = {word: n for n, word in enumerate(_SMALL.split())} | {
    "once": 1,
    "twice": 2,
    "thrice": 3,
    "both": 2,
}
_NUMBERS |= {word: 10 * n for n, word in enumerate(_TENS.split(), 2)}
_PLACES = {word: n for n, word in enumerate(_ORDINALS.split())}
_SCALED = re.compile(r"\d[km]\b|hundred|thousand|illion|dozen|half|quarter|\{\{")
_FIGURE = re.compile(
    r"(?<![\w.,-])(-?)[$\u20ac\u00a3#]?((?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?|\.\d+)(?![\d.,]?\d)"
)
_UNITS = {
    "year": "year|yyyy",
    "month": "month|mm",
    "day": "day|dd",
    "hour": "hours?|hh",
    "minute": "minutes?",
    "half": "am/pm|meridiem",
}
_MONTHS = [name.lower() for name in month_abbr[1:]]
MONTH = rf"(?i:\b({'|'.join([*month_name[1:], *_MONTHS, 'sept'])})\b)"


def number_in(text: str) -> str:
    """The one number in such words as "four stars" or "$1,200", or "" if there is any doubt."""
    if _SCALED.search(text.lower()):
        return ""
    if re.search(r"\d", text):
        found = _FIGURE.search(text)
        if not found or re.search(r"\d", text[: found.start()] + text[found.end() :]):
            return ""
        return found[1] + "0" * found[2].startswith(".") + found[2].replace(",", "")
    numbers = [_NUMBERS[word] for word in re.findall(r"[a-z]+", text.lower()) if word in _NUMBERS]
    is_one = len(numbers) == 1 or (len(numbers) == 2 and numbers[0] >= 20 and 0 < numbers[1] < 10)
    return "-" * ("minus" in text.lower()) + str(sum(numbers)) if is_one else ""


def count_in(text: str) -> int | None:
    return int(number) if (number := number_in(text)).isdecimal() else None


def place_in(text: str) -> int | None:
    """An index into a list: 0 for "first", and -2 for "second to last"."""
    words = re.findall(r"\w+", text.lower())
    places = [_PLACES[word] for word in words if word in _PLACES]
    places += [int(word[:-2]) - 1 for word in words if re.fullmatch(r"[1-9][0-9]*(st|nd|rd|th)", word)]
    others = sum(_NUMBERS.get(word, 0) for word in words if word != "one" or "but" in words)
    if "last" in words or (places and {"bottom", "end"} & {*words}):
        return -1 - sum(places) - others - ("next" in words)
    return places[0] + others * (others >= 20) if places else None


def seconds_in(text: str) -> float | None:
    units = {"ms\\b|milli": 0.001, "min": 60, "h(ou)?r": 3600}
    unit = next((seconds for pattern, seconds in units.items() if re.search(pattern, text)), 1)
    amount = number_in(text) or ("0.5" if "half" in text else "" if re.search(r"\d", text) else "1")
    return float(amount) * unit if amount and amount[0] != "-" else None


def time_in(text: str) -> str:
    """As 14:05, or "" if it is no time of day."""
    found = re.fullmatch(r"([0-9]{1,2})(?:[:.]([0-5][0-9]))? ?(?:([ap])\.?m\.?)?", text.strip().lower())
    if not found or not (found[2] or found[3]) or int(found[1]) > (12 if found[3] else 23):
        return ""
    hour = int(found[1]) % 12 + 12 * (found[3] == "p") if found[3] else int(found[1])
    return f"{hour:02}:{found[2] or '00'}"


def month_in(text: str) -> int | None:
    return _MONTHS.index(found[1][:3].lower()) + 1 if (found := re.search(MONTH, text)) else None


def day_in(text: str, *, day_first: bool | None = None, year: int | None = None) -> date | None:
    """`day_first` settles 03/04/2031, and `year` is for a date that names none."""
    numbers = [int(each) for each in re.findall(r"\d+", text)]
    years = [number for number in numbers if number > 999]
    rest = [number for number in numbers if number <= 999]
    is_day_first = "." in text if day_first is None else day_first
    with suppress(ValueError, OverflowError):
        if (month := month_in(text)) and len(rest) == 1 and len(years) < 2 and (years or year):
            return date((years or [year or 0])[0], month, rest[0])
        if len(years) == 1 and re.fullmatch(r"\d+([-/.])\d+\1\d+", text.strip()):
            swaps = numbers[0] <= 999 and rest[1] <= 12 and (is_day_first or rest[0] > 12)
            return date(years[0], *(rest[::-1] if swaps else rest))
    return None


def unit_in(name: str) -> str:
    """Which part of a date or a time a box with this name holds, or ""."""
    first = "".join(re.findall(r"[a-z/]+", name.lower())[:1])
    return next((unit for unit, pattern in _UNITS.items() if re.fullmatch(pattern, first)), "")


def ends_in(text: str) -> tuple[str, str] | None:
    """The two ends of such a range as "100-250" or "14 to 20 May 2031", each written in full."""
    ends = re.split(r" (?:to|and|until|through|-) | ?[\u2013\u2192] ?", re.sub("^(from|between) ", "", text))
    ends = text.split("-") if len(ends) == 1 else ends
    if len(ends) != 2 or not all(re.search(r"\d", end) for end in ends):
        return None
    low, high = ends
    if last := day_in(high, year=(day_in(low) or date.min).year):
        year = f" {last.year}" * (last.year > date.min.year)
        low += f" {month_name[last.month]}" * (not day_in(low, year=last.year))
        low, high = (end + year * (not day_in(end)) for end in (low, high))
    return low, high


def date_form(hint: str, value: str) -> str:
    """The form that a field asks for in its placeholder, or that the date in it shows beyond doubt."""
    if found := re.search(r"(?i)\b(YYYY|MM?|DD?)\W(MM?|DD?)\W(YYYY|YY|MM?|DD?)\b", hint):
        return found[0].upper()
    days = {day_in(value, day_first=first) for first in (None, True)} - {None}
    forms = [
        form for day in days if day for form in ("YYYY-MM-DD", *WHOLE_FORMS) if written_as(day, form) == value
    ]
    return forms[0] if forms and len(days) == 1 else ""
