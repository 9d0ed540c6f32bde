"""How alike two phrases are in their letters and words."""

import re
import unicodedata
from difflib import SequenceMatcher
from functools import lru_cache

_WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+(?:\+\+|#(?!\w))?")
_SHORTENED = {"m": " am", "re": " are", "ve": " have", "ll": " will"}
_CONTRACTION = re.compile(rf"(?i)(?<=[a-z])['\u2019]({'|'.join(_SHORTENED)})\b")
_ENDING = re.compile(r"(?<=[a-z]{3})(ies|ing|ed|es|(?<!s)s|e|y)$")


@lru_cache(maxsize=20_000)
def words_of(text: str) -> tuple[str, ...]:
    """In lower case and without accents. A text with no word, such as "+", is its own word."""
    text = _CONTRACTION.sub(lambda found: _SHORTENED[found[1].lower()], text)
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])|['\u2019]s\b", " ", text).replace("&", " and ")
    plain = "".join(c for c in unicodedata.normalize("NFKD", spaced) if not unicodedata.combining(c))
    return tuple(_WORD.findall(plain.casefold())) or tuple(text.split())


@lru_cache(maxsize=20_000)
def stems_of(text: str) -> tuple[str, ...]:
    return tuple(re.sub(r"(?<=..)([a-z])\1$", r"\1", _ENDING.sub("", word)) for word in words_of(text))


def letters_of(text: str) -> str:
    return "".join(words_of(text))


def words_not_in(text: str, other: str) -> list[str]:
    if letters_of(text) == letters_of(other):
        return []
    return [
        word for word, stem in zip(words_of(text), stems_of(text), strict=True) if stem not in stems_of(other)
    ]


def are_opposed(phrase: str, name: str) -> bool:
    """As "paid" is to "unpaid", however alike the two are otherwise."""
    name = re.sub(r"(?i)\bun ", "un", name)  # markup may part the two
    ours, theirs = words_not_in(phrase, name), words_not_in(name, phrase)
    pairs = [(a, b) for a in ours for b in theirs]
    return any(
        a == f"{no}{b}" or b == f"{no}{a}" for a, b in pairs for no in ("un", "dis", "de", "in", "non")
    )


def overlap(phrase: str, name: str) -> float:
    """From 0 to 2, for a first ranking."""
    return sum(
        1 - len(words_not_in(a, b)) / max(len(words_of(a)), 1) for a, b in ((phrase, name), (name, phrase))
    )


def spelling_traits(phrase: str, name: str) -> list[float]:
    ours, theirs = stems_of(phrase), stems_of(name)
    unmet, extra = words_not_in(phrase, name), words_not_in(name, phrase)
    joined, others = f" {' '.join(ours)} ", f" {' '.join(theirs)} "
    letters, other_letters = letters_of(phrase), letters_of(name)
    return [
        phrase == name,
        phrase.casefold() == name.casefold().strip(" :*"),
        letters == other_letters,
        ours == theirs,
        len(unmet) / max(len(ours), 1),
        len(extra) / max(len(theirs), 1),
        not unmet,
        not extra,
        joined in others,
        others in joined,
        others.startswith(joined),
        joined.startswith(others),
        joined.endswith(others),
        len(letters) > 2 and letters in other_letters,
        SequenceMatcher(None, letters[:40], other_letters[:40]).ratio(),
        SequenceMatcher(None, "".join(unmet)[:40], "".join(extra)[:40]).ratio() if unmet and extra else 0,
        any(word[0].isdigit() for word in unmet),
        any(word[0].isdigit() for word in extra),
        phrase[:1].isupper(),
        all(word.capitalize() in phrase for word in unmet) and bool(unmet),
        1 / max(len(ours), 1),
        1 / max(len(theirs), 1),
        min(len(extra), 12) / 12,
        min(len(letters), 8) / 8,
    ]
