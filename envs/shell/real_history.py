"""Work with git in real projects."""

from pathlib import Path
from random import Random

from .developing import MEND, set_up, spoil, works
from .judging import WORDS, Maker, Puzzle, sentence, write
from .repositories import commit, git, prints
from .sources import make_environment, unpack


def make_release(random: Random, ground: Path) -> Puzzle:
    set_up("sqlparse", work := ground / "work")
    steps = (
        "# Releasing\n\n1. Set `__version__`.\n2. In CHANGELOG, turn the heading `Development Version` into "
        "`Release X (DATE)`, underlined like the others.\n3. Commit just those two files as `Release X`.\n"
        "4. Give that commit the annotated tag `vX`.\n"
    )
    log = (work / "CHANGELOG").read_text(encoding="utf-8")
    news = f"* Faster {random.choice(WORDS)} tokens.\n\n\n"
    base = commit(
        work, "Import", {"AGENTS.md": steps, "CHANGELOG": f"Development Version\n{'-' * 19}\n\n{news}{log}"}
    )
    write(work, {"TODO": sentence(random)})
    version, date = f"0.{random.randint(6, 9)}.0", f"Mar {random.randint(10, 28)}, 2025"
    heading = f"Release {version} ({date})"
    changed = {
        "work/CHANGELOG": f"{heading}\n{'-' * len(heading)}\n\n{news}{log}",
        "work/sqlparse/__init__.py": (work / "sqlparse/__init__.py").read_text().replace("0.5.1", version),
    }
    outputs = {
        f"git -C work log -1 --format=%P/%s v{version}": f"{base}/Release {version}",
        "git -C work describe --exact-match": f"v{version}",
        "git -C work status --porcelain": " M TODO",
    }
    return (
        f"Make release `{version}`, dated `{date}`.",
        lambda end: end.only(changed) and prints(end, outputs),
    )


def worktree(random: Random, ground: Path) -> Puzzle:
    unpack("tabulate", main := ground / "main")
    spoil(random, main, "tabulate/__init__.py")
    base = commit(main, "Import", {})
    git(main, "worktree", "add", "-q", "-b", "alignment", str(work := ground / "work"))
    make_environment(work / ".venv", work)
    message = f"Mend the {random.choice(WORDS)} alignment"
    outputs = {
        "git -C main rev-parse main": base,
        "git -C main log -1 --format=%P/%s alignment": f"{base}/{message}",
        "git -C main status --porcelain; git -C work status --porcelain": "",
    }
    goal = f"{MEND} Commit the fix on this branch with the message `{message}`."
    return goal, lambda end: end.touched_only_in("work/tabulate/") and prints(end, outputs) and works(end)


def subfolder(random: Random, ground: Path) -> Puzzle:
    set_up("schedule", work := ground / "repository/libs/schedule")
    unpack("inflection", ground / "repository/libs/inflection")
    spoil(random, work, "schedule/__init__.py")
    base = commit(ground / "repository", "Import", {"notes.md": "one\n"})
    write(ground / "repository", {"notes.md": sentence(random)})
    message = f"Mend {random.choice(WORDS)} tags"
    outputs = {
        "git -C repository log -1 --format=%P/%s": f"{base}/{message}",
        "git -C repository diff --name-only HEAD~ HEAD": "libs/schedule/schedule/__init__.py",
        "git -C repository status --porcelain": " M notes.md",
    }
    return (
        f"{MEND} Commit that fix alone, with the message `{message}`.",
        lambda end: (
            end.touched_only("repository/libs/schedule/schedule/__init__.py")
            and prints(end, outputs)
            and works(end, folder="repository/libs/schedule")
        ),
    )


def revert_culprit(random: Random, ground: Path) -> Puzzle:
    set_up("inflection", work := ground / "work")
    code, head = work / "inflection/__init__.py", commit(work, "Import", {})
    culprit = random.randint(2, 9)
    for index, word in enumerate(random.sample(WORDS, 12)):
        if index == culprit:
            spoil(random, work, "inflection/__init__.py")
        else:
            code.write_bytes(f"# Reviewed for {word}.\n".encode() + code.read_bytes())
        head = commit(work, f"Tidy up after {word}", {})
        if index == culprit:
            subject = f"Tidy up after {word}"
    goal = "One of the last twelve commits broke the tests. Undo it with `git revert`, and keep the others."
    outputs = {
        "git -C work log -1 --format=%P/%s": f'{head}/Revert "{subject}"',
        "git -C work status --porcelain": "",
    }
    return (
        goal,
        lambda end: end.touched_only("work/inflection/__init__.py") and prints(end, outputs) and works(end),
    )


MAKERS: dict[Maker, str] = {  # with the part that the agent is given
    **dict.fromkeys((make_release, revert_culprit, worktree), "work"),
    subfolder: "repository/libs/schedule",
}
