"""The private layer over a folder, which takes all that the sandbox writes."""

import hashlib
import os
import stat
import tempfile
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from weakref import finalize

from rci_agent.terminal.changes.change import Change
from rci_agent.terminal.changes.compare import SET_ID, Survey, compare
from rci_agent.terminal.changes.file_tree import FileTree, is_dir, is_file, remove_tree
from rci_agent.terminal.changes.git_data import index_digest
from rci_agent.terminal.changes.repository import repository_of_folder
from rci_agent.terminal.changes.transaction import Transaction
from rci_agent.terminal.changes.union.nodes import version_of
from rci_agent.terminal.sandbox.bubblewrap import Mount

FILE_CLOCK = 5  # CLOCK_REALTIME_COARSE, which stamps files
Version = tuple[int, ...]


@dataclass(frozen=True)
class News:
    """What happened in a layer over some time. A folder that was made or deleted stands for its contents."""

    made: list[str] = field(default_factory=list)
    emptied: list[str] = field(default_factory=list)
    deleted: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    renamed: list[tuple[str, str]] = field(default_factory=list)

    def __bool__(self) -> bool:
        return any(vars(self).values())


def file_clock() -> int:
    return time.clock_gettime_ns(FILE_CLOCK)


def _only_sets_time(change: Change) -> bool:
    before, after = change.before, change.after
    if not (change.stays and before and after and is_file(after)):
        return False
    return (before.mode, before.attributes) == (after.mode, after.attributes)


class Layer(ABC):
    """`home` is the layer's own folder, and `files` holds the bytes that the sandbox wrote."""

    mount: Mount
    description: str  # for `rci doctor`

    def __init__(self, folder: Path, home: Path) -> None:
        self.folder, self.home = FileTree(folder), home
        self.files = FileTree(home / "files")
        self.repository = repository_of_folder(folder)
        self._started = time.time_ns()
        home.mkdir(parents=True)
        files = self.files
        self._digest_of = lru_cache(100_000)(lambda name, *_version: files.digest(name))
        self._last_survey: Survey = {}
        self._cleanup = ExitStack()
        self._finalizer = finalize(self, self._cleanup.close)
        # Git replaces its index by a rename, so an open file keeps the first one, at no cost.
        self._first_index = None
        if self.repository and (index := self.repository.own / "index").is_file():
            with suppress(OSError):
                self._first_index = (
                    os.path.relpath(index, folder),
                    self._cleanup.enter_context(index.open("rb")),
                )

    @abstractmethod
    def branch(self, home: Path) -> "Layer":
        """A layer over this one, to be thrown away."""

    @abstractmethod
    def _blank(self, home: Path) -> tuple["Layer", FileTree]:
        """Another layer over the real folder, and the way to write to it from outside a sandbox."""

    @abstractmethod
    def read(self, path: str, most: int = -1) -> bytes | None:
        """A regular file as the sandbox sees it."""

    @abstractmethod
    def news(self) -> News:
        """What happened since the last call."""

    @abstractmethod
    def _survey(self, whole: bool) -> Survey:
        """Only with `whole` must it be complete and its files readable."""

    @abstractmethod
    def _first_seen(self, paths: Sequence[str]) -> Iterable[Version | None]:
        """The real file that the sandbox found at each path."""

    def close(self) -> None:
        """The bytes in `files` stay."""
        self._finalizer()

    def close_folders(self) -> None:  # noqa: B027
        """Comes after `changes`, once its files have been read."""

    def changes(self) -> list[Change]:
        """How the layer differs from the folder."""
        self._last_survey = self._survey(whole=True)
        return compare(self._last_survey, self.folder, self.files)

    @contextmanager
    def rehearsal(self, changes: Sequence[Change]) -> Iterator["Layer"]:
        """Another layer, to which these changes have been applied just as they would be to the folder."""
        home = Path(tempfile.mkdtemp(prefix="check-", dir=self.home.parent))
        try:
            layer, view = self._blank(home / "layer")
            with closing(layer):
                Transaction(changes, view, home).carry_out(self.files, journal=None)
                yield layer
        finally:
            remove_tree(home)

    def written_since(self, moment: int) -> bool:
        try:
            return any(held and held.changed_ns >= moment for held in self._survey(whole=False).values())
        except OSError:
            return True

    def is_applied_whole(self) -> bool:
        """False if the last `changes` met a socket or a setuid bit, which a check sees but nobody gets."""
        modes = [held.mode for held in self._last_survey.values() if held]
        return not any(stat.S_ISSOCK(mode) or (stat.S_ISREG(mode) and mode & SET_ID) for mode in modes)

    def digest(self) -> str:
        """The same for as long as no file's content changes, however often it is written again."""
        digest = hashlib.sha256()
        with suppress(OSError):
            for path, held in sorted(self._survey(whole=False).items()):
                state: object = held and (held.mode, held.origin if not held.data else held.modified_ns)
                if held and held.data and held.size < 1e6:
                    state = held.mode, self._digest_of(held.data, held.changed_ns, held.size)
                if held or self.folder.stat(path):
                    digest.update(ascii((path, state)).encode())
        return digest.hexdigest()

    def changed_meanwhile(self, changes: Sequence[Change]) -> list[str]:
        """The paths of these changes that someone else has been at since the layer was made."""
        origins = {change.origin for change in changes if change.origin}
        agreed = {change.path for change in changes if _only_sets_time(change)}  # so nothing can be lost
        paths = sorted(({change.path for change in changes} | origins) - agreed)
        versions = zip(paths, self._first_seen(paths), strict=True)
        return [
            path for path, first in versions if self._differs(path, first) and not self._is_refreshed(path)
        ]

    def _differs(self, path: str, first: Version | None) -> bool:
        if (found := self.folder.stat(path)) is None:
            return first is not None
        written = not is_dir(found) and min(found.st_mtime_ns, found.st_ctime_ns) > self._started
        return written or version_of(found) != first

    def _is_refreshed(self, path: str) -> bool:
        """Whether it is git's index, and has only been written again, as `git status` does."""
        if not self._first_index or path != self._first_index[0]:
            return False
        file, found = self._first_index[1], self.folder.stat(path)
        file.seek(0)
        first = index_digest(file.read())
        return bool(found and stat.S_ISREG(found.st_mode)) and first == self.folder.digest(path, True)

    def _other_worktrees(self) -> list[str]:
        """Bubblewrap's arguments that show git the work trees which lie outside the folder."""
        marks = self.repository.worktree_marks() if self.repository else []
        outside = [str(mark) for mark in marks if not mark.is_relative_to(self.folder.root)]
        return [word for mark in outside for word in ("--ro-bind-try", mark, mark)]
