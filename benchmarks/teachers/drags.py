"""Moving things with the mouse: boxes, shapes, list items and handles."""

import re

from teachers.lesson import Lesson, Move, Part, ordinal, quoted, read, teaches
from teachers.page import Element, Page, first
from teachers.parts import refs, submit
from teachers.shapes import colour_in_view, figures, kind_of, middle

WAYS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}
NUDGE = 20


def _inside(element: Element, box: Element, margin: int = 0) -> bool:
    (x, y), (left, top, width, height) = middle(element), box.numbers("box")
    return left + margin < x < left + width - margin and top + margin < y < top + height - margin


@teaches("drag-box")
def box_into_box(goal: str, page: Page) -> Lesson:
    def move(page: Page) -> Move | None:
        small, large = page.one("s"), page.one("L")
        if _inside(small, large, margin=small.numbers("box")[2] // 2 + 1):
            return None
        return Move(f"s is ref {small.ref}, L is ref {large.ref}", 'drag "s" "L"')

    return [Part("Drag s onto L", move), submit(page)]


@teaches("drag-circle", "drag-single-shape")
def drag_one_way(goal: str, page: Page) -> Lesson:
    (way,) = read(r"(left|right|up|down)", goal)
    dx, dy = WAYS[way]
    start_x, start_y = middle(figures(page)[0])

    def move(page: Page) -> Move | None:
        figure = figures(page)[0]
        x, y = middle(figure)
        if (x - start_x) * dx + (y - start_y) * dy > 2:
            return None
        return Move(
            f"the {kind_of(figure)} is ref {figure.ref}", f"drag {figure.ref} by {dx * NUDGE},{dy * NUDGE}"
        )

    return [Part(f"Drag the shape {way}", move), submit(page)]


@teaches("drag-shapes", "drag-shapes-2")
def sort_shapes(goal: str, page: Page) -> Lesson:
    (words,) = read(r"Drag all (.+?) into", goal)
    word = colour_in_view(words.split()[0]) if " " in words else words.removesuffix("s")

    def part(what: str, fitting: bool, where: str, index: int) -> Part:
        def move(page: Page) -> Move | None:
            box = sorted((each for each in page.controls if "hollow" in each), key=middle)[index]
            chosen = [each for each in figures(page) if (word in (kind_of(each), each["color"])) == fitting]
            outside = [each for each in chosen if not _inside(each, box, margin=9)]
            if not outside:
                return None
            return Move(
                f"still outside: {refs(outside)}; {where} is ref {box.ref}",
                f"drag {outside[0].ref} {box.ref}",
            )

        return Part(f"Drag {what} into {where}", move)

    if "left box" not in goal:
        return [part(f"all {words}", True, "the box", 0), submit(page)]
    return [
        part(f"all {words}", True, "the left box", 0),
        part("the rest", False, "the right box", 1),
        submit(page),
    ]


def _moving(page: Page, items: list[Element], now: int, wanted: int, here: str) -> Move:
    return Move(here, f"drag {page.target(items[now])} {page.target(items[wanted])}")


def _items(page: Page) -> list[Element]:
    return [each for each in page.all("div", "span") if each.text]


def _place(where: str, now: int, count: int, columns: int) -> int:
    if found := re.search(r"\d", where):
        return int(found[0]) - 1
    if " by one" in where:
        dx, dy = WAYS[where.split()[0]]
        return now + dx + dy * columns
    row = 0 if "top" in where else count // columns - 1 if "bottom" in where else 1
    return row * columns + (0 if "left" in where else 2 if "right" in where else columns // 2)


@teaches("drag-items", "drag-items-grid")
def drag_item(goal: str, page: Page) -> Lesson:
    name, where = read(r"Drag (.+?) ((?:to|up|down|left|right) .+)\.", goal)

    def move(page: Page) -> Move:
        items = _items(page)
        now = [each.text for each in items].index(name)
        wanted = _place(where, now, len(items), 3 if items[0].tag == "span" else 1)
        here = f"{name} is {ordinal(now + 1)}; wanted {ordinal(wanted + 1)}, where {items[wanted].text} is"
        return _moving(page, items, now, wanted, here)

    return [Part(f"Drag {name} {where}", move)]


@teaches("drag-sort-numbers")
def sort_numbers(goal: str, page: Page) -> Lesson:
    def move(page: Page) -> Move | None:
        items = _items(page)
        numbers = [int(each.text) for each in items]
        for wanted, number in enumerate(sorted(numbers)):
            if numbers[wanted] != number:
                order = " ".join(map(str, sorted(numbers)))
                here = f"sorted: {order}; {number} belongs where {numbers[wanted]} is"
                return _moving(page, items, numbers.index(number, wanted), wanted, here)
        return None

    return [Part("Drag each number to its place", move), submit(page)]


@teaches("resize-textarea")
def resize(goal: str, page: Page) -> Lesson:
    side, change = read(r"(width|height) is (smaller|larger)", goal)
    at, sign = (2 if side == "width" else 3), (1 if change == "larger" else -1)
    start = page.controls[0].numbers("box")[at]

    def move(page: Page) -> Move | None:
        if (page.controls[0].numbers("box")[at] - start) * sign > NUDGE / 2:
            return None
        corner = first(each for each in page.controls if each["name"].endswith(" se"))
        offset = f"{sign * NUDGE},0" if side == "width" else f"0,{sign * NUDGE}"
        return Move(f"the corner handle is ref {corner.ref}", f"drag {corner.ref} by {offset}")

    return [Part(f"Drag the corner to make the {side} {change}", move), submit(page)]


@teaches("drag-cube")
def turn_cube(goal: str, page: Page) -> Lesson:
    wanted = quoted(goal)[0]

    def move(page: Page) -> Move | None:
        front = first([each for each in page.elements if each["color"] == "red"] or page.all("div"))
        if front.text == wanted:
            return None
        offset = "0,30" if {front.text, wanted} & {"1", "6"} else "30,0"
        return Move(f"the red side is {front.text}", f'drag "{front.text}" by {offset}')

    return [Part(f"Turn the cube until {wanted} is red", move), submit(page)]
