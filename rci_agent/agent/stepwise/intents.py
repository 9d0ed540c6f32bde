"""What each verb of a plan does on the page."""

import re
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from rci_agent.agent.stepwise import tables
from rci_agent.agent.stepwise.aliases import TOGGLES, VALUED
from rci_agent.agent.stepwise.amounts import count_in, day_in, number_in, place_in, seconds_in
from rci_agent.agent.stepwise.calendars import calendar_on, pick_day
from rci_agent.agent.stepwise.entering import enter, is_on, nudge, set_among_choices, switch
from rci_agent.agent.stepwise.errand import Absent, Errand, Lost, target_of
from rci_agent.agent.stepwise.finding import (
    SURE,
    Fit,
    Sought,
    candidates,
    fits_among,
    is_closed,
    note_choice,
    one_of,
    option_like,
    places_of,
)
from rci_agent.agent.stepwise.seeking import dismiss, seek, seek_all, serving, unfold
from rci_agent.instructions.plans import Intent
from rci_agent.models.stepwise.picker import Alias, Need
from rci_agent.models.stepwise.spelling import letters_of
from rci_agent.runtime.outline import Part

LONGEST_WAIT_S = 120
DRAG_PIXELS = 40
_WAYS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}


def _sought(intent: Intent, need: Need) -> Sought:
    return Sought(intent.arguments[0], need, intent.scopes, intent.kind)


def _targets(errand: Errand, intent: Intent, sought: Sought, *, explores: bool = True) -> list[Part]:
    """One, unless the step says "all" or how many."""
    which, count = intent.said("which"), count_in(intent.said("count"))
    if not which and not count:
        return [seek(errand, sought, explores=explores)]
    is_all = errand.picker.serves(which, "all")
    at = place_in(which)
    if at is None and not is_all and which:
        at = (
            number - 1
            if (number := count_in(which))
            else 0
            if errand.picker.serves(which, "start")
            else -1
            if errand.picker.serves(which, "end")
            else None
        )
        if at is None:
            return [seek(errand, replace(sought, scopes=(which, *sought.scopes)))]
    if at is not None and errand.picker.serves(sought.phrase, "entry"):
        return [tables.entry_at(errand, at, sought.scopes)]
    fits = seek_all(errand, sought, explores=explores)
    if is_all and sought.need == "value":  # "both password fields" are not both spelt just so
        fits = fits_among(
            errand,
            sought.phrase,
            "value",
            [
                p
                for p in fits[0].part.shared_with(errand.page.root).controls
                if p.type == fits[0].part.type and p.kind == fits[0].part.kind
            ],
        )
        fits = _nearest_pair(errand, fits) if letters_of(which) == "both" else fits
    parts = [fit.part for fit in fits]
    if (at is not None and not -len(parts) <= at < len(parts)) or (count or 0) > len(parts):
        raise Lost(f'only {len(parts)} of "{sought.phrase}" are on the page')
    parts = parts[:count] if at is None else [parts[at]]
    note_choice(errand, sought, fits, parts[0])
    return parts


def _nearest_pair(errand: Errand, fits: list[Fit]) -> list[Fit]:
    unused = [fit for fit in fits if fit.part.key not in errand.used]
    pairs = [list(pair) for pair in zip(unused, unused[1:], strict=False)]
    return max(
        pairs, key=lambda pair: len(list(pair[0].part.shared_with(pair[1].part).lineage())), default=fits
    )


def set_value(errand: Errand, intent: Intent) -> None:
    sought, value = _sought(intent, "value"), intent.arguments[1]
    for explores in (False, True):
        try:
            for part in _targets(errand, intent, sought, explores=explores):
                enter(errand, errand.now(part), value, adds=intent.verb == "add")
            return
        except Absent as absent:
            reason = absent
        with suppress(Absent):
            set_among_choices(errand, sought, value, explores=explores)
            return
        with suppress(Absent):
            if not explores and _set_by_value(errand, sought, value):
                return
    raise reason


def _set_by_value(errand: Errand, label: Sought, value: str) -> bool:
    """The label names no control. The value may still be an option of just one list, or a day in view."""
    lists = [
        p
        for p in errand.page.root.controls
        if value.casefold() in map(str.casefold, p.options) and not p.has("covered")
    ]
    if len(lists) == 1 and not label.scopes:
        enter(errand, lists[0], value)
    elif day_in(value, year=2000) and calendar_on(errand):
        pick_day(errand, value)
    else:
        return False
    return True


