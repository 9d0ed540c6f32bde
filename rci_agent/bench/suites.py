"""Turns what the user names (a suite, a task or the path of a page) into tasks."""

import csv
import difflib
import hashlib
import tomllib
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cache, partial
from importlib import import_module
from importlib.resources import files
from pathlib import Path
from typing import Any

from rci_agent.bench.task import Task, Workplace
from rci_agent.browser.miniwob_env import MiniWoBEnv, registered_tasks
from rci_agent.errors import SetupError

Selection = str | Path | Task

# Each is a module in envs/ with a list `TASKS`, whose names start with the module's. Its `PARTS`, if it
# has any, are smaller suites by name.
CODED_SUITES = ("web", "apps", "shell")


@dataclass(frozen=True)
class PageTask(Task):
    """The user's own page."""

    digest: str


def tasks_of(targets: Sequence[Selection], *, raw_view: bool = False) -> list[Task]:
    """In the order given, each task once."""
    tasks: dict[str, Task] = {}
    for target in targets:
        for task in _expand(target, raw_view):
            if definition(tasks.setdefault(task.name, task)) != definition(task):
                raise SetupError(f"two different tasks are both called {task.name}: rename one")
    if not tasks:
        raise SetupError(f"name a task, a page or a suite: {', '.join([*suites(), *CODED_SUITES])}")
    return list(tasks.values())


def definition(task: Task) -> dict[str, Any]:
    """What must stay the same for two episodes of a task to be scored together."""
    page = {"page": task.digest} if isinstance(task, PageTask) else {}
    return {"max_steps": task.max_steps, **page}


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


def suites() -> dict[str, list[str]]:
    """The MiniWoB++ suites."""
    rci54 = [task for task, scores in published().items() if "rci" in scores]
    return {**_catalogue()["suites"], "rci54": rci54, "miniwob": registered_tasks()}


@cache
def published() -> dict[str, dict[str, float]]:
    """Success rates from the papers, by task and then by agent."""
    rows = csv.DictReader(_read("published.csv").splitlines())
    return {row.pop("task"): {who: float(rate) for who, rate in row.items() if rate} for row in rows}


def _expand(target: Selection, raw_view: bool) -> list[Task]:
    if isinstance(target, Task):
        return [target]
    if isinstance(target, Path) or target.lower().endswith((".html", ".htm")):
        return [_page_task(Path(target), raw_view)]
    known = suites()
    if target in known or target in known["miniwob"]:
        return [_miniwob_task(name, raw_view) for name in known.get(target, [target])]
    coded: list[Task] = []
    if (suite := target.partition("-")[0]) in CODED_SUITES:
        if raw_view:
            raise SetupError(f"--view raw is for MiniWoB++ pages, and {target} is not one")
        module = import_module(f"rci_agent.envs.{suite}")
        coded, parts = module.TASKS, getattr(module, "PARTS", {})
        if chosen := parts.get(target) or [task for task in coded if target in (suite, task.name)]:
            return chosen
    names = [*known, *CODED_SUITES, *known["miniwob"], *(task.name for task in coded)]
    near = difflib.get_close_matches(target, names)
    hint = f"did you mean {' or '.join(near)}?" if near else "`rci bench --list miniwob` lists tasks"
    raise SetupError(f"there is no task or suite {target!r}: {hint}")


def is_repeatable(name: str) -> bool:
    """Whether a seed always gives the same views. Those of a served site show its port, for one."""
    return name.partition("-")[0] not in ("web", "apps") and name not in _catalogue()["moving"]


def solving_reward(name: str) -> float:
    """The least raw reward at which a MiniWoB task counts as solved."""
    catalogue = _catalogue()
    return float(catalogue["continuous_solved_from"]) if name in catalogue["continuous"] else 1.0


def _miniwob_task(name: str, raw_view: bool) -> Task:
    catalogue = _catalogue()
    steps = catalogue["steps"].get(name, catalogue["default_steps"])
    return Task(name, steps, partial(_open, name, solving_reward(name), raw_view))


def _page_task(path: Path, raw_view: bool) -> Task:
    try:
        content = digest(path)
    except OSError as error:
        raise SetupError(f"cannot read the page {path}: {error.strerror}") from error
    # A copy of a built-in task must not be set beside that task's published scores.
    taken = path.stem in registered_tasks() or path.stem in published() or path.stem.startswith(".")
    opener = partial(_open, path.resolve(), 1.0, raw_view)
    return PageTask(path.name if taken else path.stem, _catalogue()["default_steps"], opener, content)


def _open(page: str | Path, solved_from: float, raw_view: bool, place: Workplace) -> "closing[MiniWoBEnv]":
    return closing(MiniWoBEnv(place.browser(), page, solved_from=solved_from, raw_view=raw_view))


@cache
def _catalogue() -> dict[str, Any]:
    return tomllib.loads(_read("miniwob.toml"))


def _read(name: str) -> str:
    return files("rci_agent.envs").joinpath(name).read_text(encoding="utf-8-sig")
