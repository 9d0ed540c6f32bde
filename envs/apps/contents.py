"""Makes the data that jobs start from, and reads what editors and downloads leave behind."""

import csv
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path
from random import Random

from bs4 import BeautifulSoup

from ..web.apps import Database, Records, Row
from ..web.judging import Stage
from .hosting import DATABASE


def fill_database(stage: Stage, tables: Mapping[str, list[Row]]) -> None:
    """A table's columns are those of its first row, and its rows have the ids 1, 2 and so on."""
    database = Database(stage.folder / DATABASE)
    for table, rows in tables.items():
        database.create(f"create table {table} (id integer primary key autoincrement, {', '.join(rows[0])})")
        database.insert(table, rows)


def offered(stage: Stage, name: str, content: bytes) -> Path:
    """A file of the user's, for the agent to upload."""
    (stage.folder / "offered").mkdir(exist_ok=True)
    (file := stage.folder / "offered" / name).write_bytes(content)
    return file


def some_day(random: Random, year: int = 2025) -> str:
    return str(date(year, 1, 1) + timedelta(random.randrange(365)))


def paragraphs(html: str) -> list[str]:
    """Rich text as a reader takes it, whichever editor wrote it: its lines, with `**` around bold words."""
    soup = BeautifulSoup(html, "lxml")
    for bold in soup.select("b, strong"):
        bold.insert(0, "**")
        bold.append("**")
    for block in soup.select("p, div, li, br, h1, h2, h3, h4"):
        block.insert_before("\n")
        block.insert_after("\n")
    return [" ".join(line.split()) for line in re.findall(r".*\S.*", soup.get_text())]


def code_lines(text: str) -> list[str]:
    """Spaces at the end of a line or a file do not count."""
    return [line.rstrip() for line in text.rstrip().splitlines()]


def read_files(folder: Path, record_of: Callable[[str, str], Row]) -> Records:
    """`record_of` is given each file's path and text."""
    records: Records = {}
    for path in folder.rglob("*"):
        name = str(path.relative_to(folder))
        if any(part.startswith((".", "__pycache__", "__marimo__")) for part in Path(name).parts):
            continue  # checkpoints and caches
        if path.is_symlink() or not path.is_file():
            records["files", name] = {"path": name}
        else:
            with suppress(FileNotFoundError):  # it is being moved
                records["files", name] = record_of(name, path.read_text(errors="replace"))
    return records


def last_download(stage: Stage) -> str:
    """The text of the newest download. An earlier, wrong one harms nothing."""
    files = sorted(stage.downloads.glob("[!.]*"), key=lambda file: file.stat().st_mtime_ns)
    return files[-1].read_text(errors="replace") if files else ""


def downloaded_column(stage: Stage, column: str) -> list[str]:
    return sorted(row.get(column) or "" for row in csv.DictReader(last_download(stage).splitlines()))
