"""Puts `{{NAME}}` into a step that was given with the value itself, where only that variable can be meant.

Whatever is in doubt stays as it was typed, and is reported, so that the script refuses another value.
"""

import re
import shlex
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from urllib.parse import quote, quote_plus

from rci_agent.instructions.arguments import Clue, Target
from rci_agent.instructions.dates import PART_FORMS, date_in, written_as
from rci_agent.instructions.parser import Instruction
from rci_agent.instructions.phrases import folded, holds, is_common, pattern_of
from rci_agent.instructions.placeholders import PLACEHOLDER, fill_command, fill_text, names_in
from rci_agent.instructions.purpose import Purpose, Spelling

_SHELL_WORD = re.compile(r"""(?:[^\s'"|&;<>()\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+""", re.DOTALL)
MOST_PARTS = 4  # a value of more words is a sentence
_DATE_LABELS = {
    "D": r"day|dd|tag|jour|d[ií]a",
    "M": r"month|mm|monat|mois|mes",
    "Y": r"year|yyyy|jahr|ann[ée]e|año",
}


class Binder:
    """For one step. `meant` names the variables that its author wrote into it, which settles a tie."""

    def __init__(self, purpose: Purpose, meant: Iterable[str], written_elsewhere: Iterable[str]) -> None:
        self._purpose, self._meant = purpose, set(meant)
        # An author who writes {{N}} elsewhere means a plain 1 to be 1.
        self._by_chance = {n for n in written_elsewhere if is_common(purpose.variables.get(n, "none"))}

    def bound(self, step: Instruction, written: Instruction | None) -> Instruction:
        """`step` is in its lasting form, and `written` is how it was given, if that was with variables."""
        given = written or Instruction(step.verb)
        return replace(
            step,
            target=self._target(step, step.target, given.target),
            onto=self._target(step, step.onto, given.onto),
            about=step.about and self._clue(step.about),
            text=self._text(step, step.text, given.text),
            file=self._text(step, step.file, given.file, is_path=True),
            old=self._text(step, step.old, given.old),
        )

    def left_in(self, step: Instruction) -> set[str]:
        """The variables whose values the step still spells out."""
        texts = [PLACEHOLDER.sub(" | ", text) for text in (step.text, step.file, step.old) if text]
        targets = [each for each in (step.target, step.onto) if each]
        labels = step.facts.suits  # the name of a field is no value, though it may read the same
        names = [each.value for each in targets if each.by != "ref" and not labels]
        names += [clue.words for each in targets for clue in each.within]
        names = [PLACEHOLDER.sub(" | ", name) for name in names]
        left = set()
        for spelling in self._purpose.spellings:
            words = re.findall(r"[^\W_]+", spelling.text) or [spelling.text]
            # Also in other letters, and as a file or an address would have it.
            anyhow = r"(?<![^\W_])" + r"(?:[\W_]|%20)*".join(map(re.escape, words)) + r"(?![^\W_])"
            if not is_common(spelling.text):
                is_left = any(re.search(anyhow, text, re.IGNORECASE) for text in texts + names)
                is_left |= any(self._has_part_of(words, text) for text in texts if step.facts.types)
            else:
                typed = [] if spelling.name in self._by_chance else texts
                alone = [name for name in names if len(re.findall(r"\d+", name)) < 2]
                is_left = any(holds(text, spelling.text) for text in typed + alone)
            left |= {spelling.name} if is_left else set()
        return left

    def _has_part_of(self, words: list[str], text: str) -> bool:
        """As a form has for the first of two names."""
        own = [
            word for word in words if len(words) <= MOST_PARTS and not holds(self._purpose.fixed_words, word)
        ]
        typed = re.findall(r"[^\W_]+", text.casefold())
        return any(word.casefold() in typed and (len(word) > 3 or typed == [word.casefold()]) for word in own)

    # What is typed

    def _text(
        self, step: Instruction, text: str | None, given: str | None, *, is_path: bool = False
    ) -> str | None:
        meant = names_in(given or "") & self._meant
        is_rewritten = step.verb in ("goto", "upload")  # as a path that lasts
        if text is None or (meant and not is_rewritten):
            return given if meant else text
        guess = self._guess(step, text, is_path=is_path or is_rewritten)
        return guess if meant <= names_in(guess) else given

    def _guess(self, step: Instruction, text: str, *, is_path: bool) -> str:
        if step.facts.is_command:
            return self._command(text)
        if is_path:
            return self._whole(text) or self._in_path(text)
        label = step.target.value if step.target else ""
        if step.verb in ("select", "wait", "wait gone", "find", "highlight"):  # the page must show it
            return self._name(text, label)
        return (
            self._whole(text)
            or self._date_part(text, label)
            or "\n".join(self._whole(line) or line for line in text.split("\n"))
        )

    def _whole(self, text: str) -> str:
        """Its template if it is made of values alone, or if the goal has it word for word. Otherwise ""."""
        general = self._replaced(text, [s for s in self._purpose.spellings if s.name not in self._by_chance])
        if general != text and not PLACEHOLDER.sub("", general).strip(" \t\n,;"):
            return general
        readings = set(self._readings_in_goal(text.strip()))
        return text.replace(text.strip(), readings.pop()) if len(readings) == 1 else ""

    def _readings_in_goal(self, text: str) -> Iterator[str]:
        """Each stretch of the goal's wording that gives this text, and has a variable beside other words."""
        wording, values = self._purpose.wording, self._purpose.variables
        if not text or text not in self._purpose.goal or any(text == value for value in values.values()):
            return
        # Where each place in the goal lies in its wording. No stretch may start or end within a value.
        places, done, shift = dict[int, int](), 0, 0
        for found in PLACEHOLDER.finditer(wording):
            places |= {at + shift: at for at in range(done, found.start() + 1)}
            done, shift = found.end(), shift + len(fill_text(found[0], values)) - len(found[0])
        places |= {at + shift: at for at in range(done, len(wording) + 1)}
        for found in re.finditer(pattern_of(text), self._purpose.goal):
            if found.start() in places and found.end() in places:
                yield wording[places[found.start()] : places[found.end()]]

    def _date_part(self, text: str, label: str) -> str:
        """A field's label says which part of a date it takes. Otherwise only one part may read so."""
        fitting = [
            Spelling(name, text, form)
            for name, value in self._purpose.variables.items()
            if (day := date_in(value))
            for form in PART_FORMS
            if folded(written_as(day, form)) == folded(text)
        ]
        said = [
            part
            for part, words in _DATE_LABELS.items()
            if re.search(rf"(?i)(?<![a-z])({words})(?![a-z])", label)
        ]
        if len(said) == 1:
            fitting = [each for each in fitting if each.form[0] == said[0]]
        elif holds(self._purpose.fixed_words, text) or (label and is_common(text) and len(text) < 4):
            return ""
        # 12 does not show whether the field wants 03 or 3, but a field for a number takes both.
        return fitting[0].placeholder if len({(s.name, s.form[0]) for s in fitting}) == 1 else ""

    def _in_path(self, path: str) -> str:
        def segment(found: re.Match[str]) -> str:
            stem, dot, ending = found[0].rpartition(".")
            for text, rest in ((found[0], ""), (stem, dot + ending)):
                fitting = [
                    s for s in self._purpose.spellings if text in (s.text, quote(s.text), quote_plus(s.text))
                ]
                if (only := self._only(fitting)) and only.name not in self._by_chance:
                    return only.placeholder + rest
            return found[0]

        site = re.match(r"(\w+://[^/]*)?", path)
        start = site.end() if site else 0
        return path[:start] + re.sub(r"[^/?&=#]+(?![^/?&=#]*=)", segment, path[start:])

    def _command(self, command: str) -> str:
        def word(found: re.Match[str]) -> str:
            raw, is_program = found[0], re.search(r"(^|[|&;(\n])\s*$", command[: found.start()])
            with suppress(ValueError):
                (plain,) = shlex.split(raw)
                general = self._whole(plain) or (
                    plain if " " in plain and "/" not in plain else self._in_path(plain)
                )
                expands = re.search(r"[$`]", re.sub(r"'[^']*'", "", raw)) or re.search(
                    r"[*?\[{~]", re.sub(r"""'[^']*'|"[^"]*\"""", "", raw)
                )
                is_code = re.match(r"[sy]\W.*\W[a-z]*$", plain) and plain.count(plain[1]) > 2
                if general != plain and not (is_program or expands or is_code):
                    for candidate in (general, f'"{general}"', f"'{general}'"):
                        with suppress(ValueError):
                            is_one_word = _SHELL_WORD.fullmatch(candidate) and "$" not in candidate.strip("'")
                            if is_one_word and shlex.split(
                                fill_command(candidate, self._purpose.variables)
                            ) == [plain]:
                                return candidate
            return raw

        def echoed(found: re.Match[str]) -> str:
            return found[1] + (self._whole(found[2]) or found[2])

        if "<<" in command:
            return command
        # `echo` joins its words, so a value of several needs no quotes there.
        command = re.sub(r"(\becho )([\w.,@-]+(?: [\w.,@-]+)+)(?=\s*(?:[>|;&]|$))", echoed, command)
        return _SHELL_WORD.sub(lambda found: found[0] if names_in(found[0]) else word(found), command)

    # What is looked for. A value that is wrongly put in here finds nothing, so less proof is needed.

    def _target(self, step: Instruction, target: Target | None, written: Target | None) -> Target | None:
        if target is None or target.by == "ref":
            return target
        if written and written.by == "xpath" and names_in(written.value) & self._meant:
            return written
        value = target.value
        if target.by == "xpath":
            value = re.sub(r'(?<=")[^"]*(?="[\])])', lambda found: self._name(found[0]), value)
        elif target.by == "name" and not (step.facts.suits and folded(value) == folded(step.text or "")):
            value = self._name(value)
        column = self._replaced(
            target.column, [s for s in self._purpose.spellings if s.text == target.column]
        )
        return replace(target, value=value, column=column, within=tuple(map(self._clue, target.within)))

    def _clue(self, clue: Clue) -> Clue:
        words = self._replaced(clue.words, self._purpose.spellings, any_case=True)
        is_month = words == clue.words and clue.place == "exactly" and len(words) > 2  # over a calendar
        return replace(clue, words=(is_month and self._date_part(words, "")) or words)

    def _name(self, name: str, label: str = "") -> str:
        def may_be_meant(spelling: Spelling) -> bool:
            if (
                not is_common(spelling.text)
                or folded(name) == folded(spelling.text)
                or spelling.name in self._meant
            ):
                return True
            # Such as "Order 7", where the goal has "order {{ID}}".
            before = re.search(rf"(\w+)\W*{pattern_of(spelling.text)}", name)
            follows = before and re.search(
                rf"(?i)\b{before[1]}\W*\{{\{{{spelling.name}\}}\}}", self._purpose.wording
            )
            return bool(follows)

        general = self._replaced(name, list(filter(may_be_meant, self._purpose.spellings)), any_case=True)
        return general if general != name else self._date_part(name, label) or name

    def _replaced(self, text: str, spellings: list[Spelling], *, any_case: bool = False) -> str:
        def placeholder(found: re.Match[str]) -> str:
            same = folded if any_case else str
            only = not found[1] and self._only([s for s in spellings if same(s.text) == same(found[0])])
            return only.placeholder if only else found[0]

        pattern = "|".join([PLACEHOLDER.pattern, *(pattern_of(each.text) for each in spellings)])
        return re.sub(pattern, placeholder, text, flags=re.IGNORECASE if any_case else 0)

    def _only(self, fitting: list[Spelling]) -> Spelling | None:
        """None if two variables read the same, or the goal says these words for a reason of its own."""
        if meant := [each for each in fitting if each.name in self._meant]:
            fitting = meant
        elif fitting and re.search(pattern_of(fitting[0].text), self._purpose.fixed_words):
            return None
        # 03/03 does not show which comes first.
        orders = {(each.name, re.sub(r"(.)\1+", r"\1", each.form)) for each in fitting}
        return fitting[0] if len(orders) == 1 else None
