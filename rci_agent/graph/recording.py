"""Turns what a model did for a node into a script, if that would also be right on other data."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

from rci_agent.agent.job import Job
from rci_agent.errors import ActionError, SetupError
from rci_agent.graph.attempt import Attempt
from rci_agent.graph.nodes import Node
from rci_agent.graph.outcomes import Outcome
from rci_agent.graph.saved_script import marked, outputs_among, outputs_in
from rci_agent.instructions.parser import Instruction
from rci_agent.instructions.placeholders import PLACEHOLDER
from rci_agent.instructions.recording import record
from rci_agent.instructions.scripts import ParsedScript
from rci_agent.storage import write_whole

OWN_WORDS = "its answer is in the model's own words"
FEW_WORDS = 6  # more words of the model's own are a text that it has composed

_CONDITION = re.compile(r"\b(if|unless|otherwise|whether|in case)\b", re.IGNORECASE)
_CHOOSING = re.compile(
    rf"{_CONDITION.pattern}|\b(each|every|whose|(which|that) (is|are|has|have)|most|least|best"
    r"|(cheap|new|lat|old|earli|high|low|larg|small|bigg|near)est)\b",
    re.IGNORECASE,
)
_DECIDING = re.compile(r"\b(if|case|awk|grep|find|jq|sed|test|python3?)\b|\|\||\[ ")
_PROGRAM = re.compile(r"\.(py|sh|bash|awk|js|mjs|pl|rb|sql|jq|sed)\b")
# The text that a command prints or writes just as it is typed.
_LITERAL = re.compile(
    r"""\b(?:echo|printf)\b((?:'[^']*'|"[^"]*"|[^'"|;&\n>])*)|\b(?:cat|tee)\b([^\n]*<<-?\s*['"]?(\w+)(?s:.*?)\n\3)"""
)
_FILE_NAME = re.compile(r"[\w-]+(\.[A-Za-z]\w{1,3})\b")


def recorded(attempt: Attempt, job: Job, outcome: Outcome, is_wanted: bool, replayed: str) -> Outcome:
    """The outcome with its `script`, or with why it `needs_model`. A replay would give `replayed`."""
    if not attempt.has_asked_model:
        return outcome
    secrets = attempt.progress.secrets
    try:
        recording = record(attempt.steps, secrets.redact_within(dict(job.variables)), secrets.typable)
        script = ParsedScript.parse(recording.text, attempt.steps[0]["place"])
    except (ActionError, SetupError) as error:  # as for a step that is too long for a line
        return replace(outcome, needs_model=f"its steps make no script: {error}")
    write_whole(path := attempt.home / "script.txt", recording.text)
    unkept = (f"its steps hold only for this {name}: {why}" for name, why in recording.unkept.items())
    if why := next(chain(unkept, _ties_to_data(attempt, script), _choices(attempt.inputs.node, script)), ""):
        return replace(outcome, needs_model=why)
    has_effect = bool(outcome.files) or attempt.has_sent
    if outcome.data not in ("", replayed) and (is_wanted or not has_effect):
        return replace(outcome, needs_model=OWN_WORDS)
    return replace(outcome, script=str(path))


def _ties_to_data(attempt: Attempt, script: ParsedScript) -> Iterator[str]:
    """Signs that the steps hold something which the model read or worked out in this run."""
    node, given = attempt.inputs.node, attempt.inputs.given
    lines = [line.instruction for line in script.lines]
    text, named = "\n".join(map(str, lines)), outputs_in(node.args.get("goal", ""))
    for number in sorted(named - outputs_among(script.names)):
        if not any(Path(file).name in text and "/downloads/" not in file for file in given[number].files):
            yield f"its steps do not take the output of node {number} as it is"
    if str(attempt.run.folder) in text:
        yield "its steps name a file of this run"
    told = _words(" ".join(marked(value) for value in node.args.values()))
    passed = _words(" ".join(each.output for each in given.values())) - told
    read = passed | (_words(" ".join(step["view"] for step in attempt.steps[1:])) - told)
    if own := (_words(attempt.inputs.item) & _words(text)) - told:
        yield f'its steps hold "{min(own)}", a part of this line'
    for line in lines:
        if node.task == "browser":
            own = _words(line.text or "") - told if line.facts.types or line.verb == "select" else set()
            own |= {word for word in _words(str(line)) & passed if _has_digit(word)}
        else:
            own = {word for word in _words(_written_by(line)) - told if word in read or _has_digit(word)}
            own |= {word for word in _words(line.text or "") & passed if _has_digit(word) and len(word) > 2}
            own |= prose if len(prose := _words(_written_by(line)) - told) > FEW_WORDS else set()
        if own:
            yield f'the model typed "{min(own)}", which may hold only for this data'


def _choices(node: Node, script: ParsedScript) -> Iterator[str]:
    """Signs that the model chose its steps by what it saw, so that other data would call for others."""
    goal, text = node.args.get("goal", ""), "\n".join(str(line.instruction) for line in script.lines)
    if node.task == "browser":
        acts = any(line.instruction.verb not in ("collect", "done") for line in script.lines)
        if acts and (found := _CHOOSING.search(re.sub(r'"[^"]*"', "", goal))):
            yield f'its goal says "{found[0]}", which takes a look at the page'
        return
    if (found := _CONDITION.search(goal)) and not _DECIDING.search(text):
        yield f'its goal says "{found[0]}", and no command decides that'
    names = {found[0]: found[1] for found in _FILE_NAME.finditer(text) if found[0] not in goal}
    if any(count > 1 and not _PROGRAM.match(kind) for kind, count in Counter(names.values()).items()):
        yield "its steps go through files by name"


def _written_by(line: Instruction) -> str:
    if line.verb in ("write", "edit"):
        return "" if _PROGRAM.search(line.file or "") else line.text or ""
    literals = (found[1] or found[2] or "" for found in _LITERAL.finditer(line.text or ""))
    plain = (each for each in literals if not _PROGRAM.search(each.partition("\n")[0]))
    # What a program or a variable fills in is worked out afresh.
    return re.sub(r"\$\(.*\)|\$\{?\w+|%[\d.-]*\w|\\[nt]", " ", "\n".join(plain))


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", PLACEHOLDER.sub(" ", text).casefold()))


def _has_digit(word: str) -> bool:
    return any(map(str.isdigit, word))
