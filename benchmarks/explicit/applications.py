"""Runs an application of envs/apps for its goals, and tells what each changed in its data."""

import json
import re
import sqlite3
import tempfile
import tomllib
from contextlib import ExitStack, closing
from importlib import import_module
from pathlib import Path
from random import Random
from urllib.parse import urlsplit

from rci_agent.envs.apps.hosting import DATABASE, Instance
from rci_agent.envs.web.judging import Stage

from rci_agent.api import SetupError

from .suite import State

SEED = 1000
APPLICATIONS = ("dash", "gradio", "nicegui", "streamlit", "wagtail")  # those whose data is one database
EDITORS = {  # those whose data is files, each with a script that is true once its page is ready
    "jupyterlab": "document.querySelector('.jp-DirListing-item') && !window['jupyterlab-splash']",
    "marimo": "document.querySelector('.cm-content, a[href*=\"file=\"]')",
}


class HostedApplication:
    def __init__(self, name: str, folder: Path, cleanup: ExitStack) -> None:
        if name not in APPLICATIONS:
            raise SetupError(f"{name} has no package.json, and is none of {', '.join(APPLICATIONS)}")
        module = import_module(f"rci_agent.envs.apps.applications.{name}")
        self.instance: Instance = module._start(Random(SEED), Stage(folder, cleanup))[0]
        self.sign_in: str = getattr(module, "SIGNED_IN", "")
        self._database = cleanup.enter_context(closing(sqlite3.connect(folder / DATABASE, timeout=60)))
        self._first = cleanup.enter_context(closing(sqlite3.connect(":memory:")))
        self._database.backup(self._first)

    def describe(self) -> str:
        """The starting data, a row a line."""
        return "\n".join(f"{table}.{row} {values}" for (table, row), values in self.instance.before.items())

    def reset(self) -> None:
        self._first.backup(self._database)

    def state(self) -> State:
        """Only what differs from the starting data."""
        state: State = {}
        for table, row, values in self.instance.changes():
            if values is None:
                state.setdefault(f"{table}.deleted", []).append(row)
            elif row is None:  # TOML has no null
                added = {column: value for column, value in values.items() if value is not None}
                state.setdefault(f"{table}.added", []).append(added)
            else:
                state |= {f"{table}.{row}.{column}": value for column, value in values.items()}
        return state


class HostedEditor:
    """Starts afresh for each goal, since it remembers open tabs, running kernels and settings."""

    def __init__(self, folder: Path) -> None:
        self._module = import_module(f"rci_agent.envs.apps.applications.{folder.name}")
        self._files = tomllib.loads((folder / "files.toml").read_text(encoding="utf-8"))
        self.drawn = EDITORS[folder.name]

    def start(self, page: str, cleanup: ExitStack) -> str:
        """Returns the page's address, which also signs in."""
        home = Path(cleanup.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        self._instance, sign_in = self._module._start(Stage(home, cleanup), self._files)
        self._first_settings = self._settings()
        return f"{self._instance.url}{page}{'&' if '?' in page else '?'}{urlsplit(sign_in).query}"

    def state(self) -> State:
        """Only the files and settings that differ from those at the start."""
        state: State = {}
        for _, path, values in self._instance.changes():
            if values is None:
                state[path] = "deleted"
            else:
                state[path or values["path"]] = values.get("cells", values.get("lines", "folder"))
        first, last = self._first_settings, self._settings()
        state |= {key: last.get(key, "deleted") for key in first | last if first.get(key) != last.get(key)}
        return dict(json.loads(json.dumps(state)))  # TOML has lists where the readers give tuples

    def _settings(self) -> State:
        home, settings = self._instance.folder, {}
        for file in home.glob("work/.marimo.toml"):
            settings |= tomllib.loads(file.read_text())
        for file in home.glob(".jupyter/lab/user-settings/*/*/*.jupyterlab-settings"):
            text = re.sub(r"(?m)^\s*//.*", "", file.read_text())  # JupyterLab writes whole lines of comment
            settings[f"{file.parent.name}.{file.stem}"] = json.loads(text or "{}")
        return _flattened("settings", settings)


def _flattened(name: str, value: object) -> State:
    if not isinstance(value, dict):
        return {name: value}
    return {key: leaf for part in value for key, leaf in _flattened(f"{name}.{part}", value[part]).items()}
