"""A rename is a rename, and what the check saw is what the real folder gets. Also run as an ordinary user."""

import os
import stat
import subprocess

import pytest
from test_terminal_kit import ORDINARY, run

from rci_agent.api import Limits, Unattended, open_shell, undo
from rci_agent.terminal.changes.file_tree import FileTree

pytest_plugins = ["test_terminal_kit"]

YES = Unattended(yes=True)


def inodes(folder):
    return {str(path.relative_to(folder)): path.lstat().st_ino for path in folder.rglob("*")}


def bytes_used(folder):
    return sum(path.lstat().st_blocks * 512 for path in folder.rglob("*"))


def test_renaming_photos_costs_no_disk_however_large_they_are(union_desk):
    desk = union_desk
    for number in range(23):  # 2.3 GB, of which the file system stores a little
        with (desk.folder / f"{number}.jpeg").open("wb") as photo:
            photo.write(os.urandom(200_000))
            photo.truncate(100_000_000)
    first = inodes(desk.folder)
    with open_shell(desk.folder, approver=YES, limits=Limits(disk_mb=1), out=desk.base / "out") as shell:
        assert shell.act('run for f in *.jpeg; do mv "$f" "${f%.jpeg}.jpg"; done; head -c 9 7.jpg | wc -c')
        assert shell.changes().count("renamed") == 23
        assert (inodes(desk.folder), bytes_used(desk.base / "out") < 200_000) == (first, True)
        assert shell.apply()
    assert inodes(desk.folder) == {name.replace("jpeg", "jpg"): inode for name, inode in first.items()}
    assert bytes_used(desk.base / "out") < 200_000
    undo(shell.run_dir)
    assert inodes(desk.folder) == first


@pytest.mark.parametrize("command", ["git mv old new", "python3 -c \"import os; os.rename('old', 'new')\""])
def test_a_folder_is_renamed_with_its_owner_links_attributes_and_time(any_desk, command):
    desk = any_desk
    desk.write({"old/sub/a": "1\n", "old/b": "2\n"})
    (desk.base / "outside").hardlink_to(desk.folder / "old/b")
    subprocess.run("git init -q; git add .", shell=True, cwd=desk.folder, check=True)
    for path in (desk.folder / "old", desk.folder / "old/sub/a"):
        os.setxattr(path, "user.tag", b"mine")
        os.utime(path, (1e9, 1e9))
        if os.geteuid() == 0:
            os.chown(path, ORDINARY, ORDINARY)

    def facts(name):
        paths = [desk.folder / name / inner for inner in (".", "sub", "sub/a", "b")]
        return [
            (s := p.stat(), s.st_ino, s.st_uid, s.st_nlink, s.st_mtime_ns, os.listxattr(p))[1:] for p in paths
        ]

    first = facts("old")
    assert desk.shell(command, check="test -f new/sub/a && test ! -e old").status == "verified"
    assert facts("new") == first
    listed = (desk.out / "changes.diff").read_text().splitlines()
    assert [line for line in listed if not line.startswith("git")] == ["renamed   old/ -> new/"]
    assert not undo(desk.out).left_alone
    assert facts("old") == first


def test_every_layer_applies_a_renamed_file_as_the_same_file(every_desk):
    every_desk.write({"a": "1\n", "b": "1\n"})
    first = inodes(every_desk.folder)
    assert every_desk.shell("mv a a.txt; mv b b.txt").solved
    assert inodes(every_desk.folder) == {"a.txt": first["a"], "b.txt": first["b"]}


@pytest.mark.parametrize(
    ("command", "check"),
    [
        ("touch built", "test built -nt source"),
        ("touch -d 2001-02-03 sub", "test $(date -r sub +%F) = 2001-02-03"),
        ("ln source other", "test source -ef other"),
        ("ln -f source same", "test source -ef same && test $(stat -c %h same) = 2"),
        ("echo 1 > one; ln one two", "test one -ef two"),
        ("echo more >> linked", "grep -q more sub/linked && test linked -ef sub/linked"),
        ("rm linked", "test $(stat -c %h sub/linked) = 1"),
        ("cp -p linked copy; mv copy linked", "test ! linked -ef sub/linked"),
    ],
)
def test_the_check_holds_in_the_real_folder_and_no_longer_after_undo(any_desk, command, check):
    desk = any_desk
    desk.write({"built": "", "source": "text", "same": "text", "sub/linked": "1\n"})
    (desk.folder / "linked").hardlink_to(desk.folder / "sub/linked")
    os.utime(desk.folder / "built", (1e9, 1e9))

    def holds():
        return subprocess.run(["bash", "-c", check], cwd=desk.folder, check=False).returncode == 0

    assert (desk.shell(command, check=check).status, holds()) == ("verified", True)
    assert (undo(desk.out).left_alone, holds()) == ({}, False)


