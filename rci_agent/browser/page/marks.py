"""The marks that the page's JavaScript puts on an element, and that Python reads.

`js/types.d.ts` declares the same names for the JavaScript, and a test keeps the two lists equal.
A mark that is false or empty is left out, and a true one is "1".
"""

from typing import Literal

# fmt: off
Mark = Literal[
    # What it is: its tag, our number for it, its ARIA role, its input type, and whether it is a frame.
    "t", "n", "role", "type", "frame",
    # How it is acted on: its kind of control, its ref, a plain link and its address, an editor, and its
    # scroll position.
    "act", "ref", "link", "href", "editable", "scroll",
    # What it may be called. `spoken` is what only a screen reader is told, `field` is its `name` attribute,
    # and `picture` is the name of its image.
    "label", "labelSeen", "spoken", "name", "caption", "placeholder", "field", "id", "picture", "classes",
    # What it holds. A password has no `value`, and is only `filled`.
    "value", "filled", "min", "max", "accept", "multiple",
    # Its state. Under a layer it is `covered`: "hidden" by a dialog or a veil, "shown" through a clear one.
    # A button that only looks disabled is `dimmed`, and a control `reveals` buttons under the mouse.
    "checked", "mixed", "selected", "expanded", "disabled", "readonly", "invalid", "focused", "popup",
    "covered", "dimmed", "reveals",
    # How it lies in the text: on its own line, set apart by spaces, with its parts side by side, out of the
    # flow, with its spaces and blank lines kept, in an editor's formats, written by a style, numbered in a
    # list, or deep in a tree.
    "block", "gap", "line", "floating", "exact", "format", "generated", "number", "level",
    # Its part in a table. `passed` has a character for each column before a cell that another cell takes.
    "row", "header", "cell", "passed",
    # How it looks: its place and size, its background and text colours, and whether it has a border.
    "box", "paint", "ink", "outlined",
    # The geometry of a shape in an SVG drawing.
    "shape", "points", "center", "r", "size", "hollow",
    # On a long page: a reading can start here, this stands for what was not read, something inside it was
    # not read, and it has changed since the last view.
    "start", "cut", "partial", "fresh",
]
STATES: tuple[Mark, ...] = (
    "checked", "mixed", "selected", "expanded", "disabled", "readonly", "invalid", "focused", "filled",
    "multiple", "popup", "dimmed",
)
# These may hold a secret.
WORDED: tuple[Mark, ...] = (
    "value", "name", "spoken", "label", "placeholder", "caption", "picture", "href", "reveals",
)
# fmt: on

GUESSED = ("click", "grab", "hover")  # the kinds of `act` that only a script or a style suggests
