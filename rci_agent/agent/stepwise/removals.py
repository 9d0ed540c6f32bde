"""What a step that deletes may mean besides a record's own button, and how a page asks about it."""

from rci_agent.agent.stepwise.aliases import VALUED
from rci_agent.agent.stepwise.errand import PATIENCE_S, Errand, Lost
from rci_agent.agent.stepwise.finding import Sought, candidates
from rci_agent.agent.stepwise.purposes import serving
from rci_agent.agent.stepwise.scopes import places_of
from rci_agent.instructions.plans import Intent
from rci_agent.models.stepwise.spelling import words_not_in, words_of
from rci_agent.runtime.outline import Part


def is_a_removal(errand: Errand, intent: Intent) -> bool:
    """The goal uses the word as a verb, and does not merely name a button."""
    return "through" in intent.flags and errand.picker.serves(intent.arguments[0], "remove")


def field_meant(errand: Errand, intent: Intent) -> Part | None:
    """ "Delete the notes" is about a field, and not about the record that has it."""
    if any(place.row for place in places_of(errand, intent.scopes[0])):
        return None
    name = intent.scopes[0]
    fields = Sought(name, "value", intent.scopes[1:], admits=lambda part: part.kind in VALUED)
    found = [f.part for f in candidates(errand, fields) if not words_not_in(f.alias.text, name)]
    return (
        found[0] if len(found) == 1 and found[0].kind == "field" and _is_labelled_so(found[0], name) else None
    )


def _is_labelled_so(field: Part, name: str) -> bool:
    return bool(field.value) or any(not words_not_in(each, name) for each in field.names)


def press_tag(errand: Errand, name: str, scopes: tuple[str, ...]) -> bool:
    """A tag in the named group may be its own cross. False if the group has no such button."""
    tag = Sought(name, "click", scopes, admits=lambda part: part.kind == "button" and not part.row)
    if len(buttons := [fit.part for fit in candidates(errand, tag) if fit.is_spelt_as(name)]) != 1:
        return False
    errand.do("click", buttons[0])
    if not errand.await_that(lambda: not errand.page.again(buttons[0]), PATIENCE_S):
        raise Lost(f"{buttons[0]} was pressed, and is still there")
    return True


def asking_page(errand: Errand, pressed: Part) -> list[Part]:
    """A page of its own may ask again, with the same word on a button that stands beside Cancel."""
    verb = "".join(words_of(pressed.name)[:1])
    again = [p for p in errand.within_reach("button") if errand.is_fresh(p) and verb in words_of(p.name)[:1]]
    is_asking = len(again) == 1 and not again[0].row and serving(errand, again[0].cluster.controls, "cancel")
    return again if is_asking and errand.picker.serves(verb, "remove") else []
