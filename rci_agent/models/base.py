"""What the agent asks of a model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, NotRequired, Protocol, TypedDict


class Message(TypedDict):
    role: Literal["system", "user", "assistant"]
    content: str
    picture: NotRequired[bytes]  # a PNG that goes with the text, for a model that can see


@dataclass(frozen=True)
class Request:
    messages: Sequence[Message]
    stage: str  # the name of the prompt template that ends the messages
    max_tokens: int  # for the visible reply; a served model gets room to think on top
    grammar: str | None  # GBNF for the whole reply, for an engine that can hold to one
    notify: Callable[[str], None]  # tells the user of a wait, a dropped parameter or a cut prompt


class Notices:
    """What a model has told the user already."""

    def __init__(self) -> None:
        self._told: dict[str, object] = {}

    def once(self, request: Request, topic: str, text: str) -> None:
        turn = object()
        if self._told.setdefault(topic, turn) is turn:  # in one step, as threads share a model
            request.notify(text)


@dataclass(frozen=True)
class Usage:
    prompt_tokens: int
    completion_tokens: int  # with those spent on thinking
    cached_tokens: int = 0  # part of prompt_tokens
    cache_write_tokens: int = 0  # another part


@dataclass(frozen=True)
class Reply:
    text: str  # without any reasoning
    usage: Usage | None = None
    cut_off: bool = False
    waited: float = 0.0  # seconds lost to rate limits, retries and a first download


class Model(Protocol):
    """Safe to share between threads. One that has `templates` is spoken to in those, and not in ours.

    One whose `blind` is true is known not to see pictures. A served model turns so when it refuses one.
    Its `destination` says where prompts go. It is "" for a model that is known to run on this machine.
    """

    def complete(self, request: Request) -> Reply:
        """Raises `ContextOverflow`, `LastingFault` or `Fault`."""

    def close(self) -> None: ...
