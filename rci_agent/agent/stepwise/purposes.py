"""Controls that are known by what they are for, since the goal does not name them."""

from rci_agent.agent.stepwise.aliases import TOGGLES, VALUED, cells_of
from rci_agent.agent.stepwise.errand import Absent, Errand
from rci_agent.agent.stepwise.scopes import is_another_entry, places_of, record_of
from rci_agent.models.stepwise.picker import Use
from rci_agent.models.stepwise.spelling import words_not_in, words_of
from rci_agent.runtime.outline import Part

MOST_BESIDE_A_CROSS = 3


def serving(errand: Errand, parts: list[Part], *uses: Use) -> list[Part]:
    """The usable buttons among these that have one of the uses, those with the first use first."""
    buttons = [p for p in parts if p.kind in ("button", "link", "item") and not p.has("covered", "disabled")]
    return list(dict.fromkeys(part for use in uses for part in buttons if errand.serves(part, use)))


def has_the_verb(errand: Errand, button: Part, verb: str) -> bool:
    """As Update settings has "save", whatever else it says."""
    its, serves = button.name.partition(" ")[0], errand.picker.serves
    return any(serves(its, use) and serves(verb, use) for use in ("keep", "remove")) or not words_not_in(
        verb, its
    )


def edit_button(errand: Errand, record: Part) -> Part | None:
    """The one control of the record that opens its form."""
    pressed = (p for p in record.controls if p.kind in ("button", "link", "item") and not p.has("covered"))
    edits = [part for part in pressed if errand.picker.serves(part.name.partition(" ")[0], "edit")]
    return edits[0] if len(edits) == 1 else None


def new_button(errand: Errand) -> Part | None:
    """As New job is for "I need a new job". The goal has its whole name, though no step does."""
    goal, spans = (
        f" {' '.join(words_of(t))} " for t in (errand.operator.goal, " | ".join(errand.placeholders))
    )
    for button in errand.within_reach("button") if errand.may_send and not errand.used else ():
        name = words_of(button.name)
        is_said = len(name) > 1 and f" {' '.join(name)} " in goal and f" {' '.join(name)} " not in spans
        if (
            is_said
            and errand.picker.serves(name[0], "add")
            and not any(b.tag == "form" for b in button.lineage())
        ):
            return button
    return None


def neighbours(part: Part) -> list[Part]:
    """The controls of the smallest box that it shares with another."""
    return next((box for box in part.lineage() if len(box.controls) > part.is_control), part).controls


def steppers(errand: Errand, field: Part) -> list[Part]:
    """The buttons that raise and lower its number, if it has them."""
    buttons = [part for part in neighbours(field) if part.kind in ("button", "link", "item")]
    if any(part.kind in VALUED and part is not field for part in neighbours(field)):
        return []  # they may be the other one's
    up, down = (serving(errand, buttons, use) for use in ("increase", "decrease"))
    if len(buttons) == 2 and not (up and down):  # the names of icons may only hint at it
        for use, some in (("up", up), ("down", down)):
            some += [part for part in buttons if use in words_of(part.name)]
    return [up[0], down[0]] if up and down and len(buttons) < 4 else []


def next_page(errand: Errand) -> Part | None:
    """A pager's button, which says so or lies among numbers. A wizard's Next is no such thing."""
    for part in serving(errand, errand.page.root.controls, "next page"):
        box = part.cluster
        if "page" in " ".join([*part.names, box.text]).lower() or any(p.text.isdigit() for p in box.controls):
            return part
    return next((part for part in errand.within_reach("button", "link") if _follows_this_page(part)), None)


def _follows_this_page(number: Part) -> bool:
    """A pager may have only numbers, with the present one marked or left as plain text."""
    if not number.text.isdecimal() or number.row:
        return False
    box = next((box for box in number.lineage() if box.text != number.text), number)
    for text in [part for part in box.walk() if part.kind == "text" and part.index < number.index][-1:]:
        owner = next((outer for outer in text.lineage() if outer.is_control), None)
        return text.text == str(int(number.text) - 1) and (not owner or owner.has("selected"))
    return False


def first_page(errand: Errand) -> Part | None:
    """A pager's number 1, unless that is the page that is shown."""
    for part in errand.within_reach("button", "link", "item"):
        if part.text == "1" and not part.has("selected", "disabled") and not part.row:
            beside = part.cluster.controls
            if any(each.text.isdigit() and each.has("selected") for each in beside):
                return part
    return None


