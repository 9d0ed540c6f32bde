"""Picks the instructions out of a model's reply.

Every line is part of an instruction or is plainly talk. A reply with any other line is refused whole, so that
nothing is dropped in silence and no prose is run.
"""

import json
import re
from collections import deque
from collections.abc import Sequence
from dataclasses import replace

from rci_agent.errors import ActionError
from rci_agent.instructions.arguments import quote
from rci_agent.instructions.commands import command_lines
from rci_agent.instructions.parser import MAX_LINE, Instruction, parse
from rci_agent.instructions.verbs import Verb

_KEYS = ("do", "action", "instruction")
_ORNAMENT = r"[\s*#>-]*(?:\d+[.)]\s*\**)?"
DO_LABEL = re.compile(rf"{_ORNAMENT}(?:{'|'.join(_KEYS)})\**\s*:[\s*]*", re.IGNORECASE)
GROUNDING_LABEL = re.compile(rf"{_ORNAMENT}(next|here)\**\s*:[\s*]*", re.IGNORECASE)
_FENCE = re.compile(r"\s*```\w*\s*")
_OPENS_LIKE_TALK = re.compile(rf"{_ORNAMENT}[\[(]?[A-Z][\w'\u2019]*(?:[\s,:.!(*]|$)")
_OPEN_STRING = re.compile(r'(?:[^"]|"(?:[^"\\]|\\.)*+")*+"', re.DOTALL)


def instructions_in(reply: str, verbs: Sequence[Verb]) -> list[Instruction]:
    """One or more, in their order, or an `ActionError` that tells the model how to say it again."""
    if lines := _from_json(reply):
        found = [parse(line, verbs) for line in lines]
    else:
        found = _Reader(reply, verbs).read()
    if early := [instruction for instruction in found[:-1] if instruction.facts.ends]:
        raise ActionError(f"`{early[0].verb}` must be the last instruction of a reply")
    # In a JSON string, the \b of a regular expression is a backspace.
    if any(re.search("[\b\f]", f"{instruction.text}{instruction.old}") for instruction in found):
        raise ActionError(r"in a JSON string, \b and \f are control characters; write a backslash as \\")
    return found


