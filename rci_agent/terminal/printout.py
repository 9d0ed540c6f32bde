"""All that the last command printed, as it printed it. The screen holds only what a person would see."""

import re

from rci_agent.errors import ActionError
from rci_agent.terminal.screen import UNDECODED

MOST_CHARACTERS = 5_000_000
TAIL = 8_000
# The shell says this itself, once the command has ended.
JOB_NEWS = re.compile(r"(?:\[\d+\][-+ ] +(?:Done|Exit \d+|Terminated|Killed) {2,}.*\n)+\Z")


class Printout:
    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self._parts: list[str] = []
        self._size = 0
        self.tail = ""

    def add(self, text: str) -> None:
        self._size += len(text)
        self.tail = (self.tail + text)[-TAIL:]
        if self._size <= MOST_CHARACTERS:
            self._parts.append(text)
        else:
            self._parts.clear()

    def text(self) -> str:
        if self._size > MOST_CHARACTERS:
            raise ActionError(
                f"the output has over {MOST_CHARACTERS:,} characters: write it to a file instead"
            )
        # The terminal puts a return before each line feed, and changes nothing else.
        text = "".join(self._parts).replace("\r\n", "\n")
        if UNDECODED.search(text):
            raise ActionError("the output is not UTF-8 text: convert it with iconv, or write it to a file")
        return text[:-TAIL] + JOB_NEWS.sub("", text[-TAIL:])
