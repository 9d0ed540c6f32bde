"""Writes pages that join two to eight MiniWoB++ tasks, each told in order and out of order."""

import argparse
from pathlib import Path

from joined_tasks.pages import FORMS, write

parser = argparse.ArgumentParser(prog="python -m joined_tasks", description=__doc__)
parser.add_argument("--seed", type=int, required=True, help="decides the tasks, the layout and the wording")
parser.add_argument("--count", type=int, required=True, help="pages in each form")
parser.add_argument("--out", type=Path, required=True, help="gets in-order/ and out-of-order/")
arguments = parser.parse_args()
if arguments.count < 1:
    parser.error("--count must be at least 1")
if any(any((arguments.out / form).glob("*.html")) for form in FORMS):
    parser.error(f"{arguments.out} already holds pages, which would be scored with the new ones")
print(f"Wrote {len(write(arguments.seed, arguments.count, arguments.out))} pages under {arguments.out}")
