"""Tells whether anything was written in some folders, so that they need not be read after every command."""

import ctypes
import os
from contextlib import suppress
from pathlib import Path

# From `sys/inotify.h`: modify, attrib, close after writing, both ends of a move, create and delete.
WRITES = 0x2 | 0x4 | 0x8 | 0x40 | 0x80 | 0x100 | 0x200
NO_LINKS = 0x2000000


class FolderWatch:
    def __init__(self) -> None:
        self._libc = ctypes.CDLL(None)
        self._events: int = self._libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
        self._is_whole: bool = self._events >= 0  # the user's share of watches may run out

    def add(self, folder: Path) -> None:
        self._is_whole &= self._libc.inotify_add_watch(self._events, bytes(folder), WRITES | NO_LINKS) >= 0

    def is_quiet(self) -> bool:
        """Whether it is certain that nothing was written since the last call."""
        quiet = self._is_whole
        with suppress(OSError):  # there is nothing more
            while os.read(self._events, 1 << 16):
                quiet = False
        return quiet

    def close(self) -> None:
        if self._events >= 0:
            os.close(self._events)
        self._events, self._is_whole = -1, False
