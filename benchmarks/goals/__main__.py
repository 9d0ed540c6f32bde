"""Print samples as JSON lines: PYTHONPATH=benchmarks python -m goals --count 1000"""

import argparse
import json
from itertools import islice
from typing import get_args

from goals.generator import Split, samples


def main() -> None:
    parser = argparse.ArgumentParser(prog="goals", description=__doc__)
    parser.add_argument("--count", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--split", choices=get_args(Split), default="training")
    options = parser.parse_args()
    for sample in islice(samples(options.seed, options.split), options.count):
        print(json.dumps({"goal": sample.goal, "plan": sample.plan}, ensure_ascii=False))


if __name__ == "__main__":
    main()
