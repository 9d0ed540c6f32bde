"""The verbs that press keys, wait, scroll, upload and go somewhere."""

import re
import time
from dataclasses import replace

from rci_agent.agent.stepwise.amounts import seconds_in
from rci_agent.agent.stepwise.errand import Absent, Errand, Lost
from rci_agent.agent.stepwise.finding import Sought
from rci_agent.agent.stepwise.seeking import seek
from rci_agent.agent.stepwise.verbs.clicks import click
from rci_agent.errors import NO_KEY
from rci_agent.instructions.plans import Intent

LONGEST_WAIT_S, MOST_SCROLLS = 120, 15


def press(errand: Errand, intent: Intent) -> None:
    *held, last = re.split(r"\s*[+-]\s*(?=.)", intent.arguments[0].lower())
    last = re.sub(r"arrow| |bar$", "", last)
    if intent.scopes:
        errand.do("click", seek(errand, Sought(intent.scopes[0], "value")))
    key = "+".join([*held, "delete" if last == "del" else last])
    step = errand.attempt(
        "press", key=key, number=round(errand.number("times")) if intent.said("times") else None
    )
    if not step and NO_KEY not in step.report:
        raise Lost(step.report)
    if not step:  # one presses buttons too
        click(errand, replace(intent, verb="click"))


def wait(errand: Errand, intent: Intent) -> None:
    if intent.arguments:
        errand.do("wait gone" if "gone" in intent.flags else "wait", text=intent.arguments[0])
    elif not intent.said("by"):
        errand.do("wait")
    elif (seconds := seconds_in(intent.said("by"))) is not None and seconds <= LONGEST_WAIT_S:
        time.sleep(seconds)
        errand.look()
    else:
        raise Lost(f"a wait lasts from 0 to {LONGEST_WAIT_S} seconds")


def scroll(errand: Errand, intent: Intent) -> None:
    goal, serves = intent.said("to"), errand.picker.serves
    if goal and not serves(goal, "start") and not serves(goal, "end"):
        errand.do("find", text=goal)
        return
    box = next(
        (part for part in errand.page.parts if part.has("scroll") and part.ref and intent.scopes), None
    )
    verb = "scroll up" if serves(goal, "start") or "up" in intent.said("by").lower() else "scroll down"
    for _ in range(MOST_SCROLLS if goal else round(errand.number("times"))):
        if not errand.attempt(verb, box).changed:
            break


def highlight(errand: Errand, intent: Intent) -> None:
    words = intent.arguments[0]
    texts = [p for p in errand.page.parts if p.kind == "text" and not p.has("covered") and words in p.text]
    if not texts or intent.said("which"):
        raise Absent(f'the page does not say "{words}"')
    errand.do(
        "highlight", next((part for part in texts[0].lineage() if part.is_control), texts[0]), text=words
    )


def upload(errand: Errand, intent: Intent) -> None:
    fields = errand.within_reach("file")
    label = intent.said("to") or "".join(intent.scopes[:1]) or "upload"
    field = fields[0] if len(fields) == 1 and not intent.scopes else seek(errand, Sought(label, "click"))
    errand.do("upload", field, text=intent.arguments[0])


def navigate(errand: Errand, intent: Intent) -> None:
    if intent.verb == "forward":
        raise Lost("there is no instruction that goes forward")
    if intent.verb == "back":
        errand.do("back")
    else:
        errand.do("goto", text="".join(intent.arguments) or errand.page.address)
