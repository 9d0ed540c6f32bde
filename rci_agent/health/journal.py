"""What the person enters: goals, and what no device records. No import touches it."""

import re
from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ValidationError

from rci_agent.errors import SetupError
from rci_agent.health.figures import FIGURES, Days, Figure
from rci_agent.health.store import write_private
from rci_agent.storage import refuse_newer

FORMAT = 1
JOURNAL = "journal.json"
# A goal is a least amount for a day.
GOALS = ("steps", "sleep_hours", "water_ml", "active_kcal", "exercise_minutes", "distance_km", "protein_g")
LOGGED = (*(name for name, figure in FIGURES.items() if figure.rule == "taken"), "weight_kg")
MOST = {"sleep_hours": 24, "weight_kg": 700}
# A comma is taken only where it can be nothing but a mark of thousands.
_AMOUNT = re.compile(r"(\d{1,9}(?:\.\d+)?|[1-9]\d{0,2}(?:,\d{3})+(?! ?l$)) ?([a-z_]*)", re.IGNORECASE)


class JournalEntry(BaseModel):
    id: int
    day: date
    figure: str
    amount: float


class HealthJournal(BaseModel, extra="allow"):
    format: int = FORMAT
    goals: dict[str, float] = {}
    entries: list[JournalEntry] = []

    @classmethod
    def read(cls, folder: Path) -> Self:
        path = folder / JOURNAL
        try:
            journal = cls.model_validate_json(path.read_bytes()) if path.exists() else cls()
        except ValidationError as error:
            raise SetupError(f"{path} is damaged ({error.errors()[0]['msg']}): mend or move it") from error
        refuse_newer(path, journal.format, FORMAT)
        if unknown := {*journal.goals, *(entry.figure for entry in journal.entries)} - FIGURES.keys():
            raise SetupError(f"{path} names the unknown figure {min(unknown)!r}: mend or move it")
        return journal

    def change(
        self,
        folder: Path,
        goals: Mapping[str, float | None],
        logged: Sequence[tuple[str, float]],
        day: date,
        unlog: Sequence[int],
    ) -> None:
        if missing := set(unlog) - {entry.id for entry in self.entries}:
            raise SetupError(f"there is no entry {min(missing)}: the report lists the entries by number")
        first = max((entry.id for entry in self.entries), default=0) + 1
        self.entries = [entry for entry in self.entries if entry.id not in unlog] + [
            JournalEntry(id=id, day=day, figure=name, amount=amount)
            for id, (name, amount) in enumerate(logged, first)
        ]
        self.goals = {name: goal for name, goal in {**self.goals, **goals}.items() if goal}
        write_private(folder / JOURNAL, self.model_dump_json(indent=2) + "\n")

    def added_to(self, imported: Days) -> Days:
        days = {day: dict(figures) for day, figures in imported.items()}
        for entry in self.entries:
            figures = days.setdefault(str(entry.day), {})
            before = figures.get(entry.figure, 0) if FIGURES[entry.figure].adds_up else 0
            figures[entry.figure] = before + entry.amount
        return dict(sorted(days.items()))


def read_goal(text: str) -> tuple[str, float | None]:
    figure, amount = _named(text, GOALS)
    return figure.name, None if amount.lower() == "none" else _converted(figure, amount)


def read_entry(text: str) -> tuple[str, float]:
    figure, amount = _named(text, LOGGED)
    return figure.name, _converted(figure, amount)


def _named(text: str, names: Sequence[str]) -> tuple[Figure, str]:
    name, _, amount = (part.strip() for part in text.partition("="))
    short = {each.partition("_")[0]: each for each in names}
    if (full := short.get(name.lower(), name.lower())) not in names or not amount:
        raise SetupError(f"cannot read {text!r}: write NAME=AMOUNT, where NAME is one of {', '.join(short)}")
    return FIGURES[full], amount


def _converted(figure: Figure, text: str) -> float:
    # People write kcal as "cal", and mean neither the small calorie nor that the letters' case matters.
    units = {unit.lower(): worth for unit, worth in figure.units.items() if unit != "cal"} | {"": 1}
    found = _AMOUNT.fullmatch(text)
    if not found or found[2].lower() not in units:
        known = ", ".join(filter(None, units))
        raise SetupError(f"cannot read {text!r}: write a number such as 1.5, perhaps with one of {known}")
    amount = float(found[1].replace(",", "")) * units[found[2].lower()]
    if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", text) and figure.name not in ("weight_kg", "distance_km"):
        raise SetupError(f"{text} may mean {text.replace('.', '')} or {float(text):g}: write one of those")
    if not 0 < amount <= MOST.get(figure.name, amount):
        raise SetupError(f"{figure.shown(amount)} of {figure.label.lower()} is not an amount for a day")
    if figure.name == "water_ml" and amount < 10:
        raise SetupError(f"{figure.shown(amount)} of water is only drops: add a unit, as in 2L or 1glass")
    return amount
