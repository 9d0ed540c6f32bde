"""`rci mcp`."""

import os
from typing import Any

import click

from rci_agent.cli import options


@click.command()
@click.option("--dir", "folder", type=options.PATH, help="The shell's folder. By default, the current one.")
@click.option("--yes", is_flag=True, help="Approve risky steps and apply changes without asking.")
@click.option("--step", is_flag=True, help="Ask before every step.")
@click.option(
    "--secret",
    "secrets",
    multiple=True,
    metavar="NAME[@SITE]",
    help="Type $NAME for {{NAME}} on that site, or with @shell in the shell, and hide it.",
)
@click.option("--out", type=options.PATH, help="The run's folder. Later runs get folders inside it.")
@click.option("--file", "offer", type=options.PATH, multiple=True, help="A file that may be uploaded.")
@click.option(
    "--read", type=options.PATH, multiple=True, help="Another folder or file for the shell to read."
)
@click.option("--network", is_flag=True, help="Let the sandbox reach the network. Every step is then risky.")
@options.browser_options
def command(**given: Any) -> int:
    """Serve the browser and the shell to an MCP client, on standard input and output."""
    from rci_agent.server.lifeline import leave_a_stand_in

    lifeline = leave_a_stand_in()  # before any library has started a thread

    from rci_agent.server.serving import serve

    serve(lifeline, **given)
    os._exit(0)  # a thread may still be reading standard input, and Python would wait for it
