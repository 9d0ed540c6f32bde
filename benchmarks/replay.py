"""Replays each solved episode of a run as a script: `python benchmarks/replay.py RUN_DIR`.

Each script runs on a fresh copy of its task, at the same seed and with no model. A script holds no answer,
so an episode that passes only when its recorded answer is added is listed apart, and is in neither count.
It exits 1 if any script fails.
"""

import argparse
import json
import sys
import tempfile
from contextlib import ExitStack
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from rci_agent.agent import Agent
from rci_agent.agent.job import Job
from rci_agent.agent.mind import Mind
from rci_agent.approval import Unattended
from rci_agent.bench.folder import RunFolder
from rci_agent.bench.suites import CODED_SUITES, tasks_of
from rci_agent.bench.task import Workplace
from rci_agent.browser.chrome.launch import Browser
from rci_agent.errors import Fault, SetupError
from rci_agent.instructions.recording import script_of
from rci_agent.instructions.scripts import read_script
from rci_agent.runtime.operator import Operator
from rci_agent.runtime.run import Run
from rci_agent.runtime.trace import Trace, read_trace


def run_script(task, seed, script, browser, answer=None):
    with tempfile.TemporaryDirectory(prefix="rci-replay-") as scratch:
        file, folder = Path(scratch, "script.txt"), Path(scratch, "task")
        file.write_text(script, encoding="utf-8")
        folder.mkdir()
        with task.open(Workplace(folder, browser)) as env:
            *steps, done = read_script(file, env.place, {})
            lines = [*steps, replace(done, instruction=replace(done.instruction, text=answer))]
            run = Run(Unattended(), Agent().budget(len(lines)), Trace(Path(scratch, "trace.jsonl")))
            return Mind(Agent().work(), None).work_on(Operator(env, run, seed=seed), Job(script=lines))


def replay_episode(folder, key, browser):
    name, seed = key
    if not folder.trace(key).is_file():
        raise SetupError(f"the trace {folder.trace(key)} is missing")
    events = read_trace(folder.trace(key))
    attempt = partial(run_script, *tasks_of([name]), seed, script_of(events, {}), browser)
    result, answer = attempt(), events[-1].get("answer")
    asks = result.status == "failed" and name.startswith("shell-") and answer and attempt(answer).solved
    return {
        "task": name,
        "seed": seed,
        "status": "question" if asks else result.status,
        "reason": "" if asks else result.reason,
        "steps": result.spent.steps,
        "model_calls": result.spent.model_calls,
    }


def replay_run(path):
    folder = RunFolder.read(path)
    episodes = [e for key, e in sorted(folder.episodes.items()) if key[0].partition("-")[0] in CODED_SUITES]
    if not episodes:
        raise SetupError(f"{path} has no episode of the web, apps or shell suite")
    with ExitStack() as cleanup:
        browser = cache(lambda: cleanup.enter_context(Browser()))
        rows = [replay_episode(folder, episode.key, browser) for episode in episodes if episode.strict]
    scripts = [row for row in rows if row["status"] != "question"]
    return {
        "episodes": len(episodes),
        "solved": len(rows),
        "replayed": len(scripts),
        "verified_again": sum(row["status"] == "verified" for row in scripts),
        "model_calls": sum(row["model_calls"] for row in rows),
        "scripts": scripts,
        "questions": [{"task": row["task"], "seed": row["seed"]} for row in rows if row not in scripts],
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("run_dir", metavar="RUN_DIR", type=Path)
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    try:
        found = replay_run(options.run_dir)
    except (SetupError, Fault) as error:
        parser.exit(2 if isinstance(error, SetupError) else 3, f"replay: {error}\n")
    if options.json:
        print(json.dumps(found, indent=2))
    else:
        for row in found["scripts"]:
            print(f"{row['status']:9} {row['task']}, seed {row['seed']}  {row['reason']}".rstrip())
        for row in found["questions"]:
            print(f"question  {row['task']}, seed {row['seed']}  not counted: a script holds no answer")
        print(
            "\n{solved} of {episodes} episodes were solved. "
            "{verified_again} of {replayed} scripts were verified again, "
            "with {model_calls} model calls.".format(**found)
        )
    return 0 if found["verified_again"] == found["replayed"] else 1


if __name__ == "__main__":
    sys.exit(main())
