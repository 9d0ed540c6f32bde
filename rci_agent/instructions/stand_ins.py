"""How a script names a part of a secret, or the secret in other letters: `{{PW-1to8}}`, `{{PW-upper}}`.

Within one run such a text is just `{{PW-1}}`, which would mean nothing to the next.
"""

import re
from collections.abc import Callable, Collection

from rci_agent.instructions.placeholders import Values

_CASES: dict[str, Callable[[str], str]] = {
    "": str,
    "-upper": str.upper,
    "-lower": str.lower,
    "-capital": str.capitalize,
    "-title": str.title,
}
_LASTING = re.compile(rf"(?P<secret>.+?)(?P<case>{'|'.join(_CASES)})(?:-(?P<first>\d+)to(?P<last>\d+))?")


def secret_behind(name: str, secrets: Collection[str]) -> str | None:
    found = _LASTING.fullmatch(name)
    return name if name in secrets else found["secret"] if found and found["secret"] in secrets else None


def text_for(name: str, secrets: Values) -> str | None:
    """What a lasting name stands for."""
    found = _LASTING.fullmatch(name)
    if not found or found["secret"] not in secrets:
        return None
    text = _CASES[found["case"]](secrets[found["secret"]].strip())
    return text[int(found["first"]) - 1 : int(found["last"])] if found["first"] else text


def lasting_name(name: str, typable: Values) -> str | None:
    """For a stand-in among `typable`, which holds the secrets too. None if no rule gives its text."""
    secret, _, number = name.rpartition("-")
    if not (number.isdecimal() and secret in typable):
        return name
    for case, in_case in _CASES.items():
        whole, text = in_case(typable[secret].strip()), typable[name]
        if (start := whole.find(text)) >= 0:
            return secret + case + f"-{start + 1}to{start + len(text)}" * (text != whole)
    return None
