"""MiniWoB++ as an environment: the miniwob package's own pages and rewards, in a shared browser."""

import base64
import re
import threading
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import gymnasium
from bs4 import BeautifulSoup
from miniwob.selenium_instance import HTML_DIR, SeleniumInstance
from selenium.common import JavascriptException
from selenium.webdriver.support.wait import WebDriverWait

from rci_agent.browser.colours import colour_name
from rci_agent.browser.env import BrowserEnv
from rci_agent.browser.guard import Guard
from rci_agent.browser.launch import PAGE_LOAD_S, Browser, first_line
from rci_agent.browser.sites import Sites
from rci_agent.environment import Verdict
from rci_agent.errors import Fault, SetupError

_HARNESS = "#reward-display, #click-canvas, #sync-task-cover, #query-wrap"
# A larger limit overflows the page's timer. A click on the cover would start again and erase the reward.
_PREPARE = """
if (document.readyState !== "complete") {
  await new Promise((done) => addEventListener("load", () => setTimeout(done)));
}
core.EPISODE_MAX_TIME = 1e9;
core.cover_div.onclick = null;
"""
# The goal as a person reads it. A swatch stands where the colour's name would.
_GOAL = """
const swatches = [...document.querySelectorAll("#query *")]
  .filter((part) => !part.textContent && part.offsetWidth)
  .map((part) => getComputedStyle(part).backgroundColor);
const utterance = core.getUtterance();
return [utterance.utterance ?? utterance, swatches.filter((colour) => colour.startsWith("rgb("))];
"""


def registered_tasks() -> list[str]:
    specs = gymnasium.registry.values()
    return sorted(spec.name for spec in specs if spec.namespace == "miniwob")


class _QuietFiles(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


@cache
def _served_pages() -> str:
    """The flight sites need HTTP for their frames. The package's own server logs every request."""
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

    verbs = tuple(verb for verb in BrowserEnv.verbs if verb.name not in ("goto", "back", "tab", "upload"))
    leave_out = f"{_HARNESS}, #query"
    target_wait_s = 0.2

    def __init__(
        self, browser: Browser, page: str | Path, *, solved_from: float = 1.0, raw_view: bool = False
    ) -> None:
        super().__init__(browser)
        self._solved_from, self._raw_view = solved_from, raw_view
        base_url = _served_pages() if str(page).startswith("flight.") else None
        self._task = SeleniumInstance(
            0, str(page), base_url=base_url, field_extractor=lambda _: [], block_on_reset=False
        )
        self._task.driver = self.driver
        self._stand_in = _package_file if isinstance(page, Path) else None
        if isinstance(page, Path):
            self._task.url = page.resolve().as_uri()

    def begin(self, seed: int) -> str:
        with self.driving():
            self.clear_tab()
            Guard(self.browser, Sites([self._task.url]), lambda question: False, self._stand_in)
            self.browser.devtools.call("Browser.setDownloadBehavior", behavior="deny")
            # A page that is used again keeps text and scroll positions from the episode before.
            self.driver.get(self._task.url)
            try:
                self.driver.execute_script(_PREPARE)
                self._task.begin_task(seed)
                ready = WebDriverWait(self.driver, PAGE_LOAD_S, poll_frequency=0.02)
                ready.until(lambda driver: driver.execute_script("return WOB_TASK_READY"))
                goal, swatches = self.driver.execute_script(_GOAL)
            except JavascriptException as error:
                raise (SetupError if self._stand_in else Fault)(
                    f"{self._task.url} does not run as a MiniWoB page: {first_line(error)}"
                ) from error
        unnamed = [name for name in map(colour_name, swatches) if name not in goal]
        return " ".join([goal, *(f"(The colour shown is {name}.)" for name in unnamed)])

    def observe(self) -> str:
        view = super().observe()
        if not self._raw_view or self.dialog:
            return view
        with self.driving():
            html = self.driver.execute_script(
                "return (document.querySelector('iframe#wrap')?.contentDocument ?? document).body.innerHTML"
            )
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
                outcome = self._task.get_metadata()
            except JavascriptException:
                return Verdict(False, "the agent left the task's page", -1.0)
        if not outcome["done"]:
            return None
        reward = float(outcome["raw_reward"] or 0)
        return Verdict(reward >= self._solved_from - 1e-9, f"raw reward {reward:g}", reward)

    def check(self, answer: str) -> Verdict:
        return self.ended() or Verdict(False, "the task has not ended, so something is still to do")

    def screenshot(self) -> bytes | None:
        if self.dialog:
            return None
        size = {"width": self._task.task_width, "height": self._task.task_height}
        with self.driving():
            self.driver.execute_script("if (window.core?.cover_div) core.cover_div.style.display = 'none'")
            shot = self.driver.execute_cdp_cmd(
                "Page.captureScreenshot", {"clip": {"x": 0, "y": 0, "scale": 1, **size}}
            )
        return base64.b64decode(shot["data"])
