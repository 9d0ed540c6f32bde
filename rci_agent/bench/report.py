"""Writes `report.html`: one file, with no script and nothing to fetch."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from importlib.resources import files
from pathlib import Path
from statistics import fmean
from typing import Any

import jinja2

from rci_agent.bench import wording
from rci_agent.bench.conditions import differences
from rci_agent.bench.folder import RunFolder, read_json
from rci_agent.bench.scores import Comparison, Episode, Summary, by_task, compare
from rci_agent.bench.story import Row, as_text, graph_places, story
from rci_agent.bench.suites import published
from rci_agent.errors import SetupError
from rci_agent.runtime.album import screen_in
from rci_agent.runtime.trace import read_trace


@dataclass(frozen=True)
class Rival:
    """The other run, and how this one did against it."""

    folder: RunFolder
    comparison: Comparison
    costs: tuple[float | None, float | None]  # of the shared seeds, each at its own run's prices


@dataclass(frozen=True)
class Report:
    path: Path
    summary: Summary | None = None  # of a benchmark run
    rival: Rival | None = None


def write_report(run_dir: Path | str, other: Path | str | None = None) -> Report:
    """Write `report.html` into a run's folder, and return it as `path`. This is `rci report`.

    Args:
        run_dir: The folder of any run.
        other: A second benchmark run, to be compared with the first seed by seed.
    """
    path = Path(run_dir).resolve()
    if other is None and (path / "trace.jsonl").is_file():
        return Report(_single_run(path))
    folder = RunFolder.read(path)
    summary = folder.summary()
    rival = _rival(folder, RunFolder.read(Path(other).resolve())) if other else None
    page = _render(
        path,
        "bench.html",
        run=folder,
        summary=summary,
        episodes=by_task(folder.episodes.values()),
        published=published(),
        shared=_beside_published(summary),
        errors=Counter(e.reason for e in folder.episodes.values() if not e.scored).most_common(5),
        rival=rival,
        changed=differences(folder.manifest.settings, rival.folder.manifest.settings) if rival else {},
        disputed={*rival.comparison.won, *rival.comparison.lost} if rival else (),
        story_of=_story_of,
    )
    return Report(page, summary, rival)


def _rival(folder: RunFolder, other: RunFolder) -> Rival:
    comparison = compare(folder.episodes, other.episodes)
    if not comparison.tasks:
        raise SetupError(
            "the two runs have no scored seed in common: run the same tasks with the same --seed"
        )
    for task in comparison.tasks:
        if folder.manifest.tasks[task].get("page") != other.manifest.tasks[task].get("page"):
            raise SetupError(
                f"the page of {task} was edited between the two runs, so their seeds do not pair"
            )
    first = folder.prices.of(comparison.first.spent) if folder.prices else None
    second = other.prices.of(comparison.second.spent) if other.prices else None
    return Rival(other, comparison, (first, second))


def _beside_published(summary: Summary) -> dict[str, Any] | None:
    """Means over just the tasks that have all three figures. The published ones are lenient."""
    rows = [
        (score.success_rate_lenient, theirs["rci"], theirs["human"])
        for task, score in summary.tasks.items()
        if score.episodes and {"rci", "human"} <= (theirs := published().get(task, {})).keys()
    ]
    means = zip(("ours", "rci", "human"), map(fmean, zip(*rows, strict=True)), strict=True)
    return {"tasks": len(rows), **dict(means)} if rows else None


def _story_of(folder: RunFolder, episode: Episode) -> Iterator[Row]:
    trace = folder.trace(episode.key)
    if not trace.is_file():
        return iter([Row("note", "Note", "This episode's trace is not in the folder.")])
    return story(read_trace(trace), partial(folder.screen, episode.key))


def _single_run(path: Path) -> Path:
    events = read_trace(path / "trace.jsonl")
    result = read_json(path / "result.json") if (path / "result.json").exists() else {}
    goals = [event["goal"] for event in events if event["type"] == "start" and "node" not in event]
    nodes = result.get("nodes", [])
    return _render(
        path,
        "single.html",
        name=path.name,
        goal=" / ".join(filter(None, goals)) or result.get("goal", ""),
        result=result,
        nodes=nodes,
        places=graph_places(nodes),
        rows=list(story(events, partial(screen_in, path))),
    )


def _render(folder: Path, template: str, **values: Any) -> Path:
    pages = files("rci_agent.bench") / "pages"
    templates = jinja2.Environment(
        loader=jinja2.FunctionLoader(lambda name: (pages / name).read_text(encoding="utf-8")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    figures = (wording.percent, wording.span, wording.dollars, wording.duration, wording.counted, as_text)
    templates.filters |= {figure.__name__: figure for figure in figures} | {"number": "{:,}".format}
    path = folder / "report.html"
    try:
        # Streamed, so that memory does not grow with the run. A model can emit half a surrogate pair.
        with path.open("w", encoding="utf-8", errors="replace") as file:
            file.writelines(templates.get_template(template).generate(values))
    except OSError as error:
        raise SetupError(f"cannot write {path}: {error.strerror}") from error
    return path
