"""A long value reaches a command through a file, since a line has a limit and typing is slow."""

import shlex
from dataclasses import replace
from pathlib import Path

from rci_agent.instructions.parser import Instruction
from rci_agent.instructions.placeholders import Values, fill_command, names_in

LONG = 2_000


def by_reference(written: Instruction, values: Values, spill: Path) -> Instruction | None:
    """The `run` with each long value read into a variable first. None if it has none, or has a heredoc."""
    command = written.text or ""
    used = sorted(names_in(command) & values.keys())
    long = [name for name in used if len(values[name]) > LONG and "\0" not in values[name]]
    if written.verb != "run" or not long or "<<" in command:
        return None
    # A control character is always typed as a word of its own, whatever quotes it stands in.
    marks = {name: f"\x01{number}" for number, name in enumerate(long)}
    command = fill_command(command, {**values, **marks})
    spill.mkdir(exist_ok=True)
    for number, name in enumerate(long):
        (file := spill / f"value-{name}").write_bytes(values[name].encode(errors="surrogateescape"))
        variable = f"__rci_value{number}"
        command = command.replace(f"$'\\x01{number}'", f'"${variable}"')
        command = f"IFS= read -r -d '' {variable} < {shlex.quote(str(file))} || :; {command}"
    return replace(written, text=command)
