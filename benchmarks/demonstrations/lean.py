"""Leaves the fixed parts of the prompt out of most training episodes.

The instruction help and the example plans take about two fifths of the training time, and a tuned model needs
neither. The other episodes keep the whole prompt, so that it is also at home in that.
"""

import json
import random
from pathlib import Path

from rci_agent.trace import read_trace

SHARE = 0.75


def thin_some(path: Path) -> None:
    if random.Random(f"{path.parent.name} {path.name}").random() >= SHARE:
        return
    events = read_trace(path)
    for message in (message for event in events for message in event.get("added", ())):
        if message["role"] == "system":
            message["content"] = message["content"].partition("\n")[0]
        elif message["content"].startswith("Example goal:"):
            message["content"] = "Your goal:" + message["content"].partition("\nYour goal:")[2]
    path.write_text("".join(json.dumps(event) + "\n" for event in events), encoding="utf-8")
