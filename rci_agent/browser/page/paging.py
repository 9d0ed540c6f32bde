"""The part of a long page that fits in one view. It says what it leaves out."""

from collections.abc import Sequence
from dataclasses import replace

from rci_agent.browser.page.elements import Element
from rci_agent.browser.page.reading import MOST_FOUND, Page
from rci_agent.browser.page.snapshots import Snapshot, Spot
from rci_agent.browser.page.view import ViewLine
from rci_agent.errors import ActionError
from rci_agent.instructions.arguments import quote

NOTES_ROOM = 200
LINES_BEFORE = 3
AROUND_A_MATCH = 4000  # characters: whoever looks for something wants little else


class Pager:
    """It moves `page.spot`, and the page's next reading starts there."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._seen: Snapshot | None = None  # the reading behind the last view
        self._next: Spot | None = None  # where the view after that starts
        self._last_found: tuple[str, Spot | None, int, int] = ("", None, 0, 0)
        self._at_a_match = False
        self.shown: list[ViewLine] = []

    def text(self, limit: int) -> str:
        snapshot, seen = self._page.snapshot, self._seen
        lines, self._seen, self._page.shown_at = snapshot.lines, snapshot, snapshot.read_at
        if _fitting(lines, limit) == len(lines):
            self._next, self._page.spot, self.shown = None, None, list(lines)
            return "\n".join(line.text for line in lines)
        start = snapshot.index_of(self._page.spot)
        while lines[start].cut and start + 1 < len(lines):
            start += 1
        header = _header_above(lines, start)
        limit = min(limit, AROUND_A_MATCH) if self._at_a_match else limit
        room = limit - NOTES_ROOM - sum(len(line.text) for line in header)
        end = start + _fitting(lines[start:], room * 4 // 5)
        # A message or a dialog may appear far from the part in view.
        elsewhere = _new_among([*lines[:start], *lines[end:]], seen, snapshot)
        elsewhere = elsewhere[: _fitting(elsewhere, room // 5)]
        end = max(end if elsewhere else start + _fitting(lines[start:], room), start + 1)
        self._next = snapshot.spot_of(end) if end < len(lines) else None
        self.shown = [*header, *lines[start:end], *elsewhere]
        parts = [line.text[:room] for line in (*header, *lines[start:end])]
        if start:
            parts.insert(0, f"[{_counted(lines[:start])}more lines above: scroll up, or find TEXT]")
        if end < len(lines):
            parts.append(f"[{_counted(lines[end:])}more lines below: scroll down, or find TEXT]")
        if elsewhere:
            parts += ["[new, elsewhere on the page:]", *(line.text for line in elsewhere)]
        return "\n".join(parts)

    def turn(self, direction: int, limit: int) -> bool:
        """Move by one view. False at that end of the page."""
        self._at_a_match = False
        if direction > 0:
            if self._next:
                self._move_to(self._next)
            return self._next is not None
        if self._page.spot is None or not self._page.snapshot.index_of(self._page.spot):
            return False
        snapshot = self._page.read(behind=limit)
        start = snapshot.index_of(self._page.spot)
        back = max(_fitting(snapshot.lines[:start][::-1], limit - NOTES_ROOM), 1)
        while start - back > 0 and snapshot.lines[start - back].cut:
            back += 1
        self._move_to(snapshot.spot_of(start - back) if start - back > 0 else None)
        return True

    def _move_to(self, spot: Spot | None) -> None:
        """The window goes there too, for a screenshot and for pages that load as they are scrolled."""
        self._page.spot = spot
        self._page.call(spot.frame if spot else (), "reveal", spot and spot.element)

    def follow(self, node: Element) -> None:
        """Keep in view what is being acted on."""
        if not node["ref"] or any(each.key == node.key for line in self.shown for each in line.controls):
            return
        if start := next((each for each in (node, *node.ancestors()) if each["start"]), None):
            self._page.spot = Spot(*start.key, -LINES_BEFORE)

    def find(self, text: str) -> str:
        """Move to a line with this text: the next such line, if the same text is asked for again."""
        wanted = {" ".join(each.split()).casefold() for each in self._page.spellings(text)}
        _, after, skip, number = self._last_found if self._last_found[0] == text else (text, None, 0, 0)
        undrawn: list[str] = []
        while True:
            snapshot = self._page.around_text(text, skip)
            lines = snapshot.lines
            matches = [i for i, line in enumerate(lines) if any(w in _folded(line) for w in wanted)]
            passed = snapshot.index_of(after) if after else -1
            if (index := next((i for i in matches if i > passed), None)) is not None:
                break
            if snapshot.more:
                after, skip = None, skip + MOST_FOUND
            elif number:
                after, skip, number = None, 0, 0
            elif not undrawn:
                # An editor or a list may draw only the lines in sight.
                undrawn = [self._page.call(frame, "scrollToText", [*wanted]) for frame in snapshot.addresses]
                self._page.read()
            elif "unknown" in undrawn:
                raise ActionError(
                    f"{quote(text)} is not in what is drawn, but an editor or a list holds more lines that "
                    "could not be searched: page through it"
                )
            else:
                beneath = "; what a layer covers is not searched" if snapshot.layer else ""
                raise ActionError(f"{quote(text)} is not on this page{beneath}")
        spot = snapshot.spot_of(index)
        self._last_found, self._at_a_match = (text, spot, skip, number + 1), True
        self._move_to(spot and replace(spot, lines=spot.lines - LINES_BEFORE))
        total = "many" if snapshot.more or skip else len(matches)
        return f"match {number + 1} of {total}: {lines[index].text}"


def _folded(line: ViewLine) -> str:
    return " ".join(line.words.split()).casefold()


def _new_among(lines: Sequence[ViewLine], before: Snapshot | None, now: Snapshot) -> list[ViewLine]:
    if before is None or before is now or before.document != now.document or not before.lines:
        return []
    known = {line.text for line in before.lines}
    # Where only parts were read, a line may be unknown just because it was never reached.
    whole = not any(line.cut for line in (*before.lines, *now.lines))
    return [line for line in lines if line.text and line.text not in known and (whole or line.fresh)]


def _header_above(lines: Sequence[ViewLine], start: int) -> list[ViewLine]:
    """A view that starts within a table still names its columns."""

    def table(row: Element) -> Element | None:
        tables = (
            n for n in row.ancestors() if n["t"] == "table" or n["role"] in ("table", "grid", "treegrid")
        )
        return next(tables, None)

    row = lines[start].row
    headers = (line for line in lines[:start] if row and line.row and line.row["header"])
    return [line for line in headers if row and line.row and table(line.row) is table(row)][:1]


def _counted(lines: Sequence[ViewLine]) -> str:
    return "" if any(line.cut for line in lines) else f"{len(lines):,} "


def _fitting(lines: Sequence[ViewLine], room: int) -> int:
    for count, line in enumerate(lines):
        room -= len(line.text) + 1
        if room < 0 or line.cut:
            return count
    return len(lines)
