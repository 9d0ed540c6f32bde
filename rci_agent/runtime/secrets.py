"""Values that are typed for `{{NAME}}` and masked wherever they come back."""

import os
import re
import threading
from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from html.entities import html5
from itertools import chain, count
from typing import Any

from rci_agent.errors import SetupError
from rci_agent.instructions.placeholders import PLACEHOLDER, fill_text
from rci_agent.instructions.stand_ins import text_for
from rci_agent.runtime.regrouping import BareText, Regrouped, agreeing, bare

TELLING_PART = 8  # so many characters from anywhere in a secret are hidden, unless they read as words
TELLING_START = 12  # so many from its start are hidden whatever they are
_ORDINARY = re.compile(r"[A-Za-z][a-z]{0,10}|[A-Z]{1,11}|[0-9]{1,8}")
_MIXED = re.compile(r"[A-Za-z]\d+[A-Za-z]|\d[A-Za-z]+\d|[a-z][A-Z]\w?[A-Z\d]|[A-Z][a-z]?\d|\d{8}")
_GAP = r"[\s|]+"


class Secrets:
    """Values that are typed for `{{NAME}}`, and hidden in all that is shown, sent to a model or stored.

    Args:
        values: Each secret's name and value. A name written as `NAME@HOST` may also be typed on that
            login host.
    """

    def __init__(self, values: Mapping[str, str] | None = None) -> None:
        self.values: dict[str, str] = {}
        self.hosts: dict[str, list[str]] = {}  # by name
        for key, value in (values or {}).items():
            name, at, host = key.partition("@")
            if at and not host.strip():
                raise SetupError(f"the secret {name} names no host after its @")
            if self.values.setdefault(name, value) != value:
                raise SetupError(f"the secret {name} is given twice, with different values")
            if host:
                self.hosts.setdefault(name, []).append(host)
        if empty := [name for name, value in self.values.items() if not (value and value.strip())]:
            raise SetupError(f"the secret {empty[0]} is empty")
        # Longest first, so that a secret that contains another is masked whole.
        self._hidden = [
            _Hidden(name, value.strip())
            for name, value in sorted(self.values.items(), key=lambda item: -len(item[1]))
        ]
        self._stand_ins: dict[str, str] = {}  # each with the text that it has hidden
        self._naming = threading.Lock()

    @classmethod
    def of(cls, given: "Secrets | Mapping[str, str] | None") -> "Secrets":
        return given if isinstance(given, Secrets) else cls(given)

    @classmethod
    def from_environment(cls, names: Iterable[str]) -> "Secrets":
        values = {}
        for key in names:
            name = key.partition("@")[0]
            if "=" in name:
                raise SetupError("--secret takes the name of an environment variable, not NAME=VALUE")
            values[key] = os.environ.get(name, "")
            if not values[key].strip():
                raise SetupError(f"the secret {name} is not set: export {name} first")
        return cls(values)

    def hidden_only(self) -> "Secrets":
        """Hides the same secrets, but has none to type."""
        hidden = copy(self)
        hidden.values = {}
        return hidden

    @property
    def hides_any(self) -> bool:
        return bool(self._hidden)

    @property
    def typable(self) -> dict[str, str]:
        """The values, and what each stand-in such as `{{NAME-1}}` has hidden so far."""
        return self._stand_ins | self.values if self.values else {}

    def adopt(self, names: Iterable[str]) -> None:
        """Take a script's names for parts of secrets, such as `PW-1to8`, as stand-ins."""
        with self._naming:
            for name in names:
                if name not in self.values and (text := text_for(name, self.values)):
                    self._stand_ins.setdefault(name, text)

    def spans_in(self, text: str) -> list[tuple[int, int]]:
        """Where each secret, or its placeholder, starts and ends."""
        return [(start, end) for start, end, _ in self._found_in(text)]

    def redact_within(self, data: Any) -> Any:
        """Redacts every string in lists and in the values of dictionaries."""
        if isinstance(data, Mapping):
            return {key: self.redact_within(value) for key, value in data.items()}
        if isinstance(data, list | tuple):
            return [self.redact_within(item) for item in data]
        return self.redact(data) if isinstance(data, str) else data

    def redact(self, text: str) -> str:
        """A secret becomes `{{NAME}}`. A part of it, or another case or grouping, gets its own stand-in.

        So what is typed for a placeholder is always the very text that it hid.
        """
        parts, done = [], 0
        for start, end, secret in self._found_in(text):
            found = text[start:end]
            parts += [text[done:start], f"{{{{{self._name_for(found, secret)}}}}}" if secret else found]
            done = end
        return "".join(parts) + text[done:]

    def restore(self, text: str, *, ordinary_only: bool = False) -> str:
        """Undo `redact`. With `ordinary_only`, only for secrets that are a plain word or a short number."""
        values = self.typable
        if ordinary_only:
            values = {name: value for name, value in self.values.items() if _ORDINARY.fullmatch(value)}
        return fill_text(text, values)

    def _found_in(self, text: str) -> list[tuple[int, int, "_Hidden | None"]]:
        """In order and without overlaps. A placeholder of ours comes with no secret."""
        if not self._hidden:
            return []
        found: list[tuple[int, int, _Hidden | None]] = []
        for mask in PLACEHOLDER.finditer(text):
            if part := self._stand_ins.get(mask[1]):
                # A page may spread a secret over elements, of which only one held enough to be recognised.
                found += [(*secret.around(part, text, *mask.span()), secret) for secret in self._hidden]
            elif any(secret.name == mask[1] for secret in self._hidden):
                found.append((*mask.span(), None))
        found += [(*span, secret) for secret in self._hidden for span in secret.whole_in(text)]
        found += [(*span, secret) for secret in self._hidden for span in secret.parts_in(text)]
        for reading in BareText.readings(text):
            found += [(*span, each) for each in self._hidden for span in each.regrouped.spans_in(reading)]
        apart: list[tuple[int, int, _Hidden | None]] = []
        for start, end, secret in sorted(found, key=lambda each: (each[0], -each[1])):
            taken = apart[-1][1] if apart else 0
            if end > taken:
                apart.append((max(start, taken), end, secret))
        return apart

    def _name_for(self, found: str, secret: "_Hidden") -> str:
        found = fill_text(found, self._stand_ins)
        if secret.as_given.fullmatch(found):
            return secret.name
        with self._naming:
            names = (f"{secret.name}-{number}" for number in count(1))
            known = (name for name, text in self._stand_ins.items() if text == found)
            free = (name for name in names if name not in self.values and name not in self._stand_ins)
            self._stand_ins[name := next(chain(known, free))] = found
            return name


