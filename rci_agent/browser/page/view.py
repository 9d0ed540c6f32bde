"""Writes a tree as the page view: compact HTML, a block a line."""

import re
import textwrap
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from html import escape, unescape
from itertools import count

from bs4 import BeautifulSoup

from rci_agent.browser.page.elements import NO_BREAK, Element
from rci_agent.browser.page.tags import FORMATS, KEPT_TAGS, attributes_of, opening, short, tag_of

LONGEST_LINE = 2400
MOST_OPTIONS = 40
FEW_OPTIONS = 8
LINES_NEARBY = 20
LONGEST_ROW = 300  # unless it has several columns to keep
_PASSED = {"<": "", "^": "^"}
# Without one of these, an element adds nothing to the view but its text.
_TELLING_MARKS = frozenset(("ref", "box", "ink", "paint", "role"))
_SILENT_TAGS = ("span", "code")  # the commonest of those, which with no mark but an id need no thought
_MANNER_MARKS = frozenset(("exact", "fresh", "line"))


@dataclass
class ViewLine:
    text: str = ""
    first: Element | None = None  # where to scroll to see it
    controls: list[Element] = field(default_factory=list)
    starts: list[Element] = field(default_factory=list)  # a reading from one of these begins with this line
    cut: Element | None = None  # it is no line, but stands for a part of the page that was not read
    row: Element | None = None
    fresh: bool = False
    blank: bool = False  # it is meant to be empty

    @property
    def words(self) -> str:
        """Its text, and the names and values of its controls, without the markup."""
        quoted = re.findall(r'="([^"]*)"', self.text)
        return unescape(" ".join([re.sub(r"<[^>]*>", "", self.text), *quoted]))


def lines_of(root: Element, redact: Callable[[str], str]) -> list[ViewLine]:
    writer = _LineWriter(root)
    writer.write(root, _Manner())
    lines: list[ViewLine] = []
    starts: list[Element] = []
    for line in writer.lines:
        # Again here, because a secret may be spread over several elements.
        line.text = redact(line.text.replace(NO_BREAK, " ").rstrip())
        starts += line.starts
        if line.cut:
            lines, starts = [*lines, line], []
        elif line.text.strip("| ") or line.blank:
            line.starts, starts = starts, []
            lines += [line] if len(line.text) <= LONGEST_LINE else _wrapped(line)
    return lines


def _wrapped(line: ViewLine) -> list[ViewLine]:
    parts: list[ViewLine] = []
    for text in textwrap.wrap(line.text, LONGEST_LINE, break_on_hyphens=False):
        refs = set(re.findall(r"ref=(\d+)", text))
        controls = [node for node in line.controls if node["ref"] in refs]
        parts.append(replace(line, text=text, controls=controls, starts=[] if parts else line.starts))
    return parts


@lru_cache(maxsize=2)  # it is asked for again and again between two steps
def plain_text(view: str) -> str:
    return BeautifulSoup(f"<body>{view}", "lxml").get_text("\n", strip=True)


def describe(node: Element) -> str:
    """One element in a few words, for an error or a question."""
    tag = tag_of(node)
    words = (node["act"] != "list" and node.text) or node["caption"] or node["label"]
    return opening(tag, attributes_of(node)) + (f"{short(words)}</{tag}>" if words else "")


@dataclass(frozen=True)
class _Manner:
    """How the elements around one have it written."""

    one_line: bool = False
    editing: bool = False
    exact: bool = False
    fresh: bool = False
    cells: "count[int] | None" = None  # counts those of the row that it is directly in


