"""`fill` and `type`: puts text into a field or an editor, and reads back what it then holds."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from rci_agent.browser.chrome.devtools import DocumentGone
from rci_agent.browser.chrome.input import SELECT_ALL
from rci_agent.browser.page.elements import Element
from rci_agent.browser.page.hand import LATE_ANSWER_S, Hand, LeftField, for_up_to, part_of
from rci_agent.browser.page.values import (
    Meant,
    amount,
    doubtful_mark,
    is_date,
    is_figure,
    same_lines,
    same_value,
)
from rci_agent.browser.page.view import describe
from rci_agent.errors import ActionError

# Native pickers take no typed text in a fixed order, so their value is set, in these forms.
PICKER_FORMS = {
    "date": "2031-02-03",
    "time": "14:05",
    "datetime-local": "2031-02-03T14:05",
    "month": "2031-02",
    "week": "2031-W05",
    "color": "#ff8800",
}
MOST_SLIDER_KEYS = 1000
_PLAIN_TYPES = ("text", "email", "password", "search", "tel", "url", "number")
_STILL_EDITED = "the cell is still being edited: press enter to keep it"
Facts = dict[str, Any]  # what `fieldAt` in js/fields.js says about a field


def _is_words(text: str) -> bool:
    """A mask wants a figure or a code key by key, and a field for tags may act on each comma."""
    return bool(re.search("[a-z]{3}", text)) and not re.search("[,;]", text) and not is_date(text)


class Filler:
    def __init__(self, hand: Hand) -> None:
        self._hand, self._page, self._input = hand, hand.page, hand.input
        self._keys = hand.input.type_over

    def fill(self, node: Element, facts: Facts, text: str) -> str:
        field = part_of(node, facts["id"], type=facts["type"])
        if facts["readonly"]:
            raise ActionError(f"{describe(node)} is read-only; a click on it may open a picker")
        # Chrome takes a line break for Enter.
        if facts["kind"] not in ("textarea", "editor") and re.search("[\r\n]", text):
            raise ActionError(f"{describe(node)} holds one line, and the text has a line break")
        if not text and facts["empty"] and not facts["boxes"]:
            return ""  # a click would only open its picker
        if self._fill_quickly(field, facts, text):
            return ""
        point = self._hand.aim(node if facts["hidden"] else field)
        if facts["type"] == "range":
            return self._set_range(field, text)
        if facts["type"] in PICKER_FORMS:
            return self._set(field, facts["type"], text)
        if facts["kind"] == "slider":
            return self._slide(field, text)
        if not facts["hidden"]:
            self._hand.click(point)
        if facts["dateParts"] and re.fullmatch(r"\d{4}-\d\d-\d\d", text):
            return self._fill_date_parts(field, facts["dateParts"], text)
        if pieces := self._pieces(field, facts["boxes"], text):
            return self._fill_boxes(field, pieces)
        if facts["kind"] == "input":
            return self._fill_line(field, facts, text)
        return self._fill_text(field, facts, text)

    def _fill_quickly(self, field: Element, facts: Facts, text: str) -> bool:
        """A mouse and keys that no script listens for only cost time. False if they are needed."""
        plain = facts["type"] in _PLAIN_TYPES or facts["kind"] == "textarea"
        if not plain or facts["boxes"] or set(facts["heard"]) - {"other"}:
            return False
        if facts["heard"] and (not text or is_date(text) or re.search("[,;]", text)):
            return False
        self._page.point(field)  # it must be within a person's reach all the same
        self._hand.leave_field(field)
        if not facts["heard"]:
            return bool(self._page.call(field.frame, "enterText", field.id, text) == text)
        if not self._page.call(field.frame, "selectValue", field.id):
            return False
        self._input.insert(text)
        held = self._held(field)
        if held == "" and not is_figure(text):  # the page may have used it, and must not get it twice
            raise self._refusal(field, text, held)
        if held == text:
            self._watch_leaving(
                field, facts, Meant(text, facts["decimalMark"], facts["decimalMark"], facts["hint"])
            )
        return held in (None, text)

    def fill_cell(self, cell: Element, text: str) -> str:
        """Enter is left to a step of its own, since it may save the value."""
        controls = [each for each in cell.walk() if each["act"] == "control"]
        if controls and cell.text.split() == [word for each in controls for word in each.text.split()]:
            raise ActionError(
                "that cell holds only a control, which `fill` might set off; click what you mean"
            )
        self._input.click(self._hand.aim(cell), times=2)
        for _ in for_up_to(LATE_ANSWER_S):
            if facts := self._hand.read(cell, "editorOfCell"):
                report = self.fill(part_of(cell, facts["id"]), facts, text)
                return f"{report}; {_STILL_EDITED}" if report else _STILL_EDITED
        raise ActionError(
            "a double click opened no field in that cell; it may be read-only, or open on enter"
        )

    def _select_all(self, field: Element) -> None:
        # Keys must not go to some other field: they may be a secret.
        if not self._page.call(field.frame, "focusOn", field.id):
            raise ActionError(f"{describe(field)} does not keep the focus")
        self._input.press(SELECT_ALL)

    def _words(self, text: str) -> None:
        """Each key costs a frame. One is enough for a script that waits for keys to look at the field."""
        self._input.insert(text[:-1])
        self._keys(text[-1])

    def _replace(self, field: Element, put: Callable[[str], None], text: str) -> str | None:
        """What the field then holds, or None if it has left the page."""
        self._select_all(field)
        put(text)
        return self._held(field)

    def _held(self, field: Element) -> str | None:
        held: str | None = self._hand.read(field, "stateOf")
        with suppress(DocumentGone):
            held = self._page.call(field.frame, "valueOfSuccessor") if held is None else held
        return held

    def _shows(self, field: Element, meant: str, held: str) -> str:
        private = field["type"] == "password" or self._page.is_secret(meant)
        return "something else" if private else self._hand.quoted(held)

    def _reformatted(self, field: Element, meant: str, held: str) -> str:
        return f"the page reformatted it as {self._shows(field, meant, held)}"

    def _refusal(self, field: Element, meant: str, held: str) -> ActionError:
        with suppress(DocumentGone):
            if not self._page.call(field.frame, "focusOn", field.id):
                return ActionError("the field was disabled or covered while it was being filled")
        return ActionError(f"the field did not take that text: it holds {self._shows(field, meant, held)}")

    # One line

    def _fill_line(self, field: Element, facts: Facts, text: str) -> str:
        held = self._replace(field, self._words if _is_words(text) else self._keys, text)
        if _is_words(text) and held and held != text:
            with suppress(DocumentGone):
                held = self._replace(field, self._keys, text)
        if held is None:
            return ""
        if text and not held and (report := self._as_tags(field, facts, text)):
            return report
        if facts["counts"] and text.isdigit() and amount(held) == int(text):
            return ""  # a month that was typed as "08" is 8
        meant = Meant(text, facts["decimalMark"], facts["decimalMark"], facts["hint"])
        if field["type"] == "password" and held != text:
            raise self._refusal(field, text, held)
        # A field that took less of other text may have used the rest, as one for tags does.
        if held != text and (is_figure(text) or len(held) > len(text)):
            meant, held = self._try_again(field, meant, held)
        if meant.agrees(held) and (is_date(text) or not text) and self._hand.read(field, "showsCalendar"):
            # A picker may take a typed date only at this key, and its calendar would cover the next field.
            self._input.press("tab")
            self._page.call(field.frame, "dropFocus")
            held = after if (after := self._hand.read(field, "stateOf")) is not None else held
        if not meant.agrees(held):
            raise self._refusal(field, text, held)
        self._watch_leaving(field, facts, meant)
        return "" if held.split() == text.split() else self._reformatted(field, text, held)

    def _try_again(self, field: Element, meant: Meant, held: str) -> tuple[Meant, str]:
        """Learn how a mask writes values, and type this one in other ways until it is right."""
        text, first = meant.text, held
        if is_date(text):
            self._replace(field, self._keys, "")  # a mask may show its form only while it is empty
            meant = replace(
                meant, hint=meant.hint + (self._hand.read(field, "fieldAt") or {}).get("hint", "")
            )
            held = self._replace(field, self._keys, text) or ""
        elif (mark := doubtful_mark(held)) and (mark == "." or not meant.agrees(held)):
            # Whether "1.250" is over a thousand shows in what the same field makes of a single 1.
            one = self._replace(field, self._keys, "1") or ""
            meant = replace(meant, field_mark=mark if mark in one else ".,".replace(mark, ""))
            held = self._replace(field, self._keys, text) or ""
        others = meant.other_spellings(first)
        for put, spellings in ((self._keys, others), (self._input.insert, [text, *others])):
            for spelling in spellings:
                if not meant.agrees(held):
                    if self._replace(field, self._keys, "") == held != "":
                        return meant, held  # it cannot be emptied, so each try would add to what it holds
                    held = self._replace(field, put, spelling) or ""
        return meant, held

    def _watch_leaving(self, field: Element, facts: Facts, meant: Meant) -> None:
        problem = partial(self._changed_on_leaving, field, facts, meant)
        if is_date(meant.text):
            self._hand.left_field = LeftField("date", problem)
        elif meant.text.strip():
            self._hand.left_field = LeftField("figure" if is_figure(meant.text) else "words", problem)

    def _changed_on_leaving(self, field: Element, facts: Facts, meant: Meant) -> str:
        """Words may be tidied or completed, but not lost."""
        with suppress(DocumentGone):
            held = self._page.call(field.frame, "valueLeftBehind")
            if held is None or any(replace(meant, field_mark=mark).agrees(held) for mark in ".,"):
                return ""
            if is_figure(meant.text) if held else not self._as_tags(field, facts, meant.text):
                typed, shows = (self._shows(field, meant.text, each) for each in (meant.text, held))
                return f"on losing the focus, the field that was filled with {typed} changed to {shows}"
        return ""

    def _as_tags(self, field: Element, facts: Facts, text: str) -> str:
        """For a field that is empty again: a report, if its text now stands beside it."""
        around = self._page.call(field.frame, "wordsBesideLast")
        pieces = [piece.strip().casefold() for piece in re.split("[,;]", text)]
        if (
            is_date(text)
            or around == facts["around"]
            or not all(each in around.casefold() for each in pieces)
        ):
            return ""
        return f"the page took the text out of the field, and shows {self._shows(field, text, around)} there"

    def _set(self, field: Element, kind: str, text: str) -> str:
        meant = self._page.call(field.frame, "setValue", field.id, text)
        if meant is None:
            raise ActionError(f"a {kind} field takes a value such as {PICKER_FORMS[kind]}")
        held = self._hand.read(field, "stateOf")
        if held not in (None, meant):
            raise self._refusal(field, text, held)
        return "" if held in (None, text) else self._reformatted(field, text, held)

    def _set_range(self, field: Element, text: str) -> str:
        """The last notch is a real key, since a page may keep a value only once a key or button comes up."""
        if (wanted := amount(text)) is None:
            raise ActionError("a slider takes a number")
        if key := self._page.call(field.frame, "setBeside", field.id, str(wanted)):
            self._hand.settle(field)
            self._input.press(key)
        if (held := self._hand.read(field, "stateOf")) is not None and amount(held) != wanted:
            self._page.call(field.frame, "setValue", field.id, str(wanted))
            held = self._hand.read(field, "stateOf")
        if held is not None and amount(held) != wanted:
            raise self._refusal(field, text, held)
        return ""

    def _slide(self, slider: Element, text: str) -> str:
        """With the arrow keys. The first press shows how far one goes."""
        if (wanted := amount(text)) is None:
            raise ActionError("a slider takes a number")
        self._page.call(slider.frame, "focusOn", slider.id)
        now, presses = amount(self._hand.read(slider, "stateOf") or ""), 1
        for _ in range(5):
            if now is None or now == wanted or not presses:
                break
            self._input.press("arrowright" if wanted > now else "arrowleft", min(presses, MOST_SLIDER_KEYS))
            before, now = now, amount(self._hand.read(slider, "stateOf") or "")
            moved = 0 if now is None else abs(now - before) / min(presses, MOST_SLIDER_KEYS)
            presses = round(abs(wanted - now) / moved) if moved and now is not None else 0
        if now != wanted:
            raise ActionError(
                f"the slider does not stop at {text}: it is at {self._hand.read(slider, 'stateOf')}"
            )
        return ""

    # One value in several boxes

    def _pieces(self, field: Element, boxes: list[Facts], text: str) -> dict[int, str]:
        """What goes into each box of a split code. Empty if the text is for this one field."""
        bare = re.sub(r"[\s-]", "", text)
        widths = [box["width"] or 1 for box in boxes]
        if not boxes or len(bare) != sum(widths):
            return {}
        if not boxes[0]["width"]:
            # Nothing says that these hold one character each, unless the focus moves on by itself.
            self._replace(field, self._keys, bare[0])
            if self._page.call(field.frame, "focusedId") != boxes[1]["id"]:
                return {}
        starts = [sum(widths[:index]) for index in range(len(boxes))]
        return {box["id"]: bare[at : at + n] for box, at, n in zip(boxes, starts, widths, strict=True)}

    def _fill_boxes(self, field: Element, pieces: dict[int, str]) -> str:
        meant, boxes = "".join(pieces.values()), [part_of(field, number) for number in pieces]
        for box in boxes if self._page.call(field.frame, "concealed", field.id) else ():
            self._page.call(box.frame, "conceal", box.id)
        for box in boxes:
            self._replace(box, self._keys, pieces[box.id])
        held = [self._hand.read(box, "stateOf") for box in boxes]
        if None in held:
            return ""
        if not any(held):
            raise ActionError("the page emptied the full boxes, so it may have refused the code")
        if "".join(held).casefold() != meant.casefold():
            raise self._refusal(field, meant, "".join(held))
        return ""

    def _fill_date_parts(self, field: Element, numbers: list[int], text: str) -> str:
        """`numbers` are those of the year, the month and the day."""
        parts = [part_of(field, number) for number in numbers]
        for part, digits in zip(parts, text.split("-"), strict=True):
            self._page.call(part.frame, "focusOn", part.id)
            self._keys(digits)
            self._hand.settle(part)
        held = "-".join(self._hand.read(part, "stateOf") or "" for part in parts)
        if re.findall(r"[1-9]\d*", held) != re.findall(r"[1-9]\d*", text):
            raise self._refusal(field, text, held)
        return ""

    # Several lines

    def _fill_text(self, field: Element, facts: Facts, text: str) -> str:
        """Enter is never pressed: it may indent the next line, or send a message."""
        if facts["drawn"] and text:
            self._spare_undrawn_lines(field, facts["drawn"], text)
        ways: list[Callable[[str], None]] = [self._keys, self._input.insert]
        if facts["kind"] == "editor" and text:
            ways = [
                partial(self._paste, field),
                partial(self._paste, field, as_html=True),
                self._input.insert,
            ]
        for put in ways if text else ways[:1]:
            held = self._replace(field, put, text)
            if text and held is not None and not held.strip() and (tags := self._as_tags(field, facts, text)):
                return tags
            if (
                held is not None
                and facts["kind"] == "editor"
                and (facts["hidden"] or not same_lines(text, held))
            ):
                held = self._copied(field, held)
            if held is None or same_lines(text, held) or not (text or held.strip()):
                return ""
        if facts["kind"] == "textarea" and "\n" not in text and same_value(text, held or ""):
            return self._reformatted(field, text, held or "")
        raise self._refusal(field, text, held or "")

    def _spare_undrawn_lines(self, field: Element, drawn: str, text: str) -> None:
        """A text that keeps the lines in sight and drops the others was made from the view by mistake."""
        held = self._copied(field, drawn).splitlines()
        new, shown = ({line.strip() for line in each.splitlines()} for each in (text, drawn))
        lines = {line.strip() for line in held if line.strip()}
        seen, unseen = lines & shown, lines - shown
        if 2 * len(seen & new) > len(seen) and 2 * len(unseen & new) < len(unseen):
            raise ActionError(
                f"nothing was changed: the editor holds {len(held)} lines, and this text would delete those "
                "that the view does not show. To change a part, `highlight` it and `type`; to add to it, "
                'press ctrl+end and `type`; to replace everything, first fill it with ""'
            )

    def _paste(self, field: Element, text: str, *, as_html: bool = False) -> None:
        """A rich-text editor may drop blank lines and indentation from plain text, but not from HTML."""
        if not self._page.call(field.frame, "paste", text, as_html):
            self._input.insert(text) if "\n" in text or re.search(r"[(\[{'\"`]", text) else self._keys(text)

    def _copied(self, field: Element, shown: str) -> str:
        """A code editor draws only the lines in view, but gives them all to a copy."""
        self._select_all(field)
        whole = self._page.call(field.frame, "copy")
        self._input.press("arrowright")
        return shown if whole is None else str(whole)

    def type_into_editor(self, focus: Element | None, text: str) -> str | None:
        """`type` where the page may indent or complete what is typed. None in any other place."""
        frame, body = focus.frame if focus else (), text.rstrip("\n")
        before = self._page.call(frame, "aroundCaret") if body else None
        if before is None:
            return None
        if re.search(r"[\n(\[{<'\"`]" if before["code"] else r"\n[ \t]|^[ \t].*\n", body):
            if not self._page.call(frame, "paste", body, False):
                self._input.insert(body)
        else:
            self._input.type(body, line_breaks_as_enter=True)
        self._hand.settle(focus)
        report = ""
        with suppress(DocumentGone):
            after = self._page.call(frame, "aroundCaret")
            if after and after["text"].strip() and after["text"] != before["text"]:
                report = self._typed_report(body, before, after["text"])
        self._input.type(text[len(body) :], line_breaks_as_enter=True)
        return report

    def _typed_report(self, typed: str, before: Facts, held: str) -> str:
        last_line = typed.rpartition("\n")[2]
        if before["code"]:
            # Only the lines in view can be read without moving the caret, and they may be wrapped.
            right = "\t" in last_line or ("\n" * ("\n" in typed) + last_line[:30]).rstrip() in f"\n{held}"
        else:
            grown = len(held) - len(before["text"]) + before["selected"]
            right = (typed.rstrip() in held and grown <= len(typed)) or held == last_line
        if right:
            return ""
        shows = "something else" if self._page.is_secret(typed) else self._hand.quoted(held)
        if before["rich"] and " ".join(re.findall(r"\w+|\n", typed)) in " ".join(re.findall(r"\w+|\n", held)):
            return f"the page reformatted it as {shows}"
        raise ActionError(f"the editor changed what was typed, and holds {shows}; `fill` puts in exact text")
