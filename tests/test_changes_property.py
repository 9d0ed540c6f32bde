"""Random folders and changes: applying gives the sandbox's tree, or undo gives the first one, exactly."""

import errno
import itertools
import os
import stat
import subprocess
from collections import defaultdict
from pathlib import Path
from random import Random

import pytest
from test_terminal_kit import run

from rci_agent.terminal.changes.apply import apply
from rci_agent.terminal.changes.change import without
from rci_agent.terminal.changes.file_tree import FileTree
from rci_agent.terminal.changes.move_plan import HalfDone
from rci_agent.terminal.changes.undo import undo

pytest_plugins = ["test_terminal_kit"]

SEEDS = range(1000, 1000 + int(os.environ.get("RCI_PROPERTY_SEEDS", "6")))
NAMES = "abcde"
WRITES = ("rename", "link", "unlink", "rmdir", "mkdir", "symlink", "chmod", "utime", "pwrite", "sendfile")
NEED_ROOM = ("mkdir", "symlink", "link", "sendfile", "setxattr")
# `$1` and `$2` are paths that exist, and `$3` is one that may not.
COMMANDS = [
    *['mv -T "$1" "$3"'] * 5,
    'mv -T "$1" swap && mv -T "$2" "$1" && mv -T swap "$2"',
    'mv -T "$1" swap && mkdir "$1" && mv -T swap "$1/a"',
    'rm -rf "$1"',
    'rm -rf "$1" && mkdir "$1"',
    'rm -rf "$1" && echo other > "$1"',
    'mkdir "$3"',
    'ln -T "$1" "$3"',
    'ln -sT nowhere "$3"',
    'cp -aT "$1" "$3"',
    'test ! -L "$3" && echo new > "$3"',
    'test -f "$1" && echo more >> "$1"',
    'test -f "$1" && sed -i s/o/0/ "$1"',
    'test -f "$1" && truncate -s 1M "$1"',
    'test ! -L "$1" && chmod 750 "$1"',
    'test ! -L "$1" && chmod 555 "$1"',
    'touch -h -d @1234567890 "$1"',
]


def tree_of(root, *, first=False):
    """All that counts. For the `first` tree, so does each folder's time."""
    tree, names = {}, defaultdict(list)
    for path, found in [(".", root.stat()), *FileTree(root).walk()]:
        file, is_folder = root / path, stat.S_ISDIR(found.st_mode)
        content = None if is_folder else file.readlink() if file.is_symlink() else hash(file.read_bytes())
        listed = os.listxattr(file, follow_symlinks=False)
        attributes = {name: os.getxattr(file, name) for name in listed if name.startswith("user.n")}
        time = found.st_mtime_ns if first or not is_folder else None
        names[found.st_ino].append(path)
        links = None if is_folder else (names[found.st_ino], found.st_nlink)
        tree[path] = {
            "mode": found.st_mode,
            "content": content,
            "attributes": attributes,
            "time": time,
            "links": links,
        }
    for paths in names.values():
        paths.sort()
    return tree


def less(tree, *fields):
    return {path: {k: v for k, v in facts.items() if k not in fields} for path, facts in tree.items()}


def furnish(folder, random):
    folders, files = [folder], []
    for number in range(14):
        path, kind = random.choice(folders) / random.choice(NAMES), random.random()
        if os.path.lexists(path):
            continue
        if kind < 0.35:
            path.mkdir()
            folders.append(path)
        elif kind < 0.45 and files:
            path.hardlink_to(random.choice(files))
        elif kind < 0.55:
            path.symlink_to("nowhere")
            continue
        else:
            path.write_text(random.choice(["same words", f"word {number}"]))
            files.append(path)
        if random.random() < 0.3:
            os.setxattr(path, "user.note", b"%d" % number)
    for path in (*folders, *files):
        os.utime(path, (1e9, 1e9 + random.randrange(2)))


