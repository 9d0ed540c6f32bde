"""Plan from the goal, critique on the page's evidence, ground one step at a time, and end."""

from collections.abc import Callable
from contextlib import suppress

from rci_agent.agent.stepwise.errand import Absent, Errand, Lost
from rci_agent.agent.stepwise.intents import DOERS
from rci_agent.agent.stepwise.planning import agreed, plan
from rci_agent.agent.stepwise.seeking import dismiss
from rci_agent.errors import ActionError
from rci_agent.instructions.parser import Instruction
from rci_agent.instructions.placeholders import fill_text
from rci_agent.instructions.plans import Intent
from rci_agent.models.stepwise.shipped import StepwiseModels
from rci_agent.models.stepwise.spelling import words_not_in
from rci_agent.runtime.operator import Operator

NEEDS_JUDGEMENT = "the built-in model follows only explicit instructions, so name a larger one with --model"
REASONING_CALLS = 14
REASONING_VIEW = 2_500  # characters: the reasoner loses its place on a longer page


def stepwise(operator: Operator, models: StepwiseModels, reason: Callable[[], None]) -> None:
    """`reason` is the conversation with the reasoner, which is trusted only with exercises."""
    errand = Errand(operator, models.picker)
    try:
        steps = plan(errand, models.reader)
        if hard := next((step for step in steps if step.verb == "solve"), None):
            raise Lost(f'"{hard.arguments[0]}" calls for judgement: {NEEDS_JUDGEMENT}')
        _carry_out(errand, agreed(errand, models.reader, steps))
    except (Lost, ActionError) as lost:
        if operator.is_exercise and len(operator.observation.text) < REASONING_VIEW:
            budget = operator.run.budget
            budget.max_calls = min(budget.max_calls, budget.spent.model_calls + REASONING_CALLS)
            operator.run.record("notice", text="This is more than plain steps, so the reasoner takes over.")
            reason()
        operator.act(Instruction("fail", text=str(lost)), "model")


def _carry_out(errand: Errand, steps: list[Intent]) -> None:
    operator = errand.operator
    if operator.current().text != errand.view:  # the person may have taken a while over the plan
        errand.look()
    errand.placeholders = {fill_text(span, operator.variables): span for step in steps for span in step.spans}
    errand.ahead = [
        step.with_spans(lambda span: fill_text(span, operator.variables))
        for step in steps
        if step.verb != "refrain"
    ]
    _skip_what_a_script_did(errand)
    total = len(errand.ahead)
    while errand.ahead:
        errand.before, errand.intent = errand.intent, errand.ahead.pop(0)
        try:
            _do(errand, errand.intent)
        except Lost as lost:
            raise Lost(f"step {total - len(errand.ahead)} of {total}, `{errand.intent}`: {lost}") from lost
    _end(errand, may_send=all(step.verb != "refrain" for step in steps))


def _skip_what_a_script_did(errand: Errand) -> None:
    """After a script has stopped halfway, a button that it pressed is not pressed again."""
    pressed = [
        step["instruction"]
        for step in errand.operator.history
        if step["ok"] and step["instruction"].startswith("click")
    ]
    done = 0
    for index, intent in enumerate(errand.ahead, 1):
        if (
            intent.verb in ("click", "open", "submit")
            and pressed
            and (intent.verb == "submit" or not words_not_in(intent.arguments[0], pressed[0]))
        ):
            done, pressed = index, pressed[1:]
    del errand.ahead[:done]


def _do(errand: Errand, intent: Intent) -> None:
    if intent.verb not in DOERS:
        raise Lost(NEEDS_JUDGEMENT)
    invalid, steps = {part.key for part in errand.page.parts if part.has("invalid")}, errand.steps
    try:
        DOERS[intent.verb](errand, intent)
    except Absent:
        if "maybe" not in intent.flags:
            raise
    except Lost:
        # A dialog that came by itself may have got in the way.
        intruders = [
            each for each in errand.page.dialogs if errand.born(each) > steps and each.key not in errand.used
        ]
        if intent.verb not in ("set", "type") or not intruders:
            raise
        dismiss(errand, intruders[-1])
        DOERS[intent.verb](errand, intent)
    if errand.last and errand.last.kind == "button" and errand.steps > steps:
        _require_acceptance(errand, invalid, steps)


def _require_acceptance(errand: Errand, invalid: set[str], steps: int) -> None:
    """A page may refuse a form by itself, with no request to tell of it."""
    assert errand.last
    is_sending = errand.serves(errand.last, "submit", "confirm", "finish", "next page")
    marked = [
        p
        for p in errand.page.parts
        if p.has("invalid")
        and not p.has("covered")
        and (is_sending or (p.key not in invalid and not errand.born(p) > steps))
    ]
    said = [
        p
        for p in errand.since(steps)
        if p.kind == "text" and len(p.text.split()) > 1 and errand.picker.serves(p.text, "complaint")
    ]
    is_alert = any(outer.kind == "alert" for part in said for outer in part.lineage())
    stayed = errand.page.again(errand.last) is not None
    if (marked and stayed) or (said and (is_alert or (is_sending and stayed and len(errand.since(steps)) < 25))):
        raise Lost(f'the page says "{said[0].text}"' if said else f"the page marks {marked[0]} as invalid")


def _end(errand: Errand, *, may_send: bool) -> None:
    operator = errand.operator
    if errand.page.root.tag == "browser":
        errand.do("click", errand.page.root.controls[0])
    done = Instruction("done", text="\n".join(errand.answers) or None)
    report = operator.act(done, "model").report
    # The check has missed. If the plan ended on a field, the form may still want sending.
    if may_send and errand.last and errand.last.kind not in ("button", "link"):
        errand.intent = Intent("submit")
        with suppress(Absent):
            _do(errand, errand.intent)
            report = operator.act(done, "model").report
    raise Lost(f"every step was taken, but {report}")
