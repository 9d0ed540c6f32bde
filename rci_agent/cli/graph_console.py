"""Shows a task graph as it runs, and lets the person at the terminal change it first."""

from contextlib import nullcontext

import click
from rich.console import Console
from rich.panel import Panel

from rci_agent.approval import Approver, Review
from rci_agent.cli.approver import TerminalApprover, approver_for
from rci_agent.cli.console import Narrator, plain
from rci_agent.cli.write import lines_of
from rci_agent.errors import SOLVED
from rci_agent.graph.drawing import draw, read_tree, reworded, without
from rci_agent.graph.nodes import GraphError, Node, shape_faults
from rci_agent.graph.wording import in_words
from rci_agent.runtime.trace import Event

OUTPUT_SHOWN = 400
LINES_SHOWN = 5


class GraphApprover(TerminalApprover):
    def review(self, plan: str) -> Review | None:
        try:
            nodes = read_tree(plan)
        except GraphError:
            return super().review(plan)  # the numbered steps of one node's agent
        with self.turn:
            while nodes and not self.yes:
                self.console.print(
                    Panel(
                        plain(in_words(sorted(nodes, key=lambda n: n.id))), title="Task graph", expand=False
                    )
                )
                choices = "[y]es, [d]rop a node, [r]eword one, [e]dit, send back with a [c]omment, or [n]o"
                answer = self.choose(choices, "ydrecn")
                if answer == "y":
                    break
                if answer in "nc":
                    return Review(plan, self.read("Comment")) if answer == "c" else None
                try:
                    nodes = self._changed(nodes, answer)
                    plan = draw(nodes)
                except GraphError as error:
                    self.console.print(plain(str(error), "red"))
            return Review(plan)

    def _changed(self, nodes: list[Node], how: str) -> list[Node]:
        if how == "e":
            new = read_tree(click.edit(draw(nodes)) or draw(nodes))
            new = without(new, {node.id for node in nodes} - {node.id for node in new})
        else:
            wanted = self.read("Which node").strip("[]")
            if (node := next((each for each in nodes if str(each.id) == wanted), None)) is None:
                raise GraphError(f"there is no node {wanted}")
            if how == "d":
                return without(nodes, {node.id})
            key = next((k for k in ("goal", "question", "text", *node.args) if k in node.args), "text")
            mended = reworded(node, key, self.read(f"New {key}"))
            new = [mended if each is node else each for each in nodes]
        if faults := set(shape_faults(new)) - set(shape_faults(nodes)):
            raise GraphError(min(faults))
        return new


def graph_approver(console: Console, *, yes: bool, every_step: bool) -> Approver:
    approver = approver_for(console, yes=yes, every_step=every_step)
    if isinstance(approver, TerminalApprover):
        return GraphApprover(console, yes=yes, every_step=every_step)
    return approver


class GraphNarrator(Narrator):
    def __init__(self, console: Console, approver: Approver) -> None:
        super().__init__(console)
        # While one node asks, the others' lines wait, so that the question stays in sight.
        self._turn = approver.turn if isinstance(approver, TerminalApprover) else nullcontext()
        self._asks = isinstance(approver, TerminalApprover) and not approver.yes
        self._replaying: set[str] = set()  # the loops whose steps a script takes, and which are not shown

    def __call__(self, event: Event) -> None:
        node = f"[{event['node']}] " if "node" in event else ""
        with self._turn:
            match event:
                case {"type": "row", "status": status}:
                    self._replaying.add(node)
                    told = f"{event['row']:,} of {event['rows']:,}, {event['line']}: {status}"
                    self.say(
                        f"{node}Line",
                        *((told, "") if status in SOLVED else (f"{told}: {event['reason']}", "red")),
                    )
                case {"type": "call", "row": _} if node in self._replaying:
                    self._replaying.remove(node)
                    super().__call__(event)
                case {"row": _} if node in self._replaying:
                    pass
                case {"type": "graph"}:
                    self.say("Plan", event["words"])
                case {"type": "call", "stage": "graph_critique"}:
                    self.say("Critique", event["reply"])
                case {"type": "node", "status": "running"}:
                    self.say(f"{node}Start", event["task"], "dim")
                case {"type": "node", "status": status}:
                    told = event["output"] if status in SOLVED else event["reason"]
                    where = f" on {event['ran_on']}" if event["ran_on"] not in ("", event["task"]) else ""
                    head = "\n".join(told[:OUTPUT_SHOWN].split("\n")[:LINES_SHOWN])
                    text = f"{event['task']}{where}: {head}{'...' * (head != told)}"
                    text += " (from the earlier run)" * (event["resumed"] and status in SOLVED)
                    self.say(node + status.title(), text, "green" if status in SOLVED else "red")
                    if event["warning"]:
                        self.say(f"{node}Warning", event["warning"], "yellow")
                case {"type": "changes"} if not (event["asking"] and self._asks):
                    self.say(f"{node}Changes", f"{event['folder']}\n{event['preview']}")
                case {"type": "outline" | "passage"}:
                    for label, text, style in lines_of(event):
                        self.say(node + label, text, style)
                case _:
                    super().__call__(event)