def work_at_random(desk, random):
    """Returns the layer and what the sandbox saw. With our own overlay, a plain copy must end the same."""
    twin = desk.base / f"twin{len(desk.terminals)}"
    subprocess.run(["cp", "-a", desk.folder, twin], check=True)
    commands = []
    for _ in range(random.randint(2, 9)):
        found = dict(sorted(FileTree(twin).walk()))
        folders = [".", *(path for path in found if stat.S_ISDIR(found[path].st_mode))]
        paths = [*random.choices([*found] or ["a"], k=2), f"{random.choice(folders)}/{random.choice(NAMES)}"]
        commands.append(f"set -- {' '.join(paths)}; {random.choice(COMMANDS)}")
        # Root is stripped of its power over permissions, as it is in the sandbox.
        powerless = ["setpriv", "--bounding-set=-all"] * (os.geteuid() == 0)
        subprocess.run([*powerless, "sh", "-c", commands[-1]], cwd=twin, capture_output=True, check=False)
    print(*commands, sep="\n")
    terminal = desk.open()
    run(terminal, f"{{ {'; '.join(commands)}; }} < /dev/null")
    seen = tree_of(Path(f"{terminal._shell.bash.sandbox.root}{desk.folder}"))
    terminal.close()
    if desk.kind == "union":
        assert less(seen, "time") == less(tree_of(twin), "time")
    return terminal.layer, seen


def killed_at(limit, work):
    """Whether the work, in a process of its own, got as far as that many writes and ended there."""
    if not (child := os.fork()):
        calls = itertools.count()

        def counted(real):
            return lambda *some, **named: os._exit(9) if next(calls) == limit else real(*some, **named)

        try:
            for name in WRITES:
                setattr(os, name, counted(getattr(os, name)))
            work()
            os._exit(0)
        finally:
            os._exit(1)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert code in (0, 9)
    return code == 9


def full_from(limit, names, monkeypatch):
    calls = itertools.count()

    def counted(real):
        def call(*some, **named):
            if next(calls) >= limit:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            return real(*some, **named)

        return call

    for name in names:
        monkeypatch.setattr(os, name, counted(getattr(os, name)))


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("seed", SEEDS)
def test_apply_or_undo_is_exact(every_desk, seed, monkeypatch):
    desk, random = every_desk, Random(f"{seed} {every_desk.kind}")
    furnish(desk.folder, random)
    (desk.base / "trace.jsonl").touch()
    first = tree_of(desk.folder, first=True)
    layer, seen = work_at_random(desk, random)
    changes = layer.changes()
    assert tree_of(desk.folder, first=True) == first
    assert layer.changed_meanwhile(changes) == []
    unknown = ["links"] * (desk.kind == "overlay")  # the kernel's overlay misreports those that it has split

    def applying(some=changes):
        apply(some, layer.files, layer.folder, desk.base)

    def assert_undone():
        assert undo(desk.base).left_alone == {}
        assert tree_of(desk.folder, first=True) == first

    applying()
    assert less(tree_of(desk.folder), *unknown) == less(seen, *unknown)
    assert_undone()

    for _ in range(3):
        if not killed_at(random.randrange(20 + 6 * len(changes)), applying):
            assert less(tree_of(desk.folder), *unknown) == less(seen, *unknown)
        killed_at(random.randrange(10 + 6 * len(changes)), lambda: undo(desk.base))
        assert_undone()

    for names in (NEED_ROOM, (*NEED_ROOM, "rename", "pwrite")):
        with monkeypatch.context() as patched:
            full_from(random.randrange(4 + 2 * len(changes) * (len(names) - 4)), names, patched)
            try:
                applying()
                assert less(tree_of(desk.folder), *unknown) == less(seen, *unknown)
            except OSError:  # this says that nothing was applied
                assert tree_of(desk.folder, first=True) == first
            except HalfDone:
                assert "rename" in names
        assert_undone()

    # What is left out stays as it was, the rest is as the sandbox had it, and undo takes that back too.
    left_out = random.sample([change.path for change in changes], min(len(changes), 1))
    some = without(changes, left_out)
    applying(some)
    now, taken = less(tree_of(desk.folder), "links"), {change.path for change in some}
    assert taken.isdisjoint(left_out)
    for path in {*first, *seen, *now}:
        wanted = less(seen if path in taken else first, "links", "time").get(path)
        assert less(now, "time").get(path) == wanted, (path, left_out)
    assert_undone()
