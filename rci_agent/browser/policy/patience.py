"""Waits for what a page has not finished: a loading screen, a pending write, a busy control, an autosave."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from selenium.common import NoSuchWindowException, UnexpectedAlertPresentException

from rci_agent.browser.chrome.devtools import DocumentGone
from rci_agent.browser.page.elements import Element
from rci_agent.browser.page.reading import Page
from rci_agent.browser.policy.causes import Deed
from rci_agent.browser.policy.questions import called
from rci_agent.browser.policy.requests import Requests
from rci_agent.errors import ActionError

STEP_S = 3.0  # a step waits so long for its own writes
WAIT_S = 10.0  # `wait` waits so long for any that are pending
LAST_S = 30.0  # `done`, and the next step of a script, wait so long
AUTOSAVE_S = 10.0
LOADING_S = 15.0
BLANK_S = 2.0  # for a blank page that is fetching nothing
CODE_STARTS_S = 0.3  # new code that has fetched and drawn nothing for so long has what it needs
ANSWER_S = 1.5  # for the first message of a socket's answer
SILENCE_S = 0.6  # after which it has ended
LOADING_SCREENS = 3  # one may give way to another
_POLL_S = 0.02
_CUT_SHORT = (DocumentGone, UnexpectedAlertPresentException, NoSuchWindowException)


class Patience:
    def __init__(self, page: Page, requests: Requests, seconds_left: Callable[[], float]) -> None:
        self._page, self._requests, self._seconds_left = page, requests, seconds_left
        self._outcomes = requests.outcomes
        self._busy: tuple[Deed, Element] | None = None  # the last click that left its control marked busy
        self._spins_for_ever = False
        self._news: list[str] = []

    def after(self, tab: str, deed: Deed | None, began: float, is_new: Callable[[], bool]) -> Iterator[bool]:
        """Yields each time that the page must be read again, with whether it must also settle again."""
        went_on = self._requests.turns.take_held_up()  # the page could go on only after the answer
        went_on |= self._for_code(tab, began)
        went_on |= bool(deed and self._for_own_writes(deed))
        spoke = bool(deed and deed.spoke and not deed.in_frame)
        if deed and spoke:
            self._news += self._for_socket(tab, deed)
        if went_on or spoke:
            yield True
        if not (spoke or is_new()):
            return
        for _ in range(LOADING_SCREENS):
            if not self._for_loading(tab):
                break
            yield True
        with suppress(*_CUT_SHORT):
            if self._page.is_unchanged():
                return
        yield False  # the loading may have ended just after the page was read

    def take_news(self) -> list[str]:
        news, self._news = self._news, []
        return news

    def _for_loading(self, tab: str) -> bool:
        """Returns whether the page was a loading screen."""
        started = time.monotonic()

        def loads() -> bool:
            sign = self._page.call((), "loadingSign")
            if sign == "blank":
                return time.monotonic() - started < BLANK_S or self._requests.traffic.is_astir(tab)
            return bool(sign)

        if self._spins_for_ever:
            return False
        waited = self._while(loads, LOADING_S, pause_s=0.1)
        # On such a site the sign means nothing, and must not slow every page.
        self._spins_for_ever = time.monotonic() - started >= LOADING_S
        if waited:  # the frame of an application often comes before its data
            self._for_fetches(tab, time.monotonic() - 1)
        return waited

    def _for_code(self, tab: str, since: float) -> bool:
        """An application may fetch a screen's code only when it is wanted, and then that screen's data."""
        if not self._requests.is_fetching_code(tab, since):
            return False
        self._for_fetches(tab, since)
        return True

    def _for_socket(self, tab: str, deed: Deed) -> list[str]:
        """Nothing says which message ends an answer, so it waits for a silence. Returns news if none came."""
        traffic, started = self._requests.traffic, time.monotonic()
        # An edit is often not answered at all.
        answer_s, silence_s = (SILENCE_S / 2, SILENCE_S / 2) if deed.edits else (ANSWER_S, SILENCE_S)
        unanswered = False

        def talks() -> bool:
            nonlocal unanswered
            silence = traffic.silence(tab)
            unanswered = silence is None
            return time.monotonic() - started < answer_s if silence is None else silence < silence_s

        self._while(talks, STEP_S, pause_s=0.05)
        pending = (
            "its WebSocket message has had no answer, so it may still be pending: `wait` before you repeat it"
        )
        return [pending] * (unanswered and not deed.edits)

    def _for_fetches(self, tab: str, since: float) -> None:
        """And for what is drawn from them: a grid comes in several goes, and its data may come by socket."""
        traffic, stirred, changes = self._requests.traffic, time.monotonic(), None

        def is_astir() -> bool:
            nonlocal stirred, changes
            before, changes = changes, self._page.call((), "changeCount")
            now = time.monotonic()
            if (
                changes != before
                or self._requests.is_fetching_code(tab, now)
                or traffic.reads_since(tab, since)
            ):
                stirred = now
            return now - stirred < (SILENCE_S if traffic.sockets_of(tab) else CODE_STARTS_S)

        self._while(is_astir, STEP_S)

    def _for_own_writes(self, deed: Deed) -> bool:
        """The page's settling does not cover beacons and workers, nor what left only after a question."""
        return self._while(lambda: self._outcomes.pending(younger_than=STEP_S, of=deed), STEP_S)

    def for_pending(self, limit_s: float, *, reads_too: bool = False) -> bool:
        return self._while(lambda: self._outcomes.pending(reads_too=reads_too), limit_s)

    def for_the_end(self, tab: str, *, briefly: bool = False) -> None:
        """An autosave that is not yet due would be lost with the browser."""
        self._end_edit()
        self._for_autosave(tab, AUTOSAVE_S, clicks_too=self._is_still_busy())
        self.for_pending(STEP_S if briefly else LAST_S)

    def _end_edit(self) -> None:
        """A page may save a field only when it loses the focus."""
        latest = self._requests.causes.latest
        with suppress(*_CUT_SHORT):
            if latest and latest.typed and latest.target and (field := self._page.focus()):
                self._page.call(field.frame, "endEdit")

    def _for_autosave(self, tab: str, limit_s: float, *, clicks_too: bool = False) -> bool:
        """Only for timers that are due within the limit. Returns whether there was one."""
        owes = partial(self._requests.traffic.owes_timer, tab, clicks_too=clicks_too, within_s=limit_s)
        if waited := self._while(owes, limit_s):
            time.sleep(0.1)  # for its request to be heard of
        self._requests.turns.wait()
        return waited

    def before(self, deed: Deed) -> None:
        """Raises `ActionError` if the step would repeat one that the page has not finished."""
        if deed.source == "script":  # it cannot read a report, so it is not run ahead of the server
            self.for_pending(LAST_S)
        # Any click may lead away from an edit that is not yet saved, and a link is sure to.
        may_leave = deed.leaves or (deed.target and not deed.edits)
        if may_leave and self._for_autosave(self._page.frame_id(()), AUTOSAVE_S if deed.leaves else STEP_S):
            self.for_pending(STEP_S)
        if deed.target is None or deed.edits:
            return
        if request := self._outcomes.pending_from(deed.target):
            raise ActionError(f"it was not done again, because its {request} is still pending: `wait` for it")
        if self._busy and self._busy[0].target == deed.target:
            if deed.source == "script":
                self._while(self._is_still_busy, LAST_S)
            elif self._is_still_busy():
                raise ActionError(
                    "it was not done again, because the last click is still pending: `wait` for it"
                )

    def is_busy(self, node: Element) -> bool:
        with suppress(*_CUT_SHORT):
            return bool(self._page.call(node.frame, "isBusy", node.id))
        return False

    def after_click(self, deed: Deed, node: Element) -> list[str]:
        """For a control that was not busy before."""
        if not self.is_busy(node):
            return []
        self._busy = deed, node
        return [
            f"{called(node)} is marked as busy, so its request is still pending: `wait`, and do not repeat it"
        ]

    def _is_still_busy(self) -> bool:
        """Some pages never take the mark off, so it counts only for a while."""
        if self._busy is None:
            return False
        deed, node = self._busy
        same_page = deed.target == (self._page.snapshot.document, node.frame, node.id)
        return same_page and time.monotonic() - deed.began < LAST_S and self.is_busy(node)

    def _while(self, holds: Callable[[], object], limit_s: float, pause_s: float = _POLL_S) -> bool:
        """Returns whether there was anything to wait for."""
        deadline, waited = time.monotonic() + min(limit_s, self._seconds_left()), False
        with suppress(*_CUT_SHORT):
            while holds() and time.monotonic() < deadline:
                waited = True
                time.sleep(pause_s)
        return waited
