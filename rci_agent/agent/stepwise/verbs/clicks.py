"""The verbs that press, open, close and send."""

import re
from contextlib import suppress
from dataclasses import replace

from rci_agent.agent.stepwise.aliases import TOGGLES, VALUED
from rci_agent.agent.stepwise.amounts import count_in
from rci_agent.agent.stepwise.counting import targets
from rci_agent.agent.stepwise.editing import rename
from rci_agent.agent.stepwise.entering import enter, switch
from rci_agent.agent.stepwise.errand import Absent, Errand, Lost
from rci_agent.agent.stepwise.finding import Sought, candidates, note_choice, one_of
from rci_agent.agent.stepwise.fitting import fits_among
from rci_agent.agent.stepwise.purposes import dismiss, form_button, main_button, next_page, remove, serving
from rci_agent.agent.stepwise.scopes import is_closed, is_vague, parts_within, places_of
from rci_agent.agent.stepwise.seeking import LAST_PATIENCE_S, PATIENCE_S, seek, unfold
from rci_agent.agent.stepwise.verbs.drags import transfer
from rci_agent.instructions.plans import Intent
from rci_agent.models.stepwise.spelling import letters_of, words_not_in, words_of
from rci_agent.runtime.outline import Part


def push(errand: Errand, part: Part, verb: str = "click") -> None:
    if part.has("disabled"):
        errand.await_that(lambda: not errand.now(part).has("disabled"), LAST_PATIENCE_S)
    if verb == "click" and part.kind == "menuitem" and part.has("collapsed", "popup") and is_closed(part):
        unfold(errand, part)
        errand.touched(part)
    elif not errand.do(verb, errand.now(part)).changed and verb == "click" and not part.is_control:
        raise Absent(f'"{part.text[:60]}" is only text, and a click on it does nothing')
    errand.entered.append(part.name)


def click(errand: Errand, intent: Intent) -> None:
    intent = _as_worded(errand, intent)
    sought, steps = Sought.by(intent, "click"), errand.steps
    is_named = intent.verb != "click" or any(fit.part.is_control for fit in candidates(errand, sought))
    if is_named or not _click_unnamed(errand, intent):
        for _ in range(round(errand.number("times"))):
            for part in targets(errand, intent, sought):
                if part.kind in VALUED and intent.said("to"):  # "assign it to Ann", by the list of assignees
                    return enter(errand, part, intent.said("to"))
                steps = errand.steps
                push(errand, part, "click" if intent.verb == "focus" else intent.verb)
        _give_value(errand, intent.said("to") if intent.verb == "click" else "", steps)
    if "through" in intent.flags:
        _confirm(errand, steps)
    return None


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
    try:
        if is_only_place and (serves(phrase, "remove") or serves(phrase, "close")):
            remove(errand, scopes[0], deletes=serves(phrase, "remove") and len(scopes) == 1)
        elif len(lists := parts_within(errand, scopes, _offering(errand, intent.said("to") or phrase))) == 1:
            enter(errand, lists[0], intent.said("to") or phrase)
        elif scopes and serves(phrase, "finished") and (box := _done_box(errand, scopes)):
            switch(errand, box, True)
        elif scopes and intent.said("to") and (entries := candidates(errand, Sought(scopes[0], "choice"))):
            if serves(phrase, "rename"):
                rename(errand, scopes, intent.said("to"))
            else:
                transfer(errand, entries[0].part, intent.said("to"))
        elif intent.said("to") and serves(phrase, "rename"):
            rename(errand, scopes, intent.said("to"))
        elif all(is_vague(errand, scope) for scope in scopes) and (button := _stand_in(errand, phrase)):
            note_choice(errand, [], button)
            push(errand, button)
        else:
            return False
    except Absent:
        return False
    return True


def _offering(errand: Errand, option: str) -> list[Part]:
    return [p for p in errand.within_reach("list") if letters_of(option) in map(letters_of, p.options)]


def _done_box(errand: Errand, scopes: tuple[str, ...]) -> Part | None:
    """A task's own checkbox. In a table, one that has no such title only selects its row."""
    boxes = parts_within(errand, scopes, errand.within_reach("checkbox"))
    boxes += [fit.part for fit in candidates(errand, Sought(scopes[0], "toggle", scopes[1:]))] * (not boxes)
    if len(boxes) != 1 or boxes[0].kind != "checkbox":
        return None
    titles = (errand.aliases.column_title(boxes[0]), *boxes[0].names)
    return boxes[0] if not boxes[0].row or any(errand.picker.serves(t, "finished") for t in titles) else None


def _stand_in(errand: Errand, phrase: str) -> Part | None:
    """Only the page can tell that "confirm" is its dialog's Delete, or that "log in" is its form's OK."""
    serves, dialog = errand.picker.serves, errand.dialog
    if dialog and serves(phrase, "confirm"):
        return main_button(errand, dialog.controls)
    if dialog and (serves(phrase, "close") or serves(phrase, "cancel")):
        return next(iter(serving(errand, dialog.controls, "close", "cancel")), None)
    last = errand.last_here
    if (
        last
        and last.kind in (*VALUED, *TOGGLES)
        and serves(phrase, "finish")
        and (button := form_button(errand, last))
    ):
        is_general = (
            serves(phrase, "submit")
            or serves(phrase, "confirm")
            or errand.serves(button, "submit", "confirm")
        )
        return button if is_general else None
    return None


