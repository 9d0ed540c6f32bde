"""`rci bench --ablations`: the method `paper` whole and without each of its stages, in one report."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from rci_agent.agent import Agent
from rci_agent.bench.folder import RunFolder
from rci_agent.bench.report import write_report
from rci_agent.cli.console import plain, progress_console
from rci_agent.cli.scoreboard import exit_code, show_lineup, watched_bench
from rci_agent.errors import SetupError

ABLATIONS: dict[str, dict[str, Any]] = {
    "1-whole": {},
    "2-no-critique": {"critique_rounds": 0},
    "3-no-task-grounding": {"task_grounding": False},
    "4-no-state-grounding": {"state_grounding": False},
    "5-no-agent-grounding": {"agent_grounding": False},
}


def run_ablations(
    targets: Sequence[str],
    agent: Agent,
    *,
    out: Path | None,
    as_json: bool,
    max_tokens: int | None,
    **options: Any,
) -> int:
    """Returns the exit code."""
    if out is None:
        raise SetupError("--ablations needs --out, a folder that will hold the five runs")
    if (out / "run.json").exists():
        raise SetupError(f"{out} holds a single run: choose another --out")
    summaries, code = {}, 0
    for name, change in ABLATIONS.items():
        progress_console().print(plain(f"Playing {out / name}", "bold"), soft_wrap=True)
        ablated = replace(agent, method="paper", switches=replace(agent.switches, **change))
        elsewhere = sum(_tokens_in(out / other) for other in ABLATIONS if other != name)
        cap = None if max_tokens is None else max(0, max_tokens - elsewhere)
        summary = watched_bench(targets, ablated, out=out / name, max_tokens=cap, **options)
        summaries[name], code = summary.to_json(), max(code, exit_code(summary))
        if summary.stopped or not summary.episodes:
            break
    else:
        report = write_report(out)
        assert report.lineup
        if not as_json:
            show_lineup(report.lineup)
        click.echo(report.path, err=as_json)
    if as_json:
        click.echo(json.dumps(summaries))
    return code


def _tokens_in(path: Path) -> int:
    return RunFolder.read(path).tokens_spent() if (path / "run.json").exists() else 0
