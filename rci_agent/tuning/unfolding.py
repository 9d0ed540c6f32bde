"""Splits a large model's replies into the calls that a small model would have made.

The small model is held to a grammar that admits one verdict, one plan or one instruction at a time.
"""

from collections.abc import Iterator, Sequence

from rci_agent.agent.replies import read_critique
from rci_agent.errors import ActionError
from rci_agent.instructions.extraction import DO_LABEL, GROUNDING_LABEL, instructions_in
from rci_agent.instructions.verbs import VERBS
from rci_agent.runtime.trace import Event

_BARE_STAGES = ("direct", "agent_grounding", "state_grounding")  # their replies are the instruction alone


def one_job_a_call(events: Sequence[Event]) -> Iterator[Event]:
    """One episode. Each instruction gets a call of its own, just before its step."""
    waiting: list[Event] = []
    stage, grounding = "step", {"next": "go on", "here": "as before"}
    for event in events:
        if event["type"] in ("step", "rejected") and waiting:
            yield waiting.pop(0)
        if event["type"] != "call" or event["cut_off"]:
            yield event
            continue
        stage = event["stage"] if event["stage"] in ("step", "direct") else stage
        reply, is_critique = event["reply"], event["stage"] == "critique" and event["values"].get("goes_on")
        if is_critique:
            critique = read_critique(reply)
            yield {**event, "reply": critique.verdict or "No problems."}
            if critique.revision:
                yield _call("revise", critique.revision, comment="")
            reply = critique.steps
        lines = reply.split("\n")
        lead = lines[: next((n for n, line in enumerate(lines) if DO_LABEL.match(line)), len(lines))]
        grounding |= {m[1].lower(): line[m.end() :] for line in lead if (m := GROUNDING_LABEL.match(line))}
        instructions = _labelled_instructions(reply) if lead != lines else []
        label = "Next: {next}\nHere: {here}\nDo: ".format_map(grounding) if stage == "step" else ""
        waiting = [_call(stage, label + instruction) for instruction in instructions]
        if is_critique:
            continue
        if event["stage"] in _BARE_STAGES and instructions and (instructions[1:] or not lead):
            event = {**event, "reply": instructions[0]}
        elif instructions[1:]:
            event = {**event, "reply": "\n".join([*lead, f"Do: {instructions[0]}"])}
        yield event
        waiting = waiting[1:]


def _labelled_instructions(reply: str) -> list[str]:
    try:
        return list(map(str, instructions_in(reply, VERBS)))
    except ActionError:
        return []


def _call(stage: str, reply: str, **values: str) -> Event:
    return {"type": "call", "stage": stage, "reply": reply, "values": values, "cut_off": False}
