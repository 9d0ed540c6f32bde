"""Measures whether a model's critique does work: `python benchmarks/critique.py rci54 --episodes 5`.

Each page gets the teacher's plan as its draft, and then a flawed copy of it. Critique and revision are the
model's. Plans are judged word for word against the teacher's, so this suits a model that was tuned on the
teachers' wording: a right plan in other words counts as wrong.
"""

import json
import re
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass
from pathlib import Path
from random import Random
from typing import Any

import click
from demonstrations.episode import FIRST_TRAINING_SEED
from demonstrations.flaws import Flaw, flaw_in, plan_of
from teachers import LESSONS, Teacher

from rci_agent.agent import Agent
from rci_agent.agent.methods.planning import draft, improve
from rci_agent.agent.mind import Mind
from rci_agent.agent.pursuit import Pursuit
from rci_agent.agent.replies import finds_problem, plan_steps
from rci_agent.approval import Unattended
from rci_agent.bench.suites import tasks_of
from rci_agent.bench.task import Task, Workplace
from rci_agent.bench.wording import percent
from rci_agent.browser.chrome.launch import Browser
from rci_agent.cli.options import POSITIVE, model_options
from rci_agent.errors import Fault, SetupError
from rci_agent.models.base import Model, Reply, Request
from rci_agent.models.templates import templates_of
from rci_agent.runtime.operator import Operator
from rci_agent.runtime.run import Run
from rci_agent.runtime.trace import Event, Trace

FORMAT = 1
FIRST_DEVELOPMENT_SEED = 1000


@dataclass(frozen=True)
class Trial:
    task: str
    seed: int
    flaw: str  # its kind, or "" for a sound draft
    draft: str
    critique: str
    final: str
    objected: bool
    named: bool
    right: bool  # whether the final plan is the teacher's


class Planter:
    """Writes the draft itself, and leaves every other reply to the model."""

    def __init__(self, model: Model, task: str, seed: int, flawed: bool) -> None:
        self._model, self._teacher, self._flawed = model, Teacher(task), flawed
        self._random = Random(f"{task} {seed}")
        self.templates = templates_of(model)
        self.flaw: Flaw | None = None
        self.sound = self.draft = self.critique = self.final = ""

    def hear(self, event: Event) -> None:
        self._teacher.hear(event)
        if event["type"] == "start":
            (self.sound,) = self._teacher.turns("plan")
            if self._flawed:
                self.flaw = flaw_in(plan_steps(self.sound), event["goal"], self._teacher.page, self._random)
            self.draft = plan_of(self.flaw.steps) if self.flaw else self.sound
        elif event["type"] == "call" and event["stage"] == "critique":
            self.critique = event["reply"]

    def complete(self, request: Request) -> Reply:
        return Reply(self.draft) if request.stage == "plan" else self._model.complete(request)

    def plan(self, pursuit: Pursuit) -> None:
        """The start of the method `rci`, up to its first step."""
        if self.flaw or not self._flawed:
            self.final, _ = improve(pursuit, draft(pursuit))

    def close(self) -> None:
        """The model is not ours to close."""


def names(critique: str, flaw: Flaw) -> bool:
    """It must object, and mention the right value, or the step that is lost or out of place."""
    return finds_problem(critique) and bool(re.search(rf"(?<!\w){re.escape(flaw.subject)}(?!\w)", critique))


def trials(tasks: Sequence[Task], seeds: range, model: Model, place: Workplace) -> Iterator[Trial]:
    for task in tasks:
        for seed in seeds:
            for flawed in (False, True):
                planter = Planter(model, task.name, seed, flawed)
                with task.open(place) as env:
                    result = Mind(planter.plan, planter).work_on(
                        Operator(
                            env,
                            Run(
                                Unattended(yes=True),
                                Agent().budget(),
                                Trace(place.folder / "trace.jsonl", planter.hear),
                            ),
                            seed=seed,
                        )
                    )
                if result.status == "error":
                    raise Fault(f"{task.name}, seed {seed}: {result.reason}")
                if planter.final:
                    yield _judged(task.name, seed, planter)


def _judged(task: str, seed: int, planter: Planter) -> Trial:
    flaw, critique = planter.flaw, planter.critique
    return Trial(
        task,
        seed,
        flaw.kind if flaw else "",
        planter.draft,
        critique,
        planter.final,
        objected=finds_problem(critique),
        named=flaw is not None and names(critique, flaw),
        right=plan_steps(planter.final) == plan_steps(planter.sound),
    )


def _share(hits: list[bool]) -> float | None:
    return sum(hits) / len(hits) if hits else None


def _mending(flawed: list[Trial]) -> dict[str, Any]:
    return {
        "drafts": len(flawed),
        "named": _share([trial.named for trial in flawed]),
        "mended": _share([trial.right for trial in flawed]),
        "named_and_mended": _share([trial.named and trial.right for trial in flawed]),
    }


def figures(tried: list[Trial]) -> dict[str, Any]:
    sound = [trial for trial in tried if not trial.flaw]
    kinds = sorted({trial.flaw for trial in tried} - {""})
    return {
        "flawed": _mending([trial for trial in tried if trial.flaw]),
        "by_flaw": {kind: _mending([trial for trial in tried if trial.flaw == kind]) for kind in kinds},
        "sound": {
            "drafts": len(sound),
            "objected": _share([trial.objected for trial in sound]),
            "made_worse": _share([not trial.right for trial in sound]),
        },
    }


@click.command(context_settings={"show_default": True}, help=__doc__)
@click.argument("targets", metavar="TARGET...", nargs=-1, required=True)
@click.option("--episodes", type=POSITIVE, default=1, help="Pages of each task.")
@click.option("--seed", type=click.IntRange(min=0), default=FIRST_DEVELOPMENT_SEED, help="The first seed.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object, with every trial.")
@model_options
def main(targets: tuple[str, ...], episodes: int, seed: int, as_json: bool, **settings: Any) -> None:
    agent = Agent(**settings | {"model": settings["model"] or "embedded"})
    try:
        if seed + episodes > FIRST_TRAINING_SEED:
            raise SetupError(f"seeds from {FIRST_TRAINING_SEED} up are for training: choose lower ones")
        tasks = tasks_of(targets)
        if untaught := [task.name for task in tasks if task.name not in LESSONS]:
            raise SetupError(f"there is no teacher for {', '.join(untaught)}")
        with (
            agent.connected() as model,
            closing(Browser()) as browser,
            tempfile.TemporaryDirectory() as folder,
        ):
            place = Workplace(Path(folder), lambda: browser)
            tried = list(trials(tasks, range(seed, seed + episodes), model, place))
    except (SetupError, Fault) as error:
        click.echo(f"critique: {error}", err=True)
        sys.exit(2)
    found = figures(tried)
    if as_json:
        run = {"format": FORMAT, "model": agent.model, "adapter": agent.adapter, "seed": seed}
        click.echo(json.dumps({**run, **found, "trials": [asdict(trial) for trial in tried]}))
        return
    for name, row in {"flawed": found["flawed"], **found["by_flaw"], "sound": found["sound"]}.items():
        shares = (
            f"{key.replace('_', ' ')} {percent(share)}" for key, share in row.items() if key != "drafts"
        )
        click.echo(f"{name}: {row['drafts']} drafts, {', '.join(shares)}")


if __name__ == "__main__":
    main()
