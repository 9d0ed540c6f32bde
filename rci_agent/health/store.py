"""A folder for each person. An import builds a new database beside the old one, and then renames it."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from filelock import FileLock

from rci_agent.errors import Fault, SetupError
from rci_agent.health.daily import compute_days
from rci_agent.health.export import locate
from rci_agent.health.figures import Days
from rci_agent.health.importing import read_export
from rci_agent.health.merging import DAY
from rci_agent.runtime.run import runs_home
from rci_agent.storage import refuse_newer, replacing, unused_name

FORMAT = 1
DATABASE, REPORT = "health.sqlite", "report.html"
COMPARED = 14 * DAY
_OLDER = "A later export was imported too. Its figures hold, and this one adds only the time before them."
_TIMES = "(SELECT start FROM {0}.records UNION ALL SELECT start FROM {0}.workouts)"
_FIRSTS = """
SELECT type, min(first) AS first FROM {0}.series JOIN (
    SELECT series, min(start) AS first FROM {0}.records GROUP BY series
    UNION ALL SELECT series, min(start) FROM {0}.workouts GROUP BY series) ON series = id
GROUP BY type
"""
_CUTS = "SELECT id, min(?1, ifnull(first, ?1)) AS cut FROM {0}.series LEFT JOIN firsts USING (type)"
_WORKOUTS = """
SELECT date(start + shift, 'unixepoch') AS day, type AS activity,
    round(minutes, 1) AS minutes, round(km, 3) AS km, round(kcal, 1) AS kcal
