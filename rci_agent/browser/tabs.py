"""Follows the tabs that a page opens and closes."""

from contextlib import suppress

from selenium.common import NoSuchWindowException

from rci_agent.browser.guard import Guard
from rci_agent.browser.launch import Browser
from rci_agent.errors import ActionError, Fault


class Tabs:
    def __init__(self, browser: Browser, guard: Guard) -> None:
        self._browser, self._guard = browser, guard
        self.open = [browser.tab]
        self.current = browser.tab

    def switch(self, number: int) -> None:
        if not 1 <= number <= len(self.open):
            raise ActionError(f"there is no tab {number}: {len(self.open)} are open")
        self.current = self.open[number - 1]
        self._browser.driver.switch_to.window(self.current)

    def follow(self) -> list[str]:
        """Make a new tab the current one, or leave one that has closed. Returns what happened."""
        alive = [tab for tab in self._browser.driver.window_handles if self._guard.owns(tab)]
        if not alive:
            raise Fault("the browser's last tab was closed")
        new = [tab for tab in alive if tab not in self.open]
        self.open = [tab for tab in self.open if tab in alive] + new
        if not new and self.current in alive:
            return []
        with suppress(NoSuchWindowException):
            self.switch(len(self.open))
        return [
            f"tab {len(self.open)} opened and is now current"
            if new
            else f"the tab closed; now in tab {len(self.open)}"
        ]

    def close_current(self) -> None:
        self._browser.devtools.call("Target.closeTarget", targetId=self.current)
        self._guard.disown(self.open.pop(self.open.index(self.current)))
        self.switch(len(self.open))

    def titles(self) -> list[str]:
        targets = self._browser.devtools.call("Target.getTargets")["targetInfos"]
        titles = {target["targetId"]: target["title"] for target in targets}
        return [titles.get(tab, "") for tab in self.open]
