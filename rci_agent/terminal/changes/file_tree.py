"""A folder that is read and written without ever following a link."""

import errno
import hashlib
import os
import stat
import subprocess
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import BinaryIO

from rci_agent.terminal.changes.git_data import index_digest, is_index
from rci_agent.terminal.changes.union.nodes import copy_bytes

ACCESS_LIST, DEFAULT_LIST = "system.posix_acl_access", "system.posix_acl_default"
LARGEST_HASHED = 64 << 20  # a larger file is known by its size and time


@dataclass(frozen=True)
class Entry:
    """A file, folder, link or pipe."""

    mode: int
    content: str = ""  # a link's target, or a file's digest if it was read
    owner: int = -1
    group: int = -1
    modified_ns: int = 0
    size: int = 0
    attributes: Mapping[str, str] = field(default_factory=dict)  # extended ones, in hexadecimal
    inode: str = ""  # within one list of changes, it is equal for all names of one file


def is_folder(entry: Entry | None) -> bool:
    return entry is not None and stat.S_ISDIR(entry.mode)


def is_file(entry: Entry | None) -> bool:
    return entry is not None and stat.S_ISREG(entry.mode)


def is_dir(found: os.stat_result) -> bool:
    return stat.S_ISDIR(found.st_mode)


def is_link(entry: Entry | None) -> bool:
    return entry is not None and stat.S_ISLNK(entry.mode)


def opened(entry: Entry) -> Entry:
    return replace(entry, mode=entry.mode | stat.S_IRWXU) if is_folder(entry) else entry


def child_of(folder: str, name: str) -> str:
    return name if folder == "." else f"{folder}/{name}"


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def parent_of(path: str) -> str:
    return path.rpartition("/")[0] or "."


def ancestors_of(path: str) -> Iterator[str]:
    while path != ".":
        yield (path := parent_of(path))


def depth_of(path: str) -> int:
    return -1 if path == "." else path.count("/")


def remove_tree(path: Path) -> None:
    """Also where folders are closed to their owner, or nested deeper than `shutil` can go."""
    # No file's mode is touched, since it may be a hard link to one of the user's.
    opening = ["-type", "d", "!", "-perm", "-700", "-exec", "chmod", "u+rwx", "{}", ";"]
    place = str(path.absolute())
    for command in (["rm", "-rf", place], ["find", place, *opening], ["rm", "-rf", place]):
        if path.exists():
            subprocess.run(command, capture_output=True, check=False)


