"""What a Linux console sends for each key."""

import re

from rci_agent.errors import ActionError

_ARROWS = {"up": "\x1b[A", "down": "\x1b[B", "right": "\x1b[C", "left": "\x1b[D"}
_NUMBERED = {"home": 1, "insert": 2, "delete": 3, "end": 4, "pageup": 5, "pagedown": 6}
_NUMBERED |= {"f6": 17, "f7": 18, "f8": 19, "f9": 20, "f10": 21, "f11": 23, "f12": 24}
KEYS = {
    **{"enter": "\r", "return": "\r", "tab": "\t", "space": " ", "backspace": "\x7f"},
    **{"escape": "\x1b", "esc": "\x1b", "shift+tab": "\x1b\t", "ctrl+space": "\0"},
    **_ARROWS,
    **{f"arrow{name}": sent for name, sent in _ARROWS.items()},
    **{name: f"\x1b[{number}~" for name, number in _NUMBERED.items()},
    **{f"f{number}": f"\x1b[[{letter}" for number, letter in enumerate("ABCDE", 1)},
}


def key_code(key: str) -> str:
    if key in KEYS or len(key) == 1:
        return KEYS.get(key, key)
    if re.fullmatch(r"(ctrl|control)\+[a-z@\[\\\]^_]", key):
        return chr(ord(key[-1]) & 0x1F)
    if re.fullmatch(r"shift\+[a-z]", key):
        return key[-1].upper()
    if re.fullmatch(r"alt\+(?!alt\+).+", key):
        return "\x1b" + key_code(key[4:])
    raise ActionError(f"there is no key {key[:40]!r}: use one such as enter, escape, arrowdown, q or ctrl+c")
