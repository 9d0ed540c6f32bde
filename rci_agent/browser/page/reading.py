"""Reads the current tab through all its frames, and finds the element that a target names."""

import gc
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from selenium.common import JavascriptException

from rci_agent.browser.chrome.devtools import DevTools, DocumentGone, Params
from rci_agent.browser.chrome.launch import first_line
from rci_agent.browser.page.elements import Element, Frame, read_tree
from rci_agent.browser.page.names import Names, NotFound
from rci_agent.browser.page.view import ViewLine, describe, lines_of
from rci_agent.errors import ActionError, Fault
from rci_agent.instructions.arguments import Point, Target, quote

SETTLE_MS = 3000
FRAME_SETTLE_MS = 1000
MOST_FRAMES = 25
READ_TRIES = 8


@dataclass
class Snapshot:
    root: Element
    lines: list[ViewLine]
    addresses: dict[Frame, str]
    document: str
    title: str
    status: int
    layer: int  # the id of an element that covers the page, or 0

    @cached_property
    def names(self) -> Names:
        return Names(self.root)

    def node(self, frame: Frame, number: int | None) -> Element | None:
        return next((n for n in self.root.walk() if n.frame == frame and n["n"] == str(number)), None)


class Page:
    snapshot: Snapshot

    def __init__(
        self, devtools: DevTools, tab: Callable[[], str], redact: Callable[[str], str], leave_out: str = ""
    ) -> None:
        self._devtools, self._tab, self._redact, self._leave_out = devtools, tab, redact, leave_out
        self._frame_ids: dict[Frame, str] = {}

    def call(self, frame: Frame, function: str, *args: Any) -> Any:
        """Run one of our functions (see `js/`) in a frame's document."""
        reply = self._evaluate(frame, f"__rci({json.dumps(function)}, {json.dumps(args)})")
        if reply.get("layer"):
            raise _Covered(reply["layer"])
        if "refusal" in reply:
            raise (DocumentGone if reply.get("gone") else ActionError)(reply["refusal"])
        return reply.get("value")

    def command(self, method: str, **params: Any) -> Params:
        return self._devtools.call_in(self._tab(), method, **params)

    def command_on(self, node: Element, method: str, **params: Any) -> Params:
        """A DevTools command that takes an element."""
        script = f"__rci('element', [{node.id}]).then((reply) => reply.value)"
        session, handle = self._evaluate(node.frame, script, by_value=False)
        return self._devtools.call_in(self._tab(), method, session, objectId=handle, **params)

    def _evaluate(self, frame: Frame, script: str, *, by_value: bool = True) -> Any:
        tab = self._tab()
        try:
            return self._devtools.worlds.evaluate(
                tab, self._frame_ids[frame] if frame else tab, script, by_value=by_value
            )
        except JavascriptException as error:
            raise DocumentGone(first_line(error)) from error

    def is_secret(self, text: str) -> bool:
        return self._redact(text) != text

    def read(self) -> Snapshot:
        """Wait for the page to settle, then look at all of it."""
        try:
            self.snapshot = self._read_frames()
        except DocumentGone as error:
            raise Fault(f"cannot read the page: {error}") from error
        return self.snapshot

    def _read_document(self, frame: Frame, first_ref: int | None) -> Any:
        frame_id = self._frame_ids[frame] if frame else self._tab()
        patience_ms = FRAME_SETTLE_MS if frame else SETTLE_MS
        for tries_left in reversed(range(READ_TRIES)):
            try:
                self.call(frame, "settle", patience_ms)
                if not self._devtools.await_arrival(frame_id, patience_ms / 100) or not tries_left:
                    return self.call(frame, "snapshot", first_ref, "" if frame else self._leave_out)
            except DocumentGone:
                if not tries_left:
                    raise
        raise DocumentGone("it keeps being replaced")

    def _read_frames(self) -> Snapshot:
        top = self._read_document((), None)
        with _uncollected():
            root = read_tree(top["html"], (), None, self._redact)
        addresses: dict[Frame, str] = {(): top["address"]}
        next_ref = top["nextRef"]
        holders = [node for node in root.walk() if node["frame"]] if ' frame="1"' in top["html"] else []
        while holders and len(addresses) <= MOST_FRAMES:
            holder = holders.pop(0)
            frame = (*holder.frame, holder.id)
            try:
                self._frame_ids[frame] = self.command_on(holder, "DOM.describeNode")["node"].get(
                    "frameId", ""
                )
                inner = self._read_document(frame, next_ref)
            except DocumentGone:
                continue
            addresses[frame], next_ref = inner["address"], inner["nextRef"]
            holder.children = [document := read_tree(inner["html"], frame, holder, self._redact)]
            holders += [node for node in document.walk() if node["frame"]]
        if next_ref != top["nextRef"]:
            self.call((), "reserveRefs", next_ref)
        for holder in holders:
            holder.children = ["[a frame that was not read]"]
        with _uncollected():
            lines = lines_of(root, self._redact)
        return Snapshot(
            root, lines, addresses, top["documentId"], top["title"], top["status"], top.get("layer") or 0
        )

    def find(self, target: Target, suits: str) -> Element:
        """Looks in the last snapshot. Raises `NotFound`, or `ActionError` if waiting would not help."""
        if target.by == "name":
            return self.snapshot.names.find(target.value, suits)
        if target.by == "ref":
            if node := next((n for n in self.snapshot.root.walk() if n["ref"] == target.value), None):
                return node
            raise ActionError(f"there is no ref {target.value} on the page now")
        for frame in self.snapshot.addresses:
            if node := self.snapshot.node(frame, self.call(frame, "firstShown", target.value)):
                return node
        raise NotFound(f"nothing visible matches the XPath {target.value}")

    def lasting(self, node: Element, suits: str) -> Target:
        """A target for this element that survives a reload."""
        if name := self.snapshot.names.unique(node, suits):
            return Target("name", name)
        for path in self.call(node.frame, "pathsTo", node.id):
            if not self.is_secret(path) and self.find(Target("xpath", path), suits) is node:
                return Target("xpath", path)
        return Target("ref", node["ref"])

    def point(self, node: Element, at: Point | None = None, *, must_reach: bool = True) -> Point:
        """Scroll to the element and return where the mouse will hit it."""
        frame = node.frame
        try:
            x, y = self.call(frame, "pointOn", node.id, at, must_reach)
            while frame:
                frame, holder = frame[:-1], frame[-1]
                x, y = self.call(frame, "pointThrough", holder, (x, y), must_reach)
        except _Covered as covered:
            layer = self.snapshot.node(frame, covered.layer.get("n"))
            what = " #".join(filter(None, [covered.layer["tag"], covered.layer["id"]]))
            saying = f", which says {quote(layer.text[:120])}" if layer and layer.text else ""
            raise ActionError(f"{describe(node)} is covered by a layer ({what}{saying})") from None
        if node.frame:
            # Input for a frame in another process is routed by the last frame that was drawn.
            self.call((), "nextPaint")
        return x, y

    def focus(self) -> Element | None:
        """The element with the focus or, where that is not known, the frame that holds it."""
        frame: Frame = ()
        holder = None
        while frame in self.snapshot.addresses:
            node = self.snapshot.node(frame, self.call(frame, "focusedId"))
            if node is None or not node["frame"]:
                return node or holder
            holder, frame = node, (*frame, node.id)
        return holder


@contextmanager
def _uncollected() -> Iterator[None]:
    """Building a large tree sets the garbage collector off again and again, for over half of the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


class _Covered(Exception):
    def __init__(self, layer: dict[str, Any]) -> None:
        self.layer = layer
