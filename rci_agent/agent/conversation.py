"""A chat with a model. It grows at its end, so that every call reuses the cached prefix of the one before."""

from collections.abc import Mapping
from typing import Any

from rci_agent.agent.briefing import Prompt
from rci_agent.errors import Fault
from rci_agent.models.base import Message, Model, Reply, Request
from rci_agent.models.templates import templates_of
from rci_agent.runtime.run import Run
from rci_agent.tools import Tool
from rci_agent.tools.inline import CALLS_PER_REPLY, Call, InlineTools

REPLY_TOKENS = 1024
# Each further try has four times the room, for models that spend it on hidden reasoning.
REPLY_TRIES = 3
# Old pages stay until they are this long together, so that a small task can look back at all of them.
OLD_PAGES_KEPT = 6_000
PICTURE_SIZE = 4_000  # in characters of about the same price
CACHED_PRICE = 0.2  # of a fresh token; providers charge from a tenth to a half
CALLS_AHEAD = 4  # a guess at how many more calls would pay for an old page


class Conversation:
    """Every model call passes through here, to be budgeted, redacted and recorded."""

    def __init__(self, model: Model, system: str, run: Run, tools: Mapping[str, Tool] | None = None) -> None:
        self.tools = InlineTools(tools or {}, run.secrets.redact)
        self._model, self._run = model, run
        self._messages: list[Message] = [{"role": "system", "content": system}]
        self._recorded = 0
        self._room = REPLY_TOKENS
        self._shortened: dict[int, Message] = {}  # what stands for each message once its page is dropped
        self._is_cached = False

    @property
    def is_new(self) -> bool:
        return len(self._messages) == 1

    @property
    def size(self) -> int:
        return sum(map(_size, self._messages))

    def forget(self) -> None:
        del self._messages[1:]
        self._shortened.clear()
        self._recorded = min(self._recorded, 1)

    def drop_old_pages(self, cost_of_repeating: int) -> bool:
        """Do so if it saves more than it costs, since the cache is lost from the first message that changes.

        The next message must then hold the whole view, which takes `cost_of_repeating` more characters.
        """
        saved = sum(_size(self._messages[n]) - _size(short) for n, short in self._shortened.items())
        if saved - cost_of_repeating < OLD_PAGES_KEPT:
            return False
        first, price = min(self._shortened), CACHED_PRICE if self._is_cached else 1
        read_afresh = sum(map(_size, self._messages[first:])) - saved + cost_of_repeating
        if (saved - cost_of_repeating) * price * CALLS_AHEAD < read_afresh * (1 - price):
            return False
        self._messages = [self._shortened.get(n, message) for n, message in enumerate(self._messages)]
        self._shortened.clear()
        self._recorded = min(self._recorded, first)
        return True

    def ask(
        self,
        stage: str,
        text: str | Prompt,
        grammar: str | None = None,
        rest_grammar: str | None = None,
        made_from: Mapping[str, Any] | None = None,
        *,
        as_written: bool = False,
    ) -> str:
        """A whole reply. After each tool call in it, the model goes on from the result in a new turn.

        `made_from` goes into the trace with the call: whatever else the text was made from. A reply that is
        to be run is wanted `as_written`: the model has seen no secret, so a word that matches one is its own.
        """
        calls: list[Call] = []
        prompt, number = text if isinstance(text, Prompt) else Prompt(text), len(self._messages)
        parts = [self._turn(stage, prompt, grammar, calls, self._run.secrets.redact_within(made_from or {}))]
        if prompt.picture or prompt.short not in ("", prompt.text):
            self._shortened[number] = self._message(Prompt(prompt.short))
        while len(calls) == len(parts) <= CALLS_PER_REPLY + 1:
            go_on = templates_of(self._model).render("continue")
            parts.append(self._turn("continue", Prompt(go_on), rest_grammar, calls, {}))
        reply = "\n".join(parts)
        return reply if as_written else self._run.secrets.redact(reply)

    def _turn(
        self, stage: str, prompt: Prompt, grammar: str | None, calls: list[Call], made_from: dict[str, Any]
    ) -> str:
        """An empty or cut-off reply is asked for again, and never returned."""
        messages = [*self._messages, self._message(prompt)]
        added = [{"role": each["role"], "content": each["content"]} for each in messages[self._recorded :]]
        for _ in range(REPLY_TRIES):
            reply, usage = self._complete(Request(messages, stage, self._room, grammar, self._notify))
            answer, call = reply.text.strip(), None
            if not reply.cut_off:
                answer, call = self.tools.run_first(answer, calls)
            hidden = self._run.secrets.redact(answer)
            sent = {"stage": stage, "kept": self._recorded, "added": added}
            self._run.trace.write("call", **sent, **made_from, reply=hidden, cut_off=reply.cut_off, **usage)
            if call:
                calls.append(call)
                self._run.record("tool", **vars(call))
            if answer and not reply.cut_off:
                self._messages = [*messages, {"role": "assistant", "content": hidden}]
                self._recorded = len(self._messages)
                return answer
            if reply.cut_off:
                self._room = min(self._room * 4, REPLY_TOKENS * 4 ** (REPLY_TRIES - 1))
        raise Fault(f"the model's reply was empty or cut off {REPLY_TRIES} times in a row")

    def _message(self, prompt: Prompt) -> Message:
        message = Message(role="user", content=self._run.secrets.redact(prompt.text))
        return {**message, "picture": prompt.picture} if prompt.picture else message

    def _complete(self, request: Request) -> tuple[Reply, dict[str, int]]:
        self._run.require_call()
        reply = self._model.complete(request)
        usage = vars(reply.usage) if reply.usage else {"uncounted_calls": 1}
        self._run.budget.add(model_calls=1, **usage)
        self._is_cached |= bool(usage.get("cached_tokens"))
        self._run.budget.excuse(reply.waited)
        return reply, usage

    def _notify(self, text: str) -> None:
        self._run.record("notice", text=text)


def _size(message: Message) -> int:
    return len(message["content"]) + PICTURE_SIZE * ("picture" in message)
