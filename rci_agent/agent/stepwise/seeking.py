"""Looks for a target that is not in view, in ways that only change what is shown."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from rci_agent.agent.stepwise.aliases import VALUED
from rci_agent.agent.stepwise.errand import Absent, Errand, Lost
from rci_agent.agent.stepwise.finding import (
    SURE,
    Fit,
    Sought,
    candidates,
    is_closed,
    note_choice,
    one_of,
    opener_of,
    places_of,
    unscoped,
)
from rci_agent.models.stepwise.picker import Use
from rci_agent.runtime.outline import Part

PATIENCE_S, LAST_PATIENCE_S = 0.4, 1.5
MOST_OPENED, MOST_PAGES = 12, 8


def seek(errand: Errand, sought: Sought, *, explores: bool = True) -> Part:
    return one_of(errand, sought, seek_all(errand, sought, explores=explores))


def seek_all(errand: Errand, sought: Sought, *, explores: bool = True) -> list[Fit]:
    """Raises `Absent` if nothing fits."""
    search = Search(errand, sought)
    if not (fits := search.run() if explores and "maybe" not in errand.intent.flags else search.here()):
        note_choice(errand, sought, [], None)
        where = "".join(f' in "{scope}"' for scope in sought.scopes)
        raise Absent(f'nothing on the page is "{sought.phrase}"{where}')
    return fits


def serving(errand: Errand, parts: list[Part], *uses: Use) -> list[Part]:
    """The usable buttons among these that are for one of the uses, those for the first use first."""
    buttons = [p for p in parts if p.kind in ("button", "link", "item") and not p.has("covered", "disabled")]
    return list(dict.fromkeys(part for use in uses for part in buttons if errand.serves(part, use)))


def next_page(errand: Errand) -> Part | None:
    """A pager's, which lies among page numbers, or beside or under a table. A wizard's Next is no such thing."""
    for part in serving(errand, errand.page.root.controls, "next page"):
        near = next((box for box in part.lineage() if len(box.controls) > 1), part).controls
        if "page" in " ".join(part.names).lower() or any(each.text.isdigit() for each in near):
            return part
    return None


def unfold(errand: Errand, part: Part) -> None:
    """A tree's item often has an arrow of its own, and a click on its words would select it."""
    arrows = [p for p in part.controls[1:] if not p.text and p.kind in ("button", "item")]
    if part.kind == "treeitem" and arrows:
        errand.attempt("click", arrows[0], repeats=True)
    else:
        steps = errand.steps
        if part.kind == "menuitem":
            errand.attempt("hover", part, repeats=True)
            if errand.await_that(lambda: any(p.is_control for p in errand.since(steps)), 0.7):
                return
        if not (step := errand.attempt("click", part, repeats=True)).ok:
            raise Lost(step.report)
    if part.kind in ("treeitem", "menuitem") and errand.now(part).has("collapsed"):
        errand.attempt("press", key="arrowright", repeats=True)


def dismiss(errand: Errand, dialog: Part | None) -> None:
    """Closes a dialog, or else whatever Escape closes."""
    buttons = serving(errand, dialog.controls, "close", "cancel") if dialog else []
    if dialog and dialog.type == "alert":
        buttons = dialog.controls
    if buttons:
        errand.do("click", buttons[0])
    else:
        errand.do("press", key="escape")


