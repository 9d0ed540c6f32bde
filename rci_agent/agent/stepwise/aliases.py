"""What each part of a page may be called, and which parts suit each need."""

from collections.abc import Iterator
from functools import cache, cached_property

from rci_agent.models.stepwise.picker import Alias, AliasSource, Need
from rci_agent.models.stepwise.spelling import stems_of, words_not_in
from rci_agent.runtime.outline import CONTROL_KINDS, Outline, Part

VALUED = ("field", "combobox", "list", "slider")
TYPED = ("field", "combobox")
TOGGLES = ("checkbox", "switch", "radio")
PRESSED = ("button", "link", "item", "tab", "menuitem", "treeitem", "option", "shape")
SUITED: dict[Need, tuple[str, ...]] = {
    "value": (*VALUED, "checkbox", "switch"),
    "toggle": (*TOGGLES, "button", "item", "option", "menuitem", "treeitem"),
    "choice": (*TOGGLES, *PRESSED),
    "like": (*TOGGLES, *PRESSED),
    "option": (*TOGGLES, *PRESSED, "text"),
    "click": (*CONTROL_KINDS, "text"),
    "open": (*PRESSED, "list", "combobox", "radio", "text"),
    "place": (*CONTROL_KINDS, "text", "heading", "group", "dialog", "box"),
}
_CALLED = {"field": "text field", "list": "dropdown", "menuitem": "menu item", "treeitem": "tree item"}
_FIGURES = {"rect": "rectangle", "polygon": "triangle"}
LONGEST_HINT, MOST_HINTS, LONGEST_ROW = 80, 4, 8


def own_texts(part: Part) -> list[Part]:
    """Its runs of words, without the captions of the buttons and fields inside it."""
    inner = [each for each in part.controls if each is not part and each.kind not in ("item", "link")]
    texts = (each for each in part.walk() if each.kind == "text" and any(map(str.isalnum, each.text)))
    return [text for text in texts if not any(control.holds(text) for control in inner)]


def texts_in(part: Part) -> list[str]:
    return [each.text for each in own_texts(part)]


def cells_of(row: Part) -> list[Part]:
    return [part for part in row.walk() if part.has("cell") and part.row is row]


def column_of(part: Part) -> int | None:
    cells = cells_of(part.row) if part.row else []
    return next((index for index, cell in enumerate(cells) if cell.holds(part)), None)


