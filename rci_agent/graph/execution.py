"""Runs one node, unless what an earlier attempt did for it still holds."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from multiprocessing.pool import ThreadPool
from pathlib import Path

from rci_agent.browser.chrome.launch import Browser
from rci_agent.each.ledger import keys_of
from rci_agent.errors import ActionError, Fault, SetupError, Stop
from rci_agent.graph.agents import AgentWork
from rci_agent.graph.applied import AppliedSoFar
from rci_agent.graph.attempt import Attempt
from rci_agent.graph.browser_node import BrowserWork
from rci_agent.graph.computing import compute
from rci_agent.graph.graph_run import GraphRun
from rci_agent.graph.health_files import remember
from rci_agent.graph.inputs import Inputs
from rci_agent.graph.kit import Kit
from rci_agent.graph.nodes import Node
from rci_agent.graph.outcomes import Outcome, joined
from rci_agent.graph.privacy import is_private
from rci_agent.graph.progress import Milestone, Progress, digest, digest_of
from rci_agent.graph.recall import Recall, key_of
from rci_agent.graph.rows import NodeRows
from rci_agent.graph.scope import AGENTS, exists, locations_of
from rci_agent.graph.terminal_node import TerminalWork
from rci_agent.terminal.probe import probe_sandbox
from rci_agent.terminal.session import checked_folder

MOST_FAILURES = 5  # lines of an `each`, one after another
STEPS_AS_EVIDENCE = 5
VIEW_AS_EVIDENCE = 2_000
ALREADY_SENT = "It has sent a request that may have changed data on the site. That must not happen twice."

_FAILURES = (Stop, SetupError, ActionError, OSError, Fault)


@dataclass(frozen=True)
class Workers:
    run: GraphRun
    kit: Kit
    progress: Progress
    width: int  # how many nodes run at once
    again: Collection[int] = ()  # the nodes that the user wants to run again

    def work(self, node: Node, given: Mapping[int, Outcome]) -> Outcome:
        run = replace(self.run, trace=self.run.trace.labelled(node=node.id))
        inputs, applied = Inputs(node, given, self.kit.scope, run), AppliedSoFar(run.folder)
        try:
            outcome = (self._attempt if node.each is None else self._for_each_line)(inputs, applied)
            if outcome.private and outcome.files:
                remember(outcome.files)
            return outcome
        except _FAILURES as error:
            return _failure(error).shown(run.secrets)

    def _attempt(
        self,
        inputs: Inputs,
        applied: AppliedSoFar,
        item: str = "",
        in_rows: Callable[[AgentWork], Outcome] | None = None,
    ) -> Outcome:
        node = inputs.node
        used = self.kit.outputs_used(node, with_list=False)
        given = {n: outcome for n, outcome in inputs.given.items() if n in used or n != node.each}
        attempt = Attempt(inputs, self.progress, item, key_of(given, used), self._is_private(inputs))
        recalled = None
        try:
            recall = Recall(
                inputs.run, self.progress, node, item, attempt.key, node.id in self.again, applied
            )
            recalled = recall.decide()
            if kept := recalled.outcome:
                if recalled.recheck:
                    kept = TerminalWork(attempt, self.kit, "").recheck(kept)
                return kept.shown(self.run.secrets)
            if node.task in AGENTS:
                kind = BrowserWork if node.task == "browser" else TerminalWork
                agent = kind(attempt, self.kit, self._wanted_of(node), recalled.rewind)
                outcome = in_rows(agent) if in_rows else agent.work()
            else:
                outcome = compute(attempt, self.kit)
        except _FAILURES as error:
            outcome = _failure(error)
        if not outcome.solved:
            has_worked = not recalled or bool(recalled.rewind.commands or (item and attempt.has_sent))
            outcome = replace(outcome, evidence=_evidence(attempt), half_done=has_worked)
        return attempt.sealed(outcome)

    def _for_each_line(self, inputs: Inputs, applied: AppliedSoFar) -> Outcome:
        """A line is known by what it says, so a resumed run does only those that are new or failed."""
        node, items, failures = inputs.node, inputs.items(), list[Outcome]()
        names = [digest_of(key)[:24] for key in keys_of({"": item} for item in items)]
        inputs.run.allow_more(steps=len(items))

        def one(index: int) -> Outcome:
            if len(failures) >= MOST_FAILURES or any(map(_ends_the_loop, failures)):
                return Outcome("skipped")
            in_rows = partial(rows.work, number=index + 1, left=len(items) - index)
            outcome = self._attempt(replace(inputs, item=items[index]), applied, names[index], in_rows)
            failures[:] = [] if outcome.solved else [*failures, outcome]
            return outcome

        with NodeRows() as rows:
            # Only the model's lines run side by side: a tool or a site may count on their order.
            outcomes = _in_threads(one, len(items), self.width if node.task == "text-generation" else 1)
        outcome = joined(items, outcomes)
        if outcome.solved:
            self.progress.note(Milestone(node.id, digest(node), "finished"))
            done = self.progress.lines_done(node, {each.home for each in applied()} - {""})
            if dropped := len(done - set(names)):
                stale = (
                    f"what it did earlier for {dropped} of its lines stays, though they have left the list"
                )
                outcome = replace(outcome, status="claimed").warned(stale)
        return replace(outcome, private=outcome.private or self._is_private(inputs)).shown(self.run.secrets)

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
        return is_private(inputs, self.progress, self.kit)


def check_machine(nodes: Sequence[Node], kit: Kit, run_dir: Path) -> None:
    """Raises `SetupError` now for what would stop a node after others have done their work."""
    for node in nodes:
        for location in locations_of(node):
            if node.task == "terminal" and location.kind == "folder" and exists(location):
                checked_folder(Path(location.name), run_dir)
    if any(node.task == "terminal" for node in nodes):
        probe_sandbox()
    browsing = {node.id for node in nodes if node.task == "browser"}
    # If every node waits for a browser, then the first one's start is the test.
    if browsing and any(node.id not in browsing and not node.dep for node in nodes):
        Browser(**vars(kit.launch)).close()


def _ends_the_loop(failure: Outcome) -> bool:
    """A line that is not to be sent twice says nothing about the next, as a refused step does."""
    return failure.status in ("error", "over_budget") or (
        failure.status == "declined" and not failure.half_done
    )


def _in_threads(work: Callable[[int], Outcome], count: int, width: int) -> list[Outcome]:
    if width == 1:
        return list(map(work, range(count)))
    with ThreadPool(width) as pool:  # its threads are daemons, so that Ctrl-C need not wait for a reply
        return pool.map(work, range(count), chunksize=1)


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
