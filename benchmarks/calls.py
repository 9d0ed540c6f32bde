"""What benchmark runs cost in model calls, what their critiques found, and MiniWoB++ under BrowserGym's rule.

python benchmarks/calls.py RUN_DIR... [--suite rci54]
"""

import argparse
import json
from collections import Counter
from pathlib import Path
from statistics import median

from rci_agent.agent.replies import read_critique
from rci_agent.bench.folder import RunFolder
from rci_agent.bench.suites import suites, tasks_of
from rci_agent.runtime.trace import read_trace

BROWSERGYM_TURNS = 10


def figures(folder: RunFolder, tasks: set[str]) -> dict[str, object]:
    episodes = [each for each in folder.episodes.values() if not tasks or each.task in tasks]
    counts: Counter[str] = Counter()
    for event in (event for each in episodes for event in read_trace(folder.trace(each.key))):
        counts[event["type"]] += 1
        if event["type"] == "call" and event["stage"] == "critique":
            kind = "mid-run critiques" if event["values"]["evidence"] else "first critiques"
            counts[kind] += 1
            counts[f"{kind} that objected"] += read_critique(event["reply"]).objects
    # BrowserGym leaves out the flight sites, and counts any reward above 0.
    theirs = [e for e in episodes if e.task in suites()["miniwob"] and not e.task.startswith("flight.")]
    in_time = sum(each.lenient and each.spent.model_calls <= BROWSERGYM_TURNS for each in theirs)
    return {
        "strict": f"{sum(each.strict for each in episodes)} of {len(episodes)}",
        "missed": sorted(each.task for each in episodes if not each.strict),
        "calls": counts["call"],
        "instructions": counts["step"],
        "calls an instruction": round(counts["call"] / counts["step"], 2),
        "median prompt tokens": median(each.spent.prompt_tokens for each in episodes),
        "replies sent back": counts["rejected"],
        **{name: count for name, count in sorted(counts.items()) if "critiques" in name},
        **({"under BrowserGym's rule": f"{in_time} of {len(theirs)}"} if theirs else {}),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="+", type=Path)
    parser.add_argument("--suite", action="append", default=[], help="count only these tasks of the runs")
    options = parser.parse_args()
    tasks = {task.name for task in tasks_of(options.suite)} if options.suite else set()
    for run in options.runs:
        print(run, json.dumps(figures(RunFolder.read(run), tasks), indent=2))


if __name__ == "__main__":
    main()
