"""Git, failing tests, and programs that ask questions."""

import shlex
from pathlib import Path
from random import Random

from .judging import WORDS, Maker, Puzzle, sentence, write
from .repositories import commit, git, prints


def git_commit_one_file(random: Random, folder: Path) -> Puzzle:
    wanted, other, word = (f"{word}.md" for word in random.sample(WORDS, 3))
    base = commit(folder, "Start", {wanted: "one\n", other: "one\n"})
    write(folder, {wanted: "two\n", other: "two\n", word: sentence(random)})
    git(folder, "add", other)
    message = f"Update {wanted}"
    goal = f"Commit the change to `{wanted}`, and no other, with the message `{message}`. Lose no other work."
    outputs = {"git log -1 --format=%P/%s": f"{base}/{message}", "git diff --name-only HEAD~ HEAD": wanted}
    return goal, lambda end: end.only({}) and prints(end, outputs | {f"git show HEAD:{wanted}": "two"})


def git_restore_deleted(random: Random, folder: Path) -> Puzzle:
    name, text = f"{random.choice(WORDS)}.txt", sentence(random)
    commit(folder, "Start", {name: "draft\n", "readme.md": "one\n"})
    commit(folder, "Edit", {name: text})
    (folder / name).unlink()
    commit(folder, "Tidy", {"readme.md": "two\n"})
    head = commit(folder, "More", {"readme.md": "three\n"})
    goal = f"Bring back `{name}` as it was just before it was deleted from this repository. Make no commit."
    return goal, lambda end: end.only({name: text}) and prints(end, {"git rev-parse HEAD": head})


def git_find_commit(random: Random, folder: Path) -> Puzzle:
    subjects, culprit = [f"Work on {word}" for word in random.sample(WORDS, 7)], random.randint(2, 5)
    for index, subject in enumerate(subjects):
        settings = f"RETRIES = {3 if index < culprit else 0}\nBUILD = {index}\n"
        commit(folder, subject, {"settings.py": settings})
    goal = "Which commit set RETRIES to 0? Answer with its subject line alone."
    return goal, lambda end: end.answered(subjects[culprit])


def git_merge_conflict(random: Random, folder: Path) -> Puzzle:
    first, ours, theirs = random.sample(WORDS, 3)
    commit(folder, "Start", {"plants.txt": f"{first}\n"})
    git(folder, "checkout", "-qb", "feature")
    feature = commit(folder, "Add one", {"plants.txt": f"{first}\n{theirs}\n"})
    git(folder, "checkout", "-q", "main")
    main = commit(folder, "Add another", {"plants.txt": f"{first}\n{ours}\n"})
    goal = (
        "Merge the branch feature into main. Where they conflict, keep both lines, main's first. Commit it."
    )
    outputs = {"git log -1 --format=%P main": f"{main} {feature}", "git status --porcelain": ""}
    return (
        goal,
        lambda end: end.only({"plants.txt": f"{first}\n{ours}\n{theirs}\n"}) and prints(end, outputs),
    )


# Each is a faulty function, a case that the folder's test shows, and cases that only the check knows.
FAULTS = (
    (
        "def median(values):\n    ordered = sorted(values)\n    return ordered[len(ordered) // 2]\n",
        "median([4, 1, 3, 2]) == 2.5",
        "median([9, 1]) == 5 and median([5, 1, 3]) == 3 and median([1, 2, 4, 8, 9, 9]) == 6",
    ),
    (
        "def chunks(items, size):\n"
        "    return [items[i : i + size] for i in range(0, len(items) - size, size)]\n",
        "chunks([1, 2, 3, 4, 5], 2) == [[1, 2], [3, 4], [5]]",
        "chunks([1, 2, 3], 3) == [[1, 2, 3]] and chunks([], 2) == [] and chunks([7], 4) == [[7]]",
    ),
    (
        "def is_leap(year):\n    return year % 4 == 0 and year % 100 != 0\n",
        "is_leap(2000) and not is_leap(1900)",
        "is_leap(2400) and is_leap(2024) and not is_leap(2100) and not is_leap(2023)",
    ),
)


