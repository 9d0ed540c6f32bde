"""Runs an application of envs/apps once for all its goals, and tells what each changed in its data."""

import sqlite3
from contextlib import ExitStack, closing
from importlib import import_module
from pathlib import Path
from random import Random

from rci_agent.envs.apps.hosting import DATABASE, Instance
from rci_agent.envs.web.judging import Stage

from rci_agent.api import SetupError

from .suite import State

SEED = 1000
APPLICATIONS = ("dash", "gradio", "nicegui", "streamlit", "wagtail")  # those whose data is one database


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
