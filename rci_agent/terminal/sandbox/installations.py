"""The parts of an installation that its programs need. Its settings, with their credentials, stay out."""

import os
import re
from contextlib import ExitStack, suppress
from pathlib import Path

from rci_agent.terminal.sandbox.sight import CREDENTIAL, MOST_ENTRIES, Sight, children, is_within

PROGRAM_FOLDERS = ("bin", "sbin", "shims", "condabin")
USUAL_PARTS = (*PROGRAM_FOLDERS, "lib", "lib32", "lib64", "libexec", "include", "share", "pyvenv.cfg")
# An installation that has the first path is of a kind that needs the others too.
KINDS = {
    "shims": ("version", "plugins", "pyenv.d", "rbenv.d", "nodenv.d"),
    "conda-meta": ("conda-meta", "ssl", "etc/profile.d", "x86_64-conda-linux-gnu", "aarch64-conda-linux-gnu"),
    "pkg/tool": ("pkg", "src", "api", "VERSION", "go.env"),
    "release": ("release", "conf", "jmods", "jre"),
    "bin/m2.conf": ("boot", "conf"),
    "Cellar": ("Cellar", "opt"),
    "tools/image": ("tools",),
}
# Version managers keep whole installations in these, so many levels down.
NESTED = {"versions": 1, "toolchains": 1, "envs": 1, "installs": 2}
# Software in /opt has no common layout, so there all is shown but these.
NOT_SOFTWARE = re.compile(r"\..*|etc|conf|config|var|run|logs?|tmp|home|backups?|private|keys|certs")
SHARED_FOLDERS = tuple(
    map(Path, ("/opt", "/tmp", "/var/tmp", "/var", "/run", "/srv", "/mnt", "/media", "/home"))
)
STORE = Path("/nix/store")


