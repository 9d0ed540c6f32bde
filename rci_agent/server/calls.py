"""Carries calls from the protocol's thread to the main thread, and questions and replies back.

The main thread does the work, one call at a time, because only there can a signal break off a long step.
"""

import queue
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal

Answer = Literal["yes", "no", "unanswered", "cannot ask"]

LONGEST_THOUGHT_S = 900  # a question that is open for longer counts as unanswered
POKE = signal.SIGUSR1


@dataclass(frozen=True)
class PageShown:
    view: str
    document: str


@dataclass(frozen=True)
class ToolReply:
    told: Sequence[str]  # what happened
    in_view: str = ""
    ok: bool = True
    picture: bytes | None = None
    page: PageShown | None = None


@dataclass(eq=False)
class Asked:
    text: str
    answers: "queue.SimpleQueue[Answer]" = field(default_factory=queue.SimpleQueue)  # the first one counts


@dataclass(eq=False)
class ToolCall:
    tool: str
    url: str
    instructions: Sequence[str]
    can_ask: bool
    seen: PageShown | None  # the last page that had reached the client when it made this call
    post: Callable[[Asked | ToolReply], object]
    questions: list[Asked] = field(default_factory=list)
    dropped: bool = False  # nobody waits for it any more
    reply: ToolReply | None = None
    heard_of: bool = False  # its reply has reached the client, by itself or with another


class Switchboard:
    def __init__(self) -> None:
        self._calls: queue.SimpleQueue[ToolCall | None] = queue.SimpleQueue()
        self._change = threading.Condition()
        self._current: ToolCall | None = None
        self._askers = 0
        self._can_ask = self._closing = False
        self._breaks_if: Callable[[], bool] = lambda: False

    # From any thread

    def submit(self, call: ToolCall) -> None:
        self._calls.put(call)

    def drop(self, call: ToolCall) -> None:
        """No further step of it is taken, and its question counts as unanswered."""
        with self._change:
            call.dropped = True
            for question in call.questions:
                question.answers.put("unanswered")
        signal.pthread_kill(threading.main_thread().ident or 0, POKE)

    def close(self) -> None:
        with self._change:
            self._closing = True
            self._change.notify_all()
            if self._current:
                self.drop(self._current)
        self._calls.put(None)

    def ask(self, text: str) -> Answer:
        """A question travels with a call. One that the page raises between calls waits for the next."""
        asked = Asked(text)
        with self._change:
            self._askers += 1
        try:
            with self._change:
                self._change.wait_for(lambda: self._current or self._closing or not self._can_ask)
                if not self._can_ask:
                    return "cannot ask"
                if not self._current or self._current.dropped:
                    return "unanswered"
                self._current.questions.append(asked)
                self._current.post(asked)
            return asked.answers.get(timeout=LONGEST_THOUGHT_S)
        except queue.Empty:
            return "unanswered"
        finally:
            with self._change:
                self._askers -= 1
                self._change.notify_all()

    # On the main thread

    def serve(self, work: Callable[[ToolCall], ToolReply]) -> None:
        """Until `close`."""
        while call := self._calls.get():
            with self._change:
                if call.dropped or self._closing:
                    continue
                self._current, self._can_ask = call, call.can_ask
                self._change.notify_all()
                self._change.wait_for(lambda: not self._askers)
            try:
                call.reply = work(call)
            except KeyboardInterrupt:
                call.reply = ToolReply(["It was broken off."], ok=False)
            with self._change:
                self._change.wait_for(lambda: not self._askers)
                self._current = None
            call.post(call.reply)

    @contextmanager
    def breakable(self, *, by_cancelling: bool = False) -> Iterator[None]:
        """The end of the server raises `KeyboardInterrupt` in this block, and so may a cancelled call."""
        call, before = self._current, self._breaks_if
        self._breaks_if = lambda: self._closing or (by_cancelling and call is not None and call.dropped)
        try:
            self.poked()
            yield
        finally:
            self._breaks_if = before

    def poked(self, *signal_and_frame: object) -> None:
        if self._breaks_if():
            self._breaks_if = lambda: False  # once, so that the unwinding is not cut short
            raise KeyboardInterrupt
