"""What is never applied, the review, and applying kept changes later."""

import errno
import json
import os
import select
import sqlite3
import subprocess
import time
from contextlib import closing
from random import Random

import pytest
from conftest import RCI
from mock_endpoint import MockEndpoint
from scripted import ScriptedModel
from test_browse import Person

from rci_agent.api import Decision, SetupError, Unattended, apply, open_shell, undo
from rci_agent.terminal.changes import diff, transaction

pytest_plugins = ["test_terminal_kit"]

YES = Unattended(yes=True)


def texts(desk):
    return {str(p.relative_to(desk.folder)): p.read_text() for p in desk.folder.rglob("*") if p.is_file()}


class Reviewer(Unattended):
    def __init__(self, *decisions):
        object.__setattr__(self, "decisions", list(decisions))
        object.__setattr__(self, "proposals", [])

    def review_changes(self, proposal):
        self.proposals.append(proposal)
        return self.decisions.pop(0)


class AtTerminal:
    """`rci` on a pty of its own."""

    def __init__(self, *arguments):
        self.keyboard, tty = os.openpty()
        streams = {"stdin": tty, "stdout": tty, "stderr": tty}
        self.process = subprocess.Popen(
            [RCI, *arguments], **streams, env=os.environ | {"NO_COLOR": "1", "TERM": "dumb"}
        )
        os.close(tty)

    def answer(self, prompt, line):
        """Returns what was shown up to the prompt."""
        shown, deadline = b"", time.monotonic() + 200
        while not (prompt.encode() in b" ".join(shown.split()) and shown.endswith(b": ")):
            assert select.select([self.keyboard], [], [], deadline - time.monotonic())[0], shown
            shown += os.read(self.keyboard, 65536)
        os.write(self.keyboard, f"{line}\n".encode())
        return shown.decode().replace("\r", "")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.keyboard)


# What is never applied


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_mask_is_never_written_back_and_a_changed_value_shows(desk, encoding):
    (env := desk.folder / ".env").write_text("TOKEN=Canary-1234\n", encoding)
    result = desk.shell(f"printf 'TOKEN=[masked]\\nDEBUG=1\\n' | iconv -t {encoding} > .env")
    assert (result.status, ".env would be written with [masked]" in result.reason) == ("failed", True)
    assert apply(desk.out, approver=YES).status == "failed"
    assert env.read_text(encoding) == "TOKEN=Canary-1234\n"
    assert desk.shell(f"echo TOKEN=Canary-5678 | iconv -t {encoding} > .env").solved
    shown = (desk.out / "changes.diff").read_text()
    assert "-TOKEN=[masked]\n+TOKEN=[masked] (the hidden value has changed)" in shown


@pytest.mark.parametrize("command", ["sort > list", "echo new > list; echo 'open"])
def test_nothing_is_applied_from_a_run_that_ended_inside_a_command(desk, command):
    desk.write({"list": "b\na\n"})
    assert desk.shell("touch made", command).status == "failed"
    assert "waits for input" in apply(desk.out, approver=YES).report
    assert texts(desk) == {"list": "b\na\n"}


def test_after_a_failed_command_that_changed_files_it_takes_a_person(desk):
    desk.write({"data.csv": "b\na\n"})
    replies = ("run sortt data.csv > data.csv", "done")
    result = desk.shell(goal="Sort it.", model=ScriptedModel(*replies, repeat=True))
    assert (result.status, "emptied data.csv" in result.reason) == ("failed", True)
    person = Person(False)
    assert desk.shell(goal="Sort it.", model=ScriptedModel(*replies), approver=person).status == "declined"
    assert "`sortt data.csv > data.csv` failed" in person.questions[-1].detail
    assert texts(desk) == {"data.csv": "b\na\n"}


def test_a_database_that_another_program_has_open_is_not_replaced(desk):
    with closing(sqlite3.connect(desk.folder / "db", isolation_level=None)) as theirs:
        theirs.executescript("pragma journal_mode=wal; create table t(x); insert into t values (1)")
        reading = "import sqlite3; c = sqlite3.connect('db'); c.execute('select * from t'); c.close()"
        result = desk.shell(f'python3 -c "{reading}"')
        assert (result.status, "by another program" in result.reason) == ("failed", True)
        theirs.execute("insert into t values (2)")
    with closing(sqlite3.connect(desk.folder / "db")) as later:
        assert later.execute("select * from t").fetchall() == [(1,), (2,)]


