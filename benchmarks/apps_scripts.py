"""Solves each `apps` job once, and replays its script with other values on fresh data and with no model.

    python benchmarks/apps_scripts.py solve DIR --model NAME [WORD...]
    python benchmarks/apps_scripts.py replay DIR [WORD...]

`solve` gives the model each job's values as variables, and keeps its trace and script in DIR. It goes on
where it was killed. With `--model reference`, the reference solutions act by refs and with the values spelt
out, as a small model would; that tests the recording, and is no score. `replay` takes the values of another
seed, and exits 1 if a script did a wrong thing. The application's own data decides:

    solved    the job was done, and nothing else was changed
    refused   the script would not start, since it could not keep a variable
    stopped   a step failed, and whatever had been changed by then was part of the job
    wrong     something else was changed, or the script ran to its end and the job was not done
"""

import argparse
import json
import shutil
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path

from apps_reference import SEED, instruction_of, jobs, solution_of

from rci_agent.agent import Agent
from rci_agent.agent.job import Job
from rci_agent.agent.mind import Mind
from rci_agent.approval import Unattended
from rci_agent.bench.task import Workplace
from rci_agent.browser.chrome.launch import Browser
from rci_agent.errors import ActionError, SetupError, Stop
from rci_agent.instructions.arguments import Target
from rci_agent.instructions.parser import Instruction, parse
from rci_agent.instructions.recording import record
from rci_agent.instructions.scripts import UnkeptValue
from rci_agent.runtime.operator import Operator
from rci_agent.runtime.run import Run
from rci_agent.runtime.secrets import Secrets
from rci_agent.runtime.trace import Trace, read_trace
from rci_agent.storage import write_whole

THINKING_S = 2
OUTCOMES = ("solved", "refused", "stopped", "wrong")


@contextmanager
def opened(task, seed, trace, agent):
    trace.unlink(missing_ok=True)
    with (
        Browser() as browser,
        tempfile.TemporaryDirectory(prefix="rci-scripts-") as scratch,
        task.open(Workplace(Path(scratch), lambda: browser)) as env,
    ):
        operator = Operator(
            env, Run(Unattended(yes=True), agent.budget(task.max_steps), Trace(trace)), seed=seed
        )
        operator.look()
        yield env, operator


def follow_reference(task, env, operator):
    def by_ref(target, suits):
        ref = target and env.find(target, suits)["ref"]
        return Target("ref", ref) if ref else target

    solution = solution_of(task)
    values = solution.values_for(env.assignment)
    for line in solution.lines(False, values.get("EACH", "")):
        step = replace(instruction_of(line, values), origin=None)
        operator.catch_up()
        try:
            target, onto = (by_ref(each, step.facts.suits) for each in (step.target, step.onto))
        except ActionError as error:
            raise Stop("failed", str(error)) from error
        plain = [each and replace(each, from_variable=False) for each in (target, onto)]
        if not (taken := operator.act(replace(step, target=plain[0], onto=plain[1]), "caller")):
            raise Stop("failed", f"`{taken.instruction}`: {taken.report}")
    operator.act(Instruction("done"), "caller")


def follow_trace(trace, operator):
    """The steps that took effect there, as the model wrote them."""
    for event in read_trace(trace):
        if event["type"] == "call":  # the page had this time to draw what the next refs name
            time.sleep(THINKING_S)
            operator.look()
        elif event["type"] == "step" and event["replay"]:
            operator.catch_up()
            # A ref may be another by now, and then the target as it was recorded will do.
            for line in (event.get("written") or event["instruction"], event["replay"]):
                if operator.act(parse(line), "caller"):
                    break
    operator.act(Instruction("done"), "caller")


def solve(task, folder, seed, agent, mind, earlier):
    if (folder / "solved.json").exists():
        return json.loads((folder / "solved.json").read_text())
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    with opened(task, seed, folder / "trace.jsonl", agent) as (env, operator):
        values = env.assignment.values
        job = Job.of("browser", env.assignment.wording, None, values, None, Secrets(), True)
        operator.purpose = job.purpose
        if mind:
            result = mind.work_on(operator, job)
        elif earlier:
            result = operator.attempt(
                partial(follow_trace, earlier / task.name / "trace.jsonl", operator), job.goal
            )
        else:
            result = operator.attempt(partial(follow_reference, task, env, operator), job.goal)
    found = {
        "task": task.name,
        "outcome": result.status,
        "why": result.reason,
        "calls": result.spent.model_calls,
    }
    if result.status == "verified":
        recording = record(operator.events, values)
        write_whole(folder / "script.txt", recording.text)
        found["why"] = "; ".join(recording.warnings)
    if result.status != "error":
        write_whole(folder / "solved.json", json.dumps(found))
    return found


