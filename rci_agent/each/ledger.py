"""What has become of each row, kept so that no kill can make a row be sent twice (docs/formats.md)."""

import hashlib
import json
import os
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

from rci_agent.each.routine import MOST_ROUTINES, Routine
from rci_agent.errors import SOLVED, SetupError, Status
from rci_agent.instructions.scripts import ParsedScript
from rci_agent.instructions.verbs import Place
from rci_agent.storage import refuse_newer

FORMAT = 1
LEDGER = "rows.jsonl"


@dataclass(frozen=True, slots=True)
class RowFate:
    status: Status | Literal["cut_off", "not_run"]
    reason: str = ""
    answer: str = ""
    may_have_acted: bool = True  # so it is done again only if the person says so

    @property
    def solved(self) -> bool:
        return self.status in SOLVED


NOT_RUN = RowFate("not_run", may_have_acted=False)
CUT_OFF = RowFate("cut_off", "the run ended in the middle of this row, so check whether it took effect")


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:20]


def keys_of(rows: Iterable[Mapping[str, str]]) -> list[str]:
    """A row is known by its values, so the file may be sorted or added to. Equal rows are counted."""
    seen: Counter[str] = Counter()
    keys = []
    for values in map(digest, rows):
        seen[values] += 1
        keys.append(f"{values}-{seen[values]}")
    return keys


class Ledger:
    def __init__(self, folder: Path) -> None:
        self._path = folder / LEDGER
        self.fates: dict[str, RowFate] = {}
        self.job: dict[str, Any] = {}  # what the last command said of its job
        self.scripts: list[dict[str, Any]] = []  # those that the model has left
        if self._path.exists():
            self._read()

    def fate_of(self, key: str) -> RowFate:
        return self.fates.get(key, NOT_RUN)

    def open(self, **job: Any) -> None:
        self._add("job", **job)

    def routines(self, basis: str, place: Place) -> list[Routine]:
        return [
            Routine(ParsedScript.parse(each["text"], place), each["is_question"], each["sends"])
            for each in [each for each in self.scripts if each["basis"] == basis][-MOST_ROUTINES:]
        ]

    def keep(self, routine: Routine, basis: str) -> None:
        """`basis` stands for the job and the user's own script, without which this one is out of date."""
        self._add(
            "script",
            text=routine.script.text,
            is_question=routine.is_question,
            sends=routine.sends,
            basis=basis,
        )

    def begin(self, key: str) -> None:
        """It is on the disk before the row's first step."""
        self._add("begin", key=key)
        self.fates[key] = CUT_OFF

    def end(self, key: str, fate: RowFate) -> None:
        self._add("end", key=key, **asdict(fate))
        self.fates[key] = fate

    def _add(self, kind: str, **fields: Any) -> None:
        with self._path.open("a", encoding="utf-8") as file:
            file.write(json.dumps({"type": kind, "format": FORMAT, **fields}) + "\n")
            if kind != "end":  # a lost end only makes the row look cut off
                file.flush()
                os.fsync(file.fileno())

    def _read(self) -> None:
        whole, _, torn = self._path.read_bytes().rpartition(b"\n")
        for number, line in enumerate(whole.splitlines(), 1):
            try:
                entry = json.loads(line)
                refuse_newer(self._path, entry["format"], FORMAT)
                if entry["type"] == "job":
                    self.job = entry
                elif entry["type"] == "script":
                    self.scripts.append(entry)
                elif entry["type"] == "begin":
                    self.fates[entry["key"]] = CUT_OFF
                else:
                    self.fates[entry["key"]] = RowFate(*(entry[name] for name in RowFate.__match_args__))
            except (ValueError, KeyError, TypeError) as error:
                raise SetupError(
                    f"{self._path}, line {number}, is damaged, so it is not known which rows were done"
                ) from error
        if torn:
            os.truncate(self._path, len(whole) + bool(whole))
