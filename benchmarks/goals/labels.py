"""Where in a goal each step of its plan lies, which is what the reader is taught."""

import re
from collections import Counter
from dataclasses import dataclass

from goals.clause import CLAUSE_END, END, FIXED
from rci_agent.instructions.plans import Intent

Extent = tuple[int, int]
# The word that stands for a step which has no span of its own.
CUES = {
    "submit": "submit|sen[dt]|sav|confirm|go|starts|reply|forward|search|finish",
    "close": "clos|dismiss|collaps|shut",
    "back": "back|previous",
    "reload": "reload|refresh",
    "refrain": "submit|send|sav|click|press|hit",
}


@dataclass(frozen=True)
class Label:
    anchor: int  # the character at which the step is announced, which no two steps share
    spans: tuple[Extent, ...]


def labelled(text: str, steps: list[tuple[Intent, str]]) -> tuple[str, tuple[Label, ...], tuple[Extent, ...]]:
    """The goal without its marks, its labels, and all its spans. Each step comes with its clause's mark."""
    goal, places, clauses = _unmarked(text)
    uses = Counter(name for step, _ in steps for name in set(step.spans))
    taken: set[int] = set()
    labels = []
    for step, end in steps:
        own = [name for name in (*step.arguments[::-1], *step.spans) if uses[name] == 1]
        # The first of the steps that share all their spans keeps the span, as in "open X, then close it".
        own += [name for name in step.arguments[::-1] if places[name][0] not in taken]
        anchor = places[own[0]][0] if own else _cue(step.verb, goal, clauses[end], [*places.values()], taken)
        taken.add(anchor)
        labels.append(Label(anchor, tuple(places[name] for name in step.spans)))
    return goal, tuple(labels), tuple(sorted(places.values()))


def _unmarked(text: str) -> tuple[str, dict[str, Extent], dict[str, Extent]]:
    goal, name, start, clause_start = "", "", 0, 0
    places: dict[str, Extent] = {}
    clauses: dict[str, Extent] = {}
    for character in text.replace(FIXED, ""):
        if character == END:
            places[name] = start, len(goal)
        elif CLAUSE_END.match(character):
            clauses[character], clause_start = (clause_start, len(goal)), len(goal)
        elif "\ue000" <= character < END:
            name, start = character, len(goal)
        else:
            goal += character
    return goal, places, clauses


def _cue(verb: str, goal: str, clause: Extent, spans: list[Extent], taken: set[int]) -> int:
    words = [
        word
        for word in re.compile(r"\w+").finditer(goal, *clause)
        if word.start() not in taken and not any(start <= word.start() < end for start, end in spans)
    ]
    cues = [word for word in words if re.match(CUES.get(verb, verb), word[0], re.IGNORECASE)]
    return (cues or words)[-1].start() if words else clause[1] - 1
