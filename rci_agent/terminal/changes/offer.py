"""Offers changes to the approver, and applies those that it takes."""

import shlex
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal

from rci_agent.approval import Question
from rci_agent.runtime.environment import Verdict
from rci_agent.runtime.run import Run
from rci_agent.terminal.changes import preview
from rci_agent.terminal.changes.apply import apply
from rci_agent.terminal.changes.change import Change
from rci_agent.terminal.changes.move_plan import Conflict, HalfDone
from rci_agent.terminal.changes.pending import CHANGED_MEANWHILE, Pending
from rci_agent.terminal.changes.review import ChangeReviewer, Decision, Proposal, ProposedChange


@dataclass(frozen=True)
class Applied:
    """What came of `apply`. It is true if it is `ok`.

    Attributes:
        status: `applied`, also when there was nothing to apply. `declined` if the approver said no, and
            `failed` if the changes could not be applied. In both cases the folder is as it was, unless
            `half_done` is set.
        report: Why nothing was applied, or what was held back or left out.
        changed_files: The paths that were changed in the real folder.
        held_back: Git hooks and configuration, and files outside the folder, that were kept and not applied.
        left_out: The paths that the approver left out. They are kept in the run's folder too.
        comment: The words with which the approver sent the work back.
        check_fails: The check passed on all of the changes, but fails on the part that was applied.
        half_done: Applying failed, and so did taking it back. `undo` finishes that.
    """

    status: Literal["applied", "declined", "failed"]
    report: str = ""
    changed_files: list[str] = field(default_factory=list)
    held_back: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    comment: str = ""
    check_fails: bool = False
    half_done: bool = False

    @property
    def ok(self) -> bool:
        return self.status == "applied"

    def __bool__(self) -> bool:
        return self.ok


