"""Works out the changes from what a layer holds and what the real folder holds."""

import os
import stat
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from rci_agent.terminal.changes.change import Change
from rci_agent.terminal.changes.file_tree import (
    ACCESS_LIST,
    DEFAULT_LIST,
    Entry,
    FileTree,
    ancestors_of,
    child_of,
    depth_of,
    is_file,
    is_folder,
    is_link,
    name_of,
    parent_of,
)
from rci_agent.terminal.changes.git_data import repository_of

SET_ID = stat.S_ISUID | stat.S_ISGID


class Held(NamedTuple):
    """What a layer has at one path."""

    mode: int
    size: int
    modified_ns: int | None  # None if it is as the real one has it
    changed_ns: int
    node: int  # equal for the hard links of one file
    links: int
    origin: str  # the real path that it comes from, or ""
    is_origin: bool  # it is that very file, and did not just take its place
    data: str  # where its bytes are in the layer's files, or "" if they are the origin's
    target: str  # a link's, or "" if it is the origin's
    attributes: dict[str, bytes] | None  # those in the user's namespace, or None if they are the origin's


# Each path that may differ from the real folder, with None where nothing is. A folder that is its own origin
# also has the real children that are not listed. Any other has only those that are.
Survey = Mapping[str, Held | None]


def compare(survey: Survey, folder: FileTree, files: FileTree) -> list[Change]:
    return _Comparison(survey, folder, files).changes()


