"""How the person stays in charge. Code decides what to ask; an approver answers."""

from dataclasses import dataclass
from typing import Literal, Protocol, runtime_checkable


@dataclass(frozen=True)
class Question:
    """What an approver is asked. Secrets are hidden in it.

    Attributes:
        kind: `step` is an ordinary step, `risk` one that may be hard to take back, `site` a site that was not
            allowed, `apply` a set of changes to a folder, `time` another slice of the time budget, and
            `rows` the rest of the rows of `each`, which may then do what the first was allowed to.
            `send` is health information for a model on another machine, with all of its text as the detail.
        summary: The instruction, or the question in one line.
        detail: What the step would touch and why it is risky, the address, or the preview of the changes.
        control: For a step, a text that is the same for every use of its control, or "". An approver can keep
            it, to allow that control for the rest of the run.
    """

    kind: Literal["step", "risk", "site", "apply", "time", "rows", "send"]
    summary: str
    detail: str = ""
    control: str = ""


@dataclass(frozen=True)
class Review:
    """A plan as the person left it.

    Attributes:
        plan: The plan, as it was or edited.
        comment: If there is one, the plan goes back to the model with it for another revision.
    """

    plan: str
    comment: str = ""


@runtime_checkable
class Approver(Protocol):
    """Any object with these two methods. It may be called from another thread."""

    def allow(self, question: Question) -> bool:
        """Whether to go ahead.

        Args:
            question: What is about to happen.
        """

    def review(self, plan: str) -> Review | None:
        """`Review(plan)` approves a plan, and None declines it.

        Args:
            plan: The model's plan, after its own critique.
        """


@runtime_checkable
class Respondent(Protocol):
    """An approver that also has this method can be asked questions by the agent."""

    def answer(self, question: str) -> str | None:
        """The person's answer, or None if there is none.

        Args:
            question: What the agent wants to know, or wants the person to do in the browser.
        """


@dataclass(frozen=True)
class Unattended:
    """The approver for when nobody is there to ask. It approves every plan and every ordinary step.

    Attributes:
        yes: Also approve risky steps and changes to a folder. It never allows another site or more time.
    """

    yes: bool = False

    def allow(self, question: Question) -> bool:
        return question.kind in ("step", "rows") or (self.yes and question.kind in ("risk", "apply"))

    def review(self, plan: str) -> Review | None:
        return Review(plan)
