"""Edit: check a passage against the known facts, mend it by the smallest change, and note what is new."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from pydantic import BaseModel

from rci_agent.writing.prose import Unusable, cleaned, count_words, last_words, terms
from rci_agent.writing.scribe import Scribe, filled

FACTS_SHOWN = 40
NEW_FACTS = 10
LONGEST_FACT = 300  # in characters
SUMMARY_WORDS = 120
# In words. An edit may take out a whole sentence that nothing supports, but may not write a long new one.
MOST_ADDED, MOST_REMOVED = 20, 40
MOST_OF_A_PASSAGE = 0.25


class Mend(BaseModel):
    against: str
    old: str
    new: str


class FactChange(BaseModel):
    fact: int
    now: str


class Findings(BaseModel):
    edits: list[Mend]
    changed: list[FactChange] = []
    new: list[str] = []
    summary: str


@dataclass(frozen=True)
class Edited:
    """A passage, and what is known once it stands."""

    text: str
    facts: list[str]
    summary: str
    mends: list[Mend]


def bearing_on(text: str, facts: Sequence[str]) -> list[str]:
    """The facts that share the most with the text, in the table's order. A rare word counts for more."""
    wanted, bags = set(terms(text)), [set(terms(fact)) for fact in facts]
    spread = Counter(term for bag in bags for term in bag)
    scores = [math.fsum(math.log(1 + len(bags) / spread[term]) for term in bag & wanted) for bag in bags]
    best = sorted(range(len(facts)), key=lambda n: -scores[n])
    # The oldest say who the people are, and the newest say how things stand, whatever words the text uses.
    edges = [*range(len(facts))[: FACTS_SHOWN // 4], *range(len(facts))[-FACTS_SHOWN // 8 :]]
    return [facts[n] for n in sorted(list(dict.fromkeys([*edges, *best]))[:FACTS_SHOWN])]


def unsourced_numbers(text: str, known: Sequence[str]) -> list[str]:
    def numbers(text: str) -> dict[str, str]:
        return {re.sub(r"\D", "", n): n for n in re.findall(r"\d+(?:[.,:]\d+)*", text)}

    sourced = numbers(" ".join(known))
    return [number for digits, number in numbers(text).items() if digits not in sourced]


def edit(
    scribe: Scribe, text: str, facts: Sequence[str], summary: str = "", excerpts: Sequence[str] = ()
) -> Edited:
    shown = bearing_on(text, facts)

    def read(reply: str) -> Edited:
        found = filled(Findings, reply)
        if not all(1 <= change.fact <= len(shown) for change in found.changed):
            raise Unusable("`changed` named a fact that is not in the table")
        outdated = {shown[change.fact - 1] for change in found.changed}
        added = [*(change.now for change in found.changed), *found.new[:NEW_FACTS]]
        table = [fact for fact in facts if fact not in outdated]
        table += [" ".join(fact.split())[:LONGEST_FACT] for fact in added if fact.strip()]
        mends = [mend for mend in found.edits if mend.old != mend.new]
        recent = last_words(found.summary, 2 * SUMMARY_WORDS)
        return Edited(mended(text, mends), list(dict.fromkeys(table)), recent, mends)

    return scribe.ask(
        "write_edit",
        read,
        passage=text,
        facts=shown,
        summary=summary,
        excerpts=excerpts,
        numbers=unsourced_numbers(text, excerpts) if excerpts else [],
        new_facts=NEW_FACTS,
        summary_words=SUMMARY_WORDS,
    )


def mended(text: str, mends: Sequence[Mend]) -> str:
    result, changed = text, 0
    for mend in mends:
        if not mend.old or result.count(mend.old) != 1:
            raise Unusable(f"`old` must be in the passage exactly once, and {mend.old[:80]!r} is not")
        old, new = terms(mend.old), terms(mend.new)
        kept = sum(block.size for block in SequenceMatcher(None, old, new, False).get_matching_blocks())
        removed, added = _share_of(mend.old, kept), _share_of(mend.new, kept)
        changed += max(removed, added)
        allowed = max(MOST_OF_A_PASSAGE * count_words(text), MOST_ADDED)
        if removed > MOST_REMOVED or added > MOST_ADDED or changed > allowed:
            raise Unusable("the edits changed too much: change only the few words that are wrong")
        before, after = result.split(mend.old)
        if not mend.new and before[-1:] in ("", " ", "\n"):
            after = after.lstrip(" ")
        result = before + mend.new + after
    return cleaned(result) if mends else text


def _share_of(text: str, kept: int) -> int:
    """How many of its words are not among the `kept` terms."""
    return round(count_words(text) * (1 - kept / max(len(terms(text)), 1)))
