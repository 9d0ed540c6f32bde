"""Output of any size becomes the text that a person would see, masked before anything is cut or wrapped."""

import re
from collections.abc import Callable
from contextlib import suppress

import pyte
from pyte.screens import Char, StaticDefaultDict
from wcwidth import wcwidth

from rci_agent.terminal.sandbox.process import COLUMNS, ROWS

Mask = Callable[[str], str]
ScreenRow = StaticDefaultDict[int, Char]

KEPT = 16_000  # of each end of a flood: more than a view holds
MARGIN = 16_000  # dropped beside a cut, because a secret that was cut in two cannot be recognised
HISTORY = 200  # rows, of each end
WRAPPED = -1  # a column that no cursor reaches: set in a row that runs on into the next
UNDECODED = re.compile("[\udc80-\udcff]")  # bytes that were not UTF-8
# Colours, titles and queries show nothing, and an unfinished one would swallow what follows.
UNSEEN = re.compile(
    r"\x1b\[[0-9;:]*m|\x1b\[[<=>][0-9;]*[a-zA-Z]|\x1b[\]P_^][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)|\x1b\]|[\x80-\x9f]"
)


class _Emulator(pyte.Screen):
    """Remembers the rows that scrolled away, and which line breaks only the screen's width made."""

    def __init__(self) -> None:
        self.history: list[ScreenRow] = []
        self.rows_dropped = 0
        super().__init__(COLUMNS, ROWS)

    def draw(self, data: str) -> None:
        for char in data:
            width = wcwidth(char)
            row = self.buffer[self.cursor.y]
            if width > 0:
                if self.cursor.x == self.columns and pyte.modes.DECAWM in self.mode:
                    row[WRAPPED] = self.default_char
                super().draw(char)
            elif width == 0 and self.cursor.x:  # pyte would alter a file's name, or lose the rest of the line
                before = row[self.cursor.x - 1]
                row[self.cursor.x - 1] = before._replace(data=before.data + char)

    def tab(self) -> None:
        if self.cursor.x < self.columns - 8:
            super().tab()
        else:
            self.draw(" ")

    def index(self) -> None:
        if self.cursor.y == self.lines - 1 and not (self.margins and self.margins.top):
            self.history.append(self.buffer[0])
            if len(self.history) > 2 * HISTORY:
                del self.history[HISTORY]
                self.rows_dropped += 1
        super().index()

    def erase_in_line(self, how: int = 0, private: bool = False) -> None:
        self.buffer[self.cursor.y].pop(WRAPPED, None)
        super().erase_in_line(how)

    def erase_in_display(self, how: int = 0, *args: object, **kwargs: object) -> None:
        if how in (2, 3) or (how == 0 and self.cursor.x == self.cursor.y == 0):
            self.history, self.rows_dropped = [], 0
            self.buffer.clear()
        for y in range(self.cursor.y + 1, self.lines) if how == 0 else ():
            self.buffer.pop(y, None)
        super().erase_in_display(how)


class Screen:
    def __init__(self, mask: Mask) -> None:
        self._mask = mask
        self.clear()

    def clear(self) -> None:
        self._emulator = _Emulator()
        self._stream = pyte.Stream(self._emulator)
        self._head = self._tail = ""
        self._skipped = 0

    def add(self, text: str) -> None:
        """Cheap, and bounded in memory: only the two ends of a flood are ever emulated."""
        room = KEPT + MARGIN - len(self._head)
        self._head += text[:room]
        self._tail += text[room:]
        if (excess := len(self._tail) - (KEPT + MARGIN)) > 0:
            self._tail = self._tail[excess:]
            self._skipped += excess

    @property
    def cursor_line(self) -> str:
        self._catch_up()
        return _text([self._emulator.buffer[self._emulator.cursor.y]])

    def cursor_away(self) -> tuple[int, int] | None:
        """The cursor's row and column on the screen, if there is text below it, as in an editor."""
        self._catch_up()
        cursor, rows = self._emulator.cursor, self._emulator.buffer
        return (cursor.y + 1, cursor.x + 1) if _text([rows[y] for y in range(cursor.y + 1, ROWS)]) else None

    def text(self, limit: int) -> str:
        self._catch_up()
        emulator = self._emulator
        rows = emulator.history + [emulator.buffer[y] for y in range(ROWS)]
        parts = [rows[:HISTORY], rows[HISTORY:]] if emulator.rows_dropped else [rows]
        # Masked again, now that colours and cursor movements no longer split a value.
        head, tail = (self._mask(_text(part)) for part in (parts[0], parts[-1]))
        if len(parts) == 1 and len(head) <= limit:
            return head
        gap = "\n[... the middle of this output is left out; narrow it with grep, head or tail ...]\n"
        room = max(limit - len(gap), 3)
        return _whole_lines(head[: room // 3], last=True) + gap + _whole_lines(tail[-(room - room // 3) :])

    def _catch_up(self) -> None:
        if self._skipped:
            head, tail = (self._mask(end) for end in (self._head, self._tail))
            text = f"{head[:-MARGIN]}\r\n[... about {self._skipped + 2 * MARGIN:,} characters ...]\r\n"
            text += tail[min(MARGIN, len(tail) - len(tail) // 4) :]
        else:
            text = self._mask(self._head + self._tail) if self._head else ""
        self._head = self._tail = ""
        self._skipped = 0
        for piece in re.split("(?=\x1b)", UNSEEN.sub("", UNDECODED.sub("\ufffd", text))):
            with suppress(TypeError, ValueError, UnboundLocalError):  # how pyte meets a malformed sequence
                self._stream.feed(piece)


def _text(rows: list[ScreenRow]) -> str:
    lines = [
        "".join(row[x].data for x in range(max(row, default=-1) + 1)) + ("" if WRAPPED in row else "\n")
        for row in rows
    ]
    return "\n".join(line.rstrip(" ") for line in "".join(lines).split("\n")).strip("\n")


def _whole_lines(text: str, last: bool = False) -> str:
    """Without its first or last line, which a cut has broken, unless that line is long."""
    rest = text.rpartition("\n")[0] if last else text.partition("\n")[2]
    return rest if len(text) - len(rest) < COLUMNS else text


def printable(path: str) -> str:
    """A name can hold anything, such as a line that looks like one of ours."""
    return path if path.isprintable() and "<" not in path else ascii(path)
