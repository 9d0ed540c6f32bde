"""More drafts for a page that was solved: plan, critique and revision only, so no browser is needed.

A critique turns on one word, "Problem" or "No", and an episode has one. That is too few to learn from.
"""

from pathlib import Path
from random import Random

from demonstrations.episode import Demonstrator, Recipe
from rci_agent.agent import Agent
from rci_agent.agent.methods.planning import draft, improve
from rci_agent.agent.mind import Mind
from rci_agent.agent.pursuit import Pursuit
from rci_agent.approval import Unattended
from rci_agent.browser.miniwob_env import MiniWoBEnv
from rci_agent.errors import ActionError, Stop
from rci_agent.instructions.parser import Instruction
from rci_agent.runtime.environment import Environment
from rci_agent.runtime.operator import Operator
from rci_agent.runtime.run import Run
from rci_agent.runtime.trace import Event

FLAWED, REWORDED = 0.6, 0.4  # shares of drills


class _FirstView(Environment):
    place, verbs = MiniWoBEnv.place, MiniWoBEnv.verbs

    def __init__(self, goal: str, view: str) -> None:
        self._goal, self._view = goal, view

    def begin(self, seed: int) -> str:
        return self._goal

    def observe(self) -> str:
        return self._view

    def perform(self, instruction: Instruction) -> str:
        raise ActionError("a drill takes no step")


def drills(solver: Demonstrator, path: Path, count: int) -> list[Event]:
    """Adds them to the trace of the episode that `solver` has played, and returns their events."""
    solved, (plan,) = solver.made, solver.turns("plan")

    def plan_only(pursuit: Pursuit) -> None:
        if improve(pursuit, draft(pursuit))[0] == plan:
            raise Stop("verified", "a drill: it ends on the plan that solved this page")

    events = []
    for number in range(count):
        random = Random(f"drill {number} {solved.task} {solved.seed}")
        recipe = Recipe(
            solved.task, solved.seed, flawed=random.random() < FLAWED, reworded=random.random() < REWORDED
        )
        teacher = Demonstrator(recipe, path, solver.lesson, random)
        Mind(plan_only, teacher).work_on(
            Operator(
                _FirstView(teacher.retell(solver.goal), solver.events[0]["view"]),
                Run(Unattended(yes=True), Agent().budget(), teacher.trace),
                seed=solved.seed,
            )
        )
        events += teacher.events
    return events
