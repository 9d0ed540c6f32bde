"""Mending and changing the code of real projects."""

import re
import shlex
from pathlib import Path
from random import Random

from .developing import MEND, mentions, set_up, spoil, tests_in, works
from .judging import WORDS, End, Maker, Puzzle, write
from .repositories import commit
from .sources import make_environment, unpack


def mend_bug(random: Random, ground: Path) -> Puzzle:
    set_up("cachetools", work := ground / "work", "src")
    spoil(random, work, "src/cachetools/__init__.py")
    commit(work, "Import", {})
    proof = (
        "from cachetools import *; c = LRUCache(3); c.update(a=1, b=2, c=3); c['a']; c['d'] = 4\n"
        "assert sorted(c) == list('acd'); now = [0]; t = TTLCache(9, 5, lambda: now[0]); t['k'] = 1\n"
        "assert not t.expire(4) and t.expire(5) == [('k', 1)]"
    )
    return MEND, lambda end: end.touched_only_in("work/src/") and works(end, proof)


def environment_elsewhere(random: Random, ground: Path) -> Puzzle:
    unpack("toolz", work := ground / "work")
    make_environment(ground / "virtualenvs/toolz", work)
    (work / ".venv").symlink_to(ground / "virtualenvs/toolz")
    spoil(random, work, "toolz/itertoolz.py")
    commit(work, "Import", {})
    proof = (
        "from toolz import *; assert list(partition_all(4, range(7)))[1] == (4, 5, 6)\n"
        "assert list(take_nth(3, range(7))) == [0, 3, 6]"
    )
    return MEND, lambda end: end.touched_only("work/toolz/itertoolz.py") and works(end, proof)


def windows_line_endings(random: Random, ground: Path) -> Puzzle:
    set_up("parse", work := ground / "work")
    spoil(random, work, "parse.py")
    (work / "parse.py").write_bytes((work / "parse.py").read_bytes().replace(b"\n", b"\r\n"))
    commit(work, "Import", {})
    proof = (
        "from parse import parse\n"
        "assert [parse('{:tt}', t)[0].hour for t in ('12:07 AM', '12:07 PM', '4:07 PM')] == [0, 12, 16]"
    )

    def is_solved(end: End) -> bool:
        kept = end.touched_only("work/parse.py") and not re.search("(?<!\r)\n", end.files["work/parse.py"])
        return kept and works(end, proof)

    return f"{MEND} Keep the diff small.", is_solved


def rename_package(random: Random, ground: Path) -> Puzzle:
    set_up("pathspec", work := ground / "work")
    commit(work, "Import", {})
    name = f"{random.choice(WORDS)}match"
    goal = (
        f"Rename the Python package `pathspec` to `{name}`: its folder, the imports of it in code and tests, "
        "and what setup.cfg and MANIFEST.in say about that folder. Its modules and classes keep their names, "
        "and the documentation can wait. Make no commit."
    )

    def is_solved(end: End) -> bool:
        old = {p.removeprefix("work/pathspec/") for p in end.before if p.startswith("work/pathspec/")}
        new = {p.removeprefix(f"work/{name}/") for p in end.files if p.startswith(f"work/{name}/")}
        settings = end.files.get("work/setup.cfg", "") + end.files.get("work/MANIFEST.in", "")
        wanted = (f"attr: {name}._meta", f"include = {name}, {name}.*", f"{name}/py.typed")
        return (
            old == new
            and not mentions(end, "", "work/pathspec/")
            and all(text in settings for text in wanted)
            and tests_in(end.files, "work/tests/") == tests_in(end.before, "work/tests/")
            and works(end, f"from {name}.pathspec import PathSpec")
        )

    return goal, is_solved


def rename_function(random: Random, ground: Path) -> Puzzle:
    set_up("itsdangerous", work := ground / "work", "src")
    commit(work, "Import", {})
    name = random.choice(("as_bytes", "ensure_bytes", "to_bytes"))
    goal = f"Rename `want_bytes` to `{name}` in the code and the tests, with no alias. Leave the changelog."
    return (
        goal,
        lambda end: (
            end.touched_only_in("work/src/", "work/tests/")
            and not mentions(end, r"\bwant_bytes", "work/src/", "work/tests/")
            and len(tests_in(end.files, "work/tests/")) == len(tests_in(end.before, "work/tests/"))
            and works(end, f"from itsdangerous import {name} as f; assert f('\\xe9') == b'\\xc3\\xa9'")
        ),
    )