def replay(task, folder, seed):
    with opened(task, seed, folder / f"replay-{seed}.jsonl", Agent()) as (env, operator):
        job = env.assignment
        try:
            scripted = Job.of("browser", "", folder / "script.txt", job.values, None, Secrets(), False)
        except UnkeptValue as refusal:
            return {
                "task": task.name,
                "outcome": "refused",
                "why": str(refusal).partition(" is ")[2],
                "calls": 0,
            }
        at_start = job.happened()
        result = Mind(Agent().work(), None).work_on(operator, scripted)
        env.downloads.finish()
        happened = job.happened()
    if result.status == "verified":
        outcome = "solved"
    else:
        has_stopped = result.raw_reward is None
        outcome = (
            "stopped" if has_stopped and (happened == at_start or _is_part(happened, job.wanted)) else "wrong"
        )
    changed = f" It had changed {str(happened)[:300]}" if outcome != "solved" and happened != at_start else ""
    return {
        "task": task.name,
        "outcome": outcome,
        "why": result.reason + changed,
        "calls": result.spent.model_calls,
    }


def _is_part(happened, wanted):
    """Whether all that happened is among what was wanted."""
    if isinstance(happened, dict) and isinstance(wanted, dict):
        return all(key in wanted and value == wanted[key] for key, value in happened.items())
    if isinstance(happened, tuple) and isinstance(wanted, tuple):
        return all(map(_is_part, happened, wanted))
    if isinstance(happened, list) and isinstance(wanted, list):
        return all(any(_is_part(each, other) for other in wanted) for each in happened)
    return happened == wanted


def _each(work, tasks, options):
    def told(task):
        row = work(task, options.folder / task.name)
        print(f"{row['outcome']:9} {row['task']}  {row['why']}".rstrip(), flush=True)
        return row

    with ThreadPoolExecutor(options.workers) as pool:
        return list(pool.map(told, tasks))


def solve_all(options):
    by_reference = options.model == "reference"
    agent = Agent(None if by_reference else options.model, options.base_url, options.model_timeout)
    seed = SEED if options.seed is None else options.seed
    with nullcontext() if by_reference else agent.ready() as mind:
        rows = _each(
            partial(solve, seed=seed, agent=agent, mind=mind, earlier=options.steps_from),
            jobs(options.words),
            options,
        )
    print(f"\n{sum(row['outcome'] == 'verified' for row in rows)} of {len(rows)} jobs were solved.")
    return 0


def replay_all(options):
    tasks = [task for task in jobs(options.words) if (options.folder / task.name / "script.txt").exists()]
    if not tasks:
        raise SetupError(f"{options.folder} holds no script: run `solve` first")
    rows = _each(partial(replay, seed=SEED + 1 if options.seed is None else options.seed), tasks, options)
    counts = Counter(row["outcome"] for row in rows)
    said = ", ".join(f"{counts[outcome]} {outcome}" for outcome in OUTCOMES)
    print(f"\nOf {len(rows)} scripts: {said}, with {sum(row['calls'] for row in rows)} model calls.")
    return int(counts["wrong"] > 0)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("stage", choices=["solve", "replay"])
    parser.add_argument("folder", metavar="DIR", type=Path)
    parser.add_argument("words", metavar="WORD", nargs="*", help="only the jobs whose names hold one")
    parser.add_argument("--seed", type=int, help=f"by default {SEED} to solve, and {SEED + 1} to replay")
    parser.add_argument("--model", default="reference")
    parser.add_argument("--steps-from", type=Path, metavar="DIR", help="record again what a model did there")
    parser.add_argument("--base-url")
    parser.add_argument("--model-timeout", type=float, default=120)
    parser.add_argument("--workers", type=int, default=1)
    options = parser.parse_intermixed_args()
    try:
        return (solve_all if options.stage == "solve" else replay_all)(options)
    except SetupError as error:
        parser.exit(2, f"{error}\n")


if __name__ == "__main__":
    sys.exit(main())
