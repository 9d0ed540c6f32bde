"""Turns what a model did for a node into a script, if that would also be right on other data."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from rci_agent.agent.job import Job
from rci_agent.graph.attempt import Attempt
from rci_agent.graph.outcomes import Outcome
from rci_agent.graph.saved_script import file_placeholder, outputs_in, placeholder
from rci_agent.instructions.parser import Instruction, parse
from rci_agent.instructions.placeholders import PLACEHOLDER, names_in
from rci_agent.instructions.scripts import script_of
from rci_agent.storage import write_whole

_PROGRAM = re.compile(r"\.(py|sh|bash|awk|js|mjs|pl|rb|sql|jq|sed)\b")
# The text that a command prints or writes just as it is typed.
_LITERAL = re.compile(
    r"""\b(?:echo|printf)\b((?:'[^']*'|"[^"]*"|[^'"|;&\n>])*)|\b(?:cat|tee)\b([^\n]*<<-?\s*['"]?(\w+)(?s:.*?)\n\3)"""
)
_FILE_NAME = re.compile(r"[\w-]+(\.[A-Za-z]\w{1,3})\b")


def recorded(attempt: Attempt, job: Job, outcome: Outcome, is_wanted: bool, printed: str = "") -> Outcome:
    """The outcome with its `script`, or with why it `needs_model`. `printed` is what a replay would give."""
    if not (outcome.solved and attempt.has_asked_model):
        return outcome
    text = script_of(attempt.steps, job.variables, attempt.progress.secrets.typable)
    lines = [parse(line) for line in text.split("\n") if line and not line.startswith("#")]
    has_effect = bool(outcome.files) or attempt.has_sent
    is_answered = not outcome.is_files and outcome.data not in ("", printed)
    if is_answered and (is_wanted or not has_effect):
        return replace(outcome, needs_model="its answer is in the model's own words")
    if why := next(_ties_to_data(attempt, lines), ""):
        return replace(outcome, needs_model=why)
    write_whole(path := attempt.home / "script.txt", text)
    return replace(outcome, script=str(path))


def _ties_to_data(attempt: Attempt, lines: Sequence[Instruction]) -> Iterator[str]:
    """Signs that the steps hold something which the model read or worked out in this run."""
    node, given = attempt.inputs.node, attempt.inputs.given
    text = "\n".join(map(str, lines))
    for number in sorted(outputs_in(attempt.inputs.marked("goal"))):
        is_named = any(Path(file).name in text and "/downloads/" not in file for file in given[number].files)
        if not ({placeholder(number), file_placeholder(number)} & names_in(text) or is_named):
            yield f"its steps do not take the output of node {number} as it is"
    if str(attempt.run.folder) in text:
        yield "its steps name a file of this run"
    told = _words(" ".join(node.args.values()))
    passed = _words(" ".join(each.output for each in given.values())) - told
    views = [step["view"] for step in attempt.steps[1:]]
    read = passed | (_words(" ".join(views)) - told)
    for line in lines:
        if node.task == "browser":
            entered = (
                _words(line.text or "") if line.facts.types or line.verb in ("goto", "select") else set()
            )
            own = (
                entered - told if line.facts.types else {word for word in entered - told if _has_digit(word)}
            )
        else:
            own = {word for word in _words(_written_by(line)) - told if word in read or _has_digit(word)}
            own |= {word for word in _words(line.text or "") & passed if _has_digit(word) and len(word) > 2}
        if own:
            yield f'the model typed "{min(own)}", which may hold only for this data'
    if node.task == "terminal":
        goal = " ".join(node.args.values())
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
