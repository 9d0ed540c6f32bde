"""From a reading of the page to its outline."""

import re
from itertools import pairwise

from rci_agent.browser.page.colours import colour_name, hue_word, tint_word
from rci_agent.browser.page.elements import Element
from rci_agent.browser.page.marks import STATES
from rci_agent.browser.page.names import own_names
from rci_agent.browser.page.snapshots import Snapshot
from rci_agent.browser.page.tags import tag_of
from rci_agent.runtime.outline import Outline, Part, PartKind

LONGEST_TEXT = 400
_STATES = (*STATES, "covered", "row", "cell", "header", "reveals", "block", "scroll")
_BY_ROLE: dict[str, PartKind] = {
    "switch": "switch", "checkbox": "checkbox", "menuitemcheckbox": "checkbox", "radio": "radio",
    "menuitemradio": "radio", "slider": "slider", "range": "slider", "option": "option", "tab": "tab",
    "menuitem": "menuitem", "treeitem": "treeitem",
}  # fmt: skip
_GROUPS = ("radiogroup", "listbox", "group", "menu", "tablist", "toolbar", "tree", "fieldset")
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6", "legend", "heading")
_FOLDED = re.compile(r"\b(expandable|collapsed|closed)\b")
_DROPS = re.compile(r"dropdown|(arrow|caret) (drop )?down")
_CROSS = re.compile(r"\b(close|remove|delete)\b")
_HANDLE = re.compile(r"slider[-_]+(handle|thumb)\b(?!-)")
_TAKES_VALUES = ("field", "combobox", "list", "checkbox", "switch", "radio", "slider")


def outline_of(snapshot: Snapshot) -> Outline:
    def part_of(node: Element) -> Part:
        kind, key = _kind(node), f"{snapshot.document}{node.frame}{node.id}"
        options = node.elements if node["act"] == "list" else []
        states: set[str] = {state for state in _STATES if state in node.marks}
        if not node["ref"] and "red" in (
            hue_word(node["ink"]),
            hue_word(node["paint"]),
            tint_word(node["paint"]),
        ):
            states.add("red")
        if node["label"]:
            states.add("labelled")
        if kind == "item" and not node.text and not node["expanded"] and _FOLDED.search(node["classes"]):
            states.add("collapsed")  # a tree from before ARIA says so only in its arrow's class
        if kind == "button" and node["role"] == "menu":
            states.add("popup")
        if kind == "link" and not node["href"]:
            states.add("stays")  # on this page, as a button does
        if node["expanded"] == "false":
            states ^= {"expanded", "collapsed"}
        part = Part(
            kind,
            key,
            tag=node["role"] or node["t"],
            ref=node["ref"],
            names=tuple(
                own_names(node)
                if node["ref"]
                else filter(None, (node["label"], node["spoken"], node["name"]))
            ),
            text="" if options else node.text[:LONGEST_TEXT],
            value=", ".join(each.text for each in options if each["selected"]) or node["value"],
            type=node["type"] or (node["t"] if node["shape"] or node["t"] == "textarea" else ""),
            hint=node["placeholder"],
            colour=colour_name(node["paint"]).split(" #")[0] if node["ref"] else "",
            size=_size(node) if node["shape"] else 0,
            states=frozenset(states),
            options=tuple(each.text for each in options if not each["disabled"]),
        )
        if part.names == (node["picture"],):  # a sheet of many icons tells less than the class does
            part.names += tuple(_CROSS.findall(node["classes"])[:1])
        for at, child in enumerate([] if options else node.children):
            if not isinstance(child, str):
                part.children.append(part_of(child))
            elif words := " ".join(child.split())[:LONGEST_TEXT]:
                covered = part.states & {"covered"}
                part.children.append(Part("text", f"{key}.{at} {words}", text=words, states=covered))
        if sum(child.tag == "columnheader" for child in part.children) > 1:
            part.states |= {"header"}  # though its first cell may be a plain one, with a checkbox
        _drop_wrapper(part)
        return part

    outline = Outline(part_of(snapshot.root), snapshot.title, snapshot.addresses[()])
    _mark_folded_headings(outline)
    return outline


def dialog_outline(kind: str, message: str) -> Outline:
    """The browser's own alert, confirm or prompt. Its buttons have no ref."""
    buttons = ("OK",) if kind == "alert" else ("OK", "Cancel")
    parts = [Part("button", f"{message} {name}", names=(name,), text=name) for name in buttons]
    text = Part("text", message, text=message)
    return Outline(Part("dialog", kind, tag="browser", type=kind, text=message, children=[text, *parts]))


def _kind(node: Element) -> PartKind:
    role, act, tag = node["role"], node["act"], tag_of(node)
    if tag == "dialog":
        return "dialog"
    if role == "menu" and node["ref"] and node["expanded"]:  # the role is on what opens it
        return "button"
    if role in _GROUPS or node["t"] in _GROUPS:
        return "list" if act == "list" else "group"
    if not node["ref"] or (node["scroll"] and act != "field") or (tag == "svg" and node.holds_controls):
        is_heading = role in _HEADINGS or tag in _HEADINGS or node["t"] in _HEADINGS
        return "heading" if is_heading else "alert" if role in ("alert", "status") else "box"
    if role == "row" and ("collapsed" in node.marks or "expanded" in node.marks):
        return "treeitem"
    if kind := _BY_ROLE.get(role) or _BY_ROLE.get(node["type"]):
        return kind
    if act == "field" or node["editable"] or role == "spinbutton":
        return "combobox" if role == "combobox" else "field"
    if act == "list" or role == "combobox":
        return "list"
    if act == "file":
        return "file"
    if "button" in (tag, role) or tag == "summary":
        return "button"
    if "a" in (tag, node["t"]) or role == "link":
        return "link"
    if _HANDLE.search(node["classes"]):
        return "slider"
    return "shape" if node["shape"] else "item"


def _drop_wrapper(part: Part) -> None:
    """A library may listen for clicks around a field or a dialog or on a caption, or nest two lists."""
    if part.kind in ("item", "list") and not part.has("row"):
        inner = [each for child in part.children for each in child.walk() if each.kind in _TAKES_VALUES]
        if (inner and part.kind == "item") or (len(inner) == 1 and inner[0].kind in ("combobox", "list")):
            part.kind = "box"
        elif part.text and any(
            child.kind == "item" and _DROPS.fullmatch(child.name) for child in part.children
        ):
            part.states |= {"popup"}  # a list from before ARIA shows only by its arrow that it is one
    elif part.kind == "dialog":
        for each in part.walk():
            each.kind = "box" if each.kind == "item" and each.text == part.text else each.kind
    elif part.kind in ("treeitem", "menuitem", "option", "tab"):
        for each in part.walk():
            each.kind = "box" if each.kind == "item" and each.text and each.text == part.name else each.kind


def _mark_folded_headings(outline: Outline) -> None:
    """A heading that can be clicked, with nothing between it and the next, hides its section."""
    headings = [part for part in outline.parts if part.kind == "heading"]
    for heading, following in pairwise(headings):
        between = outline.parts[heading.end : following.index]
        if following.tag == heading.tag and all(part.kind == "box" for part in between):
            for part in heading.controls:
                if part.text == heading.text and part.has("stays") and not part.has("expanded"):
                    part.states |= {"collapsed"}


def _size(node: Element) -> float:
    if node["r"] or node["size"]:
        return 2 * float(node["r"] or 0) or max(map(float, node["size"].replace("x", ",").split(",")))
    corners = [tuple(map(float, point.split(","))) for point in node["points"].split()]
    return max((max(axis) - min(axis) for axis in zip(*corners, strict=True)), default=0)
