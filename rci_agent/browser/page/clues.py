"""Chooses the words by which a script knows an element's record: those that the goal used to pick it."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace

from rci_agent.browser.page.locating import Phrase, Surroundings, is_its_title
from rci_agent.instructions.arguments import Clue, Target
from rci_agent.instructions.parser import Instruction
from rci_agent.instructions.phrases import (
    MOMENT,
    folded,
    holds,
    is_common,
    mentions,
    pattern_of,
    without_passing,
)
from rci_agent.instructions.purpose import Purpose, Spelling

LONGEST_CLUE = 100
MOST_FURTHER = 12


def clue_for(text: str, value: str, kind: str) -> Clue:
    """For a value within a longer text. What stands beside it shows where the value starts and ends."""
    found = next(mentions(text, value))
    before, after = found.string[: found.start()], found.string[found.end() :]
    # In a row, a capital word beside it is more of this record's name.
    word = r"[^\W\d]+" if kind in ("dialog", "page") or is_common(value) else r"\b[a-z]+"
    left = re.search(rf"(?:{word})?[^\w]*$", before)
    right = re.match(r"\W*[a-z]+\b" if after[:1] == " " and after[1:2].islower() else r" ?[^\w\s]*", after)
    start, end = left.start() if left else len(before), right.end() if right else 0
    words = (before[start:] + found[0] + after[:end]).strip()
    return Clue(words, more_before=bool(before[:start].strip()), more_after=bool(after[end:].strip()))


class Clues:
    """For one element. `picked` and `searched` are the values that earlier steps have looked for."""

    def __init__(
        self,
        around: Surroundings,
        purpose: Purpose,
        step: Instruction,
        picked: Collection[str],
        searched: Collection[str],
    ) -> None:
        self._around, self._purpose, self._step = around, purpose, step
        self._picked, self._searched = picked, searched
        self._own = [phrase for phrase in around.phrases if not phrase.depth]
        self._outer = [phrase for phrase in around.phrases if phrase.depth]
        self._by_variable = self._of_variables()

    @property
    def has_variable(self) -> bool:
        return bool(self._by_variable)

    def needed_beside(self, element: Target) -> tuple[Clue, ...]:
        """What must hold of the record, even if the page has no other element like this one now."""
        name = element.value if element.by == "name" else ""
        # A link in a known column needs no clue that only repeats it.
        says_it = bool(name and (element.column or not self._around.is_record or self._is_control))
        own = [
            *self._by_variable,
            *(_clue(p) for p in self._own if self._is_stressed(p) and folded(p.text) != folded(name)),
        ]
        is_named = bool(name) and (
            is_its_title(self._around) or any(holds(name, s.text) for s in self._purpose.spellings)
        )
        if not own and not is_named and self._around.is_record:
            own = self._title_clue()
        outer = [clue for clue in self._of_the_page() if not holds(name, clue.words)]
        if says_it and not outer:
            own = [clue for clue in own if folded(clue.words) != folded(name)]
        if self._around.is_record and not own:
            own = self._title_clue() if outer else []
            outer = outer if own else []
        return tuple(dict.fromkeys([*own, *outer]))

    def further(self) -> Iterator[Clue]:
        """What else may tell it from its likes, the goal's words first."""
        asked = [p for p in self._own + self._outer if p.kind != "own" and holds(self._purpose.goal, p.text)]
        headings = [p for p in self._outer if p.title]
        rest = [p for p in self._own if p.kind == "text" and not re.fullmatch(r"[\W\d]{1,4}", p.text)]
        near = [p for p in self._outer if p.kind == "text" and not self._around.is_record and p.depth < 3]
        lasting = (phrase for phrase in dict.fromkeys(asked + headings + rest + near) if _lasts(phrase))
        yield from map(_clue, list(lasting)[:MOST_FURTHER])

    def tied_by(self, target: Target) -> tuple[str, ...]:
        """The variables whose next values might lead to a record that the same words do not fit."""
        said = [clue.words for clue in target.within if any(holds(p.text, clue.words) for p in self._own)]
        said += [target.value] if target.by == "name" and is_its_title(self._around) else []
        spellings = self._purpose.spellings
        used = {each.name for each in spellings if any(holds(words, each.text) for words in said)}
        found_out = [
            w
            for w in said
            if not holds(self._purpose.goal, w) and not any(holds(w, s.text) for s in spellings)
        ]
        searched = {
            each.name for each in spellings if each.text in self._searched and each.text not in self._picked
        }
        return tuple(sorted(used or searched)) if found_out else ()

    @property
    def _is_control(self) -> bool:
        return (
            any(phrase.kind == "own" for phrase in self._own)
            and self._step.verb != "drag"
            and self._around.kind == "card"
            and len(self._own) < 2
        )

    def _title_clue(self) -> list[Clue]:
        texts = [phrase for phrase in self._own if phrase.kind != "own" and _lasts(phrase)] or self._own
        # A number at the start of a row may only count the rows.
        worded = [phrase for phrase in texts if not re.fullmatch(r"\W*\d{1,3}\W*", phrase.text)] or texts
        worded = [phrase for phrase in worded if phrase.kind != "field"] or worded
        return [_clue(next((phrase for phrase in worded if phrase.title), worded[0]))] if worded else []

    def _is_stressed(self, phrase: Phrase) -> bool:
        """Whether the goal has it as a name, and not as a word that the record has by chance."""
        text, goal = phrase.text, self._purpose.fixed_words
        if (
            phrase.kind in ("own", "field")
            or folded(text) == folded(self._step.text or "")
            or not holds(goal, text)
        ):
            return False
        if phrase.kind == "control" and not phrase.title:
            return False
        as_a_name = not text.isalpha() or not text.islower() or f'"{text}"' in goal
        within_a_sentence = re.search(rf"[^.!?\s]\s*{pattern_of(text)}", goal)
        return bool(
            (as_a_name and within_a_sentence and not is_common(text)) or (phrase.title and not phrase.depth)
        )

    def _of_variables(self) -> list[Clue]:
        found: list[tuple[Spelling, Phrase, Clue]] = []
        for spelling in self._purpose.spellings:
            if folded(spelling.text) == folded(
                self._step.text or ""
            ) and spelling.text not in self._picked | set(self._searched):
                continue
            whole = [p for p in self._own if folded(p.text) == folded(spelling.text)]
            # A part of another variable's value is that variable's.
            partly = [
                p
                for p in self._own
                if holds(p.text, spelling.text) and all(p != other for _, other, _ in found)
            ]
            if phrase := min(whole or partly, key=lambda p: (p.kind == "field", not p.title), default=None):
                clue = None if whole else clue_for(phrase.text, spelling.text, self._around.kind)
                found.append((spelling, phrase, _clue(phrase, clue)))

        def is_telling(spelling: Spelling, phrase: Phrase, clue: Clue) -> bool:
            is_whole = folded(phrase.text) == folded(spelling.text)
            by_chance = is_common(spelling.text) and spelling.text not in self._searched
            return phrase.title or (
                phrase.kind != "field" and not by_chance and (is_whole or spelling.text in self._searched)
            )

        return [clue for _, _, clue in [each for each in found if is_telling(*each)] or found]

    def _of_the_page(self) -> Iterator[Clue]:
        """A dialog or a page that is about one record must be about the next one too."""
        step, kind = self._step, self._around.kind
        if step.facts.passive or step.verb.startswith("scroll"):
            return
        for spelling in self._purpose.spellings:
            text = spelling.text
            was_picked, was_sought = text in self._picked, text in self._searched
            if folded(text) == folded(step.text or "") or any(
                holds(c.words, text) for c in self._by_variable
            ):
                continue
            for phrase in sorted(self._outer, key=lambda p: (not p.title, p.kind == "field")):
                if not holds(phrase.text, text) or (
                    is_common(text) and not (was_picked or was_sought or phrase.title)
                ):
                    continue
                is_whole = folded(phrase.text) == folded(text)
                states_it = (
                    is_whole
                    and (was_picked or was_sought)
                    and phrase.kind in ("text", "field" * (kind == "dialog"))
                )
                if (
                    (phrase.title and phrase.kind != "field")
                    or (kind == "dialog" and phrase.kind == "text" and was_picked)
                    or states_it
                ):
                    yield _clue(phrase, None if is_whole else clue_for(phrase.text, text, "page"))
                    break
        if step.facts.clicks and not self._around.is_record:
            yield from (_clue(p) for p in self._outer if p.title and p.depth == 1 and self._is_stressed(p))


def _lasts(phrase: Phrase) -> bool:
    return not MOMENT.search(phrase.text) and (phrase.title or without_passing(phrase.text) == phrase.text)


def _clue(phrase: Phrase, part: Clue | None = None) -> Clue:
    clue = part or Clue(phrase.text)
    if len(clue.words) > LONGEST_CLUE and not part and " " in clue.words[:LONGEST_CLUE]:
        clue = Clue(clue.words[:LONGEST_CLUE].rpartition(" ")[0], more_after=True)
    if phrase.column:
        return replace(clue, place="under", column=without_passing(phrase.column) or phrase.column)
    return replace(
        clue, place="as title" if phrase.title else "" if clue.more_before or clue.more_after else "exactly"
    )
