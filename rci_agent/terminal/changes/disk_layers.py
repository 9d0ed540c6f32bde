"""The layers for machines without FUSE, which keep each file on the disk under its own name."""

import os
import shutil
import stat
import subprocess
from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing, suppress
from itertools import chain, islice
from pathlib import Path

from rci_agent.errors import SetupError
from rci_agent.terminal.changes.compare import Held, Survey
from rci_agent.terminal.changes.file_tree import FileTree, ancestors_of, is_dir, is_file, parent_of
from rci_agent.terminal.changes.folder_watch import FolderWatch
from rci_agent.terminal.changes.layer import Layer, News, Version
from rci_agent.terminal.changes.union.nodes import version_of
from rci_agent.terminal.sandbox.bubblewrap import Mount, find_bubblewrap, options_of

Listing = Mapping[str, os.stat_result]


class DiskLayer(Layer):
    def __init__(self, folder: Path, home: Path) -> None:
        super().__init__(folder, home)
        self._opened: list[tuple[str, int]] = []  # each folder that was opened, with its own mode
        self._told: Listing = {}
        self._watch = self._cleanup.enter_context(closing(FolderWatch()))
        self._first_times: dict[str, int] = {}

    @abstractmethod
    def _held(self, listing: Listing) -> Survey: ...

    def _blank(self, home: Path) -> tuple[Layer, FileTree]:
        layer = Copy(self.folder.root, home)
        return layer, layer.files

    def read(self, path: str, most: int = -1) -> bytes | None:
        tree = self.files if self.files.stat(path) else self.folder
        found = tree.stat(path)
        return tree.read(path, most) if found and stat.S_ISREG(found.st_mode) else None

    def news(self) -> News:
        news, told = News(), self._told
        if self._watch.is_quiet():
            return news
        with suppress(OSError):
            self._told = self._listing()
        for path in sorted(
            p for p in {*told, *self._told} if _stamp(told.get(p)) != _stamp(self._told.get(p))
        ):
            old, new = map(_unless_deleted, (told.get(path) or self._beneath(path), self._told.get(path)))
            if (old or new) and {*ancestors_of(path)}.isdisjoint([*news.made, *news.deleted]):
                if not (old and new):
                    (news.made if new else news.deleted).append(path)
                elif not is_dir(new):
                    (news.emptied if old.st_size and not new.st_size else news.changed).append(path)
        return news

    def close_folders(self) -> None:
        while self._opened:
            self.files.chmod(*self._opened.pop())

    def _beneath(self, path: str) -> os.stat_result | None:
        """What the sandbox saw at a path before the layer held it."""
        return None

    def _mount(self, *arguments: str) -> Mount:
        """Git's data outside the folder can only be read."""
        repository = self.repository
        places = [*repository.data, repository.top / ".git"] if repository and repository.data else []
        line = [word for path in map(str, places) for word in ("--ro-bind", path, path)]
        line += ["--setenv", "GIT_DISCOVERY_ACROSS_FILESYSTEM", "1"] if places else []
        return Mount([*line, *self._other_worktrees(), *arguments, str(self.folder.root)])

    def _survey(self, whole: bool) -> Survey:
        return self._held(self._listing(opening=whole))

    def _listing(self, opening: bool = False) -> Listing:
        """`opening` lets the files in closed folders be read, until `close_folders`."""
        if opening:
            self.close_folders()
        listing = {}
        for path, found in chain([(".", self.files.root.stat())], self.files.walk()):
            listing[path] = found
            if is_dir(found):  # before it is read, so that nothing is missed
                self._watch.add(self.files.root / path)
            if opening and is_dir(found) and ~found.st_mode & stat.S_IRWXU:
                self._opened.append((path, found.st_mode))
                self.files.chmod(path, stat.S_IRWXU)
        return listing

    def _row(self, path: str, found: os.stat_result, origin: str) -> Held:
        entry, modified = self.files.entry(path), found.st_mtime_ns
        assert entry
        # Here, only a time in the past or the future is known to have been set on a folder.
        natural = (
            modified == self._first_times.get(path) or self._started - 10**7 <= modified <= found.st_ctime_ns
        )
        own = {
            name: bytes.fromhex(text) for name, text in entry.attributes.items() if name.startswith("user.")
        }
        time = None if is_dir(found) and origin == path and natural else modified
        status = found.st_mode, found.st_size, time, found.st_ctime_ns, found.st_ino, found.st_nlink
        return Held(*status, origin, bool(origin), path if is_file(entry) else "", entry.content, own)


