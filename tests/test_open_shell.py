"""`open_shell`: steps, goals and applying in one sandbox, judged by the real folder."""

import json
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from scripted import ScriptedModel
from test_browse import Person
from test_terminal_kit import eventually

from rci_agent.api import (
    Agent,
    Limits,
    Task,
    Terminal,
    Unattended,
    bench,
    make_layer,
    open_shell,
    shell,
    undo,
)
from rci_agent.terminal.sandbox.process import Sandbox

pytest_plugins = ["test_terminal_kit"]

YES = Unattended(yes=True)


def names_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*"))


def direct(*replies):
    return Agent(ScriptedModel(*replies), method="direct")


def test_the_folder_changes_only_at_apply_and_undo_takes_back_every_apply(any_desk):
    any_desk.write({"a": "1\n", "sub/c": "3\n"})
    first = any_desk.snapshot()
    with open_shell(any_desk.folder, approver=YES) as session:
        assert (session.changes(), session.apply().changed_files) == ("", [])
        assert session.act("run mv a b; touch new").ok
        assert "renamed   a -> b" in session.changes()
        assert any_desk.snapshot() == first
        assert session.apply().changed_files == ["a", "b", "new"]
        assert (names_in(any_desk.folder), session.changes()) == (["b", "new", "sub", "sub/c"], "")

        assert session.act("run rm new; echo 2 >> b").ok
        assert "renamed" not in session.changes()
        assert session.apply()
        assert (names_in(any_desk.folder), (any_desk.folder / "b").read_text()) == (
            ["b", "sub", "sub/c"],
            "1\n2\n",
        )
    assert (session.result.status, session.result.details["applied"]) == ("claimed", True)
    assert not Path(session.run_dir, "layer").exists()
    assert undo(session.run_dir).left_alone == {}
    assert any_desk.snapshot() == first


def test_without_apply_or_approval_the_folder_stays_and_the_work_is_kept(desk):
    person = Person(False)
    with open_shell(desk.folder, approver=person) as refused:
        refused.act("run echo 1 > a")
        assert (refused.apply().status, bool(refused.apply())) == ("declined", False)
        assert refused.act("run cat a").view.startswith("1\n")
    with open_shell(desk.folder, approver=YES) as forgotten:
        assert (
            forgotten.pursue("Write.", agent=direct("run echo 1 > a", "done"), check="test -s a").status
            == "verified"
        )
    assert names_in(desk.folder) == []
    assert [(q.kind, "+1" in q.detail) for q in person.questions] == [("apply", True)] * 2
    for session in (refused, forgotten):
        assert Path(session.run_dir, "changes/a").read_text() == "1\n"
        result = json.loads(Path(session.run_dir, "result.json").read_text())
        assert (result["status"], result["applied"], result["changed_files"]) == ("declined", False, ["a"])


def test_a_refusal_that_is_later_overcome_is_not_the_result(desk):
    person = Person(False)
    with open_shell(desk.folder, approver=person) as session:
        session.act("run touch a")
        assert not session.apply()
        person.answer = True
        assert session.apply()
    assert (session.result.status, names_in(desk.folder)) == ("claimed", ["a"])
    assert not Path(session.run_dir, "changes").exists()


def test_with_the_network_no_command_runs_unapproved(desk):
    with open_shell(desk.folder, approver=Unattended(), network=True) as session:
        assert not any(session.act(line) for line in ["run touch a", r'type "touch a\n"', "press enter"])
        assert session.pursue("Go.", agent=direct("run touch a")).status == "declined"
        assert session.changes() == ""


