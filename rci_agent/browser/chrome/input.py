"""Real mouse and keyboard events."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from selenium.common import JavascriptException
from selenium.webdriver import Keys
from selenium.webdriver.common.actions.action_builder import ActionBuilder

from rci_agent.browser.chrome.devtools import DocumentGone
from rci_agent.browser.chrome.launch import Browser
from rci_agent.errors import NO_KEY, ActionError
from rci_agent.instructions.arguments import Point

SELECT_ALL = "meta+a" if sys.platform == "darwin" else "ctrl+a"
_ADDING_KEY = 4 if sys.platform == "darwin" else 2  # the bit of Command, or of Control
KEYS_TYPED_SINGLY = 200
_MODIFIERS = {"ctrl": Keys.CONTROL, "control": Keys.CONTROL, "shift": Keys.SHIFT, "alt": Keys.ALT}
_MODIFIERS |= {"meta": Keys.META, "cmd": Keys.META}
_KEYS: dict[str, str] = {
    **{name: getattr(Keys, name.upper()) for name in ("tab", "escape", "backspace", "delete", "home", "end")},
    **{f"f{number}": getattr(Keys, f"F{number}") for number in range(1, 13)},
    **{f"arrow{way}": getattr(Keys, way.upper()) for way in ("up", "down", "left", "right")},
    **{way: getattr(Keys, way.upper()) for way in ("up", "down", "left", "right")},
    "enter": Keys.RETURN,
    "return": Keys.RETURN,
    "esc": Keys.ESCAPE,
    "space": " ",
    "pageup": Keys.PAGE_UP,
    "pagedown": Keys.PAGE_DOWN,
}


def chord(key: str) -> list[str]:
    """WebDriver's codes for `ctrl+shift+a`, modifiers first."""
    *modifiers, last = re.split(r"\+(?=.)", key)
    if set(modifiers) - _MODIFIERS.keys() or not (last in _KEYS or re.fullmatch(r"[!-~]", last)):
        raise ActionError(f"{key} {NO_KEY}; some are enter, tab, escape, backspace, arrowdown and ctrl+a")
    return [*(_MODIFIERS[name] for name in modifiers), _KEYS.get(last, last)]


class Input:
    """Keys go through WebDriver, which knows the keyboard. Its mouse cannot start a native drag."""

    def __init__(self, browser: Browser, tab: Callable[[], str]) -> None:
        self._driver, self._devtools, self._tab = browser.driver, browser.devtools, tab
        self._unbuffered: set[str] = set()  # the tabs that take a move at once

    def _actions(self) -> ActionBuilder:
        return ActionBuilder(self._driver, duration=0)

    def _mouse(self, kind: str, point: Point, **details: str | int) -> None:
        # A click may well take its document with it.
        with suppress(DocumentGone):
            event = {"type": f"mouse{kind}", "x": point[0], "y": point[1], **details}
            self._devtools.call_in(self._tab(), "Input.dispatchMouseEvent", **event)

    def move(self, point: Point) -> None:
        """It returns once the page has heard, which may be before it has drawn its answer."""
        if (tab := self._tab()) not in self._unbuffered:
            # Chrome keeps a move back until the next frame, unless its inspector's overlay is on.
            self._unbuffered.add(tab)
            for domain in ("DOM", "Overlay"):
                self._devtools.send(f"{domain}.enable", self._devtools.sessions.get(tab))
        self._mouse("Moved", point)

    def _await_frame(self) -> None:
        with suppress(DocumentGone, JavascriptException):
            self._devtools.worlds.evaluate(self._tab(), self._tab(), '__rci("nextFrame", [])')

    def click(self, point: Point, *, times: int = 1, button: str = "left", adding: bool = False) -> None:
        """With `adding`, the key is held that adds to a selection."""
        for count in range(1, times + 1):
            for kind in ("Pressed", "Released"):
                self._mouse(kind, point, button=button, clickCount=count, modifiers=_ADDING_KEY * adding)

    @contextmanager
    def holding(self, start: Point) -> Iterator[Callable[[Point, int], None]]:
        """Hold the button down. The function given moves on to a point, in so many even steps."""
        here = start

        def glide(end: Point, moves: int) -> None:
            nonlocal here
            (x, y), dx, dy = here, end[0] - here[0], end[1] - here[1]
            for step in range(1, moves + 1):
                here = round(x + dx * step / moves), round(y + dy * step / moves)
                self._mouse("Moved", here, button="left", buttons=1)
                self._await_frame()  # a page follows a drag frame by frame

        self._mouse("Pressed", start, button="left", clickCount=1)
        try:
            yield glide
        finally:
            self._mouse("Released", here, button="left", clickCount=1)

    def press(self, key: str, times: int = 1) -> None:
        *modifiers, last = chord(key)
        actions = self._actions()
        for modifier in modifiers:
            actions.key_action.key_down(modifier)
        actions.key_action.send_keys(last * times)
        for modifier in modifiers:
            actions.key_action.key_up(modifier)
        actions.perform()

    def type(self, text: str, *, line_breaks_as_enter: bool) -> None:
        """Each character is a key that only writes it, so that none moves the focus or sends a form."""
        typable = r"([ -~\n]+)" if line_breaks_as_enter else r"([ -~]+)"
        bulk = max(len(text) - KEYS_TYPED_SINGLY, 0) if "\n" not in text or not line_breaks_as_enter else 0
        if bulk:
            self.insert(text[:bulk])
        for index, part in enumerate(re.split(typable, text[bulk:])):
            if index % 2:
                actions = self._actions()
                actions.key_action.send_keys(part.replace("\n", Keys.RETURN))
                actions.perform()
            else:
                for character in part:
                    self._write(character)

    def _write(self, character: str) -> None:
        """One that WebDriver's keyboard lacks. A page may read a field only when a key goes down or up."""
        key = partial(self._devtools.call_in, self._tab(), "Input.dispatchKeyEvent")
        if character.isprintable() and ord(character) <= 0xFFFF:
            key(type="keyDown", key=character, text=character)
        else:
            key(type="rawKeyDown", key="Unidentified")
            self.insert(character)
        key(type="keyUp", key=character if character.isprintable() else "Unidentified")

    def type_over(self, text: str) -> None:
        """In place of what is selected, which no text at all must remove too. It never presses Enter."""
        self.type(text, line_breaks_as_enter=False) if text else self.press("backspace")

    def insert(self, text: str) -> None:
        """All at once and with no keys, as a paste does."""
        self._devtools.call_in(self._tab(), "Input.insertText", text=text)
