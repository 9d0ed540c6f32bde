"""Scripts: read one, and write one from a solved run's trace."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rci_agent.errors import ActionError, SetupError
from rci_agent.instructions.arguments import quote
from rci_agent.instructions.parser import Instruction, parse
from rci_agent.instructions.placeholders import PLACEHOLDER, Values, fill, names_in, unfill
from rci_agent.instructions.verbs import Place, verbs_of
from rci_agent.storage import refuse_newer

FORMAT = 1
MAX_BYTES = 5_000_000


@dataclass(frozen=True)
class ScriptLine:
    number: int
    instruction: Instruction
    is_users: bool = True  # a line that was only learnt from a model still needs approval


def read_script(
    path: Path, place: Place, variables: Values | None, secrets: Collection[str] = ()
) -> list[ScriptLine]:
    """Every line parsed and filled, or a `SetupError` that names the first bad one.

    With no `variables` at all, placeholders are left for the caller to fill.
    """
    try:
        if path.stat().st_size > MAX_BYTES:
            raise SetupError(f"{path} is too large: a script has at most {MAX_BYTES:,} bytes")
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise SetupError(f"cannot read the script {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise SetupError(f"{path} is not UTF-8 text: save it as UTF-8") from error
    if header := re.match(r"# rci script, format (\d+)", text):
        refuse_newer(path, int(header[1]), FORMAT)
    lines = []
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if not line or line.startswith("#"):
            continue
        try:
            if variables is not None and (missing := sorted(names_in(line) - {*variables, *secrets})):
                name = missing[0]
                raise ActionError(f"{{{{{name}}}}} has no value: give --var {name}=VALUE or --secret {name}")
            lines.append(ScriptLine(number, fill(parse(line, verbs_of(place)), variables or {})))
        except ActionError as error:
            raise SetupError(f"{path}, line {number}: {error}") from error
    if not lines:
        raise SetupError(f"{path} has no instructions")
    return lines


def script_of(events: Iterable[Mapping[str, Any]], variables: Values, secrets: Collection[str] = ()) -> str:
    """The steps that took effect. A recorded answer would go stale, unless it only points at the output."""

    def keep_literal(found: re.Match[str]) -> str:
        return found[0] if found[1] in {*variables, *secrets} else "\\u007b" + found[0][1:]

    lines, ending = [f"# rci script, format {FORMAT}"], "done"
    for event in events:
        ending = "done with output" if event.get("instruction") == "done with output" else "done"
        if event["type"] == "start" and event["goal"]:
            lines.append(f"# Goal: {quote(event['goal'])}")
        elif event["type"] == "step" and event["replay"]:
            lines.append(PLACEHOLDER.sub(keep_literal, str(unfill(parse(event["replay"]), variables))))
    return "\n".join([*lines, ending, ""])