class Overlay(DiskLayer):
    """The kernel's. It copies a file that is renamed, and cannot rename a folder."""

    description = "with the kernel's overlay (renaming without copying needs /dev/fuse)"

    def __init__(self, folder: Path, home: Path, over: Path | None = None) -> None:
        super().__init__(folder, home)
        (home / "work").mkdir()
        self.files.root.mkdir()
        shutil.copystat(over or folder, self.files.root)
        sources = ["--overlay-src", str(folder), *(["--overlay-src", str(over)] if over else [])]
        self.mount = self._mount(*sources, "--overlay", str(self.files.root), str(home / "work"))
        self._versions: dict[str, Version | None] = {}
        self._told = self._listing()
        self._beneath(".")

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

    def _beneath(self, path: str) -> os.stat_result | None:
        """The overlay does not tell which real file it copied, so that is noted after each command."""
        found = self.folder.stat(path)
        if path not in self._versions:
            self._versions[path] = found and (() if found.st_ctime_ns > self._started else version_of(found))
            self._first_times[path] = found.st_mtime_ns if found else 0
        return found

    def _first_seen(self, paths: Sequence[str]) -> Iterable[Version | None]:
        for path in paths:
            self._beneath(path)
            yield self._versions[path]

    def _held(self, listing: Listing) -> Survey:
        survey: dict[str, Held | None] = {}
        for path, found in listing.items():
            real, around = self._beneath(path), survey.get(parent_of(path))
            # An opaque folder was deleted and made again, and hides all that it held.
            copied = not self._has(path, "opaque") if is_dir(found) else self._has(path, "origin")
            copied &= bool(real) and (path == "." or bool(around and around.is_origin))
            survey[path] = _unless_deleted(found) and self._row(path, found, path if copied else "")
        # A renamed file is a copy with the size and the time of one that is gone.
        deleted = [path for path, held in survey.items() if not held]
        gone = [*deleted, *(inner for path in deleted for inner, _ in self.folder.walk(path))]
        origins: dict[tuple[int | None, ...], list[str]] = {}
        for path, version in zip(gone, self._first_seen(gone), strict=True):
            if version and stat.S_ISREG(version[1]):
                origins.setdefault(version[2:], []).append(path)
        for path, held in survey.items():
            if (
                held
                and held.data
                and not held.origin
                and (equal := origins.get((held.size, held.modified_ns)))
            ):
                namesakes = [origin for origin in equal[:50] if Path(origin).stem == Path(path).stem]
                equal.remove(origin := (namesakes or equal)[0])
                survey[path] = held._replace(origin=origin, is_origin=True)
        return survey

    def _has(self, path: str, mark: str) -> bool:
        with suppress(OSError):
            return f"user.overlay.{mark}" in os.listxattr(self.files.root / path, follow_symlinks=False)
        return False


class Copy(DiskLayer):
    description = "on a copy of the folder (an overlay needs /dev/fuse, or bubblewrap 0.11)"

    def __init__(self, folder: Path, home: Path, source: Path | None = None) -> None:
        super().__init__(folder, home)
        copy = ["cp", "--archive", "--reflink=auto", "--no-preserve=ownership"]
        copy += [str(source or folder), str(self.files.root)]
        done = subprocess.run(copy, capture_output=True, check=False, env={"LC_ALL": "C", "PATH": os.defpath})
        # What the user may not read is left out.
        for line in os.fsdecode(done.stderr).splitlines():
            if not line.endswith(("Permission denied", "Operation not permitted")):
                raise SetupError(f"cannot copy {folder} into the run's folder: {line}")
        self._copied = self._told = self._listing(opening=True)
        self.close_folders()
        self._first_times = {path: found.st_mtime_ns for path, found in self._copied.items()}
        self._origins = {found.st_ino: path for path, found in self._copied.items()}
        self._versions = {
            path: (real := self.folder.stat(path)) and version_of(real) for path in self._copied
        }
        self.mount = self._mount("--bind", str(self.files.root))

    def branch(self, home: Path) -> Layer:
        return Copy(self.folder.root, home, source=self.files.root)

    def read(self, path: str, most: int = -1) -> bytes | None:
        return super().read(path, most) if self.files.stat(path) else None

    def _first_seen(self, paths: Sequence[str]) -> Iterable[Version | None]:
        return map(self._versions.get, paths)

    def _held(self, listing: Listing) -> Survey:
        survey: dict[str, Held | None] = dict.fromkeys(self._copied.keys() - listing.keys())
        for path, found in listing.items():
            first, around = self._copied.get(path), survey.get(parent_of(path))
            if _stamp(found) != _stamp(first) or (around and around.origin != parent_of(path)):
                origin = (
                    path if first and first.st_ino == found.st_ino else self._origins.get(found.st_ino, "")
                )
                # The number of a deleted file is soon given to a new one.
                is_it = origin and self._is_still(origin, found, path)
                survey[path] = self._row(path, found, origin if is_it else "")
        return survey

    def _is_still(self, origin: str, found: os.stat_result, path: str) -> bool:
        first = self._copied[origin]
        same_kind = stat.S_IFMT(first.st_mode) == stat.S_IFMT(found.st_mode)
        return same_kind and (origin == path or is_dir(found) or first.st_mtime_ns == found.st_mtime_ns)


def _unless_deleted(found: os.stat_result | None) -> os.stat_result | None:
    """A device is an overlay's mark for a deletion."""
    return None if found and stat.S_ISCHR(found.st_mode) else found


def _stamp(found: os.stat_result | None) -> tuple[int, ...] | None:
    return found and (found.st_ino, found.st_mode, found.st_size, found.st_mtime_ns, found.st_ctime_ns)