def test_the_shell_keeps_its_place_through_previews_checks_and_applying(any_desk):
    any_desk.write({"sub dir/x": ""})
    state = "run echo $PWD $PLAIN $(printenv SHARED) ${LIST[1]} $(greet)"
    with open_shell(any_desk.folder, approver=YES) as session:
        session.act(
            "run cd 'sub dir'; PLAIN='a \"b'; export SHARED=c; LIST=(d e); greet() { echo f; }; sleep 99 &"
        )
        wanted = f'{any_desk.folder}/sub dir a "b c e f\n'
        assert session.act("run touch one") and "sub dir/one" in session.changes()
        assert "Running" in session.act("run jobs").view
        assert (
            session.pursue("More.", agent=direct("run touch two", "done"), check="ls */two").status
            == "verified"
        )
        assert wanted in session.act(state).view
        assert session.apply()
        assert wanted in session.act(state).view
        assert session.act("run touch three") and session.apply()
    made = names_in(any_desk.folder)
    assert made == ["sub dir", *(f"sub dir/{name}" for name in ("one", "three", "two", "x"))]
    undo(session.run_dir)
    assert shell(
        "", any_desk.folder, agent=Agent(), approver=YES, script=Path(session.run_dir, "script.txt")
    ).solved
    assert names_in(any_desk.folder) == made


def test_a_preview_leaves_closed_folders_closed(any_desk):
    with open_shell(any_desk.folder, approver=YES) as session:
        session.act("run mkdir -p a/b; echo 1 > a/b/c; chmod 500 a/b; chmod 100 a")
        assert session.changes() == session.changes() and "+1" in session.changes()
        assert "100\n500\n" in session.act("run stat -c %a a a/b").view
        assert session.apply()
    assert [(any_desk.folder / name).stat().st_mode & 0o777 for name in ("a", "a/b")] == [0o100, 0o500]


def test_nothing_is_applied_while_a_command_waits_for_input(desk):
    desk.write({"list": "b\na\n"})
    with open_shell(desk.folder, approver=YES) as session:
        session.act("run sort > list")
        assert "waits for input" in session.apply().report
        assert (desk.folder / "list").read_text() == "b\na\n"
        assert session.act("run z") and session.act("press ctrl+d") and session.apply()
    assert (desk.folder / "list").read_text() == "z\n"
    assert desk.shell("sort > list", check="true").status == "failed"
    assert (desk.folder / "list").read_text() == "z\n"


def test_a_conflict_applies_nothing_and_discarding_goes_on_from_the_real_folder(any_desk):
    any_desk.write({"a": "old\n", "sub/b": ""})
    with open_shell(any_desk.folder, approver=YES) as session:
        session.act("run echo theirs > a; touch other; cd sub")
        any_desk.write({"a": "mine\n"})
        assert session.apply().report == "nothing was applied: a changed meanwhile"
        session.discard()
        assert session.act("run echo more >> a") and session.apply()
    assert (names_in(any_desk.folder), (any_desk.folder / "a").read_text()) == (
        ["a", "sub", "sub/b"],
        "mine\nmore\n",
    )
    assert "theirs" not in Path(session.run_dir, "script.txt").read_text()


def test_secrets_variables_and_key_files_are_handled_as_in_a_whole_run(desk):
    values = {"secrets": {"PW": "Zq7-canary"}, "variables": {"NAME": "a; b $(c)"}}
    with open_shell(desk.folder, approver=YES, **values) as session:
        step = session.act("run echo {{PW}} | tee {{NAME}}")
        assert "Zq7" not in step.view + session.changes() and "+{{PW}}" in session.changes()
        assert session.apply()
        desk.write({".env": "TOKEN=Xw9-added-later\n"})
        assert "TOKEN=[masked]" in session.act("run cat .env").view
    assert (desk.folder / "a; b $(c)").read_text() == "Zq7-canary\n"


def test_git_hooks_are_held_back_at_each_apply(desk):
    desk.write({".git/HEAD": "", ".git/hooks/x.sample": ""})
    with open_shell(desk.folder, approver=YES) as session:
        for hook in ("pre-commit", "pre-push"):
            session.act(f"run echo x | tee .git/hooks/{hook} {hook}.txt")
            applied = session.apply()
            assert (applied.held_back, applied.changed_files) == ([f".git/hooks/{hook}"], [f"{hook}.txt"])
    assert names_in(desk.folder / ".git/hooks") == ["x.sample"]
    assert names_in(Path(session.run_dir, "changes/.git/hooks")) == ["pre-commit", "pre-push"]
    assert len(json.loads(Path(session.run_dir, "changes.json").read_text())["changes"]) == 2