def type_value(errand: Errand, intent: Intent) -> None:
    field = _free_field(errand, intent)
    if field is None:
        errand.do("dialog accept" if errand.page.root.type == "prompt" else "type", text=intent.arguments[0])
    else:
        enter(errand, field, intent.arguments[0])


def _free_field(errand: Errand, intent: Intent) -> Part | None:
    """For a value whose field is not named: the one that was just reached, or the next that nothing else wants."""
    last = errand.last and errand.page.again(errand.last)
    if (
        last
        and last.kind in ("field", "combobox")
        and last.has("focused")
        and errand.before.verb in ("click", "focus", "clear")
    ):
        return last

    def free() -> list[Part]:
        fields = [
            p
            for p in errand.page.root.controls
            if p.kind in ("field", "combobox") and not p.has("covered", "disabled", "readonly")
        ]
        return [field for field in fields if field.key not in errand.used]

    if intent.scopes:
        with suppress(Absent):
            return seek(errand, Sought(intent.scopes[0], "value", intent.scopes[1:]), explores=False)
        return seek(errand, Sought("text field", "value", intent.scopes))
    if not errand.await_that(free, 1):
        return None
    named = (_sought(later, "value") for later in errand.ahead if later.verb == "set")
    claimed = {fit.part for sought in named for fit in candidates(errand, sought) if fit.odds > SURE}
    fields = [field for field in free() if field not in claimed] or free()
    for test in (
        errand.is_fresh,
        lambda p: not p.value and not p.has("filled"),
        lambda p: p.has("focused") and p.key not in errand.used,
        lambda p: p.type not in ("search", "password", "date", "time", "number"),
    ):
        fields = list(filter(test, fields)) or fields
    sought = Sought(intent.arguments[0], "value")
    return one_of(errand, sought, [Fit(field, 0, Alias("field", "kind", "field")) for field in fields])


def complete(errand: Errand, intent: Intent) -> None:
    start, end, steps = intent.arguments[0], intent.said("to"), errand.steps
    errand.do("fill", field := _free_field(errand, intent), text=start)

    def suggestions() -> list[Part]:
        offered = (part for part in errand.since(steps) if part.is_control)
        return [
            p
            for p in offered
            if p.text.casefold().startswith(start.casefold()) and p.text.casefold().endswith(end.casefold())
        ]

    if not errand.await_that(suggestions, 3):
        raise Lost(f'nothing that is suggested starts with "{start}"')
    errand.do("click", suggestions()[0])
    errand.last = field


def choose(errand: Errand, intent: Intent) -> None:
    value, sought = intent.arguments[0], _sought(intent, "like" if "like" in intent.flags else "choice")
    if sought.need == "like":
        boxes = [
            part
            for part in errand.aliases.suited("like")
            if part.kind in TOGGLES and part.key not in errand.used
        ]
        odds = {
            box: max(
                errand.picker.scores(value, "like", list(errand.aliases.of(box, value, "like"))).values(),
                default=-99,
            )
            for box in boxes
        }
        if max(odds.values(), default=-99) < -SURE:
            raise Absent(f'nothing on the page is like "{value}"')
        switch(errand, max(odds, key=odds.__getitem__), True)
        return
    fits = [fit for fit in candidates(errand, sought) if not fit.part.has("covered")]
    is_exact = any(letters_of(fit.alias.text) == letters_of(value) for fit in fits)
    if not is_exact and not intent.said("which"):
        lists = [p for p in errand.page.root.controls if p.options and not p.has("covered", "disabled")]
        lists = [p for p in lists if value in p.options] or [
            p for p in lists if option_like(errand, value, p.options)
        ]
        if lists and (not fits or value in lists[0].options):
            enter(
                errand,
                one_of(errand, sought, [Fit(p, 0, Alias(value, "kind", "list")) for p in lists]),
                value,
            )
            return
        if day_in(value, year=2000) and calendar_on(errand):
            pick_day(errand, value)
            return
        if not fits and intent.scopes:
            with suppress(Absent):
                enter(
                    errand,
                    seek(errand, Sought(intent.scopes[0], "value", intent.scopes[1:]), explores=False),
                    value,
                )
                return
    for part in _targets(errand, intent, sought):
        if part.kind in ("button", "link", "shape") or part.has("popup"):
            _press(errand, part) if not part.has("checked") else errand.touched(part)
        else:
            switch(errand, errand.now(part), True)