@dataclass(frozen=True)
class FileTree:
    """Paths are relative to the root, which is itself `.`. Only git's data has paths that start with `..`."""

    root: Path

    def stat(self, path: str) -> os.stat_result | None:
        """None if there is nothing, or the way to it leads through a link."""
        with suppress(FileNotFoundError, NotADirectoryError), self._beside(path) as (parent, name):
            return os.stat(name, dir_fd=parent, follow_symlinks=False)
        return None

    def entry(self, path: str) -> Entry | None:
        """A file's bytes are not read."""
        if (found := self.stat(path)) is None:
            return None
        with self._place_of(path) as place:
            target = os.readlink(place) if stat.S_ISLNK(found.st_mode) else ""  # noqa: PTH115
            attributes = {name: os.getxattr(place, name).hex() for name in _attribute_names(place)}
        status = found.st_uid, found.st_gid, found.st_mtime_ns, found.st_size
        return Entry(found.st_mode, target, *status, attributes, f"{found.st_dev}:{found.st_ino}")

    def digest(self, path: str, as_index: bool = False) -> str:
        if as_index and (meaning := index_digest(self.read(path))):
            return meaning
        with self.open(path) as file:
            return hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload,no-any-return]

    def with_digest(self, entry: Entry, path: str, name: str = "") -> Entry:
        """`name` is where the file's bytes are in this tree, if not at `path`."""
        if not is_file(entry) or entry.size > LARGEST_HASHED:
            return entry
        return replace(entry, content=self.digest(name or path, is_index(path)))

    def holds(self, path: str, entry: Entry | None) -> bool:
        """Whether what is there has this kind, these permissions and this content."""
        now = self.entry(path)
        if now is None or entry is None or now.mode != entry.mode:
            return now is entry
        if not is_file(entry):
            return now.content == entry.content
        if entry.content:
            return self.digest(path, entry.content.startswith("index:")) == entry.content
        return (now.size, now.modified_ns) == (entry.size, entry.modified_ns)

    def names_in(self, path: str) -> list[str]:
        found = self.stat(path)
        return [child.name for child in (self.root / path).iterdir()] if found and is_dir(found) else []

    def walk(self, start: str = ".") -> Iterator[tuple[str, os.stat_result]]:
        """Everything under a folder, each folder before its contents."""
        folders = [start] if (found := self.stat(start)) and is_dir(found) else []
        while folders:
            folder = folders.pop()
            with os.scandir(self.root / folder) as children:
                for child in children:
                    path = child_of(folder, child.name)
                    yield path, child.stat(follow_symlinks=False)
                    if child.is_dir(follow_symlinks=False):
                        folders.append(path)

    @contextmanager
    def open(self, path: str) -> Iterator[BinaryIO]:
        flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
        with self._beside(path) as (parent, name):
            try:
                descriptor = os.open(name, flags, dir_fd=parent)
            except PermissionError:  # `chmod 000` is a change like any other
                mode = os.stat(name, dir_fd=parent, follow_symlinks=False).st_mode
                self.chmod(path, mode | stat.S_IRUSR)
                descriptor = os.open(name, flags, dir_fd=parent)
                self.chmod(path, mode)
        with os.fdopen(descriptor, "rb") as file:
            yield file

    def read(self, path: str, most: int = -1) -> bytes:
        with self.open(path) as file:
            return file.read(most)

    def chmod(self, path: str, mode: int) -> None:
        with self._beside(path) as (parent, name):
            handle = os.open(name, os.O_PATH | os.O_NOFOLLOW, dir_fd=parent)
        try:
            Path(f"/proc/self/fd/{handle}").chmod(stat.S_IMODE(mode))
        finally:
            os.close(handle)

    def remove(self, path: str) -> None:
        if found := self.stat(path):
            with self._beside(path) as (parent, name):
                (os.rmdir if stat.S_ISDIR(found.st_mode) else os.unlink)(name, dir_fd=parent)

    def create(self, path: str, entry: Entry, source: BinaryIO | None = None) -> None:
        """Make it where nothing is yet: a file from `source`, and a folder open to its owner."""
        with self._beside(path) as (parent, name):
            if source:
                descriptor = os.open(name, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600, dir_fd=parent)
                with os.fdopen(descriptor, "wb"):
                    copy_bytes(source.fileno(), descriptor)
            elif is_folder(entry):
                os.mkdir(name, 0o700, dir_fd=parent)
            elif is_link(entry):
                os.symlink(entry.content, name, dir_fd=parent)
            else:
                os.mknod(name, entry.mode, dir_fd=parent)
            for owner, group in ((-1, entry.group), (entry.owner, -1)):
                with suppress(OSError):  # only root gives files away
                    os.chown(name, owner, group, dir_fd=parent, follow_symlinks=False)
        self.set_status(path, opened(entry))

    def set_status(self, path: str, entry: Entry) -> None:
        """Give it the entry's attributes, permissions and time."""
        now = self.entry(path)
        if now is None:
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), path)
        if now.attributes != entry.attributes and (is_file(now) or is_folder(now)):
            self.chmod(path, now.mode | stat.S_IWUSR)
            with self._place_of(path) as place:
                _set_attributes(place, now.attributes, entry.attributes)
        if not is_link(now) and (now.mode, now.attributes) != (entry.mode, entry.attributes):
            self.chmod(path, entry.mode)
        if now.modified_ns != entry.modified_ns:
            self.set_time(path, entry.modified_ns)

    def set_time(self, path: str, modified_ns: int) -> None:
        with self._beside(path) as (parent, name):
            read_ns = os.stat(name, dir_fd=parent, follow_symlinks=False).st_atime_ns
            os.utime(name, ns=(read_ns, modified_ns), dir_fd=parent, follow_symlinks=False)

    def rename(self, path: str, new_path: str) -> None:
        with self._beside(path) as (parent, name), self._beside(new_path) as (new_parent, new_name):
            os.rename(name, new_name, src_dir_fd=parent, dst_dir_fd=new_parent)

    def link(self, path: str, tree: "FileTree", new_path: str) -> None:
        with self._beside(path) as (parent, name), tree._beside(new_path) as (new_parent, new_name):
            os.link(name, new_name, src_dir_fd=parent, dst_dir_fd=new_parent, follow_symlinks=False)

    @contextmanager
    def readable(self, folders: Iterable[str]) -> Iterator[dict[str, int]]:
        """Opens those of the folders that the user may not look into. Gives the mode that each had."""
        modes = {}
        try:
            for path in sorted(folders, key=depth_of):
                if (found := self.stat(path)) and is_dir(found) and not os.access(self.root / path, 0o5):
                    self.chmod(path, found.st_mode | stat.S_IRWXU)
                    modes[path] = found.st_mode
            yield modes
        finally:
            for path in reversed(modes):
                self.chmod(path, modes[path])

    @contextmanager
    def _place_of(self, path: str) -> Iterator[Path]:
        """For the calls that cannot start from an open folder."""
        with self._beside(path) as (parent, name):
            yield Path(name if parent is None else f"/proc/self/fd/{parent}/{name}")

    @contextmanager
    def _beside(self, path: str) -> Iterator[tuple[int | None, str]]:
        """The open folder that holds the path, and its last name."""
        if path == ".":
            yield None, str(self.root)
            return
        *folders, name = path.split("/")
        flags = os.O_PATH | os.O_DIRECTORY | os.O_NOFOLLOW
        parent = os.open(self.root, flags)
        try:
            for folder in folders:
                parent, outer = os.open(folder, flags, dir_fd=parent), parent
                os.close(outer)
            yield parent, name
        finally:
            os.close(parent)


def _attribute_names(place: Path) -> list[str]:
    """Those that can be read and that travel with a file."""
    with suppress(OSError):  # not every file system has them
        names = [n for n in os.listxattr(place, follow_symlinks=False) if not n.startswith("user.overlay.")]
        kept = (ACCESS_LIST, DEFAULT_LIST, *(["user."] if names and os.access(place, os.R_OK) else []))
        return [name for name in names if name.startswith(kept)]
    return []


def _set_attributes(place: Path, old: Mapping[str, str], new: Mapping[str, str]) -> None:
    for name in old.keys() - new.keys():
        os.removexattr(place, name, follow_symlinks=False)
    for name in sorted(new, reverse=True):  # an access list comes last, since it sets the permissions
        try:
            os.setxattr(place, name, bytes.fromhex(new[name]), follow_symlinks=False)
        except OSError as error:
            if error.errno != errno.EOPNOTSUPP:
                raise
