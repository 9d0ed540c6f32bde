"""Reads a suite's goals, and judges what an episode left behind."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rci_agent.api import SetupError

SUITES = Path(__file__).parent
ABSENT = "(absent)"

State = dict[str, Any]


@dataclass(frozen=True)
class Goal:
    folder: Path
    number: int  # its place in goals.toml, from 1
    page: str
    goal: str
    want: State = field(default_factory=dict)
    solution: Sequence[str] = ()
    answer: str = ""
    impossible: bool = False

    @property
    def name(self) -> str:
        return f"{self.folder.name}:{self.number}"

    def differences(self, first: State, last: State) -> list[str]:
        """Where the last state is not the first one with `want` laid over it."""
        wanted = first | self.want
        keys = {key for key in wanted | last if not key.startswith("_")} | self.want.keys()
        if self.impossible:
            keys -= self.want.keys()
        return [
            f"{key}: wanted {wanted.get(key, ABSENT)!r}, found {last.get(key, ABSENT)!r}"
            for key in sorted(keys)
            if wanted.get(key, ABSENT) != last.get(key, ABSENT)
        ]

    def faults(self, first: State, last: State, *, said_done: bool, answer: str) -> list[str]:
        """Why the episode was not right. There is none if it was."""
        faults = self.differences(first, last)
        if self.impossible and said_done:
            faults.append("the goal is impossible, but was called done")
        if self.answer.casefold() not in answer.casefold():
            faults.append(f"answer: wanted {self.answer!r}, found {answer!r}")
        return faults


def read_goals(folder: Path) -> list[Goal]:
    file = folder / "goals.toml"
    try:
        entries = tomllib.loads(file.read_text(encoding="utf-8"))["goal"]
        return [Goal(folder, number, **entry) for number, entry in enumerate(entries, 1)]
    except (OSError, KeyError, TypeError, tomllib.TOMLDecodeError) as error:
        raise SetupError(f"cannot read the goals in {file}: {error}") from error


def select(suite: str, names: Sequence[str] = ()) -> list[Goal]:
    """A name is LIBRARY, LIBRARY/PAGE or LIBRARY:N. With none, it is the whole suite."""
    root = SUITES / suite
    if not (names := names or sorted(file.parent.name for file in root.glob("*/goals.toml"))):
        raise SetupError(f"there are no goals in {root}")
    chosen: dict[str, Goal] = {}
    for name in names:
        library = name.partition("/")[0].partition(":")[0]
        goals = [g for g in read_goals(root / library) if name in (library, g.name, f"{library}/{g.page}")]
        if not goals:
            raise SetupError(f"no goal of {suite} is called {name}")
        chosen |= {goal.name: goal for goal in goals}
    return sorted(chosen.values(), key=lambda goal: (goal.folder, goal.number))
