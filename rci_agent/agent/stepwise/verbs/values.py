"""The verbs that give a field a value."""

from contextlib import suppress
from dataclasses import replace

from rci_agent.agent.stepwise.aliases import TOGGLES, VALUED, texts_in
from rci_agent.agent.stepwise.amending import amend, amend_within
from rci_agent.agent.stepwise.amounts import day_in, number_in, time_in
from rci_agent.agent.stepwise.calendars import calendar_on, pick_day
from rci_agent.agent.stepwise.composites import is_past, set_composite, set_end
from rci_agent.agent.stepwise.counting import targets
from rci_agent.agent.stepwise.editing import rename, set_cell
from rci_agent.agent.stepwise.entering import DATED, MOST_NUDGES, enter, switch
from rci_agent.agent.stepwise.errand import PATIENCE_S, Absent, Errand, Lost
from rci_agent.agent.stepwise.finding import Sought, candidates
from rci_agent.agent.stepwise.fitting import SURE
from rci_agent.agent.stepwise.pressing import give_value, push
from rci_agent.agent.stepwise.purposes import cross_of, form_button, remove
from rci_agent.agent.stepwise.removals import press_tag
from rci_agent.agent.stepwise.scopes import is_closed, is_vague, places_of, record_of
from rci_agent.agent.stepwise.seeking import seek, seek_all
from rci_agent.agent.stepwise.tallies import set_counter, set_stars
from rci_agent.agent.stepwise.unfolding import closed_scope, unfold
from rci_agent.instructions.plans import Intent
from rci_agent.models.stepwise.spelling import stems_of, words_not_in, words_of
from rci_agent.runtime.outline import Part

_ONE_OF_SEVERAL = ("radio", "option", "tab")
MOST_BETWEEN, MOST_CAPTIONS = 8, 4


def set_value(errand: Errand, intent: Intent) -> None:
    """A label may be that of a field, or of radios, stars or a menu. What is in view is tried first."""
    value = intent.arguments[1]
    is_a_state = errand.picker.serves(value, "on") != errand.picker.serves(value, "off")
    phrase = intent.arguments[0]

    def may_take_it(part: Part) -> bool:
        """ "Add a task" is not for the field Search tasks."""
        only_searches = part.type == "search" and intent.verb == "add" and words_not_in(part.name, phrase)
        return (is_a_state or part.kind not in TOGGLES) and not only_searches

    label = replace(Sought.by(intent, "value"), admits=may_take_it, prefers=lambda part: _suits(value, part))
    if not candidates(errand, label) and (opener := closed_scope(errand, label)):
        unfold(errand, opener)
    errand.await_that(lambda: candidates(errand, label) or places_of(errand, label.phrase), PATIENCE_S)
    _make_way(errand, label, value)
    with suppress(Absent):
        return _set_in_view(errand, label, value)
    in_group = Sought(value, "choice", (label.phrase, *label.scopes))
    try:
        found = seek_all(errand, replace(label, otherwise=in_group))
    except Absent:
        with suppress(Absent):  # the search may have brought its record or its tab
            return _set_in_view(errand, label, value)
        if _set_by_value(errand, label, value):
            return None
        raise
    if candidates(errand, in_group) == found:
        return _set_in_group(errand, label, value)
    with suppress(Absent):
        return set_composite(errand, label, value)
    parts = [fit.part for fit in found]
    return _set_field(errand, replace(label, admits=parts.__contains__, scopes=()), value)


def _set_in_view(errand: Errand, label: Sought, value: str) -> None:
    if _labels_something_else(errand, label):
        label = replace(label, vouches=lambda part: part.kind not in VALUED)
    plain = (set_composite, set_end, _set_field, set_stars, _set_in_group, set_cell, set_counter)
    for way in (*plain, amend_within, _set_name, _set_in_menu, _set_beside, _set_only_list, _add_new):
        with suppress(Absent):
            return way(errand, label, value)
    if not (day_in(value, year=2000) and calendar_on(errand)):
        raise Absent
    return pick_day(errand, value)


def _labels_something_else(errand: Errand, label: Sought) -> bool:
    """The page has these very words, and any field is only faintly like them."""
    if any(fit.explains(label.phrase) or fit.odds > SURE for fit in candidates(errand, label)):
        return False
    return any(stems_of(place.text) == stems_of(label.phrase) for place in places_of(errand, label.phrase))


