"""Presses a control, and sees through what that brings: a field for a value, or a question."""

from rci_agent.agent.stepwise.aliases import TOGGLES, VALUED
from rci_agent.agent.stepwise.entering import enter
from rci_agent.agent.stepwise.errand import LAST_PATIENCE_S, PATIENCE_S, Absent, Errand, Lost
from rci_agent.agent.stepwise.finding import Sought, note_choice
from rci_agent.agent.stepwise.fitting import fits_among
from rci_agent.agent.stepwise.purposes import form_button, has_the_verb, main_button, neighbours, serving
from rci_agent.agent.stepwise.removals import asking_page
from rci_agent.agent.stepwise.scopes import is_closed, places_of
from rci_agent.agent.stepwise.seeking import seek
from rci_agent.agent.stepwise.unfolding import unfold
from rci_agent.instructions.plans import Intent
from rci_agent.models.stepwise.spelling import words_not_in
from rci_agent.runtime.outline import Part

NEAR_PARTS = 20


def push(errand: Errand, part: Part, verb: str = "click") -> None:
    if part.has("disabled"):
        errand.await_that(lambda: not errand.now(part).has("disabled"), LAST_PATIENCE_S)
    if verb == "click" and part.kind == "menuitem" and part.has("collapsed", "popup") and is_closed(part):
        unfold(errand, part)
        errand.touched(part)
    elif not errand.do(verb, errand.now(part)).changed and verb == "click" and not part.is_control:
        raise Absent(f'"{part.text[:60]}" is only text, and a click on it does nothing')
    errand.entered.append(part.name)


def stand_in(errand: Errand, phrase: str) -> Part | None:
    """Only the page can tell that "confirm" is its dialog's Delete, or that "log in" is its form's OK."""
    serves = errand.picker.serves
    is_an_answer = any(serves(phrase, use) for use in ("confirm", "close", "cancel"))
    patience = LAST_PATIENCE_S * (is_an_answer and errand.before.verb == "click")  # a dialog may fade in
    if is_an_answer and (buttons := errand.await_that(lambda: _on_top(errand), patience)):
        if serves(phrase, "confirm"):
            return main_button(errand, buttons)
        return next(iter(serving(errand, buttons, "close", "cancel")), None)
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
            or serves(button.name.partition(" ")[0], "submit")
            or has_the_verb(errand, button, phrase)
        )
        return button if is_general else None
    icons = [p for p in neighbours(last) if p is not last] if last and last.type == "textarea" else []
    is_a_chat = len(icons) == 1 and icons[0].kind == "button" and not icons[0].names
    return icons[0] if is_a_chat and serves(phrase, "finish") else None


def _on_top(errand: Errand) -> list[Part]:
    """The controls of a dialog. One with no such role still covers the page, and has a Cancel."""
    if errand.dialog:
        return errand.dialog.controls
    if errand.last and (again := asking_page(errand, errand.last)):
        return [*again, *serving(errand, again[0].cluster.controls, "cancel")]
    new = [part for part in errand.within_reach() if errand.born(part)]
    is_a_layer = errand.last_here and errand.now(errand.last_here).has("covered")
    return new if is_a_layer and serving(errand, new, "cancel") else []


def give_value(errand: Errand, value: str, steps: int) -> None:
    """ "Rename A to B" goes on to give B to whatever the click has brought."""
    new = errand.await_that(lambda: errand.since(steps), PATIENCE_S) if value else []
    if value and errand.page.root.type == "prompt":
        errand.do("dialog accept", text=value)
    elif fields := [part for part in new if part.kind in VALUED]:
        enter(errand, next((part for part in fields if not part.value), fields[0]), value)
        if errand.may_send and all(
            step.verb not in ("submit", "click", "press", "set") for step in errand.ahead[:1]
        ):
            is_inline = all(part.kind != "button" for part in new) and not errand.dialog
            if is_inline and errand.last_here and errand.last_here.kind == "field":
                errand.do("press", key="enter")
            else:
                submit(errand, errand.intent)
    elif any(part.kind in ("menuitem", "option") for part in new):
        errand.do("click", seek(errand, Sought(value, "choice")))
    elif value and not value.islower() and errand.last and not _is_its_end(errand, errand.last, value):
        raise Lost(f'{errand.last} was pressed, but nothing then asked for "{value}"')


def _is_its_end(errand: Errand, button: Part, value: str) -> bool:
    """The button says where it puts things, as Add to Basket does, or it stands just before that list."""
    after = errand.page.parts[errand.now(button).end :][:NEAR_PARTS]
    is_before_it = errand.serves(button, "move on") and any(p in after for p in places_of(errand, value))
    return is_before_it or not words_not_in(value, " ".join(button.names))


def confirm(errand: Errand, steps: int) -> None:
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
            or stand_in(errand, phrase)
            or fits_among(errand, phrase, "click", buttons)
        ):
            return
    if not (button := main_button(errand, buttons)):
        raise Lost("the page asks a question, and it is not clear which button goes ahead")
    errand.do("click", button)


def _asking(errand: Errand, steps: int) -> list[Part]:
    """The buttons of a new dialog that wants no value, or a new button that confirms."""
    if (controls := _on_top(errand)) and all(errand.born(part) > steps for part in controls):
        words = " ".join(part.text for part in errand.since(steps) if part.kind == "text")
        is_a_question = "?" in words or serving(errand, controls, "confirm", "cancel")
        return controls if is_a_question and all(part.kind not in VALUED for part in controls) else []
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
