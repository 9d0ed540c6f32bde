"""Git will run its hooks, and the programs that its configuration names, outside the sandbox."""

import os
import re
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from rci_agent.terminal.changes.change import Change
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
from rci_agent.terminal.changes.repository import Repository, repository_at, repository_of_folder

USER_CONFIG = re.compile(r"(^|/)(\.gitconfig|\.config/git/config)$", re.IGNORECASE)
ACTIVE = re.compile(r"hooks/.*(?<!\.sample)|config|config\.worktree|commondir", re.IGNORECASE | re.DOTALL)
# What `git init`, naming an author and following a branch write. None of it can start a program.
HARMLESS = re.compile(
    r"(\[core\] (repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|symlinks)"
    r'|\[user\] (name|email)|\[branch "[\w./-]+"\] (remote|merge)) = [^\\\x00-\x1f:]*'
)
NAMES_A_PROGRAM = re.compile(
    r"(alias|pager)\..*|.*\.(fsmonitor|\w*editor|pager|askpass|\w*command|cmd|program|helper|external|textconv"
    r"|clean|smudge|process|driver|\w*pack|gitproxy|difffilter)|(diff|merge)tool\..*\.path"
)
WORKTREE_DATA = re.compile(r".*\.(git|bare)/worktrees/[^/]+")
MOST_LINKS = 40


def git_setup_in(changes: Sequence[Change], folder: FileTree, files: FileTree) -> list[Change]:
    """The changes that install a hook, or alter git's configuration or a program that it names."""
    by_path = {change.path: change for change in changes}

    @cache
    def is_repository(path: str) -> bool:
        head = child_of(path, "HEAD")
        named = (folder.root / path).name.lower() == ".git" or bool(WORKTREE_DATA.fullmatch(path))
        return named or head in by_path or bool(folder.stat(head))

    read_by_git = {
        os.path.relpath(p, folder.root) for r in _repositories(changes, folder) for p in _read_by(r)
    }
    on_the_way = {above for path in read_by_git for above in ancestors_of(path)}

    def new_text(change: Change) -> str:
        return _text(files, change.data) if change.data else _text(folder, change.origin)

    def is_setup(change: Change) -> bool:
        path, before, after = change.path, change.before, change.after
        if after is None or is_folder(after) or _moves_with_its_work_tree(change, by_path):
            return False
        if change.stays and before and before.mode == after.mode:
            return False
        above = list(ancestors_of(path))
        inside = [path.removeprefix(f"{outer}/") for outer in above if is_repository(outer)]
        if (
            is_file(after)
            and name_of(path) in (".git", "commondir")
            and _points_home(path, new_text(change), folder)
        ):
            return False
        if USER_CONFIG.search(path) or name_of(path).lower() == ".git":
            return True
        if is_link(after) and (inside or path in on_the_way):
            return True
        if inside[:1] == ["config"] and not any(map(ACTIVE.fullmatch, inside[1:])):
            old = _text(folder, path) if is_file(before) else ""
            differences = _settings(old) ^ _settings(new_text(change))
            return not all(HARMLESS.fullmatch(line) or _names_a_subfolder(path, line) for line in differences)
        if inside and name_of(path) == "git-rebase-todo":
            return bool(re.search(r"(?m)^\s*(x|exec)\s", new_text(change)))
        if not path.endswith(".sample") and {path, *above[:-1]} & read_by_git:
            return True
        return any(map(ACTIVE.fullmatch, inside)) or ("." in read_by_git and _is_hook_name(path))

    return [change for change in changes if is_setup(change)]


def setup_needed_by(wanted: Sequence[Change], held: Sequence[Change]) -> list[str]:
    """What is held back of a submodule or a work tree, if the rest of it would be applied."""
    is_part = re.compile(r"(.*/)?\.gitmodules|.*\.git/(modules/.*/HEAD|worktrees/[^/]+/gitdir)").fullmatch
    parts = [change for change in held if name_of(change.path) in (".git", "commondir", "config")]
    is_torn = any(c.origin not in ("", c.path) for c in parts) or any(is_part(c.path) for c in wanted)
    return [change.path for change in parts if is_torn]


def _points_home(path: str, text: str, folder: FileTree) -> bool:
    """Whether it leads to a work tree's or a submodule's data, where changes are judged too."""
    if name_of(path) == "commondir":
        return text == "../..\n" and bool(WORKTREE_DATA.fullmatch(parent_of(path)))
    named = text.removeprefix("gitdir: ").removesuffix("\n")
    if not text.startswith("gitdir: ") or not named.isprintable() or named != os.path.normpath(named):
        return False
    target = os.path.relpath(folder.root / parent_of(path) / named, folder.root)
    repository = repository_of_folder(folder.root)
    homes = [os.path.relpath(repository.common, folder.root)] if repository else []
    if not target.startswith("../"):
        homes.append(repository_of(target))
    is_module = any(target.startswith(f"{home}/modules/") for home in homes) and folder.stat(f"{target}/HEAD")
    return bool(is_module or (WORKTREE_DATA.fullmatch(target) and parent_of(parent_of(target)) in homes))


