"""Drawn shapes, letters and digits: find, count or name them."""

import math

from teachers.lesson import Lesson, Move, Part, read, teaches
from teachers.page import Element, Page, first
from teachers.parts import clicking, read_out

KINDS = {"circle": "circle", "rect": "rectangle", "polygon": "triangle"}
VIEW_COLOURS = {"aqua": "cyan"}  # where the goal and the view name one colour differently
GOAL_COLOURS = {seen: said for said, seen in VIEW_COLOURS.items()}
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
    return VIEW_COLOURS.get(colour, colour)


def _size(figure: Element) -> str:
    width = (
        2 * int(figure["r"]) if "r" in figure else (figure.numbers("size") or figure.numbers("box")[2:])[0]
    )
    return "large" if width >= LARGE_FROM else "small"


def _described(figure: Element, description: str) -> str:
    """The figure, in as many words of the same kinds as the description has."""
    *adjectives, noun = description.split()
    words = [
        _size(figure) if word in ("small", "large") else GOAL_COLOURS.get(figure["color"], figure["color"])
        for word in adjectives
    ]
    if len(noun) == 1:
        words.append(figure.text or kind_of(figure))
    elif noun == "shape":
        words.append(kind_of(figure) if figure.text else noun)
    else:
        words.append(noun if noun == "item" else kind_of(figure))
    return " ".join(words)


@teaches("click-shape")
def click_shape(goal: str, page: Page) -> Lesson:
    description = goal.removeprefix("Click on a ")

    def move(page: Page) -> Move:
        found = first(each for each in figures(page) if _described(each, description) == description)
        here = read_out(figures(page), found, lambda each: f"{each.ref} {_described(each, description)}")
        return Move(here, f"click {found.ref}")

    return [Part(f"Click a {description}", move)]


@teaches("count-shape")
def count_shapes(goal: str, page: Page) -> Lesson:
    (description,) = read(r"How many (.+)s are there", goal)

    def move(page: Page) -> Move:
        notes, count = [], 0
        for figure in figures(page):
            words = _described(figure, description)
            count += words == description
            notes.append(f"{figure.ref} {words} {'yes' if words == description else 'no'} {count}")
        button = first(each for each in page.all("button") if each.text == str(count))
        return Move(", ".join(notes), f"click {page.target(button)}")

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
        points = {
            each: (round((at[0] - width / 2) / GRID_STEP), round((height / 2 - at[1]) / GRID_STEP))
            for each in page.all("circle")
            for at in [middle(each)]
        }
        row = [each for each, at in points.items() if at[1] == y]
        point = first(each for each in row if points[each][0] == x)
        starts = [each for each, at in points.items() if at[0] == points[row[0]][0]]
        rows = read_out(starts, row[0], lambda each: f"y={points[each][1]} from {each.ref}")
        along = read_out(row, point, lambda each: f"x={points[each][0]} is {each.ref}")
        return Move(f"{rows}: {along}", f"click {point.ref}")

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
