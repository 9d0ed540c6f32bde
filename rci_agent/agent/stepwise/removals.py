"""A deletion is hard to take back, so its button must plainly be for the thing that the goal names."""

from rci_agent.agent.stepwise.aliases import VALUED
from rci_agent.agent.stepwise.amounts import place_in
from rci_agent.agent.stepwise.errand import PATIENCE_S, Errand, Lost
from rci_agent.agent.stepwise.finding import Sought, candidates
from rci_agent.agent.stepwise.purposes import serving
from rci_agent.agent.stepwise.scopes import places_of
from rci_agent.instructions.plans import Intent
from rci_agent.models.stepwise.spelling import words_not_in, words_of
from rci_agent.runtime.outline import Part

MOST_IN_A_CARD = 8  # controls


def is_a_removal(errand: Errand, intent: Intent) -> bool:
    """The goal uses the word as a verb, and does not merely name a button."""
    return "through" in intent.flags and errand.picker.serves(intent.arguments[0], "remove")


def field_meant(errand: Errand, intent: Intent) -> Part | None:
    """ "Delete the notes" is about a field, and not about the record that has it."""
    if not intent.scopes or any(place.row for place in places_of(errand, intent.scopes[0])):
        return None
    name = intent.scopes[0]
    fields = Sought(name, "value", intent.scopes[1:], admits=lambda part: part.kind in VALUED)
    found = [f.part for f in candidates(errand, fields) if not words_not_in(f.alias.text, name)]
    return (
        found[0] if len(found) == 1 and found[0].kind == "field" and _is_labelled_so(found[0], name) else None
    )


def _is_labelled_so(field: Part, name: str) -> bool:
    return bool(field.value) or any(not words_not_in(each, name) for each in field.names)


def require_its_own(errand: Errand, button: Part, name: str, steps: int) -> None:
    """It lies with the thing, or has come from it since so many steps, or the page is about that thing."""
    places = places_of(errand, name)
    records = [box for box in button.lineage() if box.has("row") or box.tag in ("li", "article")]
    in_record = any(box.holds(place) for box in records for place in places) or (
        records and place_in(name) is not None
    )
    is_near = any(len(place.shared_with(button).controls) <= MOST_IN_A_CARD for place in places)
    has_popped_up = errand.born(button) and (button.kind == "menuitem" or errand.born(button) > steps)
    titles = [errand.page.title, *(part.text for part in errand.page.parts if part.kind == "heading")]
    is_its_subject = any(not words_not_in(name, title) for title in (*titles, *button.names))
    is_chosen = any(box.has("selected") for place in places for box in place.lineage()) or (
        errand.last and errand.last.row and any(place.row is errand.now(errand.last).row for place in places)
    )
    is_this = words_of(name)[0] == "this"
    if not (in_record or is_near or has_popped_up or is_its_subject or is_chosen or is_this):
        raise Lost(f'it is not clear that {button} is for "{name}", so it was not pressed')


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
