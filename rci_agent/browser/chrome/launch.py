"""Starts Chromium through Selenium, so that no process of it outlives ours."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path
from typing import Self

from selenium import webdriver
from selenium.common import UnexpectedAlertPresentException, WebDriverException
from selenium.webdriver.chrome.service import Service
from urllib3.exceptions import HTTPError
from websocket import WebSocketException

from rci_agent.browser.chrome.blinkers import Blinkers
from rci_agent.browser.chrome.devtools import DevTools, DocumentGone
from rci_agent.browser.chrome.finding import find_chrome, find_driver
from rci_agent.errors import Fault, SetupError

# What Selenium raises when the browser or its driver has died.
DRIVER_ERRORS = (WebDriverException, HTTPError, ConnectionError)
PAGE_LOAD_S = 30
SESSION_COOKIE_S = 30 * 24 * 3600
INSTALL_HINT = (
    "install Chrome or Chromium (Debian: apt-get install chromium chromium-driver), "
    "or name it in RCI_CHROME and its driver in RCI_CHROMEDRIVER"
)
_FLAGS = (
    "--window-size=1280,1000",
    "--lang=en-US",
    "--disable-component-update",
    "--disable-dev-shm-usage",
    "--disable-quic",
    "--disable-smooth-scrolling",
    # Chrome tells pages that there is no mouse if it finds none, and their styles then ignore a hover.
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
)
_FEATURES_OFF = (
    # A page that comes from a cache of whole pages would pass the navigation guard unseen.
    *("BackForwardCache", "Prerender2"),
    *("Translate", "AutofillServerCommunication"),
    # Even headless, Chrome draws its toolbar as web pages. These take over half the CPU time of a page load.
    *("InitialWebUI", "PreloadTopChromeWebUI", "WebUIReloadButton", "RenderDocument"),
    *("WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup"),
)
_PREFERENCES = {
    "credentials_enable_service": False,
    "profile.password_manager_leak_detection": False,
    "autofill.profile_enabled": False,
    "plugins.always_open_pdf_externally": True,  # for one that a script made, which has no request to hold
    "net.network_prediction_options": 2,
}
# Leads the browser's process group. Its input ends when we do, even by SIGKILL.
_WATCHDOG = 'trap "" TERM HUP INT; read _; kill -TERM 0; sleep 1; rm -rf "$0"; kill -KILL 0'


@dataclass(frozen=True)
class Launch:
    """Which browser to use. By default it is a headless Chrome with a fresh profile.

    Attributes:
        headed: Show the window.
        profile: A folder that keeps cookies and logins between runs.
        attach: HOST:PORT of a running Chrome's debugging port. The work is done in a new tab of that Chrome.
    """

    headed: bool = False
    profile: Path | None = None
    attach: str = ""


class Browser:
    """A Chromium of our own or, with `attach`, a new tab in one that runs with a debugging port."""

    def __init__(self, *, headed: bool = False, profile: Path | None = None, attach: str = "") -> None:
        if headed and sys.platform == "linux" and not any(map(os.getenv, ("DISPLAY", "WAYLAND_DISPLAY"))):
            raise SetupError("--headed needs a display: leave it out, or run under xvfb-run")
        self.attached = bool(attach)
        with ExitStack() as cleanup:
            scratch = tempfile.mkdtemp(prefix="rci-")
            cleanup.callback(shutil.rmtree, scratch, ignore_errors=True)
            watchdog = subprocess.Popen(
                ["/bin/sh", "-c", _WATCHDOG, scratch],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env={"PATH": os.defpath},
                process_group=0,
            )
            cleanup.enter_context(watchdog)
            cleanup.callback(os.killpg, watchdog.pid, signal.SIGKILL)
            service = Service(
                find_driver(chrome := find_chrome()),
                env=os.environ | {"TMPDIR": scratch},
                popen_kw={"process_group": watchdog.pid},
            )
            os.environ.setdefault("SE_AVOID_STATS", "true")
            try:
                address = self._join(attach, cleanup) if attach else ""
                self.driver = webdriver.Chrome(_options(chrome, headed, profile, address), service)
            except (
                *DRIVER_ERRORS,
                OSError,
                ValueError,
                KeyError,
                HTTPException,
                WebSocketException,
            ) as error:
                raise SetupError(_launch_fault(error, profile, attach)) from error
            cleanup.callback(service.process.wait)
            cleanup.callback(service.process.kill)
            self.tab = self.driver.current_window_handle
            if not attach:
                self.devtools = DevTools(self.driver.capabilities["goog:chromeOptions"]["debuggerAddress"])
                cleanup.callback(self.devtools.close)
            agent = self.devtools.call("Browser.getVersion")["userAgent"] if attach else ""
            self.has_window = "Headless" not in agent if attach else headed
            if profile and not attach:
                cleanup.callback(self._quit)
            self._cleanup = cleanup.pop_all()

    @property
    def version(self) -> str:
        return str(self.driver.capabilities["browserVersion"])

    @property
    def alive(self) -> bool:
        try:
            self.devtools.worlds.evaluate(self.tab, self.tab, "1")
        except UnexpectedAlertPresentException:
            pass
        except (Fault, DocumentGone, WebDriverException):
            return False
        return self.driver.service.process.poll() is None

    def close(self) -> None:
        self._cleanup.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _join(self, attach: str, cleanup: ExitStack) -> str:
        """Open a tab in the user's Chrome. Returns the address at which the driver sees only that tab."""
        address = attach.removeprefix("http://").rstrip("/")
        self.devtools = DevTools(address, shared=True)
        cleanup.callback(self.devtools.close)
        cleanup.callback(self._close_first_tab)
        return cleanup.enter_context(closing(Blinkers(self.devtools, address))).address

    def _close_first_tab(self) -> None:
        with suppress(Fault):
            self.devtools.call("Target.closeTarget", targetId=self.devtools.first_tab)

    def _quit(self) -> None:
        """Politely, so that the profile's cookies are saved. Session cookies get a date, and so last."""
        with suppress(Fault):
            cookies = self.devtools.call("Storage.getCookies").get("cookies", [])
            lasting = {"expires": time.time() + SESSION_COOKIE_S}
            self.devtools.call("Storage.setCookies", cookies=[c | lasting for c in cookies if c["session"]])
        with suppress(*DRIVER_ERRORS):
            self.driver.quit()


