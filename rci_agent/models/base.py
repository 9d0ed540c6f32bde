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
    max_tokens: int
    grammar: str | None  # GBNF for the whole reply, for an engine that can hold to one
    notify: Callable[[str], None]  # tells the user of a wait, a dropped parameter or a cut prompt


@dataclass(frozen=True)
class Usage:
    prompt_tokens: int
    completion_tokens: int
    cached_tokens: int = 0


@dataclass(frozen=True)
class Reply:
    text: str  # without any reasoning
    usage: Usage | None = None
    cut_off: bool = False
    waited: float = 0.0  # seconds lost to rate limits and retries


class Model(Protocol):
    """Safe to share between threads. One that has `templates` is spoken to in those, and not in ours."""

    def complete(self, request: Request) -> Reply:
        """Raises `ContextOverflow`, `LastingFault` or `Fault`."""

    def close(self) -> None: ...
