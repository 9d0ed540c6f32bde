"""Plays one episode after another, and turns whatever breaks in one into that episode's error."""

import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

from rci_agent.agent import Agent
from rci_agent.agent.mind import Mind
from rci_agent.approval import Unattended
from rci_agent.bench.task import DoublyChecked, Task
from rci_agent.bench.workshop import Workshop
from rci_agent.errors import Fault, LastingFault, SetupError
from rci_agent.models.base import Model, Reply, Request
from rci_agent.models.templates import Templates, templates_of
from rci_agent.runtime.album import Album, Screenshots
from rci_agent.runtime.environment import Environment
from rci_agent.runtime.operator import Operator
from rci_agent.runtime.result import Result
from rci_agent.runtime.run import Run
from rci_agent.runtime.trace import Trace
from rci_agent.tools import Tool


class Halted(Exception):
    """The run is stopping. The episode is left unfinished, which is not the same as failed."""


@dataclass(frozen=True)
class Played:
    result: Result
    screens: dict[int, bytes] = field(default_factory=dict)  # by the number of steps before each
    crashed: bool = False  # the browser or the worker died, so another try is worth making
    browser_version: str = ""
    unjudged: str = ""


@dataclass(frozen=True)
class Gated:
    """A model that is asked only while the run may go on."""

    model: Model
    check: Callable[[], None]  # raises `Halted`

    @property
    def templates(self) -> Templates:
        return templates_of(self.model)

    @property
    def blind(self) -> bool:
        return getattr(self.model, "blind", False)

    @property
    def stepwise(self) -> object:
        return getattr(self.model, "stepwise", None)

    def complete(self, request: Request) -> Reply:
        self.check()
        return self.model.complete(request)

    def close(self) -> None:
        """The model is not ours to close."""


class Worker(Protocol):
    def play(self, task: Task, seed: int, model: Gated, trace: Trace) -> Played: ...

    def close(self) -> None: ...


class LocalWorker:
    def __init__(self, agent: Agent, screenshots: Screenshots, headed: bool = False) -> None:
        self._agent, self._screenshots, self._workshop = agent, screenshots, Workshop(headed)

    def play(self, task: Task, seed: int, model: Model, trace: Trace) -> Played:
        screens: dict[int, bytes] = {}
        unjudged = ""
        try:
            with self._workshop.open(task) as env:
                result = self._attempt(env, task, seed, model, trace, screens)
                unjudged = env.unjudged if isinstance(env, DoublyChecked) else ""
        except (Halted, SetupError):
            raise
        except Exception as error:  # not even a bug in one task may end a long run
            reason = str(error) if isinstance(error, Fault) else f"{type(error).__name__}: {error}"
            result = Result("error", reason, lasting_fault=isinstance(error, LastingFault))
            trace.write("end", **result.to_json(), traceback=traceback.format_exc())
        version = self._workshop.browser_version
        crashed = result.status == "error" and self._workshop.drop_dead_browser()
        return Played(result, screens, crashed, version, unjudged)

    def close(self) -> None:
        self._workshop.close()

    @cached_property
    def _tools(self) -> dict[str, Tool]:
        # No expert models: a score must not depend on which extras happen to be installed.
        return self._agent.toolbox(with_experts=False)

    def _attempt(
        self, env: Environment, task: Task, seed: int, model: Model, trace: Trace, screens: dict[int, bytes]
    ) -> Result:
        if env.place == "browser":
            self._agent.load_ahead(model)
        run = Run(Unattended(yes=True), self._agent.budget(task.max_steps), trace)
        operator = Operator(env, run, seed=seed)
        operator.album = Album(self._screenshots, screens.__setitem__)
        return Mind(self._agent.work(), model, self._tools).work_on(operator)
