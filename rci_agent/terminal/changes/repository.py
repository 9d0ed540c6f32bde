"""The git repository that a folder belongs to, whose data may lie outside it."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

# Git's own helpers stay off, and the repository is named, so that git trusts another user's too.
GIT = ("git", "-c", "core.fsmonitor=false", "--no-optional-locks")


@dataclass(frozen=True)
class Repository:
    top: Path  # of the work tree
    own: Path  # the folder with this work tree's index and HEAD
    common: Path  # the folder with the objects, the configuration and the hooks
    data: tuple[Path, ...]  # those of the two that lie outside the folder, unless one holds the other

    def git(self, *arguments: str) -> list[str]:
        return [*GIT, "-C", str(self.top), f"--git-dir={self.own}", f"--work-tree={self.top}", *arguments]

    def worktree_marks(self) -> list[Path]:
        """The `.git` file of each linked work tree. Git prunes a work tree whose file it does not find."""
        marks = (_path_in(record) for record in self.common.glob("worktrees/*/gitdir"))
        return [
            mark for mark in marks if mark and mark.name == ".git" and _first_line(mark).startswith("gitdir:")
        ]


def repository_at(top: Path, folder: Path) -> Repository | None:
    """The repository whose work tree starts at `top`, as it is seen from `folder`."""
    mark = top / ".git"
    own = mark if mark.is_dir() else _path_in(mark, "gitdir:")
    if own is None or not (own / "HEAD").is_file():
        return None
    common = _path_in(own / "commondir") or own
    # A folder that came from elsewhere must not be able to name any other repository as its own.
    is_inside = own.resolve().is_relative_to(top)
    if not (is_inside or _path_in(own / "gitdir") == mark or _work_tree_of(own) == top):
        return None
    if common != own and own.parent != common / "worktrees":
        return None
    return Repository(top, own, common, () if common.is_relative_to(folder) else (common,))


def repository_of_folder(folder: Path) -> Repository | None:
    """One that holds the whole home folder, as for dotfiles, is never opened to a folder inside it."""
    home = Path(os.path.realpath(Path.home()))
    with suppress(OSError):
        for top in (folder, *folder.parents):
            if top != folder and (home.is_relative_to(top) or top.stat().st_uid != folder.stat().st_uid):
                break
            if os.path.lexists(top / ".git"):
                return repository_at(top, folder)
    return None


def _first_line(file: Path) -> str:
    with suppress(OSError):
        if file.is_file():
            with file.open("rb") as opened:
                return os.fsdecode(opened.readline(5000)).rstrip("\r\n")
    return ""


def _path_in(file: Path, after: str = "") -> Path | None:
    line = _first_line(file)
    return _from(file.parent, line.removeprefix(after).lstrip()) if line and line.startswith(after) else None


def _work_tree_of(own: Path) -> Path | None:
    """As a submodule's configuration names it."""
    with suppress(OSError):
        if found := re.search(
            r'(?m)^\s*worktree\s*=\s*"?([^"\n]+)', os.fsdecode((own / "config").read_bytes())
        ):
            return _from(own, found[1])
    return None


def _from(folder: Path, path: str) -> Path | None:
    return None if "\0" in path else Path(os.path.realpath(folder / path))
