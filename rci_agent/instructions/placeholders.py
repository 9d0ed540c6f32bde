"""`{{NAME}}` in goals and instructions. A value stays text, even inside a command or an XPath."""

import re
import shlex
from collections.abc import Callable, Mapping
from dataclasses import replace

from rci_agent.instructions.arguments import Target
from rci_agent.instructions.parser import Instruction

PLACEHOLDER = re.compile(r"\{\{\s*([A-Za-z_][\w-]*)\s*\}\}")

Values = Mapping[str, str]


def names_in(text: str) -> set[str]:
    return set(PLACEHOLDER.findall(text))


def fill_text(text: str, values: Values) -> str:
    return PLACEHOLDER.sub(lambda found: values.get(found[1], found[0]), text)


def fill(instruction: Instruction, values: Values) -> Instruction:
    def in_target(target: Target) -> str:
        return (_fill_xpath if target.by == "xpath" else fill_text)(target.value, values)

    in_text = fill_command if instruction.facts.is_command else fill_text
    return _rewrite(instruction, lambda text: in_text(text, values), in_target)


def unfill(instruction: Instruction, values: Values) -> Instruction:
    """Put placeholders where these values stand as whole words, if filling them gives the same step."""
    names = {value: name for name, value in values.items() if value.strip()}
    if not names:
        return instruction
    anywhere = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))

    def in_text(text: str) -> str:
        return re.sub(rf"(?<![^\W_])(?:{anywhere})(?![^\W_])", lambda m: f"{{{{{names[m[0]]}}}}}", text)

    def in_target(target: Target) -> str:
        if target.by == "xpath":  # outside its strings, a number is a position and a word is a tag
            return re.sub(r'"[^"]*"', lambda found: in_text(found[0]), target.value)
        return in_text(target.value) if target.by == "name" else target.value

    general = _rewrite(instruction, in_text, in_target)
    return general if fill(general, values) == instruction else instruction


def fill_command(command: str, values: Values) -> str:
    """Quote each value for the place in the shell command where it lands."""
    closers = [""]  # what would end each quote or substitution that is open

    def next_token(found: re.Match[str]) -> str:
        token, inside = found[0], closers[-1]
        if found[1] in values:
            return _shell_text(values[found[1]], inside)
        if token == inside or (inside == "'" and token == "\\'"):
            closers.pop()
        elif token in ("$(", "`") and inside != "'":
            closers.append(")" if token == "$(" else "`")
        elif token in ("'", '"', "(") and inside not in ("'", '"'):
            closers.append(")" if token == "(" else token)
        return token

    return re.sub(rf"""{PLACEHOLDER.pattern}|\\[^{{]|\$\(|['"`()]""", next_token, command)


def _shell_text(value: str, inside: str) -> str:
    special = {"'": "'", '"': '"$`\\!'}.get(inside)
    if re.search(r"[\x00-\x1f\x7f`]", value):
        # A terminal acts on control characters even inside quotes, and so do backquotes.
        word = "$'" + re.sub(r"[\x00-\x1f\x7f`'\\]", lambda m: f"\\x{ord(m[0]):02x}", value) + "'"
    elif special and not set(value) & set(special):
        return value
    else:
        word = shlex.quote(value)
    return f"{inside}{word}{inside}" if special else word


def xpath_text(text: str) -> str:
    """An XPath expression for exactly this text."""
    if '"' not in text:
        return f'"{text}"'
    return "concat(" + ", '\"', ".join(f'"{part}"' for part in text.split('"')) + ")"


def _fill_xpath(xpath: str, values: Values) -> str:
    def next_token(found: re.Match[str]) -> str:
        token = found[0]
        if not names_in(token) & values.keys():
            return token
        text = fill_text(token[1:-1] if token[0] in "'\"" else token, values)
        return text if token[0] == "{" and text.isdecimal() else xpath_text(text)

    return re.sub(rf"""'[^']*'|"[^"]*"|{PLACEHOLDER.pattern}""", next_token, xpath)


def _rewrite(
    instruction: Instruction, in_text: Callable[[str], str], in_target: Callable[[Target], str]
) -> Instruction:
    target, onto, text = instruction.target, instruction.onto, instruction.text
    return replace(
        instruction,
        target=target and replace(target, value=in_target(target)),
        onto=onto and replace(onto, value=in_target(onto)),
        text=text and in_text(text),
        file=instruction.file and in_text(instruction.file),
        old=instruction.old and in_text(instruction.old),
    )