def _options(chrome: str | None, headed: bool, profile: Path | None, attach: str) -> webdriver.ChromeOptions:
    options = webdriver.ChromeOptions()
    options.page_load_strategy = "eager"
    options.unhandled_prompt_behavior = "ignore"
    options.timeouts = {"pageLoad": PAGE_LOAD_S * 1000}
    if attach:
        options.debugger_address = attach
        return options
    options.binary_location = chrome or ""
    for flag in (*_FLAGS, f"--disable-features={','.join(_FEATURES_OFF)}"):
        options.add_argument(flag)
    if not headed:
        options.add_argument("--headless")
        options.add_argument("--disable-gpu")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    if profile:
        options.add_argument(f"--user-data-dir={Path(profile).resolve()}")
        # With these, which the driver adds, Chrome discards the cookies that the system's keyring protects.
        options.add_experimental_option("excludeSwitches", ["password-store", "use-mock-keychain"])
    else:
        options.add_experimental_option("prefs", _PREFERENCES)
    return options


def first_line(error: Exception) -> str:
    return str(getattr(error, "msg", None) or error).strip().split("\n")[0].split("; For documentation")[0]


def _launch_fault(error: Exception, profile: Path | None, attach: str) -> str:
    if attach:
        return (
            f"no Chrome answers at {attach}: start it with --remote-debugging-port, and with a "
            "--user-data-dir of its own, since Chrome 136 and later ignore that port on the default profile"
        )
    fix = f"close any Chrome that is using {profile}, or {INSTALL_HINT}" if profile else INSTALL_HINT
    return f"the browser did not start ({first_line(error)[:120]}): {fix}"
