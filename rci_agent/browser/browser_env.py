"""What MiniWoB++ and live pages share: one view, one set of gestures, one way to name a target."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from html import escape

from selenium.common import (
    NoAlertPresentException,
    NoSuchWindowException,
    TimeoutException,
    UnexpectedAlertPresentException,
)

from rci_agent.browser.chrome.devtools import DocumentGone
from rci_agent.browser.chrome.input import Input, chord
from rci_agent.browser.chrome.launch import DRIVER_ERRORS, Browser, first_line
from rci_agent.browser.page.elements import Element
from rci_agent.browser.page.gestures import Gestures
from rci_agent.browser.page.locating import Locator, role_of
from rci_agent.browser.page.marking import marked
from rci_agent.browser.page.names import NotFound, own_names
from rci_agent.browser.page.outlining import dialog_outline, outline_of
from rci_agent.browser.page.paging import Pager
from rci_agent.browser.page.reading import Page
from rci_agent.browser.page.scrolling import scroll
from rci_agent.browser.page.tags import LONGEST_NAME
from rci_agent.browser.page.view import MOST_OPTIONS, describe, plain_text
from rci_agent.browser.page.wording import Wording
from rci_agent.errors import ActionError, Fault, TargetGone
from rci_agent.instructions.arguments import Point, Target, quote
from rci_agent.instructions.grammar import Control
from rci_agent.instructions.parser import Instruction
from rci_agent.instructions.surroundings import fits_message
from rci_agent.instructions.verbs import verbs_of
from rci_agent.runtime.environment import VIEW_LIMIT, Action, Environment
from rci_agent.runtime.outline import Outline

WAIT_MS = 2000
FIELD_WAIT_S = 1.0
LONGEST_DIALOG = 2000


class BrowserEnv(Environment):
    place = "browser"
    verbs = verbs_of("browser")
    leave_out = ""  # a CSS selector for what is not part of the task
    target_wait_s = 4.0
    picture_scale = 1  # pixels of a model's picture for each of the page's

    def __init__(self, browser: Browser) -> None:
        self.browser, self.driver = browser, browser.driver
        self.page = Page(browser.devtools, lambda: self.tab, lambda: self.secrets, self.leave_out)
        self.gestures = Gestures(self.page, Input(browser, lambda: self.tab), lambda: self.secrets)
        self.wording = Wording(self.gestures.hand, browser.devtools)
        self.pager = Pager(self.page)
        self.locator = Locator(self.page, lambda: self.secrets)
        self._document = ""
        self._just_read = False
        self._only_if_changed = False

    @contextmanager
    def driving(self) -> Iterator[None]:
        """A dead browser is a fault, not the agent's failure."""
        try:
            yield
        except DRIVER_ERRORS as error:
            raise Fault(f"the browser broke: {first_line(error)}") from error

    @property
    def tab(self) -> str:
        return self.browser.tab

    @property
    def dialog(self) -> dict[str, str] | None:
        return self.browser.devtools.dialogs.get(self.tab)

    def clear_tab(self) -> None:
        """Undo what an earlier episode in this browser may have left."""
        if self.dialog:
            self._answer_dialog(Instruction("dialog dismiss"))
        with suppress(UnexpectedAlertPresentException):
            self.gestures.input.move((-1, -1))  # or it would hover over something on the next page

    def refresh(self) -> None:
        self._only_if_changed = True
        try:
            with self.driving():
                self.read_page()
        finally:
            self._only_if_changed = False

    def read_page(self) -> None:
        if self.dialog:
            return
        self.page.budget = max(self.view_limit, VIEW_LIMIT)
        try:
            if self._only_if_changed and self.page.is_unchanged():
                return
            snapshot = self.page.read()
        except UnexpectedAlertPresentException:
            return
        if snapshot.document != self._document:
            self._document, self.pager = snapshot.document, Pager(self.page)

    def heading(self) -> str:
        """Lines that go before the page."""
        return ""

    def observe(self) -> str:
        with self.driving():
            if not self._just_read:
                self.read_page()
            self._just_read = False
            if dialog := self.dialog:
                message = escape(self.redact(dialog["message"])[:LONGEST_DIALOG], quote=False)
                return f"<dialog type={dialog['type']}>{message}</dialog>\n[dialog accept, or dialog dismiss]"
            heading = self.heading()
            return heading + self.pager.text(self.view_limit - len(heading))

    def controls(self) -> list[Control]:
        nodes = [] if self.dialog else [node for line in self.pager.shown for node in line.controls]
        return [self._control(node) for node in nodes]

    def outline(self) -> Outline:
        with self.driving(), suppress(UnexpectedAlertPresentException, DocumentGone):
            if not self.dialog:
                return outline_of(self.page.whole())
        if dialog := self.dialog:
            return dialog_outline(dialog["type"], self.redact(dialog["message"])[:LONGEST_DIALOG])
        return outline_of(self.page.snapshot)

    def _control(self, node: Element) -> Control:
        name = self.page.snapshot.names.unique(node)
        if node["act"] == "list":
            return Control(
                node["ref"], name, "list", tuple(each.text for each in node.elements[:MOST_OPTIONS])
            )
        if node["act"] == "field":
            return Control(node["ref"], name, "field")
        return Control(node["ref"], name, shared_name=node.text if len(node.text) <= LONGEST_NAME else "")

    def fingerprint(self, view: str) -> str:
        # A page that draws itself anew has new refs, but is no further on.
        return re.sub(r" ref=\d+", "", view)

    def output(self, view: str) -> str:
        return plain_text(view)

    def premise(self, instruction: Instruction) -> str:
        refs = [each for each in (instruction.target, instruction.onto) if each and each.by == "ref"]
        if not refs and not _is_at_a_point(instruction):
            return ""
        with self.driving(), suppress(ActionError, UnexpectedAlertPresentException):
            meanings = [_meaning(self.page.find(ref, ""), instruction.verb) for ref in refs]
            return repr([self.page.snapshot.document, meanings or self.page.call((), "scrollPosition")])
        return "nothing"

    def marked_screenshot(self) -> bytes | None:
        self.refresh()
        if (png := self.sharp_screenshot()) is None:
            return None
        scale = self.picture_scale
        with self.driving(), suppress(DocumentGone, UnexpectedAlertPresentException):
            width, height = self.picture_size()
            refs = [
                (ref, (a * scale, b * scale, c * scale, d * scale))
                for ref, (a, b, c, d) in self.page.refs_in_window()
            ]
            return marked(png, (width * scale, height * scale), refs)
        return None

    def sharp_screenshot(self) -> bytes | None:
        """The screenshot with detail enough for `picture_scale`."""
        return self.screenshot()

    def picture_size(self) -> Point:
        """How much of the page a screenshot shows."""
        width, height = self.page.call((), "windowSize")
        return width, height

    def find(self, target: Target, suits: str) -> Element:
        started = time.monotonic()
        deadline, has_scrolled = started + self.target_wait_s, False
        while True:
            try:
                node = self.locator.find(target, suits)
                # A label may be drawn before its field is.
                only_words = suits in ("field", "list") and target.by == "name" and _is_plain_text(node)
                patience_s = self.target_wait_s if self.acting_for == "script" else FIELD_WAIT_S
                if not only_words or time.monotonic() > min(deadline, started + patience_s):
                    return node
            except (NotFound, DocumentGone):
                if self.dialog:
                    raise
                now = time.monotonic()
                if not has_scrolled and now > min(deadline, started + FIELD_WAIT_S):
                    has_scrolled = True
                    deadline += FIELD_WAIT_S * self.locator.draw(target) + time.monotonic() - now
                if time.monotonic() > deadline:
                    raise
            self._await_change(250)
            self.read_page()

    def resolve(self, instruction: Instruction) -> Action:
        if instruction.facts.ends:
            return super().resolve(instruction)
        if instruction.key:
            chord(instruction.key)
        with self.driving():
            try:
                if _is_at_a_point(instruction) and not self.dialog:
                    return self._resolve_point(instruction)
                node, onto = self._targets(instruction)
                action = Action(instruction, partial(self._perform_on, node, onto), instruction)
                return self.assess(action, node, onto)
            except UnexpectedAlertPresentException as error:
                raise ActionError("a dialog has opened") from error

    def _resolve_point(self, instruction: Instruction) -> Action:
        """It is approved, taken and recorded as a click on the element that is there."""
        x, y = (round(each / self.picture_scale) for each in instruction.at or ())
        width, height = self.picture_size()
        if not (0 <= x < width and 0 <= y < height):
            size = f"{width * self.picture_scale} by {height * self.picture_scale}"
            raise ActionError(f"that point is outside the screenshot, which is {size}")
        node, at = self.page.under((x, y))
        aimed = replace(instruction, target=Target("ref", node["ref"]), at=at)
        action = self.assess(Action(aimed, lambda _: self._perform_on(node, None, aimed), aimed), node, None)
        has_target = action.lasting.target and action.lasting.target.value
        return replace(action, instruction=instruction, lasting=action.lasting if has_target else instruction)

    def assess(self, action: Action, node: Element | None, onto: Element | None) -> Action:
        """The action with its risk and its lasting form, where those matter."""
        return action

    def _targets(self, step: Instruction) -> tuple[Element | None, Element | None]:
        """For keys, the first is the element with the focus."""
        verb = step.facts
        if self.dialog and not verb.answers_dialog:
            raise ActionError("a dialog is open: accept or dismiss it first")
        if verb.answers_dialog and not self.dialog:
            raise ActionError("no dialog is open")
        if step.about and self.dialog and not fits_message(step.about, self.dialog["message"], self.redact):
            message = quote(self.redact(self.dialog["message"])[:LONGEST_DIALOG])
            raise ActionError(f"the dialog says {message}, and not {step.about}")
        if verb.at_focus:
            focus = self.page.focus()
            if step.about and not self.locator.has_keys_in(step.about, focus):
                raise ActionError(f"the keys would not go to the row or the suggestion with {step.about}")
            return focus, None
        node, onto = (
            self.find(target, verb.suits) if target else None for target in (step.target, step.onto)
        )
        return node, onto

    def _perform_on(self, node: Element | None, onto: Element | None, step: Instruction) -> str:
        with self.driving():
            report = ""
            try:
                # A dialog, a closing tab or a slow page cuts the gesture short, after it has had its effect.
                with suppress(UnexpectedAlertPresentException, NoSuchWindowException, TimeoutException):
                    report = self.act(step, node, onto)
            except DocumentGone as error:
                if step.target is None or step.target.by == "ref":
                    raise
                raise TargetGone(str(error)) from error
            report = "; ".join(filter(None, [report, *self.aftermath()]))
            self._just_read = True
            return report

    def aftermath(self) -> list[str]:
        """Read the page after a step, and say what else happened."""
        self.read_page()
        dialog = self.dialog
        return (
            [f"a dialog opened: {quote(self.redact(dialog['message'])[:LONGEST_DIALOG])}"] if dialog else []
        )

    def act(self, step: Instruction, node: Element | None, onto: Element | None) -> str:
        if step.verb.startswith("scroll"):
            direction = 1 if step.verb == "scroll down" else -1
            turned = node is None and self.pager.turn(direction, self.view_limit - len(self.heading()))
            return "" if turned else scroll(self.page, direction, node)
        if step.facts.at_focus:
            return self.gestures.use_keys(step, node)
        if node and step.verb in ("tick", "untick") and _is_ticked(node) == (step.verb == "tick"):
            return f"it was {step.verb}ed already"
        if node and step.verb == "fill" and not step.text and _is_empty_input(node):
            return "it was empty already"  # and touching it might open a calendar or a list
        if node:
            self.pager.follow(node)
            self._make_sure_of(step.target, node)
            report = self.gestures.perform(step, node, onto)
            leads = step.verb == "hover" and node["href"]  # as a browser's status bar says
            return f"it leads to {node['href']}" if leads else report
        match step.verb:
            case "wait" | "wait gone" if step.text is not None:
                gone = step.verb == "wait gone"
                return self.wording.wait(step.text, self.tab, gone=gone, seconds_left=self.seconds_left())
            case "wait":
                self._await_change(WAIT_MS)
            case "find":
                return self.pager.find(step.text or "")
            case _:
                self._answer_dialog(step)
        return ""

    def _make_sure_of(self, target: Target | None, node: Element) -> None:
        if target and (target.within or (target.from_variable and target.by == "name" and node.text)):
            self.page.point(node, must_reach=False)
            self.gestures.settle(node)
            if not self.locator.still_fits(target, node):
                raise TargetGone(f"{target} became another record's as it came into view")

    def _await_change(self, milliseconds: int) -> None:
        with suppress(DocumentGone, UnexpectedAlertPresentException, NoSuchWindowException):
            self.page.call((), "awaitChange", milliseconds)

    def _answer_dialog(self, step: Instruction) -> None:
        dialog = self.browser.devtools.dialogs.get(self.tab, {})
        if step.text is not None and dialog.get("type") != "prompt":
            raise ActionError("this dialog takes no text")
        self.browser.devtools.dialogs.pop(self.tab, None)
        with suppress(NoAlertPresentException):
            alert = self.driver.switch_to.alert
            if step.text is not None:
                alert.send_keys(step.text)
            alert.accept() if step.verb == "dialog accept" else alert.dismiss()
        self._await_change(0)


def _is_at_a_point(instruction: Instruction) -> bool:
    return instruction.target is None and instruction.at is not None


def _is_ticked(node: Element) -> bool:
    if role_of(node) != "checkbox":
        raise ActionError(f"{describe(node)} is not a checkbox")
    if node["mixed"]:
        raise ActionError(f"{describe(node)} is ticked in part, so a click could go either way")
    return bool(node["checked"])


def _is_empty_input(node: Element) -> bool:
    return node["t"] == "input" and node["act"] == "field" and not (node["value"] or node["filled"])


def _is_plain_text(node: Element) -> bool:
    return not (node["act"] or node.holds_controls or any(each["editable"] for each in node.ancestors()))


def _meaning(node: Element, verb: str) -> object:
    """Which element it is and what it is called. A page may keep a row's elements for another record."""
    row = next((each for each in node.ancestors() if each["row"]), None)
    record = next((cell.text for cell in row.elements if cell.text), "") if row else ""
    # A list's words are what has been chosen from it.
    return node.key, [] if verb == "select" else own_names(node)[:1], record
