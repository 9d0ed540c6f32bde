"""Opens the tab, section, menu or branch that holds something."""

import re

from rci_agent.agent.stepwise.aliases import VALUED
from rci_agent.agent.stepwise.errand import PATIENCE_S, Errand, Lost
from rci_agent.agent.stepwise.finding import Sought, candidates
from rci_agent.agent.stepwise.scopes import is_closed, is_vague, opener_of, places_of
from rci_agent.models.stepwise.spelling import letters_of, words_not_in
from rci_agent.runtime.outline import Part

HOVER_S = 0.9


def closed_scope(errand: Errand, sought: Sought) -> Part | None:
    """The tab, section, menu or list that the step names as its place, if that has yet to be opened."""
    for scope in reversed(sought.scopes):
        places = [place for place in places_of(errand, scope) if not place.has("covered")]
        if closed := [opener_of(place) for place in places if is_closed(place)]:
            return closed[0]
        if way := _way_to(errand, scope, places):
            return way
        if sought.need in ("choice", "open", "click"):
            for fit in candidates(errand, Sought(scope, "value")):
                if fit.part.kind in ("list", "combobox") and not (
                    fit.part.options or fit.part.has("expanded")
                ):
                    return fit.part
    return None


def _way_to(errand: Errand, scope: str, places: list[Part]) -> Part | None:
    """The link or button that is all that the page has of the scope, as for "in Settings, tick A"."""
    owners = {next((part for part in place.lineage() if part.is_control), None) for place in places}
    way = owners.pop() if len(owners) == 1 else None
    if not way or way.row or way.has("selected", "expanded", "disabled") or is_vague(errand, scope):
        return None
    # A button or a popup's item called Archive may archive something. A wizard's steps are numbered.
    is_numbered = way.kind == "button" and way.text[:1].isdigit()
    only_leads = way.kind == "link" or is_numbered or (way.kind == "menuitem" and not errand.born(way))
    is_called_so = re.search(rf"(?i){re.escape(scope)}\W+(tab|menu)\b", errand.operator.goal)
    is_named = any(letters_of(place.name) == letters_of(scope) for place in places)
    if errand.serves(way, "settings") and not words_not_in(way.name, scope):
        return way
    may_act = errand.serves(way, "remove", "cancel")
    return way if is_named and (only_leads or is_called_so) and not may_act else None


def unfold(errand: Errand, part: Part) -> None:
    """A menu may open under the mouse. A tree's item may have an arrow, and be selected by other clicks."""
    steps = errand.steps

    def is_open() -> bool:
        return any(new.is_control for new in errand.since(steps))

    errand.entered += [alias.text for alias in errand.aliases.of(part, "", "open") if alias.source != "kind"]
    if (
        part.kind == "menuitem"
        and part.has("collapsed", "popup")
        and errand.attempt("hover", part)
        and errand.await_that(is_open, HOVER_S)
    ):
        return
    step = errand.attempt("click", arrow_of(errand, part) if part.kind == "treeitem" else part)
    if (
        not step
        and part.kind in VALUED
        and (box := next((p for p in part.lineage() if p.ref and p is not part), None))
    ):
        step = errand.attempt("click", box)  # a list's field may lie under the words that it shows
    if not step:
        raise Lost(step.report)
    boxes = [each for each in part.controls[:3] if each.kind == "checkbox" and part.kind == "treeitem"]
    if any(errand.now(box).has("checked") != box.has("checked") for box in boxes):
        errand.do("click", errand.now(boxes[0]))  # the click has ticked it too
    if part.kind in ("treeitem", "menuitem") and errand.now(part).has("collapsed"):
        errand.attempt("press", key="arrowright")
    errand.await_that(lambda: errand.since(steps), PATIENCE_S)


def arrow_of(errand: Errand, node: Part) -> Part:
    """It is in the tree's item or just before it. Without one, the item itself must do."""
    before = [part for part in errand.page.parts[node.index - 1 : node.index] if part.parent is node.parent]
    near = (part for part in [*node.controls[1:2], *before] if part.kind in ("button", "item"))
    return next((part for part in near if not any(map(str.isalnum, part.text))), node)
