"""The training loop: its schedule, checkpoints and output folder."""

import ctypes
import math
import platform
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from itertools import count, islice
from pathlib import Path
from typing import Any

import torch

from rci_agent.errors import Fault, SetupError
from rci_agent.models.adapters import CARD, Adapter, read_adapter
from rci_agent.storage import replacing, sole_writer
from rci_agent.tuning.examples import Corpus
from rci_agent.tuning.muon import Muon
from rci_agent.tuning.network import Network, blank_adapter

CHECKPOINT, CHECKPOINT_FORMAT = "checkpoint.pt", 3
LOCK = "tune.lock"
CHECKPOINT_SECONDS = 30
DEFAULT_RANK = 16
WARM_UP = 0.03  # of the whole run
# These may change when a run is resumed; the schedule is then fitted to the new ones.
LIMITS = ("epochs", "max_tokens", "minutes")


@dataclass(frozen=True)
class TrainingSettings:
    """Training ends at whichever limit comes first."""

    epochs: float = 1
    max_tokens: int | None = None
    minutes: float | None = None
    learning_rate: float = 1.5e-3
    batch_tokens: int = 2048
    rank: int | None = None  # by default that of the adapter to start from
    seed: int = 0
    workers: int = 1  # examples in work at once; it does not change the result


@dataclass
class TrainingProgress:
    steps: int = 0
    tokens: int = 0
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    loss: float = 0.0  # a running mean
    done: float = 0.0  # from 0 to 1


def tune(
    corpus: Corpus,
    out: Path,
    start: Adapter | None,
    settings: TrainingSettings,
    watch: Callable[[TrainingProgress], None],
) -> dict[str, Any]:
    """Train, or go on from the checkpoint in `out`. Returns the adapter's record of this round."""
    if start and settings.rank not in (None, start.rank):
        raise SetupError(f"the --from adapter has rank {start.rank}: leave --rank out")
    rank = start.rank if start else settings.rank or DEFAULT_RANK
    recipe = {
        **asdict(settings),
        "rank": rank,
        "data": corpus.digest,
        "from": start.digest if start else None,
    }
    del recipe["workers"]
    with writing_to(out):
        if not (out / CARD).exists():
            start = start or blank_adapter(rank, settings.seed)
            network = Network(start, *hardware())
            progress = _train(network, corpus, settings, _Checkpoint(out / CHECKPOINT, recipe), watch)
            figures = {name: round(value, 4) for name, value in asdict(progress).items() if name != "done"}
            record = {**recipe, "episodes": corpus.episodes, **corpus.notes, **figures}
            Adapter(network.tensors(), [*start.rounds, record], corpus.templates).save(out)
            (out / CHECKPOINT).unlink(missing_ok=True)
    (out / LOCK).unlink(missing_ok=True)
    rounds = read_adapter(out).rounds
    if not (rounds and recipe.items() <= rounds[-1].items()):
        raise SetupError(
            f"{out} already holds an adapter: choose another --out, and go on from it with --from"
        )
    return rounds[-1]


@contextmanager
def writing_to(out: Path) -> Iterator[None]:
    try:
        out.mkdir(parents=True, exist_ok=True)
        with sole_writer(out / LOCK):
            yield
    except OSError as error:
        raise SetupError(f"cannot write to {out}: {error.strerror}") from error


def learning_rate(peak: float, before: float, after: float) -> float:
    """For the step from one fraction of a run to another: up quickly, then down to 0."""
    return peak * min(after / WARM_UP, 1) * (1 - before)


