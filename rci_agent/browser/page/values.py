"""Whether a field holds the value that was meant, however it is formatted, and other ways to type a value."""

import calendar
import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

_CURRENCY = r"[$¢£¥₠-₿%]"
_UNIT = rf"(?:[A-Z]{{0,2}}{_CURRENCY}|[^\W\d_]{{2,4}}\.?|[^\W\d_kKMB])"
_AMOUNT = re.compile(
    rf"(?P<before>[-+(]?\s*(?:{_UNIT}\s*)?[-+]?)\s*(?P<number>[.,]?\d[\d.,'\u2019\s]*?)"
    rf"\s*(?P<after>-?\s*{_UNIT}?\s*[-)]?)"
)
_GROUPED = r"[1-9]\d{0,2}(?P<mark>[^\d])(?:\d{2,3}(?P=mark))*\d{3}"
_NUMBER = re.compile(rf"(?P<whole>{_GROUPED}|\d*)(?:(?!(?P=mark))[.,](?P<fraction>\d*))?")
_EITHER_WAY = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")
_ISO_DATE = re.compile(r"(\d{4})-(\d\d)-(\d\d)")
_DATE = re.compile(r"\d{4}([-./])\d\d?\1\d\d?(?!\d)|\d\d?([-./])\d\d?\2(?:\d\d){1,2}(?!\d)")
_DATE_HINT = re.compile(r"(dd?|tt|jj|mm?|[yja]{4})([-./ ])(dd?|mm?)\2(dd?|[yja]{4})", re.IGNORECASE)
_COUNTRY_CODE = re.compile(r"\+\d{1,3}(?=[\s(-])")
_SEPARATORS = r"[\s()./:_-]"
LONG_NUMBER = 9  # from so many digits on, it is a phone number or the like, whose groups mean nothing


@dataclass(frozen=True)
class Meant:
    """A text that was to go into a field, with what is known of how that field writes values."""

    text: str
    page_mark: str  # the decimal mark of the page's language, by which the text is read
    field_mark: str
    hint: str  # it may hold a date's form, such as "dd/mm/yyyy"

    def agrees(self, held: str) -> bool:
        return same_value(self.text, held, marks=(self.page_mark, self.field_mark), hint=self.hint)

    def other_spellings(self, held: str) -> list[str]:
        spellings = dict.fromkeys(other_spellings(self.text, held, self.page_mark, self.hint))
        return [each for each in spellings if each != self.text]


def amount(text: str, decimal_mark: str = ".") -> Decimal | None:
    """The number that a text stands for. Only in one such as "1,250" does `decimal_mark` decide."""
    found = _AMOUNT.fullmatch(text.replace("\u2212", "-").strip())
    if not found or ("(" in text) != (")" in text):
        return None
    digits = found["number"].strip()
    if doubtful_mark(digits) == decimal_mark:
        size = Decimal(digits.replace(",", "."))
    elif number := _NUMBER.fullmatch(digits):
        size = Decimal(f"0{re.sub(r'[^0-9]', '', number['whole'])}.{number['fraction'] or 0}")
    else:
        return None
    return size.copy_negate() if set("-(") & set(found["before"] + found["after"]) else size


def doubtful_mark(text: str) -> str:
    """The mark in an amount such as "1.250", which may set off thousands or decimals. Otherwise ""."""
    found = _EITHER_WAY.fullmatch(re.sub(r"^\D+|\D+$", "", text))
    return found[1] if found else ""


def is_date(text: str) -> bool:
    return bool(_DATE.match(text)) and not re.fullmatch(r"\d+(\.\d+){3}", text)


def is_figure(text: str) -> bool:
    """An amount, a date, a phone number or a code: what pages put masks on."""
    signs = re.findall(r"[^\W_]", text)
    return "@" not in text and 4 * sum(map(str.isdigit, signs)) >= len(signs) > 0


def same_value(meant: str, held: str, *, marks: tuple[str, str] = (".", "."), hint: str = "") -> bool:
    """`marks` are the decimal marks of the two texts."""
    meant, held = meant.strip(), held.strip()
    if meant.split() == held.split():
        return True
    if not is_figure(meant):
        return _words(meant) == _words(held)
    if is_date(meant):
        return _same_date(meant, held, hint)
    wanted, got = amount(meant, marks[0]), amount(held, marks[1])
    # A leading zero, a plus or a letter makes it a code, in which each sign counts.
    if wanted is not None and not re.match(r"0\d|\+|[^\W\d_]+-?\d", meant):
        if got is not None:
            return wanted == got and _units(meant) in ([], _units(held), *_lost_sign(meant, held))
        if not re.sub(r"\s", "", meant).isalnum():
            return False
    elif got is not None and meant.isdigit() and re.search(r"^\D*-|[.,]\d\d?\D*$", held):
        return False
    return _same_code(meant, held)


