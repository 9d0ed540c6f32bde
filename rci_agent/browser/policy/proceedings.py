"""Keeps account of each step on a live page: what it set off, what that came to, and what is unfinished."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rci_agent.browser.chrome.downloads import Downloads
from rci_agent.browser.chrome.pdfs import is_pdf, pdf_opening
from rci_agent.browser.policy.causes import Deed
from rci_agent.browser.policy.leaving import LeaveWarnings
from rci_agent.browser.policy.patience import Patience
from rci_agent.browser.policy.requests import Requests
from rci_agent.errors import ActionError
from rci_agent.instructions.parser import Instruction
from rci_agent.runtime.environment import Source

_ONLY_LOOKING = ("wait", "wait gone", "find", "tab")
_MENDING_NOTHING = ("scroll down", "scroll up", "hover", "highlight")


class Proceedings:
    def __init__(
        self,
        requests: Requests,
        patience: Patience,
        downloads: Downloads,
        leave_warnings: LeaveWarnings,
        redact: Callable[[str], str],
    ) -> None:
        self._causes, self._outcomes, self._turns = requests.causes, requests.outcomes, requests.turns
        self._patience, self._downloads, self._leave_warnings = patience, downloads, leave_warnings
        self._redact = redact
        self._downloads_told = 0
        self.news: list[str] = []  # for the next report
        self.deed: Deed | None = None  # the step that is being taken, unless it only looks

    @contextmanager
    def taking(self, step: Instruction, deed: Deed, source: Source) -> Iterator[None]:
        """Make the step the cause of the requests that follow. Raises `ActionError` to prevent it."""
        # What the page tried by itself in the meantime is no failure of this step.
        self.news += [f"before this step, {refusal}" for refusal in self._turns.take_refusals()]
        self._turns.take_held_up()
        if step.facts.answers_dialog and not deed.approved:
            self.deed = self._causes.latest  # a dialog only holds up the step before it
        elif step.verb not in _ONLY_LOOKING:
            deed.source, deed.typed = source, (step.text or "") * step.facts.types
            deed.approved |= source == "script"
            self._patience.before(deed)
            self._catch_up()
            if step.verb not in _MENDING_NOTHING:
                self._outcomes.start_afresh()
            self._causes.add(deed)
            self.deed = deed
        try:
            yield
        except ActionError:
            self._turns.wait()  # so that a question that is open counts for this step
            raise
        finally:
            deed.end()
            self.deed = None

    def _catch_up(self) -> None:
        """The step was chosen in the belief that the writes before it would succeed."""
        failures, news = self._outcomes.take(pending_too=False)
        self.news += [*news, *(f"before this step, {each.text}" for each in failures if not each.of_write)]
        if failed := [each.text for each in failures if each.of_write]:
            raise ActionError(f"this step was not taken, because meanwhile {'; '.join(failed)}")

    def report(self, problems: list[str], reports: list[str]) -> list[str]:
        """With all else that has happened since the last one. Raises `ActionError` if there is a problem."""
        stayed, left = self._leave_warnings.take()
        saved, broken = self._downloads.finish()
        failures, outcomes = self._outcomes.take()
        # An earlier step's failed read is only news to a step that does something else.
        grave = [each.text for each in failures if each.of_write or self.deed in (None, each.deed)]
        news, self.news = self.news + [each.text for each in failures if each.text not in grave], []
        told = [*news, *left, *reports, *outcomes, *saved, *self._new_pdfs()]
        problems = [problem for problem in problems if not any(problem in text for text in grave)]
        if problems := [*problems, *grave, *stayed, *broken]:
            raise ActionError("; ".join(dict.fromkeys([*problems, *told])))
        return told

    def unfinished(self) -> list[str]:
        """Why the work cannot be called done, whatever the page shows."""
        self.news += self._outcomes.take(pending_too=False)[1]
        reasons = [*self._turns.take_refusals(), *self._downloads.finish()[1]]
        reasons += [f"{name} is still pending" for name in self._outcomes.pending()]
        if failed := self._outcomes.failed_write:
            reasons.append(f"{failed}, and nothing was done about it")
        return reasons

    def _new_pdfs(self) -> list[str]:
        saved = self._downloads.saved
        new, self._downloads_told = saved[self._downloads_told :], len(saved)
        return [
            pdf_opening(file, self._redact)
            for file in new
            if is_pdf(file) and file not in self._downloads.shown
        ]