def _names_a_subfolder(config: str, line: str) -> bool:
    """As a submodule's configuration says where its files are."""
    found = re.fullmatch(r"\[core\] worktree = ([\w./ +@-]+)", line)
    place = os.path.normpath(Path(parent_of(config), found[1])) if found and "/modules/" in config else ".."
    return not (place.startswith(("..", "/")) or place == "." or repository_of(place))


def pruned_worktrees(changes: Sequence[Change], folder: FileTree) -> list[str]:
    """The changes that would make git forget a work tree that is still there, outside the folder."""
    pruned = []
    for change in changes:
        if (
            repository_of(change.path)
            and re.search("/worktrees/[^/]+/gitdir$", change.path)
            and not change.after
        ):
            mark = Path(
                os.path.normpath((folder.root / change.path).parent / _text(folder, change.path).strip())
            )
            if os.path.lexists(mark) and not mark.parent.parent.is_relative_to(folder.root):
                pruned.append(change.path)
    return pruned


def _is_hook_name(path: str) -> bool:
    return bool(re.fullmatch(r"(pre|post|prepare|commit|applypatch|push|reference)-[\w-]+|update", path))


def _moves_with_its_work_tree(change: Change, by_path: dict[str, Change]) -> bool:
    """Renaming a folder that holds a whole repository sets nothing up."""
    top, found, rest = change.path.partition("/.git/")
    moved = by_path.get(top) if found and change.keeps else None
    source = by_path.get(change.origin)
    same_mode = source and source.before and change.after and source.before.mode == change.after.mode
    return bool(moved and moved.keeps and same_mode and change.origin == f"{moved.origin}/.git/{rest}")


def _repositories(changes: Sequence[Change], folder: FileTree) -> Iterator[Repository]:
    above = {path for change in changes for path in ancestors_of(change.path) if not repository_of(path)}
    tops = [folder.root / p for p in above - {".", ".."} if folder.stat(child_of(p, ".git"))]
    yield from filter(None, [repository_of_folder(folder.root), *(repository_at(top, top) for top in tops)])


def _read_by(repository: Repository) -> Iterator[Path]:
    """The files and folders that git reads settings from or runs, with each link on the way to them."""
    listed = b""
    with suppress(OSError):  # git is not installed
        command = repository.git("config", "--list", "--includes", "--show-origin", "-z")
        listed = subprocess.run(command, capture_output=True, check=False).stdout
    words = os.fsdecode(listed).split("\0")
    places, hooks = [repository.common / "config"], [repository.common / "hooks"]
    for origin, setting in zip(words[::2], words[1::2], strict=False):
        key, _, value = setting.partition("\n")
        if not origin.startswith("file:"):
            continue
        places.append(file := repository.top / origin.removeprefix("file:"))
        if re.fullmatch(r"include(if\..*)?\.path", key):
            places.append(_named(value, file.parent))
        elif key == "core.hookspath" and value:
            hooks.append(named := _named(value, repository.top))
            places += [named.parent] * (named.name == "_")  # husky's own hooks run those beside them
        elif NAMES_A_PROGRAM.fullmatch(key) and (value.startswith("!") or not key.startswith("alias.")):
            # A program, or an interpreter and its script.
            programs = [word for word in re.findall(r"""[^\s"'!]+""", value) if not word.startswith("-")][:2]
            places += [
                p
                for w in programs
                if not (p := _named(w, repository.top)).is_dir() and ("/" in w or p.exists())
            ]
    for place in hooks:
        with suppress(OSError):
            places += [
                place,
                *(hook for hook in place.iterdir() if hook.is_symlink() and hook.suffix != ".sample"),
            ]
    for place in (*places, *hooks):
        yield from _links_to(place)


def _named(value: str, start: Path) -> Path:
    return start / os.path.expanduser(value)  # noqa: PTH111, which leaves an unknown user's name as it is


def _links_to(path: Path) -> Iterator[Path]:
    """Each link that is followed to reach it, and then where it really is."""
    place, waiting, links = Path("/"), list(reversed(path.parts)), 0
    while waiting and links < MOST_LINKS:
        place = Path(os.path.normpath(place / waiting.pop()))
        with suppress(OSError):  # it is no link
            target, links = place.readlink(), links + 1
            yield place
            place, waiting = place.parent, [*waiting, *reversed(target.parts)]
    yield place


def _text(tree: FileTree, path: str) -> str:
    return os.fsdecode(tree.read(path)) if path and is_file(tree.entry(path)) else ""


def _settings(config: str) -> set[str]:
    """Each line after its section's heading. A line in any unusual form matches nothing harmless."""
    section, settings = "", set()
    for line in (line.strip(" \t") for line in config.split("\n")):
        if re.fullmatch(r'\[\w+( "[^"\\]*")?\]', line):
            section = line
        elif line:
            settings.add(f"{section} {line}")
    return settings
