"""Changes that were not applied are kept in the run's folder, from where `rci apply` can take them."""

import json
import mmap
import os
import re
import stat
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from rci_agent.errors import SetupError
from rci_agent.runtime.secrets import Secrets
from rci_agent.runtime.trace import read_trace
from rci_agent.storage import refuse_newer, write_whole
from rci_agent.terminal.changes.change import FORMAT, Change, stored_changes
from rci_agent.terminal.changes.file_tree import FileTree, is_file, is_link
from rci_agent.terminal.changes.move_plan import JOURNAL
from rci_agent.terminal.changes.open_files import IN_USE
from rci_agent.terminal.changes.pending import CHANGED_MEANWHILE, Pending
from rci_agent.terminal.changes.preview import shown
from rci_agent.terminal.changes.undo import read_journal

LIST, FILES = "changes.json", "changes"
LARGEST_REWRITTEN = 20_000_000
SECRET_IN_FORMAT_1 = re.compile(r"\{\{[A-Z][A-Z0-9_]*\}\}")
NEEDS_SECRET = "had a secret in it, which was not kept: give it again with --secret"
NOT_AS_KEPT = "is no longer in the run's folder as the run left it"


class KeptChanges:
    """New and modified files go to `changes/`, and the list of all changes to `changes.json`."""

    def __init__(self, run_dir: Path, secrets: Secrets) -> None:
        self.run_dir, self.folder, self._secrets = run_dir, run_dir / FILES, secrets
        self._changes: dict[str, Change] = {}
        self._hidden: set[str] = set()  # the paths with a secret in a name
        self._flaws: dict[str, str] = {}
        self._names = 0

    def add(self, changes: Sequence[Change], pending: Pending, doubt: str = "", unfinished: str = "") -> None:
        """`doubt` is for whoever applies them to know. `unfinished` is why they may be half written."""
        if not changes:
            return
        self.folder.mkdir(exist_ok=True)
        redact = self._secrets.redact
        for change in changes:
            kept = _with_names(change, redact)
            self._hidden |= {kept.path} if kept != change else set()
            self._flaws.pop(kept.path, None)
            flaw = pending.flaws.get(change.path) or pending.flaws.get(change.origin)
            if flaw and flaw != IN_USE:  # that may have passed by the time they are applied
                self._flaws[kept.path] = flaw
            if change.data:
                kept = replace(kept, data=self._take(change, kept.path, pending.files))
            self._changes[kept.path] = kept
        listed = {"format": FORMAT, "folder": redact(str(pending.folder.root)), "doubt": redact(doubt)}
        listed |= {"unfinished": redact(unfinished), "hidden": sorted(self._hidden), "flaws": self._flaws}
        listed |= {"changes": [change.as_stored() for change in self._changes.values()]}
        write_whole(self.run_dir / LIST, json.dumps(listed, indent=1) + "\n")

    def _take(self, change: Change, path: str, files: FileTree) -> str:
        """Under its own path, unless an earlier file is in the way or it lies outside the folder."""
        kept, name = FileTree(self.folder), path.replace("../", "(up)/")
        try:
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            kept.remove(name)
        except OSError:
            self._names += 1
            name = f"(file {self._names})"
        assert change.after
        try:
            files.link(change.data, kept, name)
        except PermissionError:  # this file system has no hard links
            with files.open(change.data) as source:
                kept.create(name, change.after, source)
        kept.chmod(name, change.after.mode | stat.S_IRUSR | stat.S_IWUSR)
        _hide_secrets(self.folder / name, self._secrets)
        return name


@dataclass(frozen=True)
class Kept:
    """The kept changes that are not applied at present."""

    folder: FileTree
    files: FileTree
    changes: list[Change]
    flaws: dict[str, str]
    doubt: str
    unfinished: str


def read_kept(place: Path, run_dir: Path, secrets: Secrets, scratch: Path) -> Kept:
    """`place` has the list, and is `run_dir` or a graph's node in it. Files with secrets go to `scratch`."""
    try:
        listed = json.loads((place / LIST).read_bytes())
        refuse_newer(place / LIST, listed["format"], FORMAT)
        changes, files = stored_changes(listed), FileTree(place / FILES)
        if listed["format"] == 1:
            listed, changes = _from_format_1(changes, files, run_dir)
        folder, flaws = FileTree(Path(secrets.restore(listed["folder"]))), dict(listed["flaws"])
        hidden, doubt, unfinished = set(listed["hidden"]), listed["doubt"], listed["unfinished"]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise SetupError(f"cannot read {place / LIST}: {error}") from error
    if not folder.root.is_dir():
        raise SetupError(f"{folder.root} is gone: move it back there to apply the run's changes")
    applied = set()
    for journal, done in map(read_journal, (file.parent for file in run_dir.glob(f"undo/*/{JOURNAL}"))):
        applied |= (
            {c.path for c in done} if journal.get("kept_in") == os.path.relpath(place, run_dir) else set()
        )
    waiting: list[Change] = []
    for kept in changes:
        change = _with_names(kept, secrets.restore) if kept.path in hidden else kept
        if change.path in applied:
            continue
        if kept.path in hidden and change == kept:
            flaws[change.path] = NEEDS_SECRET
        elif kept.path in flaws:
            flaws[change.path] = flaws[kept.path]
        if change.data:
            change, flaw = _with_bytes(change, files, secrets, scratch / str(len(waiting)))
            flaws |= {change.path: flaw} if flaw else {}
        waiting.append(change)
    return Kept(folder, files, waiting, flaws, doubt, unfinished)


