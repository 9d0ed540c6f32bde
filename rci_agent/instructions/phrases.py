"""When a text holds some words, and which parts of a name pass with time."""

import re
from collections.abc import Iterator

from rci_agent.instructions.arguments import Clue

_AGE = r"\b(?:about )?(?:\d+|an?|a few) ?[a-z]+(?:, \d+ [a-z]+)? ago\b|\bjust now\b|^now$"
_TIME = r"(?:\b\d{1,4}[./-]\d\d?[./-]\d{1,4},?[ T])?\b\d\d?:\d\d(?::\d\d)?(?: ?[ap]m\b)?"
_POSITION = r"(?<![\w.])\d+ (?:of|/) \d+(?![\w.])"
_SIZE = r"\b\d+(?:[.,]\d+)? ?[KMGT]?i?B\b"
_COUNT = r"[(\[]\d+\+?(?: [a-z]+)?[)\]]|(?<![\w.,:/#-])\d+ (?=[^\W\d]{2,}\D*$)"
MOMENT = re.compile(f"{_AGE}|{_TIME}|{_POSITION}|(?-i:{_SIZE})", re.IGNORECASE)
_PASSING = re.compile(f"{MOMENT.pattern}|{_COUNT}|[\u25b2-\u25c5]", re.IGNORECASE)


def squeezed(text: str) -> str:
    return " ".join(text.replace("\u2019", "'").split())


def folded(text: str) -> str:
    return squeezed(text).casefold()


def is_common(value: str) -> bool:
    """Whether it may well turn up by chance, as a small number does."""
    return len(value.strip()) < 3 or bool(re.fullmatch(r"(?i)[\d.,]{1,4}|yes|off|true|false|none|all", value))


def pattern_of(words: str) -> str:
    """For these words, whole. So 7 is not found in 17 or 7.5, nor Anne in Anne-Marie."""
    start = r"(?<!\w)(?<!\w[.,:/@'-])" if words[:1].isalnum() else ""
    end = r"(?!\w)(?![.,:/@-]\w)" if words[-1:].isalnum() else ""
    return start + re.escape(words) + end


def mentions(text: str, words: str) -> Iterator[re.Match[str]]:
    return re.finditer(pattern_of(squeezed(words)), squeezed(text), re.IGNORECASE)


def holds(text: str, words: str) -> bool:
    return bool(words.strip()) and any(mentions(text, words))


def says(text: str, clue: Clue) -> bool:
    """Whether the text is the clue's words, with more only where the clue has dots."""
    return any(
        (clue.more_before or not found.start()) and (clue.more_after or found.end() == len(found.string))
        for found in mentions(text, clue.words)
    )


def without_passing(name: str, kept: str = "") -> str:
    """The name less its counts, times and positions, but for those that `kept` mentions."""

    def unless_kept(found: re.Match[str]) -> str:
        return found[0] if holds(kept, found[0].strip("()[] ")) else " "

    shorter = squeezed(_PASSING.sub(unless_kept, name))
    return name if shorter == squeezed(name) else shorter.strip(" ,:·-")
