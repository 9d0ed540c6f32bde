"""Puts an offered file into the page, through a file field or the chooser that a control opens."""

from pathlib import Path
from queue import Empty, SimpleQueue

from rci_agent.browser.chrome.devtools import DevTools, Params
from rci_agent.browser.page.elements import Element
from rci_agent.browser.page.gestures import Gestures
from rci_agent.browser.page.reading import Page
from rci_agent.browser.page.view import describe
from rci_agent.browser.policy.causes import Deed
from rci_agent.browser.policy.uploads import is_accepted
from rci_agent.errors import ActionError
from rci_agent.instructions.arguments import Target
from rci_agent.instructions.parser import Instruction

CHOOSER_WAIT_S = 2


class Choosers:
    """Gives a file to the field that a control stands for. No file chooser is ever shown."""

    def __init__(self, devtools: DevTools, page: Page, gestures: Gestures) -> None:
        self._devtools, self._page, self._gestures = devtools, page, gestures
        self._opened: SimpleQueue[tuple[str, Params]] = SimpleQueue()
        devtools.handlers["Page.fileChooserOpened"] = lambda event, session: self._opened.put(
            (session, event)
        )

    def take_news(self) -> list[str]:
        opened = False
        while not self._opened.empty():
            opened = bool(self._opened.get())
        return ["it opens a file chooser, so use `upload` on it"] * opened

    def attach(self, tab: str, node: Element, file: Path, deed: Deed) -> str:
        if field := _field_of(node):
            node = field
            if node["disabled"]:
                raise ActionError(f"{describe(node)} is disabled")
            _require_accepted(file, node["accept"])
            self._page.call(node.frame, "awaitChange", 0)
            self._page.command_on(node, "DOM.setFileInputFiles", files=[str(file)])
        else:
            session, chosen = self._chooser_of(node, deed)
            marks = self._devtools.call_in(tab, "DOM.describeNode", session, backendNodeId=chosen)
            pairs = iter(marks["node"].get("attributes", []))
            _require_accepted(file, dict(zip(pairs, pairs, strict=True)).get("accept", ""))
            self._page.call(node.frame, "awaitChange", 0)
            self._devtools.call_in(
                tab, "DOM.setFileInputFiles", session, backendNodeId=chosen, files=[str(file)]
            )
        self._gestures.settle(node)
        return f"attached {file.name}"

    def _chooser_of(self, node: Element, deed: Deed) -> tuple[str, int]:
        """Only a click shows which field a button stands for, and its script may make one on the spot."""
        self.take_news()
        deed.refused = True  # what was approved is an upload, so a button that submits must not get to
        try:
            point = self._page.point(node, must_reach=False)
            if self._page.call(node.frame, "liesUnderFileField", node.id):
                self._gestures.input.click(point)
            else:
                self._gestures.perform(Instruction("click", Target("ref", node["ref"])), node, None)
            session, event = self._opened.get(timeout=CHOOSER_WAIT_S)
        except Empty:
            raise ActionError(f"{describe(node)} is not a file field, and opens no file chooser") from None
        if "backendNodeId" not in event:
            raise ActionError(f"{describe(node)} opens a picker that takes no single file")
        deed.refused = False
        return session, event["backendNodeId"]


def _field_of(node: Element) -> Element | None:
    """The one file field in a drop zone, or beside words that are no control."""
    around = (
        node if node["act"] or node.parent is None or node.parent["t"] in ("body", "form") else node.parent
    )
    fields = [each for each in around.walk() if each["act"] == "file"]
    return fields[0] if len(fields) == 1 else None


def _require_accepted(file: Path, accept: str) -> None:
    if not is_accepted(file, accept):
        raise ActionError(f"{file.name} is not accepted: the field takes only {accept}")
