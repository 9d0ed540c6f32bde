"""Exact arithmetic on fractions, by a parser that knows only numbers and operators."""

import decimal
import math
import re
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction

from rci_agent.tools.tool import Tool, ToolError

MAX_LENGTH = 5_000
MAX_DIGITS = 1_000
MAX_DEPTH = 50
SHOWN_DIGITS = 12

_TOO_LARGE = f"a number would have more than {MAX_DIGITS:,} digits"
_BOUND = 10**MAX_DIGITS
_TOKEN = re.compile(
    r"(?:[1-9]\d{0,2}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?"
    r"|[a-z]+|\*\*|//|\S",
    re.ASCII,
)
_SPELLINGS = {
    **dict.fromkeys(["x", "times", "of", "\N{MULTIPLICATION SIGN}", "\N{MIDDLE DOT}"], "*"),
    **dict.fromkeys(["minus", "\N{MINUS SIGN}", "\N{EN DASH}"], "-"),
    "plus": "+",
    "\N{DIVISION SIGN}": "/",
    "**": "^",
}


def calculate(text: str) -> str:
    """A whole number or a decimal where that is exact, else `1/3 ≈ 0.333333333333`, or `≈ 1.41421356237`."""
    if len(text) > MAX_LENGTH:
        raise ToolError(f"an expression has at most {MAX_LENGTH:,} characters")
    parser = _Parser(_tokens(text))
    try:
        value = parser.sum()
    except ZeroDivisionError:
        raise ToolError("division by zero") from None
    if parser.next:
        raise _unexpected(parser.next)
    rounded = f"{_decimal(value, SHOWN_DIGITS):g}"
    if not parser.exact:
        return f"≈ {rounded}"
    if 10 ** value.denominator.bit_length() % value.denominator:  # its decimals never end
        return f"{value} ≈ {rounded}"
    return f"{_decimal(value, 5 * MAX_DIGITS):f}"


def _decimal(value: Fraction, digits: int) -> Decimal:
    return decimal.Context(prec=digits).divide(value.numerator, value.denominator)


def _tokens(text: str) -> list[str]:
    text = " ".join(text.lower().split())
    text = re.sub(r"(?<=\d) ≈ -?[\d.]+(?:e[+-]\d+)?", "", text)  # an earlier result: keep the exact part
    text = re.sub(r"^(?:what is|calculate)\b|[$€£]|[=? ]+$", "", text).replace("divided by", "/")
    text = re.sub(r"(?<=[\d)])%(?! ?[\d(.])", " percent ", text)
    if re.search(r"[\d)] ?[+-] ?[\d.]+ percent *(?:$|[)+-])", text):
        raise ToolError("a percentage of what? Write 80 * (1 + 0.1), or 80 + 10% of 80")
    return [_SPELLINGS.get(token, token) for token in _TOKEN.findall(text)]


def _unexpected(token: str) -> ToolError:
    if token == ",":
        return ToolError("a comma is read only between groups of three digits: write decimals as 1.5")
    where = f"cannot read {token[:20]!r}" if token else "the expression is incomplete"
    return ToolError(f"{where}: use numbers, + - * / // % ^, brackets, sqrt, {', '.join(_FUNCTIONS)}")


def _bounded(value: Fraction) -> Fraction:
    if max(abs(value.numerator), value.denominator) >= _BOUND:
        raise ToolError(_TOO_LARGE)
    return value


def _round(value: Fraction, places: Fraction = Fraction(0)) -> Fraction:
    """Halves go away from zero, as people round."""
    if places.denominator != 1 or abs(places) > MAX_DIGITS:
        raise ToolError(f"round takes a whole number of places, up to {MAX_DIGITS:,}")
    scale = Fraction(10) ** int(places)
    return math.floor(abs(value) * scale + Fraction(1, 2)) / scale * (-1 if value < 0 else 1)


