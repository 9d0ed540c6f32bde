"""The queries that a model may ask for. They give totals and means of days, and never a record or a name."""

import re
from collections import defaultdict
from collections.abc import Callable
from datetime import date
from statistics import fmean

from rci_agent.health.figures import FIGURES, Figure
from rci_agent.health.overview import HealthOverview, Series, grouped, monday

MOST_ROWS = 62
BOLDEST_TARGET = 20  # per cent
_PERIODS: dict[str, Callable[[date], date]] = {
    "week": monday,
    "month": lambda day: day.replace(day=1),
    "year": lambda day: day.replace(month=1, day=1),
}
_ALSO_IN = {"km": "mi", "kg": "lb", "mL": "L"}


def run_query(person: HealthOverview, query: str) -> str:
    """The result, or what is wrong with the query. An error repeats none of the model's numbers."""
    try:
        match query.lower().split():
            case ["activities", first, last]:
                return _activities(person, first, last)
            case [name, *_] if name not in FIGURES:
                return "error: there is no such figure"
            case [name, first, last]:
                return _summary(FIGURES[name], _series(person, name, first, last), person.goals.get(name))
            case [name, first, last, "by", period] if period in ("day", "weekday", *_PERIODS):
                return _table(FIGURES[name], _series(person, name, first, last), period)
            case [name, first, last, "versus", since, until]:
                return _change(
                    FIGURES[name], _series(person, name, first, last), _series(person, name, since, until)
                )
            case [name, first, last, "target", change] if re.fullmatch(r"[+-]?\d\d?%", change):
                return _target(FIGURES[name], _series(person, name, first, last), int(change[:-1]))
    except LookupError:
        return "nothing was recorded in that time"
    except ValueError:
        return "error: write each date as YYYY-MM-DD, the earlier one first"
    return "error: that is none of the forms of a query"


def _dates(first: str, last: str) -> tuple[date, date]:
    if (since := date.fromisoformat(first)) > (until := date.fromisoformat(last)):
        raise ValueError(first)
    return since, until


def _series(person: HealthOverview, name: str, first: str, last: str) -> Series:
    if not (series := person.series(name, *_dates(first, last))):
        raise LookupError(name)
    return series


def _said(figure: Figure, value: float) -> str:
    """Also in the other form that an answer may want, so that the model need not convert it."""
    if figure.unit == "h":
        hours, minutes = divmod(round(abs(value) * 60), 60)
        return f"{figure.shown(value)} ({hours} h {minutes} min)"
    if (other := _ALSO_IN.get(figure.unit, "")) in figure.units:
        return f"{figure.shown(value)} ({value / figure.units[other]:,.2f} {other})"
    return figure.shown(value)


def _mean(figure: Figure, values: list[float]) -> str:
    total = f", total {_said(figure, sum(values))}" if figure.adds_up else ""
    days = "days with a workout" if figure.rule == "trained" else "recorded days"
    return f"mean {_said(figure, fmean(values))} over {len(values)} {days}{total}"


def _summary(figure: Figure, series: Series, goal: float | None) -> str:
    days = {"lowest": min(series, key=series.__getitem__), "highest": max(series, key=series.__getitem__)}
    parts = [
        f"{word} {_said(figure, series[day])} on {day}"
        for word, day in (days | {"last": max(series)}).items()
    ]
    if goal:
        met = sum(figure.rounded(value) >= figure.rounded(goal) for value in series.values())
        parts.append(
            f"the goal of {_said(figure, goal)} was met on {met} days and missed on {len(series) - met}"
        )
    return "; ".join([_mean(figure, list(series.values())), *parts])


def _table(figure: Figure, series: Series, period: str) -> str:
    if period == "day":
        rows = [f"{day:%a} {day}: {_said(figure, value)}" for day, value in series.items()]
    elif period == "weekday":
        groups = grouped(series, lambda day: date.fromordinal(day.isoweekday()))
        rows = [f"{day:%A}s: {_mean(figure, values)}" for day, values in sorted(groups.items())]
    else:
        groups = grouped(series, _PERIODS[period])
        rows = [f"{period} from {day}: {_mean(figure, values)}" for day, values in groups.items()]
    return "\n".join(rows) if len(rows) <= MOST_ROWS else "error: too many rows, so ask by a longer period"


def _change(figure: Figure, first: Series, second: Series) -> str:
    values = [list(series.values()) for series in (first, second)]
    difference = fmean(values[0]) - (base := fmean(values[1]))
    share = f" ({abs(difference) / base:.1%})" if base else ""
    return (
        f"first: {_mean(figure, values[0])}; second: {_mean(figure, values[1])}; the first mean is "
        f"{_said(figure, abs(difference))}{share} {'lower' if difference < 0 else 'higher'} than the second"
    )


def _target(figure: Figure, series: Series, percent: int) -> str:
    if not figure.adds_up or abs(percent) > BOLDEST_TARGET:
        return "error: a target is for activity, sleep or nutrition, and within a fifth of the mean"
    mean = fmean(series.values())
    return (
        f"daily mean {_said(figure, mean)}; {percent:+}% is {_said(figure, mean * (1 + percent / 100))} a day"
    )


def _activities(person: HealthOverview, first: str, last: str) -> str:
    since, until = map(str, _dates(first, last))
    kinds = defaultdict(list)
    for workout in person.workouts:
        if since <= workout["day"] <= until:
            # HealthKit's own names are one word. Anything else is text that we do not pass on.
            kinds[
                workout["activity"] if re.fullmatch("[A-Za-z]{1,40}", workout["activity"]) else "Other"
            ].append(workout)
    rows = []
    for activity, workouts in kinds.items():
        totals = {unit: sum(each[unit] or 0 for each in workouts) for unit in ("minutes", "km", "kcal")}
        parts = (FIGURES[f"workout_{unit}"].shown(total) for unit, total in totals.items() if total)
        rows.append(f"{activity}: {len(workouts)} workouts, in all {', '.join(parts)}")
    return "\n".join(rows[:MOST_ROWS]) or "nothing was recorded in that time"