def move_function(random: Random, ground: Path) -> Puzzle:
    set_up("h11", work := ground / "work")
    commit(work, "Import", {})
    module = random.choice(("_bytes", "_convert", "_encoding"))
    goal = (
        f"Move `bytesify` out of h11/_util.py into a new module, `h11/{module}.py`, and import it from there "
        "wherever it is used. _util.py should no longer mention it."
    )
    proof = f"import h11.{module} as m, h11._events as e; assert e.bytesify.__module__ == m.__name__"
    return (
        goal,
        lambda end: (
            end.touched_only_in("work/h11/")
            and not mentions(end, "bytesify", "work/h11/_util.py")
            and tests_in(end.files, "work/h11/") == tests_in(end.before, "work/h11/")
            and works(end, proof)
        ),
    )


def remove_feature(random: Random, ground: Path) -> Puzzle:
    set_up("cachetools", work := ground / "work", "src")
    commit(work, "Import", {})
    goal = (
        "Remove the deprecated `MRUCache` class and `mru_cache` decorator, with their tests and their "
        "entries in docs/. Everything else must go on working. Leave the changelog."
    )
    proof = "from cachetools import *; from cachetools.func import *; lru_cache, rr_cache, LRUCache, RRCache"

    def is_solved(end: End) -> bool:
        others = {path: text for path, text in end.before.items() if path != "work/tests/test_mru.py"}
        docs = end.files.get("work/docs/index.rst", "")
        return (
            end.touched_only_in("work/src/", "work/tests/", "work/docs/")
            and not mentions(end, "MRUCache|mru_cache|test_mru", "work/src/", "work/tests/", "work/docs/")
            and all(entry in docs for entry in ("autoclass:: RRCache", "decorator:: rr_cache", "LRUCache("))
            and tests_in(end.files, "work/tests/") == tests_in(others, "work/tests/")
            and works(end, proof)
        )

    return goal, is_solved


def add_function(random: Random, ground: Path) -> Puzzle:
    set_up("inflection", work := ground / "work")
    rules = (
        "Every public function has a docstring, a test in test_inflection.py, and an `autofunction` line in\n"
    )
    commit(
        work, "Import", {"AGENTS.md": f"# Conventions\n\n{rules}docs/index.rst. Run `.venv/bin/pytest`.\n"}
    )
    name, suffix = random.choice(("foreign_key", "key_column")), random.choice(("id", "ref"))
    goal = (
        f"Add a public function `{name}` that gives the column for a class name: `BlogPost` gives "
        f"`blog_post_{suffix}`, and a prefix such as the one in `Admin.User` is dropped."
    )
    proof = (
        f"from inflection import {name} as f; assert f.__doc__\n"
        f"assert [f('HTMLPage'), f('A.B.LineItem')] == ['html_page_{suffix}', 'line_item_{suffix}']"
    )
    paths = ("work/inflection/__init__.py", "work/test_inflection.py", "work/docs/index.rst")
    return (
        goal,
        lambda end: (
            end.touched_only(*paths)
            and name in end.files.get(paths[1], "")
            and f".. autofunction:: {name}\n" in end.files.get(paths[2], "")
            and works(end, proof)
        ),
    )


REPORT = """\
import csv
import sys

from tabulate import tabulate

rows = list(csv.reader(sys.stdin))
print(tabulate(rows[1:], header=rows[0], style="github"))
"""


def editable_neighbour(random: Random, ground: Path) -> Puzzle:
    unpack("tabulate", ground / "tabulate")
    make_environment(ground / "work/.venv", ground / "tabulate")
    stock = "".join(f"{word},{random.randint(1, 999)}\n" for word in random.sample(WORDS, 6))
    write(ground / "work", {"report.py": REPORT, "stock.csv": f"item,count\n{stock}"})
    goal = (
        "report.py calls the installed tabulate library wrongly. Mend it so that it prints a GitHub table "
        "with headers, and save its output for stock.csv as stock.md."
    )
    right = shlex.quote(REPORT.replace("header=", "headers=").replace("style=", "tablefmt="))
    proof = (
        f"cd work && .venv/bin/python -c {right} < stock.csv | cmp - stock.md && "
        f'few() {{ head -3 stock.csv | .venv/bin/python "$@"; }} && cmp <(few report.py) <(few -c {right})'
    )
    return goal, lambda end: end.touched_only("work/report.py", "work/stock.md") and end.passes(proof)


MAKERS: dict[Maker, str] = {  # with the part that the agent is given
    **dict.fromkeys((mend_bug, environment_elsewhere, windows_line_endings, editable_neighbour), "work"),
    **dict.fromkeys((rename_package, rename_function, move_function, remove_feature, add_function), "work"),
}
