"""Reads all of a table that is there without a click, by scrolling wherever it draws only a part."""

import time

from rci_agent.browser.collecting.rows import Drawn, DrawnRow, TablePage, position_in
from rci_agent.browser.collecting.stitching import Stitcher, widened
from rci_agent.browser.collecting.watching import LINGER_S, LOADING_S, TableWatch
from rci_agent.errors import ActionError

MOST_ROWS = 200_000
MOST_LOADS = 500  # of a feed that has no end
DRAWING_S = 1.5  # a list that keeps room for more rows gets so long to draw them
FEEDING_S = 2.0  # one that may be a feed gets so long to start loading more, once it is scrolled to an end
REDRAW_S = 0.5  # any other gets so long to answer a scroll
OVERLAP = 20  # rows of a long list that are read again after a scroll
GONE = "the table is no longer on the page"


class Sweeper:
    def __init__(self, watch: TableWatch, *, is_paged: bool) -> None:
        """A table that `is_paged` gets its further rows by a click, so its ends are not waited at."""
        self._watch, self._is_paged = watch, is_paged
        self._scrolling_matters: bool | None = None  # whether it has ever brought other rows
        self._loads = 0

    def first_look(self) -> Drawn:
        """Waits for a table that is still loading, and learns which spinners are always there."""
        began, watch = time.monotonic(), self._watch
        while drawn := watch.look():
            waited = time.monotonic() - began
            loading = drawn.signs or any(row.loading for row in drawn.rows)
            if drawn.has_data and (not loading or waited > DRAWING_S):
                watch.usual_signs = drawn.signs
                return drawn
            if not loading and waited > DRAWING_S:
                return drawn
            if waited > LOADING_S:
                raise ActionError(f"the table was still loading after {LOADING_S:g} s")
            time.sleep(0.05)
        raise ActionError(GONE)

    def read(self, drawn: Drawn) -> TablePage:
        """A page that has a `problem` holds the rows up to there."""
        page, start = TablePage(dict(drawn.names), []), drawn
        may_scroll = self._scrolling_matters is not False
        try:
            if drawn.rows and may_scroll and (drawn.course.last > 0 or drawn.band):
                drawn = self._read_bands(drawn, page)
                self._scrolling_matters = bool(self._scrolling_matters)
                if not self._is_paged:
                    self._watch.call("scrollRows", start.course.at)
            else:
                stitcher = Stitcher()
                stitcher.add(drawn.rows)
                page.rows = stitcher.rows
        except ActionError as error:
            page.problem = str(error)
        if waiting := [at for at, row in enumerate(page.rows) if row.loading]:
            page.problem = page.problem or self._watch.failure() or "some rows were never loaded"
            del page.rows[waiting[0] :]
        page.declared, page.footer = drawn.declared, drawn.footer
        page.position = position_in(
            drawn.words, sum(bool(row.content) and not row.across for row in page.rows)
        )
        if paging := self._watch.call("paging"):
            page.number, page.onward, page.address = paging["current"], paging["onward"], paging["address"]
        return page

    def _read_bands(self, drawn: Drawn, page: TablePage) -> Drawn:
        """A wide grid may draw only some of its columns too. Then it is read down once for each band."""
        if drawn.band and drawn.band.at > 0:
            drawn = self._across(drawn, 0)
        drawn = self._read_down(drawn, page)
        is_banded = False
        while band := drawn.band:
            unread = _columns_of(drawn.rows) - _shared_columns(page.rows)
            further = drawn if band.at_end else self._across(drawn, band.at + band.size / 2)
            is_last = further.band is None or further.band.at <= band.at
            is_banded |= _columns_of(further.rows) != _columns_of(drawn.rows)
            # A band is read only when one of its columns is about to go, so that few are needed.
            if is_banded and unread and (is_last or unread - _columns_of(further.rows)):
                further = self._widen(page, further if is_last else self._across(further, band.at))
                further = further if is_last else self._across(further, band.at + band.size / 2)
            drawn = further
            if is_last:
                self._watch.call("scrollRows", 0, "across")
                break
        if is_banded and _shared_columns(page.rows) != _columns_of(page.rows):
            raise ActionError("some cells of the grid were never drawn")
        return drawn

    def _widen(self, page: TablePage, drawn: Drawn) -> Drawn:
        self._scrolling_matters = True
        band = TablePage(page.names, [])
        drawn = self._read_down(drawn, band)
        if len(band.rows) != len(page.rows):
            raise ActionError("the rows changed while the columns further right were read")
        page.rows = list(map(widened, page.rows, band.rows))
        return drawn

    def _across(self, drawn: Drawn, position: float) -> Drawn:
        return self._scroll(
            drawn, position, REDRAW_S if drawn.band and drawn.band.room_after else 0.05, "across"
        )

    def _read_down(self, drawn: Drawn, page: TablePage) -> Drawn:
        stitcher, began = Stitcher(), time.monotonic()
        drawn = self._rewind(drawn)
        stitcher.add(drawn.rows)
        try:
            while True:
                page.names.update(drawn.names)
                if len(stitcher) > MOST_ROWS:
                    raise ActionError(f"one table is read up to {MOST_ROWS:,} rows")
                if drawn.course.at_end and drawn.course.last <= 0:
                    return drawn
                before, count = drawn, len(stitcher)
                drawn = self._advance(drawn, stitcher)
                # A list that draws only what is in sight just grows longer when it has loaded more.
                if len(stitcher) > count or drawn.course.last > before.course.last + 1:
                    self._note_growth(before, drawn)
                elif drawn.course.at_end or drawn.course.at <= before.course.at:
                    self._doubt_end(drawn, began)
                    return drawn
        finally:
            page.rows = stitcher.rows

    def _doubt_end(self, drawn: Drawn, began: float) -> None:
        """Raises `ActionError` if something shows that scrolling should have brought more."""
        watch = self._watch
        if failure := (self._scrolling_matters and watch.failure()) or watch.own_failure(began):
            raise ActionError(failure)
        is_blank = all(row.end < drawn.course.at for row in drawn.rows)
        if self._scrolling_matters and drawn.course.room_after and is_blank:
            raise ActionError("the list keeps room for more rows, but did not draw them")

    def _note_growth(self, before: Drawn, after: Drawn) -> None:
        self._scrolling_matters = True
        self._loads += after.course.last > before.course.last + 1 and not before.course.room_after
        if self._loads > MOST_LOADS:
            self._loads = 0
            raise ActionError(f"the list has loaded more rows {MOST_LOADS} times, and may have no end")

    def _rewind(self, drawn: Drawn) -> Drawn:
        """A list that starts at its end, as a chat does, may load older rows each time its top is reached."""
        while drawn.course.at > drawn.course.first + 2:
            before = drawn
            drawn = self._scroll(drawn, drawn.course.first, self._patience(drawn, drawn.course.room_before))
            if drawn.look == before.look:
                if self._loads and (failure := self._watch.failure()):
                    raise ActionError(failure)
                break
            self._note_growth(before, drawn)
            if drawn.course.at <= drawn.course.first + 2 and drawn.course.last > before.course.last + 1:
                drawn = self._scroll(drawn, drawn.course.first + drawn.course.size, 0.0)
        return drawn

    def _advance(self, drawn: Drawn, stitcher: Stitcher) -> Drawn:
        """Scrolls on, and less far if that has skipped rows."""
        course = drawn.course
        expects = course.room_after and course.next < course.last
        wait_s = self._patience(drawn, expects, is_counted_out=0 < drawn.declared <= len(stitcher))
        if course.at_end:  # a feed may listen for scrolls, and has had none since it last grew
            self._watch.call("scrollRows", course.at - 5)
        from_serial = drawn.rows[-OVERLAP:][0].serial if drawn.rows else 0
        target = min(course.next, course.last)
        while True:
            after = self._scroll(drawn, target, wait_s, from_serial=from_serial)
            if stitcher.add(after.rows, after.course.top):
                return after
            if target - course.at < 4:
                raise ActionError("the rows changed while they were read")
            target, drawn = (target + course.at) / 2, after

    def _patience(self, drawn: Drawn, expects: bool, *, is_counted_out: bool = False) -> float:
        if expects:
            return DRAWING_S if self._scrolling_matters or drawn.declared > len(drawn.rows) else REDRAW_S
        if self._loads or not (self._is_paged or is_counted_out):
            return FEEDING_S
        return REDRAW_S if self._scrolling_matters or not self._is_paged else 0.0

    def _scroll(
        self,
        before: Drawn,
        position: float,
        wait_s: float,
        direction: str | None = None,
        from_serial: int = 0,
    ) -> Drawn:
        """The table as soon as it has drawn other rows, or after it has rested for so long."""
        known = set(before.look)

        def is_new(drawn: Drawn) -> bool:
            has_grown = before.course.at_end and drawn.course.last > before.course.last + 1
            return has_grown or any(
                row.content and look not in known for row, look in zip(drawn.rows, drawn.look, strict=True)
            )

        def patience() -> float:
            return DRAWING_S if drawn is None or _has_new_blanks(drawn, before) else wait_s

        linger_s = (
            0.0 if before.course.room_after else LINGER_S
        )  # the next scroll reads these rows' neighbours
        self._watch.mark()
        self._watch.call("scrollRows", position, direction)
        drawn: Drawn | None = before
        for drawn in self._watch.looks(patience, is_new, from_serial=from_serial, linger_s=linger_s):
            if drawn and is_new(drawn) and not _has_new_blanks(drawn, before):
                break
        if drawn is None:
            raise ActionError(GONE)
        if _has_new_blanks(drawn, before) and (failure := self._watch.failure()):
            raise ActionError(failure)
        return drawn


def _columns_of(rows: list[DrawnRow]) -> set[str]:
    return {key for row in rows for key in row.cells}


def _shared_columns(rows: list[DrawnRow]) -> set[str]:
    """Of all but the rows that only head a group."""
    columns = _columns_of(rows)
    return columns.intersection(*(row.cells for row in rows if len(row.content) > 1))


def _has_new_blanks(drawn: Drawn, before: Drawn) -> bool:
    """A grid may draw a row before it has its data. One at the very end is often only room for a new row."""

    def blanks(rows: list[DrawnRow]) -> set[object]:
        return {row.index or round(row.start) for row in rows if row.cells and not row.content}

    return len(blanks(drawn.rows) - blanks(before.rows)) > 1
