"""Which nodes may come upon health figures. Their model calls need consent, and their outputs are private."""

from pathlib import Path

from rci_agent.graph.inputs import Inputs
from rci_agent.graph.kit import Kit
from rci_agent.graph.nodes import Node
from rci_agent.graph.progress import Progress
from rci_agent.graph.scope import AGENTS, locations_of


def is_private(inputs: Inputs, progress: Progress, kit: Kit) -> bool:
    """Figures travel in outputs, but also in the files that a node after `health` writes."""
    node, nodes = inputs.node, progress.nodes
    if any(outcome.private for outcome in inputs.given.values()):
        return True
    if kit.is_health(node):
        return False  # it asks for itself, and only with totals
    read = [*_paths_of(node), *(kit.users_files() if node.task in AGENTS else ())]
    read += [kit.documents] if kit.documents and node.task in (*AGENTS, "search", "write") else []
    if node.task == "terminal" and node.is_filled_in(node.args["dir"]):
        read += map(Path, kit.scope.named("folder"))
    # These may not be written yet, but can be by the time that this node looks.
    health, held = {other.id for other in nodes if kit.is_health(other)}, []
    for other in nodes if health else ():
        if other.task == "terminal" and health & (before := progress.before(other)) and node.id not in before:
            held += _paths_of(other)
    is_near = any(one.is_relative_to(other) or other.is_relative_to(one) for one in read for other in held)
    return is_near or any(map(kit.holds_health, read))


def _paths_of(node: Node) -> list[Path]:
    return [Path(each.name) for each in locations_of(node) if each.kind in ("file", "folder")]