def tick(errand: Errand, intent: Intent) -> None:
    sought = _sought(intent, "toggle")
    if errand.picker.serves(intent.said("which"), "all") and errand.picker.serves(sought.phrase, "entry"):
        sought = replace(sought, phrase="checkbox")
    # A button's own words may hold the verb, as in "Enable alerts". Then it is only clicked.
    for part in _targets(errand, intent, sought):
        part = errand.now(part)
        if intent.verb == "untick" and part.kind not in TOGGLES and not is_on(part):
            _remove(errand, part) if _remover(errand, part) else errand.touched(
                part
            ) if part.kind != "button" or part.has("toggles") else _refuse_off(part)
        else:
            switch(errand, part, not is_on(part) if intent.verb == "toggle" else intent.verb == "tick")


def _refuse_off(part: Part) -> None:
    raise Lost(f"{part} does not say whether it is on")


def _remover(errand: Errand, words: Part) -> Part | None:
    """The cross on a tag, a chip, a banner or a dialog."""
    for box in words.lineage():
        others = [
            part
            for part in box.controls
            if part is not words and not part.holds(words) and part.kind not in VALUED
        ]
        if others:
            nameless = [part for part in others if not part.names and len(others) == 1]
            found = serving(errand, others, "close", "remove", "cancel") + nameless
            is_own = len(others) < 4 or box.kind == "dialog"
            return (
                found[0] if found and is_own and len({part.name for part in others}) == len(others) else None
            )
    return None


def _remove(errand: Errand, words: Part) -> None:
    if not (cross := _remover(errand, words)):
        raise Absent(f"{words} has nothing that removes it")
    errand.do("click", cross)


def _remove_named(errand: Errand, name: str) -> None:
    places = [
        place for place in places_of(errand, name) if not place.has("covered") and _remover(errand, place)
    ]
    if len({_remover(errand, place) for place in places}) != 1:
        raise Absent(f'nothing on the page removes "{name}"')
    _remove(errand, places[0])


def clear(errand: Errand, intent: Intent) -> None:
    try:
        parts = _targets(errand, intent, _sought(intent, "value"), explores=False)
    except Absent:
        with suppress(Absent):
            _remove_named(errand, intent.arguments[0])
            return
        parts = _targets(errand, intent, _sought(intent, "value"))
    for part in parts:
        if part.kind in TOGGLES:
            switch(errand, part, False)
        elif part.kind == "field" or (part.value and part.kind == "combobox"):
            errand.do("fill", part, text="")
        else:
            errand.do("hover", part)
            _remove(errand, errand.now(part))


def _press(errand: Errand, part: Part, verb: str = "click") -> None:
    if part.has("disabled"):
        errand.await_that(lambda: not errand.now(part).has("disabled"), 1.5)
    if part.kind == "tab" and part.has("selected") and not errand.operator.is_exercise:
        errand.touched(part)
    elif not part.is_control and not part.row and verb == "click" and not _answers_a_click(errand, part):
        raise Absent(f'"{part.text[:60]}" is only text, and a click on it does nothing')
    elif part.is_control or verb != "click" or part.row:
        errand.do(verb, errand.now(part))
    errand.entered.append(part.name)


def _answers_a_click(errand: Errand, text: Part) -> bool:
    return errand.do("click", text).changed


def click(errand: Errand, intent: Intent) -> None:
    phrase, serves = intent.arguments[0], errand.picker.serves
    sought = _sought(intent, "click")
    if intent.verb == "click" and not candidates(errand, sought):
        with suppress(Absent):
            if intent.scopes and (serves(phrase, "remove") or serves(phrase, "close")):
                return _remove_named(errand, intent.scopes[0])
        with suppress(Absent):
            if intent.said("to") and serves(phrase, "rename"):
                return _rename(errand, intent)
        if stand_in := _stand_in(errand, phrase):
            note_choice(errand, sought, [], stand_in)
            return _press(errand, stand_in)
    for _ in range(count_in(intent.said("times")) or 1):
        for part in _targets(errand, intent, sought):
            steps = errand.steps
            if part.kind == "menuitem" and part.has("popup") and intent.verb == "click":
                unfold(errand, part)
            else:
                _press(errand, part, "click" if intent.verb == "focus" else intent.verb)
    if intent.verb == "click":
        _carry_through(errand, intent, steps)
    return None


