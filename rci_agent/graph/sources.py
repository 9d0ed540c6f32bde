"""Which files a node's result rests on, so that a resumed run can tell when one has changed."""

import glob
import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

MOST_FILES = 20_000
MOST_READ = 50_000_000  # bytes in all; beyond that, a file is known by its size and time
PROGRAM_BYTES = 100_000

_PROGRAM = re.compile(r"\.(py|sh|bash|awk|js|mjs|pl|rb|sql|mk)$|Makefile$")
_WORD = re.compile(r"""'([^'\n]+)'|"([^"\n]+)"|([^\s'"`;|&<>()=,{}$]+)""")
# A bare `ls` names no file, but its output is all of their names.
_LISTING = r"\bls(?:\s+-\w+)*\s*"


def named_by(commands: Sequence[str], folder: Path) -> list[str]:
    """Patterns for the paths in a folder that commands name, or that a program does which they name."""
    words = set(_words("\n".join(commands)))
    if re.search(rf"{_LISTING}(?:[|>)`]|\Z)", "\n".join(commands)):
        words.add("*")
    for name in filter(_PROGRAM.search, list(words)):
        with suppress(OSError, ValueError):
            if (path := (folder / name).resolve()).is_relative_to(folder) and path.is_file():
                with path.open(encoding="utf-8", errors="replace") as file:
                    words |= set(_words(file.read(PROGRAM_BYTES))) - {"*", "."}  # there, `*` multiplies
    patterns = set()
    for word in words:
        if (path := Path(os.path.normpath(folder / word))).is_relative_to(folder):
            if os.path.lexists(path):
                patterns.add(glob.escape(str(path)))
            elif re.fullmatch(r"[\w./ -]*\*[\w./*? -]*", within := str(path.relative_to(folder))):
                patterns.add(f"{glob.escape(str(folder))}/{within}")
    return sorted(patterns)


def _words(text: str) -> Iterator[str]:
    for found in _WORD.finditer(text):
        yield found[found.lastindex or 0]
        if found.lastindex != 3:  # quotes may hold a whole program
            yield from (word for word in _words(found[0][1:-1]) if word not in ("*", "."))


def state_of(patterns: Iterable[str]) -> dict[str, str]:
    """Each file that the patterns match, or that a matched folder holds, with a digest of it."""
    paths = (file for pattern in patterns for path in glob.iglob(pattern) for file in files_at(path))  # noqa: PTH207
    state, room = {}, MOST_READ
    for path in sorted(set(islice(paths, MOST_FILES))):
        with suppress(OSError):
            found = Path(path).stat()
            state[path] = f"{found.st_size}:{found.st_mtime_ns}"
            if found.st_size <= room:
                room -= found.st_size
                state[path] += f":{hashlib.sha256(Path(path).read_bytes()).hexdigest()[:32]}"
    return state


def differing(before: dict[str, str], now: dict[str, str]) -> list[str]:
    """The paths that are new, gone or changed. One that was only touched is the same."""

    def same(one: list[str], other: list[str]) -> bool:
        return one[2] == other[2] if len(one) == len(other) == 3 else one[:2] == other[:2]

    paths = before.keys() | now.keys()
    return sorted(p for p in paths if not same(before.get(p, "").split(":"), now.get(p, "").split(":")))


def files_at(path: str) -> Iterator[str]:
    """The file itself, or those under a folder, less its hidden folders and caches."""
    if os.path.isfile(path):  # noqa: PTH113 - Path's own raises on a name that is too long
        yield path
    for parent, folders, names in os.walk(path):
        folders[:] = sorted(n for n in folders if not n.startswith((".", "__pycache__", "node_modules")))
        yield from (str(file) for name in sorted(names) if (file := Path(parent, name)).is_file())
