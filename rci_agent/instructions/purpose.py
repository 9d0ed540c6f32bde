"""What the user asked for, as far as a script needs to know: the goal's wording and its variables."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from rci_agent.instructions.dates import WHOLE_FORMS, date_in, written_as
from rci_agent.instructions.phrases import pattern_of
from rci_agent.instructions.placeholders import PLACEHOLDER, Values, braced, fill_text, names_in


@dataclass(frozen=True)
class Spelling:
    """One way in which a variable's value may be written."""

    name: str
    text: str
    form: str = ""  # of a date

    @property
    def placeholder(self) -> str:
        return braced(f"{self.name}:{self.form}" if self.form else self.name)


@dataclass(frozen=True)
class Purpose:
    wording: str = ""  # the goal, with its placeholders
    variables: Values = field(default_factory=dict)
    fixed: Values = field(default_factory=dict)  # what the job's script is only good for, by placeholder

    @classmethod
    def of(cls, goal: str, variables: Values, fixed: Values | None = None) -> "Purpose":
        """A goal may also spell a variable's value out."""
        for name, value in variables.items():
            if value.strip() and name not in names_in(goal):
                pattern = f"{PLACEHOLDER.pattern}|{pattern_of(value)}"
                goal = re.sub(pattern, lambda found: found[0] if found[1] else braced(name), goal)  # noqa: B023
        return cls(goal, variables, fixed or {})

    @cached_property
    def goal(self) -> str:
        return fill_text(self.wording, self.variables)

    @cached_property
    def fixed_words(self) -> str:
        """What the goal says whatever the values are."""
        return PLACEHOLDER.sub(" | ", self.wording)

    @cached_property
    def spellings(self) -> list[Spelling]:
        """The longest first."""
        return sorted(self._spellings(), key=lambda each: -len(each.text))

    def _spellings(self) -> Iterator[Spelling]:
        for name, value in self.variables.items():
            if value.strip():
                yield Spelling(name, value.strip())
            if re.fullmatch(r"[1-9]\d*\.\d*0", value):
                yield Spelling(name, value.rstrip("0").rstrip("."))
            if day := date_in(value):
                yield from (Spelling(name, written_as(day, form), form) for form in WHOLE_FORMS)
