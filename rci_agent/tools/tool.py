"""What a tool is."""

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
