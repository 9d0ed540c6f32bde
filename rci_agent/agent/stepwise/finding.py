"""Grounds a phrase on the page as it is now. The picker says what fits, and the layout settles ties."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from rci_agent.agent.stepwise.aliases import TOGGLES, VALUED
from rci_agent.agent.stepwise.errand import Errand, Lost, note_call
from rci_agent.agent.stepwise.fitting import SURE, TIE, Fit, best_of, fits_among
from rci_agent.agent.stepwise.scopes import are_alike, within
from rci_agent.instructions.plans import Intent
from rci_agent.models.stepwise.picker import Alias, Need
from rci_agent.models.stepwise.spelling import letters_of, stems_of, words_not_in, words_of
from rci_agent.runtime.outline import Part

_FILLERS = ("the", "a", "an", "my", "your", "this", "that", "it", "as")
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
    vouches: Callable[[Part], bool] = lambda part: True  # like `admits`, but dear, so asked only of what fits
    prefers: Callable[[Part], bool] = lambda part: True  # among equals
    otherwise: "Sought | None" = None  # a search for the target ends when this is found, too

    @classmethod
    def by(cls, intent: Intent, need: Need) -> "Sought":
        return cls(intent.arguments[0], need, intent.scopes, intent.kind)


def candidates(errand: Errand, sought: Sought, *, covered: bool = False) -> list[Fit]:
    """All that fit equally well, of those within reach or of those under a layer."""
    parts = [
        p for p in errand.aliases.suited(sought.need) if p.has("covered") == covered and sought.admits(p)
    ]
    fits = fits_among(errand, sought.phrase, sought.need, parts)
    bare = " ".join(word for word in sought.phrase.removeprefix("number of ").split() if word not in _FILLERS)
    may_be_bare = bare not in ("", sought.phrase) and not errand.is_data(sought.phrase)
    if may_be_bare and not any(
        fit.part.is_control and not words_not_in(sought.phrase, fit.alias.text) for fit in fits
    ):
        others = candidates(errand, replace(sought, phrase=bare), covered=covered)
        if not fits or any(fit.explains(bare) and fit.part.is_control for fit in others):
            return others
    fits = [fit for fit in fits if _is_meant(errand, sought, fit)]
    for scope in reversed(sought.scopes):
        fits = within(errand, scope, fits)
    fits = [fit for fit in fits if sought.vouches(fit.part)]
    heeds_case = not sought.phrase.islower() or errand.is_quoted(sought.phrase)
    best = best_of(_spelt_out(errand, sought, fits) or fits, sought.phrase, heeds_case=heeds_case)
    spellings = {fit.alias.text for fit in best}
    return [
        f for f in fits if f.alias.text in spellings and f.part.kind in _KINDS.get(sought.kind, ())
    ] or best


def _is_meant(errand: Errand, sought: Sought, fit: Fit) -> bool:
    """A click is meant for plain text, for a field or for a checkbox only if the goal has its very words."""
    if sought.need not in ("click", "open") or errand.intent.verb in ("read", "focus", "drag"):
        return True
    if fit.part.kind in VALUED and fit.part.has("disabled"):
        return False
    if fit.part.kind == "text":
        return fit.is_spelt_as(sought.phrase)
    if "through" in errand.intent.flags and fit.part.kind in ("field", *TOGGLES):
        # A task called "Delete old photos" is no Delete button.
        return len(words_not_in(fit.alias.text, sought.phrase)) < 2 and fit.explains(sought.phrase)
    if fit.part.kind == "field" and len(words_not_in(fit.alias.text, sought.phrase)) > 2:
        return False
    return (
        fit.part.kind not in ("field", *TOGGLES)
        or fit.explains(sought.phrase)
        or (fit.alias.source == "kind" and fit.odds > 2 * SURE)
    )


def _spelt_out(errand: Errand, sought: Sought, fits: list[Fit]) -> list[Fit]:
    """Those whose longer name the goal goes on to say, as "save the draft" says Save draft."""

    def stems(text: str) -> str:
        return f" {' '.join(stem for stem in stems_of(text) if stem not in _FILLERS)} "

    goal, spans = stems(errand.operator.goal), set(map(stems, errand.placeholders))
    longer = {fit: name for fit in fits if (name := stems(fit.alias.text)).startswith(stems(sought.phrase))}
    return [
        fit for fit, name in longer.items() if name in goal and name not in spans and sought.need == "click"
    ]


def one_of(errand: Errand, sought: Sought, fits: list[Fit]) -> Part:
    """Among equals: the one that can be used, has just come, or lies next to the last control."""
    parts = [fit.part for fit in fits]
    tests: list[Callable[[Part], object]] = [
        lambda part: not part.has("disabled"),
        lambda part: part.dialog,
        sought.prefers,
        errand.is_fresh,
        lambda part: part.kind in TOGGLES and bool(part.row) and sought.need in ("choice", "toggle"),
        lambda part: part.key not in errand.used or sought.need not in ("value", "choice", "toggle"),
    ]
    for test in tests:
        parts = list(filter(test, parts)) or parts
    if (last := errand.last_here) and not sought.scopes:
        parts = _next_to(last, parts)
    odds = {fit.part: fit.odds for fit in fits}
    parts = [part for part in parts if odds[part] > max(map(odds.__getitem__, parts)) - TIE]
    if sought.need == "value":  # "name the database" is not about Admin user name
        named = {fit.part for fit in fits if not words_not_in(fit.alias.text, errand.operator.goal)}
        parts = [part for part in parts if part in named] or parts
    if len(parts) > 1 and _matters_which(errand, sought, [fit for fit in fits if fit.part in parts]):
        listed = ", ".join(map(str, parts[:4]))
        raise Lost(f'"{sought.phrase}" fits {len(parts)} things ({listed}), so none was touched: say which')
    note_choice(errand, fits, parts[0])
    return parts[0]


def one_of_kind(errand: Errand, parts: list[Part]) -> Part:
    """For a step that names no control, among those that can take it."""
    alias = Alias(parts[0].kind, "kind", parts[0].kind)
    return one_of(errand, Sought(parts[0].kind, "value"), [Fit(part, 0, alias) for part in parts])


def _next_to(last: Part, parts: list[Part]) -> list[Part]:
    """A button ends its form, so what follows one lies further on. What follows a field lies near it."""
    later = [part for part in parts if part.index > last.index]
    if later and last.kind in ("button", "link") and not last.row:
        parts = later
    nearest = max(part.shared_with(last).index for part in parts)
    parts = [part for part in parts if part.shared_with(last).index == nearest]
    return [part for part in parts if part in later] or parts


def _matters_which(errand: Errand, sought: Sought, fits: list[Fit]) -> bool:
    """Two Save buttons of one form are the same to a person, and the Delete buttons of two rows are not."""
    if errand.operator.is_exercise or all(fit.alias.source == "looks" for fit in fits):
        return False
    if all(fit.alias.source == "kind" for fit in fits):  # several values go into the fields in their order
        return sought.need != "value" or all(
            step.verb != "type" for step in (errand.before, *errand.ahead[:1])
        )
    first, second = (fit.part for fit in fits[:2])
    shared = first.shared_with(second)
    are_records = first.row is not second.row or are_alike(
        shared.child_with(first), shared.child_with(second)
    )
    differ = len({letters_of(fit.alias.text) for fit in fits}) > 1
    return differ or are_records or first.kind in (*VALUED, *TOGGLES)


def note_choice(errand: Errand, fits: list[Fit], part: Part | None) -> None:
    reply = f"Next: {errand.intent}\nHere: {part or 'it is not here'}"
    if reply != errand.noted:
        errand.noted = reply
        question = "\n".join([str(errand.intent), *(f"{fit.part}: {fit.odds:.1f}" for fit in fits[:8])])
        note_call(errand.operator, "step", question, reply, len(words_of(question)))