@dataclass
class Offer:
    """After `make`, `pending` says what the approver left out."""

    run: Run
    pending: Pending
    obstacle: str = ""  # why nothing may be applied
    doubt: str = ""  # why nothing may be applied unless someone has looked at it
    judge: Callable[[Sequence[Change]], Verdict | None] = lambda changes: None  # runs the check on a part
    can_send_back: bool = False
    kept_in: str = ""  # where in the run's folder the changes were kept, if they were
    made_in: str = ""  # the session's own folder, within the run's
    note: str = ""  # what else the person should know
    is_whole: bool = True  # all of the changes together give what the check has seen
    _verdict: Verdict | None = None

    def make(self) -> Applied:
        unattended = bool(getattr(self.run.approver, "yes", False)) or self.run.consent.applies
        reviewer = (
            self.run.approver if isinstance(self.run.approver, ChangeReviewer) and not unattended else None
        )
        doubts = [self.doubt, "" if self.pending.may_leave_folder else self._reach()]
        if unattended and (doubt := "; ".join(filter(None, doubts))):
            self.obstacle = self.obstacle or f"{doubt}, so it takes a person to approve the changes"
        obstacle = self.obstacle or ("" if reviewer else self.pending.obstacle)
        asking = bool(self.pending.wanted) and not obstacle
        self.run.record(
            "changes", folder=str(self.pending.folder.root), preview=self.pending.brief, asking=asking
        )
        if self.note and unattended:
            self.run.record("notice", text=self.note)
        if obstacle:
            return self._failed(obstacle)
        self._judge_the_part()
        decision = Decision(apply=True) if not asking else self._review(reviewer) if reviewer else self._ask()
        if decision.comment:
            return Applied("declined", "the work was sent back", comment=decision.comment)
        if self.pending.obstacle:
            return self._failed(self.pending.obstacle)
        if not decision.apply:
            return Applied("declined", "applying had no approval or --yes")
        return self._write()

    def _ask(self) -> Decision:
        detail = "\n".join([self.pending.brief, *(f"Note that {warning}" for warning in self._warnings())])
        return Decision(self.run.allows(Question("apply", self._question(), detail)))

    def _review(self, reviewer: ChangeReviewer) -> Decision:
        while True:
            with self.run.budget.paused():
                decision = reviewer.review_changes(self._proposal())
            if decision.comment or decision.leave_out is None:
                return decision
            named = {path.rstrip("/") for path in decision.leave_out}
            unwanted = frozenset(c.path for c in self.pending.all if self.pending.redact(c.path) in named)
            if unknown := sorted(named - set(map(self.pending.redact, unwanted))):
                raise ValueError(f"{unknown[0]!r} cannot be left out, since it is none of the changed paths")
            if unwanted == self.pending.unwanted:
                return decision
            self.pending = replace(self.pending, unwanted=unwanted)
            self._judge_the_part()
            if decision.apply and not (self.pending.obstacle or self._check_fails or self._committed()):
                return decision

    def _proposal(self) -> Proposal:
        pending, redact = self.pending, self.pending.redact
        changes = [
            ProposedChange(
                pending.mask(str(line)),
                paths_of(line.changes, redact),
                partial(pending.diff, line),
                line.is_folded,
            )
            for line in pending.lines
        ]
        left_out, warnings = paths_of(pending.left_out, redact), list(map(redact, self._warnings()))
        return Proposal(
            redact(self._question()),
            changes,
            left_out,
            warnings,
            redact(pending.obstacle),
            self.can_send_back,
        )

    def _question(self) -> str:
        # Several lines may tell of one repository's records.
        lines = {line.changes[0].path for line in self.pending.lines if line.kind != "held back"}
        return f"Apply {preview.count_of(list(lines))} to {self.pending.folder.root}?"

    def _reach(self) -> str:
        outside = sorted({change.path for change in self.pending.wanted}.intersection(self.pending.outside))
        return f"files outside the folder would change too ({preview.some_of(outside)})" * bool(outside)

    def _committed(self) -> str:
        paths = self.pending.still_committed
        return f"a new commit still has the changes to {preview.some_of(paths)}" * bool(paths)

    def _warnings(self) -> list[str]:
        shortfall = self._shortfall() * self._check_fails
        return list(filter(None, [self.doubt, self.note, self._reach(), self._committed(), shortfall]))

    def _judge_the_part(self) -> None:
        is_part = len(self.pending.wanted) < len(self.pending.all) or not self.is_whole
        self._verdict = self.judge(self.pending.wanted) if is_part and not self.pending.obstacle else None

    @property
    def _check_fails(self) -> bool:
        return self._verdict is not None and not self._verdict.passed

    def _shortfall(self) -> str:
        return f"on only what is applied, {self._verdict.evidence}" if self._verdict else ""

    def _write(self) -> Applied:
        pending, redact = self.pending, self.pending.redact
        changed = paths_of(pending.wanted, redact)
        try:
            if changed:
                places = self.run.folder, self.kept_in, self.made_in
                apply(pending.wanted, pending.files, pending.folder, *places)
        except Conflict as conflict:
            return self._failed(f"{preview.some_of(conflict.paths)} {CHANGED_MEANWHILE}")
        except OSError as error:
            return self._failed(f"{error.strerror}: {error.filename!r}" if error.filename else str(error))
        except HalfDone as error:
            command = f"rci undo {shlex.quote(str(self.run.folder))}"
            report = f"the folder is partly changed and could not be put back ({error})"
            report += f": mend that, then run {command}"
            return Applied("failed", redact(report), half_done=True)
        with suppress(OSError):  # a full disk must not make it seem that nothing was applied
            if changed:
                self.run.record("notice", text=f"Applied: {preview.some_of(changed)}")
        held, left_out = paths_of(pending.held, redact), paths_of(pending.left_out, redact)
        outside = set(map(redact, pending.outside))
        kinds = {
            "git hooks and configuration need --allow-git-setup": [p for p in held if p not in outside],
            "held back, as outside the folder": [path for path in held if path in outside],
            "left out": left_out,
        }
        reports = [f"{kind}: {preview.some_of(paths)}" for kind, paths in kinds.items() if paths]
        report = redact("; ".join([*reports, *filter(None, [self._committed(), self._shortfall()])]))
        return Applied("applied", report, changed, held, left_out, check_fails=self._check_fails)

    def _failed(self, why: str) -> Applied:
        return Applied("failed", self.pending.redact(f"nothing was applied: {why}"))


def paths_of(changes: Iterable[Change], redact: Callable[[str], str]) -> list[str]:
    return list(dict.fromkeys(redact(change.path) for change in changes))
