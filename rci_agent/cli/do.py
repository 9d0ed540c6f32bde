"""`rci do`."""

import shlex
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rci_agent.cli import options

if TYPE_CHECKING:
    from rci_agent.agent import Agent
    from rci_agent.runtime.result import Result


def _paths(flag: str, name: str, text: str) -> Callable[[options.Command], options.Command]:
    return click.option(flag, name, type=options.PATH, multiple=True, help=text)


def _how_to_rerun(result: "Result") -> str:
    command = f"rci do --plan {shlex.quote(str(Path(result.run_dir, 'plan.json')))}"
    needs = [
        f"\nNode {each['id']} still needs a model: {each['reason']}."
        for each in result.details["needs_model"]
    ]
    return f"To run it again on fresh data{'' if needs else ', with no model'}: {command}" + "".join(needs)


@click.command("do")
@click.argument("goal", default="")
@click.option("--plan", type=options.PATH, help="Run this task graph instead of asking for one.")
@_paths("--file", "files", "An input file that the graph may read.")
@_paths("--dir", "dirs", "A folder that it may work on.")
@_paths("--script", "scripts", "A saved script that it may run.")
@_paths("--experts", "catalogues", "A TOML catalogue of more expert models.")
@click.option("--workers", type=options.POSITIVE, default=4, help="Nodes at once.")
@click.option("--schema", type=options.PATH, help="A JSON Schema that the answer must fit.")
@click.option("--again", type=int, multiple=True, metavar="ID", help="When resuming, run this node again.")
@options.browser_options
@options.approval_options
@options.output_options
@options.agent_options
def command(
    goal: str, agent: "Agent", yes: bool, step: bool, secrets: tuple[str, ...], as_json: bool, **given: Any
) -> int:
    """Split a goal into a task graph over browser, terminal, tools and expert models.

    The graph may use the sites and paths that GOAL or an option names, and asks before any other.
    The same command with the same --out resumes.
    """
    from rci_agent.cli.console import plain, progress_console, show_result
    from rci_agent.cli.graph_console import GraphNarrator, graph_approver
    from rci_agent.graph.do import do
    from rci_agent.runtime.secrets import Secrets

    console = progress_console()
    approver = graph_approver(console, yes=yes, every_step=step)
    result = do(
        goal,
        agent=agent,
        approver=approver,
        secrets=Secrets.from_environment(secrets),
        listener=GraphNarrator(console, approver),
        **given,
    )
    if Path(result.run_dir, "undo").exists():
        undo = f"To take back the changes to folders: rci undo {shlex.quote(result.run_dir)}"
        console.print(plain(undo), soft_wrap=True)
    if goal and "needs_model" in result.details:
        console.print(plain(_how_to_rerun(result)), soft_wrap=True)
    return show_result(result, as_json)
