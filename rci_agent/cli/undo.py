"""`rci undo`."""

import json
from dataclasses import asdict
from pathlib import Path

import click

from rci_agent.cli import options


@click.command()
@click.argument("run_dir", type=options.PATH)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def command(run_dir: Path, as_json: bool) -> int:
    """Take back the changes that a shell run applied."""
    from rci_agent.terminal.changes.preview import shown
    from rci_agent.terminal.changes.undo import undo

    outcome = undo(run_dir)
    removed = set(outcome.removed)
    lines = [
        f"{'removed' if path in removed else 'restored':<11} {shown(path)}"
        for path in dict.fromkeys(outcome.restored)
    ]
    lines += [f"left alone  {shown(path)}: {why}" for path, why in outcome.left_alone.items()]
    click.echo(json.dumps(asdict(outcome)) if as_json else "\n".join(lines) or "There is nothing to undo.")
    return 1 if outcome.left_alone else 0
