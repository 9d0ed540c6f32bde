"""Nodes that a model or a person proposes, as a whole graph or in the place of a failed node."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from rci_agent.graph.kit import Kit, anchored
from rci_agent.graph.nodes import GraphError, Node, ends

FAULTS_SHOWN = 20
TESTS = ("check", "expect")


@dataclass(frozen=True)
class Draft:
    nodes: list[Node]  # empty if the reply was no graph, or says that none is possible
    faults: list[str]
    reply: str = ""

    @property
    def objection(self) -> str:
        """Why it cannot run, or ""."""
        return "; ".join(self.faults) or (
            "" if self.nodes else self.reply.removeprefix("[]").strip() or "no nodes"
        )


@dataclass(frozen=True)
class Gap:
    """What is to be planned: by default everything, or else one failed node among others that stay."""

    kit: Kit
    failed: Node | None = None
    others: Sequence[Node] = ()
    lost: Collection[int] = ()  # the others that ended without an output

    def inspect(self, proposed: Sequence[Node], reply: str = "") -> Draft:
        nodes = [self.kit.linked(anchored(node)) for node in proposed]
        try:
            nodes = self._fitted(nodes, self.failed) if self.failed and nodes else nodes
        except GraphError as error:
            return Draft([], [str(error)], reply)
        faults = self.kit.faults([*self.others, *nodes], {node.id for node in self.others}) if nodes else []
        return Draft(nodes, faults[:FAULTS_SHOWN], reply)

    def _fitted(self, new: list[Node], failed: Node) -> list[Node]:
        new = [node for node in new if node not in self.others]  # a model may well repeat the whole graph
        if taken := {node.id for node in new} & {node.id for node in self.others}:
            raise GraphError(f"node {min(taken)} cannot be changed: give a new node a new id")
        if lost := {dep for node in new for dep in node.dep} & set(self.lost):
            raise GraphError(f"node {min(lost)} has no output to depend on")
        heirs = [node for node in new if node.id == failed.id] or ends(new)
        if len(heirs) != 1:
            raise GraphError(f"the one node that gives the result must have the id {failed.id}")
        heir = replace(heirs[0], id=failed.id)
        # Another way to the result is welcome, but not another test of it.
        if tests := {key: failed.args[key] for key in TESTS if key in failed.args}:
            if (heir.task, heir.args.get("dir")) != (failed.task, failed.args.get("dir")):
                raise GraphError(f"node {failed.id} has a check, so it must keep its task and folder")
            heir = replace(heir, dep=tuple(sorted({*heir.dep, *failed.dep})), args=heir.args | tests)
        return [heir if node is heirs[0] else node for node in new]
