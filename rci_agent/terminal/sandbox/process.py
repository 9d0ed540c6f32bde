"""One running sandbox on its own pseudo-terminal, watched for overuse and ended as a whole."""

import codecs
import json
import os
import select
import signal
import subprocess
import threading
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from pathlib import Path

from rci_agent.errors import LastingFault
from rci_agent.terminal.sandbox.bubblewrap import VARIABLES, SandboxSpec
from rci_agent.terminal.sandbox.limits import DiskMeter, overuse, processes_in

ROWS, COLUMNS = 40, 160
WATCH_EVERY = 0.05


class Sandbox:
    def __init__(
        self,
        spec: SandboxSpec,
        program: Sequence[str],
        disk: DiskMeter,
        home_files: Mapping[str, str] | None = None,
    ) -> None:
        import termios  # here, so that the package imports on systems that have no sandbox

        self.breach = ""  # the limit for which it was ended
        self._spec, self._disk = spec, disk
        self._closed = threading.Event()
        self._decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")
        # The far side stays open here too, so that unread input can be seen.
        self.keyboard, self.tty = os.openpty()
        os.set_blocking(self.keyboard, False)
        termios.tcsetwinsize(self.tty, (ROWS, COLUMNS))
        started: Future[None] = Future()
        # The kernel ends a sandbox with the thread that started it, so that thread is the sandbox's own.
        self._keeper = threading.Thread(
            target=self._keep, args=(program, home_files or {}, started), daemon=True
        )
        self._keeper.start()
        try:
            started.result()
        except BaseException:
            self.close()
            raise

    @property
    def exit_status(self) -> int | None:
        return self._process.poll()

    @property
    def reads_lines(self) -> bool:
        """Whether its terminal holds keys back until a line is whole."""
        import termios

        return bool(termios.tcgetattr(self.tty)[3] & termios.ICANON)

    @property
    def root(self) -> Path:
        """Its file system, seen from outside. Raises `OSError` before it is built and once it is gone."""
        root = Path(f"/proc/{self._init}/root")
        if (root / "proc").stat().st_dev == Path("/proc").stat().st_dev:
            raise FileNotFoundError(root)
        return root

    @property
    def has_jobs(self) -> bool:
        """Whether anything runs in it besides bubblewrap's first process and the program that it started."""
        with suppress(OSError):
            return len(processes_in(self.root)) > 2
        return False

    def working_folder(self) -> Path:
        """That of the program in its foreground, or else the one that it started in."""
        with suppress(OSError):
            return Path(f"/proc/{os.tcgetpgrp(self.keyboard)}/cwd").readlink()
        return self._spec.folder

    def files_being_rewritten(self) -> list[Path]:
        """Those that its processes hold open for writing, other than to append."""
        files = []
        with suppress(OSError):  # it has ended
            for process in processes_in(self.root):
                with suppress(OSError):  # so has this one
                    for descriptor in (process / "fd").iterdir():
                        info = (process / "fdinfo" / descriptor.name).read_text()
                        flags = int(info.partition("flags:")[2].split()[0], 8)
                        if flags & os.O_ACCMODE and not flags & os.O_APPEND:
                            files.append(descriptor.readlink())
        return files

    def read(self, seconds: float) -> str:
        if select.select([self.keyboard], [], [], seconds)[0]:
            with suppress(BlockingIOError):
                return self._decoder.decode(os.read(self.keyboard, 65536))
        return ""

    def write(self, keys: bytes) -> int:
        """How many bytes the terminal took."""
        try:
            return os.write(self.keyboard, keys)
        except BlockingIOError:
            return 0

    def close(self) -> None:
        """Returns when every process in it has ended."""
        if not self._closed.is_set():
            self._closed.set()
            self._keeper.join()
            os.close(self.keyboard)
            os.close(self.tty)

    def _keep(self, program: Sequence[str], home_files: Mapping[str, str], started: Future[None]) -> None:
        try:
            self._start(program, home_files)
        except OSError as error:
            started.set_exception(LastingFault(f"the sandbox did not start: {error}"))
        except Exception as error:
            started.set_exception(error)
        else:
            started.set_result(None)
            while not self.breach and not self._closed.wait(WATCH_EVERY) and self.exit_status is None:
                with suppress(OSError):
                    self.breach = self._disk.overuse() or overuse(
                        self.root, self._spec.folder, self._spec.limits
                    )
            self._kill()

    def _start(self, program: Sequence[str], home_files: Mapping[str, str]) -> None:
        reading, writing = os.pipe()
        with os.fdopen(reading, "rb") as info:
            with ExitStack() as closing:
                closing.callback(os.close, writing)
                command, descriptors = self._spec.command(program, home_files, writing, closing)
                self._process = subprocess.Popen(
                    command,
                    stdin=self.tty,
                    stdout=self.tty,
                    stderr=self.tty,
                    env=VARIABLES,
                    pass_fds=descriptors,
                    start_new_session=True,
                )
            # Nothing comes if bubblewrap fails early. Its message is then on the terminal.
            self._init: int = json.loads(info.read() or "{}").get("child-pid", 0)

    def _kill(self) -> None:
        """The kernel ends every process of a sandbox with its first one, and that one last."""
        if self._init and self.exit_status is None:
            with suppress(ProcessLookupError):
                os.kill(self._init, signal.SIGKILL)
        else:
            self._process.kill()
        self._process.wait()
        deadline = time.monotonic() + 10
        with suppress(OSError):
            while (
                b") Z " not in Path(f"/proc/{self._init}/stat").read_bytes() and time.monotonic() < deadline
            ):
                time.sleep(0.002)
