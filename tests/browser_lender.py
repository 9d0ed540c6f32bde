"""Starting Chromium takes longer than most tests, so a file's sessions can pass one on."""

from contextlib import contextmanager, suppress

from rci_agent.browser.chrome.launch import Browser
from rci_agent.browser.chrome.navigation import open_address


class BrowserLender:
    def __init__(self):
        self._idle = []

    @contextmanager
    def lend(self, **launch):
        """In the place of `Browser`. One with settings of its own is never shared."""
        if any(launch.values()):
            with Browser(**launch) as browser:
                yield browser
            return
        browser = self._idle.pop() if self._idle else Browser()
        try:
            yield browser
        finally:
            self._idle.append(browser) if _wiped(browser) else browser.close()

    def close(self):
        while self._idle:
            self._idle.pop().close()


def _wiped(browser):
    """Whether it is left with one empty tab, no history and no cookies."""
    devtools = browser.devtools
    with suppress(Exception):
        if devtools.connected and not (devtools.dialogs or devtools.workers):
            open_address(devtools, browser.tab, "about:blank")
            devtools.call_in(browser.tab, "Page.resetNavigationHistory")
            devtools.call("Storage.clearCookies")
            return browser.alive and not devtools.dialogs and browser.driver.window_handles == [browser.tab]
    return False
