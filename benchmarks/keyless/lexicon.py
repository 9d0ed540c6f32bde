"""The model-labelled wordings in meanings/ and uses.txt."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from rci_agent.models.stepwise.picker import plain_form

HERE = Path(__file__).parent


@dataclass(frozen=True, eq=False)
class Meaning:
    wordings: tuple[str, ...]
    source: str
    family: int  # the meanings of one family are easily confused


@cache
def meanings() -> list[Meaning]:
    found, family = [], 0
    for path in sorted((HERE / "meanings").glob("*.txt")):
        for line in ["", *path.read_text(encoding="utf-8").splitlines()]:
            family += not line
            if line and not line.startswith("# "):
                found.append(Meaning(tuple(line.split("|")), path.stem, family))
    return found


@cache
def meanings_of(text: str) -> list[Meaning]:
    return _by_wording().get(plain_form(text), [])


@cache
def _by_wording() -> dict[str, list[Meaning]]:
    index = defaultdict(list)
    for meaning in meanings():
        for wording in dict.fromkeys(map(plain_form, meaning.wordings)):
            index[wording].append(meaning)
    return index


@cache
def rivals_of(meaning: Meaning) -> list[Meaning]:
    return [each for each in meanings() if each.family == meaning.family and each is not meaning]


def may_be_same(one: str, other: str) -> bool:
    return plain_form(one) == plain_form(other) or bool(set(meanings_of(one)) & set(meanings_of(other)))


def uses() -> dict[str, list[str]]:
    leading = {
        meaning.wordings[0]: meaning.wordings
        for meaning in reversed(meanings())
        if meaning.source in ("actions", "options")
    }
    lines = (
        line.split(": ", 1)
        for line in (HERE / "uses.txt").read_text(encoding="utf-8").splitlines()
        if line[0] != "#"
    )
    return {
        use: [w for each in words.split("|") for w in (leading[each[1:]] if each[0] == "@" else [each])]
        for use, words in lines
    }
