"""Limits on steps, model calls and time, and the count of what was spent."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace


@dataclass
class Spend:
    steps: int = 0
    model_calls: int = 0
    prompt_tokens: int = 0
    cached_tokens: int = 0  # part of prompt_tokens
    completion_tokens: int = 0
    uncounted_calls: int = 0  # calls whose tokens the provider did not report
    cache_write_tokens: int = 0  # part of prompt_tokens, and none of cached_tokens


@dataclass
class Budget:
    """Each goal has its own, and the nodes of a task graph share one. By default it only counts."""

    max_steps: float = math.inf
    max_calls: float = math.inf
    max_seconds: float = math.inf
    spent: Spend = field(default_factory=Spend)
    max_reply_tokens: float = math.inf
    _clock_start: float = field(default_factory=time.monotonic)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def after(self, spent: Spend) -> "Budget":
        """The same limits for a further goal. The count goes on, so that the result has the whole bill."""
        steps, calls = self.max_steps + spent.steps, self.max_calls + spent.model_calls
        return Budget(steps, calls, self.max_seconds, replace(spent))

    def add(self, **amounts: int) -> None:
        with self._lock:
            for name, amount in amounts.items():
                setattr(self.spent, name, getattr(self.spent, name) + amount)

    @property
    def seconds_left(self) -> float:
        return self.max_seconds - (time.monotonic() - self._clock_start)

    @property
    def out_of_time(self) -> bool:
        return self.seconds_left < 0

    def restart_clock(self) -> None:
        self._clock_start = time.monotonic()

    def excuse(self, seconds: float) -> None:
        """Time spent waiting for a person or a rate limit is not the agent's."""
        self._clock_start += seconds

    @contextmanager
    def paused(self) -> Iterator[None]:
        started = time.monotonic()
        try:
            yield
        finally:
            self.excuse(time.monotonic() - started)
