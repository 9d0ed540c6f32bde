"""One wording with its slots filled. Its spans stay marked until the whole goal is written."""

import re
from dataclasses import dataclass, replace
from random import Random

from goals.recasting import recast
from goals.vocabulary import LABELS, NEVER_QUOTED, SLOT, Filler, entries
from goals.wordings import BRACKETS, FOLDERS, Wording
from rci_agent.instructions.plans import Intent

# A span stands between a character of the private use area, which names it, and END.
END = "\uf8ff"
SPAN = re.compile(f"([\ue000-\uf8fd])([^{END}]*){END}")
CLAUSE_END = re.compile("[\U000f0000-\U000f00ff]")  # each names the clause before it
FIXED = "\uf8fe"  # stands before a value, whose case a sentence's start must not change
# Without quotes, nobody could tell where such a value ends.
_NEEDS_QUOTES = re.compile(r"""[,;:.!?] |[.,;!?]$|  |"|(?<![a-z]')\b(and|then|please|thanks|next|first)\b""")
_BEFORE_A_VOWEL = re.compile(r"\ba(?= \W?\W?[\ue000-\uf8fd][AEIOaeio])")
_SWAPPED_VERBS = ("set", "add", "type", "choose", "tick", "untick", "open", "click", "search", "clear")
_PROPER_PAIR = re.compile(r"[A-Z][\w ]* and [A-Z][\w ]*")
_HAS_A_JOINT = re.compile(r"\b(to|in|as|for|is|on|with|or|at|it|of|the|not?|me|all|none)\b")


@dataclass(frozen=True)
class Clause:
    text: str
    steps: tuple[Intent, ...]
    is_order: bool  # a plain imperative
    wording: Wording


def in_ing(text: str) -> str | None:
    """Orders with each of their verbs in -ing, or None if one of them is a span or is not known."""
    verbs, spans = entries("verbs"), [span.span() for span in SPAN.finditer(text)]

    def bent(found: re.Match[str]) -> str:
        verb = found[0]
        if verb not in verbs or any(start < found.start() < end for start, end in spans):
            return verb
        return (
            verb + verb[-1] if verb in entries("doubling verbs") else re.sub("(?<!e)e$", "", verb)
        ) + "ing"

    bent_text = re.sub(r"(?:^|(?<=and )|(?<=then )|(?<=, ))[a-z-]+", bent, text)
    return bent_text if re.split("[^a-z-]", text)[0] in verbs else None


