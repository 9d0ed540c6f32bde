"""The one table of verbs. It yields the regexes, the parser, the prompt's help and the decoding grammar."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

from rci_agent.errors import ActionError

Place = Literal["browser", "terminal"]
Point = tuple[int, int]

MAX_LINE = 100_000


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
class Instruction:
    """A parsed line. The verb's row in `VERBS` says which of the other fields it has."""

    verb: str
    target: Target | None = None
    at: Point | None = None
    onto: Target | None = None
    onto_at: Point | None = None
    by: Point | None = None
    path: tuple[Point, ...] | None = None
    key: str | None = None
    number: int | None = None
    text: str | None = None

    def __str__(self) -> str:
        given = {name for name, value in vars(self).items() if value is not None} - {"verb"}
        verb = next(v for v in VERBS if v.name == self.verb and given <= {a.field for a in v.args})
        return " ".join(
            [verb.name, *(a.write(getattr(self, a.field)) for a in verb.args if a.field in given)]
        )


@dataclass(frozen=True)
class Control:
    """Something in the current view that an instruction can name."""

    ref: str
    name: str = ""  # empty unless it names this control alone
    kind: Literal["plain", "field", "list"] = "plain"
    options: tuple[str, ...] = ()
    shared_name: str = ""  # its words, which others may have too


@dataclass(frozen=True)
class Arg:
    field: str
    shown: str
    pattern: str
    read: Callable[[str], Any]
    write: Callable[[Any], str]
    rule: str  # its name in the decoding grammar
    optional: bool = False


@dataclass(frozen=True)
class Verb:
    name: str
    args: tuple[Arg, ...] = ()
    help: str = ""
    offered: bool = True  # to the model

    @cached_property
    def regex(self) -> re.Pattern[str]:
        args = "".join(rf"(?:\s+(?P<{a.field}>{a.pattern})){'?' * a.optional}" for a in self.args)
        return re.compile(self.name.replace(" ", r"\s+") + args, re.IGNORECASE)

    @property
    def usage(self) -> str:
        return " ".join([self.name, *(f"[{a.shown}]" if a.optional else a.shown for a in self.args)])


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


def _point_after(word: str) -> Arg:
    return Arg(
        word,
        f"{word} X,Y",
        rf"{word}\s+{_POINT}",
        lambda text: _read_path(text)[0],
        lambda point: f"{word} {_write_path([point])}",
        f'"{word} " point',
    )


def _maybe(arg: Arg) -> Arg:
    return replace(arg, optional=True)


TARGET = Arg("target", "TARGET", rf"[0-9]{{1,9}}|{_STRING}|{_XPATH}", _read_target, str, "target")
FIELD = replace(TARGET, rule="field")
PASSAGE = replace(TARGET, rule="passage")  # plain text goes by its own words
ONTO = replace(TARGET, field="onto")
XPATH = Arg("target", "XPATH", r"[./(].*", _read_target, str, "target")
TEXT = Arg("text", "TEXT", f"{_STRING}|{_BARE}", _read_text, quote, "text")
KEY = Arg("key", "KEY", r'"[^\s"]+"|[^\s"]+', lambda key: key.strip('"').lower(), str, "key")
NUMBER = Arg("number", "N", r"[0-9]{1,3}", int, str, "number")
PATH = Arg(
    "path", "X,Y X,Y ...", rf"{_POINT}(?:\s+{_POINT})+", _read_path, _write_path, 'point (" " point){1,24}'
)
AT = _maybe(_point_after("at"))

