"""`rci tune`: train the embedded model's adapter from recorded episodes."""

import json
import os
import time
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from rci_agent.cli.options import MODEL_SETTINGS, PATH, POSITIVE, model_options
from rci_agent.errors import SetupError

if TYPE_CHECKING:
    from rci_agent.models.adapters import Adapter
    from rci_agent.tuning.examples import Corpus

ABOVE_ZERO = click.FloatRange(min=0, min_open=True)
LOG_SECONDS = 30
SAMPLING_OPTIONS = ("threshold", *MODEL_SETTINGS, "documents", "tools")


@click.command("tune")
@click.argument("run_dirs", metavar="RUN_DIR...", nargs=-1, required=True, type=PATH)
@click.option("--out", required=True, type=PATH, help="The adapter's folder. The same command resumes.")
@click.option("--from", "start", metavar="ADAPTER", help="Go on from this folder, or from `shipped`.")
@click.option("--epochs", type=ABOVE_ZERO, default=1.0, help="Passes over the episodes, at most.")
@click.option("--max-tokens", type=POSITIVE, help="End after this many tokens.")
@click.option("--minutes", type=ABOVE_ZERO, help="End after this long.")
@click.option("--learning-rate", type=ABOVE_ZERO, default=1.5e-3, help="Its peak; it falls to 0 at the end.")
@click.option("--batch-tokens", type=POSITIVE, default=2048, help="Tokens for each update.")
@click.option("--rank", type=click.IntRange(1, 256), help="The size of a new adapter.  [default: 16]")
@click.option("--seed", type=click.IntRange(min=0), default=0, help="For the first weights and the order.")
@click.option("--threads", type=POSITIVE, help="By default, one a core.")
@click.option("--learn-tools", is_flag=True, help="First add tool calls that --model proposes and that help.")
@click.option("--threshold", type=ABOVE_ZERO, default=1.0, help="The fall in loss for which a call is kept.")
@model_options
@click.option("--documents", type=PATH, help="A folder of text documents for the search tool.")
@click.option("--tools", type=PATH, multiple=True, help="A Python file of typed functions to use as tools.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object, and progress on stderr.")
def command(
    run_dirs: tuple[Path, ...],
    out: Path,
    start: str | None,
    threads: int | None,
    learn_tools: bool,
    as_json: bool,
    **settings: Any,
) -> int:
    """Train the embedded model's adapter on the solved episodes in run folders."""
    sampling = {name: settings.pop(name) for name in SAMPLING_OPTIONS}
    for name in () if learn_tools else sampling:
        if click.get_current_context().get_parameter_source(name) is ParameterSource.COMMANDLINE:
            raise click.UsageError(f"--{name.replace('_', '-')} belongs to --learn-tools")
    if find_spec("torch") is None:
        raise SetupError("training needs PyTorch: in the project's folder, run pip install '.[tune]'")
    from rich.progress import Progress as Bar

    from rci_agent.cli.console import plain, progress_console
    from rci_agent.models.adapters import choose_adapter
    from rci_agent.tuning.examples import read_corpus

    adapter = choose_adapter(start or "none")
    corpus = read_corpus(run_dirs, adapter)
    console = progress_console()
    console.print(f"{corpus.episodes:,} solved episodes, {corpus.cost:,} tokens")
    if corpus.stepwise:
        console.print(f"{corpus.stepwise:,} more were solved by the reader and the picker, and are left out")
    if corpus.too_long:
        console.print(f"{corpus.too_long:,} replies lie beyond the model's window, and are left out")

    # OpenMP reads this as PyTorch loads. Threads that spin for long starve each other on a busy machine.
    os.environ.setdefault("GOMP_SPINCOUNT", "1000")
    from rci_agent.tuning.training import (
        TrainingProgress,
        TrainingSettings,
        keep_freed_memory,
        share_cores,
        tune,
    )

    keep_freed_memory()
    workers = share_cores(threads)
    if learn_tools:
        corpus = _with_calls(run_dirs, corpus, out, adapter, **sampling)
    bar = Bar(console=console, disable=not console.is_terminal, transient=True, speed_estimate_period=600)
    task = bar.add_task("Loading", total=1)
    logged: float | None = None

    def watch(progress: TrainingProgress) -> None:
        nonlocal logged
        state = f"step {progress.steps:,}, {progress.tokens:,} tokens, loss {progress.loss:.3f}"
        if logged is None:
            logged = progress.seconds
            if progress.steps:
                console.print(f"Resuming at {state}")
        bar.update(task, completed=progress.done, description=state if progress.steps else "Training")
        if bar.disable and progress.seconds - logged >= LOG_SECONDS:
            logged = progress.seconds
            console.print(f"{progress.done:.0%}: {state}, {progress.tokens / progress.seconds:.0f} tokens/s")

    with bar:
        record = tune(corpus, out, adapter, TrainingSettings(**settings, workers=workers), watch)
    if as_json:
        click.echo(json.dumps({**record, "adapter": str(out.resolve())}))
    else:
        speed = record["tokens"] / record["seconds"]
        click.echo(
            f"Trained on {record['tokens']:,} tokens ({speed:.0f} a second); loss {record['loss']:.3f}."
        )
        click.echo(plain(f"Use it with: --model embedded --adapter {out}").plain)
    return 0


def _with_calls(
    folders: tuple[Path, ...],
    corpus: "Corpus",
    out: Path,
    start: "Adapter | None",
    threshold: float,
    model: str | None,
    **options: Any,
) -> "Corpus":
    from rci_agent.agent import Agent
    from rci_agent.cli.console import plain, progress_console
    from rci_agent.tuning.toolformer import Counts, Sampling, learn_tools

    console = progress_console()
    summary = "{replies:,} replies: {sampled:,} tool calls sampled, {ran:,} ran, {kept:,} kept"
    logged = time.monotonic()

    def watch(counts: Counts) -> None:
        nonlocal logged
        if time.monotonic() - logged >= LOG_SECONDS:
            logged = time.monotonic()
            console.print(f"So far {summary.format(**vars(counts))}")

    agent = Agent(model=model or "embedded", **options)
    sampling = Sampling(agent, start, threshold, watch, lambda text: console.print(plain(text, "yellow")))
    with console.status("Sampling tool calls"):
        corpus = learn_tools(folders, corpus.digest, out, sampling)
    console.print(summary.format(**corpus.notes["tool_calls"]))
    return corpus
