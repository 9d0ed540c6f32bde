"""A job whose placeholders are still open, to be filled from one row after another."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

from rci_agent.agent.job import Job
from rci_agent.instructions.placeholders import PLACEHOLDER, Values, fill_text, names_in
from rci_agent.instructions.scripts import ParsedScript
from rci_agent.instructions.verbs import Place
from rci_agent.runtime.schema import Schema, SchemaSource
from rci_agent.runtime.secrets import Secrets


@dataclass(frozen=True)
class Recipe:
    place: Place
    goal: str = ""
    script: ParsedScript | None = None  # the user's own
    variables: Values = field(default_factory=dict)  # the same for every row
    check: str | None = None
    schema: Schema | None = None
    start: str = ""  # the address at which each row begins, or the folder that is worked on
    script_file: str = ""

    @classmethod
    def of(
        cls,
        place: Place,
        goal: str,
        script: Path | str | None,
        variables: Values | None,
        check: str | None,
        schema: SchemaSource | None,
        start: str,
    ) -> "Recipe":
        parsed, file = (
            (ParsedScript.read(Path(script), place), str(Path(script).resolve())) if script else (None, "")
        )
        return cls(
            place,
            goal,
            parsed,
            variables or {},
            check,
            None if schema is None else Schema(schema),
            start,
            file,
        )

    def names(self) -> set[str]:
        """Of every placeholder, whatever fills it."""
        texts = [self.goal, self.check or "", self.start if self.place == "browser" else ""]
        return names_in("\n".join(texts)) | set(self.script.names if self.script else ())

    def job_for(self, row: Values, script: ParsedScript | None, secrets: Secrets, has_model: bool) -> Job:
        values = {**self.variables, **row}
        job = Job.of(self.place, self.goal, script, values, self.check, secrets, has_model)
        return job.fitting(self.schema)

    def start_for(self, row: Values) -> str:
        """A value is one part of an address, unless it is the beginning, as a column of links is."""
        values = {**self.variables, **row}

        def part(found: re.Match[str]) -> str:
            value = fill_text(found[0], values)
            return value if found.start() == 0 else quote(value, safe="")

        return PLACEHOLDER.sub(part, self.start) if self.place == "browser" else self.start