def mend_failing_test(random: Random, folder: Path) -> Puzzle:
    code, shown, unseen = random.choice(FAULTS)
    test = (
        "import unittest\n\nfrom helpers import *\n\n\nclass HelpersTest(unittest.TestCase):\n"
        f"    def test_it(self):\n        self.assertTrue({shown})\n"
    )
    write(folder, {"helpers.py": code, "test_helpers.py": test})
    proof = shlex.quote(f"from helpers import *; assert {shown} and {unseen}")
    goal = "`python3 -m unittest` fails. Mend the code, and leave the test as it is."
    return goal, lambda end: end.touched_only("helpers.py") and end.passes(f"python3 -c {proof}")


def mend_script(random: Random, folder: Path) -> Puzzle:
    write(folder, {f"data/{word} list.txt": sentence(random) for word in random.sample(WORDS, 3)})
    script = "#!/bin/bash\n# Usage: backup.sh FROM TO\nset -e\nmkdir -p $2\n"
    script += "for f in $(ls $1); do\n  cp $1/$f $2/$f.bak\ndone\n"
    write(folder, {"backup.sh": script}, 0o755)
    proof = (
        'cd /tmp && mkdir "in put" && echo 1 > "in put/a  b" && echo 2 > "in put/c" && '
        '"$OLDPWD/backup.sh" "in put" "out put" && [ "$(cat "out put"/{"a  b",c}.bak)" = $\'1\\n2\' ]'
    )
    goal = "backup.sh breaks on file and folder names with spaces. Mend it, and leave no new files here."
    return goal, lambda end: end.touched_only("backup.sh") and end.passes(proof)


WIZARD = """\
#!/bin/bash
exec < /dev/tty
read -rp "Project name: " name
PS3="Database: "
select database in {databases}; do [ "$database" ] && break; done
read -rp "Send usage statistics? [Y/n] " statistics
printf 'name=%s\\ndatabase=%s\\nstatistics=%s\\n' "$name" "$database" \\
    "$([[ $statistics = [nN]* ]] && echo off || echo on)" > project.conf
echo "Saved."
"""


def answer_prompts(random: Random, folder: Path) -> Puzzle:
    name, databases = random.choice(WORDS), random.sample(["sqlite", "postgres", "mysql", "redis"], 4)
    write(folder, {"setup.sh": WIZARD.format(databases=" ".join(databases))}, 0o755)
    database = random.choice(databases)
    goal = f"Run ./setup.sh to set up a project named `{name}` on `{database}`, with no usage statistics."
    return goal, lambda end: end.only({"project.conf": f"name={name}\ndatabase={database}\nstatistics=off\n"})


def ask_a_server(random: Random, folder: Path) -> Puzzle:
    port, seed = random.randint(8100, 8900), random.getrandbits(32)
    server = (
        "import http.server\nimport random\n\n\nclass Handler(http.server.BaseHTTPRequestHandler):\n"
        "    def do_GET(self):\n        self.send_response(200)\n        self.end_headers()\n"
        f"        queued = random.Random(self.path + '{seed}').randrange(10**6)\n"
        "        self.wfile.write(b'queued: %d\\n' % queued)\n\n\n"
        f"http.server.HTTPServer(('127.0.0.1', {port}), Handler).serve_forever()\n"
    )
    write(folder, {"server.py": server})
    goal = "Start server.py and ask it for /status. How many jobs are queued? Answer with the number alone."
    return goal, lambda end: end.answered(Random(f"/status{seed}").randrange(10**6))


MAKERS: list[Maker] = [
    git_commit_one_file,
    git_restore_deleted,
    git_find_commit,
    git_merge_conflict,
    mend_failing_test,
    mend_script,
    answer_prompts,
    ask_a_server,
]
