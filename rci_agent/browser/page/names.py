"""Finds the element that a visible name stands for."""

import difflib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

from rci_agent.browser.page.elements import Element, Frame
from rci_agent.browser.page.view import describe
from rci_agent.errors import ActionError
from rci_agent.instructions.arguments import quote

LONGEST_TARGET_NAME = 200
LISTED = 8
_GROUP_ROLES = ("radiogroup", "listbox", "group")  # they are filled or chosen from as one
_ACTS_AS = {"combobox": "list", "listbox": "list", "radiogroup": "list", "slider": "field"}


class NotFound(ActionError):
    """It may yet appear."""


def _folded(name: str) -> str:
    return " ".join(name.replace("\u2019", "'").casefold().split()).strip(" :*") or name


class Names:
    """The names within one reading of the page."""

    def __init__(self, root: Element) -> None:
        self._root = root
        self.matches = cache(self._search)  # every row of a table asks about the same name
        self._of: dict[tuple[Frame, int], list[str]] = {}
        self._controls: defaultdict[str, list[Element]] = defaultdict(list)
        self._beside: defaultdict[str, list[Element]] = defaultdict(list)
        self._groups: defaultdict[str, list[Element]] = defaultdict(list)
        for node in root.walk():
            if node["ref"]:
                self._of[node.key] = names = own_names(node)
                for name in dict.fromkeys(map(_folded, names)):
                    self._controls[name].append(node)
            if node["role"] in _GROUP_ROLES and (name := node["label"] or node["spoken"]):
                self._groups[_folded(name)].append(node)
        for words, node in _fields_beside_words(root):
            # Words with a number in them, such as "300 rows", are unlikely to last.
            names = self._of.setdefault(node.key, [])
            names.insert(len(names) if any(map(str.isdigit, words)) else 0, words)
            self._beside[_folded(words)].append(node)

    def find(self, name: str, suits: str) -> Element:
        """Controls of the kind that `suits` come first, so that a link "Search" does not hide the field."""
        matches = self.matches(name, suits)
        if len(matches) > 1:
            count = f"{len(matches)}{' or more' if self._root['partial'] else ''}"
            listed = ", ".join(map(describe, matches[:LISTED]))
            raise ActionError(f"{quote(name)} fits {count} elements; use a ref or an XPath: {listed}")
        if not matches:
            if canvas := self._canvas_showing(name):
                how = "see where in a screenshot, and use `at X,Y`"
                raise ActionError(f"{quote(name)} is drawn on canvas {canvas['ref']}: {how}")
            known = {each for names in self._of.values() for each in names}
            near = difflib.get_close_matches(name, sorted(known)[:5000], n=3)
            hint = f"; did you mean {' or '.join(map(quote, near))}?" if near else ""
            raise NotFound(f"nothing visible is named {quote(name)}{hint}")
        return matches[0]

    def _canvas_showing(self, name: str) -> Element | None:
        canvases = (node for node in self._root.walk() if node["t"] == "canvas" and node["ref"])
        return next((c for c in canvases if any(_folded(p.text) == _folded(name) for p in c.walk())), None)

    def of(self, node: Element) -> list[str]:
        return self._of.get(node.key) or (own_names(node) if node["ref"] else []) or [node.text]

    def unique(self, node: Element, suits: str = "") -> str:
        """A name that leads to this node alone, or ""."""
        return next((name for name in self.of(node) if name and self.matches(name, suits) == [node]), "")

    def _search(self, name: str, suits: str) -> list[Element]:
        key = _folded(name)
        controls = list(dict.fromkeys(self._controls.get(key, []) + self._beside.get(key, [])))
        suited = [node for node in controls if suits in (node["act"], _ACTS_AS.get(node["role"]))]
        suited = suited or [node for node in controls if suits == "list" and node["popup"]]
        suited = suited or (self._groups.get(key, []) if suits else [])
        nodes: list[Element] = []
        for within_reach in (True, False):  # what a dialog covers is meant only if nothing else can be
            for kind in (suited, self._controls.get(key, []), controls, None):
                if not nodes:
                    candidates = self._plain_text(key) if kind is None else kind
                    nodes = [node for node in candidates if bool(node["covered"]) != within_reach]
        exact = [node for node in nodes if name in self.of(node)]
        return _innermost(exact or nodes)

    def _plain_text(self, key: str) -> list[Element]:
        nodes = [node for node in self._root.walk() if node.id and not node["cut"]]
        texts = (node for node in nodes if len(node.text) < 2 * len(key) + 5 and not node["partial"])
        whole = [node for node in texts if key in (_folded(node.text), _folded(node.written_text))]
        # A menu's caption is often bare text beside its items.
        return whole or [node for node in nodes if _folded(_own_words(node)) == key]


def _own_words(node: Element) -> str:
    return "".join(child for child in node.children if isinstance(child, str))


def _caption(item: Element) -> str:
    """The words of a tree's item, without those of the items under it."""
    below = next((node.text for node in item.walk() if node["role"] == "group"), "")
    return item.text.removesuffix(below).strip()


def own_names(node: Element) -> list[str]:
    text = "" if node["act"] in ("list", "field") else node.text
    written = node.written_text if text and len(text) <= LONGEST_TARGET_NAME else ""
    names = [node["label"], written, text, node["caption"], node["placeholder"], node["name"], node["spoken"]]
    if node["role"] == "treeitem":
        names.insert(0, _caption(node))
    if not any(map(str.isalnum, text + node["caption"])) and node["act"] not in ("field", "list"):
        names.append(node.icon_name)
    if node["act"] in ("field", "list", "file"):
        names += [node["field"], node["id"]]
    return [name for name in dict.fromkeys(names) if name and len(name) <= LONGEST_TARGET_NAME]


def _fields_beside_words(root: Element) -> Iterator[tuple[str, Element]]:
    """An unlabelled field goes by the words just before it, and a checkbox by those just after."""
    items = list(_reading_order(root))
    for index, item in enumerate(items):
        if isinstance(item, str) or item["label"] or item["caption"]:
            continue
        toggle = (item["type"] or item["role"]) in ("checkbox", "radio", "switch")
        native = item["t"] in ("input", "select", "textarea")
        custom = (
            item["editable"]
            or item["role"] in ("combobox", "slider")
            or (not item.text and (toggle or item["popup"]))
        )
        if native or (custom and not item["name"]):
            beside = items[index + 1 : index + 2] if toggle else items[max(index - 3, 0) : index][::-1]
            words = next(filter(lambda each: each is not None, map(_as_label, beside)), "") or ""
            if 0 < len(words) <= 60:
                yield words.strip(" :*") or words, item


def _as_label(item: Element | str) -> str | None:
    """None for an icon button, which may stand between a field and its words."""
    if isinstance(item, str):
        return item
    if item["t"] == "button" and not item.text:
        return None
    return item.text if re.fullmatch(r"h\d|label", item["t"]) else ""


def _reading_order(root: Element) -> Iterator[Element | str]:
    ahead: list[Element | str] = [root]
    while ahead:
        item = ahead.pop()
        if isinstance(item, str):
            if item.strip(" \n:*"):
                yield " ".join(item.split())
        elif "ref" in item.marks and not item.holds_controls:
            yield item
        elif "cut" in item.marks:
            yield ""  # what was not read lies between its neighbours
        else:
            ahead += reversed(item.children)


def _innermost(nodes: Iterable[Element]) -> list[Element]:
    nodes = list(nodes)
    outer = {ancestor for node in nodes for ancestor in node.ancestors()} if len(nodes) > 1 else set()
    return [node for node in nodes if node not in outer]
