"""Puts a step into plain words that name its record, for the person who is asked about it."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from rci_agent.browser.chrome.devtools import DocumentGone
from rci_agent.browser.page.elements import Element
from rci_agent.browser.page.reading import Page
from rci_agent.browser.page.tags import short
from rci_agent.browser.policy.sites import site_of
from rci_agent.instructions.arguments import quote
from rci_agent.instructions.parser import Instruction

MOST_VALUES = 4
_PLACES = {"row": "in the row", "card": "in", "dialog": "in the dialog", "page": "on"}
_CLICKS = {"click": "Click", "doubleclick": "Double-click", "rightclick": "Right-click", "hover": "Point at"}


@dataclass(frozen=True)
class Record:
    """The row, card, dialog or page that a control belongs to. `js/records.js` finds it."""

    kind: str = "page"
    words: str = ""
    in_layer: bool = False  # the control is in a menu or a dialog
    holding: str = ""  # the rows that are ticked, or what a dialog's fields hold

    @classmethod
    def around(cls, page: Page, node: Element | None, redact: Callable[[str], str]) -> "Record":
        if node:
            with suppress(DocumentGone):
                found: dict[str, Any] = page.call(node.frame, "recordOf", node.id)
                return cls(
                    found["kind"], redact(found["words"]), found["inLayer"], _holding(found, node, redact)
                )
        return cls(words=redact(page.snapshot.title))

    @property
    def is_item(self) -> bool:
        return self.kind in ("row", "card")

    def __str__(self) -> str:
        return f" {_PLACES[self.kind]} {quoted(self.words)}" * bool(self.words) + self.holding


def _holding(found: dict[str, Any], node: Element, redact: Callable[[str], str]) -> str:
    if count := found.get("tickedCount"):
        rows = [quoted(redact(words)) for words in found["ticked"]] + ["..."] * (count > len(found["ticked"]))
        return f", with {count} {'row' if count == 1 else 'rows'} ticked ({', '.join(rows)})"
    if found["kind"] != "dialog" or node["act"] == "field":
        return ""
    # From the view's elements, in which a password has no value and secrets are hidden.
    around = (
        each for each in node.ancestors() if each["t"] in ("form", "dialog") or "dialog" in each["role"]
    )
    fields = next(around, node).walk()
    values = [quoted(each["value"]) for each in fields if each["act"] == "field" and each["value"]]
    return f", with {', '.join(values[:MOST_VALUES])}" if values else ""


def quoted(words: str) -> str:
    """Secrets must be hidden first, since part of one would not be recognised."""
    return quote(short(" ".join(words.split())))


def name_of(node: Element) -> str:
    if node["act"] in ("field", "list", "file"):
        return node["label"] or node["name"] or node["placeholder"] or node["field"]
    return node.text or node["caption"] or node["label"] or node.icon_name


def called(node: Element | None) -> str:
    if node is None:
        return "the page"
    kind = {"field": "field", "list": "list", "file": "file field"}.get(node["act"], "control")
    return quoted(name) if (name := name_of(node)) else f"an unnamed {kind}"


def in_words(step: Instruction, text: str, node: Element | None, onto: Element | None) -> str:
    """`text` is the step's, with its secrets hidden."""
    what, verb = called(node), step.facts.same_as or step.verb
    if node and not name_of(node) and step.target and step.target.by == "name":
        what = quoted(step.target.value)
    match verb:
        case "click" | "doubleclick" | "rightclick" | "hover":
            return f"{_CLICKS[verb]} {what}"
        case "fill" | "type":
            return f"Type {quoted(text)} into {what}"
        case "select":
            return f"Choose {quoted(text)} in {what}"
        case "press":
            return f"Press {step.key} in {what}"
        case "drag":
            return f"Drag {what}" + (f" to {called(onto)}" if onto else "")
        case "draw":
            return f"Draw on {what}"
        case "upload":
            return f"Upload {quoted(text)} to {what}"
        case "goto":
            return f"Open {quoted(text)}"
        case "back":
            return "Go back"
    return f"{verb.capitalize()} {what}"


def control_key(step: Instruction, node: Element | None, address: str) -> str:
    """The same for a control in every row, and on the page of every record. "" if it cannot be told apart."""
    if node is None or not name_of(node):
        return ""
    path = re.sub(r"\d+", "N", urlsplit(address).path)
    return f"{step.facts.same_as or step.verb} {quote(name_of(node))} on {site_of(address)}{path}"
