"""A trace, retold for the report as a list of labelled rows. Also the layout of a task graph."""

import json
from base64 import b64encode
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rci_agent.runtime.trace import Event

# Any other stage is shown under its own name.
STAGES = {"revise": "Revision", "step": "Grounding", "direct": "Reply", "agent_grounding": "Instruction"}
_ON_EVERY_EVENT = ("type", "format", "time", "node")


@dataclass(frozen=True)
class Row:
    kind: str  # how it is drawn: think, act, bad, note, data, view or screen
    label: str
    text: str
    aside: str = ""
    node: str = ""


def story(events: Sequence[Event], screen: Callable[[int], Path] | None = None) -> Iterator[Row]:
    """`screen` says where the picture after so many steps would be."""
    # The only goal of a run is its report's title, so only several, or a graph's, are named again.
    starts = [event for event in events if event["type"] == "start"]
    name_goals = len(starts) > 1 or any("node" in start for start in starts)
    steps: Counter[str] = Counter()
    views: dict[str, str] = {}
    for event in events:
        node = str(event.get("node", ""))
        steps[node] += event["type"] == "step"
        if told := _tell(event, steps[node], name_goals):
            yield Row(*told, node=node)
        if event["type"] not in ("start", "step"):
            continue
        if (view := event["view"]) and view != views.get(node):
            views[node] = view
            yield Row("view", "Page" if view.startswith("<") else "Screen", view, node=node)
        if screen and (picture := screen(steps[node])).is_file():
            yield Row("screen", "Screenshot", b64encode(picture.read_bytes()).decode())


def _tell(event: Event, step: int, name_goals: bool) -> tuple[str, str, str, str] | None:
    match event:
        case {"type": "start"}:
            return ("think", "Goal", event["goal"], "") if name_goals and event["goal"] else None
        case {"type": "call", "stepwise": True, "stage": stage, "reply": reply}:
            # Each question stands alone, and its answer says little without it.
            return "think", STAGES.get(stage, _words(stage)), reply, event["added"][-1]["content"]
        case {"type": "call", "stage": stage, "reply": reply}:
            label = STAGES.get(stage, _words(stage))
            if event["cut_off"] or not reply:
                return "note", label, reply, "Empty or cut off, so not used."
            return "think", label, reply, ""
        case {"type": "step"}:
            went_well = event["ok"] and not event["instruction"].startswith("fail")
            return "act" if went_well else "bad", f"Step {step}", event["instruction"], event["report"]
        case {"type": "graph", "tree": tree}:
            return "data", "Graph", tree, ""
        case {"type": "node"}:
            return None  # the node's own section says how it ended
        case {"type": "rejected"}:
            return "note", "Rejected", event["reason"], ""
        case {"type": "unrun"}:
            return "note", "Not run", "\n".join(event["instructions"]), event["reason"]
        case {"type": "notice"}:
            return "note", "Note", event["text"], ""
        case {"type": "end"}:
            reward = "" if event.get("raw_reward") is None else f", reward {event['raw_reward']:g}"
            kind = "act" if event["status"] in ("verified", "claimed") else "bad"
            return kind, "End", f"{event['status']}{reward}", event.get("reason", "")
    shown = {name: value for name, value in event.items() if name not in _ON_EVERY_EVENT and value != ""}
    return "data", _words(event["type"]), "\n".join(f"{k}: {as_text(v)}" for k, v in shown.items()), ""


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _words(name: str) -> str:
    return name.replace("_", " ").capitalize()


def graph_places(nodes: list[dict[str, Any]]) -> dict[Any, tuple[int, int]]:
    """Each node's column and row. A node stands to the right of all that it depends on."""
    columns = {node["id"]: 0 for node in nodes}
    for _ in nodes:  # no path is longer than this
        for node in nodes:
            before = [columns[other] for other in node.get("dep", ()) if other in columns]
            columns[node["id"]] = max(before, default=-1) + 1
    filled: Counter[int] = Counter()
    places = {}
    for name, column in columns.items():
        places[name] = column, filled[column]
        filled[column] += 1
    return places
