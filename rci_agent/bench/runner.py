"""Shares a run's episodes among workers, records each as it ends, and knows when to stop."""

import queue
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Literal

from rci_agent.agent import Agent
from rci_agent.bench.conditions import conditions_of
from rci_agent.bench.folder import Manifest, RunFolder, default_folder, open_folder, spend_of
from rci_agent.bench.scores import Episode, Key, Prices, Summary
from rci_agent.bench.suites import Selection, definition, tasks_of
from rci_agent.bench.task import Task
from rci_agent.bench.worker import Gated, Halted, LocalWorker, Played, Worker
from rci_agent.errors import SetupError
from rci_agent.models.base import Model
from rci_agent.runtime.album import Screenshots
from rci_agent.runtime.trace import Event, Listener, Trace

# Given a task's name, a seed and that episode's trace: the episode's model, and who hears its events.
ModelFor = Callable[[str, int, Trace], tuple[Model, Listener | None]]

MOST_EPISODES = 1_000_000
SEED_LIMIT = 2**31
TRIES_AFTER_CRASH = 3
ERRORS_IN_A_ROW = 10
SECONDS_TO_UNWIND = 3


class Watcher:
    """Override these to follow a benchmark run. They are called one at a time, from any thread."""

    def begin(self, folder: RunFolder, workers: int) -> None:
        """Before any episode.

        Args:
            folder: The run's folder, with the episodes that it holds so far.
            workers: How many episodes will be played at once.
        """

    def event(self, key: Key, event: Event) -> None:
        """For each event of each episode's trace.

        Args:
            key: The episode's task and seed.
            event: A line of its trace (docs/formats.md).
        """

    def finished(self, episode: Episode) -> None:
        """Once an episode is on disk.

        Args:
            episode: Its task, seed, status, reward and cost.
        """


def bench(
    targets: Selection | Sequence[Selection],
    agent: Agent | None = None,
    *,
    episodes: int = 1,
    seed: int = 0,
    workers: int = 1,
    out: Path | str | None = None,
    view: Literal["compact", "raw"] = "compact",
    max_tokens: int | None = None,
    prices: Prices | None = None,
    screenshots: Screenshots = "failures",
    headed: bool = False,
    ray: str | None = None,
    watcher: Watcher | None = None,
    model_for: ModelFor | None = None,
    label: str = "",
) -> Summary:
    """Score an agent on tasks, less the episodes that `out` has already scored. This is `rci bench`.

    Args:
        targets: Suites and tasks by name, paths of your own pages, or `Task` objects.
        agent: The model and method. By default it is the embedded model.
        episodes: How many seeds of each task are played.
        seed: The first seed.
        workers: How many episodes are played at once.
        out: The run's folder. The same call with the same folder resumes.
        view: "raw" shows the model the page's HTML, as the paper did.
        max_tokens: No model call starts once the folder has spent this many tokens.
        prices: What tokens cost, for the summary.
        screenshots: Keep the last frame of "failures", "all" frames, or "none".
        headed: Show the browser's window.
        ray: The address of a Ray cluster to play on.
        watcher: Follows the run's events.
        model_for: Gives each episode a stand-in for the model, such as a scripted teacher.
        label: Says who plays in the model's place. Every summary and report shows it, so that such a score
            cannot pass for the agent's.
    """
    targets = [targets] if isinstance(targets, Selection) else targets
    tasks = {task.name: task for task in tasks_of(targets, raw_view=view == "raw")}
    if min(episodes, workers) < 1 or episodes * len(tasks) > MOST_EPISODES:
        raise SetupError(f"a run has 1 to {MOST_EPISODES:,} episodes in all, and at least one worker")
    if not 0 <= seed <= SEED_LIMIT - episodes:
        raise SetupError(f"seeds go from 0 to {SEED_LIMIT - 1}")
    if model_for and not label:
        raise SetupError("model_for needs a label that says who plays")
    if ray and (model_for or headed):
        raise SetupError("--ray cannot be used with --headed or model_for")
    agent = agent or Agent()
    agent = replace(agent, model=None if model_for else agent.model or "embedded")
    # Read once, so that every worker is given what the folder records, whatever is edited meanwhile.
    agent = replace(agent, prompts=agent.prompt_texts() or None)

    with ExitStack() as stack:
        model = stack.enter_context(agent.connected())
        manifest = Manifest(
            conditions_of(agent, model, view, label),
            {name: definition(task) for name, task in tasks.items()},
            list(tasks),
            list(range(seed, seed + episodes)),
            asdict(prices) if prices else None,
        )
        names = [Path(target).name if isinstance(target, str | Path) else target.name for target in targets]
        folder = stack.enter_context(open_folder(Path(out or default_folder(names, manifest)), manifest))
        count = min(workers, len(folder.pending()))
        team: Sequence[Worker]
        if ray and count:
            from rci_agent.bench.cluster import ray_workers

            team = stack.enter_context(ray_workers(ray, count, agent, screenshots))
        else:
            team = [LocalWorker(agent, screenshots, headed) for _ in range(count)]
        dispatch = _Dispatch(
            folder, tasks, _models(agent, model, model_for), watcher or Watcher(), max_tokens
        )
        return dispatch.complete(team)


