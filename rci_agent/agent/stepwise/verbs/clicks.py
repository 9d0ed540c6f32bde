"""The verbs that point and click."""

import re
from dataclasses import replace

from rci_agent.agent.stepwise.aliases import VALUED
from rci_agent.agent.stepwise.belonging import may_be_for, require_a_record
from rci_agent.agent.stepwise.counting import targets
from rci_agent.agent.stepwise.editing import rename
from rci_agent.agent.stepwise.entering import enter, switch
from rci_agent.agent.stepwise.errand import Absent, Errand
from rci_agent.agent.stepwise.finding import Sought, candidates, note_choice
from rci_agent.agent.stepwise.pressing import confirm, give_value, push, stand_in
from rci_agent.agent.stepwise.purposes import dismiss, new_button, remove
from rci_agent.agent.stepwise.removals import field_meant, is_a_removal, press_tag
from rci_agent.agent.stepwise.scopes import is_vague, parts_within, places_of
from rci_agent.agent.stepwise.verbs.drags import transfer
from rci_agent.instructions.plans import Intent
from rci_agent.models.stepwise.spelling import letters_of
from rci_agent.runtime.outline import Part


def click(errand: Errand, intent: Intent) -> None:
    intent = _as_worded(errand, intent)
    first = steps = errand.steps
    is_a_state = intent.modifiers and errand.picker.serves(intent.arguments[0], "finished")
    sought = replace(
        Sought.by(intent, "click"),
        admits=lambda part: not is_a_state or part.kind != "link" or bool(part.row),  # Done only filters
        vouches=lambda part: may_be_for(errand, part, intent, first),
    )
    if is_a_removal(errand, intent) and intent.scopes:
        require_a_record(errand, intent)
        if field := field_meant(errand, intent):
            errand.do("fill", field, text="")
            return
    fits = [fit for fit in candidates(errand, sought) if fit.part.is_control]
    is_a_cross = len(sought.phrase) == 1 and errand.dialog and errand.picker.serves(sought.phrase, "close")
    if is_a_cross or _offering(errand, sought.phrase):  # either beats a likeness
        fits = [fit for fit in fits if fit.is_spelt_as(sought.phrase)]
    is_named = intent.verb != "click" or fits
    if is_named or not _click_unnamed(errand, intent):
        try:
            steps = _click_named(errand, intent, sought)
        except Absent:  # the search may have opened the record's own page, or put the mouse on it
            was_searched, steps = errand.steps > steps, errand.steps
            if not (was_searched and intent.scopes and _click_unnamed(errand, intent)):
                raise
    if "through" in intent.flags:
        confirm(errand, steps)


def _click_named(errand: Errand, intent: Intent, sought: Sought) -> int:
    """Returns how many steps had been taken before the last click."""
    steps = errand.steps
    for _ in range(round(errand.number("times"))):
        for part in targets(errand, intent, sought):
            if part.kind in VALUED and intent.said("to"):  # "assign it to Ann", by the list of assignees
                enter(errand, part, intent.said("to"))
                return errand.steps
            steps = errand.steps
            push(errand, part, "click" if intent.verb == "focus" else intent.verb)
    give_value(errand, intent.said("to") if intent.verb == "click" else "", steps)
    return steps


def _as_worded(errand: Errand, intent: Intent) -> Intent:
    """In "delete order 5 for Dina", the last name says which record, and is no value to give it."""
    value = errand.placeholders.get(intent.said("to"), intent.said("to"))
    if not value or not re.search(
        rf"\b(for|of|from|by|in|at|on)\W+{re.escape(value)}", errand.operator.wording
    ):
        return intent
    return replace(
        intent, modifiers=tuple(("in" if word == "to" else word, span) for word, span in intent.modifiers)
    )


def _click_unnamed(errand: Errand, intent: Intent) -> bool:
    """No control has the step's word, but the page may have its own way of doing what the word means."""
    phrase, serves, scopes = intent.arguments[0], errand.picker.serves, intent.scopes
    names_a_record = any(place.row for scope in scopes[1:] for place in places_of(errand, scope))
    is_only_place = (
        scopes and not names_a_record and all(places_of(errand, s) or is_vague(errand, s) for s in scopes)
    )
    is_a_state = serves(phrase, "finished") or serves(phrase, "unfinished")
    try:
        if errand.dialog and serves(phrase, "close") and all(is_vague(errand, scope) for scope in scopes):
            dismiss(errand, errand.dialog)
        elif is_only_place and (serves(phrase, "remove") or serves(phrase, "close")):
            _take_away(errand, scopes, deletes=serves(phrase, "remove"))
        elif len(lists := parts_within(errand, scopes, _offering(errand, intent.said("to") or phrase))) == 1:
            enter(errand, lists[0], intent.said("to") or phrase)
        elif scopes and is_a_state and (box := _done_box(errand, scopes)):
            switch(errand, box, not serves(phrase, "unfinished"))
        elif scopes and intent.said("to") and (entries := candidates(errand, Sought(scopes[0], "choice"))):
            if serves(phrase, "rename"):
                rename(errand, scopes, intent.said("to"))
            else:
                transfer(errand, entries[0].part, intent.said("to"))
        elif intent.said("to") and serves(phrase, "rename"):
            rename(errand, scopes, intent.said("to"))
        elif (
            intent.said("to")
            and len(lists := parts_within(errand, scopes, _named_after(errand, phrase))) == 1
        ):
            enter(errand, lists[0], intent.said("to"))
        elif not scopes and serves(phrase, "add") and (button := new_button(errand)):
            push(errand, button)
        elif all(is_vague(errand, scope) for scope in scopes) and (button := stand_in(errand, phrase)):
            note_choice(errand, [], button)
            push(errand, button)
        else:
            return False
    except Absent:
        return False
    return True


def _take_away(errand: Errand, scopes: tuple[str, ...], *, deletes: bool) -> None:
    try:
        remove(errand, scopes[0], deletes=deletes and len(scopes) == 1)
    except Absent:
        if len(scopes) < 2 or not press_tag(errand, scopes[0], scopes[1:]):
            raise


def _offering(errand: Errand, option: str) -> list[Part]:
    return [p for p in errand.within_reach("list") if letters_of(option) in map(letters_of, p.options)]


def _named_after(errand: Errand, verb: str) -> list[Part]:
    """As the list Assignees is after "assign"."""
    return [
        part
        for part in errand.within_reach("list", "combobox")
        if letters_of(part.name).startswith(letters_of(verb))
    ]


def _done_box(errand: Errand, scopes: tuple[str, ...]) -> Part | None:
    """A task's own checkbox. In a table, one that has no such title only selects its row."""
    boxes = parts_within(errand, scopes, errand.within_reach("checkbox"))
    boxes += [fit.part for fit in candidates(errand, Sought(scopes[0], "toggle", scopes[1:]))] * (not boxes)
    if len(boxes) != 1 or boxes[0].kind != "checkbox":
        return None
    titles = (errand.aliases.column_title(boxes[0]), *boxes[0].names)
    return boxes[0] if not boxes[0].row or any(errand.picker.serves(t, "finished") for t in titles) else None