def test_a_full_layer_is_dropped_and_the_work_goes_on(desk):
    with open_shell(desk.folder, approver=YES, limits=Limits(disk_mb=2)) as session:
        step = session.act(
            "run for n in 1 2 3 4 5; do head -c 1500000 /dev/urandom > $n; sync $n; done; sleep 1"
        )
        assert (step.ok, "disk limit" in step.report, session.changes()) == (False, True, "")
        assert session.act("run touch small") and session.apply()
    assert names_in(desk.folder) == ["small"]


def test_a_view_shows_what_a_background_job_wrote_since(desk):
    with open_shell(desk.folder, approver=YES) as session:
        session.act("run (sleep 0.3; echo $((6 * 7))) &")
        eventually(lambda: "42" in session.view())


def test_an_exception_keeps_the_work_and_applies_nothing(desk):
    with pytest.raises(KeyboardInterrupt), open_shell(desk.folder, approver=YES) as session:
        session.act("run touch a")
        raise KeyboardInterrupt
    assert (session.result.status, names_in(desk.folder)) == ("failed", [])
    assert Path(session.run_dir, "changes/a").exists()


def test_the_shell_s_options_last_through_applying(desk):
    desk.write({"a/x": "", "b/x": ""})
    with open_shell(desk.folder, approver=YES) as session:
        session.act("run pushd a; pushd ../b; set -uC -o pipefail; IFS=,; unset LANG; trap 'echo hi' USR1")
        settings = "set +o; shopt -p; dirs; trap -p; declare -p IFS; env | sort; umask"
        for more in ("touch one", "set -e; touch two"):
            session.act(f"run {more}")
            before = session.act(f"run ({settings}) | cksum").view
            assert session.apply()
            assert session.act(f"run ({settings}) | cksum").view == before
        assert not session.act("run false | true").ok


def test_a_check_that_passes_leaves_an_idle_shell_alone(desk):
    with open_shell(desk.folder, approver=YES) as session:
        session.act("run touch /tmp/scratch")
        assert session.pursue("Go.", agent=direct("run touch a", "done"), check="test -f a").solved
        assert session.act("run test -f /tmp/scratch")


def test_if_its_directory_has_gone_the_shell_does_not_work_in_another(desk):
    desk.write({"keep.py": ""})
    with open_shell(desk.folder, approver=YES) as session:
        assert session.act("run mkdir build; cd build") and session.apply()
        (desk.folder / "build").rmdir()
        assert not session.act("run rm *.py")
        assert session.changes() == ""


def test_ctrl_c_during_a_step_interrupts_its_command(desk, monkeypatch):
    desk.write({"keep": ""})
    read = Sandbox.read

    def interrupt_once_it_runs(sandbox, seconds):
        if "started" in (text := read(sandbox, seconds)):
            monkeypatch.undo()
            raise KeyboardInterrupt
        return text

    with open_shell(desk.folder, approver=YES) as session:
        monkeypatch.setattr(Sandbox, "read", interrupt_once_it_runs)
        with pytest.raises(KeyboardInterrupt):
            session.act("run echo sta''rted; read -r line; rm keep")
        assert session.act("run touch wanted") and session.apply()
    assert names_in(desk.folder) == ["keep", "wanted"]


def test_a_file_of_the_user_s_is_not_applied_while_a_job_rewrites_it(any_desk):
    any_desk.write({"text": "whole\n", "old.log": "1\n"})
    with open_shell(any_desk.folder, approver=YES) as session:
        session.act("run exec 3> text; sleep 99 > new.log 2>> old.log & exec 3>&-")
        assert session.apply().report == "nothing was applied: a background job is still writing text"
        assert (
            session.act("run echo new > text; kill $!; wait; exec 4> new.log 5>> old.log") and session.apply()
        )
    assert (any_desk.folder / "text").read_text() == "new\n"


