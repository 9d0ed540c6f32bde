"""Placing points and drawing lines, with the calculator for every sum."""

import math
from collections.abc import Callable

from teachers.lesson import Lesson, Move, Part, calculated, read, teaches
from teachers.page import Page, first
from teachers.parts import submit, until

Point = tuple[int, int]
RADIUS = 20
CORNERS = 12
EDGE = 4


def _dots(page: Page, colour: str = "") -> list[Point]:
    circles = (each for each in page.all("circle") if colour in ("", each["color"]))
    return [(each.numbers("center")[0], each.numbers("center")[1]) for each in circles]


def _both(lead: str, formula: Callable[[int], str]) -> tuple[str, Point]:
    """Works out x and then y."""
    (across, x), (down, y) = calculated(formula(0)), calculated(formula(1))
    return f"{lead}x is {across}\ny is {down}", (x, y)


def _place(page: Page, text: str, here: str, point: Point, exactly: bool = False) -> Lesson:
    svg, given = first(page.all("svg")).ref, {each.ref for each in page.all("circle")}

    def move(page: Page) -> Move | None:
        aim = f"click {svg} at {point[0]},{point[1]}"
        clicks = [done for done in page.done if done.startswith("click")]
        if clicks[-1:] == [aim] and exactly:
            # The page draws its dot a little away from the mouse.
            dot = first(each for each in page.all("circle") if each.ref not in given).numbers("center")
            lead = f"the dot is at {dot[0]},{dot[1]}; "
            notes, (x, y) = _both(lead, lambda at: f"2 * {point[at]} - {dot[at]}")
            return None if (x, y) == point else Move(notes, f"click {svg} at {x},{y}")
        return None if aim in clicks[-1 - exactly :] else Move(here, aim)

    return [Part(text, move), submit(page)]


@teaches("circle-center")
def centre(goal: str, page: Page) -> Lesson:
    x, y = _dots(page)[0]
    return _place(page, "Click the center of the circle", f"its center is {x},{y}", (x, y))


@teaches("find-midpoint")
def midpoint(goal: str, page: Page) -> Lesson:
    a, b = _dots(page)
    return _place(page, "Click the midpoint", *_both("", lambda at: f"({a[at]} + {b[at]}) // 2"))


@teaches("bisect-angle")
def bisect(goal: str, page: Page) -> Lesson:
    (vertex,), ends = _dots(page, "blue"), _dots(page, "black")
    (one, m), (other, n) = (
        calculated(f"round(sqrt(({x} - {vertex[0]})^2 + ({y} - {vertex[1]})^2))") for x, y in ends
    )
    # The bisector cuts the far side in the ratio of the two arms.
    notes, point = _both("", lambda at: f"round(({ends[0][at]} * {n} + {ends[1][at]} * {m}) / ({m} + {n}))")
    here = f"one arm is {one}\nthe other is {other}\n{notes}"
    return _place(page, "Click a point on the bisector", here, point, exactly=True)


@teaches("right-angle")
def right_angle(goal: str, page: Page) -> Lesson:
    (vertex,), (end,) = _dots(page, "blue"), _dots(page, "black")
    size = first(page.all("svg")).numbers("box")[2:]

    def turned(signs: str, parts: int) -> tuple[str, Point]:
        return _both("", lambda at: f"{vertex[at]} {signs[at]} ({end[1 - at]} - {vertex[1 - at]}) // {parts}")

    options = (turned(signs, parts) for parts in (1, 2, 3, 4, 6, 10) for signs in ("+-", "-+"))
    here, point = first(o for o in options if all(EDGE <= o[1][at] <= size[at] - EDGE for at in (0, 1)))
    near = math.dist(point, vertex) < 25
    return _place(page, "Click a point at a right angle from the blue dot", here, point, exactly=near)


def _draw(page: Page, text: str, path: list[Point]) -> Lesson:
    (x, y), svg = _dots(page)[0], first(page.all("svg")).ref
    move = Move(f"the dot is at {x},{y}", f"draw {svg} {' '.join(f'{px},{py}' for px, py in path)}")
    return [until(lambda page: page.done[-1:] == [move.do], Part(text, lambda page: move)), submit(page)]


@teaches("draw-line")
def draw_line(goal: str, page: Page) -> Lesson:
    (way,), (x, y) = read(r"(horizontal|vertical)", goal), _dots(page)[0]
    path = [(x, 5), (x, y), (x, 105)] if way == "vertical" else [(5, y), (x, y), (145, y)]
    return _draw(page, f"Draw a {way} line through the dot", path)


@teaches("draw-circle")
def draw_circle(goal: str, page: Page) -> Lesson:
    x, y = _dots(page)[0]
    angles = [math.tau * corner / CORNERS for corner in range(CORNERS + 1)]
    path = [(round(x + RADIUS * math.cos(angle)), round(y + RADIUS * math.sin(angle))) for angle in angles]
    return _draw(page, "Draw a circle around the dot", path)
