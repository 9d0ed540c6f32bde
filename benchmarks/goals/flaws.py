"""Plans with one known flaw, for teaching the critique."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from random import Random

from goals.generator import Sample
from goals.language import Step, written

FLAWS = ("dropped", "invented", "cut", "order")
_WORD = re.compile(r"\w+(?:['.@+-]\w+)*")


@dataclass(frozen=True)
class Flawed:
    flaw: str
    steps: tuple[Step, ...]
    line: int  # from 1: the step that is wrong, or where the dropped one belongs
    # The goal's words that the flaw bears on: those that a dropped step leaves uncovered, the span of an
    # invented step, the whole of a cut value, or the spans of the step that must come first.
    evidence: tuple[str, ...]

    @property
    def plan(self) -> str:
        return written(self.steps)


def uncovered(goal: str, steps: tuple[Step, ...]) -> list[str]:
    """The runs of the goal's words that lie in no span. It needs no right plan, so a critique may see it."""
    covered: set[int] = set()
    for span in (span for step in steps for span in step.spans):
        whole = rf"(?<!\w){re.escape(span)}(?!\w)"
        places = [set(range(*found.span())) for found in re.finditer(whole, goal)]
        covered |= next((place for place in places if not place & covered), set())
    rest = "".join("\0" if index in covered else character for index, character in enumerate(goal))
    runs = (run.strip(" \n.,;:\"'`“”()") for run in rest.split("\0"))
    return [run for run in runs if _WORD.search(run)]


def flawed(sample: Sample, flaw: str, random: Random) -> Flawed | None:
    """The sample's plan with such a flaw, or None if it can have none, as one step has no wrong order."""
    make = {"dropped": _dropped, "invented": _invented, "cut": _cut, "order": _reordered}[flaw]
    choices = [each for each in make(sample, random) if each.steps != sample.steps]
    return random.choice(choices) if choices else None


def _dropped(sample: Sample, _: Random) -> Iterator[Flawed]:
    for index, step in enumerate(sample.steps):
        rest = sample.steps[:index] + sample.steps[index + 1 :]
        if not rest:
            return
        runs = uncovered(sample.goal, rest)
        # A step without spans, such as `submit`, shows only by its verb.
        signs = [rf"(?<!\w){re.escape(span)}(?!\w)" for span in step.spans] or [rf"(?i)\b{step.verb}"]
        old = uncovered(sample.goal, sample.steps) if step.spans else []
        evidence = [run for run in runs if run not in old and any(re.search(sign, run) for sign in signs)]
        if evidence:
            yield Flawed("dropped", rest, index + 1, tuple(evidence))


def _invented(sample: Sample, random: Random) -> Iterator[Flawed]:
    """Steps that the grammar allows: a repeat, a needless submit, or one made of words that ask for none."""
    at = random.randrange(len(sample.steps))
    extras = [(at + 1, sample.steps[at])]
    if not any(step.verb in ("submit", "click", "press", "solve") for step in sample.steps):
        extras.append((len(sample.steps), Step("submit")))
    # Doing what the person forbade, or took back, is the invention that does most harm.
    for span in sample.unasked:
        verb = random.choice(["click", "choose", "tick", "open", "clear"])
        extras += [(random.randint(0, len(sample.steps)), Step(verb, (span,)))] * 3
    spare = [word for run in uncovered(sample.goal, sample.steps) for word in re.findall(r"\w{5,}", run)]
    if spare:
        extras.append((at, Step(random.choice(["click", "open", "choose"]), (random.choice(spare),))))
    for index, step in extras:
        yield Flawed("invented", (*sample.steps[:index], step, *sample.steps[index:]), index + 1, step.spans)


def _cut(sample: Sample, random: Random) -> Iterator[Flawed]:
    for index, step in enumerate(sample.steps):
        if not step.arguments or step.verb == "read":
            continue
        whole = step.arguments[-1]
        breaks = [found.span() for found in re.finditer(r"(?<=\w)\W+(?=\w)", whole)]
        parts = [whole[:start] for start, _ in breaks] * 2 + [whole[end:] for _, end in breaks]
        parts += re.findall(r"^(?:0+|-)([1-9][\d.]*)$", whole)  # 007 as 7, and -4 as 4
        if parts:
            part = random.choice(parts)
            short = replace(step, arguments=(*step.arguments[:-1], part))
            yield Flawed(
                "cut", (*sample.steps[:index], short, *sample.steps[index + 1 :]), index + 1, (whole,)
            )


def _reordered(sample: Sample, _: Random) -> Iterator[Flawed]:
    for index in range(len(sample.steps) - 1):
        first, second = sample.steps[index : index + 2]
        # Two fields or boxes may be filled in either order, so that swap would be no flaw.
        if {first.verb, second.verb} - {"set", "choose", "tick", "untick", "clear", "toggle", "read"}:
            steps = (*sample.steps[:index], second, first, *sample.steps[index + 2 :])
            yield Flawed("order", steps, index + 1, first.spans)
