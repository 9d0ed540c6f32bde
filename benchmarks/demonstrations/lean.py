"""Leaves the routine last steps out of most training episodes, since tokens are the budget."""

import re
from random import Random

from rci_agent.trace import Event

SHARE = 0.6
# A step that only repeats a line of the plan.
_ROUTINE = re.compile(r'Next: .*\nHere: [^,;:]* is ref \d+\nDo: (click ".*"|fill \d+ ".*")')


def lean(events: list[Event], random: Random) -> list[Event]:
    """A step that mends a mistake is always kept."""
    if random.random() >= SHARE:
        return events
    end = len(events) - 1
    for at, event in reversed(list(enumerate(events))):
        if event["type"] == "call" and _ROUTINE.fullmatch(event["reply"]):
            end = at
        elif event["type"] == "call":
            break
        elif event["type"] in ("planted", "rejected") or event.get("ok") is False:
            return events
    revised = events[end - 1].get("stage") == "revise" and any(e["type"] == "step" for e in events[:end])
    return events if revised else [*events[:end], events[-1]]
