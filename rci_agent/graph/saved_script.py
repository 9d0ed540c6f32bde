"""A saved script inside a graph. Outputs are put in after it is parsed, so they can add no instruction."""

import re
from pathlib import Path

from rci_agent.graph.nodes import ITEM
from rci_agent.instructions.placeholders import braced, names_in
from rci_agent.instructions.scripts import ParsedScript
from rci_agent.instructions.verbs import Place

# What a terminal node with `save` runs. The text ends with one line feed, and stays in the folder.
SAVING = ParsedScript.parse(
    r"""
    run text={{text}}; file=$(realpath -m -- {{save}})
    run [[ $file = "$(pwd -P)"/* ]] || { echo "$file is outside the folder"; false; }
    run mkdir -p -- "${file%/*}" && printf '%s\n' "${text%$'\n'}" > "$file"
    """,
    "terminal",
)
_ITEM = re.compile(r"item(?:-([1-9][0-9]?))?")
_OUTPUT = re.compile(r"(?:resource|file)-([0-9]{1,9})")


def placeholder(number: int) -> str:
    return f"resource-{number}"


def file_placeholder(number: int) -> str:
    """It stands for the path of a file that holds the node's output."""
    return f"file-{number}"


def marked(text: str, each: bool = False) -> str:
    """`<resource>-N`, `<file>-N` and perhaps `<item>` as a `{{NAME}}`, which `placeholders` can quote."""
    text = re.sub(r"<(resource|file)>-([0-9]{1,9})", r"{{\1-\2}}", text)
    return ITEM.sub(lambda found: braced(f"item-{found[1]}" if found[1] else "item"), text) if each else text


def outputs_among(names: set[str]) -> set[int]:
    """The nodes whose outputs these placeholders stand for."""
    return {int(found[1]) for name in names if (found := _OUTPUT.fullmatch(name))}


def outputs_in(text: str) -> set[int]:
    return outputs_among(names_in(marked(text)))


def columns_among(names: set[str]) -> dict[str, int]:
    """The placeholders for a loop's line, each with its column from 1, or with 0 for the whole line."""
    return {name: int(found[1] or 0) for name in sorted(names) if (found := _ITEM.fullmatch(name))}


def arguments_among(names: set[str], each: bool) -> set[str]:
    """The placeholders that an argument or a secret must fill."""
    return {name for name in names if not (_OUTPUT.fullmatch(name) or (each and _ITEM.fullmatch(name)))}


def read_marked(path: Path, place: Place, each: bool) -> ParsedScript:
    return ParsedScript.parse(marked(ParsedScript.read(path, place).text, each), place, str(path))
