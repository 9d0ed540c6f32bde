"""The private layer over a folder: an overlay where that works, and a copy elsewhere."""

import hashlib
import os
import shutil
import stat
import time
from abc import ABC, abstractmethod
from collections.abc import Container, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path

from rci_agent.errors import SetupError
from rci_agent.terminal.changes.file_tree import Entry, FileTree, ancestors_of, is_file
from rci_agent.terminal.sandbox.bubblewrap import Mount, find_bubblewrap, options_of

FILE_CLOCK = 5  # CLOCK_REALTIME_COARSE, which stamps files
SET_ID = stat.S_ISUID | stat.S_ISGID


@dataclass(frozen=True)
class Change:
    path: str
    before: Entry | None
    after: Entry | None


@dataclass(frozen=True)
class News:
    """What happened in a layer over some time. A folder that was made or deleted stands for its contents."""

    made: list[str]
    emptied: list[str]
    deleted: list[str]
    changed: list[str]
    renamed: list[tuple[str, str]]

    def __bool__(self) -> bool:
        return any(vars(self).values())


def file_clock() -> int:
    return time.clock_gettime_ns(FILE_CLOCK)


class Layer(ABC):
    """`home` is the layer's own folder, and `files` holds what the sandbox wrote."""

    mount: Mount

    def __init__(self, folder: Path, home: Path) -> None:
        self.folder, self.home = FileTree(folder), home
        self.files = FileTree(home / "files")
        self.changed_meanwhile: set[str] = set()  # filled by `changes`
        self._opened: list[tuple[str, int]] = []  # each folder that was opened, with its own mode
        self._started = time.time_ns()
        self._told: dict[str, tuple[int, int, int]] = {}
        home.mkdir(parents=True)

    @abstractmethod
    def branch(self, home: Path) -> "Layer":
        """A layer over this one, to be thrown away."""

    @abstractmethod
    def _touched(self, found: Mapping[str, os.stat_result]) -> Iterator[str]:
        """The paths that may differ from the folder, given all that is in `files`."""

    @abstractmethod
    def _copied_from_folder(self, found: Mapping[str, os.stat_result]) -> Container[str]:
        """The paths that the sandbox is known to have got from the folder."""

    def close(self) -> None:
        self.close_folders()

    def read(self, path: str, most: int = -1) -> bytes | None:
        """A regular file as the sandbox sees it."""
        tree = self.files if self.files.stat(path) else self.folder
        found = tree.stat(path)
        return tree.read(path, most) if found and stat.S_ISREG(found.st_mode) else None

    def news(self) -> News:
        """What happened since the last call."""
        news, told = News([], [], [], [], []), self._told
        with suppress(OSError):
            self._told = {p: (s.st_mode, s.st_size, s.st_mtime_ns) for p, s in self._listing().items()}
        for path in sorted({*told, *self._told}):
            real = self.folder.stat(path)
            first = real and (real.st_mode, real.st_size, real.st_mtime_ns)
            old, new = (
                None if s and stat.S_ISCHR(s[0]) else s for s in (told.get(path, first), self._told.get(path))
            )
            if old != new and {*ancestors_of(path)}.isdisjoint([*news.made, *news.deleted]):
                if not (old and new):
                    (news.made if new else news.deleted).append(path)
                elif not stat.S_ISDIR(new[0]):
                    (news.emptied if old[1] and not new[1] else news.changed).append(path)
        return news

    def written_since(self, moment: int) -> bool:
        try:
            return any(found.st_ctime_ns >= moment for found in self._listing().values())
        except OSError:
            return True

    def digest(self) -> str:
        """The same for as long as no file's content changes, however often it is written again."""
        digest = hashlib.sha256()
        with suppress(OSError):
            for path, found in sorted(self._listing().items()):
                is_regular = stat.S_ISREG(found.st_mode)
                small_and_new = is_regular and found.st_size < 1e6 and found.st_ctime_ns >= self._started
                version = self.files.entry(path) if small_and_new else None
                state = version.content if version else found.st_mtime_ns * is_regular
                digest.update(ascii((path, found.st_mode, state)).encode())
        return digest.hexdigest()

    def changes(self) -> list[Change]:
        """How the layer differs from the folder. It leaves the layer's folders open."""
        found = self.open_folders()
        self.changed_meanwhile, copied = set(), self._copied_from_folder(found)
        changes = []
        for path in sorted(set(self._touched(found))):
            if self._was_touched_outside(path, path in copied):
                self.changed_meanwhile.add(path)
            before, after = self.folder.entry(path), None
            # A device is an overlay's mark for a deletion, and a socket is dead without its server.
            if path in found and stat.S_IFMT(found[path].st_mode) not in (stat.S_IFCHR, stat.S_IFSOCK):
                after = self.files.entry(path)
                after = after and self._as_applied(path, replace(after, mode=found[path].st_mode), before)
            if before != after:
                changes.append(Change(path, before, after))
        return changes

    def open_folders(self) -> dict[str, os.stat_result]:
        """Lets the files in closed folders be read, until `close_folders`.

        Returns all that the layer holds.
        """
        self.close_folders()
        found = {}
        for path, status in chain([(".", self.files.root.stat())], self.files.walk()):
            found[path] = status
            if stat.S_ISDIR(status.st_mode) and ~status.st_mode & stat.S_IRWXU:
                self._opened.append((path, status.st_mode))
                self.files.chmod(path, stat.S_IRWXU)
        return found

    def close_folders(self) -> None:
        while self._opened:
            self.files.chmod(*self._opened.pop())

    def _was_touched_outside(self, path: str, was_there: bool) -> bool:
        """Whether someone else has been at this path since the layer was made."""
        found = self.folder.stat(path)
        above = list(filter(None, map(self.folder.stat, ancestors_of(path)))) if found or was_there else []
        if found is None:
            return was_there and above[0].st_mtime_ns > self._started
        # Moving a folder into place stamps the folder, but not what is in it.
        moved_here = any(folder.st_ctime_ns > max(self._started, folder.st_mtime_ns) for folder in above)
        return found.st_ctime_ns > self._started or moved_here

    def _as_applied(self, path: str, entry: Entry, before: Entry | None) -> Entry:
        """The owner stays, or is that of the folder around it. No new program runs as its owner."""
        model = next(found for p in (path, *ancestors_of(path)) if (found := self.folder.stat(p)))
        mode = entry.mode & ~SET_ID if is_file(entry) and entry != before else entry.mode
        return replace(entry, mode=mode, owner=model.st_uid, group=model.st_gid)

    def _listing(self) -> dict[str, os.stat_result]:
        return {".": self.files.root.stat(), **dict(self.files.walk())}

    def _with_contents(self, path: str) -> list[str]:
        return [path, *(inner for inner, _ in self.folder.walk(path))]


