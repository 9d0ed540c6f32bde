"""One value that several controls hold: a date or a time in parts, and a range with two ends."""

from calendar import month_name
from contextlib import suppress
from dataclasses import replace

from rci_agent.agent.stepwise.aliases import VALUED
from rci_agent.agent.stepwise.amounts import day_in, ends_in, number_in, time_in, unit_in
from rci_agent.agent.stepwise.calendars import calendar_on, pick_day, settle_picker
from rci_agent.agent.stepwise.entering import enter
from rci_agent.agent.stepwise.errand import PATIENCE_S, Absent, Errand, Lost
from rci_agent.agent.stepwise.finding import Sought, candidates
from rci_agent.agent.stepwise.scopes import parts_within, places_of
from rci_agent.models.stepwise.picker import Use
from rci_agent.models.stepwise.spelling import stems_of, words_of
from rci_agent.runtime.outline import Part

Slot = dict[str, Part]  # the controls of one value, by their units of time. A lone control has the unit "".
ENDS: tuple[Use, Use] = ("low end", "high end")


def set_composite(errand: Errand, label: Sought, value: str) -> None:
    """Raises `Absent` unless the label leads to several controls that the value fills."""
    if ends := ends_in(value):
        with suppress(Absent):
            return _set_range(errand, label, ends)
    is_for_a_part = any(map(unit_in, words_of(label.phrase))) and not (day_in(value) or time_in(value))
    slots = _slots(errand, label) if any(map(str.isdigit, value)) and not is_for_a_part else []
    lone = slots[0].get("") if len(slots) == 1 else None
    if time_in(value) and lone and lone.has("readonly") and candidates(errand, label):
        slots = _opened_by(errand, lone)
    elif any(f.is_spelt_as(label.phrase) and f.alias.source == "name" for f in candidates(errand, label)):
        raise Absent  # one control has the name to itself
    if len(slots) != 1 or "" in slots[0]:
        raise Absent
    return _fill(errand, slots[0], value)


def _set_range(errand: Errand, label: Sought, ends: tuple[str, str]) -> None:
    name, _, noun = label.phrase.rpartition(" ")
    slots = _slots(errand, label)
    if not slots and errand.picker.serves(noun, "area"):
        slots = _slots(errand, replace(label, phrase=name))
    lone = slots[0].get("") if len(slots) == 1 and candidates(errand, label) else None
    if _is_a_range(errand, slots):
        turns = list(zip(slots, ends, strict=True))
        for slot, words in turns[:: -1 if "" in slots[1] and is_past(ends[0], slots[1][""].value) else 1]:
            _fill(errand, slot, words)
    elif lone and all(day_in(end, year=2000) for end in ends):
        _pick_days(errand, lone, ends)
    else:
        raise Absent


def is_past(value: str, other: str) -> bool:
    """A range's low end cannot pass its high one, so that may have to make way first."""
    days, numbers = (day_in(value), day_in(other)), (number_in(value), number_in(other))
    if days[0] and days[1]:
        return days[0] > days[1]
    return all(numbers) and float(numbers[0]) > float(numbers[1])


def _pick_days(errand: Errand, field: Part, ends: tuple[str, str]) -> None:
    errand.do("click", field)
    if not errand.await_that(lambda: calendar_on(errand), PATIENCE_S):
        raise Absent
    for end in ends:
        pick_day(errand, end)
    settle_picker(errand, field)


def _opened_by(errand: Errand, field: Part) -> list[Slot]:
    steps = errand.steps
    errand.do("click", field)
    return _in_slots([part for part in errand.since(steps) if part.kind in VALUED])


def set_end(errand: Errand, label: Sought, value: str) -> None:
    """For "the upper handle of Budget" and for "minimum price", where the page names only the pair."""
    if any(fit.explains(label.phrase) and fit.alias.source != "kind" for fit in candidates(errand, label)):
        raise Absent
    first, _, rest = label.phrase.partition(" ")
    most, _, last = label.phrase.rpartition(" ")
    for end, name in ((label.phrase, ""), (first, rest), (last, most)):
        if name and errand.picker.serves(name, "rename"):  # a first name is no end
            continue
        if len(meant := [at for at, use in enumerate(ENDS) if errand.picker.serves(end, use)]) != 1:
            continue
        is_unnamed = not name or errand.picker.serves(name, "area")
        names = label.scopes if is_unnamed else (name, *label.scopes)
        if names:
            slots = _slots(errand, Sought(names[0], "value", names[1:]))
        else:
            slots = [{"": part} for part in errand.within_reach("slider")]
        if _is_a_range(errand, slots):
            return _fill(errand, slots[meant[0]], value)
    raise Absent


