"""A saved script inside a graph. Outputs are put in after it is parsed, so they can add no instruction."""

import re
from dataclasses import dataclass
from pathlib import Path

from rci_agent.graph.nodes import ITEM
from rci_agent.instructions.parser import parse
from rci_agent.instructions.placeholders import names_in
from rci_agent.instructions.scripts import ScriptLine, read_script
from rci_agent.instructions.verbs import Place, verbs_of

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


def outputs_in(text: str) -> set[int]:
    """The nodes whose outputs a marked text uses."""
    return {int(found[1]) for name in names_in(text) if (found := _OUTPUT.fullmatch(name))}


@dataclass(frozen=True)
class Script:
    lines: list[ScriptLine]  # with every placeholder still in them
    each: bool = False

    @classmethod
    def read(cls, path: Path, place: Place, each: bool) -> "Script":
        lines = [
            (line.number, marked(str(line.instruction), each)) for line in read_script(path, place, None)
        ]
        return cls([ScriptLine(number, parse(text, verbs_of(place))) for number, text in lines], each)

    @property
    def text(self) -> str:
        return "\n".join(str(line.instruction) for line in self.lines)

    @property
    def names(self) -> set[str]:
        """The variables and secrets that it needs."""
        own = {name for name in names_in(self.text) if not _OUTPUT.fullmatch(name)}
        return own - {ITEM_NAME} if self.each else own

    @property
    def resources(self) -> set[int]:
        return outputs_in(self.text)