def test_a_check_that_needs_what_is_never_applied_verifies_nothing(any_desk):
    result = any_desk.shell("touch program; chmod 4755 program", check="test -u program")
    assert (result.status, "on only what is applied" in result.reason) == ("failed", True)


def test_no_change_reaches_a_hard_link_outside(any_desk):
    (outside := any_desk.base / "outside").write_text("theirs")
    (any_desk.folder / "a").hardlink_to(outside)
    first = outside.stat()
    assert any_desk.shell("chmod 600 a; touch -d 2001-02-03 a").details["changed_files"] == ["a"]
    assert (outside.stat().st_mode, outside.stat().st_mtime_ns) == (first.st_mode, first.st_mtime_ns)
    assert stat.S_IMODE((any_desk.folder / "a").stat().st_mode) == 0o600
    undo(any_desk.out)
    assert (any_desk.folder / "a").samefile(outside)


def test_holes_stay_holes(any_desk):
    desk = any_desk
    with (desk.folder / "image").open("wb") as image:
        image.truncate(60_000_000)
    assert desk.shell("echo end >> image; cp image copy; truncate -s 50M new").solved
    assert [path.stat().st_size for path in sorted(desk.folder.iterdir())] == [60_000_004] * 2 + [50 << 20]
    assert bytes_used(desk.base) < 1_000_000


def test_the_overlay_serves_programs_as_a_disk_does(union_desk):
    union_desk.write({"log": "old\n", "data": "0123456789"})
    program = """
import mmap, os, socket, sqlite3
reader = open("log"); open("log", "a").write("new\\n"); os.unlink("log")
assert reader.read() == "old\\nnew\\n" and os.fstat(reader.fileno()).st_nlink == 0
with open("data", "r+b") as file, mmap.mmap(file.fileno(), 0) as pages:
    pages[2:4] = b"xy"
with sqlite3.connect("base") as base:
    base.executescript("pragma journal_mode=wal; create table t(x); insert into t values (1)")
base.close()
(server := socket.socket(socket.AF_UNIX)).bind("socket"); server.listen()
socket.socket(socket.AF_UNIX).connect("socket")
os.mkdir("many"); [os.mkfifo(f"many/{n}") for n in range(900)]
assert len(os.listdir("many")) == 900
"""
    result = union_desk.shell(f"python3 - <<'END'{program}END", "rm -r many; cp /bin/true own; ./own; rm own")
    assert result.details["changed_files"] == ["base", "data", "log"]
    assert (union_desk.folder / "data").read_text() == "01xy456789"


def test_space_can_be_reserved_and_a_folder_that_is_made_again_is_not_called_emptied(union_desk):
    union_desk.write({"sub/a": "1"})
    with open_shell(union_desk.folder, approver=YES) as shell:
        report = shell.act("run rm -r sub; mkdir sub; fallocate -l 1M f; fallocate -p -l 4096 f").report
        assert (report.startswith("exit status 0"), "emptied" in report, shell.apply().ok) == (
            True,
            False,
            True,
        )
    assert (union_desk.folder / "f").stat().st_size == 1 << 20


def test_the_sandbox_reads_a_file_as_its_owner_has_just_left_it(union_desk):
    union_desk.write({"grows": "one\n", "replaced": "one\n"})
    terminal = union_desk.open()
    run(terminal, "cat grows replaced")
    union_desk.write({"grows": "one and more\n", "draft": "two\n"})
    (union_desk.folder / "draft").rename(union_desk.folder / "replaced")
    assert run(terminal, "cat grows replaced")[0].startswith("one and more\ntwo\n")


@pytest.mark.parametrize("command", ["sed -i s/1/2/ a", "echo 2 >> a; rm other", "mv a c"])
def test_a_file_that_its_owner_moved_meanwhile_never_comes_back(every_desk, command):
    every_desk.write({"a": "1\n", "other": ""})
    with open_shell(every_desk.folder, approver=YES) as shell:
        shell.act(f"run {command}")
        (every_desk.folder / "a").rename(every_desk.folder / "b")
        assert "a changed meanwhile" in shell.apply().report
    assert sorted(path.name for path in every_desk.folder.iterdir()) == ["b", "other"]


def test_on_a_disk_that_ignores_letter_case_a_new_spelling_never_deletes_the_file(union_desk):
    """The real folder's side is played by a hard link that its listing leaves out."""
    desk = union_desk
    desk.write({"a.JPG": "photo"})
    with open_shell(desk.folder, approver=YES) as shell, pytest.MonkeyPatch.context() as patched:
        shell.act("run mv a.JPG a.jpg")
        (desk.folder / "a.jpg").hardlink_to(desk.folder / "a.JPG")
        patched.setattr(FileTree, "names_in", lambda tree, path: ["a.JPG"])
        assert "letter case" in shell.apply().report
    assert (desk.folder / "a.JPG").read_text() == "photo"
