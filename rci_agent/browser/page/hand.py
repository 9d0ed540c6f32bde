"""The mouse on a page's elements, and waiting for the page to answer."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

from rci_agent.browser.chrome.devtools import DocumentGone
from rci_agent.browser.chrome.input import Input
from rci_agent.browser.page.elements import Element
from rci_agent.browser.page.reading import SETTLE_MS, Page
from rci_agent.browser.page.tags import short
from rci_agent.errors import ActionError
from rci_agent.instructions.arguments import Point, quote
from rci_agent.runtime.secrets import Secrets

LONGEST_QUOTE = 200
LATE_ANSWER_S = 1.0  # some pages ask their server before a control shows its new state
POLL_S = 0.05


@dataclass(frozen=True)
class LeftField:
    """The field that was filled last."""

    holds: Literal["date", "figure", "words"]
    problem: Callable[[], str]  # what is wrong with it, once it has lost the focus


class Hand:
    def __init__(self, page: Page, keys_and_mouse: Input, secrets: Callable[[], Secrets]) -> None:
        self.page, self.input, self.secrets = page, keys_and_mouse, secrets
        self.left_field: LeftField | None = None

    def settle(self, node: Element | None) -> None:
        with suppress(DocumentGone):
            if refusal := self.page.call(node.frame if node else (), "settle", SETTLE_MS):
                raise ActionError(f"the form was not sent. {refusal}")

    def aim(self, node: Element, at: Point | None = None) -> Point:
        """Move there and look again: the move may close a hover menu, and so shift the page."""
        self.input.move(first := self.page.point(node, at))
        self.page.call(node.frame, "answerToMove")
        if node["picture"]:
            # An icon that changes under the mouse has no size until its new picture has loaded.
            self.settle(node)
        if (point := self.page.point(node, at)) != first:
            self.input.move(point)
            self.page.call(node.frame, "answerToMove")
        return point

    def click(self, point: Point) -> None:
        """A field may change its value as the button goes down. Then the click is given up."""
        check, self.left_field = self.left_field, None
        with self.input.holding(point) as glide:
            if problem := check and check.problem():
                glide((-1, -1), 1)
                raise ActionError(f"{problem}, so this step was not taken")

    def leave_field(self, node: Element) -> None:
        """The same check as in `click`, for going on to this element without the mouse."""
        check, self.left_field = self.left_field, None
        if check:
            self.page.call(node.frame, "dropFocus")
            if problem := check.problem():
                raise ActionError(f"{problem}, so this step was not taken")

    def read(self, node: Element, function: str, *args: Any) -> Any:
        """One of our functions on an element, once the page has had its say. None if it has left the page."""
        self.settle(node)
        with suppress(DocumentGone):
            return self.page.call(node.frame, function, node.id, *args)
        return None

    def quoted(self, text: str) -> str:
        """Secrets are hidden before it is cut."""
        return quote(short(self.secrets().redact(text), LONGEST_QUOTE))


def part_of(node: Element, number: int, **more: str) -> Element:
    """An element that our scripts have found in or near this one. Messages call it by this one's words."""
    marks = node.marks | {"n": str(number), **more}
    return node if number == node.id else Element(marks, node.frame, node.parent, node.children)


def for_up_to(seconds: float) -> Iterator[None]:
    """Yields at once, and then again and again until the time is up."""
    deadline = time.monotonic() + seconds
    yield
    while time.monotonic() < deadline:
        time.sleep(POLL_S)
        yield