FROM workouts JOIN series ON series = id ORDER BY start
"""


@dataclass(frozen=True)
class Imported:
    days: Days
    workouts: list[dict[str, Any]]
    sources: dict[str, int]  # with the number of their records
    notes: list[str]


def store_for(export: Path, out: Path | None, progress: Callable[[float], None]) -> tuple[Path, list[str]]:
    """The folder that holds this export, which is imported unless it was before, and notes on that."""
    if (export / DATABASE).is_file() and out in (None, export):
        return export, []
    file = locate(export).resolve()
    status = file.stat()
    stamp = f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    home = out or runs_home().with_name("health")
    if out and (out / REPORT).exists() and b"<title>Health " not in (out / REPORT).read_bytes():
        raise SetupError(f"{out} already holds another {REPORT}: choose another --out")
    with locked(home):
        stores = sorted(home.glob(DATABASE if out else f"*/{DATABASE}"))
        for store in stores:
            with _reading(store) as db:
                if known := db.execute("SELECT note FROM imports WHERE stamp = ?", [stamp]).fetchone():
                    return store.parent, list(filter(None, known))
        with _drafting(home / ".import.partial") as (db, draft):
            read_export(file, db, progress)
            if _span(db, "main") is None:
                raise SetupError(f"{file} holds no record that can be read")
            earlier = next((store for store in stores if _attach_if_same_person(db, store)), None)
            if out and stores and not earlier:
                raise SetupError(
                    f"{export} seems to be another person's, as its birth date or its records differ from "
                    f"those in {out}: choose another --out"
                )
            folders = (home / f"person-{number}" for number in count(1))
            folder = earlier.parent if earlier else out or next(f for f in folders if not f.exists())
            note = _take_over(db) if earlier else ""
            compute_days(db)
            note = note or (_keep_if_days_go(db, earlier) if earlier else "")
            db.execute("INSERT INTO imports VALUES (?, ?)", (stamp, note))
            db.commit()
            folder.mkdir(mode=0o700, exist_ok=True)
            with replacing(folder / DATABASE) as whole:
                draft.rename(whole)
    return folder, [note] if note else []


def read_store(folder: Path) -> Imported:
    with _reading(folder / DATABASE) as db:
        days: Days = {}
        for day, figure, value in db.execute("SELECT * FROM days ORDER BY day"):
            days.setdefault(day, {})[figure] = value
        sources = db.execute(
            "SELECT source, sum(n) FROM (SELECT series, count(*) AS n FROM records GROUP BY series) "
            "JOIN series ON series = id GROUP BY source ORDER BY 2 DESC"
        ).fetchall()
        notes = [text for (text,) in db.execute("SELECT DISTINCT text FROM notes")]
        db.row_factory = sqlite3.Row
        return Imported(days, list(map(dict, db.execute(_WORKOUTS))), dict(sources), notes)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Makes the folder, and waits for any other run that is writing to it."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise SetupError(f"cannot keep data in {folder} ({error.strerror}): give another --out") from error
    with FileLock(folder / ".lock", mode=0o600):
        yield


def write_private(path: Path, text: str) -> None:
    """For its owner alone, also in a folder that others can read."""
    with replacing(path) as draft:
        draft.touch(0o600)
        draft.write_text(text, encoding="utf-8", errors="replace")


@contextmanager
def _reading(store: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(f"{store.resolve().as_uri()}?mode=ro", uri=True)) as db:
            refuse_newer(store, db.execute("PRAGMA user_version").fetchone()[0], FORMAT)
            yield db
    except sqlite3.Error as error:
        raise SetupError(
            f"cannot read {store} ({error}): move it away and import again; goals and entries are kept"
        ) from error


@contextmanager
def _drafting(draft: Path) -> Iterator[tuple[sqlite3.Connection, Path]]:
    draft.unlink(missing_ok=True)  # what a kill left
    draft.touch(0o600)
    try:
        with closing(sqlite3.connect(draft)) as db:
            # A draft that is not finished is thrown away, so it needs no journal.
            db.executescript(
                f"PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA user_version = {FORMAT}"
            )
            yield db, draft
    except sqlite3.OperationalError as error:
        raise Fault(f"cannot import into {draft.parent} ({error}); what was stored is unchanged") from error
    finally:
        draft.unlink(missing_ok=True)


def _attach_if_same_person(db: sqlite3.Connection, store: Path) -> bool:
    """An export names nobody. But two of one person hold the same records for the time that both cover."""
    db.execute("ATTACH ? AS old", [str(store)])
    births = [_fact(db, "born", side) for side in ("main", "old")]
    spans = [_span(db, side) or (0, 0) for side in ("main", "old")]
    first, last = max(span[0] for span in spans), min(span[1] for span in spans)
    query = """SELECT type, start, stop, iif(typeof(value) = 'text', value, round(value, 1)) FROM {0}.records
        JOIN {0}.series ON series = id WHERE start BETWEEN ?1 AND ?2
        UNION SELECT '', start, stop, 0 FROM {0}.workouts WHERE start BETWEEN ?1 AND ?2"""
    new, old = (
        set(db.execute(query.format(side), (max(first, last - COMPARED), last))) for side in ("main", "old")
    )
    if all(births) and births[0] != births[1]:
        same = False
    elif new and old:
        same = 2 * len(new & old) >= min(len(new), len(old))
    else:  # no time in common, as after a fresh start on a new phone
        shared = "SELECT source FROM main.series INTERSECT SELECT source FROM old.series"
        same = all(births) and bool(db.execute(shared).fetchall())
    if not same:
        db.execute("DETACH old")
    return same


def _take_over(db: sqlite3.Connection) -> str:
    """The later export holds from the start of its history, and the other adds only what came before."""
    spans = {side: _span(db, side) or (0, 0) for side in ("main", "old")}
    ages = {side: (_fact(db, "exported", side) or span[1], span[1]) for side, span in spans.items()}
    is_older = ages["main"] < ages["old"]
    later = "old" if is_older else "main"
    db.execute(f"CREATE TEMP TABLE firsts AS {_FIRSTS.format(later)}")
    # Every phone counts steps, while other records may be dated back to before there was any history.
    steps = db.execute("SELECT first FROM firsts WHERE type = 'StepCount'").fetchone()
    since = steps[0] if steps else spans[later][0]
    db.execute(f"CREATE TEMP TABLE cuts AS {_CUTS.format('main' if is_older else 'old')}", [since])
    db.execute("CREATE INDEX temp.by_id ON cuts (id)")
    cut = "(SELECT cut FROM cuts WHERE id = series)"
    above = db.execute("SELECT max(id) FROM series").fetchone()[0]
    for table, values in (("records", "value"), ("workouts", "minutes, km, kcal")):
        db.execute(f"DELETE FROM {table} WHERE ? AND start >= {cut}", [is_older])
        db.execute(
            f"INSERT INTO {table} SELECT series + ?, start, stop, shift, {values} FROM old.{table} "
            f"WHERE ? OR start < {cut}",
            (above, is_older),
        )
    db.execute("INSERT INTO series SELECT id + ?, type, source, unit, device FROM old.series", [above])
    db.execute(
        "DELETE FROM series WHERE id NOT IN (SELECT series FROM records UNION SELECT series FROM workouts)"
    )
    is_newer = ages["main"] > ages["old"]
    db.execute("INSERT INTO imports SELECT stamp, iif(?, ?, note) FROM old.imports", (is_newer, _OLDER))
    if is_older:
        db.execute("REPLACE INTO facts SELECT * FROM old.facts")
        db.execute("INSERT INTO notes SELECT * FROM old.notes")
    return _OLDER if is_older else ""


def _keep_if_days_go(db: sqlite3.Connection, earlier: Path) -> str:
    query = (
        "SELECT count(DISTINCT day) FROM old.days WHERE (day, figure) NOT IN (SELECT day, figure FROM days)"
    )
    if not (gone := db.execute(query).fetchone()[0]):
        return ""
    kept = unused_name(earlier.with_name("before.sqlite"))
    os.link(earlier, kept)
    return (
        f"On {gone:,} of its days, the export before had figures that this one lacks. It is kept as {kept}."
    )


def _span(db: sqlite3.Connection, side: str) -> tuple[int, int] | None:
    first, last = db.execute(f"SELECT min(start), max(start) FROM {_TIMES.format(side)}").fetchone()
    return None if first is None else (first, last)


def _fact(db: sqlite3.Connection, name: str, side: str) -> Any:
    return db.execute(f"SELECT max(value) FROM {side}.facts WHERE name = ?", [name]).fetchone()[0]
