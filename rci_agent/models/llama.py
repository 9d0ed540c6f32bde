"""llama.cpp, running inside this process."""

import os
import secrets
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any

from rci_agent.errors import ContextOverflow, Fault, SetupError
from rci_agent.models.base import Message, Notices, Reply, Request, Usage
from rci_agent.models.decoding import Decoding
from rci_agent.models.pictures import count_pictures, with_newest_pictures
from rci_agent.tools.inline import end_of_open_call

_GREEDY = {"temperature": 0, "samplers": ["top_k"], "top_k": 1}
_STREAMED = {"stream": True, "return_progress": True, "timings_per_token": True}


def engine_fields(decoding: Decoding) -> dict[str, Any]:
    """What the user adds to each request. Raises `SetupError` for what this engine cannot do."""
    chosen = decoding.fields
    if chosen.pop("reasoning_effort", "none") != "none":
        raise SetupError("the built-in engine runs with thinking off: leave out --reasoning-effort")
    if taken := [name for name in ("prompt", "grammar", *_STREAMED) if name in chosen]:
        raise SetupError(f"--extra-body cannot set `{taken[0]}` on the built-in engine: leave it out")
    return chosen


class Engine:
    """Serves one request at a time, on its own thread, so that Ctrl-C reaches the caller at once."""

    def __init__(self, path: Path, window: int, cache_mib: int, timeout: float, decoding: Decoding) -> None:
        """Conversations that take turns keep their prefixes in a cache of `cache_mib`."""
        self._chosen = engine_fields(decoding)
        self._notices = Notices()
        self.key = secrets.token_urlsafe(32)  # llama.cpp always listens on a loopback port
        self._timeout = timeout
        self._closed = self._has_served = False
        self._server = _start(path, window, cache_mib, self.key)
        self.address: str = self._server.listening_address
        self._worker = ThreadPoolExecutor(1, "llama")

    def readable(self, request: Request) -> list[Message]:
        """The messages without their pictures, for which this engine has no eyes."""
        if count_pictures(request.messages):
            self._notices.once(request, "pictures", "This model cannot see pictures; going on without them.")
        return with_newest_pictures(request.messages, 0)

    def generate(self, request: Request, prompt: dict[str, Any], greedy: bool = True) -> Reply:
        """`prompt` holds either "messages", or token ids as "prompt". The user's choices beat `greedy`."""
        if self._closed:
            raise Fault("the model was closed")
        # The quick way to be greedy would switch off any sampler that the user sets, such as a penalty.
        default = ({"temperature": 0} if self._chosen else _GREEDY) if greedy else {}
        body = {**prompt, **default, **_STREAMED, "max_tokens": request.max_tokens, **self._chosen}
        if request.grammar:
            body["grammar"] = request.grammar
        abandoned = threading.Event()
        try:
            return self._worker.submit(self._stream, body, time.monotonic(), abandoned).result()
        finally:
            abandoned.set()

    def close(self) -> None:
        if not (self._closed or self._has_served):
            # llama.cpp hangs if it is told to stop before its loop has started. A reply shows that it has.
            self._server.handle_completions({"prompt": [0], "max_tokens": 1}, lambda chunk: False)
        self._closed = True
        self._worker.shutdown()
        self._server = None

    def _stream(self, body: dict[str, Any], queued: float, abandoned: threading.Event) -> Reply:
        started = time.monotonic()
        stream = _Stream()

        def must_stop(chunks: dict[str, Any] | list[dict[str, Any]]) -> bool:
            for chunk in chunks if isinstance(chunks, list) else [chunks]:
                stream.add(chunk)
            late = time.monotonic() - started > self._timeout
            return stream.finish == "call" or late or self._closed or abandoned.is_set()

        chat = "messages" in body
        (self._server.handle_chat_completions if chat else self._server.handle_completions)(body, must_stop)
        self._has_served |= bool(stream.finish)
        if stream.error:
            kind = ContextOverflow if stream.error.get("type") == "exceed_context_size_error" else Fault
            reason = " ".join(str(stream.error.get("message")).split())[:200]
            raise kind(f"llama.cpp refused the request: {reason}")
        if not stream.finish:
            reason = f"the model timed out after {self._timeout:g} s: allow more with --model-timeout"
            raise Fault("the model was closed" if self._closed else reason)
        cut_off = stream.finish == "length"
        if cut_off and stream.usage.completion_tokens < body["max_tokens"]:
            raise ContextOverflow("the prompt leaves no room for the reply in the model's window")
        return Reply(stream.text, stream.usage, cut_off, waited=started - queued)


@dataclass
class _Stream:
    text: str = ""
    usage: Usage = field(default_factory=lambda: Usage(0, 0))
    finish: str | None = None
    error: dict[str, Any] | None = None

    def add(self, chunk: dict[str, Any]) -> None:
        if "choices" not in chunk:
            self.error = chunk.get("error", chunk)
        if counts := chunk.get("timings"):
            cached = counts["cache_n"]
            self.usage = Usage(cached + counts["prompt_n"], counts["predicted_n"], cached)
        for choice in chunk.get("choices", []):
            self.text += choice.get("text") or choice.get("delta", {}).get("content") or ""
            self.finish = choice.get("finish_reason")
            if arrow := end_of_open_call(self.text):  # the reply pauses where a tool's result belongs
                self.text, self.finish = self.text[:arrow], "call"


def _start(path: Path, window: int, cache_mib: int, key: str) -> Any:
    llama = _import_engine()
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    params = llama.CommonParams()
    params.model.path = str(path)
    params.n_ctx = window
    # A timeout or Ctrl-C is noticed between batches. Small ones also keep attention in the CPU's cache.
    params.n_batch = params.n_ubatch = 128
    # Writing is hundreds of tiny steps a token, each as slow as its slowest thread: leave cores free.
    params.cpuparams.n_threads = min(max(cores // 2, 1), 8)
    params.cpuparams_batch.n_threads = min(cores, 16)
    params.flash_attn_type = llama.llama_flash_attn_type.LLAMA_FLASH_ATTN_TYPE_DISABLED
    params.cache_ram_mib = cache_mib
    params.slot_prompt_similarity = 0  # look in that cache before every request
    params.enable_reasoning = 0
    params.api_keys = [key]
    params.n_threads_http = 2
    params.verbosity = -1
    params.ui = params.endpoint_slots = params.warmup = params.fit_params = False
    try:
        return llama.Server(params)
    except RuntimeError as error:
        raise SetupError(
            f"llama.cpp cannot load {path}: it is damaged, too large or no chat model"
        ) from error


def _import_engine() -> Any:
    # By default OpenMP's idle threads spin for milliseconds, which on a busy machine starves those at work.
    # It reads this setting once, as it loads.
    ours = "GOMP_SPINCOUNT" not in os.environ
    os.environ.setdefault("GOMP_SPINCOUNT", "300")
    try:
        return import_module("xllamacpp")
    except ImportError as error:
        raise SetupError(
            f"llama.cpp does not load ({error}): on Debian, run `apt install libgomp1`"
        ) from error
    finally:
        if ours:
            os.environ.pop("GOMP_SPINCOUNT", None)
