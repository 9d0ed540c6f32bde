"""The rows that a run has collected, in `rows.csv`, and whether any are missing."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from rci_agent.browser.collecting.rows import DrawnRow, Position, TablePage
from rci_agent.browser.collecting.stitching import new_part
from rci_agent.errors import ActionError
from rci_agent.sheets import write_sheet

TELLING_ROWS = 5  # so many equal rows at the start of two readings are no chance
FOR_ROW = "for row"  # under `--each`, the column that says which row of the input a row was collected for
# The first page of a list has two addresses.
_FIRST_PAGE = re.compile(r"[?&](page|p|offset|start|skip)=[01](?=&|#|$)|/page/1\b|#$")

Record = dict[str, str]


@dataclass
class Account:
    """What is known of one table, over all the times that it was collected."""

    pages: set[object] = field(default_factory=set)
    latest: TablePage | None = None
    titles: dict[str, str] = field(default_factory=dict)  # of a card's parts, which differ between pages
    covered: dict[tuple[str, int], set[int]] = field(default_factory=dict)
    rows: int = 0  # with blank ones
    missing: str = ""  # why it is not whole
    broke_off: bool = False  # more was asked for than was read

    def covers(self, position: Position) -> bool:
        """Whether every page or row of that total has been read."""
        return len(self.covered[position.unit, position.total]) >= position.total


class Haul:
    def __init__(self, path: Path, redact: Callable[[str], str]) -> None:
        self.path, self._redact = path, redact
        self._columns: dict[str, bool] = {}  # each with whether it holds links
        self._records: list[Record] = []
        self._is_loaded = False
        self._label: Record = {}
        self._of_others = 0  # how many rows are for other rows of the input

    def __len__(self) -> int:
        return len(self._records) - self._of_others

    def total(self) -> int:
        self._load()
        return len(self._records)

    def open(self, input_row: int | None) -> None:
        """Before a goal's first rows. A row of the input that is done again loses those of its last try."""
        self._load()
        if input_row:
            self._label = {FOR_ROW: str(input_row)}
            self._columns = {FOR_ROW: False} | self._columns
            self._records = [each for each in self._records if each.get(FOR_ROW) != str(input_row)]
            self._of_others = len(self._records)

    def add(self, page: TablePage, account: Account, *, turned: bool) -> list[Record]:
        """Returns the rows that are new. A page was `turned` to if it follows the account's latest."""
        latest, rows = account.latest, page.rows
        identity = (
            _FIRST_PAGE.sub("", page.address).rstrip("/"),
            page.place,
            hash(tuple(sorted(page.contents))),
        )
        if identity in account.pages:
            rows = []
        elif latest and (turned or _may_continue(latest, page)):
            rows = list(new_part(latest.rows, rows))
        account.pages.add(identity)
        account.latest, account.rows = page, account.rows + len(rows)
        if position := page.position:
            covered = account.covered.setdefault((position.unit, position.total), set())
            covered.update(range(position.first, position.last + 1))
        records = self._records_of([row for row in rows if row.content], page, account)
        self._records += records
        return records

    def _records_of(self, rows: Sequence[DrawnRow], page: TablePage, account: Account) -> list[Record]:
        titles = _titles_of(page, account.titles, self._redact)
        with_text = {key for row in rows for key, (text, _) in row.content if text}
        for key, title in titles.items():
            if key in with_text or (page.names.get(key) and key.isdigit()):
                self._columns.setdefault(title, False)
        taken = set(titles.values())
        link_titles: dict[tuple[str, int], str] = {}
        records = []
        for row in rows:
            record = dict(self._label)
            for key, (text, links) in row.content:
                if text:
                    record[titles[key]] = self._redact(text)
                for number, link in enumerate(links):
                    if (key, number) not in link_titles:
                        bare = titles[key].startswith("link") and not page.names.get(key)
                        title = titles[key] if bare and not number else _unused(f"{titles[key]} link", taken)
                        taken.add(title)
                        link_titles[key, number] = title
                        self._columns.setdefault(title, True)
                    record[link_titles[key, number]] = self._redact(link)
            records.append(record)
        return records

    @property
    def columns(self) -> list[str]:
        """Links come last, so that the others stand as they do on the page."""
        return sorted(self._columns, key=self._columns.__getitem__)

    def _load(self) -> None:
        """A run that is resumed adds to the rows of its earlier part."""
        if not self._is_loaded and self.path.exists():
            try:
                reader = csv.DictReader(io.StringIO(self.path.read_bytes().decode("utf-8-sig"), newline=""))
                self._records = list(reader)
            except (OSError, UnicodeDecodeError, csv.Error) as error:
                raise ActionError(f"{self.path} is there already, and cannot be added to: {error}") from error
            self._columns = dict.fromkeys(reader.fieldnames or (), False)
        self._is_loaded = True

    def save(self) -> None:
        columns = self.columns
        try:
            if self._is_loaded:
                write_sheet(
                    self.path, [columns, *([each.get(name) for name in columns] for each in self._records)]
                )
        except OSError as error:
            raise ActionError(f"cannot write {self.path}: {error.strerror}") from error


def _may_continue(earlier: TablePage, later: TablePage) -> bool:
    """Between two `collect` steps, the same place may have come to show another record's rows."""
    same_elements = bool(earlier.rows) and earlier.rows[0].serial in {row.serial for row in later.rows}
    return earlier.address == later.address and (same_elements or len(earlier.contents) >= TELLING_ROWS)


def _titles_of(page: TablePage, of_cards: dict[str, str], redact: Callable[[str], str]) -> dict[str, str]:
    """A name for each column that no other has. A table's keys are numbers."""
    keys = list(dict.fromkeys([*page.names, *(key for row in page.rows for key in row.cells)]))
    if not all(key.lstrip("-").isdigit() for key in keys):
        for key in keys:
            if key not in of_cards:
                of_cards[key] = _unused(redact(page.names.get(key) or "link"), of_cards.values())
        return of_cards
    titles: dict[str, str] = {}
    for number, key in enumerate(sorted(keys, key=int), 1):
        titles[key] = _unused(redact(page.names.get(key) or f"Column {number}"), [FOR_ROW, *titles.values()])
    return titles


def _unused(name: str, taken: Iterable[str]) -> str:
    taken = set(taken)
    return next(each for n in count(1) if (each := f"{name} {n}" if n > 1 else name) not in taken)
