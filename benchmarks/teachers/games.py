"""Games of search and chance, played from the feedback that the page gives."""

import math
import re
from collections import Counter
from collections.abc import Callable

from teachers.lesson import Lesson, Move, Part, read, teaches
from teachers.page import Page, first
from teachers.parts import clicking, read_out, submit

LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]
CENTRE_THEN_CORNERS = (4, 0, 2, 6, 8, 1, 3, 5, 7)
# The distances in pixels within which a player finds each signal.
SIGNALS = {"HOT": 5, "WARM": 10, "COLD": 40, "ICE COLD": math.inf}
SIGNAL_SLACK = 1


@teaches("guess-number")
def guess(goal: str, page: Page) -> Lesson:
    def move(page: Page) -> Move | None:
        left = list(range(10))
        for seen in page.so_far:
            for way, bound in re.findall(r"(lower|higher) than (-?\d+)", seen.words(0)):
                left = [n for n in left if (n < int(bound) if way == "lower" else n > int(bound))]
        field, middle = page.fields[0], str(left[(len(left) - 1) // 2])
        if field["value"] == middle:
            return None
        hint = "".join(f"{each}; " for each in re.findall(r"\w+ than -?\d+", page.words(0)))
        return Move(f"{hint}left: {' '.join(map(str, left))}", f'fill {field.ref} "{middle}"')

    return [Part("Guess the middle of what is left", move), submit(page)]


def _lines_through(board: str, cell: int, mark: str, count: int) -> int:
    """How many lines through this free cell hold `count` of these marks and nothing else."""
    held = (Counter(board[at] for at in line) for line in LINES if cell in line)
    return sum(marks[mark] == count and marks["."] == 3 - count for marks in held)


def best_cell(board: str) -> tuple[int, str]:
    """X's move by rules that can be said in a word."""
    free = [cell for cell in CENTRE_THEN_CORNERS if board[cell] == "."]
    rules: dict[str, Callable[[int], bool]] = {
        "win": lambda cell: _lines_through(board, cell, "X", 2) > 0,
        "block": lambda cell: _lines_through(board, cell, "O", 2) > 0,
        "fork": lambda cell: _lines_through(board, cell, "X", 1) > 1,
    }
    for reason, applies in rules.items():
        for cell in filter(applies, free):
            return cell, reason

    def promise(cell: int) -> int:
        return _lines_through(board, cell, "X", 0) - _lines_through(board, cell, "O", 1)

    return max(free, key=promise), "most open lines"


@teaches("tic-tac-toe")
def tic_tac_toe(goal: str, page: Page) -> Lesson:
    def move(page: Page) -> Move:
        cells = page.all("span")
        board = "".join(each["name"].upper() or "." for each in cells)
        cell, reason = best_cell(board)
        marks = read_out(cells, None, lambda each: f"{each.ref} {each['name'] or 'free'}")
        return Move(f"{marks}; {reason} at {cells[cell].ref}", f"click {cells[cell].ref}")

    return [Part("Win, block or build a line", move)]


@teaches("find-greatest")
def greatest_card(goal: str, page: Page) -> Lesson:
    def values(page: Page) -> dict[str, int]:
        return {card.ref: int(card.text) for seen in page.so_far for card in seen.all("span") if card.text}

    def look(page: Page) -> Move | None:
        unseen = [card.ref for card in page.all("span") if card.ref not in values(page)]
        return Move(f"ref {unseen[0]} is not tried", f"click {unseen[0]}") if unseen else None

    def pick(page: Page) -> Move | None:
        known = values(page)
        best = max(known, key=known.__getitem__)
        here = f"{' '.join(map(str, known.values()))}; greatest is {known[best]}, ref {best}"
        return None if first(page.all(ref=best)).text else Move(here, f"click {best}")

    return [Part("Turn over each card", look), Part("Click the greatest card", pick), submit(page)]


@teaches("generate-number")
def generate(goal: str, page: Page) -> Lesson:
    rule, bound = read(r"(less than|greater than|odd|even) ?(\d*)", goal)
    wording = f"{rule} {bound}".strip()

    def fits(number: int) -> bool:
        if bound:
            return number < int(bound) if rule == "less than" else number > int(bound)
        return number % 2 == (rule == "odd")

    def move(page: Page) -> Move | None:
        shown = page.words(0)
        if shown.isdigit() and fits(int(shown)):
            return None
        return clicking(page, page.one("Generate"), f"{shown} is not {wording}")

    return [Part(f"Click Generate until it is {wording}", move), submit(page)]


@teaches("stock-market")
def buy_stock(goal: str, page: Page) -> Lesson:
    limit = float(read(r"\$(\d+\.\d+)", goal)[0])

    def move(page: Page) -> Move | None:
        price = first([*re.findall(r"\$(\d+\.\d+)", page.text), ""])
        # The price moves on while the click is on its way, so it must be well under the limit at first.
        margin = max(3 - len(page.past) / 8, 0)
        if price and float(price) <= limit - margin:
            return None
        return Move(f"${price} is not well under ${limit:.2f}", "wait")

    return [Part(f"Wait until the price is under ${limit:.2f}", move), submit(page)]


def _signal(distance: float) -> str:
    return next(name for name, reach in SIGNALS.items() if distance < reach)


@teaches("hot-cold")
def hot_cold(goal: str, page: Page) -> Lesson:
    area = page.controls[0]
    width, height = area.numbers("box")[2:]

    def move(page: Page) -> Move:
        spots = [(x, y) for x in range(1, width - 1, 2) for y in range(1, height - 1, 2)]
        tried, signal = [], ""
        for step, seen in zip(page.past, page.so_far[1:], strict=True):
            if step.ok and (found := re.fullmatch(rf"hover {area.ref} at (\d+),(\d+)", step.instruction)):
                tried.append(probe := (int(found[1]), int(found[2])))
                signal = seen.words(len(seen.lines) - 1)
                spots = [
                    spot
                    for spot in spots
                    if signal
                    in (_signal(math.dist(spot, probe) + off) for off in (-SIGNAL_SLACK, SIGNAL_SLACK))
                ]
        if signal == "HOT":
            return Move("it is HOT", "click {} at {},{}".format(area.ref, *tried[-1]))

        def worst_case(probe: tuple[int, int]) -> int:
            outcomes = Counter(_signal(math.dist(spot, probe)) for spot in spots[:: len(spots) // 200 + 1])
            return max((count for name, count in outcomes.items() if name != "HOT"), default=0)

        options = [spot for spot in spots if spot not in tried]
        if len(spots) > 40:
            options += [(x, y) for x in range(4, width - 2, 8) for y in range(4, height - 2, 8)]
        x, y = min(options[:: len(options) // 300 + 1], key=worst_case)
        return Move(
            f"it is {signal or 'not tried'}; {x},{y} splits what is left", f"hover {area.ref} at {x},{y}"
        )

    return [Part("Hover until it is HOT, and click there", move)]
