"""Shows a benchmark run: a narration or a progress bar while it goes, and a table when it ends."""

import json
import shlex
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from statistics import fmean
from typing import Any

import click
from rich import box, progress
from rich.console import Console
from rich.table import Table

from rci_agent.agent import Agent
from rci_agent.bench.folder import RunFolder
from rci_agent.bench.lineup import Lineup
from rci_agent.bench.runner import Watcher, bench
from rci_agent.bench.scores import Comparison, Episode, Key, Score, Summary
from rci_agent.bench.suites import Selection
from rci_agent.bench.wording import counted, dollars, duration, percent, span, spending
from rci_agent.cli.console import Narrator, plain, progress_console
from rci_agent.runtime.trace import Event

NARRATED_UP_TO = 10
SECONDS_BETWEEN_LOG_LINES = 30


class Display(Watcher):
    def __init__(self, console: Console, narrate: bool | None = None) -> None:
        self._console, self._narrate = console, narrate
        self._narrator = Narrator(console)
        self._bar = progress.Progress(
            progress.BarColumn(bar_width=24),
            progress.MofNCompleteColumn(),
            progress.TextColumn("{task.description}"),
            progress.TimeRemainingColumn(),
            progress.TextColumn("left"),
            console=console,
            transient=True,
            refresh_per_second=2,
            speed_estimate_period=1800,  # one episode can take minutes
            disable=not console.is_terminal,
        )
        self._played: Counter[str] = Counter()
        self._solved: Counter[str] = Counter()
        self._errors = 0
        self._logged = time.monotonic()

    def begin(self, folder: RunFolder, workers: int) -> None:
        planned, pending = len(folder.manifest.keys), len(folder.pending())
        if pending < planned:
            self._say(f"Resuming {folder.path}: {planned - pending:,} of {planned:,} episodes are done.")
        for episode in folder.episodes.values():
            self._count(episode)
        if self._narrate is None:
            self._narrate = workers == 1 and pending <= NARRATED_UP_TO
        self._row = self._bar.add_task(self._standing(), total=planned, completed=planned - pending)
        if pending and not self._narrate:
            self._bar.start()

    def event(self, key: Key, event: Event) -> None:
        if not self._narrate:
            if event["type"] == "notice":
                self._say(f"{key[0]}, seed {key[1]}: {event['text']}", "yellow")
            return
        if event["type"] == "start":
            self._console.rule(plain(f"{key[0]}, seed {key[1]}", "bold"), align="left", style="dim")
        self._narrator(event)
        if event["type"] == "end" and event["raw_reward"] is None and event["status"] != "error":
            self._narrator.say("Reward", f"0 ({event['status']}: {event['reason']})", "bold red")

    def finished(self, episode: Episode) -> None:
        self._count(episode)
        self._errors += not episode.scored
        self._bar.update(self._row, advance=1, description=self._standing())
        # A log file cannot redraw a bar, so it gets a line now and then.
        due = time.monotonic() - self._logged > SECONDS_BETWEEN_LOG_LINES
        if due and self._bar.disable and not self._narrate:
            self._logged, row = time.monotonic(), self._bar.tasks[0]
            left = f", {duration(row.time_remaining)} left" if row.time_remaining else ""
            self._say(f"{row.completed}/{row.total} {row.description}{left}")

    def close(self) -> None:
        if self._bar.live.is_started:
            self._bar.stop()

    def _count(self, episode: Episode) -> None:
        if episode.scored:
            self._played[episode.task] += 1
            self._solved[episode.task] += episode.strict

    def _standing(self) -> str:
        rates = [self._solved[task] / played for task, played in self._played.items()]
        errors = f", {counted(self._errors, 'error')}" if self._errors else ""
        return f"strict {percent(fmean(rates) if rates else None)}{errors}"

    def _say(self, text: str, style: str = "") -> None:
        self._console.print(plain(text, style), soft_wrap=True)


def watched_bench(
    targets: Sequence[Selection], agent: Agent, *, narrate: bool | None = None, **options: Any
) -> Summary:
    with closing(Display(progress_console(), narrate)) as display:
        return bench(targets, agent, watcher=display, **options)


def run_and_show(targets: Sequence[Selection], agent: Agent, *, as_json: bool, **options: Any) -> int:
    """`bench` with these options, as the command line shows it. Returns the exit code."""
    summary = watched_bench(targets, agent, **options)
    if as_json:
        click.echo(json.dumps(summary.to_json()))
    elif summary.episodes:
        show_summary(summary)
        _say(f"See every step with: rci report {shlex.quote(summary.run_dir)}", "dim")
    return exit_code(summary)


