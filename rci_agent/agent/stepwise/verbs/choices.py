"""The verbs that choose an option or switch something."""

from contextlib import suppress
from dataclasses import replace

from rci_agent.agent.stepwise.aliases import TOGGLES
from rci_agent.agent.stepwise.amounts import day_in
from rci_agent.agent.stepwise.calendars import calendar_on, pick_day
from rci_agent.agent.stepwise.counting import targets
from rci_agent.agent.stepwise.entering import enter, is_on, switch
from rci_agent.agent.stepwise.errand import Absent, Errand, Lost
from rci_agent.agent.stepwise.finding import Sought, candidates, note_choice, one_of_kind
from rci_agent.agent.stepwise.fitting import option_like
from rci_agent.agent.stepwise.pressing import push
from rci_agent.agent.stepwise.purposes import cross_of, remove
from rci_agent.agent.stepwise.scopes import parts_within
from rci_agent.agent.stepwise.seeking import seek
from rci_agent.instructions.plans import Intent
from rci_agent.models.stepwise.spelling import letters_of, words_not_in

LEAST_LIKE = -4  # in log odds: the goal says that one of them is alike, so the likeliest is taken


def choose(errand: Errand, intent: Intent) -> None:
    sought = Sought.by(intent, "choice")
    fits = candidates(errand, sought)
    if "like" in intent.flags and errand.operator.is_exercise:  # elsewhere, a synonym must be a sure one
        return _choose_like(errand, sought.phrase)
    if not intent.said("which") and all(letters_of(f.alias.text) != letters_of(sought.phrase) for f in fits):
        with suppress(Absent):
            return _choose_unseen(errand, sought, exactly=bool(fits))
    for part in targets(errand, intent, sought):
        if part.has("popup") or (part.kind in ("button", "link", "shape") and not part.has("checked")):
            push(errand, part)
        else:
            switch(errand, errand.now(part), True)
    return None


def _choose_unseen(errand: Errand, sought: Sought, *, exactly: bool) -> None:
    """An option of a <select>, a day, or an option of the list that the scope names."""
    value, lists = sought.phrase, [part for part in errand.within_reach("list") if not part.has("disabled")]
    named = [fit.part for scope in sought.scopes[:1] for fit in candidates(errand, Sought(scope, "value"))]
    holders = [part for part in lists if value in part.options]
    holders = holders or [part for part in lists if not exactly and option_like(errand, value, part)]
    if named and not exactly:
        enter(errand, one_of_kind(errand, named), value)
    elif holders and sought.scopes:
        enter(
            errand,
            seek(errand, Sought("dropdown", "value", sought.scopes, admits=holders.__contains__)),
            value,
        )
    elif holders:
        enter(errand, one_of_kind(errand, holders), value)
    elif day_in(value, year=2000) and calendar_on(errand):
        pick_day(errand, value)
    else:
        raise Absent


def _choose_like(errand: Errand, word: str) -> None:
    aliases = {
        alias: box
        for box in errand.within_reach(*TOGGLES)
        for alias in errand.aliases.of(box, word, "like")
        if box.key not in errand.used and alias.source != "kind"
    }
    odds = errand.picker.scores(word, "like", list(aliases))
    if max(odds.values(), default=LEAST_LIKE) <= LEAST_LIKE:
        raise Absent(f'nothing on the page is like "{word}"')
    note_choice(errand, [], box := aliases[max(odds, key=odds.__getitem__)])
    switch(errand, box, True)


def _means_rows(errand: Errand, sought: Sought) -> bool:
    """ "All invoices" are the table's rows if the page is about invoices, and "all unpaid ones" are not."""
    titles = " ".join(part.text for part in errand.page.parts if part.kind in ("heading", "tab"))
    is_its_subject = not words_not_in(sought.phrase, f"{titles} {errand.page.title}")
    return is_its_subject or _is_any_entry(errand, sought.phrase)


def _is_any_entry(errand: Errand, phrase: str) -> bool:
    serves = errand.picker.serves
    return all(serves(word, "entry") or serves(word, "area") for word in phrase.split())


def tick(errand: Errand, intent: Intent) -> None:
    sought = Sought.by(intent, "toggle")
    is_all = errand.picker.serves(intent.said("which"), "all")
    heads = [box for box in errand.within_reach("checkbox") if box.is_in_a_header]
    if (
        is_all
        and len(heads := parts_within(errand, intent.scopes, heads)) == 1
        and _means_rows(errand, sought)
    ):
        return switch(errand, heads[0], intent.verb != "untick")
    if intent.said("which") and _is_any_entry(errand, sought.phrase):
        sought = replace(sought, phrase="checkbox")
    fits = candidates(errand, sought)
    if not any(fit.part.kind in TOGGLES or fit.is_spelt_as(sought.phrase) for fit in fits):
        with suppress(Absent):
            if intent.verb == "untick":
                return remove(errand, sought.phrase)
            return _choose_unseen(errand, replace(sought, need="choice"), exactly=True)
    for part in map(errand.now, targets(errand, intent, sought)):
        is_stateless = intent.verb == "untick" and part.kind not in TOGGLES and not is_on(part)
        if is_stateless and (cross := cross_of(errand, part)):
            errand.do("click", cross)
        elif is_stateless and errand.serves(part, "finish"):
            raise Lost(f"{part} cannot be turned off")
        elif is_stateless and part.kind == "item":
            raise Lost(f"{part} does not show whether it is ticked")
        else:
            switch(errand, part, not is_on(part) if intent.verb == "toggle" else intent.verb == "tick")
    return None
