"""Questions for the picker: a phrase as a person might say it, on a real page with or without its target."""

from dataclasses import dataclass, replace
from functools import cache
from random import Random

from goals.vocabulary import Filler, entries, table

from keyless.lexicon import may_be_same, meanings, meanings_of, rivals_of
from rci_agent.agent.stepwise.aliases import TOGGLES, VALUED, Aliases
from rci_agent.models.stepwise.picker import Alias, Need
from rci_agent.models.stepwise.spelling import stems_of, words_not_in, words_of
from rci_agent.runtime.outline import Outline

NEEDS: dict[Need, int] = {
    "value": 24,
    "toggle": 14,
    "choice": 12,
    "click": 20,
    "open": 9,
    "option": 8,
    "place": 14,
    "like": 2,
}
# How often each kind is what a step means. The picker learns from this which to prefer when names are equal.
KINDS: dict[Need, dict[str, int]] = {
    "value": {"field": 10, "list": 6, "combobox": 5, "slider": 3, "checkbox": 1, "switch": 1},
    "toggle": {
        "checkbox": 12, "switch": 8, "radio": 3, "button": 1, "item": 1, "option": 1, "treeitem": 1,
        "menuitem": 1,
    },
    "choice": {
        "radio": 8, "option": 8, "checkbox": 6, "menuitem": 4, "button": 3, "item": 3, "treeitem": 3,
        "tab": 1, "link": 1, "switch": 1,
    },
    "click": {
        "button": 14, "link": 7, "menuitem": 6, "item": 4, "tab": 3, "treeitem": 2, "option": 2,
        "checkbox": 1, "radio": 1, "field": 1, "list": 1, "switch": 1, "text": 1, "slider": 1,
        "combobox": 1,
    },
    "open": {
        "tab": 8, "button": 7, "link": 6, "menuitem": 4, "treeitem": 4, "item": 3, "list": 1,
        "combobox": 1, "radio": 1, "text": 1,
    },
    "option": {"option": 8, "menuitem": 1, "item": 2, "text": 1, "checkbox": 1, "button": 1},
    "place": {
        "text": 8, "heading": 4, "group": 3, "dialog": 2, "box": 2, "button": 2, "tab": 2, "link": 2,
        "item": 2, "treeitem": 1, "menuitem": 1,
    },
    "like": {"checkbox": 1},
}  # fmt: skip
SOURCES: dict[Need, tuple[str, ...]] = {
    "value": ("fields",), "toggle": ("places", "options"), "choice": ("options", "options", "actions"),
    "click": ("actions", "actions", "actions", "places"), "open": ("places",), "option": ("options",),
    "place": ("places", "fields"), "like": ("words",),
}  # fmt: skip
LISTS: dict[Need, tuple[str, ...]] = {
    "value": ("columns", "phrases"),
    "toggle": ("boxes", "switches", "phrases", "records"),
    "choice": ("things", "records", "scraps"),
    "click": ("buttons", "phrases", "pages", "records", "scraps"),
    "open": ("pages", "sections", "folders", "records"),
    "option": ("things", "cities", "people"),
    "place": ("records", "records", "people", "sections", "things"),
    "like": ("words",),
}
NOUNS = (
    "row",
    "order",
    "item",
    "entry",
    "card",
    "section",
    "tag",
    "chip",
    "option",
    "box",
    "menu",
    "page",
    "filter",
    "label",
    "icon",
    "button",
)
NUMBERED = ("page", "page", "page", "step", "slide", "order", "invoice", "ticket", "number", "room")
CALLED = {"field": "text field", "list": "dropdown", "menuitem": "menu item"}


@dataclass(frozen=True)
class Question:
    phrase: str
    need: Need
    aliases: list[Alias]
    right: list[Alias]  # none, if the target is not here


@cache
def _meanings_in(source: str) -> list:
    return [meaning for meaning in meanings() if meaning.source == source]


