"""Chooses the words by which a script knows an element's record: those that the goal used to pick it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from rci_agent.instructions import phrases
from rci_agent.instructions.arguments import Clue, Target
from rci_agent.instructions.dates import date_in, written_as
from rci_agent.instructions.parser import Instruction
from rci_agent.instructions.phrases import MOMENT, folded, holds, is_common, without_passing
from rci_agent.instructions.purpose import Purpose
from rci_agent.instructions.surroundings import Phrase, Surroundings, is_its_title

LONGEST_CLUE = 100
MOST_FURTHER = 12
_ON_ONE_RECORD = re.compile(r"(?i)(delete|remove|archive|open|edit|view|approve|reject)$")


@dataclass
class Trail:
    """What the steps so far have done with the variables' values."""

    picked: set[str] = field(default_factory=set)  # a target went by it
    searched: set[str] = field(default_factory=set)  # it was typed into a search field
    entered: set[str] = field(default_factory=set)  # it was typed or chosen elsewhere

    def has_sought(self, value: str) -> bool:
        return value in self.picked or value in self.searched


def clue_for(text: str, value: str, *, in_record: bool) -> Clue:
    """For a value within a longer text. What stands beside it shows where the value starts and ends."""
    found = next(phrases.mentions(text, value))
    before, after = found.string[: found.start()], found.string[found.end() :]
    # In a record, a capital word beside it is more of that record's name.
    word = r"\b[a-z]+" if in_record and not is_common(value) else r"[^\W\d]+"
    left = re.search(rf"(?:{word})?\W*$", before)
    right = re.match(r" [a-z]+\b| ?[^\w\s]*", after)
    start, end = left.start() if left else len(before), right.end() if right else 0
    words = (before[start:] + found[0] + after[:end]).strip()
    before, after = before[:start].strip(), after[end:].strip()
    return Clue(words, "" if before or after else "exactly", more_before=bool(before), more_after=bool(after))