def _is_a_range(errand: Errand, slots: list[Slot]) -> bool:
    """Home phone and Work phone are no range, whatever the dash in 555-0100."""
    lone = [slot[""] for slot in slots if "" in slot]
    if len(slots) != 2 or all(_is_an_end(errand, part) for part in lone):
        return len(slots) == 2
    between = errand.page.parts[lone[0].end : lone[-1].index]
    is_one_track = not any(part.kind == "text" and part.text[0].isalpha() for part in between)
    return is_one_track and [part.kind for part in lone] == ["slider", "slider"]


def _slots(errand: Errand, label: Sought) -> list[Slot]:
    parts = [fit.part for fit in candidates(errand, label) if fit.part.kind in VALUED]
    parts = [part for part in parts if unit_in(part.name)] or parts
    if len(parts) == 1 and (
        unit_in(parts[0].name) or parts[0].kind == "slider" or _is_an_end(errand, parts[0])
    ):
        parts = next((some for box in parts[0].lineage() if len(some := _valued(box)) > 1), parts)
    elif not parts and places_of(errand, label.phrase):
        parts = parts_within(errand, (label.phrase, *label.scopes), errand.within_reach(*VALUED))
        parts = [part for part in parts if not _is_of_another_date(errand, part, label.phrase)]
    return _in_slots([part for part in parts if part.kind == "slider"] or parts)


def _is_of_another_date(errand: Errand, part: Part, label: str) -> bool:
    """ "Year, Offer expires" may well stand under the heading Send date."""
    whose = part.name.partition(", ")[2] if unit_in(part.name) else ""
    is_foreign = whose and not set(stems_of(whose)) & set(stems_of(label))
    return bool(is_foreign) and not any(errand.picker.serves(w, end) for w in words_of(whose) for end in ENDS)


def _is_an_end(errand: Errand, part: Part) -> bool:
    words = words_of(part.name)
    return any(errand.picker.serves(word, end) for word in (*words[:1], *words[-1:]) for end in ENDS)


def _in_slots(parts: list[Part]) -> list[Slot]:
    slots: list[Slot] = []
    for part in parts:
        unit = unit_in(part.name) or unit_in(part.hint)
        if not unit or not slots or slots[-1].keys() & {unit, ""}:
            slots.append({})
        slots[-1][unit] = part
    return [slot if len(slot) > 1 else {"": next(iter(slot.values()))} for slot in slots]


def _valued(box: Part) -> list[Part]:
    return [part for part in box.controls if part.kind in VALUED]


def _fill(errand: Errand, slot: Slot, value: str) -> None:
    if "" in slot:
        return enter(errand, errand.now(slot[""]), value)
    pieces = _pieces(value, slot)
    if len(pieces) < 2 or pieces.keys() - slot.keys():
        raise Lost(f'"{value}" does not fit the boxes for {", ".join(slot)}')
    for unit, words in pieces.items():
        part = errand.now(slot[unit])
        if unit != "half" or part.kind != "field":
            enter(errand, part, words)
        elif words not in (part.text, part.value):  # it takes no text, and has only two values
            errand.do("click", part)
            errand.do("press", key="arrowup")
    return None


def _pieces(value: str, slot: Slot) -> dict[str, str]:
    """The day comes last, since a field may hold it to the length of the month that it then shows."""
    if clock := time_in(value):
        hour = int(clock[:2])
        if "half" not in slot:
            return {"hour": clock[:2], "minute": clock[3:]}
        return {"hour": str(hour % 12 or 12), "minute": clock[3:], "half": "PM" if hour > 11 else "AM"}
    year = None
    with suppress(KeyError, ValueError):
        year = int(slot["year"].value or slot["year"].text)
    if not (day := day_in(value, day_first=next(iter(slot)) == "day", year=year)):
        return {}
    month = slot.get("month")
    is_in_words = month and month.kind != "field" and not any(map(str.isdigit, "".join(month.options)))
    return {
        "year": str(day.year),
        "month": month_name[day.month] if is_in_words else str(day.month),
        "day": str(day.day),
    }
