"""Reads a chat completion, as servers really send one."""

import re
from typing import Any

from rci_agent.errors import Fault
from rci_agent.models.base import Reply, Usage

_THINK = "think|thinking|thought|reasoning"
# Strings are matched too, so that a tag inside one is passed over.
_STRING_OR_TAG = re.compile(
    rf'"(?:[^"\\\n]|\\.)*+"|(?P<open>^[ \t]*<(?:{_THINK})>)|(?P<close></(?:{_THINK})>)',
    re.IGNORECASE | re.MULTILINE,
)
_CLOSE = re.compile(rf"</(?:{_THINK})>", re.IGNORECASE)


def without_reasoning(text: str) -> str:
    answer, position = "", 0
    while tag := _next_tag(text, position):
        if tag["close"]:  # the chat template supplied the opening tag
            answer, position = "", tag.end()
            continue
        answer += text[position : tag.start()]
        close = _next_tag(text, tag.end(), "close") or _CLOSE.search(text, tag.end())
        position = close.end() if close else len(text)
    return (answer + text[position:]).strip()


def _next_tag(text: str, position: int, kind: str | None = None) -> re.Match[str] | None:
    tags = (found for found in _STRING_OR_TAG.finditer(text, position) if found.lastgroup)
    return next((tag for tag in tags if kind in (None, tag.lastgroup)), None)


def read_completion(body: Any) -> Reply | None:
    """None if this is no completion at all."""
    match body:
        case {"choices": [{"message": dict(message)} as choice, *_]}:
            finish = choice.get("finish_reason")
        case _:
            return None
    if finish == "content_filter":
        raise Fault("the provider's content filter blocked the reply")
    if message.get("refusal"):
        raise Fault(f"the model refused: {message['refusal']}")
    if finish == "error":
        return None
    text = without_reasoning(_text(message.get("content")))
    return Reply(text, _usage(body), cut_off=finish in ("length", "max_tokens"))


def _text(content: Any) -> str:
    match content:
        case str(text) | {"type": "text" | "output_text", "text": str(text)}:
            return text
        case list(parts):
            return "".join(map(_text, parts))
    return ""


def _usage(body: dict[str, Any]) -> Usage | None:
    match body.get("usage"):
        case {"prompt_tokens": int(prompt), "completion_tokens": int(completion)} if prompt > 0:
            return Usage(prompt, completion, min(_cached_tokens(body), prompt))
    return None


def _cached_tokens(body: dict[str, Any]) -> int:
    match body:
        case (
            {"usage": {"prompt_tokens_details": {"cached_tokens": int(cached)}}}
            | {"usage": {"prompt_cache_hit_tokens": int(cached)}}
            | {"timings": {"cache_n": int(cached)}}
        ):
            return cached
    return 0
