"""Finds the one element that a target describes, by its role, its name, its column and its record."""

import difflib
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache

from rci_agent.browser.page.elements import Element, Frame
from rci_agent.browser.page.names import LISTED, NotFound
from rci_agent.browser.page.reading import MOST_FOUND, Page
from rci_agent.browser.page.snapshots import Snapshot
from rci_agent.browser.page.view import describe
from rci_agent.errors import ActionError
from rci_agent.instructions.arguments import Clue, Target, quote
from rci_agent.instructions.phrases import folded, holds, without_passing
from rci_agent.instructions.surroundings import Phrase, Surroundings, is_column, is_its_title, rank
from rci_agent.runtime.secrets import Secrets

_ROLES = {"switch": "checkbox", "menuitemcheckbox": "checkbox", "combobox": "list", "gridcell": "cell"}
_OWN_ROLES = ("button", "link", "checkbox", "radio", "slider", "tab", "option", "menuitem")
MANY = 40


def role_of(node: Element) -> str:
    """One of the few roles that a target may name, or ""."""
    role = _ROLES.get(node["role"], node["role"])
    if node["type"] in ("checkbox", "radio"):
        return node["type"]
    if node["act"] in ("field", "file", "list"):
        return "list" if node["act"] == "list" else "field"
    if node["ref"] and role in (*_OWN_ROLES, "list"):
        return role
    if node["ref"] and node["t"] in ("a", "button", "input", "summary"):
        return "link" if node["t"] == "a" else "button"
    return "cell" if node["cell"] else "row" if node["row"] else "item" if node["ref"] else ""


def lasting_name(name: str, node: Element, kept: str = "") -> str:
    """Without its counts and times, unless `kept` mentions them. A badge is a count too."""
    badge = next((part.text for part in reversed(list(node.walk())[1:]) if part.text), "")
    if node["ref"] and re.fullmatch(r"\d{1,3}\+?", badge) and name == node.text and not holds(kept, badge):
        name = name.removesuffix(badge).strip()
    return without_passing(name, kept)


