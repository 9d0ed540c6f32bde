"""Any OpenAI-compatible endpoint. The package's own retries are off: this is the one retry layer."""

import json
import random
import re
import sys
import textwrap
import threading
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import httpx2
import openai

from rci_agent.errors import ContextOverflow, Fault, LastingFault
from rci_agent.models.base import Message, Notices, Reply, Request
from rci_agent.models.completions import read_completion
from rci_agent.models.cuts import CutWatch
from rci_agent.models.decoding import Decoding
from rci_agent.models.dialect import Dialect
from rci_agent.models.endpoint import Endpoint
from rci_agent.models.pictures import count_pictures, with_newest_pictures
from rci_agent.models.refusals import Kind, Refusal, network_refusal, read_refusal
from rci_agent.models.room import ReplyRoom

RETRIES: dict[Kind, int] = {"rate": 9, "server": 3, "timeout": 1, "unreachable": 3, "address": 1}
FIRST_WAIT = 0.5
LONGEST_WAIT = 900
_LARGER_WINDOW = "give it a larger context window (for Ollama, start it with OLLAMA_CONTEXT_LENGTH=32768)"
_ABOUT_PICTURES = re.compile(r"image|vision|multi.?modal|mmproj", re.IGNORECASE)


@dataclass
class _Call:
    """The tries at one request."""

    request: Request
    pictures: int  # how many the next try sends
    against_pictures: str = ""  # why that is fewer than it was
    failures: Counter[Kind] = field(default_factory=Counter)


