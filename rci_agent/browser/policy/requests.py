"""Watches the requests that steps cause: asks before one changes data, and reports how each ended."""

from collections.abc import Callable
from dataclasses import replace
from urllib.parse import urlsplit

from rci_agent.approval import Question
from rci_agent.browser.chrome.launch import Browser
from rci_agent.browser.chrome.traffic import Sent, Traffic
from rci_agent.browser.chrome.turns import Turns
from rci_agent.browser.policy.causes import Causes, Deed
from rci_agent.browser.policy.outcomes import Outcomes
from rci_agent.browser.policy.sites import Sites, site_of
from rci_agent.browser.policy.writes import (
    identity,
    is_named_as_chatter,
    label,
    may_write,
    needs_a_look,
)


class Requests:
    def __init__(self, browser: Browser, sites: Sites, turns: Turns) -> None:
        self._browser, self._sites, self.turns = browser, sites, turns
        self.traffic = Traffic(browser.devtools, self._heard, self._hold_message)
        self.causes = Causes(self.traffic.arrivals)
        self.outcomes = Outcomes()
        self.before_write: Callable[[], None] = lambda: None  # hears of a step's write before it leaves
        self._refused: set[int] = set()
        self._turned_down: dict[str, Sent] = {}  # each step's last refused request, by its question

    def admits(self, paused: Sent) -> bool:
        """Whether a request that the browser holds may leave. It may ask, so it runs in `turns`."""
        sent = self.traffic.claim(paused.method, paused.url, paused.at)
        if sent:
            sent.body = paused.body
        elif not paused.tab and self._browser.attached and not self._may_be_ours(paused):
            return True
        # A page that has gone can give no account of its last beacon.
        return self._admits(sent or replace(paused, leaving=paused.kind == "Ping"), is_watched=bool(sent))

    def _may_be_ours(self, sent: Sent) -> bool:
        """A service worker also serves the user's own tabs."""
        latest = self.causes.latest
        return bool(latest and latest.running and self._is_near(sent))

    def _heard(self, sent: Sent) -> None:
        if not needs_a_look(sent.method, sent.url) and self._is_near(sent) and sent.kind != "Document":
            self.outcomes.watch(sent, self.causes.behind(sent), writes=False)

    def _hold_message(self, sent: Sent, release: Callable[[bool], None]) -> None:
        self.turns.decide(lambda: self._admits(sent, is_watched=False), release)

    def _admits(self, sent: Sent, *, is_watched: bool) -> bool:
        if self._is_foreign_chatter(sent):
            return True
        deed, writes = self.causes.behind(sent), may_write(sent)
        if writes and not self._consents(sent, deed):
            return False
        if writes and deed:
            self.before_write()
        if deed and sent.kind == "WebSocket":
            deed.spoke = True
        if is_watched:
            self.outcomes.watch(sent, deed, writes=writes)
        return True

    def _consents(self, sent: Sent, deed: Deed | None) -> bool:
        if deed is None:
            return identity(sent) not in self._refused  # or else the page is trying again by itself
        if self.outcomes.pending_twin(sent, deed):
            self.turns.refuse(f"{label(sent)} was not sent again, because the first is still pending")
            return False
        if not deed.refused and (question := self._question_about(sent, deed)):
            deed.approved = self.turns.ask(question)
            deed.refused = not deed.approved
            deed.shown.add((sent.method, sent.url))
            if deed.refused:
                self._turned_down[deed.question.summary] = sent
                self.turns.refuse(
                    f"{label(sent)} was not approved, so it was not sent, whatever the page shows"
                )
        if deed.refused:
            self._refused.add(identity(sent))
            return False
        self._refused.discard(identity(sent))
        self._turned_down.pop(deed.question.summary, None)
        return True

    def _question_about(self, sent: Sent, deed: Deed) -> Question | None:
        """A page may keep a refused change and send it with a later one, so then a yes covers one request."""
        sends = f"It sends {label(sent)} to {site_of(sent.url)}, which may change data."
        waiting = [
            summary
            for summary, refused in self._turned_down.items()
            if summary != deed.question.summary and refused.at > self.traffic.arrivals.get(refused.tab, 0.0)
        ]
        if not waiting or deed.source == "script":
            return None if deed.approved else replace(deed.question, detail=f"{sends} {deed.question.detail}")
        if (sent.method, sent.url) in deed.shown:
            return None
        warning = (
            f"You said no to: {waiting[-1]} That change may still be waiting in the page, and go with this."
        )
        return Question(
            "risk", f"{deed.question.summary[:-1]}, and send {label(sent)}?", f"{warning} {sends}"
        )

    def is_fetching_code(self, tab: str, since: float) -> bool:
        """Whether a script that the page's loading did not wait for is on its way, or has come since."""
        return any(self._is_near(each) and ended > since for each, ended in self.traffic.late_scripts(tab))

    def _is_foreign_chatter(self, sent: Sent) -> bool:
        """Pages report clicks to others, and other sites' frames post for their own ends."""
        if self._is_near(sent):
            return False
        latest = self.causes.latest
        if sent.frame not in ("", sent.tab) and not (latest and (latest.running or latest.in_frame)):
            return True
        return sent.kind == "Ping" or (sent.kind != "Document" and is_named_as_chatter(sent))

    def _is_near(self, sent: Sent) -> bool:
        """On an allowed site, or beside one, as api.shop.example is beside www.shop.example."""
        url = sent.url.replace("ws", "http", 1) if sent.kind == "WebSocket" else sent.url
        return self._sites.allows(url) or self._sites.is_beside(urlsplit(url).hostname or "")
