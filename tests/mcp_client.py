"""The SDK's own client on `rci mcp`, for tests that are not async."""

import os
import re
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import anyio
from anyio.from_thread import start_blocking_portal
from conftest import RCI
from mcp import Client, StdioServerParameters, types

PROTOCOLS = {"legacy": "2025-11-25", "auto": "2026-07-28"}


class Host:
    """`answers` are the person's next ones: "accept", "decline", "cancel", or a function that gives one."""

    def __init__(self, portal, mark):
        self.portal, self.mark, self.client = portal, mark, None
        self.answers, self.questions = [], []

    async def ask(self, context, params):
        self.questions.append(params.message)
        answer = self.answers.pop(0) if self.answers else "decline"
        answer = await anyio.to_thread.run_sync(answer) if callable(answer) else answer
        return types.ElicitResult(action=answer, content={} if answer == "accept" else None)

    def will(self, *answers):
        self.answers, self.questions = list(answers), []
        return self

    def begin(self, tool, **arguments):
        return self.portal.start_task_soon(self.client.call_tool, tool, arguments)

    def call(self, tool, **arguments):
        self.last = self.begin(tool, **arguments).result(120)
        return self.last.content[0].text

    def open(self, url):
        return self.call("browser_open", url=url)

    def act(self, *instructions):
        return self.call("browser_act", instructions=list(instructions))

    def shell(self, *instructions):
        return self.call("shell_act", instructions=list(instructions))


@contextmanager
def hosted(*options, mode="auto", asks=True, env=None):
    mark = f"{os.getpid()}-{time.monotonic_ns()}"
    env = os.environ | {"RCI_TEST_MARK": mark} | (env or {})
    server = StdioServerParameters(command=RCI, args=["mcp", *map(str, options)], env=env)
    with start_blocking_portal() as portal:
        host = Host(portal, mark)
        client = Client(server, mode=mode, elicitation_callback=host.ask if asks else None)
        with portal.wrap_async_context_manager(client) as host.client:
            yield host
    until(lambda: not processes_of(mark))


def processes_of(mark):
    """The command line of each process that the marked server started, by its id."""
    found, parents = {}, {}
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            parents[int(folder.name)] = int((folder / "stat").read_text().rpartition(")")[2].split()[1])
            if f"RCI_TEST_MARK={mark}\0".encode() in (folder / "environ").read_bytes():
                found[int(folder.name)] = ""
    while children := {pid for pid, parent in parents.items() if parent in found} - found.keys():
        found |= dict.fromkeys(children, "")
    for pid in found:
        with suppress(OSError):
            found[pid] = Path(f"/proc/{pid}/cmdline").read_text().replace("\0", " ")
    return found


def until(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen in a minute"
        time.sleep(0.02)
    return result


def ref_of(name, view):
    return re.search(rf"ref=(\d+)[^>]*>{name}<", view)[1]