def _lost_sign(meant: str, held: str) -> list[list[str]]:
    """A field for money may leave the currency's sign out."""
    return [_units(meant)] if not _units(held) and not re.search(r"[^\W\d_]", meant) else []


def _units(text: str) -> list[str]:
    return re.findall(rf"{_CURRENCY}|[^\W\d_]+", text.casefold())


def _words(text: str) -> list[str]:
    return re.findall(r"[^\s_-]+", text.casefold())


def _numbers(text: str) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d{1,100}", text)]


def _same_code(meant: str, held: str) -> bool:
    def bare(text: str) -> str:
        return re.sub(_SEPARATORS, "", text).casefold()

    if meant.startswith("-") != held.startswith("-"):
        return False
    # In a time, a version or an address, it matters where the groups part.
    parted = re.search(r"\d[.,:/]\d", meant)
    if parted and (len(bare(meant)) < LONG_NUMBER or re.fullmatch(r"\d+(\.\d+){3}", meant)):
        return (_numbers(meant), _units(meant)) == (_numbers(held), _units(held))
    if bare(meant).removeprefix("+") == bare(held).removeprefix("+"):
        return True
    code = _COUNTRY_CODE.match(held)
    return code is not None and bare(held[code.end() :]) in (bare(meant), bare(meant).removeprefix("0"))


def _same_date(meant: str, held: str, hint: str) -> bool:
    if _numbers(meant) == _numbers(held):
        return _units(meant) in ([], _units(held))
    if not _ISO_DATE.fullmatch(meant):
        return False
    if as_hinted := _as_hinted(meant, hint):
        return _numbers(as_hinted) == _numbers(held)
    # The page has read the date, and written it in its own way.
    year, month, day = _numbers(meant)
    if 0 < month <= 12 and calendar.month_abbr[month].casefold() in held.casefold():
        return sorted(_numbers(held)) == [day, year]
    return _numbers(held) in ([day, month, year], [month, day, year])


def _as_hinted(text: str, hint: str) -> str:
    date, form = _ISO_DATE.fullmatch(text), _DATE_HINT.search(hint)
    if not (date and form):
        return ""
    parts = (form[1], form[3], form[4])
    return form[2].join(date[1 if len(part) == 4 else 2 if part[0] in "mM" else 3] for part in parts)


def other_spellings(meant: str, held: str, decimal_mark: str, hint: str) -> Iterator[str]:
    """What a person would type next, on seeing that the field has made `held` of `meant`."""
    meant = meant.strip()
    if as_hinted := _as_hinted(meant, hint):
        yield as_hinted
    elif (code := _COUNTRY_CODE.match(held)) and meant.startswith(code[0]):
        yield meant.removeprefix(code[0]).strip()
    elif code and len(digits := re.findall(r"\d", meant)) == len(re.findall(r"[\d_]", held[code.end() :])):
        # The mask may have taken the first digits for its own code, so it is given the number in its form.
        yield code[0] + re.sub(r"[\d_]", lambda _: digits.pop(0), held[code.end() :])
    elif (wanted := amount(meant, decimal_mark)) is not None and not re.match(r"0\d", meant):
        whole, _, fraction = f"{wanted.copy_abs():f}".partition(".")
        fraction = fraction.rstrip("0")
        # Some fields fill up from the right, as a till does, and so need every decimal.
        shown = re.search(r"[.,](\d+)\D*$", held)
        for decimals in (fraction, fraction.ljust(len(shown[1]) if shown else 0, "0")):
            for mark in ".,":
                number = f"{whole}{mark}{decimals}" if decimals else whole
                yield from (f"-{number}", f"{number}-") if wanted < 0 else (number,)
    elif is_figure(meant):
        yield re.sub(r"\b\d\b", r"0\g<0>", meant)
        yield re.sub(_SEPARATORS, "", meant)


def same_lines(meant: str, held: str) -> bool:
    """Indentation and blank lines count. Spaces at a line's end do not, nor does one last line break."""

    def lines(text: str) -> list[str]:
        plain = text.replace("\r\n", "\n").replace("\xa0", " ")
        return [line.rstrip() for line in plain.removesuffix("\n").split("\n")]

    return lines(meant) == lines(held)
