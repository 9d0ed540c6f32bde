"""Streams an export's records and workouts into an empty database."""

import re
import sqlite3
from collections import Counter
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import lru_cache
from pathlib import Path
from xml.parsers import expat

from rci_agent.errors import SetupError
from rci_agent.health.export import pieces
from rci_agent.health.figures import FIGURES, KCAL, KM, MINUTES, Units

# Times are in seconds since 1970, and `shift` makes them local. A record's `value` is in its series' unit.
SCHEMA = """
CREATE TABLE series (id INTEGER PRIMARY KEY, type TEXT, source TEXT, unit TEXT, device TEXT);
CREATE TABLE records (series INTEGER, start INTEGER, stop INTEGER, shift INTEGER, value);
CREATE TABLE workouts (series INTEGER, start INTEGER, stop INTEGER, shift INTEGER, minutes, km, kcal);
CREATE TABLE days (day TEXT, figure TEXT, value REAL, PRIMARY KEY (day, figure)) WITHOUT ROWID;
CREATE TABLE facts (name TEXT PRIMARY KEY, value);
CREATE TABLE notes (text TEXT);
CREATE TABLE imports (stamp TEXT PRIMARY KEY, note TEXT);
CREATE VIEW typed AS SELECT * FROM records JOIN series ON series = id;
CREATE TEMP TABLE nested AS SELECT * FROM records;
"""
# A record inside a Correlation or a Workout also stands at the top level. It counts only where it does not.
_ADD_NESTED = """
INSERT INTO records SELECT nested.* FROM nested JOIN series ON series = id
WHERE (type, source, start, value) NOT IN (
    SELECT type, source, start, value FROM typed
    WHERE series IN (
        SELECT id FROM series WHERE type IN (SELECT type FROM nested JOIN series ON series = id)))
"""
# No export comes near these. They bound the memory that a hostile file can take.
DEEPEST, LONGEST_TAG, MOST_SERIES, LONGEST_NAME = 20, 8 << 20, 50_000, 200
LONGEST_RECORD, LARGEST_VALUE = 32 * 86_400, 1e12
TYPED = "typed in"  # in place of a device
_IN_FIGURES = {figure.type for figure in FIGURES.values()}
_PREFIX = re.compile(r"HK(?:\w+?TypeIdentifier|WorkoutActivityType)")
_HOURS = {f"{hour:02}:": 3600 * hour for hour in range(24)}
_SECONDS = {f"{second // 60:02}:{second % 60:02}": second for second in range(3600)}

Attributes = dict[str, str]
Row = tuple[int, int, int, int, float | str]


def read_export(file: Path, db: sqlite3.Connection, progress: Callable[[float], None]) -> None:
    db.executescript(SCHEMA)
    reader, fed = _ExportReader(db), 0
    parser = expat.ParserCreate("utf-8", intern=None)
    parser.StartElementHandler, parser.EndElementHandler = reader.start, reader.end
    try:
        for piece, share in pieces(file):
            parser.Parse(piece)
            fed += len(piece)
            if fed - parser.CurrentByteIndex > LONGEST_TAG:
                raise OverflowError("one of its tags has no end")
            reader.flush()
            progress(share)
        try:
            parser.Parse(b"", True)
        except expat.ExpatError as error:
            raise SetupError(
                f"{file} is cut off at line {error.lineno:,}: copy or export it again"
            ) from error
    except (expat.ExpatError, OverflowError) as error:
        raise SetupError(f"{file} is damaged ({error}): export it again") from error
    reader.flush()
    db.execute("CREATE INDEX by_series ON records (series)")
    db.execute(_ADD_NESTED)
    db.executemany("INSERT INTO facts VALUES (?, ?)", reader.facts.items())
    for what, count in reader.left_out.most_common():
        db.execute("INSERT INTO notes VALUES (?)", [f"Left out {what}: {count:,}."])
    db.commit()