@dataclass(frozen=True)
class _Checkpoint:
    path: Path
    recipe: dict[str, Any]

    def save(self, network: Network, optimizer: Muon, progress: TrainingProgress) -> None:
        state = {
            "parameters": network.parameters,
            "velocities": optimizer.velocities,
            "progress": vars(progress),
        }
        with replacing(self.path) as draft, draft.open("wb") as file:
            torch.save({"format": CHECKPOINT_FORMAT, "recipe": self.recipe, **state}, file)

    def restore(self, network: Network, optimizer: Muon) -> TrainingProgress:
        if not self.path.exists():
            return TrainingProgress()
        saved = None
        with suppress(Exception):  # torch.load has many ways to say that a file is damaged
            saved = torch.load(self.path, map_location="cpu", weights_only=True)
        if not isinstance(saved, dict) or saved.get("format") != CHECKPOINT_FORMAT:
            raise SetupError(f"{self.path} is damaged or from another version: delete it to start again")
        for name, value in self.recipe.items():
            if name not in LIMITS and saved["recipe"][name] != value:
                what = "set of episodes" if name == "data" else f"--{name.replace('_', '-')}"
                raise SetupError(f"{self.path} was made with another {what}: restore that, or change --out")
        for name, parameter in network.parameters.items():
            parameter.detach().copy_(saved["parameters"][name].detach())
        for velocity, kept in zip(optimizer.velocities, saved["velocities"], strict=True):
            velocity.copy_(kept)
        return TrainingProgress(**saved["progress"])


def _train(
    network: Network,
    corpus: Corpus,
    settings: TrainingSettings,
    checkpoint: _Checkpoint,
    watch: Callable[[TrainingProgress], None],
) -> TrainingProgress:
    parameters = list(network.parameters.values())
    optimizer = Muon(parameters)
    progress = checkpoint.restore(network, optimizer)
    all_tokens = min(corpus.cost * settings.epochs, settings.max_tokens or math.inf)
    all_seconds = (settings.minutes or math.inf) * 60

    def fraction(tokens: int) -> float:
        return min(max(tokens / all_tokens, progress.seconds / all_seconds), 1)

    progress.done = fraction(progress.tokens)
    watch(progress)
    batches = (
        b for epoch in count() for b in corpus.batches(settings.batch_tokens, f"{settings.seed} {epoch}")
    )
    origin, cpu_origin = time.monotonic() - progress.seconds, time.process_time() - progress.cpu_seconds
    saved_at = -math.inf
    for batch in islice(batches, progress.steps, None):
        if progress.done >= 1:
            break
        loss = network.learn(batch, settings.workers)
        if not math.isfinite(loss + float(torch.nn.utils.clip_grad_norm_(parameters, 1.0))):
            raise Fault("training diverged: start again in another --out, with a lower --learning-rate")
        progress.steps += 1
        progress.tokens += sum(example.cost for example in batch)
        progress.seconds, progress.cpu_seconds = time.monotonic() - origin, time.process_time() - cpu_origin
        progress.loss += (loss - progress.loss) / min(progress.steps, 10)
        before, progress.done = progress.done, fraction(progress.tokens)
        optimizer.step(learning_rate(settings.learning_rate, before, progress.done))
        if progress.seconds - saved_at >= CHECKPOINT_SECONDS and progress.done < 1:
            checkpoint.save(network, optimizer, progress)
            saved_at = progress.seconds
        watch(progress)
    return progress


def hardware() -> tuple[torch.device, torch.dtype]:
    """A GPU where PyTorch finds one. A CPU works in bfloat16 unless it would have to emulate it."""
    if torch.accelerator.is_available() and (device := torch.accelerator.current_accelerator()):
        return device, torch.float32
    return torch.device("cpu"), torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32


def share_cores(threads: int | None) -> int:
    """Sets PyTorch's threads for the whole process, and returns the number of workers.

    Threads that share each small product keep waiting for each other, on a busy machine most of the time.
    Workers with an example each never do, but each needs its own memory.
    """
    threads = threads or torch.get_num_threads()
    workers = min(threads, 2) if hardware()[0].type == "cpu" else 1
    torch.set_num_threads(threads // workers)
    return workers


def keep_freed_memory() -> None:
    """For the whole process. By default glibc gives a large tensor's pages back, to fault them in again."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_max, arena_max = -1, -4, -8
        libc = ctypes.CDLL(None)
        libc.mallopt(trim_threshold, -1)
        libc.mallopt(mmap_max, 0)
        libc.mallopt(arena_max, 1)
