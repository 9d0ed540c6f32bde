"""Makes a list of changes in a folder: all of them, or none.

The plan is stored before the folder is touched, and a counter says which step is under way. So after a kill,
`settle` takes the steps back, or only tidies up if the last one was done.
"""

import errno
import json
import os
import stat
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from rci_agent.storage import write_whole
from rci_agent.terminal.changes.change import FORMAT, Change
from rci_agent.terminal.changes.file_tree import (
    Entry,
    FileTree,
    ancestors_of,
    child_of,
    depth_of,
    is_file,
    is_folder,
    opened,
    parent_of,
)
from rci_agent.terminal.changes.steps import Move, Route, route_for

PLAN, COUNTER, JOURNAL, NEXT_JOURNAL = "plan.json", "step", "journal.json", "next.json"
NOT_BEGUN, DONE = -1, -2


class Conflict(Exception):
    """These paths changed meanwhile. Nothing was applied."""

    def __init__(self, paths: Sequence[str]) -> None:
        self.paths = paths


class HalfDone(Exception):
    """The steps could be neither finished nor taken back. `settle` can try again."""


@dataclass
class Plan:
    folder: str
    stages: list[str]
    moves: list[Move]
    discarded: list[str]
    written: dict[str, Entry]  # the new files, by their places in a stage
    first: dict[str, Entry] = field(default_factory=dict)  # each status that changes, by its first path
    last: dict[str, Entry] = field(default_factory=dict)  # and by its last path
    format: int = FORMAT

    @classmethod
    def read(cls, file: Path) -> "Plan":
        fields = json.loads(file.read_bytes())
        for name in ("written", "first", "last"):
            fields[name] = {path: Entry(**entry) for path, entry in fields[name].items()}
        return cls(**{**fields, "moves": [Move(**move) for move in fields["moves"]]})


class Transaction:
    def __init__(self, changes: Sequence[Change], folder: FileTree, record: Path) -> None:
        """`record` is a folder outside, for the plan."""
        self._changes, self._folder, self._record = changes, folder, record
        listed = {change.path for change in changes}
        above = {path for change in changes for path in ancestors_of(change.path)} - listed
        with folder.readable(above | listed) as modes:
            self._route: Route = route_for(changes, folder, f".rci-{record.name}")
            self._around = {path: entry for path in above if (entry := folder.entry(path))}
            self._found = {path: folder.entry(path) for path in listed}
        for path, mode in modes.items():
            for entries in (self._around, self._found):
                if entry := entries.get(path):
                    entries[path] = replace(entry, mode=mode)
        self.time = time.time_ns()
        stays = {change.path for change in changes if change.stays}
        parents = {parent_of(change.path) for change in changes if not change.stays}
        # The folders that stay and whose list of names changes, each with the time that it has had so far.
        self.stirred = {
            path: entry.modified_ns
            for path in parents
            if (entry := self._around.get(path) or (self._found[path] if path in stays else None))
        }

    def carry_out(
        self, files: FileTree, journal: object, times: Mapping[str, int] = {}, adopt: bool = False
    ) -> None:
        """Raises `Conflict` or `OSError` with the folder as it was, or else `HalfDone`.

        `journal` is stored in the record if all goes well. `times` are for stirred folders, in place of now.
        With `adopt`, the files themselves are linked in where that is possible, and not copies of them.
        """
        plan, record = self._plan(times), self._record
        try:
            write_whole(record / NEXT_JOURNAL, json.dumps(journal))
            with _counter(record) as count:
                count.set(NOT_BEGUN)
                write_whole(record / PLAN, json.dumps(asdict(plan)))
                self._prepare(plan, files, adopt)
                for number, move in enumerate(plan.moves):
                    count.set(number)
                    with _about(move.path):
                        _make(move, self._folder)
                count.set(len(plan.moves))
                # The folders around a stage come later, since it has yet to be removed from them.
                later = {path for stage in plan.stages for path in ancestors_of(stage)}
                _set_statuses(self._folder, {p: e for p, e in plan.last.items() if p not in later})
                count.set(DONE)
            settle(record)
        except HalfDone:
            raise
        except BaseException:
            if not settle(record).done:  # an interruption after the last step comes too late
                raise

    def _plan(self, times: Mapping[str, int]) -> Plan:
        route = self._route
        written = {place: c.after for place, c in route.prepared.items() if c.after and not c.keeps}
        plan = Plan(str(self._folder.root), route.stages, route.moves, route.discarded, written)
        touched = {*self.stirred, *map(parent_of, route.stages)}
        for path, entry in self._around.items():
            if path in touched or (entry != opened(entry) and entry.owner == os.geteuid()):
                plan.first[path] = plan.last[path] = entry
        for change in self._changes:
            found = self._found[change.path]
            if found and is_folder(found):
                plan.first[change.path] = found
            source = self._found.get(change.origin) if change.keeps else None
            if change.after and (
                is_folder(change.after) or (source and not _same_status(source, change.after))
            ):
                plan.last[change.path] = change.after
                plan.first |= {change.origin: source} if source else {}
                if (
                    change.stays
                    and change.before
                    and found
                    and change.before.modified_ns == change.after.modified_ns
                ):
                    plan.last[change.path] = replace(change.after, modified_ns=found.modified_ns)
        for path, earlier in self.stirred.items():
            if plan.last[path].modified_ns == earlier:
                plan.last[path] = replace(plan.last[path], modified_ns=times.get(path, self.time))
        return plan

    def _prepare(self, plan: Plan, files: FileTree, adopt: bool) -> None:
        folder = self._folder
        _open_folders(folder, plan.first)
        for stage in plan.stages:
            with _about(parent_of(stage)):
                folder.create(stage, Entry(stat.S_IFDIR | 0o700, modified_ns=self.time))
        made: dict[str, str] = {}  # by inode
        for place, change in self._route.prepared.items():
            assert change.after
            with _about(change.path):
                if twin := change.origin if change.keeps else made.get(change.after.inode):
                    folder.link(twin, folder, place)
                elif not is_file(change.after):
                    folder.create(place, change.after)
                elif not (adopt and _linked(files, change.data, folder, place)):
                    with files.open(change.data) as source:
                        folder.create(place, change.after, source)
            made[change.after.inode] = place
        # Copying took time.
        if late := [path for path, found in self._found.items() if _sign(folder.entry(path)) != _sign(found)]:
            raise Conflict(sorted(late))


