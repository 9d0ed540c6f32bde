"""A user's own .gguf file, prompted through the chat template that it holds."""

import hashlib
import re
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import httpx2

from rci_agent.errors import Fault, SetupError
from rci_agent.models.base import Reply, Request
from rci_agent.models.completions import without_reasoning
from rci_agent.models.decoding import Decoding
from rci_agent.models.llama import Engine

WINDOW = 16_384  # or the model's own, if that is smaller
PROMPT_CACHE_MIB = 256
# The shapes that special tokens have: <|im_end|>, </s>, <start_of_turn>, [INST].
_TOKEN_LIKE = re.compile(r"<[^<>\s]{1,60}>|\[/?[A-Za-z_]{1,40}\]")


class GgufModel:
    blind = True
    destination = ""

    def __init__(self, path: Path, timeout: float, decoding: Decoding | None = None) -> None:
        try:
            with path.open("rb") as file:
                if file.read(4) != b"GGUF":
                    raise SetupError(f"{path} is no GGUF file: download it again")
        except OSError as error:
            raise SetupError(f"cannot read the model {path}: {error.strerror}") from error
        self._path = path
        self.engine = Engine(path, WINDOW, PROMPT_CACHE_MIB, timeout, decoding or Decoding())
        headers = {"Authorization": f"Bearer {self.engine.key}"}
        self._http = httpx2.Client(base_url=self.engine.address, headers=headers, timeout=60, trust_env=False)
        self._as_text = lru_cache(maxsize=4096)(self._defused)

    @cached_property
    def identity(self) -> str:
        with self._path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:16]

    @cached_property
    def _thinks(self) -> bool:
        """The makers of thinking models warn that greedy decoding makes them repeat themselves."""
        return "think" in self._ask("GET", "/props").get("chat_template", "").lower()

    def complete(self, request: Request) -> Reply:
        messages = []
        for message in self.engine.readable(request):
            text = message["content"].encode(errors="replace").decode()
            messages.append({**message, "content": _TOKEN_LIKE.sub(lambda m: self._as_text(m[0]), text)})
        reply = self.engine.generate(request, {"messages": messages}, greedy=not self._thinks)
        return replace(reply, text=without_reasoning(reply.text))

    def close(self) -> None:
        self._http.close()
        self.engine.close()

    def _defused(self, text: str) -> str:
        """llama.cpp finds special tokens anywhere in a chat. A zero-width space keeps one as text."""
        special = self._tokenize(text, parse_special=True) != self._tokenize(text, parse_special=False)
        return f"{text[0]}\u200b{text[1:]}" if special else text

    def _tokenize(self, text: str, parse_special: bool) -> object:
        return self._ask("POST", "/tokenize", {"content": text, "parse_special": parse_special})["tokens"]

    def _ask(self, method: str, path: str, body: object = None) -> Any:
        try:
            return self._http.request(method, path, json=body).raise_for_status().json()
        except httpx2.HTTPError as error:
            raise Fault(f"llama.cpp did not answer {path} ({type(error).__name__})") from error
