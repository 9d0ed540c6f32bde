"""Words that become a field only once they are clicked, as a grid's cell or a title may."""

from rci_agent.agent.stepwise.aliases import VALUED, cells_of, texts_in
from rci_agent.agent.stepwise.entering import enter
from rci_agent.agent.stepwise.errand import LAST_PATIENCE_S, PATIENCE_S, Absent, Errand, Lost
from rci_agent.agent.stepwise.finding import Sought, candidates, one_of
from rci_agent.agent.stepwise.purposes import edit_button
from rci_agent.agent.stepwise.scopes import places_of, record_of
from rci_agent.models.stepwise.spelling import letters_of, words_not_in, words_of
from rci_agent.runtime.outline import Part


def set_cell(errand: Errand, label: Sought, value: str) -> None:
    rows = {place.row for scope in label.scopes[:1] for place in places_of(errand, scope) if place.row}
    title = words_of(label.phrase)
    cells = [
        cell
        for row in rows
        for cell in cells_of(row)
        if words_of(errand.aliases.column_title(cell))[: len(title)] == title
    ]
    if len(cells) != 1:
        raise Absent
    # A button in the cell may do anything, unless it says that it edits.
    ways = [
        p
        for p in cells[0].controls
        if p.kind == "item" or errand.picker.serves(p.name.partition(" ")[0], "edit")
    ]
    if len(ways) < len(cells[0].controls) or not ways:
        raise Absent
    edit_in_place(errand, ways[-1], value)


def rename(errand: Errand, scopes: tuple[str, ...], name: str) -> None:
    """With no control that says so. The page is the thing's own, and has its name in a field or its title."""
    fresh = [field for field in errand.within_reach("field") if errand.is_fresh(field)]
    if not scopes and len(fresh) == 1 and fresh[0].has("focused") and fresh[0].value and not fresh[0].dialog:
        steps = errand.steps  # what has just been made waits for its name
        enter(errand, fresh[0], name)
        return _commit(errand, errand.now(fresh[0]), name, steps)
    held = " ".join(field.value for field in errand.within_reach("field"))
    labels = " ".join(field.name for field in errand.within_reach("field"))
    places = [place for scope in scopes for place in places_of(errand, scope)]
    is_its_page = all(not words_not_in(scope, f"{held} {labels} {errand.page.title}") for scope in scopes)
    if is_its_page and not any(place.row for place in places):
        olds = [field for field in errand.within_reach("field") if field.value and field.value in scopes]
        if len(olds) == 1:
            return enter(errand, olds[0], name)
        for phrase in (*(f"{scope} name" for scope in scopes[:1]), "name", "title"):
            if fits := candidates(errand, Sought(phrase, "value")):
                return enter(errand, one_of(errand, Sought(phrase, "value"), fits), name)
    if button := _edit_button_of(errand, places if scopes else None):
        return _rename_in_form(errand, button, name)
    titles = [p for p in errand.within_reach("item") if any(box.kind == "heading" for box in p.lineage())]
    named = [part for part in places if part.kind == "item" and not part.has("covered")]
    if len(editable := named if named or not is_its_page else titles) != 1:
        raise Absent
    return edit_in_place(errand, editable[0], name)


def _edit_button_of(errand: Errand, places: list[Part] | None) -> Part | None:
    """That of the one record that is named, or else the one beside the page's title."""
    named = [part for part in errand.page.parts if part.tag == "h1"] if places is None else places
    records = {record_of(place) or place.cluster for place in named}
    return edit_button(errand, records.pop()) if len(records) == 1 else None


def _rename_in_form(errand: Errand, button: Part, name: str) -> None:
    """The field is the first that holds words which the record has shown."""
    shown, steps = texts_in(record_of(button) or button.cluster.parent or button), errand.steps
    olds = errand.intent.scopes[:1] or shown

    def fields() -> list[Part]:
        return [
            p
            for p in errand.since(steps)
            if p.kind == "field" and letters_of(p.value) in map(letters_of, olds)
        ]

    errand.do("click", button)
    if not (found := errand.await_that(fields, LAST_PATIENCE_S)):
        raise Lost(f"{button} opens no field that holds the old name")
    enter(errand, found[0], name)
    errand.has_opened_a_form = True


def edit_in_place(errand: Errand, words: Part, value: str) -> None:
    steps = errand.steps

    def editors() -> list[Part]:
        return [part for part in errand.since(steps) if part.kind in VALUED and (part.row or not part.dialog)]

    for verb in ("click", "doubleclick"):
        if errand.page.again(words) and not any(part.is_control for part in errand.since(steps)):
            errand.attempt(verb, errand.now(words))
            errand.await_that(editors, PATIENCE_S)
    errand.touched(words)
    if len(fields := editors()) != 1:  # it may have opened the record's own form instead
        raise Absent(f"a click on {words} opens no one field")
    try:
        enter(errand, fields[0], value)
    except Lost:
        errand.attempt("press", key="escape")  # so that half a value is not kept
        raise
    if field := errand.page.again(fields[0]):
        _commit(errand, field, value, steps)


def _commit(errand: Errand, field: Part, value: str, steps: int) -> None:
    """By Enter or by the editor's own button, unless the plan goes on to press that."""
    following, beside = errand.following, field.row or field.cluster
    if following.verb == "press":
        return
    keeps = [part for part in beside.controls if errand.born(part) > steps and _keeps(errand, part)]
    names = following.arguments[:1] if following.verb == "click" else ()
    if any(following.verb == "submit" or (names and not words_not_in(names[0], p.name)) for p in keeps):
        return
    if field.kind == "field":
        errand.do("press", key="enter")
    if keeps and not errand.await_that(lambda: not errand.page.again(field), PATIENCE_S):
        errand.do("click", keeps[0])
    if not errand.await_that(lambda: _shows(errand, value), LAST_PATIENCE_S):
        raise Lost(f'the page has not kept "{value}"')


def _keeps(errand: Errand, button: Part) -> bool:
    return errand.picker.serves(button.name.partition(" ")[0], "finish")


def _shows(errand: Errand, value: str) -> bool:
    return any(not words_not_in(value, part.text) for part in errand.page.parts if part.kind == "text")
