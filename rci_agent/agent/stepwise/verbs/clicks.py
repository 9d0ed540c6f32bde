"""The verbs that press, open, close and send."""

from contextlib import suppress
from dataclasses import replace

from rci_agent.agent.stepwise.aliases import TOGGLES, VALUED
from rci_agent.agent.stepwise.amounts import count_in
from rci_agent.agent.stepwise.counting import targets
from rci_agent.agent.stepwise.entering import enter
from rci_agent.agent.stepwise.errand import Absent, Errand
from rci_agent.agent.stepwise.finding import Sought, candidates, note_choice, one_of
from rci_agent.agent.stepwise.fitting import fits_among
from rci_agent.agent.stepwise.purposes import dismiss, form_button, main_button, remove, serving
from rci_agent.agent.stepwise.scopes import is_closed
from rci_agent.agent.stepwise.seeking import LAST_PATIENCE_S, PATIENCE_S, seek, unfold
from rci_agent.agent.stepwise.verbs.values import rename
from rci_agent.instructions.plans import Intent
from rci_agent.runtime.outline import Part


def push(errand: Errand, part: Part, verb: str = "click") -> None:
    if part.has("disabled"):
        errand.await_that(lambda: not errand.now(part).has("disabled"), LAST_PATIENCE_S)
    if verb == "click" and part.kind == "menuitem" and is_closed(part):
        unfold(errand, part)
        errand.touched(part)
    elif not errand.do(verb, errand.now(part)).changed and verb == "click" and not part.is_control:
        raise Absent(f'"{part.text[:60]}" is only text, and a click on it does nothing')
    errand.entered.append(part.name)


def click(errand: Errand, intent: Intent) -> None:
    sought, steps = Sought.by(intent, "click"), errand.steps
    if intent.verb == "click" and not any(fit.part.is_control for fit in candidates(errand, sought)):
        with suppress(Absent):
            return _click_unnamed(errand, intent)
    for _ in range(count_in(intent.said("times")) or 1):
        for part in targets(errand, intent, sought):
            steps = errand.steps
            push(errand, part, "click" if intent.verb == "focus" else intent.verb)
    if intent.verb == "click":
        _give_value(errand, intent.said("to"), steps)
    if "through" in intent.flags:
        _confirm(errand, steps)
    return None


def _click_unnamed(errand: Errand, intent: Intent) -> None:
    """No control has the step's word, but the page may have its own way of doing what the word means."""
    phrase, serves = intent.arguments[0], errand.picker.serves
    if intent.scopes and (serves(phrase, "remove") or serves(phrase, "close")):
        remove(errand, intent.scopes[0])
    elif intent.said("to") and serves(phrase, "rename"):
        rename(errand, intent.scopes, intent.said("to"))
    elif button := _stand_in(errand, phrase):
        note_choice(errand, [], button)
        push(errand, button)
    else:
        raise Absent


def _stand_in(errand: Errand, phrase: str) -> Part | None:
    """Only the page can tell that "confirm" is its dialog's Delete, or that "log in" is its form's OK."""
    serves, dialog = errand.picker.serves, errand.dialog
    if dialog and serves(phrase, "confirm"):
        return main_button(errand, dialog.controls)
    if dialog and (serves(phrase, "close") or serves(phrase, "cancel")):
        return next(iter(serving(errand, dialog.controls, "close", "cancel")), None)
    last = errand.last and errand.page.again(errand.last)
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
        if not errand.ahead or errand.ahead[0].verb not in ("submit", "click", "press", "set"):
            submit(errand, errand.intent)
    elif any(part.kind in ("menuitem", "option") for part in new):
        errand.do("click", seek(errand, Sought(value, "choice")))


def _confirm(errand: Errand, steps: int) -> None:
    """ "Delete A" is not done while the page asks whether to, unless the plan itself goes on to answer."""
    dialog, following = errand.dialog, next(iter(errand.ahead), Intent("wait"))
    if not dialog or errand.born(dialog) <= steps or any(part.kind in VALUED for part in dialog.controls):
        return
    is_answered = following.verb in ("close", "submit", "press") or any(
        _stand_in(errand, phrase) or fits_among(errand, phrase, "click", dialog.controls)
        for phrase in following.arguments[:1]
    )
    if not is_answered and (button := main_button(errand, dialog.controls)):
        errand.do("click", button)


def submit(errand: Errand, intent: Intent) -> None:
    last = errand.last and errand.page.again(errand.last)
    last = last if last and not last.has("covered") else None
    if button := form_button(errand, last or errand.dialog or errand.page.root):
        note_choice(errand, [], button)
        push(errand, button)
    elif last and last.kind == "field" and last.has("focused") and last.type != "textarea":
        errand.do("press", key="enter")
    else:
        push(errand, seek(errand, Sought("submit", "click")))


def open_part(errand: Errand, intent: Intent) -> None:
    sought = Sought.by(intent, "open")
    if intent.scopes and errand.picker.serves(sought.phrase, "more") and not candidates(errand, sought):
        sought = replace(sought, phrase="more actions")
    for part in targets(errand, intent, sought):
        errand.entered.append(sought.phrase)
        is_a_title = not part.is_control and any(outer.kind == "heading" for outer in part.lineage())
        if is_a_title or (part.has("expanded") and part.kind != "tab"):
            errand.touched(part)
        elif part.kind == "treeitem" and is_closed(part):
            unfold(errand, part)
            errand.touched(part)
        else:
            push(errand, part)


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
