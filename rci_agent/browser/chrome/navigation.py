"""Opens an address, or goes back."""

from selenium.common import TimeoutException, WebDriverException

from rci_agent.browser.chrome.launch import Browser, first_line
from rci_agent.errors import ActionError


def open_address(browser: Browser, url: str) -> None:
    try:
        browser.driver.get(url)
    except TimeoutException as error:
        browser.driver.execute_cdp_cmd("Page.stopLoading", {})
        raise ActionError("the page took too long to load") from error
    except WebDriverException as error:
        if "net::" in str(error.msg) or "invalid argument" in str(error.msg):
            raise ActionError(first_line(error).removeprefix("unknown error: ")) from error
        raise


def go_back(browser: Browser) -> None:
    history = browser.driver.execute_cdp_cmd("Page.getNavigationHistory", {})
    earlier = history["entries"][: history["currentIndex"]]
    if not earlier or not earlier[-1]["url"].startswith(("http", "file:")):
        raise ActionError("there is no earlier page")
    browser.driver.back()
