"""Git in a work tree, a submodule and a subfolder, and what git would run outside the sandbox."""

import os
import re
import subprocess

import pytest
from test_changes_review import Reviewer

from rci_agent.api import Decision, Unattended, apply, open_shell, undo
from rci_agent.terminal.changes.git_data import index_digest

pytest_plugins = ["test_terminal_kit"]

YES = Unattended(yes=True)
AUTHOR = {
    f"GIT_{who}_{what}": "a@example.com" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")
}
MAIN = (
    "git init -q main; cd main; mkdir app lib; echo 1 | tee app/f lib/g > f; git add .; git commit -qm first"
)
LAYOUTS = {
    "main/app": "",
    "wt": "git worktree add -q ../wt",
    "wt/app": "git worktree add -q ../wt",
    "bare-wt": "git clone -q --bare . ../hub.git; git -C ../hub.git worktree add -q ../bare-wt",
    "super/sub": "git init -q ../super; cd ../super; git -c protocol.file.allow=always submodule add -q ../main sub",
}


def sh(folder, command):
    done = subprocess.run(
        ["bash", "-ec", command], cwd=folder, env=os.environ | AUTHOR, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def within(desk, place, more=""):
    sh(desk.base, f"{MAIN}; {LAYOUTS.get(place) or 'true'}; {more}")
    desk.folder = desk.base / place
    return desk


@pytest.mark.parametrize("place", LAYOUTS)
def test_a_commit_is_previewed_kept_applied_and_undone(union_desk, place):
    desk = within(union_desk, place)
    work = ['test -z "$(git status --short)"', "git mv f h; git commit -qam second"]
    result = desk.shell(*work, check="git log -1 | grep second", approver=Unattended())
    assert result.status == "declined"
    assert "to its own records in ../" in (desk.out / "changes.diff").read_text()
    assert sh(desk.folder, "git log --format=%s") == "first\n"
    assert apply(desk.out, approver=YES)
    assert undo(desk.out).left_alone == {}
    assert sh(desk.folder, "git log --format=%s; git status --short; git fsck") == "first\n"
    assert desk.shell(*work, check="git log -1 | grep second").status == "verified"
    told = sh(desk.folder, "git show --format=%s --name-status --relative; git status --short; git fsck")
    assert told.split() == ["second", "R100", "f", "h"]


def test_around_a_subfolder_only_tracked_files_show_and_a_change_to_one_is_held_back(union_desk):
    desk = within(union_desk, "main/app", "echo CANARY | tee .env lib/notes; mkdir given; echo 7 > given/x")
    with open_shell(desk.folder, approver=YES, read=[desk.base / "main/given"]) as shell:
        assert shell.act("run cat ../lib/g ../given/x; ls -A .. ../lib").view.split()[:-4] == [
            *("1", "7", "..:", ".git", "app", "f", "given", "lib", "../lib:", "g"),
        ]
        assert not any(shell.act(f"run {command}") for command in ("cat ../.env", "rm -r ../lib/"))
        assert (
            shell.act("run echo 1 > ../lib/g; mkdir ../.pytest_cache; touch ../f") and shell.changes() == ""
        )
        assert "deleted ../f" in shell.act("run rm ../f; touch made").report
        applied = shell.apply()
    assert (applied.changed_files, applied.held_back) == (["made"], ["../f"])
    assert sh(desk.base / "main", "cat f lib/g lib/notes") == "1\n1\nCANARY\n"


@pytest.mark.parametrize("command", ["git checkout -q other", "git rebase -q other"])
def test_a_checkout_in_a_subfolder_never_gives_a_wrong_commit(union_desk, command):
    branches = "git checkout -qb other; echo 2 | tee f new; git rm -q lib/g; git add .; git commit -qm two"
    desk = within(union_desk, "main/app", f"{branches}; git checkout -q -; echo mine > lib/untracked")
    result = desk.shell(
        command, "echo 3 > f; git commit -qam three", check="git log | grep three && ls ../new"
    )
    assert (result.status, "outside the folder" in result.reason) == ("failed", True)
    assert "modified  ../f (outside the folder)" in (desk.out / "changes.diff").read_text()
    assert apply(desk.out, approver=YES)
    told = sh(
        desk.base / "main", "git show --format=%s --name-only; git --no-optional-locks status -s; cat f new"
    )
    assert told.split() == ["three", "app/f", "??", "lib/", "2", "2"]
    assert undo(desk.out).left_alone == {}
    assert sh(desk.base / "main", "git status --short; git log --format=%s") == "?? lib/untracked\nfirst\n"


def test_a_stash_that_is_taken_back_changes_nothing_around_a_subfolder(union_desk):
    desk = within(union_desk, "main/app", "echo mine > f")
    assert desk.shell("git stash -q; git stash pop -q; echo 2 > f; git commit -qm two f").solved
    assert sh(desk.base / "main", "git status --short; cat f") == " M f\nmine\n"


def test_a_submodule_moves_and_a_work_tree_is_added_whole(union_desk):
    desk = within(union_desk, "super", f"{LAYOUTS['super/sub']}; git commit -qm top")
    result = desk.shell("mkdir vendor; git mv sub vendor/sub; git commit -qm mv; git worktree add -q wt -b x")
    assert (result.status, result.details["held_back"]) == ("claimed", [])
    told = sh(
        desk.folder, "git -C vendor/sub log --format=%s; git -C wt branch --show-current; git status -s; ls"
    )
    assert told.split() == ["first", "x", "??", "wt/", "vendor", "wt"]
    before = desk.snapshot()
    torn = desk.shell("git -c protocol.file.allow=always submodule add -q $PWD/vendor/sub more")
    assert (torn.status, "--allow-git-setup" in torn.reason, desk.snapshot()) == ("failed", True, before)


@pytest.mark.parametrize(
    ("command", "told"),
    [
        ("git gc -q", []),
        (
            "git branch -qD wip",
            ["deletes the branch wip, which was at X", "leaves 1 commit on no branch or tag: X work"],
        ),
        ("git stash drop -q", ["drops the stash X (On base: mine)"]),
        (
            "echo 2 | tee f app/f; git commit -qam two; git tag v; git gc -q",
            ["moves the branch base from X to X", "adds the tag v at X", "commits X two: app/f, f"],
        ),
        (
            "rm -rf .git; git init -qb base",
            [
                *("deletes the branch base, which was at X", "deletes the branch wip, which was at X"),
                *(
                    "drops the stash X (On base: mine)",
                    "leaves 2 commits on no branch or tag: X work, X first",
                ),
            ],
        ),
    ],
)
def test_the_preview_says_what_becomes_of_branches_stashes_and_commits(desk, command, told):
    more = "git branch -m base; git checkout -qb wip; git commit -qm work --allow-empty; git checkout -q base"
    within(desk, "main", f"{more}; echo 5 > f; git stash -qm mine")
    with open_shell(desk.folder, approver=YES) as shell:
        assert shell.act(f"run {command}")
        assert (
            re.findall(r"(?m)^git +(\D.*)", re.sub(r"\b[0-9a-f]{7}\b", "X", shell.changes()))[
                -len(told) or 99 :
            ]
            == told
        )
        assert len(re.findall(r"(?m)^git ", shell.changes())) == len(told) + 1


def test_leaving_out_a_file_that_was_committed_is_warned_of(desk):
    within(desk, "main")
    reviewer = Reviewer(Decision(apply=True, leave_out=["lib/g"]), Decision())
    assert desk.shell("echo 2 | tee f lib/g; git commit -qam two", approver=reviewer).status == "declined"
    assert reviewer.proposals[1].warnings == ["a new commit still has the changes to lib/g"]


@pytest.mark.parametrize("place", ["main/app", "wt"])
def test_every_layer_shows_the_history(every_desk, place):
    desk = within(every_desk, place)
    assert desk.shell("git log --format=%s > log").solved
    assert (desk.folder / "log").read_text() == "first\n"


def test_no_other_repository_is_opened(union_desk, monkeypatch):
    desk = within(union_desk, "project")
    desk.write({".git": f"gitdir: {desk.base}/main/.git\n"})
    assert not desk.shell("git log").solved
    monkeypatch.setenv("HOME", str(desk.base / "main"))  # dotfiles
    desk.folder = desk.base / "main/app"
    assert not desk.shell("git log").solved


@pytest.mark.parametrize("place", ["main", "wt"])
def test_a_work_tree_that_the_sandbox_cannot_see_is_not_pruned(union_desk, place):
    desk = within(
        union_desk, place, "git worktree add -q --detach ../far; cd ../far; git commit -qm only --allow-empty"
    )
    assert desk.shell("git worktree prune; git -c gc.worktreePruneExpire=now gc -q --prune=now").solved
    forced = desk.shell('rm -r "$(git rev-parse --git-common-dir)/worktrees/far"')
    assert "that work tree is still there" in forced.reason
    assert sh(desk.base / "far", "git log -1 --format=%s; git status --short") == "only\n"


@pytest.mark.parametrize(
    ("setup", "command", "path"),
    [
        ("touch hook; ln -s ../../hook .git/hooks/pre-commit", "echo x > hook", "hook"),
        ("ln -s lib tools; ln -s ../../tools/new .git/hooks/pre-push", "echo x > lib/new", "lib/new"),
        ("ln -s lib tools; ln -s ../../tools/g .git/hooks/pre-push", "ln -sfn app tools", "tools"),
        ("rm -r .git/hooks; ln -s ../lib .git/hooks", "echo x > lib/pre-push", "lib/pre-push"),
        ("ln f .git/hooks/pre-commit", "echo x >> f", ".git/hooks/pre-commit"),
        ("git config include.path ../shared", "echo '[core] pager = x' > shared", "shared"),
        ("git config includeIf.onbranch:x.path ../shared", "echo x > shared", "shared"),
        (
            "git config include.path ../one; git config -f one include.path lib/two",
            "echo x > lib/two",
            "lib/two",
        ),
        ("git config filter.x.clean 'sh lib/g %f'", "echo x > lib/g", "lib/g"),
        ("git config core.hooksPath .husky/_", "mkdir .husky; echo x > .husky/pre-push", ".husky/pre-push"),
        ("git init -q lib; git -C lib config include.path ../h", "echo x > lib/h", "lib/h"),
    ],
)
def test_what_git_would_run_or_read_as_settings_is_held_back(union_desk, setup, command, path):
    desk = within(union_desk, "main", setup)
    before = desk.snapshot()
    result = desk.shell(command, "touch made")
    assert (path in result.details["held_back"], (desk.folder / "made").exists()) == (True, True)
    assert desk.snapshot().get(path) == before.get(path)
    assert apply(desk.out, approver=YES).changed_files == []
    assert path in apply(desk.out, approver=YES, git_setup=True).changed_files


def test_a_hook_outside_the_folder_is_held_back_and_the_check_is_judged_without_it(union_desk):
    desk = within(union_desk, "wt")
    hook = desk.base / "main/.git/hooks/pre-commit"
    result = desk.shell(f"echo true > {hook}", check=f"test -f {hook}")
    assert (result.status, result.details["held_back"]) == ("failed", ["../main/.git/hooks/pre-commit"])
    assert not hook.exists()


def test_a_folder_with_a_whole_repository_can_be_renamed(desk):
    sh(desk.folder, f"{MAIN}; echo true > .git/hooks/pre-commit")
    assert desk.shell("mv main other").details["held_back"] == []
    assert [path.name for path in desk.folder.iterdir()] == ["other"]


@pytest.mark.parametrize(
    ("theirs", "status"), [("git status", "applied"), ("git rm -q --cached f", "failed")]
)
def test_looking_at_a_repository_meanwhile_is_no_conflict(every_desk, theirs, status):
    desk = within(every_desk, "main")
    with open_shell(desk.folder, approver=YES) as shell:
        assert shell.act("run echo 2 > app/f; git commit -qam second")
        first = (desk.folder / ".git/index").read_bytes()
        sh(desk.folder, f"touch -d 2001-01-01 lib/g; {theirs}")
        assert (desk.folder / ".git/index").read_bytes() != first
        assert shell.apply().status == status


@pytest.mark.parametrize("options", ["", "--object-format=sha256"])
@pytest.mark.parametrize("version", [2, 4])
def test_an_index_s_digest_follows_what_is_staged_and_nothing_else(desk, options, version):
    def after(command):
        sh(desk.folder, command)
        return index_digest((desk.folder / ".git/index").read_bytes())

    desk.write({"x" * 200 + "/" + "y" * length: "1" for length in range(1, 10)} | {"z": "1", "later": ""})
    first = after(
        f"git init -q {options}; git add x* z; git add -N later; git update-index --index-version {version}"
    )
    assert after("touch -d 2001-01-01 x*/* z; git status") == first
    others = ["echo 2 > z; git add z", "git update-index --chmod=+x z", "git update-index --skip-worktree z"]
    assert len({"", first, *map(after, others)}) == 5


def test_ignored_caches_are_folded_but_nothing_else_hides_among_them(desk):
    within(
        desk, "main", "printf '%s\\n' build/ data/ '*.o' .env > .gitignore; mkdir data; echo mine > data/x"
    )
    work = (
        "mkdir -p build/a lib/__pycache__ secret; seq 50 | split -l1 - build/a/; echo 1 > lib/__pycache__/g.pyc; "
        "touch {1..9}.o; echo 2 > f; echo A=1 > .env; rm data/x; echo secret/ >> .gitignore; echo 3 > secret/y"
    )
    assert desk.shell(work).solved
    summary, diffs = (desk.out / "changes.diff").read_text().split("\n\n", 1)
    assert sorted(summary.splitlines()) == [
        *("added     .env", "added     secret/", "added     secret/y", "deleted   data/x"),
        *("ignored   9 files: 1.o, 2.o, 3.o and 6 more", "ignored   build/ (52 added)"),
        *("ignored   lib/__pycache__/ (2 added)", "modified  .gitignore", "modified  f"),
    ]
    assert "build" not in diffs.replace(" build/", "")
    assert len(list((desk.folder / "build/a").iterdir())) == 50
