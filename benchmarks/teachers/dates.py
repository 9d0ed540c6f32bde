"""Date pickers and a day's calendar."""

import calendar
import re

from teachers.lesson import Lesson, Move, Part, read, teaches
from teachers.page import Element, Page, first
from teachers.parts import Finder, click, clicking, fill, nth_field, pressing, submit, until

MONTHS = list(calendar.month_name)
_HEADING = rf"\b({'|'.join(MONTHS[1:])}) \d{{4}}\b"


def months_shown(page: Page) -> dict[int, int]:
    """Each month of the open picker, and the line where it starts."""
    found = ((re.search(_HEADING, page.words(at)), at) for at in range(len(page.lines)))
    return {MONTHS.index(heading[1]): at for heading, at in reversed(list(found)) if heading}


def pick_date(what: str, find: Finder, month: int, day: int) -> Part:
    def move(page: Page) -> Move | None:
        # A picker may hide the form while it is open.
        shown = months_shown(page)
        field = find(next(seen for seen in reversed(page.so_far) if seen.fields))
        if page.named("Done") and page.done[-1:] == [f'click "{day}"']:
            return clicking(page, page.one("Done"))
        if [int(number) for number in re.findall(r"\d+", field["value"])[:2]] == [month, day]:
            return None
        if not shown:
            return Move(f"{what} is ref {field.ref}, closed", f"click {field.ref}")
        if month in shown:
            days = (each for each in page.named(str(day)) if each.line > shown[month])
            link = first(days)
            return clicking(page, link, f"{MONTHS[month]} is month {month}; {day} is ref {link.ref}")
        now = min(shown)
        if "focused" not in field:
            return clicking(
                page, page.one("Prev" if month < now else "Next"), f"{MONTHS[now]} is month {now}"
            )
        turn = pressing(now, month, "pageup", "pagedown")
        return Move(f"{MONTHS[now]}: {turn.here}", turn.do)

    return Part(f"Pick month {month}, day {day} in {what}", move)


@teaches("choose-date", "choose-date-easy", "choose-date-medium", "choose-date-nodelay")
def choose_date(goal: str, page: Page) -> Lesson:
    month, day = map(int, read(r"(\d+)/(\d+)/", goal))
    return [pick_date("the date", nth_field(0), month, day), submit(page)]


def _is_free(slot: Element, events: list[Element]) -> bool:
    _, top, _, height = slot.numbers("box")
    spans = (event.numbers("box")[1::2] for event in events)
    return not any(start < top + height / 2 < start + length for start, length in spans)


@teaches("daily-calendar")
def add_event(goal: str, page: Page) -> Lesson:
    amount, unit, name, hour, half = read(r'a ([\d.]+) (\w+) event named "(.+)", between (\d+)([AP]M)', goal)
    length = round(float(amount) / 30 if unit == "mins" else float(amount) * 2)
    opening = 2 * (int(hour) % 12 + 12 * (half == "PM"))

    def mark(page: Page) -> Move:
        slots = page.named("half hour")[opening : opening + 8]
        events = [each for each in page.elements if each.text and "box" in each]
        free = [slot for slot in slots if _is_free(slot, events)]
        runs = (slots[at : at + length] for at in range(len(slots) - length + 1))
        run = first((run for run in runs if all(slot in free for slot in run)), "a free time")
        here = f"free from {hour}{half.lower()}: {' '.join(slot.ref for slot in free)}; {length} needed"
        return Move(here, f"drag {run[0].ref} at 50,8 {run[-1].ref} at 50,14")

    return [
        until(lambda page: page.fields, Part(f"Drag over {amount} free {unit} from {hour}{half}", mark)),
        fill(name, "Event name"),
        click("Create"),
    ]
