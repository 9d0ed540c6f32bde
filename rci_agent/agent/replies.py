"""The shape of each stage's reply: how to read one, and the grammar that holds a small model to it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from rci_agent.instructions.extraction import DO_LABEL, GROUNDING_LABEL
from rci_agent.instructions.grammar import Control, grammar
from rci_agent.instructions.verbs import Verb

_PLAN = 'root ::= "1. " line ("\\n" [2-9] ". " line){0,8}'
_SHAPES = {
    "plan": _PLAN,
    "revise": _PLAN,
    "critique": 'root ::= "No problems." | "Problem: " line',
    "step": 'root ::= "Next: " line "\\nHere: " evidence "\\nDo: " instruction',
    "state_grounding": "root ::= instruction",
    "agent_grounding": "root ::= instruction",
    "direct": 'root ::= instruction | "[Calculator(" line',
}
# What is left of a reply after a tool call, which ends its line.
_RESTS = {
    "step": 'root ::= ("Here: " evidence "\\n")? "Do: " instruction',
    "direct": _SHAPES["direct"],
}
# Evidence is longer, since a small model finds one of many things by reading them out.
_LINES = r"""
line ::= [^\n]{1,120}
evidence ::= [^\n]{1,400}
"""
_LABELLED_PLAN = re.compile(
    r"(.*)^[ *#]*(?:(?:\w+ )?plan|revision|revised)\**:[\s*]*(1[.)].+)", re.I | re.S | re.M
)
# Without a label, a numbered list is the plan only if the problem was stated before it: it may list problems.
_PLAN_AFTER_PROBLEM = re.compile(r"(\W*problem\W*:[ *]*\w.*[^:\s])\s*\n\s*(1[.)].+)", re.I | re.S)


def reply_grammars(stage: str, verbs: Sequence[Verb], controls: Sequence[Control]) -> tuple[str, str]:
    """For the whole reply, and for its rest after a tool call."""
    rules = _LINES + grammar(verbs, controls)
    return _SHAPES.get(stage, "root ::= line") + rules, _RESTS.get(stage, "root ::= line") + rules


def finds_problem(critique: str) -> bool:
    sound = re.match(r"\W*no problems?\b", critique, re.IGNORECASE)
    return not sound or bool(re.search(r"\b(but|however|except|problem:)", critique, re.IGNORECASE))


def plan_steps(plan: str) -> list[str]:
    return re.findall(r"^\s*\d+[.)]\s*(.+)", plan, re.MULTILINE) or [plan]


@dataclass(frozen=True)
class Critique:
    """A critique may go straight on to its revision, and to the first instructions."""

    verdict: str
    revision: str = ""
    steps: str = ""  # from the first `Next:` or `Do:` line on

    @property
    def objects(self) -> bool:
        return bool(self.verdict) and finds_problem(self.verdict)


def read_critique(reply: str) -> Critique:
    lines = reply.split("\n")
    grounded = (n for n, line in enumerate(lines) if GROUNDING_LABEL.match(line) or DO_LABEL.match(line))
    start = next(grounded, len(lines)) if any(map(DO_LABEL.match, lines)) else len(lines)
    verdict, steps = "\n".join(lines[:start]).strip(), "\n".join(lines[start:])
    # A plan with instructions among its steps would be cut at the first of them.
    if any(re.match(r"\s*\d+[.)] ", line) and not DO_LABEL.match(line) for line in lines[start:]):
        return Critique(verdict, "", steps)
    revision = _LABELLED_PLAN.fullmatch(verdict) or _PLAN_AFTER_PROBLEM.fullmatch(verdict)
    return (
        Critique(revision[1].strip(), revision[2].strip(), steps)
        if revision
        else Critique(verdict, "", steps)
    )
