"""Follows what a live page says through each step: for the step's report, and for the check of a goal."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import Protocol

from rci_agent.browser.page.hand import Hand
from rci_agent.browser.page.proof import Proof, acts
from rci_agent.browser.page.sentences import Mention
from rci_agent.browser.page.snapshots import Snapshot
from rci_agent.browser.page.wording import UNREADABLE, CoverTest, Wording, words_of
from rci_agent.errors import ActionError
from rci_agent.instructions.parser import Instruction
from rci_agent.runtime.environment import Verdict


class RequestLog(Protocol):
    """Of the requests that steps have caused so far."""

    writes: int
    failures: list[tuple[str, bool]]  # each with whether it was a write


class Follower:
    def __init__(self, hand: Hand, wording: Wording, tab: Callable[[], str], requests: RequestLog) -> None:
        self._hand, self._page, self._wording, self._tab = hand, hand.page, wording, tab
        self.proof: Proof | None = None
        self._before: Snapshot | None = None  # the page before the latest step
        self._requests, self._writes, self._failures = requests, 0, 0

    def expect(self, check: str) -> None:
        """Takes the text for the goal that starts now, which may be ""."""
        self.proof = None
        self._wording.forget()
        self._writes, self._failures = self._requests.writes, len(self._requests.failures)
        if text := " ".join(self._hand.secrets().restore(check).split()):
            try:
                at_start = self._wording.mentions_of(text, cover="none")
            except UNREADABLE:  # behind a dialog, this goes by the page as it was last read
                at_start = [
                    Mention(line, False) for line in words_of(self._wording.snapshot) if check in line
                ]
            self.proof = Proof(text, at_start, self._hand.quoted)

    def follow(self, step: Instruction, perform: Callable[[Instruction], str]) -> str:
        """Takes the step, and adds to its report whatever the page showed only for a moment."""
        self._listen()
        before = self._before = self._wording.snapshot
        earlier = self._wording.came_and_went(None, notices_only=True)
        news = [f"before this step, the page showed for a moment: {earlier}"] * bool(earlier)
        if acts(step) and not step.facts.answers_dialog:
            self._wording.recent.clear()
        if self.proof:
            self._look()
            self.proof.begin_step(step)
        try:
            report = perform(step)
        except ActionError as error:
            error.args = ("; ".join([str(error), *news, *self._after(step, before)]),)
            raise
        return "; ".join(filter(None, [report, *news, *self._after(step, before)]))

    def _after(self, step: Instruction, before: Snapshot | None) -> list[str]:
        self._listen()
        now = self._wording.snapshot
        arrived = _place(now) != _place(before)
        if self.proof and now and arrived and now.status >= 400:
            self.proof.note_failure(f"the server answered {now.status}", certain=False)
        self._look(arrived=arrived)
        # These draw lists and hints as they go.
        brief = self._wording.came_and_went(before, notices_only=step.facts.types or step.verb == "select")
        return [f"the page showed for a moment: {brief}"] if brief else []

    def verdict(self, patience_s: float, read_again: Callable[[], None]) -> Verdict | None:
        """None if no text is expected. A text that is missing is waited for that long."""
        deadline = time.monotonic() + patience_s
        while self.proof:
            read_again()
            self._listen()
            try:
                shown = self._shown(self.proof, "thorough")
                verdict = self.proof.verdict(
                    shown, covered=not shown and bool(self._shown(self.proof, "none"))
                )
                if verdict.passed or time.monotonic() >= deadline:
                    return verdict
                self._page.call((), "awaitChange", 250)
            except UNREADABLE:
                if time.monotonic() >= deadline or self._wording.is_blocked(self._tab()):
                    return Verdict(False, f"the page does not show {self._hand.quoted(self.proof.text)}")
        return None

    def _shown(self, proof: Proof, cover: CoverTest = "quick") -> list[Mention]:
        return self._wording.mentions_of(proof.text, cover=cover, names=proof.typed)

    def _look(self, *, arrived: bool = False) -> None:
        with suppress(*UNREADABLE):
            if self.proof and not self.proof.from_start:
                self.proof.note_page(self._shown(self.proof), arrived=arrived)

    def _listen(self) -> None:
        came, requests = self._wording.listen(self._tab()), self._requests
        if self.proof:
            if requests.writes > self._writes:
                self.proof.note_write()
            for failure, writes in requests.failures[self._failures :]:
                self.proof.note_failure(failure, certain=writes)
            self.proof.note_appearances(came, lambda: words_of(self._before))
        self._writes, self._failures = requests.writes, len(requests.failures)


def _place(snapshot: Snapshot | None) -> tuple[str, str] | None:
    return (snapshot.document, snapshot.addresses[()]) if snapshot else None