def _suits(value: str, part: Part) -> bool:
    """Of Pick-up city and Pick-up date, only one is for Leeds."""
    if part.options:
        return any(not words_not_in(value, option) for option in part.options)
    if day_in(value, year=2000) or time_in(value):
        return part.type in DATED or bool({"date", "time"} & {*words_of(part.name)})
    is_dated = part.type in DATED or "date" in words_of(part.name)
    return not is_dated and (bool(number_in(value)) or (part.kind != "slider" and part.type != "number"))


def _make_way(errand: Errand, label: Sought, value: str) -> None:
    """If the next step moves the other end of this range, and this one would pass it, that goes first."""
    following = errand.following
    if following.verb == "set" and is_past(following.arguments[1], value):
        ours, theirs = (candidates(errand, each) for each in (label, Sought.by(following, "value")))
        if len(ours) == len(theirs) == 1 and (other := theirs[0].part) is not ours[0].part:
            is_an_end = other.kind == "slider" or day_in(other.value)
            if is_an_end and is_past(value, other.value) and not is_past(ours[0].part.value, other.value):
                enter(errand, other, following.arguments[1])


def _set_field(errand: Errand, label: Sought, value: str) -> None:
    adds, earlier = errand.intent.verb == "add", errand.before
    follows = errand.last and earlier.verb == errand.intent.verb == "set" and earlier.arguments[1] != value
    for part in targets(errand, errand.intent, label, explores=False):
        if follows and errand.last and errand.last.key == part.key and part.kind == "field":
            raise Lost(f"it would overwrite the step before, in {part}")
        if not amend(errand, errand.now(part), value):
            enter(errand, errand.now(part), value, adds=adds)


def _set_beside(errand: Errand, label: Sought, value: str) -> None:
    """A control that does not say what it is may still stand right after its label."""
    is_open = all(is_vague(errand, scope) for scope in label.scopes)
    for place in places_of(errand, label.phrase)[:1] if is_open else ():
        following = errand.page.parts[place.end : place.end + MOST_BETWEEN]
        first = next((part for part in following if part.is_control or part.kind == "text"), None)
        if not first or place.row or first.has("covered"):
            continue
        scale = [part for part in first.walk() if part.kind == "text" and number_in(part.text) == part.text]
        if len(scale) > 2 and (marks := [part for part in scale if part.text == number_in(value)]):
            errand.do("click", marks[0])  # a slider's numbered notch
            return errand.touched(first)
        is_a_list = (first.kind == "item" and (first.text or not number_in(value))) or (
            first.kind == "button" and is_closed(first)
        )
        is_a_link_list = first.has("stays") and any(box.tag == "label" for box in place.lineage())
        if is_a_list or is_a_link_list or (first.kind == "field" and not first.has("labelled")):
            return enter(errand, first, value)
    raise Absent


def _set_only_list(errand: Errand, label: Sought, value: str) -> None:
    """A card's one list needs no label. Nothing is chosen unless it has the value."""
    cards = {record_of(place) for scope in label.scopes[:1] for place in places_of(errand, scope)}
    controls = [part for card in cards if card and not card.row for part in card.controls]
    lists = [part for part in controls if part.kind in VALUED or part.has("popup")]
    if len(lists) != 1 or lists[0].kind == "field" or lists[0].has("labelled") or not lists[0].text:
        raise Absent
    enter(errand, lists[0], value)


def _add_new(errand: Errand, label: Sought, value: str) -> None:
    """ "Add a task" may be the title of a form, or begin with the button New task."""

    def makes_one(part: Part) -> bool:
        others = " ".join(words_not_in(part.name, label.phrase))
        return part.is_control and part.kind not in VALUED and errand.picker.serves(others, "add")

    if errand.intent.verb != "add":
        raise Absent
    for title in (part for part in errand.page.parts if part.kind == "heading" and not part.has("covered")):
        rest = " ".join(words_not_in(title.text, label.phrase))
        if title.parent and not words_not_in(label.phrase, title.text) and errand.picker.serves(rest, "add"):
            names = Sought("name", "value", admits=title.parent.holds)
            enter(errand, field := seek(errand, names, explores=False), value)
            errand.unsent = form_button(errand, errand.now(field))
            return
    button = seek(errand, replace(label, need="click", admits=makes_one), explores=False)
    steps = errand.steps
    errand.do("click", button)
    give_value(errand, value, steps)


def _set_name(errand: Errand, label: Sought, value: str) -> None:
    if not errand.picker.serves(label.phrase, "rename"):
        raise Absent
    rename(errand, label.scopes, value)


