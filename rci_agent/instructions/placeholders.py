"""`{{NAME}}` in goals and instructions. A value stays text, even inside a command or an XPath."""

import re
import shlex
from collections.abc import Mapping
from dataclasses import replace

from rci_agent.errors import ActionError
from rci_agent.instructions.arguments import Clue, Target, quote
from rci_agent.instructions.dates import DATE_FORM, date_in, written_as
from rci_agent.instructions.parser import Instruction, Origin

PLACEHOLDER = re.compile(rf"\{{\{{\s*([A-Za-z_][\w-]*)(?::({DATE_FORM}))?\s*\}}\}}")
_HEREDOC = re.compile(
    r"""(?<!<)<<-?[ \t]*(?P<mark>['"\\]?)(?P<end>\w+)['"]?[^\n]*\n(?P<body>.*?)^\t*(?P=end)$""", re.S | re.M
)

Values = Mapping[str, str]


def braced(name: str) -> str:
    return f"{{{{{name}}}}}"


def names_in(text: str) -> set[str]:
    return {found[1] for found in PLACEHOLDER.finditer(text)}


def _value_for(found: re.Match[str], values: Values) -> str:
    """A placeholder that has no value stays as it is."""
    value = values.get(found[1])
    if value is not None and found[2]:
        value = written_as(day, found[2]) if (day := date_in(value)) else None
    return found[0] if value is None else value


def fill_text(text: str, values: Values) -> str:
    return PLACEHOLDER.sub(lambda found: _value_for(found, values), text)


def fill(instruction: Instruction, values: Values) -> Instruction:
    """The result remembers how it was written. Raises `ActionError` if a value cannot stand in its place."""
    wanted = (
        [found for found in PLACEHOLDER.finditer(str(instruction)) if found[1] in values] if values else []
    )
    if not wanted:
        return instruction
    if odd := next((found for found in wanted if found[2] and not date_in(values[found[1]])), None):
        raise ActionError(f"{odd[0]} needs a date such as 2031-02-03, and {odd[1]} is not one")

    def words(text: str) -> str:
        if not (filled := fill_text(text, values)).strip() and filled != text:
            raise ActionError(f"{text} is empty, so it names nothing")
        return filled

    def in_clue(clue: Clue) -> Clue:
        filled = words(clue.words)
        return replace(clue, words=filled, column=words(clue.column), from_variable=filled != clue.words)

    def in_target(target: Target) -> Target:
        value = _fill_xpath(target.value, values) if target.by == "xpath" else words(target.value)
        return replace(
            target,
            value=value,
            column=words(target.column),
            within=tuple(map(in_clue, target.within)),
            from_variable=value != target.value,
        )

    def in_text(text: str) -> str:
        if instruction.verb == "goto":
            return _fill_address(text, values)
        return (fill_command if instruction.facts.is_command else fill_text)(text, values)

    origin = instruction.origin or Origin(instruction, {})
    return replace(
        instruction,
        target=instruction.target and in_target(instruction.target),
        onto=instruction.onto and in_target(instruction.onto),
        about=instruction.about and in_clue(instruction.about),
        text=instruction.text and in_text(instruction.text),
        file=instruction.file and fill_text(instruction.file, values),
        old=instruction.old and fill_text(instruction.old, values),
        origin=replace(origin, values={**origin.values, **{found[1]: values[found[1]] for found in wanted}}),
    )


def _fill_address(address: str, values: Values) -> str:
    """In the query, a value cannot add a parameter."""
    path, mark, query = address.partition("?")
    return fill_text(path, values) + mark + PLACEHOLDER.sub(lambda found: _in_query(found, values), query)


def _in_query(found: re.Match[str], values: Values) -> str:
    value = _value_for(found, values)
    return (
        value
        if value == found[0]
        else re.sub(r"[&#+]|%(?![0-9A-Fa-f]{2})", lambda m: f"%{ord(m[0]):02X}", value)
    )


def fill_command(command: str, values: Values) -> str:
    """Quote each value for the place in the shell command where it lands."""
    closers = [""]  # what would end each quote or substitution that is open

    def next_token(found: re.Match[str]) -> str:
        token, inside = found[0], closers[-1]
        if found[1] in values:
            beside = (
                found.string[: found.start()].rstrip("'\"")[-1:]
                + found.string[found.end() :].lstrip("'\"")[:1]
            )
            if not values[found[1]].strip() and set(beside) & set("/*"):
                raise ActionError(f"{token} is empty, so its path would stand for a whole folder")
            return _shell_text(_value_for(found, values), inside)
        if token == inside or (inside == "'" and token == "\\'"):
            closers.pop()
        elif token in ("$(", "`") and inside != "'":
            closers.append(")" if token == "$(" else "`")
        elif token in ("'", '"', "(") and inside not in ("'", '"'):
            closers.append(")" if token == "(" else token)
        return token

    tokens = re.compile(rf"""{PLACEHOLDER.pattern}|\\[^{{]|\$\(|['"`()]""")
    parts, done = [], 0
    for heredoc in _HEREDOC.finditer(command):
        before = tokens.sub(next_token, command[done : heredoc.start("body")])
        is_quoted = closers[-1] in ("'", '"')  # so it only looks like a heredoc
        parts += [
            before,
            tokens.sub(next_token, heredoc["body"]) if is_quoted else _fill_heredoc(heredoc, values),
        ]
        done = heredoc.end("body")
    return "".join(parts) + tokens.sub(next_token, command[done:])


def _fill_heredoc(heredoc: re.Match[str], values: Values) -> str:
    """Quotes mean nothing there, so a value that could end it or upset the terminal is refused."""

    def text_for(found: re.Match[str]) -> str:
        value = _value_for(found, values)
        if re.search(r"[\x00-\x09\x0b-\x1f\x7f]", value):
            raise ActionError(
                f"{found[0]} holds a control character, which a heredoc cannot take: use `write`"
            )
        return value if heredoc["mark"] else re.sub(r"[$`\\]", r"\\\g<0>", value)

    body = PLACEHOLDER.sub(text_for, heredoc["body"])
    if heredoc["end"] in body.split("\n"):
        raise ActionError(f"a value holds the line {quote(heredoc['end'])}, which would end the heredoc")
    return body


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
