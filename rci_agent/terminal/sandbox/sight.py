"""What a sandbox sees of the machine besides its folder: read-only paths, less the credentials in them."""

import os
import re
import stat
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path

SYSTEM_FOLDERS = tuple(map(Path, ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64")))
# The sandbox has its own, or must not have the machine's.
KERNEL_FOLDERS = tuple(map(Path, ("/proc", "/dev", "/sys")))
CREDENTIAL = re.compile(
    r"\.(ssh|aws|azure|gnupg|kube|docker|config|git|password-store|envrc|\w*_history)|\.env([.-].*)?"
    r"|\.?(netrc|npmrc|yarnrc|pypirc|condarc|mambarc|gemrc|pgpass|bashrc|zshrc|profile|git-credentials)(\.\w+)?"
    r"|pip\.(conf|ini)|uv\.toml|settings(-security)?\.xml|gradle\.properties|auth\.(json|toml)|keyrings"
    r"|id_(rsa|dsa|ecdsa|ed25519)\w*|.*\.(env|key|token|p12|pfx)"
    r"|(.*[._-])?(credentials?|secrets?|tokens?|passwords?|api[_-]?keys?)(\.(json|ya?ml|toml|ini|txt|conf|cfg))?",
    re.IGNORECASE,
)
MOST_ENTRIES = 5_000  # of one folder
MOST_LINKS = 40


def children(folder: Path, most: int = MOST_ENTRIES) -> list[os.DirEntry[str]]:
    with suppress(OSError), os.scandir(folder) as entries:
        return sorted(islice(entries, most), key=lambda entry: entry.name)
    return []


def follow(path: Path) -> tuple[Path, dict[Path, str]]:
    """Where an absolute path really leads, and each link on the way with its target."""
    real, links, left = "", dict[Path, str](), str(path).split("/")
    followed = 0
    while left:
        if (name := left.pop(0)) in ("", ".", ".."):
            real = real.rpartition("/")[0] if name == ".." else real
        elif os.path.islink(step := f"{real}/{name}") and followed < MOST_LINKS:  # noqa: PTH114
            links[Path(step)] = target = os.readlink(step)  # noqa: PTH115
            real, left = "" if target.startswith("/") else real, target.split("/") + left
            followed += 1
        else:
            real = step
    return Path(real or "/"), links


def is_within(path: Path, folders: Iterable[Path]) -> bool:
    """Far quicker than `is_relative_to`, which matters for every link on PATH."""
    text = f"{path}/"
    return any(text.startswith(f"{str(folder).rstrip('/')}/") for folder in folders)


class Sight:
    """Each path keeps its own place, because programs hold absolute paths."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.home = follow(Path(os.path.expanduser("~")).absolute())[0]  # noqa: PTH111
        self.shown: set[Path] = set()  # real paths
        self.links: dict[Path, str] = {}
        self.covered: set[Path] = set()  # within what is shown, these are replaced by something empty
        self.at_home: dict[Path, Path] = {}  # more links in the sandbox's own home, by their names there
        self.variables: dict[str, str] = {}
        # Some systems keep home folders under /usr.
        self.home_in_system = is_within(self.home, SYSTEM_FOLDERS) and len(self.home.parts) > 3

    def is_system(self, real: Path) -> bool:
        return is_within(real, SYSTEM_FOLDERS) and not (self.home_in_system and is_within(real, [self.home]))

    def is_given(self, real: Path) -> bool:
        """Whether every sandbox has it anyway."""
        return self.is_system(real) or is_within(real, [self.folder])

    def sees(self, real: Path) -> bool:
        return (self.is_given(real) or is_within(real, self.shown)) and not is_within(real, self.covered)

    def lead_to(self, path: Path) -> Path:
        """Gives the sandbox the links on the way to a path, but not what they lead to."""
        real, links = follow(path)
        self.links |= links
        return real

    def show(self, path: Path) -> None:
        real = self.lead_to(path)
        if not self.is_given(real) and not is_within(real, KERNEL_FOLDERS) and os.access(real, os.R_OK):
            self.shown.add(real)

    def cover_credentials(self, folder: Path, depth: int) -> None:
        """They are known by their names, or by being closed to others in a folder that is open to all."""
        with suppress(OSError):
            is_open = folder.stat().st_mode & stat.S_IROTH
            for entry in children(folder):
                if entry.is_symlink():
                    continue
                is_folder = entry.is_dir()
                mode = entry.stat().st_mode
                is_code = (
                    os.access(f"{entry.path}/__init__.py", os.F_OK) if is_folder else mode & stat.S_IXUSR
                )
                is_named = CREDENTIAL.fullmatch(entry.name) and (not is_code or "." in entry.name)
                if is_named or (is_open and not mode & (stat.S_IROTH | stat.S_IXUSR)) or stat.S_ISSOCK(mode):
                    self.covered.add(Path(entry.path))
                elif is_folder and depth > 1 and entry.path != str(self.folder):
                    self.cover_credentials(Path(entry.path), depth - 1)

    def roots(self) -> list[Path]:
        """The fewest paths that hold all that is shown."""
        return outermost(self.shown)

    def loose_links(self) -> dict[Path, str]:
        """Those that come with nothing that is mounted."""
        roots = self.roots()
        return {p: to for p, to in self.links.items() if not (self.is_given(p) or is_within(p, roots))}

    def home_links(self) -> dict[Path, Path]:
        """The sandbox has a home of its own, in which tools look for what they have in the user's."""
        mine = [path for path in (*self.roots(), self.folder) if is_within(path, [self.home])]
        links = {path.relative_to(self.home): path for path in mine if path != self.home}
        links |= {name: path for name, path in self.at_home.items() if os.access(path, os.R_OK)}
        return {name: links[name] for name in outermost(links)}

    def covers(self) -> list[Path]:
        roots = self.roots()
        mounted = [path for path in self.covered if self.is_system(path) or is_within(path, roots)]
        return [path for path in outermost(mounted) if not is_within(path, [self.folder])]


def outermost(paths: Iterable[Path]) -> list[Path]:
    kept: list[Path] = []
    for path in sorted(paths, key=lambda path: path.parts):
        if not is_within(path, kept[-1:]):
            kept.append(path)
    return kept
