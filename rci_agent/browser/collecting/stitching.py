"""Joins the overlapping stretches of rows that a list draws as it is scrolled or extended."""

from collections.abc import Iterator, Sequence

from rci_agent.browser.collecting.rows import DrawnRow


class Stitcher:
    """Rows are told apart by their number or their place, and never by their text, so equal rows stay."""

    def __init__(self) -> None:
        self._rows: dict[int, DrawnRow] = {}
        self._last: Sequence[DrawnRow] = ()
        self._last_at = 0  # the number that the first of those was given

    @property
    def rows(self) -> list[DrawnRow]:
        return [self._rows[number] for number in sorted(self._rows)]

    def __len__(self) -> int:
        return len(self._rows)

    def add(self, drawn: Sequence[DrawnRow], top: int = 0) -> bool:
        """False if rows may lie between the last stretch and this one, whose first in sight is `top`."""
        if not drawn:
            return True
        numbers = [row.index for row in drawn if row.index]
        if len(numbers) == len(drawn):
            if self._rows and not {numbers[top], numbers[top] - 1} & self._rows.keys():
                return False
        else:
            shift = _shift(self._last, drawn) if self._last else 0
            if shift is None:
                return False
            self._last, self._last_at = drawn, self._last_at + shift
            numbers = list(range(self._last_at, self._last_at + len(drawn)))
        for number, row in zip(numbers, drawn, strict=True):
            known = self._rows.get(number)
            if known is None or known.loading or not known.content:
                self._rows[number] = row
            elif row.index and not row.loading:  # a grid may draw the pinned cells of a row apart
                self._rows[number] = widened(known, row)
        return True


def widened(row: DrawnRow, more: DrawnRow) -> DrawnRow:
    """With the cells that it lacks."""
    cells = row.cells | {key: cell for key, cell in more.cells.items() if not any(row.cells.get(key, ()))}
    return DrawnRow(cells, row.start, row.end, row.beside, row.serial, row.index)


def _shift(old: Sequence[DrawnRow], new: Sequence[DrawnRow]) -> int | None:
    """Which of the old rows the first new one is. It is negative if rows came before the old ones."""

    def pairs(shift: int) -> Iterator[tuple[DrawnRow, DrawnRow]]:
        return ((old[at], new[at - shift]) for at in range(max(shift, 0), min(len(old), len(new) + shift)))

    def agrees(shift: int) -> bool:
        return all(a.content == b.content or a.loading or b.loading for a, b in pairs(shift))

    def is_telling(shift: int) -> bool:
        return len({a.content for a, _ in pairs(shift)}) > 1 or all(
            a.serial == b.serial for a, b in pairs(shift)
        )

    shifts = range(1 - len(new), len(old))
    in_place = [shift for shift in shifts if _same_place(*next(pairs(shift)))]
    # Rows move when a list measures those above them, or drops them.
    moved = sorted(
        shifts, key=lambda shift: abs(min(len(old), len(new) + shift) - max(shift, 0)), reverse=True
    )
    # A list that only guesses the room above its rows shifts them a little, but keeps their elements.
    slid = [s for s in shifts if _same_element(*next(pairs(s)), (old[-1].end - old[0].start) / 3)]
    for candidates in (
        (shift for shift in slid if agrees(shift) and all(a.serial == b.serial for a, b in pairs(shift))),
        filter(agrees, in_place),
        (shift for shift in moved if agrees(shift) and is_telling(shift)),
        (shift for shift in in_place if all(_mostly_equal(*pair) for pair in pairs(shift))),
    ):
        if (found := next(candidates, None)) is not None:
            return found
    return len(old) if abs(new[0].start - old[-1].end) < (old[-1].end - old[-1].start) / 2 else None


def _same_place(a: DrawnRow, b: DrawnRow) -> bool:
    return abs(a.start - b.start) <= (a.end - a.start) / 2 and abs(a.beside - b.beside) < 5


def _same_element(a: DrawnRow, b: DrawnRow, within: float) -> bool:
    return a.serial == b.serial and abs(a.start - b.start) < within


def _mostly_equal(a: DrawnRow, b: DrawnRow) -> bool:
    """A clock or a price in a row may tick on, and a blank row may be filled."""
    same = len(set(a.content) & set(b.content))
    return 2 * same >= min(len(a.content), len(b.content))


def new_part(old: Sequence[DrawnRow], new: Sequence[DrawnRow]) -> Sequence[DrawnRow]:
    """The rows of a list that were not in it before "Load more", or all of them if it is another page."""

    def continues(before: Sequence[DrawnRow], after: Sequence[DrawnRow]) -> bool:
        pairs = list(zip(before, after, strict=True))
        kept = all(a.serial == b.serial and _mostly_equal(a, b) for a, b in pairs)
        return kept or all(a.content == b.content for a, b in pairs)

    if 0 < len(old) < len(new):
        at_start, at_end = continues(old, new[: len(old)]), continues(old, new[-len(old) :])
        if at_start or at_end:
            return new[len(old) :] if at_start else new[: -len(old)]
    # It may drop its oldest rows as it goes. Then the elements of the others have moved up.
    serials = [row.serial for row in old]
    if new and new[0].serial in serials[1:]:
        rest = old[serials.index(new[0].serial) :]
        if [(row.serial, row.content) for row in rest] == [
            (row.serial, row.content) for row in new[: len(rest)]
        ]:
            return new[len(rest) :]
    return new