def _with_names(change: Change, alter: Callable[[str], str]) -> Change:
    before, after = (
        e and is_link(e) and replace(e, content=alter(e.content)) for e in (change.before, change.after)
    )
    names = {"path": alter(change.path), "origin": alter(change.origin)}
    return replace(change, before=before or change.before, after=after or change.after, **names)  # type: ignore[arg-type]


def _with_bytes(change: Change, files: FileTree, secrets: Secrets, spare: Path) -> tuple[Change, str]:
    """The change, reading from a file that has exactly the bytes that the sandbox wrote, or else why not."""
    after = change.after
    assert after

    def is_whole(name: str) -> bool:
        now = files.entry(name)
        if not now or not is_file(now):
            return False
        as_index = after.content.startswith("index:")
        return files.digest(name, as_index) == after.content if after.content else now.size == after.size

    if is_whole(change.data):
        return change, ""
    with suppress(OSError):
        text = files.read(change.data, 2 * LARGEST_REWRITTEN).decode(errors="surrogateescape")
        spare.write_bytes(secrets.restore(text).encode(errors="surrogateescape"))
        if is_whole(name := os.path.relpath(spare, files.root)):
            return replace(change, data=name), ""
        if re.search(r"\{\{[\w-]+\}\}", text):
            return change, NEEDS_SECRET
    return change, NOT_AS_KEPT


def _from_format_1(
    changes: Sequence[Change], files: FileTree, run_dir: Path
) -> tuple[dict[str, object], list[Change]]:
    """That release named the folder only in the trace, and left the attributes on the files."""
    events = read_trace(run_dir / "trace.jsonl")
    folders = {event["folder"] for event in events if event["type"] == "changes"}
    if len(folders) != 1:
        raise ValueError("the trace does not say which folder these changes are for")
    folder, known = FileTree(Path(folders.pop())), []
    for change in changes:
        before, after = change.before, change.after
        if before and (now := folder.entry(change.path)):
            before = replace(before, attributes=now.attributes, modified_ns=now.modified_ns)
        if after and (
            source := files.entry(change.data)
            if change.data
            else change.keeps and folder.entry(change.origin)
        ):
            modified = source.modified_ns if change.keeps else after.modified_ns
            after = replace(after, attributes=source.attributes, size=source.size, modified_ns=modified)
        known.append(replace(change, before=before, after=after))
    hidden = [
        c.path for c in known if not c.before and _with_names(c, lambda s: SECRET_IN_FORMAT_1.sub("", s)) != c
    ]
    last_views = [event["view"] for event in events if event["type"] == "step"][-1:]
    unfinished = "a command still waits for input" * any(
        "\n[waiting for input" in view for view in last_views
    )
    # After a conflict, its list has the other person's version as the one to replace.
    reason = "".join(event["reason"] for event in events if event["type"] == "outcome")
    named = reason.partition(f" {CHANGED_MEANWHILE}")[0] if CHANGED_MEANWHILE in reason else ""
    flaws = {
        c.path: CHANGED_MEANWHILE
        for c in known
        if f" {shown(c.path)}," in f"{named}," or named.endswith(" more")
    }
    listed = {
        "folder": str(folder.root),
        "flaws": flaws,
        "hidden": hidden,
        "doubt": "",
        "unfinished": unfinished,
    }
    return dict(listed), known


def _hide_secrets(path: Path, secrets: Secrets) -> None:
    """A kept file has `{{NAME}}` where a secret was. A very large one that holds a secret is dropped."""
    if not secrets.hides_any:
        return
    if path.stat().st_size <= LARGEST_REWRITTEN:
        text = path.read_bytes().decode(errors="surrogateescape")
        if (hidden := secrets.redact(text)) != text:
            path.write_bytes(hidden.encode(errors="surrogateescape"))
        return
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        if any(data.find(os.fsencode(value)) >= 0 for value in secrets.values.values()):
            path.unlink()
