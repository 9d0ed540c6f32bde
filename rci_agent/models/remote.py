"""Any OpenAI-compatible endpoint. The package's own retries are off: this is the one retry layer."""

import json
import random
import re
import textwrap
import threading
import time
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from typing import Any

import httpx2
import openai

from rci_agent.errors import ContextOverflow, Fault, LastingFault
from rci_agent.models.base import Reply, Request
from rci_agent.models.completions import read_completion
from rci_agent.models.endpoint import Endpoint
from rci_agent.models.refusals import Kind, Refusal, read_refusal

RETRIES: dict[Kind, int] = {"rate": 9, "server": 3, "timeout": 1, "unreachable": 3, "address": 1}
FIRST_WAIT = 0.5
LONGEST_WAIT = 900
# Real text has 3 to 5 characters a token.
CUT_CHARS_PER_TOKEN = 8
SMALLEST_WINDOW_CHARS = 6000
# What is done about each thing that a server may refuse.
_ADJUSTMENTS = {
    "max_tokens": "sending max_completion_tokens instead",
    "max_completion_tokens": "leaving it out",
    "temperature": "leaving it out, so replies may vary between runs",
    "system": "putting that text in the first user message",
}


class RemoteModel:
    def __init__(self, name: str, endpoint: Endpoint, timeout: float) -> None:
        self._name, self._endpoint, self._timeout = name, endpoint, timeout
        self._client = endpoint.client(timeout)
        self._refused: set[str] = set()
        self._has_answered = False
        self._closed = threading.Event()

    def complete(self, request: Request) -> Reply:
        started = time.monotonic()
        failures: Counter[Kind] = Counter()
        waited, capped = 0.0, True
        while not self._closed.is_set():
            body = self._body(request, capped)
            outcome = self._send(body)
            if isinstance(outcome, Reply):
                self._has_answered = True
                _warn_if_cut(request, outcome)
                return replace(outcome, waited=waited)
            if outcome.kind == "request" and (name := _refused_part(outcome, body)):
                self._refused.add(name)
                request.notify(f"The endpoint refused `{name}`; {_ADJUSTMENTS[name]}.")
            elif outcome.kind == "overflow" and capped and _reply_room_overflows(outcome, request):
                capped = False
            else:
                failures[outcome.kind] += 1
                self._wait_or_raise(outcome, failures[outcome.kind], request)
            waited = time.monotonic() - started
        raise Fault("the model was closed")

    def close(self) -> None:
        self._closed.set()
        self._client.close()

    def _body(self, request: Request, capped: bool) -> dict[str, Any]:
        # A lone surrogate, which a page can hold, has no UTF-8 form.
        messages = [
            {**m, "content": m["content"].encode(errors="replace").decode()} for m in request.messages
        ]
        if "system" in self._refused and messages[0]["role"] == "system":
            system, first, *rest = messages
            messages = [{**first, "content": f"{system['content']}\n\n{first['content']}"}, *rest]
        # The old name goes first: Ollama ignores the new one, which would leave the reply uncapped.
        cap = "max_completion_tokens" if "max_tokens" in self._refused else "max_tokens"
        optional = {"temperature": 0, **({cap: request.max_tokens} if capped else {})}
        sent = {name: value for name, value in optional.items() if name not in self._refused}
        return {"model": self._name, "messages": messages, **sent}

    def _send(self, body: dict[str, Any]) -> Reply | Refusal:
        deadline = time.monotonic() + self._timeout
        try:
            with self._client.chat.completions.with_streaming_response.create(**body) as response:
                text = ""
                # The socket's timeout alone would wait for ever on a server that trickles keep-alive bytes.
                for piece in response.iter_text():
                    text += piece
                    if time.monotonic() > deadline:
                        return Refusal("timeout")
        except openai.APIStatusError as error:
            return read_refusal(error.status_code, error.response.headers, error.response.text)
        except (openai.APIConnectionError, httpx2.HTTPError) as error:
            return _network_refusal(error.__cause__ if isinstance(error, openai.APIError) else error)
        try:
            with suppress(ValueError):
                if reply := read_completion(json.loads(text)):
                    return reply
        except Fault as fault:
            raise Fault(self._brief(str(fault))) from None
        return read_refusal(response.status_code, response.headers, text)

    def _wait_or_raise(self, refusal: Refusal, failures: int, request: Request) -> None:
        fault = self._fault(refusal)
        never_there = refusal.kind == "unreachable" and not self._has_answered
        if never_there or failures > RETRIES.get(refusal.kind, 0):
            raise fault
        backoff = min(FIRST_WAIT * 2 ** (failures - 1), 60) * random.uniform(1, 1.25)
        seconds = backoff if refusal.retry_after is None else refusal.retry_after
        if seconds > LONGEST_WAIT:
            raise LastingFault(f"{fault}; it asks for a wait of {seconds / 60:.0f} minutes: run again then")
        request.notify(f"Waiting {seconds:.1f} s to retry: {fault}")
        self._closed.wait(seconds)

    def _fault(self, refusal: Refusal) -> Fault:
        url, variable, said = self._endpoint.url, self._endpoint.key_variable, self._brief(refusal.message)
        match refusal.kind:
            case "key":
                # Not the server's words: they often quote part of the key.
                problem = f"refused the API key in {variable}" if self._endpoint.key else "needs an API key"
                return LastingFault(f"{url} {problem}: set {variable} to a key that may use {self._name}")
            case "quota":
                return LastingFault(f"the quota at {url} is used up ({said}): add credit, then run again")
            case "model":
                return LastingFault(f"{url} has no model {self._name!r} ({said}): check --model")
            case "address":
                fault = Fault if self._has_answered else LastingFault
                return fault(f"{url} is no chat API ({said}): check --base-url, which usually ends in /v1")
            case "unreachable":
                return LastingFault(f"cannot reach {url} ({said}): start the server, or check --base-url")
            case "overflow":
                return ContextOverflow(f"the prompt does not fit the window of {self._name} ({said})")
            case "timeout":
                return Fault(f"{url} timed out after {self._timeout:g} s: allow more with --model-timeout")
            case "rate":
                return Fault(f"rate limit at {url} ({said})")
            case _:
                return Fault(f"the request to {url} failed ({said})")

    def _brief(self, text: str) -> str:
        printable = "".join(c if c.isprintable() else " " for c in self._endpoint.scrub(text)[:1000])
        return textwrap.shorten(printable, 240, placeholder="...")


