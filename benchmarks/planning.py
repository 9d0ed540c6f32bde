"""Gives `rci do` the requests in envs/planning, and judges each by its files, posts and answer.

The same command with the same --out goes on with the requests that have no verdict yet.
"""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import click
from rci_agent.envs.planning import PRACTICE, SCORED
from rci_agent.envs.planning.judging import Office, misses

from rci_agent.api import Agent, SetupError, Unattended, do
from rci_agent.cli import options
from rci_agent.storage import write_whole
from rci_agent.terminal.changes.file_tree import remove_tree

FORMAT = 2
MAX_SECONDS = 3600


def attempt(maker, agent, out):
    """A broken provider or browser says nothing about the agent, so that leaves no verdict to keep."""
    home = out / maker.__name__
    if (kept := home / "verdict.json").exists():
        return json.loads(kept.read_text(encoding="utf-8"))
    remove_tree(home)  # the site of an earlier attempt is gone
    with ExitStack() as cleanup:
        errand = maker(office := Office(home, cleanup))
        before, agent = office.contents(), replace(agent, documents=errand.documents)
        result = do(
            errand.goal, agent=agent, approver=Unattended(yes=True), out=home / "run", **errand.options
        )
        missed = list(misses(errand, office, before, result))
    verdict = {"request": maker.__name__, "solved": not missed, "status": result.status, "misses": missed}
    verdict["tasks"] = [node["task"] + " each" * ("each" in node) for node in result.details["nodes"]]
    verdict |= {"needs_model": result.details.get("needs_model"), **vars(result.spent)}
    if result.status != "error":
        write_whole(kept, json.dumps(verdict) + "\n")
    return verdict


def measure(agent, makers, out, workers=1):
    out = out.resolve()
    with ThreadPoolExecutor(workers) as pool:
        verdicts = list(pool.map(lambda maker: attempt(maker, agent, out), makers))
    summary = {
        "format": FORMAT,
        "solved": sum(each["solved"] for each in verdicts),
        "false_successes": sum(not e["solved"] and e["status"] in ("verified", "claimed") for e in verdicts),
        "errors": sum(each["status"] == "error" for each in verdicts),
        "model_calls": sum(each["model_calls"] for each in verdicts),
        "requests": verdicts,
    }
    write_whole(out / "summary.json", json.dumps(summary, indent=1) + "\n")
    return summary


def show(summary):
    for each in summary["requests"]:
        word = "solved" if each["solved"] else "MISSED"
        click.echo(f"{word} {each['request']:22}{each['model_calls']:3} calls  {', '.join(each['tasks'])}")
        for miss in each["misses"][:3]:
            click.echo(f"       {miss}")
    click.echo(
        f"{summary['solved']} of {len(summary['requests'])} solved, {summary['false_successes']} false "
        f"successes, {summary['errors']} errors, {summary['model_calls']} model calls"
    )


@click.command(help=__doc__)
@options.model_options
@click.option("--practice", is_flag=True, help="Run the three requests that are there to develop on.")
@click.option("--workers", type=options.POSITIVE, default=1, help="Requests at once.")
@click.option("--out", type=options.PATH, default=Path("runs/planning"), help="Where the runs are kept.")
def main(practice, workers, out, **model):
    if not model["model"]:
        raise click.UsageError("name a model with --model or RCI_MODEL")
    try:
        summary = measure(
            Agent(**model, max_seconds=MAX_SECONDS), PRACTICE if practice else SCORED, out, workers
        )
    except SetupError as error:
        raise click.UsageError(str(error)) from error
    show(summary)
    sys.exit(3 if summary["errors"] else 0)


if __name__ == "__main__":
    main()
