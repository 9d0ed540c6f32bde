"""Plans the renames that take a folder through a list of changes.

Whatever is new is first made in a staging folder, and whatever is in the way is moved there. So each step is
one rename, needs no room on the disk, and is taken back by another rename.
"""

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache

from rci_agent.terminal.changes.change import Change
from rci_agent.terminal.changes.file_tree import (
    FileTree,
    ancestors_of,
    child_of,
    depth_of,
    is_folder,
    name_of,
    parent_of,
)


@dataclass(frozen=True)
class Move:
    source: str
    target: str
    path: str  # of the change that it serves
    aside: str = ""  # if a file is at the target, where it is kept. The target is then never missing.


@dataclass
class Route:
    stages: list[str] = field(default_factory=list)
    prepared: dict[str, Change] = field(default_factory=dict)  # what to make or link, by its place in a stage
    moves: list[Move] = field(default_factory=list)
    discarded: list[str] = field(default_factory=list)  # the places of what is deleted


def route_for(changes: Sequence[Change], folder: FileTree, stage_name: str) -> Route:
    return _Planner(changes, folder, stage_name).route


class _Planner:
    def __init__(self, changes: Sequence[Change], folder: FileTree, stage_name: str) -> None:
        self._changes, self._folder = {change.path: change for change in changes}, folder
        self._disk_of = cache(self._disk)
        moving = [change.path for change in changes if not change.stays]
        self._stages = {
            disk: child_of(place, stage_name) for disk, place in self._stage_places(moving).items()
        }
        self.route = Route(sorted(set(self._stages.values())))
        self._places: dict[str, str] = {}  # where each thing that has moved is now, by its first path
        self._settled = {change.path for change in changes if change.stays and not is_folder(change.after)}
        self._placed: set[str] = set()
        outside_in = sorted(changes, key=lambda change: depth_of(change.path))
        for change in outside_in:
            if change.after:
                self._bring(change)
        for change in reversed(outside_in):
            if change.before and change.path not in self._places:
                self.route.moves.append(
                    Move(self._place_of(change.path), self._evict(change.path), change.path)
                )
        self.route.discarded = [self._places[p] for p in self._places.keys() - self._placed]

    def _bring(self, change: Change) -> None:
        """The folders above its path are already the final ones."""
        path, origin, resident = change.path, change.origin, self._resident(change.path)
        # Of a file's several names, one gets the file itself, and the others get a link to it.
        is_free = origin in self._changes and origin not in self._placed and origin not in self._settled
        is_moved = change.keeps and (change.stays or is_free)
        if not (is_moved and resident == origin):
            aside = self._evict(resident) if resident else ""
            if aside and (is_folder(change.after) or is_folder(self._changes[resident].before)):
                self.route.moves.append(Move(path, aside, path))
                aside = ""
            if is_moved:
                source = self._place_of(origin)
            else:
                source = f"{self._stage_for(path)}/new-{len(self.route.prepared)}"
                self.route.prepared[source] = change
            self.route.moves.append(Move(source, path, path, aside))
        if is_moved:
            self._places[origin] = path
            self._placed.add(origin)

    def _resident(self, path: str) -> str:
        """The first path of what is at this path now, or ""."""
        around = self._changes.get(parent_of(path)) if path != "." else None
        if around and not around.keeps:
            return ""
        first = child_of(around.origin, name_of(path)) if around else path
        change = self._changes.get(first)
        return first if change and change.before and first not in self._places else ""

    def _place_of(self, first: str) -> str:
        moved = next((path for path in (first, *ancestors_of(first)) if path in self._places), ".")
        return first if moved == "." else self._places[moved] + first[len(moved) :]

    def _evict(self, first: str) -> str:
        self._places[first] = f"{self._stage_for(first)}/old-{len(self._places)}"
        return self._places[first]

    def _stage_for(self, path: str) -> str:
        return self._stages[self._disk_of(parent_of(path))]

    def _stage_places(self, moving: Sequence[str]) -> dict[tuple[bool, int], str]:
        """For each disk, the innermost folder that holds all of its changes and does not itself move."""
        parents: dict[tuple[bool, int], set[str]] = {}
        for change in self._changes.values() if moving else ():
            around = self._changes.get(parent_of(change.path))
            if not change.stays or (around and not around.stays):
                parents.setdefault(self._disk_of(parent_of(change.path)), set()).add(parent_of(change.path))
        places = {}
        for disk, paths in parents.items():
            common = posixpath.commonpath(list(paths)) or "."
            unsteady = [
                p
                for p in (common, *ancestors_of(common))
                if p in self._changes and not self._changes[p].stays
            ]
            places[disk] = parent_of(unsteady[-1]) if unsteady else common
        return places

    def _disk(self, folder: str) -> tuple[bool, int]:
        """Git's data outside the folder counts as another disk."""
        found = next(filter(None, map(self._folder.stat, (folder, *ancestors_of(folder)))))
        return folder.split("/")[0] == "..", found.st_dev
