"""Describes a step's targets as a person would, so that a script finds the same ones or none."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from rci_agent.browser.chrome.devtools import DocumentGone
from rci_agent.browser.page.clues import Clues, clue_for
from rci_agent.browser.page.elements import Element
from rci_agent.browser.page.locating import Locator, Surroundings, is_its_title, lasting_name, role_of
from rci_agent.browser.page.names import own_names
from rci_agent.browser.page.reading import Page
from rci_agent.instructions.arguments import Target
from rci_agent.instructions.parser import Instruction
from rci_agent.instructions.phrases import MOMENT, folded, holds
from rci_agent.instructions.purpose import Purpose
from rci_agent.runtime.environment import Action, Remarks

MOST_EXTRA_CLUES = 3
LONGEST_NAME = 80
_SEARCH = re.compile(r"search|filter|find|look ?up|query|^q$", re.IGNORECASE)
_DEED = re.compile(
    r"\W*(add|mark|set|make|move|copy|like|vote|star|follow|log ?(in|out)|sign|use|start|enable|disable)\b",
    re.I,
)


@dataclass(frozen=True)
class Identity:
    target: Target
    doubt: str = ""
    tied: tuple[str, ...] = ()  # variables that led to the record, but are not all that tells it from others


class Identifier:
    def __init__(self, page: Page, locator: Locator, purpose: Callable[[], Purpose]) -> None:
        self._page, self._locator, self._purpose = page, locator, purpose
        self._searched: set[str] = set()  # the values that were typed into a search field
        self._picked: set[str] = set()  # and those by which a record was picked

    def lasting(self, action: Action, node: Element | None, onto: Element | None) -> Action:
        """The action with its lasting form, and with what else its script should know."""
        step = action.instruction
        by_ref = any(each and each.by == "ref" for each in (step.target, step.onto))
        if node is None or (step.origin and step.origin.in_script and not by_ref):
            return action
        purpose = self._purpose_of(step)
        first = step.target and self._identity(step, step.target, node, purpose)
        second = step.onto and onto and self._identity(step, step.onto, onto, purpose)
        found = [each for each in (first, second) if each]
        lasting = replace(
            action.lasting, target=first and first.target, onto=second.target if second else step.onto
        )
        if step.verb == "click" and role_of(node) == "checkbox" and not (step.at or node["mixed"]):
            lasting = replace(lasting, verb="untick" if node["checked"] else "tick")
        reason = "tells its record from others by words that the goal does not give"
        remarks = Remarks(
            "; ".join(each.doubt for each in found if each.doubt),
            {name: reason for each in found for name in each.tied},
            step.verb == "click"
            and not action.risk
            and role_of(node) != "checkbox"
            and _only_opens(node, purpose),
        )
        is_search = step.facts.types and (
            node["type"] == "search" or any(map(_SEARCH.search, own_names(node)))
        )
        said = " | ".join(
            text for each in found for text in (each.target.value, *(c.words for c in each.target.within))
        )

        def perform(typed: Instruction) -> str:
            self._picked |= {each.text for each in purpose.spellings if holds(said, each.text)}
            self._searched |= {
                s.text for s in purpose.spellings if is_search and holds(step.text or "", s.text)
            }
            return action.perform(typed)

        return replace(action, perform=perform, lasting=lasting, remarks=remarks)

    def lasting_answer(self, action: Action, message: str) -> Action:
        """A confirmation that names a variable's value must name the next one too."""
        step = action.instruction
        if (
            step.verb == "dialog accept"
            and step.about is None
            and not (step.origin and step.origin.in_script)
        ):
            for spelling in self._purpose_of(step).spellings:
                if spelling.text in self._picked | self._searched and holds(message, spelling.text):
                    clue = clue_for(message, spelling.text, "dialog")
                    return replace(
                        action,
                        lasting=replace(
                            step,
                            about=replace(
                                clue, place="" if clue.more_before or clue.more_after else "exactly"
                            ),
                        ),
                    )
        return action

    def _purpose_of(self, step: Instruction) -> Purpose:
        """With the step's own variables, and with the words by which it names a record."""
        purpose, values = self._purpose(), step.origin.values if step.origin else {}
        clues = [clue for each in (step.target, step.onto) if each for clue in each.within]
        words = "".join(f' "{clue.words}"' for clue in clues if not clue.from_variable)
        return (
            Purpose(purpose.wording + words, {**purpose.variables, **values}) if words or values else purpose
        )

    def _identity(self, step: Instruction, given: Target, node: Element, purpose: Purpose) -> Identity:
        if given.by == "xpath" and given.from_variable:
            return Identity(given)
        if node["t"] == "option" and node.parent:
            return Identity(Target("name", node.text))
        with suppress(DocumentGone):
            (around,) = self._locator.around([node], (each.text for each in purpose.spellings))
            clues = Clues(around, purpose, step, self._picked, self._searched)
            identity = self._search(step, node, around, clues, purpose)
            is_positional = re.search(r"\[\d+\]|last\(|position\(|sibling", given.value)
            return (
                Identity(given) if identity.doubt and given.by == "xpath" and not is_positional else identity
            )
        return Identity(given, "its target left the page before it could be described")

    def _search(
        self, step: Instruction, node: Element, around: Surroundings, clues: Clues, purpose: Purpose
    ) -> Identity:
        def matches(target: Target) -> list[Element]:
            """Empty unless the element is among them."""
            found = self._locator.matches(target, step.facts.suits)
            return found if any(_stands_for(each, node, step) for each in found) else []

        def with_record(element: Target) -> Target:
            return replace(element, within=clues.needed_beside(element))

        tried: list[tuple[int, Target]] = []
        for element in self._descriptions(node, around, clues, purpose):
            target = with_record(element)
            if (count := len(matches(target))) == 1:
                return Identity(target, tied=clues.tied_by(target))
            tried += [(count, target)] if count else []
        # Its section, or more of its record, may tell it from its likes.
        for count, target in tried[:2]:
            for clue in clues.further():
                narrower = replace(target, within=(*target.within, clue))
                if clue not in target.within and 0 < (fewer := len(matches(narrower))) < count:
                    count, target = fewer, narrower
                if count == 1:
                    return Identity(target, tied=clues.tied_by(target))
        for path in self._page.call(node.frame, "pathsTo", node.id, around.is_record):
            target = with_record(Target("xpath", path))
            if not self._page.is_secret(path) and len(matches(target)) == 1:
                return Identity(target, tied=clues.tied_by(target))
        fallback = tried[0][1] if tried else Target("name", f"(unnamed {role_of(node) or 'element'})")
        return Identity(fallback, "only its position tells its target from others")

    def _descriptions(
        self, node: Element, around: Surroundings, clues: Clues, purpose: Purpose
    ) -> Iterator[Target]:
        """Of the element without its record, the most telling first."""
        role, column = role_of(node), around.column if around.kind == "row" else ""
        names = list(self._names(node, around, purpose))
        is_value = any(holds(name, each.text) for name in names[:1] for each in purpose.spellings)
        by_role = [Target("role", "", role, column)] * bool(role and column) + [
            Target("role", "", role)
        ] * bool(role)
        own = [phrase for phrase in around.phrases if phrase.kind == "own"]
        if around.is_record and role in ("", "cell", "item", "row"):
            # Such a thing's words are data, which the next record has others of.
            inside = {
                phrase.text for phrase in around.phrases if not phrase.depth and phrase.text in node.text
            }
            if (
                len(inside) > 1
                and len(node.text) > max(len(phrase.text) for phrase in own or around.phrases) - 1
            ):
                yield from by_role
                yield from (
                    Target("name", clue.words) for clue in clues.needed_beside(Target("role", ""))[:1]
                )
            elif column and not is_value and not is_its_title(around) and not holds(purpose.goal, node.text):
                yield from (
                    [Target("role", "", "cell", column)] if role != "item" or not names or node.text else []
                )
        elif (
            column
            and role == "link"
            and not is_value
            and clues.has_variable
            and self._are_all_different(column)
        ):
            yield by_role[0]
        for name in names:
            is_data = any(folded(name) == folded(each.text) for each in purpose.spellings) or is_its_title(
                around
            )
            named = Target("name", name, column=column if is_data else "")
            yield named
            yield from [replace(named, role=role)] if role else []
            yield from [replace(named, column=column)] if column and not is_data else []
        # A nameless button is told by its looks, since the next record may have another in its place.
        if role in ("checkbox", "radio", "field", "list", "slider", "cell", "row") or (
            role == "item" and node.text
        ):
            yield from by_role

    def _names(self, node: Element, around: Surroundings, purpose: Purpose) -> Iterator[str]:
        # In a record, the words beside an unlabelled control are the record's.
        names = (
            own_names(node) if around.kind == "row" and node["ref"] else self._page.snapshot.names.of(node)
        )
        names = [
            n
            for n in names or [node.text]
            if n and not (n in (node["id"], node["field"]) and re.search(r"\d", n))
        ]
        if node["role"] == "combobox" or (node["popup"] and role_of(node) == "list"):
            names.sort(key=lambda name: name in (node.text, node.written_text))  # its words are its choice
        kept = " | ".join([purpose.fixed_words, *(each.text for each in purpose.spellings)])
        for name in sorted(names, key=lambda name: len(name) > LONGEST_NAME):
            forms = dict.fromkeys([lasting_name(name, node, kept), name])
            for form in forms:
                passes = any(not holds(kept, found[0]) for found in MOMENT.finditer(form))
                if form and (not passes or (MOMENT.fullmatch(form) and ":" in form)):
                    yield form

    def _are_all_different(self, column: str) -> bool:
        """Whether the links in this column are the records' own words, and no commands."""
        texts = [node.text for node in self._locator.matches(Target("role", "", "link", column), "")]
        return len(set(texts)) > max(3, len(texts) // 2)


def _stands_for(found: Element, node: Element, step: Instruction) -> bool:
    """A cell stands for the text in it, and a card's title for the card."""
    if found.key == node.key:
        return True
    if step.at or step.path or step.onto_at:
        return False
    inner, outer = (node, found) if any(each.key == found.key for each in node.ancestors()) else (found, node)
    chain_up: Sequence[Element] = [inner, *inner.ancestors()]
    keys = [each.key for each in chain_up]
    return outer.key in keys and all(
        role_of(each) in ("", "cell", "item") for each in chain_up[: keys.index(outer.key)]
    )


def _only_opens(node: Element, purpose: Purpose) -> bool:
    """Whether it seems to show something and no more, and the goal did not ask for it."""
    name = next(iter(own_names(node)), "")
    is_asked_for = any(holds(purpose.goal, word) for word in re.findall(r"\w{3,}", name))
    return bool(name) and not (is_asked_for or _DEED.match(name) or "?" in node["href"])