def test_a_file_that_its_owner_moved_meanwhile_does_not_come_back(any_desk):
    any_desk.write({"a": "1\n"})
    with open_shell(any_desk.folder, approver=YES) as session:
        session.act("run sleep 0.02; echo 2 >> a")
        (any_desk.folder / "a").rename(any_desk.folder / "b")
        assert "a changed meanwhile" in session.apply().report
    assert names_in(any_desk.folder) == ["b"]


def test_the_script_and_the_result_say_what_was_applied_and_discarded(desk):
    with open_shell(desk.folder, approver=YES, variables={"N": "one"}) as session:
        session.act("run touch {{N}}")
        session.pursue("Also {{N}}.", agent=direct("run touch two", "fail no"), variables={"N": "two"})
        assert session.apply()
        assert session.pursue("Go.", agent=direct("run touch c", "done"), check="test -f c").solved
        session.discard()
    assert (session.result.status, session.result.reason) == ("declined", "its work was discarded")
    lines = Path(session.run_dir, "script.txt").read_text().splitlines()
    assert [line for line in lines if line.startswith("run")] == ['run "touch one"', 'run "touch two"']


@pytest.mark.parametrize("later", ["", "status", "branch mine", "commit -q --allow-empty -m mine"])
def test_undo_never_breaks_a_repository(desk, later):
    def git(command):
        line = ["git", "-c", "user.name=A", "-c", "user.email=a@example.com", *command.split()]
        return subprocess.run(line, cwd=desk.folder, check=True, capture_output=True, text=True).stdout

    desk.write({"a": "1\n"})
    for command in ("init -q", "add a", "commit -qm first"):
        git(command)
    with open_shell(desk.folder, approver=YES) as session:
        for number in (2, 3):
            assert session.act(f"run echo {number} > a; git commit -qam more") and session.apply()
    if later:
        git(later)
    assert list(undo(session.run_dir).left_alone) == [".git"] * bool(later)
    assert (desk.folder / "a").read_text() == "1\n"
    git("fsck")
    assert git("log --format=%s").count("more") == (2 if later else 0)


def test_a_check_that_passes_too_early_verifies_nothing(desk):
    desk.write({"a": "whole\n"})
    half_written = desk.shell("exec 3> a; sleep 99 & exec 3>&-", check="true")
    assert half_written.reason == "the check passed, but a background job is still writing a"
    spoilt_later = desk.shell("echo good > a; read -t 2; echo bad > a", check="grep -q good a && sleep 3")
    assert (half_written.status, spoilt_later.status) == ("failed", "failed")
    assert (desk.folder / "a").read_text() == "whole\n"


def test_an_unrelated_new_file_does_not_stop_a_rename(any_desk):
    any_desk.write({"a": "1\n"})
    with open_shell(any_desk.folder, approver=YES) as session:
        session.act("run sleep 0.02; mv a b; echo 2 >> b")
        any_desk.write({".swap": ""})
        assert session.apply()


def test_no_result_claims_success_while_the_changes_wait_for_approval(desk):
    class Absent(Person):
        def allow(self, question):
            assert not (desk.out / "result.json").exists()
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        desk.shell("touch a", check="test -f a", approver=Absent(True))
    result = json.loads((desk.out / "result.json").read_text())
    assert (result["status"], result["reason"].startswith("applying was interrupted")) == ("declined", True)


@pytest.mark.parametrize(("check", "status"), [("true", "claimed"), ("false", "failed")])
def test_a_bare_terminal_keeps_its_check_in_a_benchmark(desk, check, status):
    task = Task(
        "own",
        5,
        lambda place: closing(Terminal(make_layer(desk.folder, place.folder / "layer"), check=check)),
    )
    bench(task, direct("done", "done", "done"), out=desk.base / "run")
    assert json.loads((desk.base / "run" / "episodes.jsonl").read_text())["status"] == status
