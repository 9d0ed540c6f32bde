"""The changes that wait at one moment. What is previewed and what is applied are this one list."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path

from rci_agent.terminal.changes import preview
from rci_agent.terminal.changes.change import Change, without
from rci_agent.terminal.changes.diff import text_of
from rci_agent.terminal.changes.file_tree import FileTree, is_file, name_of, parent_of
from rci_agent.terminal.changes.git_data import is_index, repository_of
from rci_agent.terminal.changes.git_setup import git_setup_in, pruned_worktrees, setup_needed_by
from rci_agent.terminal.changes.git_story import GitStory, git_stories
from rci_agent.terminal.changes.open_files import IN_USE, files_in_use
from rci_agent.terminal.changes.preview import SummaryLine
from rci_agent.terminal.changes.repository import repository_of_folder
from rci_agent.terminal.masking import MASK
from rci_agent.terminal.screen import Mask

CHANGED_MEANWHILE = "changed meanwhile"
MASK_WRITTEN = f"would be written with {MASK} in place of a hidden value"
ONLY_CASE = "differs from another name only in letter case, which this disk ignores"
OUTSIDE = "outside the folder"
TORN = "would be held back, but the rest does not work without that: see --allow-git-setup"
PRUNES = "would be deleted, although that work tree is still there"


@dataclass(frozen=True)
class Pending:
    all: Sequence[Change]
    folder: FileTree
    files: FileTree  # has the new bytes
    mask: Mask  # for the files' content
    redact: Mask  # for their names
    git_setup: bool  # nothing is held back
    flaws: Mapping[str, str] = field(default_factory=dict)  # why a path's change must not be applied
    may_leave_folder: bool = False  # files around a subfolder are not held back
    unwanted: frozenset[str] = frozenset()  # the paths that the person chose to leave out

    @cached_property
    def wanted(self) -> list[Change]:
        return without(self._allowed, self.unwanted)

    @cached_property
    def held(self) -> list[Change]:
        return _lacking(self.all, self._allowed)

    @cached_property
    def left_out(self) -> list[Change]:
        return _lacking(self._allowed, self.wanted)

    @cached_property
    def obstacle(self) -> str:
        """Why the wanted changes cannot be applied, or ""."""
        paths: dict[str, list[str]] = {}
        needed = {c.path for c in self.wanted} | {c.origin for c in self.wanted}
        for path in sorted(needed & self.flaws.keys()):
            paths.setdefault(self.flaws[path], []).append(path)
        if needed_setup := setup_needed_by(self.wanted, self.held):
            paths[TORN] = needed_setup
        return "; ".join(f"{preview.some_of(some)} {flaw}" for flaw, some in paths.items())

    @cached_property
    def outside(self) -> list[str]:
        """The changed files of the repository that lie around the folder."""
        repository = repository_of_folder(root := self.folder.root)
        data = tuple(f"{os.path.relpath(place, root)}/" for place in repository.data) if repository else ()
        paths = (change.path for change in self.all if change.path.split("/")[0] == "..")
        return [path for path in paths if not f"{path}/".startswith(data)]

    @cached_property
    def still_committed(self) -> list[str]:
        """The files that are left out, although a new commit has their changes."""
        names = {name for story in self._stories for name in story.committed}
        places = {c.path: Path(os.path.normpath(self.folder.root / c.path)) for c in self.left_out}
        return [
            path
            for path, place in places.items()
            if any(str(place.relative_to(top)) in names for top in place.parents if (top / ".git").exists())
        ]

    @cached_property
    def lines(self) -> list[SummaryLine]:
        outside, lines = set(self.outside), []
        for change in self.held:
            why = OUTSIDE if change.path in outside else "git would act on it"
            lines.append(SummaryLine("held back", f"{preview.shown(change.path)} ({why})", [change]))
        for line in preview.summary(self.wanted, self.folder):
            is_outside = any(change.path in outside for change in line.changes)
            lines.append(replace(line, text=f"{line.text} ({OUTSIDE})") if is_outside else line)
        # Git's records depend on each other, so each of these lines stands for all of them.
        for story in self._stories:
            records = [c for c in self.wanted if repository_of(c.path) == repository_of(story.place)]
            where = f" (in {preview.shown(story.place)})" * (len(self._stories) > 1)
            lines += [SummaryLine("git", event + where, records, is_folded=True) for event in story.events]
        return lines

    @cached_property
    def _stories(self) -> list[GitStory]:
        return git_stories(self.wanted, self.folder, self.files)

    @cached_property
    def diffs(self) -> list[list[str]]:
        """One for each line."""
        return [[] if line.is_folded else self.diff(line) for line in self.lines]

    def diff(self, line: SummaryLine) -> list[str]:
        parts = (preview.diff_of(change, self.folder, self.files, self.mask) for change in line.changes)
        text = "\n".join(text for part in parts for text in part)
        return self.redact(text).split("\n") if text else []

    @cached_property
    def whole(self) -> str:
        """The summary, and then every diff."""
        return "\n\n".join("\n".join(lines) for lines in (self._summary, *self.diffs) if lines)

    @cached_property
    def brief(self) -> str:
        """For a screen: the start of each diff, and the summary last."""
        return "\n".join([*preview.brief(self.diffs), *preview.shortened(self._summary, preview.PATHS_SHOWN)])

    @cached_property
    def _summary(self) -> list[str]:
        return [self.mask(str(line)) for line in self.lines]

    @cached_property
    def _allowed(self) -> list[Change]:
        setup = [] if self.git_setup or not self.all else git_setup_in(self.all, self.folder, self.files)
        # After a checkout, git's data is only right together with the files around the folder.
        together = self.may_leave_folder or any(is_index(change.path) for change in self.all)
        return without(self.all, [*(change.path for change in setup), *([] if together else self.outside)])


def flaws_in(
    changes: Sequence[Change], folder: FileTree, files: FileTree, mask: Mask, mask_was_shown: bool
) -> dict[str, str]:
    """The changes that would destroy data without looking like it."""
    flaws = dict.fromkeys(pruned_worktrees(changes, folder), PRUNES)
    flaws |= dict.fromkeys(files_in_use(changes, folder), IN_USE)
    names_in = cache(lambda path: set(folder.names_in(path)))
    aliases: set[str] = set()
    spellings = Counter(change.path.casefold() for change in changes)
    for change in changes:
        path = change.path
        if (
            spellings[path.casefold()] > 1
            and change.before
            and name_of(path) not in names_in(parent_of(path))
        ):
            aliases.add(path.casefold())
        if change.data and not preview.is_in_cache(path) and files.stat(change.data):
            if not (masks := (text_of(files, change.data) or "").count(MASK)):
                continue
            olds = [
                text_of(folder, p) or "" for p in {path, change.origin} - {""} if is_file(folder.entry(p))
            ]
            is_new = masks > max((old.count(MASK) for old in olds), default=0)
            if is_new and (mask_was_shown or any(mask(old) != old for old in olds)):
                flaws[path] = MASK_WRITTEN
    return flaws | {change.path: ONLY_CASE for change in changes if change.path.casefold() in aliases}


def _lacking(changes: Sequence[Change], some: Sequence[Change]) -> list[Change]:
    paths = {change.path for change in some}
    return [change for change in changes if change.path not in paths]
