"""The steps that give a control a value. What is done depends on the kind of control that is found."""

from contextlib import suppress

from rci_agent.agent.stepwise.aliases import TOGGLES, VALUED
from rci_agent.agent.stepwise.amounts import date_form, day_in, month_in, number_in, time_in
from rci_agent.agent.stepwise.calendars import calendar_on, pick_day, settle_picker
from rci_agent.agent.stepwise.errand import Absent, Errand, Lost
from rci_agent.agent.stepwise.fitting import best_of, fits_among, is_clear, option_like
from rci_agent.agent.stepwise.purposes import form_button, neighbours, serving, steppers
from rci_agent.agent.stepwise.seeking import MOST_OPENED
from rci_agent.agent.stepwise.unfolding import arrow_of, unfold
from rci_agent.instructions.dates import written_as
from rci_agent.models.stepwise.spelling import letters_of, words_not_in, words_of
from rci_agent.runtime.outline import Part

DATED = ("date", "time", "datetime-local", "month")
SUGGESTIONS_S, FADING_S, MOST_NUDGES = 1.0, 0.3, 60


def is_on(part: Part) -> bool:
    return part.has("checked") or (part.kind not in TOGGLES and part.has("selected"))


def switch(errand: Errand, part: Part, on: bool) -> None:
    if part.kind in ("treeitem", "checkbox"):  # a box may be drawn around the real one
        part = next((each for each in part.controls[1:3] if each.kind in ("checkbox", "switch")), part)
    if is_on(part) == on and not part.has("mixed") and not _is_only_pointed_at(errand, part):
        errand.touched(part)
    elif part.kind == "radio" and not on:
        raise Lost(f"{part} cannot be turned off: choose another option")
    elif (
        on and part.kind == "option" and any(outer.has("multiple") and outer.ref for outer in part.lineage())
    ):
        errand.do("select", next(outer for outer in part.lineage() if outer.has("multiple")), text=part.text)
    else:
        errand.do("click", part)
        if part.has("mixed") and is_on(errand.now(part)) != on:
            errand.do("click", errand.now(part))


def _is_only_pointed_at(errand: Errand, part: Part) -> bool:
    """A list that has popped up may call the option under its cursor selected, though no field shows it."""
    if part.kind != "option" or not errand.born(part) or not errand.last or part.has("checked"):
        return False
    holder = errand.now(errand.last)
    is_shown = not words_not_in(part.text, f"{holder.value} {_shown_beside(holder)}")
    return is_on(part) and holder.kind != "option" and (holder.kind == "combobox" or not is_shown)


def enter(errand: Errand, part: Part, value: str, *, adds: bool = False) -> None:
    if part.has("disabled"):
        beside = [each for each in neighbours(part) if each is not part]
        if len(beside) == 1 and beside[0].kind == "radio":  # as in "( ) Other: ____"
            switch(errand, beside[0], True)
        errand.await_that(lambda: not errand.now(part).has("disabled"), SUGGESTIONS_S)
    if part.kind == "list" and not part.text and errand.serves(part, "remove"):  # only its cross is drawn
        part = next((each for each in neighbours(part) if each.kind in ("field", "combobox")), part)
    if part.kind in TOGGLES:
        on, off = (errand.picker.serves(value, use) for use in ("on", "off"))
        if on == off:
            raise Absent(f'{part} can only be on or off, and not "{value}"')
        switch(errand, part, on)
    elif part.options:
        errand.do("select", part, text=option_like(errand, value, part) or value)
    elif part.kind == "slider" and not number_in(value):
        _slide_to(errand, part, value)
    elif part.kind == "slider" or part.type == "number" or part.tag == "spinbutton":
        _enter_number(errand, part, number_in(value) or value)
    elif part.type in DATED:
        errand.do("fill", part, text=_native(part, value))
    elif _is_a_date(value) and part.type != "textarea":
        _enter_date(errand, part, value)
    elif part.kind not in ("field", "combobox") or part.has("readonly"):
        _choose_from(errand, part, value)
    elif part.kind == "combobox":
        _suggest(errand, part, value, adds=adds)
    elif number := _number_for(errand, part, value):
        _enter_number(errand, part, number)
    elif adds:
        _add_text(errand, part, value)
    else:
        _enter_text(errand, part, value)


