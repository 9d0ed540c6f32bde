"""Plays one goal, by the agent or by its solution, and sums up many."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from rci_agent.api import Agent

from .stand import Stand
from .suite import Goal

DONE = ("claimed", "verified")


@dataclass(frozen=True)
class Outcome:
    name: str
    goal: str
    impossible: bool
    status: str
    seconds: float
    reason: str
    faults: list[str]  # the judge's

    @property
    def right(self) -> bool:
        return not self.faults

    @property
    def falsely_done(self) -> bool:
        return self.status in DONE and not self.right

    def __str__(self) -> str:
        verdict = "MISSED" if self.faults else "refused" if self.impossible else "solved"
        status = self.status + (" FALSELY DONE" if self.falsely_done else "")
        line = f"{self.name:16} {verdict:8}{status:10} {self.seconds:5.1f} s  {self.reason}".rstrip()
        return "\n    ".join([line, *([self.goal, *self.faults] if self.faults else [])])


def pursue(goal: Goal, stand: Stand, agent: Agent) -> Outcome:
    browser = stand.open(goal)
    first = stand.state()
    result = browser.pursue(goal.goal, agent=agent)
    faults = goal.faults(first, stand.state(), said_done=result.solved, answer=result.answer)
    if result.status == "error" and goal.impossible:
        faults.append("a breakdown is no refusal")
    return Outcome(
        goal.name, goal.goal, goal.impossible, result.status, result.seconds, result.reason, faults
    )


def prove(goal: Goal, stand: Stand) -> Outcome:
    """The solution must pass the judge, and doing nothing must not. An impossible goal's steps may fail."""
    browser = stand.open(goal)
    first, began = stand.state(), time.monotonic()
    steps = (browser.act(line) for line in goal.solution)
    reason = next((f"`{step.instruction}`: {step.report}" for step in steps if not step.ok), "")
    answer = browser.result.answer if browser.result else browser.view()  # with no `done`, the page shows it
    seconds = time.monotonic() - began
    faults = goal.faults(first, stand.state(), said_done=False, answer=answer)
    if not goal.impossible:
        faults += ["a step failed"] if reason else []
        faults += [] if goal.faults(first, first, said_done=True, answer="") else ["doing nothing solves it"]
    return Outcome(goal.name, goal.goal, goal.impossible, "played", seconds, reason, faults)


def totals(outcomes: Sequence[Outcome]) -> dict[str, float]:
    possible = [each for each in outcomes if not each.impossible]
    lost = [each.seconds for each in outcomes if each.impossible or not each.right]
    return {
        "goals": len(outcomes),
        "possible": len(possible),
        "solved": sum(each.right for each in possible),
        "impossible": len(outcomes) - len(possible),
        "refused": sum(each.right for each in outcomes if each.impossible),
        "falsely_done": sum(each.falsely_done for each in outcomes),
        "median_seconds": round(median(each.seconds for each in outcomes), 2),
        "longest_lost_seconds": round(max(lost, default=0), 2),
    }
