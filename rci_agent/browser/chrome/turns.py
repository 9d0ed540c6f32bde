"""Decisions that may have to wait for a person. They are made one after another, and apart from the thread
that reads the browser's events, so that the user's other tabs never wait for them."""

import threading
import time
from collections.abc import Callable

from rci_agent.approval import Question
from rci_agent.browser.chrome.devtools import DevTools

AT_ONCE_S = 0.01


class Turns:
    def __init__(self, devtools: DevTools, ask: Callable[[Question], bool]) -> None:
        self._devtools, self._approver = devtools, ask
        self._last: threading.Thread | None = None
        self._refusals: list[str] = []
        self._error: BaseException | None = None
        self._held_up = self.has_refused = False

    def decide(self, decision: Callable[[], bool], then: Callable[[bool], object]) -> None:
        """Returns at once. A decision that raises is a refusal, and `wait` raises its error."""

        def take_turn(before: threading.Thread | None) -> None:
            if before:
                before.join()
            allowed = False
            try:
                allowed = decision()
            except BaseException as error:
                self._error = error
            then(allowed)

        turn = threading.Thread(target=take_turn, args=(self._last,), daemon=True)
        turn.start()
        self._last = turn

    def ask(self, question: Question) -> bool:
        asked_at, self._devtools.waits_for_person = time.monotonic(), True
        try:
            return self._approver(question)
        finally:
            self._devtools.waits_for_person = False
            self._held_up |= time.monotonic() - asked_at > AT_ONCE_S

    def refuse(self, reason: str) -> None:
        self._refusals.append(reason)
        self.has_refused = True

    def wait(self) -> None:
        """For the decisions that have come up so far."""
        if self._last:
            self._last.join()
        if error := self._error:
            self._error = None
            raise error

    def take_held_up(self) -> bool:
        """Whether the page has had to wait for an answer since the last call."""
        self.wait()
        held_up, self._held_up = self._held_up, False
        return held_up

    def take_refusals(self) -> list[str]:
        self.wait()
        refusals, self._refusals = self._refusals, []
        return refusals
