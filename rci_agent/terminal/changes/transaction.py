"""Makes a list of changes in a folder: all of them, or none.

The plan is stored before the folder is touched, and a counter says which step is under way. So after a kill,
`settle` takes the steps back, or only tidies up if the last one was done.
"""

import json
import os
import stat
import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path

from rci_agent.storage import write_whole
from rci_agent.terminal.changes.change import Change
from rci_agent.terminal.changes.file_tree import (
    Entry,
    FileTree,
    ancestors_of,
    is_file,
    is_folder,
    opened,
    parent_of,
)
from rci_agent.terminal.changes.move_plan import (
    DONE,
    NEXT_JOURNAL,
    NOT_BEGUN,
    PLAN,
    Conflict,
    HalfDone,
    MovePlan,
    about,
    counter_in,
    linked,
    make_move,
    open_folders,
    set_statuses,
    settle,
)
from rci_agent.terminal.changes.steps import Route, route_for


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
            with counter_in(record) as count:
                count.set(NOT_BEGUN)
                write_whole(record / PLAN, json.dumps(asdict(plan)))
                self._prepare(plan, files, adopt)
                for number, move in enumerate(plan.moves):
                    count.set(number)
                    with about(move.path):
                        make_move(move, self._folder)
                count.set(len(plan.moves))
                # The folders around a stage come later, since it has yet to be removed from them.
                later = {path for stage in plan.stages for path in ancestors_of(stage)}
                set_statuses(self._folder, {p: e for p, e in plan.last.items() if p not in later})
                count.set(DONE)
            settle(record)
        except HalfDone:
            raise
        except BaseException:
            if not settle(record).done:  # an interruption after the last step comes too late
                raise

    def _plan(self, times: Mapping[str, int]) -> MovePlan:
        route = self._route
        written = {place: c.after for place, c in route.prepared.items() if c.after and not c.keeps}
        plan = MovePlan(str(self._folder.root), route.stages, route.moves, route.discarded, written)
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

    def _prepare(self, plan: MovePlan, files: FileTree, adopt: bool) -> None:
        folder = self._folder
        open_folders(folder, plan.first)
        for stage in plan.stages:
            with about(parent_of(stage)):
                folder.create(stage, Entry(stat.S_IFDIR | 0o700, modified_ns=self.time))
        made: dict[str, str] = {}  # by inode
        for place, change in self._route.prepared.items():
            assert change.after
            with about(change.path):
                if twin := change.origin if change.keeps else made.get(change.after.inode):
                    folder.link(twin, folder, place)
                elif not is_file(change.after):
                    folder.create(place, change.after)
                elif not (adopt and linked(files, change.data, folder, place)):
                    with files.open(change.data) as source:
                        folder.create(place, change.after, source)
            made[change.after.inode] = place
        # Copying took time.
        if late := [path for path, found in self._found.items() if _sign(folder.entry(path)) != _sign(found)]:
            raise Conflict(sorted(late))


def _same_status(one: Entry, other: Entry) -> bool:
    return (one.mode, one.modified_ns, one.attributes) == (other.mode, other.modified_ns, other.attributes)


def _sign(entry: Entry | None) -> object:
    return entry and (entry.inode, is_folder(entry) or (entry.size, entry.modified_ns))
