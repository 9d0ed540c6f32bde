"""The run's status and answer, from what its nodes really did."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from rci_agent.errors import SOLVED, ActionError, Fault, Stop
from rci_agent.graph.drafts import TESTS
from rci_agent.graph.graph_run import GraphRun
from rci_agent.graph.nodes import Node, ends, redacted
from rci_agent.graph.outcomes import Outcome, gravest
from rci_agent.graph.planner import OUTPUTS_SHOWN, conversation, results_told
from rci_agent.graph.progress import Progress
from rci_agent.runtime.result import Result
from rci_agent.runtime.schema import Schema

FILES_NAMED = 10
MISFITS_ALLOWED = 2

_NOT_REACHED = re.compile(r"[\s*#]*not reached\b", re.IGNORECASE)
_REPORTED = ("status", "output", "reason", "ran_on", "replanned", "resumed", "warning")


def result_of(
    run: GraphRun, progress: Progress, written: Sequence[Node], stop: Stop | None, schema: Schema | None
) -> Result:
    """`written` is the user's own plan. `stop` is why the graph never started, if it did not."""
    nodes = sorted(progress.nodes, key=lambda node: node.id)
    outcomes = {
        node.id: progress.outcomes.get(node.id, Outcome("skipped", reason="it was not reached"))
        for node in nodes
    }
    top = [node for node in nodes if node.id not in progress.parents]
    ending, answer = stop or _ending(top, outcomes, written), ""
    details: dict[str, Any] = {"nodes": [_row(node, outcomes[node.id], progress) for node in nodes]}
    details["warnings"] = [
        f"{node}: {outcomes[node.id].warning}" for node in nodes if outcomes[node.id].warning
    ]
    if schema and ending.status in SOLVED:
        try:
            answer = _fitted(run, progress.goal, top, outcomes, schema)
            details["data"] = schema.data_of(answer)
        except (Stop, Fault) as error:
            ending = error if isinstance(error, Stop) else Stop("error", str(error))
    elif not stop:
        answer = _worded(run, progress, outcomes)
        if ending.status == "claimed" and progress.goal and run.mind.model and _NOT_REACHED.match(answer):
            ending = Stop("failed", "every node ended, but their results do not reach the goal")
        answer = "\n".join(filter(None, [answer, *_facts(nodes, outcomes)]))
    reason, answer = run.secrets.redact(ending.reason), run.secrets.redact(answer)
    return Result(
        ending.status, reason, answer, progress.goal, spent=replace(run.budget.spent), details=details
    )


def _ending(nodes: Sequence[Node], outcomes: Mapping[int, Outcome], written: Sequence[Node]) -> Stop:
    if worst := gravest(outcomes[node.id] for node in nodes):
        node = next(node for node in nodes if outcomes[node.id] is worst)
        return Stop("failed" if worst.status == "skipped" else worst.status, f"{node}: {worst.reason}")
    # A check that the model wrote could be `true`, so only the user's own vouch for the run.
    checked = {node.id for node in written if any(node.args.get(key, "").strip() for key in TESTS)}
    last = [node.id for node in ends(nodes)]
    if all(number in checked and outcomes[number].status == "verified" for number in last):
        return Stop("verified", "; ".join(outcomes[number].reason for number in last))
    return Stop("claimed")


def _worded(run: GraphRun, progress: Progress, outcomes: Mapping[int, Outcome]) -> str:
    """The model words the answer. What it may not see, or would have to retell, is added as it is."""
    goal, nodes = progress.goal, progress.top
    solved = [node for node in nodes if outcomes[node.id].solved]
    last = {node.id: outcomes[node.id] for node in ends(solved)}
    texts = {number: outcome.output for number, outcome in last.items() if not outcome.is_files}
    room = OUTPUTS_SHOWN // max(len(last), 1)
    whole = [n for n, text in texts.items() if last[n].private or last[n].is_composed or len(text) > room]
    if not (goal and run.mind.model) or all(each.private for each in last.values()):
        return "\n".join(filter(None, texts.values()))
    results = results_told(
        nodes, outcomes, parts=[node for node in progress.nodes if node.id in progress.parents]
    )
    prompt = run.render("graph_respond", goal=goal, results=results, whole=whole, schema="")
    try:
        reply = conversation(run, run.render("graph_helper")).ask("graph_respond", prompt)
    except (Stop, Fault) as error:
        run.record("notice", text=f"The answer is the bare outputs: {error}")
        return "\n".join(filter(None, texts.values()))
    return "\n".join([reply, *(texts[n] for n in whole if texts[n].strip() not in reply)])


def _fitted(
    run: GraphRun, goal: str, nodes: Sequence[Node], outcomes: Mapping[int, Outcome], schema: Schema
) -> str:
    """An answer that fits the schema: the last node's output as it is, or else the model's."""
    last = [outcomes[node.id] for node in ends(nodes)]
    try:
        if len(last) == 1:
            schema.data_of(last[0].output)
            return last[0].output
    except ActionError as misfit:
        if run.mind.model is None:
            raise Stop("failed", str(misfit)) from misfit
    if sum(len(each.output) for each in last) > OUTPUTS_SHOWN:
        raise Stop(
            "failed", "the outputs are too long for the model to retype: let the last node print the JSON"
        )
    run = run.discreet(any(each.private for each in outcomes.values()))
    chat = conversation(run, run.render("graph_helper"))
    results = results_told(nodes, outcomes, private_too=True)
    prompt = run.render("graph_respond", goal=goal, results=results, whole=[], schema=str(schema))
    for _ in range(MISFITS_ALLOWED + 1):
        if _NOT_REACHED.match(answer := chat.ask("graph_respond", prompt)):
            raise Stop("failed", answer[:500])
        try:
            schema.data_of(answer)
        except ActionError as misfit:
            prompt = str(misfit)
        else:
            return answer
    raise Stop("failed", prompt)


def _facts(nodes: Sequence[Node], outcomes: Mapping[int, Outcome]) -> list[str]:
    """Files, warnings and failures are listed by code, and never left to the model."""
    lines = []
    if files := list(dict.fromkeys(file for outcome in outcomes.values() for file in outcome.files)):
        more = f" and {len(files) - FILES_NAMED} more" * (len(files) > FILES_NAMED)
        lines.append(f"Files: {', '.join(files[:FILES_NAMED])}{more}")
    for node in nodes:
        if not (outcome := outcomes[node.id]).solved:
            lines.append(f"{str(node).capitalize()} {outcome.status}: {outcome.reason}")
        elif outcome.warning:
            lines.append(f"Warning about {node}: {outcome.warning}")
    return lines


def _row(node: Node, outcome: Outcome, progress: Progress) -> dict[str, Any]:
    row = redacted(node, progress.secrets).as_json() | {key: getattr(outcome, key) for key in _REPORTED}
    row["files"] = list(map(progress.secrets.redact, outcome.files))
    return row | ({"part_of": progress.parents[node.id]} if node.id in progress.parents else {})