class _Comparison:
    def __init__(self, survey: Survey, folder: FileTree, files: FileTree) -> None:
        self._folder, self._files, self._real = folder, files, cache(folder.entry)
        # A socket is dead without its server.
        self._survey = {
            path: None if held and stat.S_ISSOCK(held.mode) and not held.is_origin else held
            for path, held in survey.items()
        }
        self._survey |= dict.fromkeys(list(self._hidden()))
        self._owners = {
            real.inode: held.node
            for held in self._survey.values()
            if held and held.is_origin and (real := self._real(held.origin))
        }
        self._left: dict[str, list[str]] = {}  # the names that each real file has lost
        for path, held in self._survey.items():
            if not held and (real := self._real(path)):
                self._left.setdefault(real.inode, []).append(path)
        self._gone_in_any_case = {path.casefold() for paths in self._left.values() for path in paths}
        self._made: dict[int, Change] = {}  # by node
        self._all: dict[str, Change] = {}

    def changes(self) -> list[Change]:
        for path in sorted(self._survey, key=lambda path: (depth_of(path), not self._real(path), path)):
            held = self._survey[path]
            self._all[path] = self._change(path, held) if held else Change(path, self._real(path), None)
        changes = [change for _, change in sorted(self._all.items()) if self._matters(change)]
        kept = {change.after.inode for change in changes if change.after}
        # A file that only moves is never read, however large it is.
        changes = [
            replace(change, before=self._folder.with_digest(change.before, change.path))
            if change.before and change.before.inode not in kept
            else change
            for change in changes
        ]
        return _with_copies_traced(changes)

    def _hidden(self) -> Iterator[str]:
        """The real paths that are gone without being listed."""
        waiting = [
            path
            for path, held in self._survey.items()
            if not (held and held.is_origin and held.origin == path and stat.S_ISDIR(held.mode))
        ]
        while waiting:
            if is_folder(self._real(folder := waiting.pop())):
                paths = (child_of(folder, name) for name in self._folder.names_in(folder))
                gone = [path for path in paths if path not in self._survey]
                waiting += gone
                yield from gone

    def _change(self, path: str, held: Held) -> Change:
        before = self._real(path)
        if not (change := self._made.get(held.node)):
            change = self._made[held.node] = self._first_name(path, held)
        origin = change.origin
        if change.keeps and change.after:  # of a file's several names, the one that it had here, or has lost
            lost, around = self._left.get(change.after.inode), self._all.get(parent_of(path))
            if before and before.inode == change.after.inode:
                origin = path
            elif lost:
                carried = child_of(around.origin, name_of(path)) if around else ""
                lost.remove(origin := next(name for name in (carried, origin, lost[0]) if name in lost))
        return replace(change, path=path, before=before, origin=origin)

    def _first_name(self, path: str, held: Held) -> Change:
        origin = self._origin_of(path, held)
        real = self._real(origin) if origin else None
        real = real if real and stat.S_IFMT(real.mode) == stat.S_IFMT(held.mode) else None
        model = real or self._folder_around(path)
        lists = {name: value for name, value in model.attributes.items() if not name.startswith("user.")}
        if not real:  # a new one gets the access list that its folder hands down
            names = (ACCESS_LIST, DEFAULT_LIST)[: 1 + stat.S_ISDIR(held.mode)]
            lists = dict.fromkeys(names, lists[DEFAULT_LIST]) if DEFAULT_LIST in lists else {}
        own = {name: value.hex() for name, value in (held.attributes or {}).items()}
        modified = held.modified_ns
        # A folder's time follows from what is put into it, unless it was set.
        if modified is None or (is_folder(real) and origin == path and modified == held.changed_ns):
            modified = model.modified_ns
        after = Entry(
            held.mode,
            held.target or (model.content if stat.S_ISLNK(held.mode) else ""),
            model.owner,
            model.group,
            modified,
            held.size,
            model.attributes if held.attributes is None else lists | own,
            f"new:{held.changed_ns}:{held.node}",
        )
        if is_file(after) and (held.data or not real or after.mode != real.mode):
            after = replace(after, mode=after.mode & ~SET_ID)  # no new program runs as its owner
        if real and self._is_the_same(held, after, origin, real):
            mode = real.mode if held.mode == real.mode else after.mode
            return Change(path, None, replace(after, mode=mode, inode=real.inode), origin, keeps=True)
        if held.data:
            after = self._files.with_digest(after, path, held.data)
        return Change(path, None, after, origin, data=held.data)

    def _origin_of(self, path: str, held: Held) -> str:
        """A new file carries on from the one that it replaced, unless that one has moved elsewhere."""
        if held.is_origin and not self._real(held.origin):
            return held.origin  # it has gone meanwhile, which is a conflict
        for origin in filter(None, (held.origin, path)):
            real = self._real(origin)
            same_kind = real and stat.S_IFMT(real.mode) == stat.S_IFMT(held.mode)
            exact = held.is_origin and origin == held.origin
            if real and same_kind and (exact or self._owners.setdefault(real.inode, held.node) == held.node):
                return origin
        return held.origin if held.is_origin and not held.data else ""

    def _folder_around(self, path: str) -> Entry:
        entries = (self._all[p].after if p in self._all else self._real(p) for p in ancestors_of(path))
        return next(filter(None, entries), None) or Entry(stat.S_IFDIR)

    def _is_the_same(self, held: Held, after: Entry, origin: str, real: Entry) -> bool:
        found = self._folder.stat(origin)
        if is_folder(real) or (held.is_origin and not held.data and not held.target):
            return True
        # A change to a file with other names would reach them, and one may lie outside the folder.
        if found and found.st_nlink > 1 and not (held.is_origin and _status(after) == _status(real)):
            return False
        if is_link(real) or not is_file(real):
            return after.content == real.content
        if after.size != real.size:
            return False
        if found and found.st_uid != os.geteuid() != 0 and _status(after) != _status(real):
            return False  # only its owner could set its time
        with self._files.open(held.data) as new, self._folder.open(origin) as old:
            while block := new.read(1 << 20):
                if block != old.read(1 << 20):
                    return False
        return True

    def _matters(self, change: Change) -> bool:
        before, after = change.before, change.after
        around = self._all.get(parent_of(change.path))
        if not (before and after) or (around and around is not change and not around.stays):
            return bool(before or after)
        if change.path.casefold() in self._gone_in_any_case:
            return True  # on a disk that ignores letter case, `before` is the very file that is to go
        is_gits = repository_of(change.path) or change.path.split("/")[0] == ".."
        if is_gits and change.origin == change.path and before.mode == after.mode:
            # Git renews the times of its records, and the cache in its index, just by looking.
            digest = self._folder.with_digest(before, change.path).content if after.content else None
            return not change.stays and digest != after.content
        return not change.stays or _status(before) != _status(after)


def _with_copies_traced(changes: list[Change]) -> list[Change]:
    """A new file comes from a deleted one with the same bytes. So it is shown, and left out, as a rename."""
    origins, deleted = {change.origin for change in changes}, defaultdict(list)
    for change in reversed(changes):
        if is_file(before := change.before) and before and not change.after and change.path not in origins:
            deleted[before.content].append(change.path)

    def traced(change: Change) -> Change:
        after = change.after
        is_new = (
            after and is_file(after) and after.size and after.content and not (change.origin or change.before)
        )
        return (
            replace(change, origin=equal.pop())
            if after and is_new and (equal := deleted[after.content])
            else change
        )

    return list(map(traced, changes))


def _status(entry: Entry) -> tuple[object, ...]:
    return entry.mode, entry.modified_ns, entry.attributes
