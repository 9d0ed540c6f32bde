"""What each verb of a plan does on the page."""

from collections.abc import Callable

from rci_agent.agent.stepwise.errand import Errand
from rci_agent.agent.stepwise.pressing import submit
from rci_agent.agent.stepwise.verbs import (
    choices,
    clicks,
    drags,
    moves,
    openings,
    questions,
    tables,
    values,
    writing,
)
from rci_agent.instructions.plans import Intent

DOERS: dict[str, Callable[[Errand, Intent], None]] = {
    **dict.fromkeys(["set", "add"], values.set_value),
    **dict.fromkeys(["raise", "lower"], values.change_number),
    "type": writing.type_value,
    "complete": writing.complete,
    "clear": values.clear,
    **dict.fromkeys(["tick", "untick", "toggle"], choices.tick),
    "choose": choices.choose,
    **dict.fromkeys(["click", "doubleclick", "rightclick", "hover", "focus"], clicks.click),
    "open": openings.open_part,
    "close": openings.close,
    "submit": submit,
    "search": tables.search,
    "filter": tables.filter_by,
    "sort": tables.sort,
    "read": questions.read,
    **dict.fromkeys(["goto", "back", "forward", "reload"], moves.navigate),
    "drag": drags.drag,
    "press": moves.press,
    "wait": moves.wait,
    "scroll": moves.scroll,
    "highlight": moves.highlight,
    "upload": moves.upload,
}
_COUNTED = {"set", "add", "clear", "tick", "untick", "toggle", "choose", "open", "drag"}
_POINTED = {"click", "doubleclick", "rightclick", "hover", "focus"}
# The verbs that heed each addition but `in`. Any other would leave a part of the goal undone.
HEEDING = {
    "which": _COUNTED | _POINTED,
    "count": _COUNTED | _POINTED,
    "to": {"click", "drag", "upload", "scroll", "complete", "raise", "lower"},
    "before": {"drag"},
    "after": {"drag"},
    "by": {"search", "filter", "sort", "raise", "lower", "wait", "drag", "scroll"},
    "times": {*_POINTED, "raise", "lower", "press", "scroll"},
}
