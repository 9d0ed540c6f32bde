"""The kinds of argument that a verb can take, and how each is read and written."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal

Point = tuple[int, int]


def quote(text: str) -> str:
    """A JSON string that stays on one line, whatever counts as a line break."""
    return re.sub(
        "[\x7f-\x9f\u2028\u2029\ud800-\udfff]",
        lambda found: f"\\u{ord(found[0]):04x}",
        json.dumps(text, ensure_ascii=False),
    )


@dataclass(frozen=True)
class Target:
    by: Literal["ref", "name", "xpath"]
    value: str

    def __str__(self) -> str:
        return quote(self.value) if self.by == "name" else self.value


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


def _read_text(text: str) -> str:
    return str(json.loads(text, strict=False)) if re.fullmatch(_STRING, text, re.IGNORECASE) else text


def _read_target(text: str) -> Target:
    if text.startswith('"'):
        return Target("name", _read_text(text))
    return Target("ref", str(int(text))) if text.isdecimal() else Target("xpath", text)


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


TARGET = Arg("target", "TARGET", rf"[0-9]{{1,9}}|{_STRING}|{_XPATH}", _read_target, str, "target")
FIELD = replace(TARGET, rule="field")
PASSAGE = replace(TARGET, rule="passage")  # plain text goes by its own words
ONTO = replace(TARGET, field="onto")
XPATH = Arg("target", "XPATH", r"[./(].*", _read_target, str, "target")
TEXT = Arg("text", "TEXT", f"{_STRING}|{_BARE}", _read_text, quote, "text")
STRING = replace(TEXT, pattern=_STRING)  # where a second text or another word may follow
FILE = replace(TEXT, field="file", shown="PATH", pattern=rf'{_STRING}|[^\s"\'`]+')
OLD = replace(STRING, field="old", shown="OLD")
KEY = Arg("key", "KEY", r'"[^\s"]+"|[^\s"]+', lambda key: key.strip('"').lower(), str, "key")
NUMBER = Arg("number", "N", r"[0-9]{1,3}", int, str, "number")
POINTS = Arg(
    "path", "X,Y X,Y ...", rf"{_POINT}(?:\s+{_POINT})+", _read_path, _write_path, 'point (" " point){1,24}'
)
AT = maybe(point_after("at"))
