"""A graph as a tree of text, a node a line, that a person can read and edit."""

import re
from collections.abc import Sequence

from rci_agent.graph.nodes import GraphError, Node, load_json, nodes_from
from rci_agent.instructions.arguments import quote

DEEPEST_INDENT = 8

_LINE = re.compile(r"[\s│├└─]*\[(\d+)\] +(\S+)(?: +after ([\d, ]*\d))?(?: +each (\d+))? *(\{.*)")


def draw(nodes: Sequence[Node]) -> str:
    """A node hangs under the last of those it depends on."""
    children: dict[int | None, list[Node]] = {}
    shown = {node.id for node in nodes}
    for node in nodes:
        children.setdefault(max(shown & set(node.dep), default=None), []).append(node)
    lines, waiting = [], [(node, "", "") for node in reversed(children.get(None, []))]
    while waiting:
        node, branch, indent = waiting.pop()
        after = f" after {', '.join(map(str, node.dep))}" if node.dep else ""
        after += "" if node.each is None else f" each {node.each}"
        args = ", ".join(f"{quote(key)}: {quote(value)}" for key, value in node.args.items())
        lines.append(f"{branch}[{node.id}] {node.task}{after} {{{args}}}")
        indent = indent[: 3 * DEEPEST_INDENT]
        for place, child in enumerate(reversed(children.get(node.id, []))):
            waiting.append(
                (child, indent + ("├─ " if place else "└─ "), indent + ("│  " if place else "   "))
            )
    return "\n".join(lines)


def read_tree(text: str) -> list[Node]:
    entries = []
    for line in filter(str.strip, text.split("\n")):
        if not (found := _LINE.fullmatch(line.rstrip())):
            raise GraphError(
                f"cannot read the line {line.strip()[:60]!r}: write [ID] TASK after IDS {{ARGS}}"
            )
        deps = re.findall(r"\d+", found[3] or "")
        each, args = found[4] and f"<resource>-{found[4]}", load_json(found[5])
        entries.append({"id": found[1], "task": found[2], "dep": deps, "each": each, "args": args})
    return nodes_from(entries)


def without(nodes: Sequence[Node], dropped: set[int]) -> list[Node]:
    """Dropping a node drops whatever depends on it."""
    while more := {node.id for node in nodes if dropped & set(node.dep)} - dropped:
        dropped = dropped | more
    return [node for node in nodes if node.id not in dropped]


def reworded(node: Node, key: str, text: str) -> Node:
    return nodes_from([{**node.as_json(), "args": {**node.args, key: text}}])[0]
