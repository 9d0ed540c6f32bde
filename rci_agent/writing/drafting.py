"""Draft and Rewrite: several candidates for one passage, brought to length and ranked."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import median
from typing import Annotated, Any

from pydantic import BaseModel, Field

from rci_agent.writing.editing import unsourced_numbers
from rci_agent.writing.prose import Unusable, cleaned, count_words, runs_of, sentences, tagged
from rci_agent.writing.scribe import GaveUp, Scribe, filled

LONGEST_PASSAGE = 4000  # in words
SHORTEST_PASSAGE = 30
ROUNDS = 2  # of drafts, before one that is too long is trimmed
LOWEST_YIELD, HIGHEST_YIELD = 0.2, 5.0
MOST_REPEATED = 0.6
# In points of the ratings: for a text that is all repetition, and for each number that no document has.
REPEAT_PENALTY, NUMBER_PENALTY = 20, 0.5

Stars = Annotated[float, Field(ge=1, le=5)]


class Rating(BaseModel):
    relevance: Stars
    coherence: Stars
    only_text: bool


class Ratings(BaseModel):
    ratings: list[Rating]


class Cuts(BaseModel):
    remove: list[int]


@dataclass
class Drafter:
    scribe: Scribe
    candidates: int
    yields: float = 1.0  # the words that the model writes for each that is asked of it
    _written: set[tuple[str, ...]] = field(default_factory=set)

    def note(self, passage: str) -> None:
        self._written.update(runs_of(passage))

    def best_first(self, brief: Mapping[str, Any], target: float, fewest: int, most: int) -> list[str]:
        """Candidates with between `fewest` and `most` words, or else the nearest that could be had."""

        def miss(text: str) -> int:
            return max(fewest - count_words(text), count_words(text) - most, 0)

        drafts: list[str] = []
        for first in range(0, ROUNDS * self.candidates, self.candidates):
            new = self._drafts(brief, target, range(first, first + self.candidates))
            if ranked := self._ranked(brief, [draft for draft in new if not miss(draft)]):
                return ranked
            drafts += filter(miss, new)
        too_long = [draft for draft in drafts if count_words(draft) > most]
        if not (ranked := self._ranked(brief, sorted(too_long or drafts, key=miss)[: self.candidates])):
            raise GaveUp(f"each draft held a refusal or remarks to the user. One began {new[0][:150]!r}")
        return [self._trimmed(ranked[0], most)] if too_long else ranked

    def _drafts(self, brief: Mapping[str, Any], target: float, takes: range) -> list[str]:
        asked = max(round(target / self.yields), 5)

        def read(reply: str) -> str:
            text = cleaned(tagged(reply, "passage"))
            if not min(SHORTEST_PASSAGE, target / 4) <= (length := count_words(text)) <= LONGEST_PASSAGE:
                raise Unusable(f"it had {length} words in place of {asked}")
            if self._repeated(text) > MOST_REPEATED:
                raise Unusable("it mostly repeated words that were already written")
            return text

        def draft(take: int) -> str | GaveUp:
            try:
                return self.scribe.ask("write_draft", read, **brief, words=asked, take=take)
            except GaveUp as failure:
                return failure

        outcomes = self.scribe.side_by_side(draft, takes)
        if not (drafts := [each for each in outcomes if isinstance(each, str)]):
            raise GaveUp(str(outcomes[0]))
        self.yields = min(max(median(map(count_words, drafts)) / asked, LOWEST_YIELD), HIGHEST_YIELD)
        return list(dict.fromkeys(drafts))

    def _ranked(self, brief: Mapping[str, Any], drafts: Sequence[str]) -> list[str]:
        def read(reply: str) -> list[Rating]:
            if len(ratings := filled(Ratings, reply).ratings) != len(drafts):
                raise Unusable(f"it had {len(ratings)} ratings for {len(drafts)} candidates")
            return ratings

        ratings = self.scribe.ask("write_rank", read, **brief, drafts=drafts) if drafts else []
        scores = {}
        for draft, rating in zip(drafts, ratings, strict=True):
            # The patterns that find chatter and refusals know only English, so the model looks for them too.
            if rating.only_text:
                numbers = unsourced_numbers(draft, brief["excerpts"]) if brief["excerpts"] else []
                penalty = REPEAT_PENALTY * self._repeated(draft) + NUMBER_PENALTY * len(numbers)
                scores[draft] = rating.relevance + rating.coherence - penalty
        return sorted(scores, key=lambda draft: -scores[draft])

    def _trimmed(self, text: str, most: int) -> str:
        """The model names the sentences that can be spared, and as few go as need to. The last one stays."""
        parts = sentences(text)
        if len(parts) < 3:
            return text
        values = {"sentences": [part.strip() for part in parts], "excess": count_words(text) - most}
        for number in self.scribe.ask("write_trim", lambda reply: filled(Cuts, reply).remove, **values):
            can_go = 1 < number < len(parts) and _has_whole_quotes(parts[number - 1])
            if can_go and count_words("".join(parts)) > most:
                parts[number - 1] = "\n" * parts[number - 1].count("\n")
        return re.sub(r"\n{3,}", "\n\n", re.sub(r" +\n", "\n", "".join(parts)))

    def _repeated(self, text: str) -> float:
        """The share of its runs of words that came before, in it or in the text so far."""
        runs = runs_of(text)
        return 1 - len(set(runs) - self._written) / len(runs) if runs else 0


def _has_whole_quotes(sentence: str) -> bool:
    return sum(map(sentence.count, '"“”„«»「」')) % 2 == 0
