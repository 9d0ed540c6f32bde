"""`rci apply`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rci_agent.cli import options

if TYPE_CHECKING:
    from rci_agent.runtime.trace import Event


@click.command()
@click.argument("run_dir", type=options.PATH)
@click.option("--yes", is_flag=True, help="Apply the changes without asking.")
@click.option("--allow-git-setup", is_flag=True, help="Also apply git hooks and git configuration.")
@click.option(
    "--secret", "secrets", multiple=True, metavar="NAME", help="Put $NAME back where the run wrote it."
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object, and the changes on stderr.")
def command(run_dir: Path, yes: bool, allow_git_setup: bool, secrets: tuple[str, ...], as_json: bool) -> int:
    """Show and apply the changes that a shell run kept."""
    from rci_agent.cli.console import Narrator, plain, progress_console
    from rci_agent.cli.reviewer import reviewer_for, show_changes, show_way_back
    from rci_agent.runtime.secrets import Secrets
    from rci_agent.terminal.chore import apply, home_of

    console = progress_console()
    approver = reviewer_for(console, yes=yes)

    def listen(event: "Event") -> None:
        Narrator(console)(event)
        show_changes(event, console, approver)

    given = Secrets.from_environment(secrets)
    applied = apply(run_dir, approver=approver, secrets=given, git_setup=allow_git_setup, listener=listen)
    if applied.changed_files:
        show_way_back(console, str(home_of(run_dir)))
    is_whole = applied.ok and not applied.held_back
    headline = "There is nothing to apply." if applied.ok and not applied.changed_files else applied.status
    told = f"{applied.status}: {applied.report}" if applied.report else headline
    click.echo(json.dumps(asdict(applied)) if as_json else plain(told).plain)
    return 0 if is_whole or applied.changed_files else 1
