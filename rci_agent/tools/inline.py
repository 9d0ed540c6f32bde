"""Toolformer's inline calls: `[Calculator(17 * 3)]` in a reply becomes `[Calculator(17 * 3) -> 51]`."""

import html
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from rci_agent.instructions.verbs import VERBS
from rci_agent.tools.tool import Tool, ToolError

CALLS_PER_REPLY = 4
LONGEST_RESULT = 1500
_CALL = re.compile(r"\[(\w+)\((.{0,2000}?)\)(?:\]| ?(?:->|→))")
_TEXT_VERBS = "|".join(verb.name for verb in VERBS if any(arg.field == "text" for arg in verb.args))
_INSTRUCTION_LINE = re.compile(rf"\W*(do\W*:|({_TEXT_VERBS})\s)", re.IGNORECASE)
_FIRST_INSTRUCTION = re.compile(r"^[^\w\n]*(?:(?i:do)[^\w\n]*:|(?:run|done)\s)", re.MULTILINE)


def calls_in(reply: str) -> Iterator[re.Match[str]]:
    """Each with its tool's name and input as groups. Inside an instruction, the same shape is only text."""
    # A command or an answer may run over several lines, so calls count only before the first instruction.
    first = _FIRST_INSTRUCTION.search(reply)
    for found in _CALL.finditer(reply, 0, first.start() if first else len(reply)):
        if not _INSTRUCTION_LINE.match(reply[: found.start()].rpartition("\n")[2]):
            yield found


def end_of_open_call(reply: str) -> int | None:
    """Where a reply that is being written first goes on from a call to a result of its own making."""
    return next((found.end() for found in calls_in(reply) if not found[0].endswith("]")), None)


@dataclass(frozen=True)
class Call:
    name: str
    input: str
    output: str

    def __str__(self) -> str:
        return f"[{self.name}({self.input}) -> {self.output}]"


class InlineTools:
    def __init__(self, tools: Mapping[str, Tool], redact: Callable[[str], str]) -> None:
        self._tools, self._redact = tools, redact
        self._foreign: set[tuple[str, str]] = set()

    def distrust(self, text: str) -> None:
        """A call that a page, a command or a tool wrote is never run, even if the model repeats it."""
        self._foreign |= {_key(found) for found in _CALL.finditer(html.unescape(text))}

    def run_first(self, reply: str, done: list[Call]) -> tuple[str, Call | None]:
        """The reply up to its first new call, with the real result in place. The rest was written blind."""
        for found in calls_in(reply):
            tool = self._tools.get(found[1].lower())
            was_run = any(reply.startswith(str(call), found.start()) for call in done)
            if tool is None or was_run or _key(found) in self._foreign:
                continue
            call = Call(found[1], found[2], self._run(tool, found[2], len(done)))
            self.distrust(call.output)
            return reply[: found.start()] + str(call), call
        return reply, None

    def _run(self, tool: Tool, text: str, calls_made: int) -> str:
        if calls_made >= CALLS_PER_REPLY:
            return f"error: a reply may make {CALLS_PER_REPLY} calls at most"
        try:
            output = tool.run(text)
        except ToolError as error:
            output = f"error: {error}"
        return " ".join(self._redact(output).split())[:LONGEST_RESULT]


def _key(found: re.Match[str]) -> tuple[str, str]:
    return found[1].lower(), "".join(found[2].split())