class Search:
    def __init__(self, errand: Errand, sought: Sought) -> None:
        self._errand, self._sought = errand, sought
        self._tried: set[tuple[str, str]] = set()
        self._opened = 0

    def here(self) -> list[Fit]:
        return [fit for fit in candidates(self._errand, self._sought) if not fit.part.has("covered")]

    def run(self) -> list[Fit]:
        errand = self._errand
        if not self.here() and not self._closed_scope():
            errand.await_that(self.here, PATIENCE_S if errand.steps else 0)
        # Words that are no control may be only a mention of one that is folded away.
        doubtful = [fit for fit in self.here() if not fit.part.is_control or fit.odds < SURE]
        if self.here() and not (doubtful and self._has_openers() and self._is_worth_a_look(doubtful)):
            return self.here()
        shown = [p for p in errand.page.parts if p.kind == "tab" and p.has("selected")]
        for _ in self._ways():
            if fits := [
                fit for fit in self.here() if not doubtful or (fit.part.is_control and fit.odds >= SURE)
            ]:
                return fits
        for tab in shown:
            if (now := errand.page.again(tab)) and not now.has("selected", "covered"):
                errand.attempt("click", now, repeats=True)
        errand.await_that(self.here, LAST_PATIENCE_S)
        return self.here()

    def _is_worth_a_look(self, doubtful: list[Fit]) -> bool:
        errand = self._errand
        return (
            not any((errand.is_fresh(fit.part) and fit.part.is_control) or fit.part.dialog for fit in doubtful)
            and not self._sought.scopes
        )

    def _has_openers(self) -> bool:
        return any(part.kind in ("tab", "treeitem") or not part.has("popup") for part in self._openers(None))

    def _ways(self) -> Iterator[None]:
        """Each yield follows one thing that was opened, closed or turned."""
        errand = self._errand
        while (opener := self._closed_scope()) and self._is_new(opener):
            steps = errand.steps
            unfold(errand, opener)
            errand.entered.append(opener.name)
            yield
            yield from self._inside(steps)
        yield from self._uncover()
        for _ in range(MOST_PAGES):
            if self._sought.scopes and (places := places_of(errand, self._sought.scopes[0])):
                yield from self._in_record(places[0])
                return
            if (self._sought.need == "value" and not self._sought.scopes) or not (turner := next_page(errand)):
                break
            errand.attempt("click", turner, repeats=True)
            yield
        yield from self._explore(None)
        if self._sought.scopes and (places := places_of(errand, self._sought.scopes[0])):
            yield from self._in_record(places[0])

    def _closed_scope(self) -> Part | None:
        for scope in reversed(self._sought.scopes):
            places = [place for place in places_of(self._errand, scope) if not place.has("covered")]
            if closed := [opener_of(place) for place in places if is_closed(place)]:
                return closed[0]
        return None

    def _inside(self, steps: int) -> Iterator[None]:
        """What has come since then belongs to the scope, wherever the page has put it."""
        errand, sought = self._errand, self._sought
        self._sought = replace(unscoped(sought), admits=lambda p: sought.admits(p) and errand.born(p) > steps)
        errand.await_that(lambda: errand.since(steps), PATIENCE_S)
        yield
        yield from self._explore(steps)
        self._sought = sought

    def _uncover(self) -> Iterator[None]:
        """A list that was left open, or a dialog that asks for nothing, may lie over the target."""
        errand = self._errand
        is_under = any(fit.part.has("covered") for fit in candidates(errand, self._sought))
        dialog = next(iter(errand.page.dialogs[::-1]), None)
        if dialog and dialog.tag == "browser":
            errand.do("click", dialog.controls[0])  # the plan's own step has asked for what it confirms
            yield
        elif (
            is_under
            and dialog
            and not dialog.has("floating")
            and errand.born(dialog)
            and _asks(errand, dialog)
        ):
            raise Lost(f'a dialog is open, and the goal does not say how to answer it: "{dialog.text[:120]}"')
        elif is_under:
            dismiss(errand, dialog)
            yield

    def _in_record(self, place: Part) -> Iterator[None]:
        """Its menu, what it shows under the mouse, or its own page."""
        errand = self._errand
        record = place.row or next(
            (
                box
                for box in place.lineage()
                if len(box.controls) > 1 or (box.is_control and box.kind != "link")
            ),
            place,
        )
        menus = [
            part for part in record.controls if part.has("popup", "collapsed") and part.kind not in VALUED
        ]
        for menu in list(dict.fromkeys(serving(errand, record.controls, "more") + menus))[:2]:
            if self._is_new(menu):
                steps = errand.steps
                unfold(errand, menu)
                yield from self._inside(steps)
                self._shut(menu, steps)
        if any(part.has("reveals") for part in record.walk()):
            errand.attempt("hover", next(p for p in record.walk() if p.has("reveals")))
            yield
        owner = next((p for p in place.lineage() if p.kind in ("link", "item") and record.holds(p)), None)
        if owner and self._sought.need in ("click", "value") and not serving(errand, [owner], "remove"):
            steps = errand.steps
            if errand.attempt("click", errand.now(owner)).ok:
                yield from self._inside(steps)

    def _explore(self, since: int | None) -> Iterator[None]:
        """Depth first, so that what a tab holds is opened before the next tab hides it."""
        errand = self._errand
        while self._opened < MOST_OPENED and (openers := self._openers(since)):
            opener, steps = openers[0], errand.steps
            self._is_new(opener)
            self._opened += 1
            with suppress(Lost):
                unfold(errand, opener)
                errand.await_that(lambda: errand.since(steps), PATIENCE_S / 2)  # noqa: B023
                yield
                yield from self._explore(steps)
                self._shut(opener, steps)

    def _openers(self, since: int | None) -> list[Part]:
        """Folded sections and tabs before menus and lists, and of each sort the likeliest first."""
        errand, sought = self._errand, self._sought
        parts = errand.page.parts if since is None else errand.since(since)
        closed = [
            part
            for part in parts
            if part.is_control
            and (part.kind, part.name or part.key) not in self._tried
            and not part.has("covered", "disabled", "expanded")
            and not (part.row and part.kind != "treeitem")
            and (
                part.has("collapsed", "popup")
                or (part.kind == "tab"
                and not part.has("selected"))
                or part.kind in ("list", "combobox")
            )
            and not part.options
            and (part.kind not in VALUED or sought.need == "choice")
            and (not part.has("popup") or sought.need != "value")
            and not (part.kind == "tab" and part.tag == "tab" and errand.serves(part, "submit"))
        ]

        def rank(part: Part) -> tuple[int, float]:
            sort = 0 if part.kind in VALUED else 3 if part.has("popup") else 2 if part.kind == "tab" else 1
            words = [alias.text for alias in errand.aliases.of(part, "", "click") if alias.source != "kind"][
                :3
            ]
            likeness = max((errand.picker.likeness(sought.phrase, each) for each in words), default=0)
            return sort, -likeness if likeness > 0.3 else 0

        return sorted(closed, key=rank)

    def _shut(self, opener: Part, steps: int) -> None:
        errand = self._errand
        floats = (
            opener.kind in VALUED
            or opener.has("popup")
            or any(p.kind in ("menuitem", "dialog") for p in errand.since(steps))
        )
        if floats and errand.since(steps) and opener.kind != "menuitem":
            errand.attempt("press", key="escape", repeats=True)

    def _is_new(self, opener: Part) -> bool:
        known = (opener.kind, opener.name or opener.key) in self._tried
        self._tried.add((opener.kind, opener.name or opener.key))
        return not known


def _asks(errand: Errand, dialog: Part) -> bool:
    """Whether closing it would throw away something that the plan has begun."""
    return len(serving(errand, dialog.controls, "close", "cancel")) < len(dialog.controls)
