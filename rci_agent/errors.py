"""The ways in which work ends early. Each message is one line, written for whoever can act on it."""

from typing import Literal

Status = Literal["verified", "claimed", "failed", "stuck", "over_budget", "declined", "error"]
SOLVED: tuple[Status, ...] = ("verified", "claimed")


class SetupError(Exception):
    """Wrong usage or a missing part. The message names the fix."""


class Fault(Exception):
    """The provider, browser or sandbox broke. It says nothing about the agent."""


class LastingFault(Fault):
    """A fault that every later episode would meet too, such as a bad key or an exhausted quota."""


class ContextOverflow(Fault):
    """The prompt does not fit the model's window."""


# The words of two refusals after which nothing has happened, so that another way may be tried.
COVERED, NO_KEY = "is covered by a layer", "is not a key"


class ActionError(Exception):
    """An instruction is malformed, or the page or shell refused it. The model is told why.

    Args:
        reason: What went wrong, in one line.
        replay: A failed step may still have had effects. This line repeats them in a script without failing.
    """

    def __init__(self, reason: str, *, replay: str | None = None) -> None:
        super().__init__(reason)
        self.replay = replay


class TargetGone(ActionError):
    """The page drew a named target anew between the look and the touch, so nothing was done yet."""


class Stop(Exception):
    """The episode is over, with this status."""

    def __init__(self, status: Status, reason: str = "") -> None:
        super().__init__(reason)
        self.status: Status = status
        self.reason = reason