class _Hidden:
    """The forms in which one secret may come back."""

    def __init__(self, name: str, value: str) -> None:
        self.name, self._value = name, value
        spelt = "".join(map(_spellings, value))
        self.as_given = re.compile(spelt)
        # One character a box. In a longer run of single characters, such as a calendar's, it is chance.
        boxes = _GAP.join(map(re.escape, "".join(value.split())))
        parts: list[str] = []
        if _ORDINARY.fullmatch(value):
            # Such a word also occurs by chance, and masking it inside "administrator" would give it away.
            kind = r"\d" if value.isdigit() else "[A-Za-z]"
            starts = rf"(?:(?<!{kind})|(?<=\\[nrt])|(?<=\\x[0-9a-f]{{2}})|(?<=%[0-9A-F]{{2}})|(?<=[\[\d]m))"
            word = f"(?:{value}|{value.upper()})"
            forms = [rf"(?={word}){starts}{word}(?!{kind})"]
            boxes = rf"(?<!\w)(?<!\b\w\s)(?<!\b\w \| ){boxes}(?!\w|{_GAP}\w\b)"
            self._whole = re.compile("|".join(forms + [boxes] * (len(value) > 3)))
        else:
            self._whole = re.compile("|".join([spelt] + [boxes] * (len(value) > 3)), re.IGNORECASE)
            parts = [*map(re.escape, _telling_parts(value)), *_cut_short(value)]
        self._part = re.compile("|".join(parts), re.IGNORECASE)
        self._has_parts = bool(parts)
        ordinary = bool(_ORDINARY.fullmatch(value))
        self.regrouped = Regrouped(value, _telling_parts(bare(value)) * (not ordinary), is_ordinary=ordinary)

    def whole_in(self, text: str) -> Iterator[tuple[int, int]]:
        return (found.span() for found in self._whole.finditer(text))

    def parts_in(self, text: str) -> Iterator[tuple[int, int]]:
        """Each telling part, with all around it that agrees with the secret too."""
        end = 0
        while self._has_parts and (found := self._part.search(text, end)):
            start, end = self.around(found[0], text, *found.span())
            yield start, end

    def around(self, part: str, text: str, start: int, end: int) -> tuple[int, int]:
        """The place of a part of the secret, widened by whatever continues it on either side."""
        spans = [(start, end)]
        for within in re.finditer(re.escape(part), self._value, re.IGNORECASE):
            before, after = self._value[: within.start()], self._value[within.end() :]
            left = agreeing(text[max(start - len(before), 0) : start][::-1], before[::-1])
            spans.append((start - left, end + agreeing(text[end : end + len(after)], after)))
        start, end = max(spans, key=lambda span: span[1] - span[0])
        # The last letter of a terminal's escape sequence may agree by chance.
        return start + bool(re.search(r"\x1b\[[\d;]*$", text[max(start - 20, 0) : start])), end


def _telling_parts(value: str) -> list[str]:
    """The parts that would not occur by chance."""
    parts = [value[at : at + TELLING_PART] for at in range(len(value) - TELLING_PART + 1)]
    # A long key is mostly shown by its start or its end, and each more pattern slows every search.
    mixed = [part for part in dict.fromkeys(parts[:40] + parts[-8:]) if _MIXED.search(part)]
    return mixed + [value[:TELLING_START]] * (len(value) > TELLING_START)


def _cut_short(value: str) -> list[str]:
    """Patterns for its start before an ellipsis."""
    starts = (value[:length] for length in range(4, min(len(value), TELLING_START)))
    return [rf"{re.escape(start)}(?=…|\.\.\.|[*•]{{2}})" for start in starts]


def _spellings(char: str) -> str:
    """A pattern for one character, as it is or escaped for HTML, a URL, JSON or a shell."""
    if char.isascii() and char.isalnum():
        return char
    code = ord(char)
    units = char.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
    forms = [
        *(f"&(?:amp;)?{name}" for name, text in html5.items() if text == char and name.endswith(";")),
        f"&(?:amp;)?#(?:0*{code}|(?i:x0*{code:x}));",
        "".join(f"%(?:25)?(?i:{byte:02x})" for byte in os.fsencode(char)),
        "".join(rf"\\u(?i:{unit})" for unit in units),
        rf"\\x(?i:{code:02x})",
        *(["'\"'\"'", r"'\\''"] if char == "'" else []),
        r"\\?" + re.escape(char),
    ]
    if char.isspace():
        # Pages fold runs of white space.
        forms += [r"\+", r"\\[nrt]", r"\s", ""]
    return f"(?:{'|'.join(forms)})"
