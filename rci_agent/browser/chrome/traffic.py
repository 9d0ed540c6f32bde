"""The requests of a live page's tabs, frames and workers, from their sending to their answer."""

import json
import math
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Any, Literal

from rci_agent.browser.chrome.devtools import DevTools, Params

NOTE_LASTS_S = 1.0
MATCH_WAIT_S = 0.3
STILL_AFTER_S = 2.0
SCRIPT_WAIT_S = 5.0
LONGEST_OWED_S = 10.0
_BINDING = "__rciNote"
_KINDS = ("Document", "XHR", "Fetch", "Ping")
_SCRIPTS = ("live/causes.js", "live/pickers.js")

Sockets = Literal["", "held", "unheld"]


@dataclass(eq=False)
class Sent:
    """One request, or one message on a socket."""

    method: str
    url: str
    kind: str  # Document, XHR, Fetch, Ping or WebSocket
    body: str = ""
    tab: str = ""  # "" if a service worker or a shared worker sent it
    frame: str = ""
    at: float = field(default_factory=time.monotonic)
    # What `js/live/causes.js` knows of it.
    direct: bool = False  # the handler of an input sent it
    leaving: bool = False  # the page sent it as it was being left
    age: float = 0.0  # so many seconds before, the chain of timers that sent it began
    rounds: int = -1  # so many timers of that chain had run before; -1 without a timer
    # How it ended.
    status: int = 0
    error: str = ""
    ended: bool = False
    arriving: bool = False  # it has been answered, and the answer's body is still on its way

    @property
    def pending(self) -> bool:
        return not (self.status or self.ended)


