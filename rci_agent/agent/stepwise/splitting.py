"""Mends a step whose names are cut otherwise than the page's, which only the page can tell."""

import re
from dataclasses import replace

from rci_agent.agent.stepwise.aliases import VALUED
from rci_agent.agent.stepwise.amounts import number_in
from rci_agent.agent.stepwise.errand import Errand
from rci_agent.agent.stepwise.finding import Sought, candidates
from rci_agent.agent.stepwise.scopes import places_of
from rci_agent.instructions.plans import Intent
from rci_agent.models.stepwise.picker import Need
from rci_agent.models.stepwise.spelling import words_not_in

_NEEDS: dict[str, Need] = {
    "tick": "toggle",
    "untick": "toggle",
    "choose": "choice",
    "click": "click",
    "open": "open",
    "set": "value",
}
MOST_WORDS = 8


def as_the_page_has_it(errand: Errand, intent: Intent) -> list[Intent]:
    if joined := _as_one_name(errand, intent):
        return [joined]
    if intent.verb not in _NEEDS or not 1 < len(intent.arguments[0].split()) <= MOST_WORDS:
        return [intent]
    whole = Sought.by(intent, _NEEDS[intent.verb])
    if intent.verb == "set":
        whole = replace(whole, admits=lambda part: part.kind in VALUED)
    is_one = errand.is_quoted(whole.phrase) or errand.is_data(whole.phrase)
    if is_one or any(fit.explains(whole.phrase) for fit in candidates(errand, whole)):
        return [intent]
    mended = (way(errand, intent, whole) for way in (_as_a_list, _with_a_record, _with_a_value))
    return next(filter(None, mended), [intent])


def _is_there(errand: Errand, sought: Sought) -> bool:
    return any(fit.is_spelt_as(sought.phrase) for fit in candidates(errand, sought))


def _as_one_name(errand: Errand, intent: Intent) -> Intent | None:
    """ "Align it right" and "add a child" may each be the whole name of one control."""
    if intent.verb not in ("click", "set", "add") or len(intent.spans) != 2 or intent.said("which"):
        return None
    sought = Sought(" ".join(intent.spans), "click", admits=lambda p: p.is_control and p.kind not in VALUED)
    own = Sought.by(intent, "click" if intent.verb == "click" else "value")
    if any(map(errand.is_data, intent.spans)) or not _is_there(errand, sought) or _is_there(errand, own):
        return None
    return Intent("click" if intent.verb == "click" else "choose", (sought.phrase,), flags=intent.flags)


def _as_a_list(errand: Errand, intent: Intent, whole: Sought) -> list[Intent]:
    """ "Salt and pepper" may be two checkboxes."""
    names = re.split(r",? (?:and|&) |, ", whole.phrase)
    in_view = names[:1] if intent.verb == "click" else names  # one click may bring the next
    if len(names) < 2 or not all(_is_there(errand, replace(whole, phrase=name)) for name in in_view):
        return []
    return [replace(intent, arguments=(name, *intent.arguments[1:])) for name in names]


def _with_a_record(errand: Errand, intent: Intent, whole: Sought) -> list[Intent]:
    """ "The Chair stock" may be the stock in Chair's row."""
    for name, record in _halves(whole.phrase):
        control = replace(whole, phrase=name, scopes=(), admits=lambda p: p.is_control and whole.admits(p))
        rows = (place for place in places_of(errand, record) if place.row)
        if _is_there(errand, control) and any(not words_not_in(record, place.text) for place in rows):
            modifiers = (("in", record), *intent.modifiers)
            return [replace(intent, arguments=(name, *intent.arguments[1:]), modifiers=modifiers)]
    return []


def _with_a_value(errand: Errand, intent: Intent, whole: Sought) -> list[Intent]:
    """ "Automatic gearbox" may be an option with the name of its list."""
    for name, value in _halves(whole.phrase) if intent.verb in ("choose", "tick", "click") else ():
        field = replace(whole, phrase=name, need="value", admits=lambda part: part.kind in VALUED)
        for part in (fit.part for fit in candidates(errand, field) if fit.is_spelt_as(name)):
            is_a_number = number_in(value) == value and number_in(part.value)
            if is_a_number or (intent.verb != "click" and part.kind in ("list", "combobox")):
                return [replace(intent, verb="set", arguments=(name, value), kind="")]
    return []


def _halves(phrase: str) -> list[tuple[str, str]]:
    """Either way round. One word between the two may join them, as in "Share on customers"."""
    words = phrase.split()
    cuts = [(at, at + gap) for gap in (0, 1) for at in range(1, len(words) - gap)]
    halves = [(" ".join(words[:end]), " ".join(words[start:])) for end, start in cuts]
    return halves + [(second, first) for first, second in halves]
