"""Changes a graph while it runs: splits a node into parts, and puts others in the place of a failed one."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from rci_agent.errors import Fault, SetupError, Stop
from rci_agent.graph.applied import applied_in
from rci_agent.graph.drafts import Gap
from rci_agent.graph.drawing import draw
from rci_agent.graph.graph_run import GraphRun
from rci_agent.graph.kit import Kit
from rci_agent.graph.nodes import Node, ends, redacted, to_json
from rci_agent.graph.outcomes import Outcome, gravest
from rci_agent.graph.planner import NOTHING_TO_DO, Planner
from rci_agent.graph.progress import Milestone, Progress, digest, digest_of
from rci_agent.graph.recall import key_of
from rci_agent.graph.review import agree
from rci_agent.graph.scope import locations_of
from rci_agent.graph.wording import in_words
from rci_agent.storage import write_whole

STEPS_PER_PART = 20


@dataclass(frozen=True)
class Reshaper:
    run: GraphRun
    kit: Kit
    progress: Progress

    def show(self) -> None:
        progress, secrets = self.progress, self.run.secrets
        nodes = sorted((redacted(node, secrets) for node in progress.nodes), key=lambda node: node.id)
        write_whole(
            self.run.folder / "plan.json", to_json(n for n in nodes if n.id not in progress.parents) + "\n"
        )
        told = {"tree": draw(nodes), "words": in_words(nodes, progress.parents)}
        self.run.trace.write(
            "graph", nodes=[n.as_json() for n in nodes], **told, resumed=sorted(progress.finished)
        )

    def replan(self, failed: Node) -> list[Node]:
        if self.run.mind.model is None:
            return []
        progress, outcome = self.progress, self.progress.outcomes[failed.id]
        run, others = self._run_for(failed, outcome.private), [n for n in progress.nodes if n.id != failed.id]
        above = set(progress.above(failed.id))
        lost = above | {node.id for node in others if above & progress.before(node)}
        lost |= {number for number, each in progress.outcomes.items() if not each.solved} - {failed.id}
        planner = Planner(run, Gap(self.kit, failed, others, lost, len(above)), progress.goal)
        draft = planner.replan(failed, progress)
        if draft.objection:
            run.record("notice", text=f"The model found no other way: {draft.objection[:500]}")
            return []
        new = agree(run, planner, draft.nodes)
        self._adopt(others, new, progress.parents.get(failed.id))
        return new

    def split(self, node: Node, given: Mapping[int, Outcome], again: bool) -> Outcome | None:
        """Gives the node its parts. Returns its outcome only if there are none to wait for."""
        progress, key = self.progress, digest_of(digest(node), key_of(given, set(given)))
        is_private = any(outcome.private for outcome in given.values())
        if progress.splits.get(node.id) == key and progress.parts_of(node.id) and not again:
            return None
        try:
            if not again:
                self._refuse_to_repeat(node)
            outcome = self._plan_parts(node, given, key, self._run_for(node, is_private))
        except (Stop, SetupError) as error:
            outcome = Outcome(error.status if isinstance(error, Stop) else "failed", reason=str(error))
        except Fault as fault:
            outcome = Outcome("error", reason=str(fault))
        return outcome and replace(outcome, private=is_private, stamp=key).shown(self.run.secrets)

    def gathered(self, node: Node) -> Outcome | None:
        """A split node's outcome, once all of its parts have ended. Its output is that of the last ones."""
        parts = sorted(self.progress.parts_of(node.id), key=lambda part: part.id)
        if not all(part.id in self.progress.outcomes for part in parts):
            return None
        outcomes = [self.progress.outcomes[part.id] for part in parts]
        if worst := gravest(outcomes):
            why = f"{parts[outcomes.index(worst)]}: {worst.reason}"
            return Outcome(worst.status, reason=why, private=worst.private)
        last = [self.progress.outcomes[part.id] for part in ends(parts)]
        self.progress.note(Milestone(node.id, digest(node), "finished"))
        return Outcome(
            "claimed",
            "\n".join(each.output for each in last),
            files=list(dict.fromkeys(file for each in last for file in each.files)),
            ran_on=f"nodes {', '.join(str(part.id) for part in parts)}",
            resumed=all(each.resumed for each in outcomes),
            data="\n".join(each.data for each in last),
            unusable=next((each.unusable for each in last if each.unusable), ""),
            is_composed=any(each.is_composed for each in last),
            private=any(each.private for each in outcomes),
            stamp=digest_of([each.stamp for each in outcomes]),
        )

    def _refuse_to_repeat(self, node: Node) -> None:
        """New parts would know nothing of what the earlier ones have done."""
        parts = {number for number in self.progress.parents if node.id in self.progress.above(number)}
        homes = self.progress.homes_of(parts) - {""}
        if self.progress.has_sent(parts) or any(each.home in homes for each in applied_in(self.run.folder)):
            fix = f"take that back, or give --again {node.id} to plan it anew on top of that"
            raise Stop("failed", f"its input has changed, but its earlier parts have had effects: {fix}")

    def _plan_parts(
        self, node: Node, given: Mapping[int, Outcome], key: str, run: GraphRun
    ) -> Outcome | None:
        progress = self.progress
        others = [other for other in progress.nodes if node.id not in progress.above(other.id)]
        lost = {other.id for other in others} - progress.before(node)
        gap = Gap(self.kit, node, others, lost, len(progress.above(node.id)) + 1, True, progress.free_id)
        planner = Planner(run, gap, progress.goal)
        draft = planner.split(node, others, given)
        if not (draft.nodes or draft.faults) and draft.objection.startswith(NOTHING_TO_DO):
            self._adopt(others, [], None)
            return Outcome("claimed", data=draft.objection)
        if draft.objection:
            return Outcome("failed", reason=f"it could not be split: {draft.objection[:500]}")
        parts = agree(run, planner, draft.nodes)
        for part in parts:  # now, so that a refusal does not leave the work half done
            for location in locations_of(part):
                self.kit.scope.require(location, part, run)
        progress.splits[node.id] = key
        run.allow_more(steps=STEPS_PER_PART * len(parts))
        self._adopt(others, parts, node.id)
        return None

    def _adopt(self, others: list[Node], new: list[Node], parent: int | None) -> None:
        progress, kept = self.progress, {node.id for node in others}
        parents = {number: above for number, above in progress.parents.items() if number in kept}
        progress.parents = parents | ({} if parent is None else {node.id: parent for node in new})
        progress.nodes = [*others, *new]
        progress.save()
        self.show()

    def _run_for(self, node: Node, is_private: bool) -> GraphRun:
        return replace(self.run, trace=self.run.trace.labelled(node=node.id)).discreet(is_private)
