"""The kinds of argument that a verb can take, and how each is read and written."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Literal, cast

Point = tuple[int, int]
ROLES = (
    "button", "link", "field", "list", "checkbox", "radio", "slider", "tab", "option", "menuitem", "cell",
    "row", "item",
)  # fmt: skip


def quote(text: str) -> str:
    """A JSON string that stays on one line, whatever counts as a line break."""
    return re.sub(
        "[\x7f-\x9f\u2028\u2029\ud800-\udfff]",
        lambda found: f"\\u{ord(found[0]):04x}",
        json.dumps(text, ensure_ascii=False),
    )


@dataclass(frozen=True)
class Clue:
    """Words that the target's record must hold, as in `in "Bob" under "Name"`."""

    words: str
    place: Literal["", "exactly", "as title", "as heading", "under"] = ""
    column: str = ""
    more_before: bool = False  # written as `..."WORDS"`
    more_after: bool = False
    from_variable: bool = field(default=False, compare=False)

    def __str__(self) -> str:
        words = "..." * self.more_before + quote(self.words) + "..." * self.more_after
        return " ".join(filter(None, [words, self.place, self.column and quote(self.column)]))


@dataclass(frozen=True)
class Target:
    by: Literal["ref", "name", "role", "xpath"]
    value: str  # "" where it goes by its role alone
    role: str = ""
    column: str = ""
    within: tuple[Clue, ...] = ()
    from_variable: bool = field(default=False, compare=False)  # so nobody has seen it beside the page
    only_match: bool = field(default=False, compare=False)  # an XPath may not take the first of several

    def __str__(self) -> str:
        forms = {"name": f"{self.role} {quote(self.value)}".lstrip(), "role": f"the {self.role}"}
        column = f" under {quote(self.column)}" * bool(self.column)
        record = f" in {' and '.join(map(str, self.within))}" * bool(self.within)
        return forms.get(self.by, self.value) + column + record


@dataclass(frozen=True)
class Arg:
    field: str
    shown: str
    pattern: str
    read: Callable[[str], Any]
    write: Callable[[Any], str]
    rule: str  # its name in the decoding grammar
    optional: bool = False


_STRING = r'"(?:[^"\\]|\\["\\/bfnrt]|\\u[0-9a-f]{4})*+"'
# Bare text may open with a quoted word (`run "my tool" -v`), but a string that was cut off is no text.
_BARE = r'[^"\s].*|"(?:[^"\\]|\\.)*+".+'
_XPATH_LITERAL = r"""'[^']*'|"[^"]*\""""
_POINT = r"-?\d{1,6}, ?-?\d{1,6}"


def _bracketed(depth: int) -> str:
    inner = f"|{_bracketed(depth - 1)}" if depth else ""
    return rf"""[\[(](?:[^\[\]()'"]|{_XPATH_LITERAL}{inner})*+[\])]"""


# An XPath ends at the first space outside its brackets, so that other arguments can follow it.
_XPATH = rf"(?=\.?/|\()(?: \| |[^\s\[\]()]|{_bracketed(6)})++"
_ROLE = "|".join(ROLES)
_ELEMENT = rf"the\s+(?:{_ROLE})\b|(?:(?:{_ROLE})\s+)?{_STRING}|{_XPATH}"
_PLACE = rf'(exactly\b|as\s+(?:title|heading)\b|under(?=\s+"))(?:(?<=under)\s+({_STRING}))?'
_CLUE = rf"(\.\.\.)?({_STRING})(\.\.\.)?(?:\s+{_PLACE})?"
_DESCRIBED = rf"({_ELEMENT})(?:\s+under\s+({_STRING}))?(\s+in\s+{_CLUE}(?:\s+and\s+{_CLUE})*)?"


def _read_text(text: str) -> str:
    return str(json.loads(text, strict=False)) if re.fullmatch(_STRING, text, re.IGNORECASE) else text


def _read_target(text: str) -> Target:
    if text.isdecimal():
        return Target("ref", str(int(text)))
    if not (found := re.fullmatch(_DESCRIBED, text, re.IGNORECASE)):
        return Target("xpath", text)
    element, column = found[1], _read_text(found[2] or "")
    within = tuple(map(_read_clue, re.finditer(_CLUE, found[3] or "", re.IGNORECASE)))
    if element[0] in "./(":
        return Target("xpath", element, "", column, within)
    role, mark, name = element.partition('"')
    role = "".join(role.lower().split()[-1:])
    return Target("name" if mark else "role", _read_text(mark + name), role, column, within)


def _read_clue(found: re.Match[str]) -> Clue:
    before, words, after, place, column = found.groups("")
    place = " ".join(place.lower().split())
    return Clue(_read_text(words), cast(Any, place), _read_text(column), bool(before), bool(after))


def _read_path(text: str) -> tuple[Point, ...]:
    return tuple((int(x), int(y)) for x, y in re.findall(r"(-?\d+), ?(-?\d+)", text))


def _write_path(path: Iterable[Point]) -> str:
    return " ".join(f"{x},{y}" for x, y in path)


def point_after(word: str) -> Arg:
    return Arg(
        word,
        f"{word} X,Y",
        rf"{word}\s+{_POINT}",
        lambda text: _read_path(text)[0],
        lambda point: f"{word} {_write_path([point])}",
        f'"{word} " point',
    )


def maybe(arg: Arg) -> Arg:
    return replace(arg, optional=True)


TARGET = Arg("target", "TARGET", rf"[0-9]{{1,9}}|(?>{_DESCRIBED})", _read_target, str, "target")
FIELD = replace(TARGET, rule="field")
PASSAGE = replace(TARGET, rule="passage")  # plain text goes by its own words
ONTO = replace(TARGET, field="onto")
XPATH = Arg("target", "XPATH", r"[./(].*", _read_target, str, "target")
TEXT = Arg("text", "TEXT", f"{_STRING}|{_BARE}", _read_text, quote, "text")
STRING = replace(TEXT, pattern=_STRING)  # where a second text or another word may follow
FILE = replace(TEXT, field="file", shown="PATH", pattern=rf'{_STRING}|[^\s"\'`]+')
OLD = replace(STRING, field="old", shown="OLD")
ABOUT = Arg(
    "about",
    'in "WORDS"',
    rf"in\s+{_CLUE}",
    lambda text: _read_clue(next(re.finditer(_CLUE, text, re.IGNORECASE))),
    lambda clue: f"in {clue}",
    "text",
)
KEY = Arg("key", "KEY", r'"[^\s"]+"|[^\s"]+', lambda key: key.strip('"').lower(), str, "key")
NUMBER = Arg("number", "N", r"[0-9]{1,3}", int, str, "number")
POINTS = Arg(
    "path", "X,Y X,Y ...", rf"{_POINT}(?:\s+{_POINT})+", _read_path, _write_path, 'point (" " point){1,24}'
)
AT = maybe(point_after("at"))
