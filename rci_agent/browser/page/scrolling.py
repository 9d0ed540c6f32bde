"""Scrolls the page itself, or an area of it, once the view has no further to turn."""

from math import prod

from rci_agent.browser.page.elements import Element, Frame
from rci_agent.browser.page.reading import Page


def scroll(page: Page, direction: int, area: Element | None) -> str:
    end, moved = "bottom" if direction > 0 else "top", False
    for frame, number in [area.key] if area else _areas(page, end):
        outcome = page.call(frame, "scrollArea", number, direction)
        moved |= outcome["moved"]
        if outcome["brought"]:
            break
    return "scrolled" if moved else f"already at the {end}"


def _areas(page: Page, end: str) -> list[tuple[Frame, int | None]]:
    """The page, then its largest area that has further to go, such as a feed, and then its frames."""
    areas = [node for node in page.snapshot.root.walk() if node["scroll"] not in ("", end) and node["box"]]
    areas = [node for node in areas if not node["covered"] and node["t"] != "textarea"]
    largest = sorted(areas, key=lambda node: prod(map(int, node["box"].split(",")[2:])))[-1:]
    top, *frames = ((frame, None) for frame in page.snapshot.addresses)
    return [top, *(node.key for node in largest), *frames]
