"""The real files, with the sandbox's changes over them. Nothing here writes to a real file."""

import errno
import os
import stat
import time
from collections.abc import Callable

from rci_agent.terminal.changes.union.nodes import Shown, ViewNode, copy_bytes, identity_of, version_of

MOST_MEMORY, NODE_BYTES = 2 << 30, 1000


def refusal(code: int) -> OSError:
    return OSError(code, os.strerror(code))


class View:
    """It starts at `/`, and shows only the way to a few folders, and those."""

    def __init__(self, shown: Shown, store: str, widen: Callable[[ViewNode, str], None]) -> None:
        """`store` keeps what is written. `widen` may show more in a folder, before a name is missed there."""
        self.root = ViewNode("/", os.lstat("/"))
        self.root.shown, self._widen = shown, widen
        self._room = MOST_MEMORY
        self.nodes = {self.root.number: self.root}
        self.store = os.open(store, os.O_RDONLY | os.O_DIRECTORY)
        self.first_seen: dict[str, tuple[int, ...]] = {}  # each real path's version
        self.earlier: dict[ViewNode, tuple[list[str], int]] = {}  # paths and size, before the latest changes
        self.linked: dict[tuple[int, int, int], ViewNode] = {}  # real files with several names

    # Looking

    def find(self, folder: ViewNode, name: str) -> ViewNode | None:
        if name in folder.placed:
            return folder.placed[name]
        if folder.shown is not None and name not in folder.shown:
            self._widen(folder, name)
            if name not in folder.shown:
                return None
        if not folder.refresh():
            return None
        source = f"{folder.source.rstrip('/')}/{name}"
        try:
            found = os.lstat(source)
        except FileNotFoundError:
            return None
        node = folder.looked_up.get(name)
        if node and node.is_still(found):
            node.real = found
            return node
        if node:
            node.places.remove((folder, name))
        self.first_seen.setdefault(source, version_of(found))
        node = folder.looked_up[name] = self.node_for(source, found)
        node.shown = folder.shown[name] if folder.shown else None
        node.places.append((folder, name))
        if node.changed:  # under another of its names
            node.pin()
        return node

    def node_for(self, source: str, found: os.stat_result) -> ViewNode:
        shared = found.st_nlink > 1 and not stat.S_ISDIR(found.st_mode)
        node = self.linked.get(identity_of(found)) if shared else None
        if node is None or not node.refresh():
            node = ViewNode(source, found)
            self.nodes[node.number] = node
        if shared:
            self.linked[identity_of(found)] = node
        return node

    def listing(self, folder: ViewNode) -> dict[str, tuple[int, int]]:
        """Each name with its inode number and its kind, or 0 for a rare kind."""
        names = {}
        if folder.shown is not None:
            self._widen(folder, "")
        if folder.refresh():
            with os.scandir(folder.source) as children:
                for child in children:
                    if folder.shown is None or child.name in folder.shown:
                        names[child.name] = child.inode(), _kind_of(child)
        for name, node in folder.placed.items():
            if node:
                names[name] = inode_of(node), stat.S_IFMT(node.full_mode)
            else:
                names.pop(name, None)
        return names

    def hidden(self, folder: ViewNode, name: str) -> os.stat_result | None:
        """The real file of that name, if the folder does not show it."""
        if folder.shown is None or name in folder.shown or not folder.refresh():
            return None
        try:
            return os.lstat(f"{folder.source}/{name}")
        except FileNotFoundError:
            return None

    def _hides_any(self, folder: ViewNode) -> bool:
        names = os.listdir(folder.source) if folder.shown is not None else []  # noqa: PTH208
        return any(self.hidden(folder, name) for name in names)

    # Names

    def new(self, mode: int, target: str = "") -> ViewNode:
        self.spend(NODE_BYTES + len(target))
        node = ViewNode(mode=mode)
        node.target, node.size = target, len(os.fsencode(target))
        if stat.S_ISREG(mode):
            self.own_data(node)
        self.nodes[node.number] = node
        return node

    def spend(self, size: int) -> None:
        """Names and attributes live in this process's memory, where no other limit counts them."""
        if size > self._room:
            raise refusal(errno.ENOSPC)
        self._room -= size

    def put(self, folder: ViewNode, name: str, node: ViewNode) -> None:
        self.change(node)
        self._change_folder(folder)
        folder.placed[name] = node
        node.places.append((folder, name))
        node.extra_links += 1

    def take(self, folder: ViewNode, name: str, node: ViewNode) -> None:
        self.change(node)
        self._change_folder(folder)
        folder.placed[name] = None
        node.places.remove((folder, name))
        node.extra_links -= 1

    def child(self, folder: ViewNode, name: str) -> ViewNode:
        if (node := self.find(folder, name)) is None:
            raise refusal(errno.ENOENT)
        return node

    def remove(self, folder: ViewNode, name: str) -> None:
        node = self.child(folder, name)
        if node.is_folder and (self.listing(node) or self._hides_any(node)):
            raise refusal(errno.ENOTEMPTY)
        self.take(folder, name, node)
        self._tidy(node)

    def rename(self, folder: ViewNode, name: str, into: ViewNode, new_name: str, exchange: bool) -> None:
        node, other = self.child(folder, name), self.find(into, new_name)
        self.require_same_disk(node, into)
        if node.is_folder and node.shown is not None:  # what it hides would move along
            raise refusal(errno.EXDEV)
        if other and exchange:
            self.take(into, new_name, other)
        elif other:
            self.remove(into, new_name)
            node.origin = node.origin or other.origin  # this is how editors save
        self.take(folder, name, node)
        self.put(into, new_name, node)
        if other and exchange:
            self.put(folder, name, other)

    def require_same_disk(self, node: ViewNode, folder: ViewNode) -> None:
        """Another disk may be mounted inside the folder, and no real rename or link could cross to it."""
        if _disk_of(node) != _disk_of(folder):
            raise refusal(errno.EXDEV)

    def change(self, node: ViewNode) -> None:
        """Comes before every change to a node."""
        if node not in self.earlier:
            self.earlier[node] = list(node.paths()), node.length
        node.changed = time.time_ns()
        node.pin()

    def _change_folder(self, folder: ViewNode) -> None:
        folder.modified = folder.changed = time.time_ns()
        folder.pin()

    # Content

    def open(self, node: ViewNode) -> None:
        if not node.opens:
            node.handle = self._handle_of(node)
        node.opens += 1

    def release(self, node: ViewNode) -> None:
        node.opens -= 1
        if not node.opens:
            os.close(node.handle)
            self._tidy(node)

    def own_data(self, node: ViewNode, copied: bool = True) -> None:
        """Give a file bytes of its own, which can be written to."""
        name = str(node.number)
        if node.data == name:
            return
        handle = os.open(name, os.O_RDWR | os.O_CREAT | os.O_TRUNC, 0o600, dir_fd=self.store)
        try:
            if copied and (node.source or node.data):
                self.open(node)
                try:
                    copy_bytes(node.handle, handle)
                finally:
                    self.release(node)
            node.data, node.size = name, os.fstat(handle).st_size
            if node.opens:
                os.dup2(handle, node.handle, inheritable=False)
        except OSError:
            os.unlink(name, dir_fd=self.store)
            raise
        finally:
            os.close(handle)
        node.mode, node.modified, node.attributes = node.full_mode, node.times[0], node.own_attributes()

    def write(self, node: ViewNode, data: bytes, position: int) -> int:
        self.change(node)
        self.own_data(node)
        written = os.pwrite(node.handle, data, position)
        node.size, node.modified = max(node.size, position + written), node.changed
        return written

    def truncate(self, node: ViewNode, size: int) -> None:
        self.change(node)
        self.own_data(node, copied=size > 0)
        self.open(node)
        try:
            os.ftruncate(node.handle, size)
        finally:
            self.release(node)
        node.size, node.modified = size, node.changed

    def change_status(self, node: ViewNode) -> None:
        """Comes before a new mode, time or attribute, which must not reach a hard link outside the folder."""
        self.change(node)
        if node.real and node.real.st_nlink > 1 and stat.S_ISREG(node.full_mode):
            self.own_data(node)

    def _handle_of(self, node: ViewNode) -> int:
        if node.data:
            return os.open(node.data, os.O_RDWR, dir_fd=self.store)
        quiet = os.O_NOATIME if node.real and node.real.st_uid == os.geteuid() else 0
        try:
            handle = os.open(node.source, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK | quiet)
        except FileNotFoundError:
            raise refusal(errno.ESTALE) from None  # the kernel then looks the name up again
        if not node.is_still(found := os.fstat(handle)):
            os.close(handle)
            raise refusal(errno.ESTALE)
        node.real = found
        return handle

    def _tidy(self, node: ViewNode) -> None:
        if node.data == str(node.number) and not node.opens and not links_of(node):
            os.unlink(node.data, dir_fd=self.store)
            node.data = ""


def inode_of(node: ViewNode) -> int:
    """A real file keeps its number, so that git's index still fits."""
    return node.real.st_ino if node.real else (1 << 48) + node.number


def links_of(node: ViewNode) -> int:
    return max((node.real.st_nlink if node.real else 0) + node.extra_links, 0)


def _disk_of(node: ViewNode) -> int:
    while not node.real and node.places:
        node = node.places[0][0]
    return node.real.st_dev if node.real else 0


def _kind_of(child: os.DirEntry[str]) -> int:
    if child.is_symlink():
        return stat.S_IFLNK
    return stat.S_IFDIR if child.is_dir() else stat.S_IFREG if child.is_file() else 0
