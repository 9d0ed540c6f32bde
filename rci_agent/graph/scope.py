"""The sites, folders, files and scripts that the user named. A graph may use no others without asking."""

import os
import re
import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from rci_agent.approval import Question
from rci_agent.browser.sites import Sites, full_address, site_of
from rci_agent.errors import SetupError, Stop
from rci_agent.graph.nodes import RESOURCE, Node
from rci_agent.run import Run

Kind = Literal["site", "folder", "file", "script"]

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
class Place:
    kind: Kind
    name: str  # an address, or a real path

    @classmethod
    def of(cls, kind: Kind, name: str | Path) -> "Place":
        return cls(kind, full_address(str(name)) if kind == "site" else str(real(name)))

    def __str__(self) -> str:
        return f"the {self.kind} {self.name}"


def real(path: str | Path) -> Path:
    return Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111 - Path's own raise on odd names


def origin(url: str) -> str:
    return f"{url.partition(':')[0].lower()} {site_of(url)}"


def place_args(node: Node) -> dict[str, Kind]:
    """The arguments that name a place."""
    kinds: dict[str, Kind] = {"file": "file", "image": "file", "audio": "file"}
    if node.task in AGENTS:
        kinds = {"url": "site"} if node.task == "browser" else {"dir": "folder"}
        kinds["script"] = "script"
    return {key: kind for key, kind in kinds.items() if node.args.get(key, "").strip()}


def places_of(node: Node) -> Iterator[Place]:
    """Those that are known before any node has run."""
    for key, kind in place_args(node).items():
        value = node.args[key]
        if kind == "site" and (found := re.match(r"https?://[^<]*?[/?#]", value)) and RESOURCE.search(value):
            value = found[0]  # an output in the path or query cannot change the site
        if not RESOURCE.search(value):
            yield Place.of(kind, value)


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
        self._places = list(_named_in(goal))
        self._lock = threading.Lock()
        self._files_may_run = True
        given: dict[Kind, Sequence[Path]] = {"folder": dirs, "file": files, "script": scripts}
        for kind, paths in given.items():
            for path in paths:
                if not exists(place := Place.of(kind, path)):
                    raise SetupError(f"there is no {kind} at {path}")
                self._places.append(place)
        self.also_allowed = list(allow)
        self.sites()

    def named(self, kind: Kind) -> list[str]:
        return list(dict.fromkeys(place.name for place in self._places if place.kind == kind))

    def sites(self) -> Sites:
        return Sites([*self.named("site"), *self.also_allowed])

    def add(self, places: Iterable[Place]) -> None:
        self._places += places

    def settle_scripts(self, scripts: Iterable[str]) -> None:
        """From here on the model reads outputs, which could talk it into running an input as a script."""
        self._files_may_run = False
        self.add(Place("script", name) for name in scripts)

    def allows(self, place: Place) -> bool:
        if place.kind == "site":
            return self.sites().allows(place.name)
        if place in self._places:
            return True
        if place.kind == "script":
            return self._files_may_run and Place("file", place.name) in self._places
        path = Path(place.name)
        if place.kind == "file" and not _READABLE.fullmatch(path.name):
            return False
        inside = (path.relative_to(folder) for folder in self.named("folder") if path.is_relative_to(folder))
        return any(not any(part.startswith(".") for part in within.parts) for within in inside)

    def require(self, place: Place, node: Node, run: Run) -> None:
        """Ask for a place that the user did not name. `--yes` never answers this kind of question."""
        with self._lock:
            if self.allows(place):
                return
            if place.kind == "site" and not re.match(r"https?://[^/\s]", place.name, re.IGNORECASE):
                raise Stop("declined", f"{place.name[:200]} is not a web address")
            summary = run.secrets.redact(f"Let {node} use {place}, which you did not name?")
            with run.budget.paused():
                allowed = run.approver.allow(Question("site", summary))
            if not allowed:
                option = {"site": "--allow", "folder": "--dir"}.get(place.kind, f"--{place.kind}")
                raise Stop("declined", f"{place} was not allowed: name it with {option}")
            self._places.append(place)


def exists(place: Place) -> bool:
    # Unlike Path's, these say no to a name that is too long to be one.
    return (os.path.isdir if place.kind == "folder" else os.path.isfile)(place.name)


def _named_in(goal: str) -> Iterator[Place]:
    for found in _ADDRESS.finditer(goal):
        yield Place.of("site", found[0].rstrip(_PUNCTUATION))
    for found in _WORD.finditer(_ADDRESS.sub(" ", goal)):
        word = found[found.lastindex or 0].rstrip(_PUNCTUATION)
        # A plain word is prose even if a folder bears its name, and the / of 6 / 7 is not the root.
        if re.search(r"\w/|/\.?\w|\w\.\w", word) and "\0" not in word:
            yield from filter(exists, (Place.of("folder", word), Place.of("file", word)))
