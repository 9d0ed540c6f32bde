"""Notices that the page has refused a step, where no failed request tells of it."""

from rci_agent.agent.stepwise.errand import Errand
from rci_agent.models.stepwise.spelling import words_not_in
from rci_agent.runtime.outline import Outline, Part

MOST_NEW_TEXTS = 8  # with more, the page has moved on, and its words are not about the form


def complaint_after(errand: Errand, before: Outline, steps: int) -> str:
    """What the page has objected since so many steps, if they pressed a button or led to another page."""
    button, is_reloaded = errand.last, errand.page.root.key != before.root.key
    if (
        not button
        or errand.steps == steps
        or not (button.kind == "button" or _has_acted(errand, is_reloaded))
    ):
        return ""
    old = {part.text for part in before.parts if part.kind == "text"} if is_reloaded else set()
    texts = [part for part in errand.since(steps) if part.kind == "text" and part.text not in old]
    is_still_there = errand.page.again(button) or any(
        part.name == button.name for part in errand.within_reach("button") if is_reloaded
    )
    was_sending = errand.serves(button, "submit", "confirm", "finish", "next page")
    is_left_over = is_still_there and was_sending and len(texts) <= MOST_NEW_TEXTS
    for text in texts:
        is_pointed = is_left_over or (_stands_out(text, is_reloaded) and not text.row)
        if is_pointed and " " in text.text and errand.picker.serves(text.text, "complaint"):
            return f'the page says "{text.text}"'
    if is_reloaded and errand.page.title != before.title:
        title = errand.page.title.rpartition(": ")[2]
        unsaid = words_not_in(title, " ".join(errand.intent.scopes))  # a record may be named for a fault
        if errand.picker.serves(" ".join(unsaid), "complaint"):
            return f'the page says "{title}"'
    for field in errand.within_reach() if errand.page.again(button) else ():
        if field.has("invalid") and (was := before.again(field)) and (was_sending or not was.has("invalid")):
            return f"the page marks {field} as invalid"
    return ""


def _has_acted(errand: Errand, is_reloaded: bool) -> bool:
    """A page that was only opened may be about errors."""
    return is_reloaded and ("through" in errand.intent.flags or errand.intent.verb in ("search", "press"))


def _stands_out(text: Part, is_reloaded: bool) -> bool:
    kinds = ("alert", "heading") if is_reloaded else ("alert",)
    return any(box.kind in kinds or (box.has("red") and is_reloaded) for box in text.lineage())