BROWSER_VERBS = (
    Verb("click", (TARGET, AT), "X,Y count from its top left"),
    Verb("doubleclick", (TARGET, AT)),
    Verb("rightclick", (TARGET, AT)),
    Verb("hover", (TARGET, AT)),
    Verb("fill", (FIELD, TEXT), "replace its value; date and time inputs take ISO form"),
    Verb("select", (TARGET, TEXT), "choose, or in a multiple list add, an option"),
    Verb("drag", (TARGET, AT, ONTO, replace(AT, field="onto_at"))),
    Verb("drag", (PASSAGE, AT, _point_after("by"))),
    Verb("draw", (TARGET, PATH)),
    Verb("highlight", (PASSAGE, _maybe(TEXT)), "select its text, or that part"),
    Verb("scroll down", (_maybe(TARGET),)),
    Verb("scroll up", (_maybe(TARGET),)),
    Verb("find", (TEXT,), "on a long page"),
    Verb("upload", (TARGET, TEXT), "attach a file that the user offered"),
    Verb("goto", (TEXT,), "open an address"),
    Verb("back"),
    Verb("tab", (NUMBER,), "switch to a browser tab"),
    Verb("dialog accept", (_maybe(TEXT),), "for an alert, confirm or prompt"),
    Verb("dialog dismiss"),
    # The paper's verbs need XPaths, which a compact view does not show.
    Verb("clickxpath", (XPATH,), offered=False),
    Verb("clickoption", (XPATH,), offered=False),
    Verb("movemouse", (XPATH,), offered=False),
)
TERMINAL_VERBS = (Verb("run", (TEXT,), "type a command, press enter, and wait until it ends or wants input"),)
COMMON_VERBS = (
    Verb("type", (TEXT,), "at the focus; \\n is enter"),
    Verb("press", (KEY, _maybe(NUMBER)), "enter, arrowdown, ctrl+a and so on, N times"),
    Verb("wait"),
    Verb("done", (_maybe(TEXT),), "with the answer, if one was asked for"),
    Verb("fail", (TEXT,), "give up, and say why"),
)
VERBS = BROWSER_VERBS + TERMINAL_VERBS + COMMON_VERBS


def verbs_of(place: Place) -> tuple[Verb, ...]:
    return (BROWSER_VERBS if place == "browser" else TERMINAL_VERBS) + COMMON_VERBS


def parse(line: str, verbs: Sequence[Verb] = VERBS) -> Instruction:
    """The instruction on this line, or an `ActionError` that shows the right form."""
    line = line.strip()
    if len(line) > MAX_LINE:
        raise ActionError(f"an instruction has at most {MAX_LINE:,} characters")
    word = "".join(line.split()[:1]).lower()
    candidates = [verb for verb in verbs if verb.name.split()[0] == word]
    if not candidates:
        known = ", ".join(dict.fromkeys(verb.name for verb in verbs if verb.offered))
        raise ActionError(f"{quote(word[:40])} is not an instruction here; use one of: {known}")
    for verb in candidates:
        if found := verb.regex.fullmatch(line):
            return Instruction(
                verb.name, **{a.field: a.read(found[a.field]) for a in verb.args if found[a.field]}
            )
    forms = " or ".join(f"`{verb.usage}`" for verb in candidates)
    raise ActionError(f"expected {forms}, with names and text as JSON strings in double quotes")


def help_text(verbs: Sequence[Verb]) -> str:
    return "\n".join(f"{verb.usage}: {verb.help}".removesuffix(": ") for verb in verbs if verb.offered)


_FIXED_RULES = r"""
text ::= "\"" ([^"\\\x00-\x1f] | "\\" ["\\n]){0,200} "\""
key ::= ("ctrl+" [a-z]) | "enter" | "tab" | "escape" | "backspace" | "space" | "home" | "end" | move
move ::= "arrow" ("up" | "down" | "left" | "right") | "page" ("up" | "down")
number ::= [1-9] [0-9]{0,2}
point ::= "-"? [0-9]{1,4} "," "-"? [0-9]{1,4}
"""


def grammar(verbs: Sequence[Verb], controls: Sequence[Control]) -> str:
    """GBNF rules whose `instruction` admits only these verbs, aimed at these controls."""

    def any_of(texts: Iterable[str]) -> str:
        return " | ".join(quote(text) for text in texts)

    def naming(some: Iterable[Control]) -> str:
        # A shared name is refused later, with the refs to choose from. Without it, a model that has begun
        # to write that name would be forced into another.
        ways = ([c.ref, quote(name)] if (name := c.name or c.shared_name) else [c.ref] for c in some)
        return any_of(dict.fromkeys(way for each in ways for way in each))

    rules = {
        "target": naming(controls),
        "passage": "target | text" if controls else "text",
        "field": naming(c for c in controls if c.kind == "field"),
        "choice": " | ".join(
            f'({naming([c])}) " " ({any_of(map(quote, c.options))})' for c in controls if c.options
        ),
    }
    forms = []
    for verb in verbs:
        # An option belongs to its list, so the two are offered together.
        args = (replace(TARGET, rule="choice"),) if verb.name == "select" else verb.args
        possible = [a for a in args if rules.get(a.rule) != ""]
        if verb.offered and all(a.optional or a in possible for a in args):
            parts = [f'(" " {a.rule}){"?" * a.optional}' for a in possible]
            forms.append(" ".join([quote(verb.name), *parts]))
    rules["instruction"] = " | ".join(forms)
    return "\n".join(f"{name} ::= {rule}" for name, rule in rules.items() if rule) + _FIXED_RULES
