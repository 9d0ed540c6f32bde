"""A saved script inside a graph. Outputs are put in after it is parsed, so they can add no instruction."""

import re
from pathlib import Path

from rci_agent.graph.nodes import ITEM
from rci_agent.instructions.placeholders import names_in
from rci_agent.instructions.scripts import ParsedScript
from rci_agent.instructions.verbs import Place

ITEM_NAME = "item"
_OUTPUT = re.compile(r"(?:resource|file)-([0-9]{1,9})")


def placeholder(number: int) -> str:
    return f"resource-{number}"


def file_placeholder(number: int) -> str:
    """It stands for the path of a file that holds the node's output."""
    return f"file-{number}"


def marked(text: str, each: bool = False) -> str:
    """`<resource>-N`, `<file>-N` and perhaps `<item>` as a `{{NAME}}`, which `placeholders` can quote."""
    text = re.sub(r"<(resource|file)>-([0-9]{1,9})", r"{{\1-\2}}", text)
    return text.replace(ITEM, f"{{{{{ITEM_NAME}}}}}") if each else text


def outputs_among(names: set[str]) -> set[int]:
    """The nodes whose outputs these placeholders stand for."""
    return {int(found[1]) for name in names if (found := _OUTPUT.fullmatch(name))}


def outputs_in(text: str) -> set[int]:
    return outputs_among(names_in(marked(text)))


def arguments_among(names: set[str], each: bool) -> set[str]:
    """The placeholders that an argument or a secret must fill."""
    return {name for name in names if not (_OUTPUT.fullmatch(name) or (each and name == ITEM_NAME))}


def read_marked(path: Path, place: Place, each: bool) -> ParsedScript:
    return ParsedScript.parse(marked(ParsedScript.read(path, place).text, each), place, str(path))
