"""`rci bench`."""

from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from rci_agent.cli.options import POSITIVE, agent_options, output_options

if TYPE_CHECKING:
    from rci_agent.agent import Agent

PRICE = click.FloatRange(min=0, max=1e6)


@click.command("bench")
@click.argument("targets", metavar="TARGET...", nargs=-1, required=True)
@click.option("--episodes", type=POSITIVE, default=1, help="Episodes of each task.")
@click.option("--seed", type=click.IntRange(min=0), default=0, help="The first episode's seed.")
@click.option("--workers", type=POSITIVE, default=1, help="Episodes at once, each in its own browser.")
@output_options
@agent_options
@click.option("--max-tokens", type=POSITIVE, help="Stop, resumably, once the whole run has spent this many.")
@click.option("--price-in", type=PRICE, help="Dollars for a million prompt tokens, to show the cost.")
@click.option("--price-out", type=PRICE, help="The same for completion tokens.")
@click.option("--price-cached", type=PRICE, help="The same for cached prompt tokens.")
@click.option("--price-cache-write", type=PRICE, help="The same for prompt tokens written to the cache.")
@click.option(
    "--view",
    type=click.Choice(["compact", "raw"]),
    default="compact",
    help="`raw` shows the model a MiniWoB++ page's body HTML, as the paper did.",
)
@click.option(
    "--screenshots",
    type=click.Choice(["failures", "all", "none"]),
    default="failures",
    help="Keep the last frame of each failure, every frame, or none.",
)
@click.option("--headed", is_flag=True, help="Show the browser's window.")
@click.option("--narrate/--no-narrate", default=None, help="Show each step. By default, in a short run.")
@click.option("--ray", metavar="ADDRESS", help="Run the workers on this Ray cluster.")
@click.option("--ablations", is_flag=True, help="Compare `paper` with itself less each stage: five runs.")
@click.option("--list", "only_list", is_flag=True, help="Print the targets' tasks, and run nothing.")
def command(
    targets: tuple[str, ...],
    agent: "Agent",
    price_in: float | None,
    price_out: float | None,
    price_cached: float | None,
    price_cache_write: float | None,
    ablations: bool,
    only_list: bool,
    **options: Any,
) -> int:
    """Run benchmark episodes and score them.

    A TARGET is a suite (demo, rci54, miniwob, miniwob-test, web, apps, shell), one task (click-button),
    or an HTML page written against MiniWoB's core.js. The default model is `embedded`. The same command
    resumes a run that was cut short.
    """
    from rci_agent.bench.scores import Prices
    from rci_agent.bench.suites import tasks_of
    from rci_agent.cli.scoreboard import run_and_show

    if only_list:
        click.echo("\n".join(task.name for task in tasks_of(targets)))
        return 0
    prices = None
    if price_in is not None and price_out is not None:
        prices = Prices(price_in, price_out, price_cached, price_cache_write)
    elif {price_in, price_out, price_cached, price_cache_write} != {None}:
        raise click.UsageError("a cost needs both --price-in and --price-out")
    if ablations:
        from rci_agent.cli.ablations import run_ablations

        switches = agent.switches
        whole = switches.task_grounding and switches.state_grounding and switches.agent_grounding
        chosen = click.get_current_context().get_parameter_source("method") is ParameterSource.COMMANDLINE
        if (chosen and agent.method != "paper") or not (whole and switches.critique_rounds):
            raise click.UsageError("--ablations chooses the method and the stages that are left out")
        return run_ablations(targets, agent, prices=prices, **options)
    return run_and_show(targets, agent, prices=prices, **options)