class _Reader:
    def __init__(self, reply: str, verbs: Sequence[Verb]) -> None:
        self._lines, self._verbs = deque(reply.strip().replace("\r\n", "\n").split("\n")), verbs
        self._in_fence = False

    def read(self) -> list[Instruction]:
        found: list[Instruction] = []
        talk: list[str] = []  # since the last instruction
        unlabelled = grounding = False
        while (line := self._next_line()) is not None:
            if label := DO_LABEL.match(line):
                is_bold = label[0].count("**") % 2  # the whole line is, and not only its label
                rest = line[label.end() :].rstrip().removesuffix("**" if is_bold else "")
                found.append(self._take(rest or self._next_line() or ""))
                talk, grounding = [], False
            elif self._is_instruction(line) or not (found or self._goes_on()):
                # With no label, only the lines before it tell `done` from the end of a loop.
                if odd := [each for each in talk if not _OPENS_LIKE_TALK.match(each)]:
                    raise _unclear(odd[0])
                found.append(self._take(line, labelled=False))
                unlabelled = True
            else:
                grounding = grounding or bool(GROUNDING_LABEL.match(line))
                is_code = self._in_fence and not _OPENS_LIKE_TALK.match(line)
                if not grounding and (is_code or (found and not _is_sentence(line))):
                    raise _unclear(line)
                talk.append(line)
        if unlabelled and len(found) > 1:
            raise ActionError("start each instruction's line with `Do:`")
        return found or [parse("", self._verbs)]

    def _next_line(self) -> str | None:
        while self._lines:
            line = self._lines.popleft()
            if _FENCE.fullmatch(line):
                self._in_fence = not self._in_fence
            elif line.strip():
                return line
        return None

    def _upcoming(self) -> str:
        return next((line for line in self._lines if line.strip() and not _FENCE.fullmatch(line)), "")

    def _goes_on(self) -> bool:
        return bool(self._upcoming())

    def _is_instruction(self, line: str) -> bool:
        line = _unquoted(line)
        return line[:1].islower() and any(verb.regex.fullmatch(line) for verb in self._verbs)

    def _take(self, line: str, *, labelled: bool = True) -> Instruction:
        """The instruction that starts on this line, with whatever further lines belong to it."""
        in_backticks, line = _unquoted(line) != line.strip(), _unquoted(line)
        line = self._with_closed_strings(self._with_fenced_text(line))
        instruction = parse(line, self._verbs)
        is_bare = instruction.text is not None and _ends_bare(line, instruction.text)
        # "Type the name next." would parse, as `type` with bare text.
        if is_bare and not labelled and line[:1].isupper():
            raise ActionError("that is a sentence, not an instruction")
        text, verb = instruction.text or "", instruction.facts
        if is_bare and verb.is_command and re.fullmatch("`[^`]+`", text):  # bash would run its output
            return replace(instruction, text=text[1:-1])
        if is_bare and text[0] in '"`' and not (verb.is_command or verb.ends or verb.aside):
            raise ActionError("it is unclear where the text ends; give it as one JSON string, and no more")
        if in_backticks or not self._goes_on():
            return instruction
        if instruction.verb in ("done", "fail") and (is_bare or instruction.text is None):
            return self._with_rest_of_reply(instruction)
        if is_bare and instruction.facts.is_command:
            instruction = self._with_rest_of_command(instruction)
            is_bare = instruction.text == text  # a loop, quote or heredoc has a certain end
        following = self._upcoming()
        ends_here = DO_LABEL.match(following) or GROUNDING_LABEL.match(following) or not following
        if is_bare and not ends_here and not (self._in_fence and _FENCE.fullmatch(self._lines[0])):
            raise _unclear(following)
        return instruction

    def _with_fenced_text(self, line: str) -> str:
        """A verb alone on its line may have its command or answer in a code block below."""
        if line.lower() not in ("run", "done") or self._in_fence or not self._lines:
            return line
        fences = [n for n, each in enumerate(self._lines) if _FENCE.fullmatch(each)]
        if len(fences) != 2 or fences[0] != 0:
            return line
        block = [self._lines.popleft() for _ in range(fences[1] + 1)][1:-1]
        # Bash would go on after a line that fails, such as a `cd`.
        if line.lower() == "run" and block and (block[0][:2] == "$ " or command_lines(block)[0] < len(block)):
            raise ActionError("give each command by itself, on a line that starts with `Do: run`")
        return f"{line} {quote(chr(10).join(block))}"

    def _with_closed_strings(self, line: str) -> str:
        """Models put real line breaks into JSON strings."""
        if not _OPEN_STRING.match(line) or any(verb.regex.fullmatch(line) for verb in self._verbs):
            return line
        longer = line
        for count, more in enumerate(self._lines, 1):
            longer += f"\n{more}"
            if len(longer) > MAX_LINE or DO_LABEL.match(more):
                break
            if '"' in more and not _OPEN_STRING.match(longer):
                if longer.rstrip().endswith('"'):
                    self._drop(count)
                    return longer.rstrip()
                break
        return line

    def _with_rest_of_reply(self, instruction: Instruction) -> Instruction:
        if any(
            DO_LABEL.match(line) and self._is_instruction(DO_LABEL.sub("", line, 1)) for line in self._lines
        ):
            raise ActionError(f"`{instruction.verb}` must be the last instruction of a reply")
        if self._in_fence and _FENCE.fullmatch(self._lines[-1]):
            self._lines.pop()
        elif self._in_fence and _FENCE.fullmatch(self._lines[0]):
            return instruction
        text = "\n".join([instruction.text or "", *self._lines]).strip("\n")
        self._lines.clear()
        return replace(instruction, text=text)

    def _with_rest_of_command(self, instruction: Instruction) -> Instruction:
        lines = [instruction.text or "", *self._lines]
        count, heredoc = command_lines(lines)
        # An apostrophe would otherwise swallow the instructions up to the next one.
        for number, line in enumerate(lines[1:count], 1):
            if number not in heredoc and (re.match(r"\W*Do\W*:", line) or GROUNDING_LABEL.match(line)):
                raise _unclear(line)
        self._drop(count - 1)
        return replace(instruction, text="\n".join(lines[:count]))

    def _drop(self, count: int) -> None:
        for _ in range(count):
            self._lines.popleft()


def _ends_bare(line: str, text: str) -> bool:
    """A JSON string ends in a quote that is no part of its text."""
    return line.endswith(text) and not line.endswith(quote(text)) and bool(text)


def _is_sentence(line: str) -> bool:
    return bool(_OPENS_LIKE_TALK.match(line)) and line.rstrip(" *)").endswith((".", "!", "?", ":"))


def _unclear(line: str) -> ActionError:
    return ActionError(
        f"it is unclear whether the line {quote(line.strip()[:60])} is to be run; start each "
        "instruction's line with `Do:`, and give text of several lines as one JSON string"
    )


def _unquoted(line: str) -> str:
    return re.sub(r"^(`+)(.*)\1\.?$", r"\2", line.strip())


def _from_json(reply: str) -> list[str]:
    try:
        fields = json.loads(re.sub(r"\A\s*```\w*\n|\n```\s*\Z", "", reply))
    except (ValueError, RecursionError):
        return []
    values = (
        [value for key, value in fields.items() if key.lower() in _KEYS] if isinstance(fields, dict) else []
    )
    return [str(line) for value in values for line in (value if isinstance(value, list) else [value])]