class Clues:
    """For one element of one step."""

    def __init__(self, around: Surroundings, purpose: Purpose, step: Instruction, trail: Trail) -> None:
        self._around, self._purpose, self._step, self._trail = around, purpose, step, trail
        self._own = [phrase for phrase in around.phrases if not phrase.depth]
        self._outer = [phrase for phrase in around.phrases if phrase.depth]
        # What a step is about to enter says nothing of where it belongs.
        entering = folded(step.text or "")
        texts = dict.fromkeys(each.text for each in purpose.spellings)
        self._values = [text for text in texts if folded(text) != entering or trail.has_sought(text)]
        self.by_variable = self._of_variables()

    def needed_beside(self, element: Target) -> tuple[Clue, ...]:
        """What must hold of the record, even if the page has no other element like this one now."""
        name = element.value if element.by == "name" else ""
        outer = [clue for clue in self._of_the_page(name) if not holds(name, clue.words)]
        if not self._around.is_record:
            return tuple(outer)
        title = next((phrase for phrase in self._own if phrase.title), None)
        is_titled = bool(name and title and folded(title.text).strip(" :*") == folded(name))
        if is_titled and self._step.facts.suits:  # a field with its label is no record
            return ()
        own = [
            *self.by_variable.values(),
            *(_clue(phrase) for phrase in self._own if self._is_stressed(phrase)),
        ]
        if title and is_titled:
            # What was picked before is in it only by the way, as a card is in the column that it went to.
            aside = [clue for value, clue in self.by_variable.items() if value in self._trail.picked]
            aside = aside if self._around.kind == "card" else []
            own = [clue for clue in own if clue not in aside and folded(clue.words) != folded(name)]
            is_value = any(folded(name) == folded(value) for value in self._values)
            may_be_mentioned = is_value and not element.column and len(self._own) > 1
            own = (
                [_clue(title), *own]
                if may_be_mentioned or (outer and not own and outer[0].place != "as heading")
                else own
            )
        elif element.column and not outer:
            own = [clue for clue in own if folded(clue.words) != folded(name)] if own else self._title_clue()
        return tuple(
            dict.fromkeys([*(own or ([] if is_titled or element.column else self._title_clue())), *outer])
        )

    def further(self) -> Iterator[Clue]:
        """What else may tell it from its likes, the goal's words first."""
        asked = [p for p in self._own + self._outer if p.kind != "own" and holds(self._purpose.goal, p.text)]
        headings = [p for p in self._outer if p.title or p.heading]
        rest = [
            p for p in self._own if p.kind in ("text", "control") and not re.fullmatch(r"[\W\d]{1,4}", p.text)
        ]
        near = [p for p in self._outer if p.kind == "text" and not self._around.is_record and p.depth < 3]
        lasting = filter(_lasts, dict.fromkeys(asked + headings + rest + near))
        yield from map(_clue, list(lasting)[:MOST_FURTHER])

    def tied_by(self, target: Target) -> set[str]:
        """The variables whose next values may lead to a record for which the same words would be wrong."""
        said = [clue.words for clue in target.within if any(holds(p.text, clue.words) for p in self._own)]
        said += [target.value] if target.by == "name" and is_its_title(self._around) else []
        spellings, trail = self._purpose.spellings, self._trail
        if all(
            holds(self._purpose.goal, words) or any(holds(words, s.text) for s in spellings) for words in said
        ):
            return set()
        used = {each.name for each in spellings if any(holds(words, each.text) for words in said)}
        return used or {each.name for each in spellings if each.text in trail.searched - trail.picked}

    def _title_clue(self) -> list[Clue]:
        fitting = [phrase for phrase in self._own if not MOMENT.fullmatch(phrase.text)]
        given = [clue.words for each in (self._step.target, self._step.onto) if each for clue in each.within]
        for test in (
            lambda phrase: _lasts(phrase) and any(holds(phrase.text, words) for words in given),
            lambda phrase: phrase.kind != "own" or phrase.title,
            _lasts,
            lambda phrase: not re.fullmatch(r"\W*\d{1,3}\W*", phrase.text),  # it may only count the rows
            lambda phrase: phrase.kind != "field",
            lambda phrase: phrase.title,
        ):
            fitting = list(filter(test, fitting)) or fitting
        return list(map(_clue, fitting[:1]))

    def _is_stressed(self, phrase: Phrase) -> bool:
        """Whether the goal has it as a name, and not as a word that the record has by chance."""
        text, goal = phrase.text, self._purpose.fixed_words
        if not holds(goal, text) or folded(text) == folded(self._step.text or "") or phrase.kind == "field":
            return False
        if phrase.title and not phrase.depth:
            return True
        as_a_name = not (text.isalpha() and text.islower()) or f'"{text}"' in goal
        within_a_sentence = re.search(rf"[^.!?\s]\s*{phrases.pattern_of(text)}", goal)
        is_plain = phrase.kind == "text" or (phrase.title and phrase.kind == "control")
        return bool(is_plain and as_a_name and within_a_sentence and not is_common(text))

    def _of_variables(self) -> dict[str, Clue]:
        found: dict[str, Phrase] = {}
        for value in self._values:
            whole = [phrase for phrase in self._own if folded(phrase.text) == folded(value)]
            # A part of another variable's value is that variable's.
            partly = [p for p in self._own if holds(p.text, value) and p not in found.values()]
            if phrase := min(whole or partly, key=lambda p: (p.kind == "field", not p.title), default=None):
                found[value] = phrase

        def is_telling(value: str, phrase: Phrase) -> bool:
            if phrase.title or value in self._trail.searched:
                return True
            by_the_way = phrase.kind == "field" or is_common(value) or value in self._trail.entered
            return not by_the_way and folded(phrase.text) == folded(value)

        telling = {value: phrase for value, phrase in found.items() if is_telling(value, phrase)}
        return {value: self._clue_within(phrase, value) for value, phrase in (telling or found).items()}

    def _of_the_page(self, name: str) -> Iterator[Clue]:
        """A dialog or a page that is about one record must be about the next one too."""
        step = self._step
        if step.facts.passive or step.verb.startswith("scroll"):
            return
        for value in self._values:
            stating = (phrase for phrase in self._outer if self._states(phrase, value))
            phrase = min(stating, key=lambda p: (not p.heading, not p.title, p.kind == "field"), default=None)
            if phrase and not any(holds(clue.words, value) for clue in self.by_variable.values()):
                yield self._clue_within(phrase, value)
        if step.facts.clicks and not self._around.is_record:
            # It may be the only card of a list.
            acts_on_one = (
                self._around.kind == "page" and _ON_ONE_RECORD.match(name) and not self._purpose.variables
            )
            titles = [p for p in self._outer if p.title and _lasts(p) and p.kind != "field"]
            named = list(filter(self._is_stressed, titles))
            yield from map(_clue, named or [p for p in titles[-1:] if acts_on_one])
            yield from self._month_shown(name)

    def _states(self, phrase: Phrase, value: str) -> bool:
        if not holds(phrase.text, value) or (self._step.verb == "drag" and value in self._trail.picked):
            return False
        if is_common(value) and folded(phrase.text) != folded(value) and not self._trail.has_sought(value):
            # "Order 7" is meant where the goal speaks of an order.
            words = re.findall(r"[^\W\d]+", clue_for(phrase.text, value, in_record=False).words)
            if not any(holds(self._purpose.fixed_words, word) for word in words):
                return False
        if phrase.heading:
            return True
        if phrase.title and phrase.kind != "field":
            return self._trail.has_sought(value) or value not in self._trail.entered
        is_whole, in_dialog = folded(phrase.text) == folded(value), self._around.kind == "dialog"
        if phrase.kind == "text" and in_dialog:
            return self._trail.has_sought(value)
        is_stated = phrase.kind == "text" or (phrase.kind == "field" and in_dialog)
        is_at_hand = phrase.depth < 3 and not (
            self._around.is_record or is_common(value) or value in self._trail.entered
        )
        return (
            is_whole
            and is_stated
            and self._step.facts.clicks
            and (self._trail.has_sought(value) or is_at_hand)
        )

    def _month_shown(self, name: str) -> list[Clue]:
        """A calendar opens on the present month, so the same clicks may lead to another next time."""
        for day in filter(None, map(date_in, self._purpose.variables.values())):
            if name == str(day.day):
                for forms in (["MMMM YYYY"], ["MMM YYYY"], ["MMMM", "YYYY"], ["MMM", "YYYY"]):
                    texts = [written_as(day, form) for form in forms]
                    if all(any(folded(p.text) == folded(text) for p in self._outer) for text in texts):
                        return [Clue(text, "exactly") for text in texts]
        return []

    def _clue_within(self, phrase: Phrase, value: str) -> Clue:
        return _placed(clue_for(phrase.text, value, in_record=not phrase.depth), phrase)


def _lasts(phrase: Phrase) -> bool:
    return not MOMENT.search(phrase.text) and (phrase.title or without_passing(phrase.text) == phrase.text)


def _clue(phrase: Phrase) -> Clue:
    start = phrase.text[:LONGEST_CLUE].rpartition(" ")[0]
    is_cut = len(phrase.text) > LONGEST_CLUE and start
    return _placed(Clue(start, more_after=True) if is_cut else Clue(phrase.text, "exactly"), phrase)


def _placed(clue: Clue, phrase: Phrase) -> Clue:
    if phrase.column:
        return replace(clue, place="under", column=without_passing(phrase.column) or phrase.column)
    if phrase.heading and not phrase.title:
        return replace(clue, place="as heading")
    return replace(clue, place="as title") if phrase.title else clue
