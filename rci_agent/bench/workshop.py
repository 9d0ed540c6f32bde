"""Where tasks are set up: one browser that is replaced when it dies, and folders that never outlast us."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rci_agent.bench.task import Task, Workplace
from rci_agent.browser.chrome.launch import Browser
from rci_agent.runtime.environment import Environment
from rci_agent.terminal.changes.file_tree import remove_tree

# Chromium grows as it works. A new one now and then bounds that, for about a second each time.
EPISODES_A_BROWSER = 200
# Its input ends when we do, even by SIGKILL. It sweeps twice, as what wrote there takes a moment to end.
_SWEEPER = """trap "" TERM HUP INT; read _; rm -rf "$0"; sleep 2
find "$0" -type d ! -perm -700 -exec chmod u+rwx {} ";"; rm -rf "$0"
"""


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A temporary folder that is removed even if this process is killed."""
    folder = Path(tempfile.mkdtemp(prefix="rci-episode-"))
    with subprocess.Popen(
        ["/bin/sh", "-c", _SWEEPER, folder],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env={"PATH": os.defpath},
        start_new_session=True,
    ) as sweeper:
        try:
            yield folder
        finally:
            try:
                folder.rmdir()
            except OSError:
                remove_tree(folder)
            sweeper.kill()


class Workshop:
    """Nothing is started until a task needs it."""

    def __init__(self, headed: bool = False) -> None:
        self._headed = headed
        self._browser: Browser | None = None
        self._opened = 0

    @contextmanager
    def open(self, task: Task) -> Iterator[Environment]:
        """For one episode."""
        if self._opened >= EPISODES_A_BROWSER:
            self.close()
        self._opened += 1
        with scratch_folder() as folder, task.open(Workplace(folder, self._live_browser)) as env:
            yield env

    @property
    def browser_version(self) -> str:
        return self._browser.version if self._browser else ""

    def drop_dead_browser(self) -> bool:
        """After a fault. Returns whether the browser had died."""
        if has_died := self._browser is not None and not self._browser.alive:
            self.close()
        return has_died

    def close(self) -> None:
        browser, self._browser, self._opened = self._browser, None, 0
        if browser:
            browser.close()

    def _live_browser(self) -> Browser:
        if self._browser is None:
            self._browser = Browser(headed=self._headed)
        return self._browser
