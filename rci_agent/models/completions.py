"""Reads the answer of either API, as servers really send it."""

import re
from typing import Any

from rci_agent.errors import Fault
from rci_agent.models.base import Reply, Usage

_THINK = "think|thinking|thought|reasoning"
_TAG = rf"(?P<open>^[ \t]*<(?:{_THINK})>)|(?P<close></(?:{_THINK})>)"
# What an instruction quotes is matched too, so that a tag inside it is passed over.
_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_SHELL_TEXT = r"""(?<= )'[^'\n]*'(?!\w)|<<-? ?['"]?(?P<end>\w+).*\n(?:.*\n)*?\t*(?P=end)$"""
_IN_REASONING = re.compile(f"{_STRING}|{_TAG}", re.IGNORECASE | re.MULTILINE)
_IN_ANSWER = re.compile(f"{_STRING}|{_SHELL_TEXT}|{_TAG}", re.IGNORECASE | re.MULTILINE)
_CLOSE = re.compile(rf"</(?:{_THINK})>", re.IGNORECASE)


def without_reasoning(text: str) -> str:
    answer, position = "", 0
    while tag := _next_tag(_IN_ANSWER, text, position, ("open", "close")):
        if tag["close"]:  # the chat template supplied the opening tag
            answer, position = "", tag.end()
            continue
        answer += text[position : tag.start()]
        close = _next_tag(_IN_REASONING, text, tag.end(), ("close",)) or _CLOSE.search(text, tag.end())
        position = close.end() if close else len(text)
    return (answer + text[position:]).strip()


def _next_tag(
    pattern: re.Pattern[str], text: str, start: int, kinds: tuple[str, ...]
) -> re.Match[str] | None:
    return next((found for found in pattern.finditer(text, start) if found.lastgroup in kinds), None)


def read_completion(body: Any) -> Reply | None:
    """None if this is no completion at all."""
    match body:
        case {"choices": [{"message": dict(message)} as choice, *_]}:
            content, refusal = message.get("content"), message.get("refusal")
            finish = choice.get("finish_reason")
        case {"output": list(items), "status": "completed" | "incomplete" as status}:
            content = _response_parts(items)
            refusal = " ".join(str(part["refusal"]) for part in content if part.get("refusal"))
            filtered = _at(body, "incomplete_details", "reason") == "content_filter"
            finish = "content_filter" if filtered else "length" if status == "incomplete" else "stop"
        case _:
            return None
    if finish == "content_filter":
        raise Fault("the provider's content filter blocked the reply")
    if refusal:
        raise Fault(f"the model refused: {refusal}")
    if finish == "error":
        return None
    cut_off = finish in ("length", "max_tokens", "model_length")
    return Reply(without_reasoning(_text(content)), _usage(body), cut_off)


def _response_parts(items: list[Any]) -> list[dict[str, Any]]:
    """Reasoning is an item of its own, and commentary is what a model says on the way to its answer."""
    messages = [i for i in items if _at(i, "type") == "message" and isinstance(i.get("content"), list)]
    answers = [message for message in messages if message.get("phase") != "commentary"] or messages
    parts = (part for answer in answers for part in (*answer["content"], {"type": "text", "text": "\n"}))
    return [part for part in parts if isinstance(part, dict)]


def _text(content: Any) -> str:
    match content:
        case str(text) | {"type": "text" | "output_text", "text": str(text)}:
            return text
        case list(parts):
            return "".join(map(_text, parts))
    return ""


def _usage(body: dict[str, Any]) -> Usage | None:
    """Every token that is billed, each once."""

    def count(*paths: str) -> int:
        values = (_at(body.get("usage"), *path.split(".")) for path in paths)
        return next((value for value in values if isinstance(value, int) and value > 0), 0)

    prompt, total = count("prompt_tokens", "input_tokens"), count("total_tokens")
    completion = count("completion_tokens", "output_tokens")
    read_within = count(*_details("cached_tokens"), "prompt_cache_hit_tokens", "cached_tokens")
    written = count(*_details("cache_write_tokens"), *_details("cache_creation_input_tokens"))
    # Gateways pass on Anthropic's own figures, which its prompt count leaves out. Not all of them add up.
    read_apart, written_apart = count("cache_read_input_tokens"), count("cache_creation_input_tokens")
    read, written = read_within or read_apart, written or written_apart
    if read > prompt or 0 < read + written == total - prompt - completion:
        prompt += read + written
    elif read_apart + written_apart > prompt:
        prompt += written if read_within else read + written
    if not prompt:
        return None
    if isinstance(local := _at(body, "timings", "cache_n"), int):  # llama.cpp
        read = read or min(local, prompt)
    # Gemini and xAI leave thinking out of the completion's count.
    thinking = count("completion_tokens_details.reasoning_tokens", "output_tokens_details.reasoning_tokens")
    completion = max(completion + thinking if thinking > completion else completion, total - prompt)
    return Usage(prompt, completion, read, min(written, prompt - read))


def _details(name: str) -> tuple[str, str]:
    return f"prompt_tokens_details.{name}", f"input_tokens_details.{name}"


def _at(value: Any, *path: str) -> Any:
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value
