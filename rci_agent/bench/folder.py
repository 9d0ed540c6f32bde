"""A benchmark run on disk. It can be killed at any moment and taken up again (docs/benchmarks.md)."""

import hashlib
import json
import os
import platform
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import Any

from rci_agent.bench.conditions import Conditions, as_stored_today, differences
from rci_agent.bench.scores import FORMAT, SPEND_FIELDS, Episode, Key, Prices, Summary, by_task, score, total
from rci_agent.errors import SetupError
from rci_agent.runtime.budget import Spend
from rci_agent.runtime.run import private_folder
from rci_agent.runtime.trace import Event, read_trace
from rci_agent.storage import refuse_newer, sole_writer, write_whole

DEFAULT_HOME = Path("runs")
_NOT_OURS_TO_REPLACE = ("episodes.jsonl", "summary.json", "traces", "screens", "trace.jsonl")


@dataclass
class Manifest:
    """`run.json`."""

    settings: Conditions
    tasks: dict[str, Conditions]  # the definition of every task in the folder
    planned: list[str]  # with `seeds`, what the latest command asked for
    seeds: list[int]
    prices: dict[str, Any] | None
    versions: dict[str, str] = field(default_factory=dict)
    started: str = field(default_factory=lambda: time.strftime("%Y-%m-%d %H:%M %Z"))
    format: int = FORMAT

    @property
    def keys(self) -> list[Key]:
        """Seed by seed, so that a run that stops early has still tried every task."""
        return [(task, seed) for seed in self.seeds for task in self.planned]


class RunFolder:
    def __init__(self, path: Path, manifest: Manifest) -> None:
        self.path, self.manifest = path, manifest
        self.episodes: dict[Key, Episode] = {}
        log = path / "episodes.jsonl"
        for line in log.read_bytes().splitlines() if log.exists() else ():
            try:
                episode = Episode.from_json(self.player | json.loads(line))
            except (ValueError, KeyError, TypeError):
                continue  # torn by a kill, so the episode counts as unfinished
            self.episodes[episode.key] = episode

    @classmethod
    def read(cls, path: Path) -> "RunFolder":
        if not (path / "run.json").is_file():
            raise SetupError(f"{path} is not the folder of a benchmark run: it has no run.json")
        try:
            manifest = Manifest(**read_json(path / "run.json"))
        except TypeError as error:
            raise SetupError(f"{path / 'run.json'} was not written by `rci bench`") from error
        manifest.settings = as_stored_today(manifest.settings)
        return cls(path, manifest)

    @property
    def player(self) -> dict[str, Any]:
        """What each episode's line says of who played it. Older lines lack it."""
        return {name: self.manifest.settings[name] for name in ("model", "method", "label")}

    def trace(self, key: Key) -> Path:
        return self.path / "traces" / key[0] / f"{key[1]}.jsonl"

    def screen(self, key: Key, step: int) -> Path:
        return self.path / "screens" / key[0] / f"{key[1]}_{step}.png"

    def pending(self) -> list[Key]:
        """Errored episodes go last, so that one that always errs cannot hold up the rest."""
        keys = [key for key in self.manifest.keys if not self._is_scored(key)]
        return sorted(keys, key=self.episodes.__contains__)

    def fresh_trace(self, key: Key) -> Path:
        """An earlier attempt is put aside, not deleted: it was paid for."""
        path = self.trace(key)
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists():
            aside = self.path / "discarded" / key[0]
            aside.mkdir(parents=True, exist_ok=True)
            path.rename(next(p for n in count(1) if not (p := aside / f"{key[1]}_{n}.jsonl").exists()))
            for screen in (self.path / "screens" / key[0]).glob(f"{key[1]}_*.png"):
                screen.unlink()
        return path

    def add(self, episode: Episode, screens: Mapping[int, bytes]) -> None:
        for step, png in screens.items():
            self.screen(episode.key, step).parent.mkdir(parents=True, exist_ok=True)
            self.screen(episode.key, step).write_bytes(png)
        with (self.path / "episodes.jsonl").open("a", encoding="utf-8") as file:
            file.write(json.dumps(episode.to_json()) + "\n")
            file.flush()
            os.fsync(file.fileno())
        self.episodes[episode.key] = episode

    def note_version(self, name: str, value: str) -> None:
        if self.manifest.versions.get(name) != value:
            self.manifest.versions[name] = value
            self._save_manifest()

    def unscored(self) -> Spend:
        """Read from the traces, which also hold the calls of an episode that was killed."""
        scored = {self.trace(key) for key, episode in self.episodes.items() if episode.scored}
        paths = [*self.path.glob("traces/*/*.jsonl"), *self.path.glob("discarded/*/*.jsonl")]
        return total(spend_of(event) for path in paths if path not in scored for event in read_trace(path))

    def tokens_spent(self) -> int:
        """Over the folder's whole life."""
        spent = total([self.unscored(), *(e.spent for e in self.episodes.values() if e.scored)])
        return spent.prompt_tokens + spent.completion_tokens

    @property
    def prices(self) -> Prices | None:
        return Prices(**self.manifest.prices) if self.manifest.prices else None

    def summary(self, stopped: str = "") -> Summary:
        whole, unscored, prices = score(self.episodes.values()), self.unscored(), self.prices
        return Summary(
            **vars(whole),
            tasks={task: score(group) for task, group in by_task(self.episodes.values()).items()},
            label=self.manifest.settings["label"],
            unfinished=sum(key not in self.episodes for key in self.manifest.keys),
            stopped=stopped,
            unscored=unscored,
            cost=prices.of(whole.spent) if prices else None,
            cost_unscored=prices.of(unscored) if prices else None,
            run_dir=str(self.path),
        )

    def save(self, stopped: str = "") -> Summary:
        """Leaves one whole line for each episode, in an order that does not depend on the workers."""
        self._save_manifest()
        lines = (json.dumps(self.episodes[key].to_json()) + "\n" for key in sorted(self.episodes))
        write_whole(self.path / "episodes.jsonl", "".join(lines))
        summary = self.summary(stopped)
        write_whole(self.path / "summary.json", json.dumps(summary.to_json(), indent=2) + "\n")
        return summary

    def _is_scored(self, key: Key) -> bool:
        return key in self.episodes and self.episodes[key].scored

    def _save_manifest(self) -> None:
        write_whole(self.path / "run.json", json.dumps(asdict(self.manifest), indent=2) + "\n")


