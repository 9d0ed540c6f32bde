"""Puts our scripts into every frame before the page's own, and calls them there."""

from collections import deque
from typing import TYPE_CHECKING, Any

from selenium.common import JavascriptException

from rci_agent.browser.js import world_script

if TYPE_CHECKING:
    from rci_agent.browser.chrome.devtools import DevTools, Params

OUR_WORLD = "rci"
TELL = "__rciTell"


class Worlds:
    """Each frame has the page's main world, and one of ours that the page's scripts cannot reach."""

    def __init__(self, devtools: "DevTools") -> None:
        self._devtools = devtools
        self._sessions: dict[str, str] = {}  # by frame
        self._contexts: dict[tuple[str, bool], str] = {}  # by frame, and whether it is the main world
        # What our scripts have passed to `__rciTell`, with their session. It outlives their document.
        self.told: deque[tuple[str, str]] = deque(maxlen=500)

    def prepare(self, session: str) -> None:
        """For a new tab, or a frame in a process of its own."""
        self._devtools.send("Runtime.enable", session)
        self._devtools.send("Runtime.addBinding", session, name=TELL, executionContextName=OUR_WORLD)
        for main in (False, True):
            self._devtools.send(
                "Page.addScriptToEvaluateOnNewDocument",
                session,
                source=world_script(main=main),
                runImmediately=True,
                **({} if main else {"worldName": OUR_WORLD}),
            )

    def on_event(self, method: str, params: "Params", session: str) -> None:
        if method == "Runtime.executionContextCreated":
            context, about = params["context"], params["context"].get("auxData", {})
            if about.get("isDefault") or context["name"] == OUR_WORLD:
                self._sessions[about["frameId"]] = session
                self._contexts[about["frameId"], about["isDefault"]] = context["uniqueId"]
        elif method == "Runtime.bindingCalled" and params["name"] == TELL:
            self.told.append((session, params["payload"]))
        elif method == "Runtime.executionContextDestroyed":
            gone = params["executionContextUniqueId"]
            self._contexts = {key: its for key, its in self._contexts.items() if its != gone}
        elif method == "Runtime.executionContextsCleared":
            self._contexts = {k: its for k, its in self._contexts.items() if self._sessions[k[0]] != session}

    def session_of(self, frame: str) -> str:
        return self._devtools.sessions.get(frame) or self._sessions.get(frame, "")

    def evaluate(
        self, tab: str, frame: str, script: str, *, by_value: bool = True, main: bool = False
    ) -> Any:
        """The value of a script in a tab or frame, or else a handle to it: its session and object id."""
        session = self.session_of(frame)
        where = {}
        if not (main and frame == tab):
            if (frame, main) not in self._contexts:
                # A document has only just arrived. This is answered after its worlds have been announced.
                self._devtools.call_in(
                    tab, "Page.createIsolatedWorld", session, frameId=frame, worldName=OUR_WORLD
                )
            where = {"uniqueContextId": self._contexts.get((frame, main), "none")}
        reply = self._devtools.call_in(
            tab,
            "Runtime.evaluate",
            session,
            expression=script,
            awaitPromise=True,
            returnByValue=by_value,
            **where,
        )
        if thrown := reply.get("exceptionDetails"):
            raise JavascriptException(thrown.get("exception", {}).get("description", thrown["text"]))
        return reply["result"].get("value") if by_value else (session, reply["result"].get("objectId"))
