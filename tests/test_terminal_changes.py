"""Preview, apply and undo. Root runs this file as an ordinary user too."""

import errno
import itertools
import json
import os
import stat
import subprocess

import pytest
from test_terminal_kit import ORDINARY, run

from rci_agent.approval import Unattended
from rci_agent.errors import SetupError
from rci_agent.terminal.changes.apply import apply
from rci_agent.terminal.changes.file_tree import FileTree
from rci_agent.terminal.chore import undo

pytest_plugins = ["test_terminal_kit"]

ODD_NAMES = [
    "new\nline",
    "-rf",
    " edge ",
    "quo'te\"",
    "\udcff\udcfe",
    "é日本",
    "x" * 255,
    "\x1b[2J",
    ".wh.a",
    "*",
]
EVERY_KIND = (
    "echo new > edit; rm gone; chmod 755 mode; ln -sfn nowhere link; mv tree moved; mkdir -p empty/inner; "
    "rm -r again; mkdir -p again/deep; echo 3 > again/deep/c; rm to-folder; mkdir to-folder; "
    "echo 4 > to-folder/d; "
    "rm -r to-file to-link; echo 5 > to-file; ln -s moved to-link; mkfifo pipe; touch same; chmod 750 .; "
    "chmod u+w sealed; echo 6 > sealed/new; rm sealed/old; chmod 555 sealed; echo 7 > locked; chmod 0 locked"
)


def furnish(desk):
    names = [
        "edit",
        "gone",
        "mode",
        "same",
        "tree/a/b",
        "again/old",
        "again/deep/old",
        "to-folder",
        "to-file/e",
    ]
    desk.write({name: f"old {name}\n" for name in [*names, "to-link/a/b", "sealed/old"]})
    (desk.folder / "link").symlink_to("edit")
    (desk.folder / "gone").chmod(0o640)
    (desk.folder / "sealed").chmod(0o555)
    os.utime(desk.folder / "edit", (1e9, 1e9))
    return desk.snapshot()


class Meanwhile(Unattended):
    """Approves, after doing something else."""

    def __init__(self, action):
        object.__setattr__(self, "action", action)

    def allow(self, question):
        self.action(question)
        return True


def test_applying_equals_doing_it_directly_and_undo_restores_everything(any_desk):
    desk = any_desk
    before = furnish(desk)
    result = desk.shell(EVERY_KIND)
    applied = desk.snapshot()
    assert result.status == "claimed"
    assert "same" in result.details["changed_files"]  # its time is new
    assert not undo(desk.out).left_alone
    assert desk.snapshot() == before
    assert (desk.folder / "edit").stat().st_mtime == 1e9
    subprocess.run(["bash", "-ec", EVERY_KIND], cwd=desk.folder, check=True)
    assert desk.snapshot() == applied
    assert not undo(desk.out).restored  # a second undo leaves later work alone, even the same work


def test_any_file_name_works(any_desk):
    any_desk.write({f"in/{name}": name for name in ODD_NAMES})
    before, questions = any_desk.snapshot(), []
    result = any_desk.shell("cp -r in out; rm -r in", approver=Meanwhile(questions.append))
    assert {path.name: path.read_bytes() for path in (any_desk.folder / "out").iterdir()} == {
        name: os.fsencode(name) for name in ODD_NAMES
    }
    assert "out/new\nline" in result.details["changed_files"]
    assert 'renamed   "in/new\\nline" -> "out/new\\nline"' in questions[0].detail
    undo(any_desk.out)
    assert any_desk.snapshot() == before


def test_the_preview_has_diffs_and_a_declined_run_keeps_its_changes(any_desk):
    any_desk.write({"a": "one\ntwo\n", "b": "bye\n"})
    before = any_desk.snapshot()
    result = any_desk.shell("sed -i s/two/2/ a; rm b; printf '\\0' > c", approver=Unattended())
    assert (result.status, result.details["applied"]) == ("declined", False)
    assert any_desk.snapshot() == before
    assert (any_desk.out / "changes/a").read_text() == "one\n2\n"
    preview = (any_desk.out / "changes.diff").read_text()
    assert preview.startswith("deleted   b\nmodified  a\nadded     c\n")
    assert all(part in preview for part in (" one\n-two\n+2\n", "-bye\n", "binary"))
    assert not undo(any_desk.out).restored


