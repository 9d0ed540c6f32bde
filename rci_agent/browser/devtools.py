"""A side channel to the browser, for the events that WebDriver does not give.

It puts our script into every tab and frame before the page's own, and can hold a navigation before
its request leaves.
"""

import itertools
import json
import threading
import urllib.request
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import cache
from importlib.resources import files
from typing import Any

import websocket

from rci_agent.errors import Fault

Params = dict[str, Any]

REPLY_WAIT_S = 60
_AUTO_ATTACH = {"autoAttach": True, "waitForDebuggerOnStart": True, "flatten": True}


@cache
def page_script() -> str:
    folder = files("rci_agent.browser") / "js"
    parts = [(folder / f"{name}.js").read_text("utf-8") for name in ("watch", "marks", "snapshot", "touch")]
    return "if (!window.__rci) (() => {\n" + "\n".join(parts) + "})();"


class DevTools:
    def __init__(self, address: str) -> None:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"http://{address}/json/version", timeout=REPLY_WAIT_S) as reply:
            url = json.load(reply)["webSocketDebuggerUrl"]
        self._socket = websocket.create_connection(url, suppress_origin=True, http_no_proxy=["*"])
        self._ids = itertools.count(1)
        self._replies: dict[int, Future[Params]] = {}
        self._tab_of_session: dict[str, str] = {}
        self.openers: dict[str, str | None] = {}  # every tab, and the tab that opened it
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
        try:
            self._socket.send(json.dumps(message | ({"sessionId": session} if session else {})))
        except (OSError, websocket.WebSocketException) as error:
            reply.set_exception(Fault(f"the browser has gone: {error}"))
        return reply

    def call(self, method: str, /, **params: Any) -> Params:
        try:
            return self.send(method, **params).result(REPLY_WAIT_S)
        except TimeoutError as error:
            raise Fault("the browser does not answer") from error

    def close(self) -> None:
        self._socket.abort()
        self._socket.shutdown()

    def _read(self) -> None:
        with suppress(OSError, websocket.WebSocketException):
            while text := self._socket.recv():
                message = json.loads(text)
                if "id" in message:
                    self._replies.pop(message["id"]).set_result(message.get("result", {}))
                else:
                    self._on_event(message["method"], message["params"], message.get("sessionId", ""))

    def _on_event(self, method: str, params: Params, session: str) -> None:
        if method == "Target.attachedToTarget":
            self._prepare(params["sessionId"], params["targetInfo"])
        elif method == "Page.javascriptDialogOpening" and params["type"] != "beforeunload":
            self.dialogs[self._tab_of_session.get(session, "")] = params
        elif method == "Page.javascriptDialogClosed":
            self.dialogs.pop(self._tab_of_session.get(session, ""), None)
        elif handler := self.handlers.get(method):
            handler(params)

    def _prepare(self, session: str, target: Params) -> None:
        if target["type"] == "page":
            self._tab_of_session[session] = target["targetId"]
            self.openers[target["targetId"]] = target.get("openerId")
        if target["type"] in ("page", "iframe"):
            self.send("Page.enable", session)
            self.send("Page.addScriptToEvaluateOnNewDocument", session, source=page_script())
            self.send("Target.setAutoAttach", session, **_AUTO_ATTACH)
        self.send("Runtime.runIfWaitingForDebugger", session)
