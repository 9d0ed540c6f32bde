"""Asks the picker which parts a phrase fits."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from rci_agent.agent.stepwise.aliases import PRESSED, column_of
from rci_agent.agent.stepwise.amounts import number_in
from rci_agent.agent.stepwise.errand import Errand, once_a_page
from rci_agent.models.stepwise.picker import Alias, Need
from rci_agent.models.stepwise.spelling import are_opposed, letters_of, words_not_in, words_of
from rci_agent.runtime.outline import Part

TIE, SURE, SURE_SYNONYM = 0.7, 1.5, 4  # in the picker's log odds
MOST_UNMET = 3  # words


@dataclass(frozen=True)
class Fit:
    part: Part
    odds: float
    alias: Alias

    def explains(self, phrase: str) -> bool:
        """Whether each word of the phrase is in its name, or stands near it."""
        return self.alias.is_backed or not words_not_in(phrase, self.alias.text)

    def is_spelt_as(self, phrase: str) -> bool:
        return letters_of(self.alias.text) == letters_of(phrase)


def fits_among(errand: Errand, phrase: str, need: Need, parts: Sequence[Part]) -> list[Fit]:
    """Those that the picker finds likelier than "not here", in reading order."""
    return _fits_among(errand, phrase, need, tuple(parts))


@once_a_page
def _fits_among(errand: Errand, phrase: str, need: Need, parts: tuple[Part, ...]) -> list[Fit]:
    aliases = {part: list(errand.aliases.of(part, phrase, need)) for part in parts}
    if figures := [Fit(p, SURE, a) for p, some in aliases.items() for a in some if _describes(phrase, p, a)]:
        return figures
    odds = errand.picker.scores(phrase, need, [alias for some in aliases.values() for alias in some])
    _level_namesakes(phrase, aliases, odds)
    fits = []
    for part, some in aliases.items():
        likely = [Fit(part, odds[alias], alias) for alias in some if odds.get(alias, 0) > 0]
        likely = [fit for fit in likely if _may_be(errand, phrase, need, fit)]
        fits += sorted(best_of(likely, phrase), key=lambda fit: -fit.odds)[:1]
    return fits


def _level_namesakes(phrase: str, aliases: dict[Part, list[Alias]], odds: dict[Alias, float]) -> None:
    """ "Ann" is no more Ann Lee than Ann Wu, whichever of them the picker likes better."""
    alike = defaultdict(list)
    for part, some in aliases.items():
        for alias in some if part.row and part.kind != "button" else ():
            if not words_not_in(phrase, alias.text) and letters_of(phrase) != letters_of(alias.text):
                alike[part.kind, alias.source, column_of(part)].append(alias)
    for namesakes in alike.values():
        odds |= dict.fromkeys(namesakes, max(odds.get(alias, 0) for alias in namesakes))


def _may_be(errand: Errand, phrase: str, need: Need, fit: Fit) -> bool:
    """The more harm a mistake would do, the less is left to likeness."""
    if fit.is_spelt_as(phrase):
        return True
    if errand.is_data(phrase) or are_opposed(phrase, fit.alias.text):
        return False
    if fit.explains(phrase) or fit.alias.source == "looks":
        return True
    if fit.alias.source == "kind":
        return fit.odds > SURE
    unmet = words_not_in(phrase, fit.alias.text)
    says_more = len(unmet) < len(words_of(phrase)) and not words_not_in(fit.alias.text, phrase)
    if need == "value" and fit.part.value and says_more:  # "billing email" must not overwrite Email
        return errand.picker.serves(" ".join(unmet), "area") or fit.odds > 3 * SURE
    if need == "click" and says_more and not errand.picker.serves(" ".join(unmet), "area"):
        # "Request an audit" is not done by the link Audits, and half a sentence more is another step.
        lacks_its_verb = fit.part.kind == "link" and words_of(phrase)[0] in unmet and not number_in(phrase)
        if lacks_its_verb or len(unmet) > MOST_UNMET:
            return False
    if need in ("option", "choice") and len(unmet) == len(words_of(phrase)):  # a blocker need not be urgent
        return fit.odds > SURE_SYNONYM
    return fit.odds > SURE or need not in ("click", "place")


def _describes(phrase: str, part: Part, alias: Alias) -> bool:
    """A figure's looks are a list of facts, and each word of the phrase must be one of them."""
    return part.kind == "shape" and alias.source == "looks" and set(phrase.split()) <= set(alias.text.split())


def option_like(errand: Errand, phrase: str, holder: Part) -> str:
    """The option of a <select> that the phrase means, or ""."""
    if phrase in holder.options:
        return phrase
    label = " ".join(alias.text for alias in errand.aliases.of(holder, "", "value"))
    aliases = [Alias(text, "name", "option", _is_backed(phrase, text, label)) for text in holder.options]
    odds = errand.picker.scores(phrase, "option", aliases)
    option = Part("option", "")
    fits = [Fit(option, value, alias) for alias, value in odds.items() if value > 0]
    fits = best_of([fit for fit in fits if _may_be(errand, phrase, "option", fit)], phrase)
    return fits[0].alias.text if len(fits) == 1 and is_clear(phrase, fits[0], holder.options) else ""


def is_clear(phrase: str, fit: Fit, options: Iterable[str]) -> bool:
    """ "Guinea" is no more Guinea-Bissau than it is Papua New Guinea."""
    return fit.is_spelt_as(phrase) or len({text for text in options if not words_not_in(phrase, text)}) < 2


def _is_backed(phrase: str, text: str, label: str) -> bool:
    return bool(words_not_in(phrase, text)) and not words_not_in(phrase, f"{text} {label}")


def best_of(fits: list[Fit], phrase: str, *, heeds_case: bool = True) -> list[Fit]:
    """The likeliest and its equals. What is spelt just like the phrase has no rival of another spelling."""
    tests: list[Callable[[Fit], bool]] = [
        lambda fit: fit.part.is_control and fit.odds > SURE,
        lambda fit: fit.is_spelt_as(phrase) and fit.alias.source != "kind",
        lambda fit: fit.is_spelt_as(phrase),
        lambda fit: fit.alias.text.casefold() == phrase.casefold(),
        lambda fit: fit.explains(phrase) and fit.odds > SURE,
    ]
    for test in tests:
        fits = list(filter(test, fits)) or fits
    if heeds_case and (kinds := {fit.part.kind for fit in fits if fit.alias.text == phrase}):
        fits = [fit for fit in fits if fit.alias.text == phrase or fit.part.kind not in kinds]
    top = max((fit.odds for fit in fits), default=0)
    # Things to press that bear one name are told apart by where they are, more than by their kind.
    margin = 4 * TIE if all(fit.is_spelt_as(phrase) and fit.part.kind in PRESSED for fit in fits) else TIE
    fits = [fit for fit in fits if fit.odds > top - margin]
    inner = [fit.part for fit in fits if fit.part.is_control]
    return [fit for fit in fits if not any(fit.part.holds(each) and each is not fit.part for each in inner)]