class Locator:
    def __init__(self, page: Page, secrets: Callable[[], Secrets]) -> None:
        self._page, self._secrets = page, secrets
        self._read_with: Snapshot | None = None
        self._around: dict[tuple[object, ...], Surroundings] = {}
        self._readings: dict[tuple[str, ...], Snapshot] = {}

    def find(self, target: Target, suits: str) -> Element:
        """Raises `NotFound`, or `ActionError` if waiting would not help."""
        if target.by == "ref" or (_is_bare(target) and target.by == "xpath" and not target.only_match):
            return self._page.find(target, suits)
        matches = self.matches(target, suits)
        if len(matches) == 1:
            return matches[0]
        if _is_bare(target) and target.by == "name":
            self._page.find(target, suits)  # for its words about what is wrong
        if matches:
            listed = ", ".join(map(describe, matches[:LISTED]))
            raise ActionError(f"{target} fits {len(matches)} elements, so none was touched: {listed}")
        raise NotFound(f"nothing visible is {target}{self._hint(target, suits)}")

    def matches(self, target: Target, suits: str) -> list[Element]:
        nodes = self._candidates(target, suits)
        if not (target.column or target.within):
            return nodes
        clues = [replace(clue, words=self._secrets().redact(clue.words)) for clue in target.within]
        nodes = _in_likely_rows(nodes, clues[0]) if clues and len(nodes) > MANY else nodes
        ranked = []
        for node, around in zip(nodes, self.around(nodes, [clue.words for clue in clues]), strict=True):
            ranks = [rank(clue, around, is_first=not index) for index, clue in enumerate(clues)]
            if None not in ranks and (not target.column or is_column(around.column, target.column)):
                ranked.append((ranks, node))
        best = min((ranks for ranks, _ in ranked), default=None)
        return [node for ranks, node in ranked if ranks == best]

    def around(self, nodes: Sequence[Element], wanted: Iterable[str] = ()) -> list[Surroundings]:
        """On a long page, text far from an element is read only if it is `wanted`."""
        self._forget_if_read_again()
        words = tuple(map(self._secrets().restore, wanted)) if self._page.snapshot.root["partial"] else ()
        unknown: defaultdict[Frame, list[Element]] = defaultdict(list)
        for node in nodes:
            if (node.key, words) not in self._around:
                unknown[node.frame].append(node)
        for frame, some in unknown.items():
            answers = self._page.call(frame, "surroundingsOf", [node.id for node in some], words)
            for node, found in zip(some, self._secrets().redact_within(answers), strict=True):
                phrases = [Phrase(**phrase) for phrase in found["phrases"]]
                self._around[node.key, words] = Surroundings(found["kind"], found["column"], phrases)
        return [self._around[node.key, words] for node in nodes]

    def still_fits(self, target: Target, node: Element) -> bool:
        """A grid may give a row's elements to another record, as it scrolls or when new data comes."""
        self._around = {}
        clues = [replace(clue, words=self._secrets().redact(clue.words)) for clue in target.within]
        clues += [Clue(self._secrets().redact(target.value), "exactly")] if not clues else []
        (around,) = self.around([node], [clue.words for clue in clues])
        is_about_a_record = bool(target.within) or (
            around.is_record and folded(node.text) == folded(target.value)
        )
        return not is_about_a_record or all(rank(c, around, is_first=not n) for n, c in enumerate(clues))

    def aim_of_keys(self, focus: Element) -> Element:
        """The suggestion or the cell that the focused element points at, or else that element."""
        return self._page.node(focus.frame, self._page.call(focus.frame, "pointedAtBy", focus.id)) or focus

    def has_keys_in(self, clue: Clue, focus: Element | None) -> bool:
        clue = replace(clue, words=self._secrets().redact(clue.words))
        arounds = self.around([self.aim_of_keys(focus)], [clue.words]) if focus else []
        return any(around.is_record and rank(clue, around, is_first=True) for around in arounds)

    def draw(self, target: Target) -> bool:
        """Scrolls a list that draws only the rows in sight to the target's words. True if it found them."""
        words = target.within[0].words if target.within else target.value if target.by == "name" else ""
        wanted = [folded(self._secrets().restore(words))]
        frames = self._page.snapshot.addresses if words else ()
        return any(self._page.call(frame, "scrollToText", wanted) == "found" for frame in frames)

    def _candidates(self, target: Target, suits: str) -> list[Element]:
        snapshot = self._reading_for(target)
        if target.by == "xpath":
            found = (
                (frame, n)
                for frame in snapshot.addresses
                for n in self._page.call(frame, "allShown", target.value)
            )
            nodes = list(dict.fromkeys(node for key in found if (node := snapshot.node(*key))))
        elif target.by == "role":
            nodes = [node for node in snapshot.root.walk() if node.id and role_of(node) == target.role]
        else:
            nodes = self._named(snapshot, target, suits)
        return [node for node in nodes if not node["covered"]] or nodes

    def _named(self, snapshot: Snapshot, target: Target, suits: str) -> list[Element]:
        def of_role(nodes: Iterable[Element]) -> list[Element]:
            return [node for node in nodes if not target.role or role_of(node) == target.role]

        spellings = self._page.spellings(target.value)
        nodes = next(filter(None, (of_role(snapshot.names.matches(each, suits)) for each in spellings)), [])
        if target.from_variable:
            return [node for node in nodes if node["ref"] or not _is_part_of_a_name(node, target.value)]
        if any(node["ref"] for node in nodes) or not any(map(str.isalpha, target.value)):
            return nodes
        keys = {folded(each).rstrip("s") for each in spellings}  # 1 Page, 5 Pages
        counted = [
            node
            for node in of_role(node for node in snapshot.root.walk() if node["ref"])
            for name in snapshot.names.of(node)
            if re.search(r"\d|ago|now|[\u25b2-\u25c5]", name)
            and (lasting := lasting_name(name, node)) != name
            if folded(lasting).rstrip("s") in keys
        ]
        counted = list(dict.fromkeys(counted))
        # "Report (2)" in a list is another report.
        return [
            n for n, around in zip(counted, self.around(counted), strict=True) if not is_its_title(around)
        ] or nodes

    def _reading_for(self, target: Target) -> Snapshot:
        """A reading of the page that has every element that the target may mean."""
        page, restore = self._page, self._secrets().restore
        if not page.snapshot.root["partial"]:
            return page.snapshot
        self._forget_if_read_again()
        key = (target.by, target.value, *(clue.words for clue in target.within))
        if key not in self._readings:
            parts: list[int] | None = [] if not target.within and target.by != "role" else None
            for clue in sorted(target.within, key=lambda clue: -len(clue.words)):
                found = [
                    page.call(f, "partsMentioning", restore(clue.words), MOST_FOUND)
                    for f in page.snapshot.addresses
                ]
                if None not in found:
                    parts = [*(parts or []), *(number for numbers in found for number in numbers)]
            at_hand = page.snapshot.names.matches(target.value, "") if target.by == "name" else []
            sought = {target.by: restore(target.value)} if target.by != "role" else {}
            self._readings[key] = (
                page.whole()
                if parts is None
                else page.including(parts + [n.id for n in at_hand[:MOST_FOUND]], **sought)
            )
        return self._readings[key]

    def _forget_if_read_again(self) -> None:
        if self._read_with is not self._page.snapshot:
            self._read_with, self._around, self._readings = self._page.snapshot, {}, {}

    def _hint(self, target: Target, suits: str) -> str:
        nodes = self._candidates(target, suits)
        if not (nodes and target.within):
            return ""
        words = target.within[0].words
        arounds = self.around(nodes[:MOST_FOUND], [words])
        columns = {phrase.text: phrase.column for around in arounds for phrase in around.phrases}
        near = [text for text in columns if holds(text, words)] or difflib.get_close_matches(words, columns)
        said = (
            quote(text[:60]) + f" under {quote(columns[text])}" * bool(columns[text]) for text in near[:3]
        )
        return f"; the nearest words are {', '.join(said)}" if near else ""


def _in_likely_rows(nodes: list[Element], clue: Clue) -> list[Element]:
    """Saves reading the surroundings of every cell in a table."""

    def may_fit(node: Element) -> bool:
        row = next((each for each in (node, *node.ancestors()) if each["row"]), None)
        return row is None or is_likely(row)

    @cache
    def is_likely(row: Element) -> bool:
        texts = (part["value"] or part.text for part in row.walk() if part["act"] in ("field", "list"))
        return folded(clue.words).partition(" ")[0] in folded(" ".join([row.text, *texts]))

    # With pinned columns, the words may lie in another part of the row.
    return list(filter(may_fit, nodes)) or nodes


def _is_bare(target: Target) -> bool:
    return not (target.role or target.column or target.within)


def _is_part_of_a_name(node: Element, name: str) -> bool:
    """As when a search stresses Bob in Bob Smith, or Smith."""

    def is_stressed(part: Element) -> bool:
        is_inline = not (part["block"] or part["gap"])
        return is_inline and bool(part["t"] in ("mark", "b", "strong", "em", "u") or part["paint"])

    if folded(name) != folded(node.written_text):
        return any(map(is_stressed, node.elements))
    beside = [part for part in node.parent.children if isinstance(part, str)] if node.parent else []
    return is_stressed(node) and any(
        re.search(r"\w", part) and not part.rstrip().endswith(":") for part in beside
    )
