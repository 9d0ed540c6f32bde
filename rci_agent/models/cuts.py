"""Notices from the counted tokens that a server dropped part of a prompt and answered all the same.

We do not have the model's tokenizer, so every figure here is a bound with a wide margin.
"""

import re
import threading
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rci_agent.models.base import Message

SMALLEST_WINDOW = 2048
# No shorter prompt overflows that window, and a cut through a message leaves at least half of it.
SHORTEST_CUT_CHARS = 5000
FEWEST_LEFT = SMALLEST_WINDOW // 2
SURE_SHARE = 0.6  # of `_tokens`, which no tokenizer goes below
LIKELY_SHARE = 0.8
DRIFT = 0.05  # a router may count the same text with another chat template
_PIECE = re.compile(r"[^\w\s]?[^\W\d_]+|\d{1,3}|[^\w\s]+")  # as tokenizers split text before they merge
_FRAME = "<|start of a message|>"  # stands for the tokens that a chat template adds


@dataclass(frozen=True)
class _Counted:
    lines: Counter[str]
    pictures: set[bytes]
    reported: int
    tokens: float  # at least


class CutWatch:
    def __init__(self) -> None:
        self._thread = threading.local()  # each holds one conversation at a time
        self._counts_are_whole = self._estimate_is_low = True
        self._highest = 0  # the window is no smaller

    def was_cut(self, messages: Sequence[Message], counted: int, is_ollama: bool) -> bool:
        """Ollama counts every call alike, and cuts a message to just the size of its window."""
        lines = Counter(line for m in messages for line in (_FRAME, *m["content"].split("\n")))
        pictures = {m["picture"] for m in messages if "picture" in m}
        before: _Counted | None = getattr(self._thread, "last", None)
        estimate = _tokens(lines.elements())
        least = SURE_SHARE * estimate
        if before and before.pictures <= pictures:
            # The last count is exact, so only the lines that came and went since then are a guess.
            gone = sum(len(line.encode()) + 1 for line in (before.lines - lines).elements())
            came = _tokens((lines - before.lines).elements()) * (LIKELY_SHARE if is_ollama else SURE_SHARE)
            least = max(least, before.tokens - gone + came)

        # A server that drops messages keeps these. One that counts less skips its cache, or makes counts up.
        kept = [*(m for m in messages[:-1] if m["role"] == "system"), messages[-1]]
        if counted < min(FEWEST_LEFT, SURE_SHARE * _tokens(m["content"] for m in kept)):
            self._counts_are_whole = False
        if is_a_window(counted):
            sent = max(least, estimate if self._estimate_is_low else 0)
            cut = counted < sent or (is_ollama and counted.bit_count() == 1 and counted >= self._highest)
        else:
            constant = before is not None and counted == before.reported
            cut = counted < least if is_ollama else counted < (1 - DRIFT) * least and not constant
        size = sum(len(m["content"]) for m in messages)
        if cut and self._counts_are_whole and size >= SHORTEST_CUT_CHARS:
            return True
        self._highest = max(self._highest, counted)
        self._estimate_is_low &= estimate <= counted
        self._thread.last = _Counted(lines, pictures, counted, max(counted, least))
        return False


def is_a_window(tokens: int) -> bool:
    """Whether this is a power of two, as most windows are, give or take the few tokens that servers keep."""
    return any(near >= SMALLEST_WINDOW and near.bit_count() == 1 for near in range(tokens - 4, tokens + 5))


def _tokens(texts: Iterable[str]) -> int:
    """A low estimate: a token seldom spans two words, or holds more than four characters on average."""
    text = "\n".join(texts).replace(_FRAME, "")
    return min(len(_PIECE.findall(text)), len(text) // 4)
