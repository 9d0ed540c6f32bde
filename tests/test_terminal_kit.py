"""Fixtures for the terminal's tests, and the test that runs them again as an ordinary user."""

import os
import shutil
import stat
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

from rci_agent.agent import Agent
from rci_agent.approval import Unattended
from rci_agent.instructions.arguments import quote
from rci_agent.terminal.changes import union_layer
from rci_agent.terminal.changes.file_tree import remove_tree
from rci_agent.terminal.chore import shell
from rci_agent.terminal.probe import make_layer
from rci_agent.terminal.sandbox.bubblewrap import options_of
from rci_agent.terminal.terminal import Terminal

ORDINARY = 54321
OLD_BUBBLEWRAP = """\
#!/bin/sh
case " $* " in
" --help ") {real} --help | grep -vE -e '--(overlay|size|disable-userns)'; exit;;
*" --overlay"* | *" --size "* | *" --disable-userns "*) echo "bwrap: Unknown option" >&2; exit 1;;
esac
exec {real} "$@"
"""


def put_on_path(monkeypatch, folder, script):
    (folder / "bin").mkdir()
    (folder / "bin/bwrap").write_text(script.replace("{real}", shutil.which("bwrap")))
    (folder / "bin/bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder / 'bin'}:{os.environ['PATH']}")


class Desk:
    """A folder, with ways to work on it."""

    def __init__(self, base):
        self.base, self.folder, self.terminals, self.runs = base, base / "project", [], 0
        self.folder.mkdir()

    def write(self, files):
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_bytes(os.fsencode(text))

    def open(self, **settings):
        terminal = Terminal(make_layer(self.folder, self.base / f"layer{len(self.terminals)}"), **settings)
        self.terminals.append(terminal)
        terminal.reset()
        return terminal

    def script(self, *commands):
        (self.base / "script.txt").write_text("".join(f"run {quote(command)}\n" for command in commands))
        return self.base / "script.txt"

    def shell(self, *commands, goal="", model=None, approver=None, **settings):
        self.runs += 1
        self.out = self.base / f"out{self.runs}"
        if commands:
            settings["script"] = self.script(*commands)
        agent = Agent(model, method="direct")
        approver = approver or Unattended(yes=True)
        return shell(goal, self.folder, agent=agent, approver=approver, out=self.out, **settings)

    def snapshot(self):
        """Every path's mode, and its bytes or target."""
        found = {".": (self.folder.stat().st_mode, None)}
        for parent, folders, files in os.walk(self.folder):
            for path in (Path(parent, name) for name in folders + files):
                mode = path.lstat().st_mode
                content = path.read_bytes() if stat.S_ISREG(mode) and os.access(path, os.R_OK) else None
                found[str(path.relative_to(self.folder))] = (
                    mode,
                    path.readlink() if path.is_symlink() else content,
                )
        return found

    def everything_kept(self):
        return b"\n".join(path.read_bytes() for path in self.out.rglob("*") if path.is_file()).decode(
            "latin-1"
        )


@pytest.fixture
def desk(tmp_path):
    desk = Desk(tmp_path)
    yield desk
    for terminal in desk.terminals:
        terminal.close()
        terminal.layer.close()
    remove_tree(tmp_path)


def with_layer(kind, desk, monkeypatch):
    """Without FUSE it is the kernel's overlay, and with a bubblewrap as old as Ubuntu 22.04's a copy."""
    if kind != "union":
        monkeypatch.setattr(union_layer, "DEVICE", "/nowhere")
    elif not union_layer.Union.suits(desk.folder):
        pytest.skip("this machine has no FUSE")
    if kind == "copy":
        put_on_path(monkeypatch, desk.base, OLD_BUBBLEWRAP)
    elif kind == "overlay" and "--overlay" not in options_of(shutil.which("bwrap")):
        pytest.skip("this bubblewrap has no overlay")
    desk.kind = kind
    return desk


@pytest.fixture(params=["union", "copy"])
def any_desk(request, desk, monkeypatch):
    """The same, with the usual layer and with the last resort."""
    return with_layer(request.param, desk, monkeypatch)


@pytest.fixture(params=["union", "overlay", "copy"])
def every_desk(request, desk, monkeypatch):
    return with_layer(request.param, desk, monkeypatch)


@pytest.fixture
def union_desk(desk, monkeypatch):
    return with_layer("union", desk, monkeypatch)


def do(terminal, line):
    view, _, _, _, info = terminal.step(line)
    return view, info


def run(terminal, command):
    return do(terminal, f"run {quote(command)}")


def processes_with(word):
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            found += [path] if word.encode() in path.read_bytes().split(b"\0") else []
        except OSError:
            continue
    return found


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.skipif(os.geteuid() != 0, reason="these tests are already being run by an ordinary user")
def test_the_same_as_an_ordinary_user():
    # Python or the checkout may lie in a folder that is closed to others. A private mount opens the way.
    tests = Path(__file__).resolve().parent
    needed = sorted({Path(sys.base_prefix).resolve(), Path(sys.prefix).resolve(), tests.parent})
    closed = {p for path in needed for p in path.parents if not p.stat().st_mode & stat.S_IXOTH}
    mounts = [part for path in sorted(closed) for part in ("--tmpfs", path)]
    mounts += [part for path in needed for part in ("--dir", path, "--ro-bind", path, path)]
    home = Path(tempfile.mkdtemp(dir="/tmp"))
    os.chown(home, ORDINARY, ORDINARY)
    try:
        done = subprocess.run(
            [
                *("bwrap", "--die-with-parent", "--dev-bind", "/", "/", *mounts),
                *("setpriv", f"--reuid={ORDINARY}", f"--regid={ORDINARY}", "--clear-groups"),
                *(
                    sys.executable,
                    "-m",
                    "pytest",
                    "-q",
                    "--tb=short",
                    "-p",
                    "no:cacheprovider",
                    f"--basetemp={home}/tests",
                ),
                *(tests / f"test_changes_{name}.py" for name in ("property", "renames")),
                *(tests / f"test_terminal_{name}.py" for name in ("sandbox", "changes", "tools")),
            ],
            cwd=home,
            env={"PATH": os.environ["PATH"], "HOME": str(home), "LANG": "C.UTF-8"},
            capture_output=True,
            text=True,
            timeout=600,
        )
    finally:
        remove_tree(home)
    assert done.returncode == 0, done.stdout + done.stderr
