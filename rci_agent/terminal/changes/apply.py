"""Applying changes to a folder. Each apply leaves a record in the run's folder, for `undo`."""

import errno
import os
import stat
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from rci_agent.terminal.changes.change import FORMAT, Change
from rci_agent.terminal.changes.file_tree import (
    Entry,
    FileTree,
    ancestors_of,
    child_of,
    is_dir,
    is_file,
    is_folder,
    parent_of,
    remove_tree,
)
from rci_agent.terminal.changes.move_plan import JOURNAL, PLAN, Conflict, settle
from rci_agent.terminal.changes.open_files import IN_USE, files_in_use
from rci_agent.terminal.changes.transaction import Transaction

_ONE_AT_A_TIME = threading.Lock()


@contextmanager
def sole_mover(run_dir: Path) -> Iterator[None]:
    """Waits until no other thread, and no other process for this run, is applying or undoing."""
    import fcntl  # here, so that the package imports on systems that have no sandbox

    descriptor = os.open(run_dir, os.O_RDONLY)
    try:
        with _ONE_AT_A_TIME:
            with suppress(OSError):  # not every file system has locks
                fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield
    finally:
        os.close(descriptor)


def apply(
    changes: Sequence[Change],
    files: FileTree,
    folder: FileTree,
    run_dir: Path,
    kept_in: str = "",
    made_in: str = "",
) -> None:
    """Apply all of the changes, or raise `Conflict` or `OSError` and leave the folder as it was.

    Raises `HalfDone` if even that failed. `kept_in` says which list of kept changes they come from, and
    `made_in` which session's folder, both within `run_dir`.
    """
    with sole_mover(run_dir):
        for plan in run_dir.glob(f"undo/*/{PLAN}"):
            settle(plan.parent)
        (run_dir / "undo").mkdir(exist_ok=True)
        record = Path(tempfile.mkdtemp(prefix=f"{time.time_ns()}-", dir=run_dir / "undo"))
        try:
            transaction = Transaction(changes, folder, record)
            if conflicts := conflicts_in(changes, folder):
                raise Conflict(conflicts)
            if in_use := files_in_use(changes, folder):
                raise OSError(errno.EBUSY, f"this file {IN_USE}", in_use[0])
            journal = {"format": FORMAT, "folder": str(folder.root), "kept_in": kept_in, "made_in": made_in}
            journal |= {"time": transaction.time, "earlier_times": transaction.stirred}
            journal |= {
                "changes": [change.as_stored() for change in changes],
                **_save(changes, folder, record),
            }
            transaction.carry_out(files, journal)
        finally:
            if not any((record / name).exists() for name in (PLAN, JOURNAL)):
                remove_tree(record)


def conflicts_in(changes: Sequence[Change], folder: FileTree) -> list[str]:
    """The paths that are not as these changes expect to find them."""
    listed = {change.path for change in changes}
    above = {path for change in changes for path in ancestors_of(change.path)}
    with folder.readable(above | listed) as modes:

        def fits(change: Change) -> bool:
            path, before = change.path, change.before
            if not (before and modes.get(path) == before.mode) and not folder.holds(path, before):
                return False
            if change.keeps and change.origin not in listed and not folder.holds(change.origin, change.after):
                return False
            if parent_of(path) not in listed and change.after:
                return bool((around := folder.stat(parent_of(path))) and is_dir(around))
            return True

        def is_known_whole(change: Change) -> bool:
            leaves = is_folder(change.before) and not change.stays
            return not leaves or all(child_of(change.path, n) in listed for n in folder.names_in(change.path))

        return [change.path for change in changes if not (fits(change) and is_known_whole(change))]


def _save(changes: Sequence[Change], folder: FileTree, record: Path) -> dict[str, dict[str, str]]:
    """Keep each file that is replaced or deleted. Returns their names and their twins, both by inode."""
    staying = {change.after.inode for change in changes if change.after}
    leaving = {c.before.inode: c.path for c in changes if c.before and is_file(c.before)}
    leaving = {inode: path for inode, path in leaving.items() if inode not in staying}
    twins, saved = _twins(leaving, {change.path for change in changes}, folder), FileTree(record)
    names, copies = {inode: f"old-{number}" for number, inode in enumerate(leaving)}, []
    for inode, path in leaving.items():
        # A link keeps the very file at no cost. But a twin would count it among its links.
        with suppress(OSError):
            if inode not in twins:
                folder.link(path, saved, names[inode])
                continue
        with folder.open(path) as old:
            saved.create(names[inode], folder.entry(path) or Entry(stat.S_IFREG), old)
        copies.append(record / names[inode])
    if copies:  # for many files, flushing their whole file system once is much quicker than flushing each
        subprocess.run(
            ["sync", *(copies if len(copies) < 50 else ["-f", record])], capture_output=True, check=False
        )
    return {"saved": names, "twins": twins}


def _twins(leaving: dict[str, str], changed: set[str], folder: FileTree) -> dict[str, str]:
    """For a file that loses a name, another name that it keeps in the folder."""
    shared = {inode for inode, path in leaving.items() if (found := folder.stat(path)) and found.st_nlink > 1}
    twins = {}
    with suppress(OSError):
        for path, found in folder.walk() if shared else ():
            if (inode := f"{found.st_dev}:{found.st_ino}") in shared and path not in changed:
                twins[inode] = path
    return twins
