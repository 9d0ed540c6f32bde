"""What the model did where a script failed. It is done again only where the script fails in the same way.

A mend never takes the script's place. The row may have been special, and the steps that suited it, such as
copying a default for a file that is missing, would do a wrong thing for the others.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from rci_agent.instructions.parser import Instruction
from rci_agent.instructions.placeholders import Values, names_in
from rci_agent.instructions.scripts import ParsedScript, ScriptLine
from rci_agent.runtime.operator import Step


@dataclass(frozen=True)
class Stumble:
    """Equal for two rows whose script failed in the same way."""

    line: Instruction  # with its placeholders
    said: str
    empty: frozenset[str]  # the row's columns that are

    @classmethod
    def of(cls, line: ScriptLine, step: Step, row: Values, *, with_output: bool) -> "Stumble":
        # After the cause, the report of a step that did nothing lists what else is on the page.
        said = (step.report if step.changed else step.report.partition(";")[0]) + step.view * with_output
        for name, value in sorted(row.items(), key=lambda column: -len(column[1])):
            said = re.sub(rf"(?<!\w){re.escape(value)}(?!\w)", f"<{name}>", said) if value else said
        origin, empty = line.instruction.origin, frozenset(name for name in row if not row[name])
        return cls(origin.written if origin else line.instruction, re.sub(r"\d+", "", said), empty)


@dataclass(frozen=True, eq=False)
class ScriptMend:
    stumble: Stumble
    rest: ParsedScript  # the steps from there on
    whole: ParsedScript  # with those before

    def lines_for(self, variables: Values, secrets: Values) -> list[ScriptLine]:
        rest = replace(self.rest, fixed={})  # the steps before it use the variables that it does not
        return [replace(line, is_users=False) for line in rest.filled(variables, secrets)]

    def suits_other_rows(self, script: ParsedScript, row: Values) -> bool:
        """Not if it does nothing, or puts words of its own where the script put the row's value."""
        steps = [line.instruction for line in self.rest.lines]
        from_row = {_field(step) for step in _typing(script.lines) if _uses(step, row, self.stumble.empty)}
        overwrites = any(
            _field(step) in from_row and not _uses(step, row, frozenset())
            for step in _typing(self.rest.lines)
        )
        is_tied = self.whole.fixed.keys() - script.fixed.keys()
        return not (overwrites or is_tied or all(step.facts.ends for step in steps))


def _typing(lines: Sequence[ScriptLine]) -> list[Instruction]:
    return [line.instruction for line in lines if line.instruction.verb in ("fill", "select")]


def _field(step: Instruction) -> str:
    return step.target.value.casefold() if step.target else ""


def _uses(step: Instruction, row: Values, but: frozenset[str]) -> bool:
    return bool(names_in(step.text or "") & row.keys() - but)
