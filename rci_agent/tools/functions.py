"""Tools made from a user's typed Python functions."""

import csv
import inspect
import json
import runpy
import typing
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pydantic import PydanticUserError, TypeAdapter, ValidationError

from rci_agent.errors import SetupError
from rci_agent.tools.tool import Tool, ToolError

_MODULE = "rci_user_tools"


def tool_from(function: Callable[..., Any]) -> Tool:
    """The docstring describes the tool, and its line `Example: ...`, if any, shows an input.

    One parameter takes the whole input. Several take values with commas between them, quoted as in CSV.
    """
    name = function.__name__
    description, _, example = (inspect.getdoc(function) or "").partition("Example:")
    if not description.strip():
        raise SetupError(f"the tool {name} needs a docstring, which tells the model what it does")
    if inspect.iscoroutinefunction(function):
        raise SetupError(f"the tool {name} must be a plain function, not an async one")
    signature = inspect.signature(function)
    readers = _readers(function, signature)
    usage = ", ".join(readers)

    def run(text: str) -> str:
        try:
            bound = signature.bind(*_split(text.strip(), len(readers)))
        except (TypeError, csv.Error) as error:
            raise ToolError(f"{name} takes {usage or 'no input'}: {error}") from error
        values = [_read(readers[key], key, value) for key, value in bound.arguments.items()]
        try:
            result = function(*values)
        except ToolError:
            raise
        except (Exception, SystemExit) as error:  # the user's code may raise anything
            raise ToolError(f"{name} raised {type(error).__name__}: {error}") from error
        if isinstance(result, dict | list | tuple):
            return json.dumps(result, ensure_ascii=False, default=str)
        return "" if result is None else str(result)

    takes = f" Input: {usage}." if len(readers) > 1 else ""
    optional = all(each.default is not each.empty for each in signature.parameters.values())
    return Tool(name.lower(), " ".join(description.split()) + takes, example.strip() or usage, run, optional)


def tools_in(path: Path) -> list[Tool]:
    """Run the user's file, and make a tool of each public function that it defines."""
    if not path.is_file():
        raise SetupError(f"there is no file of tools at {path}")
    try:
        names = runpy.run_path(str(path), run_name=_MODULE)
    except (Exception, SystemExit) as error:
        raise SetupError(f"cannot load the tools in {path}: {type(error).__name__}: {error}") from error
    tools = [
        tool_from(value)
        for name, value in names.items()
        if inspect.isfunction(inspect.unwrap(value)) and value.__module__ == _MODULE and name[0] != "_"
    ]
    if not tools:
        raise SetupError(f"{path} defines no public function")
    return tools


def _readers(function: Callable[..., Any], signature: inspect.Signature) -> dict[str, TypeAdapter[Any]]:
    try:
        hints = typing.get_type_hints(function)
        for key, parameter in signature.parameters.items():
            if key not in hints or parameter.kind > parameter.POSITIONAL_OR_KEYWORD:
                raise SetupError(f"the tool {function.__name__} needs `{key}` to be positional, with a type")
        return {key: TypeAdapter(hints[key]) for key in signature.parameters}
    except (NameError, PydanticUserError) as error:
        raise SetupError(f"the tool {function.__name__} has a type that text cannot give: {error}") from error


def _split(text: str, parameters: int) -> list[str]:
    if not text:
        return []
    return [text] if parameters == 1 else [v.strip() for v in next(csv.reader([text], skipinitialspace=True))]


def _read(reader: TypeAdapter[Any], key: str, text: str) -> Any:
    try:
        return reader.validate_python(text)
    except ValidationError as as_text:
        try:
            return reader.validate_json(text)
        except ValidationError:
            raise ToolError(f"{key} cannot be {text!r}: {as_text.errors()[0]['msg']}") from None