def main_button(errand: Errand, controls: list[Part]) -> Part | None:
    """The one among these that goes ahead, if there is no doubt which."""
    buttons = [part for part in controls if part.kind in ("button", "item") and part.names]
    buttons = [part for part in buttons if not part.has("covered", "popup", "collapsed", "expanded")]
    buttons = [part for part in buttons if not errand.serves(part, "close", "cancel")]
    finishing = [part for part in buttons if _finishes(errand, part)]
    named = [p for p in finishing if " " in p.name and not words_not_in(p.name, errand.operator.goal)]
    general = serving(errand, buttons, "submit", "confirm")
    for some in (
        buttons,
        named,
        [part for part in general if not _is_for_something_else(errand, part, finishing)],
        finishing,
        [part for part in finishing if part.type == "submit"],
        [part for part in finishing if part.is_coloured],
    ):
        if len({part.name for part in some}) == 1:
            return some[0]
    return None


def _finishes(errand: Errand, button: Part) -> bool:
    """By its whole name, or by its verb if the goal has the rest, as in "Send invitations"."""
    verb = "".join(words_of(button.name)[:1])
    is_asked_for = errand.picker.serves(verb, "finish") and not words_not_in(
        button.name, errand.operator.goal
    )
    return is_asked_for or errand.serves(button, "submit", "confirm", "finish")


def _is_for_something_else(errand: Errand, button: Part, finishing: list[Part]) -> bool:
    """Beside other such buttons, "Submit scorecard" does not send the invitations."""
    unsaid = words_not_in(" ".join(words_of(button.name)[1:]), errand.operator.goal)
    return bool(unsaid) and len(finishing) > 1 and not errand.serves(button, "confirm")


def form_button(errand: Errand, field: Part) -> Part | None:
    """What sends the form that this is in."""
    for box in field.lineage():
        buttons = [p for p in box.controls if p.kind in ("button", "item") and not p.has("covered")]
        # A table may lay a form out, but a button that every row has belongs to its row.
        buttons = [p for p in buttons if not p.row or sum(each.name == p.name for each in buttons) == 1]
        if box.kind == "dialog":
            return main_button(errand, box.controls)
        sending = [part for part in buttons if _finishes(errand, part)]
        if box.tag == "form":  # no button beyond it can send it, unless it has none of its own
            sending = sending or [part for part in buttons if has_the_verb(errand, part, "save")]
            sending = sending or [p for p in buttons if p.type == "submit" and not errand.serves(p, "remove")]
        if sending:
            return main_button(errand, [part for part in sending if part.index > field.index] or sending)
    return None


def dismiss(errand: Errand, dialog: Part | None) -> None:
    """Closes a dialog, or else whatever Escape closes."""
    buttons = dialog.controls if dialog else []
    is_an_alert = dialog and dialog.type == "alert"  # the browser's, which has only OK
    if closing := buttons if is_an_alert else serving(errand, buttons, "close", "cancel"):
        errand.do("click", closing[0])
    else:
        errand.do("press", key="escape")


def cross_of(errand: Errand, words: Part, *, deletes: bool = False) -> Part | None:
    """What takes away the tag, chip or banner that has these words.

    Only a step that `deletes` may press a table's button, or one that says in words what it does.
    """
    box = next((box for box in words.lineage() if _others_in(box, words)), words)
    own, record = box.child_with(words), record_of(words)
    if record and not record.holds(box):
        return None
    others = [part for part in _others_in(box, words) if not is_another_entry(own, box.child_with(part))]
    if len(others) > MOST_BESIDE_A_CROSS or len({part.name for part in others}) < len(others):
        return None
    is_a_chip = len(others) == 1 and box.tag != "li" and not box.row

    def closes_it(part: Part) -> bool:
        """Its name may go on to say what, as in "Close Draft"."""
        verb = " ".join(words_not_in(part.name, words.text))
        return errand.picker.serves(verb, "close") if part.names else is_a_chip and part.kind not in TOGGLES

    crosses = serving(errand, others, "close", "remove", "cancel") + list(filter(closes_it, others))
    harmless = [
        p for p in crosses if not _is_in_a_table(p) and (len(p.text) < 2 or not errand.serves(p, "remove"))
    ]
    return next(iter(crosses if deletes else harmless), None)


def _is_in_a_table(part: Part) -> bool:
    """A group of tags may call each of them a row."""
    return bool(part.row and len(cells_of(part.row)) != 1)


def _others_in(box: Part, words: Part) -> list[Part]:
    return [part for part in box.controls if not part.holds(words) and part.kind not in VALUED]


def remove(errand: Errand, name: str, *, deletes: bool = False) -> None:
    places = [place for place in places_of(errand, name) if not place.has("covered")]
    crosses = {cross for place in places if (cross := cross_of(errand, place, deletes=deletes))}
    if len(crosses) != 1:
        raise Absent(f'nothing on the page removes "{name}"')
    errand.do("click", crosses.pop())
