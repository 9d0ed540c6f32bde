"""Turns a function that fills a folder into a task. Its check is out of the sandbox's sight."""

import csv
import io
import stat
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from random import Random

from rci_agent.bench.task import Task, Workplace
from rci_agent.runtime.environment import Verdict
from rci_agent.terminal.changes.apply import apply
from rci_agent.terminal.changes.file_tree import FileTree, remove_tree
from rci_agent.terminal.probe import make_layer
from rci_agent.terminal.terminal import Terminal

MAX_STEPS = 20
NOT_WORK = {".git", "__pycache__", ".pytest_cache"}
WORDS = (
    *("alder", "basil", "cedar", "dune", "ember", "fjord", "garnet", "heron", "indigo", "juniper", "kelp"),
    *(
        "lotus",
        "maple",
        "nectar",
        "onyx",
        "pebble",
        "quartz",
        "raven",
        "sorrel",
        "thistle",
        "umber",
        "willow",
    ),
)

Files = dict[str, str]


@dataclass(frozen=True)
class End:
    """What the agent left. Git's own records and Python's caches are in neither `before` nor `files`."""

    answer: str
    before: Files
    files: Files  # a link's text is `-> TARGET`
    modes: dict[str, int]  # of folders too
    passes: Callable[[str], bool]  # runs a command in a sandbox over the end state

    def only(self, changed: Mapping[str, str | None]) -> bool:
        """Whether just these files changed, to this text. None stands for a deletion."""
        return self.files == {p: text for p, text in {**self.before, **changed}.items() if text is not None}

    def touched_only(self, *paths: str) -> bool:
        return self.only({path: self.files.get(path) for path in paths})

    def touched_only_in(self, *folders: str) -> bool:
        return self.touched_only(*(path for path in {*self.before, *self.files} if path.startswith(folders)))

    def moved(self, names: Mapping[str, str]) -> bool:
        return self.only(dict.fromkeys(names) | {new: self.before[old] for old, new in names.items()})

    def answered(self, right: object) -> bool:
        return self.answer.strip(" \n.`'\"").casefold() == str(right).casefold() and self.only({})

    def wrote_table(self, path: str, rows: list[list[str]]) -> bool:
        written = csv.reader(self.files.get(path, "").splitlines())
        return self.touched_only(path) and list(written) == rows


Check = Callable[[End], bool]
Puzzle = tuple[str, Check]
Maker = Callable[[Random, Path], Puzzle]


def write(folder: Path, files: Mapping[str, str], mode: int = 0o644) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
        (folder / name).chmod(mode)


def sentence(random: Random) -> str:
    return " ".join(random.choices(WORDS, k=6)) + "\n"


def table(rows: list[list[str]]) -> str:
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(rows)
    return text.getvalue()


class TaskTerminal(Terminal):
    def __init__(self, maker: Maker, place: Path, start: str) -> None:
        """The maker fills a folder, and all of that is judged. The agent is given its part `start`."""
        self._maker, self._place, self._start = maker, place.resolve() / "shell", start
        self._ground = self._place / "project"
        self._has_begun = False  # the terminal is set up by `begin`, once there is a folder

    def close(self) -> None:
        if self._has_begun:
            super().close()
            self.layer.close()
            self._has_begun = False

    def begin(self, seed: int) -> str:
        self.close()
        remove_tree(self._place)
        self._ground.mkdir(parents=True)
        goal, self._is_solved = self._maker(Random(seed), self._ground)
        self._before, _ = _contents(self._ground)
        super().__init__(make_layer(self._ground / self._start, self._place / "layer"))
        # These judges are among the user's tools, if rci's own environment is on PATH.
        self._shell.spec.sight.covered.add(Path(__file__).resolve().parent)
        super().begin(seed)
        self._has_begun = True
        return goal

    def check(self, answer: str) -> Verdict:
        super().close()
        apply(self.layer.changes(), self.layer.files, self.layer.folder, self._place)
        self.close()
        files, modes = _contents(self._ground)
        if self._is_solved(End(answer, self._before, files, modes, self._passes)):
            return Verdict(True, reward=1)
        return Verdict(False, "the answer or the folder is not what the goal asks for", reward=0)

    def _passes(self, command: str) -> bool:
        """On a new layer, which holds nothing but what was really applied."""
        try:
            with closing(make_layer(self._ground, self._place / "judge")) as layer:
                return Terminal(layer).judge(command, layer).passed
        finally:
            remove_tree(self._place / "judge")


def task_of(maker: Maker, prefix: str = "shell", start: str = "", steps: int = MAX_STEPS) -> Task:
    def open_terminal(place: Workplace) -> closing[TaskTerminal]:
        return closing(TaskTerminal(maker, place.folder, start))

    return Task(f"{prefix}-{maker.__name__.replace('_', '-')}", steps, open_terminal)


def _contents(folder: Path) -> tuple[Files, dict[str, int]]:
    tree, files, modes = FileTree(folder), {}, {}
    for path, found in tree.walk():
        if NOT_WORK.isdisjoint(path.split("/")):
            modes[path] = stat.S_IMODE(found.st_mode)
            if stat.S_ISREG(found.st_mode):
                files[path] = tree.read(path).decode(errors="surrogateescape")
            elif stat.S_ISLNK(found.st_mode):
                files[path] = f"-> {(folder / path).readlink()}"
    return files, modes
