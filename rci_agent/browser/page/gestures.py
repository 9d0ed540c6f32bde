"""Carries out instructions on a page's elements, and checks that the page took them."""

import re
from collections.abc import Callable

from rci_agent.browser.chrome.input import Input
from rci_agent.browser.page.choosing import Chooser
from rci_agent.browser.page.elements import Element
from rci_agent.browser.page.filling import Filler
from rci_agent.browser.page.hand import LATE_ANSWER_S, Hand, for_up_to
from rci_agent.browser.page.reading import Page
from rci_agent.browser.page.tags import tag_of
from rci_agent.browser.page.view import describe
from rci_agent.errors import ActionError
from rci_agent.instructions.parser import Instruction
from rci_agent.runtime.secrets import Secrets

DRAG_MOVES = 8
DRAW_MOVES = 2
_TOGGLES = ("checkbox", "radio", "switch")


class Gestures:
    def __init__(self, page: Page, keys_and_mouse: Input, secrets: Callable[[], Secrets] = Secrets) -> None:
        self._page, self.input = page, keys_and_mouse
        self.hand = Hand(page, keys_and_mouse, secrets)
        self.settle = self.hand.settle
        self._filler, self._chooser = Filler(self.hand), Chooser(self.hand)

    def perform(self, step: Instruction, node: Element, onto: Element | None) -> str:
        text = step.text or ""
        if not step.facts.passive:
            for each in (node, *node.ancestors()):
                if each["disabled"] and (each is node or each["t"] in ("button", "select")):
                    raise ActionError(f"{describe(each)} is disabled")
        match step.facts.same_as or step.verb:
            case "click":
                return self._click(node, step)
            case "doubleclick":
                # A second click would send the form twice, or cancel the first while it is held.
                times = 1 if self._page.call(node.frame, "submitsForm", node.id) else 2
                self.input.click(self.hand.aim(node, step.at), times=times)
            case "rightclick":
                self.input.click(self.hand.aim(node, step.at), button="right")
            case "hover":
                self.input.move(self._page.point(node, step.at))
            case "fill":
                return self._fill(node, text)
            case "select":
                return self._select(node, text)
            case "highlight":
                self._page.call(node.frame, "selectText", node.id, self.hand.secrets().restore(text))
                return "the text is selected"
            case "drag":
                self._drag(step, node, onto)
            case "draw":
                self._draw(step, node)
        self.settle(node)
        return self._slider_position(node)

    def use_keys(self, step: Instruction, focus: Element | None) -> str:
        """`press` and `type`."""
        check, self.hand.left_field = self.hand.left_field, None
        if step.key:
            self.input.press(step.key, step.number or 1)
            self.settle(focus)
            closes = check and (step.key.startswith("esc") or (step.key == "enter" and check.holds == "date"))
            if check and (closes or step.key.endswith("tab")) and (problem := check.problem()):
                raise ActionError(problem)
            self.hand.left_field = check if closes else None  # a picker may have kept the focus
            return ""
        if focus and focus["readonly"]:
            raise ActionError("the field with the focus is read-only")
        report = self._filler.type_into_editor(focus, step.text or "")
        if report is None:
            first, *rest = re.split("(?=\n)", step.text or "")
            self.input.type(first, line_breaks_as_enter=True)
            for line in rest:
                self.settle(focus)  # or Enter may come before the page has taken the keys before it
                self.input.type(line, line_breaks_as_enter=True)
        self.settle(focus)
        if step.text and report is None and not (focus and focus["act"] == "field"):
            before, after = (
                (s.document, [line.text for line in s.lines])
                for s in (self._page.snapshot, self._page.read())
            )
            if before == after:
                raise ActionError("no field has the focus, and the keys changed nothing: use `fill`")
        return report or ""

    def _click(self, node: Element, step: Instruction) -> str:
        if node["t"] == "option":
            return self._chooser.choose(node)
        if node["act"] == "file":
            raise ActionError("that is a file field: use `upload`")
        point = self.hand.aim(node, step.at)
        if node["t"] == "select":
            # The browser's own drop-down is outside the page, and would swallow the next click.
            self._page.call(node.frame, "focusOn", node.id)
            return "it is a list: choose from it with `select`"
        # A suggestion, a search's result or a calendar's day is meant to change the field.
        left, moves_on = self.hand.left_field, tag_of(node) in ("button", "input", "textarea")
        if node["role"] in ("option", "gridcell") or (left and left.holds == "words" and not moves_on):
            self.hand.left_field = None
        toggles = node["type"] in _TOGGLES or node["role"] in _TOGGLES
        before = self._page.call(node.frame, "toggleState", node.id) if toggles else None
        self.hand.click(point)
        self.settle(node)
        # The state counts open dialogs too, since one may be asking whether to go ahead.
        must_change = before and not (before["radio"] and before["on"] == "true")
        if must_change and all(
            self.hand.read(node, "toggleState") == before for _ in for_up_to(LATE_ANSWER_S)
        ):
            raise ActionError(f"the page kept {describe(node)} as it was")
        return self._slider_position(node)

    def _slider_position(self, node: Element) -> str:
        position = node["role"] == "slider" and self.hand.read(node, "stateOf")
        return f"the slider is at {position}" if position else ""

    def _fill(self, node: Element, text: str) -> str:
        if node["t"] != "select" and (facts := self._page.call(node.frame, "fieldAt", node.id)):
            return self._filler.fill(node, facts, text)
        if node["act"] == "list" or node["role"] in ("combobox", "listbox", "radiogroup"):
            return self._chooser.select(node, text)
        if cell := next((each for each in (node, *node.ancestors()) if each["role"] == "gridcell"), None):
            return self._filler.fill_cell(cell, text)
        raise ActionError(
            f"{describe(node)} is not a plain field; in an editor, click it, press ctrl+a and type"
        )

    def _select(self, node: Element, text: str) -> str:
        # The suggestions of a <datalist> are drawn by the browser, outside the page.
        if node["t"] == "input" and self._page.call(node.frame, "hasDatalist", node.id):
            return self._fill(node, text)
        return self._chooser.select(node, text)

    def _drag(self, step: Instruction, node: Element, onto: Element | None) -> None:
        x, y = self.hand.aim(node, step.at)
        dx, dy = step.by or (0, 0)
        with self.input.holding((x, y)) as glide:
            # Found with the button down, because reaching it may scroll the page.
            end = self._page.point(onto, step.onto_at, must_reach=False) if onto else (x + dx, y + dy)
            if onto and not step.onto_at:
                # A sortable list gives way only once the pointer is past an item's middle.
                end = (end[0] + max(-3, min(3, end[0] - x)), end[1] + max(-3, min(3, end[1] - y)))
            glide(end, DRAG_MOVES)
            glide(end, 1)  # a drop target must first see the pointer over it
            for _ in range(2 if onto else 0):
                self.settle(node)  # a sortable list ignores the pointer while its rows are sliding
                glide(end, 1)

    def _draw(self, step: Instruction, node: Element) -> None:
        first, *rest = step.path or ()
        x, y = self.hand.aim(node, first)
        with self.input.holding((x, y)) as glide:
            for next_x, next_y in rest:
                glide((x + next_x - first[0], y + next_y - first[1]), DRAW_MOVES)
