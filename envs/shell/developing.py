"""What the tasks on real projects share: a project that is ready to work on, seeded bugs, and judges.

Each of their makers fills a folder that stands for the user's disk, and the agent is given one part of that.
"""

import re
import shlex
from pathlib import Path
from random import Random

from .judging import End
from .sources import make_environment, unpack

LRU_UPDATE = "def __update(self, key):\n        try:\n            self.__order."
# For each file, the right text and what may replace it.
FAULTS = {
    "src/cachetools/__init__.py": (
        (f"{LRU_UPDATE}move_to_end(key)\n", f"{LRU_UPDATE}setdefault(key)\n"),
        ("is not root and not (time < curr.expires)", "is not root and time > curr.expires"),
    ),
    "toolz/itertoolz.py": (
        ("prev[:len(seq) % n]", "prev[:len(seq) // n]"),
        ("seq, 0, None, n)", "seq, 1, None, n)"),
    ),
    "parse.py": (("H -= 12", "H += 0"), ("H += 12", "H += 11")),
    "tabulate/__init__.py": (
        ("return len(string) - pos - 1", "return pos - 1"),
        ('^%ds}" % width', '^%ds}" % (width + 1)'),
    ),
    "schedule/__init__.py": (
        ("if tag not in job.tags)", "if tag in job.tags)"),
        ("if tag in job.tags]", "if job.tags]"),
    ),
    "inflection/__init__.py": (("(11, 12, 13)", "(11, 12)"), ("abs(int(number))", "int(number)")),
}
MEND = "Some tests fail. Mend the cause in the code, and leave the tests as they are."


def set_up(name: str, folder: Path, code: str = "") -> None:
    unpack(name, folder)
    make_environment(folder / ".venv", folder / code)


def spoil(random: Random, folder: Path, path: str) -> None:
    right, wrong = random.choice(FAULTS[path])
    text = (folder / path).read_text(encoding="utf-8")
    assert text.count(right) == 1, right
    (folder / path).write_text(text.replace(right, wrong), encoding="utf-8")


def works(end: End, proof: str = "pass", folder: str = "work", env: str = ".venv") -> bool:
    """The project's own tests pass, and so do assertions that the agent has not seen."""
    python = f"{env}/bin/python"
    return end.passes(f"cd {folder} && {python} -m pytest -qx && {python} -c {shlex.quote(proof)}")


def mentions(end: End, pattern: str, *folders: str) -> list[str]:
    return [p for p, text in end.files.items() if p.startswith(folders) and re.search(pattern, p + text)]


def tests_in(files: dict[str, str], folder: str) -> list[str]:
    texts = (text for path, text in files.items() if path.startswith(folder))
    return sorted(name for text in texts for name in re.findall(r"def (test_\w+)", text))
