"""Workers on a Ray cluster. Each sends its events home as they happen, and only home writes the folder."""

import logging
import os
import queue
import socket
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, redirect_stdout
from typing import Any
from urllib.parse import urlsplit

from rci_agent.agent import Agent
from rci_agent.agent.own_method import MethodCode
from rci_agent.bench.conditions import code_versions, differences
from rci_agent.bench.task import Task
from rci_agent.bench.worker import Gated, LocalWorker, Played
from rci_agent.bench.workshop import scratch_folder
from rci_agent.errors import Fault, SetupError
from rci_agent.models.base import Model
from rci_agent.runtime.album import Screenshots
from rci_agent.runtime.result import Result
from rci_agent.runtime.trace import Event, Trace

try:
    import ray
except ImportError as error:
    raise SetupError("--ray needs Ray: in the project's folder, run pip install '.[ray]'") from error

# Which key goes to which address is decided by these together, so a node gets all of them as they are here.
ENDPOINT_VARIABLES = ("OPENAI_API_KEY", "OPENAI_BASE_URL", "RCI_API_KEY")


class RemoteWorker:
    """The far end: an ordinary worker with its own model."""

    def __init__(self, agent: Agent, screenshots: Screenshots, variables: dict[str, str]) -> None:
        for name in ENDPOINT_VARIABLES:
            os.environ.pop(name, None)
        os.environ.update(variables)
        self._agent, self._worker = agent, LocalWorker(agent, screenshots)
        self._model: Model | None = None
        self._opened = ExitStack()
        self._thread = ThreadPoolExecutor(1)

    def play(self, task: Task, seed: int, versions: dict[str, str]) -> Iterator[Event | Played | Exception]:
        if changed := differences(versions, code_versions()):
            yield SetupError(
                f"a Ray node has another version of {', '.join(changed)}: install the same there"
            )
            return
        events: queue.SimpleQueue[Event | None] = queue.SimpleQueue()

        def work() -> Played | Exception:
            try:
                self._model = self._model or self._opened.enter_context(self._agent.connected())
                assert self._model
                with scratch_folder() as folder:
                    return self._worker.play(task, seed, self._model, Trace(folder / "trace", events.put))
            except (SetupError, Fault) as error:
                return error  # Ray would wrap a raised one in its traceback
            finally:
                events.put(None)

        ending = self._thread.submit(work)
        while event := events.get():
            yield event
        yield ending.result()

    def close(self) -> None:
        self._worker.close()
        self._opened.close()


# Ray would kill a dying worker's direct children. One of those is the watchdog that ends the whole browser.
_SPARE_CHILDREN = {"env_vars": {"RAY_kill_child_processes_on_worker_exit": "false"}}
_Actor: Any = ray.remote(num_cpus=1, runtime_env=_SPARE_CHILDREN)(RemoteWorker)


class RayWorker:
    """The near end. A node that dies is replaced."""

    def __init__(self, agent: Agent, screenshots: Screenshots) -> None:
        variables = {name: os.environ[name] for name in ENDPOINT_VARIABLES if name in os.environ}
        self._arguments = agent, screenshots, variables
        self._versions = code_versions()
        self._node: Any = None
        self._busy = False

    def play(self, task: Task, seed: int, model: Gated, trace: Trace) -> Played:
        self._node = self._node or _Actor.remote(*self._arguments)
        self._busy = True
        try:
            for reference in self._node.play.remote(task, seed, self._versions):
                item = ray.get(reference)
                if isinstance(item, dict):
                    trace.write(item["type"], **item)
                    if item["type"] == "call":
                        model.check()  # the node asks its own model, so this is the earliest we can stop it
        except ray.exceptions.RayError as error:
            self.close()
            cause = getattr(error, "cause", None) or error
            reason = f"the Ray worker was lost ({type(cause).__name__}: {' '.join(str(cause).split())[:160]})"
            return Played(Result("error", reason), crashed=True)
        self._busy = False
        if isinstance(item, Exception):
            raise item
        assert isinstance(item, Played)
        return item

    def close(self) -> None:
        node, self._node = self._node, None
        if node:
            if not self._busy:
                ray.wait([node.close.remote()], timeout=10)
            ray.kill(node)


@contextmanager
def ray_workers(
    address: str, count: int, agent: Agent, screenshots: Screenshots
) -> Iterator[list[RayWorker]]:
    """`address` is `HOST:PORT`, `auto` for the cluster on this machine, or `local` for a new one."""
    with ExitStack() as stack:
        if not ray.is_initialized():
            stack.enter_context(
                redirect_stdout(sys.stderr)
            )  # Ray prints its own news, which would spoil --json
            _connect(address)
            stack.callback(ray.shutdown)
        pickler: Any = ray.cloudpickle
        # The user's code travels with the agent: a node may lack its files, or have older ones.
        for name in MethodCode(agent.method).modules - {"__main__"} if callable(agent.method) else ():
            pickler.register_pickle_by_value(sys.modules[name])
            stack.callback(pickler.unregister_pickle_by_value, sys.modules[name])
        # A worker holds one CPU until the run ends, so any more would wait for ever with an episode in hand.
        room = max(1, int(ray.cluster_resources().get("CPU", 1)))
        yield [RayWorker(agent, screenshots) for _ in range(min(count, room))]


def _connect(address: str) -> None:
    try:
        if address not in ("auto", "local"):
            # Ray itself would try a dead address for many minutes.
            parts = urlsplit(address if "//" in address else f"//{address}")
            socket.create_connection((parts.hostname, parts.port or 0), timeout=10).close()
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False, include_dashboard=False)
    except (OSError, ValueError) as error:
        raise SetupError(f"no Ray cluster answers at {address}: start one with `ray start --head`") from error
