"""The run that all the nodes of a graph share."""

from dataclasses import dataclass, replace
from typing import Any, Self

from rci_agent.agent.mind import Mind
from rci_agent.health.consent import Discreet
from rci_agent.models.templates import templates_of
from rci_agent.runtime.run import Run

CALLS_PER_STEP = 5


@dataclass(frozen=True, kw_only=True)
class GraphRun(Run):
    mind: Mind
    growing: tuple[str, ...] = ()  # the budget's limits that the user did not set

    def render(self, stage: str, /, **values: Any) -> str:
        return templates_of(self.mind.model).render(stage, **values)

    def allow_more(self, steps: int) -> None:
        """How long a list is shows only once the graph runs. A budget that was closed stays closed."""
        for limit, more in (("max_steps", steps), ("max_calls", CALLS_PER_STEP * steps)):
            if limit in self.growing and (now := getattr(self.budget, limit)):
                setattr(self.budget, limit, now + more)

    def discreet(self, is_private: bool) -> Self:
        """With health figures at hand, a model elsewhere gets nothing that the person has not agreed to."""
        if not (is_private and self.mind.model):
            return self
        return replace(self, mind=replace(self.mind, model=Discreet(self.mind.model, self)))
