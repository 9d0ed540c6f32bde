"""Answers the kernel's FUSE requests from a view. `linux/fuse.h` defines the numbers and the layouts."""

import ctypes
import errno
import os
import stat
from _thread import LockType
from collections.abc import Callable
from itertools import count
from struct import Struct, pack, unpack_from

from rci_agent.terminal.changes.union.nodes import ViewNode
from rci_agent.terminal.changes.union.view import View, inode_of, links_of, refusal

REQUEST, REPLY = Struct("IIQQ16x"), Struct("IiQ")
ENTRY, STATUS, NAME = Struct("4Q2I"), Struct("3Q3q10I"), Struct("QQII")
LARGEST_WRITE, BLOCK, SECOND = 1 << 20, 1 << 16, 10**9
TRUSTED_SECONDS = 1  # for so long, the kernel does not ask again about a name or a status
UNANSWERED = (2, 36, 42)  # forget, interrupt, batch forget
# Read ahead, large writes, drop pages when the time changes, many pages, and leave setuid bits to us.
FEATURES = 1 | 1 << 5 | 1 << 12 | 1 << 22 | 1 << 28
KEEP_PAGES, EXCHANGE, WHITEOUT, INVALIDATE = 2, 2, 4, 2
SET_MODE, SET_SIZE, SET_MODIFIED, SET_MODIFIED_NOW = 1, 8, 32, 256


