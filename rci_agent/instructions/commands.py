"""Finds the line on which a shell command ends. Only bash knows its grammar, so bash is asked."""

import re
import subprocess
from collections.abc import Sequence

from rci_agent.errors import ActionError

_UNCLOSED = re.compile("unexpected end of file|unexpected EOF")
_OPEN_HEREDOC = re.compile(r"delimited by end-of-file \(wanted `(.*)'\)")
MOST_TRIES = 500


def command_lines(lines: Sequence[str]) -> tuple[int, set[int]]:
    """How many of these lines the first command takes, and which of them are the text of a heredoc.

    Raises `ActionError` if a loop, quote or heredoc is left open.
    """
    count, heredoc_lines = 1, set[int]()
    for _ in range(MOST_TRIES):
        if count > len(lines):
            break
        text = "\n".join(lines[:count])
        complaint = _complaint_about(text)
        if heredoc := _OPEN_HEREDOC.search(complaint):
            ends = (n for n in range(count, len(lines)) if lines[n].lstrip("\t") == heredoc[1])
            end = next(ends, len(lines))
            heredoc_lines.update(range(count, end))
            count = end + 1
        elif _UNCLOSED.search(complaint) or (len(text) - len(text.rstrip("\\"))) % 2:
            count += 1
        elif complaint and count > 1:
            break
        else:
            return count, heredoc_lines
    raise ActionError("it is not certain where the command ends; give it as one JSON string")


def _complaint_about(text: str) -> str:
    # With -n, bash reads the commands and runs none. With no locale, it complains in English.
    parsed = subprocess.run(
        ["bash", "--norc", "-n", "-O", "extglob"],
        input=f"{text}\n",
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        env={},
    )
    return parsed.stderr
