"""What the runner needs to know about a task, whichever suite it comes from."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, runtime_checkable

from rci_agent.browser.chrome.launch import Browser
from rci_agent.runtime.environment import Environment


@dataclass(frozen=True)
class Workplace:
    """What a task is given to set itself up with.

    Attributes:
        folder: An empty folder, which is removed after the episode.
        browser: Gives the worker's browser, which is started on first use.
    """

    folder: Path
    browser: Callable[[], Browser]


@dataclass(frozen=True)
class Task:
    """A benchmark task of your own.

    Its environment's `begin(seed)` gives the goal, and its verdict the reward.

    Attributes:
        name: What it is called in the scores and the folder.
        max_steps: The step budget of an episode.
        open: Gives a context manager with the environment, for each episode.
    """

    name: str
    max_steps: int
    open: Callable[[Workplace], AbstractContextManager[Environment]]


@runtime_checkable
class DoublyChecked(Protocol):
    """An environment that also checks a claim of success as a user's run would, with no judge to ask."""

    unjudged: str  # "verified", "claimed" or "failed" by that check, or "" if success was never claimed
