"""Takes a layer's changes into the real folder if the approver agrees, and else into the run's folder."""

import os
import shlex
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from rci_agent.runtime.result import Result
from rci_agent.runtime.run import Run
from rci_agent.storage import write_whole
from rci_agent.terminal.changes.keeping import KeptChanges
from rci_agent.terminal.changes.offer import Applied, Offer, paths_of
from rci_agent.terminal.changes.pending import Pending


class Handover:
    """Also remembers what became of every change, for the run's result."""

    def __init__(self, run: Run, folder: Path) -> None:
        self._run, self._diff_file = run, folder / "changes.diff"
        self._kept = KeptChanges(folder, run.secrets)
        self._applied_diffs: list[str] = []
        self._changed: list[str] = []
        self._held: list[str] = []
        self._left_out: list[str] = []
        self.times_applied = 0

    def apply(self, offer: Offer) -> Applied:
        """No sandbox may be running, unless the offer has an `obstacle`."""
        if not offer.pending.all:
            return Applied("applied")
        self._write_diffs(offer.pending)
        offer.made_in = os.path.relpath(self._diff_file.parent, self._run.folder)
        whole, applied = offer.pending.whole, offer.make()
        self.times_applied += applied.half_done or bool(applied.changed_files)
        if not applied:
            return applied
        pending = offer.pending
        self._applied_diffs.append(whole)
        self._changed += paths_of(pending.all, pending.redact)
        self._held += applied.held_back
        self._left_out += applied.left_out
        if not (rest := [*pending.held, *pending.left_out]):
            return applied
        try:
            self._kept.add(rest, pending)
        except OSError as error:
            return replace(applied, report=f"{applied.report}; they could not be kept: {error.strerror}")
        return replace(applied, report=f"{applied.report}; {self._where}")

    def conclude(
        self, result: Result, left: Pending | None, refusal: Applied | None, doubt: str, unfinished: str
    ) -> Result:
        """Keep what is `left` in the layer. `refusal` is why `apply` did not take it, if it was tried."""
        if not (left and left.all):
            return result
        try:
            if refusal is None:
                with suppress(OSError):  # on a full disk, the changes matter more than the words on them
                    self._write_diffs(left)
                    self._run.record(
                        "changes", folder=str(left.folder.root), preview=left.brief, asking=False
                    )
                    self._run.record(
                        "notice",
                        text=f"Nothing {'more ' * bool(self.times_applied)}was applied; {self._where}",
                    )
            self._held += paths_of(left.held, left.redact)
        finally:
            self._changed += paths_of(left.all, left.redact)
            self._kept.add(left.all, left, doubt, unfinished)
        if refusal is None and result.solved:
            refusal = Applied("declined", "`apply` was not called")
        if refusal is None or not (result.solved or result.reason == refusal.report):
            return result
        return replace(after(result, refusal), reason=f"{refusal.report}; {self._where}")

    @property
    def details(self) -> dict[str, object]:
        changed, held, left_out = (
            list(dict.fromkeys(p)) for p in (self._changed, self._held, self._left_out)
        )
        applied = bool(self.times_applied)
        return {"changed_files": changed, "applied": applied, "held_back": held, "left_out": left_out}

    @property
    def _where(self) -> str:
        return f"the changes are kept for `rci apply {shlex.quote(str(self._kept.run_dir))}`"

    def _write_diffs(self, pending: Pending) -> None:
        write_whole(self._diff_file, "\n\n".join([*self._applied_diffs, pending.whole]) + "\n")


def after(result: Result, applied: Applied) -> Result:
    """How a solved goal stands, given what became of its changes."""
    if not applied.ok or applied.check_fails:
        return replace(
            result, status="declined" if applied.status == "declined" else "failed", reason=applied.report
        )
    # Git would act on what was held back, so no check can say that the folder is as it was meant to be.
    return replace(
        result,
        status="claimed" if applied.held_back else result.status,
        reason=applied.report or result.reason,
    )