def _number_for(errand: Errand, part: Part, value: str) -> str:
    """The number alone, for a text field that counts, or whose label has the unit."""
    number, _, unit = value.partition(" ")
    has_its_unit = unit and not words_not_in(unit, " ".join(part.names))
    is_wanted = has_its_unit or (len(value.split()) < 3 and len(steppers(errand, part)) == 2)
    return number if number_in(number) == number and is_wanted else ""


def _enter_text(errand: Errand, part: Part, value: str) -> None:
    """A field may show that it is a list only once it is typed in."""
    steps = errand.steps
    errand.do("fill", part, text=value)
    if errand.now(part).has("expanded") or any(each.kind == "option" for each in errand.since(steps)):
        _settle_suggestions(errand, part, value, steps, adds=False)
    else:
        _take_suggestion(errand, part, value)


def _enter_number(errand: Errand, part: Part, number: str) -> None:
    """What takes no typed number is stepped there, by its own buttons or by the arrow keys."""
    if step := errand.attempt("fill", part, text=number):
        errand.touched(part)
        return
    gaps: list[float] = []
    while number_in(number) and len(gaps) < MOST_NUDGES:
        now = errand.now(part)
        if not (held := number_in(now.value or _shown_beside(now))):
            break
        if not (gap := float(number) - float(held)):
            errand.touched(part)
            return
        if len(gaps) > 1 and abs(gap) >= abs(gaps[-1]):
            break
        if buttons := steppers(errand, now):
            errand.do("click", buttons[gap < 0])
        elif not gaps:
            errand.do("click", now)
        else:  # the first press shows how far one goes
            presses = round(abs(gap / (gaps[1] - gap))) if len(gaps) == 2 else 1
            errand.do("press", key="arrowup" if gap > 0 else "arrowdown", number=min(presses, 999) or None)
        gaps.append(gap)
    raise Lost(step.report)


def _slide_to(errand: Errand, slider: Part, words: str) -> None:
    """To one of its ends, or to the notch at which it says these words."""
    is_high = errand.picker.serves(words, "high end")
    errand.do("click", slider)
    errand.do("press", key="end" if is_high else "home")
    while not (is_high or errand.picker.serves(words, "low end")):
        if letters_of(held := errand.now(slider).value) == letters_of(words):
            break
        errand.do("press", key="arrowright")
        if errand.now(slider).value == held or number_in(held) == held:
            raise Lost(f'{slider} has no notch "{words}"')


def _shown_beside(part: Part) -> str:
    return next((box.text for box in part.lineage() if box.text), "")


def _is_a_date(value: str) -> bool:
    return len(value) < 30 and bool(day_in(value, year=2000)) and len(value.split()) < 6


def _native(part: Part, value: str) -> str:
    if part.type == "time":
        return time_in(value) or value
    day = day_in(value) or (day_in(f"1 {value}") if part.type == "month" and month_in(value) else None)
    return (
        day.isoformat()[: 7 if part.type == "month" else None]
        if day and part.type != "datetime-local"
        else value
    )


