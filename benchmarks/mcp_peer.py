"""Takes the same steps of ten `apps` jobs through `rci mcp` and through `@playwright/mcp`.

    npm install --prefix DIR @playwright/mcp
    python benchmarks/mcp_peer.py DIR/node_modules/.bin/playwright-mcp [WORD...]

No model is called. Both servers are given the steps of a reference solution, on the same Chromium, and the
page is looked at in the same places: at the start, and after each turn of mcp_peer_steps.py. A job counts
only if the application's own data is right afterwards, and the totals are over the jobs that both solved.

Tokens are those of the calls and their results, by the embedded model's tokenizer. Each tool list is counted
apart. Seconds run from the first call, which starts the browser, to the last result.

The peer is favoured wherever there is a choice. Its selectors are counted as short refs, the snapshots that
it saves after each action are counted only at a look and cost no time to read, and it fills several fields in
one call. It does not wait for a target to appear, so such a call is repeated, which costs it no tokens.
`tuned` is the peer without its pause after each action, its echo of code and its unasked snapshots.
"""

import argparse
import asyncio
import json
import os
import re
import sys
import tempfile
import time
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from random import Random

from apps_reference import SEED, instruction_of, jobs, solution_of
from mcp import Client, StdioServerParameters
from mcp_peer_steps import TURNS
from tokenizers import Tokenizer

from rci_agent.browser.chrome.finding import find_chrome
from rci_agent.instructions.placeholders import fill_text
from rci_agent.models.smollm import model_file

SIDES = ("ours", "peer", "tuned")
TUNING = ("--timeout-settle", "0", "--codegen", "none", "--snapshot-mode", "none")
NOT_YET = re.compile(r"does not match any elements|Tab \d+ not found")
TARGET_WAIT_S = 20
LAST_WRITE_S = 5  # a save may still be on its way after the last result, and this wait is not timed


@dataclass
class Tally:
    solved: bool = False
    tokens: int = 0
    seconds: float = 0.0
    calls: int = 0
    tool_list_tokens: int = 0
    start_seconds: float = 0.0
    error: str = ""


@cache
def tokenizer():
    return Tokenizer.from_file(str(model_file("tokenizer.json")))


def tokens_in(text):
    return len(tokenizer().encode(text, add_special_tokens=False).ids)


class Meter:
    def __init__(self, client, tally, log):
        self._client, self._tally, self._log = client, tally, log

    async def call(self, tool, arguments):
        started = time.monotonic()
        while True:
            result = await self._client.call_tool(tool, arguments)
            text = "\n".join(part.text for part in result.content if part.type == "text")
            if not (result.is_error and NOT_YET.search(text)) or time.monotonic() > started + TARGET_WAIT_S:
                break
            await asyncio.sleep(0.1)
        self._tally.seconds += time.monotonic() - started
        self._tally.calls += 1
        as_refs = re.sub(r'"target": "(?:[^"\\]|\\.)*"', '"target": "e42"', json.dumps(arguments))
        self.read(f"{tool} {as_refs}\n{text}")
        if result.is_error:
            raise RuntimeError(f"{tool} {json.dumps(arguments)}: {text[:600]}")
        return text

    def read(self, text):
        self._tally.tokens += tokens_in(text)
        print(f"\n##### at {self._tally.seconds:.1f} s\n{text}", file=self._log, flush=True)


async def play_ours(meter, task, job, values):
    lines = iter(solution_of(task).lines())
    await meter.call("browser_open", {"url": job.url})
    for steps, *_ in TURNS[task.name]:
        turn = [str(instruction_of(next(lines), values)) for _ in range(steps)]
        await meter.call("browser_act", {"instructions": turn})
    assert next(lines, None) is None, "the turns must cover the whole solution"


async def play_peer(meter, task, job, values, folder):
    async def look(last):
        if saved := re.search(r"\[Snapshot\]\((.*)\)", last):
            meter.read((folder / saved[1]).read_text())
        elif "```yaml" not in last:
            await meter.call("browser_snapshot", {})

    await look(await meter.call("browser_navigate", {"url": job.url}))
    values = values | {"PATH": str(job.offer[0]) if job.offer else ""}
    in_json = {name: json.dumps(value)[1:-1] for name, value in values.items()}
    for _, *calls in TURNS[task.name]:
        for tool, arguments in calls:
            last = await meter.call(tool, json.loads(fill_text(json.dumps(arguments), in_json)))
        await look(last)


