"""Words a recorded episode again, in the templates of the adapter that is to learn from it.

The model that played the episode may have been spoken to in other templates, so its prompts cannot be learnt
as they are. The trace holds what they were made from.
"""

from collections.abc import Sequence

from rci_agent.agent.briefing import Briefing
from rci_agent.models.templates import Templates
from rci_agent.runtime.trace import Event
from rci_agent.tuning.recovery import with_sources
from rci_agent.tuning.unfolding import one_job_a_call


def reworded(events: Sequence[Event], templates: Templates) -> list[Event]:
    """One episode, from its `start`.

    If nothing tells what its prompts were made from, they stay as they are.
    """
    events = with_sources(events)
    if not any("opening" in event for event in events):
        return list(events)
    briefing = Briefing(templates, events[0]["goal"], events[0]["place"])
    result: list[Event] = []
    steps: list[Event] = []
    view, length = "", 0  # of the conversation, in messages
    unanswered: Event | None = None
    for event in one_job_a_call(events):
        view = event.get("view", view)
        if event["type"] == "step":
            steps.append(event)
        elif event["type"] == "call":
            # After an empty or cut-off reply, the same prompt is sent again.
            if not (unanswered and all(unanswered.get(key) == event.get(key) for key in ("kept", "added"))):
                kept = min(length, 1) if "opening" in event else length
                added = _messages(event, kept == 0, briefing, templates, view, steps)
            unanswered = event if event["cut_off"] or not event["reply"] else None
            length = length if unanswered else kept + len(added) + 1
            event = {**event, "kept": kept, "added": added}
        result.append(event)
    return result


def _messages(
    call: Event, is_first: bool, briefing: Briefing, templates: Templates, view: str, steps: Sequence[Event]
) -> list[dict[str, str]]:
    if call["stage"] == "continue":
        return [{"role": "user", "content": templates.render("continue")}]
    system = [{"role": "system", "content": briefing.system(call["opening"])}] if is_first else []
    prompt = briefing.message(call["stage"], call["values"], view, steps, call.get("opening"))
    return [*system, {"role": "user", "content": prompt.text}]
