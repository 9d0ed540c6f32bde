"""Puts our script into every frame before the page's own, and calls it there."""

from typing import TYPE_CHECKING, Any

from selenium.common import JavascriptException

from rci_agent.browser.js import page_script

if TYPE_CHECKING:
    from rci_agent.browser.chrome.devtools import DevTools, Params


class Worlds:
    def __init__(self, devtools: "DevTools") -> None:
        self._devtools = devtools
        self._contexts: dict[str, tuple[str, int]] = {}  # where each frame's scripts run

    def prepare(self, session: str) -> None:
        """For a new tab, or a frame in a process of its own."""
        self._devtools.send("Runtime.enable", session)
        self._devtools.send(
            "Page.addScriptToEvaluateOnNewDocument", session, source=page_script(), runImmediately=True
        )

    def on_event(self, method: str, params: "Params", session: str) -> None:
        if method == "Runtime.executionContextCreated" and params["context"].get("auxData", {}).get(
            "isDefault"
        ):
            self._contexts[params["context"]["auxData"]["frameId"]] = (session, params["context"]["id"])

    def evaluate(self, tab: str, frame: str, script: str, *, by_value: bool = True) -> Any:
        """The value of a script in a tab or frame, or else a handle to it: its session and object id."""
        session, context = (
            (self._devtools.sessions.get(tab, ""), None)
            if frame == tab
            else self._contexts.get(frame, ("", None))
        )
        where = {"contextId": context} if context else {}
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