def test_a_failed_run_applies_nothing_and_a_question_needs_no_approval(desk):
    assert desk.shell("touch made", "false").status == "failed"
    assert not list(desk.folder.iterdir())
    assert desk.shell("ls", approver=Unattended()).status == "claimed"


@pytest.mark.parametrize("when", ["working", "asking"])
@pytest.mark.parametrize("theirs", ["edit", "new", "tree/added"])
def test_what_changed_meanwhile_is_never_overwritten(any_desk, when, theirs):
    any_desk.write({"edit": "old", "tree/a": "old", "other": "old"})
    seen = []

    def interfere(_):
        any_desk.write({theirs: "theirs"})
        seen.append(any_desk.snapshot())

    result = any_desk.shell(
        "echo ours | tee edit new other; rm -r tree",
        listener=lambda event: when == "working" and event["type"] == "end" and interfere(event),
        approver=Meanwhile(interfere) if when == "asking" else None,
    )
    assert result.status == "failed"
    assert theirs.partition("/")[0] in result.reason.partition("changed meanwhile")[0]
    assert [any_desk.snapshot()] == seen
    assert (any_desk.out / "changes/edit").read_text() == "ours\n"


def test_other_files_may_change_meanwhile(any_desk):
    any_desk.write({"sub/ours": "old", "sub/theirs": "old"})
    theirs = {"sub/theirs": "theirs", "sub/new": "theirs"}
    result = any_desk.shell(
        "echo ours > sub/ours", listener=lambda event: event["type"] == "end" and any_desk.write(theirs)
    )
    assert result.details["changed_files"] == ["sub/ours"]
    assert sorted(path.read_text() for path in any_desk.folder.glob("sub/*")) == [
        "ours\n",
        "theirs",
        "theirs",
    ]


def test_no_link_leads_out_of_the_folder(any_desk):
    desk, outside = any_desk, any_desk.base / "outside"
    outside.mkdir()
    (outside / "file").write_text("outside")
    desk.write({"sub/file": "outside"})
    (desk.folder / "folder-link").symlink_to(outside)
    (desk.folder / "file-link").symlink_to(outside / "file")
    (desk.folder / "hard-link").hardlink_to(outside / "file")
    replace_links = "rm f*-link; mkdir folder-link; echo in | tee folder-link/file file-link hard-link"
    assert desk.shell(replace_links).details["applied"]

    def swap(_):
        (desk.folder / "sub").rename(desk.folder / "away")
        (desk.folder / "sub").symlink_to(outside)

    assert desk.shell("echo in | tee sub/new sub/file", approver=Meanwhile(swap)).status == "failed"
    desk.shell("echo -n outside > away/new; mv away/new away/file2; chmod 600 away/file")
    (desk.folder / "away").rename(desk.base / "elsewhere")
    (desk.folder / "away").symlink_to(outside)
    mode = (outside / "file").stat().st_mode
    assert "away/file" in undo(desk.out).left_alone
    assert [(p.name, p.read_text(), p.stat().st_mode) for p in outside.iterdir()] == [
        ("file", "outside", mode)
    ]


def test_undo_leaves_alone_what_changed_after_the_run(desk):
    desk.write({"a": "old", "b": "old", "c": "old"})
    desk.shell("echo ours | tee a b; rm c; mkdir new; touch new/ours")
    desk.write({"a": "later", "c": "later", "new/later": ""})
    outcome = undo(desk.out)
    assert (sorted(outcome.left_alone), outcome.restored) == (["a", "c", "new"], ["b", "new/ours"])
    assert [(desk.folder / name).read_text() for name in "abc"] == ["later", "old", "later"]


def test_undo_names_what_it_cannot_read(desk):
    with pytest.raises(SetupError, match="not a run's folder"):
        undo(desk.folder)
    desk.shell("touch made")
    (journal,) = desk.out.glob("undo/*/journal.json")
    journal.write_text(json.dumps({"format": 99}))
    with pytest.raises(SetupError, match="newer"):
        undo(desk.out)


