"""Reads the file of `--each`, as spreadsheets and people save it."""

import csv
import io
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from rci_agent.errors import SetupError
from rci_agent.sheets import as_meant
from rci_agent.storage import read_text

MAX_BYTES = 50_000_000
MAX_ROWS = 100_000
HEADER_WITHIN = 50  # lines
SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\0"


@dataclass(frozen=True, slots=True)
class InputRow:
    number: int  # from 1, without the empty rows
    line: int
    cells: Sequence[str]


@dataclass(frozen=True)
class InputSheet:
    path: Path
    header: Sequence[str]
    columns: dict[str, int]  # of each placeholder
    rows: Sequence[InputRow]

    def values_of(self, row: InputRow) -> dict[str, str]:
        return {name: row.cells[column] for name, column in self.columns.items()}


def column_key(name: str) -> str:
    """Equal for a header and the placeholder that it fills."""
    return re.sub(r"[\s_-]+", "_", name.strip()).casefold()


def read_sheet(path: Path, placeholders: Collection[str]) -> InputSheet:
    """The header is the first line that names every placeholder. Every cell stays text."""
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise SetupError(f"{path} is a workbook: save the sheet as CSV, and give that file")
    lines = io.StringIO(read_text(path, MAX_BYTES), newline=None).readlines()
    start, separator, header = _find_header(path, lines, placeholders)
    keys = list(map(column_key, header))
    if twice := [name for name in placeholders if keys.count(column_key(name)) > 1]:
        raise SetupError(f"{path}, line {start + 1}: two columns would fill {{{{{twice[0]}}}}}")
    columns = {name: keys.index(column_key(name)) for name in sorted(placeholders)}
    rows: list[InputRow] = []
    for line, cells in _records(path, lines, start, separator):
        is_header = len(header) > 1 and cells == header  # also where two files were joined
        is_rule = separator == "|" and all(re.fullmatch(r"[-:]*", cell) for cell in cells)
        if line == start + 1 or not any(cells) or is_header or is_rule:
            continue
        _check_width(f"{path}, line {line}", cells, header)
        rows.append(InputRow(len(rows) + 1, line, (cells + [""] * len(header))[: len(header)]))
        if len(rows) > MAX_ROWS:
            raise SetupError(f"{path} has more than {MAX_ROWS:,} rows: split it")
    if not rows:
        raise SetupError(f"{path} has no rows under its header")
    return InputSheet(path, header, columns, rows)


def _find_header(
    path: Path, lines: Sequence[str], placeholders: Collection[str]
) -> tuple[int, str, list[str]]:
    def missing_from(cells: Sequence[str]) -> list[str]:
        return sorted(name for name in placeholders if column_key(name) not in map(column_key, cells))

    readings = [
        (index, separator, _tidied(next(csv.reader([line], delimiter=separator, skipinitialspace=True))))
        for index, line in enumerate(line[: csv.field_size_limit()] for line in lines[:HEADER_WITHIN])
        for separator in SEPARATORS
        if line.strip()
    ]
    if not readings:
        raise SetupError(f"{path} is empty")
    # Of two lines that would do, one with several columns is the header, and the other is a title.
    index, separator, header = min(
        readings, key=lambda each: (len(missing_from(each[2])), sum(map(bool, each[2])) < 2, each[0])
    )
    if missing := missing_from(header):
        found = ", ".join(filter(None, header))[:300]
        raise SetupError(f"{path} has no column for {{{{{missing[0]}}}}}: line {index + 1} has {found}")
    # A list with one column has no separator, so "Smith, John" needs no quotes there.
    return index, separator if len(header) > 1 else _NO_SEPARATOR, header


def _records(path: Path, lines: Sequence[str], start: int, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each with the line on which it begins."""
    reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True, strict=True)
    line = start + 1
    try:
        for cells in reader:
            yield line, _tidied(cells)
            line = start + reader.line_num + 1
    except csv.Error as error:
        advice = 'close each quote, and write a quote inside a quoted cell as ""'
        raise SetupError(f"{path}, line {line}: {error}: {advice}") from error


def _tidied(cells: Sequence[str]) -> list[str]:
    """Some programs write ="007", so that a spreadsheet keeps the zeros."""
    bare = (cell.strip().strip("\ufeff\u200b") for cell in cells)
    return [as_meant(re.sub(r'\A="([^"]*)"\Z', r"\1", cell)) for cell in bare]


def _check_width(where: str, cells: Sequence[str], header: Sequence[str]) -> None:
    """One separator too many or too few would put every later value into the wrong field."""
    named = max(index for index, name in enumerate(header) if name) + 1
    if any(cells[len(header) :]):
        advice = "put quotes around a cell that holds the separator"
    elif len(cells) < named:
        advice = "give it a cell for each column, even an empty one"
    else:
        return
    raise SetupError(f"{where} has {len(cells)} cells, and the header has {len(header)}: {advice}")