class ClauseWriter:
    """Writes the clauses of one goal, with one person's habit of quoting."""

    def __init__(self, random: Random) -> None:
        self.random = random
        self.filler = Filler(random)
        self.spans = 0
        self.quotes = random.choice(['""'] * 7 + ["''", "''", "“”", "``"])
        self.quoting_labels, self.quoting_values = random.choice(
            [(0, 0), (0, 0), (0, 0.1), (0, 0.9), (0.3, 0.6), (1, 1)]
        )

    def clause(self, wording: Wording) -> Clause:
        if wording.source in FOLDERS:
            return self._whole(wording)
        filled = self.filler.fill(wording.text) if wording.has_slots else {}
        names: dict[str, str] = {}
        pieces = []
        for index, piece in enumerate(BRACKETS.split(wording.text)):
            if index % 2:
                inner = SLOT.sub(lambda slot: filled[slot[0]], piece) if filled else piece
                inner = inner if filled else self._swapped(inner, str(index // 2 + 1), wording)
                pieces.append(self._marked(re.sub(r"\\(?=[A-Z]\b)", "", inner), str(index // 2 + 1), names))
            else:
                pieces.append(
                    SLOT.sub(lambda s: self._slot(s, filled[s[0]], names), piece) if filled else piece
                )
        steps = tuple(step.with_spans(names.__getitem__) for step in wording.steps)
        return Clause(_BEFORE_A_VOWEL.sub("an", "".join(pieces)), steps, _is_order(wording), wording)

    def _whole(self, wording: Wording) -> Clause:
        names: dict[str, str] = {}
        parts = enumerate(recast(wording, self.random), 1)
        marked = (self._marked(words, str(number), names) for number, words in parts)
        text = BRACKETS.sub(lambda _: next(marked), wording.text.rstrip(".!"))
        steps = tuple(step.with_spans(names.__getitem__) for step in wording.steps)
        return Clause(_BEFORE_A_VOWEL.sub("an", text), steps, _is_order(wording), wording)

    def _swapped(self, words: str, number: str, wording: Wording) -> str:
        """Other names in a wording that has no slots, so that it cannot be learnt by heart."""
        step = next(step for step in wording.steps if number in step.spans)
        is_a_name = words[0].isupper() and not re.search(r"\d", words) and "through" not in step.flags
        if (
            not is_a_name
            or step.verb not in _SWAPPED_VERBS
            or number not in step.arguments
            or self.random.random() < 0.5
        ):
            return words
        is_value = step.verb in ("choose", "type", "search") or step.arguments.index(number) == 1
        other = self.random.choice(entries("things" if is_value else "phrases"))
        return words if _NEEDS_QUOTES.search(other) or "<" in other or other[0] == "~" else other

    def scoped(self, clause: Clause) -> Clause:
        """The same order, said to be inside a section."""
        names: dict[str, str] = {}
        where = SLOT.sub(lambda slot: self._slot(slot, self.filler.fill("H")["H"], names), "H")
        text = self.random.choice(entries("scopes")).format(a=clause.text, where=where)
        steps = tuple(replace(step, modifiers=(("in", names["H"]),)) for step in clause.steps)
        return replace(clause, text=text, steps=steps, is_order=False)

    def _marked(self, words: str, name: str, names: dict[str, str]) -> str:
        self.spans += 1
        names.setdefault(name, mark := chr(0xE000 + self.spans))
        return mark + words + END

    def _slot(self, slot: re.Match[str], words: str, names: dict[str, str]) -> str:
        marked = ("" if slot[1] in LABELS else FIXED) + self._marked(words, slot[0], names)
        if (
            slot[1] in NEVER_QUOTED
            or slot.string[: slot.start()].endswith('"')
            or not self._quotes(slot, words)
        ):
            return marked
        marks = next(pair for pair in (self.quotes, '""', "''", "“”") if not set(pair) & set(words))
        return marks[0] + marked + marks[1]

    def _quotes(self, slot: re.Match[str], words: str) -> bool:
        is_label = slot[1] in LABELS
        if _NEEDS_QUOTES.search(words) and not _PROPER_PAIR.fullmatch(words):
            return not re.fullmatch(r"\w+ \d+, \d+", words) or self.random.random() < self.quoting_values
        if slot.string[slot.end() :].startswith("'s"):
            return False
        if slot[1] == "X" and slot.end() < len(slot.string):  # a sentence inside a sentence
            return True
        touches_a_slot = re.search(r"\b[A-Z]+\d? $", slot.string[: slot.start()])
        if touches_a_slot and not is_label and re.fullmatch("[a-z]+( .+)?", words):
            return " " in words or self.random.random() < 0.5
        if _HAS_A_JOINT.search(words.lower()) and self.random.random() < (0.8 if words[0].islower() else 0.4):
            return True
        return self.random.random() < (self.quoting_labels if is_label else self.quoting_values)


def _is_order(wording: Wording) -> bool:
    text = wording.text.replace("[", "").replace("]", "")
    first = text.split()[0].rstrip(",")
    has_a_break = re.search(
        r"[:;?\n]|\. |\.\.\.|, (it|I|we|that|there|who|which|the|my|no|sorry|hmm|don)\b", text
    )
    return (
        (first in ("ACT", "FIN") or first in entries("verbs"))
        and not has_a_break
        and not text.startswith("do ")
    )