def test_a_file_that_is_being_written_is_neither_replaced_nor_undone_but_may_move(desk):
    desk.write({"log": "1\n", "read": "1\n"})
    with (desk.folder / "log").open("a"), (desk.folder / "read").open():
        assert desk.shell("mv log old; echo 2 > read").solved
        assert "old is being written" in desk.shell("rm old").reason
    assert apply(desk.out, approver=YES).changed_files == ["old"]
    desk.shell("echo 3 > read")
    with (desk.folder / "read").open("a"):
        assert "being written" in undo(desk.out).left_alone["read"]


def test_a_rollback_that_cannot_finish_says_so_and_undo_finishes_it(desk, monkeypatch):
    desk.write({"a": "old", "b": "old"})
    before, rename, calls = desk.snapshot(), os.rename, []

    def full_after_one(*some, **named):
        if "src_dir_fd" in named and calls.append(1) is None and len(calls) > 1:
            raise OSError(errno.ENOSPC, "No space left on device")
        rename(*some, **named)

    with monkeypatch.context() as patched:
        patched.setattr(os, "rename", full_after_one)
        result = desk.shell("echo new | tee a b")
        assert (result.status, "nothing was applied" in result.reason) == ("failed", False)
        assert "partly changed" in result.reason and f"rci undo {desk.out}" in result.reason
        assert f"rci undo {desk.out}" in apply(desk.out, approver=YES).report
        assert "partly changed" in undo(desk.out).left_alone["."]
    assert (undo(desk.out).left_alone, desk.snapshot()) == ({}, before)


def test_after_ctrl_c_inside_apply_it_can_be_tried_again(every_desk, monkeypatch):
    every_desk.write({"a": "old", "b": "old", "sub/c": "old"})
    make, first = transaction.make_move, every_desk.snapshot()

    def interrupted(move, folder):
        make(move, folder)
        if move.path == "sub/c":
            raise KeyboardInterrupt

    with open_shell(every_desk.folder, approver=YES) as shell:
        shell.act("run echo new > a; mv b d; rm sub/c")
        with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
            patched.setattr(transaction, "make_move", interrupted)
            shell.apply()
        assert every_desk.snapshot() == first
        assert shell.apply()
    assert texts(every_desk) == {"a": "new\n", "d": "old"}


@pytest.mark.parametrize("small", ["out", "project"])
def test_a_disk_that_is_really_full_gives_one_line_and_loses_nothing(desk, small):
    (desk.base / "out").mkdir(mode=0o700)
    script = desk.script("echo new > a; seq 99999 > b", *["seq 3000"] * 30 * (small == "out"))
    inside = f"""mount -t tmpfs -o size=64k,mode=700 none {small}; echo old > project/a
        "$0" shell --dir project --out out --script {script} --yes --max-disk 9; echo $?; ls -A project; cat project/a"""
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", inside, RCI]
    done = subprocess.run(command, cwd=desk.base, capture_output=True, text=True, timeout=300)
    code, *left = done.stdout.split()[-3:]
    assert (code in "13", left, "Traceback" in done.stderr) == (True, ["a", "old"], False), done.stderr
    assert any(words in done.stdout + done.stderr for words in ("No space left", "disk limit"))


# The preview


@pytest.mark.parametrize("seed", range(30))
def test_a_diff_turns_the_old_lines_into_the_new(seed):
    random = Random(seed)
    old = [f"{random.randrange(random.choice([3, 999]))}" for _ in range(random.choice([5, 400]))]
    new = [word for line in old for word in random.choice([[line]] * 6 + [[], [line, "7"], ["x"]])]
    patched, taken = [], 0
    for line in diff.hunks(*("".join(f"{line}\n" for line in lines) for lines in (old, new)), str):
        if line.startswith("@@"):
            start = int(line.split()[1][1:].split(",")[0]) - 1
            patched, taken = patched + old[taken:start], start
        else:
            assert line[0] == "+" or old[taken] == line[1:]
            patched, taken = patched + [line[1:]] * (line[0] != "-"), taken + (line[0] != "+")
    assert patched + old[taken:] == new


