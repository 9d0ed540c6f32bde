"""The verbs that give a field a value."""

from contextlib import suppress
from dataclasses import replace

from rci_agent.agent.stepwise.aliases import TOGGLES, VALUED
from rci_agent.agent.stepwise.amounts import count_in, day_in, number_in
from rci_agent.agent.stepwise.calendars import calendar_on, pick_day
from rci_agent.agent.stepwise.counting import targets
from rci_agent.agent.stepwise.entering import enter, switch
from rci_agent.agent.stepwise.errand import Absent, Errand, Lost
from rci_agent.agent.stepwise.finding import Sought, candidates, one_of_kind
from rci_agent.agent.stepwise.fitting import SURE
from rci_agent.agent.stepwise.purposes import cross_of, remove
from rci_agent.agent.stepwise.scopes import is_closed, places_of
from rci_agent.agent.stepwise.seeking import PATIENCE_S, closed_scope, seek, unfold
from rci_agent.instructions.plans import Intent
from rci_agent.models.stepwise.spelling import words_of
from rci_agent.runtime.outline import Part

TYPED = ("field", "combobox")
FEWEST_STARS, MOST_NUDGES = 5, 60


def set_value(errand: Errand, intent: Intent) -> None:
    """A label may be that of a field, or of radios, stars or a menu. What is in view is tried first."""
    label, value = Sought.by(intent, "value"), intent.arguments[1]
    if not candidates(errand, label) and (opener := closed_scope(errand, label)):
        unfold(errand, opener)
    errand.await_that(lambda: candidates(errand, label) or places_of(errand, label.phrase), PATIENCE_S)
    for explores in (False, True):
        try:
            for part in targets(errand, intent, label, explores=explores):
                enter(errand, errand.now(part), value, adds=intent.verb == "add")
            return
        except Absent as absent:
            reason = absent
        for way in (_set_in_group, _set_stars, _set_in_menu, _set_by_value):
            with suppress(Absent):
                return way(errand, label, value)
    with suppress(Absent):
        return switch(errand, seek(errand, Sought(value, "choice", (label.phrase, *label.scopes))), True)
    raise reason


def _set_in_group(errand: Errand, label: Sought, value: str) -> None:
    for name, place in ((value, label.phrase), (label.phrase, value)):  # the reader may have them swapped
        if candidates(errand, sought := Sought(name, "choice", (place, *label.scopes))):
            return switch(errand, seek(errand, sought), True)
    raise Absent


def _set_stars(errand: Errand, label: Sought, value: str) -> None:
    """A row of like controls with no words, after the label or in the record."""
    stars = count_in(value)
    marks = [p for p in errand.within_reach("radio", "button", "item") if not any(map(str.isalnum, p.text))]
    records = [place for scope in label.scopes[:1] for place in places_of(errand, scope) if place.row]
    for place in (records or places_of(errand, label.phrase)) if stars else ():
        for box in place.lineage():
            near = [mark for mark in marks if box.holds(mark) and mark.index > place.index]
            for kind in ("button", "radio", "item"):
                if stars and len(row := [m for m in near if m.kind == kind]) >= max(FEWEST_STARS, stars):
                    named = [mark for mark in row if str(stars) in words_of(mark.name)[:2]]
                    errand.do("click", (named or row[stars - 1 :])[0])
                    return
            if box.has("row"):
                break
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


def _set_by_value(errand: Errand, label: Sought, value: str) -> None:
    """The label names nothing. The value may still be an option of just one list, a radio, or a day in view."""
    lists = [p for p in errand.within_reach("list") if value.casefold() in map(str.casefold, p.options)]
    is_plain = not number_in(value) and not any(errand.picker.serves(value, use) for use in ("on", "off"))
    if day_in(value, year=2000) and calendar_on(errand):
        pick_day(errand, value)
    elif not is_plain:
        raise Absent
    elif len(lists) == 1 and not label.scopes:
        enter(errand, lists[0], value)
    else:
        sought = Sought(value, "choice", label.scopes, admits=lambda part: part.kind in (*TOGGLES, "option"))
        switch(errand, seek(errand, sought, explores=False), True)


def type_value(errand: Errand, intent: Intent) -> None:
    if errand.page.root.type == "prompt":
        errand.do("dialog accept", text=intent.arguments[0])
    else:
        enter(errand, _free_field(errand, intent), intent.arguments[0])


def _free_field(errand: Errand, intent: Intent) -> Part:
    """For a value whose field is not named: the one just reached, or the next that no other step wants."""
    last = errand.last and errand.page.again(errand.last)
    if last and last.kind in TYPED and errand.before.verb in ("click", "focus", "clear", "open", "press"):
        return last
    if intent.scopes:
        with suppress(Absent):
            return seek(errand, Sought(intent.scopes[0], "value", intent.scopes[1:]), explores=False)
        return seek(errand, Sought("text field", "value", intent.scopes))

    def free() -> list[Part]:
        fields = [field for field in errand.within_reach(*TYPED) if not field.has("disabled", "readonly")]
        return [field for field in fields if field.key not in errand.used]

    if not errand.await_that(free, 1):
        raise Absent("no field is there to type in")
    named = (Sought.by(later, "value") for later in errand.ahead if later.verb == "set")
    claimed = {fit.part for sought in named for fit in candidates(errand, sought) if fit.odds > SURE}
    fields = [field for field in free() if field not in claimed] or free()
    for test in (
        errand.is_fresh,
        lambda field: not field.value and not field.has("filled"),
        lambda field: field.has("focused"),
        lambda field: field.type in ("", "text", "textarea", "email"),
    ):
        fields = list(filter(test, fields)) or fields
    return one_of_kind(errand, fields)


def complete(errand: Errand, intent: Intent) -> None:
    start, end, steps = intent.arguments[0].casefold(), intent.said("to").casefold(), errand.steps
    errand.do("fill", field := _free_field(errand, intent), text=intent.arguments[0])

    def suggestions() -> list[Part]:
        offered = {part: part.text.casefold() for part in errand.since(steps) if part.is_control}
        return [part for part, text in offered.items() if text.startswith(start) and text.endswith(end)]

    if not (offered := errand.await_that(suggestions, 3)):
        raise Lost(f'nothing that is suggested starts with "{start}"')
    errand.do("click", offered[0])
    errand.touched(field)


def clear(errand: Errand, intent: Intent) -> None:
    sought = Sought.by(intent, "value")
    if not candidates(errand, sought):
        with suppress(Absent):
            return remove(errand, sought.phrase)
    for part in targets(errand, intent, sought):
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
    by = float(number_in(intent.said("by") or intent.said("times")) or 1) * (
        1 if intent.verb == "raise" else -1
    )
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
