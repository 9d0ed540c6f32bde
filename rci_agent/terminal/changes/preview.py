"""Changes, worded for a person."""

import os
import re
import stat
import subprocess
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePath

from rci_agent.terminal.changes.change import Change
from rci_agent.terminal.changes.diff import hunks, text_of
from rci_agent.terminal.changes.file_tree import (
    FileTree,
    ancestors_of,
    child_of,
    is_file,
    is_folder,
    is_link,
    name_of,
    parent_of,
)
from rci_agent.terminal.changes.git_data import repository_of
from rci_agent.terminal.changes.repository import repository_of_folder
from rci_agent.terminal.screen import Mask

LINES_SHOWN_PER_FILE = 60
LINES_SHOWN = 400
PATHS_SHOWN = 200
MOST_UNFOLDED = 3  # files that git ignores one by one, or that only have a new time
CACHE = re.compile(r"__pycache__|\.\w+_cache")
ORDER = ("held back", "deleted", "modified", "renamed", "added", "linked", "touched", "ignored", "git")


@dataclass(frozen=True)
class SummaryLine:
    kind: str  # one of ORDER
    text: str
    changes: Sequence[Change]  # all that it stands for
    is_folded: bool = False  # its diffs are only shown on request

    def __str__(self) -> str:
        return f"{self.kind:<9} {self.text}"


def shown(path: str) -> str:
    """A name cannot pose as another line of the preview, or turn the text around it."""
    if path.isprintable() and path == path.strip():
        return path
    escaped = (
        char if char.isprintable() else ascii(char)[1:-1] for char in re.sub(r'["\\]', r"\\\g<0>", path)
    )
    return f'"{"".join(escaped)}"'


def some_of(paths: Sequence[str], most: int = 10) -> str:
    more = f" and {len(paths) - most:,} more" if len(paths) > most else ""
    return ", ".join(map(shown, paths[:most])) + more


def count_of(things: Sequence[object]) -> str:
    return f"{len(things):,} change{'s' * (len(things) != 1)}"


def shortened(lines: Sequence[str], most: int) -> list[str]:
    left_out = [f"[... {len(lines) - most:,} more lines in changes.diff]"] if len(lines) > most else []
    return [line if len(line) <= 500 else f"{line[:500]}..." for line in lines[:most]] + left_out


def brief(diffs: Sequence[Sequence[str]]) -> list[str]:
    some = [line for lines in diffs if lines for line in (*shortened(lines, LINES_SHOWN_PER_FILE), "")]
    return shortened(some, LINES_SHOWN)


def is_in_cache(path: str) -> bool:
    return any(map(CACHE.fullmatch, path.split("/")))


def is_git_record(path: str) -> bool:
    inner = path.removeprefix(repository := repository_of(path))
    active = name_of(inner).startswith(("config", "commondir")) or re.search(r"hooks/.*(?<!\.sample)$", inner)
    return bool(repository and inner) and not active


def summary(changes: Sequence[Change], folder: FileTree) -> list[SummaryLine]:
    """A line for each change, deletions first. Caches and git's own records are folded into a line each."""
    by_path = {change.path: change for change in changes}
    sources: dict[str, Change] = {}  # each path that something left, with the change that it went to
    for change in changes:
        if (source := by_path.get(change.origin)) and source.origin != source.path:
            sources.setdefault(change.origin, change)
    ignored = _ignored(changes, folder)
    groups: dict[tuple[str, str], list[Change]] = defaultdict(list)
    for change in changes:
        if change.after or change.path not in sources:
            is_renamed = sources.get(change.origin) is change
            groups[_group_of(change, is_renamed, by_path, ignored)].append(change)
    lines, first_names = [], {c.after.inode: c.path for c in reversed(changes) if c.after and not c.keeps}
    for (kind, name), members in groups.items():
        if kind == "git":
            deleted = sum(change.after is None for change in members)
            text = f"{count_of(members)} to its own records in {shown(name)}, {deleted:,} of them deletions"
        elif kind == "ignored" and not name.startswith("/"):
            counts = Counter(
                "added" if not c.before else "modified" if c.after else "deleted" for c in members
            )
            text = f"{shown(name)}/ ({', '.join(f'{n:,} {what}' for what, n in sorted(counts.items()))})"
        elif name.startswith("/") and len(members) > MOST_UNFOLDED:
            text = f"{len(members):,} files: {some_of([change.path for change in members], MOST_UNFOLDED)}"
        elif name.startswith("/"):
            plain = "added" if kind == "ignored" else kind
            lines += [
                SummaryLine(plain, _described(change, plain, by_path, folder), [change]) for change in members
            ]
            continue
        else:
            text, after = _described(by_path[name], kind, by_path, folder), by_path[name].after
            twin = first_names.get(after.inode, name) if after else name
            text += f" (a hard link to {shown(twin)})" * (twin != name)
            lines.append(SummaryLine(kind, text, members))
            continue
        lines.append(SummaryLine(kind, text, members, is_folded=True))
    return sorted(lines, key=lambda line: ORDER.index(line.kind))


