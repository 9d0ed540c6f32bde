"""Capitals, stops and slips, as a careful, a casual or a hurried person leaves them."""

import re
from random import Random

from goals.clause import SPAN

_START = re.compile(r"(?:^|(?<!\.\.)[.?] |\n)(?:[-*•] |\(?\d\)? )?[\ue000-\uf8fd]?([a-z])(?!\w*[@/.]\w)")
_SHORT = {"the": "teh", "you": "u", "please": "plz", "with": "w/", "to": "to ", "and": "adn"}


def typed(text: str, random: Random) -> str:
    text = re.sub(r"\?(\.+|[;,])", "?", text)
    habit = random.choices(["careful", "casual", "hurried"], [55, 30, 15])[0]
    if habit == "careful":
        return _stopped(_capitalised(text), random)
    if habit == "casual":
        return text
    parts = SPAN.split(text)  # each stretch outside the spans, then a span's name and words
    whole = [span[0] for span in SPAN.finditer(text)]
    return "".join(_slipped(part, random) + span for part, span in zip(parts[::3], [*whole, ""], strict=True))


def _capitalised(text: str) -> str:
    inside = {index for span in SPAN.finditer(text) for index in range(span.start() + 2, span.end())}
    return _START.sub(lambda s: s[0] if s.start(1) in inside else s[0][:-1] + s[1].upper(), text)


def _stopped(text: str, random: Random) -> str:
    if "\n" in text or text.endswith("?") or random.random() < 0.2:
        return text
    asks = re.match("(Can|Could|Would) you", re.split(r"[.?] ", text)[-1])
    return text + ("?" if asks else ".")


def _slipped(part: str, random: Random) -> str:
    def slip(found: re.Match[str]) -> str:
        word = found[0]
        # A slip in "untick" or "disable" could turn it into its opposite.
        if random.random() > 0.08 or word.startswith(("un", "dis", "de")):
            return word
        at = random.randrange(1, len(word) - 1)
        swapped = word[:at] + word[at + 1] + word[at] + word[at + 2 :]
        return random.choice([swapped, word[:at] + word[at + 1 :], word[: at + 1] + word[at:]])

    part = re.sub(r"[a-z]{4,}", slip, part.lower())
    part = re.sub(r"(?<=[a-z])'(?=[a-z])", lambda _: "" if random.random() < 0.6 else "'", part)
    for word, short in _SHORT.items():
        if random.random() < 0.1:
            part = re.sub(rf"\b{word}\b", short, part, count=1)
    return part
