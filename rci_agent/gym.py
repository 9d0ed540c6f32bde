"""Importing this registers every task with Gymnasium, such as `rci/click-button-v0` (docs/research.md)."""

from pathlib import Path

import gymnasium

from rci_agent.bench.gym_env import TaskEnv
from rci_agent.bench.suites import CODED_SUITES, Selection, is_repeatable, tasks_of
from rci_agent.bench.task import Task

__all__ = ["TaskEnv", "register"]


def register(target: Task | Path | str) -> str:
    """Register a task of your own, and return its id.

    Args:
        target: A `Task`, or the path of a page that is written against MiniWoB's `core.js`.
    """
    own = target if isinstance(target, Task) else Path(target).resolve()
    return _register(tasks_of([own])[0], own)


def _register(task: Task, selection: Selection) -> str:
    name = f"rci/{'-'.join(task.name.split())}-v0"
    gymnasium.register(
        name,
        entry_point=f"{__name__}:TaskEnv",
        max_episode_steps=task.max_steps,
        nondeterministic=not is_repeatable(task.name),
        kwargs={"task": selection},
    )
    return name


for _task in tasks_of(["miniwob", *CODED_SUITES]):
    _register(_task, _task.name)
