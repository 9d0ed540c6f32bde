"""The verbs that type without naming a field."""

from contextlib import suppress
from functools import partial

from rci_agent.agent.stepwise.aliases import TYPED, VALUED
from rci_agent.agent.stepwise.amending import amend
from rci_agent.agent.stepwise.entering import enter
from rci_agent.agent.stepwise.errand import Absent, Errand, Lost
from rci_agent.agent.stepwise.finding import Sought, candidates, one_of_kind
from rci_agent.agent.stepwise.fitting import SURE
from rci_agent.agent.stepwise.seeking import seek
from rci_agent.instructions.plans import Intent
from rci_agent.runtime.outline import Part

MOST_TRIED = 6  # fields


def type_value(errand: Errand, intent: Intent) -> None:
    if errand.page.root.type == "prompt":
        errand.do("dialog accept", text=intent.arguments[0])
    elif not amend(errand, field := _free_field(errand, intent), intent.arguments[0]):
        enter(errand, field, intent.arguments[0])


def _free_field(errand: Errand, intent: Intent) -> Part:
    """For a value whose field is not named: the one just reached, or the next that no other step wants."""
    last = errand.last_here
    next_click = [Sought.by(step, "click") for step in errand.ahead[:1] if step.verb == "click"]
    pressed = [fit.part for sought in next_click for fit in candidates(errand, sought)]
    if last and last.kind in TYPED and errand.before.verb in ("click", "focus", "clear", "open", "press"):
        sent = [f for f in errand.within_reach(*TYPED) if any(_are_together(f, button) for button in pressed)]
        # In an exercise, the click on a field may have been a task by itself.
        if last in sent or not sent or not errand.operator.is_exercise:
            return last
    if intent.scopes and not any(map(errand.is_fresh, errand.within_reach(*TYPED))):
        with suppress(Absent):
            named = Sought(intent.scopes[0], "value", intent.scopes[1:], admits=lambda p: p.kind in VALUED)
            return seek(errand, named, explores=False)
        return seek(errand, Sought("text field", "value", intent.scopes))

    def free() -> list[Part]:
        fields = [field for field in errand.within_reach(*TYPED) if not field.has("disabled", "readonly")]
        return [field for field in fields if field.key not in errand.used]

    if not errand.await_that(free, 1):
        raise Absent("no field is there to type in")
    wanted = (Sought.by(later, "value") for later in errand.ahead if later.verb == "set")
    claimed = {fit.part for sought in wanted for fit in candidates(errand, sought) if fit.odds > SURE}
    fields = [field for field in free() if field not in claimed] or free()
    for test in (
        errand.is_fresh,
        lambda field: not field.value and not field.has("filled"),
        lambda field: any(_are_together(field, button) for button in pressed),
        lambda field: field.has("focused"),
        lambda field: field.type in ("", "text", "textarea", "email"),
    ):
        fields = list(filter(test, fields)) or fields
    return one_of_kind(errand, fields)


def _are_together(field: Part, button: Part) -> bool:
    """Whether the button is the first one after the field, in the smallest box that has any."""
    box = next((box for box in field.lineage() if any(p.kind == "button" for p in box.controls)), field)
    return button is next((p for p in box.controls if p.kind == "button" and p.index > field.index), None)


def complete(errand: Errand, intent: Intent) -> None:
    """A field that suggests nothing is emptied again, and the next is tried."""
    start, end = intent.arguments[0].casefold(), intent.said("to").casefold()
    first = _free_field(errand, intent)
    others = [
        f for f in errand.within_reach(*TYPED) if f is not first and f.type in ("", "text") and not f.value
    ]

    def suggestions(steps: int) -> list[Part]:
        offered = {part: part.text.casefold() for part in errand.since(steps) if part.is_control}
        return [part for part, text in offered.items() if text.startswith(start) and text.endswith(end)]

    for field in [first, *others[: MOST_TRIED * errand.operator.is_exercise]]:
        steps = errand.steps
        errand.attempt("fill", errand.now(field), text=intent.arguments[0])
        if offered := errand.await_that(partial(suggestions, steps), 3):
            errand.do("click", offered[0])
            return errand.touched(field)
        errand.attempt("fill", errand.now(field), text=field.value)
    raise Lost(f'nothing that is suggested starts with "{start}"')
