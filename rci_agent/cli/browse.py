"""`rci browse`."""

from typing import Any

import click

from rci_agent.cli import options


@click.command()
@click.argument("url")
@click.argument("goal", default="")
@click.option(
    "--expect", metavar="TEXT", help="Success means that the final page shows this, outside any field."
)
@click.option("--file", "offer", type=options.PATH, multiple=True, help="A file that may be uploaded.")
@click.option(
    "--screenshots",
    type=click.Choice(["all", "failures", "none"]),
    is_flag=False,
    flag_value="all",
    default="none",
    help="Keep pictures for `rci report`, with secrets covered.",
)
@options.browser_options
@options.script_options
@options.schema_option
@options.approval_options
@options.output_options
@options.agent_options
def command(
    *, url: str, goal: str, yes: bool, step: bool, secrets: tuple[str, ...], as_json: bool, **rest: Any
) -> int:
    """Work in a real browser."""
    from rci_agent.agent.job import refuse_beside_goal
    from rci_agent.browser.browse import browse
    from rci_agent.cli.approver import approver_for
    from rci_agent.cli.console import Narrator, progress_console, show_result
    from rci_agent.cli.rows import RowProgress
    from rci_agent.runtime.secrets import Secrets

    if goal and not rest["script"]:
        refuse_beside_goal(goal, rest["expect"], rest["variables"])
    console = progress_console()
    approver = approver_for(console, yes=yes, every_step=step)
    hidden = Secrets.from_environment(secrets)
    listener = RowProgress(console, Narrator(console))
    return show_result(
        browse(url, goal, approver=approver, secrets=hidden, listener=listener, **rest), as_json
    )