class _ExportReader:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.facts: dict[str, str | int] = {}
        self.left_out: Counter[str] = Counter()
        self._db, self._depth = db, 0
        self._series: dict[tuple[str, str, str, str], int] = {}
        self._records: list[Row] = []
        self._nested: list[Row] = []
        self._workout: Attributes = {}
        self._statistics: dict[str, Attributes] = {}
        self._open_record: Attributes | None = None  # the last of `_records`, until its element ends

    def start(self, tag: str, given: Attributes) -> None:
        self._depth += 1
        if self._depth > DEEPEST:
            raise OverflowError("its elements are nested too deeply")
        if tag == "Record":
            try:
                (self._records if self._depth == 2 else self._nested).append(self._record(given))
                self._open_record = given if self._depth == 2 else None
            except (KeyError, ValueError):
                self.left_out["records whose type, time or value cannot be read"] += 1
        elif tag == "MetadataEntry":
            if given.get("key") == "HKWasUserEntered" and given.get("value") == "1":
                self._mark_as_typed()
        elif tag == "Workout":
            self._workout, self._statistics = given, {}
        elif tag == "WorkoutStatistics" and self._depth == 3:  # deeper ones are of a part of the workout
            self._statistics[_short(given.get("type", ""))] = given
        elif tag == "Me":
            self.facts["born"] = given.get("HKCharacteristicTypeIdentifierDateOfBirth", "")
        elif tag == "ExportDate":
            try:
                self.facts["exported"] = _span({"startDate": given["value"], "endDate": given["value"]})[0]
            except (KeyError, ValueError):
                self.left_out["export dates that cannot be read"] += 1

    def end(self, tag: str) -> None:
        self._depth -= 1
        if tag == "Record":
            self._open_record = None
        elif tag == "Workout":
            try:
                self._add_workout(self._workout)
            except (KeyError, ValueError):
                self.left_out["workouts whose type, time or totals cannot be read"] += 1

    def flush(self) -> None:
        for table, rows in (("records", self._records), ("nested", self._nested)):
            whole = len(rows) - bool(self._open_record and rows is self._records)
            self._db.executemany(f"INSERT INTO {table} VALUES (?, ?, ?, ?, ?)", rows[:whole])
            del rows[:whole]

    def _mark_as_typed(self) -> None:
        if given := self._open_record:
            series = self._series_of(given["type"], given, TYPED)
            self._records[-1] = (series, *self._records[-1][1:])

    def _record(self, given: Attributes) -> Row:
        type = given["type"]
        value: float | str = given.get("value", "")
        # Only some that are in no figure, such as a temperature, can be below zero.
        if "Quantity" in type:
            value = float(value)
            if not -LARGEST_VALUE < value < LARGEST_VALUE or (value < 0 and _short(type) in _IN_FIGURES):
                raise ValueError(value)
        start, stop, shift = _span(given)
        return self._series_of(type, given), start, stop, shift, value

    def _add_workout(self, given: Attributes) -> None:
        start, stop, shift = _span(given)
        minutes = self._total(given, "duration", MINUTES)
        row = (
            *(self._series_of(given["workoutActivityType"], given), start, stop, shift),
            (stop - start) / 60 if minutes is None else minutes,
            self._total(given, "totalDistance", KM, "Distance"),
            self._total(given, "totalEnergyBurned", KCAL, "ActiveEnergyBurned"),
        )
        self._db.execute("INSERT INTO workouts VALUES (?, ?, ?, ?, ?, ?, ?)", row)

    def _total(self, workout: Attributes, name: str, units: Units, statistic: str = "") -> float | None:
        """Since iOS 16 a workout's totals are in its children. Before, they were attributes."""
        children = [
            each for type, each in self._statistics.items() if statistic and type.startswith(statistic)
        ]
        parts = [(each["sum"], each.get("unit")) for each in children if "sum" in each]
        if not parts and name in workout:
            parts = [(workout[name], workout.get(f"{name}Unit"))]
        if any(unit not in units for _, unit in parts):
            self.left_out["totals of workouts in an unknown unit"] += 1
            return None
        return sum(_amount(text) * units[unit or ""] for text, unit in parts) or None

    def _series_of(self, type: str, given: Attributes, device: str = "") -> int:
        # The rest of `device` holds a memory address, and so tells nothing.
        if not device and (told := given.get("device")):
            device = "Watch" if ":Watch" in told else "iPhone" if ":iPhone" in told else ""
        key = (type, given.get("sourceName", ""), given.get("unit", ""), device)
        if known := self._series.get(key):
            return known
        if len(self._series) >= MOST_SERIES or max(map(len, key)) > 10 * LONGEST_NAME:
            raise OverflowError("it has too many or too long names of types and sources")
        self._series[key] = id = len(self._series) + 1
        row = (id, _short(type), *(text[:LONGEST_NAME] for text in key[1:]))
        self._db.execute("INSERT INTO series VALUES (?, ?, ?, ?, ?)", row)
        return id


def _short(type: str) -> str:
    return _PREFIX.sub("", type[:LONGEST_NAME], count=1)


def _amount(text: str) -> float:
    if not 0 <= (amount := float(text)) < LARGEST_VALUE:
        raise ValueError(text)
    return amount


def _span(given: Attributes) -> tuple[int, int, int]:
    """The start, the stop and the offset, from dates such as `2024-10-25 07:04:44 -0500`."""
    first, last = given["startDate"], given["endDate"]
    try:  # millions of dates share a few thousand days, so looking their parts up is twice as fast
        midnight, shift = _midnight(first[:11], first[19:])
        start = stop = midnight + _HOURS[first[11:14]] + _SECONDS[first[14:19]]
        if last != first:
            stop = _midnight(last[:11], last[19:])[0] + _HOURS[last[11:14]] + _SECONDS[last[14:19]]
    except (KeyError, ValueError):  # a phone that is set to a 12-hour clock can write `7:04:44 PM`
        (start, shift), (stop, _) = (_moment(text, "%I:%M:%S %p") for text in (first, last))
    if not 0 <= stop - start <= LONGEST_RECORD:
        raise ValueError("it ends before it starts, or lasts for months")
    return start, stop, shift


@lru_cache(20_000)
def _midnight(day: str, offset: str) -> tuple[int, int]:
    return _moment(day + offset, "")


def _moment(text: str, clock: str) -> tuple[int, int]:
    moment = datetime.strptime(text, f"%Y-%m-%d {clock} %z")
    if not 1900 <= moment.year < 3000:
        raise ValueError(text)
    return int(moment.timestamp()), int((moment.utcoffset() or timedelta()).total_seconds())
