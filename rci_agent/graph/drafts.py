"""Nodes that a model or a person proposes: a whole graph, the parts of a node, or those in a node's place."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from rci_agent.graph.kit import Kit, anchored
from rci_agent.graph.nodes import GraphError, Node, ancestors_of, ends
from rci_agent.graph.scope import AGENTS

FAULTS_SHOWN = 20
DEEPEST_SPLIT = 3
TESTS = ("check", "expect")


@dataclass(frozen=True)
class Draft:
    nodes: list[Node]  # empty if the reply was no graph, or says that none is possible
    faults: list[str]
    reply: str = ""

    @property
    def objection(self) -> str:
        """Why it cannot run, or ""."""
        said = re.sub(r"```\w*|\[\s*\]", "", self.reply).strip()
        return "; ".join(self.faults) or ("" if self.nodes else said or "no nodes")


@dataclass(frozen=True)
class Gap:
    """What is to be planned: by default everything, or else one node among others that stay."""

    kit: Kit
    target: Node | None = None  # a node that has failed, or one that is to be split
    others: Sequence[Node] = ()
    lost: Collection[int] = ()  # the others whose output is not to be had
    depth: int = 0  # how many split nodes the new ones are part of
    is_split: bool = False
    free_id: int = 0

    def inspect(self, proposed: Sequence[Node], reply: str = "") -> Draft:
        nodes = [self.kit.linked(anchored(node)) for node in proposed]
        try:
            nodes = self._fitted(nodes, self.target) if self.target and nodes else nodes
        except GraphError as error:
            return Draft([], [str(error)], reply)
        faults = self.kit.faults([*self.others, *nodes], {node.id for node in self.others}) if nodes else []
        if self.depth >= DEEPEST_SPLIT:
            faults += [
                f"{n}: it cannot be split any further, so do its work" for n in nodes if self.kit.is_split(n)
            ]
        return Draft(nodes, [*faults, *self._repeats(nodes)][:FAULTS_SHOWN], reply)

    def _fitted(self, proposed: list[Node], target: Node) -> list[Node]:
        # A model may well repeat the whole graph.
        if not (new := [node for node in proposed if node not in self.others]):
            raise GraphError(f"{proposed[0]} repeats a node of the graph: give only new work")
        if taken := {node.id for node in new} & {node.id for node in self.others}:
            raise GraphError(f"node {min(taken)} cannot be changed: give a new node a new id")
        if lost := {dep for node in new for dep in node.dep} & set(self.lost):
            raise GraphError(f"node {min(lost)} has no output to depend on")
        if self.is_split:
            if (least := min(node.id for node in new)) < self.free_id:
                raise GraphError(f"node {least}: the new ids start at {self.free_id}")
            first = (node for node in new if not {other.id for other in new} & set(node.dep))
            after = {node.id: tuple(sorted({*node.dep, *target.dep})) for node in first}
            return [replace(node, dep=after.get(node.id, node.dep)) for node in new]
        heirs = [node for node in new if node.id == target.id] or ends(new)
        if len(heirs) != 1:
            raise GraphError(f"the one node that gives the result must have the id {target.id}")
        heir = replace(heirs[0], id=target.id)
        # Another way to the result is welcome, but not another test of it.
        if tests := {key: target.args[key] for key in TESTS if key in target.args}:
            if (heir.task, heir.args.get("dir")) != (target.task, target.args.get("dir")):
                raise GraphError(f"node {target.id} has a check, so it must keep its task and folder")
            heir = replace(heir, dep=tuple(sorted({*heir.dep, *target.dep})), args=heir.args | tests)
        return [heir if node is heirs[0] else node for node in new]

    def _repeats(self, new: Sequence[Node]) -> Iterator[str]:
        """The same work is no repeat if a new agent comes before it, since that may have changed things."""
        if not self.target:
            return
        earlier = {_work(node): node for node in [*self.others, self.target]}
        acting = {node.id for node in new if node.task in AGENTS}
        for node in new:
            same = earlier.setdefault(_work(node), node)
            if same is not node and (self.kit.is_split(node) or not acting & ancestors_of(node, new)):
                yield f"{node} repeats node {same.id}: use that node's output, or find another way"


def _work(node: Node) -> object:
    """Equal for two nodes that differ only in the letter case, spacing or final stop of their goals."""
    goal = " ".join(node.args.get("goal", "").casefold().split()).rstrip(".!")
    return node.task, node.each, *sorted((node.args | {"goal": goal}).items())
