"""A side channel to the browser, for what WebDriver does not give.

It puts our script into every tab and frame before the page's own, calls it there without switching frames,
and can hold a navigation before its request leaves.
"""

import itertools
import json
import threading
import time
import urllib.request
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

import websocket
from selenium.common import NoSuchWindowException, UnexpectedAlertPresentException

from rci_agent.browser.chrome.worlds import Worlds
from rci_agent.errors import ActionError, Fault

Params = dict[str, Any]

REPLY_WAIT_S = 90
_POLL_S = 0.05
_AUTO_ATTACH = {"autoAttach": True, "waitForDebuggerOnStart": True, "flatten": True}


class DocumentGone(ActionError):
    """The document or element went away while we were working in it."""


class DevTools:
    def __init__(self, address: str) -> None:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"http://{address}/json/version", timeout=REPLY_WAIT_S) as reply:
            url = json.load(reply)["webSocketDebuggerUrl"]
        self._socket = websocket.create_connection(
            url, suppress_origin=True, http_no_proxy=["*"], skip_utf8_validation=True
        )
        self._ids = itertools.count(1)
        self._replies: dict[int, Future[Params]] = {}
        self.worlds = Worlds(self)
        self._leaving: set[str] = set()  # the frames that wait for their next document
        self._handling = False
        self.sessions: dict[str, str] = {}  # by tab, or by frame in a process of its own
        self.openers: dict[str, str | None] = {}  # every tab, and the tab that opened it
        self.loaded: set[str] = set()  # the tabs that have got a page
        self.dialogs: dict[str, Params] = {}  # by tab
        self.handlers: dict[str, Callable[[Params], None]] = {}
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        self.call("Target.setAutoAttach", **_AUTO_ATTACH)

    @property
    def connected(self) -> bool:
        return self._reader.is_alive()

    def send(self, method: str, session: str | None = None, /, **params: Any) -> Future[Params]:
        """Returns at once. Handlers must use this: they run on the thread that reads the replies."""
        message = {"id": (number := next(self._ids)), "method": method, "params": params}
        reply: Future[Params] = Future()
        self._replies[number] = reply
        with suppress(OSError, websocket.WebSocketException):  # whoever waits sees that the reader has ended
            self._socket.send(json.dumps(message | ({"sessionId": session} if session else {})))
        return reply

    def call(self, method: str, /, **params: Any) -> Params:
        return self._await(self.send(method, **params), lambda: None)

    def call_in(self, tab: str, method: str, session: str | None = None, /, **params: Any) -> Params:
        """A command for a tab, or for the session of one of its frames. A dialog would block it for ever."""
        session = self.sessions.get(tab) if session is None else session

        def give_up_if_blocked() -> None:
            if tab in self.dialogs:
                raise UnexpectedAlertPresentException
            if tab not in self.sessions:
                raise NoSuchWindowException
            if session not in self.sessions.values():
                raise DocumentGone("the frame has gone")

        give_up_if_blocked()
        reply = self._await(self.send(method, session, **params), give_up_if_blocked)
        if "error" in reply:
            give_up_if_blocked()
            raise (Fault if "crashed" in reply["error"] else DocumentGone)(reply["error"])
        return reply

    def await_arrival(self, frame: str, limit_s: float) -> bool:
        """Wait for a navigation that is under way. Returns whether there was one."""
        was_leaving, deadline = frame in self._leaving, time.monotonic() + limit_s
        while frame in self._leaving and time.monotonic() < deadline:
            time.sleep(0.01)
        self._leaving.discard(frame)
        return was_leaving

    def close(self) -> None:
        self._socket.abort()
        self._socket.shutdown()

    def _await(self, reply: Future[Params], check: Callable[[], None]) -> Params:
        waited = 0.0
        while waited < REPLY_WAIT_S:
            with suppress(TimeoutError):
                return reply.result(_POLL_S)
            if not self.connected:
                raise Fault("the browser has gone")
            check()
            waited += 0 if self._handling else _POLL_S  # a handler may be waiting for the user
        raise Fault(f"the page has not answered for {REPLY_WAIT_S} s")

    def _read(self) -> None:
        with suppress(OSError, websocket.WebSocketException):
            while text := self._socket.recv():
                message = json.loads(text)
                if "id" in message:
                    result = (
                        {"error": message["error"]["message"]} if "error" in message else message["result"]
                    )
                    self._replies.pop(message["id"]).set_result(result)
                else:
                    self._handling = True
                    self._on_event(message["method"], message["params"], message.get("sessionId", ""))
                    self._handling = False

    def _on_event(self, method: str, params: Params, session: str) -> None:
        target = next((target for target, its in self.sessions.items() if its == session), "")
        self.worlds.on_event(method, params, session)
        match method:
            case "Target.attachedToTarget":
                self._prepare(params["sessionId"], params["targetInfo"])
            case "Target.detachedFromTarget":
                self.sessions = {key: its for key, its in self.sessions.items() if its != params["sessionId"]}
            case "Page.frameStartedLoading":
                self._leaving.add(params["frameId"])
            case "Page.frameStoppedLoading" | "Page.frameDetached" | "Page.navigatedWithinDocument":
                self._leaving.discard(params["frameId"])
            case "Page.frameNavigated":
                self._leaving.discard(params["frame"]["id"])
                if params["frame"]["id"] in self.openers and params["frame"]["url"] != "about:blank":
                    self.loaded.add(target)
            case "Page.javascriptDialogOpening" if params["type"] == "beforeunload":
                self.send("Page.handleJavaScriptDialog", session, accept=True)
            case "Page.javascriptDialogOpening":
                self.dialogs[target] = params
            case "Page.javascriptDialogClosed":
                self.dialogs.pop(target, None)
            case _ if method in self.handlers:
                self.handlers[method](params)

    def _prepare(self, session: str, target: Params) -> None:
        if target["type"] == "page":
            self.openers[target["targetId"]] = target.get("openerId")
        if target["type"] in ("page", "iframe"):
            self.sessions = self.sessions | {target["targetId"]: session}  # a copy, for other threads' sake
            self.send("Page.enable", session)
            self.worlds.prepare(session)
            self.send("Target.setAutoAttach", session, **_AUTO_ATTACH)
        self.send("Runtime.runIfWaitingForDebugger", session)