class Traffic:
    def __init__(
        self,
        devtools: DevTools,
        on_sent: Callable[[Sent], None],
        on_message: Callable[[Sent, Callable[[bool], None]], None],
    ) -> None:
        """`on_message` gets a socket message that is being held, and the function that sends or drops it."""
        self._devtools, self._on_sent, self._on_message = devtools, on_sent, on_message
        self._script = "".join(files("rci_agent.browser.js").joinpath(n).read_text("utf-8") for n in _SCRIPTS)
        self._injected: dict[str, Future[Params]] = {}  # by session
        self._notes: dict[str, tuple[float, dict[str, Any]]] = {}  # by address
        self._open: dict[str, Sent] = {}
        self._unclaimed: deque[Sent] = deque(maxlen=200)
        self._arriving: dict[str, Sent] = {}
        self._recent: deque[Sent] = deque(maxlen=200)
        self._sockets: dict[str, str] = {}  # the session of each open socket
        self._stirred: dict[str, float] = {}  # when each tab last asked for a script
        self._scripts: dict[str, tuple[Sent, float]] = {}  # each with the time at which it had come
        self._loaded: dict[str, float] = {}  # when each tab's document had loaded
        self._change = threading.Condition()
        self.arrivals: dict[str, float] = {}  # when each tab got its document
        self._handlers = {
            "Runtime.bindingCalled": self._noted,
            "Network.requestWillBeSent": self._sent,
            "Network.responseReceived": self._answered,
            "Network.loadingFinished": self._finished,
            "Page.loadEventFired": self._has_loaded,
            "Network.loadingFailed": self._failed,
            "Network.webSocketCreated": self._socket_opened,
            "Network.webSocketClosed": lambda event, _: self._sockets.pop(event["requestId"], None),
            "Page.frameNavigated": self._arrived,
        }
        devtools.handlers |= self._handlers
        devtools.on_attach = self._watch
        for session in devtools.sessions.values():
            self._watch(session, "page")

    def close(self) -> None:
        """The browser may go on to serve an environment that watches nothing."""
        self._devtools.on_attach = None
        self.catch_choosers(False)
        for name in self._handlers:
            self._devtools.handlers.pop(name, None)
        for session, injected in list(self._injected.items()):
            self._devtools.send("Network.disable", session)
            if injected.done() and (script := injected.result().get("identifier")):
                self._devtools.send("Page.removeScriptToEvaluateOnNewDocument", session, identifier=script)

    def catch_choosers(self, caught: bool) -> None:
        for session in self._devtools.sessions.values():
            self._devtools.send("Page.setInterceptFileChooserDialog", session, enabled=caught)

    def sockets_of(self, tab: str) -> Sockets:
        """A worker knows of no inputs, so the messages of its sockets cannot be held."""
        sessions = [its for its in list(self._sockets.values()) if self._devtools.tab_of(its) in (tab, "")]
        return "" if not sessions else "held" if all(its in self._injected for its in sessions) else "unheld"

    def is_astir(self, tab: str) -> bool:
        """Whether the tab waits for an answer, or has just asked for a script."""
        return time.monotonic() - self._stirred.get(tab, 0.0) < STILL_AFTER_S or any(
            sent.tab == tab for sent in list(self._open.values())
        )

    def late_scripts(self, tab: str) -> list[tuple[Sent, float]]:
        """Those that the document's loading did not wait for, each with the time at which it came or will."""
        loaded, stale = self._loaded.get(tab, 0.0), time.monotonic() - SCRIPT_WAIT_S
        scripts = list(self._scripts.values())
        return [
            (sent, came) for sent, came in scripts if sent.tab == tab and came > loaded and sent.at > stale
        ]

    def reads_since(self, tab: str, since: float) -> bool:
        return any(sent.tab == tab and sent.at > since for sent in list(self._open.values()))

    def sent_since(self, tab: str, since: float) -> list[Sent]:
        """With those that have ended."""
        return [sent for sent in list(self._recent) if sent.tab == tab and sent.at > since]

    def claim(self, method: str, url: str, since: float) -> Sent | None:
        """The page's own account of a request that was paused at `since`. It can come a moment later.

        It goes by address, since a service worker that passes a request on gives it a new id.
        """

        def found() -> Sent | None:
            fitting = [each for each in self._unclaimed if (each.method, each.url) == (method, url)]
            return next((each for each in fitting if not each.status and since - each.at < 5), None)

        with self._change:
            if sent := self._change.wait_for(found, since + MATCH_WAIT_S - time.monotonic()):
                self._unclaimed.remove(sent)
            return sent

    def owes_timer(self, tab: str, *, clicks_too: bool, within_s: float = LONGEST_OWED_S) -> bool:
        """Whether a timer that an edit set is to run so soon, as that of an autosave may be."""
        script = f"globalThis.__rciCauses?.owes({json.dumps(clicks_too)}, {1000 * within_s})"
        return bool(self._devtools.call_in(tab, "Runtime.evaluate", expression=script)["result"].get("value"))

    def silence(self, tab: str) -> float | None:
        """The seconds since the page's socket last answered, or None if its last message is unanswered."""
        reply = self._devtools.call_in(
            tab, "Runtime.evaluate", expression="globalThis.__rciCauses?.silence()"
        )
        seconds = reply["result"].get("value", math.inf)
        return None if seconds == -1 else float(seconds)

    def _watch(self, session: str, kind: str) -> None:
        send = self._devtools.send
        # No response bodies are kept for us.
        send("Network.enable", session, maxTotalBufferSize=1, maxResourceBufferSize=1, maxPostDataSize=4096)
        send("Runtime.enable", session)
        send("Runtime.addBinding", session, name=_BINDING)
        if kind == "worker":
            send("Runtime.evaluate", session, expression=self._script)
            return
        send("Page.setInterceptFileChooserDialog", session, enabled=True)
        self._injected[session] = send(
            "Page.addScriptToEvaluateOnNewDocument", session, source=self._script, runImmediately=True
        )

    def _noted(self, event: Params, session: str) -> None:
        if event["name"] != _BINDING:
            return
        try:
            told = json.loads(event["payload"])
            url, message = str(told["url"]), told.get("message")
            note: dict[str, Any] = {"direct": bool(told["direct"]), "leaving": bool(told["leaving"])}
            note |= {"age": float(told.get("age", 0)), "rounds": int(told.get("rounds", -1))}
        except (ValueError, TypeError, KeyError):  # the page can tamper with JSON
            return
        if message is None:
            self._notes[url] = time.monotonic(), note
            return

        def release(allowed: bool) -> None:
            script = f"__rciCauses.release({json.dumps(allowed)})"
            context = event["executionContextId"]
            self._devtools.send("Runtime.evaluate", session, expression=script, contextId=context)

        tab = self._devtools.tab_of(session)
        self._on_message(Sent("SEND", url, "WebSocket", str(message), tab, **note), release)

    def _sent(self, event: Params, session: str) -> None:
        request = event["request"]
        if event.get("type") == "Script":
            tab = self._devtools.tab_of(session)
            self._stirred[tab] = time.monotonic()
            self._scripts[event["requestId"]] = Sent("GET", request["url"], "Script", tab=tab), math.inf
        if "redirectResponse" in event and (before := self._open.pop(event["requestId"], None)):
            before.status = event["redirectResponse"]["status"]
        noted_at, note = self._notes.pop(request["url"], (0.0, {}))
        if event.get("type") not in _KINDS or not request["url"].startswith("http"):
            return
        sent = Sent(
            request["method"],
            request["url"],
            event["type"],
            request.get("postData", ""),
            self._devtools.tab_of(session),
            event.get("frameId", ""),
            **(note if time.monotonic() - noted_at < NOTE_LASTS_S else {}),
        )
        self._open[event["requestId"]] = sent
        self._recent.append(sent)
        self._on_sent(sent)
        with self._change:
            self._unclaimed.append(sent)
            self._change.notify_all()

    def _answered(self, event: Params, session: str) -> None:
        if sent := self._open.pop(event["requestId"], None):
            sent.status, sent.ended, sent.arriving = event["response"]["status"], True, True
            self._arriving[event["requestId"]] = sent

    def _finished(self, event: Params, session: str) -> None:
        if sent := self._arriving.pop(event["requestId"], None):
            sent.arriving = False
        if script := self._scripts.get(event["requestId"]):
            self._scripts[event["requestId"]] = script[0], time.monotonic()

    def _has_loaded(self, event: Params, session: str) -> None:
        self._loaded[self._devtools.tab_of(session)] = time.monotonic()

    def _failed(self, event: Params, session: str) -> None:
        cut_off = self._arriving.get(event["requestId"])
        self._finished(event, session)
        if sent := self._open.pop(event["requestId"], cut_off):
            sent.error, sent.ended = "" if event.get("canceled") else event["errorText"], True

    def _socket_opened(self, event: Params, session: str) -> None:
        self._sockets[event["requestId"]] = session

    def _arrived(self, event: Params, session: str) -> None:
        if "parentId" in event["frame"]:
            return
        tab = event["frame"]["id"]
        self.arrivals[tab] = time.monotonic()
        self._sockets = {key: its for key, its in self._sockets.items() if self._devtools.tab_of(its) != tab}
        self._scripts = {key: its for key, its in self._scripts.items() if its[0].tab != tab}
        for key, sent in list(self._open.items()):
            if sent.tab == tab:  # nothing more will be heard of the last document's requests
                self._open.pop(key).ended = True
