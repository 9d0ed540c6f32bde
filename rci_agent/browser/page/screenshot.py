"""A picture of the page, with black boxes wherever a secret may show.

The page is never told what to hide: the boxes are chosen here, and painted over the finished picture.
"""

import base64
import io
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import accumulate

from PIL import Image, ImageDraw

from rci_agent.browser.chrome.devtools import DocumentGone
from rci_agent.browser.page.elements import Frame
from rci_agent.browser.page.reading import Page
from rci_agent.errors import ActionError
from rci_agent.runtime.secrets import Secrets

Box = tuple[float, float, float, float]  # left, top, right and bottom, in the window's CSS pixels

MARGIN = 2
TRIES = 3


def covered_screenshot(page: Page, secrets: Secrets, read_again: Callable[[], None]) -> bytes:
    """The boxes are found before the picture is taken and after it, in case the page changed in between."""
    for _ in range(TRIES):
        with suppress(DocumentGone):
            boxes = set(_private_boxes(page, secrets))
            png = base64.b64decode(page.command("Page.captureScreenshot")["data"])
            if boxes == set(_private_boxes(page, secrets)):
                return _painted(png, boxes, page.call((), "pixelRatio")) if boxes else png
        read_again()
    raise ActionError("a secret keeps moving on the page, so it cannot be covered")


def _holding(texts: list[str], secrets: Secrets) -> Iterator[int]:
    starts = list(accumulate(map(len, texts), initial=0))
    for start, end in secrets.spans_in("".join(texts)):
        yield from range(bisect_right(starts, start) - 1, bisect_left(starts, end))


def _private_boxes(page: Page, secrets: Secrets) -> Iterator[Box]:
    frames = page.snapshot.addresses
    for frame in frames:
        parts = page.call(frame, "paintedParts", secrets.hides_any)
        # A secret may be spread over several elements, or be a word that only its element sets apart.
        holding = {
            at for gap in ("", "\n") for at in _holding([part["text"] + gap for part in parts], secrets)
        }
        for index, part in enumerate(parts):
            unread_frame = "frame" in part and (*frame, part["frame"]) not in frames
            if index in holding or unread_frame or part.get("concealed"):
                yield from (_in_window(page, frame, box) for box in part["boxes"])


def _in_window(page: Page, frame: Frame, box: list[float]) -> Box:
    corners = [box[:2], box[2:]]
    while frame:
        frame, holder = frame[:-1], frame[-1]
        corners = [page.call(frame, "pointThrough", holder, corner, False) for corner in corners]
    (left, top), (right, bottom) = corners
    return left, top, right, bottom


def _painted(png: bytes, boxes: set[Box], scale: float) -> bytes:
    picture = Image.open(io.BytesIO(png)).convert("RGB")
    brush = ImageDraw.Draw(picture)
    for left, top, right, bottom in boxes:
        wider = left - MARGIN, top - MARGIN, right + MARGIN, bottom + MARGIN
        brush.rectangle([edge * scale for edge in wider], fill="black")
    picture.save(painted := io.BytesIO(), "PNG")
    return painted.getvalue()