class RemoteModel:
    def __init__(self, name: str, endpoint: Endpoint, timeout: float, decoding: Decoding) -> None:
        self._name, self._endpoint, self._timeout, self._decoding = name, endpoint, timeout, decoding
        self._client = endpoint.client(timeout)
        self._dialect = Dialect(name, decoding, endpoint.names_responses)
        self._room, self._cuts, self._notices = ReplyRoom(), CutWatch(), Notices()
        self._most_pictures = sys.maxsize
        self._has_answered = self._has_seen = self._is_ollama = False
        self._closed = threading.Event()

    @property
    def blind(self) -> bool:
        return self._most_pictures == 0

    @cached_property
    def destination(self) -> str:
        """Where a prompt goes, or "" if it stays on this machine. Ollama may pass it on to its cloud."""
        if not self._endpoint.is_here:
            return f"{self._name} at {self._endpoint.url}"
        is_cloud = self._name.lower().endswith((":cloud", "-cloud"))
        with suppress(openai.APIError, ValueError, LookupError, TypeError, AttributeError):
            tags: Any = self._client.get(f"{self._endpoint.url.removesuffix('/v1')}/api/tags", cast_to=object)
            passed_on = {model["name"].lower() for model in tags["models"] if model.get("remote_host")}
            is_cloud |= bool(passed_on & {self._name.lower(), f"{self._name.lower()}:latest"})
        return f"{self._name}, which {self._endpoint.url} passes on to a cloud" if is_cloud else ""

    def complete(self, request: Request) -> Reply:
        started = time.monotonic()
        call = _Call(request, min(count_pictures(request.messages), self._most_pictures))
        while not self._closed.is_set():
            waited = time.monotonic() - started if call.failures else 0.0
            # A lone surrogate, which a page can hold, has no UTF-8 form.
            messages: list[Message] = [
                {**message, "content": message["content"].encode(errors="replace").decode()}
                for message in with_newest_pictures(request.messages, call.pictures)
            ]
            room = None if self._dialect.user_sets_room else self._room.tokens(request)
            body = self._dialect.body(messages, room)
            outcome = self._send(body)
            if isinstance(outcome, Refusal):
                self._recover(call, outcome, body, room)
            elif call.pictures and self._is_ollama and self._ollama_ignores_pictures:
                call.pictures, call.against_pictures = 0, "Ollama lists no vision for it"
            else:
                self._has_answered = True
                self._learn_of_pictures(call)
                self._require_whole_prompt(request, messages, outcome, room)
                self._room.learn(outcome)
                return replace(outcome, waited=waited)
        raise Fault("the model was closed")

    def close(self) -> None:
        self._closed.set()
        self._client.close()

    def _send(self, body: dict[str, Any]) -> Reply | Refusal:
        deadline = time.monotonic() + self._timeout
        api: Any = self._client.chat.completions if "messages" in body else self._client.responses
        # The package has no argument for a field that only some servers know.
        named = {name: body[name] for name in ("model", "messages", "input") if name in body}
        others = {name: value for name, value in body.items() if name not in named}
        try:
            with api.with_streaming_response.create(**named, extra_body=others) as response:
                text = ""
                # The socket's timeout alone would wait for ever on a server that trickles keep-alive bytes.
                for piece in response.iter_text():
                    text += piece
                    if time.monotonic() > deadline:
                        return Refusal("timeout")
        except openai.APIStatusError as error:
            response, text = error.response, error.response.text
        except (openai.APIConnectionError, httpx2.HTTPError) as error:
            return network_refusal(error.__cause__ if isinstance(error, openai.APIError) else error)
        else:
            if reply := self._read(text):
                return reply
        refusal = read_refusal(response.status_code, response.headers, text)
        return Reply("", cut_off=True) if refusal.kind == "cut_off" else refusal

    def _read(self, text: str) -> Reply | None:
        try:
            answer = json.loads(text)
            reply = read_completion(answer)
        except ValueError:
            return None
        except Fault as fault:
            raise Fault(self._brief(str(fault))) from None
        if reply:
            self._dialect.note_model(answer.get("model"))
            self._is_ollama = answer.get("system_fingerprint") == "fp_ollama"
        return reply

    def _recover(self, call: _Call, refusal: Refusal, body: dict[str, Any], room: int | None) -> None:
        """Changes what the next try sends, waits for it, or raises."""
        call.failures[refusal.kind] += 1
        failures = call.failures[refusal.kind]
        if refusal.kind == "other_api" and "messages" in body:
            self._dialect.responses = True
            self._notices.once(call.request, "api", f"{self._name} needs the Responses API; using that.")
        elif room and self._room.gives_way_to(refusal, room, call.request):
            pass
        elif refusal.kind == "request" and (change := self._dialect.gives_way_to(refusal, body)):
            self._notices.once(call.request, change, change)
        elif call.pictures and _may_be_about_pictures(refusal, failures):
            call.pictures, call.against_pictures = min(call.pictures - 1, 1), self._brief(refusal.message)
        else:
            if refusal.kind == "rate" and re.search(r"token|\bTPM\b", refusal.message, re.IGNORECASE):
                self._room.ease_rate()
            self._wait_or_raise(refusal, failures, call.request)

    def _learn_of_pictures(self, call: _Call) -> None:
        """Only an answer to the same request with fewer pictures proves that they were the trouble."""
        self._has_seen |= call.pictures > 0
        if not call.against_pictures:
            return
        if call.pictures:
            self._most_pictures, news = 1, "takes one picture at a time ({}); sending only the newest"
        elif self._has_seen:
            news = "refused a picture ({}); going on without that one"
        else:
            self._most_pictures, news = 0, "cannot see pictures ({}); going on without them"
        self._notices.once(call.request, news, f"{self._name} {news.format(call.against_pictures)}.")

    @cached_property
    def _ollama_ignores_pictures(self) -> bool:
        """Ollama answers for a model with no eyes as if it had looked. Only its own API tells them apart."""
        with suppress(openai.APIError, ValueError):
            url = f"{self._endpoint.url.removesuffix('/v1')}/api/show"
            match self._client.post(url, body={"model": self._name}, cast_to=object):
                case {"capabilities": list(capabilities)}:
                    return "vision" not in capabilities
        return False

    def _require_whole_prompt(
        self, request: Request, messages: list[Message], reply: Reply, room: int | None
    ) -> None:
        if reply.usage and self._cuts.was_cut(messages, reply.usage.prompt_tokens, self._is_ollama):
            problem = f"cut the prompt to {reply.usage.prompt_tokens:,} tokens"
        elif self._room.window_was_full(reply, room, request):
            problem = "had no room left for the reply"
        else:
            return
        self._notices.once(request, "window", f"The server {problem}: {_LARGER_WINDOW}.")
        raise ContextOverflow(f"{self._endpoint.url} {problem}: {_LARGER_WINDOW}")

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
        lasting_if_first = Fault if self._has_answered else LastingFault
        match refusal.kind:
            case "key":
                # Not the server's words: they often quote part of the key.
                problem = f"refused the API key in {variable}" if self._endpoint.key else "needs an API key"
                return LastingFault(f"{url} {problem}: set {variable} to a key that may use {self._name}")
            case "forbidden":
                fix = f"check that your account, country and network may use {self._name}"
                return lasting_if_first(f"{url} does not allow the request ({said}): {fix}")
            case "quota":
                return LastingFault(f"the quota at {url} is used up ({said}): add credit, then run again")
            case "daily":
                return LastingFault(f"the daily limit at {url} is reached ({said}): run again tomorrow")
            case "model":
                return LastingFault(f"{url} has no model {self._name!r} ({said}): check --model")
            case "other_api":
                return LastingFault(f"{self._name} is no chat model at {url} ({said}): check --model")
            case "address":
                fix = "check --base-url, which usually ends in /v1"
                return lasting_if_first(f"{url} is no chat API ({said}): {fix}")
            case "unreachable":
                return LastingFault(f"cannot reach {url} ({said}): start the server, or check --base-url")
            case "overflow":
                return ContextOverflow(f"the prompt does not fit the window of {self._name} ({said})")
            case "too_large":
                return ContextOverflow(f"the prompt alone is above your rate limit at {url} ({said})")
            case "timeout":
                return Fault(f"{url} timed out after {self._timeout:g} s: allow more with --model-timeout")
            case "rate":
                return Fault(f"rate limit at {url} ({said})")
            case "request" if option := self._dialect.refused_option(refusal):
                # Going on without it would give results for settings that the user did not choose.
                return LastingFault(f"{url} refused {option} ({said}): change it or leave it out")
            case "request" if options := " and ".join(self._decoding.options):
                return Fault(f"the request to {url}, made with {options}, failed ({said})")
            case _:
                return Fault(f"the request to {url} failed ({said})")

    def _brief(self, text: str) -> str:
        scrubbed = self._endpoint.scrub(text, self._decoding.private_texts())
        printable = "".join(c if c.isprintable() else " " for c in scrubbed[:1000])
        return textwrap.shorten(printable, 240, placeholder="...")


def _may_be_about_pictures(refusal: Refusal, failures: int) -> bool:
    """Some servers only say that the content is no string, some crash, and a proxy finds the body too big."""
    if refusal.kind == "request" or refusal.status == 413:
        return True
    named = _ABOUT_PICTURES.search(refusal.message) is not None
    if refusal.kind == "server":
        return named or (refusal.status == 500 and failures > RETRIES["server"])
    return named and refusal.kind in ("address", "model", "forbidden", "other_api")
