"""One reading of a page through its frames, and a place in it that the next reading can find again."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from rci_agent.browser.page.elements import Element, Frame
from rci_agent.browser.page.names import Names
from rci_agent.browser.page.view import ViewLine, lines_of


@dataclass(frozen=True)
class Spot:
    """A line of the view: so many lines after the start of an element."""

    frame: Frame
    element: int
    lines: int = 0


@dataclass
class Snapshot:
    """Of a long page it holds only parts, and then its root is marked `partial`."""

    root: Element
    addresses: dict[Frame, str]
    document: str
    title: str
    status: int
    layer: int  # the id of an element that covers the page, or 0
    read_at: int  # by the browser's clock
    more: bool  # a search has found more than was read
    redact: Callable[[str], str]

    @cached_property
    def lines(self) -> list[ViewLine]:
        return lines_of(self.root, self.redact)

    @cached_property
    def names(self) -> Names:
        return Names(self.root)

    @cached_property
    def _nodes(self) -> dict[tuple[Frame, int], Element]:
        return {node.key: node for node in self.root.walk() if node.id and not node["cut"]}

    def node(self, frame: Frame, number: int | None) -> Element | None:
        return self._nodes.get((frame, number or 0))

    def with_ref(self, ref: str) -> Element | None:
        return next((node for node in self._nodes.values() if node["ref"] == ref), None)

    def spot_of(self, index: int) -> Spot | None:
        """None is the top of the page."""
        if (cut := self.lines[index].cut) and cut.id:
            return Spot(*cut.key)
        for step in (-1, 1):
            at = index
            while 0 <= at < len(self.lines) and (at == index or not self.lines[at].cut):
                if starts := self.lines[at].starts:
                    return Spot(*starts[-1].key, index - at)
                at += step
        return None

    def index_of(self, spot: Spot | None) -> int:
        """The top, if that spot is not in this reading."""
        key = spot and (spot.frame, spot.element)
        index = next((i for i, line in enumerate(self.lines) if any(s.key == key for s in line.starts)), None)
        if spot is None or index is None:
            return 0
        step = 1 if spot.lines > 0 else -1
        for _ in range(abs(spot.lines)):
            if 0 <= index + step < len(self.lines) and not self.lines[index + step].cut:
                index += step
        return index