def _models(agent: Agent, model: Model | None, stand_ins: ModelFor | None) -> ModelFor:
    def model_for(task: str, seed: int, trace: Trace) -> tuple[Model, Listener | None]:
        if stand_ins:
            stand_in, listener = stand_ins(task, seed, trace)
            return agent.prompted(stand_in), listener
        assert model is not None
        return model, None

    return model_for


class _Dispatch:
    def __init__(
        self,
        folder: RunFolder,
        tasks: dict[str, Task],
        model_for: ModelFor,
        watcher: Watcher,
        cap: int | None,
    ) -> None:
        self._folder, self._tasks, self._model_for, self._watcher = folder, tasks, model_for, watcher
        self._pending = deque(folder.pending())
        self._lock = threading.RLock()
        self._stopped = ""  # once set, no further episode starts
        self._abandoned = False  # once set, nothing further is recorded
        self._errors_in_a_row = 0
        self._begun: set[Key] = set()
        self._cap = cap
        self._tokens = folder.tokens_spent()
        self._uncounted = False

    def complete(self, team: Sequence[Worker]) -> Summary:
        self._watcher.begin(self._folder, len(team))
        endings: queue.SimpleQueue[BaseException | None] = queue.SimpleQueue()
        # Daemon threads, so that Ctrl-C does not have to wait for a slow reply.
        threads = [threading.Thread(target=self._work, args=(one, endings), daemon=True) for one in team]
        for thread in threads:
            thread.start()
        try:
            errors = []
            for _ in threads:
                if error := endings.get():
                    if not isinstance(error, Exception):
                        raise error
                    errors.append(error)  # the episodes in flight are paid for, so they are finished first
            if errors:
                raise errors[0]
        except BaseException as error:
            self._stopped = str(error) or "interrupted"
            raise
        finally:
            with self._lock:
                self._abandoned = True
                summary = self._folder.save(self._stopped)
            deadline = time.monotonic() + SECONDS_TO_UNWIND
            for thread, worker in zip(threads, team, strict=True):
                thread.join(max(0, deadline - time.monotonic()))
                worker.close()
        return summary

    def _work(self, worker: Worker, endings: queue.SimpleQueue[BaseException | None]) -> None:
        try:
            with closing(worker):
                while key := self._next():
                    self._record(key, self._play(worker, key))
        except Halted:
            endings.put(None)
        except BaseException as error:
            self._stopped = self._stopped or str(error) or "interrupted"
            endings.put(error)
        else:
            endings.put(None)

    def _next(self) -> Key | None:
        with self._lock:
            if self._stopped or not self._pending:
                return None
            self._check()
            return self._pending.popleft()

    def _check(self) -> None:
        with self._lock:
            if self._cap is not None and (self._uncounted or self._tokens >= self._cap):
                self._stopped = self._stopped or (
                    "the endpoint does not count tokens, so --max-tokens cannot be kept"
                    if self._uncounted
                    else f"{self._tokens:,} tokens are spent, and --max-tokens is {self._cap:,}"
                )
                raise Halted
            if self._abandoned:
                raise Halted

    def _play(self, worker: Worker, key: Key) -> Played:
        for tries_left in reversed(range(TRIES_AFTER_CRASH)):
            played = self._try(worker, key)
            if not (played.crashed and tries_left):
                break
            self._hear(key, {"type": "notice", "text": f"{played.result.reason}; starting the episode again"})
        return played

    def _try(self, worker: Worker, key: Key) -> Played:
        def tell_the_model(event: Event) -> None:
            if listener:
                listener(event)

        listener: Listener | None = None
        with self._lock:
            self._check()
            trace = Trace(self._folder.fresh_trace(key), tell_the_model).heard_by(partial(self._hear, key))
        name, seed = key
        model, listener = self._model_for(name, seed, trace)
        return worker.play(self._tasks[name], seed, Gated(model, self._check), trace)

    def _hear(self, key: Key, event: Event) -> None:
        with self._lock:
            if self._abandoned:
                raise Halted
            if event["type"] == "start":
                self._begun.add(key)
            spent = spend_of(event)
            self._tokens += spent.prompt_tokens + spent.completion_tokens
            self._uncounted |= spent.uncounted_calls > 0
            self._watcher.event(key, event)

    def _record(self, key: Key, played: Played) -> None:
        result = played.result
        reward = float(result.raw_reward or 0), result.raw_reward is not None
        cost = result.seconds, result.spent
        episode = Episode(*key, result.goal, result.status, *reward, result.reason, *cost, played.unjudged)
        episode = replace(episode, **self._folder.player)
        with self._lock:
            if self._abandoned:
                raise Halted
            self._folder.add(episode, played.screens)
            if played.browser_version:
                self._folder.note_version("browser", played.browser_version)
            # A task that cannot even start has cost nothing, and says nothing of the others.
            is_sign = key in self._begun or played.crashed
            self._errors_in_a_row = 0 if episode.scored else self._errors_in_a_row + is_sign
            if result.lasting_fault:
                self._stopped = self._stopped or result.reason
            elif self._errors_in_a_row >= ERRORS_IN_A_ROW and self._pending:
                self._stopped = (
                    self._stopped or f"{ERRORS_IN_A_ROW} errors in a row; the last: {result.reason}"
                )
            self._watcher.finished(episode)
