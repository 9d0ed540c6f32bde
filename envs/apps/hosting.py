"""Runs an application from the environment that `make apps` installs, on loopback and on data of its own."""

import hashlib
import os
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from rci_agent.errors import Fault, SetupError

from ..web.apps import START_WAIT_S, Change, Database, Records, changes_between
from ..web.judging import Stage

SERVERS = Path(__file__).with_name("servers")
DATABASE = "site.sqlite3"


def installed() -> Path:
    """The folder of the applications' own Python environment."""
    folder = Path(os.environ.get("RCI_APPS") or Path(__file__).parents[2] / ".apps").absolute()
    if not (folder / ".installed").exists():
        raise SetupError(
            f"the apps suite's applications are not in {folder}: in the project's folder, run make apps "
            "(or set RCI_APPS to where they are)"
        )
    return folder


def read_database(folder: Path) -> Records:
    return Database(folder / DATABASE).read()


@dataclass(frozen=True)
class Application:
    """`command` is a module, installed or in `servers/`, and its arguments. It runs in the episode's folder.

    It must listen on 127.0.0.1 at `{port}`, and only once its data is ready. `read` is given that folder. It
    returns all that a user would call their data, and none of the application's own bookkeeping.
    """

    name: str
    command: Sequence[str]
    read: Callable[[Path], Records] = read_database
    one_socket: bool = False  # reads and writes alike go over one WebSocket
    held_out: bool = False  # its jobs were written after the agent, which was not built against them


class Instance:
    """A running copy of an application. It ends with the stage, or with this process."""

    def __init__(self, application: Application, stage: Stage, variables: Mapping[str, str] = {}) -> None:
        self._application, self.folder = application, stage.folder
        self._log = stage.folder / "server.log"
        python, port = installed() / "bin" / "python", _free_port()
        self.url = f"http://127.0.0.1:{port}"
        command = [word.replace("{port}", str(port)) for word in application.command]
        # None of the user's keys or settings reach it, and it keeps nothing in their home.
        environment = {"PATH": os.environ["PATH"], "HOME": str(stage.folder), "LANG": "C.UTF-8", **variables}
        with self._log.open("wb") as log:
            self._process = subprocess.Popen(
                [python, SERVERS / "tethered.py", *command],
                cwd=stage.folder,
                env=environment,
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                start_new_session=True,  # Ctrl-C is for the run, which then stops its servers
            )
        stage.cleanup.enter_context(self._process)
        stage.cleanup.callback(self._kill)
        self._await(port)
        self.before = self.read()

    def read(self) -> Records:
        """A server that died is not the agent's failure."""
        if self._process.poll() is not None:
            raise self._fault("stopped")
        return self._application.read(self.folder)

    def changes(self) -> list[Change]:
        return changes_between(self.before, self.read())

    def digest(self) -> str:
        """Equal for two moments between which the data did not change."""
        return hashlib.sha256(repr(sorted(self.read().items())).encode()).hexdigest()

    def _await(self, port: int) -> None:
        deadline = time.monotonic() + START_WAIT_S
        while self._process.poll() is None and time.monotonic() < deadline:
            with suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
                return
            time.sleep(0.05)
        raise self._fault("did not start")

    def _kill(self) -> None:
        if self._process.poll() is None:
            os.killpg(self._process.pid, signal.SIGKILL)

    def _fault(self, what: str) -> Fault:
        last_words = self._log.read_text(errors="replace").strip().rpartition("\n")[2]
        return Fault(f"the {self._application.name} server {what}: {last_words or 'it gave no reason'}")


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])
