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
from rci_agent.bench.folder import RunFolder, read_json
from rci_agent.bench.lineup import Entrant, Lineup, lineup_of, title_of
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
    summary: Summary | None = None  # of a benchmark run, or of the first of several
    rival: Rival | None = None  # if there are just two
    lineup: Lineup | None = None  # if there are two or more


def write_report(run_dir: Path | str, other: Path | str | None = None, *more: Path | str) -> Report:
    """Write `report.html` into the first folder, and return it as `path`. This is `rci report`.

    Args:
        run_dir: The folder of any run, or a folder of benchmark runs.
        other: A second benchmark run, to be compared with the first seed by seed.
        more: Any number of further ones.
    """
    path, *others = (Path(each).resolve() for each in (run_dir, other, *more) if each is not None)
    if not others and (path / "trace.jsonl").is_file():
        return Report(_single_run(path))
    folders = [RunFolder.read(run) for each in (path, *others) for run in _runs_in(each)]
    folder, summary = folders[0], folders[0].summary()
    lineup = lineup_of(folders) if folders[1:] else None
    rival = _rival(*lineup.entrants) if lineup and len(folders) == 2 else None
    page = _render(
        path,
        "bench.html",
        run=folder,
        summary=summary,
        episodes=by_task(folder.episodes.values()),
        published=published(),
        shared=_beside_published(summary),
        errors=Counter(e.reason for e in folder.episodes.values() if not e.scored).most_common(5),
        lineup=lineup,
        rival=rival,
        disputed={*rival.comparison.won, *rival.comparison.lost} if rival else (),
        story_of=_story_of,
        title_of=title_of,
    )
    return Report(page, summary, rival, lineup)


def _runs_in(path: Path) -> list[Path]:
    inner = [] if (path / "run.json").exists() else sorted(path.glob("*/run.json"))
    return [manifest.parent for manifest in inner] or [path]


def _rival(first: Entrant, other: Entrant) -> Rival:
    return Rival(
        other.folder, compare(first.folder.episodes, other.folder.episodes), (first.cost, other.cost)
    )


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
