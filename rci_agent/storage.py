"""Rules for every file that we keep: it is whole or absent, has one writer, and names its format."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import filelock

from rci_agent.errors import SetupError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a draft to write. It takes the path's place in one rename, once it is on the disk."""
    draft = path.with_name(f".{path.name}.partial")
    try:
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_whole(path: Path, content: str | bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content.encode(errors="backslashreplace") if isinstance(content, str) else content)


def read_text(path: Path, max_bytes: int) -> str:
    """A text file as people save it: UTF-8, UTF-16 with its byte order mark, or Windows-1252."""
    from bs4.dammit import UnicodeDammit  # late, because every command imports this module

    try:
        with path.open("rb") as file:
            content = file.read(max_bytes + 1)
    except OSError as error:
        raise SetupError(f"cannot read {path}: {error.strerror}") from error
    if len(content) > max_bytes:
        raise SetupError(f"{path} is too large: the limit is {max_bytes:,} bytes")
    text = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup if content else ""
    if text is None or "\0" in text:
        raise SetupError(f"{path} is not a text file: save it as plain text or CSV, in UTF-8")
    return text


def unused_name(path: Path) -> Path:
    """The path itself if it is free, or else `name (2).ext` and so on."""
    numbered = (path.with_stem(f"{path.stem} ({number})") for number in count(2))
    return next(other for other in numbered if not other.exists()) if path.exists() else path


@contextmanager
def sole_writer(lock: Path) -> Iterator[None]:
    """Keeps every other process that asks for the same lock out of the lock's folder."""
    try:
        held = filelock.FileLock(lock).acquire(blocking=False)
    except filelock.Timeout as error:
        raise SetupError(
            f"another run is writing to {lock.parent}: wait for it, or choose another --out"
        ) from error
    with held:
        yield


def refuse_newer(path: Path, found: int, newest_known: int) -> None:
    """Each argument after the path is the number of a format."""
    if found > newest_known:
        raise SetupError(f"{path} was written by a newer rci-agent: upgrade to read it")
