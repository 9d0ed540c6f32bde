"""The model's own failed episodes, which a teacher plays again up to the first mistake and then mends."""

from dataclasses import dataclass
from pathlib import Path

from rci_agent.errors import SetupError
from rci_agent.runtime.trace import is_stepwise, read_trace


@dataclass(frozen=True)
class Attempt:
    task: str
    seed: int
    plan: str
    steps: tuple[str, ...]  # the whole replies


def failed_attempts(run: Path, first_seed: int) -> list[Attempt]:
    """From the folder of a bench run with the method `rci`."""
    attempts = []
    for path in sorted(run.glob("traces/*/*.jsonl")):
        events = read_trace(path)
        seed = events[0]["seed"]
        if seed < first_seed:
            raise SetupError(f"{run} has seed {seed}, and training seeds start at {first_seed}")
        calls = [event for event in events if event["type"] == "call" and not is_stepwise(event)]
        replies = [(call["stage"], call["reply"]) for call in calls]
        if events[-1].get("status") in ("failed", "stuck", "over_budget") and "plan" in dict(replies):
            steps = tuple(reply for stage, reply in replies if stage == "step")
            attempts.append(Attempt(path.parent.name, seed, dict(replies)["plan"], steps))
    return attempts