def server_for(side, peer, job, folder):
    if side == "ours":
        files = [word for file in job.offer for word in ("--file", str(file))]
        command = [str(Path(sys.executable).with_name("rci")), "mcp", "--yes", "--allow", job.url, *files]
        command += ["--out", str(folder / "rci")]
    else:
        command = [peer, "--headless", "--isolated", "--no-sandbox", "--viewport-size", "1280x900"]
        command += ["--executable-path", find_chrome(), *TUNING * (side == "tuned")]
    return StdioServerParameters(command=command[0], args=command[1:], env=dict(os.environ), cwd=folder)


async def measure(task, side, peer, seed, log):
    stage_class, tally = sys.modules[task.maker.__module__].Stage, Tally()
    with ExitStack() as cleanup:
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="rci-mcp-")))
        job = task.maker(Random(seed), stage_class(folder, cleanup))
        values, started = solution_of(task).values_for(job), time.monotonic()
        async with Client(server_for(side, peer, job, folder)) as client:
            tools = (await client.list_tools()).tools
            tally.start_seconds = time.monotonic() - started
            listed = [[tool.name, tool.description, tool.input_schema] for tool in tools]
            tally.tool_list_tokens, meter = tokens_in(json.dumps(listed)), Meter(client, tally, log)
            try:
                if side == "ours":
                    await play_ours(meter, task, job, values)
                else:
                    await play_peer(meter, task, job, values, folder)
            except RuntimeError as error:
                tally.error = str(error)
            deadline = time.monotonic() + LAST_WRITE_S
            while not (solved := job.happened() == job.wanted) and time.monotonic() < deadline:
                await asyncio.sleep(0.2)
            tally.solved = solved and not tally.error
    return tally


def summary(results):
    """Our share of each rival's figures."""
    lines = []
    for rival in SIDES[1:]:
        tried = [sides for sides in results.values() if {"ours", rival} <= sides.keys()]
        if not (both := [sides for sides in tried if sides["ours"]["solved"] and sides[rival]["solved"]]):
            continue
        solved = [sum(sides[side]["solved"] for sides in tried) for side in ("ours", rival)]
        lines.append(f"Of {len(tried)} jobs, ours solved {solved[0]}, {rival} {solved[1]}, both {len(both)}:")
        for figure in ("tokens", "seconds", "calls", "tool_list_tokens", "start_seconds"):
            ours, theirs = (sum(sides[side][figure] for sides in both) for side in ("ours", rival))
            lines.append(f"  {figure:17} {ours:9,.1f} against {theirs:9,.1f}  {ours / theirs:.2f}")
    return "\n".join(lines)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("peer", type=Path, help="the playwright-mcp command")
    parser.add_argument("words", metavar="WORD", nargs="*", help="only the jobs whose names hold one")
    parser.add_argument("--sides", nargs="+", choices=SIDES, default=SIDES)
    parser.add_argument("--seed", type=int, default=SEED)
    parser.add_argument("--out", type=Path, help="keep the figures and all calls there, and go on from them")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        (folder := options.out or Path(scratch)).mkdir(parents=True, exist_ok=True)
        kept = folder / f"figures-{options.seed}.json"
        results = json.loads(kept.read_text()) if kept.exists() else {}
        for task in (task for task in jobs(options.words) if task.name in TURNS):
            for side in (side for side in options.sides if side not in results.get(task.name, {})):
                with (folder / f"{task.name}-{side}.txt").open("w") as log:
                    tally = asyncio.run(measure(task, side, str(options.peer.absolute()), options.seed, log))
                results.setdefault(task.name, {})[side] = asdict(tally)
                kept.write_text(json.dumps(results, indent=1))
                figures = f"{tally.tokens:6,} tokens {tally.seconds:5.1f} s {tally.calls:2} calls"
                verdict = "ok" if tally.solved else "WRONG"
                print(f"{verdict:5} {task.name:32} {side:5} {figures} {tally.error}", flush=True)
    print(summary(results))


if __name__ == "__main__":
    main()
