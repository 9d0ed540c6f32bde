"""The body of a request, in the form that this endpoint has turned out to accept."""

import base64
import re
from collections.abc import Sequence
from typing import Any

from rci_agent.models.base import Message
from rci_agent.models.decoding import Decoding, option_for
from rci_agent.models.refusals import Refusal

ROOM_FIELDS = ("max_tokens", "max_completion_tokens", "max_output_tokens")
# For each part of ours that a server may refuse: how it says so, and what is done about it.
_PARTS = {
    "max_tokens": (r"\bmax_tokens\b", "sending max_completion_tokens instead"),
    "max_completion_tokens": (r"\bmax_completion_tokens\b", "leaving it out"),
    "max_output_tokens": (r"\bmax_output_tokens\b", "leaving it out"),
    "system": (
        r"'system'|\bsystem (role|message|prompt)|roles must alternate|developer instruction",
        "putting that text in the first user message",
    ),
    "cache_control": (
        r"cache.?control|caching|extra inputs|content\b.{0,40}\bstring",
        "sending the prompt without cache marks",
    ),
}


class Dialect:
    def __init__(self, model: str, decoding: Decoding, responses: bool) -> None:
        self._model, self._decoding = model, decoding
        self.responses = responses  # whether to use the Responses API, and not Chat Completions
        self._refused: set[str] = set()
        self._marks_cache = False
        self.note_model(model)

    @property
    def user_sets_room(self) -> bool:
        return any(name in self._decoding.extra for name in ROOM_FIELDS)

    def note_model(self, name: object) -> None:
        """Claude caches only what is marked, while other models need no marks and may refuse them.

        No answer says that marks are wanted, so this goes by the name: ours, or the one behind an alias.
        """
        self._marks_cache |= bool(re.search("claude|anthropic", str(name), re.IGNORECASE))

    def body(self, messages: Sequence[Message], room: int | None) -> dict[str, Any]:
        if "system" in self._refused and messages[0]["role"] == "system":
            system, first, *rest = messages
            messages = [{**first, "content": f"{system['content']}\n\n{first['content']}"}, *rest]
        body = self._for_responses(messages) if self.responses else self._for_chat(messages)
        # The old name goes first: Ollama ignores the new one, which would leave the reply uncapped.
        names = ROOM_FIELDS[2:] if self.responses else ROOM_FIELDS[:2]
        if room is not None and (name := next((n for n in names if n not in self._refused), None)):
            body[name] = room
        return body

    def gives_way_to(self, refusal: Refusal, body: dict[str, Any]) -> str | None:
        """If a part of ours was refused, no later body has it. Returns what to tell the user."""
        first = (body.get("messages") or body["input"])[0]
        marked = isinstance(first["content"], list) and "cache_control" in first["content"][0]
        sent = [name for name in ROOM_FIELDS if name in body and not self.user_sets_room]
        sent += ["system"] * (first["role"] == "system") + ["cache_control"] * marked
        named = [name for name in sent if re.search(_PARTS[name][0], refusal.message, re.IGNORECASE)]
        if part := refusal.parameter if refusal.parameter in sent else next(iter(named), None):
            self._refused.add(part)
            return f"The endpoint refused `{part}`; {_PARTS[part][1]}."
        return None

    def refused_option(self, refusal: Refusal) -> str | None:
        """The option that set a field which this refusal names."""
        said = f"{refusal.parameter} {refusal.message}"
        for name in self._decoding.fields:
            pattern = "reasoning|effort|thinking" if name == "reasoning_effort" else rf"\b{re.escape(name)}\b"
            if re.search(pattern, said, re.IGNORECASE):
                return f"`{name}` in --extra-body" if name in self._decoding.extra else option_for(name)
        return None

    def _for_chat(self, messages: Sequence[Message]) -> dict[str, Any]:
        # The first mark serves other goals, and the last two serve the next call of this one.
        wanted = self._marks_cache and "cache_control" not in self._refused
        marked = {0, len(messages) - 2, len(messages) - 1} if wanted else set()
        sent = []
        for index, message in enumerate(messages):
            parts: list[dict[str, Any]] = [{"type": "text", "text": message["content"]}]
            if "picture" in message:
                parts.append({"type": "image_url", "image_url": {"url": _data_url(message["picture"])}})
            if index in marked:
                parts[-1]["cache_control"] = {"type": "ephemeral"}
            plain = len(parts) == 1 and index not in marked
            sent.append({"role": message["role"], "content": message["content"] if plain else parts})
        return {"model": self._model, "messages": sent, **self._decoding.fields}

    def _for_responses(self, messages: Sequence[Message]) -> dict[str, Any]:
        sent = []
        for message in messages:
            content: Any = message["content"]
            if "picture" in message:
                image = {"type": "input_image", "image_url": _data_url(message["picture"]), "detail": "auto"}
                content = [{"type": "input_text", "text": content}, image]
            sent.append({"type": "message", "role": message["role"], "content": content})
        fields = self._decoding.fields
        if "reasoning_effort" in fields:
            others = fields.get("reasoning")
            effort = {"effort": fields.pop("reasoning_effort")}
            fields["reasoning"] = others | effort if isinstance(others, dict) else effort
        # This API keeps each request for a month unless it is told not to.
        return {"model": self._model, "input": sent, "store": False, **fields}


def _data_url(png: bytes) -> str:
    return f"data:image/png;base64,{base64.b64encode(png).decode()}"
