"""Whether a button is for the thing that a step names. A deletion's must plainly be."""

import re

from rci_agent.agent.stepwise.aliases import column_of
from rci_agent.agent.stepwise.amounts import place_in
from rci_agent.agent.stepwise.errand import Errand, Lost
from rci_agent.agent.stepwise.removals import is_a_removal
from rci_agent.agent.stepwise.scopes import MOST_IN_A_RECORD, first_column, opener_of, places_of, record_of
from rci_agent.instructions.plans import Intent
from rci_agent.models.stepwise.spelling import stems_of, words_not_in, words_of
from rci_agent.runtime.outline import Part

MOST_IN_A_CARD = 8  # controls
_BETWEEN_TITLES = re.compile(r" [-|\u00b7\u2013\u2014] |[()]")


def may_be_for(errand: Errand, button: Part, intent: Intent, steps: int) -> bool:
    """`steps` had been taken when the search for the button began."""
    if "through" not in intent.flags or not intent.scopes or errand.operator.is_exercise:
        return True
    name, serves = intent.scopes[0], errand.picker.serves
    places = places_of(errand, name)
    if any(serves(word, "all") for word in words_not_in(button.name, errand.operator.goal)):
        return False
    if is_a_removal(errand, intent):
        return _is_plainly_for(errand, button, name, steps)
    is_in_a_record = any(record_of(place) and not opener_of(place) for place in places)
    is_one_of_many = is_in_a_record or any(map(str.isdigit, name))
    is_general = serves(intent.arguments[0], "finish") or serves(name, "area")
    return is_general or not is_one_of_many or _is_plainly_for(errand, button, name, steps)


def _is_plainly_for(errand: Errand, button: Part, name: str, steps: int) -> bool:
    """It lies with the thing or has come from it, or the thing is chosen, or the page is about it."""
    places = places_of(errand, name)
    ours = [box for box in button.lineage() if box.has("row") or box.tag in ("li", "article")]
    if words_of(name)[0] == "this" or (place_in(name) is not None and (ours or record_of(button))):
        return True
    if any(box.holds(place) for box in ours for place in places) or any(_is_near(button, p) for p in places):
        return True
    has_come = errand.born(button) > steps
    is_on_a_new_list = button.row and errand.born(errand.page.root) > steps
    if (has_come and not is_on_a_new_list) or (errand.born(button) and button.kind == "menuitem"):
        return True
    return any(_is_chosen(errand, place) for place in places) or _is_the_subject(errand, button, name)


def _is_near(button: Part, place: Part) -> bool:
    shared, record = place.shared_with(button), record_of(place)
    if record and record is record_of(button):
        return True
    return len(shared.controls) <= MOST_IN_A_CARD and not (
        record and record is not shared and shared.holds(record)
    )


def _is_chosen(errand: Errand, place: Part) -> bool:
    """Its record is selected or was just clicked. A link inside a selected link is only a tag of that."""
    owner = next((box for box in place.lineage() if box.is_control), None)
    last, record = errand.last_here, place.row or record_of(place)
    for box in (box for box in place.lineage() if box.has("selected") and not box.has("popup")):
        if box is owner or (box.kind != "link" and len(box.controls) <= MOST_IN_A_RECORD):
            return True
    return bool(last and record and record.holds(last) and not last.has("popup"))


def _is_the_subject(errand: Errand, button: Part, name: str) -> bool:
    """A title that goes on after the name is another thing's, unless the name is only a first name."""
    headings = [part for part in errand.page.parts if part.kind == "heading" and not record_of(part)]
    texts = [text.text for heading in headings for text in heading.walk() if text.kind == "text"]
    whole = [heading.text for heading in headings if not heading.controls]
    wanted = stems_of(name)
    for title in map(stems_of, (*_BETWEEN_TITLES.split(errand.page.title), *texts, *whole)):
        if title[-len(wanted) :] == wanted or (len(wanted) == 1 and name[0].isupper() and wanted[0] in title):
            return True
    return any(not words_not_in(name, each) for each in button.names)


def require_a_record(errand: Errand, intent: Intent) -> None:
    """ "Delete the customer Ann" is not about an order that has Ann under Customer."""
    verb, name = (re.escape(errand.placeholders.get(s, s)) for s in (intent.arguments[0], intent.scopes[0]))
    said = re.search(rf"{verb} (?:the )?(?:(\w+) \W?{name}|\W?{name}\W? (\w+))", errand.operator.wording)
    if not said or not words_not_in(noun := said[1] or said[2], errand.page.title):
        return

    def is_a_detail(place: Part) -> bool:
        is_further_right = place.row and record_of(place) and column_of(place) != first_column(place.row)
        return bool(is_further_right) and stems_of(noun) == stems_of(errand.aliases.column_title(place))

    if (places := places_of(errand, intent.scopes[0])) and all(map(is_a_detail, places)):
        raise Lost(f'"{intent.scopes[0]}" is only the {noun} of a row here, so nothing was deleted')
