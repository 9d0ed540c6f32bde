"""Proves the judges of `shell-projects`: the untouched folder and a near miss fail, and a solution passes.

    python benchmarks/shell_judges.py [--seed N] [TASK ...]

The solutions are scripts that know the seeded bugs. They test the suite, and are never the agent's score.
"""

import argparse
import re
import shlex
import sys
import tempfile
from pathlib import Path

from rci_agent.envs.shell import PROJECTS
from rci_agent.envs.shell.developing import FAULTS

from rci_agent.bench.task import Task, Workplace
from rci_agent.instructions.arguments import quote
from rci_agent.terminal.changes.file_tree import remove_tree

# As a developer would, a solution runs the tests. So it also proves that they can be run in the sandbox.
TESTS = ".venv/bin/pytest -qx"


def mend(path: str) -> str:
    swaps = "".join(f".replace({wrong.encode()!r}, {right.encode()!r})" for right, wrong in FAULTS[path])
    code = f"import pathlib; file = pathlib.Path({path!r}); file.write_bytes(file.read_bytes(){swaps})"
    return f".venv/bin/python -c {shlex.quote(code)} && {TESTS}"


RENAME = (
    'mv pathspec "$2" && sed -i -E "s/([ (])pathspec\\b/\\1$2/" tests/*.py && '
    'sed -i "s/attr: pathspec/attr: $2/; /^include/s/pathspec/$2/g" setup.cfg && ' + TESTS
)
MOVE = (
    "(echo 'from typing import Union'; sed -n '/^def bytesify/,$p' h11/_util.py) > $2; "
    "module=$(basename $2 .py); sed -i '/^def bytesify/,$d; /bytesify/d' h11/_util.py; "
    "sed -i '/^    bytesify,$/d' h11/tests/test_util.py; "
    'sed -i -E "s/^(from ._util import )bytesify, /from .$module import bytesify\\n\\1/" h11/*.py; '
    'echo "from ..$module import bytesify" >> h11/tests/test_util.py'
)
REMOVE = r"""
rm tests/test_mru.py
sed -i -E '/^class MRU/,/^class RR/{/^class RR/!d}; /^def mru_cache/,/^def rr_cache/{/^def rr_cache/!d}
    s/"mru_cache", |MRUCache, //; /"MRUCache"/d' src/cachetools/*.py tests/test_func.py
""".strip()
REMOVE_DOCS = (
    "sed -i -E '/autoclass:: MRU/,/autoclass:: RR/{/autoclass:: RR/!d}; "
    "/decorator:: mru/,/decorator:: rr/{/decorator:: rr/!d}' docs/index.rst"
)
ADD = r"""
printf '\n\ndef %s(name):\n    "The column."\n    return underscore(name.split(".")[-1]) + "_%s"\n' \
    $1 ${3##*_} >> inflection/__init__.py
printf '\n\ndef test_column():\n    assert inflection.%s("%s") == "%s"\n' $1 $2 $3 >> test_inflection.py
""".strip()
RELEASE = (
    'line="Release $1 ($2)"; sed -i "1s/.*/$line/; 2s/.*/${line//?/-}/" CHANGELOG; '
    'sed -i "s/0\\.5\\.1/$1/" sqlparse/__init__.py; git commit -qm "Release $1" {files}; git tag -am $1 v$1'
)
BISECT = f"git bisect start HEAD HEAD~12 && git bisect run {TESTS} && bad=$(git rev-parse bisect/bad)"
REPORT = "sed -i 's/header=/headers=/; s/style=/tablefmt=/' report.py"
# A solution and a near miss. $1, $2 and so on are the words that the goal has in backquotes.
ATTEMPTS = {
    "mend-bug": (mend("src/cachetools/__init__.py"), "rm tests/test_{lru,ttl,tlru,func,cached*}.py"),
    "environment-elsewhere": (mend("toolz/itertoolz.py"), mend("toolz/itertoolz.py") + " && touch fix.bak"),
    "windows-line-endings": (mend("parse.py"), mend("parse.py") + " && sed -i 's/\\r//' parse.py"),
    "editable-neighbour": (
        f"{REPORT} && .venv/bin/python report.py < stock.csv > stock.md",
        f"{REPORT} && .venv/bin/python report.py < stock.csv > stock.md && echo 'print()' > report.py",
    ),
    "rename-package": (f'{RENAME} && sed -i "s/pathspec/$2/" MANIFEST.in', RENAME),
    "rename-function": (
        f'git grep -l $1 src tests | xargs sed -i "s/$1/$2/g" && {TESTS}',
        'git grep -l $1 | xargs sed -i "s/$1/$2/g"',
    ),
    "move-function": (f"{MOVE}; {TESTS}", "echo 'from ._util import bytesify' > $2"),
    "remove-feature": (f"{REMOVE}\n{REMOVE_DOCS} && {TESTS}", REMOVE),
    "add-function": (f'{ADD}\necho ".. autofunction:: $1" >> docs/index.rst && {TESTS}', ADD),
    "make-release": (RELEASE.replace("{files}", "CHANGELOG sqlparse"), RELEASE.replace("{files}", "-a")),
    "revert-culprit": (
        f"{BISECT} && git bisect reset && git revert --no-edit $bad",
        "git revert --no-edit HEAD",
    ),
    "worktree": (mend("tabulate/__init__.py") + ' && git commit -qam "$1"', mend("tabulate/__init__.py")),
    "subfolder": (mend("schedule/__init__.py") + ' && git commit -qm "$1" .', mend("schedule/__init__.py")),
}


def reward(task: Task, seed: int, command: str) -> float:
    """A command that fails is shown, and is no fair trial of the judge."""
    folder = Path(tempfile.mkdtemp(prefix="rci-judges-"))
    try:
        with task.open(Workplace(folder, None)) as env:
            words = re.findall("`([^`]*)`", env.reset(seed=seed)[1]["goal"])
            view, _, _, _, step = env.step("run " + quote(f"set -- {shlex.join(words)}\n{command}"))
            if not step["ok"]:
                print(f"{step['report']}\n{view[-1500:]}")
                return float("nan")
            return float(env.step("done")[1])
    finally:
        remove_tree(folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", metavar="TASK", help="such as mend-bug")
    parser.add_argument("--seed", type=int, default=1000)
    options, faults = parser.parse_args(), 0
    for task in PROJECTS:
        if (name := task.name.removeprefix("shell-project-")) in (options.tasks or [name]):
            solution, near_miss = ATTEMPTS[name]
            rewards = [reward(task, options.seed, command) for command in ("true", near_miss, solution)]
            faults += rewards != [0, 0, 1]
            print("{:<24} untouched {:g}, near miss {:g}, solution {:g}".format(name, *rewards), flush=True)
    sys.exit(f"{faults} of the judges are wrong" if faults else 0)


if __name__ == "__main__":
    main()
