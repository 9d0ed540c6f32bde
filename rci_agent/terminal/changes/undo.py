"""Takes back what was applied, as far as nobody has worked on it since."""

import json
import stat
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from rci_agent.errors import SetupError
from rci_agent.storage import refuse_newer
from rci_agent.terminal.changes.apply import conflicts_in, sole_mover
from rci_agent.terminal.changes.change import FORMAT, Change, stored_changes, without
from rci_agent.terminal.changes.file_tree import (
    FileTree,
    child_of,
    is_file,
    is_folder,
    opened,
    parent_of,
)
from rci_agent.terminal.changes.git_data import repository_of
from rci_agent.terminal.changes.move_plan import JOURNAL, Conflict, HalfDone, settle
from rci_agent.terminal.changes.open_files import IN_USE, files_in_use
from rci_agent.terminal.changes.transaction import Transaction

CHANGED = "it changed after the run"


@dataclass
class Undone:
    """What `undo` did.

    Attributes:
        restored: The paths that are as they were before the run.
        left_alone: Each path that was not touched, with the reason.
        removed: Those of the restored paths that did not exist before the run, and so are gone again.
    """

    restored: list[str] = field(default_factory=list)
    left_alone: dict[str, str] = field(default_factory=dict)
    removed: list[str] = field(default_factory=list)


def undo(run_dir: Path | str) -> Undone:
    """Take back what a run applied. A path that has changed since then is left alone. This is `rci undo`.

    Args:
        run_dir: The `run_dir` of a `shell` or `do` run, or of `open_shell`.
    """
    if not Path(run_dir, "trace.jsonl").is_file():
        raise SetupError(f"{run_dir} is not a run's folder: give the `run_dir` of a shell run")
    outcome = Undone()
    with sole_mover(Path(run_dir)):
        for record in sorted(Path(run_dir).resolve().glob("undo/*/"), reverse=True):
            try:
                cut_short = settle(record)
                outcome.restored += cut_short.restored
                outcome.left_alone |= cut_short.left_alone
                outcome.removed += cut_short.removed
                needed = _take_back(record, outcome) if (record / JOURNAL).exists() else set()
                # A saved file may be a hard link to the one that is back in the folder.
                for saved in record.glob("old-*"):
                    if saved.name not in needed:
                        saved.unlink()
            except HalfDone as error:
                outcome.left_alone["."] = f"the folder is partly changed ({error}): mend that and undo again"
                break
            except OSError as error:
                outcome.left_alone[error.filename or "."] = f"{error.strerror}, so undoing stopped here"
                break
    return outcome


def was_undone(run_dir: Path) -> bool:
    """Whether all of any one set of changes has been taken back."""
    return any(not read_journal(journal.parent)[1] for journal in run_dir.glob(f"undo/*/{JOURNAL}"))


def read_journal(record: Path) -> tuple[dict[str, Any], list[Change]]:
    try:
        journal = json.loads((record / JOURNAL).read_bytes())
        refuse_newer(record, journal["format"], FORMAT)
        return journal, stored_changes(journal)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise SetupError(f"cannot read {record / JOURNAL}: {error}") from error


def _take_back(record: Path, outcome: Undone) -> set[str]:
    """Returns the names of the saved files that a later undo may still need."""
    journal, changes = read_journal(record)
    folder = FileTree(Path(journal["folder"]))
    if not changes:
        return set()
    if not folder.root.is_dir():
        raise SetupError(f"{folder.root} is gone: move it back there to undo the run")
    if journal["format"] == 1:
        journal, changes = _from_format_1(journal, changes, folder, record)
    wanted = _reversed(changes, journal, folder)
    conflicts = set(conflicts_in(wanted, folder))
    already = {c.path for c in wanted if c.path in conflicts and _holds_again(c, folder)}
    in_use = set(files_in_use(wanted, folder)) - conflicts
    conflicts |= in_use
    # Git's records refer to each other, so taking back only some of them would break the repository.
    used = _repositories_used_since(record, folder, changes)
    used |= {repository_of(path) for path in conflicts - already} - {""}
    in_git = {change.path for change in changes if repository_of(change.path) in used}
    possible = _possible(wanted, already, (conflicts - already) | in_git)
    stuck = {change.path for change in changes} - already - {change.path for change in possible}
    rest = [change.as_stored() for change in changes if change.path in stuck]
    transaction = Transaction(possible, folder, record)
    # A folder gets its earlier time back, unless someone else has put something into it or taken it out.
    earlier = journal["earlier_times"]
    times = {
        p: earlier[p] for p, now in transaction.stirred.items() if now == journal["time"] and p in earlier
    }
    try:
        transaction.carry_out(FileTree(record), journal | {"changes": rest}, times, adopt=True)
    except Conflict as conflict:
        outcome.left_alone |= dict.fromkeys(conflict.paths, "it changed just now, so nothing was undone")
        return set(journal["saved"].values())
    outcome.restored += sorted(change.path for change in possible)
    gone = {*outcome.removed, *(change.path for change in possible if not change.after)}
    outcome.removed = sorted(gone - {change.path for change in possible if change.after})
    for path in sorted(stuck - in_git):
        why = CHANGED if path in conflicts else "it goes with a path that changed"
        outcome.left_alone[path] = f"it {IN_USE}" if path in in_use else why
    outcome.left_alone |= dict.fromkeys(
        sorted(used), "git was used after the run, so its commits and index stay"
    )
    return {journal["saved"].get(c.before.inode) for c in changes if c.before and c.path in stuck}


