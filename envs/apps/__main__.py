"""Serves one job's application on seeded data until Ctrl-C: `python -m rci_agent.envs.apps JOB`."""

import argparse
import signal
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path
from random import Random

from rci_agent.errors import Fault, SetupError

from ..web.judging import Stage
from . import TASKS


def main() -> None:
    tasks = {task.name: task for task in TASKS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=tasks, metavar="JOB", help="one of `rci bench --list apps`")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with ExitStack() as cleanup, suppress(KeyboardInterrupt):
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="rci-app-")))
        try:
            job = tasks[options.job].maker(Random(options.seed), Stage(folder, cleanup))
        except (SetupError, Fault) as error:
            parser.exit(2, f"{error}\n")
        facts = {"address": job.url, "goal": job.goal, "expect": job.expect, "data": folder}
        lines = [*facts.items(), *(("offer", file) for file in job.offer)]
        print("\n".join(f"{name}: {value}" for name, value in lines), flush=True)
        signal.pause()


main()
