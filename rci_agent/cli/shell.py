"""`rci shell`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rci_agent.cli import options
from rci_agent.terminal.sandbox.limits import Limits

if TYPE_CHECKING:
    from rich.console import Console

    from rci_agent.agent import Agent
    from rci_agent.approval import Approver
    from rci_agent.runtime.trace import Event, Listener

OUTPUT_LINES = 12
NOT_OUTPUT = re.compile(r"~?$|(\S+ )?\$( |$)|\[exit status |\[waiting for input")


@click.command()
@click.argument("goal", default="")
@click.option("--dir", "folder", type=options.PATH, default=".", help="The folder to work on.")
@click.option("--check", metavar="COMMAND", help="Success means that this exits 0 in a fresh shell.")
@click.option("--read", type=options.PATH, multiple=True, help="Another folder or file that it may read.")
@click.option("--network", is_flag=True, help="Let the sandbox reach the network. Every step is then risky.")
@click.option("--allow-git-setup", is_flag=True, help="Also apply git hooks and git configuration.")
@click.option(
    "--command-timeout", type=options.SECONDS, default=Limits.command_seconds, help="Seconds for one command."
)
@click.option("--max-memory", type=click.IntRange(min=32), default=Limits.memory_mb, help="In megabytes.")
@click.option("--max-disk", type=options.POSITIVE, default=Limits.disk_mb, help="Megabytes of changes.")
@click.option("--max-processes", type=click.IntRange(min=8), default=Limits.processes, help="And threads.")
@options.script_options
@options.schema_option
@options.approval_options
@options.output_options
@options.agent_options
def command(
    *,
    goal: str,
    folder: Path,
    check: str | None,
    read: tuple[Path, ...],
    network: bool,
    allow_git_setup: bool,
    command_timeout: float,
    max_memory: int,
    max_disk: int,
    max_processes: int,
    script: Path | None,
    variables: dict[str, str],
    each: Path | None,
    retry: bool,
    schema: Path | None,
    yes: bool,
    step: bool,
    secrets: tuple[str, ...],
    out: Path | None,
    as_json: bool,
    agent: "Agent",
) -> int:
    """Work in a sandboxed terminal on a folder, then preview and apply the changes."""
    from rci_agent.agent.job import refuse_beside_goal
    from rci_agent.cli.console import progress_console, show_result
    from rci_agent.cli.reviewer import reviewer_for, show_way_back
    from rci_agent.cli.rows import RowProgress
    from rci_agent.runtime.secrets import Secrets
    from rci_agent.terminal.chore import shell

    if goal and not script:
        refuse_beside_goal(goal, check, variables)
    console = progress_console()
    approver = reviewer_for(console, yes=yes, every_step=step)
    result = shell(
        goal,
        folder,
        agent=agent,
        approver=approver,
        script=script,
        variables=variables,
        secrets=Secrets.from_environment(secrets),
        check=check,
        schema=schema,
        each=each,
        retry=retry,
        read=read,
        network=network,
        limits=Limits(max_memory, max_disk, max_processes, command_timeout),
        git_setup=allow_git_setup,
        out=out,
        listener=RowProgress(console, _listener(console, approver)),
    )
    if result.details.get("applied"):
        show_way_back(console, result.run_dir)
    return show_result(result, as_json)


def _listener(console: "Console", approver: "Approver") -> "Listener":
    """Narrates, and adds each step's output and the changes."""
    from rci_agent.cli.console import Narrator
    from rci_agent.cli.reviewer import show_changes

    narrator = Narrator(console)

    def listen(event: "Event") -> None:
        narrator(event)
        if event["type"] == "step" and not event["instruction"].startswith(("done", "fail")):
            lines = [line[:200] for line in event["view"].split("\n") if not NOT_OUTPUT.match(line)]
            if output := lines[-OUTPUT_LINES:]:
                narrator.say("", "\n".join(output), "dim")
        show_changes(event, console, approver)

    return listen
