"""The verbs that open and close."""

import re
from contextlib import suppress
from dataclasses import replace

from rci_agent.agent.stepwise.aliases import VALUED
from rci_agent.agent.stepwise.amounts import count_in
from rci_agent.agent.stepwise.counting import targets
from rci_agent.agent.stepwise.errand import LAST_PATIENCE_S, PATIENCE_S, Absent, Errand, Lost
from rci_agent.agent.stepwise.finding import Sought, candidates, one_of
from rci_agent.agent.stepwise.pressing import push
from rci_agent.agent.stepwise.purposes import dismiss, next_page, remove, serving
from rci_agent.agent.stepwise.scopes import is_closed, parts_within, places_of
from rci_agent.agent.stepwise.unfolding import arrow_of, closed_scope, unfold
from rci_agent.agent.stepwise.wizards import go_on_to, is_a_step, is_at
from rci_agent.instructions.plans import Intent
from rci_agent.models.stepwise.spelling import letters_of, words_of
from rci_agent.runtime.outline import Part


def open_part(errand: Errand, intent: Intent) -> None:
    sought = Sought.by(intent, "open")
    if intent.kind == "menu" and not sought.scopes and any(p.row for p in places_of(errand, sought.phrase)):
        has_its_own = any(fit.part.has("popup", "collapsed") for fit in candidates(errand, sought))
        sought = sought if has_its_own else Sought("more actions", "open", (sought.phrase,))
    if intent.scopes and errand.picker.serves(sought.phrase, "more") and not candidates(errand, sought):
        sought = replace(sought, phrase="more actions")
    if not candidates(errand, sought) and _turn_to_page(errand, sought.phrase):
        return None
    if sought.scopes and not candidates(errand, sought) and (opener := closed_scope(errand, sought)):
        unfold(errand, opener)
    if arrow := _arrow_in_row(errand, sought):
        return errand.touched(arrow) if arrow.has("expanded") else push(errand, arrow)
    if is_a_step(errand, sought.phrase) and not _can_be_clicked(errand, sought):
        return _go_to_step(errand, sought.phrase)
    for part in targets(errand, intent, sought):
        errand.entered.append(sought.phrase)
        is_a_title = not part.is_control and any(outer.kind == "heading" for outer in part.lineage())
        # So may the caption of a group in a menu be.
        is_a_title |= not part.is_control and bool(errand.ahead) and _names_a_group(part)
        if is_a_title or (part.has("expanded") and part.kind != "tab"):
            errand.touched(part)
        elif part.kind == "treeitem" and (
            is_closed(part) or (errand.ahead and arrow_of(errand, part) is not part)
        ):
            unfold(errand, part)
            errand.touched(part)
        else:
            _enter(errand, part)
    return None


def _enter(errand: Errand, part: Part) -> None:
    """In a list of files, one click only selects."""
    steps = errand.steps
    push(errand, part)
    is_listed = part.kind in ("item", "button") and any(
        box.tag == "li" or box.has("row") for box in part.lineage()
    )
    is_selected = any(box.has("selected") for box in errand.now(part).lineage())
    if is_listed and is_selected and not errand.await_that(lambda: len(errand.since(steps)) > 1, PATIENCE_S):
        errand.do("doubleclick", errand.now(part))


def _arrow_in_row(errand: Errand, sought: Sought) -> Part | None:
    """What unfolds the row that has this very name, unless the name is a link."""
    names = [p for p in places_of(errand, sought.phrase) if letters_of(p.text) == letters_of(sought.phrase)]
    rows = {name.row for name in parts_within(errand, sought.scopes, names) if name.row}
    if len(rows) != 1 or any(box.kind in ("link", "treeitem") for name in names for box in name.lineage()):
        return None
    for part in (part for part in rows.pop().controls[:4] if part.kind == "button" and not part.has("popup")):
        if part.has("collapsed", "expanded") or errand.serves(part, "expand") or part.text == "+":
            return part if part.index < names[0].index or part.has("collapsed", "expanded") else None
    return None


def _can_be_clicked(errand: Errand, sought: Sought) -> bool:
    named = (fit.part for fit in candidates(errand, sought) if fit.is_spelt_as(sought.phrase))
    return any(part.is_control and not part.has("disabled") for part in named)


def _go_to_step(errand: Errand, name: str) -> None:
    """A page that does not mark its present step is pressed on only until the plan's next target is there."""
    following = errand.following
    for _ in go_on_to(errand, name):
        if following.arguments and any(
            errand.is_fresh(place) for place in places_of(errand, following.arguments[0])
        ):
            break
    else:
        if not is_at(errand, name):
            raise Lost(f'Next does not plainly lead to "{name}"')
    errand.entered.append(name)


def _names_a_group(words: Part) -> bool:
    return any(box.kind == "group" and words.text in box.names for box in words.lineage())


def _turn_to_page(errand: Errand, phrase: str) -> bool:
    """For a pager that has only Next, beside such words as "Page 1 of 3"."""
    noun, wanted = words_of(phrase)[0], count_in(phrase)

    def shown() -> int | None:
        turner = next_page(errand) or errand.last_here
        boxes = turner.lineage() if turner else ()
        found = next(
            filter(None, (re.search(rf"{re.escape(noun)} (\d+)", box.text.lower()) for box in boxes)), None
        )
        return int(found[1]) if found else None

    if not wanted or not next_page(errand) or (first := shown()) is None or first > wanted:
        return False
    for _ in range(wanted - first):
        if turner := next_page(errand):
            errand.do("click", turner)
    if not errand.await_that(lambda: shown() == wanted, LAST_PATIENCE_S):
        raise Lost(f'the pager does not reach "{phrase}"')
    return True


def close(errand: Errand, intent: Intent) -> None:
    if intent.arguments:
        sought = replace(Sought.by(intent, "open"), admits=lambda part: part.has("expanded", "collapsed"))
        if fits := candidates(errand, sought):
            part = one_of(errand, sought, fits)
            if part.has("collapsed") and part.kind in VALUED and part.key not in errand.used:
                raise Lost(f"{part} is not open, so it is not clear what to do with it")
            return errand.touched(part) if part.has("collapsed") else unfold(errand, part)
        if not errand.dialog:
            return _close_named(errand, intent)
    before = errand.operator.state()
    dismiss(errand, errand.dialog)
    if not errand.await_that(lambda: errand.operator.state() != before, LAST_PATIENCE_S):
        raise Absent("nothing has closed")
    return None


def _close_named(errand: Errand, intent: Intent) -> None:
    """A banner goes by its own words. "The banner" will do if the page has only one thing to close."""
    for name in (*intent.scopes, *intent.arguments):
        with suppress(Absent):
            return remove(errand, name)
    crosses = serving(errand, errand.page.root.controls, "close")
    if len(crosses) != 1 or not errand.picker.serves(intent.arguments[0], "area"):
        raise Absent(f'nothing on the page closes "{intent.arguments[0]}"')
    return push(errand, crosses[0])
