"""The browser's marked nodes as a tree of elements, pruned to what carries meaning."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from rci_agent.browser.page.colours import colour_name
from rci_agent.browser.page.icons import words_of_classes
from rci_agent.browser.page.marks import GUESSED, STATES, WORDED, Mark

Frame = tuple[int, ...]  # the ids of the frame elements that lead to a document
NO_BREAK = "\xa0"
LONGEST_CARD = 300
WIDEST_HANDLE = 600


@dataclass(eq=False)
class Element:
    marks: dict[str, str]
    frame: Frame
    parent: "Element | None"
    children: list["Element | str"] = field(default_factory=list)

    def __getitem__(self, mark: Mark) -> str:
        return self.marks.get(mark, "")

    @property
    def id(self) -> int:
        return int(self["n"] or 0)

    @property
    def key(self) -> tuple[Frame, int]:
        """The same for one element of the page in every reading."""
        return self.frame, self.id

    @cached_property
    def text(self) -> str:
        """The visible words inside it, on one line."""
        return " ".join(self._spaced_text.split())

    @cached_property
    def _spaced_text(self) -> str:
        marks = self.marks
        inner = "".join(
            child if isinstance(child, str) else child._spaced_text
            for child in self.children
            if isinstance(child, str) or child.marks.get("act") not in ("list", "field")
        )
        return f" {inner} " if "block" in marks or "gap" in marks else inner + marks.get("caption", "")

    @property
    def written_text(self) -> str:
        """Its text without what styles add to it, such as an arrow or a star."""
        words = self.text
        for part in self.walk() if self.elements else ():
            if "generated" in part.marks:
                words = words.replace(part.text, "", 1)
        return " ".join(words.split())

    @cached_property
    def holds_controls(self) -> bool:
        return any(child["ref"] or child.holds_controls for child in self.elements)

    @cached_property
    def elements(self) -> list["Element"]:
        return [child for child in self.children if isinstance(child, Element)]

    def adopt(self, content: "Element | str") -> None:
        """Give a frame its document, which is read after the one around it."""
        self.children = [content]
        for node in (self, *self.ancestors()):
            for stale in ("elements", "text", "_spaced_text", "holds_controls"):
                vars(node).pop(stale, None)
            if isinstance(content, Element) and content["partial"]:
                node.marks["partial"] = "1"

    def walk(self) -> Iterator["Element"]:
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            stack += reversed(node.elements)

    def ancestors(self) -> Iterator["Element"]:
        node = self.parent
        while node:
            yield node
            node = node.parent

    @cached_property
    def icon_name(self) -> str:
        """What to call it if it has no words: its label, its picture's file, or its style's name."""
        parts = [node for node in self.walk() if node is self or not node["ref"]][:5]
        for mark in ("spoken", "name", "picture"):
            if name := next((node[mark] for node in parts if node[mark] and "icons" not in node[mark]), ""):
                return name
        swatch = self["paint"] and not colour_name(self["paint"]).startswith("grey #") and len(parts) == 1
        if swatch or self["shape"] or self["t"] in ("input", "select", "textarea", "svg"):
            return ""
        is_button = self["t"] == "button" or self["role"] in (
            "button",
            "checkbox",
            "radio",
            "switch",
            "slider",
        )
        return words_of_classes(
            [node["classes"] for node in parts], of_a_button=is_button and self["t"] != "a"
        )


def read_tree(tree: str, frame: Frame, parent: Element | None, redact: Callable[[str], str]) -> Element:
    covered = {"covered": parent["covered"]} if parent and parent["covered"] else {}

    def words(text: str) -> str:
        spaced = text.replace(NO_BREAK, " ")
        return text if (hidden := redact(spaced)) == spaced else hidden

    def read(marks: dict[str, Any], parent: Element | None) -> Element:
        inside = marks.pop("inside", ())
        node = Element(marks | covered if covered else marks, frame, parent)
        for mark in marks.keys() & WORDED:
            node.marks[mark] = redact(marks[mark])
        node.children = [words(part) if isinstance(part, str) else read(part, node) for part in inside]
        if "ref" in marks and node.holds_controls:
            _drop_needless_ref(node)
        return node

    return read(json.loads(tree), parent)


def _drop_needless_ref(node: Element) -> None:
    """A wrapper around controls needs no ref, unless it has something of its own to click."""
    if node["t"] == "svg" or node["scroll"] or node["editable"]:
        return
    inner = list(_outermost_controls(node))
    if node["act"] in GUESSED and _only_groups(node, inner):
        del node.marks["ref"]
        return
    parts = [part for each in inner for part in each.walk() if part["ref"]]
    if node["act"] == "control" and not node.text and all(part["act"] in GUESSED for part in parts):
        # The parts of an icon button take its pointer, and are no controls of their own.
        for part in list(node.walk())[1:]:
            part.marks.pop("ref", None)
            vars(part).pop("holds_controls", None)
        del node.holds_controls
        return
    has_own_text = len(node.text.replace(" ", "")) > sum(len(each.text.replace(" ", "")) for each in inner)
    if len(inner) == 1 and not has_own_text and (node.text or node["act"] != "grab"):
        # A tab and its link are one thing to a person.
        for mark in (*STATES, "role"):
            if node[mark] and inner[0][mark] in ("", "presentation"):
                inner[0].marks[mark] = node[mark]
        for mark in ("spoken", "level", "reveals"):
            if node[mark] and not inner[0][mark]:
                inner[0].marks[mark] = node[mark]
    elif node["act"] not in GUESSED or (has_own_text and node["act"] != "hover") or not node.text:
        return
    del node.marks["ref"]


def _only_groups(node: Element, inner: list[Element]) -> bool:
    """Whether it listens on behalf of its parts, as a table, a toolbar or a whole region does."""
    if node["row"]:
        return (
            not node["selected"] and all(each["cell"] or not each.text for each in inner) and len(inner) > 2
        )
    if node["partial"] or len(node.text) > LONGEST_CARD or sum(bool(p["row"]) for p in node.walk()) > 1:
        return node["role"] != "dialog"
    wide = bool(node["box"]) and int(node["box"].split(",")[2]) > WIDEST_HANDLE
    only_buttons = len(inner) > 1 and all(each["act"] == "control" for each in inner)
    return not node.text and bool(wide or only_buttons or node["cell"])


def _outermost_controls(node: Element) -> Iterator[Element]:
    for child in node.elements:
        if child["ref"]:
            yield child
        else:
            yield from _outermost_controls(child)
