"""The verb that reads a value."""

import re
from contextlib import suppress

from rci_agent.agent.stepwise.aliases import cells_of, column_of
from rci_agent.agent.stepwise.errand import Absent, Errand, Lost
from rci_agent.agent.stepwise.finding import Sought, candidates
from rci_agent.agent.stepwise.scopes import parts_within, places_of
from rci_agent.agent.stepwise.seeking import seek, turn_to
from rci_agent.agent.stepwise.verbs.tables import as_titled, title_of
from rci_agent.instructions.plans import Intent
from rci_agent.models.stepwise.spelling import words_not_in
from rci_agent.runtime.outline import Part


def read(errand: Errand, intent: Intent) -> None:
    errand.answers.append(_value_of(errand, intent.arguments[0], intent.scopes))


def _value_of(errand: Errand, label: str, scopes: tuple[str, ...]) -> str:
    """A cell under its column's title, a field's value, or the words that go with a label."""
    if scopes and not places_of(errand, scopes[0]):
        turn_to(errand, scopes)
    # "Search for Dahl and tell me the status" is about the record that was found.
    records = scopes[:1] or errand.before.arguments[:1] * (errand.before.verb in ("search", "filter"))
    rows = [*{place.row for name in records for place in places_of(errand, name) if place.row}]
    if len(rows) == 1 and candidates(errand, title := title_of(as_titled(errand, label))):
        at = column_of(seek(errand, title)) or 0
        return "".join(cell.text for cell in cells_of(rows[0])[at : at + 1])
    with suppress(Absent):
        field = Sought(label, "value", scopes, admits=lambda part: bool(part.value))
        return seek(errand, field, explores=False).value
    texts = [part for part in errand.page.parts if part.kind == "text" and not part.has("covered")]
    counts = [part for part in texts if re.search(rf"(?i)\d {re.escape(label)}\b", part.text)]
    if len(counts := parts_within(errand, scopes, counts)) == 1:  # as in "Showing 12 results"
        return counts[0].text
    text = Sought(label, "click", scopes, admits=lambda part: part.kind == "text")
    return _beside(label, seek(errand, text, explores=False))


def _beside(label: str, words: Part) -> str:
    if value := words.text.partition(": ")[2]:
        return value
    if any(word[0].isdigit() for word in words_not_in(words.text, label)):  # as in "Total 12"
        return words.text
    line = next((box for box in words.lineage() if box.text != words.text), words)
    following = [part for part in line.walk() if part.kind == "text" and part.index > words.index]
    if not following or words.is_in_a_header:
        raise Lost(f'"{label}" is on the page, but no one value stands beside it')
    return following[0].text
