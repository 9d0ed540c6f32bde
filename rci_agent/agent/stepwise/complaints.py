"""Notices a form that the page has refused by itself, with no request to tell of it."""

from rci_agent.agent.stepwise.errand import Errand
from rci_agent.runtime.outline import Outline

MOST_NEW_TEXTS = 8  # with more, the page has moved on, and its words are not about the form


def complaint_after(errand: Errand, before: Outline, steps: int) -> str:
    """What the page has objected since so many steps, if the last of them pressed a button."""
    button = errand.last
    if not button or button.kind != "button" or errand.steps == steps:
        return ""
    texts = [part for part in errand.since(steps) if part.kind == "text"]
    is_left_over = errand.page.again(button) and len(texts) <= MOST_NEW_TEXTS
    was_sending = errand.serves(button, "submit", "confirm", "finish", "next page")
    for text in texts:
        is_pointed = (is_left_over and was_sending) or any(outer.kind == "alert" for outer in text.lineage())
        if is_pointed and " " in text.text and errand.picker.serves(text.text, "complaint"):
            return f'the page says "{text.text}"'
    for field in errand.within_reach() if errand.page.again(button) else ():
        if field.has("invalid") and (old := before.again(field)) and (was_sending or not old.has("invalid")):
            return f"the page marks {field} as invalid"
    return ""
