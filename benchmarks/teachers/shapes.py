"""Drawn shapes, letters and digits: find, count or name them."""

import math
from collections.abc import Callable

from teachers.lesson import Lesson, Move, Part, read, teaches
from teachers.page import Element, Page, first
from teachers.parts import clicking, refs

KINDS = {"circle": "circle", "rect": "rectangle", "polygon": "triangle"}
LARGE_FROM = 15
GRID_STEP = 30
COVER_REACH = 6


def figures(page: Page) -> list[Element]:
    return [each for each in page.all("text", *KINDS) if "hollow" not in each]


def middle(element: Element) -> tuple[float, float]:
    if "box" in element:
        x, y, width, height = element.numbers("box")
        return x + width / 2, y + height / 2
    numbers = element.numbers("center") or element.numbers("points")
    xs, ys = numbers[::2], numbers[1::2]
    return (min(xs) + max(xs)) / 2, (min(ys) + max(ys)) / 2


def kind_of(figure: Element) -> str:
    return KINDS.get(figure.tag) or ("digit" if figure.text.isdigit() else "letter")


def colour_in_view(colour: str) -> str:
    return "cyan" if colour == "aqua" else colour


def _size(figure: Element) -> str:
    width = (
        2 * int(figure["r"]) if "r" in figure else (figure.numbers("size") or figure.numbers("box")[2:])[0]
    )
    return "large" if width >= LARGE_FROM else "small"


def _narrow(page: Page, description: str) -> tuple[str, list[Element]]:
    """The figures that fit, narrowed down one word at a time, with the list after each word."""
    *adjectives, noun = description.split()
    tests: dict[str, Callable[[Element], bool]] = {}
    for colour in (colour_in_view(word) for word in adjectives if word not in ("small", "large")):
        tests[colour] = lambda each, colour=colour: each["color"] == colour
    if noun != "item":
        tests[noun] = lambda each: noun in (kind_of(each), each.text or "shape")
    if adjectives and adjectives[0] in ("small", "large"):
        tests[adjectives[0]] = lambda each: _size(each) == adjectives[0]
    left, notes = figures(page), []
    for word, fits in tests.items():
        left = [each for each in left if fits(each)]
        notes.append(f"{word}: {refs(left)}")
    return "; ".join(notes), left


@teaches("click-shape")
def click_shape(goal: str, page: Page) -> Lesson:
    description = goal.removeprefix("Click on a ")

    def move(page: Page) -> Move:
        notes, fitting = _narrow(page, description)
        return Move(notes, f"click {first(fitting, description).ref}")

    return [Part(f"Click a {description}", move)]


@teaches("count-shape")
def count_shapes(goal: str, page: Page) -> Lesson:
    (description,) = read(r"How many (.+)s are there", goal)

    def move(page: Page) -> Move:
        notes, fitting = _narrow(page, description)
        button = first(each for each in page.all("button") if each.text == str(len(fitting)))
        return clicking(page, button, f"{notes}; count {len(fitting)} is ref {button.ref}")

    return [Part(f"Count each {description} and click the number", move)]


@teaches("identify-shape")
def identify(goal: str, page: Page) -> Lesson:
    def move(page: Page) -> Move:
        figure = first(figures(page))
        kind = kind_of(figure).replace("digit", "number").capitalize()
        return clicking(page, page.one(kind), f"{figure.text or figure.tag} is a {kind}")

    return [Part("Click the name of the figure", move)]


@teaches("grid-coordinate")
def grid_point(goal: str, page: Page) -> Lesson:
    x, y = map(int, read(r"\((-?\d+),(-?\d+)\)", goal))

    def move(page: Page) -> Move:
        width, height = first(page.all("svg")).numbers("box")[2:]
        across, down = width // 2 + GRID_STEP * x, height // 2 - GRID_STEP * y
        point = first(page.all("circle", center=f"{across},{down}"))
        return Move(
            f"x={x} is {across}, y={y} is {down}; {across},{down} is ref {point.ref}", f"click {point.ref}"
        )

    return [Part(f"Click the point at x={x}, y={y}", move)]


@teaches("ascending-numbers")
def ascending(goal: str, page: Page) -> Lesson:
    def part(number: Element) -> Part:
        def move(page: Page) -> Move | None:
            # After the first click, squares cover the numbers that are left.
            near = [each for each in figures(page) if math.dist(middle(each), middle(number)) < COVER_REACH]
            if not near:
                return None
            cover = min(near, key=lambda each: math.dist(middle(each), middle(number)))
            return Move(f"{number.text} at {number['center']} is ref {cover.ref}", f"click {cover.ref}")

        return Part(f"Click {number.text}", move)

    return [part(number) for number in sorted(page.all("text"), key=lambda each: int(each.text))]


@teaches("count-sides", "number-checkboxes")
def needs_pixels(goal: str, page: Page) -> Lesson:
    move = Move("the page shows only a picture", 'fail "the answer is in a picture, which I cannot see"')
    return [Part("Read the picture", lambda page: move)]