def _group_of(
    change: Change, is_renamed: bool, by_path: dict[str, Change], ignored: set[str]
) -> tuple[str, str]:
    """The kind of its line, and the path that the line names. For a shared line, `/` and a key."""
    path, before, after = change.path, change.before, change.after
    if is_renamed:  # what only moves along with its folder needs no line
        outer = change
        while _is_carried(outer, by_path) and (outer is not change or _is_untouched(change, by_path)):
            outer = by_path[parent_of(outer.path)]
        if outer is not change:
            return "renamed", outer.path
    if is_git_record(path):
        return "git", repository_of(path)
    for outer_path in reversed([*[path] * is_folder(after or before), *ancestors_of(path)]):
        is_ignored = (
            outer_path in ignored and not is_renamed and (not before or "cache" in name_of(outer_path))
        )
        if is_ignored or CACHE.fullmatch(name_of(outer_path)):
            return "ignored", outer_path
    if not after or is_renamed:
        return "renamed" if after else "deleted", path
    if not before and path in ignored:
        return "ignored", f"/{PurePath(path).suffix or path}"
    if change.stays and before and (before.mode, before.attributes) == (after.mode, after.attributes):
        return "touched", "/"
    return "linked" if change.keeps and not change.stays else "modified" if before else "added", path


def _is_copy(change: Change, by_path: Mapping[str, Change]) -> bool:
    source = by_path.get(change.origin) if change.origin != change.path else None
    return bool(
        source and source.before and change.after and source.before.content == change.after.content != ""
    )


def _is_carried(change: Change, by_path: dict[str, Change]) -> bool:
    around = by_path.get(parent_of(change.path))
    moved = around and around is not change and around.origin not in ("", around.path)
    return bool(around and moved and change.origin == child_of(around.origin, name_of(change.path)))


def _is_untouched(change: Change, by_path: dict[str, Change]) -> bool:
    first, after = by_path[change.origin].before, change.after
    same = first and after and (first.mode, first.attributes) == (after.mode, after.attributes)
    on_time = is_folder(after) or (first and after and first.modified_ns == after.modified_ns)
    return bool(same and on_time and change.keeps and not is_file(change.before))


def _described(change: Change, kind: str, by_path: dict[str, Change], folder: FileTree) -> str:
    before, after, origin = change.before, change.after, change.origin
    slash = "/" * is_folder(after or before)
    text, first = shown(change.path) + slash, folder.entry(origin) if origin and after else before
    notes = []
    if kind == "renamed":
        text = f"{shown(origin)}{slash} -> {text}"
        is_edited = not (change.keeps or slash or _is_copy(change, by_path))
        notes += ["and modified"] * is_edited + ["over what was there"] * bool(before)
    if kind == "linked":
        notes.append(f"a hard link to {shown(origin)}")
    if after and is_link(after):
        notes.append(f"a link to {shown(after.content)}")
    elif first and after and first.mode != after.mode:
        notes.append(f"{stat.filemode(first.mode)} to {stat.filemode(after.mode)}")
    if first and after and first.attributes != after.attributes:
        notes.append("its extended attributes differ")
    timed = first and after and first.modified_ns != after.modified_ns and not (slash and kind != "touched")
    if after and change.keeps and timed:
        with suppress(ValueError, OverflowError):
            notes.append(f"its time is set to {datetime.fromtimestamp(after.modified_ns // 10**9)}")
    return f"{text} ({', '.join(notes)})" if notes else text


def _ignored(changes: Sequence[Change], folder: FileTree) -> set[str]:
    """By the real folder's rules, so that the sandbox cannot hide its work by adding one."""
    paths = {c.path + "/" * is_folder(c.after) for c in changes if not c.before and not repository_of(c.path)}
    paths |= {f"{p}/" for c in changes if not repository_of(c.path) for p in ancestors_of(c.path) if p != "."}
    if not paths or not (repository := repository_of_folder(folder.root)):
        return set()
    start = f"{folder.root}/"
    asked = os.fsencode("".join(f"{start}{path}\0" for path in ("", *sorted(paths))))
    with suppress(OSError):  # git is not installed
        command = repository.git("check-ignore", "--no-index", "--stdin", "-z")
        answer = subprocess.run(command, input=asked, capture_output=True, check=False).stdout
        ignored = {path.removeprefix(start).rstrip("/") for path in os.fsdecode(answer).split("\0")[:-1]}
        return set() if "" in ignored else ignored  # in a folder that is ignored whole, all is real work
    return set()


def diff_of(change: Change, folder: FileTree, files: FileTree, mask: Mask) -> Iterator[str]:
    old_path = change.origin if is_file(change.after) and change.origin else change.path
    had_file, has_file = is_file(folder.entry(old_path)), is_file(change.after)
    if change.keeps or not (had_file or has_file):
        return
    old = text_of(folder, old_path) if had_file else ""
    new = text_of(files, change.data) if has_file and files.stat(change.data) else None if has_file else ""
    if had_file and has_file and old is not None and old == new and old_path != change.path:
        return
    yield f"--- {f'a/{shown(old_path)}' if had_file else '/dev/null'}"
    yield f"+++ {f'b/{shown(change.path)}' if has_file else '/dev/null'}"
    if old is None or new is None:
        yield "(binary, or too large to show)"
    else:
        unseen = "(only hidden values differ)" if old != new else "(the same text)" if old else "(empty)"
        yield from list(hunks(old, new, mask)) or [unseen]