def _stand_in(errand: Errand, phrase: str) -> Part | None:
    """Only the page can tell that "confirm" is its dialog's Delete, or that "log in" is its form's OK."""
    serves = errand.picker.serves
    if errand.page.dialogs and serves(phrase, "confirm"):
        return _main_button(errand, errand.page.dialogs[-1].controls)
    if errand.page.dialogs and (serves(phrase, "close") or serves(phrase, "cancel")):
        return next(iter(serving(errand, errand.page.dialogs[-1].controls, "close", "cancel")), None)
    last = errand.last and errand.page.again(errand.last)
    if last and last.kind in (*VALUED, *TOGGLES) and serves(phrase, "finish"):
        button = _form_button(errand, last)
        is_open = serves(phrase, "submit") or serves(phrase, "confirm")
        return button if button and (is_open or errand.serves(button, "submit", "confirm")) else None
    return None


def _main_button(errand: Errand, controls: list[Part]) -> Part | None:
    buttons = [
        p
        for p in controls
        if p.kind in ("button", "item") and p.names and not p.has("covered", "popup", "collapsed", "expanded")
    ]
    buttons = [part for part in buttons if not errand.serves(part, "close", "cancel")]
    if len(buttons) > 1:
        finishing = serving(errand, buttons, "submit", "confirm") or serving(errand, buttons, "finish")
        buttons = (
            finishing
            if len({part.name for part in finishing}) == 1
            else [p for p in finishing if p.type == "submit"]
        )
    return buttons[0] if len({part.name for part in buttons}) == 1 else None


def _form_button(errand: Errand, field: Part) -> Part | None:
    for box in field.lineage():
        if buttons := serving(errand, box.controls, "submit", "confirm", "finish"):
            return _main_button(
                errand,
                [part for part in buttons if part.index > field.index][:1]
                if errand.operator.is_exercise and buttons[-1].index > field.index
                else buttons,
            )
        if box.kind == "dialog":
            return _main_button(errand, box.controls)
    return None


def _rename(errand: Errand, intent: Intent) -> None:
    for phrase in (*(f"{scope} name" for scope in intent.scopes[:1]), "name", "title"):
        fits = candidates(errand, sought := Sought(phrase, "value"))
        is_its_own = not intent.scopes or not any(place.row for place in places_of(errand, intent.scopes[0]))
        if len(fits) == 1 and is_its_own and not fits[0].part.has("covered"):
            return enter(errand, one_of(errand, sought, fits), intent.said("to"))
    raise Absent("no field holds a name")


def _carry_through(errand: Errand, intent: Intent, steps: int) -> None:
    """ "Rename A to B" goes on to give B, and "delete A" to confirm, unless the plan does so itself."""
    if value := intent.said("to"):
        errand.await_that(lambda: errand.since(steps), 0.5)
        new = errand.since(steps)
        if fields := [part for part in new if part.kind in VALUED]:
            enter(errand, next((part for part in fields if not part.value), fields[0]), value)
            if not errand.ahead or errand.ahead[0].verb not in ("submit", "click", "press"):
                submit(errand, intent)
        elif errand.page.root.type == "prompt":
            errand.do("dialog accept", text=value)
        elif any(part.kind in ("menuitem", "option") for part in new):
            errand.do("click", seek(errand, Sought(value, "choice")))
    dialog = next((each for each in errand.page.dialogs if errand.born(each) > steps), None)
    if "through" not in intent.flags or not dialog or any(part.kind in VALUED for part in dialog.controls):
        return
    following = errand.ahead[0] if errand.ahead else None
    if following and following.verb in ("close", "submit", "press"):
        return
    if following and following.arguments:
        phrase = following.arguments[0]
        if _stand_in(errand, phrase) or fits_among(errand, phrase, "click", dialog.controls):
            return
    if button := _main_button(errand, dialog.controls):
        errand.do("click", button)


def submit(errand: Errand, intent: Intent) -> None:
    last = errand.last and errand.page.again(errand.last)
    region = (
        errand.page.dialogs[-1]
        if errand.page.dialogs and not (last and not last.dialog)
        else errand.page.root
    )
    if button := _form_button(errand, last if last and region.holds(last) else region):
        note_choice(errand, Sought("submit", "click"), [], button)
        _press(errand, button)
    elif last and last.kind == "field" and last.has("focused") and last.type != "textarea":
        errand.do("press", key="enter")
    else:
        _press(errand, seek(errand, Sought("submit", "click")))


