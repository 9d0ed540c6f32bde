"""`rci write`."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rci_agent.cli import options

if TYPE_CHECKING:
    from rci_agent.runtime.trace import Event


@click.command("write")
@click.argument("premise")
@click.option("--words", type=int, required=True, help="The length, which is met to within 10%.")
@click.option("--to", type=options.PATH, required=True, help="The file to write.")
@click.option("--documents", type=options.PATH, help="A folder of text documents to take the facts from.")
@click.option("--candidates", type=options.POSITIVE, default=3, help="Drafts of each passage to choose from.")
@click.option("--yes", is_flag=True, help="Accept the plan and replace an existing file without asking.")
@click.option("--max-calls", type=options.POSITIVE, help="Stop after this many model calls.")
@click.option("--max-seconds", type=options.SECONDS, default=math.inf, help="Stop after this long.")
@options.output_options
@options.model_options
def command(
    premise: str,
    words: int,
    to: Path,
    candidates: int,
    yes: bool,
    out: Path | None,
    as_json: bool,
    **given: Any,
) -> int:
    """Write a long, consistent story or factual text. The same command again resumes."""
    from rci_agent.agent import Agent
    from rci_agent.cli.approver import TerminalApprover, approver_for
    from rci_agent.cli.console import Narrator, progress_console, show_result
    from rci_agent.writing.write import write

    narrator = Narrator(progress_console())
    approver = approver_for(narrator.console, yes=yes, every_step=False)
    has_seen_plan = isinstance(approver, TerminalApprover) and not yes

    def show(event: "Event") -> None:
        narrator(event)
        for line in [] if event["type"] == "outline" and has_seen_plan else lines_of(event):
            narrator.say(*line)

    request: dict[str, Any] = {"words": words, "to": to, "candidates": candidates, "out": out}
    result = write(premise, agent=Agent(**given), approver=approver, listener=show, **request)
    return show_result(result, as_json)


def lines_of(event: "Event") -> list[tuple[str, str, str]]:
    """The label, text and style of each line of progress."""
    match event:
        case {"type": "call", "stage": "write_plan"}:
            return [("Plan", "drafted; now looking for its problems", "dim")]
        case {"type": "call", "stage": "write_critique", "reply": reply}:
            problems = reply.partition("<plan>")[0].strip()
            return [("Critique", problems, "")] if problems else []
        case {"type": "outline"}:
            return [("Plan", event["plan"], "")]
        case {"type": "passage"}:
            edits = [f'"{edit["old"]}" became "{edit["new"]}" ({edit["against"]})' for edit in event["edits"]]
            progress = f"{event['number']}: {event['words']:,} of {event['wanted']:,} words", "green"
            return [*(("Edit", edit, "yellow") for edit in edits), ("Passage", *progress)]
    return []
