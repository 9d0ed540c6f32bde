"""Leaves out of a script the steps that are sure to have made no difference."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from rci_agent.instructions.parser import Instruction

_LOOKS = ("scroll down", "scroll up", "find", "hover", "wait")
_WAYS_OUT = re.compile(r"cancel|close|back|go back|no|dismiss|[\u00d7\u2715]", re.IGNORECASE)


@dataclass(frozen=True)
class Taken:
    """A step that took effect, in its lasting form."""

    step: Instruction
    event: Mapping[str, Any]
    state_before: str

    @property
    def is_harmless(self) -> bool:
        return bool(self.event.get("harmless"))


def without_detours(steps: Sequence[Taken]) -> list[Taken]:
    kept: list[Taken] = []
    for taken in steps:
        step = taken.step
        if taken.event.get("in_script"):
            kept.append(taken)
        elif _turns_back(taken) and (start := _start_of_detour(kept, taken)) is not None:
            del kept[start:]
        elif _is_idle(taken):
            continue
        elif kept and _is_outdone(kept[-1], step):
            kept[-1] = replace(taken, state_before=kept[-1].state_before)
        else:
            kept.append(taken)
    return kept


def _is_idle(taken: Taken) -> bool:
    if taken.step.verb == "read":  # a replay has nobody to read it, and tomorrow's file has another name
        return True
    return taken.step == Instruction("wait") and not taken.event.get("changed", True)


def _is_outdone(last: Taken, step: Instruction) -> bool:
    if last.event.get("in_script"):
        return False
    if last.step.verb == "find":  # a target is looked for all over the page anyway
        return step.target is not None or step.verb == "find"
    return last.step.verb == step.verb == "fill" and last.step.target == step.target and last.is_harmless


def _turns_back(taken: Taken) -> bool:
    step = taken.step
    closes = step.verb == "click" and step.target and _WAYS_OUT.fullmatch(step.target.value)
    return bool(
        step.verb == "dialog dismiss"
        or (taken.is_harmless and (step.verb == "back" or step.key == "escape" or closes))
    )


def _start_of_detour(kept: Sequence[Taken], way_out: Taken) -> int | None:
    """The one step that opened what has now been left, if all is as it was before that."""
    for index in reversed(range(len(kept))):
        opener = kept[index]
        if opener.step.verb not in _LOOKS:
            only_opened = opener.event.get("opens") or (
                way_out.step.verb == "dialog dismiss" and opener.step.verb == "click"
            )
            as_before = opener.state_before and opener.state_before == way_out.event.get("state")
            return index if only_opened and opener.is_harmless and as_before else None
    return None
