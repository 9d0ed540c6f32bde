"""Turns a table's pages with the control that `through` names, and tells its end from a failure."""

import re
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from rci_agent.browser.browser_env import BrowserEnv
from rci_agent.browser.chrome.devtools import DocumentGone
from rci_agent.browser.collecting.rows import Drawn, TablePage
from rci_agent.browser.collecting.sweeping import GONE, Sweeper
from rci_agent.browser.collecting.watching import TableWatch
from rci_agent.browser.page.elements import Element, Frame
from rci_agent.errors import ActionError
from rci_agent.instructions.arguments import Target, quote
from rci_agent.instructions.parser import Instruction
from rci_agent.runtime.environment import Effect

MOST_PAGES = 2_000
# How long the page must rest before it is believed that no more will come. That depends on what it says.
SAYS_LAST_S, SAYS_NOTHING_S, SAYS_MORE_S = 0.3, 2.0, 8.0
PAGER_RETURNS_S = 0.5  # a pager may be switched off for a moment after its rows have come
SHORT_PAGE_S = 0.5  # fewer rows than on the page before may be only the first of them
_NOTHING_LEFT = re.compile(
    r"\bno (more\b|further\b|(matching )?(results|records|rows|entries|items|data)\b|\w+ found)", re.I
)


class PageTurner:
    def __init__(
        self,
        env: BrowserEnv,
        watch: TableWatch,
        sweeper: Sweeper,
        control: tuple[Frame, dict[str, Any]],
        take: Callable[[Instruction], Effect],
    ) -> None:
        """`control` is its frame, and what `js/rows/pagers.js` knows it by."""
        self._env, self._watch, self._sweeper, self._take = env, watch, sweeper, take
        self._frame, self._pager = control
        self._beside_table = self._frame == watch.frame
        self._places: dict[int, set[object]] = {}  # of the pages that were read, by their rows
        self._most_rows = self._turns = 0
        self._first: object = None  # the rows of the first page
        self._onward_at_first: Sequence[str] = ()
        self.ending = ""  # why there is no further page

    def after(self, page: TablePage) -> TablePage | None:
        """The next page, or None at the end. Raises `ActionError` if there may be one that did not come."""
        self._places.setdefault(hash(page.contents), set()).add(page.place)
        if not self._turns:
            self._first, self._onward_at_first = page.contents, page.onward
        self._most_rows = max(self._most_rows, len(page.rows))
        if (control := self._control(page)) is None:
            return None
        if self._turns >= MOST_PAGES:
            raise ActionError(f"one `collect` turns {MOST_PAGES:,} pages at most")
        self._turns += 1
        self._watch.mark()
        effect = self._take(Instruction("click", _target_for(control)))
        if not effect.ok:
            raise ActionError(effect.report)
        if dialog := self._env.dialog:
            raise ActionError(f"a dialog opened: {quote(self._env.redact(dialog['message'])[:200])}")
        following = self._arrival(page)
        if following and page.number and following.number and following.number > page.number + 1:
            raise ActionError(
                f"that control led from page {page.number} to page {following.number}, so it is not the one "
                "for the next page: go back to the first page, and name that one"
            )
        return following

    def _control(self, page: TablePage) -> Element | None:
        found = self._find_control()
        if not found or found["off"]:
            wait_s = PAGER_RETURNS_S if page.position is None else SAYS_MORE_S * page.position.has_more
            for _ in self._watch.looks(lambda: wait_s, lambda drawn: True):
                if (found := self._find_control()) and not found["off"]:
                    break
        if not found and (others := [each for each in page.onward if each not in self._onward_at_first]):
            raise ActionError(f"the pager has changed, and {quote(others[0])} seems to lead to more")
        if not found or found["off"]:
            self.ending = f"the control for the next page is {'disabled' if found else 'gone'}"
            return None
        node = self._env.page.snapshot.node(self._frame, found["id"])
        if node is None or node["disabled"]:  # the page has moved on since it was last read
            self._env.refresh()
            node = self._env.page.node(self._frame, (self._find_control() or {}).get("id"))
        if node is None:
            raise ActionError("the control for the next page is out of sight")
        return node

    def _find_control(self) -> dict[str, Any] | None:
        page = self._env.page
        if self._beside_table:
            self._frame = self._watch.frame
        frames = [each for each in page.snapshot.addresses if len(each) == len(self._frame)]
        for frame in [self._frame] if self._frame in frames else frames:
            with suppress(DocumentGone):
                source = self._watch.source if self._beside_table else None
                if found := page.call(frame, "pagerAgain", self._pager, self._turns, source):
                    self._frame = frame
                    return dict(found)
        return None

    def _arrival(self, before: TablePage) -> TablePage | None:
        known = {row.content for row in before.rows}
        page: TablePage | None = None
        read: tuple[object, float] = (None, 0.0)  # how the table looked when it was last read, and when

        def is_new(drawn: Drawn) -> bool:
            return any(row.content not in known for row in drawn.rows if row.content and not row.loading)

        def patience() -> float:
            if self._watch.failure():
                return SAYS_LAST_S
            if before.position is None:
                return SAYS_NOTHING_S
            return SAYS_MORE_S if before.position.has_more else SAYS_LAST_S

        for drawn in self._watch.looks(patience, is_new, timers_too=True):
            if drawn is None:
                page, read = None, (None, 0.0)
                continue
            if (drawn.look, drawn.words) != read[0]:
                page = self._sweeper.read(drawn)
                read = (drawn.look, drawn.words), time.monotonic()
            if page and (page.problem or self._has_come(page, before, time.monotonic() - read[1])):
                return page
            if page and page.contents and page.contents != before.contents and self._was_read(page):
                if page.contents != self._first:
                    raise ActionError("a page had the same rows as an earlier one, and others may follow it")
                self.ending = "the pages begin again"
                return None
        return self._without_news(page, before)

    def _was_read(self, page: TablePage) -> bool:
        places = self._places.get(hash(page.contents))
        return places is not None and (page.place is None or page.place in places)

    def _has_come(self, page: TablePage, before: TablePage, still_for_s: float) -> bool:
        if not page.contents or page.contents == before.contents or self._was_read(page):
            return False
        if before.position and not before.position.has_more and page.position == before.position:
            return False  # only a clock in it has ticked on
        says_whole = page.position is not None and page.position.unit == "row"
        return len(page.rows) >= len(before.rows) or says_whole or still_for_s > SHORT_PAGE_S

    def _without_news(self, page: TablePage | None, before: TablePage) -> TablePage | None:
        """The page has come to rest, and no full page of other rows is there."""
        says_last = before.position is not None and not before.position.has_more
        if not says_last and (failure := self._watch.failure()):
            raise ActionError(failure)
        if page is None:
            view = self._env.output(self._env.observe())
            if not (says_last or len(before.rows) < self._most_rows or _NOTHING_LEFT.search(view)):
                raise ActionError(GONE)
            self.ending = "the page after the last has no table"
        elif says_last or self._was_read(page):
            self.ending = "the table stayed the same"
        elif page.contents or (page.position and page.position.has_more):
            return page  # it is short, or empty, or has the rows of the page before under another number
        else:
            self.ending = "the page after the last is empty"
        return None


def _target_for(control: Element) -> Target:
    """Words that only the box around them listens for have no ref."""
    with_ref = next((each for each in (*control.walk(), *control.ancestors()) if each["ref"]), None)
    if with_ref and with_ref.text == control.text:
        return Target("ref", with_ref["ref"])
    return Target("name", control.text)
