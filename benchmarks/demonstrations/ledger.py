"""What a folder of demonstrations holds so far, and so which episode should come next."""

import json
import threading
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import Any

from demonstrations.attempts import Attempt
from demonstrations.episode import Recipe
from demonstrations.shares import is_drilled
from rci_agent.errors import SetupError

FORMAT = 3
# Shares of episodes.
MIX = {"direct": 0.12, "paper": 0.04, "flawed": 0.25, "slipped": 0.08, "reworded": 0.3}
TYPICAL_TOKENS = 1500  # what an episode counts as while it runs, and if it is lost
LOSSES_IN_A_ROW = 8  # after which a task is left out
DRILL_EVERY = 32_000  # tokens of the whole folder, for which each task is due one drill
MOST_DRILLS = 4  # on one page


class Ledger:
    """Safe to share between threads."""

    def __init__(
        self,
        folder: Path,
        shares: dict[str, float],
        budget: int,
        first_seed: int,
        attempts: Sequence[Attempt] = (),
    ) -> None:
        self._path, self._shares, self._budget = folder / "demonstrations.jsonl", shares, budget
        self._lock = threading.Lock()
        self._seed = first_seed
        self._attempts = {
            (attempt.task, attempt.seed): attempt for attempt in attempts if attempt.task in shares
        }
        self._charged: Counter[str] = Counter()
        self._losses: Counter[str] = Counter()
        self.tokens: Counter[str] = Counter()
        self.drill_tokens = 0  # apart, since they count against no task's share
        self.drills: Counter[str] = Counter()
        self.episodes: Counter[str] = Counter()
        self.lost: Counter[str] = Counter()
        self.mix: Counter[str] = Counter()
        self._resume()

    @property
    def total(self) -> int:
        return self.tokens.total() + self.drill_tokens

    def next(self) -> Recipe | None:
        """The task that is furthest behind its share, so that a run is balanced wherever it stops."""
        with self._lock:
            tasks = [task for task in self._shares if self._losses[task] < LOSSES_IN_A_ROW]
            if self.total >= self._budget or not tasks:
                return None
            if self._attempts:
                _, attempt = self._attempts.popitem()
                self._charged[attempt.task] += TYPICAL_TOKENS
                return Recipe(attempt.task, attempt.seed, attempt=attempt)
            task = min(tasks, key=lambda task: self._charged[task] / self._shares[task])
            self._charged[task] += TYPICAL_TOKENS
            # No two episodes share a seed, since related tasks would draw the same words from it.
            seed, self._seed = self._seed, self._seed + 1
            random = Random(f"recipe {seed}")
            wanted = {kind: random.random() < self._chance(kind) for kind in MIX}
        method = "direct" if wanted["direct"] else "paper" if wanted["paper"] else "rci"
        flawed = wanted["flawed"] and method != "direct"
        return Recipe(task, seed, method, flawed, wanted["slipped"], wanted["reworded"])

    def drills_due(self, task: str) -> int:
        """Every task gets as many: an easy task's plan is no easier to check than a hard one's."""
        with self._lock:
            due = self.total // DRILL_EVERY + 1 - self.drills[task]
        return max(min(due, MOST_DRILLS), 0) if is_drilled(task) else 0

    def add(
        self, recipe: Recipe, tokens: int, reason: str = "", drills: int = 0, drill_tokens: int = 0
    ) -> None:
        """An episode that was not solved has no tokens."""
        line = {
            "format": FORMAT,
            **vars(recipe),
            "attempt": bool(recipe.attempt),
            "tokens": tokens,
            "drills": drills,
            "drill_tokens": drill_tokens,
            "reason": reason,
        }
        with self._lock:
            with self._path.open("a", encoding="utf-8") as file:
                file.write(json.dumps(line) + "\n")
            self._charged[recipe.task] -= TYPICAL_TOKENS
            self._count(line)

    def _chance(self, kind: str) -> float:
        """Higher while the kind is behind, since not every episode can be of it."""
        behind = self.mix[kind] < MIX[kind] * self.episodes.total()
        return min(4 * MIX[kind], MIX[kind] + 0.25) if behind else MIX[kind] / 2

    def _count(self, line: dict[str, Any]) -> None:
        task, solved = line["task"], line["tokens"] > 0
        self._attempts.pop((task, line["seed"]), None)
        self._seed = max(self._seed, line["seed"] + 1)
        self._charged[task] += line["tokens"] or TYPICAL_TOKENS
        self._losses[task] = 0 if solved else self._losses[task] + 1
        self.tokens[task] += line["tokens"]
        self.drills[task] += line["drills"]
        self.drill_tokens += line["drill_tokens"]
        (self.episodes if solved else self.lost)[task] += 1
        self.mix.update(kind for kind in MIX if solved and line.get(kind, kind == line["method"]))

    def _resume(self) -> None:
        whole = self._path.read_bytes().rpartition(b"\n") if self._path.exists() else (b"", b"", b"")
        if whole[2]:  # a kill tore the last line
            self._path.write_bytes(whole[0] + whole[1])
        for line in map(json.loads, whole[0].splitlines()):
            if line["format"] != FORMAT:
                raise SetupError(f"{self._path} is of another format: choose another --out")
            self._count(line)
        self._losses.clear()  # whatever was broken may have been mended
