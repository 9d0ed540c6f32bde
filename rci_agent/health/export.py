"""Finds the XML in a zip or a folder, and gives it in pieces that a strict parser accepts."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from rci_agent.errors import SetupError

PIECE = 1 << 20
HEAD = 1 << 17  # the DTD before the root element has about 8,000 bytes
# Real exports shrink some 25 times in their zip, and a bomb about 1,000 times.
MOST_SHRUNK, HARMLESS_SIZE, LARGEST_SIZE = 400, 64 << 20, 32 << 30
_COMMENT_OR_TAG = re.compile(rb"<!--.*?(?:-->|\Z)|<([A-Za-z_][\w:.-]*)", re.DOTALL)
_CONTROLS = bytes(set(range(32)) - set(b"\t\n\r"))
_START_TWICE = re.compile(rb'(startDate="[^"]*" )startDate=')  # iOS 16 wrote this for endDate


def locate(path: Path) -> Path:
    """The file that holds the export: the path itself, or the one such XML file in the folder."""
    if not path.exists():
        raise SetupError(f"there is no {path}: give the Health app's export.zip, its folder or its XML file")
    if not path.is_dir():
        return path
    files = (file for pattern in ("*.xml", "*/*.xml") for file in path.glob(pattern) if file.is_file())
    return path / _the_one(
        path, [str(file.relative_to(path)) for file in files if _has_root(file.open("rb"))]
    )


def is_export(path: Path) -> bool:
    try:
        with _opened(locate(path)) as (stream, _):
            return _has_root(stream)
    except (SetupError, OSError):
        return False


def pieces(file: Path) -> Iterator[tuple[bytes, float]]:
    """The XML from its root element on, with the share that has been read.

    The DTD is left out, since iOS 16 wrote a broken one. So no entity can be declared, and none expands.
    """
    with _opened(file) as (stream, size):
        head = stream.read(HEAD)
        if (start := _root_at(head)) is None:
            raise SetupError(
                f"{file} is not an Apple Health export: it has no HealthData element at its start"
            )
        rest = b"\n" * head.count(b"\n", 0, start) + head[start:]  # so that errors name the file's own lines
        while more := stream.read(PIECE):
            end = more.rfind(b">") + 1 or len(more)
            yield _mended(rest + more[:end]), stream.tell() / size
            rest = more[end:]
        yield _mended(rest), 1.0


def _mended(xml: bytes) -> bytes:
    return _START_TWICE.sub(rb"\1endDate=", xml.translate(None, _CONTROLS))


@contextmanager
def _opened(file: Path) -> Iterator[tuple[IO[bytes], int]]:
    with file.open("rb") as stream:
        if not stream.peek(2).startswith(b"PK"):
            yield stream, file.stat().st_size or 1
            return
        try:
            with zipfile.ZipFile(stream) as archive:
                member = _member(file, archive)
                with archive.open(member) as unpacked:
                    yield unpacked, member.file_size
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
            raise SetupError(f"{file} is cut off or damaged ({error}): copy or export it again") from error


def _member(file: Path, archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    members = [each for each in archive.infolist() if each.filename.lower().endswith(".xml")]
    # Only these two methods unpack in bounded memory.
    if any(
        m.flag_bits & 1 or m.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members
    ):
        raise SetupError(f"{file} is encrypted or packed in an unusual way: unpack it and give its folder")
    member = archive.getinfo(_the_one(file, [m.filename for m in members if _has_root(archive.open(m))]))
    if member.file_size > min(LARGEST_SIZE, max(HARMLESS_SIZE, MOST_SHRUNK * file.stat().st_size)):
        raise SetupError(f"{file} would unpack to {member.file_size:,} bytes, far more than an export does")
    return member


def _the_one(place: Path, names: list[str]) -> str:
    names = sorted(name for name in names if not re.search(r"(^|/)(__MACOSX/|\.[^./])", name))
    if not names:
        raise SetupError(f"{place} is not an Apple Health export: it holds no XML file with HealthData")
    if len(names) > 1:
        raise SetupError(f"{place} holds several exports ({names[0]}, {names[1]}): give one XML file")
    return names[0]


def _has_root(stream: IO[bytes]) -> bool:
    with stream:
        return _root_at(stream.read(HEAD)) is not None


def _root_at(head: bytes) -> int | None:
    first = next((found for found in _COMMENT_OR_TAG.finditer(head) if found[1]), None)
    return first.start() if first and first[1] == b"HealthData" else None