def _give_value(errand: Errand, value: str, steps: int) -> None:
    """ "Rename A to B" goes on to give B to whatever the click has brought."""
    new = errand.await_that(lambda: errand.since(steps), PATIENCE_S) if value else []
    if value and errand.page.root.type == "prompt":
        errand.do("dialog accept", text=value)
    elif fields := [part for part in new if part.kind in VALUED]:
        enter(errand, next((part for part in fields if not part.value), fields[0]), value)
        if errand.may_send and all(
            step.verb not in ("submit", "click", "press", "set") for step in errand.ahead[:1]
        ):
            submit(errand, errand.intent)
    elif any(part.kind in ("menuitem", "option") for part in new):
        errand.do("click", seek(errand, Sought(value, "choice")))
    elif value and not value.islower() and errand.last and words_not_in(value, " ".join(errand.last.names)):
        raise Lost(f'{errand.last} was pressed, but nothing then asked for "{value}"')


def _confirm(errand: Errand, steps: int) -> None:
    """ "Delete A" is not done while the page asks whether to, unless the plan itself goes on to answer."""
    following = errand.following
    if following.verb in ("close", "submit", "press"):
        return
    if not (buttons := errand.await_that(lambda: _asking(errand, steps), PATIENCE_S)):
        return
    if not errand.may_send:
        raise Lost(
            "the page asks whether to go ahead, and the goal may forbid that: name the button to press"
        )
    for phrase in following.arguments[:1]:
        if (
            errand.picker.serves(phrase, "confirm")
            or _stand_in(errand, phrase)
            or fits_among(errand, phrase, "click", buttons)
        ):
            return
    if not (button := main_button(errand, buttons)):
        raise Lost("the page asks a question, and it is not clear which button goes ahead")
    errand.do("click", button)


def _asking(errand: Errand, steps: int) -> list[Part]:
    """The buttons of a new dialog that wants no value, or a new button that confirms."""
    dialog = errand.dialog
    if dialog and errand.born(dialog) > steps:
        is_a_question = "?" in dialog.text or serving(errand, dialog.controls, "confirm", "cancel")
        return dialog.controls if is_a_question and all(p.kind not in VALUED for p in dialog.controls) else []
    new = errand.since(steps)
    return serving(errand, [part for part in new if part.kind == "button"], "confirm") * any(
        "?" in p.text for p in new
    )


def submit(errand: Errand, intent: Intent) -> None:
    last = errand.last_here
    last = last if last and not last.has("covered") else None
    if button := form_button(errand, last or errand.dialog or errand.page.root):
        if errand.last and button.key == errand.last.key:
            return  # the step before has sent it, and the goal says so in two ways
        note_choice(errand, [], button)
        push(errand, button)
    elif last and last.kind == "field" and last.has("focused") and last.type != "textarea":
        errand.do("press", key="enter")
    else:
        raise Absent("no one button is plainly the one that sends it: name the button")


def open_part(errand: Errand, intent: Intent) -> None:
    sought = Sought.by(intent, "open")
    if intent.scopes and errand.picker.serves(sought.phrase, "more") and not candidates(errand, sought):
        sought = replace(sought, phrase="more actions")
    if not candidates(errand, sought) and _turn_to_page(errand, sought.phrase):
        return
    for part in targets(errand, intent, sought):
        errand.entered.append(sought.phrase)
        is_a_title = not part.is_control and any(outer.kind == "heading" for outer in part.lineage())
        # So may the caption of a group in a menu be.
        is_a_title |= not part.is_control and bool(errand.ahead) and _names_a_group(part)
        if is_a_title or (part.has("expanded") and part.kind != "tab"):
            errand.touched(part)
        elif part.kind == "treeitem" and is_closed(part):
            unfold(errand, part)
            errand.touched(part)
        else:
            push(errand, part)


def _names_a_group(words: Part) -> bool:
    return any(box.kind == "group" and words.text in box.names for box in words.lineage())


def _turn_to_page(errand: Errand, phrase: str) -> bool:
    """For a pager that has only Next, beside such words as "Page 1 of 3"."""
    noun, wanted = words_of(phrase)[0], count_in(phrase)

    def shown() -> int | None:
        turner = next_page(errand) or errand.last_here
        boxes = turner.lineage() if turner else ()
        found = next(
            filter(None, (re.search(rf"{re.escape(noun)} (\d+)", box.text.lower()) for box in boxes)), None
        )
        return int(found[1]) if found else None

    if not wanted or not next_page(errand) or (first := shown()) is None or first > wanted:
        return False
    for _ in range(wanted - first):
        if turner := next_page(errand):
            errand.do("click", turner)
    if not errand.await_that(lambda: shown() == wanted, LAST_PATIENCE_S):
        raise Lost(f'the pager does not reach "{phrase}"')
    return True


def close(errand: Errand, intent: Intent) -> None:
    if intent.arguments:
        sought = replace(Sought.by(intent, "open"), admits=lambda part: part.has("expanded", "collapsed"))
        if fits := candidates(errand, sought):
            part = one_of(errand, sought, fits)
            return errand.touched(part) if part.has("collapsed") else unfold(errand, part)
        if not errand.dialog:
            return _close_named(errand, intent)
    before = errand.operator.state()
    dismiss(errand, errand.dialog)
    if not errand.await_that(lambda: errand.operator.state() != before, LAST_PATIENCE_S):
        raise Absent("nothing has closed")
    return None


def _close_named(errand: Errand, intent: Intent) -> None:
    """A banner goes by its own words. "The banner" will do if the page has only one thing to close."""
    for name in (*intent.scopes, *intent.arguments):
        with suppress(Absent):
            return remove(errand, name)
    crosses = serving(errand, errand.page.root.controls, "close")
    if len(crosses) != 1 or not errand.picker.serves(intent.arguments[0], "area"):
        raise Absent(f'nothing on the page closes "{intent.arguments[0]}"')
    return push(errand, crosses[0])