def open_part(errand: Errand, intent: Intent) -> None:
    sought = _sought(intent, "open")
    if errand.picker.serves(sought.phrase, "more") and intent.scopes and not candidates(errand, sought):
        sought = replace(sought, phrase="more actions")
    for part in _targets(errand, intent, sought):
        errand.entered.append(sought.phrase)
        if part.has("expanded") and part.kind != "tab":
            errand.touched(part)
        elif part.kind in ("treeitem", "menuitem") and is_closed(part):
            unfold(errand, part)
            errand.touched(part)
        elif part.is_control or not any(outer.kind == "heading" for outer in part.lineage()):
            _press(errand, part)


def close(errand: Errand, intent: Intent) -> None:
    dialog = errand.page.dialogs[-1] if errand.page.dialogs else None
    if intent.arguments:
        fits = [
            fit
            for fit in candidates(errand, _sought(intent, "open"))
            if fit.part.has("expanded", "collapsed") and not fit.part.has("covered")
        ]
        if fits:
            part = one_of(errand, _sought(intent, "open"), fits)
            return errand.touched(part) if part.has("collapsed") else _press(errand, part)
        if not dialog:
            with suppress(Absent):
                return _remove_named(errand, intent.arguments[0])
            crosses = serving(errand, errand.page.root.controls, "close")
            if len(crosses) == 1 and errand.picker.serves(intent.arguments[0], "area"):
                return _press(errand, crosses[0])
            raise Absent(f'nothing on the page closes "{intent.arguments[0]}"')
    before = errand.operator.state()
    dismiss(errand, dialog)
    if not errand.await_that(lambda: errand.operator.state() != before, 1):
        raise Absent("nothing closed")
    return None


def search(errand: Errand, intent: Intent) -> None:
    def is_for_searching(part: Part) -> bool:
        names = (alias.text for alias in errand.aliases.of(part, "", "value") if alias.source != "kind")
        return part.type == "search" or any(errand.picker.serves(name, "search") for name in names)

    fields = [
        p for p in errand.page.root.controls if p.kind in ("field", "combobox") and not p.has("covered")
    ]
    if intent.said("by"):
        return set_value(
            errand,
            Intent(
                "set",
                (intent.said("by"), intent.arguments[0]),
                modifiers=tuple(("in", s) for s in intent.scopes),
            ),
        )
    if not (found := list(filter(is_for_searching, fields)) or fields * (len(fields) == 1)):
        found = [seek(errand, Sought("search", "value", intent.scopes))]
    rows = [part.text for part in errand.page.parts if part.kind == "text"]
    errand.do(
        "fill",
        field := one_of(
            errand, Sought("search", "value"), [Fit(p, 0, Alias("search", "kind", "field")) for p in found]
        ),
        text=intent.arguments[0],
    )
    following = errand.ahead[0] if errand.ahead else Intent("wait")
    if following.verb == "press" or (
        following.verb == "click" and errand.picker.serves(following.arguments[0], "search")
    ):
        return None
    if not errand.await_that(
        lambda: rows != [part.text for part in errand.page.parts if part.kind == "text"], 0.4
    ):
        box = next((outer for outer in errand.now(field).lineage() if len(outer.controls) > 1), field)
        buttons = serving(errand, box.controls, "search") if errand.operator.is_exercise else []
        errand.do("click", buttons[0]) if buttons else errand.do("press", key="enter")
    return None


def filter_by(errand: Errand, intent: Intent) -> None:
    if not intent.said("by"):
        with suppress(Absent):
            return switch(errand, seek(errand, _sought(intent, "choice"), explores=False), True)
        if any(
            intent.arguments[0].casefold() in map(str.casefold, p.options) for p in errand.page.root.controls
        ):
            return choose(errand, intent)
    return search(errand, intent)


def sort(errand: Errand, intent: Intent) -> None:
    try:
        tables.sort(errand, intent.arguments[0], intent.said("by"))
    except Absent:
        set_value(errand, Intent("set", ("sort by", f"{intent.arguments[0]} {intent.said('by')}".strip())))


def change_number(errand: Errand, intent: Intent) -> None:
    if intent.said("to"):
        return set_value(
            errand, replace(intent, verb="set", arguments=(intent.arguments[0], intent.said("to")))
        )
    by = float(number_in(intent.said("by") or intent.said("times")) or 1)
    return nudge(errand, _sought(intent, "value"), by if intent.verb == "raise" else -by)


