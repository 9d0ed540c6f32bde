"""Opens an address, or goes back. WebDriver would accept a warning of unsaved work unseen."""

from rci_agent.browser.chrome.devtools import DevTools
from rci_agent.browser.chrome.launch import PAGE_LOAD_S
from rci_agent.errors import ActionError

# A download or a refusal aborts the navigation, and a status is read from the page that arrives.
_TOLD_ELSEWHERE = (
    "net::ERR_ABORTED",
    "net::ERR_HTTP_RESPONSE_CODE_FAILURE",
    "net::ERR_INVALID_AUTH_CREDENTIALS",
)


def open_address(devtools: DevTools, tab: str, url: str) -> None:
    session = devtools.sessions.get(tab)
    try:
        reply = devtools.await_reply(devtools.send("Page.navigate", session, url=url), PAGE_LOAD_S)
    except TimeoutError as error:
        devtools.send("Page.stopLoading", session)
        raise ActionError("the page took too long to load") from error
    if (problem := reply.get("error") or reply.get("errorText")) and problem not in _TOLD_ELSEWHERE:
        raise ActionError(problem)


def go_back(devtools: DevTools, tab: str) -> None:
    history = devtools.call_in(tab, "Page.getNavigationHistory")
    earlier = history["entries"][: history["currentIndex"]]
    if not earlier or not earlier[-1]["url"].startswith(("http", "file:")):
        raise ActionError("there is no earlier page")
    devtools.call_in(tab, "Page.navigateToHistoryEntry", entryId=earlier[-1]["id"])
