"""Goals of one to eight clauses, joined as people join them, each with its plan."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import count, pairwise
from random import Random
from typing import Literal

from goals.clause import CLAUSE_END, FIXED, SPAN, Clause, ClauseWriter, in_ing
from goals.labels import Extent, Label, labelled
from goals.typist import typed
from goals.vocabulary import entries
from goals.wordings import FOLDERS, Wording, wordings
from rci_agent.instructions.plans import Intent, written

Split = Literal["training", "development", "all"]

CLAUSES = {1: 28, 2: 28, 3: 20, 4: 11, 5: 6, 6: 3, 7: 2, 8: 2}  # how often a goal has so many, in percent
MOST_STEPS = 14  # past which a goal gets no further clause
LONGEST_SENTENCE = 90  # in characters, likewise
# Forms and clicks are most of what people ask, whatever the number of ways to say each.
SHARES = {
    "fields": 18, "clicks": 13, "boxes": 9, "moving": 8, "tables": 8, "concrete": 6, "questions": 3,
    "whole": 4, "everyday": 28, "miniwob": 2, "letters": 1,
}  # fmt: skip
# Some goals are drawn from one source alone. Training has five stretches, each with its own shares: short
# goals teach the most for their tokens, long ones come second, and what must not be done third. The last
# two are mostly of goals that were written whole, which are the most like what people type.
ALONE = (
    {"whole": 0.12, "everyday": 0.14, "miniwob": 0.15, "letters": 0.015},
    {"whole": 0.1, "everyday": 0.06, "errands": 0.16, "miniwob": 0.08, "joined": 0.11, "letters": 0.02},
    {"whole": 0.1, "errands": 0.2, "miniwob": 0.07, "joined": 0.13, "letters": 0.02, "cautions": 0.14},
    {"typed": 0.75, "whole": 0.02, "miniwob": 0.05, "joined": 0.06, "letters": 0.01, "cautions": 0.03},
    {"typed": 0.4, "lessons": 0.32, "miniwob": 0.05, "joined": 0.055, "letters": 0.01, "cautions": 0.025},
)
# A goal never forbids in general what one of its steps may do.
FORBIDS = {
    "submit|send the|save anything|delete anything|log out|logged in": {"submit", "click", "press", "solve"},
    "stay on|already open|page already": {"open", "goto", "back", "forward"},
    "sort anything": {"sort"},
    "close the": {"close"},
}
JOINED_VERBS = {"set", "type", "choose", "click", "open", "focus", "complete", "submit"}
SCOPED_VERBS = {"set", "type", "choose", "tick", "untick", "clear", "click", "toggle"}


@dataclass(frozen=True)
class Sample:
    goal: str
    steps: tuple[Intent, ...]
    wordings: tuple[Wording, ...]
    labels: tuple[Label, ...]  # where in the goal each step is
    named: tuple[Extent, ...]  # every span, with those that the goal only forbids, takes back or explains

    @property
    def plan(self) -> str:
        return written(self.steps)


@dataclass(frozen=True)
class Telling:
    """Some clauses as they are told, with their steps in the order in which they are to be done."""

    text: str
    steps: tuple[Intent, ...]
    is_order: bool = False
    is_open: bool = False  # it ends in a way that would swallow a lightly joined clause


def samples(seed: int = 0, split: Split = "training", stretch: int = 0) -> Iterator[Sample]:
    """Endless samples. Those for development use only held-out wordings, and those for training none."""
    for index in count():
        yield GoalWriter(Random(f"{seed}/{index}/{split}"), split, stretch).sample()


@cache
def _pool(split: Split, group: str) -> list[Wording]:
    kept = [w for w in wordings() if (w.place or w.source) == group]
    if group == "joined":  # with MiniWoB++'s own wordings of the tasks that need no reasoning
        kept += [w for w in wordings() if w.source == "miniwob" and {s.verb for s in w.steps} <= JOINED_VERBS]
    kept = [w for w in kept if split == "all" or w.held_out == (split == "development")]
    return kept + [wording for wording in kept if wording.is_usual and not wording.place] * 3


class GoalWriter:
    def __init__(self, random: Random, split: Split, stretch: int = 0) -> None:
        self.stretch = stretch
        self.random = random
        self.split = split
        self.writer = ClauseWriter(random)
        self.used: list[Wording] = []
        self.verbs: set[str] = set()
        self.ends: dict[int, str] = {}  # the mark that ends each step's clause, by the step's identity
        self.refrains: list[Intent] = []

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
        marked = [*told.steps, *self.refrains]
        goal, labels, named = labelled(text, [(step, self.ends[id(step)]) for step in marked])
        spans = dict(SPAN.findall(CLAUSE_END.sub("", text.replace(FIXED, ""))))
        steps = tuple(step.with_spans(spans.__getitem__) for step in marked)
        return Sample(goal, steps, tuple(self.used), labels, named)

    def _ended(self, clause: Clause) -> Clause:
        mark = chr(0xF0000 + len(set(self.ends.values())))
        self.ends |= {id(step): mark for step in clause.steps}
        body = clause.text.rstrip("?.")
        return replace(clause, text=body + mark * bool(clause.steps) + clause.text[len(body) :])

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
        if not pool:
            return None
        clause = self._ended(self._clause(pool))
        self.refrains += clause.steps
        return clause.text

    def _clauses(self) -> list[Clause]:
        wanted = self.random.choices(list(CLAUSES), list(CLAUSES.values()))[0]
        shares = ALONE[self.stretch]
        alone = self.random.choices([*shares, ""], [*shares.values(), 1 - sum(shares.values())])[0]
        wanted = (
            self.random.randint(2, 7)
            if self.stretch and alone in ("joined", "everyday", "errands")
            else wanted
        )
        wanted = 1 if alone in ("whole", "letters") else wanted
        wanted = self.random.choice([1, 1, 2]) if alone == "cautions" else wanted
        wanted = self.random.choice([1] * 7 + [2]) if alone in FOLDERS else wanted
        clauses: list[Clause] = []
        while len(clauses) < wanted and sum(len(clause.steps) for clause in clauses) < MOST_STEPS + 4 * bool(
            self.stretch
        ):
            source = alone or self.random.choices(list(SHARES), list(SHARES.values()))[0]
            source = (
                self.random.choice([source, "everyday", "fields", "clicks"])
                if source == "errands"
                else source
            )
            source = "everyday" if source == "cautions" and len(clauses) < wanted - 1 else source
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
        if alone not in ("miniwob", "joined") and self._chance(0.7):  # people mostly send a form last
            clauses.sort(key=lambda clause: clause.steps[-1].verb == "submit" or "FIN" in clause.wording.text)
        return list(map(self._ended, clauses))

    def _listed(self, clauses: list[Clause]) -> Telling:
        bullet = self._any("bullets")
        texts = [clause.text for clause in clauses]
        if aside := self._stepless("aside", 0.15):
            texts.insert(self.random.randint(1, len(texts)), aside)
        lines = [bullet.format(n=n) + text for n, text in enumerate(texts, 1)]
        if self._chance(0.35):
            lines.insert(0, self._any("headings"))
        between = " " if "{n}" in bullet and self._chance(0.4) else "\n"
        return Telling(between.join(lines), tuple(step for clause in clauses for step in clause.steps))

    def prose(self, clauses: list[Clause]) -> Telling:
        is_joined = all(clause.wording.source in ("miniwob", "joined") for clause in clauses)
        if (
            len(clauses) > 1
            and self._chance((0.75 if self.stretch > 1 else 0.5) if is_joined else 0.2)
            and (told := self._in_runs(clauses))
        ):
            return told
        if len(clauses) > 2 and self._chance(0.12):
            first, last = clauses[0], clauses[-1]
            if self._chance(0.5) and (ending := self._fitted("afterthoughts", a=first)):
                rest = self._chained(clauses[1:])
                return Telling(rest.text + ending, first.steps + rest.steps)
            if start := self._fitted("forethoughts", b=last):
                rest = self._chained(clauses[:-1], framed=False)
                return Telling(start + rest.text, rest.steps + last.steps)
        return self._chained(clauses)

    def _in_runs(self, clauses: list[Clause]) -> Telling | None:
        """One sentence whose two halves have several clauses each, perhaps with other sentences around it."""
        start = self.random.randrange(len(clauses) - 1) if self._chance(0.35) else 0
        end = self.random.randint(start + 2, len(clauses)) if self._chance(0.5) else len(clauses)
        middle = start + 1 if self._chance(0.5) else self.random.randrange(start + 1, end)
        ordering = r"\b(after|before|first|later|when|once|until|but)\b"
        fit = (
            c.is_order
            or (self.stretch > 1 and c.wording.source in ("miniwob", "joined") and "." not in c.wording.text)
            for c in clauses[start:end]
        )
        if not all(fit) or any(re.search(ordering, SPAN.sub("", c.text)) for c in clauses[start:end]):
            return None
        forms = {}
        for key, run in (("a", clauses[start:middle]), ("b", clauses[middle:end])):
            joins = ["", *(self._any("run joins") for _ in run[1:])]
            forms[key] = "".join(join + clause.text for join, clause in zip(joins, run, strict=True))
        text = self._filled("runs out of order" if self._chance(0.8) else "runs in order", forms)
        if before := clauses[:start]:
            text = (
                self.prose(before).text
                + self.random.choice(
                    [". ", ". Then ", ". Next, "] if self.stretch < 2 else entries("firm joins")
                )
                + text
            )
        if after := clauses[end:]:
            text += self._any("firm joins") + self.prose(after).text
        return Telling(text, tuple(step for clause in clauses for step in clause.steps))

    def _filled(self, name: str, forms: dict[str, str]) -> str:
        forms = forms | {f"{key}ing": ing for key, text in forms.items() if (ing := in_ing(text))}
        fitting = [each for each in entries(name) if set(re.findall(r"{(\w+)}", each)) <= forms.keys()]
        return self.random.choice(fitting).format(**forms)

    def _fitted(self, name: str, **clauses: Clause) -> str | None:
        """One of the named patterns around these clauses, if they are orders that can stand in it."""
        if not all(clause.is_order and not _is_long(clause) for clause in clauses.values()):
            return None
        return self._filled(name, {key: clause.text for key, clause in clauses.items()})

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
        if (
            after.is_order
            and not before.text.endswith("?")
            and before.steps
            and before.steps[-1].verb != "solve"
            and self._chance(0.3)
        ):
            return self.random.choice([", ", ", and ", ", then "])
        if self._chance(0.3 if after.is_order else 0.7):
            return self.random.choice([". ", ". ", ". ", "; "])
        return self._any("last joins" if is_last and self._chance(0.4) else "firm joins")


def _is_long(clause: Clause) -> bool:
    """Whether "before" or "after" could be read as bearing on only a part of the clause."""
    words = SPAN.sub("", clause.text)
    ordering = r"\b(then|after|before|first|later|again|when|once|until|finish|end|but|so|if|followed)\b|,"
    return bool(re.search(ordering, words)) or (len(clause.steps) > 1 and " and " in words)
