"""Goals of one to eight clauses, joined as people join them, each with its plan."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import count, pairwise
from random import Random
from typing import Literal

from goals.clause import FIXED, SPAN, Clause, ClauseWriter
from goals.language import Step, written
from goals.typist import typed
from goals.vocabulary import entries
from goals.wordings import Wording, wordings

Split = Literal["training", "development", "all"]

CLAUSES = {1: 24, 2: 24, 3: 18, 4: 12, 5: 8, 6: 6, 7: 4, 8: 4}  # how often a goal has so many, in percent
MOST_STEPS = 14  # past which a goal gets no further clause
LONGEST_SENTENCE = 90  # in characters, likewise
# Forms and clicks are most of what people ask, whatever the number of ways to say each.
SHARES = {
    "fields": 25, "clicks": 19, "boxes": 12, "moving": 13, "tables": 13, "concrete": 9, "questions": 5,
    "miniwob": 4,
}  # fmt: skip
# A goal never forbids in general what one of its steps may do.
FORBIDS = {
    "submit|send the|save anything|delete anything|log out|logged in": {"submit", "click", "press", "solve"},
    "stay on|already open|page already": {"open", "goto", "back", "forward"},
    "sort anything": {"sort"},
    "close the": {"close"},
}
SCOPED_VERBS = {"set", "type", "choose", "tick", "untick", "clear", "click", "toggle"}


@dataclass(frozen=True)
class Sample:
    goal: str
    steps: tuple[Step, ...]
    wordings: tuple[Wording, ...]
    unasked: tuple[str, ...]  # what the goal names only to forbid it, take it back or explain

    @property
    def plan(self) -> str:
        return written(self.steps)


@dataclass(frozen=True)
class Telling:
    """Some clauses as they are told, with their steps in the order in which they are to be done."""

    text: str
    steps: tuple[Step, ...]
    is_order: bool = False
    is_open: bool = False  # it ends in a way that would swallow a lightly joined clause


def samples(seed: int = 0, split: Split = "training") -> Iterator[Sample]:
    """Endless samples. Those for development use only held-out wordings, and those for training none."""
    for index in count():
        yield GoalWriter(Random(f"{seed}/{index}/{split}"), split).sample()


@cache
def _pool(split: Split, group: str) -> list[Wording]:
    kept = [w for w in wordings() if (w.place or w.source) == group]
    kept = [w for w in kept if split == "all" or w.held_out == (split == "development")]
    return kept + [wording for wording in kept if wording.is_usual and not wording.place] * 3


class GoalWriter:
    def __init__(self, random: Random, split: Split) -> None:
        self.random = random
        self.split = split
        self.writer = ClauseWriter(random)
        self.used: list[Wording] = []
        self.verbs: set[str] = set()

    def sample(self) -> Sample:
        clauses = self._clauses()
        self.verbs = {step.verb for clause in clauses for step in clause.steps}
        is_list = len(clauses) > 1 and self._chance(0.2) and not any("\n" in each.text for each in clauses)
        told = self._listed(clauses) if is_list else self.prose(clauses)
        text = told.text
        if opening := self._stepless("opening", 0.08):
            stop = "\n" if is_list else self.random.choice([". ", ". ", " - "])
            text = opening + stop + text
        if closing := self._stepless("closing", 0.08):
            text += ("\n" if "\n" in text else ". ") + closing
        text = typed(text, self.random)
        spans = dict(SPAN.findall(text))
        steps = tuple(step.with_spans(spans.__getitem__) for step in told.steps)
        asked = {span for step in steps for span in step.spans}
        unasked = tuple(span for span in spans.values() if span not in asked)
        return Sample(SPAN.sub(r"\2", text).replace(FIXED, ""), steps, tuple(self.used), unasked)

    def _chance(self, share: float) -> bool:
        return self.random.random() < share

    def _any(self, name: str) -> str:
        return self.random.choice(entries(name))

    def _clause(self, pool: list[Wording]) -> Clause:
        wording = self.random.choice(pool)
        if wording in self.used:
            wording = self.random.choice([each for each in pool if each not in self.used] or pool)
        self.used.append(wording)
        return self.writer.clause(wording)

    def _stepless(self, place: str, share: float) -> str | None:
        if not self._chance(share):
            return None
        banned = [words for words, verbs in FORBIDS.items() if verbs & self.verbs]
        pool = [w for w in _pool(self.split, place) if not any(re.search(words, w.text) for words in banned)]
        return self._clause(pool).text if pool else None

    def _clauses(self) -> list[Clause]:
        wanted = self.random.choices(list(CLAUSES), list(CLAUSES.values()))[0]
        clauses: list[Clause] = []
        while len(clauses) < wanted and sum(len(clause.steps) for clause in clauses) < MOST_STEPS:
            source = self.random.choices(list(SHARES), list(SHARES.values()))[0]
            clause = self._clause(_pool(self.split, source))
            step = clause.steps[0]
            is_plain = len(clause.steps) == 1 and step.verb in SCOPED_VERBS and not step.modifiers
            is_plain = is_plain and clause.wording.has_slots and not step.flags
            if is_plain and clause.is_order and not _is_long(clause) and self._chance(0.08):
                clause = self.writer.scoped(clause)
            clauses.append(clause)
            # People who fill several fields tend to say each the same way.
            if is_plain and self._chance(0.06):
                clauses.append(self.writer.clause(clause.wording))
        del clauses[wanted:]
        if self._chance(0.7):  # people mostly send a form last
            clauses.sort(key=lambda clause: clause.steps[-1].verb == "submit")
        return clauses

    def _listed(self, clauses: list[Clause]) -> Telling:
        bullet = self._any("bullets")
        texts = [clause.text for clause in clauses]
        if aside := self._stepless("aside", 0.15):
            texts.insert(self.random.randint(1, len(texts)), aside)
        lines = [bullet.format(n=n) + text for n, text in enumerate(texts, 1)]
        if self._chance(0.35):
            lines.insert(0, self._any("headings"))
        between = " " if ")" in bullet and self._chance(0.5) else "\n"
        return Telling(between.join(lines), tuple(step for clause in clauses for step in clause.steps))

    def prose(self, clauses: list[Clause]) -> Telling:
        if len(clauses) > 2 and self._chance(0.12):
            first, last = clauses[0], clauses[-1]
            if self._chance(0.5) and (ending := self._fitted("afterthoughts", a=first)):
                rest = self._chained(clauses[1:])
                return Telling(rest.text + ending, first.steps + rest.steps)
            if start := self._fitted("forethoughts", b=last):
                rest = self._chained(clauses[:-1], framed=False)
                return Telling(start + rest.text, rest.steps + last.steps)
        return self._chained(clauses)

    def _fitted(self, name: str, **clauses: Clause) -> str | None:
        """One of the named patterns around these clauses, if they are orders that can stand in it."""
        if not all(clause.is_order and not _is_long(clause) for clause in clauses.values()):
            return None
        forms = {key: clause.text for key, clause in clauses.items()}
        forms |= {f"{key}ing": clause.ing for key, clause in clauses.items() if clause.ing}
        fitting = [each for each in entries(name) if set(re.findall(r"{(\w+)}", each)) <= forms.keys()]
        return self.random.choice(fitting).format(**forms)

    def _tellings(self, clauses: list[Clause]) -> Iterator[Telling]:
        left = list(clauses)
        while left:
            a = left.pop(0)
            order = "told out of order" if self._chance(0.7) else "told in order"
            if left and self._chance(0.45) and (text := self._fitted(order, a=a, b=left[0])):
                yield Telling(text, a.steps + left.pop(0).steps, is_open=True)
            else:
                has_a_scope = any(step.modifiers or step.flags for step in a.steps)
                is_open = not a.is_order and (has_a_scope or bool(re.search("[,;:?.\n]", a.wording.text)))
                yield Telling(a.text, a.steps, a.is_order, is_open or a.steps[-1].verb in ("solve", "read"))
            if aside := self._stepless("aside", 0.07):
                yield Telling(aside, (), is_open=True)

    def _chained(self, clauses: list[Clause], framed: bool = True) -> Telling:
        tellings = list(self._tellings(clauses))
        text = tellings[0].text
        if framed and tellings[0].is_order:
            if len(tellings) > 1 and self._chance(0.1):
                text = self._any("firsts") + text
            elif self._chance(0.25):
                text = self._any("frames").format(a=text)
        for index, (before, after) in enumerate(pairwise(tellings), 2):
            has_room = len(re.split(r"[.?;] |\n", text)[-1]) < LONGEST_SENTENCE
            text += self._join(before, after, has_room, is_last=index == len(tellings) > 2) + after.text
        return Telling(text, tuple(step for telling in tellings for step in telling.steps))

    def _join(self, before: Telling, after: Telling, has_room: bool, is_last: bool) -> str:
        if "\n" in before.text + after.text:
            return "\n"
        if not after.steps:
            return self.random.choice([". ", ". ", "; ", " - "])
        may_run_on = has_room and not before.is_open
        if may_run_on and after.is_order and self._chance(0.75 if before.is_order else 0.3):
            join = self._any("light joins")
            return ", then " if join == ", " and "," in before.text else join
        if may_run_on and not (after.is_order or after.is_open) and self._chance(0.3):
            return ", and " if "," in before.text else self.random.choice([", ", ", and "])
        if self._chance(0.3 if after.is_order else 0.7):
            return self.random.choice([". ", ". ", ". ", "; "])
        return self._any("last joins" if is_last and self._chance(0.4) else "firm joins")


def _is_long(clause: Clause) -> bool:
    """Whether "before" or "after" could be read as bearing on only a part of the clause."""
    words = SPAN.sub("", clause.text)
    ordering = r"\b(then|after|before|first|later|again|when|once|until|finish|end|but|so|if|followed)\b|,"
    return bool(re.search(ordering, words)) or (len(clause.steps) > 1 and " and " in words)
