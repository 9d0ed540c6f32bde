"""A program that has a file open goes on writing to it after it was replaced, and all that is lost."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from rci_agent.terminal.changes.change import Change
from rci_agent.terminal.changes.file_tree import FileTree, is_file

IN_USE = "is being written or locked by another program"


def files_in_use(changes: Sequence[Change], folder: FileTree) -> list[str]:
    """The files that would be replaced or deleted, and that a process holds open for writing or locks."""
    moved = {change.origin for change in changes if change.keeps}
    leaving = [change.path for change in changes if is_file(change.before) and change.path not in moved]
    if not leaving:
        return []
    written = _open_for_writing({os.path.normpath(folder.root / path) for path in leaving})
    locks = ""  # these show for other users' processes too
    with suppress(OSError):
        locks = Path("/proc/locks").read_text()
    locked = set(re.findall(r"\w+:\w+:\d+", locks))

    def is_locked(path: str) -> bool:
        found = folder.stat(path) if locked else None
        return bool(
            found and f"{os.major(found.st_dev):02x}:{os.minor(found.st_dev):02x}:{found.st_ino}" in locked
        )

    return [path for path in leaving if os.path.normpath(folder.root / path) in written or is_locked(path)]


def _open_for_writing(paths: set[str]) -> set[str]:
    found = set()
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError), os.scandir(process / "fd") as descriptors:  # it has ended, or is not ours
            for descriptor in descriptors:
                with suppress(OSError):
                    # The link's own permissions say how the file was opened.
                    path = os.readlink(descriptor.path)  # noqa: PTH115
                    if path in paths and descriptor.stat(follow_symlinks=False).st_mode & 0o200:
                        found.add(path)
    return found