def test_a_long_edit_is_shown_without_comparing_each_line_with_each(monkeypatch):
    monkeypatch.setattr(diff.SequenceMatcher, "find_longest_match", None)
    old, new = ("".join(f"line {n}{mark * (n % 2)}\n" for n in range(20_000)) for mark in ("", "!"))
    assert sum(line[0] == "+" for line in diff.hunks(old, new, str)) == 10_000


def test_no_name_can_turn_the_text_around_it(desk, rci):
    desk.shell("touch $'a\\u202etxt.exe'")
    assert 'added     "a\\u202etxt.exe"' in (desk.out / "changes.diff").read_text()
    assert rci("undo", desk.out).stdout == 'removed     "a\\u202etxt.exe"\n'


# The review


@pytest.mark.parametrize(("left_out", "status"), [("log", "verified"), ("new/a", "failed")])
def test_the_check_is_judged_again_on_what_is_not_left_out(any_desk, left_out, status):
    any_desk.write({"old/a": "1", "old/b": "2"})
    reviewer = Reviewer(Decision(apply=True, leave_out=[left_out]), Decision(apply=True))
    result = any_desk.shell("mv old new; echo 3 > log", check="test -f new/a", approver=reviewer)
    assert (result.status, left_out in result.details["left_out"]) == (status, True)
    if status == "failed":
        assert "`test -f new/a` exited 1" in reviewer.proposals[1].warnings[0]
        assert texts(any_desk) == {"old/a": "1", "new/b": "2", "log": "3\n"}
    else:
        assert texts(any_desk) == {"new/a": "1", "new/b": "2"}
    assert apply(any_desk.out, approver=YES)
    assert sorted(path.name for path in any_desk.folder.iterdir()) == ["log", "new"]
    assert (undo(any_desk.out).left_alone, texts(any_desk)) == ({}, {"old/a": "1", "old/b": "2"})


def test_a_plain_approver_gets_the_summary_last(desk):
    person = Person(False)
    desk.shell("seq 500 > a; mkdir b", approver=person)
    assert person.questions[0].detail.endswith("\n\nadded     a\nadded     b/")


def test_at_a_terminal_a_person_sees_diffs_sends_work_back_and_leaves_files_out(desk):
    desk.write({"notes": "old\n"})
    replies = ["run seq 100 > notes; touch junk.log", "done", "run echo signed > name", "done"]
    replies += ["run touch later", "done"]
    with (
        MockEndpoint(*(f"Do: {reply}" for reply in replies)) as endpoint,
        AtTerminal(
            *(
                "shell",
                "Count.",
                "--dir",
                desk.folder,
                "--out",
                desk.base / "out",
                "--check",
                "grep 100 notes",
            ),
            *("--model", "mock", "--base-url", endpoint.url, "--method", "direct"),
        ) as person,
    ):
        first = person.answer("[c]omment", "you forgot something")  # which is no yes
        assert f"1  modified  notes\n2  added     junk.log\nApply 2 changes to {desk.folder}?\n[y]es" in first
        assert "+50\n" in first and "+100\n" not in first
        person.answer("[c]omment", "d 1")
        assert "+100\n" in person.answer("[c]omment", "c")
        person.answer("Comment", "Sign it too.")
        assert "3  added     name" in person.answer("[c]omment", "l 1")
        assert "Sign it too." in json.dumps(endpoint.requests[2].last)
        assert "`grep 100 notes` exited 1" in person.answer("[b]ack", "b")
        person.answer("[c]omment", "l *.log")
        assert texts(desk) == {"notes": "old\n"}
        assert "Left out: junk.log\nApply 2 changes" in person.answer("[c]omment", "y")
        assert "verified" in person.answer("Next goal", "One more.")
        person.answer("[c]omment", "n")
        assert "declined" in person.answer("Next goal", "")
        assert person.process.wait(200) == 1
    assert (sorted(texts(desk)), texts(desk)["name"]) == (["name", "notes"], "signed\n")
    desk.write({"later": "theirs"})
    with AtTerminal("apply", desk.base / "out") as person:
        assert "later changed meanwhile" in person.answer("[l]eave", "l later")
        person.answer("[y]es", "y")
        assert person.process.wait(200) == 0
    assert (texts(desk)["later"], texts(desk)["junk.log"]) == ("theirs", "")