class Asker:
    def __init__(self, pages: list[Outline], random: Random) -> None:
        self.random, self.pages = random, [Aliases(page) for page in pages]

    def question(self) -> Question:
        random = self.random
        need = random.choices(list(NEEDS), list(NEEDS.values()))[0]
        page = random.choice(self.pages)
        parts = page.suited(need)
        parts = random.sample(parts, min(len(parts), 25))
        kind = self._kind(need)
        real = [
            a
            for p in parts
            if p.kind == kind
            for a in page.of(p, "", need)
            if a.source in ("name", "hint") and len(a.text) < 60
        ]
        target = (
            random.choice(real)
            if real and random.random() < 0.4
            else self._alias(self._name(need), need, kind)
        )
        way = random.choices(list(self.WAYS), [weight for weight, _ in self.WAYS.values()])[0]
        way = "synonym" if need == "like" else way
        phrase, target = self.WAYS[way][1](self, target, need)
        others = [alias for part in parts for alias in page.of(part, phrase, need)]
        others += [
            self._alias(text, need, random.choice([kind, self._kind(need)]))
            for text in self._rivals(target.text, need)
        ]
        # Whatever might truly be meant is no fair distractor, unless the target is plainly better.
        is_plain = way == "same"
        others = [
            a
            for a in others
            if a.text != target.text
            and not may_be_same(a.text, phrase)
            and (is_plain or words_not_in(phrase, a.text))
        ]
        if (
            random.random() < 0.33
            and way in ("same", "synonym", "shorter")
            and (way != "shorter" or len(words_of(phrase)) > 1)
        ):
            return Question(
                phrase,
                need,
                [a for a in others if words_not_in(phrase, a.text) or self._only_mentions(a, need)],
                [],
            )
        if random.random() < 0.25 and target.source != "kind":  # the same words on a less likely kind of part
            twin = self._alias(target.text, need, random.choice(list(KINDS[need])))
            others += [twin] * (KINDS[need][twin.kind] * 2 < KINDS[need][kind])
        return Question(phrase, need, [*others, target], [target])

    def _only_mentions(self, alias: Alias, need: Need) -> bool:
        return alias.kind == "text" and need != "place"

    def _kind(self, need: Need) -> str:
        return self.random.choices(list(KINDS[need]), list(KINDS[need].values()))[0]

    def _alias(self, text: str, need: Need, kind: str) -> Alias:
        is_hint = self.random.random() < (0.3 if kind in (*VALUED, *TOGGLES) else 0.05 * (need != "place"))
        opens = self.random.random() < (
            0.7 if kind in ("list", "combobox") else 0.5 if need == "open" else 0.1
        ) and kind not in ("text", "field", "heading", "link")
        return Alias(text, "hint" if is_hint else "name", kind, opens=opens)

    def _name(self, need: Need) -> str:
        random = self.random
        if random.random() < 0.55 or need == "like":
            wordings = random.choice(_meanings_in(random.choice(SOURCES[need]))).wordings
            name = random.choice([wordings[0], random.choice(wordings)])
            return name.capitalize() if random.random() < 0.8 else name
        if need not in ("value", "toggle") and random.random() < 0.12:
            return random.choice(entries(random.choice(["given", "family"])))
        if need == "value" and random.random() < 0.6:
            return random.choice(table(random.choice(["texts", "lists", "numbers", "dates"])))[0]
        return Filler(random)._fresh(entries(random.choice(LISTS[need])))

    def _rivals(self, name: str, need: Need) -> list[str]:
        """Names that look or sound like it and mean something else."""
        random, words = self.random, name.split()
        families = [rival for meaning in meanings_of(name) for rival in rivals_of(meaning)]
        rivals = [
            random.choice(each.wordings).capitalize()
            for each in random.sample(families, min(len(families), 3))
        ]
        rivals += [self._name(need) for _ in range(2)]
        if len(words) > 1 and random.random() < 0.7:
            at = random.randrange(len(words))
            rivals.append(" ".join([*words[:at], random.choice(self._name(need).split()), *words[at + 1 :]]))
        if len(words) > 1 and random.random() < {"click": 0.4, "place": 0.3, "open": 0.3}.get(need, 0.12):
            rivals.append(random.choice([" ".join(words[:-1]), " ".join(words[1:]).capitalize()]))
        if random.random() < 0.4:
            rivals.append(
                random.choice([f"{name} {self._name(need).lower()}", f"{self._name(need)} {name.lower()}"])
            )
        if digits := [at for at, sign in enumerate(name) if sign.isdigit()]:
            at = random.choice(digits)
            rivals += [
                name[:at] + str(random.randrange(10)) + name[at + 1 :],
                name[: at + 1] + str(random.randrange(10)) + name[at + 1 :],
            ]
        if need in ("click", "toggle", "choice") and random.random() < 0.1:
            rivals.append(" ".join([*words[:-1], "un" + words[-1].lower()]))
        if name in entries("given") or name in entries("family"):
            rivals += random.sample(entries("given"), 3)
        if need in ("place", "option", "choice") and len(name) > 5 and name.istitle():
            rivals.append(
                self._slip(name)
                if random.random() < 0.5
                else name[:-2] + random.choice(["er", "on", "a", "ez"])
            )
        return [
            rival
            for rival in rivals
            if rival.strip() and not may_be_same(rival, name) and stems_of(rival) != stems_of(name)
        ]

    def _cased(self, text: str) -> str:
        return text.lower() if self.random.random() < 0.55 else text.strip(" :*") or text

    def _slip(self, text: str) -> str:
        at = self.random.randrange(1, max(len(text) - 1, 2))
        return text[:at] + text[at + 1 :]

    # The ways in which a phrase differs from the name that it means. Each gives the phrase and the target.

    def same(self, target: Alias, need: Need) -> tuple[str, Alias]:
        return self._cased(target.text), target

    def synonym(self, target: Alias, need: Need) -> tuple[str, Alias]:
        wordings = self.random.choice(_meanings_in(self.random.choice(SOURCES[need]))).wordings
        phrase, name = self.random.sample(wordings * (1 + (len(wordings) < 2)), 2)
        return phrase, replace(target, text=self.random.choice([name, name.capitalize()]))

    def shorter(self, target: Alias, need: Need) -> tuple[str, Alias]:
        """The label says more than the person did."""
        random, words = self.random, target.text.split()
        if len(words) > 1 and random.random() < 0.65:
            count = random.randint(max(len(words) // 3, 1), len(words) - 1)
            kept = random.choice([words[:count], words[-count:], [w for w in words if len(w) > 3] or words])
            if max(map(len, kept)) > 2 or kept[0].isdigit():
                return self._cased(" ".join(kept)), target
        more = random.choice(
            [
                self._name(need),
                random.choice(entries("phrases")),
                random.choice(entries("things")),
                f"({random.randrange(40)})",
            ]
        )
        source = (
            "record"
            if (need == "place" or target.kind == "checkbox") and random.random() < 0.3
            else target.source
        )
        if source == "record":
            return self._cased(f"{target.text} {more}"), Alias(
                f"{self._name(need)} {target.text} {self._name(need)} {more} {random.randrange(999)}",
                source,
                "box" if need == "place" else "checkbox",
            )
        return self._cased(target.text), replace(
            target,
            text=f"{target.text} {more}" if random.random() < 0.75 else f"{more} {target.text.lower()}",
        )

    def longer(self, target: Alias, need: Need) -> tuple[str, Alias]:
        """The person adds what kind of thing it is, or words that stand near it on the page."""
        random, name = self.random, self._cased(target.text)
        if need in ("click", "open", "place") and random.random() < 0.15:
            number = str(random.randrange(1, 10 ** random.choice([1, 1, 4])))
            return f"{random.choice(NUMBERED)} {number}", replace(
                target, text=random.choice(["", "", "#"]) + number
            )
        if random.random() < 0.5:
            kinds = [
                w
                for meaning in meanings_of(CALLED.get(target.kind, target.kind))
                if meaning.source == "kinds"
                for w in meaning.wordings
            ]
            noun = random.choice(kinds if kinds and random.random() < 0.6 else NOUNS)
            return f"{noun} {name}" if name[
                :1
            ].isdigit() or random.random() < 0.1 else f"{name} {noun}", target
        more = random.choice(self._name(random.choice([need, "place"])).lower().split())
        return random.choice([f"{more} {name}", f"{more} {name}", f"{name} {more}"]), replace(
            target, is_backed=need not in ("value", "choice", "option") or random.random() < 0.5
        )

    def bent(self, target: Alias, need: Need) -> tuple[str, Alias]:
        name = target.text.lower()
        if need == "place" or any(map(str.isdigit, name)):
            return f"{name}'s" if name[-1].isalpha() else name, target
        first, _, rest = name.partition(" ")
        forms = [
            name + "s",
            name.removesuffix("s"),
            f"{first.removesuffix('e')}ing {rest}".strip(),
            name.replace(" ", ""),
            name.replace("-", ""),
        ]
        forms += [name[: self.random.randint(5, 6)]] * (len(name) > 7 and not rest)  # "child" for Children
        forms += [self._slip(name)] * (len(name) > 6) + [f"{first} the {rest}", f"{rest} {first}"] * bool(
            rest
        )
        return self.random.choice(forms) or name, target

    def by_kind(self, target: Alias, need: Need) -> tuple[str, Alias]:
        suited = [m for m in _meanings_in("kinds") if _kind_of(m.wordings[0]) in KINDS[need]]
        if not suited or need == "option":
            return self.same(target, need)
        wordings = self.random.choice(suited).wordings
        return self.random.choice(wordings), Alias(
            wordings[0], "kind", _kind_of(wordings[0]), opens=target.opens
        )

    def by_looks(self, target: Alias, need: Need) -> tuple[str, Alias]:
        if need not in ("click", "choice"):
            return self.same(target, need)
        return (colour := self.random.choice(entries("colours"))), Alias(colour, "looks", "item")

    WAYS = {  # noqa: RUF012
        "same": (36, same), "synonym": (14, synonym), "shorter": (20, shorter), "longer": (13, longer),
        "bent": (7, bent), "kind": (5, by_kind), "looks": (1, by_looks),
    }  # fmt: skip


def _kind_of(called: str) -> str:
    return (
        "field"
        if "field" in called or called == "textarea"
        else {"dropdown": "list"}.get(called, called.replace(" ", ""))
    )
