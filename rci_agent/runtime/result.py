"""How the work on a goal ended."""

import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from rci_agent.errors import SOLVED, Status
from rci_agent.runtime.budget import Spend
from rci_agent.runtime.trace import FORMAT
from rci_agent.storage import write_whole


@dataclass(frozen=True)
class Result:
    """How the work on a goal ended.

    Attributes:
        status: `verified` or `claimed` if it was solved, and otherwise why not (docs/formats.md).
        reason: The evidence or the cause, in one line.
        answer: What the agent answered, if the goal was a question.
        goal: The goal, with its variables filled in and its secrets hidden.
        raw_reward: A benchmark task's own score.
        spent: The steps, model calls and tokens that it took.
        seconds: How long it took.
        lasting_fault: Whether it ended in an error that the next goal would meet too.
        run_dir: The folder that holds its trace.
        details: What one command adds, such as `downloads` or `changed_files`.
    """

    status: Status
    reason: str = ""
    answer: str = ""
    goal: str = ""
    raw_reward: float | None = None
    spent: Spend = field(default_factory=Spend)
    seconds: float = 0.0
    lasting_fault: bool = False
    run_dir: str = ""
    details: dict[str, Any] = field(default_factory=dict)

    @property
    def solved(self) -> bool:
        return self.status in SOLVED

    @property
    def data(self) -> Any:
        """The answer as a value that fits the schema, or None if there was none."""
        return self.details.get("data")

    @property
    def rows(self) -> list[dict[str, Any]]:
        """With `each`: the `row`, `status`, `answer` and `reason` of every row."""
        return list(self.details.get("rows", []))

    def to_json(self) -> dict[str, Any]:
        fields = asdict(self)
        del fields["lasting_fault"]
        spent, details = fields.pop("spent"), fields.pop("details")
        return {**fields, **spent, **details}


def save_result(result: Result, folder: Path) -> Result:
    """Write `result.json`, and return the result with that folder as its `run_dir`."""
    result = replace(result, run_dir=str(folder))
    write_whole(folder / "result.json", json.dumps({"format": FORMAT, **result.to_json()}, indent=2) + "\n")
    return result
