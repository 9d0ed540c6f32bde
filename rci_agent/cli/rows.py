"""Shows the progress of `--each`: the first row in full, and then a line for each."""

import time
from datetime import timedelta

from rich.console import Console

from rci_agent.cli.console import plain
from rci_agent.errors import SOLVED
from rci_agent.runtime.trace import Event, Listener


class RowProgress:
    """A trace listener. Without rows, it only hands every event on."""

    def __init__(self, console: Console, narrate: Listener) -> None:
        self._console, self._narrate = console, narrate
        self._rows = self._left = self._timed = 0
        self._first_ended = 0.0
        self._is_quiet = False

    def __call__(self, event: Event) -> None:
        if event["type"] == "rows":
            self._rows, self._left = event["rows"], event["left"]
            earlier = f", of which {self._left:,} are left" * (self._left < self._rows)
            self._console.print(plain(f"{event['file']} has {self._rows:,} rows{earlier}."), soft_wrap=True)
        elif event["type"] == "row":
            self._show(event)
        else:
            # Whatever a model does is shown.
            self._is_quiet &= event["type"] != "call"
            is_news = event["type"] == "notice" and not event["text"].startswith("Applied")
            if not self._is_quiet or is_news:
                self._narrate(event)

    def _show(self, event: Event) -> None:
        solved, self._left, self._is_quiet = event["status"] in SOLVED, self._left - 1, True
        line = f"Row {event['row']:,} of {self._rows:,}: {event['status']}"
        if said := " ".join((event["answer"] if solved else event["reason"]).split()):
            line += f": {said[:300]}"
        # The first row may have had a model and a person to wait for.
        self._first_ended = self._first_ended or time.monotonic()
        if self._timed >= 3 and self._left:
            seconds = (time.monotonic() - self._first_ended) / self._timed * self._left
            line += f" ({timedelta(seconds=round(seconds))} to go)"
        self._timed += 1
        self._console.print(plain(line, "" if solved else "red"), soft_wrap=True)
