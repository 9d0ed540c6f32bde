"""A stored plan of renames: taking each step, taking it back, and ending a plan that was cut short."""

import json
import os
import stat
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from rci_agent.terminal.changes.change import FORMAT
from rci_agent.terminal.changes.file_tree import (
    Entry,
    FileTree,
    ancestors_of,
    child_of,
    depth_of,
    is_folder,
    opened,
    parent_of,
)
from rci_agent.terminal.changes.steps import Move

PLAN, COUNTER, JOURNAL, NEXT_JOURNAL = "plan.json", "step", "journal.json", "next.json"
NOT_BEGUN, DONE = -1, -2


class Conflict(Exception):
    """These paths changed meanwhile. Nothing was applied."""

    def __init__(self, paths: Sequence[str]) -> None:
        self.paths = paths


class HalfDone(Exception):
    """The steps could be neither finished nor taken back. `settle` can try again."""


@dataclass
class MovePlan:
    folder: str
    stages: list[str]
    moves: list[Move]
    discarded: list[str]
    written: dict[str, Entry]  # the new files, by their places in a stage
    first: dict[str, Entry] = field(default_factory=dict)  # each status that changes, by its first path
    last: dict[str, Entry] = field(default_factory=dict)  # and by its last path
    format: int = FORMAT

    @classmethod
    def read(cls, file: Path) -> "MovePlan":
        fields = json.loads(file.read_bytes())
        for name in ("written", "first", "last"):
            fields[name] = {path: Entry(**entry) for path, entry in fields[name].items()}
        return cls(**{**fields, "moves": [Move(**move) for move in fields["moves"]]})


@dataclass
class Settled:
    done: bool = False  # the changes were all made. Otherwise, they were taken back.
    restored: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    left_alone: dict[str, str] = field(default_factory=dict)


def settle(record: Path) -> Settled:
    """Bring a transaction that was cut short to one of its two ends. Raises `HalfDone` if that fails too."""
    if not (record / PLAN).exists():
        with suppress(OSError):
            (record / NEXT_JOURNAL).unlink()
        return Settled()
    try:
        plan = MovePlan.read(record / PLAN)
        folder = FileTree(Path(plan.folder))
        with counter_in(record) as count:
            settled = Settled(done=True) if count.get() == DONE else _take_back(plan, folder, count)
        statuses = plan.last if settled.done else plan.first
        open_folders(
            folder, {p: e for p, e in statuses.items() if any(p in ancestors_of(s) for s in plan.stages)}
        )
        for stage in plan.stages:
            _clear(stage, folder, settled)
        if settled.done:
            statuses = {p: statuses[p] for s in plan.stages for p in ancestors_of(s) if p in statuses}
        set_statuses(folder, {p: e for p, e in statuses.items() if p not in settled.left_alone})
        if (record / NEXT_JOURNAL).exists():
            (record / NEXT_JOURNAL).replace(record / JOURNAL) if settled.done else (
                record / NEXT_JOURNAL
            ).unlink()
        (record / PLAN).unlink()
    except OSError as error:
        raise HalfDone(f"{error.strerror}: {error.filename}" if error.filename else error.strerror) from error
    return settled


def _take_back(plan: MovePlan, folder: FileTree, count: "StepCounter") -> Settled:
    settled, reached = Settled(), count.get()
    if reached == len(plan.moves):
        open_folders(folder, plan.last)
    for number in range(min(reached, len(plan.moves) - 1), -1, -1):
        move = plan.moves[number]
        with suppress(OSError):  # a full disk must not stop this
            count.set(number)
        with about(move.path):
            if _unmake(move, folder, plan.written.get(move.source), certain=number < reached):
                settled.restored.append(move.path)
            else:
                settled.left_alone[move.path] = "it changed after the run"
    with suppress(OSError):
        count.set(NOT_BEGUN)
    open_folders(folder, plan.first)
    settled.restored = sorted(set(settled.restored) - settled.left_alone.keys())
    settled.removed = [path for path in settled.restored if not folder.stat(path)]
    return settled


def make_move(move: Move, folder: FileTree) -> None:
    if move.aside and not linked(folder, move.target, folder, move.aside):
        folder.rename(move.target, move.aside)
    elif not move.aside and folder.stat(move.target):
        raise Conflict([move.path])
    _rename_over(move.source, move.target, folder)


def _unmake(move: Move, folder: FileTree, written: Entry | None, certain: bool) -> bool:
    """It may have been made in part or not at all, and taken back in part. False if someone is in the way."""
    if not folder.stat(move.source):
        if written and not folder.holds(move.target, opened(written)):
            return False
        if not folder.stat(move.target) or (is_folder(written) and folder.names_in(move.target)):
            return False
        if not folder.stat(parent_of(move.source)):
            return False
        if not (move.aside and linked(folder, move.target, folder, move.source)):
            folder.rename(move.target, move.source)
    elif certain and not move.aside:
        return False
    if move.aside and folder.stat(move.aside):
        _rename_over(move.aside, move.target, folder)
    return True


def _rename_over(source: str, target: str, folder: FileTree) -> None:
    one, other = folder.stat(source), folder.stat(target)
    if one and other and os.path.samestat(one, other):
        folder.remove(source)  # renaming would do nothing
    else:
        folder.rename(source, target)


def linked(tree: FileTree, path: str, other: FileTree, new_path: str) -> bool:
    """Some file systems have no hard links, none can cross to another, and a full one has no room for one."""
    try:
        tree.link(path, other, new_path)
    except (FileExistsError, FileNotFoundError):
        raise
    except OSError:
        return False
    return True


def _clear(stage: str, folder: FileTree, settled: Settled) -> None:
    """An old file that could not go back to its place stays here."""
    for place in (child_of(stage, name) for name in folder.names_in(stage)):
        if settled.done or place.startswith(f"{stage}/new-"):
            with suppress(*([OSError] if folder.names_in(place) else [])):
                folder.remove(place)
    if folder.names_in(stage):
        settled.left_alone[stage] = "it holds what could not be put back"
    else:
        folder.remove(stage)


def open_folders(folder: FileTree, statuses: Mapping[str, Entry]) -> None:
    for path in sorted(statuses, key=depth_of):
        now = folder.entry(path) if is_folder(statuses[path]) else None
        if now and now != opened(now) and now.owner == os.geteuid():
            folder.chmod(path, opened(now).mode)


def set_statuses(folder: FileTree, statuses: Mapping[str, Entry]) -> None:
    for path in sorted(statuses, key=depth_of, reverse=True):
        now, wanted = folder.entry(path), statuses[path]
        if now and stat.S_IFMT(now.mode) == stat.S_IFMT(wanted.mode):
            if is_folder(now) and os.geteuid() not in (0, now.owner):  # only its owner could set its time
                wanted = replace(wanted, modified_ns=now.modified_ns)
            with about(path):
                folder.set_status(path, wanted)


@contextmanager
def about(path: str) -> Iterator[None]:
    """Has an error name the user's path, and not a place in a stage."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, path) from error


@dataclass(frozen=True)
class StepCounter:
    descriptor: int

    def get(self) -> int:
        return int(os.pread(self.descriptor, 12, 0))

    def set(self, number: int) -> None:
        os.pwrite(self.descriptor, b"%12d" % number, 0)


@contextmanager
def counter_in(record: Path) -> Iterator[StepCounter]:
    descriptor = os.open(record / COUNTER, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        yield StepCounter(descriptor)
    finally:
        os.close(descriptor)