class _LineWriter:
    def __init__(self, root: Element) -> None:
        self.lines = [ViewLine()]
        controls = [node for node in root.walk() if "ref" in node.marks and node["covered"] != "hidden"]
        self._addresses: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
        for link in controls:
            if link["href"]:
                self._addresses[_wording(link)].add(link["href"])
        self._listed: dict[str, tuple[str, int]] = {}  # each list of options, with its last ref and line
        self._radio_groups = {node["field"] for node in controls if node["type"] == "radio"}

    def write(self, node: Element, manner: _Manner) -> None:
        marks = node.marks
        if len(marks) == 2 and marks.get("t") in _SILENT_TAGS and "n" in marks:
            self._write_content(node, manner)
            return
        if marks.get("covered") == "hidden":
            for child in node.elements:  # a dialog may lie anywhere within what it covers
                self.write(child, manner)
            return
        if "cut" in marks:
            self.lines += [ViewLine(cut=node), ViewLine()]
            return
        apart, new_line = "block" in marks or "gap" in marks, "block" in marks and not manner.one_line
        if apart:
            self._separate(node, new_line)
        if "start" in marks:
            self.lines[-1].starts.append(node)
        if "row" in marks:
            self.lines[-1].row = node
        tag = tag_of(node)
        attributes = {} if _TELLING_MARKS.isdisjoint(marks) else self._attributes(node)
        kept = bool(attributes or (tag in KEPT_TAGS and node.text) or (manner.editing and tag in FORMATS))
        formats = marks["format"].split() if "format" in marks and node.text else ()
        for each in formats:
            self._add(f"<{each}>", node)
        if kept:
            self._write_tagged(node, tag, attributes, _within(node, manner, kept))
        else:
            self._write_content(node, _within(node, manner, kept))
        for each in reversed(formats):
            self._add(f"</{each}>", node)
        if apart:
            self._separate(node, new_line)

    def _attributes(self, node: Element) -> dict[str, str]:
        label = node["label"] and escape(re.split("[,.:*(]", node["label"])[0].strip()[:20], quote=False)
        at_hand = not label or any(label in line.text for line in self.lines[-3:])
        shares_words = bool(node["href"]) and len(self._addresses[_wording(node)]) > 1
        if shares_words and (row := self.lines[-1].row):
            # The rest of a row says what its link is about.
            alike = sum(each.text == node.text for each in row.walk() if "href" in each.marks)
            shares_words = alike > 1 or row.text == node.text
        attributes = attributes_of(node, label_at_hand=at_hand, with_address=shares_words)
        if node["type"] == "radio" and node["ref"] and node["field"] and len(self._radio_groups) > 1:
            in_group = any(each["role"] == "radiogroup" for each in node.ancestors())
            return attributes if in_group else attributes | {"group": short(node["field"], 30)}
        return attributes

    def _write_tagged(self, node: Element, tag: str, attributes: dict[str, str], manner: _Manner) -> None:
        self._add(opening(tag, attributes), node)
        line = self.lines[-1]
        line.fresh |= manner.fresh
        if node["ref"]:
            line.controls.append(node)
        offset = len(line.text)
        self._write_content(node, manner)
        if not manner.exact or node["exact"]:
            line.text = line.text[:offset] + line.text[offset:].lstrip(" ")
            self.lines[-1].text = self.lines[-1].text.rstrip()
        if self.lines[-1] is line and len(line.text) == offset:
            line.text = line.text if tag in ("input", "img") else line.text[:-1] + "/>"
        else:
            self._add(f"</{tag}>", node)

    def _write_content(self, node: Element, manner: _Manner) -> None:
        marks = node.marks
        if marks.get("act") == "list":
            return self._add(self._options(node), node)
        if "caption" in marks or "number" in marks:
            self._add(escape(node["caption"] or node["number"], quote=False), node)
        cells = manner.cells or count()
        for child in node.children:
            if isinstance(child, str):
                self._write_text(child, node, manner)
                continue
            if "cell" in child.marks and child["covered"] != "hidden":
                for filler in (*(_PASSED[each] for each in child["passed"]), ""):
                    self._add((" | " if next(cells) else "") + filler, node)
            self.write(child, manner)
        return None

    def _options(self, select: Element) -> str:
        options = [f"<option>{escape(option.text, quote=False)}" for option in select.elements]
        left_out = len(options) - MOST_OPTIONS
        text = "".join(options[:MOST_OPTIONS]) + (f" [and {left_out} more options]" if left_out > 0 else "")
        ref, line = self._listed.get(text, ("", 0))
        if ref and len(options) > FEW_OPTIONS and len(self.lines) - line < LINES_NEARBY:
            return f"[the options of ref {ref}]"
        self._listed[text] = select["ref"], len(self.lines)
        return text

    def _write_text(self, text: str, node: Element, manner: _Manner) -> None:
        for index, part in enumerate(text.split("\n")):
            if index and manner.exact and not manner.one_line:
                self.lines[-1].blank = True
                self.lines.append(ViewLine())
            elif index:
                self._separate(node, not manner.one_line)
            self._add(escape(part, quote=False), node)
            if manner.fresh and part.strip():
                self.lines[-1].fresh = True

    def _add(self, text: str, node: Element) -> None:
        line = self.lines[-1]
        folds = text[:1] == " " and line.text[-1:] in ("", " ") and node["t"] != "code"
        line.text += text.lstrip(" ") if folds else text
        if line.first is None and text.strip() and "n" in node.marks:
            line.first = node

    def _separate(self, node: Element, new_line: bool) -> None:
        if not new_line:
            self._add(" ", node)
        elif self.lines[-1].text:
            self.lines.append(ViewLine())


def _wording(link: Element) -> tuple[str, str]:
    return link.text, link["spoken"] or link["name"]


def _within(node: Element, outer: _Manner, kept: bool) -> _Manner:
    marks = node.marks
    cells = count() if "row" in marks else None if "cell" in marks else outer.cells
    if not kept and cells is outer.cells and _MANNER_MARKS.isdisjoint(marks):
        return outer
    exact = outer.exact or "exact" in marks
    return _Manner(
        one_line=outer.one_line or ("partial" not in marks and _fits_one_line(node, kept and not exact)),
        editing=outer.editing or "editable" in marks,
        exact=exact,
        fresh=outer.fresh or "fresh" in marks,
        cells=cells,
    )


def _fits_one_line(node: Element, kept: bool) -> bool:
    if "row" in node.marks and len(node.text) >= LONGEST_ROW:
        parts = list(node.walk())[1:]
        in_columns = sum(bool(part["cell"]) for part in parts) > 2
        return in_columns and len(node.text) < LONGEST_LINE and not any(p["row"] or p["exact"] for p in parts)
    if node["row"]:
        return True
    side_by_side = node["line"] and len(node.text) < LONGEST_ROW
    if side_by_side and not any(p["row"] or p["exact"] or (p["floating"] and p.text) for p in node.walk()):
        return True
    small = kept and not node.holds_controls and len(node.text) < 70
    return small and sum("row" in part.marks for part in node.walk()) < 2
