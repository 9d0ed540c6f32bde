"""A person's figures as they are shown: by day, by week, and against their goals."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from statistics import fmean
from typing import Any

from rci_agent.health.figures import FIGURES, MAIN, Days
from rci_agent.health.store import REPORT
from rci_agent.runtime.result import Result

Series = dict[date, float]


def monday(day: date) -> date:
    return day - timedelta(day.weekday())


def grouped(series: Series, period: Callable[[date], date]) -> dict[date, list[float]]:
    groups = defaultdict(list)
    for day, value in series.items():
        groups[period(day)].append(value)
    return groups


def summary(name: str, values: list[float]) -> dict[str, float | None]:
    """A day on which nothing was recorded is not a day of zero, so it is in no mean."""
    figure = FIGURES[name]
    total = figure.rounded(sum(values)) if figure.adds_up else None
    return {"total": total, "mean": round(fmean(values), figure.digits or 1), "days": len(values)}


@dataclass(frozen=True)
class HealthOverview:
    """What is known of one person. docs/health.md names the figures.

    Attributes:
        folder: Where the data and `report.html` are kept.
        days: The figures of each ISO date, with the logged entries. What was not recorded is absent.
        workouts: Each workout's `day`, `activity`, `minutes`, `km` and `kcal`.
        goals: The least amount for a day, by figure.
        entries: Each logged entry's `id`, `day`, `figure` and `amount`.
        sources: The number of records from each device or app.
        notes: What was left out of the figures, and anything else that the import has to say.
        result: How the work on the question ended, with the `answer`, if there was a question.
    """

    folder: Path
    days: Days
    workouts: list[dict[str, Any]]
    goals: dict[str, float]
    entries: list[dict[str, Any]]
    sources: dict[str, int]
    notes: list[str]
    result: Result | None = None

    @property
    def report(self) -> Path:
        return self.folder / REPORT

    @property
    def recorded(self) -> list[str]:
        found = {name for figures in self.days.values() for name in figures}
        return [name for name in FIGURES if name in found]

    def series(self, name: str, first: date = date.min, last: date = date.max) -> Series:
        since, until = first.isoformat(), last.isoformat()
        return {
            date.fromisoformat(day): figures[name]
            for day, figures in self.days.items()
            if name in figures and since <= day <= until
        }

    def weeks(self) -> dict[str, dict[str, Any]]:
        """By the date of each Monday."""
        weeks: dict[str, dict[str, Any]] = defaultdict(lambda: dict.fromkeys(FIGURES))
        for name in self.recorded:
            for week, values in grouped(self.series(name), monday).items():
                weeks[str(week)][name] = summary(name, values)
        return dict(sorted(weeks.items()))

    def progress(self) -> dict[str, dict[str, Any]]:
        """Each goal over the seven days up to the last on which its figure was recorded."""
        progress = {}
        for name, goal in self.goals.items():
            series = {day: FIGURES[name].rounded(value) for day, value in self.series(name).items()}
            least, last = FIGURES[name].rounded(goal), max(series, default=date.today())
            week = [value for day, value in series.items() if (last - day).days < 7]
            streak = 0
            while series.get(last - timedelta(streak), -1) >= least:
                streak += 1
            progress[name] = {
                **{"goal": least, "day": str(last) if series else None, "value": series.get(last)},
                **{"days_met": sum(value >= least for value in week), "days": len(week), "streak": streak},
            }
        return progress

    def goal_lines(self) -> list[str]:
        lines = []
        for name, goal in self.progress().items():
            figure, state = FIGURES[name], "nothing is recorded yet"
            if goal["day"]:
                percent = int(100 * goal["value"] / goal["goal"])
                state = (
                    f"{figure.shown(goal['value'])} on {goal['day']} ({percent}%), "
                    f"met on {goal['days_met']} of {goal['days']} recorded days in the 7 up to then"
                )
            lines.append(f"{figure.label} goal of {figure.shown(goal['goal'])} a day: {state}.")
        return lines

    def tables(self, days: int = 7, weeks: int = 4) -> dict[str, list[list[str]]]:
        """The main figures of the last days and weeks. Each table starts with its header."""
        recorded = self.recorded
        names = [name for name in MAIN if name in recorded] or recorded[: len(MAIN)]
        header = [FIGURES[name].label for name in names]

        def row(day: str, values: Iterable[float | None]) -> list[str]:
            cells = zip(names, values, strict=True)
            return [day, *("-" if value is None else FIGURES[name].shown(value) for name, value in cells)]

        by_day = [row(day, map(self.days[day].get, names)) for day in list(self.days)[-days:]]
        groups = {name: grouped(self.series(name), monday) for name in names}
        by_week = [
            row(
                str(week), (FIGURES[n].of_week(groups[n][week]) if week in groups[n] else None for n in names)
            )
            for week in sorted({week for group in groups.values() for week in group})[-weeks:]
        ]
        return {
            "The last days": [["Day", *header], *by_day],
            "The last weeks (daily means, and the total of workouts)": [["Week from", *header], *by_week],
        }

    def to_json(self) -> dict[str, Any]:
        days = {
            day: dict.fromkeys(FIGURES)
            | {name: FIGURES[name].rounded(value) for name, value in figures.items()}
            for day, figures in self.days.items()
        }
        return {
            **(self.result.to_json() if self.result else {}),
            **{"days": days, "weeks": self.weeks(), "workouts": self.workouts, "goals": self.progress()},
            **{
                "entries": self.entries,
                "notes": self.notes,
                "folder": str(self.folder),
                "report": str(self.report),
            },
        }
