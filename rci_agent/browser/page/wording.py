"""What the page says now, what it said for a moment, and waiting for either."""

import json
import re
import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from selenium.common import NoSuchWindowException, UnexpectedAlertPresentException

from rci_agent.browser.chrome.devtools import DevTools, DocumentGone
from rci_agent.browser.page.elements import Frame
from rci_agent.browser.page.hand import Hand
from rci_agent.browser.page.sentences import Mention, mentions, says_failure
from rci_agent.browser.page.snapshots import Snapshot
from rci_agent.errors import ActionError

WAIT_S = 30.0
LOOK_AGAIN_MS = 500
MOST_REPORTED = 3
UNREADABLE = (DocumentGone, UnexpectedAlertPresentException, NoSuchWindowException)
_BUSY = re.compile(
    r"(?:\w+ ){0,2}\w+ing\b[^.!]*(?:…|\.\.\.?|\d ?%)|(?:\w+ing|please wait|(?:just )?(?:one|a) moment)\W*",
    re.IGNORECASE,
)
_NO_MESSAGE = re.compile(r"[\W\d]*\w?[\W\d]*|\w+[._]\w+")  # a figure, a sign, or a file's name
CoverTest = Literal["none", "quick", "thorough"]  # how hard to look for a layer over the text


@dataclass(frozen=True)
class Appearance:
    """A short text, as js/witness.js saw it come."""

    text: str
    notice: bool  # it is set as a toast or an alert
    alarming: bool  # it is styled as an error
    loaded: bool  # it came with its document
    at: float  # in milliseconds, by the browser's clock


class Wording:
    def __init__(self, hand: Hand, devtools: DevTools) -> None:
        self._hand, self._page, self._devtools = hand, hand.page, devtools
        self.recent: list[Appearance] = []  # since the last step that acted began
        self._unreported: list[Appearance] = []
        self.forget()

    def forget(self) -> None:
        """What was shown before a goal began may have been another page's."""
        self._devtools.worlds.told.clear()
        self.recent, self._unreported = [], []

    @property
    def snapshot(self) -> Snapshot | None:
        """None while a dialog has kept the first page from being read."""
        return getattr(self._page, "snapshot", None)

    def is_blocked(self, tab: str) -> bool:
        return tab in self._devtools.dialogs or tab not in self._devtools.sessions

    def _frames(self) -> list[Frame]:
        return list(self.snapshot.addresses) if self.snapshot else [()]

    def mentions_of(
        self, text: str, *, for_waiting: bool = False, cover: CoverTest = "quick", names: Collection[str] = ()
    ) -> list[Mention]:
        """In every frame. A wait also goes by what fields hold, and by any letter case."""
        found: list[Mention] = []
        for frame in self._frames():
            try:
                passages = self._page.call(frame, "passagesWith", text, for_waiting, cover)
                holders = [(frame[:depth], number) for depth, number in enumerate(frame) if passages]
                if any(self._page.call(at, "isFrameCovered", n, cover) for at, n in holders):
                    continue
            except DocumentGone:
                if not frame:
                    raise
                continue
            found += [m for each in passages for m in mentions(text, each, any_case=for_waiting, names=names)]
        return found

    def listen(self, tab: str) -> list[Appearance]:
        """What has appeared in this tab since the last call."""
        devtools, new = self._devtools, []
        others = {devtools.sessions.get(each) for each in list(devtools.openers) if each != tab}
        while devtools.worlds.told:
            session, payload = devtools.worlds.told.popleft()
            if session not in others:
                new.append(Appearance(**json.loads(payload)))
        self.recent += new
        self._unreported += new
        return new

    def came_and_went(self, before: Snapshot | None, *, notices_only: bool) -> str:
        """For a report. What the page has now, or had `before`, needs no telling."""
        came, self._unreported = self._unreported, []
        lines = {
            line: each.notice or says_failure(line)
            for each in came
            for line in each.text.splitlines()
            if says_failure(line) or not (_BUSY.fullmatch(line) or _NO_MESSAGE.fullmatch(line))
        }
        if not lines:
            return ""
        there = words_of(before) + words_of(self.snapshot)
        for frame in self._frames():
            with suppress(*UNREADABLE):
                there += self._page.call(frame, "stillShown")
        known = _wording(self._hand.secrets().redact("\n".join(there)))
        gone = [line for line in lines if _wording(self._hand.secrets().redact(line)) not in known]
        # Many lines at once are a list or a page that was drawn twice, and no message.
        if notices_only or len(gone) > MOST_REPORTED:
            gone = [line for line in gone if lines[line]]
        latest = {_wording(line): line for line in sorted(gone, key=says_failure)}
        return ", ".join(map(self._hand.quoted, list(latest.values())[-MOST_REPORTED:]))

    def wait(self, text: str, tab: str, *, gone: bool, seconds_left: float) -> str:
        wanted, limit = self._hand.secrets().restore(text), max(min(WAIT_S, seconds_left), 0)
        if not wanted.strip():
            raise ActionError("there is no text to wait for")
        started, looks = time.monotonic(), 0
        found: list[Mention] = []
        while not self.is_blocked(tab):
            with suppress(*UNREADABLE):
                found = self.mentions_of(wanted, for_waiting=True)
                # "Loading" has not gone while the page says "Still loading, do not leave".
                if not found if gone else any(not each.denied for each in found):
                    return "it has gone" if gone and not looks else ""
            self.listen(tab)
            came = (each for told in self.recent for each in mentions(wanted, told.text, any_case=True))
            if not gone and (brief := next((each for each in came if not each.denied), None)):
                self._unreported = [each for each in self._unreported if brief.line not in each.text]
                return f"it was shown for a moment: {self._hand.quoted(brief.line)}"
            if (waited := time.monotonic() - started) >= limit:
                near = f": it says {self._hand.quoted(found[0].line)}" if found else ""
                state = "still shows" if gone else "does not show"
                why = ", which was all the time that the run had left" if limit < WAIT_S else ""
                raise ActionError(
                    f"the page {state} {self._hand.quoted(text)} after {waited:.0f} s{why}{near}"
                )
            looks += 1
            time.sleep(0.1)  # or a page that never rests would be searched without a pause
            with suppress(*UNREADABLE):
                self._page.call((), "awaitChange", LOOK_AGAIN_MS)
            if looks % 4 == 0 and not self.is_blocked(tab):
                with suppress(*UNREADABLE):
                    self._page.read()  # for frames that have come meanwhile
        raise ActionError("the wait was cut short, because a dialog opened or the tab closed")


def words_of(snapshot: Snapshot | None) -> list[str]:
    return [line.words for line in snapshot.lines] if snapshot else []


def _wording(text: str) -> str:
    """The same for two readings of a clock or a counter."""
    return re.sub(r"[\s\d]+", "", text)
