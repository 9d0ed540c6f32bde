"""One browser and one server for all the goals of a library, with a fresh page for each."""

import json
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import groupby
from pathlib import Path
from typing import Any

from rci_agent.api import BrowserSession, Fault, Step, Unattended, open_browser

from .applications import EDITORS, HostedApplication, HostedEditor
from .pages import built, served
from .suite import Goal, State

DRAWING_S = 30
STILL_S = 0.1  # a state that lasts this long is taken as final
APPLICATION_STILL_S = 0.5
EDITOR_OPENING_S = 3  # its kernel connects, and runs the notebook, after the page is drawn


class Stand:
    def __init__(self, folder: Path, cleanup: ExitStack) -> None:
        scratch = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="explicit-")))
        self.application: HostedApplication | None = None
        self._editor: HostedEditor | None = None
        if (folder / "package.json").exists():
            self._url = cleanup.enter_context(served(built(folder)))
        elif folder.name in EDITORS:
            self._editor = HostedEditor(folder)
        else:
            self.application = HostedApplication(folder.name, scratch, cleanup)
            self._url = self.application.instance.url
        self._cleanup, self._runs = cleanup.enter_context(ExitStack()), scratch
        self._events: list[dict[str, Any]] = []
        self._browser: BrowserSession | None = None

    def open(self, goal: Goal) -> BrowserSession:
        """The goal's page as it is at first. The agent remembers nothing of earlier goals."""
        if self._editor:
            self.close_browser()  # and the last goal's server with it
            url = self._editor.start(goal.page, self._cleanup)
        else:
            url = self._url + (goal.page if self.application else f"/{goal.page}.html")
        sign_in = self.application and self.application.sign_in
        start = self._url + sign_in if sign_in else url
        self._events.clear()
        if self.application:
            self.application.reset()
        if self._browser:
            if not self._browser.result:  # a solution's steps are still under way
                self._browser.act("done")
            self._dismiss_dialog()
            self._evaluate("localStorage.clear(), sessionStorage.clear()")
            self._browser.start_over(start)
        else:
            out, keep = tempfile.mkdtemp(dir=self._runs), self._events.append
            browser = open_browser(start, approver=Unattended(yes=True), out=out, listener=keep)
            self._browser = self._cleanup.enter_context(browser)
        if start != url:
            self._browser.start_over(url)
        self._await_drawing()
        self._browser._operator.forget_events_from(0)
        self._events.clear()
        return self._browser

    def close_browser(self) -> None:
        """The next goal gets a new one."""
        self._browser = None
        self._cleanup.close()

    def state(self) -> State:
        """The state once it has come to rest. An alert that was left open is dismissed."""
        self._dismiss_dialog()
        state = self._read()
        for _ in range(10):
            time.sleep(APPLICATION_STILL_S if self.application or self._editor else STILL_S)
            if state == (state := self._read()):
                break
        return state

    def save_trace(self, folder: Path) -> None:
        """The events since the page was opened."""
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "trace.jsonl").write_text("".join(json.dumps(event) + "\n" for event in self._events))

    def _read(self) -> State:
        if hosted := self.application or self._editor:
            return hosted.state() | {"_path": self._evaluate("location.pathname")}
        return dict(json.loads(self._evaluate("JSON.stringify(window.state?.() ?? {})")))

    def _await_drawing(self) -> None:
        """So that the agent starts on a page that a user would call ready."""
        drawn = "document.querySelector('input, button')" if self.application else "window.state"
        drawn = self._editor.drawn if self._editor else drawn
        deadline = time.monotonic() + DRAWING_S
        while not self._evaluate(f"!!{drawn} && !!document.body.innerText.trim()"):
            if time.monotonic() > deadline:
                raise Fault(f"the page is empty or has no {drawn}")
            time.sleep(0.05)
        if self._editor:
            time.sleep(EDITOR_OPENING_S)

    # The public API runs no script in a page, and the judge must stay out of the agent's trace.

    def _evaluate(self, script: str) -> Any:
        """In the page's own world, where `window.state` is."""
        assert self._browser
        env = self._browser._env
        reply = env.browser.devtools.call_in(
            env.browser.tab, "Runtime.evaluate", expression=script, returnByValue=True
        )
        if "exceptionDetails" in reply:
            raise Fault(f"`{script}` failed: {reply['result'].get('description')}")
        return reply["result"].get("value")

    def _dismiss_dialog(self) -> None:
        if self._browser and self._browser._env.dialog:
            self._browser.act("dialog dismiss")


def stands(goals: Iterable[Goal]) -> Iterator[tuple[Goal, Stand]]:
    for folder, its_goals in groupby(goals, lambda goal: goal.folder):
        with ExitStack() as cleanup:
            stand = Stand(folder, cleanup)
            for goal in its_goals:
                yield goal, stand


def walk(goals: Iterable[Goal]) -> Iterator[tuple[Goal, Step | None, str | None, BrowserSession]]:
    """Visits every page state along each goal's solution, the first and the last too.

    Yields the goal, the step just taken (None at first), the next instruction (None at last) and the browser.
    """
    for goal, stand in stands(goals):
        browser, step = stand.open(goal), None
        for line in goal.solution:
            yield goal, step, line, browser
            if not (step := browser.act(line)).ok:
                break
        yield goal, step, None, browser
