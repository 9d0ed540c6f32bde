"""Gives the agent a suite's explicit goals, or proves them with their solutions. See README.md."""

import argparse
import json
import sys
from contextlib import ExitStack, closing
from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

from rci_agent.api import ActionError, Agent, Fault, SetupError
from rci_agent.models.connect import connect
from rci_agent.storage import write_whole

from .applications import HostedApplication
from .episodes import Outcome, prove, pursue, totals
from .stand import Stand, stands
from .suite import Goal, select

FORMAT = 1
MODEL_TIMEOUT_S = 120
TOTALS = (
    "solved {solved} of {possible}, refused {refused} of {impossible} impossible, falsely done "
    "{falsely_done} of {goals}, median {median_seconds} s, longest lost {longest_lost_seconds} s"
)


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m explicit", description=__doc__)
    parser.add_argument("suite", help="practice or heldout")
    parser.add_argument("names", nargs="*", metavar="LIBRARY[/PAGE|:N]")
    parser.add_argument("--solutions", action="store_true", help="play each goal's solution, with no model")
    parser.add_argument("--model", default="embedded")
    parser.add_argument("--base-url")
    parser.add_argument("--max-seconds", type=float, default=120, help="for one goal")
    parser.add_argument("--out", type=Path, help="keeps outcomes and traces; a run in it is resumed")
    parser.add_argument("--missed", action="store_true", help="run again the goals that --out has as missed")
    parser.add_argument("--data", metavar="APPLICATION", help="only print an application's starting data")
    options = parser.parse_intermixed_args()
    if not options.out and (options.missed or not (options.solutions or options.data)):
        parser.error("give a folder with --out")
    return options


def folder_of(goal: Goal, out: Path) -> Path:
    return out / goal.folder.name / str(goal.number)


def kept_outcomes(goals: list[Goal], out: Path, player: str) -> dict[str, Outcome]:
    """Those of goals whose words have not changed since."""
    outcomes = {}
    for goal in goals:
        if (file := folder_of(goal, out) / "outcome.json").exists():
            kept = json.loads(file.read_text())
            if (kept.pop("format"), kept.pop("player")) != (FORMAT, player):
                raise SetupError(f"{out} holds a run of another player or format: give a new --out")
            if kept["goal"] == goal.goal:
                outcomes[goal.name] = Outcome(**kept)
    return outcomes


def play(goal: Goal, stand: Stand, agent: Agent | None) -> Outcome:
    try:
        return pursue(goal, stand, agent) if agent else prove(goal, stand)
    except (Fault, ActionError) as error:
        return Outcome(goal.name, goal.goal, goal.impossible, "error", 0, str(error), ["it was not judged"])


def print_data(application: str) -> None:
    with TemporaryDirectory() as folder, ExitStack() as cleanup:
        print(HostedApplication(application, Path(folder), cleanup).describe())


def run(options: argparse.Namespace) -> int:
    if options.data:
        print_data(options.data)
        return 0
    goals, out = select(options.suite, options.names), options.out
    player = "solutions" if options.solutions else options.model
    outcomes = kept_outcomes(goals, out, player) if out else {}
    if options.missed:
        due = [goal for goal in goals if goal.name in outcomes and not outcomes[goal.name].right]
    else:
        due = [goal for goal in goals if goal.name not in outcomes]
    with ExitStack() as cleanup:
        agent = None
        if due and not options.solutions:
            model = cleanup.enter_context(closing(connect(options.model, options.base_url, MODEL_TIMEOUT_S)))
            agent = Agent(model, max_seconds=options.max_seconds)
        for goal, stand in cleanup.enter_context(closing(stands(due))):
            outcomes[goal.name] = outcome = play(goal, stand, agent)
            print(outcome, flush=True)
            if out:
                stand.save_trace(folder := folder_of(goal, out))
                kept = {"format": FORMAT, "player": player, **asdict(outcome)}
                write_whole(folder / "outcome.json", json.dumps(kept, indent=2) + "\n")
            if outcome.status == "error":
                stand.close_browser()
    if not outcomes:
        raise SetupError(f"{out} holds no outcome of these goals")
    report([outcomes[goal.name] for goal in goals if goal.name in outcomes], player, out)
    return int(options.solutions and not all(outcome.right for outcome in outcomes.values()))


def report(outcomes: list[Outcome], player: str, out: Path | None) -> None:
    by_library = groupby(outcomes, lambda outcome: outcome.name.partition(":")[0])
    libraries, whole = {library: totals(list(its)) for library, its in by_library}, totals(outcomes)
    print()
    for name, figures in [*(libraries.items() if len(libraries) > 1 else ()), ("all", whole)]:
        print(f"{name:16} {TOTALS.format(**figures)}")
    if out:
        missed = [outcome.name for outcome in outcomes if not outcome.right]
        summary = {"format": FORMAT, "player": player, **whole, "libraries": libraries, "missed": missed}
        write_whole(out / "summary.json", json.dumps(summary, indent=2) + "\n")


if __name__ == "__main__":
    try:
        sys.exit(run(arguments()))
    except (SetupError, Fault) as error:
        sys.exit(str(error))
