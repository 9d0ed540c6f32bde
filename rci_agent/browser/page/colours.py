"""Words for the colours that a browser reports."""

import colorsys
import re

from PIL import ImageColor

_HUES = (
    (15, "red"),
    (45, "orange"),
    (70, "yellow"),
    (165, "green"),
    (195, "cyan"),
    (255, "blue"),
    (290, "purple"),
    (340, "pink"),
    (360, "red"),
)
# Where two names share a colour the later wins, which gives cyan, magenta and grey.
_NAMES: dict[tuple[int, ...], str] = {ImageColor.getrgb(name)[:3]: name for name in ImageColor.colormap}


def _rgb(css: str) -> tuple[int, ...] | None:
    found = re.match(r"rgba?\((\d+), (\d+), (\d+)", css)
    return tuple(map(int, found.groups())) if found else None


def hue_word(css: str) -> str:
    """The hue of a vivid colour, or "" for a greyish one."""
    rgb = _rgb(css)
    if rgb is None or max(rgb) - min(rgb) < 80:
        return ""
    return _hue(rgb)


def tint_word(css: str) -> str:
    """The hue of a row's background, however pale. Pale blues only stripe a table."""
    rgb = _rgb(css)
    if rgb is None or max(rgb) - min(rgb) < 15:
        return ""
    return hue_word(css) if _hue(rgb) in ("blue", "cyan", "purple") else _hue(rgb)


def colour_name(css: str) -> str:
    """CSS's name for it, or else its hue and exact value."""
    if (rgb := _rgb(css)) is None:
        return ""
    return _NAMES.get(rgb) or f"{_hue(rgb) if max(rgb) - min(rgb) > 12 else 'grey'} #{bytes(rgb).hex()}"


def _hue(rgb: tuple[int, ...]) -> str:
    degrees = 360 * colorsys.rgb_to_hsv(*rgb)[0]
    return next(word for limit, word in _HUES if degrees <= limit)
