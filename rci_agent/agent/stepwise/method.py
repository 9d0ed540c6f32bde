"""Plan from the goal, critique on the page's evidence, ground one step at a time, and end."""

from contextlib import suppress

from rci_agent.agent.stepwise.amending import give_up_old
from rci_agent.agent.stepwise.complaints import complaint_after
from rci_agent.agent.stepwise.errand import Absent, Errand, Lost
from rci_agent.agent.stepwise.planning import Planning
from rci_agent.agent.stepwise.pressing import push, submit
from rci_agent.agent.stepwise.purposes import serving
from rci_agent.agent.stepwise.reasoning import Converse, can_take_over, solve_aside, take_over
from rci_agent.agent.stepwise.splitting import as_the_page_has_it
from rci_agent.agent.stepwise.verbs import DOERS
from rci_agent.errors import ActionError
from rci_agent.instructions.parser import Instruction
from rci_agent.instructions.placeholders import fill_text
from rci_agent.instructions.plans import Intent
from rci_agent.models.stepwise.shipped import StepwiseModels
from rci_agent.models.stepwise.spelling import words_not_in
from rci_agent.runtime.operator import Operator
from rci_agent.runtime.outline import Outline


def stepwise(operator: Operator, page: Outline, models: StepwiseModels, converse: Converse) -> None:
    errand = Errand(operator, models.picker, page)
    try:
        planning = Planning(
            errand, models.reader, may_solve=operator.is_exercise and not can_take_over(operator)
        )
        planning.agree()
        if operator.current().text != errand.view:  # the person may have taken a while over the plan
            errand.look()
        _carry_out(errand, planning, converse)
        _end(errand)
    except (Lost, ActionError) as lost:
        if can_take_over(operator):
            take_over(operator, converse)
        operator.act(Instruction("fail", text=str(lost)), "model")


def _carry_out(errand: Errand, planning: Planning, converse: Converse) -> None:
    variables, errand.may_send = errand.operator.variables, planning.may_send
    done = _done_by_a_script(errand, planning.steps)
    while done < len(planning.steps):
        spans = (span for step in planning.steps for span in step.spans)
        errand.placeholders = {fill_text(span, variables): span for span in spans}
        intent, *errand.ahead = (
            s.with_spans(lambda span: fill_text(span, variables)) for s in planning.steps[done:]
        )
        try:
            if intent.verb == "solve":
                solve_aside(errand, intent, converse)
            else:
                for each in as_the_page_has_it(errand, intent):
                    _do(errand, each)
        except Lost as lost:
            if isinstance(lost, Absent) and planning.revise(done, str(lost)):
                continue
            raise Lost(f"step {done + 1} of {len(planning.steps)}, `{intent}`: {lost}") from lost
        done += 1


def _done_by_a_script(errand: Errand, steps: list[Intent]) -> int:
    """After a script has stopped halfway, a button that it pressed is not pressed again."""
    taken = (step["instruction"] for step in errand.operator.history if step["ok"])
    pressed, done = [line for line in taken if line.startswith("click")], 0
    for number, step in enumerate(steps, 1):
        words = fill_text(" ".join([*step.arguments[:1], *step.scopes]), errand.operator.variables)
        match = next((line for line in pressed if not words_not_in(words, line)), None)
        if match and step.verb in ("click", "open", "submit"):
            if any(earlier.verb == "click" for earlier in steps[done : number - 1]):
                raise Lost(f"the script has already done `{step}`, but not all that comes before it")
            done = number
            pressed.remove(match)
    if done == len(steps) and "through" in steps[-1].flags and not errand.operator.history[-1]["ok"]:
        raise Lost(f"the script stopped in the middle of `{steps[-1]}`")
    return done


def _do(errand: Errand, intent: Intent) -> None:
    errand.intent, before, steps = intent, errand.page, errand.steps
    if intent.verb in ("click", "submit", "press", "close"):
        errand.has_opened_a_form, errand.unsent = False, None
    elif errand.unsent and intent.verb == "add" and intent.arguments[:1] == errand.before.arguments[:1]:
        _send_pending(errand)
    try:
        DOERS[intent.verb](errand, intent)
    except Absent:
        if "maybe" not in intent.flags:
            raise
    except Lost:
        # A pop-up that came by itself may have got in the way.
        ways_out = serving(errand, errand.since(steps), "cancel", "close")
        if intent.verb not in ("set", "type") or not ways_out:
            raise
        errand.do("click", ways_out[0])
        DOERS[intent.verb](errand, intent)
    give_up_old(errand)
    errand.before = intent
    if complaint := complaint_after(errand, before, steps):
        raise Lost(complaint)


def _close_the_list(errand: Errand) -> None:
    """One that the last choice has left open may save only when it closes."""
    last, step = errand.last_here, errand.before
    if not last or step.verb in ("open", "hover", "focus"):
        return
    if step.verb == "click" and last.kind == "list" and not step.said("to"):  # it was only opened
        return
    for held in (box for box in last.lineage() if box.kind == "list"):
        if errand.now(held).has("expanded"):
            errand.attempt("press", key="escape")
        if errand.now(held).has("expanded"):
            errand.attempt("click", errand.now(held))


def _send_pending(errand: Errand) -> None:
    """What "add" has only typed, or the record's form that a search has opened."""
    before, steps, unsent = errand.page, errand.steps, errand.unsent
    errand.unsent = None
    if errand.may_send and unsent:
        push(errand, errand.now(unsent))
    elif errand.may_send and errand.has_opened_a_form and errand.last_here:
        with suppress(Absent):  # it saves by itself
            submit(errand, errand.intent)
    if complaint := complaint_after(errand, before, steps):
        raise Lost(complaint)


def _end(errand: Errand) -> None:
    """Returns only by raising: the operator stops the episode, unless its check finds that work is left."""
    if errand.page.root.tag == "browser":
        errand.do("click", errand.page.root.controls[0])
    _close_the_list(errand)
    _send_pending(errand)
    done = Instruction("done", text="\n".join(errand.answers) or None)
    report = errand.operator.act(done, "model").report
    # The plan has ended on a field, so the form may still want sending.
    if errand.may_send and errand.last and errand.last.kind not in ("button", "link"):
        with suppress(Absent):
            _do(errand, Intent("submit"))
            report = errand.operator.act(done, "model").report
    raise Lost(f"every step was taken, but {report}")
