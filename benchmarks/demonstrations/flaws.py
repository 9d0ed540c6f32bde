"""Flawed drafts: a sound plan with one thing wrong, in the same words, and the critique that names it."""

import re
import string
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

from teachers.lesson import ordinal, quoted
from teachers.page import Page

LINE_LIMIT = 120  # of the reply grammar
# Words that a plan may take from the goal, each with those that it could be confused with.
FAMILIES = [
    family.split()
    for family in (
        "red green blue yellow black magenta aqua cyan white purple orange pink grey lime olive",
        "small large",
        "circle rectangle triangle letter digit",
        "radio checkbox text textarea button",
        "star delete",
        "Reply Forward",
        "reply retweet like share",
        "top bottom",
    )
]


@dataclass(frozen=True)
class Flaw:
    kind: str
    steps: list[str]
    subject: str  # what a critique must mention to have named it
    detail: str  # the step that is lost or out of place, or the wrong value

    @property
    def problem(self) -> str:
        if self.kind == "value":
            return f"{self.detail} should be {self.subject}"
        return f"{'missing' if self.kind == 'missing' else 'too early'}: {self.detail}"

    @property
    def critique(self) -> str:
        return f"Problem: {self.problem}"


def plan_of(steps: list[str]) -> str:
    return "\n".join(f"{number}. {step}" for number, step in enumerate(steps, 1))


def flaw_in(steps: list[str], goal: str, page: Page, random: Random) -> Flaw | None:
    """None where the plan is one step that takes nothing from the goal."""
    # A model copies a value wrongly more often than it loses or moves a step.
    kinds = [(_missing(steps, random), 3), (_disordered(steps), 2), (_wrong(steps, goal, page, random), 5)]
    options = [([f for f in flaws if len(f.problem) <= LINE_LIMIT], weight) for flaws, weight in kinds]
    if not (options := [option for option in options if option[0]]):
        return None
    return random.choice(random.choices(*zip(*options, strict=True))[0])


def flaw_between(draft: list[str], sound: list[str]) -> Flaw | None:
    """The first thing that is wrong with a model's own draft."""
    lost, extra = [step for step in sound if step not in draft], [step for step in draft if step not in sound]
    if not lost:
        early = next((ours for ours, theirs in zip(draft, sound, strict=False) if ours != theirs), "")
        return Flaw("order", draft, early, early) if early and not extra else None
    if extra and len(extra[0].split()) == len(lost[0].split()):
        words = [pair for pair in zip(extra[0].split(), lost[0].split(), strict=True) if pair[0] != pair[1]]
        if len(words) == 1:
            wrong, right = (word.strip('",') for word in words[0])
            return Flaw("value", draft, right, wrong)
    return Flaw("missing", draft, lost[0], lost[0])


def _missing(steps: list[str], random: Random) -> Iterator[Flaw]:
    for at, step in enumerate(steps):
        names = step.removeprefix("Tick ").split(", ")
        if step.startswith("Tick ") and len(names) > 1:
            lost = names.pop(random.randrange(len(names)))
            draft = [*steps[:at], f"Tick {', '.join(names)}", *steps[at + 1 :]]
            yield Flaw("missing", draft, lost, f"Tick {lost}")
        elif len(steps) > 1:
            yield Flaw("missing", steps[:at] + steps[at + 1 :], step, step)


def _disordered(steps: list[str]) -> Iterator[Flaw]:
    """Only the last step is moved: the others can often be done in any order."""
    *earlier, last = steps
    for at in range(len(earlier)):
        yield Flaw("order", [*earlier[:at], last, *earlier[at:]], last, last)


def _wrong(steps: list[str], goal: str, page: Page, random: Random) -> Iterator[Flaw]:
    for at, step in enumerate(steps):
        for value in _values(step, goal):
            other = _mistaken(value, goal, page, random)
            found = list(_whole(value).finditer(step, 1))
            if other and found and other.lower() != value.lower() and not _whole(other).search(step):
                changed = step[: found[-1].start()] + other + step[found[-1].end() :]
                if changed not in steps and len(changed) <= LINE_LIMIT:
                    draft = [*steps[:at], changed, *steps[at + 1 :]]
                    yield Flaw("value", draft, value, other)


def _whole(value: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w-]){re.escape(value)}(?!\w)")


def _values(step: str, goal: str) -> list[str]:
    """What the step takes from the goal, and so can be checked against it."""
    rest = step.partition(" ")[2]
    candidates = quoted(rest) or [text for text in quoted(goal) if text and _whole(text).search(rest)]
    for word in [] if candidates else re.findall(r"(?<!\w)-\d+|[@\w]+", rest):
        listed = step.startswith(("Tick ", "Hover ")) and word not in ("the", "word", "like")
        if listed or not (word.isalpha() and word.islower()) or any(word in each for each in FAMILIES):
            candidates.append(word)
    return [value for value in candidates if value and _whole(value).search(goal)]


def _mistaken(value: str, goal: str, page: Page, random: Random) -> str:
    if re.fullmatch(r"-\d+", value):
        return random.choice([value[1:], str(int(value) - 1)])
    if found := re.fullmatch(r"(\d+)(st|nd|rd|th)?", value):
        number = abs(int(found[1]) + random.choice([-2, -1, 1, 2, 3])) or 1
        return ordinal(number) if found[2] else str(number).zfill(len(found[1]))
    if named := page.named(value):
        peers = [each.name for each in page.all(named[0].tag) if each.name not in ("", value)]
        return random.choice(peers) if peers else ""
    for family in FAMILIES:
        if value in family:
            return random.choice([word for word in family if word != value])
    if value in ("Submit", "Search", "AM", "PM"):
        return {"AM": "PM", "PM": "AM"}.get(value, "")
    shape = r"@\w+" if value.startswith("@") else r"(?<![\w@])[A-Z][a-z]{2,}"
    others = [text for text in quoted(goal) if text != value]
    if re.fullmatch(shape, value):
        others += [word for word in re.findall(shape, page.text) if word not in goal]
    return random.choice(others) if others and random.random() < 0.7 else misspelt(value, random)


def misspelt(text: str, random: Random) -> str:
    places = [at for at, letter in enumerate(text) if letter.isalnum()]
    if not places:
        return text + "a"
    at = random.choice(places)
    if len(places) > 3 and random.random() < 0.4:
        return text[:at] + text[at + 1 :]
    letters = string.digits if text[at].isdigit() else string.ascii_lowercase
    return text[:at] + random.choice(letters.replace(text[at].lower(), "")) + text[at + 1 :]
