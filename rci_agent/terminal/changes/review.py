"""The richer review of changes that an approver may offer. Without it, `allow` is asked for a yes or a no."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import Protocol, runtime_checkable


@dataclass(frozen=True)
class ProposedChange:
    """One line of the summary. It can stand for many paths, such as those of a renamed folder.

    Attributes:
        line: What happens, such as `modified  setup.py`.
        paths: The paths that it stands for.
        diff: Gives the lines of its whole diff.
        is_folded: It is a cache or git's own records, whose diffs are rarely of interest.
    """

    line: str
    paths: Sequence[str]
    diff: Callable[[], list[str]] = field(repr=False)
    is_folded: bool = False


@dataclass(frozen=True)
class Proposal:
    """The changes that would be applied. Secrets are hidden in it.

    Attributes:
        question: The question in one line, which names the folder.
        changes: The summary's lines, deletions first.
        left_out: The paths that an earlier decision left out, with those that cannot do without them.
        warnings: What the person should know first, such as that the check fails without those paths.
        obstacle: Why these changes cannot be applied unless some are left out, or "".
        can_send_back: Whether someone is there to act on a comment.
    """

    question: str
    changes: Sequence[ProposedChange]
    left_out: Sequence[str] = ()
    warnings: Sequence[str] = ()
    obstacle: str = ""
    can_send_back: bool = False


@dataclass(frozen=True)
class Decision:
    """What to do with a proposal. With nothing set, it is declined.

    Attributes:
        apply: Apply the changes.
        leave_out: Every path that is not to be applied. If this differs from the last decision's, the rest is
            checked and proposed again, unless `apply` is set and nothing speaks against it.
        comment: Apply nothing, and send the work back to the agent with these words.
    """

    apply: bool = False
    leave_out: Collection[str] | None = None
    comment: str = ""


@runtime_checkable
class ChangeReviewer(Protocol):
    """An approver that also has this method is asked through it, and not `allow`, about changes."""

    def review_changes(self, proposal: Proposal) -> Decision:
        """Decide, and perhaps be asked again about what is left.

        Args:
            proposal: What would be applied.
        """