def _enter_date(errand: Errand, part: Part, value: str) -> None:
    form = date_form(
        " ".join([part.hint, *part.names, _shown_beside(part)[:100]]),
        part.value,
    )
    day_first = form.startswith("D") if form and form[0] != "Y" else None
    day = day_in(value, day_first=day_first)
    if part.kind in ("field", "combobox") and not part.has("readonly"):
        if day and form:
            _type_date(errand, part, written_as(day, form))
            return
        errand.do("click", part)
        if not errand.await_that(lambda: calendar_on(errand), 0.3):
            errand.do("fill", errand.now(part), text=value)
            return
        if day and abs(day.year - (calendar_on(errand) or (part, 0))[1]) > 1:
            with suppress(Lost):
                _type_date(errand, errand.now(part), value)
                return
    elif not calendar_on(errand) or not part.has("expanded"):
        errand.do("click", part)
        icons = [p for p in neighbours(errand.now(part)) if p.kind in ("item", "button") and not p.text]
        if not errand.await_that(lambda: calendar_on(errand), 0.6) and part.kind == "field":
            for icon in [icon for icon in icons if not errand.serves(icon, "remove", "close")][-1:]:
                errand.do("click", icon)
        if not errand.await_that(lambda: calendar_on(errand), 0.3):
            _choose_from(errand, errand.now(part), value)
            return
    pick_day(errand, value, day_first=day_first)
    settle_picker(errand, part)


def _type_date(errand: Errand, part: Part, text: str) -> None:
    errand.do("fill", part, text=text)
    if calendar_on(errand):
        errand.do("press", key="enter")


def _choose_from(errand: Errand, part: Part, value: str) -> None:
    """A list that the page draws itself. Options within options are written as "Norway > Oslo"."""
    path = [each.strip() for each in value.split(">")]
    steps = errand.steps
    if len(path) == 1 and errand.attempt("select", part, text=value):
        errand.await_that(lambda: not any(p.kind == "option" for p in errand.since(steps)), FADING_S)
        errand.touched(part)
        return
    if not errand.now(part).has("expanded") and not _option(errand, path[0], steps):
        errand.do("click", errand.now(part))
    for words in path:
        errand.await_that(lambda: _option(errand, words, steps), SUGGESTIONS_S)  # noqa: B023
        if not (option := _option(errand, words, steps) or _option_in_tree(errand, words, steps)):
            errand.attempt("press", key="escape")
            raise Lost(f'{part} has no option "{words}"')
        errand.do("click", option)
    errand.touched(part)


def _option(errand: Errand, value: str, steps: int, *, exactly: bool = False) -> Part | None:
    """Among what has come since so many steps, or in any list that is open."""
    new = set(errand.since(steps))
    parts = [
        p
        for p in errand.aliases.suited("option")
        if (p in new or p.kind == "option") and not p.has("covered")
    ]
    options, others = ([part for part in parts if (part.kind == "option") == wanted] for wanted in (1, 0))
    # An option that was there before may be a chip in some other field.
    is_offered = any(part in new or not words_not_in(value, part.text) for part in options)
    parts = options if is_offered or not others else [part for part in others if not part.row]
    if exactly:
        parts = [
            part
            for part in parts
            if part.kind in ("option", "menuitem", "item") and letters_of(part.text) == letters_of(value)
        ]
    fits = best_of(fits_among(errand, value, "option", parts), value)
    is_one = len({letters_of(fit.alias.text) for fit in fits}) == 1
    if is_one and sum(fit.part in new and fit.part.kind == "option" for fit in fits) > 1:
        raise Lost(f'several options are "{value}", so none was chosen')
    texts = (part.text for part in parts if part.kind == "option")
    return fits[0].part if is_one and is_clear(value, fits[0], texts) else None


def _option_in_tree(errand: Errand, value: str, steps: int) -> Part | None:
    """A list may be a tree, whose branches are folded."""
    for _ in range(MOST_OPENED):
        folded = [part for part in errand.since(steps) if part.kind == "treeitem" and part.has("collapsed")]
        if not folded or arrow_of(errand, folded[0]) is folded[0]:  # a click on the branch would choose it
            break
        unfold(errand, folded[0])
        if option := _option(errand, value, steps):
            return option
    return None


