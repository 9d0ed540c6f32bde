"""Which parts of the page belong to the row, card, section or menu that a step names."""

import re

from rci_agent.agent.stepwise.aliases import TOGGLES, VALUED, cells_of, column_of, own_texts, texts_in
from rci_agent.agent.stepwise.amounts import place_in
from rci_agent.agent.stepwise.errand import Errand, once_a_page
from rci_agent.agent.stepwise.fitting import TIE, Fit, fits_among
from rci_agent.models.stepwise.picker import Alias
from rci_agent.models.stepwise.spelling import letters_of, words_not_in, words_of
from rci_agent.runtime.outline import Part

LONGEST_TAB, MOST_COMPARED, MOST_IN_A_RECORD = 30, 12, 12
_NUMBERED = re.compile(r"(?:([^\W\d]+) )?#?(\d+)")
_NUMBERS = re.compile(r"(?i)#|\b(id|no|nr|number|ref|reference|code|key|name|title)\b")


@once_a_page
def places_of(errand: Errand, scope: str) -> list[Part]:
    """The parts whose words the scope means."""
    for within_reach in (True, False):
        parts = [part for part in errand.aliases.suited("place") if part.has("covered") != within_reach]
        fits = fits_among(errand, scope, "place", parts)
        if fits := [fit for fit in fits if not _only_mentions(errand, scope, fit.part)]:
            top = max(fit.odds for fit in fits)
            exact = [fit.part for fit in fits if letters_of(fit.alias.text) == letters_of(scope)]
            return _leftmost(exact) or [fit.part for fit in fits if fit.odds > top - 2 * TIE]
    # "Cork office claim" may be a row that says only Cork office.
    name, _, noun = scope.rpartition(" ")
    if not (name[:1].isupper() and noun.isalpha() and noun.islower()):
        return []
    return [part for part in places_of(errand, name) if part.row or (part.parent and part.parent.controls)]


def _only_mentions(errand: Errand, scope: str, place: Part) -> bool:
    """ "Order 12" is not the row with 12 under Stock, nor the one whose note says "Replaces 12"."""
    if not (numbered := _NUMBERED.fullmatch(scope)) or not place.row or not record_of(place):
        return False
    noun, number = numbered.groups("")
    for at, cell in enumerate(cells_of(place.row)):
        if not words_not_in(number, cell.text):
            title = errand.aliases.column_title(cell)
            is_called_so = not words_not_in(noun, f"{title} {cell.text}") if noun else cell.text == number
            if is_called_so or not title or at == first_column(place.row) or _NUMBERS.search(title):
                return False
    return True


def first_column(row: Part) -> int | None:
    """The first that has words of its own, and not only a checkbox or icons."""
    return next((at for at, cell in enumerate(cells_of(row)) if own_texts(cell)), None)


def record_of(part: Part) -> Part | None:
    """The row, or the one of several like cards, that it lies in. Two cells are a label and its value."""
    if part.row:
        return part.row if len(cells_of(part.row)) > 2 else None

    def shape(box: Part) -> tuple[str, ...]:
        is_a_card = 0 < len(box.controls) <= MOST_IN_A_RECORD and len(texts_in(box)) + len(box.controls) > 2
        return (box.tag, *(each.kind for each in box.controls[:2])) if is_a_card else ()

    for box in part.lineage():
        siblings = box.parent.children[:MOST_COMPARED] if box.parent else []
        if shape(box) and any(other is not box and shape(other) == shape(box) for other in siblings):
            return box
    return None


def _leftmost(places: list[Part]) -> list[Part]:
    """A row is called by its first column, and others may mention that name, as under Manager."""
    columns = {place: column for place in places if (column := column_of(place)) is not None}
    tables = {place.row.parent for place in columns if place.row}
    first = min(columns.values(), default=0)
    return [place for place in places if len(tables) > 1 or columns.get(place, first) == first]


def within(errand: Errand, scope: str, fits: list[Fit]) -> list[Fit]:
    """Those of the fits that lie in the scope."""
    if not fits:
        return []
    if _was_entered(errand, scope) and (
        new := [f for f in fits if errand.is_fresh(f.part) and not f.part.row]
    ):
        return new
    if not (places := places_of(errand, scope)):
        return _counted(errand, scope, fits) or (fits if is_vague(errand, scope) else [])
    last = errand.last_here
    if last and last.row in {place.row for place in places} - {None}:
        # A row's menu or dialog is drawn elsewhere.
        opened = [fit for fit in fits if not fit.part.row and errand.born(fit.part) > errand.born(last)]
        if opened:
            return opened
    found = set()
    for place in places:
        others = [fit for fit in fits if not fit.part.holds(place) or fit.part.kind in (*TOGGLES, *VALUED)]
        found |= set() if is_closed(place) else {fit.part for fit in _under(place, others)}
    is_shut = any(map(is_closed, places)) and not (_was_entered(errand, scope) and _is_a_way_in(places))
    is_loose = not is_shut and not any(place.row for place in places) and is_vague(errand, scope)
    return [fit for fit in fits if fit.part in found] or (fits if is_loose else [])


def parts_within(errand: Errand, scopes: tuple[str, ...], parts: list[Part]) -> list[Part]:
    """For parts that no phrase has named."""
    fits = [Fit(part, 0, Alias(part.key, "kind", part.kind)) for part in parts]
    for scope in reversed(scopes):
        fits = within(errand, scope, fits)
    return [fit.part for fit in fits]


