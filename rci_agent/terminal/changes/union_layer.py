"""The usual layer: a file system of our own, in a process that `union/` describes."""

import errno
import marshal
import os
import subprocess
import sys
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import rci_agent
from rci_agent.terminal.changes.compare import Held, Survey
from rci_agent.terminal.changes.file_tree import FileTree, ancestors_of
from rci_agent.terminal.changes.layer import Layer, News, Version
from rci_agent.terminal.changes.preview import is_in_cache
from rci_agent.terminal.sandbox.bubblewrap import Mount

DEVICE = "/dev/fuse"
START = f"import sys; sys.path.append(sys.argv[1]); from {__package__}.union.server import main; main()"


class Union(Layer):
    description = "with an overlay in FUSE"

    def __init__(self, folder: Path, home: Path) -> None:
        """Raises `OSError` where FUSE cannot be mounted."""
        super().__init__(folder, home)
        self.files.root.mkdir()
        (mount_point := home / "view").mkdir()
        repository = self.repository
        places = [*(repository.data if repository else ()), folder]
        top = str(repository.top) if repository and repository.top != folder else ""
        whole = [str(place) for place in places if not any(other in place.parents for other in places)]
        self._top = top or str(folder)
        list_tracked = repository.git("ls-files", "-z") if repository and top else []
        python = [sys.executable, "-I", "-S", "-X", f"utf8={sys.flags.utf8_mode}"]
        self._server = self._cleanup.enter_context(
            subprocess.Popen(
                [*python, "-c", START, Path(rci_agent.__file__).parent.parent],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                start_new_session=True,  # so that Ctrl-C does not reach it
            )
        )
        self._cleanup.callback(self._server.kill)
        self._line = ThreadPoolExecutor(1)  # on a thread of its own, Ctrl-C cannot cut an exchange in two
        self._cleanup.callback(self._line.shutdown, wait=False)
        own_users = self._exchange((DEVICE, str(mount_point), str(self.files.root), whole, top, list_tracked))
        self._view = FileTree(Path(f"/proc/{self._server.pid}/root{mount_point}{folder}"))

        def bound(path: Path | str) -> list[str]:
            return ["--bind", f"{mount_point}{path}", str(path)]

        enter = ["nsenter", f"--target={self._server.pid}", "--mount"]
        enter += ["--user", "--preserve-credentials"] if own_users else []
        arguments = [word for place in places for word in bound(place)] + self._other_worktrees()
        self.mount = Mount(arguments, enter, bound(top) if top else ())

    @staticmethod
    def suits(folder: Path) -> bool:
        return os.access(DEVICE, os.R_OK | os.W_OK)

    def branch(self, home: Path) -> Layer:
        rows, branch = self._ask("survey", False), Union(self.folder.root, home)
        branch._ask("restore", rows, str(self.files.root))
        return branch

    def _blank(self, home: Path) -> tuple[Layer, FileTree]:
        layer = Union(self.folder.root, home)
        return layer, layer._view

    def read(self, path: str, most: int = -1) -> bytes | None:
        file = self._view.root / path
        with suppress(OSError):
            if self._view.stat(path) and not file.is_symlink() and file.is_file():
                with file.open("rb") as opened:
                    return opened.read(most)
        return None

    def news(self) -> News:
        told = []
        with suppress(OSError):  # the next look at the changes says so
            told = self._ask("news")
        gone: dict[str, int] = {}  # each with its size
        come: dict[str, int] = {}
        renamed: list[tuple[str, str]] = []
        written, folders = [], set()
        for old_paths, old_size, new_paths, size, is_folder in told:
            old, new = ({*self._inside(paths)} for paths in (old_paths, new_paths))
            folders |= new if is_folder else set()
            lost, gained = sorted(old - new), sorted(new - old)
            renamed += zip(lost, gained, strict=False)
            gone |= dict.fromkeys(lost[len(gained) :], old_size)
            come |= dict.fromkeys(gained[len(lost) :], size)
            written += [(path, old_size, size) for path in old & new if not is_folder]
        written += [(path, gone.pop(path), come.pop(path)) for path in gone.keys() & come.keys()]
        written = [each for each in written if each[0] not in folders]
        folders_moved = dict(renamed)
        return News(
            _outermost(come),
            sorted(path for path, old_size, size in written if old_size and not size),
            _outermost(gone),
            sorted(path for path, old_size, size in written if size or not old_size),
            sorted(pair for pair in renamed if folders_moved.keys().isdisjoint(ancestors_of(pair[0]))),
        )

    def _survey(self, whole: bool) -> Survey:
        survey = {}
        for path, row in self._ask("survey", whole).items():
            held = row and Held(*row)
            origin = held and held.origin and self._relative(held.origin)
            # A tool may keep its cache at the top of the repository, which is none of this folder's business.
            if not ((name := self._relative(path)).startswith("../") and is_in_cache(name)):
                survey[name] = held and held._replace(origin=origin)
        return survey

    def _first_seen(self, paths: Sequence[str]) -> Iterable[Version | None]:
        return list(self._ask("first_seen", [os.path.normpath(f"{self.folder.root}/{p}") for p in paths]))

    def _relative(self, path: str) -> str:
        inside = path.removeprefix(f"{self.folder.root}/")
        return inside if inside != path else os.path.relpath(path, self.folder.root)

    def _inside(self, paths: Iterable[str]) -> list[str]:
        return [self._relative(path) for path in paths if path.startswith(f"{self._top}/")]

    def _ask(self, method: str, *arguments: object) -> Any:
        answer, problem = self._exchange((method, arguments))
        if problem:
            raise OSError(*problem)
        return answer

    def _exchange(self, request: Any) -> Any:
        try:
            return self._line.submit(_exchange, self._server, request).result()
        except (EOFError, ValueError, BrokenPipeError, RuntimeError) as error:
            raise OSError(errno.EIO, "the layer's file system has ended") from error


def _exchange(server: "subprocess.Popen[bytes]", request: Any) -> Any:
    assert server.stdin and server.stdout
    server.stdin.write(marshal.dumps(request))
    server.stdin.flush()
    return marshal.loads(marshal.load(server.stdout))


def _outermost(paths: dict[str, int]) -> list[str]:
    return sorted(path for path in paths if paths.keys().isdisjoint(ancestors_of(path)))
