"""Runs one node, unless what an earlier attempt did for it still holds."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from rci_agent.browser.chrome.launch import Browser
from rci_agent.errors import Fault, SetupError, Stop
from rci_agent.graph.agents import AgentWork
from rci_agent.graph.attempt import Attempt
from rci_agent.graph.computing import compute
from rci_agent.graph.graph_run import GraphRun
from rci_agent.graph.inputs import Inputs
from rci_agent.graph.kit import Kit
from rci_agent.graph.nodes import Node
from rci_agent.graph.outcomes import Outcome, joined
from rci_agent.graph.progress import Milestone, Progress, digest, digest_of
from rci_agent.graph.recall import Recall, key_of
from rci_agent.graph.scope import AGENTS, exists, locations_of
from rci_agent.terminal.probe import probe_sandbox
from rci_agent.terminal.session import checked_folder

STEPS_AS_EVIDENCE = 5
VIEW_AS_EVIDENCE = 2_000
ALREADY_SENT = "It has sent a request that may have changed data on the site. That must not happen twice."


@dataclass(frozen=True)
class Workers:
    run: GraphRun
    kit: Kit
    progress: Progress
    width: int  # how many nodes run at once
    again: Collection[int] = ()  # the nodes that the user wants to run again

    def work(self, node: Node, given: Mapping[int, Outcome]) -> Outcome:
        run = replace(self.run, trace=self.run.trace.labelled(node=node.id))
        inputs = Inputs(node, given, self.kit.scope, run)
        if node.each is None or node.task in AGENTS:
            return self._attempt(inputs)
        try:
            return self._for_each_line(inputs)
        except (Stop, SetupError, OSError) as error:
            return _failure(error).shown(run.secrets)

    def _attempt(self, inputs: Inputs, item: str = "") -> Outcome:
        node = inputs.node
        used = self.kit.outputs_used(node, with_list=not item)
        given = {n: outcome for n, outcome in inputs.given.items() if n in used or n != node.each}
        attempt = Attempt(inputs, self.progress, item, key_of(given, used), self._is_private(inputs))
        try:
            recalled = Recall(
                inputs.run, self.progress, node, item, attempt.key, node.id in self.again
            ).decide()
            agent = AgentWork(attempt, self.kit, self._wanted_of(node), recalled.rewind)
            if kept := recalled.outcome:
                return (agent.recheck(kept) if recalled.recheck else kept).shown(self.run.secrets)
            if node.task in AGENTS:
                outcome = agent.browse() if node.task == "browser" else agent.shell()
            else:
                outcome = compute(attempt, self.kit)
        except (Stop, SetupError, OSError, Fault) as error:
            outcome = _failure(error)
        return attempt.sealed(outcome if outcome.solved else replace(outcome, evidence=_evidence(attempt)))

    def _for_each_line(self, inputs: Inputs) -> Outcome:
        """A line is known by what it says, so a resumed run does only those that are new or failed."""
        node, items, seen = inputs.node, inputs.items(), Counter[str]()
        inputs.run.allow_more(steps=len(items))
        names = [digest_of(item, seen.update([item]) or seen[item])[:24] for item in items]

        def one(item: str, name: str) -> Outcome:
            return self._attempt(replace(inputs, item=item), name)

        # A user's tool may count on its calls coming in order.
        with ThreadPoolExecutor(self.width if node.task == "text-generation" else 1) as pool:
            outcome = joined(items, list(pool.map(one, items, names)))
        outcome = replace(outcome, private=outcome.private or self._is_private(inputs)).shown(
            self.run.secrets
        )
        if outcome.solved:
            self.progress.note(Milestone(node.id, digest(node), "finished"))
        return outcome

    def _wanted_of(self, node: Node) -> str:
        """A part of a split node may give that node's output."""
        numbers = {node.id, *self.progress.above(node.id)}
        if any(other.each in numbers for other in self.progress.nodes):
            return "list"
        later = (other for other in self.progress.nodes if numbers & set(other.dep))
        return "data" * any(
            self.kit.is_split(other) or numbers & self.kit.outputs_used(other) for other in later
        )

    def _is_private(self, inputs: Inputs) -> bool:
        """A terminal may also come upon a private file that a node beside it wrote."""
        if any(outcome.private for outcome in inputs.given.values()):
            return True
        folders = [each.name for each in locations_of(inputs.node) if each.kind == "folder"]
        files = (
            Path(file)
            for each in list(self.progress.outcomes.values())
            if each.private
            for file in each.files
        )
        return any(file.is_relative_to(folder) for file in files for folder in folders)


def check_machine(nodes: Sequence[Node], kit: Kit, run_dir: Path) -> None:
    """Raises `SetupError` now for what would stop a node after others have done their work."""
    for node in nodes:
        for location in locations_of(node):
            if node.task == "terminal" and location.kind == "folder" and exists(location):
                checked_folder(Path(location.name), run_dir)
    if any(node.task == "terminal" for node in nodes):
        probe_sandbox()
    if any(node.task == "browser" for node in nodes) and any(node.task != "browser" for node in nodes):
        Browser(**vars(kit.launch)).close()


def _failure(error: Exception) -> Outcome:
    status = error.status if isinstance(error, Stop) else "error" if isinstance(error, Fault) else "failed"
    return Outcome(status, reason=str(error))


def _evidence(attempt: Attempt) -> str:
    if not (steps := attempt.steps[-STEPS_AS_EVIDENCE:]):
        return ""
    told = [
        f"{step['instruction'][:1000]} -> {step['report'][-500:] or 'ok'}"
        for step in steps
        if "instruction" in step
    ]
    told += [ALREADY_SENT] * attempt.has_sent
    return "\n".join([*told, f"Last seen:\n{steps[-1]['view'][:VIEW_AS_EVIDENCE]}"])
