"""Runs a graph: each node as soon as those before it are solved, and a failed one once more, replanned."""

import queue
import threading
import time
from collections.abc import Mapping
from dataclasses import replace

from rci_agent.errors import Fault, Stop
from rci_agent.graph.execution import Workers
from rci_agent.graph.nodes import Node, in_order
from rci_agent.graph.outcomes import Outcome
from rci_agent.graph.reshaping import Reshaper

SECONDS_TO_STOP = 5
OUTPUT_TOLD = 12_000


class Schedule:
    def __init__(self, workers: Workers, reshaper: Reshaper) -> None:
        self._workers, self._reshaper = workers, reshaper
        self._run, self._progress = workers.run, workers.progress
        self._running: dict[int, threading.Thread] = {}
        self._ended: queue.Queue[tuple[Node, Outcome | BaseException]] = queue.Queue()
        self._replanned: set[int] = set()
        self._opened: set[int | None] = {None}  # the split nodes whose parts may run
        self._order = in_order(self._progress.nodes)

    def run(self) -> None:
        try:
            while self._start_ready():
                node, outcome = self._ended.get()
                del self._running[node.id]
                if isinstance(outcome, BaseException):
                    raise outcome
                self._record(node, outcome)
                may_replan = not (node.id in self._replanned or outcome.half_done or outcome.resumed)
                if outcome.status in ("failed", "stuck") and may_replan:
                    self._try_another_way(node)
        finally:
            self._stop()

    def _start_ready(self) -> bool:
        while any(map(self._advance, self._order)):  # a split changes the order, so it starts over
            continue
        return bool(self._running)

    def _advance(self, node: Node) -> bool:
        """Whether it ended or was split, which may let other nodes go on."""
        outcomes, parent = self._progress.outcomes, self._progress.parents.get(node.id)
        if node.id in outcomes or node.id in self._running or parent not in self._opened:
            return False
        if lost := [dep for dep in node.dep if dep in outcomes and not outcomes[dep].solved]:
            self._record(node, Outcome("skipped", reason=f"it needs node {lost[0]}"))
            return True
        if len(self._running) >= self._workers.width or not all(dep in outcomes for dep in node.dep):
            return False
        given = {dep: outcomes[dep] for dep in node.dep}
        if node.id in self._opened:
            if outcome := self._reshaper.gathered(node):
                self._record(node, outcome)
            return outcome is not None
        self._run.trace.write("node", node=node.id, task=node.task, status="running")
        if self._workers.kit.is_split(node):
            self._split(node, given)
            return True
        # A daemon, so that Ctrl-C need not wait for a model's reply.
        self._running[node.id] = threading.Thread(target=self._work, args=(node, given), daemon=True)
        self._running[node.id].start()
        return False

    def _work(self, node: Node, given: dict[int, Outcome]) -> None:
        try:
            self._ended.put((node, self._workers.work(node, given)))
        except BaseException as error:  # raised again in the caller's thread
            self._ended.put((node, error))

    def _split(self, node: Node, given: Mapping[int, Outcome]) -> None:
        if outcome := self._reshaper.split(node, given, node.id in self._workers.again):
            self._record(node, outcome)
        else:
            self._opened.add(node.id)
        self._order = in_order(self._progress.nodes)

    def _record(self, node: Node, outcome: Outcome) -> None:
        self._progress.outcomes[node.id] = replace(outcome, replanned=node.id in self._replanned)
        told = {key: getattr(outcome, key) for key in ("status", "ran_on", "reason", "warning", "resumed")}
        self._run.trace.write(
            "node", node=node.id, task=node.task, output=outcome.output[:OUTPUT_TOLD], **told
        )

    def _try_another_way(self, failed: Node) -> None:
        try:
            nodes = self._reshaper.replan(failed)
        except (Stop, Fault) as error:
            outcome = self._progress.outcomes[failed.id]
            status = error.status if isinstance(error, Stop) else "error"
            why = self._run.secrets.redact(f"{outcome.reason}; it was not replanned: {error}")
            self._record(failed, replace(outcome, status=status, reason=why))
            return
        if nodes:
            self._replanned |= {node.id for node in nodes}
            self._order = in_order(self._progress.nodes)
            del self._progress.outcomes[failed.id]

    def _stop(self) -> None:
        """After an interrupt: let no node take another step. One that ends in time keeps its own record."""
        if self._running:
            self._run.budget.max_steps = self._run.budget.max_calls = 0
            deadline = time.monotonic() + SECONDS_TO_STOP
            for thread in self._running.values():
                thread.join(max(deadline - time.monotonic(), 0))