def _possible(wanted: Sequence[Change], already: set[str], blocked: set[str]) -> list[Change]:
    """A path that the user has put back needs nothing, and keeps nothing else from being done."""
    needed = []
    for change in wanted:
        if change.path in already:
            continue
        if change.origin in already and change.origin != change.path:  # what it needs is not there any more
            blocked = blocked | {change.path}
        needed.append(change)
    return without(needed, blocked)


def _holds_again(change: Change, folder: FileTree) -> bool:
    """Whether the user has put it back already. A folder that is on the move is never taken for that."""
    on_the_move = is_folder(change.before) and is_folder(change.after) and not change.stays
    try:
        return not on_the_move and folder.holds(change.path, change.after)
    except PermissionError:
        return False


def _reversed(changes: Sequence[Change], journal: Mapping[str, Any], folder: FileTree) -> list[Change]:
    places = {change.after.inode: change.path for change in changes if change.after and change.keeps}
    went_to = {change.origin: change.path for change in changes if change.origin}
    wanted = []
    for change in changes:
        before, origin, data = change.before, "", ""
        if before:
            twin = journal["twins"].get(before.inode, "")
            origin = change.path if change.stays else places.get(before.inode, "")
            origin = origin or (twin if twin and folder.holds(twin, before) else "")
            data = journal["saved"].get(before.inode, "") if not origin else ""
        lineage = origin or (went_to.get(change.path, "") if is_file(before) else "")
        wanted.append(Change(change.path, change.after, before, lineage, bool(origin), data))
    return wanted


def _repositories_used_since(record: Path, folder: FileTree, changes: Sequence[Change]) -> set[str]:
    """Applying and undoing both keep a file's earlier time, so a later one is someone else's doing."""
    applied_ns = int(record.name.partition("-")[0])
    return {
        repository
        for repository in {repository_of(change.path) for change in changes} - {""}
        if any(
            stat.S_ISREG(found.st_mode) and found.st_mtime_ns > applied_ns
            for _, found in folder.walk(repository)
        )
    }


def _from_format_1(
    journal: dict[str, Any], changes: Sequence[Change], folder: FileTree, record: Path
) -> tuple[dict[str, Any], list[Change]]:
    """That release saved bare copies, and a kill could leave a draft, a gap or an opened folder."""
    saved: dict[str, str] = {}
    known = []
    for change in changes:
        before, after, path = change.before, change.after, change.path
        folder.remove(child_of(parent_of(path), f".rci-{record.name}"))
        if (
            before
            and is_file(before)
            and (copy := record / f"{before.content}-{before.modified_ns}").exists()
        ):
            saved[before.inode] = name = f"old-{len(saved)}"
            FileTree(record).remove(name)
            with copy.open("rb") as source:
                attributes = (FileTree(record).entry(copy.name) or before).attributes
                FileTree(record).create(name, replace(before, attributes=attributes), source)
        now = folder.entry(path)
        if now is None and is_folder(before) != is_folder(after):
            after = None
        elif now and is_folder(now) and any(e and opened(e).mode == now.mode for e in (before, after)):
            after = replace(after, mode=now.mode) if after and is_folder(after) else after
        if now and before and after and is_folder(now) and change.stays:  # it recorded no attributes
            before, after = (replace(entry, attributes=now.attributes) for entry in (before, after))
        moved = change.keeps and not change.stays  # it wrote a copy, so the copy that it saved goes back
        if moved and after:
            change, after = replace(change, keeps=False, origin=""), replace(after, inode=f"new:{path}")
        known.append(replace(change, before=before, after=after))
    more = {"format": FORMAT, "saved": saved, "twins": {}, "time": 0, "earlier_times": {}}
    return journal | more, known
