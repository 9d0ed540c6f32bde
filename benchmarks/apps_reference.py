"""Plays the reference solutions of the `apps` suite: `python benchmarks/apps_reference.py [WORD...]`.

It proves each judge both ways. The solution must pass, and every moment before its last step must fail.
With --slips, a near miss whose steps all work must fail. No model is called, and none ever sees a solution,
so this is not a score. It exits 1 if a proof fails. Other benchmarks import `walk` to visit every step.
"""

import argparse
import sys
import tempfile
import time
from contextlib import closing
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from rci_agent.approval import Unattended
from rci_agent.bench.suites import tasks_of
from rci_agent.bench.task import Workplace
from rci_agent.browser.chrome.launch import Browser
from rci_agent.errors import Fault, SetupError, Stop
from rci_agent.instructions.parser import parse
from rci_agent.instructions.placeholders import fill, fill_text
from rci_agent.runtime.budget import Budget
from rci_agent.runtime.operator import Operator, Step
from rci_agent.runtime.run import Run
from rci_agent.runtime.trace import Trace

SEED = 1000  # scored runs start at 0


@dataclass(frozen=True)
class Moment:
    """The opening of a job, or the time just after one of its steps."""

    env: object  # a live environment, with the job as `assignment`
    view: str
    step: Step | None = None
    wrote: bool = False  # whether the application's data changed during the step
    seconds: float = 0.0
    last: bool = False  # whether the solution has no further step


def jobs(words=()):
    """The tasks whose names hold one of these words, or all."""
    return [task for task in tasks_of(["apps"]) if not words or any(word in task.name for word in words)]


def solution_of(task):
    module = import_module(f"apps_solutions.{task.application.name}")
    return getattr(module, task.maker.__name__.upper())


def instruction_of(line, values):
    """Numbers go in before the line is parsed, so that one can say how often a key is pressed."""
    numbers = {name: value for name, value in values.items() if value.isdecimal()}
    return fill(parse(fill_text(line, numbers)), values)


def walk(task, browser, seed=SEED, *, approver=None, slip=False):
    """Yields a `Moment` at the opening and after each step, up to the first that fails."""
    with (
        tempfile.TemporaryDirectory(prefix="rci-reference-") as scratch,
        task.open(Workplace(Path(scratch), lambda: browser)) as env,
    ):
        run = Run(approver or Unattended(yes=True), Budget(), Trace(Path(scratch, "trace.jsonl")))
        operator, started = Operator(env, run, seed=seed), time.monotonic()
        operator.begin()
        yield Moment(env, operator.observation.text, seconds=time.monotonic() - started)
        solution, app = solution_of(task), env.assignment.app
        values = solution.values_for(env.assignment)
        lines = solution.lines(slip, values.get("EACH", ""))
        for number, line in enumerate(lines, 1):
            before, started = app.digest(), time.monotonic()
            operator.catch_up()
            step = operator.act(instruction_of(line, values), "caller")
            seconds = time.monotonic() - started
            yield Moment(env, step.view, step, app.digest() != before, seconds, number == len(lines))
            if not step.ok:
                return


def prove(task, browser, seed, slip, log):
    """What is wrong, or "" if the judge did as it should. Also what the page check alone said."""
    with closing(walk(task, browser, seed, slip=slip)) as moments:
        for moment in moments:
            log(moment)
            job, step = moment.env.assignment, moment.step
            if step is not None and not step.ok:
                return f"`{step.instruction}`: {step.report}", ""
            if not moment.last and job.happened() == job.wanted:
                return f"it passed {'at the start' if step is None else f'at `{step.instruction}`'}", ""
            if moment.last:
                verdict = moment.env.check("")
                wrong = "the near miss passed" if slip else verdict.evidence
                return wrong if verdict.passed == slip else "", moment.env.unjudged
    raise AssertionError("a solution has at least one step")


def _logger(file):
    def log(moment):
        if (step := moment.step) is not None:
            facts = f"ok={step.ok} wrote={moment.wrote} {moment.seconds:.1f}s {step.report}"
            heading = f"{step.instruction}\n##### {facts}"
        else:
            heading = f"{moment.env.assignment.goal}\n##### opened in {moment.seconds:.1f}s"
        print(f"\n##### {heading}\n{moment.view}", file=file, flush=True)

    return log


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("words", metavar="WORD", nargs="*", help="only the jobs whose names hold one")
    parser.add_argument("--seed", type=int, default=SEED)
    parser.add_argument("--slips", action="store_true", help="play the near misses")
    parser.add_argument("--views", metavar="DIR", type=Path, help="keep every page view there")
    options = parser.parse_args()
    tasks, proven = jobs(options.words), 0
    with Browser() as browser, tempfile.TemporaryDirectory() as scratch:
        (folder := options.views or Path(scratch)).mkdir(parents=True, exist_ok=True)
        for task in tasks:
            started = time.monotonic()
            with (folder / f"{task.name}.txt").open("w") as file:
                try:
                    wrong, by_page = prove(task, browser, options.seed, options.slips, _logger(file))
                except SetupError as error:
                    parser.exit(2, f"{error}\n")
                except (Fault, Stop) as error:
                    wrong, by_page = str(error), ""
            proven += not wrong
            said = wrong or f"by the page alone: {by_page}"
            print(
                f"{'WRONG' if wrong else 'ok':5} {task.name} {time.monotonic() - started:.0f}s {said}",
                flush=True,
            )
    print(f"\n{proven} of {len(tasks)} {'near misses failed' if options.slips else 'solutions passed'}.")
    return 0 if proven == len(tasks) else 1


if __name__ == "__main__":
    sys.exit(main())
