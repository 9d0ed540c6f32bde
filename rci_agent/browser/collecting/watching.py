"""Keeps one table in sight while its page changes, and knows whether more of it is on its way."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from rci_agent.browser.browser_env import BrowserEnv
from rci_agent.browser.chrome.devtools import DocumentGone
from rci_agent.browser.chrome.traffic import Sent, Traffic
from rci_agent.browser.collecting.rows import Drawn
from rci_agent.browser.page.elements import Frame
from rci_agent.browser.page.sentences import says_failure
from rci_agent.browser.policy.outcomes import answer_of
from rci_agent.browser.policy.writes import identity, is_named_as_chatter, label
from rci_agent.errors import ActionError
from rci_agent.instructions.arguments import quote

LOADING_S = 30.0
LINGER_S = 2.0  # once new rows are there, requests and timers that go on are waited for so long
MOST_RESTARTS = 5  # so that a page that polls its server still comes to rest

Source = dict[str, Any]  # see `js/rows/sources.js`


class TableWatch:
    def __init__(self, env: BrowserEnv, traffic: Traffic, frame: Frame, source: Source) -> None:
        self._env, self._traffic, self.frame, self.source = env, traffic, frame, source
        self.usual_signs = 0  # spinners that the page shows all the time
        self._since = time.monotonic()
        self._says: list[str] = []  # around the rows, when they were last looked at
        self._said: set[str] = set()  # and at the mark

    def call(self, function: str, *args: Any) -> Any:
        """None if the table is not on the page now."""
        page = self._env.page
        with suppress(DocumentGone):
            if (reply := page.call(self.frame, function, self.source, *args)) is not None:
                return reply
        self._env.refresh()
        if self.frame not in page.snapshot.addresses:  # the document around its frame is a new one
            for frame in (each for each in page.snapshot.addresses if len(each) == len(self.frame)):
                with suppress(DocumentGone):
                    if page.call(frame, "drawn", self.source, 0):
                        self.frame = frame
                        return page.call(frame, function, self.source, *args)
        return None

    def look(self, from_serial: int = 0) -> Drawn | None:
        if self._env.seconds_left() < 0:
            raise ActionError("the run's time was up")
        told = self.call("drawn", from_serial)
        self.source["serial"] = told["serial"] if told else 0
        drawn = Drawn.of(told) if told else None
        self._says = [line for words in drawn.words for line in words.split("\n")] if drawn else []
        return drawn

    def mark(self) -> None:
        """Before a click or a scroll. The requests from now on may be for the table."""
        self._since, self._said = time.monotonic(), set(self._says)

    def _requests(self, since: float = 0.0) -> list[Sent]:
        sent = self._traffic.sent_since(self._env.tab, since or self._since)
        return [each for each in sent if each.kind != "Ping" and (each.method == "GET" or _is_wanted(each))]

    def failure(self) -> str:
        """What went wrong since the mark: a request that was not sent again, or what the page now says."""
        return _failure_among(self._requests()) or self._complaint()

    def _complaint(self) -> str:
        line = next((each for each in self._says if each not in self._said and says_failure(each)), "")
        return line and f"the page says {quote(self._env.redact(line)[:200])}"

    def own_failure(self, since: float) -> str:
        """The same for a longer time, in which other sites' requests fail too often to mean anything."""
        site = _domain_of(self._env.page.snapshot.addresses.get(self.frame, ""))
        own = [each for each in self._requests(since) if _domain_of(each.url) == site]
        return _failure_among(own) or self._complaint()

    def looks(
        self,
        idle_s: Callable[[], float],
        is_new: Callable[[Drawn], bool],
        *,
        from_serial: int = 0,
        linger_s: float = LINGER_S,
        timers_too: bool = False,
    ) -> Iterator[Drawn | None]:
        """Yields the table whenever the page is at rest, until it has rested for `idle_s`.

        Raises `ActionError` if the loading does not end.
        """
        began = rested_from = time.monotonic()
        new_from, restarts, was_busy = 0.0, 0, False
        while True:
            drawn, now = self.look(from_serial), time.monotonic()
            has_news = drawn is not None and is_new(drawn)
            new_from = (new_from or now) if has_news else 0.0
            unanswered = [each for each in self._requests() if each.pending or each.arriving]
            spins = drawn is not None and (drawn.signs > self.usual_signs or _awaits_rows(drawn))
            works = bool(unanswered) or (drawn is not None and drawn.pending)
            if timers_too and not (works or has_news):
                with suppress(DocumentGone):
                    works = self._traffic.owes_timer(self._env.tab, clicks_too=True)
            if now - began > LOADING_S:
                if spins or (not has_news and any(map(_is_wanted, unanswered))):
                    raise ActionError(self.failure() or f"the table was still loading after {LOADING_S:g} s")
                works = False
            if spins and not works and now - began > LINGER_S and (failure := self.failure()):
                raise ActionError(failure)
            busy = spins or (works and not (has_news and now - new_from >= linger_s))
            restarts += was_busy and not busy
            if (was_busy := busy) and restarts < MOST_RESTARTS:
                rested_from = now
            if not busy:
                yield drawn
                if now - rested_from >= idle_s():
                    return
            time.sleep(min(0.015 + (now - began) / 10, 0.1))


def _failure_among(requests: list[Sent]) -> str:
    latest = {identity(each): each for each in requests}
    failed = next((each for each in latest.values() if each.status >= 400 or each.error), None)
    return f"{label(failed)} failed: {failed.error or answer_of(failed.status)}" if failed else ""


def _domain_of(url: str) -> list[str]:
    return (urlsplit(url).hostname or "").split(".")[-2:]


def _is_wanted(sent: Sent) -> bool:
    return sent.direct or not is_named_as_chatter(sent)


def _awaits_rows(drawn: Drawn) -> bool:
    """A feed's last row may say "Loading" until it is scrolled to."""
    course = drawn.course
    in_sight = (row for row in drawn.rows if row.end > course.at and row.start < course.at + course.size)
    return any(row.loading for row in (in_sight if drawn.has_data else drawn.rows))