class Aliases:
    """Those of one outline."""

    def __init__(self, outline: Outline, context: str = "") -> None:
        """`context` names what was opened last, whose words a goal may add to those of an option in it."""
        self._outline, self._context = outline, context
        self._titles_in = cache(lambda box: list(filter(_is_a_title, box.children)))
        self._known: dict[Part, list[tuple[str, AliasSource]]] = {}

    def suited(self, need: Need) -> list[Part]:
        """Text within a control counts only as that control, except where a place is sought."""
        parts = (part for part in self._outline.parts if part.kind in SUITED[need])
        return [p for p in parts if p.kind != "text" or need == "place" or not _is_a_caption(p)]

    def of(self, part: Part, phrase: str, need: Need) -> Iterator[Alias]:
        if part not in self._known:
            self._known[part] = [each for each in dict.fromkeys(self._wordings(part)) if each[0]]
        opens = part.has("collapsed", "expanded", "popup")
        for text, source in self._known[part]:
            is_foreign = source != "name" and need == "place" and part.is_control
            if not is_foreign and not (source == "record" and need in ("click", "open", "value")):
                unmet = " ".join(words_not_in(phrase, text))
                is_partial = 0 < len(stems_of(unmet)) < len(stems_of(phrase))
                is_backed = is_partial and not words_not_in(unmet, self._around(part))
                yield Alias(text, source, part.kind, is_backed, opens)

    def _wordings(self, part: Part) -> Iterator[tuple[str, AliasSource]]:
        own = texts_in(part) if part.is_control else []
        if part.kind in ("treeitem", "menuitem") and own and len(part.controls) > 1:
            yield " ".join(own), "name"  # its text would include that of the items under it
            return
        yield from ((name, "name") for name in part.names)
        if part.kind in ("text", "heading") or (not part.is_control and _is_one_line(part)):
            yield part.text, "name"
        elif part.has("row"):
            yield " ".join(_record_words(part)), "record"
        if len(own) > 1 and part.kind != "field":
            whole = [text.text for text in own_texts(part) if not _is_a_fragment(text)]
            yield from ((text, "hint") for text in whole[:MOST_HINTS])
        if part.is_control:
            yield from self._from_its_place(part)
        if part.colour and (part.kind == "shape" or not part.names):
            yield self._looks(part), "looks"
        if part.kind == "field" and part.type not in ("", "text"):
            yield (part.type if part.type == "textarea" else f"{part.type} field"), "kind"
        elif part.kind == "dialog" or (part.is_control and part.kind != "item"):
            yield _CALLED.get(part.kind, part.kind), "kind"

    def _from_its_place(self, part: Part) -> Iterator[tuple[str, AliasSource]]:
        takes_a_label = part.kind in (*VALUED, *TOGGLES, "file") or (
            part.kind == "button" and part.has("popup")
        )
        if (
            takes_a_label
            and not part.has("labelled")
            and not (part.kind in VALUED and self.column_title(part))
        ):
            yield from ((text, "hint") for text in self._beside(part) if len(text) <= LONGEST_HINT)
        if takes_a_label:
            yield self.column_title(part), "hint"
        if part.kind in TOGGLES and (row := part.row) and part is _first_toggle(row):
            first = next(
                (each.text for each in row.walk() if each.kind == "text" and each.text[0].isalnum()), ""
            )
            yield from (
                (text, "hint") for text in [first, *texts_in(row)][:LONGEST_ROW]
            )  # it may be a button's
            yield " ".join(texts_in(row)), "record"

    def _beside(self, part: Part) -> list[str]:
        """The nearest texts in the largest box that holds no other field, or else its neighbour."""
        box = part
        for outer in part.lineage():
            rivals = (each for each in outer.controls if each.kind in (*VALUED, *TOGGLES, part.kind))
            if outer.parent is None or outer.has("row") or any(not part.holds(each) for each in rivals):
                break
            box = outer
        is_toggle = part.kind in TOGGLES
        near = [text for text in own_texts(box) if not part.holds(text)]
        if not is_toggle:  # a breadcrumb is no field's label
            near = [text for text in near if all(outer.kind != "link" for outer in text.lineage())]
        near = [text for text in near if part.kind != "slider" or not text.text[0].isdigit()]  # its scale
        near.sort(key=lambda text: (-text.shared_with(part).index, abs(text.index - part.index)))
        before = [text.text for text in near if text.index < part.index][: MOST_HINTS - 1]
        after = [text.text for text in near if text.index > part.index][:1]
        if is_toggle and not (part.text or near):
            return [self._neighbour(box, 1)]
        return before + after if is_toggle else before or [self._neighbour(box, -1), *after]

    def _neighbour(self, part: Part, way: int) -> str:
        parts = self._outline.parts
        for each in (
            parts[part.end : part.end + 12] if way > 0 else parts[max(part.index - 12, 0) : part.index][::-1]
        ):
            if each.kind in (*VALUED, *TOGGLES) and not each.holds(part):
                break
            if each.kind == "text" and any(map(str.isalnum, each.text)):
                if any(outer.kind in PRESSED and outer.kind != "item" for outer in each.lineage()):
                    break
                return each.text
        return ""

    @cached_property
    def header_rows(self) -> list[Part]:
        return [part for part in self._outline.parts if part.has("row") and part.has("header")]

    def column_title(self, part: Part) -> str:
        above = [row for row in self.header_rows if row.end <= part.index]
        titles, column = cells_of(above[-1]) if above else [], column_of(part)
        return titles[column].text if column is not None and column < len(titles) else ""

    def _around(self, part: Part) -> str:
        """Its row, its groups' names, the headings over it, its value and the words beside it."""
        words = [
            self._context,
            part.value,
            *(text for text, _ in self._known[part]),
            *_record_words(part.row or part),
        ]
        for outer in part.lineage():
            if outer.kind in ("group", "dialog"):
                words += outer.names
            titles = [each for each in self._titles_in(outer) if each.end <= part.index]
            words += [each.text for each in titles[-1:]]
        return " ".join([*words, self.column_title(part)])

    def _looks(self, part: Part) -> str:
        if part.kind != "shape":
            return part.colour
        sizes = [each.size for each in self._outline.parts if each.kind == "shape"]
        middle = (min(sizes) + max(sizes)) / 2
        size = ["small"] * (part.size <= middle) + ["large"] * (part.size >= middle)
        figure = (
            ["digit" if part.text.isdigit() else "letter", part.text]
            if part.text
            else [_FIGURES.get(part.type, part.type), "shape"]
        )
        return " ".join([*size, part.colour, *figure, "item"])


def _record_words(record: Part) -> list[str]:
    return [
        *texts_in(record),
        *(part.value for part in record.controls if part.kind == "field" and part.value),
    ]


def _is_a_fragment(text: Part) -> bool:
    """As when a search stresses Guinea in Papua New Guinea."""
    line = next((box for box in text.lineage() if len(box.children) > 1), text)
    runs = [child for child in line.children if child.text and not child.is_control]
    return any(run.kind == "text" for run in runs) and sum(not run.has("block") for run in runs) > 1


def _first_toggle(row: Part) -> Part:
    return next(part for part in row.controls if part.kind in TOGGLES)


def _is_a_title(part: Part) -> bool:
    return part.kind == "heading" or any(child.kind == "heading" for child in part.children[:1])


def _is_one_line(part: Part) -> bool:
    """Words that markup has cut into several runs, as in `Order <b>51</b>`."""
    is_short = len(part.children) > 1 and len(part.text) < LONGEST_HINT and part.end - part.index <= 8
    inner = (each for each in part.walk() if each is not part)
    return is_short and not any(each.is_control or each.has("block", "cell") for each in inner)


def _is_a_caption(text: Part) -> bool:
    owner = next((part for part in text.lineage() if part.is_control), None)
    return owner is not None
