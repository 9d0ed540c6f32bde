"""Works out each day's figures from the records in the database."""

import re
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from typing import Any

from rci_agent.health.figures import FIGURES, SLEEP, Figure
from rci_agent.health.importing import TYPED
from rci_agent.health.merging import DAY, SLEEP_STATES, Coverage, by_day, merged, sleep_by_day

SLOT = 600  # seconds
_SLEEP_PREFIX = "HKCategoryValueSleepAnalysis"
# For records that name no device. The words around "Apple Watch" are translated, in some languages with no
# space between, and a person may call it by their own language's word.
_WATCH = re.compile(
    r"(?<![a-z])(?:(?:apple)?watch|montre|uhr|reloj|rel[oó]gio|orologio|horloge|klocka|klokke|часы)(?![a-z])"
    r"|手[表錶]|時計|ウォッチ|워치",
    re.IGNORECASE,
)
_SAMPLES = """
SELECT start, stop, shift, rank, value * worth AS amount FROM wanted CROSS JOIN records USING (series)
"""
# SQLite divides towards zero, so the days are counted from long before 1970.
_DAY = f"((start + stop) / 2 + shift + {100_000 * DAY}) / {DAY} - 100000"
# A watch measures every few seconds during a workout, so a plain mean would be the workout's.
_MEANS = f"""
SELECT day, avg(mean) FROM (
    SELECT day, min(rank), mean FROM (
        SELECT {_DAY} AS day, start / {SLOT} AS slot, rank, avg(amount) AS mean FROM ({_SAMPLES})
        GROUP BY day, slot, rank)
    GROUP BY day, slot)
GROUP BY day
"""
_READINGS = {
    "mean": _MEANS,
    "lowest": f"SELECT {_DAY} AS day, min(amount) FROM ({_SAMPLES}) GROUP BY day",
    "highest": f"SELECT {_DAY} AS day, max(amount) FROM ({_SAMPLES}) GROUP BY day",
    "latest": f"SELECT {_DAY}, amount FROM ({_SAMPLES}) ORDER BY start, rank DESC",
}


def compute_days(db: sqlite3.Connection) -> None:
    """Fills the table `days`, and leaves in `workouts` one of each that several apps recorded."""
    ranks = _ranks(db)
    sums: dict[tuple[int, str], float] = defaultdict(float)
    db.execute("CREATE TEMP TABLE wanted (series INTEGER, rank INTEGER, worth REAL)")
    for figure in FIGURES.values():
        if figure.type:
            sums |= {(day, figure.name): value for day, value in _of_records(db, figure, ranks).items()}
    for day, name, value in (*_sleep(db, ranks), *_workouts(db, ranks)):
        sums[day, name] += value
    rows = ((str(date(1970, 1, 1) + timedelta(day)), name, value) for (day, name), value in sums.items())
    db.executemany("INSERT INTO days VALUES (?, ?, ?)", rows)


def _ranks(db: sqlite3.Connection) -> dict[int, int]:
    """Of each series: the watch, then whatever else takes a pulse, then the phone, then other apps."""
    series = db.execute("SELECT id, type, source, device FROM series").fetchall()
    devices: dict[str, set[str]] = defaultdict(set)
    for _, _, source, device in series:
        devices[source] |= {device} - {"", TYPED}
    worn = {source for _, type, source, _ in series if type == "HeartRate"}

    def standing(source: str, device: str) -> tuple[int, bool, bool, str]:
        # Sleep records name no device, but the other records of their source do, whatever it is called.
        named = "iPhone" if "iphone" in source.lower() else "Watch" if _WATCH.search(source) else ""
        device = device.replace(TYPED, "") or min(devices[source], key=len, default=named)
        kind = 0 if device == "Watch" else 2 if device == "iPhone" else 1 if source in worn else 3
        return kind, not named, source not in worn, source

    standings = {id: standing(source, device) for id, _, source, device in series}
    # No device has counted the steps that the person typed in. A typed night is only a guess at the real one.
    added = {figure.type for figure in FIGURES.values() if figure.rule == "moved"}
    standings |= {
        id: (-1, *standings[id][1:]) for id, type, _, device in series if device == TYPED and type in added
    }
    order = {each: rank for rank, each in enumerate(sorted(set(standings.values())))}
    return {id: order[each] for id, each in standings.items()}


def _of_records(db: sqlite3.Connection, figure: Figure, ranks: dict[int, int]) -> dict[int, float]:
    db.execute("DELETE FROM wanted")
    unknown: Counter[str] = Counter()
    for id, unit in db.execute("SELECT id, unit FROM series WHERE type = ?", [figure.type]).fetchall():
        if unit in figure.units:
            db.execute("INSERT INTO wanted VALUES (?, ?, ?)", (id, ranks[id], figure.units[unit]))
        else:
            unknown[unit] += db.execute("SELECT count(*) FROM records WHERE series = ?", [id]).fetchone()[0]
    for unit, count in (+unknown).items():
        _note(db, f"Left out records of {figure.type} in the unknown unit {unit!r}: {count:,}.")
    if figure.rule == "moved":
        return by_day(merged(db.execute(f"{_SAMPLES} ORDER BY start")))
    if figure.rule == "taken":  # a meal belongs to the day on which it began
        return by_day((start, start, *rest) for start, _, *rest in db.execute(_SAMPLES))
    return dict(db.execute(_READINGS[figure.rule]))


def _sleep(db: sqlite3.Connection, ranks: dict[int, int]) -> Iterator[tuple[int, str, float]]:
    rows = db.execute(
        "SELECT start, stop, shift, series, value FROM typed WHERE type = ? ORDER BY start", [SLEEP]
    )
    spells = [
        (start, stop, shift, ranks[id], text.removeprefix(_SLEEP_PREFIX))
        for start, stop, shift, id, text in rows
    ]
    if unknown := sum(spell[4] not in SLEEP_STATES for spell in spells):
        _note(db, f"Left out records of sleep with an unknown stage: {unknown:,}.")
    return sleep_by_day(spell for spell in spells if spell[4] in SLEEP_STATES)


def _workouts(db: sqlite3.Connection, ranks: dict[int, int]) -> Iterator[tuple[int, str, float]]:
    covered = Coverage()
    rows: list[Any] = db.execute("SELECT rowid, * FROM workouts ORDER BY stop - start DESC").fetchall()
    for row, _, start, stop, shift, *totals in sorted(rows, key=lambda row: ranks[row[1]]):
        stop = max(stop, start + 1)
        if covered.free_seconds(start, stop) * 2 < stop - start:
            db.execute("DELETE FROM workouts WHERE rowid = ?", [row])
            continue
        covered.claim(start, stop)
        names = ("workouts", "workout_minutes", "workout_km", "workout_kcal")
        for name, value in zip(names, (1, *totals), strict=True):
            if value is not None:
                yield (start + shift) // DAY, name, value


def _note(db: sqlite3.Connection, text: str) -> None:
    db.execute("INSERT INTO notes VALUES (?)", [text])
