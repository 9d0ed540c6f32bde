"""The tools that one run may use."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

from rci_agent import experts
from rci_agent.errors import SetupError
from rci_agent.tools.calculator import CALCULATOR
from rci_agent.tools.calendar import CALENDAR
from rci_agent.tools.functions import tool_from, tools_in
from rci_agent.tools.search import Library
from rci_agent.tools.tool import Tool, ToolError

_LANGUAGES = "translat|german|french|romanian"

ToolSource = Tool | Callable[..., Any] | Path | str


def toolbox(
    documents: Path | None = None, own: Iterable[ToolSource] = (), *, with_experts: bool = True
) -> dict[str, Tool]:
    """Tools by name. Each of the user's `own` is a tool, a typed function, or a Python file of such."""
    tools = [CALCULATOR, CALENDAR]
    library = Library(documents) if documents else None
    if library:
        tools.append(library.tool())
    if with_experts and experts.installed():
        asks = "Answers a question from a passage, given after a |"
        asks += ", or else from the user's documents." if library else "."
        example, cue = "Who signed? | Ada signed on Monday.", "" if library else r"\bpassage\b|\bqa\b"
        tools.append(Tool("qa", asks, example, partial(_answer, library), cue=cue))
        translates = "Translates English into German, French or Romanian."
        tools.append(Tool("translate", translates, "German: The house is small.", _translate, cue=_LANGUAGES))
    for source in own:
        if isinstance(source, str | Path):
            tools += tools_in(Path(source))
        else:
            tools.append(source if isinstance(source, Tool) else tool_from(source))
    names = [tool.name for tool in tools]
    if twice := [name for name in names if names.count(name) > 1]:
        raise SetupError(f"two tools are named {twice[0]}: rename yours")
    return dict(zip(names, tools, strict=True))


def _answer(library: Library | None, text: str) -> str:
    question, _, passage = text.partition("|")
    if not passage.strip():
        if library is None:
            raise ToolError("write the question, a |, and the passage that holds the answer")
        passage = "\n".join(found for _, found in library.passages(question))
    return _consult("question-answering", question=question.strip(), text=passage.strip())


def _translate(text: str) -> str:
    if not (found := re.fullmatch(r"\s*(?:(?:in)?to\s+)?(\w+)\s*:\s*(.+)", text, re.DOTALL)):
        raise ToolError("write the language, a colon and the English text")
    return _consult("translation", to=found[1], text=found[2])


def _consult(task: str, **args: str) -> str:
    expert = experts.Catalogue().candidates(task)[0]
    try:
        output = expert.run(args)
    except experts.ExpertError as error:
        raise ToolError(str(error)) from error
    return f"{output} (but {doubt})" if (doubt := experts.doubt_about(expert, args, output)) else output
