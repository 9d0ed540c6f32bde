"""Which files hold health data: an export, what `rci health` keeps, and what a graph has made from either."""

import json
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

import filelock

from rci_agent.graph.sources import files_at
from rci_agent.health.export import is_export
from rci_agent.health.store import DATABASE, REPORT
from rci_agent.runtime.run import runs_home
from rci_agent.storage import refuse_newer, write_whole

FORMAT = 1
MOST_FILES = 200_000


def holds_health(path: Path) -> bool:
    """A folder does if any file in it does."""
    if any(Path(file).is_relative_to(path) for file in _remembered()):
        return True
    files = map(Path, islice(files_at(str(path)), MOST_FILES))
    return any(
        (file.parent / DATABASE).exists() if file.name in (DATABASE, REPORT) else is_export(file)
        for file in files
        if file == path or file.name in (DATABASE, REPORT) or file.suffix.lower() in (".xml", ".zip")
    )


def remember(files: Iterable[str]) -> None:
    """So that they are still private in another run. Only their paths are kept."""
    _list().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with filelock.FileLock(_list().with_suffix(".lock")):
        write_whole(_list(), json.dumps({"format": FORMAT, "files": sorted({*_remembered(), *files})}))


def _remembered() -> list[str]:
    if not _list().exists():
        return []
    kept = json.loads(_list().read_bytes())
    refuse_newer(_list(), kept["format"], FORMAT)
    return [file for file in kept["files"] if Path(file).exists()]


def _list() -> Path:
    return runs_home().with_name("private-files.json")
