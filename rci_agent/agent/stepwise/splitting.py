"""Mends a step whose phrase holds two names, which only the page can tell."""

import re
from dataclasses import replace

from rci_agent.agent.stepwise.aliases import VALUED
from rci_agent.agent.stepwise.errand import Errand
from rci_agent.agent.stepwise.finding import Sought, candidates
from rci_agent.agent.stepwise.scopes import places_of
from rci_agent.instructions.plans import Intent
from rci_agent.models.stepwise.picker import Need

_NEEDS: dict[str, Need] = {
    "tick": "toggle",
    "untick": "toggle",
    "choose": "choice",
    "click": "click",
    "set": "value",
}
MOST_WORDS = 8


def as_the_page_has_it(errand: Errand, intent: Intent) -> list[Intent]:
    if intent.verb not in _NEEDS or not 1 < len(intent.arguments[0].split()) <= MOST_WORDS:
        return [intent]
    whole = Sought.by(intent, _NEEDS[intent.verb])
    if intent.verb == "set":
        whole = replace(whole, admits=lambda part: part.kind in VALUED)
    is_one = errand.is_quoted(whole.phrase) or errand.is_data(whole.phrase)
    if is_one or any(fit.explains(whole.phrase) for fit in candidates(errand, whole)):
        return [intent]
    return _as_a_list(errand, intent, whole) or _with_a_record(errand, intent, whole) or [intent]


def _is_there(errand: Errand, sought: Sought) -> bool:
    return any(fit.is_spelt_as(sought.phrase) for fit in candidates(errand, sought))


def _as_a_list(errand: Errand, intent: Intent, whole: Sought) -> list[Intent]:
    """ "Salt and pepper" may be two checkboxes."""
    names = re.split(r",? (?:and|&) |, ", whole.phrase)
    in_view = names[:1] if intent.verb == "click" else names  # one click may bring the next
    if len(names) < 2 or not all(_is_there(errand, replace(whole, phrase=name)) for name in in_view):
        return []
    return [replace(intent, arguments=(name, *intent.arguments[1:])) for name in names]


def _with_a_record(errand: Errand, intent: Intent, whole: Sought) -> list[Intent]:
    """ "The Chair stock" may be the stock in Chair's row."""
    words = whole.phrase.split()
    halves = [(" ".join(words[:at]), " ".join(words[at:])) for at in range(1, len(words))]
    for name, record in halves + [(second, first) for first, second in halves]:
        is_a_record = _is_there(errand, replace(whole, phrase=name, scopes=())) and any(
            p.row for p in places_of(errand, record)
        )
        if is_a_record:
            modifiers = (("in", record), *intent.modifiers)
            return [replace(intent, arguments=(name, *intent.arguments[1:]), modifiers=modifiers)]
    return []
