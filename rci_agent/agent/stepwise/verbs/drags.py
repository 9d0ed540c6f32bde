"""The verb that moves something: along its list, to another list, or onto something else."""

import re

from rci_agent.agent.stepwise.aliases import TOGGLES
from rci_agent.agent.stepwise.amounts import count_in, number_in, place_in
from rci_agent.agent.stepwise.counting import targets
from rci_agent.agent.stepwise.entering import enter, switch
from rci_agent.agent.stepwise.errand import PATIENCE_S, Absent, Errand, Lost, target_of
from rci_agent.agent.stepwise.finding import Sought, candidates
from rci_agent.agent.stepwise.scopes import places_of
from rci_agent.agent.stepwise.seeking import seek
from rci_agent.instructions.plans import Intent
from rci_agent.models.stepwise.picker import Use
from rci_agent.runtime.outline import Part

DRAG_PIXELS = 40
_WAYS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}


def drag(errand: Errand, intent: Intent) -> None:
    part = targets(errand, intent, Sought.by(intent, "click"))[0]
    goal = intent.said("to") or intent.said("before") or intent.said("after")
    way = next((_WAYS[word] for word in re.findall(r"\w+", intent.said("by").lower()) if word in _WAYS), None)
    if part.kind == "slider" and goal:
        enter(errand, part, goal)
    elif (at := _place_wanted(errand, intent, part, way)) is not None:
        _reorder(errand, part, at)
    elif way:
        pixels = round(float(number_in(intent.said("by")) or DRAG_PIXELS))
        errand.do("drag", part, by=(way[0] * pixels, way[1] * pixels))
    elif not goal:
        raise Lost("it is not clear where to drag it")
    elif _carrier(errand, part, goal):
        transfer(errand, part, goal)
    else:
        onto = seek(errand, Sought(goal, "click"), explores=False)
        if not errand.do("drag", part, onto=target_of(onto)).changed:
            raise Lost(f"{part} did not move")


def _entries(part: Part) -> tuple[Part, list[Part]]:
    """The entry of a list that it is or is in, and all of that list's entries."""
    for entry in part.lineage():
        siblings = entry.parent.children if entry.parent else []
        alike = [each for each in siblings if each.tag == entry.tag and each.text and not each.has("header")]
        if len(alike) > 1 and entry in alike and (entry.has("row") or not entry.row):
            return entry, alike
    return part, [part]


def _place_wanted(errand: Errand, intent: Intent, part: Part, way: tuple[int, int] | None) -> int | None:
    """Its index in its own list afterwards, if the step gives one."""
    entry, entries = _entries(part)
    now, to, serves = entries.index(entry), intent.said("to"), errand.picker.serves
    if len(entries) < 2 or part.kind == "shape":
        return None
    if way and way[1] and (places := count_in(intent.said("by")) or 1) < len(entries):
        return min(max(now + way[1] * places, 0), len(entries) - 1)
    if to and not any(fit.is_spelt_as(to) for fit in candidates(errand, Sought(to, "click"))):
        at = 0 if serves(to, "start") else -1 if serves(to, "end") else place_in(to)
        return at % len(entries) if at is not None and at < len(entries) else None
    if neighbour := intent.said("before") or intent.said("after"):
        other = seek(errand, Sought(neighbour, "click"), explores=False)
        others = [each for each in entries if each is not entry]
        at = next((at for at, each in enumerate(others) if each.holds(other)), None)
        return None if at is None else at + bool(intent.said("after"))
    return None


def _reorder(errand: Errand, part: Part, at: int) -> None:
    """Lists differ in where a drop lands, so the place is read back, and a near miss is made good."""
    name = Sought(errand.intent.arguments[0], "click", errand.intent.scopes)
    for tries_left in reversed(range(3)):
        entry, entries = _entries(part)
        if entries.index(entry) == at:
            return errand.touched(part)
        if tries_left and at < len(entries):
            onto = next((each for each in entries[at].walk() if each.ref), entries[at])
            errand.do("drag", part, onto=target_of(onto))
            part = seek(errand, name, explores=False)
    raise Lost(f"{part} does not go to place {at + 1} of its list")


def _carrier(errand: Errand, part: Part, goal: str) -> Part | None:
    """Of the buttons between its list and the one with this title, the one that moves what is selected."""
    if part.kind not in ("option", "item", *TOGGLES) or len(places := places_of(errand, goal)) == 0:
        return None
    title, (entry, entries) = places[-1], _entries(part)
    is_ahead = title.index > part.index
    start, end = (entries[-1].end, title.index) if is_ahead else (title.end, entries[0].index)
    between = [each for each in errand.page.parts[start:end] if each.kind == "button" and not each.row]
    use: Use = "move on" if is_ahead else "move back"
    movers = [each for each in between if errand.serves(each, use)]
    return movers[0] if len(movers) == 1 and entry.parent and not entry.parent.holds(title) else None


def transfer(errand: Errand, part: Part, goal: str) -> None:
    if not (button := _carrier(errand, part, goal)):
        raise Absent
    side = part.shared_with(button).child_with(part)
    switch(errand, part, True)
    errand.do("click", errand.now(button))
    if not errand.await_that(
        lambda: part.name not in [p.name for p in errand.now(side).controls], PATIENCE_S
    ):
        raise Lost(f"{button} did not move {part}")