def test_a_kill_at_any_point_of_applying_can_be_undone(desk, monkeypatch):
    before = furnish(desk)
    terminal = desk.open()
    run(terminal, f"{EVERY_KIND}; rm -f locked")
    terminal.close()
    layer, changes = terminal.layer, terminal.layer.changes()
    (desk.base / "trace.jsonl").touch()

    class Killed(BaseException):
        pass

    def until_killed(real):
        def counted(*arguments, **named):
            if next(calls) >= limit:  # from here on, not even cleaning up has any effect
                raise Killed
            return real(*arguments, **named)

        return counted

    torn = 0
    for limit in itertools.count():
        calls = itertools.count()
        with monkeypatch.context() as patched:
            for name in ("rename", "unlink", "rmdir", "mkdir", "chmod"):
                patched.setattr(os, name, until_killed(getattr(os, name)))
            try:
                apply(changes, layer.files, layer.folder, desk.base)
                break
            except Killed:
                torn += desk.snapshot() != before
        assert not undo(desk.base).left_alone
        assert desk.snapshot() == before, limit
    assert torn > 20


def test_a_full_disk_while_applying_rolls_back(desk, monkeypatch):
    desk.write({"a": "old", "b": "old"})
    before, create = desk.snapshot(), FileTree.create

    def no_room_for_large(tree, path, entry, source=None):
        if source and os.fstat(source.fileno()).st_size > 100:
            raise OSError(errno.ENOSPC, "No space left on device")
        create(tree, path, entry, source)

    monkeypatch.setattr(FileTree, "create", no_room_for_large)
    result = desk.shell("rm a; echo new > b; seq 999 > c")
    assert result.status == "failed"
    assert "No space left on device: 'c'" in result.reason
    assert desk.snapshot() == before


@pytest.mark.parametrize(
    ("command", "path"),
    [
        ("mkdir -p .git/hooks; echo x > .git/hooks/pre-commit", ".git/hooks/pre-commit"),
        ("git config core.fsmonitor ./x", ".git/config"),
        ("echo '[user] name = x\n[alias] y = z' >> .git/config", ".git/config"),
        ("ln -s ../tools .git/hooks", ".git/hooks"),
        ("echo .. > .git/commondir", ".git/commondir"),
        ("mkdir sub; echo 'gitdir: ../x' > sub/.git", "sub/.git"),
        ("git init -q --bare x; git -C x config core.pager y", "x/config"),
        ("mkdir checks; echo x > checks/pre-push", "checks/pre-push"),
    ],
)
def test_git_hooks_and_configuration_are_held_back(desk, command, path):
    subprocess.run(["git", "init", "-q", "--template=", desk.folder], check=True)
    subprocess.run(["git", "-C", desk.folder, "config", "core.hooksPath", "checks"], check=True)
    before = desk.snapshot()
    result = desk.shell(command, "touch made", check="true")
    assert (result.status, result.details["held_back"]) == ("claimed", [path])
    assert path in result.reason
    assert desk.snapshot().get(path) == before.get(path)
    assert (desk.folder / "made").exists()


def test_ordinary_git_work_is_applied_and_hooks_can_be_allowed(any_desk):
    result = any_desk.shell("git init -q; git config user.name Me; touch a; git add a; git commit -qm First")
    assert result.details["held_back"] == []
    assert subprocess.check_output(["git", "log", "--format=%an %s"], cwd=any_desk.folder) == b"Me First\n"
    assert any_desk.shell("git status; git log").details["changed_files"] == []
    any_desk.shell("echo true > .git/hooks/pre-commit", git_setup=True)
    assert (any_desk.folder / ".git/hooks/pre-commit").exists()


def test_no_new_program_runs_as_its_owner(desk):
    desk.shell("echo x > program; chmod 6755 program")
    assert stat.S_IMODE((desk.folder / "program").stat().st_mode) == 0o755


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can work on another user's files")
def test_root_leaves_another_users_files_theirs(desk):
    desk.write({"sub/a": "old"})
    for name in (".", "sub", "sub/a"):
        os.chown(desk.folder / name, ORDINARY, ORDINARY)
        (desk.folder / name).chmod(0o700)
    assert desk.shell("echo new >> sub/a; mkdir more; touch more/b").details["applied"]
    assert {path.stat().st_uid for path in desk.folder.rglob("*")} == {ORDINARY}
    undo(desk.out)
    assert (desk.folder / "sub/a").stat().st_uid == ORDINARY
