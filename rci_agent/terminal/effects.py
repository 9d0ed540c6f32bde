"""Which files a command made, emptied, deleted, changed or renamed, and how that is told."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from stat import S_ISDIR

from rci_agent.terminal.changes.file_tree import FileTree, ancestors_of
from rci_agent.terminal.changes.layer import News
from rci_agent.terminal.screen import printable

MOST_NAMED = 10
MOST_READ = 2_000  # a new folder with more entries is only named


@dataclass
class FileEffects:
    """Paths are relative to the folder. A new folder's ends in a slash."""

    made: set[str] = field(default_factory=set)
    emptied: set[str] = field(default_factory=set)
    deleted: set[str] = field(default_factory=set)
    changed: set[str] = field(default_factory=set)
    renamed: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, news: News, seen: FileTree | None) -> "FileEffects":
        """`seen` is the folder as the sandbox sees it, in which new folders are looked into."""
        made = {inner for path in news.made for inner in _with_contents(path, seen)}
        moved_in = {new for _, new in news.renamed}
        made = {path for path in made if moved_in.isdisjoint([path, *ancestors_of(path)])}
        return cls(made, set(news.emptied), set(news.deleted), set(news.changed), dict(news.renamed))

    @property
    def written(self) -> list[str]:
        return [*self.made, *self.changed, *self.renamed.values()]

    def add(self, other: "FileEffects") -> None:
        for kind, paths in vars(other).items():
            getattr(self, kind).update(paths)

    def __str__(self) -> str:
        told = {kind: sorted(filter(is_work, paths)) for kind, paths in vars(self).items()}
        told["renamed"] = [f"{old} -> {self.renamed[old]}" for old in told["renamed"]]
        return "; ".join(f"{kind} {_named(paths)}" for kind, paths in told.items() if paths)


def _with_contents(path: str, seen: FileTree | None) -> list[str]:
    with suppress(OSError):
        if seen and (found := seen.stat(path)) and S_ISDIR(found.st_mode):
            inside = [p + "/" * S_ISDIR(status.st_mode) for p, status in islice(seen.walk(path), MOST_READ)]
            return [f"{path}/", *inside] if len(inside) < MOST_READ else [f"{path}/"]
    return [path]


def is_work(path: str) -> bool:
    """Git's records and tools' caches would bury the rest."""
    return not any(n in (".git", "__pycache__") or n[:1] + n[-6:] == "._cache" for n in path.split("/"))


def _named(paths: list[str]) -> str:
    """The paths are sorted. A folder is not named beside what it holds, and many are counted by folder."""
    paths = [
        path
        for path, following in zip(paths, [*paths[1:], ""], strict=True)
        if not (path.endswith("/") and following.startswith(path))
    ]
    names = list(map(printable, paths[: MOST_NAMED + 1]))
    if len(paths) > MOST_NAMED:
        tops = Counter(top := ["".join(path.partition("/")[:2]) for path in paths])
        last = dict(zip(top, paths, strict=True))
        names = [printable(last[t]) if n == 1 else f"{n:,} in {printable(t)}" for t, n in tops.items()]
    more = f" and {len(names) - MOST_NAMED:,} more" if len(names) > MOST_NAMED else ""
    return ", ".join(names[:MOST_NAMED]) + more
