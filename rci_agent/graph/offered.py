"""What the planner is shown of the user's files, folders and scripts."""

import mimetypes
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from rci_agent.errors import SetupError
from rci_agent.graph.health_files import holds_health
from rci_agent.health.export import is_export
from rci_agent.storage import read_text
from rci_agent.terminal.masking import SECRET_FILE, FileSecrets

FILES_SHOWN = 20
HEAD_LINES = 6
HEAD_CHARACTERS = 600
NAMES_SHOWN = 40
SCRIPT_SHOWN = 1_500
MOST_READ = 50_000_000


def head_of(path: Path, redact: Callable[[str], str]) -> tuple[str, str]:
    """A few words on the file, and its first lines if they may be shown."""
    if SECRET_FILE.search(str(path)):
        return "holds keys, so it is not shown", ""
    if is_export(path):
        return "an Apple Health export, for the task health", ""
    if holds_health(path):
        return "holds health figures, so it is not shown", ""
    try:
        size = f"{path.stat().st_size:,} bytes"
        kind = mimetypes.guess_type(path)[0] or "text"
        if not re.search(r"text|json|xml$|yaml|toml|sql|script|sh$", kind):
            return f"{size} of {kind}", ""
        text = read_text(path, MOST_READ)
    except OSError:
        return "is not there yet", ""
    except SetupError:
        return f"{size}, and no text that can be shown", ""
    lines = text.splitlines()
    # Hidden before it is cut, since half of a secret cannot be recognised.
    head = FileSecrets([]).mask("\n".join(lines[:HEAD_LINES])[: 10 * HEAD_CHARACTERS], redact)
    return f"{size}, {len(lines):,} lines", head[:HEAD_CHARACTERS]


def names_in_folder(folder: Path) -> str:
    if is_export(folder):
        return "an Apple Health export, for the task health"
    names = []
    with suppress(OSError):
        names = sorted(path.name + "/" * path.is_dir() for path in folder.iterdir() if path.name[0] != ".")
    more = f" and {len(names) - NAMES_SHOWN:,} more" * (len(names) > NAMES_SHOWN)
    return ", ".join(names[:NAMES_SHOWN]) + more or "nothing"


def opening_of(script: Path, redact: Callable[[str], str]) -> str:
    return redact(read_text(script, MOST_READ)[: 10 * SCRIPT_SHOWN])[:SCRIPT_SHOWN].strip()
