"""The report: one HTML file with no script and nothing to fetch. Its charts are SVG."""

import math
from dataclasses import dataclass
from datetime import date, timedelta

import jinja2

from rci_agent.health.figures import FIGURES, GROUPS, MAIN, Figure
from rci_agent.health.overview import HealthOverview, Series, grouped, monday

RECENT_DAYS = 90
WIDTH, HEIGHT = 440, 110


@dataclass(frozen=True)
class TrendChart:
    """Values that each stand for `step` days, placed in a box of WIDTH by HEIGHT."""

    figure: Figure
    values: Series
    first: date
    last: date
    step: int
    ticks: list[float]

    @property
    def bar(self) -> float:
        return WIDTH * self.step / ((self.last - self.first).days + self.step)

    def x(self, day: date) -> float:
        return round((day - self.first).days / self.step * self.bar, 1)

    def y(self, value: float) -> float:
        return round(HEIGHT * (self.ticks[-1] - value) / (self.ticks[-1] - self.ticks[0]), 1)


def report_of(person: HealthOverview) -> str:
    templates = jinja2.Environment(
        # The frame and the styles are those of every other report.
        loader=jinja2.ChoiceLoader(
            [jinja2.PackageLoader("rci_agent", at) for at in ("health", "bench/pages")]
        ),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    series = {name: person.series(name) for name in person.recorded}
    return templates.get_template("health.html").render(
        person=person,
        figures=FIGURES,
        groups={
            title: charts
            for title, group in GROUPS.items()
            if (
                charts := [
                    _charts(f, series[f.name], person.goals.get(f.name)) for f in group if f.name in series
                ]
            )
        },
        cards=[_card(FIGURES[name], series[name]) for name in MAIN if name in series],
        width=WIDTH,
        height=HEIGHT,
    )


def _card(figure: Figure, series: Series) -> tuple[str, str, str]:
    last = max(series)
    week, before = ([v for day, v in series.items() if (last - day).days // 7 == ago] for ago in (0, 1))
    what = "in" if figure.rule == "trained" else f"mean of {len(week)} of"
    earlier = f"; {figure.shown(figure.of_week(before))} in the 7 before" if before else ""
    return figure.label, figure.shown(figure.of_week(week)), f"{what} the 7 days to {last}{earlier}"


def _charts(figure: Figure, series: Series, goal: float | None) -> tuple[TrendChart, TrendChart]:
    last = max(series)
    first = max(last - timedelta(RECENT_DAYS - 1), min(*series, last - timedelta(13)))
    days = {day: value for day, value in series.items() if day >= first}
    weeks = {week: figure.of_week(values) for week, values in grouped(series, monday).items()}
    return (
        TrendChart(figure, days, first, last, 1, _ticks(figure, days, goal)),
        TrendChart(
            figure, weeks, min(*weeks, max(weeks) - timedelta(49)), max(weeks), 7, _ticks(figure, weeks, goal)
        ),
    )


def _ticks(figure: Figure, series: Series, goal: float | None) -> list[float]:
    """Round numbers that span the values. Bars start at zero, and dots need not."""
    low, high = 0 if figure.adds_up else min(series.values()), max(*series.values(), goal or 0)
    rough = max((high - low) / 4, 10.0 ** -min(figure.digits, 1))
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(size * power for size in (1, 2, 5, 10) if size * power >= rough)
    lowest = math.floor(low / step)
    return [step * n for n in range(lowest, max(math.ceil(high / step), lowest + 1) + 1)]
