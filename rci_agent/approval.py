"""How the person stays in charge. Code decides what to ask; an approver answers."""

from dataclasses import dataclass
from typing import Literal, Protocol


@dataclass(frozen=True)
class Question:
    """`step` is any step, `risk` one that may be hard to take back, `site` a site that was not allowed,
    `apply` a set of changes to a folder, and `time` another slice of the time budget."""

    kind: Literal["step", "risk", "site", "apply", "time"]
    summary: str
    detail: str = ""


@dataclass(frozen=True)
class Review:
    """The plan as the person left it. With a comment, it goes back for another revision."""

    plan: str
    comment: str = ""


class Approver(Protocol):
    def allow(self, question: Question) -> bool: ...

    def review(self, plan: str) -> Review | None:
        """None declines the plan."""


@dataclass(frozen=True)
class Unattended:
    """Nobody is there to ask. `yes` approves risky steps and changes, but never widens a limit."""

    yes: bool = False

    def allow(self, question: Question) -> bool:
        return question.kind == "step" or (self.yes and question.kind in ("risk", "apply"))

    def review(self, plan: str) -> Review | None:
        return Review(plan)
