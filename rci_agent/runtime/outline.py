"""A page as a tree of parts, for a method that looks at a few of them and not at the whole view."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, get_args

ControlKind = Literal[
    "field", "combobox", "list", "slider", "file", "checkbox", "switch", "radio", "option", "tab", "menuitem",
    "treeitem", "button", "link", "item", "shape",
]  # fmt: skip
# An `item` reacts to the mouse and does not say what it is. A `box` only holds other parts.
PartKind = ControlKind | Literal["dialog", "group", "heading", "alert", "text", "box"]
CONTROL_KINDS: tuple[ControlKind, ...] = get_args(ControlKind)


@dataclass(eq=False)
class Part:
    kind: PartKind
    key: str  # the same in every outline of one document
    tag: str = ""
    ref: str = ""
    names: tuple[str, ...] = ()
    text: str = ""
    value: str = ""
    type: str = ""  # of an input or a button, or the figure of a shape
    hint: str = ""  # a field's placeholder
    colour: str = ""
    size: float = 0  # of a shape
    states: frozenset[str] = frozenset()  # such as "checked", "collapsed", "covered", "row" and "cell"
    options: tuple[str, ...] = ()  # of a <select>
    children: list["Part"] = field(default_factory=list, repr=False)
    parent: "Part | None" = field(default=None, repr=False)
    index: int = 0  # in reading order
    end: int = 0  # the index after its last descendant

    def has(self, *states: str) -> bool:
        return not self.states.isdisjoint(states)

    def holds(self, other: "Part") -> bool:
        return self.index <= other.index < self.end

    @property
    def is_control(self) -> bool:
        return self.kind in CONTROL_KINDS

    @property
    def name(self) -> str:
        return self.names[0] if self.names else "" if self.is_control else self.text

    def lineage(self) -> Iterator["Part"]:
        """Itself, and then its ancestors."""
        part: Part | None = self
        while part:
            yield part
            part = part.parent

    def walk(self) -> Iterator["Part"]:
        ahead = [self]
        while ahead:
            yield (part := ahead.pop())
            ahead += reversed(part.children)

    @cached_property
    def controls(self) -> list["Part"]:
        """Those within it, itself too."""
        return [part for part in self.walk() if part.is_control]

    @cached_property
    def row(self) -> "Part | None":
        return next((part for part in self.lineage() if part.has("row")), None)

    @cached_property
    def dialog(self) -> "Part | None":
        return next((part for part in self.lineage() if part.kind == "dialog"), None)

    @property
    def is_in_a_header(self) -> bool:
        return bool(self.row and self.row.has("header"))

    @property
    def is_coloured(self) -> bool:
        """As a form's main button often is."""
        return self.colour not in ("", "white") and "grey" not in self.colour

    @property
    def cluster(self) -> "Part":
        """The smallest box around it that holds several controls."""
        return next((box for box in self.lineage() if len(box.controls) > 1), self)

    def child_with(self, inner: "Part") -> "Part":
        return next((child for child in self.children if child.holds(inner)), self)

    def shared_with(self, other: "Part") -> "Part":
        """The smallest part that holds both."""
        return next(part for part in self.lineage() if part.holds(other))

    def __str__(self) -> str:
        return f'the {self.kind} "{self.name[:60]}"' if self.name else f"{self.kind} {self.ref}".strip()


class Outline:
    def __init__(self, root: Part, title: str = "", address: str = "") -> None:
        self.root, self.title, self.address = root, title, address
        self.parts = list(root.walk())
        for index, part in reversed(list(enumerate(self.parts))):
            part.index, part.end = index, part.children[-1].end if part.children else index + 1
            for child in part.children:
                child.parent = part
        self._by_key = {part.key: part for part in self.parts}

    def again(self, part: Part) -> Part | None:
        """The same part in this outline."""
        return self._by_key.get(part.key)
