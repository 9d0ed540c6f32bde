"""Reads the current tab through all its frames, and finds the element that a target names."""

import gc
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from selenium.common import JavascriptException

from rci_agent.browser.chrome.devtools import DevTools, DocumentGone, Params
from rci_agent.browser.chrome.launch import first_line
from rci_agent.browser.page.elements import Element, Frame, read_tree
from rci_agent.browser.page.marking import Box
from rci_agent.browser.page.names import Names, NotFound
from rci_agent.browser.page.snapshots import Snapshot, Spot
from rci_agent.browser.page.view import describe
from rci_agent.errors import COVERED, ActionError, Fault
from rci_agent.instructions.arguments import Point, Target, quote
from rci_agent.runtime.environment import VIEW_LIMIT
from rci_agent.runtime.secrets import Secrets

SETTLE_MS = 3000
FRAME_SETTLE_MS = 1000
MOST_FRAMES = 25
READ_TRIES = 8
CHARACTERS_BEHIND = 500
MOST_FOUND = 300  # elements that one search for a text reads

Asking = Callable[[Frame], dict[str, Any]]  # what to ask of each frame: see `js/reading.js`


class Page:
    snapshot: Snapshot  # all of a short page, and of a long one the stretch from `spot` on

    def __init__(
        self, devtools: DevTools, tab: Callable[[], str], secrets: Callable[[], Secrets], leave_out: str = ""
    ) -> None:
        self._devtools, self._tab, self._secrets, self._leave_out = devtools, tab, secrets, leave_out
        self._frame_ids: dict[Frame, str] = {}
        self._names: dict[tuple[str, str], Names] = {}  # searches made since the snapshot
        self._read_in = ""
        self.spot: Spot | None = None
        self.shown_at = 0  # what has changed since then is read wherever it lies
        self.budget = VIEW_LIMIT
        self.heeds_layers = True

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

    def frame_id(self, frame: Frame) -> str:
        """DevTools' name for it."""
        return self._frame_ids[frame] if frame else self._tab()

    def _evaluate(self, frame: Frame, script: str, *, by_value: bool = True) -> Any:
        try:
            return self._devtools.worlds.evaluate(
                self._tab(), self.frame_id(frame), script, by_value=by_value
            )
        except JavascriptException as error:
            raise DocumentGone(first_line(error)) from error

    def _redact(self, text: str) -> str:
        return self._secrets().redact(text)

    def is_secret(self, text: str) -> bool:
        return self._redact(text) != text

    def spellings(self, text: str) -> list[str]:
        """What we have read has its secrets hidden, while a name may come with them hidden or not."""
        return list(dict.fromkeys([text, self._redact(text), self._secrets().restore(text)]))

    # Reading

    def read(self, behind: int = CHARACTERS_BEHIND) -> Snapshot:
        """Wait for the page to settle, then read enough for a view, and so many characters before it."""
        path = (*self.spot.frame, self.spot.element) if self.spot else ()

        def asking(frame: Frame) -> dict[str, Any]:
            start = path[len(frame)] if path[: len(frame)] == frame and len(frame) < len(path) else None
            return {"view": {"start": start, "behind": behind, "budget": self.budget, "since": self.shown_at}}

        try:
            self.snapshot, documents = self._read_frames(asking)
        except DocumentGone as error:
            raise Fault(f"cannot read the page: {error}") from error
        if documents[()].get("jumped"):
            self.spot = Spot((), documents[()]["start"])
        elif self.spot and (start := documents.get(self.spot.frame, {}).get("start")):
            self.spot = replace(self.spot, element=start)  # the page may have drawn it anew
        else:
            self.spot = None
        self._names, self._read_in = {}, self._tab()
        return self.snapshot

    def is_unchanged(self) -> bool:
        """Whether nothing has stirred since the snapshot was read."""
        with suppress(DocumentGone):
            same_tab = self._read_in == self._tab()
            return same_tab and all(self.call(frame, "isUnchanged") for frame in self.snapshot.addresses)
        return False

    def whole(self) -> Snapshot:
        """All of the page, which takes long if the page is long."""
        return self._seek(all=True)

    def around_text(self, text: str, skip: int = 0) -> Snapshot:
        """A reading with the lines that may show this text. If it has `more`, skip `MOST_FOUND` and go on."""
        return self._seek(text=self._secrets().restore(text), skip=skip, most=MOST_FOUND)

    def _seek(self, **wanted: Any) -> Snapshot:
        """A reading that includes what is wanted. The snapshot stays as it is."""
        if not self.snapshot.root["partial"]:
            return self.snapshot
        return self._read_frames(lambda frame: {"seek": wanted})[0]

    def _read_document(self, frame: Frame, asked: dict[str, Any]) -> Any:
        frame_id = self.frame_id(frame)
        patience_ms = FRAME_SETTLE_MS if frame else SETTLE_MS
        for tries_left in reversed(range(READ_TRIES)):
            try:
                self.call(frame, "settle", patience_ms)
                if not self._devtools.await_arrival(frame_id, patience_ms / 100) or not tries_left:
                    return self.call(frame, "snapshot", asked | {"heedsLayers": self.heeds_layers})
            except DocumentGone:
                if not tries_left:
                    raise
        raise DocumentGone("it keeps being replaced")

    def _read_frames(self, asking: Asking) -> tuple[Snapshot, dict[Frame, Any]]:
        """With all that each frame answered."""

        def tree_of(document: Any, frame: Frame, holder: Element | None) -> Element:
            documents[frame] = document
            with _uncollected():
                tree = read_tree(document["tree"], frame, holder, self._redact)
            if '"frame":"1"' in document["tree"]:
                holders.extend(node for node in tree.walk() if node["frame"])
            return tree

        documents: dict[Frame, Any] = {}
        holders: list[Element] = []
        top = self._read_document((), asking(()) | {"leaveOut": self._leave_out})
        root, next_ref = tree_of(top, (), None), top["nextRef"]
        while holders and len(documents) <= MOST_FRAMES:
            holder = holders.pop(0)
            frame = (*holder.frame, holder.id)
            with suppress(DocumentGone):
                described = self.command_on(holder, "DOM.describeNode")["node"]
                self._frame_ids[frame] = described.get("frameId", "")
                inner = self._read_document(frame, asking(frame) | {"firstRef": next_ref})
                next_ref = inner["nextRef"]
                holder.adopt(tree_of(inner, frame, holder))
        if next_ref != top["nextRef"]:
            self.call((), "reserveRefs", next_ref)
        for holder in holders:
            holder.adopt("[a frame that was not read]")
        snapshot = Snapshot(
            root,
            {frame: document["address"] for frame, document in documents.items()},
            top["documentId"],
            top["title"],
            top["status"],
            top.get("layer") or 0,
            top["readAt"],
            any(document.get("more") for document in documents.values()),
            self._redact,
        )
        return snapshot, documents

    # Finding

    def find(self, target: Target, suits: str) -> Element:
        """Looks anywhere on the page. Raises `NotFound`, or `ActionError` if waiting would not help."""
        if target.by == "name":
            names = self._names_like(target.value, suits)
            spellings = self.spellings(target.value)
            return names.find(next((s for s in spellings if names.matches(s, suits)), target.value), suits)
        if target.by == "ref":
            ref = target.value
            if node := self.snapshot.with_ref(ref) or self._seek(ref=int(ref)).with_ref(ref):
                return node
            raise ActionError(f"there is no ref {ref} on the page now")
        snapshot = self._seek(xpath=target.value)
        for frame in snapshot.addresses:
            if node := snapshot.node(frame, self.call(frame, "firstShown", target.value)):
                return node
        raise NotFound(f"nothing visible matches the XPath {target.value}")

    def _names_like(self, name: str, suits: str) -> Names:
        """Names that include everything on the page that goes by this one."""
        if (name, suits) not in self._names:
            at_hand = [n for each in self.spellings(name) for n in self.snapshot.names.matches(each, suits)]
            elements = [node.id for node in at_hand[:MOST_FOUND]]
            found = self._seek(name=self._secrets().restore(name), elements=elements).names
            has_any = any(found.matches(each, suits) for each in self.spellings(name))
            self._names[name, suits] = found if has_any else self.snapshot.names
        return self._names[name, suits]

    def node(self, frame: Frame, number: int | None) -> Element | None:
        """The element that our JavaScript knows by this number, wherever on the page it is."""
        if number is None:
            return None
        return self.snapshot.node(frame, number) or self._seek(elements=[number]).node(frame, number)

    def including(self, elements: list[int], **wanted: str) -> Snapshot:
        """A reading with these elements, and with those of a `name` or an `xpath`."""
        return self._seek(elements=elements, **wanted)

    def under(self, point: Point) -> tuple[Element, Point]:
        """The control at a point of the window, or else the element, and the point within that."""
        frame: Frame = ()
        while True:
            hits = self.call(frame, "elementAt", point)
            snapshot = self._seek(elements=[hits[0]["id"]])
            known = [(node, hit) for hit in hits if (node := snapshot.node(frame, hit["id"]))]
            if not known:
                raise ActionError("there is nothing at that point")
            node, hit = known[0]
            if not node["frame"] or (*frame, node.id) not in snapshot.addresses:
                node, hit = next(
                    (each for each in known if each[0]["ref"] and not each[0]["scroll"]), known[0]
                )
                return node, (hit["at"][0], hit["at"][1])
            frame = (*frame, node.id)
            point = hit["at"][0] - hit["inset"][0], hit["at"][1] - hit["inset"][1]

    def refs_in_window(self) -> Iterator[tuple[str, Box]]:
        snapshot = self._seek(window=True)
        for frame in snapshot.addresses:
            for number, *corners in self.call(frame, "controlBoxes"):
                if (node := snapshot.node(frame, number)) and node["ref"]:
                    (left, top), (right, bottom) = (self.in_window(frame, corner) for corner in corners)
                    yield node["ref"], (left, top, right, bottom)

    def in_window(self, frame: Frame, point: Point) -> Point:
        """A point of a frame's document, as a point of the window."""
        while frame:
            frame, holder = frame[:-1], frame[-1]
            point = self.call(frame, "pointThrough", holder, point, False)
        return point

    def point(self, node: Element, at: Point | None = None, *, must_reach: bool = True) -> Point:
        """Scroll to the element and return where the mouse will hit it."""
        frame = node.frame
        try:
            x, y = self.call(frame, "pointOn", node.id, at, must_reach)
            while frame:
                frame, holder = frame[:-1], frame[-1]
                x, y = self.call(frame, "pointThrough", holder, (x, y), must_reach)
        except _Covered as covered:
            layer = self.node(frame, covered.layer.get("n"))
            what = " #".join(filter(None, [covered.layer["tag"], covered.layer["id"]]))
            saying = f", which says {quote(layer.text[:120])}" if layer and layer.text else ""
            raise ActionError(f"{describe(node)} {COVERED} ({what}{saying})") from None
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
