"""CSV files that a program can read, and that are safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable
from pathlib import Path

from rci_agent.storage import write_whole

_FORMULA = re.compile(r"[\t\r]|\s*[-+=@\uff0b\uff0d\uff1d\uff20]")
_CURRENCY = r"[$\u00a2-\u00a5\u20a0-\u20bf]"
_AMOUNT = r"(?:\d+|[.,]\d+)(?:[.,]\d+|[ '\u00a0\u202f]\d{3})*(?:[eE][-+]?\d+)?"
# These begin as a formula does, but compute nothing: -5, -$1,200.50, +3.2%, -4 kg, or a dash for "none".
_HARMLESS = re.compile(rf"[-+]{_CURRENCY}?{_AMOUNT}(?:\s?(?:%|{_CURRENCY})| °?[A-Za-z]{{1,3}})?|-+|\+")


def as_text(cell: str) -> str:
    """With an apostrophe in front, if a spreadsheet would run it as a formula."""
    return f"'{cell}" if _FORMULA.match(cell) and not _HARMLESS.fullmatch(cell) else cell


def as_meant(cell: str) -> str:
    """Without the apostrophe of `as_text`."""
    return cell[1:] if as_text(cell[1:]) == cell and cell else cell


def write_sheet(path: Path, rows: Iterable[Iterable[object]]) -> None:
    """Replaces the file in one step. The first row is the header, and None is an empty cell."""
    text = _as_csv(rows)
    # Excel garbles UTF-8 that has no byte order mark. Plain ASCII needs none.
    write_whole(path, text if text.isascii() else f"\ufeff{text}")


def add_to_sheet(path: Path, row: Iterable[object]) -> None:
    with path.open("a", encoding="utf-8", errors="backslashreplace", newline="") as file:
        file.write(_as_csv([row]))


def _as_csv(rows: Iterable[Iterable[object]]) -> str:
    sheet = io.StringIO()
    csv.writer(sheet).writerows(["" if cell is None else as_text(str(cell)) for cell in row] for row in rows)
    return sheet.getvalue()
