"""Looks for a target that is not in view, in ways that only change what is shown."""

from collections.abc import Iterator
from dataclasses import replace

from rci_agent.agent.stepwise.aliases import TOGGLES, VALUED, column_of
from rci_agent.agent.stepwise.errand import LAST_PATIENCE_S, PATIENCE_S, Absent, Errand, Lost
from rci_agent.agent.stepwise.finding import Sought, candidates, note_choice, one_of
from rci_agent.agent.stepwise.fitting import SURE, Fit
from rci_agent.agent.stepwise.purposes import (
    dismiss,
    edit_button,
    first_page,
    has_the_verb,
    new_button,
    next_page,
    serving,
)
from rci_agent.agent.stepwise.scopes import is_vague, places_of, record_of
from rci_agent.agent.stepwise.unfolding import closed_scope, unfold
from rci_agent.agent.stepwise.wizards import go_on_to, is_a_step
from rci_agent.models.stepwise.spelling import words_not_in, words_of
from rci_agent.runtime.outline import Part

MOST_OPENED, MOST_PAGES = 10, 8


def seek(errand: Errand, sought: Sought, *, explores: bool = True) -> Part:
    return one_of(errand, sought, seek_all(errand, sought, explores=explores))


def seek_all(errand: Errand, sought: Sought, *, explores: bool = True) -> list[Fit]:
    """Raises `Absent` if nothing fits."""
    explores &= "maybe" not in errand.intent.flags
    if fits := TargetSearch(errand, sought).run() if explores else candidates(errand, sought):
        return fits
    if explores:
        note_choice(errand, [], None)
    if missing := [
        scope for scope in sought.scopes if not places_of(errand, scope) and not is_vague(errand, scope)
    ]:
        raise Absent(f'nothing on the page is "{missing[0]}"')
    where = "".join(f' in "{scope}"' for scope in sought.scopes)
    raise Absent(f'nothing on the page is "{sought.phrase}"{where}')


def turn_to(errand: Errand, scopes: tuple[str, ...]) -> None:
    """Turns a table's pages until it shows this record."""
    for _ in TargetSearch(errand, Sought("", "place", scopes)).turn_pages():
        pass


