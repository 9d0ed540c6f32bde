"""Real mouse and keyboard events."""

import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from itertools import pairwise

from selenium.common import UnexpectedAlertPresentException
from selenium.webdriver import Keys
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.remote.webdriver import WebDriver

from rci_agent.actions import Point
from rci_agent.errors import ActionError

SELECT_ALL = "meta+a" if sys.platform == "darwin" else "ctrl+a"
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
        raise ActionError(f"{key} is not a key; some are enter, tab, escape, backspace, arrowdown and ctrl+a")
    return [*(_MODIFIERS[name] for name in modifiers), _KEYS.get(last, last)]


class Hands:
    def __init__(self, driver: WebDriver) -> None:
        self._driver = driver
        self._holding = False

    def _actions(self) -> ActionBuilder:
        return ActionBuilder(self._driver, duration=0)

    def click(self, point: Point, *, times: int = 1, button: int = 0) -> None:
        actions = self._actions()
        actions.pointer_action.move_to_location(*point)
        for _ in range(times):
            actions.pointer_action.pointer_down(button).pointer_up(button)
        actions.perform()

    def hold(self, point: Point) -> None:
        actions = self._actions()
        actions.pointer_action.move_to_location(*point).pointer_down()
        self._holding = True
        actions.perform()

    def release_along(self, path: Iterable[Point], moves: int) -> None:
        """Move through the points in even steps, as widgets that follow the mouse need, and let go."""
        actions = self._actions()
        for (x0, y0), (x1, y1) in pairwise(path):
            for step in range(1, moves + 1):
                x, y = x0 + (x1 - x0) * step / moves, y0 + (y1 - y0) * step / moves
                actions.pointer_action.move_to_location(max(round(x), 0), max(round(y), 0))
        actions.perform()
        # Apart from the moves, since the browser starts a native drag only once it has handled them.
        actions.pointer_action.move_to_location(max(x1, 0), max(y1, 0)).pointer_up()
        actions.perform()
        self._holding = False

    def let_go(self) -> None:
        """After a drag that was cut short."""
        if self._holding:
            self._holding = False
            with suppress(UnexpectedAlertPresentException):
                self._actions().clear_actions()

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
        """Keys where the keyboard has them. The rest is inserted, so that no character acts as a key."""
        typable = r"([ -~\n]+)" if line_breaks_as_enter else r"([ -~]+)"
        bulk = max(len(text) - KEYS_TYPED_SINGLY, 0) if "\n" not in text or not line_breaks_as_enter else 0
        parts = re.split(typable, text[bulk:])
        parts[0] = text[:bulk] + parts[0]
        for index, part in enumerate(parts):
            if index % 2:
                actions = self._actions()
                actions.key_action.send_keys(part.replace("\n", Keys.RETURN))
                actions.perform()
            elif part:
                self._driver.execute_cdp_cmd("Input.insertText", {"text": part})
