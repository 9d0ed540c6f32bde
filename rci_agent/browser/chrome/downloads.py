"""Files that a page sends to the run's folder."""

import shutil
import threading
import uuid
from collections.abc import Callable
from pathlib import Path

from rci_agent.browser.chrome.devtools import Params
from rci_agent.browser.chrome.launch import Browser
from rci_agent.storage import unused_name

DOWNLOAD_WAIT_S = 120
LONGEST_FILE_NAME = 200  # bytes


class Downloads:
    def __init__(self, browser: Browser, folder: Path, seconds_left: Callable[[], float]) -> None:
        self._devtools, self._attached = browser.devtools, browser.attached
        self._folder, self._seconds_left = folder, seconds_left
        self._change = threading.Condition()
        self._running: dict[str, str] = {}
        self._whole: list[tuple[Path, str]] = []  # where each lies, and its name
        self._broken: list[str] = []
        self._added: set[Path] = set()
        self.saved: list[Path] = []
        self.shown: set[Path] = set()  # those of `saved` that a page shows too
        self._devtools.handlers["Browser.downloadWillBegin"] = self._begin
        self._devtools.handlers["Browser.downloadProgress"] = self._progress
        # Under a name of the browser's making until it is whole, so that no half file passes for one.
        where = {"behavior": "allowAndName", "downloadPath": str(folder)}
        # This holds for all tabs, so the user's own browser keeps its folder. We take our files from there.
        self._devtools.call(
            "Browser.setDownloadBehavior",
            eventsEnabled=True,
            **({"behavior": "default"} if self._attached else where),
        )

    def finish(self) -> tuple[list[str], list[str]]:
        """Wait for those under way. Returns what was saved and what failed since the last call."""
        limit_s = min(DOWNLOAD_WAIT_S, max(self._seconds_left(), 0))
        with self._change:
            self._change.wait_for(lambda: not self._running, limit_s)
            late, self._running = self._running, {}
            broken, self._broken = self._broken, []
        for guid in late:
            self._devtools.call("Browser.cancelDownload", guid=guid)
        why = f"took over {limit_s} s" if limit_s == DOWNLOAD_WAIT_S else "outlasted the time budget"
        return self.take_whole(), [*(f"the download of {name} {why}" for name in late.values()), *broken]

    def take_whole(self) -> list[str]:
        """Save those that have arrived, without waiting, and say so."""
        with self._change:
            whole, self._whole = self._whole, []
        return [f"downloaded {self._keep(file, name)}" for file, name in whole]

    def add(self, name: str, content: bytes) -> None:
        """A file that is being shown as a page. Going back to it saves no second copy."""
        if any(file.is_file() and file.read_bytes() == content for file in list(self.shown)):
            return
        self._folder.mkdir(parents=True, exist_ok=True)
        (file := self._folder / uuid.uuid4().hex).write_bytes(content)
        with self._change:
            self._added.add(file)
            self._whole.append((file, name))

    def _keep(self, file: Path, name: str) -> Path:
        name = (
            Path(name.replace("\0", ""))
            .name.encode(errors="replace")[-LONGEST_FILE_NAME:]
            .decode(errors="ignore")
        )
        self._folder.mkdir(parents=True, exist_ok=True)
        path = unused_name(self._folder / (name or "download"))
        shutil.move(file, path)
        self.saved.append(path)
        if file in self._added:
            self.shown.add(path)
        return path

    def _begin(self, event: Params, session: str) -> None:
        if self._devtools.tab_of(event["frameId"]) or not self._attached:
            with self._change:
                self._running[event["guid"]] = event["suggestedFilename"]

    def _progress(self, event: Params, session: str) -> None:
        with self._change:
            if event["state"] == "inProgress" or event["guid"] not in self._running:
                return
            name = self._running.pop(event["guid"])
            file = Path(event.get("filePath", "")) if self._attached else self._folder / event["guid"]
            if event["state"] != "completed":
                self._broken.append(f"the download of {name} broke off")
            elif file.is_file():
                self._whole.append((file, name))
            else:
                self._broken.append(f"{name} is in the browser's own download folder, and not in the run's")
            self._change.notify_all()
