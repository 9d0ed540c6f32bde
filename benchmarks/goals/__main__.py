"""Print samples as JSON lines: PYTHONPATH=benchmarks python -m goals --count 1000"""

import argparse
import json
from itertools import islice
from random import Random
from typing import get_args

from goals.flaws import FLAWS, flawed, uncovered
from goals.generator import Split, samples


def main() -> None:
    parser = argparse.ArgumentParser(prog="goals", description=__doc__)
    parser.add_argument("--count", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--split", choices=get_args(Split), default="training")
    parser.add_argument("--flaws", action="store_true", help="add a flawed plan to each sample")
    options = parser.parse_args()
    random = Random(options.seed)
    for sample in islice(samples(options.seed, options.split), options.count):
        row: dict[str, object] = {"goal": sample.goal, "plan": sample.plan}
        if options.flaws:
            tries = (flawed(sample, flaw, random) for flaw in random.sample(FLAWS, len(FLAWS)))
            wrong = next(filter(None, tries))  # any plan can have an invented step
            row["uncovered"] = uncovered(sample.goal, sample.steps)
            row["flawed"] = {
                "flaw": wrong.flaw,
                "plan": wrong.plan,
                "line": wrong.line,
                "evidence": wrong.evidence,
                "uncovered": uncovered(sample.goal, wrong.steps),
            }
        print(json.dumps(row, ensure_ascii=False))


if __name__ == "__main__":
    main()
