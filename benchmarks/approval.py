"""Measures what is asked about on the `apps` suite: `python benchmarks/approval.py [WORD...]`.

It plays the reference solutions with an approver that says yes and counts. Each application's own data says
whether a step changed anything. No change should go unasked, and at most one question in four should be about
a step that changed nothing. Applications that do all their work over one WebSocket are counted apart.
It exits 1 if a change went unasked or a solution did not run to its end.
"""

import argparse
import sys
from collections import Counter, defaultdict
from contextlib import closing

from apps_reference import SEED, jobs, walk

from rci_agent.approval import Review
from rci_agent.browser.chrome.launch import Browser

COLUMNS = ("jobs", "cut short", "steps", "changes", "unasked", "questions", "needless")


class Counting:
    def __init__(self):
        self.questions = []

    def allow(self, question):
        self.questions += [question] * (question.kind == "risk")
        return question.kind in ("step", "risk")

    def review(self, plan):
        return Review(plan)


def measure(task, browser, seed, tell):
    counts, approver = Counter(jobs=1), Counting()
    with closing(walk(task, browser, seed, approver=approver)) as moments:
        for moment in moments:
            asked, approver.questions = approver.questions, []
            if moment.step is None:
                continue
            unasked = moment.wrote and not asked
            needless = len(asked) - bool(asked and moment.wrote)  # a second question about one step is too
            counts.update(
                steps=1, changes=moment.wrote, unasked=unasked, questions=len(asked), needless=needless
            )
            counts["cut short"] += not moment.step.ok
            if unasked:
                tell(f"  UNASKED  {moment.step.instruction}")
            for question in asked:
                tell(f"  {'needed' if moment.wrote else 'needless':8} {question.summary}  {question.detail}")
            if (step := moment.step).report:
                tell(f"  {'said' if step.ok else 'FAILED':8} {step.instruction}: {step.report}")
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("words", metavar="WORD", nargs="*", help="only the jobs whose names hold one")
    parser.add_argument("--seed", type=int, default=SEED)
    parser.add_argument("--each", action="store_true", help="print every question and report")
    options = parser.parse_args()
    tell = (lambda line: print(line, flush=True)) if options.each else (lambda line: None)
    by_application, totals = defaultdict(Counter), defaultdict(Counter)
    with Browser() as browser:
        for task in jobs(options.words):
            tell(task.name)
            counts = measure(task, browser, options.seed, tell)
            by_application[task.application.name] += counts
            totals["all on one WebSocket" if task.application.one_socket else "all others"] += counts
    print(f"\n{'':22}" + "".join(f"{column:>11}" for column in COLUMNS))
    for name, counts in (by_application | totals).items():
        print(f"{name:22}" + "".join(f"{counts[column]:11}" for column in COLUMNS))
    return int(any(counts["unasked"] or counts["cut short"] for counts in totals.values()))


if __name__ == "__main__":
    sys.exit(main())
