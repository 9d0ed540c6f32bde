"""What a project's virtual environments point to: an interpreter, and editable installs.

A project's files may come from a stranger, so they can name only Python and Python code.
"""

import ast
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from rci_agent.terminal.sandbox.installations import Installations
from rci_agent.terminal.sandbox.sight import Sight, children, follow, is_within

USUAL_NAMES = (".venv", "venv", "env", ".env")
MOST_FOLDERS = 100
INTERPRETER = re.compile(r"(python|pypy|graalpy)[\d.t]*")
CODE = re.compile(r".*\.(py|pyi|so|egg-info|dist-info)")


def environments_in(folder: Path) -> list[Path]:
    """Those in the folder and one level down. A large folder is not searched to its end."""
    below = [Path(entry.path) for entry in children(folder, 1_000) if entry.is_dir()][:MOST_FOLDERS]
    candidates = [f"{place}/{name}" for place in (folder, *below) for name in USUAL_NAMES]
    candidates += map(str, below)
    candidates += [entry.path for tool in (".tox", ".nox") for entry in children(folder / tool, MOST_FOLDERS)]
    return [Path(path) for path in dict.fromkeys(candidates) if os.access(f"{path}/pyvenv.cfg", os.R_OK)]


def add_python(folder: Path, others: Sequence[Path], sight: Sight, installations: Installations) -> None:
    """For the environments in the folder, and for any that are among `others`."""
    prefixes = [*environments_in(folder), *others]
    for prefix in dict.fromkeys([*prefixes, *installations.prefixes]):
        if os.access(prefix / "pyvenv.cfg", os.R_OK):
            _add_environment(prefix, installations)
        for library in children(prefix / "lib"):
            if INTERPRETER.fullmatch(library.name):
                for path in _pointed_to(Path(library.path, "site-packages")):
                    _show_code(path, sight)
    if more := os.environ.get("PYTHONPATH"):
        sight.variables["PYTHONPATH"] = more
        for entry in more.split(":"):
            _show_code(folder / entry, sight)


def _add_environment(env: Path, installations: Installations) -> None:
    installations.add(env)
    # An environment that holds a copy of the interpreter still needs the library beside the original.
    homes = re.findall(r"(?m)^home *= *(/.*?) *$", _text(env / "pyvenv.cfg"))
    for python in (
        env / "bin/python",
        *(Path(home, name) for home in homes for name in ("python3", "python")),
    ):
        if INTERPRETER.fullmatch(follow(python)[0].name):
            installations.add_program(python)


def _pointed_to(packages: Path) -> Iterator[Path]:
    for entry in children(packages):
        if entry.name.endswith(".pth"):
            lines = _text(Path(entry.path)).splitlines()
            yield from (packages / line.rstrip() for line in lines if line.startswith(("/", "../")))
        elif entry.name.startswith("__editable__") and entry.name.endswith("_finder.py"):  # of setuptools
            for mapping in re.findall(r"(?m)^MAPPING\b[^=]*= *(\{.*\})$", _text(Path(entry.path))):
                with suppress(ValueError, SyntaxError, AttributeError, TypeError):
                    for place in ast.literal_eval(mapping).values():
                        yield from (packages / place, packages / f"{place}.py")


def _show_code(path: Path, sight: Sight) -> None:
    """Of another project, that is its modules and packages, and not its settings or data."""
    real = sight.lead_to(path)
    if sight.is_given(real) or is_within(sight.home, [real]):
        return
    if real.name == "site-packages":
        sight.show(real)
        return
    for part in [real] if _is_code(real) else [Path(entry.path) for entry in children(real)]:
        if _is_code(part):
            sight.show(part)
            sight.cover_credentials(part, 3)
        elif part.name.isidentifier() and not part.is_symlink() and real.name == "src":  # a namespace package
            _show_code(part, sight)


def _is_code(path: Path) -> bool:
    is_package = os.access(path / "__init__.py", os.F_OK)
    return (is_package or bool(CODE.fullmatch(path.name))) and not os.path.islink(path)  # noqa: PTH114


def _text(path: Path) -> str:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return os.fsdecode(file.read(100_000)).replace("\0", "")
    return ""
