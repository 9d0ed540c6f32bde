"""What a tool is."""

import re
from collections.abc import Callable
from dataclasses import dataclass


class ToolError(Exception):
    """The tool cannot answer this input. The message says why, for the model or the user to mend it."""


@dataclass(frozen=True)
class Tool:
    name: str  # in lower case
    description: str
    example: str  # an input
    run: Callable[[str], str]  # raises `ToolError`
    input_is_optional: bool = False
    cue: str = ""  # a pattern for the goals that it may help with; without one, it may help with any

    def may_help_with(self, goal: str) -> bool:
        """A tool that is offered in vain costs tokens in every call, and tempts the model into one more."""
        return bool(re.search(self.cue, goal, re.IGNORECASE))
