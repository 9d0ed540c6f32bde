"""Runs an application that we did not write on loopback, and reads what changed in its database."""

import select
import sqlite3
import subprocess
import sys
from collections.abc import Collection
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from rci_agent.errors import Fault, SetupError

from .judging import Stage

START_WAIT_S = 120

Row = dict[str, Any]
Records = dict[tuple[str, Any], Row]  # by table and key


class Change(NamedTuple):
    table: str
    row: int | str | None  # None for a row that was added
    values: Row | None  # those that are new, or None for a row that was deleted


def changes_between(before: Records, after: Records) -> list[Change]:
    """By table, and then by key."""
    changes = []
    for key in sorted(before.keys() | after.keys()):
        if key not in after:
            changes.append(Change(*key, None))
        elif key not in before:
            changes.append(Change(key[0], None, after[key]))
        elif new := {name: value for name, value in after[key].items() if value != before[key].get(name)}:
            changes.append(Change(*key, new))
    return changes


class Database:
    """An SQLite file whose tables all have an `id`, apart from the ignored ones."""

    def __init__(self, path: Path, ignored: Collection[str] = ()) -> None:
        """`ignored` names the tables and columns that an application writes for its own ends."""
        self.path, self._ignored = path, {"sqlite_sequence", *ignored}
        self._before: dict[tuple[str, int], Row] = {}

    def create(self, schema: str) -> None:
        with closing(sqlite3.connect(self.path)) as connection:
            connection.executescript(schema)

    def insert(self, table: str, rows: list[Row]) -> None:
        """Rows put in here are part of the starting state, so they are no change."""
        with closing(sqlite3.connect(self.path)) as connection, connection:
            values = ", ".join(f":{column}" for column in rows[0])
            connection.executemany(f"insert into {table} ({', '.join(rows[0])}) values ({values})", rows)
        self._before = self.read()

    def find(self, table: str, **values: object) -> int:
        """The id of the one such row in the starting state."""
        (number,) = (
            number
            for (name, number), row in self._before.items()
            if name == table and values.items() <= row.items()
        )
        return number

    def changes(self) -> list[Change]:
        return changes_between(self._before, self.read())

    def read(self) -> Records:
        with closing(sqlite3.connect(self.path)) as connection:
            connection.row_factory = sqlite3.Row
            tables = connection.execute("select name from sqlite_master where type = 'table'").fetchall()
            return {
                (table, row["id"]): {k: v for k, v in dict(row).items() if k not in {"id", *self._ignored}}
                for (table,) in tables
                if table not in self._ignored
                for row in connection.execute(f"select * from {table}")
            }


class App:
    """`servers/PACKAGE_site.py`, which prints its port when it is ready and ends when its input does."""

    def __init__(self, package: str, stage: Stage, database: Database) -> None:
        if find_spec(package) is None:
            raise SetupError(
                f"the web suite needs {package}: in the project's folder, run pip install '.[web]'"
            )
        self._package, self._database, self._log = package, database, stage.folder / "server.log"
        server = Path(__file__).with_name("servers") / f"{package}_site.py"
        with self._log.open("wb") as log:
            self._process = process = subprocess.Popen(
                [sys.executable, server, database.path],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                start_new_session=True,  # Ctrl-C is for the run, which then stops its servers
            )
        stage.cleanup.enter_context(process)
        stage.cleanup.callback(process.kill)
        assert process.stdout
        ready, _, _ = select.select([process.stdout], [], [], START_WAIT_S)
        if not (port := process.stdout.readline().strip() if ready else b"").isdigit():
            raise self._fault("did not start")
        self.url = f"http://127.0.0.1:{int(port)}"

    def changes(self) -> list[Change]:
        """A server that died is not the agent's failure."""
        if self._process.poll() is not None:
            raise self._fault("stopped")
        return self._database.changes()

    def _fault(self, what: str) -> Fault:
        last_words = self._log.read_text(errors="replace").strip().rpartition("\n")[2]
        return Fault(f"the {self._package} server {what}: {last_words or 'it gave no reason'}")
