"""Reaches a wizard's step that the goal names, when only Next leads there."""

import re
from collections.abc import Iterator

from rci_agent.agent.stepwise.errand import Errand
from rci_agent.agent.stepwise.purposes import next_page, serving
from rci_agent.agent.stepwise.scopes import places_of
from rci_agent.runtime.outline import Part

MOST_STEPS = 6


def is_a_step(errand: Errand, name: str) -> bool:
    """The goal calls it one, and the page lists it."""
    words = re.escape(name)
    is_called_so = re.search(rf"(?i){words}\W+step\b|\bstep\W+(\w+\W+)?{words}", errand.operator.goal)
    return bool(is_called_so and places_of(errand, name))


def is_at(errand: Errand, name: str) -> bool:
    """The present step is marked in the list of steps, or has its name in a heading too."""
    around = (box for place in places_of(errand, name) for box in place.lineage())
    return any(box.kind == "heading" or box.has("selected") for box in around)


def go_on_to(errand: Errand, name: str) -> Iterator[None]:
    """Yields after each press of Next. It never presses what finishes the wizard."""
    for _ in range(MOST_STEPS):
        if is_at(errand, name) or not (button := _next(errand)) or not errand.do("click", button).changed:
            return
        yield


def _next(errand: Errand) -> Part | None:
    buttons = serving(errand, errand.within_reach("button"), "next page")
    return next((part for part in reversed(buttons) if part is not next_page(errand) and part.text), None)
