"""Follows the tabs that a page opens and closes."""

import time
from collections.abc import Mapping
from contextlib import suppress

from selenium.common import NoSuchWindowException

from rci_agent.browser.chrome.launch import PAGE_LOAD_S, Browser
from rci_agent.errors import ActionError, Fault

BLANK_TAB_S = 1.5


class Tabs:
    def __init__(self, browser: Browser, let_through: Mapping[str, bool]) -> None:
        """`let_through` says for each tab whether its last navigation was allowed."""
        self._browser, self._let_through = browser, let_through
        self.open = [browser.tab]
        self.current = browser.tab
        self._dropped = set(self._targets()) - {browser.tab}  # not ours, or on their way out

    def switch(self, number: int) -> None:
        if not 1 <= number <= len(self.open):
            raise ActionError(f"there is no tab {number}: {len(self.open)} are open")
        self.current = self.open[number - 1]
        self._browser.driver.switch_to.window(self.current)

    def follow(self) -> list[str]:
        """Make a new tab the current one, or leave one that has closed. Returns what happened."""
        ours = self._browser.devtools.openers
        alive = [tab for tab in self._targets() if tab not in self._dropped and tab in ours]
        new = [tab for tab in alive if tab not in self.open and self._gets_a_page(tab)]
        self.open = [tab for tab in self.open if tab in alive] + new
        if not self.open:
            raise Fault("the browser's last tab was closed")
        if not new and self.current in alive:
            return []
        with suppress(NoSuchWindowException):
            self.switch(len(self.open))
        return [f"tab {len(self.open)} opened and is now current" if new else "the tab closed itself"]

    def close(self, tab: str) -> None:
        self._dropped.add(tab)
        self._browser.devtools.call("Target.closeTarget", targetId=tab)

    def titles(self) -> list[str]:
        targets = self._targets()
        return [targets.get(tab, {}).get("title", "") for tab in self.open]

    def _targets(self) -> dict[str, dict[str, str]]:
        targets = self._browser.devtools.call("Target.getTargets")["targetInfos"]
        return {target["targetId"]: target for target in targets if target["type"] == "page"}

    def _gets_a_page(self, tab: str) -> bool:
        """WebDriver hangs on a tab that never loads, as when its address is refused or is a download."""
        started = time.monotonic()
        while (target := self._targets().get(tab)) and self._let_through.get(tab) is not False:
            waited = time.monotonic() - started
            stays_blank = tab not in self._let_through and waited > BLANK_TAB_S
            if tab in self._browser.devtools.loaded or (stays_blank and target["url"]):
                return True
            if waited > PAGE_LOAD_S:
                break
            time.sleep(0.03)
        self.close(tab)
        return False