class Installations:
    def __init__(self, sight: Sight) -> None:
        self._sight = sight
        self._seen: set[Path] = set()
        self.prefixes: list[Path] = []  # the folders of those that were added

    def add_path_entry(self, entry: Path) -> None:
        """The programs in a folder of PATH, and what they need."""
        real = self._sight.lead_to(entry)
        if real in self._seen:
            return
        if real.name in PROGRAM_FOLDERS:
            self.add(real.parent)
        if not is_within(real, self._sight.shown):
            self.add(real)
            self._show_programs(real)
        self._seen.add(real)
        is_own = self._sight.is_given(real) or any((real.parent / kind).exists() for kind in KINDS)
        for program in children(real):
            if program.is_symlink():
                # Most lead to a neighbour or stay in the system. Following them all would slow every start.
                if "/" in os.readlink(program.path) and not _stays_in_usr(program.path, self._sight):  # noqa: PTH115
                    self.add_program(Path(program.path))
            elif not is_own and _is_program(Path(program.path)):
                self._add_interpreter(Path(program.path))

    def add_program(self, path: Path) -> None:
        """A program, the installation that it lies in, and the interpreter that its first line names."""
        real = self._sight.lead_to(path)
        if self._sight.is_given(real) or real in self._seen or not _is_program(real):
            return
        self._seen.add(real)
        if "node_modules" in real.parts:
            self._sight.show(Path(*real.parts[: real.parts.index("node_modules") + 1]))
        else:
            self.add(real.parent.parent if real.parent.name in PROGRAM_FOLDERS else real.parent)
        self._sight.show(real)
        self._add_interpreter(real)

    def add(self, prefix: Path, *, nested: bool = False) -> None:
        """The installation in this folder. A folder that many things share, such as the home, is none."""
        sight = self._sight
        prefix = sight.lead_to(prefix)
        if prefix in self._seen or sight.is_given(prefix):
            return
        if is_within(prefix, [STORE]):
            sight.show(STORE)
        elif prefix == sight.home / ".local":
            sight.show(prefix / "lib")  # of `pip install --user`. Its `share` is every program's data.
        elif prefix not in SHARED_FOLDERS and not is_within(sight.home, [prefix]):
            self._seen.add(prefix)
            self.prefixes.append(prefix)
            self._add_parts(prefix, nested)

    def _add_parts(self, prefix: Path, nested: bool) -> None:
        sight = self._sight
        names = {entry.name for entry in children(prefix)}
        kinds = [kind for kind in KINDS if kind.partition("/")[0] in names and (prefix / kind).exists()]
        parts = {*names.intersection(USUAL_PARTS), *(part for kind in kinds for part in KINDS[kind])}
        if not (kinds or names & {"lib", "libexec", "pyvenv.cfg"}):  # only a collection of programs
            parts = parts - {*PROGRAM_FOLDERS} if "bin" in names else set()
            for name in names.intersection(PROGRAM_FOLDERS):
                self._show_programs(sight.lead_to(prefix / name))
        if is_within(prefix, [Path("/opt")]) and not kinds and not is_within(sight.folder, [prefix]):
            parts |= {name for name in names - NESTED.keys() if not NOT_SOFTWARE.fullmatch(name)}
        if nested and names <= parts:
            parts = {""}  # one mount is quicker than several
        if nested and "bin" not in names:
            self._show_programs(prefix)
        for part in parts:
            self._show_part(prefix / part, searched=not nested)
        if parts and not nested:
            sight.cover_credentials(prefix, 1)
        if "conda-meta" in kinds:  # its commands, with the addresses of private channels, and its variables
            sight.covered |= {
                path for n in ("history", "state") if (path := prefix / "conda-meta" / n).exists()
            }
        elif "shims" in kinds or nested:
            for name in names & NESTED.keys():
                self.add_all(prefix / name, NESTED[name])
        if "pyvenv.cfg" in names and (prefix / "bin/python").is_symlink():
            self.add_program(prefix / "bin/python")

    def add_all(self, folder: Path, levels: int = 1) -> None:
        for entry in children(folder):
            if entry.is_dir() and not entry.name.startswith("."):
                if levels > 1:
                    self.add_all(Path(entry.path), levels - 1)
                else:
                    self.add(Path(entry.path), nested=True)

    def _show_part(self, part: Path, searched: bool) -> None:
        sight = self._sight
        real = sight.lead_to(part)
        if not is_within(real, [part.parent]) and real.name != part.name:
            return  # a link to something else, such as the home folder
        sight.show(real)
        if searched and part.name != "include" and not sight.is_given(real):
            sight.cover_credentials(real, 1 if part.name.startswith("lib") else 2)

    def _show_programs(self, folder: Path) -> None:
        """Whatever else lies beside them, such as notes or a token, stays out."""
        sight = self._sight
        paths = [] if sight.is_given(folder) else [Path(entry.path) for entry in children(folder)]
        links = {path: str(path.readlink()) for path in paths if path.is_symlink()}
        programs = {path for path in paths if path not in links and _is_program(path)}
        is_whole = (
            folder.name in PROGRAM_FOLDERS and 0 < len(paths) == len(programs) + len(links) < MOST_ENTRIES
        )
        sight.shown |= {folder} if is_whole else programs
        sight.links |= links

    def _add_interpreter(self, program: Path) -> None:
        with suppress(OSError):
            if interpreter := interpreter_of(program):
                self.add_program(interpreter)


def interpreter_of(program: Path) -> Path | None:
    with program.open("rb") as file:
        named = re.match(rb"#! *(/[^\s\0]+)", file.read(500))
    return Path(os.fsdecode(named[1])) if named else None


def _stays_in_usr(link: str, sight: Sight) -> bool:
    """The kernel follows a link ten times as fast as we can."""
    with suppress(OSError), ExitStack() as closing:
        closing.callback(os.close, opened := os.open(link, os.O_PATH))
        ends = (link, os.readlink(f"/proc/self/fd/{opened}"))  # noqa: PTH115
        return all(end.startswith("/usr/") for end in ends) and not sight.home_in_system
    return False


def _is_program(path: Path) -> bool:
    is_named = "." in path.name and (path.name.startswith(".") or CREDENTIAL.fullmatch(path.name))
    return not is_named and os.access(path, os.X_OK) and path.is_file()
