"""The sites, folders, files and scripts that the user named. A graph may use no others without asking."""

import os
import re
import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from rci_agent.approval import Question
from rci_agent.browser.policy.sites import Sites, full_address, site_of
from rci_agent.errors import SetupError, Stop
from rci_agent.graph.nodes import Node
from rci_agent.runtime.run import Run

LocationKind = Literal["site", "folder", "file", "script"]

AGENTS = ("browser", "terminal")

# Inside a named folder, these need no naming of their own. Keys and dotenv files are not among them.
_READABLE = re.compile(r".+\.(txt|md|rst|csv|tsv|html?|png|jpe?g|webp|gif|bmp|tiff?|wav|flac|ogg|mp3)", re.I)
_ADDRESS = re.compile(
    r"""(?:https?|file)://[^\s"'<>`]+|(?<![\w@./-])(?:www\.[\w.-]+|localhost:\d+|[\d.]{7,15}:\d+"""
    r"""|[\w.-]+\.(?:com|org|net|edu|gov|io)(?![\w@-]|\.\w))(?::\d+)?(?:/[^\s"'<>`]*)?""",
    re.IGNORECASE,
)
_WORD = re.compile(r""""([^"]+)"|`([^`]+)`|(?<!\w)'([^']+)'|([^\s"`(]+)""")
_PUNCTUATION = ".,;:!?)"


@dataclass(frozen=True)
class Location:
    kind: LocationKind
    name: str  # an address, or a real path

    @classmethod
    def of(cls, kind: LocationKind, name: str | Path) -> "Location":
        return cls(kind, full_address(str(name)) if kind == "site" else str(real(name)))

    def __str__(self) -> str:
        return f"the {self.kind} {self.name}"


def real(path: str | Path) -> Path:
    return Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111 - Path's own raise on odd names


def origin(url: str) -> str:
    return f"{url.partition(':')[0].lower()} {site_of(url)}"


def location_args(node: Node) -> dict[str, LocationKind]:
    """The arguments that name a location."""
    kinds: dict[str, LocationKind] = {"file": "file", "image": "file", "audio": "file"}
    if node.task == "health" and os.path.isdir(real(node.args.get("file") or os.devnull)):  # noqa: PTH112
        kinds = {"file": "folder"}  # an export that was unpacked
    if node.task in AGENTS:
        kinds = {"url": "site"} if node.task == "browser" else {"dir": "folder"}
        kinds["script"] = "script"
    return {key: kind for key, kind in kinds.items() if node.args.get(key, "").strip()}


def locations_of(node: Node) -> Iterator[Location]:
    """Those that are known before any node has run."""
    for key, kind in location_args(node).items():
        value = node.args[key]
        if (
            kind == "site"
            and (found := re.match(r"https?://[^<]*?[/?#]", value))
            and node.is_filled_in(value)
        ):
            value = found[0]  # an output in the path or query cannot change the site
        if not node.is_filled_in(value):
            yield Location.of(kind, value)


class Scope:
    def __init__(
        self,
        goal: str = "",
        *,
        allow: Sequence[str] = (),
        dirs: Sequence[Path] = (),
        files: Sequence[Path] = (),
        scripts: Sequence[Path] = (),
    ) -> None:
        self._locations = list(named_in(goal))
        self._lock = threading.Lock()
        self._files_may_run = True
        given: dict[LocationKind, Sequence[Path]] = {"folder": dirs, "file": files, "script": scripts}
        for kind, paths in given.items():
            for path in paths:
                if not exists(location := Location.of(kind, path)):
                    raise SetupError(f"there is no {kind} at {path}")
                self._locations.append(location)
        self.also_allowed = list(allow)
        self.sites()

    def named(self, kind: LocationKind) -> list[str]:
        return list(dict.fromkeys(location.name for location in self._locations if location.kind == kind))

    def sites(self) -> Sites:
        return Sites([*self.named("site"), *self.also_allowed])

    def add(self, locations: Iterable[Location]) -> None:
        self._locations += locations

    def settle_scripts(self, scripts: Iterable[str]) -> None:
        """From here on the model reads outputs, which could talk it into running an input as a script."""
        self._files_may_run = False
        self.add(Location("script", name) for name in scripts)

    def allows(self, location: Location) -> bool:
        if location.kind == "site":
            return self.sites().allows(location.name)
        if location in self._locations:
            return True
        if location.kind == "script":
            return self._files_may_run and Location("file", location.name) in self._locations
        path = Path(location.name)
        if location.kind == "file" and not _READABLE.fullmatch(path.name):
            return False
        inside = (path.relative_to(folder) for folder in self.named("folder") if path.is_relative_to(folder))
        return any(not any(part.startswith(".") for part in within.parts) for within in inside)

    def require(self, location: Location, node: Node, run: Run) -> None:
        """Ask for a location that the user did not name. `--yes` never answers this kind of question."""
        with self._lock:
            if self.allows(location):
                return
            if location.kind == "site" and not re.match(r"https?://[^/\s]", location.name, re.IGNORECASE):
                raise Stop("declined", f"{location.name[:200]} is not a web address")
            if not run.allows(Question("site", f"Let {node} use {location}, which you did not name?")):
                option = {"site": "--allow", "folder": "--dir"}.get(location.kind, f"--{location.kind}")
                raise Stop("declined", f"{location} was not allowed: name it with {option}")
            self._locations.append(location)


def exists(location: Location) -> bool:
    # Unlike Path's, these say no to a name that is too long to be one.
    return (os.path.isdir if location.kind == "folder" else os.path.isfile)(location.name)


def named_in(goal: str) -> Iterator[Location]:
    for found in _ADDRESS.finditer(goal):
        yield Location.of("site", found[0].rstrip(_PUNCTUATION))
    for found in _WORD.finditer(_ADDRESS.sub(" ", goal)):
        word = found[found.lastindex or 0].rstrip(_PUNCTUATION)
        # A plain word is prose even if a folder bears its name, and the / of 6 / 7 is not the root.
        if re.search(r"\w/|/\.?\w|\w\.\w", word) and "\0" not in word:
            yield from filter(exists, (Location.of("folder", word), Location.of("file", word)))
