"""Numbers that are set by clicking: a row of stars, and a figure between a minus and a plus."""

import re

from rci_agent.agent.stepwise.aliases import texts_in
from rci_agent.agent.stepwise.amounts import count_in, number_in
from rci_agent.agent.stepwise.entering import MOST_NUDGES
from rci_agent.agent.stepwise.errand import Absent, Errand, Lost
from rci_agent.agent.stepwise.finding import Sought, candidates
from rci_agent.agent.stepwise.purposes import steppers
from rci_agent.agent.stepwise.scopes import is_vague, places_of
from rci_agent.models.stepwise.spelling import words_of

FEWEST_STARS = 5


def set_stars(errand: Errand, label: Sought, value: str) -> None:
    """A row of like controls with no words, after the label or in the record."""
    stars = count_in(value)
    marks = [p for p in errand.within_reach("radio", "button", "item") if not any(map(str.isalnum, p.text))]
    is_open = all(is_vague(errand, scope) for scope in label.scopes)
    records = [place for scope in label.scopes[:1] for place in places_of(errand, scope) if place.row]
    for place in (
        (records if label.scopes and not is_open else places_of(errand, label.phrase)) if stars else ()
    ):
        for box in place.lineage():
            near = [mark for mark in marks if box.holds(mark) and mark.index > place.index]
            for kind in ("button", "radio", "item"):
                row = [mark for mark in near if mark.kind == kind]
                sorts = {re.sub(r"\d|s\b", "", mark.name) for mark in row}  # a row of icons has many names
                if stars and len(row) >= max(FEWEST_STARS, stars) and len(sorts) < 3:
                    named = [mark for mark in row if str(stars) in words_of(mark.name)[:2]]
                    errand.do("click", (named or row[stars - 1 :])[0])
                    return
            if box.has("row"):
                break
    raise Absent


def set_counter(errand: Errand, label: Sought, value: str) -> None:
    """A number that is only text, between a minus and a plus."""
    words = candidates(errand, Sought(label.phrase, "place", label.scopes)) if number_in(value) else []
    for fit in words:
        box = fit.part.cluster
        figures = [p for p in box.walk() if p.kind == "text" and number_in(p.text) == p.text]
        for figure in figures if len(figures) == 1 else ():
            if buttons := steppers(errand, figure):
                holder = buttons[0].shared_with(buttons[1])
                gap = round(float(number_in(value)) - float(figure.text))
                for _ in range(min(abs(gap), MOST_NUDGES)):
                    errand.do("click", errand.now(buttons[gap < 0]))
                if number_in(value) not in texts_in(errand.now(holder)):
                    raise Lost(f'its buttons did not bring "{label.phrase}" to {value}')
                return
    raise Absent
