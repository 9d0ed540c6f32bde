"""MiniWoB++ as an environment: the miniwob package's own pages and rewards, in a shared browser."""

import base64
import re
import threading
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from os import PathLike
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

import gymnasium
from bs4 import BeautifulSoup
from miniwob.constants import FLIGHT_TASK_HEIGHT, FLIGHT_TASK_WIDTH, TASK_HEIGHT, TASK_WIDTH
from miniwob.selenium_instance import HTML_DIR
from selenium.common import JavascriptException, UnexpectedAlertPresentException

from rci_agent.browser.browser_env import BrowserEnv
from rci_agent.browser.chrome.devtools import DocumentGone
from rci_agent.browser.chrome.launch import Browser, first_line
from rci_agent.browser.js import episode_script
from rci_agent.browser.page.colours import colour_name
from rci_agent.browser.policy.guard import Guard
from rci_agent.browser.policy.sites import Sites
from rci_agent.errors import Fault
from rci_agent.instructions.arguments import Point
from rci_agent.runtime.environment import Verdict

_HARNESS = "#reward-display, #click-canvas, #sync-task-cover, #query-wrap"
_ENDED = "[WOB_DONE_GLOBAL, WOB_RAW_REWARD_GLOBAL, window.WOB_THROWN]"
_NOTE_ERRORS = "addEventListener('error', (event) => { window.WOB_THROWN ??= event.message })"
_RAW_BODY = "(document.querySelector('iframe#wrap')?.contentDocument ?? document).body.innerHTML"
_UNCOVER = "if (window.core?.cover_div) core.cover_div.style.display = 'none'"


def registered_tasks() -> list[str]:
    specs = gymnasium.registry.values()
    return sorted(spec.name for spec in specs if spec.namespace == "miniwob")


class _QuietFiles(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass

    def guess_type(self, path: str | PathLike[str]) -> str:
        # These pages do not name their encoding, and Chrome works it out only for a file.
        return "text/html; charset=utf-8" if Path(path).parent.name == "miniwob" else super().guess_type(path)

    def end_headers(self) -> None:
        # Chrome then keeps the compiled scripts too, which it never does for a file: address.
        self.send_header("Cache-Control", "max-age=86400, immutable")
        super().end_headers()


@cache
def _served_pages() -> str:
    """HTTP is faster, and the flight sites' frames need it. The package's own server logs every request."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(_QuietFiles, directory=str(HTML_DIR)))
    server.handle_error = lambda request, client_address: None  # type: ignore[method-assign]
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}/"


def _package_file(url: str) -> Path | None:
    """A user's page asks for `../core/core.js` as the package's pages do, wherever it lies."""
    wanted = Path(url2pathname(urlsplit(url).path))
    part = re.search(r"/((?:core|common)/.+|core\.(?:js|css))$", wanted.as_posix())
    ours = part and HTML_DIR / (part[1] if "/" in part[1] else f"core/{part[1]}")
    return ours if ours and ours.is_file() and not wanted.exists() else None


class MiniWoBEnv(BrowserEnv):
    """`page` is a registered task's name, or the path of a page written against MiniWoB's `core.js`."""

    verbs = tuple(verb for verb in BrowserEnv.verbs if not verb.live_only)
    leave_out = f"{_HARNESS}, #query"
    is_exercise = True
    target_wait_s = 0.2
    picture_scale = 4  # a task is 160 by 210 pixels, which is too small for a model to read

    def __init__(
        self, browser: Browser, page: str | Path, *, solved_from: float = 1.0, raw_view: bool = False
    ) -> None:
        super().__init__(browser)
        self.page.heeds_layers = False  # the embedded model has learnt these pages with all that is on them
        self._solved_from, self._raw_view = solved_from, raw_view
        self._stand_in = _package_file if isinstance(page, Path) else None
        self._size = TASK_WIDTH, TASK_HEIGHT
        if isinstance(page, Path):
            self._url = page.resolve().as_uri()
        elif page.startswith("flight."):
            self._url = f"{_served_pages()}{page.replace('.', '/')}/wrapper.html"
            self._size = FLIGHT_TASK_WIDTH, FLIGHT_TASK_HEIGHT
            self.picture_scale = 2
        else:
            self._url = f"{_served_pages()}miniwob/{page}.html"

    def _run(self, script: str) -> Any:
        return self.browser.devtools.worlds.evaluate(self.tab, self.tab, script, main=True)

    def begin(self, seed: int) -> str:
        devtools = self.browser.devtools
        with self.driving():
            self.clear_tab()
            Guard(self.browser, Sites([self._url]), lambda question: False, self._stand_in)
            devtools.send("Browser.setDownloadBehavior", behavior="deny")
            try:
                # A page that is used again keeps text and scroll positions from the episode before.
                devtools.call_in(self.tab, "Page.navigate", url=self._url)
                goal, colours, icons = self._run(episode_script(seed))
                if self._stand_in:  # some of the package's own pages throw, and work all the same
                    self._run(_NOTE_ERRORS)
                self._await_change(0)
            except UnexpectedAlertPresentException as error:
                raise Fault(f"{self._url} does not run as a MiniWoB page: it opens a dialog") from error
            except (JavascriptException, DocumentGone) as error:
                raise Fault(f"{self._url} does not run as a MiniWoB page: {first_line(error)}") from error
        if not goal.strip():
            raise Fault(f"{self._url} does not run as a MiniWoB page: it gives no goal")
        pictured = [
            f"(The colour shown is {name}.)" for name in map(colour_name, colours) if name not in goal
        ]
        return " ".join([goal, *pictured, *(f"(The icon shown is {name}.)" for name in icons)])

    def observe(self) -> str:
        view = super().observe()
        if not self._raw_view or self.dialog:
            return view
        with self.driving():
            html = self._run(_RAW_BODY)
        body = BeautifulSoup(html, "html.parser")
        for part in body.select(_HARNESS):
            part.decompose()
        # As published it is not cut, unless the model's window has forced a smaller view.
        return str(body).strip()[: self.view_limit if self.view_limit < type(self).view_limit else None]

    def ended(self) -> Verdict | None:
        if self.dialog:
            return None
        with self.driving():
            try:
                done, reward, thrown = self._run(_ENDED)
            except (JavascriptException, DocumentGone):
                return Verdict(False, "the agent left the task's page", -1.0)
            except UnexpectedAlertPresentException:
                return None
        if not done and thrown:
            raise Fault(f"the task's page is broken: {thrown}")
        if not done:
            return None
        if not isinstance(reward, int | float) and self._stand_in:
            raise Fault("the task's page is broken: its reward is not a number")
        reward = float(reward or 0)
        return Verdict(reward >= self._solved_from - 1e-9, f"raw reward {reward:g}", reward)

    def check(self, answer: str) -> Verdict:
        return self.ended() or Verdict(False, "the task has not ended, so something is still to do")

    def screenshot(self) -> bytes | None:
        return self._picture(1)

    def sharp_screenshot(self) -> bytes | None:
        return self._picture(self.picture_scale)

    def picture_size(self) -> Point:
        return self._size

    def _picture(self, scale: int) -> bytes | None:
        if self.dialog:
            return None
        size = {"width": self._size[0], "height": self._size[1]}
        with self.driving():
            self._run(_UNCOVER)
            shot = self.driver.execute_cdp_cmd(
                "Page.captureScreenshot", {"clip": {"x": 0, "y": 0, "scale": scale, **size}}
            )
        return base64.b64decode(shot["data"])
