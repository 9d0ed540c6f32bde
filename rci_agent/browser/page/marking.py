"""Writes each ref on a picture of the page, beside its control."""

import io
from collections.abc import Iterable

from PIL import Image, ImageDraw, ImageFont

Box = tuple[float, float, float, float]  # left, top, right and bottom

INK = "#d0006f"
FONT_PX = 13


def marked(png: bytes, size: tuple[int, int], refs: Iterable[tuple[str, Box]]) -> bytes:
    """`size` is the one that the boxes are measured in. The picture is brought to it."""
    picture = Image.open(io.BytesIO(png)).convert("RGB").resize(size, Image.Resampling.LANCZOS)
    brush, font = ImageDraw.Draw(picture), ImageFont.load_default(FONT_PX)
    refs = sorted(refs, key=lambda each: _area(each[1]))
    taken: list[Box] = []
    for _, box in refs:
        brush.rectangle(box, outline=INK)
    for ref, box in refs:
        width, height = brush.textlength(ref, font) + 4, FONT_PX + 2
        left, top, right, bottom = box
        # Outside the control if there is room, so that nothing of a chart or an icon is hidden.
        corners = [(left - width, top), (left, top - height), (right, top), (left, bottom), (left, top)]
        places = [(x, y, x + width, y + height) for x, y in corners]
        others = [*taken, *(each for _, each in refs if not _holds(each, box))]
        inside = [place for place in places if _holds((0, 0, *size), place)] or places[-1:]
        place = min(inside, key=lambda each: sum(_shared(each, other) for other in others))
        taken.append(place)
        brush.rectangle(place, fill=INK)
        brush.text((place[0] + 2, place[1]), ref, "white", font)
    picture.save(result := io.BytesIO(), "PNG")
    return result.getvalue()


def _area(box: Box) -> float:
    return max(box[2] - box[0], 0) * max(box[3] - box[1], 0)


def _shared(a: Box, b: Box) -> float:
    return _area((max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])))


def _holds(outer: Box, inner: Box) -> bool:
    return outer[0] <= inner[0] and outer[1] <= inner[1] and outer[2] >= inner[2] and outer[3] >= inner[3]
