"""Describes one element as a person would: by its role, its lasting name and its record."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from rci_agent.browser.page.clues import Clues, Trail
from rci_agent.browser.page.elements import Element
from rci_agent.browser.page.locating import Locator, lasting_name, role_of
from rci_agent.browser.page.names import own_names
from rci_agent.browser.page.reading import Page
from rci_agent.instructions.arguments import Target
from rci_agent.instructions.parser import Instruction
from rci_agent.instructions.phrases import MOMENT, folded, holds
from rci_agent.instructions.purpose import Purpose
from rci_agent.instructions.surroundings import is_its_title

LONGEST_NAME = 80
MOST_COMPARED = 100
FEW_COMMANDS = 3  # a column has at most so many different links, unless they are its records' own words
_HOLDS_DATA = ("", "cell", "item", "row", "option")
# A nameless button is told by its looks instead, since the next record may have another in its place.
_TOLD_BY_ROLE = ("checkbox", "radio", "field", "list", "slider", "cell", "row")


@dataclass(frozen=True)
class Identity:
    target: Target
    doubt: str = ""
    tied: Collection[str] = ()  # variables that led to the record, but are not all that tells it from others


class Describer:
    def __init__(
        self, page: Page, locator: Locator, step: Instruction, node: Element, purpose: Purpose, trail: Trail
    ) -> None:
        self._page, self._locator, self._step, self._node, self._purpose = page, locator, step, node, purpose
        self._values, self._trail = [each.text for each in purpose.spellings], trail
        (self._around,) = locator.around([node], self._values)
        self._clues = Clues(self._around, purpose, step, trail)
        self._role, self._column = role_of(node), self._around.column if self._around.kind == "row" else ""

    def identity(self) -> Identity:
        """Each description is tried on the page, as a replay will try it."""
        shared: list[tuple[int, Target]] = []
        for target in map(self._with_record, self._descriptions()):
            if (count := self._count(target)) == 1:
                return Identity(target, tied=self._clues.tied_by(target))
            shared += [(count, target)] if count else []
        for target in self._last_resorts(shared[:2]):
            return Identity(target, tied=self._clues.tied_by(target))
        nothing = Target("name", f"(unnamed {self._role or 'element'})")
        return Identity(shared[0][1] if shared else nothing, "only its position tells its target from others")

    def _last_resorts(self, shared: list[tuple[int, Target]]) -> Iterator[Target]:
        """Its section or more of its record may tell it from its likes, or else its markup."""
        for count, target in shared:
            for clue in self._clues.further():
                narrower = replace(target, within=(*target.within, clue))
                if clue not in target.within and 0 < (fewer := self._count(narrower)) < count:
                    count, target = fewer, narrower
                if count == 1:
                    yield target
        for path in self._page.call(self._node.frame, "pathsTo", self._node.id, self._around.is_record):
            target = self._with_record(Target("xpath", path))
            if not self._page.is_secret(path) and self._count(target) == 1:
                yield target

    def _with_record(self, element: Target) -> Target:
        return replace(element, within=self._clues.needed_beside(element))

    def _count(self, target: Target) -> int:
        """How many elements it fits, or 0 if ours is not among them."""
        found = self._locator.matches(target, self._step.facts.suits)
        return len(found) if any(map(self._stands_for_it, found)) else 0

    def _stands_for_it(self, found: Element) -> bool:
        """A cell stands for the text in it, and a card's title for the card."""
        node, step = self._node, self._step
        if found.key == node.key:
            return True
        for inner, outer in ((node, found), (found, node)):
            keys = [each.key for each in inner.ancestors()]
            if outer.key in keys and not (step.at or step.path or step.onto_at):
                between = [inner, *inner.ancestors()][: keys.index(outer.key) + 1]
                return all(role_of(each) in ("", "cell", "item") for each in between)
        return False

    def _descriptions(self) -> Iterator[Target]:
        """Of the element without its record, the most telling first."""
        role, column, names = self._role, self._column, self._names()
        by_role = [Target("role", "", role, each) for each in dict.fromkeys([column, ""]) if role]
        if self._around.is_record and not any(map(self._is_value, names[:1])):
            yield from self._as_data(by_role)
        if role == "field" and names == [self._node.text]:  # an editor that goes by what it holds now
            yield from by_role
        for name in names:
            is_key = self._is_value(name) or is_its_title(self._around) or role in _HOLDS_DATA
            named = Target("name", name, column=column if is_key else "")
            yield named
            yield from [replace(named, role=role)] if role else []
            yield from [replace(named, column=column)] if column and not is_key else []
        if role in _TOLD_BY_ROLE or (role in ("item", "link") and self._node.text):
            yield from by_role
        yield from (Target("name", name) for name in self._names(in_need=True) if name not in names)

    def _as_data(self, by_role: list[Target]) -> Iterator[Target]:
        """Where its words are data, which the next record has others of."""
        node, role, column, has_variable = self._node, self._role, self._column, bool(self._clues.by_variable)
        own = [phrase.text for phrase in self._around.phrases if phrase.kind == "own"]
        if role in _HOLDS_DATA and len(own) > 1 and not column:  # it is the whole record
            yield from by_role
            yield from (
                Target("name", clue.words) for clue in self._clues.needed_beside(Target("role", ""))[:1]
            )
        elif holds(self._purpose.goal, node.text):
            return
        elif is_its_title(self._around) and has_variable and role in (*_HOLDS_DATA, "link"):
            yield from by_role
        elif (
            role in _HOLDS_DATA and column and node.text and (has_variable or not is_its_title(self._around))
        ):
            yield Target("role", "", "cell", column)
        elif role in _TOLD_BY_ROLE and has_variable and self._is_named_after_its_record():
            yield from by_role
        elif role == "link" and column and has_variable:
            links = [each for each in self._page.snapshot.root.walk() if role_of(each) == "link"][
                :MOST_COMPARED
            ]
            arounds = self._locator.around(links)
            texts = [
                link.text for link, around in zip(links, arounds, strict=True) if around.column == column
            ]
            yield from by_role[:1] if len(set(texts)) > max(FEW_COMMANDS, len(texts) // 2) else ()

    def _is_named_after_its_record(self) -> bool:
        """As "Select Bob Smith" is, where the goal knows only his address."""
        others = [
            p.text for p in self._around.phrases if p.title and p.kind != "own" and not self._is_value(p.text)
        ]
        return any(name != text and holds(name, text) for name in own_names(self._node) for text in others)

    def _is_value(self, name: str) -> bool:
        return folded(name) in map(folded, self._values)

    def _names(self, *, in_need: bool = False) -> list[str]:
        node = self._node
        # In a record, the words beside an unlabelled control are the record's.
        is_own = self._around.is_record and node["ref"] and not in_need
        given = own_names(node) if is_own else self._page.snapshot.names.of(node)
        # A program's name for a field may be made of its place, or of its record's key.
        coded = {node["id"], node["field"]} - {node["label"], node["placeholder"], node["name"], node.text}
        is_numbered = re.compile(r"\d." if in_need else r"\d").search  # "line2" will do, if nothing else does
        made_up = [name for name in coded if self._around.is_record or is_numbered(name)]
        chosen = (node.text, node.written_text) if self._role == "list" or self._step.verb == "select" else ()
        kept = " | ".join([self._purpose.fixed_words, *self._values])

        def lasts(name: str) -> bool:
            is_a_time = ":" in name and MOMENT.fullmatch(name)  # as on a list of slots
            return bool(is_a_time) or all(holds(kept, found[0]) for found in MOMENT.finditer(name))

        def drawbacks(name: str) -> tuple[bool, ...]:
            is_choice = name in chosen or (bool(self._step.facts.suits) and name in self._trail.entered)
            return is_choice, len(name) > LONGEST_NAME, not self._is_value(name)

        names = sorted((name for name in given or [node.text] if name not in made_up), key=drawbacks)
        forms = (
            form.strip(" :*") or form for name in names for form in (lasting_name(name, node, kept), name)
        )
        return list(filter(lasts, dict.fromkeys(filter(None, forms))))
