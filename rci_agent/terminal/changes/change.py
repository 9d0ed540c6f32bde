"""What becomes of one path, and which changes cannot do without each other."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from rci_agent.terminal.changes.file_tree import Entry, is_file, is_folder, parent_of

FORMAT = 2  # of a stored list of changes


@dataclass(frozen=True)
class Change:
    """A list of changes has one for every path in a folder that is renamed or deleted."""

    path: str
    before: Entry | None
    after: Entry | None
    origin: str = ""  # the path in the real folder that `after` comes from, if any
    keeps: bool = False  # `after` is the very file or folder at `origin`, and so is moved and not written
    data: str = ""  # otherwise, where a file's bytes are to be read

    @property
    def stays(self) -> bool:
        return self.keeps and self.origin == self.path

    def as_stored(self) -> dict[str, Any]:
        return {
            name: vars(value) if isinstance(value, Entry) else value for name, value in vars(self).items()
        }


def stored_changes(document: Mapping[str, Any]) -> list[Change]:
    changes = [
        Change(**{**fields, **{side: fields[side] and Entry(**fields[side]) for side in ("before", "after")}})
        for fields in document["changes"]
    ]
    return _from_format_1(changes) if document["format"] == 1 else changes


def _from_format_1(changes: Sequence[Change]) -> list[Change]:
    """It has no origins, so a rename is known by a deleted file that equals an added one."""
    deleted = defaultdict(list)
    for change in changes:
        if change.before and is_file(change.before) and not change.after:
            deleted[change.before.content, change.before.mode, change.before.modified_ns].append(change.path)
    known = []
    for change in changes:
        path, before, after = change.path, change.before, change.after
        equal = deleted[after.content, after.mode, after.modified_ns] if after and not before else []
        keeps = bool(equal) or (is_folder(before) and is_folder(after))
        origin = equal.pop() if equal else path if before and after else ""
        if before and after and keeps:
            after = replace(after, modified_ns=before.modified_ns)
        before = before and replace(before, inode=f"old:{path}")
        after = after and replace(after, inode=f"old:{origin}" if keeps else f"new:{path}")
        known.append(Change(path, before, after, origin, keeps, path if is_file(after) and not keeps else ""))
    return known


def without(changes: Sequence[Change], paths: Iterable[str]) -> list[Change]:
    """The changes that can still be made, with no file lost, if those to these paths are not."""
    by_path = {change.path: change for change in changes}
    inside, coming_from = defaultdict(list), defaultdict(list)
    for change in changes:
        if change.after:
            inside[parent_of(change.path)].append(change.path)
        if change.after and not is_folder(change.after):
            coming_from[change.origin].append(change.path)
    dropped, waiting = set(), list(paths)
    while waiting:
        if (left := by_path.get(waiting.pop())) is None or left.path in dropped:
            continue
        dropped.add(left.path)
        waiting += [left.origin, *coming_from[left.path]]  # a rename has two ends
        if not is_folder(left.before):  # nothing can go into a folder that is not made
            waiting += inside[left.path]
        if left.before and (around := by_path.get(parent_of(left.path))) and not around.stays:
            waiting.append(around.path)  # and what stays needs its folder
    # If a renamed folder has to stay for the sake of one file, the others move to a new one.
    return [
        replace(change, origin="", keeps=False) if change.origin in dropped else change
        for change in changes
        if change.path not in dropped
    ]
