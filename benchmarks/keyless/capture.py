"""Keeps the outline of every page state along the practice goals' solutions, for the picker to learn on.

PYTHONPATH=benchmarks python -m keyless.capture build/pages
"""

import pickle
import sys
from itertools import groupby
from pathlib import Path

from explicit.stand import walk
from explicit.suite import select

from rci_agent.storage import write_whole

EVERY = 3  # goals on one page pass through much the same states


def main() -> None:
    out = Path(sys.argv[1])
    out.mkdir(parents=True, exist_ok=True)
    for folder, goals in groupby(select("practice", sys.argv[2:]), lambda goal: goal.folder):
        if not (path := out / f"{folder.name}.pickle").exists():
            longest = sorted(goals, key=lambda goal: -len(goal.solution))
            states = (browser._env.outline() for *_, browser in walk(longest[: len(longest) // EVERY + 1]))
            distinct = {tuple(part.name for part in each.root.controls): each for each in states}
            write_whole(path, pickle.dumps(list(distinct.values())))
            print(f"{folder.name}: {len(distinct)} page states", flush=True)


if __name__ == "__main__":
    sys.setrecursionlimit(20_000)  # for pickle, on deep pages
    main()
