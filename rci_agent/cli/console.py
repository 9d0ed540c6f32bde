"""Shows a run as it happens, from its trace's events, and its result at the end."""

import json
import re

import click
from rich.console import Console
from rich.table import Table
from rich.text import Text

from rci_agent.runtime.result import Result
from rci_agent.runtime.trace import Event

STAGE_LABELS = {
    "plan": "Plan",
    "critique": "Critique",
    "revise": "Revised",
    "step": "Ground",
    "continue": "",
    "free_step": "Step",
    "task_grounding": "Next",
    "state_grounding": "Here",
}


def progress_console() -> Console:
    return Console(stderr=True, highlight=False)


def printable(text: str) -> str:
    """Text from a page or a model, with nothing in it that a terminal would act on."""
    unsafe = r"(?!\r\n)[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
    return re.sub(unsafe, "\ufffd", text)


def plain(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


class Narrator:
    """A trace listener."""

    def __init__(self, console: Console) -> None:
        self.console = console

    def __call__(self, event: Event) -> None:
        node = f"[{event['node']}] " if "node" in event else ""
        for label, text, style in _lines(event):
            self.say(node + label, text, style)

    def say(self, label: str, text: str, style: str = "") -> None:
        row = Table.grid(padding=(0, 1))
        row.add_column(min_width=9, justify="right", style="bold cyan")
        row.add_column(overflow="fold")
        row.add_row(Text(label), plain(text, style))
        self.console.print(row)


def _lines(event: Event) -> list[tuple[str, str, str]]:
    match event:
        case {"type": "start", "goal": goal} if goal:
            return [("Goal", goal, "bold")]
        case {"type": "call", "stage": stage, "cut_off": False} if stage in STAGE_LABELS:
            # The instruction is shown once it has run.
            reasoning = re.sub(r"(?m)^Do:.*", "", event["reply"]).strip()
            return [(STAGE_LABELS[stage], reasoning, "dim" if stage == "step" else "")] if reasoning else []
        case {"type": "rejected"}:
            return [("Rejected", event["reason"], "yellow")]
        case {"type": "unrun"}:
            return [("Not run", "\n".join([*event["instructions"], f"({event['reason']})"]), "yellow")]
        case {"type": "notice"}:
            return [("Note", event["text"], "yellow")]
        case {"type": "step"}:
            report = [("", event["report"], "dim" if event["ok"] else "red")] if event["report"] else []
            return [("Do", event["instruction"], "green" if event["ok"] else "red"), *report]
        case {"type": "end", "raw_reward": float() | int() as reward}:
            style = "bold green" if event["status"] == "verified" else "bold red"
            return [("Reward", f"{reward:g} ({event['status']})", style)]
    return []


def show_outcome(console: Console, result: Result) -> None:
    headline = f"{result.status}: {result.reason}" if result.reason else result.status
    console.print(plain(headline, "bold green" if result.solved else "bold red"), soft_wrap=True)
    if result.answer:  # not through rich, which would expand its tabs
        click.echo(printable(result.answer).removesuffix("\n"), console.file)
    if (rows := result.details.get("collected")) and rows["file"] not in result.answer:
        partly = "" if rows.get("whole", True) else f" (not all: {rows['missing']})"
        console.print(plain(f"Rows in {rows['file']}: {rows['rows']}{partly}"), soft_wrap=True)


def show_result(result: Result, as_json: bool) -> int:
    """Print the result on standard output and return the exit code."""
    if as_json:
        click.echo(json.dumps(result.to_json()))
        if result.status == "error":
            progress_console().print(plain(f"rci: {result.reason}"), soft_wrap=True)
    else:
        show_outcome(console := Console(highlight=False, soft_wrap=True), result)
        spent = f"{result.spent.steps} steps, {result.spent.model_calls} model calls, {result.seconds:.1f} s"
        console.print(plain(f"{spent}; kept in {result.run_dir}", "dim"))
    return 0 if result.solved else 3 if result.status == "error" else 1
