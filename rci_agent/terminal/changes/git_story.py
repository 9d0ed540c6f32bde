"""What changes to a repository's own data mean: which branches move, and which commits come and go."""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from rci_agent.terminal.changes.change import Change
from rci_agent.terminal.changes.file_tree import FileTree, is_file
from rci_agent.terminal.changes.git_data import repository_of
from rci_agent.terminal.changes.preview import shown, some_of

REF_FILE = re.compile(r"(?:worktrees/[^/]+/)?HEAD|packed-refs|refs/.*|logs/refs/stash")
OBJECT_FILE = re.compile(r"objects/(?:[0-9a-f]{2}/[0-9a-f]+|pack/[\w-]+\.(?:pack|idx))")
OBJECT_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
KINDS = {"refs/heads/": "the branch ", "refs/tags/": "the tag ", "refs/remotes/": "the remote branch "}
MOST_TOLD, MOST_COMMITS_READ, GIT_SECONDS = 10, 500, 30


@dataclass
class GitStory:
    """For one repository, or one of its submodules."""

    place: str
    events: list[str] = field(default_factory=list)
    committed: set[str] = field(default_factory=set)  # what new commits change, from the work tree's top


def git_stories(changes: Sequence[Change], folder: FileTree, files: FileTree) -> list[GitStory]:
    by_path = {change.path: change for change in changes}
    moved = {end for c in changes if c.keeps and not c.stays for end in (c.path, c.origin)}
    places = {place for path in by_path if (place := _place_of(path)) and place not in moved}
    return [_story(place, by_path, folder, files) for place in sorted(places)]


def _place_of(path: str) -> str:
    """The git folder whose references this file holds, or ""."""
    repository = repository_of(path)
    slashes = (found.start() for found in re.finditer("/", path) if found.start() >= len(repository) > 0)
    for end in slashes:
        if REF_FILE.fullmatch(path[end + 1 :]):
            return path[:end]
        if path.startswith("logs/", end + 1):
            break
    return ""


def _story(place: str, changes: Mapping[str, Change], folder: FileTree, files: FileTree) -> GitStory:
    real = [path for part in ("refs", "worktrees") for path, _ in folder.walk(f"{place}/{part}")]
    real += [f"{place}/{name}" for name in ("HEAD", "packed-refs", "logs/refs/stash")]
    before = {p.removeprefix(f"{place}/"): folder.root / p for p in real if is_file(folder.entry(p))}
    after = dict(before)
    for path, change in changes.items():
        if (name := path.removeprefix(f"{place}/")) != path:
            after.pop(name, None)
            if is_file(change.after):
                after[name] = files.root / change.data if change.data else folder.root / change.origin
    old, new = _references(before), _references(after)
    events = [_event(name, old.get(name), new.get(name)) for name in sorted({*old, *new})]
    events = sorted(filter(None, events), key=lambda event: not event.startswith(("deletes", "drops")))
    story = GitStory(place, _some(events, "references change"))
    if events:
        with tempfile.TemporaryDirectory() as scratch, suppress(OSError, subprocess.TimeoutExpired):
            _lay_out(Path(scratch), folder.root / place, after, [*old.values(), *new.values()])
            _tell_commits(story, Path(scratch), old, new)
    return story


def _references(places: Mapping[str, Path]) -> dict[str, str]:
    """Each name with its commit, or with the name that it stands for. Every stash counts as a name."""
    texts = {}
    for name in filter(REF_FILE.fullmatch, places):
        with suppress(OSError):
            texts[name] = os.fsdecode(places[name].read_bytes())
    packed = re.findall(r"(?m)^([0-9a-f]+) (refs/.*)", texts.pop("packed-refs", ""))
    stashes = re.findall(r"(?m)^[0-9a-f]+ ([0-9a-f]+) [^\t\n]*\t?(.*)", texts.pop("logs/refs/stash", ""))
    references = {name: commit for commit, name in packed} | {n: text.strip() for n, text in texts.items()}
    if stashes:
        references.pop("refs/stash", None)
    return references | {f"the stash {commit[:7]} ({words})": commit for commit, words in stashes}


def _event(name: str, old: str | None, new: str | None) -> str:
    if old == new:
        return ""
    what = shown(next((kind + name.removeprefix(p) for p, kind in KINDS.items() if name.startswith(p)), name))
    first, last = (
        shown(v[:7] if OBJECT_ID.fullmatch(v) else v.rpartition("heads/")[2]) for v in (old or "", new or "")
    )
    if name.startswith("the stash"):
        return f"{'adds' if new else 'drops'} {what}"
    if old and new:
        return f"moves {what} from {first} to {last}"
    return f"adds {what} at {last}" if new else f"deletes {what}, which was at {first}"


def _lay_out(scratch: Path, real: Path, after: Mapping[str, Path], values: Iterable[str]) -> None:
    """A repository with the old and the new objects and nothing else, so that git runs nothing of theirs."""
    links = {name: file for name, file in after.items() if OBJECT_FILE.fullmatch(name)}
    for name, file in (links | {"shallow": real / "shallow"}).items():
        (scratch / name).parent.mkdir(parents=True, exist_ok=True)
        (scratch / name).symlink_to(file)
    for name in ("refs", "objects/info"):
        (scratch / name).mkdir(parents=True)
    (scratch / "objects/info/alternates").write_bytes(bytes(real / "objects"))
    (scratch / "HEAD").write_text("ref: refs/heads/none\n")
    if any(OBJECT_ID.fullmatch(value) and len(value) == 64 for value in values):
        (scratch / "config").write_text(
            "[core]\nrepositoryformatversion=1\n[extensions]\nobjectformat=sha256\n"
        )


def _tell_commits(story: GitStory, scratch: Path, old: Mapping[str, str], new: Mapping[str, str]) -> None:
    def only_in(some: Mapping[str, str], others: Mapping[str, str], *options: str) -> Iterator[list[str]]:
        """Each commit's first line and then its files."""
        tips = [commit for name, commit in some.items() if not name.startswith("the stash")]
        asked = [
            *filter(OBJECT_ID.fullmatch, tips),
            *(f"^{c}" for c in others.values() if OBJECT_ID.fullmatch(c)),
        ]
        command = ["git", f"--git-dir={scratch}", "log", "--ignore-missing", "--stdin", "-z", *options]
        done = subprocess.run(
            [*command, "--format=%x00%x00%x00%h %s"],
            input="".join(f"{word}\n" for word in asked).encode(),
            env={"PATH": os.environ.get("PATH", os.defpath), "GIT_CONFIG_NOSYSTEM": "1"},
            capture_output=True,
            check=False,
            timeout=GIT_SECONDS,
        )
        for record in re.split("\0{3,}", os.fsdecode(done.stdout))[1:]:
            yield [word.removeprefix("\n") for word in record.split("\0") if word]

    if lost := [title[:70] for title, *_ in only_in(old, new)]:
        count = f"{len(lost):,} commit{'s' * (len(lost) > 1)}"
        story.events.append(f"leaves {count} on no branch or tag: {some_of(lost, 3)}")
    made = []
    for title, *names in only_in(new, old, "--name-only", "--no-renames", f"-{MOST_COMMITS_READ}"):
        story.committed.update(names)
        made.append(f"commits {shown(title[:70])}" + f": {some_of(names)}" * bool(names))
    story.events += _some(made, "commits")


def _some(events: list[str], what: str) -> list[str]:
    return events[:MOST_TOLD] + [f"and {len(events) - MOST_TOLD:,} more {what}"] * (len(events) > MOST_TOLD)
