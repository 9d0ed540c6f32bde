"""Grounds a phrase on the page as it is now. The picker says what fits, and the page's shape settles ties."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from rci_agent.agent.stepwise.aliases import TOGGLES, VALUED, texts_in
from rci_agent.agent.stepwise.amounts import place_in
from rci_agent.agent.stepwise.errand import Errand, Lost, note_call
from rci_agent.models.stepwise.picker import Alias, Need
from rci_agent.models.stepwise.spelling import letters_of, words_not_in, words_of
from rci_agent.runtime.outline import Part

TIE = 1.0  # in the picker's log odds
SURE = 2.0
_KINDS = {
    "link": ("link", "item"),
    "item": ("menuitem", "treeitem", "option"),
    "tab": ("tab",),
    "button": ("button",),
}


@dataclass(frozen=True)
class Sought:
    phrase: str
    need: Need
    scopes: tuple[str, ...] = ()
    kind: str = ""  # as the goal calls it
    admits: Callable[[Part], bool] = lambda part: True


@dataclass(frozen=True)
class Fit:
    part: Part
    odds: float
    alias: Alias


def fits_among(errand: Errand, phrase: str, need: Need, parts: Sequence[Part]) -> list[Fit]:
    """Those that the picker finds likelier than "not here", in reading order."""
    aliases = {part: list(errand.aliases.of(part, phrase, need)) for part in parts}
    # A figure's looks are a list of facts, and the phrase must be true of it in every word.
    if true := [
        (p, a)
        for p, some in aliases.items()
        for a in some
        if p.kind == "shape"
        and a.source == "looks"
        and not words_not_in(phrase, a.text)
        and all(word in a.text.split() for word in phrase.split() if len(word) == 1)
    ]:
        return [Fit(part, SURE, alias) for part, alias in true]
    odds = errand.picker.scores(phrase, need, [alias for some in aliases.values() for alias in some])
    fits = []
    for part, some in aliases.items():
        best = max((alias for alias in some if alias in odds), key=odds.__getitem__, default=None)
        if best and odds[best] > 0:
            fits.append(Fit(part, odds[best], best))
    return fits


def option_like(errand: Errand, phrase: str, options: Sequence[str]) -> str:
    if phrase in options:
        return phrase
    odds = errand.picker.scores(phrase, "option", [Alias(each, "name", "option") for each in options])
    best, *others = [*sorted(odds, key=lambda alias: -odds[alias]), None]
    is_clear = best and odds[best] > 0 and not (others and others[0] and odds[others[0]] > odds[best] - TIE)
    return best.text if best and is_clear else ""


def best_of(fits: list[Fit], phrase: str) -> list[Fit]:
    """The likeliest and its equals. What is spelt just like the phrase needs no rival of another spelling."""
    top = max((fit.odds for fit in fits), default=0)
    tests: list[Callable[[Fit], bool]] = [
        lambda fit: fit.odds > top - 3 * TIE,
        lambda fit: fit.alias.source != "kind" and letters_of(fit.alias.text) == letters_of(phrase),
        lambda fit: fit.alias.text.casefold() == phrase.casefold() and fit.part.is_control,
    ]
    for test in tests:
        fits = list(filter(test, fits)) or fits
    top = max((fit.odds for fit in fits), default=0)
    spellings = {fit.alias.text for fit in fits if fit.odds > top - TIE}
    is_rivalled = phrase in spellings and any(
        fit.alias.text != phrase and fit.alias.source == "name" and fit.part.kind == other.part.kind
        for fit in fits
        for other in fits
        if other.alias.text == phrase
    )
    fits = [f for f in fits if f.odds > top - TIE and (not is_rivalled or f.alias.text == phrase)]
    parts = [fit.part for fit in fits]
    return [
        fit
        for fit in fits
        if not any(
            fit.part.holds(other) and other is not fit.part and other.is_control >= fit.part.is_control
            for other in parts
        )
    ]


def places_of(errand: Errand, scope: str) -> list[Part]:
    """The parts whose words the scope means."""
    parts = errand.aliases.suited("place")
    for within_reach in (True, False):
        some = [part for part in parts if part.has("covered") != within_reach]
        if fits := fits_among(errand, scope, "place", some):
            top = max(fit.odds for fit in fits)
            exact = [fit for fit in fits if letters_of(fit.alias.text) == letters_of(scope)]
            return [fit.part for fit in exact or fits if exact or fit.odds > top - 2 * TIE]
    return []


def is_vague(errand: Errand, scope: str) -> bool:
    """Whether a scope that no part is named by may be passed over, as "the top menu" may and "Bob" may not."""
    known = [errand.page.title, *errand.entered]
    return errand.picker.serves(scope, "area") or any(not words_not_in(scope, each) for each in known if each)


def under(place: Part, fits: list[Fit]) -> list[Fit]:
    """Those that belong to a place: in its row or card, or after its heading."""
    branch = place
    for outer in place.lineage():
        inside = [fit for fit in fits if outer.holds(fit.part)]
        if inside:
            return inside if outer is place or outer.has("row") else _beside(place, branch, outer, inside)
        if outer.has("row") and not outer.has("header"):
            break
        branch = outer
    return []


def _beside(place: Part, branch: Part, outer: Part, fits: list[Fit]) -> list[Fit]:
    def branch_of(fit: Fit) -> Part:
        return next((child for child in outer.children if child.holds(fit.part)), outer)

    title = next((part for part in place.lineage() if part.kind == "heading" and branch.holds(part)), None)
    after = [fit for fit in fits if fit.part.index > place.index]
    if title:
        rivals = (
            p for p in outer.walk() if p.index >= title.end and p.tag == title.tag and p.kind == "heading"
        )
        end = next((part.index for part in rivals), outer.end)
        if branch.text == title.text or not any(_are_alike(branch, branch_of(fit)) for fit in fits):
            return [fit for fit in after if fit.part.index < end] or (
                [] if after else fits[-1:] * (len(fits) == 1)
            )
    own = [fit for fit in fits if not _are_alike(branch, branch_of(fit))]
    if place.kind == "tab" or place.has("expanded") or len(own) < 2:
        return own
    if len({branch_of(fit) for fit in own}) == 1 and len({fit.alias.text for fit in own}) > 1:
        return own
    return [fit for fit in own if fit in after][:1]


def _are_alike(one: Part, other: Part) -> bool:
    """Two records of one list, as opposed to the caption and the buttons of one record."""
    if one.tag != other.tag or one.kind != other.kind or not other.children:
        return False
    has_words = any(
        p.kind == "text" and not any(a.is_control and a is not other and other.holds(a) for a in p.lineage())
        for p in other.walk()
    )
    shapes = [[child.tag for child in each.children] for each in (one, other)]
    return one.tag in ("li", "article", "tr", "row") or (
        has_words and shapes[0] == shapes[1] and len(texts_in(one)) > 0
    )


def candidates(errand: Errand, sought: Sought) -> list[Fit]:
    """All that fit equally well. Only if nothing within reach fits is something under a layer given."""
    parts = [part for part in errand.aliases.suited(sought.need) if sought.admits(part)]
    for within_reach in (True, False):
        fits = fits_among(
            errand, sought.phrase, sought.need, [p for p in parts if p.has("covered") != within_reach]
        )
        for scope in reversed(sought.scopes):
            fits = _within(errand, scope, fits)
        if fits := _of_kind(best_of(fits, sought.phrase), fits, sought.kind):
            return fits
    return []


def _of_kind(best: list[Fit], fits: list[Fit], kind: str) -> list[Fit]:
    spellings = {fit.alias.text for fit in best}
    return [
        fit for fit in fits if fit.alias.text in spellings and fit.part.kind in _KINDS.get(kind, ())
    ] or best


def _within(errand: Errand, scope: str, fits: list[Fit]) -> list[Fit]:
    if not fits:
        return []
    if places := places_of(errand, scope):
        if all(place.has("covered") for place in places) and not any(fit.part.has("covered") for fit in fits):
            return (
                fits
                if is_vague(errand, scope)
                or (errand.last
                and any(errand.last.row and p.row and p.row.key == errand.last.row.key for p in places))
                else []
            )
        found = {
            fit.part
            for place in places
            if not is_closed(place)
            for fit in under(
                place,
                [
                    f
                    for f in fits
                    if (f.part is not place and not f.part.holds(place)) or f.part.kind in TOGGLES
                ],
            )
        }
        return [fit for fit in fits if fit.part in found] or (
            fits if not any(p.row or is_closed(p) for p in places) and is_vague(errand, scope) else []
        )
    noun = " ".join(word for word in words_of(scope) if place_in(word) is None and len(word) > 2)
    if (at := place_in(scope)) is not None and errand.picker.serves(noun, "entry"):
        return [fits[at]] if -len(fits) <= at < len(fits) else []
    return fits if is_vague(errand, scope) else []


def is_closed(part: Part) -> bool:
    """Whether it is, or is the caption of, something that hides its content."""
    owner = opener_of(part)
    return bool(owner and not owner.has("expanded", "selected"))


def opener_of(part: Part) -> Part | None:
    owner = next((each for each in part.lineage() if each.is_control), None)
    opens = owner and (owner.kind == "tab" or owner.has("collapsed", "expanded", "popup"))
    return owner if opens and owner and owner.kind not in VALUED else None


def one_of(errand: Errand, sought: Sought, fits: list[Fit]) -> Part:
    """Among equals: the one that can be used, has just come, or lies next to the last control."""
    parts = [fit.part for fit in fits]
    last = errand.last and errand.page.again(errand.last)
    newest = max(map(errand.born, parts))
    tests: list[Callable[[Part], object]] = [
        lambda part: not part.has("disabled"),
        lambda part: part.dialog,
        lambda part: errand.born(part) == newest and errand.is_fresh(part),
        lambda part: part.key not in errand.used or sought.need not in ("value", "choice", "toggle"),
    ]
    for test in tests:
        parts = list(filter(test, parts)) or parts
    if last and len(parts) > 1 and not (last.row and sought.scopes):
        is_done_with = last.kind in ("button", "link") and not last.row
        later = [part for part in parts if part.index > last.index]
        parts = later if later and is_done_with else parts
        nearest = max(part.shared_with(last).index for part in parts)
        parts = [part for part in parts if part.shared_with(last).index == nearest]
        parts = [part for part in parts if part in later] or parts
    if len(parts) > 1 and _differ(errand, sought, [fit for fit in fits if fit.part in parts]):
        listed = ", ".join(map(str, parts[:4]))
        raise Lost(f'"{sought.phrase}" fits {len(parts)} things ({listed}), so none was touched: say which')
    note_choice(errand, sought, fits, parts[0])
    return parts[0]


def _differ(errand: Errand, sought: Sought, fits: list[Fit]) -> bool:
    """Whether it matters which is taken. Two Save buttons of one form are the same to a person."""
    if all(fit.alias.source in ("kind", "looks") for fit in fits):
        return not errand.operator.is_exercise and fits[0].alias.source == "kind" and not errand.last
    if len({letters_of(fit.alias.text) for fit in fits}) > 1:
        return True
    first, second = (fit.part for fit in fits[:2])
    shared = first.shared_with(second)
    one, other = (next((c for c in shared.children if c.holds(part)), part) for part in (first, second))
    is_record = bool(first.row and second.row and first.row is not second.row) or _are_alike(one, other)
    return not errand.operator.is_exercise and (is_record or first.kind in (*VALUED, *TOGGLES))


def note_choice(errand: Errand, sought: Sought, fits: list[Fit], part: Part | None) -> None:
    reply = f"Next: {errand.intent}\nHere: {part or 'it is not here'}"
    if reply != errand.noted:
        errand.noted = reply
        lines = [f"{errand.intent}", *(f"{fit.part}: {fit.odds:.1f}" for fit in fits[:8])]
        note_call(errand.operator, "step", "\n".join(lines), reply, len(words_of(" ".join(lines))))


def unscoped(sought: Sought) -> Sought:
    return replace(sought, scopes=())