class Responder:
    def __init__(self, view: View, device: int) -> None:
        self._view, self._device = view, device
        self._user = os.geteuid(), os.getegid()  # every file seems to be the user's own
        self._listings: dict[int, list[tuple[str, tuple[int, int]]]] = {}
        self._handles = count()
        self._handlers: dict[int, Callable[[ViewNode, bytes], bytes | None]] = {
            **{1: self._lookup, 3: self._getattr, 4: self._setattr, 5: self._readlink, 6: self._symlink},
            **{8: self._mknod, 9: self._mkdir, 10: self._remove, 11: self._remove, 12: self._rename},
            **{13: self._link, 14: self._open, 15: self._read, 16: self._write, 17: self._statfs},
            **{18: self._release, 21: self._setxattr, 22: self._getxattr, 23: self._listxattr},
            **{24: self._removexattr, 26: self._init, 27: self._opendir, 28: self._readdir},
            **{
                29: self._releasedir,
                35: self._create,
                43: self._fallocate,
                45: self._rename2,
                46: self._lseek,
            },
        }

    def serve(self, turn: LockType) -> None:
        buffer = memoryview(bytearray(LARGEST_WRITE + 8192))
        while True:
            length = os.readv(self._device, [buffer])
            _, code, unique, number = REQUEST.unpack_from(buffer)
            if code in UNANSWERED:
                continue
            reply, problem = b"", errno.ENOSYS  # the kernel then does without
            if handler := self._handlers.get(code):
                try:
                    with turn:
                        node = self._view.nodes[number or 1]
                        reply, problem = handler(node, bytes(buffer[REQUEST.size : length])) or b"", 0
                except OSError as error:
                    problem = error.errno or errno.EIO
                except Exception:  # one odd request must not cost all the work in the layer
                    problem = errno.EIO
            self._send(-problem, unique, reply)

    def _send(self, code: int, unique: int, body: bytes) -> None:
        try:  # noqa: SIM105, since this is the innermost loop
            os.writev(self._device, [REPLY.pack(REPLY.size + len(body), code, unique), body])
        except FileNotFoundError:  # whoever asked has been killed
            pass

    def _init(self, _: ViewNode, body: bytes) -> bytes:
        read_ahead, offered = unpack_from("8xII", body)
        return pack("4I2H2IH34x", 7, 31, read_ahead, offered & FEATURES, 0, 0, LARGEST_WRITE, 1, 256)

    def _statfs(self, _: ViewNode, body: bytes) -> bytes:
        disk = os.fstatvfs(self._view.store)
        room = disk.f_blocks, disk.f_bfree, disk.f_bavail, disk.f_files, disk.f_ffree
        return pack("5Q3I28x", *room, disk.f_bsize, 255, disk.f_frsize)

    # Status

    def _status(self, node: ViewNode) -> bytes:
        if node.data:
            blocks = os.stat(node.data, dir_fd=self._view.store).st_blocks
        else:
            blocks = node.real.st_blocks if node.real else 0
        modified, changed = node.times
        node.told = node.length, modified, changed
        read = divmod(node.real.st_atime_ns if node.real else modified, SECOND)
        written, stamped = divmod(modified, SECOND), divmod(changed, SECOND)
        times = read[0], written[0], stamped[0], read[1], written[1], stamped[1]
        # A folder's count of links is only right while it is as the real one. 1 says that it is not known.
        links = 1 if node.changed and node.is_folder else links_of(node)
        rest = node.full_mode, links, *self._user, 0, BLOCK, 0
        return STATUS.pack(inode_of(node), node.length, blocks, *times, *rest)

    def _entry(self, node: ViewNode | None) -> bytes:
        head = ENTRY.pack(node.number if node else 0, 0, TRUSTED_SECONDS, TRUSTED_SECONDS, 0, 0)
        return head + (self._status(node) if node else bytes(STATUS.size))

    def _lookup(self, folder: ViewNode, body: bytes) -> bytes:
        return self._entry(self._view.find(folder, _names(body)[0]))

    def _getattr(self, node: ViewNode, body: bytes) -> bytes:
        if node.source:
            node.refresh()
        return pack("Q8x", TRUSTED_SECONDS) + self._status(node)

    def _setattr(self, node: ViewNode, body: bytes) -> bytes:
        wanted, size, seconds, part, mode = unpack_from("I12xQ16xq12xI4xI", body)
        if wanted & SET_SIZE:
            self._view.truncate(node, size)
        if wanted & SET_MODE and mode != node.full_mode:
            self._view.change_status(node)
            node.mode = mode
        if wanted & SET_MODIFIED:
            self._view.change_status(node)
            # A time that differs from `changed` is known to have been set, and not to come from a write.
            node.modified = node.times[1] - 1 if wanted & SET_MODIFIED_NOW else seconds * SECOND + part
        return self._getattr(node, body)

    def _getxattr(self, node: ViewNode, body: bytes) -> bytes:
        name = _names(body[8:])[0]
        value = node.own_attributes().get(name) if name.startswith("user.") else None
        if value is None:
            raise refusal(errno.ENODATA)
        return _sized(value, body)

    def _listxattr(self, node: ViewNode, body: bytes) -> bytes:
        return _sized(b"".join(os.fsencode(name) + b"\0" for name in node.own_attributes()), body)

    def _setxattr(self, node: ViewNode, body: bytes) -> None:
        name, _, value = body[8:].partition(b"\0")
        if not name.startswith(b"user."):
            raise refusal(errno.EOPNOTSUPP)
        self._view.spend(len(body))
        self._view.change_status(node)
        node.attributes = {**node.own_attributes(), os.fsdecode(name): value}

    def _removexattr(self, node: ViewNode, body: bytes) -> None:
        attributes = dict(node.own_attributes())
        if attributes.pop(_names(body)[0], None) is None:
            raise refusal(errno.ENODATA)
        self._view.change_status(node)
        node.attributes = attributes

    # Names

    def _make(self, folder: ViewNode, name: str, mode: int, target: str = "") -> ViewNode:
        if self._view.find(folder, _new_name(name)):  # made outside, since the kernel last asked
            raise refusal(errno.ESTALE)
        hidden = self._view.hidden(folder, name)
        if hidden and folder.shown is not None and stat.S_ISDIR(mode) and stat.S_ISDIR(hidden.st_mode):
            folder.shown[name] = {}  # it is there already, and only what it holds stays out of sight
            return self._view.child(folder, name)
        self._view.put(folder, name, node := self._view.new(mode, target))
        return node

    def _mknod(self, folder: ViewNode, body: bytes) -> bytes:
        mode = unpack_from("I", body)[0]
        if stat.S_ISCHR(mode) or stat.S_ISBLK(mode):
            raise refusal(errno.EPERM)
        return self._entry(self._make(folder, _names(body[16:])[0], mode))

    def _mkdir(self, folder: ViewNode, body: bytes) -> bytes:
        mode = stat.S_IFDIR | unpack_from("I", body)[0] | folder.full_mode & stat.S_ISGID
        return self._entry(self._make(folder, _names(body[8:])[0], mode))

    def _symlink(self, folder: ViewNode, body: bytes) -> bytes:
        name, target = _names(body)
        return self._entry(self._make(folder, name, stat.S_IFLNK | 0o777, target))

    def _create(self, folder: ViewNode, body: bytes) -> bytes:
        node = self._make(folder, _names(body[16:])[0], unpack_from("4xI", body)[0])
        return self._entry(node) + self._open(node, body)

    def _link(self, folder: ViewNode, body: bytes) -> bytes:
        node = self._view.nodes[unpack_from("Q", body)[0]]
        self._view.require_same_disk(node, folder)
        self._view.put(folder, _new_name(_names(body[8:])[0]), node)
        return self._entry(node)

    def _readlink(self, node: ViewNode, body: bytes) -> bytes:
        if node.source and not node.refresh():
            raise refusal(errno.ESTALE)
        return os.fsencode(node.target or os.readlink(node.source))  # noqa: PTH115

    def _remove(self, folder: ViewNode, body: bytes) -> None:
        self._view.remove(folder, _names(body)[0])

    def _rename(self, folder: ViewNode, body: bytes) -> None:
        self._rename2(folder, body[:8] + bytes(8) + body[8:])

    def _rename2(self, folder: ViewNode, body: bytes) -> None:
        (into, flags), (name, new_name) = unpack_from("QI", body), _names(body[16:])
        if flags & WHITEOUT:
            raise refusal(errno.EINVAL)
        self._view.rename(folder, name, self._view.nodes[into], _new_name(new_name), bool(flags & EXCHANGE))

    def _opendir(self, folder: ViewNode, body: bytes) -> bytes:
        return pack("Q8x", next(self._handles))

    def _readdir(self, folder: ViewNode, body: bytes) -> bytes:
        handle, start, room = unpack_from("QQI", body)
        if start == 0 or handle not in self._listings:
            itself = inode_of(folder), stat.S_IFDIR
            self._listings[handle] = [(".", itself), ("..", itself), *self._view.listing(folder).items()]
        listing, reply = self._listings[handle], bytearray()
        for position in range(start, len(listing)):
            text, (inode, kind) = listing[position]
            name = os.fsencode(text)
            record = NAME.pack(inode, position + 1, len(name), kind >> 12) + name + bytes(-len(name) % 8)
            if len(reply) + len(record) > room:
                break
            reply += record
        return bytes(reply)

    def _releasedir(self, folder: ViewNode, body: bytes) -> None:
        self._listings.pop(unpack_from("Q", body)[0], None)

    # Content

    def _open(self, node: ViewNode, body: bytes) -> bytes:
        """Whoever opens a file reads it as it is now, also if it was changed outside a moment ago."""
        self._view.open(node)
        if node.data or node.told == (node.length, *node.times):
            return pack("8xI4x", KEEP_PAGES)
        self._send(INVALIDATE, 0, pack("Qqq", node.number, -1, 0))
        return bytes(16)

    def _read(self, node: ViewNode, body: bytes) -> bytes:
        position, size = unpack_from("8xQI", body)
        return os.pread(node.handle, size, position)

    def _write(self, node: ViewNode, body: bytes) -> bytes:
        return pack("I4x", self._view.write(node, body[40:], unpack_from("8xQ", body)[0]))

    def _fallocate(self, node: ViewNode, body: bytes) -> None:
        position, length, mode = unpack_from("8xqqI", body)
        self._view.truncate(node, node.length)
        if ctypes.CDLL(None, use_errno=True).fallocate(
            node.handle, mode, *map(ctypes.c_int64, (position, length))
        ):
            raise refusal(ctypes.get_errno())
        node.size = os.fstat(node.handle).st_size

    def _lseek(self, node: ViewNode, body: bytes) -> bytes:
        return pack("Q", os.lseek(node.handle, *unpack_from("8xqI", body)))

    def _release(self, node: ViewNode, body: bytes) -> None:
        self._view.release(node)


def _names(body: bytes) -> list[str]:
    return os.fsdecode(body).split("\0")[:-1]


def _new_name(name: str) -> str:
    if len(os.fsencode(name)) > 255:
        raise refusal(errno.ENAMETOOLONG)
    return name


def _sized(value: bytes, body: bytes) -> bytes:
    """A caller first asks how long an answer is."""
    if not (room := unpack_from("I", body)[0]):
        return pack("I4x", len(value))
    if room < len(value):
        raise refusal(errno.ERANGE)
    return value
