"""What a run's terminal nodes have applied and not taken back, as the undo data tells it."""

import shlex
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from rci_agent.errors import Stop
from rci_agent.terminal.changes.apply import sole_mover
from rci_agent.terminal.changes.change import Change
from rci_agent.terminal.changes.file_tree import FileTree, is_file, is_folder
from rci_agent.terminal.changes.move_plan import JOURNAL, PLAN, HalfDone, settle
from rci_agent.terminal.changes.undo import read_journal


@dataclass(frozen=True)
class AppliedChange:
    home: str  # the folder of the attempt that made it, within the run's
    time: int
    folder: FileTree
    change: Change
    saved: Path | None  # the file that it replaced

    @property
    def path(self) -> str:
        return str(self.folder.root / self.change.path)

    @property
    def stands(self) -> bool:
        return self.folder.holds(self.change.path, self.change.after)

    @property
    def is_back(self) -> bool:
        """Whether the path is as it was before, or has gone."""
        return not self.stands and any(
            self.folder.holds(self.change.path, e) for e in (self.change.before, None)
        )


def applied_in(run_dir: Path, since: int = 0) -> list[AppliedChange]:
    """The oldest first. An apply that a kill cut short is first finished or taken back."""
    applied = []
    with sole_mover(run_dir):
        for record in sorted(run_dir.glob("undo/*/")):
            if (time := int(record.name.partition("-")[0])) < since:
                continue
            try:
                if (record / PLAN).exists():
                    settle(record)
            except HalfDone as error:
                raise Stop("failed", f"a folder is partly changed ({error}): run `rci undo`") from error
            if (record / JOURNAL).exists():
                journal, changes = read_journal(record)
                home = journal.get("made_in") or journal.get("kept_in", "")
                folder = FileTree(Path(journal["folder"]))
                for change in changes:
                    name = journal.get("saved", {}).get(change.before.inode) if change.before else None
                    applied.append(AppliedChange(home, time, folder, change, record / name if name else None))
    return applied


class AppliedSoFar:
    """`applied_in` for a loop, which asks once for each line: it reads only what is new."""

    def __init__(self, run_dir: Path) -> None:
        self._run_dir, self._known = run_dir, list[AppliedChange]()

    def __call__(self) -> list[AppliedChange]:
        known = self._known
        self._known = known + applied_in(self._run_dir, known[-1].time + 1 if known else 0)
        return self._known


def latest(applied: Sequence[AppliedChange]) -> dict[str, AppliedChange]:
    return {each.path: each for each in applied}


@dataclass(frozen=True)
class Rewind:
    """Puts a node's earlier changes back inside its new layer, so that it does not work on top of them.

    The real folder changes only when the new work is applied, so a failure loses nothing.
    """

    commands: Sequence[str] = ()
    reads: Sequence[Path] = ()  # the saved files that they need
    obstacle: str = ""  # a path that cannot be put back

    @classmethod
    def of(cls, applied: Sequence[AppliedChange], homes: Collection[str]) -> "Rewind":
        own = [each for each in applied if each.home in homes]
        first, commands, reads = latest(own[::-1]), [], []
        for path, last in sorted(latest(own).items(), reverse=True):
            before, name, saved = first[path].change.before, shlex.quote(path), first[path].saved
            if last.folder.holds(last.change.path, before):
                continue
            if not last.stands or (last.change.keeps and not last.change.stays):
                return cls(obstacle=path)
            if before is None:
                is_made_folder = is_folder(last.change.after)
                commands.append(
                    f"rmdir --ignore-fail-on-non-empty {name}" if is_made_folder else f"rm {name}"
                )
            elif is_file(before) and saved and saved.exists():
                commands.append(f"cp --preserve=mode,timestamps {shlex.quote(str(saved))} {name}")
                reads.append(saved)
            else:
                return cls(obstacle=path)
        return cls(commands, reads)