@dataclass
class Settled:
    done: bool = False  # the changes were all made. Otherwise, they were taken back.
    restored: list[str] = field(default_factory=list)
    left_alone: dict[str, str] = field(default_factory=dict)


def settle(record: Path) -> Settled:
    """Bring a transaction that was cut short to one of its two ends. Raises `HalfDone` if that fails too."""
    if not (record / PLAN).exists():
        with suppress(OSError):
            (record / NEXT_JOURNAL).unlink()
        return Settled()
    try:
        plan = Plan.read(record / PLAN)
        folder = FileTree(Path(plan.folder))
        with _counter(record) as count:
            settled = Settled(done=True) if count.get() == DONE else _take_back(plan, folder, count)
        statuses = plan.last if settled.done else plan.first
        _open_folders(
            folder, {p: e for p, e in statuses.items() if any(p in ancestors_of(s) for s in plan.stages)}
        )
        for stage in plan.stages:
            _clear(stage, folder, settled)
        if settled.done:
            statuses = {p: statuses[p] for s in plan.stages for p in ancestors_of(s) if p in statuses}
        _set_statuses(folder, {p: e for p, e in statuses.items() if p not in settled.left_alone})
        if (record / NEXT_JOURNAL).exists():
            (record / NEXT_JOURNAL).replace(record / JOURNAL) if settled.done else (
                record / NEXT_JOURNAL
            ).unlink()
        (record / PLAN).unlink()
    except OSError as error:
        raise HalfDone(f"{error.strerror}: {error.filename}" if error.filename else error.strerror) from error
    return settled


def _take_back(plan: Plan, folder: FileTree, count: "_Counter") -> Settled:
    settled, reached = Settled(), count.get()
    if reached == len(plan.moves):
        _open_folders(folder, plan.last)
    for number in range(min(reached, len(plan.moves) - 1), -1, -1):
        move = plan.moves[number]
        with suppress(OSError):  # a full disk must not stop this
            count.set(number)
        with _about(move.path):
            if _unmake(move, folder, plan.written.get(move.source), certain=number < reached):
                settled.restored.append(move.path)
            else:
                settled.left_alone[move.path] = "it changed after the run"
    with suppress(OSError):
        count.set(NOT_BEGUN)
    _open_folders(folder, plan.first)
    settled.restored = sorted(set(settled.restored) - settled.left_alone.keys())
    return settled


def _make(move: Move, folder: FileTree) -> None:
    if move.aside and not _linked(folder, move.target, folder, move.aside):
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
        if not (move.aside and _linked(folder, move.target, folder, move.source)):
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


def _linked(tree: FileTree, path: str, other: FileTree, new_path: str) -> bool:
    """Some file systems have no hard links, and none can cross to another."""
    try:
        tree.link(path, other, new_path)
    except OSError as error:
        if error.errno not in (errno.EXDEV, errno.EPERM, errno.EOPNOTSUPP, errno.EMLINK, errno.ENOSYS):
            raise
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


def _open_folders(folder: FileTree, statuses: Mapping[str, Entry]) -> None:
    for path in sorted(statuses, key=depth_of):
        now = folder.entry(path) if is_folder(statuses[path]) else None
        if now and now != opened(now) and now.owner == os.geteuid():
            folder.chmod(path, opened(now).mode)


def _set_statuses(folder: FileTree, statuses: Mapping[str, Entry]) -> None:
    for path in sorted(statuses, key=depth_of, reverse=True):
        now, wanted = folder.entry(path), statuses[path]
        if now and stat.S_IFMT(now.mode) == stat.S_IFMT(wanted.mode):
            if is_folder(now) and os.geteuid() not in (0, now.owner):  # only its owner could set its time
                wanted = replace(wanted, modified_ns=now.modified_ns)
            with _about(path):
                folder.set_status(path, wanted)


def _same_status(one: Entry, other: Entry) -> bool:
    return (one.mode, one.modified_ns, one.attributes) == (other.mode, other.modified_ns, other.attributes)


def _sign(entry: Entry | None) -> object:
    return entry and (entry.inode, is_folder(entry) or (entry.size, entry.modified_ns))


@contextmanager
def _about(path: str) -> Iterator[None]:
    """Has an error name the user's path, and not a place in a stage."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, path) from error


@dataclass(frozen=True)
class _Counter:
    descriptor: int

    def get(self) -> int:
        return int(os.pread(self.descriptor, 12, 0))

    def set(self, number: int) -> None:
        os.pwrite(self.descriptor, b"%12d" % number, 0)


@contextmanager
def _counter(record: Path) -> Iterator[_Counter]:
    descriptor = os.open(record / COUNTER, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        yield _Counter(descriptor)
    finally:
        os.close(descriptor)