# Kept changes


def test_a_failed_run_s_changes_are_applied_later_once_and_undone(desk, rci):
    desk.write({"a": "1", "b": "2", "sub/c": "3"})
    first, inode = desk.snapshot(), (desk.folder / "a").stat().st_ino
    swap = "mv a t; mv b a; mv t b; mv sub dir; echo 4 > new; ln new twin; ln -s new link; chmod 400 new"
    assert f"rci apply {desk.base}/out1" in desk.shell(swap, approver=Unattended()).reason
    assert desk.shell(swap, "false").status == "failed"
    asked = rci("apply", desk.out)
    assert (asked.returncode, "renamed   sub/ -> dir/" in asked.stderr, desk.snapshot()) == (1, True, first)
    assert rci("apply", desk.out, "--yes", "--json").json["status"] == "applied"
    assert apply(desk.out, approver=YES).changed_files == []
    assert texts(desk) == {"a": "2", "b": "1", "dir/c": "3", **dict.fromkeys(["new", "twin", "link"], "4\n")}
    assert (desk.folder / "b").stat().st_ino == inode and (desk.folder / "new").samefile(desk.folder / "twin")
    assert (undo(desk.out).left_alone, desk.snapshot()) == ({}, first)
    assert apply(desk.out, approver=YES).changed_files


@pytest.mark.parametrize("when", ["during", "after"])
def test_kept_changes_never_overwrite_other_work(desk, when):
    desk.write({"a": "old"})

    def interfere(event):
        if event["type"] == ("end" if when == "during" else "outcome"):
            desk.write({"a": "theirs"})

    desk.shell("echo ours | tee a b", approver=Unattended(), listener=interfere)
    assert apply(desk.out, approver=YES).report == "nothing was applied: a changed meanwhile"
    assert texts(desk) == {"a": "theirs"}


def test_a_kept_secret_s_placeholder_is_never_applied_for_it(desk):
    secrets = {"PW": "Zq7-canary"}
    desk.shell("echo {{PW}} > a; touch {{PW}}.txt", approver=Unattended(), secrets=secrets)
    assert "Zq7" not in desk.everything_kept()
    for given in ({}, {"PW": "a wrong one"}):
        assert apply(desk.out, approver=YES, secrets=given).status == "failed"
    assert apply(desk.out, approver=YES, secrets=secrets)
    assert texts(desk) == {"a": "Zq7-canary\n", "Zq7-canary.txt": ""}


def test_apply_names_what_it_cannot_read(desk):
    with pytest.raises(SetupError, match="not a run's folder"):
        apply(desk.folder, approver=YES)
    desk.shell("echo 1 > a", approver=Unattended())
    (desk.out / "changes/a").unlink()
    assert "a is no longer in the run's folder" in apply(desk.out, approver=YES).report
    for text, problem in (('{"format": 99}', "newer"), ("{", "cannot read")):
        (desk.out / "changes.json").write_text(text)
        with pytest.raises(SetupError, match=problem):
            apply(desk.out, approver=YES)


def test_a_conflict_that_the_first_release_kept_stays_one(desk):
    """Its list has the other person's version as the one to replace, and only the outcome tells."""
    desk.write({"a": "old"})
    desk.shell("echo ours | tee a b", listener=lambda e: e["type"] == "end" and desk.write({"a": "theirs"}))
    changes = json.loads((desk.out / "changes.json").read_text())["changes"]
    plain = [{name: change[name] for name in ("path", "before", "after")} for change in changes]
    (desk.out / "changes.json").write_text(json.dumps({"format": 1, "changes": plain}))
    assert apply(desk.out, approver=YES).report == "nothing was applied: a changed meanwhile"
    assert apply(desk.out, approver=Reviewer(Decision(apply=True, leave_out=["a"])))
    assert texts(desk) == {"a": "theirs", "b": "ours\n"}
