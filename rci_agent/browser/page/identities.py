"""Gives each step the targets that a script will find again, or will be sure not to mistake."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from rci_agent.browser.chrome.devtools import DocumentGone
from rci_agent.browser.page.clues import Clues, Trail, clue_for
from rci_agent.browser.page.describing import Describer, Identity
from rci_agent.browser.page.elements import Element
from rci_agent.browser.page.locating import Locator, role_of
from rci_agent.browser.page.names import own_names
from rci_agent.browser.page.reading import Page
from rci_agent.instructions.arguments import XPATH, Clue, Target
from rci_agent.instructions.parser import Instruction
from rci_agent.instructions.phrases import holds
from rci_agent.instructions.purpose import Purpose
from rci_agent.runtime.environment import Action, Remarks

_SEARCH = re.compile(r"search|filter|find|look ?up|query|^q$", re.IGNORECASE)
_MOVES = re.compile(r"(shift\+)?(tab|(arrow)?(up|down|left|right)|home|end|page(up|down))")
_POSITIONAL = re.compile(r"\[\d+\]|last\(|position\(|sibling")
_DEED = re.compile(
    r"(?i)\W*(add|mark|set|make|move|copy|like|vote|star|follow"
    r"|log ?(in|out)|sign|use|start|enable|disable)\b"
)
_TIE = "tells its record from others by words that the goal does not give"


class Identifier:
    def __init__(self, page: Page, locator: Locator, purpose: Callable[[], Purpose]) -> None:
        self._page, self._locator, self._purpose = page, locator, purpose
        self._trail, self._trail_of = Trail(), Purpose()
        self._keys_moved = False  # so the focus is where it is by position
        self._latest: tuple[Instruction, Callable[[], None]] | None = None  # and how to note it

    def lasting(self, action: Action, node: Element | None, onto: Element | None) -> Action:
        """The action with its lasting form, and with what else its script should know."""
        step, purpose = action.instruction, self._purpose_of(action.instruction)
        if node is None:
            return action
        if step.facts.at_focus:
            action = self._at_focus(action, node, purpose)
        elif not _is_scripted(step):
            action = self._at_targets(action, node, onto, purpose)
        self._latest = step, partial(self._note, action.lasting, node, purpose)
        return action

    def lasting_answer(self, action: Action, message: str) -> Action:
        """A confirmation that names a variable's value must name the next one too."""
        step = action.instruction
        values = (each.text for each in self._purpose_of(step).spellings)
        named = next((text for text in values if self._trail.has_sought(text) and holds(message, text)), "")
        if step.verb != "dialog accept" or step.about or _is_scripted(step) or not named:
            return action
        return replace(action, lasting=replace(step, about=clue_for(message, named, in_record=False)))

    def _purpose_of(self, step: Instruction) -> Purpose:
        """With the step's own variables."""
        purpose, values = self._purpose(), step.origin.values if step.origin else {}
        # A step is sized up again after its approval, and must then be described in the same way.
        if self._latest and self._latest[0] is not step:
            self._latest[1]()
            self._latest = None
        if purpose is not self._trail_of:
            self._trail, self._trail_of = Trail(), purpose
        return replace(purpose, variables={**purpose.variables, **values}) if values else purpose

    def _note(self, step: Instruction, node: Element, purpose: Purpose) -> None:
        names = [target.value for target in (step.target, step.onto) if target and not step.facts.suits]
        said = " | ".join([*names, *(clue.words for clue in _clues_of(step))])
        is_search = step.facts.types and (
            node["type"] == "search" or any(map(_SEARCH.search, own_names(node)))
        )
        values, trail = [each.text for each in purpose.spellings], self._trail
        chooses = role_of(node) in ("option", "radio", "checkbox") and not _clues_of(step)
        (trail.entered if chooses else trail.picked).update(value for value in values if holds(said, value))
        typed = (value for value in values if holds(step.text or "", value))
        (trail.searched if is_search else trail.entered).update(typed)
        self._keys_moved = bool(_MOVES.fullmatch(step.key or ""))

    def _at_targets(self, action: Action, node: Element, onto: Element | None, purpose: Purpose) -> Action:
        step = action.instruction
        if node["t"] == "option" and node.parent and step.facts.clicks:
            step, node = Instruction("select", Target("ref", node.parent["ref"]), text=node.text), node.parent
            action = replace(action, lasting=step)
        first = self._identity(step, step.target, node, purpose) if step.target else None
        second = self._identity(step, step.onto, onto, purpose) if step.onto and onto else None
        verb = step.facts.same_as if step.facts.args == (XPATH,) else step.verb
        lasting = replace(action.lasting, verb=verb, target=first.target if first else None)
        lasting = replace(lasting, onto=second.target) if second else lasting
        is_checkbox = role_of(node) == "checkbox"
        if verb == "click" and is_checkbox and not (step.at or node["mixed"]):
            lasting = replace(lasting, verb="untick" if node["checked"] else "tick")
        found = [each for each in (first, second) if each]
        remarks = Remarks(
            "; ".join(each.doubt for each in found if each.doubt),
            {name: _TIE for each in found for name in sorted(each.tied)},
            step.verb == "click" and not (action.risk or is_checkbox) and _only_opens(node, purpose),
        )
        return replace(action, lasting=lasting, remarks=remarks)

    def _at_focus(self, action: Action, focus: Element, purpose: Purpose) -> Action:
        """Keys that act on a row or a suggestion say which one, since arrows only count their way there."""
        step = action.instruction
        if _is_scripted(step) or step.about or _MOVES.fullmatch(step.key or "") or step.key == "escape":
            return action
        with suppress(DocumentGone):
            aim = self._locator.aim_of_keys(focus)
            if self._keys_moved or (aim is not focus and step.key == "enter"):
                (around,) = self._locator.around([aim])
                clues = Clues(around, purpose, step, self._trail)
                within = clues.needed_beside(Target("role", ""))[:1] if around.is_record else ()
                ties = dict.fromkeys(sorted(clues.tied_by(Target("role", "", within=within))), _TIE)
                lasting = replace(step, about=within[0]) if within else step
                return replace(action, lasting=lasting, remarks=Remarks(ties=ties))
        return action

    def _identity(self, step: Instruction, given: Target, node: Element, purpose: Purpose) -> Identity:
        if given.by == "xpath" and given.from_variable:
            return Identity(given)
        with suppress(DocumentGone):
            identity = Describer(self._page, self._locator, step, node, purpose, self._trail).identity()
            is_better = identity.doubt and given.by == "xpath" and not _POSITIONAL.search(given.value)
            return Identity(given) if is_better else identity
        return Identity(given, "its target left the page before it could be described")


def _is_scripted(step: Instruction) -> bool:
    """A script's step stays as it is written, unless it goes by a ref."""
    by_ref = any(target and target.by == "ref" for target in (step.target, step.onto))
    return bool(step.origin and step.origin.in_script) and not by_ref


def _clues_of(step: Instruction) -> list[Clue]:
    return [clue for target in (step.target, step.onto) if target for clue in target.within]


def _only_opens(node: Element, purpose: Purpose) -> bool:
    """Whether it seems to show something and no more, and the goal did not ask for it."""
    name = next(iter(own_names(node)), "")
    is_asked_for = any(holds(purpose.goal, word) for word in re.findall(r"\w{3,}", name))
    return bool(name) and not (is_asked_for or _DEED.match(name) or "?" in node["href"])