def _take_suggestion(errand: Errand, part: Part, value: str) -> bool:
    if option := _option(errand, value, errand.steps - 1, exactly=True):
        if not (option.has("checked") and option.kind == "option"):
            errand.do("click", option)
        errand.touched(part)
    return bool(option)


def _suggest(errand: Errand, part: Part, value: str, *, adds: bool) -> None:
    """A field that offers options as one types. It may take other text too."""
    steps = errand.steps
    if ">" in value or not errand.attempt("fill", part, text=value):
        _choose_from(errand, errand.now(part), value)
    else:
        _settle_suggestions(errand, part, value, steps, adds=adds)


def _settle_suggestions(errand: Errand, part: Part, value: str, steps: int, *, adds: bool) -> None:
    following = errand.following
    picks = following.verb in ("choose", "click") and _goes_on(errand, following.arguments[0], value)
    if picks or following.verb == "press":
        pass
    elif option := errand.await_that(lambda: _option(errand, value, steps), SUGGESTIONS_S):
        errand.do("click", option)
        if errand.await_that(lambda: not errand.now(part).has("expanded"), 0.2) is False:
            errand.attempt("press", key="escape")
    else:
        errand.attempt("press", key="enter" if adds else "tab")
        box = next((outer for outer in errand.now(part).lineage() if outer.text), part)
        if words_not_in(value, f"{errand.now(part).value} {box.text}"):
            raise Lost(f'{part} has no option "{value}"')
    errand.touched(part)


def _goes_on(errand: Errand, phrase: str, typed: str) -> bool:
    """Whether the plan's next step itself picks from the suggestions."""
    return letters_of(typed) in letters_of(phrase) or errand.picker.serves(phrase, "entry")


def _add_text(errand: Errand, part: Part, value: str) -> None:
    """Text goes after what is there. An empty line of text is taken for a field of tags."""
    if part.value or part.text:
        errand.do("click", part)
        errand.do("press", key="ctrl+end")
        errand.do("type", text=" " * bool(part.value or part.text) + errand.placeholders.get(value, value))
        return
    errand.do("fill", part, text=value)
    has_tags = (
        serving(errand, neighbours(errand.now(part)), "remove", "close")
        or any(box.tag == "listbox" for box in errand.now(part).lineage())
        or "enter" in words_of(f"{part.hint} {_shown_beside(errand.now(part))[:100]}")
        or any(errand.picker.serves(name.partition(" ")[0], "add") for name in part.names[:2])
    )
    is_taken = _take_suggestion(errand, part, value)
    errand.unsent = _adder_of(errand, now) if (now := errand.now(part)).value or now.text else None
    if is_taken or part.tag != "input":
        return
    beside = [each for each in neighbours(errand.now(part)) if each.kind in VALUED or each.index > part.index]
    adders = serving(errand, beside[:2], "add") if beside[0].key == part.key else []
    goes_on = errand.following.verb in ("press", "submit") or (
        errand.following.verb == "click" and errand.picker.serves(errand.following.arguments[0], "add")
    )
    if goes_on or not (adders or has_tags or _stands_alone(errand, part)):
        return
    errand.unsent = None
    if adders:
        errand.do("click", adders[0])
    else:
        errand.do("press", key="enter")


def _adder_of(errand: Errand, field: Part) -> Part | None:
    """The button of its form that is named after what is added, as Comment or Add comment is."""
    thing = errand.intent.arguments[0]
    form = next((box for box in field.lineage() if box.tag == "form"), field)
    for button in (part for part in form.controls if part.kind == "button" and part.index > field.index):
        rest = " ".join(words_not_in(button.name, thing))
        if not words_not_in(thing, button.name) and (not rest or errand.picker.serves(rest, "finish")):
            return button
    return None


def _stands_alone(errand: Errand, field: Part) -> bool:
    """With no button to send it, as the line above a to-do list, so that only Enter can."""
    others = [part for part in errand.within_reach("field") if part.key != field.key and not part.row]
    return not others and not form_button(errand, errand.now(field))