def _is_a_way_in(places: list[Part]) -> bool:
    """A menu that has led somewhere is closed again, unlike a tab."""
    return not any((opener := opener_of(place)) and opener.kind == "tab" for place in places)


def _was_entered(errand: Errand, scope: str) -> bool:
    return any(not words_not_in(scope, name) for name in errand.entered if name)


def is_vague(errand: Errand, scope: str) -> bool:
    """Whether a scope may be passed over, as "the top menu" and the van in "Bob's van" may. "Bob" may not."""
    is_here = _was_entered(errand, scope) or not words_not_in(scope, errand.page.title)
    is_a_belonging = scope.islower() and re.search(rf"['\u2019]s {re.escape(scope)}", errand.operator.goal)
    is_here |= words_of(scope)[:1] == ("this",) and not errand.is_data(scope)
    is_general = errand.picker.serves(scope, "area") or errand.picker.serves(scope, "more")
    return is_here or bool(is_a_belonging) or (is_general and not errand.is_data(scope))


def _counted(errand: Errand, scope: str, fits: list[Fit]) -> list[Fit]:
    """For such a scope as "the second row". Records that lack the control are counted too."""
    at, noun = place_in(scope), " ".join(words_of(scope)[-1:])
    if at is None or not (errand.picker.serves(noun, "entry") or place_in(noun) is not None):
        return []
    first = fits[0].part
    for record in [first.row] if first.row else first.lineage():
        siblings = record.parent.children if record.parent else []
        records = [each for each in siblings if each is record or are_alike(record, each)]
        records = [each for each in records if not each.has("header")]
        if len(records) > 1 or first.row:
            return [fit for fit in fits if -len(records) <= at < len(records) and records[at].holds(fit.part)]
    return []


def opener_of(part: Part) -> Part | None:
    """The tab, menu or folding section of which it is the caption."""
    owner = next((each for each in part.lineage() if each.is_control), None)
    if (
        owner
        and owner.kind not in VALUED
        and (_is_a_tab(owner) or owner.has("collapsed", "expanded", "popup"))
    ):
        return owner
    return None


def _is_a_tab(part: Part) -> bool:
    """Tabs that do not say so still stand side by side, with one of them marked."""
    if part.kind not in ("item", "menuitem", "link") or part.row or not part.parent:
        return part.kind == "tab"
    peers = [each for each in part.parent.children if each.kind == part.kind]
    is_marked = sum(each.has("selected") for each in peers) == 1
    return (
        is_marked
        and len(peers) > 1
        and all(each.text[:1].isalpha() and len(each.text) < LONGEST_TAB for each in peers)
    )


def is_closed(part: Part) -> bool:
    owner = opener_of(part)
    return bool(owner and not owner.has("expanded") and (owner.has("collapsed") or not owner.has("selected")))


def _under(place: Part, fits: list[Fit]) -> list[Fit]:
    """Those in the smallest box around the place that has any. A record is never left."""
    branch = place
    for outer in place.lineage():
        if inside := [fit for fit in fits if outer.holds(fit.part)]:
            return inside if outer is place or outer.has("row") else _beside(place, branch, outer, inside)
        if _is_a_record(outer) and not opener_of(place):
            break
        branch = outer
    return []


def _is_a_record(box: Part) -> bool:
    if box.has("row"):
        return not box.has("header")
    return box.tag in ("li", "article") and any(part.kind not in ("link", "item") for part in box.controls)


def _beside(place: Part, branch: Part, outer: Part, fits: list[Fit]) -> list[Fit]:
    """The place is in one branch of the box, and the fits are in others."""
    is_foreign = are_alike if opener_of(place) else is_another_entry
    own = [fit for fit in fits if not is_foreign(branch, outer.child_with(fit.part))]
    title = next((part for part in place.lineage() if part.kind == "heading" and branch.holds(part)), None)
    if title and not opener_of(place):
        later = (part for part in outer.walk() if part.index >= title.end and part.tag == title.tag)
        end = next((part.index for part in later), outer.end)
        return [fit for fit in own if place.index < fit.part.index < end]
    after = [fit for fit in own if fit.part.index > place.index]
    if opener_of(place) or len(own) < 2 or len({fit.alias.text for fit in own}) > 1:
        return after or own
    return after[:1]


def is_another_entry(own: Part, other: Part) -> bool:
    """The one under the mouse may have grown buttons, and so look unlike the rest of its list."""
    siblings = own.parent.children[:MOST_COMPARED] if own.parent else []
    is_listed = own.kind in ("treeitem", "option") or any(are_alike(own, each) for each in siblings)
    is_of_its_sort = other.is_control and other is not own and (other.tag, other.kind) == (own.tag, own.kind)
    return are_alike(own, other) or (is_listed and is_of_its_sort and bool(own_texts(other)))


def are_alike(one: Part, other: Part) -> bool:
    """Two records of one list, as opposed to the caption and the buttons of one record."""
    if (one.tag, one.kind) != (other.tag, other.kind) or one is other:
        return False
    is_same_shape = [child.tag for child in one.children] == [child.tag for child in other.children]
    return one.tag in ("li", "article", "tr", "row") or bool(
        is_same_shape and own_texts(one) and own_texts(other)
    )
