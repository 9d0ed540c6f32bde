"""What a job asks for, and the environment that judges it."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random
from typing import Self

from rci_agent.bench.task import Task, Workplace
from rci_agent.browser.live_env import LiveEnv
from rci_agent.instructions.placeholders import fill_text
from rci_agent.runtime.environment import Verdict

from ..web.judging import Puzzle, Stage, TaskSite
from .hosting import Application, Instance

MAX_STEPS = 40  # as in `rci browse`


@dataclass(frozen=True, kw_only=True)
class Assignment(Puzzle):
    app: Instance
    wording: str  # the goal, with `{{NAME}}` for each value
    values: Mapping[str, str]
    expect: str  # what a user would give as `--expect`, or "" if the application shows nothing of the kind


JobMaker = Callable[[Random, Stage], Assignment]


def assign(
    app: Instance,
    wording: str,
    values: Mapping[str, object],
    wanted: object,
    *,
    path: str = "/",
    expect: str = "",
    offer: Sequence[Path] = (),
    happened: Callable[[], object] | None = None,
) -> Assignment:
    """It is solved if `happened` gives `wanted`. By default that is the list of every change to the data."""
    texts = {name: str(value) for name, value in values.items()}
    return Assignment(
        app.url + path,
        fill_text(wording, texts),
        happened or app.changes,
        wanted,
        offer,
        app=app,
        wording=wording,
        values=texts,
        expect=fill_text(expect, texts),
    )


class AppSite(TaskSite):
    """The judge gives the score. Beside it, the page is checked as `rci browse --expect` would check it."""

    _puzzle: Assignment
    unjudged = ""

    @property
    def assignment(self) -> Assignment:
        return self._puzzle

    def begin(self, seed: int) -> str:
        goal, self.unjudged = super().begin(seed), ""
        self.expect("")
        return goal

    def expect(self, check: str) -> None:
        super().expect(check or self.assignment.expect)

    def check(self, answer: str) -> Verdict:
        self._note(LiveEnv.check(self, answer))
        return super().check(answer)

    def reached(self) -> Verdict | None:
        """A user has no judge, so it is asked only if the page says that the goal is reached."""
        if (by_page := super().reached()) is None:
            return None
        self._note(by_page)
        judged = super().check("")
        return judged if judged.passed else None

    def _note(self, by_page: Verdict | None) -> None:
        if by_page and not by_page.passed:
            self.unjudged = "failed"
        else:
            self.unjudged = "verified" if by_page and by_page.proven else "claimed"


@dataclass(frozen=True)
class AppTask(Task):
    application: Application
    maker: JobMaker

    @classmethod
    def of(cls, application: Application, maker: JobMaker) -> Self:
        name = f"apps-{application.name}-{maker.__name__.replace('_', '-')}"
        return cls(name, MAX_STEPS, partial(_open, maker), application, maker)


def _open(maker: JobMaker, place: Workplace) -> closing[AppSite]:
    return closing(AppSite(maker, place))