def drag(errand: Errand, intent: Intent) -> None:
    (part, *_), goal = _targets(errand, intent, _sought(intent, "click")), intent.said("to")
    if part.kind == "slider" and number_in(goal):
        return enter(errand, part, goal)
    if way := next((way for word, way in _WAYS.items() if word in intent.said("by").lower()), None):
        errand.do("drag", part, by=(way[0] * DRAG_PIXELS, way[1] * DRAG_PIXELS))
    elif goal := goal or intent.said("before") or intent.said("after"):
        onto = seek(errand, Sought(goal, "click"), explores=False)
        if not errand.do("drag", part, onto=target_of(onto)).changed:
            raise Lost(f"{part} did not move")
    else:
        raise Lost("the goal does not say where to drag it")
    return None


def press(errand: Errand, intent: Intent) -> None:
    words = re.split(r"\s*[+-]\s*(?=.)", intent.arguments[0].lower())
    last = words[-1].replace("arrow", "").replace(" ", "").removesuffix("bar")
    key = "+".join([*words[:-1], {"del": "delete"}.get(last, last)])
    if intent.scopes:
        errand.do("click", seek(errand, Sought(intent.scopes[0], "value")))
    errand.do("press", key=key, number=count_in(intent.said("times")))


def wait(errand: Errand, intent: Intent) -> None:
    if intent.arguments:
        errand.do("wait gone" if "gone" in intent.flags else "wait", text=intent.arguments[0])
    elif intent.said("by"):
        time.sleep(min(seconds_in(intent.said("by")), LONGEST_WAIT_S))
        errand.look()
    else:
        errand.do("wait")


def scroll(errand: Errand, intent: Intent) -> None:
    goal, serves = intent.said("to"), errand.picker.serves
    if goal and not serves(goal, "start") and not serves(goal, "end"):
        errand.do("find", text=goal)
        return
    boxes = [part for part in errand.page.parts if part.has("scroll") and part.ref]
    box = next(iter(boxes), None) if intent.scopes else None
    verb = "scroll up" if serves(goal, "start") or "up" in intent.said("by").lower() else "scroll down"
    for _ in range(15 if goal else count_in(intent.said("times")) or 1):
        if not errand.attempt(verb, box, repeats=True).changed:
            break


def highlight(errand: Errand, intent: Intent) -> None:
    words = intent.arguments[0]
    texts = [part for part in errand.page.parts if part.kind == "text" and not part.has("covered")]
    if holder := next((part for part in texts if words in part.text and not intent.said("which")), None):
        errand.do("highlight", next((p for p in holder.lineage() if p.is_control), holder), text=words)
    else:
        raise Absent(f'the page does not say "{words}"')


def upload(errand: Errand, intent: Intent) -> None:
    fields = [part for part in errand.page.root.controls if part.kind == "file"]
    label = intent.said("to") or "".join(intent.scopes[:1])
    field = fields[0] if len(fields) == 1 else seek(errand, Sought(label or "upload", "click"))
    errand.do("upload", field, text=intent.arguments[0])


def navigate(errand: Errand, intent: Intent) -> None:
    if intent.verb == "forward":
        raise Lost("there is no instruction that goes forward")
    address = errand.page.address if intent.verb == "reload" else "".join(intent.arguments)
    errand.do("goto", text=address) if address else errand.do("back")


def read(errand: Errand, intent: Intent) -> None:
    errand.answers.append(tables.read(errand, intent.arguments[0], intent.scopes))


DOERS: dict[str, Callable[[Errand, Intent], None]] = {
    **dict.fromkeys(["set", "add"], set_value),
    **dict.fromkeys(["tick", "untick", "toggle"], tick),
    **dict.fromkeys(["click", "doubleclick", "rightclick", "hover", "focus"], click),
    **dict.fromkeys(["raise", "lower"], change_number),
    **dict.fromkeys(["goto", "back", "forward", "reload"], navigate),
    "type": type_value, "complete": complete, "choose": choose, "clear": clear, "open": open_part, "close": close,
    "search": search, "filter": filter_by, "sort": sort, "drag": drag, "press": press, "wait": wait,
    "scroll": scroll, "highlight": highlight, "upload": upload, "submit": submit, "read": read,
}  # fmt: skip