class Overlay(Layer):
    def __init__(self, folder: Path, home: Path, over: Path | None = None) -> None:
        super().__init__(folder, home)
        (home / "work").mkdir()
        self.files.root.mkdir()
        shutil.copymode(over or folder, self.files.root)
        sources = ["--overlay-src", str(folder), *(["--overlay-src", str(over)] if over else [])]
        self.mount = Mount([*sources, "--overlay", str(self.files.root), str(home / "work"), str(folder)])

    @staticmethod
    def suits(folder: Path) -> bool:
        """In an overlay, nothing can be changed that belongs to another user or group."""
        if "--overlay" not in options_of(find_bubblewrap()):
            return False
        with os.scandir(folder) as children:
            sample = [folder.stat(), *(child.stat(follow_symlinks=False) for child in islice(children, 200))]
        return all((found.st_uid, found.st_gid) == (os.geteuid(), os.getegid()) for found in sample)

    def branch(self, home: Path) -> Layer:
        return Overlay(self.folder.root, home, over=self.files.root)

    def _touched(self, found: Mapping[str, os.stat_result]) -> Iterator[str]:
        for path, status in found.items():
            # An opaque folder was deleted and made again, and hides all that it held.
            merged = stat.S_ISDIR(status.st_mode) and self._attribute(path, "opaque") != b"y"
            yield from [path] if merged else self._with_contents(path)

    def _copied_from_folder(self, found: Mapping[str, os.stat_result]) -> Container[str]:
        # What was copied up has an origin, but not the name that it had. So if the sandbox has deleted
        # anything, and so perhaps moved it, nothing is known.
        if any(stat.S_ISCHR(status.st_mode) for status in found.values()):
            return ()
        return {path for path in found if self._attribute(path, "origin") is not None}

    def _attribute(self, path: str, name: str) -> bytes | None:
        with suppress(OSError):
            return os.getxattr(self.files.root / path, f"user.overlay.{name}", follow_symlinks=False)
        return None


class Copy(Layer):
    def __init__(self, folder: Path, home: Path, source: Path | None = None) -> None:
        super().__init__(folder, home)

        def left_out(parent: str, names: list[str]) -> list[str]:
            return [name for name in names if not _can_copy(Path(parent, name))]

        try:
            shutil.copytree(source or folder, self.files.root, symlinks=True, ignore=left_out)
        except shutil.Error as error:
            reason = error.args[0][0][2]
            raise SetupError(f"cannot copy {folder} into the run's folder: {reason}") from error
        self._copied = {path: _version(found) for path, found in self._listing().items()}
        self.news()
        self.mount = Mount(["--bind", str(self.files.root), str(folder)])

    def branch(self, home: Path) -> Layer:
        return Copy(self.folder.root, home, source=self.files.root)

    def _copied_from_folder(self, found: Mapping[str, os.stat_result]) -> Container[str]:
        return self._copied

    def _touched(self, found: Mapping[str, os.stat_result]) -> Iterator[str]:
        for path in found.keys() | self._copied.keys():
            if path in found and stat.S_ISDIR(found[path].st_mode):
                yield from [path] if self._copied.get(path) != _version(found[path]) else []
            elif path not in found or self._copied.get(path) != _version(found[path]):
                yield from self._with_contents(path)


def _can_copy(path: Path) -> bool:
    if path.is_symlink():
        return True
    return (
        os.access(path, os.R_OK | os.X_OK) if path.is_dir() else path.is_file() and os.access(path, os.R_OK)
    )


def _version(found: os.stat_result) -> tuple[int, ...]:
    return (found.st_mode,) if stat.S_ISDIR(found.st_mode) else (found.st_ino, found.st_ctime_ns)
