"""Picks which of a few parts of the page a phrase means, or none, and says what a control is for.

It is a small network over how the two are spelt, what MiniLM makes of them, and the kind of part.
"""

import threading
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from rci_agent.models.likeness import embeddings
from rci_agent.models.stepwise.network import NUMPY, Array, Operations, on_one_thread
from rci_agent.models.stepwise.spelling import (
    letters_of,
    overlap,
    spelling_traits,
    stems_of,
    words_not_in,
    words_of,
)

# What a step needs: something to fill in, to switch, to choose, to click or to open, an option of one list,
# a place that holds its target, or a word of like meaning.
Need = Literal["value", "toggle", "choice", "click", "open", "option", "place", "like"]
# A name is the part's own. A hint is text beside it, and a record is all the words of its row.
AliasSource = Literal["name", "hint", "record", "kind", "looks"]
# What words can be for. The first group is said of controls, and the second of phrases in a goal.
Use = Literal[
    "submit", "confirm", "cancel", "close", "remove", "more", "expand", "next page", "next month",
    "previous month", "next year", "previous year", "increase", "decrease", "search",
    "complaint", "finish", "rename", "on", "off", "descending", "ascending", "all", "area", "entry", "end",
    "start", "name", "low end", "high end", "finished", "add", "edit", "settings", "slide",
    "move on", "move back", "unfinished", "proviso", "keep",
]  # fmt: skip
NEEDS, SOURCES, USES = get_args(Need), get_args(AliasSource), get_args(Use)
KINDS = (
    "field", "combobox", "list", "slider", "checkbox", "switch", "radio", "option", "tab", "menuitem",
    "treeitem", "button", "link", "item", "heading", "group", "dialog", "text",
)  # fmt: skip
SHORTLIST, MOST_EMBEDDED, LONGEST_EMBEDDED, VECTORS_KEPT = 10, 120, 8, 20_000


@dataclass(frozen=True)
class Alias:
    """One thing that a part may be called."""

    text: str
    source: AliasSource
    kind: str
    is_backed: bool = False  # the phrase's other words stand near the part, as in "billing city"
    opens: bool = False  # the part unfolds or has a popup


def layered(weights: dict[str, Array], name: str, x: Array, do: Operations = NUMPY) -> Array:
    """A network with two hidden layers."""
    for layer in range(3):
        x = do.linear(
            do.gelu(x) if layer else x, weights[f"{name}.{layer}.weight"], weights[f"{name}.{layer}.bias"]
        )
    return x


def senses(weights: dict[str, Array], vectors: Array, do: Operations = NUMPY) -> Array:
    """MiniLM's vectors, moved so that the wordings of one meaning lie together and its rivals apart."""
    moved = vectors + layered(weights, "sense", vectors * 20, do) / 20
    return moved / (moved * moved).sum(-1)[..., None] ** 0.5


class TargetPicker:
    def __init__(self, trained: dict[str, Array]) -> None:
        self._weights = {name: each.astype(np.float32) for name, each in trained.items()}
        self._known: dict[str, tuple[Array, Array, Array]] = {}  # a text's vector, sense and uses
        self._lock = threading.Lock()

    @on_one_thread()
    def scores(self, phrase: str, need: Need, aliases: Sequence[Alias]) -> dict[Alias, float]:
        """The odds, as logarithms, of the few likeliest against "it is not here"."""
        few = self.shortlist(phrase, aliases)
        odds = layered(self._weights, "pick", self.traits(phrase, need, few))[:, 0] if few else []
        return dict(zip(few, map(float, odds), strict=True))

    def serves(self, text: str, use: Use) -> bool:
        return bool(text) and bool(self.meanings([text])[0][2][USES.index(use)] > 0)

    def likeness(self, one: str, other: str) -> float:
        first, second = self.meanings([one, other])
        return float(first[0] @ second[0])

    def shortlist(self, phrase: str, aliases: Sequence[Alias]) -> list[Alias]:
        """By shared words, and by meaning unless something is spelt just like the phrase."""
        shared = {text: overlap(phrase, text) for text in dict.fromkeys(alias.text for alias in aliases)}
        texts = sorted(shared, key=lambda text: -shared[text])
        if texts and letters_of(texts[0]) != letters_of(phrase):
            short = [text for text in texts if len(words_of(text)) <= LONGEST_EMBEDDED][:MOST_EMBEDDED]
            (vector, sense, _), *others = self.meanings([phrase, *short])
            near = {text: max(vector @ a, sense @ b) for text, (a, b, _) in zip(short, others, strict=True)}
            texts = texts[: SHORTLIST // 2] + sorted(near, key=lambda text: -near[text])[: SHORTLIST // 2]
        kept = set(texts[:SHORTLIST])
        return [alias for alias in dict.fromkeys(aliases) if alias.text in kept]

    def traits(self, phrase: str, need: Need, aliases: Sequence[Alias]) -> Array:
        texts = compared(phrase, aliases)
        known, rows = self.meanings(texts), []
        for index, alias in enumerate(aliases):
            ours, theirs, our_rest, their_rest, kind = known[5 * index : 5 * index + 5]
            unmet, extra = texts[5 * index + 2 : 5 * index + 4]
            is_partial = set(stems_of(phrase)) & set(stems_of(alias.text))
            rows.append(
                [
                    *spelling_traits(phrase, alias.text),
                    *(ours[n] @ theirs[n] for n in (0, 1)),
                    *(our_rest[n] @ their_rest[n] if unmet and extra else 0 for n in (0, 1)),
                    our_rest[1] @ kind[1] if unmet and is_partial else 0,
                    bool(
                        unmet
                        and is_partial
                        and max(our_rest[2][USES.index(use)] for use in ("area", "entry")) > 0
                    ),
                    *(np.tanh(each[2][USES.index("name")] / 4) for each in (our_rest, their_rest)),
                    alias.is_backed,
                    alias.opens,
                    *(need == each for each in NEEDS),
                    *(alias.source == each for each in SOURCES),
                    *(alias.kind == each for each in KINDS),
                ]
            )
        return np.array(rows, np.float32)

    def meanings(self, texts: Sequence[str]) -> list[tuple[Array, Array, Array]]:
        plain = [plain_form(text) for text in texts]
        with self._lock:
            if len(self._known) > VECTORS_KEPT:
                self._known.clear()
            new = sorted(
                {text for text in plain if text not in self._known}, key=lambda text: (len(text), text)
            )
            for start in range(0, len(new), 32):  # texts of one length need no padding
                self._learn(new[start : start + 32])
            return [self._known[text] for text in plain]

    @on_one_thread()
    def _learn(self, texts: list[str]) -> None:
        vectors = embeddings(texts)
        uses = layered(self._weights, "use", vectors * 20)
        self._known |= zip(
            texts, zip(vectors, senses(self._weights, vectors), uses, strict=True), strict=True
        )


def plain_form(text: str) -> str:
    """What is embedded. MiniLM knows few signs, so they go by their names."""
    words = words_of(text)[: 2 * LONGEST_EMBEDDED]
    return " ".join(
        word
        if word.isalnum() or len(word) > 2
        else " ".join(unicodedata.name(sign, sign).lower() for sign in word)
        for word in words
    )


def compared(phrase: str, aliases: Sequence[Alias]) -> list[str]:
    """Five texts for each alias: the two wordings, the words that only each has, and the kind."""

    def only_in(text: str, other: str) -> str:
        return " ".join(words_not_in(text, other)[:LONGEST_EMBEDDED])

    return [
        text
        for a in aliases
        for text in (phrase, a.text, only_in(phrase, a.text), only_in(a.text, phrase), a.kind)
    ]
