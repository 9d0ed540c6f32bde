"""`write` and `edit`. The shell reads and writes the file, so they reach only what a command can."""

import codecs
import json
import os
import re
from collections.abc import Callable

from rci_agent.errors import ActionError
from rci_agent.terminal.bash import Bash
from rci_agent.terminal.masking import MASK
from rci_agent.terminal.sandbox.limits import HOME, MEGABYTE
from rci_agent.terminal.screen import UNDECODED

LARGEST_FILE = 20 * MEGABYTE
# The first character that it prints says whether there is a file.
READ = f"""
if [ -f "$1" ]; then printf +; head -c {LARGEST_FILE + 1} < "$1"
elif [ -e "$1" ]; then echo "it is not an ordinary file" >&2; exit 1; fi
"""
WRITE = 'mkdir -p -- "$(dirname -- "$1")" && cat > "$1"'  # in place, which keeps its mode and its links


class FileEditor:
    def __init__(self, bash: Bash, path: str, would_hide: Callable[[str], bool]) -> None:
        """`would_hide` says whether a mask could stand for something, given the text that the file holds."""
        if not path or path.endswith("/") or re.search("[\0\n]", path):
            raise ActionError("the path must name a file")
        self._bash, self._name, self._would_hide = bash, path, would_hide
        self._path = re.sub(r"^~/", f"{HOME}/", path)

    def write(self, text: str) -> str:
        """Exactly this text, in UTF-8. The report says if that has changed the file's form."""
        earlier, encoding = self._read() or ("", "utf-8")
        self._write(text, "utf-8", earlier)
        lost = ["CRLF line endings"] if "\r\n" in earlier and "\r" not in text and "\n" in text else []
        lost += ["another encoding than UTF-8"] if encoding != "utf-8" or UNDECODED.search(earlier) else []
        return f"it had {' and '.join(lost)} until now, which only `edit` keeps" if lost else ""

    def edit(self, old: str, new: str) -> str:
        """Every other byte stays. A line break in either text stands for the kind that the file has there."""
        if not old:
            raise ActionError("OLD is empty: give the text to replace, or use `write`")
        if (found := self._read()) is None:
            raise ActionError(f"{self._name}: No such file or directory")
        text, encoding = found
        if len(text) > LARGEST_FILE // (1 if encoding == "utf-8" else 4):
            raise ActionError(f"{self._name} is too large for `edit`: use sed")
        if UNDECODED.search(text) and not new.isascii():
            raise ActionError(f"{self._name} is not UTF-8, so NEW must be ASCII: convert it with iconv")
        start, end = self._only_place(text, old)
        line_end = text.find("\n", start)
        line_end = text.rfind("\n") if line_end < 0 else line_end
        if "\r" not in old and line_end > 0 and text[line_end - 1] == "\r":
            new = re.sub(r"\r?\n", "\r\n", new)
        self._write(text[:start] + new + text[end:], encoding, text)
        return f"replaced at line {text.count(chr(10), 0, start) + 1}"

    def _only_place(self, text: str, old: str) -> tuple[int, int]:
        line_break = "\n" if "\r" in old else r"(?:\r\n|(?<!\r)\n)"
        pattern = re.compile(line_break.join(map(re.escape, old.split("\n"))))
        if first := pattern.search(text):
            if second := pattern.search(text, first.start() + 1):
                lines = [text.count("\n", 0, each.start()) + 1 for each in (first, second)]
                raise ActionError(
                    f"OLD occurs more than once in {self._name}, first at lines {lines[0]} and {lines[1]}: "
                    "give more of the text around it"
                )
            return first.span()
        problem = f"OLD does not occur in {self._name}"
        if MASK in old:
            raise ActionError(f"{problem}: {MASK} stands for a hidden value, so choose text without it")
        if old.split() and (near := re.search(r"\s+".join(map(re.escape, old.split())), text)):
            line = text.count("\n", 0, near.start()) + 1
            raise ActionError(f"{problem}, but line {line} differs only in its spaces or tabs: see `cat -A`")
        raise ActionError(problem)

    def _read(self) -> tuple[str, str] | None:
        """Its text and its encoding. A byte order mark stays in the text, as do bytes that are no text."""
        if not (said := self._in_shell(READ)):
            return None
        data, encoding = said[1:], "utf-8"
        if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            encoding = json.detect_encoding(data) + ("-le" if data[0] == 0xFF else "-be")
        try:
            return data.decode(encoding, "surrogateescape"), encoding
        except UnicodeDecodeError:  # it only began like UTF-16
            return data.decode(errors="surrogateescape"), "utf-8"

    def _write(self, text: str, encoding: str, earlier: str) -> None:
        if text.count(MASK) > earlier.count(MASK) and self._would_hide(earlier):
            raise ActionError(
                f"{MASK} stands for a value that you may not see, and writing it would destroy that value: "
                "use `edit` on the text around it, or append with >>"
            )
        try:
            self._in_shell(WRITE, text.encode(encoding, "surrogateescape"))
        except UnicodeEncodeError as error:
            raise ActionError("the text holds half of a surrogate pair, which cannot be written") from error

    def _in_shell(self, script: str, data: bytes = b"") -> bytes:
        worked, said = self._bash.aside(script, [self._path], data)
        if not worked:
            raise ActionError(f"{self._name}: {os.fsdecode(said).strip().rpartition(': ')[2]}")
        return said