_FUNCTIONS: dict[str, Callable[..., Fraction | int]] = {
    "round": _round,
    "abs": abs,
    "floor": math.floor,
    "ceil": math.ceil,
    "min": min,
    "max": max,
}
_PRODUCTS: dict[str, Callable[[Fraction, Fraction], Fraction]] = {
    "*": lambda a, b: a * b,
    "/": lambda a, b: a / b,
    "//": lambda a, b: Fraction(a // b),
    "%": lambda a, b: a % b,
    "mod": lambda a, b: a % b,
}


class _Parser:
    """Recursive descent: each method reads what binds more tightly than the one before."""

    def __init__(self, tokens: list[str]) -> None:
        self._tokens = tokens[::-1]
        self._depth = 0
        self._in_list = False
        self.exact = True

    @property
    def next(self) -> str:
        return self._tokens[-1] if self._tokens else ""

    def take(self, *wanted: str) -> str:
        return self._tokens.pop() if self.next in wanted else ""

    def expect(self, token: str) -> None:
        if not self.take(token):
            raise _unexpected(self.next)

    def sum(self) -> Fraction:
        value = self.product()
        while sign := self.take("+", "-"):
            value = _bounded(value + self.product() * (1 if sign == "+" else -1))
        return value

    def product(self) -> Fraction:
        value = self.signed()
        while operator := self.take(*_PRODUCTS):
            value = _bounded(_PRODUCTS[operator](value, self.signed()))
        return value

    def signed(self) -> Fraction:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise ToolError(f"an expression nests at most {MAX_DEPTH} deep")
        if sign := self.take("+", "-", "≈"):
            self.exact &= sign != "≈"
            value = self.signed() * (-1 if sign == "-" else 1)
        else:
            value = self.atom() / (100 if self.take("percent") else 1)
            if self.take("^"):
                value = self.power(value, self.signed())
        self._depth -= 1
        return _bounded(value)

    def atom(self) -> Fraction:
        if name := self.take("sqrt", *_FUNCTIONS):
            return self.call(name)
        if self.take("("):
            outer, self._in_list = self._in_list, False
            value = self.sum()
            self._in_list = outer
            self.expect(")")
            return value
        if not re.match(r"\.?[0-9]", self.next):
            raise _unexpected(self.next)
        token = self._tokens.pop()
        if "," in token and self._in_list:
            raise ToolError(f"is {token} one number or two? Drop the comma, or put a space after it")
        digits, _, exponent = token.replace(",", "").partition("e")
        if len(digits) > 4 * MAX_DIGITS or len(exponent) > 5:
            raise ToolError(_TOO_LARGE)
        return _bounded(Fraction(Decimal(digits)) * Fraction(10) ** int(exponent or 0))

    def call(self, name: str) -> Fraction:
        self.expect("(")
        outer, self._in_list = self._in_list, name in ("round", "min", "max")
        values = [self.sum()]
        while self.take(","):
            values.append(self.sum())
        self._in_list = outer
        self.expect(")")
        try:
            return self.sqrt(*values) if name == "sqrt" else Fraction(_FUNCTIONS[name](*values))
        except TypeError:
            raise ToolError(f"{name} cannot take {len(values)} number(s)") from None

    def sqrt(self, value: Fraction) -> Fraction:
        return self.power(value, Fraction(1, 2))

    def power(self, base: Fraction, exponent: Fraction) -> Fraction:
        size = math.log10(max(abs(base.numerator), base.denominator))
        if abs(exponent) * Fraction(size) > MAX_DIGITS:
            raise ToolError(_TOO_LARGE)
        if exponent.denominator != 1:
            base = self.root(base, exponent.denominator)
            if not self.exact:
                return Fraction(decimal.Context(prec=60).power(_decimal(base, 60), exponent.numerator))
        return base**exponent.numerator

    def root(self, value: Fraction, degree: int) -> Fraction:
        if value < 0:
            raise ToolError("cannot take a root of a negative number")
        if degree > MAX_DIGITS**2:
            raise ToolError("an exponent has at most six decimals")
        context = decimal.Context(prec=60)
        top, bottom = (context.power(part, context.divide(1, degree)) for part in value.as_integer_ratio())
        whole = Fraction(round(top), round(bottom))
        if degree <= MAX_DIGITS and whole**degree == value:
            return whole
        self.exact = False
        return Fraction(context.divide(top, bottom))


CALCULATOR = Tool(
    "calculator",
    "Exact arithmetic: + - * / % ^, brackets, 15% of 80, sqrt, round(x, places), abs, floor, ceil, min, max.",
    "17 * 3",
    calculate,
    cue=r"\d ?[+*x\u00d7\u00f7^] ?\d|\d [-/] \d|%|\b(sum\b|total|average|mean\b|per ?cent|calcul|"
    r"compute\b|solve|math|multipl[yi]|divid|subtract|differen|product of|add up|half|convert|how much)",
)
