"""After a solved run, `plan.json` gets the scripts that let it run again on fresh data."""

from dataclasses import replace

from rci_agent.graph.kit import Kit
from rci_agent.graph.nodes import Node, ends, redacted, to_json
from rci_agent.graph.progress import Progress
from rci_agent.storage import write_whole


def keep_plan(progress: Progress, kit: Kit) -> dict[int, str]:
    """Returns the nodes that will still need a model, each with the reason."""
    nodes, reasons = [], {}
    for node in sorted(_flattened(progress.top, progress), key=lambda node: node.id):
        if kit.needs_model(node):
            reasons[node.id] = progress.outcomes[node.id].needs_model or "it is the model's own work"
        nodes.append(redacted(node, progress.secrets))
    write_whole(progress.folder / "plan.json", to_json(nodes) + "\n")
    return reasons


def _flattened(nodes: list[Node], progress: Progress) -> list[Node]:
    """Parts that were planned from an output may not suit another, so then the split node stays."""
    flat = []
    for node in nodes:
        parts = progress.parts_of(node.id)
        if node.dep or len(ends(parts)) != 1:
            script = progress.outcomes[node.id].script
            flat.append(replace(node, args=node.args | {"script": script}) if script else node)
        else:
            last = ends(parts)[0].id
            flat += [replace(p, id=node.id) if p.id == last else p for p in _flattened(parts, progress)]
    return flat