def _network_refusal(error: BaseException | None) -> Refusal:
    if isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
        return Refusal("unreachable", str(error))
    if isinstance(error, httpx2.TimeoutException):
        return Refusal("timeout")
    return Refusal("address" if isinstance(error, httpx2.TooManyRedirects) else "server", str(error))


def _refused_part(refusal: Refusal, body: dict[str, Any]) -> str | None:
    sent = [name for name in _ADJUSTMENTS if name in body or name == body["messages"][0]["role"]]
    if refusal.parameter in sent:
        return refusal.parameter
    patterns = {"system": r"'system'|\bsystem (role|message|prompt)|roles must alternate"}
    named = (n for n in sent if re.search(patterns.get(n, rf"\b{n}\b"), refusal.message, re.IGNORECASE))
    return next(named, None)


def _reply_room_overflows(refusal: Refusal, request: Request) -> bool:
    """vLLM counts the room for the reply. Once that is half the window, a shorter prompt is no cure."""
    window = re.search(r"maximum context length is (\d+)", refusal.message)
    return (
        window is not None
        and request.max_tokens * 2 >= int(window[1])
        and str(request.max_tokens) in (refusal.message[: window.start(1)] + refusal.message[window.end(1) :])
    )


def _warn_if_cut(request: Request, reply: Reply) -> None:
    size = sum(len(" ".join(message["content"].split())) for message in request.messages)
    if reply.usage and size > max(reply.usage.prompt_tokens * CUT_CHARS_PER_TOKEN, SMALLEST_WINDOW_CHARS):
        request.notify(
            f"The server seems to have cut the prompt: it counted {reply.usage.prompt_tokens:,} tokens "
            f"of about {size // 4:,}. Give it a larger context window (for Ollama, OLLAMA_CONTEXT_LENGTH)."
        )