class TargetSearch:
    """Each of its ways yields after it has opened, closed or turned something, for another look."""

    def __init__(self, errand: Errand, sought: Sought) -> None:
        self._errand, self._sought = errand, sought
        self._tried: set[tuple[str, str]] = set()

    def _here(self) -> list[Fit]:
        errand, sought = self._errand, self._sought
        return candidates(errand, sought) or (
            candidates(errand, sought.otherwise) if sought.otherwise else []
        )

    def _surely_here(self) -> list[Fit]:
        """Plain text, or words that are only like the phrase, may have a better match folded away."""
        phrase = self._sought.phrase
        is_exact = self._sought.need == "click" and self._errand.is_quoted(phrase)

        def is_sure(fit: Fit) -> bool:
            if words_not_in(phrase, fit.alias.text):
                return fit.odds >= 2 * SURE
            is_loose = len(words_not_in(fit.alias.text, phrase)) > 2 or fit.alias.source == "hint"
            return fit.odds >= SURE and not (is_exact and is_loose and fit.alias.text != phrase)

        return [f for f in self._here() if f.part.is_control and is_sure(f) and not self._is_misspelt(f)]

    def _is_misspelt(self, fit: Fit) -> bool:
        """In running text, one word has several spellings, and the one that the goal quotes may follow."""
        phrase, line = self._sought.phrase, fit.part.parent
        is_in_text = (
            fit.part.kind in ("link", "item") and line and any(each.kind == "text" for each in line.children)
        )
        return bool(is_in_text) and self._errand.is_quoted(phrase) and fit.alias.text != phrase

    def run(self) -> list[Fit]:
        errand = self._errand
        if not (fits := self._here()) and errand.steps and not closed_scope(errand, self._sought):
            fits = errand.await_that(self._here, PATIENCE_S)
        is_expected = self._sought.scopes or any(fit.part.dialog or errand.is_fresh(fit.part) for fit in fits)
        if fits and (is_expected or self._surely_here()):
            return fits
        for _ in self._explore_all(folds_only=True) if fits else self._ways():
            found = (
                self._surely_here() if fits else [fit for fit in self._here() if not self._is_misspelt(fit)]
            )
            if found:
                return found
        return errand.await_that(self._here, LAST_PATIENCE_S)

    def _ways(self) -> Iterator[None]:
        errand = self._errand
        yield from self._uncover()
        while (opener := closed_scope(errand, self._sought)) and self._is_new(opener):
            steps = errand.steps
            unfold(errand, opener)
            yield
            if not closed_scope(errand, self._sought) and len(self._sought.scopes) < 2:
                yield from self._inside(steps)
        for scope in (scope for scope in self._sought.scopes if is_a_step(errand, scope)):
            steps = errand.steps
            for _ in go_on_to(errand, scope):
                errand.entered.append(scope)
                yield from self._inside(steps)
        if self._sought.scopes:
            yield from self.turn_pages()
        if not self._record():
            yield from self._explore_all()
        if place := self._record():
            self._require_one_record()
            yield from self._in_record(place)
        elif self._sought.need in ("toggle", "choice") and not self._sought.scopes:
            yield from self.turn_pages()
        elif self._sought.need == "value" and not self._sought.scopes and (button := new_button(errand)):
            errand.do("click", button)
            errand.await_that(self._here, PATIENCE_S)
            yield

    def _explore_all(self, *, folds_only: bool = False) -> Iterator[None]:
        """If that finds nothing, the tabs that were shown are shown again."""
        errand = self._errand
        shown = [part for part in errand.within_reach("tab") if part.has("selected")]
        for _ in self._explore(None, folds_only=folds_only):
            yield
            if not folds_only and self._record():
                return
        for tab in shown:
            if (now := errand.page.again(tab)) and not now.has("selected", "covered"):
                errand.attempt("click", now)

    def _record(self) -> Part | None:
        return next(iter(self._records()), None)

    def _require_one_record(self) -> None:
        if len(rows := {place.row for place in self._records() if place.row}) > 1:
            raise Lost(f'"{self._sought.scopes[0]}" fits {len(rows)} rows, so none was touched: say which')

    def _records(self) -> list[Part]:
        """The places that the step names. If it names several, a row must have them all."""
        first, *others = [places_of(self._errand, scope) for scope in self._sought.scopes] or [[]]
        rows = [{place.row for place in places} for places in others]
        return [p for p in first if not p.row or all(p.row in each or None in each for each in rows)]

    def turn_pages(self) -> Iterator[None]:
        """On to a table's last page, and then on from its first."""
        errand = self._errand
        first, edited = first_page(errand), errand.last_here
        is_pending = edited and edited.row and edited.kind in (*VALUED, *TOGGLES)
        document = errand.page.root.key
        for _ in range(MOST_PAGES):
            turner = next_page(errand)
            if not turner and first:
                turner, first = first_page(errand), None
            if self._record() or not turner or not errand.attempt("click", turner).changed:
                break
            if is_pending and errand.page.root.key != document:
                raise Lost(f"it is on another page of the table, and turning there has undone {edited}")
            yield

    def _inside(self, steps: int) -> Iterator[None]:
        """What has come since then belongs to the scope, wherever the page has put it."""
        errand, sought = self._errand, self._sought
        self._sought = replace(
            sought, scopes=(), otherwise=None, admits=lambda p: sought.admits(p) and errand.born(p) > steps
        )
        yield
        yield from self._explore(steps)
        self._sought = sought

    def _uncover(self) -> Iterator[None]:
        """A list that was left open, or a dialog that asks for nothing, may lie over the target."""
        errand, dialog = self._errand, self._errand.dialog
        if dialog and dialog.tag == "browser":
            errand.do("click", dialog.controls[0])  # the step before has asked for what it confirms
            yield
        elif candidates(errand, self._sought, covered=True):
            if dialog and len(serving(errand, dialog.controls, "close", "cancel")) < len(dialog.controls):
                raise Lost(f'a dialog is open, and the goal does not answer it: "{dialog.text[:120]}"')
            dismiss(errand, dialog)
            yield

    def _in_record(self, place: Part) -> Iterator[None]:
        """Its menus, what it shows under the mouse, what selecting it offers, or its own page."""
        errand = self._errand
        record = place.row or record_of(place) or place.cluster
        menus = [
            part for part in record.controls if part.has("popup", "collapsed") and part.kind not in VALUED
        ]
        for menu in list(dict.fromkeys(serving(errand, record.controls, "more") + menus))[:2]:
            if self._is_new(menu):
                steps = errand.steps
                unfold(errand, menu)
                yield from self._inside(steps)
                self._shut(menu, steps)
        near = (*(part for part in place.lineage() if record.holds(part)), *record.walk())
        if errand.attempt("hover", next((part for part in near if part.has("reveals")), place)):
            yield
        if self._sought.need == "click":
            yield from self._in_context_menu(place)
            yield from self._once_selected(record)
        around = (*place.lineage(), *(part for part in place.controls if part.text == place.text))
        links = (part for part in around if part.kind in ("link", "item") and not part.has("cell"))
        way = edit_button(errand, record) if self._sought.need in ("value", "toggle") else None
        if self._sought.need in ("click", "value"):
            way = way or next(filter(record.holds, links), None)
        steps = errand.steps
        if way and errand.attempt("click", errand.now(way)):
            errand.has_opened_a_form = self._sought.need != "click"
            errand.await_that(lambda: errand.since(steps), PATIENCE_S)
            yield from self._inside(steps)

    def _in_context_menu(self, place: Part) -> Iterator[None]:
        """On a link or on plain text, the browser would show its own."""
        errand, steps = self._errand, self._errand.steps
        owner = next((part for part in place.lineage() if part.is_control), None)
        is_listed = owner and any(box.tag == "li" for box in owner.lineage()) and owner.tag != "a"
        if owner and (is_listed or owner.kind in ("item", "treeitem", "option", "tab")):
            errand.attempt("rightclick", errand.now(owner))
            if any(part.kind == "menuitem" for part in errand.since(steps)):
                yield from self._inside(steps)
                errand.attempt("press", key="escape")

    def _once_selected(self, record: Part) -> Iterator[None]:
        """A toolbar's button is for this row if ticking the row, and no other, brings or enables it."""
        errand, sought = self._errand, self._sought
        record = errand.now(record)
        records = record.parent.children if record.parent else []
        boxes = [box for each in records for box in each.controls[:1] if box.kind == "checkbox"]
        own = [box for box in boxes if record.holds(box) and (column_of(box) == 0 or not box.row)]
        title = errand.aliases.column_title(own[0]) if own else ""
        only_selects = record.row or _has_a_select_all(record)
        if not own or title or not only_selects or any(box.has("checked") for box in boxes):
            return
        usable = {p.key for p in errand.within_reach() if not p.has("disabled") and "selected" not in p.name}
        errand.do("click", own[0])

        def is_offered(part: Part) -> bool:
            return (
                part.kind == "button" and not part.row and not part.has("disabled") and part.key not in usable
            )

        self._sought = replace(sought, scopes=(), admits=is_offered)
        yield
        named = [p for p in errand.within_reach() if is_offered(p) and has_the_verb(errand, p, sought.phrase)]
        if len(named) == 1 and "selected" in named[0].name:
            self._sought = replace(self._sought, phrase=named[0].name)
            yield
        self._sought = sought
        errand.do("click", errand.now(own[0]))

    def _explore(self, since: int | None, *, folds_only: bool = False) -> Iterator[None]:
        """Depth first, so that what a tab holds is opened before the next tab hides it."""
        errand = self._errand
        while len(self._tried) < MOST_OPENED and (openers := self._openers(since, folds_only)):
            opener, steps = openers[0], errand.steps
            self._is_new(opener)
            toggles = errand.within_reach(*TOGGLES)
            try:
                unfold(errand, opener)
            except Lost:
                continue
            if any(errand.now(part).has("checked") != part.has("checked") for part in toggles):
                errand.do("click", errand.now(opener))
                raise Lost(
                    f'the search for "{self._sought.phrase}" was stopped, since opening {opener} ticks it'
                )
            yield
            yield from self._explore(steps, folds_only=folds_only)
            self._shut(opener, steps)

    def _openers(self, since: int | None, folds_only: bool) -> list[Part]:
        """Lists if an option is sought, then folds, tabs and menus. Of each sort, the likeliest first."""
        errand, sought = self._errand, self._sought

        def sort_of(part: Part) -> int | None:
            if part.has("disabled", "expanded") or part.options or (part.row and part.kind != "treeitem"):
                return None
            if part.kind == "treeitem" and any(each.kind in TOGGLES for each in part.controls[1:2]):
                return None  # it has no arrow, so a click would tick it
            if part.kind in ("list", "combobox"):
                return 0 if sought.need == "choice" and not folds_only else None
            if part.has("popup"):
                return 3 if sought.need != "value" and not folds_only else None
            return (
                1 if part.has("collapsed") else 2 if part.kind == "tab" and not part.has("selected") else None
            )

        def unlikeness(part: Part) -> float:
            names = [each.text for each in errand.aliases.of(part, "", "click") if each.source != "kind"][:3]
            likeness = max((errand.picker.likeness(sought.phrase, name) for name in names), default=0)
            return -likeness if likeness > 0.3 else 0

        parts = (part for part in errand.within_reach() if since is None or errand.born(part) > since)
        sorts = {part: sort for part in parts if (sort := sort_of(part)) is not None}
        untried = (p for p in sorts if _identity(p) not in self._tried and not errand.serves(p, "submit"))
        return sorted(untried, key=lambda part: (sorts[part], unlikeness(part)))

    def _shut(self, opener: Part, steps: int) -> None:
        new = self._errand.since(steps)
        floats = (
            opener.kind in VALUED or opener.has("popup") or any(p.kind in ("menuitem", "dialog") for p in new)
        )
        if new and floats and not (opener.kind == "menuitem" and self._errand.born(opener)):
            self._errand.attempt("press", key="escape")

    def _is_new(self, opener: Part) -> bool:
        is_new = _identity(opener) not in self._tried
        self._tried.add(_identity(opener))
        return is_new


def _has_a_select_all(record: Part) -> bool:
    """If the bar over its list begins with one, the records' own checkboxes only select."""
    if not (listing := record.parent) or not listing.parent:
        return False
    bars = [box for box in listing.parent.children if box.end <= listing.index][-1:]
    return any(
        box.kind == "checkbox" and "all" in words_of(box.name) for bar in bars for box in bar.controls[:1]
    )


def _identity(opener: Part) -> tuple[str, str]:
    """A page may draw it anew when it is used."""
    return opener.kind, opener.name if opener.text else opener.key
