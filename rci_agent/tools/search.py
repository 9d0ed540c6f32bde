"""Keyword search over a folder of documents, ranked by SQLite's BM25."""

import os
import re
import sqlite3
import textwrap
import threading
from collections.abc import Iterator
from pathlib import Path

from rci_agent.errors import SetupError
from rci_agent.storage import read_text
from rci_agent.tools.tool import Tool, ToolError

SUFFIXES = (".txt", ".md", ".rst", ".csv", ".tsv", ".html", ".htm")
MAX_BYTES = 50_000_000
PASSAGE_LENGTH = 600
PASSAGES_SHOWN = 3
QUERY_WORDS = 50
# Scripts with no spaces between words. Each character is indexed, and they are searched for in pairs.
HAN_AND_KANA = "\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003134f"
THAI_AND_KIN = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
_UNSPACED = f"[{HAN_AND_KANA}{THAI_AND_KIN}]"
_GAPS = {
    "p div table ul ol dl pre blockquote section article header footer nav aside title hr": "\n\n",
    "h1 h2 h3 h4 h5 h6 br li dt dd tr td th caption figcaption summary option label button legend": " ",
}


class Library:
    """Hidden files and links are left out, so that nothing outside the folder is ever read."""

    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise SetupError(f"there is no folder of documents at {folder}")
        self._folder = folder.resolve()
        self._lock = threading.Lock()
        self._indexed: dict[Path, tuple[int, int]] = {}
        self._unread: list[str] = []  # always named, since one of them may hold the answer
        self._index = sqlite3.connect(":memory:", check_same_thread=False)
        columns = "name, text unindexed, words"
        self._index.execute(f"create virtual table passages using fts5({columns}, tokenize=porter)")

    def tool(self) -> Tool:
        description = "The passages of the user's documents that best match some keywords."
        return Tool("search", description, "refund policy", self.search)

    def search(self, query: str) -> str:
        return "\n".join(f"{name}: {text}" for name, text in self.passages(query)) + self._caveat

    @property
    def _caveat(self) -> str:
        return f"\n(not read, as no text could be had: {', '.join(self._unread[:10])})" * bool(self._unread)

    def all_passages(self) -> list[tuple[str, str]]:
        with self._lock:
            self._refresh()
            if self._unread:
                raise ToolError(f"{self._unread[0]} cannot be read as text: mend it, or move it away")
            return self._index.execute("select name, text from passages order by rowid").fetchall()

    def passages(self, query: str, most: int = PASSAGES_SHOWN) -> list[tuple[str, str]]:
        words = list(_keywords(query))[:QUERY_WORDS]
        if not words:
            raise ToolError("give some words to search for")
        with self._lock:
            self._refresh()
            found = self._index.execute(
                "select name, text from passages(?) order by rank limit ?",
                (" OR ".join(f'"{word}"' for word in words), most),
            ).fetchall()
        if not found:
            raise ToolError(
                f"none of the {len(self._indexed)} documents has any of these words{self._caveat}"
            )
        return found

    def _refresh(self) -> None:
        try:
            files = {path: (path.stat().st_size, path.stat().st_mtime_ns) for path in self._documents()}
            if sum(size for size, _ in files.values()) > MAX_BYTES:
                raise ToolError(f"the documents exceed {MAX_BYTES:,} bytes: name a smaller folder")
            if files != self._indexed:
                with self._index:
                    self._index.execute("delete from passages")
                    self._unread = []
                    for path in files:
                        name = os.fsencode(path.relative_to(self._folder)).decode(errors="replace")
                        rows = ((name, text, re.sub(_UNSPACED, r" \g<0> ", text)) for text in _passages(path))
                        try:
                            self._index.executemany("insert into passages values (?, ?, ?)", rows)
                        except SetupError:
                            self._unread.append(name)
                self._indexed = files
        except OSError as error:
            raise ToolError(f"cannot read {error.filename}: {error.strerror}") from error

    def _documents(self) -> Iterator[Path]:
        for parent, folders, names in os.walk(self._folder):
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            for path in (Path(parent, name) for name in sorted(names) if not name.startswith(".")):
                if path.suffix.lower() in SUFFIXES and path.is_file() and not path.is_symlink():
                    yield path


def _keywords(query: str) -> Iterator[str]:
    for word, run in re.findall(rf"((?:(?!{_UNSPACED})\w)+)|({_UNSPACED}+)", query):
        yield from [word] if word else (" ".join(run[at : at + 2]) for at in range(max(len(run) - 1, 1)))


def _text_of_page(html: str) -> str:
    """Blocks and cells are set apart, while a tag inside a word or a number splits nothing."""
    from bs4 import BeautifulSoup

    page = BeautifulSoup(html, "lxml")
    for names, gap in _GAPS.items():
        for element in page.find_all(names.split()):
            element.insert_before(gap)
            element.insert_after(gap)
    for raised in page.find_all("sup"):  # or 10 with a footnote 2 would be 102
        raised.insert_before("^")
    return page.get_text()


def _passages(path: Path) -> Iterator[str]:
    text = re.sub(r"\r\n?", "\n", read_text(path, MAX_BYTES))
    if path.suffix.lower() in (".html", ".htm"):
        text = _text_of_page(text)
    between = r"\n" if path.suffix.lower() in (".csv", ".tsv") else r"\n\s*\n"
    # A heading stays with the paragraph under it.
    for paragraph in re.split(between, re.sub(r"(?m)^(#.*)\n\s*", r"\1 ", text)):
        yield from textwrap.wrap(" ".join(paragraph.split()), PASSAGE_LENGTH)