def exit_code(summary: Summary) -> int:
    """It also says why a run is incomplete."""
    if summary.stopped or summary.errors:
        why = f"stopped: {summary.stopped}" if summary.stopped else _errors(summary)
        line = f"rci: {' '.join(why.split())} (the same command resumes {summary.run_dir})"
        progress_console().print(plain(line), soft_wrap=True)
    return 3 if summary.errors else 0


def _errors(summary: Summary) -> str:
    episodes = RunFolder.read(Path(summary.run_dir)).episodes.values()
    reason, _ = Counter(episode.reason for episode in episodes if not episode.scored).most_common(1)[0]
    return f"{counted(summary.errors, 'episode')} left in error: {reason}"


def show_summary(summary: Summary) -> None:
    def cells(score: Score) -> list[str]:
        rates = [percent(score.success_rate), percent(score.success_rate_lenient)]
        errors = [str(score.errors)] if summary.errors else []
        return [str(score.episodes), *errors, *rates, f"{score.spent.model_calls:,}", duration(score.seconds)]

    if summary.label:
        _say(f"Played by {summary.label}. This is not the agent's score.", "bold yellow")
    table = _table("Episodes", *(["Errors"] if summary.errors else []), "Strict", "Lenient", "Calls", "Time")
    for name, score in summary.tasks.items():
        table.add_row(plain(name), *cells(score))
    table.add_section()
    table.add_row("All", *cells(summary), style="bold")
    Console(highlight=False).print(table)
    _say(f"95% intervals: strict {span(summary.interval)}, lenient {span(summary.interval_lenient)}")
    for status, counts in summary.unjudged.items():
        _say(f"By the page alone, {status}: {counts['solved']} solved and {counts['unsolved']} unsolved.")
    if summary.failures:
        _say("Failures: " + ", ".join(f"{count} {kind}" for kind, count in summary.failures.items()))
    _say(f"Spent: {spending(summary.spent)}{_price(summary.cost)}")
    if summary.unscored.model_calls:
        _say(f"On unscored attempts: {spending(summary.unscored)}{_price(summary.cost_unscored)}")
    if summary.unfinished:
        _say(f"Incomplete: {counted(summary.unfinished, 'episode')} not yet played.", "yellow")


def show_comparison(comparison: Comparison, costs: Sequence[float | None], labels: Sequence[str]) -> None:
    table = _table("Seeds", "This run", "Other run", "Won", "Lost")
    differing = {name: pair for name, pair in comparison.tasks.items() if pair.won or pair.lost}
    for name, pair in [*differing.items(), ("All shared tasks", comparison)]:
        rates = percent(pair.first.success_rate), percent(pair.second.success_rate)
        table.add_row(plain(name), str(pair.first.episodes), *rates, str(len(pair.won)), str(len(pair.lost)))
    Console(highlight=False).print(table)
    _say(f"Exact paired test (McNemar): p = {comparison.p_value:.3g}")
    scores = comparison.first, comparison.second
    for who, score, cost, label in zip(("This run", "Other run"), scores, costs, labels, strict=True):
        played = f" (played by {label}, not the agent)" if label else ""
        _say(f"{who}{played}: {spending(score.spent)}{_price(cost)}")


def show_lineup(lineup: Lineup) -> None:
    table = _table("Strict", "95% interval", "Won", "Lost", "p", "Calls", first="Run")
    for number, entrant in enumerate(lineup.entrants):
        pair, score = entrant.against_first, entrant.against_first.first
        versus = [str(len(pair.won)), str(len(pair.lost)), f"{pair.p_value:.3g}"] if number else [""] * 3
        rates = percent(score.success_rate), span(score.interval)
        table.add_row(plain(entrant.name), *rates, *versus, f"{score.spent.model_calls:,}")
    _say(f"{lineup.title}, on the {counted(score.episodes, 'seed')} that all of them scored", "bold")
    Console(highlight=False).print(table)
    for label in sorted({entrant.folder.manifest.settings["label"] for entrant in lineup.entrants} - {""}):
        _say(f"What {label} played is not the agent's score.", "bold yellow")


def _table(*headers: str, first: str = "Task") -> Table:
    table = Table(box=box.HORIZONTALS)
    table.add_column(first, overflow="fold")
    for header in headers:
        table.add_column(header, justify="right")
    return table


def _price(cost: float | None) -> str:
    return "" if cost is None else f"; cost {dollars(cost)}"


def _say(text: str, style: str = "") -> None:
    Console(highlight=False, soft_wrap=True).print(plain(text, style))
