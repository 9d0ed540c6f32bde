"""Reads a script, and fills it with one run's values. `recording.py` writes one."""

import json
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from rci_agent.errors import ActionError, SetupError
from rci_agent.instructions.arguments import quote
from rci_agent.instructions.parser import Instruction, Origin, parse
from rci_agent.instructions.placeholders import PLACEHOLDER, Values, braced, fill, fill_text, names_in
from rci_agent.instructions.stand_ins import secret_behind
from rci_agent.instructions.verbs import Place, verbs_of
from rci_agent.storage import refuse_newer

FORMAT = 2
MAX_BYTES = 5_000_000
FIXED = "# Only for"  # as in: # Only for {{DATE}} = "2031-02-03"
_FIXED_LINE = re.compile(rf'(?P<placeholder>{PLACEHOLDER.pattern})\s*=\s*(?P<value>"(?:[^"\\]|\\.)*")')


class UnkeptValue(SetupError):
    """The script would act on the value that it was recorded with, and not on the one that was given."""


@dataclass(frozen=True)
class ScriptLine:
    number: int
    instruction: Instruction
    is_users: bool = True  # a line that was only learnt from a model still needs approval


@dataclass(frozen=True)
class ParsedScript:
    """With every placeholder still in it."""

    text: str
    source: str = field(compare=False)  # what messages call it
    lines: list[ScriptLine]
    needs: dict[str, int]  # the name in each placeholder, with the first line that has it
    fixed: Values  # the only value that it is good for, by placeholder

    @classmethod
    def read(cls, path: Path, place: Place) -> "ParsedScript":
        try:
            if path.stat().st_size > MAX_BYTES:
                raise SetupError(f"{path} is too large: a script has at most {MAX_BYTES:,} bytes")
            return cls.parse(path.read_text(encoding="utf-8-sig"), place, str(path))
        except OSError as error:
            raise SetupError(f"cannot read the script {path}: {error.strerror}") from error
        except UnicodeDecodeError as error:
            raise SetupError(f"{path} is not UTF-8 text: save it as UTF-8") from error

    @classmethod
    def parse(cls, text: str, place: Place, source: str = "the script") -> "ParsedScript":
        """Raises a `SetupError` that names the first bad line."""
        header = re.match(r"\s*# rci script, format (\d+)", text)
        refuse_newer(Path(source), version := int(header[1]) if header else 1, FORMAT)
        lines, needs, fixed = [], dict[str, int](), dict[str, str]()
        for number, line in enumerate(map(str.strip, text.split("\n")), 1):
            try:
                if line.startswith(f"{FIXED} {{{{"):
                    fixed |= _fixed_by(line)
                elif line and not line.startswith("#"):
                    lines.append(ScriptLine(number, _scripted(parse(line, verbs_of(place)), version)))
                    needs = dict.fromkeys(sorted(names_in(line)), number) | needs
            except ActionError as error:
                raise SetupError(f"{source}, line {number}: {error}") from error
        if not lines:
            raise SetupError(f"{source} has no instructions")
        return cls(text, source, lines, needs, fixed)

    @cached_property
    def names(self) -> set[str]:
        """The variables and secrets that it uses or is fixed to."""
        return {*self.needs, *names_in(" ".join(self.fixed))}

    @property
    def goal(self) -> str:
        """The one that it was recorded for, or ""."""
        found = re.search(r'^# Goal: (".*")\s*$', self.text, re.MULTILINE)
        with suppress(ValueError):
            return str(json.loads(found[1])) if found else ""
        return ""

    def filled(self, variables: Values, secrets: Collection[str] = ()) -> list[ScriptLine]:
        for placeholder, value in self.fixed.items():
            (name,) = names_in(placeholder)
            if name in variables and fill_text(placeholder, variables) != value:
                raise UnkeptValue(
                    f"{self.source} is only good for {placeholder} = {quote(value)}, since its recording "
                    f"could not keep {name} as a variable: solve the goal again, or edit the script"
                )
        for name, number in sorted(self.needs.items(), key=lambda need: need[1]):
            if name not in variables and secret_behind(name, secrets) is None:
                fix = f"give --var {name}=VALUE or --secret {name}"
                raise SetupError(f"{self.source}, line {number}: {braced(name)} has no value: {fix}")
        return [self._filled(line, variables) for line in self.lines]

    def _filled(self, line: ScriptLine, variables: Values) -> ScriptLine:
        try:
            return replace(line, instruction=fill(line.instruction, variables))
        except ActionError as error:
            raise SetupError(f"{self.source}, line {line.number}: {error}") from error


def read_script(
    path: Path, place: Place, variables: Values | None, secrets: Collection[str] = ()
) -> list[ScriptLine]:
    """With no `variables` at all, placeholders are left for the caller to fill."""
    script = ParsedScript.read(path, place)
    return script.lines if variables is None else script.filled(variables, secrets)


def _fixed_by(line: str) -> dict[str, str]:
    try:
        if found := _FIXED_LINE.search(line):
            return {found["placeholder"]: json.loads(found["value"])}
    except ValueError:
        pass
    raise ActionError(f'expected `{FIXED} {braced("NAME")} = "VALUE"`')


def _scripted(instruction: Instruction, version: int) -> Instruction:
    """In format 1, an XPath takes its first match."""
    target, onto = (
        each and replace(each, only_match=version > 1) for each in (instruction.target, instruction.onto)
    )
    return replace(instruction, target=target, onto=onto, origin=Origin(instruction, {}, in_script=True))
