"""How many tokens a served model may write. Its thinking counts, and no endpoint says whether it thinks."""

import re

from rci_agent.models.base import Reply, Request
from rci_agent.models.cuts import is_a_window
from rci_agent.models.refusals import Refusal

# With an ordinary reply this makes 16,384, which nearly every model allows.
THINKING_TOKENS = 15_360
FEWEST_THINKING_TOKENS = 3072
MOST_THINKING_TOKENS = 4 * THINKING_TOKENS
SMALLEST_LIMIT = 256
_NAMES_THE_ROOM = re.compile(r"max.?(completion|output|new)?.?tokens", re.IGNORECASE)
_TOO_MUCH = re.compile(
    r"too (large|high|big)|at most|less than|greater than|range|limit|exceed|maximum|above|afford|[<>]",
    re.IGNORECASE,
)


class ReplyRoom:
    """Starts wide, and remembers what the endpoint says against that."""

    def __init__(self) -> None:
        self._thinking = THINKING_TOKENS
        self._longest = 0  # of the replies so far
        self._limit: int | None = None  # the most that the endpoint lets us ask for
        self._left_to_server = False

    def tokens(self, request: Request) -> int | None:
        if self._left_to_server:
            return None
        wanted = request.max_tokens + self._thinking
        return min(wanted, self._limit or wanted)

    def gives_way_to(self, refusal: Refusal, sent: int, request: Request) -> bool:
        """Whether the room is to blame for this refusal. If so, the next request asks for less."""
        said = refusal.message
        numbers = [int(n.replace(",", "")) for n in re.findall(r"\b\d{1,3}(?:,\d{3})\b|\b\d{1,9}\b", said)]
        named = sent in numbers or bool(_NAMES_THE_ROOM.search(f"{refusal.parameter} {said}"))
        if refusal.kind in ("overflow", "too_large"):
            # The prompt and the room must fit together. With no limit given, the server offers what is left.
            sum_given = "requested" in said.lower() and any(
                0 <= total - sent < most < total for total in numbers for most in numbers
            )
            if blamed := named or sum_given:
                self._left_to_server = True
            return blamed
        if refusal.kind in ("request", "quota", "server") and named and _TOO_MUCH.search(said):
            lower = [n for n in numbers if SMALLEST_LIMIT <= n < sent and n != refusal.status]
            limit = max(lower) if lower else sent // 2
            if lower or (refusal.kind == "request" and limit >= request.max_tokens):
                self._limit = limit
                return True
        return False

    def ease_rate(self) -> None:
        """OpenAI, Azure and Groq count the room against the tokens of a minute, whether it is used or not."""
        self._thinking = min(
            self._thinking, max(self._thinking // 4, 2 * self._longest, FEWEST_THINKING_TOKENS)
        )

    def learn(self, reply: Reply) -> None:
        if reply.usage:
            self._longest = max(self._longest, reply.usage.completion_tokens)
        if reply.cut_off and not reply.text:  # it all went on thinking
            self._thinking = min(max(2 * self._thinking, THINKING_TOKENS), MOST_THINKING_TOKENS)

    def window_was_full(self, reply: Reply, sent: int | None, request: Request) -> bool:
        """Whether it was the window that cut this reply off, so that only a shorter prompt helps."""
        if not (reply.cut_off and reply.usage):
            return False
        written = reply.usage.completion_tokens
        if sent is None:
            return self._left_to_server and written < request.max_tokens
        return written < sent and is_a_window(reply.usage.prompt_tokens + written)
