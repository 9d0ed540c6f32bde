"""How to tell git's own records from the user's files."""

import hashlib
import re

# Outside the folder, a work tree may belong to a bare repository.
REPOSITORY = re.compile(r"(?:.*?/)??\.git(?=/|$)|\.\./.*?\.(?:git|bare)(?=/|$)", re.DOTALL)


def repository_of(path: str) -> str:
    """The folder of git's data that the path is or lies in, or ""."""
    found = REPOSITORY.match(path)
    return found[0] if found else ""


def is_index(path: str) -> bool:
    return path.endswith("/index") and bool(repository_of(path))


def index_digest(data: bytes) -> str:
    """The same for as long as the same things are staged, although `git status` writes the file anew.

    It is "" for an index of a rare kind.
    """
    hashes = (hashlib.new(name, usedforsecurity=False) for name in ("sha1", "sha256"))
    for checksum in hashes:
        checksum.update(data[: -checksum.digest_size])
        if data.startswith(b"DIRC") and data.endswith(checksum.digest()):
            return _staged(data, checksum.digest_size)
    return ""


def _staged(data: bytes, id_size: int) -> str:
    """gitformat-index(5) has the layout. Of an entry's first 40 bytes, all but its mode is a cache."""
    digest, start, is_packed = hashlib.sha256(), 12, data[4:8] == (4).to_bytes(4)
    for _ in range(min(int.from_bytes(data[8:12]), len(data) // 62)):
        flags = start + 40 + id_size
        name = flags + (4 if data[flags : flags + 1] >= b"\x40" and data[flags] & 0x40 else 2)
        while is_packed and data[name : name + 1] >= b"\x80":  # how much of the last name to drop
            name += 1
        if not (end := data.find(b"\0", name + is_packed) + 1):
            return ""
        digest.update(data[start + 24 : start + 28] + data[start + 40 : end])
        start = end if is_packed else end + (start - end) % 8
    return "" if data.startswith(b"link", start) else f"index:{digest.hexdigest()}"
