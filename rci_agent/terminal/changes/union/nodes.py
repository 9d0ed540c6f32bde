"""The files and folders that the sandbox has looked at or made."""

import errno
import os
import stat
import time
from collections.abc import Iterator
from itertools import count

Shown = dict[str, "Shown | None"]  # the names that a folder shows. None shows all that is under a name.
_numbers = count(1)


class ViewNode:
    """What is None here is as the real file has it."""

    __slots__ = (
        *("number", "source", "origin", "real", "mode", "modified", "changed", "extra_links", "attributes"),
        *("data", "size", "target", "places", "looked_up", "placed", "shown", "handle", "opens", "told"),
    )

    def __init__(self, source: str = "", real: os.stat_result | None = None, mode: int | None = None) -> None:
        self.number = next(_numbers)
        self.source, self.real = source, real  # the real file that this is, if it is not new
        self.origin = source  # a new file also has the origin of the one that it replaced
        self.mode = mode
        self.modified = self.changed = None if real else time.time_ns()
        self.extra_links = 0
        self.attributes: dict[str, bytes] | None = None if real else {}
        self.data, self.size = "", 0  # the name of our own copy of its bytes, once it has been written to
        self.target = ""  # of a new symbolic link
        self.places: list[tuple[ViewNode, str]] = []  # each folder that holds it, and under which name
        self.looked_up: dict[str, ViewNode] = {}  # a folder's real children
        self.placed: dict[str, ViewNode | None] = {}  # those that the sandbox put there, changed or removed
        self.shown: Shown | None = None
        self.handle, self.opens = -1, 0
        self.told: tuple[int, ...] = ()  # the size and times that the kernel was last given

    @property
    def full_mode(self) -> int:
        return self.real.st_mode if self.mode is None and self.real else self.mode or 0

    @property
    def is_folder(self) -> bool:
        return stat.S_ISDIR(self.full_mode)

    @property
    def length(self) -> int:
        return self.real.st_size if self.real and not self.data else self.size

    @property
    def times(self) -> tuple[int, int]:
        """When its content and its status last changed."""
        real = (self.real.st_mtime_ns, self.real.st_ctime_ns) if self.real else (0, 0)
        return real[0] if self.modified is None else self.modified, self.changed or real[1]

    def is_still(self, found: os.stat_result) -> bool:
        real = self.real
        return real is not None and identity_of(real) == identity_of(found)

    def refresh(self) -> bool:
        """Follow the real file. False if another has taken its name, which may be a link to anywhere."""
        try:
            found = os.lstat(self.source)
        except OSError:
            return False
        if still := self.is_still(found):
            self.real = found
        return still

    def own_attributes(self) -> dict[str, bytes]:
        """Its extended attributes in the user's namespace."""
        if self.attributes is not None:
            return self.attributes
        try:
            names = os.listxattr(self.source, follow_symlinks=False)
            return {name: os.getxattr(self.source, name) for name in names if name.startswith("user.")}
        except OSError:  # not every file system has them
            return {}

    def paths(self) -> Iterator[str]:
        """Where the sandbox finds it."""
        for folder, name in self.places:
            names = [name]
            while folder.places:
                folder, name = folder.places[0]
                names.append(name)
            if folder.number == 1:  # and not in a folder that was removed
                yield "/" + "/".join(reversed(names))

    def pin(self) -> None:
        """From now on it stays where it is, whatever becomes of the real folder."""
        places = list(self.places)
        for folder, name in places:
            node = self
            while folder.placed.get(name) is not node:
                folder.placed[name] = node
                if not folder.places:
                    break
                node, (folder, name) = folder, folder.places[0]


def identity_of(found: os.stat_result) -> tuple[int, int, int]:
    return found.st_dev, found.st_ino, stat.S_IFMT(found.st_mode)


def version_of(found: os.stat_result) -> tuple[int, ...]:
    """Differs once anyone has changed or replaced a file. A folder's contents do not count."""
    if stat.S_ISDIR(found.st_mode):
        return found.st_ino, found.st_mode
    return found.st_ino, found.st_mode, found.st_size, found.st_mtime_ns


def copy_bytes(source: int, target: int) -> None:
    """From one descriptor to another that is empty. Holes stay holes."""
    size, position = os.fstat(source).st_size, 0
    while position < size:
        try:
            position = os.lseek(source, position, os.SEEK_DATA)
        except OSError as error:
            if error.errno == errno.ENXIO:  # the rest is a hole
                break
            raise
        end = os.lseek(source, position, os.SEEK_HOLE)
        os.lseek(target, position, os.SEEK_SET)
        while position < end:
            position += os.sendfile(target, source, position, end - position) or end  # 0 if it has shrunk
    os.ftruncate(target, size)