def _set_in_group(errand: Errand, label: Sought, value: str) -> None:
    def is_one_choice(part: Part) -> bool:
        return part.kind == "radio" or (not part.row and len(texts_in(part)) <= MOST_CAPTIONS)

    ways = [Sought(value, "choice", (label.phrase, *label.scopes), admits=is_one_choice)]
    if places_of(errand, value):  # the reader may have the two swapped
        ways.append(
            Sought(label.phrase, "choice", (value, *label.scopes), admits=lambda p: p.kind in TOGGLES)
        )
    for sought in ways:
        if candidates(errand, sought):
            return switch(errand, seek(errand, sought), True)
    raise Absent


def _set_in_menu(errand: Errand, label: Sought, value: str) -> None:
    """The label is that of a button which opens a menu, a section or a calendar."""
    is_a_date = bool(day_in(value, year=2000))
    sought = replace(label, need="open", admits=lambda p: p.is_control and (is_a_date or is_closed(p)))
    opener = seek(errand, sought, explores=False)
    if is_a_date:
        return enter(errand, opener, value)
    steps = errand.steps
    unfold(errand, opener)
    return switch(
        errand, seek(errand, Sought(value, "choice", admits=lambda p: errand.born(p) > steps)), True
    )


def _set_by_value(errand: Errand, label: Sought, value: str) -> bool:
    """The label names nothing, but the value may be an option of just one list, or a radio's name.

    A list called "Shipping country" is not taken for "billing country", since the two share a word.
    """
    if label.scopes or number_in(value) or any(errand.picker.serves(value, use) for use in ("on", "off")):
        return False
    lists = [p for p in errand.within_reach("list") if value.casefold() in map(str.casefold, p.options)]
    radios = candidates(errand, Sought(value, "choice", admits=lambda part: part.kind in _ONE_OF_SEVERAL))
    if len(parts := lists + [fit.part for fit in radios if fit.is_spelt_as(value)]) != 1:
        return False
    titles = [name for outer in parts[0].lineage() if outer.kind in ("list", "group") for name in outer.names]
    if any(set(stems_of(title)) & set(stems_of(label.phrase)) for title in titles):
        return False
    if lists:
        enter(errand, parts[0], value)
    else:
        switch(errand, parts[0], True)
    return True


def clear(errand: Errand, intent: Intent) -> None:
    sought = Sought.by(intent, "value")
    if all(fit.alias.source != "name" for fit in candidates(errand, sought)):
        with suppress(Absent):
            return amend_within(errand, sought, "")
        with suppress(Absent):
            return remove(errand, sought.phrase)
    if sought.scopes and not candidates(errand, sought) and press_tag(errand, sought.phrase, sought.scopes):
        return None
    fits = candidates(errand, sought)
    if all(words_not_in(sought.phrase, fit.alias.text) and not fit.part.value for fit in fits):
        button = replace(sought, phrase=f"clear {sought.phrase}", need="click")  # such as Clear completed
        if any(fit.part.kind == "button" for fit in candidates(errand, button)):
            return push(errand, seek(errand, button))
        if fits and all(fit.part.kind == "field" and fit.alias.source != "kind" for fit in fits):
            raise Absent(f'no field that holds anything is plainly "{sought.phrase}"')
    for part in targets(errand, intent, sought):
        if part.kind in TOGGLES and not part.has("labelled"):
            raise Lost(f'it is not clear whether to untick "{sought.phrase}" or to delete it')
        if part.kind in TOGGLES:
            switch(errand, part, False)
        elif part.kind == "field" or (part.kind == "combobox" and part.value):
            errand.do("fill", part, text="")
        elif errand.do("hover", part) and (cross := cross_of(errand, errand.now(part))):
            errand.do("click", cross)
        else:
            raise Lost(f"{part} has nothing that clears it")
    return None


def change_number(errand: Errand, intent: Intent) -> None:
    """In its field, or by the buttons beside it."""
    if intent.said("to"):
        return set_value(
            errand, replace(intent, verb="set", arguments=(*intent.arguments, intent.said("to")))
        )
    by = errand.number("by", "times") * (1 if intent.verb == "raise" else -1)
    field = replace(
        Sought.by(intent, "value"), admits=lambda p: p.kind in VALUED and bool(number_in(p.value))
    )
    if candidates(errand, field):
        part = seek(errand, field)
        return enter(errand, part, f"{float(number_in(part.value)) + by:.10g}")
    if abs(by) > MOST_NUDGES:
        raise Lost(f"that would take more than {MOST_NUDGES} clicks")
    button = Sought("increase" if by > 0 else "decrease", "click", (field.phrase, *field.scopes))
    for _ in range(round(abs(by))):
        errand.do("click", seek(errand, button))
    return None
