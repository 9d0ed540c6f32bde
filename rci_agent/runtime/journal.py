"""What an episode's steps add to the trace, so that a script can be made of them (docs/scripts.md)."""

import re
import zlib
from typing import Any

from rci_agent.instructions.parser import Instruction
from rci_agent.instructions.phrases import holds, is_common
from rci_agent.instructions.placeholders import PLACEHOLDER
from rci_agent.instructions.purpose import Purpose
from rci_agent.runtime.environment import Action

_WORD = re.compile(r"\w+(?:[.@:/-]\w+)*")
_OURS = re.compile(r"^\[(exit status|waiting for input).*", re.MULTILINE)
_OPENS_A_DOOR = re.compile(r"(?i)password|passcode|^pw$|token")  # such a variable picks no record
_PROGRAM = re.compile(r"(?:^|[|&;(\n])\s*[\w.-]+|\s-[\w-]+|\b[a-z]+\(|\b(?:print|exit|else|then|done)\b")


class Journal:
    def __init__(self, purpose: Purpose) -> None:
        self._purpose = purpose
        self._used: frozenset[str] = frozenset()
        # Each word that has been shown, with the variables that had been used by then.
        self._shown_after: dict[str, frozenset[str]] = dict.fromkeys(_words(purpose.goal), self._used)

    def of_start(self, state: str) -> dict[str, Any]:
        purpose = self._purpose
        wording = purpose.wording if purpose.variables else ""
        return _given(wording=wording, fixed=dict(purpose.fixed), state=self._note(state))

    def of_step(self, step: Instruction, action: Action | None, state: str) -> dict[str, Any]:
        """`action` is given if the step took effect. `state` is the page or the screen after it."""
        origin = step.origin
        values, in_script = (dict(origin.values), origin.in_script) if origin else ({}, False)
        facts = _given(values=values, in_script=in_script)
        if origin and values:
            facts["written"] = str(origin.written)
        if action and not in_script:
            remarks = action.remarks
            ties = self._ties_of(origin.written if origin else step, action.lasting) | dict(remarks.ties)
            facts |= _given(
                ties=ties, doubt=remarks.doubt, opens=remarks.opens, harmless=remarks.was_harmless()
            )
            if step.verb.startswith("wait"):
                facts |= _given(found_out=[w for w in _words(step.text or "") if self._shown_after.get(w)])
        if self._purpose.variables and action:
            line = "" if in_script else f"{step.text or ''} {action.lasting}"
            self._used |= {
                *values,
                *(s.name for s in self._purpose.spellings if line and holds(line, s.text)),
            }
            self._used -= set(filter(_OPENS_A_DOOR.search, self._used))
            self._note(step.text or "")
        return facts | {"state": self._note(state)}

    def _note(self, text: str) -> str:
        if self._purpose.variables:
            self._shown_after = dict.fromkeys(_words(_OURS.sub("", text)), self._used) | self._shown_after
        return f"{zlib.crc32(text.encode(errors='replace')):08x}"

    def _ties_of(self, step: Instruction, lasting: Instruction) -> dict[str, str]:
        """Text that was read off one record, or worked out from a value, is wrong for the next."""
        if not (step.facts.types or step.verb == "goto") or not self._purpose.variables:
            return {}
        text = PLACEHOLDER.sub(" ", f"{step.text or ''} {step.file or ''}")
        if step.verb == "goto":
            numbers = re.findall(r"\d+", re.sub(r"^\w+://[^/]*", "", text))
            is_found_out = not all(map(self._is_given, numbers))
            return dict.fromkeys(
                sorted(self._used) * is_found_out, "has a number that the goal does not give"
            )
        for spelling in self._purpose.spellings:
            text = text if is_common(spelling.text) else text.replace(spelling.text, " ")
        typed = _words(_PROGRAM.sub(" ", text) if step.facts.is_command else text)
        typed -= _words(str(lasting.target or ""))  # a replay stops unless its target has these too
        dates = {part.lstrip("0") for value in self._purpose.variables.values() for part in value.split("-")}
        ties = {
            name: f'types "{word}", which was shown only after its value had been used'
            for word in sorted(typed)
            if (len(word) > 3 or (len(word) > 1 and word.isdecimal())) and word.lstrip("0") not in dates
            for name in self._shown_after.get(word, ())
        }
        number = text.strip()
        if (
            _is_number(number)
            and len(number) > 1
            and number.lstrip("0") not in dates
            and not self._is_given(number)
        ):
            numeric = (name for name, value in self._purpose.variables.items() if _is_number(value))
            ties |= dict.fromkeys(numeric, "types a number that may have been worked out from it")
        return ties

    def _is_given(self, number: str) -> bool:
        return holds(self._purpose.goal, number) or any(
            number == each.text for each in self._purpose.spellings
        )


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))


def _is_number(text: str) -> bool:
    return bool(re.fullmatch(r"-?\d+(?:[.,]\d+)?", text))


def _given(**facts: Any) -> dict[str, Any]:
    return {name: fact for name, fact in facts.items() if fact}
