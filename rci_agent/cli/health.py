"""`rci health`."""

import json
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rci_agent.approval import Question, Unattended
from rci_agent.cli import options

if TYPE_CHECKING:
    from rci_agent.health.overview import HealthOverview


class _Previewer(Unattended):
    """With no terminal nobody can agree, but they can still read what would be sent."""

    def allow(self, question: Question) -> bool:
        from rci_agent.cli.console import printable

        click.echo(
            printable(f"{question.summary}\n{question.detail}\nThere is no terminal to ask on."), err=True
        )
        return False


@click.command("health")
@click.argument("export", type=options.PATH)
@click.argument("question", default="")
@click.option("--goal", "goals", multiple=True, metavar="NAME=AMOUNT", help="Set a daily goal: sleep=8h.")
@click.option("--log", multiple=True, metavar="NAME=AMOUNT", help="Add an entry: water=250ml.")
@click.option("--on", type=click.DateTime(["%Y-%m-%d"]), help="The day of those entries, if not today.")
@click.option("--unlog", type=int, multiple=True, metavar="NUMBER", help="Take an entry back.")
@click.option("--yes", is_flag=True, expose_value=False, help="Does not agree to sending figures anywhere.")
@click.option("--out", type=options.PATH, help="The folder for the imported data and the report.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object, and progress on stderr.")
@options.model_options
def command(export: Path, question: str, on: datetime | None, as_json: bool, **given: Any) -> int:
    """Figures, a report and answers from an Apple Health export: its zip, folder or XML file.

    Only a QUESTION needs a model. Records never leave this machine, and totals go to a model elsewhere
    only after you have seen them and agreed.
    """
    from rich.progress import Progress

    from rci_agent.agent import Agent
    from rci_agent.cli.approver import approver_for
    from rci_agent.cli.console import Narrator, plain, progress_console, show_result
    from rci_agent.health.assistant import health

    console = progress_console()
    bar = Progress(console=console, transient=True, disable=not console.is_terminal)
    task = bar.add_task("Importing")

    def advance(share: float) -> None:
        bar.update(task, completed=100 * share)
        if share < 1:
            bar.start()
        elif bar.live.is_started:
            bar.stop()

    agent = Agent(**{name: given.pop(name) for name in options.MODEL_SETTINGS})
    approver = approver_for(console, yes=False, every_step=False)
    if isinstance(approver, Unattended):
        approver = _Previewer()
    try:
        person = health(
            export,
            question,
            agent=agent,
            approver=approver,
            on=on.date() if on else None,
            progress=advance,
            listener=Narrator(console),
            **given,
        )
    finally:
        advance(1)
    for note in person.notes:
        console.print(plain(note, "yellow"), soft_wrap=True)
    if as_json:
        click.echo(json.dumps(person.to_json()))
    if person.result is None:
        if not as_json:
            _show(person, len(given["log"]))
        return 0
    if as_json:
        if not person.result.solved:
            console.print(plain(f"rci: {person.result.reason}"), soft_wrap=True)
        return 0 if person.result.solved else 3 if person.result.status == "error" else 1
    for query, result in person.result.details["queries"].items():
        Narrator(console).say("Query", f"{query}\n{result}", "dim")
    return show_result(person.result, as_json=False)


def _show(person: "HealthOverview", logged: int) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    from rci_agent.cli.console import plain
    from rci_agent.health.figures import FIGURES

    console = Console(highlight=False)
    for title, (header, *rows) in person.tables().items():
        columns = (Column(text, justify="right", overflow="fold") for text in header[1:])
        table = Table(
            Column(header[0], no_wrap=True),
            *columns,
            box=box.SIMPLE_HEAD,
            pad_edge=False,
            collapse_padding=True,
        )
        for row in rows:
            table.add_row(*row)
        console.print(plain(title, "bold"), table)
    lines = []
    for entry in person.entries[len(person.entries) - logged :]:
        figure = FIGURES[entry["figure"]]
        what = f"{figure.label.lower()}, {figure.shown(entry['amount'])} on {entry['day']}"
        lines.append(f"Logged {what}. To take it back: --unlog {entry['id']}")
    for line in (*lines, *person.goal_lines(), f"The report is {person.report}"):
        console.print(plain(line), soft_wrap=True)
