"""A side channel to the browser, for what WebDriver does not give.

It puts our script into every tab and frame before the page's own, calls it there without switching frames,
and can hold a request before it leaves.
"""

import itertools
import json
import threading
import time
import urllib.request
import uuid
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
# These events are many or large, and are dropped unparsed.
_UNHEEDED = tuple(
    f'{{"method":"Network.{name}'
    for name in ("dataReceived", "requestWillBeSentExtra", "responseReceivedExtra", "webSocketFrame")
)
_AUTO_ATTACH = {"autoAttach": True, "waitForDebuggerOnStart": True, "flatten": True}


class DocumentGone(ActionError):
    """The document or element went away while we were working in it."""


def listing(address: str, name: str) -> Any:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(f"http://{address}/json/{name}", timeout=REPLY_WAIT_S) as reply:
        return json.load(reply)


def connect(address: str) -> websocket.WebSocket:
    url = listing(address, "version")["webSocketDebuggerUrl"]
    return websocket.create_connection(
        url, suppress_origin=True, http_no_proxy=["*"], skip_utf8_validation=True
    )


class DevTools:
    def __init__(self, address: str, *, shared: bool = False) -> None:
        """A `shared` browser is the user's. Only a new tab, and those that it opens, are ours there."""
        self._socket = connect(address)
        self._ids = itertools.count(1)
        self._replies: dict[int, Future[Params]] = {}
        self.worlds = Worlds(self)
        self._leaving: set[str] = set()  # the frames that wait for their next document
        self._crashed: set[str] = set()
        self._tabs: dict[str, str] = {}  # the tab of each frame and session of ours
        self.workers: dict[str, str] = {}  # the address of each service or shared worker, which has no tab
        self.waits_for_person = False  # and meanwhile a page may not answer
        self.sessions: dict[str, str] = {}  # by tab, or by frame in a process of its own
        self.openers: dict[str, str | None] = {}  # each of our tabs, and the tab that opened it
        self.loaded: set[str] = set()  # the tabs that have got a page
        self.dialogs: dict[str, Params] = {}  # by tab
        self.handlers: dict[str, Callable[[Params, str], object]] = {}  # given an event and its session
        self.on_attach: Callable[[str, str], None] | None = None  # given a new session and its target's type
        self.on_leave_warning: Callable[[str], None] | None = None  # must answer it, in that session
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        self.first_address = f"about:blank#{uuid.uuid4().hex}"
        self.first_tab = (
            self.call("Target.createTarget", url=self.first_address)["targetId"] if shared else ""
        )
        self.call("Target.setDiscoverTargets", discover=True, filter=[{"type": "page"}])  # to hear of crashes
        self.call("Target.setAutoAttach", **_AUTO_ATTACH)

    @property
    def connected(self) -> bool:
        return self._reader.is_alive()

    def tab_of(self, frame_or_session: str) -> str:
        """The tab of ours that it lies in, or ""."""
        return self._tabs.get(frame_or_session, "")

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

    def await_reply(self, reply: Future[Params], limit_s: float) -> Params:
        """Raises `TimeoutError`. Time that a person takes is not counted."""
        return self._await(reply, lambda: None, limit_s)

    def call_in(self, tab: str, method: str, session: str | None = None, /, **params: Any) -> Params:
        """A command for a tab, or for the session of one of its frames. A dialog would block it for ever."""
        session = self.sessions.get(tab) if session is None else session

        def give_up_if_blocked() -> None:
            if tab in self._crashed:
                raise Fault("the page's process has crashed or was killed")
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
        while frame in self._leaving and frame not in self._crashed and time.monotonic() < deadline:
            time.sleep(0.01)
        self._leaving.discard(frame)
        return was_leaving

    def close(self) -> None:
        self._socket.abort()
        self._socket.shutdown()

    def _await(self, reply: Future[Params], check: Callable[[], None], limit_s: float = 0) -> Params:
        waited = 0.0
        while waited < (limit_s or REPLY_WAIT_S):
            with suppress(TimeoutError):
                return reply.result(_POLL_S)
            if not self.connected:
                raise Fault("the browser has gone")
            check()
            waited += 0 if self.waits_for_person else _POLL_S
        if limit_s:
            raise TimeoutError
        raise Fault(f"the page has not answered for {REPLY_WAIT_S} s")

    def _read(self) -> None:
        with suppress(OSError, websocket.WebSocketException):
            while text := self._socket.recv():
                if str(text).startswith(_UNHEEDED):
                    continue
                message = json.loads(text)
                if "id" in message:
                    result = (
                        {"error": message["error"]["message"]} if "error" in message else message["result"]
                    )
                    self._replies.pop(message["id"]).set_result(result)
                else:
                    self._on_event(message["method"], message["params"], message.get("sessionId", ""))

    def _on_event(self, method: str, params: Params, session: str) -> None:
        tab = self.tab_of(session)
        self.worlds.on_event(method, params, session)
        match method:
            case "Target.attachedToTarget":
                self._prepare(params["sessionId"], params["targetInfo"], tab)
            case "Target.detachedFromTarget":
                self.sessions = {key: its for key, its in self.sessions.items() if its != params["sessionId"]}
            case "Target.targetCrashed":
                self._crashed.add(params["targetId"])
            case "Page.frameAttached":
                self._tabs[params["frameId"]] = tab
            case "Page.frameStartedLoading":
                self._leaving.add(params["frameId"])
            case "Page.frameStoppedLoading" | "Page.frameDetached" | "Page.navigatedWithinDocument":
                self._leaving.discard(params["frameId"])
            case "Page.frameNavigated":
                self._leaving.discard(params["frame"]["id"])
                self._crashed.discard(params["frame"]["id"])
                if params["frame"]["id"] in self.openers and params["frame"]["url"] != "about:blank":
                    self.loaded.add(tab)
            case "Page.javascriptDialogOpening" if params["type"] != "beforeunload":
                self.dialogs[tab] = params
            case "Page.javascriptDialogOpening" if self.on_leave_warning:
                self.on_leave_warning(session)
            case "Page.javascriptDialogOpening":
                self.send("Page.handleJavaScriptDialog", session, accept=True)
            case "Page.javascriptDialogClosed":
                self.dialogs.pop(tab, None)
        if handler := self.handlers.get(method):
            handler(params, session)

    def _prepare(self, session: str, target: Params, parent_tab: str) -> None:
        kind, name, opener = target["type"], target["targetId"], target.get("openerId")
        is_ours = bool(parent_tab) and kind in ("iframe", "worker")
        if kind == "page" and (self.first_tab in ("", name) or opener in self.openers):
            is_ours, self.openers[name] = True, opener
        if kind in ("service_worker", "shared_worker"):
            self.workers[name] = target["url"]
        if kind == "shared_worker" and self.on_attach and not self.first_tab:
            self.on_attach(session, "worker")
        if is_ours:
            self._tabs[name] = self._tabs[session] = parent_tab or name
            if kind != "worker":
                self.sessions = self.sessions | {name: session}  # a copy, for other threads' sake
                self.send("Page.enable", session)
                self.worlds.prepare(session)
            if kind == "page" and self.first_tab:
                # The user may turn to another tab, and a hidden one takes seconds to answer the mouse.
                self.send("Emulation.setFocusEmulationEnabled", session, enabled=True)
            if self.on_attach:
                self.on_attach(session, kind)
            self.send("Target.setAutoAttach", session, **_AUTO_ATTACH)
        self.send("Runtime.runIfWaitingForDebugger", session)
        if kind == "page" and not is_ours:
            self.send("Target.detachFromTarget", sessionId=session)