def read_json(path: Path) -> dict[str, Any]:
    try:
        stored: dict[str, Any] = json.loads(path.read_bytes())
        refuse_newer(path, stored["format"], FORMAT)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise SetupError(f"{path} is damaged, or was not written by rci-agent") from error
    return stored


def spend_of(event: Event) -> Spend:
    if event["type"] != "call":
        return Spend()
    return Spend(**{name: event.get(name, 0) for name in SPEND_FIELDS} | {"model_calls": 1})


@contextmanager
def open_folder(path: Path, wanted: Manifest) -> Iterator[RunFolder]:
    """Start a run there, or resume the one that is there. No other run can write to it meanwhile."""
    theirs = [name for name in _NOT_OURS_TO_REPLACE if (path / name).exists()]
    if theirs and not (path / "run.json").exists():
        raise SetupError(f"{path} has a {theirs[0]} that is no part of a benchmark run: choose another --out")
    path = private_folder(path)
    with sole_writer(path / ".lock"):
        folder = RunFolder.read(path) if (path / "run.json").exists() else RunFolder(path, wanted)
        folder.manifest = _extended(folder, wanted)
        folder.save()
        yield folder


def _extended(folder: RunFolder, wanted: Manifest) -> Manifest:
    old = folder.manifest
    # Only scores need protecting. A mistyped model name, which gave nothing but errors, can be put right.
    scored = {episode.task for episode in folder.episodes.values() if episode.scored}
    changes = differences(old.settings, wanted.settings) if scored else {}
    for task in sorted(scored & wanted.tasks.keys()):
        changed = differences(old.tasks.get(task, {}), wanted.tasks[task])
        changes |= {f"{task}'s {name}": values for name, values in changed.items()}
    if changes:
        listed = "; ".join(f"{name} was {was!r}, now {now!r}" for name, (was, now) in changes.items())
        raise SetupError(
            f"{folder.path} holds a run with other settings ({listed}): restore them, or choose another --out"
        )
    packages = {name: version(name) for name in ("rci-agent", "miniwob", "gymnasium", "selenium", "openai")}
    versions = old.versions | packages | {"python": platform.python_version(), "system": platform.platform()}
    tasks, prices = old.tasks | wanted.tasks, wanted.prices or old.prices
    return Manifest(wanted.settings, tasks, wanted.planned, wanted.seeds, prices, versions, old.started)


def default_folder(names: Sequence[str], wanted: Manifest) -> Path:
    """The latest folder of this very command if it was left unfinished, and otherwise a new one."""
    command = json.dumps([wanted.settings, wanted.tasks, wanted.seeds], sort_keys=True)
    who = wanted.settings["label"] or Path(wanted.settings["model"]).name
    words = re.sub(r"[^A-Za-z0-9.]+", "-", f"{'-'.join(names)[:40]}-{who[:30]}").strip("-.")
    stem = f"{words}-{hashlib.sha256(command.encode()).hexdigest()[:6]}"
    numbers = [path.name.removeprefix(f"{stem}-") for path in DEFAULT_HOME.glob(f"{stem}-*")]
    last = max((int(number) for number in numbers if number.isdecimal()), default=1)
    latest = DEFAULT_HOME / f"{stem}-{last}"
    finished = (latest / "run.json").exists() and not RunFolder.read(latest).pending()
    return DEFAULT_HOME / f"{stem}-{last + 1}" if finished else latest
