"""The plan language: one step a line, in which every argument is a quoted span of the goal."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

# Each verb, with the numbers of arguments that it may take.
PLAN_VERBS = {
    **dict.fromkeys(["set", "add"], (2,)),
    **dict.fromkeys(["type", "choose", "tick", "untick", "toggle", "clear", "raise", "lower"], (1,)),
    **dict.fromkeys(["click", "doubleclick", "rightclick", "hover", "focus", "highlight", "open"], (1,)),
    **dict.fromkeys(["sort", "search", "filter", "drag", "press", "upload", "goto", "read", "solve"], (1,)),
    "complete": (1,),
    **dict.fromkeys(["close", "wait"], (0, 1)),
    **dict.fromkeys(["scroll", "back", "forward", "reload", "submit", "refrain"], (0,)),
}
KINDS = ("button", "link", "tab", "icon", "menu", "item", "section", "panel", "dialog", "folder", "row")
TAKE_A_KIND = ("click", "doubleclick", "rightclick", "hover", "open", "close")
MODIFIERS = ("which", "count", "in", "to", "before", "after", "by", "times")
FLAGS = ("like", "through", "gone", "maybe")

_SPAN = r'"(?:[^"\\]|\\.)+"'
_STEP = re.compile(
    rf"(\w+)((?: {_SPAN})*)(?: ({'|'.join(KINDS)}))?"
    rf"((?: (?:{'|'.join(MODIFIERS)}) {_SPAN})*)((?: (?:{'|'.join(FLAGS)}))*)"
)


@dataclass(frozen=True)
class Intent:
    """One step of a plan. It says what the person asked for, and nothing about the page."""

    verb: str
    arguments: tuple[str, ...] = ()
    kind: str = ""
    modifiers: tuple[tuple[str, str], ...] = ()
    flags: tuple[str, ...] = ()

    @property
    def spans(self) -> tuple[str, ...]:
        return (*self.arguments, *(span for _, span in self.modifiers))

    def said(self, modifier: str) -> str:
        return next((span for word, span in self.modifiers if word == modifier), "")

    @property
    def scopes(self) -> tuple[str, ...]:
        """Where its target is, the innermost place first."""
        return tuple(span for word, span in self.modifiers if word == "in")

    def with_spans(self, change: Callable[[str], str]) -> "Intent":
        return replace(
            self,
            arguments=tuple(map(change, self.arguments)),
            modifiers=tuple((word, change(span)) for word, span in self.modifiers),
        )

    def __str__(self) -> str:
        modifiers = (f"{word} {_quoted(span)}" for word, span in self.modifiers)
        words = (self.verb, *map(_quoted, self.arguments), self.kind, *modifiers, *self.flags)
        return " ".join(filter(None, words))


def _quoted(span: str) -> str:
    return json.dumps(span, ensure_ascii=False)


def parse_intent(line: str) -> Intent:
    found = _STEP.fullmatch(line)
    if not found or found[1] not in PLAN_VERBS:
        raise ValueError(f"This is not a step: {line}")
    verb, kind = found[1], found[3] or ""
    arguments = tuple(map(json.loads, re.findall(_SPAN, found[2])))
    modifiers = [(word, json.loads(span)) for word, span in re.findall(rf"(\w+) ({_SPAN})", found[4])]
    if len(arguments) not in PLAN_VERBS[verb]:
        raise ValueError(f"`{verb}` does not take {len(arguments)} arguments: {line}")
    if kind and verb not in TAKE_A_KIND:
        raise ValueError(f"`{verb}` takes no kind: {line}")
    if modifiers != sorted(modifiers, key=lambda modifier: MODIFIERS.index(modifier[0])):
        raise ValueError(f"Modifiers come in the order {', '.join(MODIFIERS)}: {line}")
    return Intent(verb, arguments, kind, tuple(modifiers), tuple(found[5].split()))


def parse_plan(plan: str) -> tuple[Intent, ...]:
    return tuple(map(parse_intent, plan.splitlines()))


def written(steps: Iterable[Intent]) -> str:
    return "\n".join(map(str, steps))
