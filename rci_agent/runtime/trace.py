"""The append-only record of a run. Console, report and scripts are all read from it (docs/formats.md)."""

import json
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from rci_agent.storage import refuse_newer

FORMAT = 1

Event = dict[str, Any]
Listener = Callable[[Event], None]


@dataclass(frozen=True)
class Trace:
    path: Path
    listener: Listener | None = None
    labels: dict[str, Any] = field(default_factory=dict)
    _lock: threading.RLock = field(default_factory=threading.RLock)

    def labelled(self, **labels: Any) -> "Trace":
        """The same trace, with these fields added to each event."""
        return replace(self, labels=self.labels | labels)

    def heard_by(self, listener: Listener) -> "Trace":
        """The same trace, with one more listener, which hears each event first."""

        def both(event: Event) -> None:
            listener(event)
            if self.listener:
                self.listener(event)

        return replace(self, listener=both)

    def write(self, kind: str, /, **fields: Any) -> None:
        event = {"type": kind, "format": FORMAT, "time": round(time.time(), 3), **self.labels, **fields}
        with self._lock:
            with self.path.open("a", encoding="utf-8") as file:
                file.write(json.dumps(event) + "\n")
            if self.listener:
                self.listener(event)


def read_trace(path: Path) -> list[Event]:
    """Every whole event. A line that a kill tore is left out."""
    events = []
    for line in path.read_bytes().splitlines():
        try:
            event = json.loads(line)
        except ValueError:
            continue
        refuse_newer(path, event["format"], FORMAT)
        events.append(event)
    return events


def is_stepwise(event: Event) -> bool:
    """Whether it is a question to the reader or the picker, which is no part of any conversation."""
    return event["type"] == "call" and bool(event.get("stepwise"))


def prompts_of(events: Iterable[Event]) -> Iterator[tuple[list[dict[str, str]], Event]]:
    """Each model call of one episode, with the messages that were sent."""
    messages: list[dict[str, str]] = []
    for event in events:
        if is_stepwise(event):
            yield event["added"], event
        elif event["type"] == "call":
            messages = messages[: event["kept"]] + event["added"]
            yield messages, event
            messages = [*messages, {"role": "assistant", "content": event["reply"]}]
