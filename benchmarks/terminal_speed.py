"""Times the terminal: a trivial command, a flood, and a whole run on folders of several sizes.

python benchmarks/terminal_speed.py [FILES ...]
"""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from rci_agent.agent import Agent
from rci_agent.approval import Unattended
from rci_agent.terminal.changes.file_tree import remove_tree
from rci_agent.terminal.chore import shell
from rci_agent.terminal.probe import make_layer, probe_sandbox
from rci_agent.terminal.terminal import Terminal

REPEATS = 5


def milliseconds(action: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    action(*arguments)
    return 1000 * (time.perf_counter() - started)


def report(what: str, times: list[float]) -> None:
    print(
        f"{what:<44} median {statistics.median(times):8.1f} ms, slowest {max(times):8.1f} ms of {len(times)}"
    )


def time_steps(scratch: Path) -> None:
    (scratch / "empty").mkdir()
    with closing(Terminal(make_layer(scratch / "empty", scratch / "layer"))) as terminal:
        terminal.reset()
        report("run echo N", [milliseconds(terminal.step, f"run echo {n}") for n in range(200)])
        report("run ls", [milliseconds(terminal.step, "run ls") for _ in range(200)])
        terminal.step("run mkdir many; (cd many; seq 10000 | xargs touch)")
        report(
            "a command, with 10,000 new files", [milliseconds(terminal.step, f"run : {n}") for n in range(50)]
        )
        flood = "run yes $(printf %079d 0) | head -c 50000000"
        report("50 MB of output", [milliseconds(terminal.step, flood) for _ in range(3)])


def time_folder(scratch: Path, files: int) -> None:
    folder, script = scratch / f"folder-{files}", scratch / "script.txt"
    for number in range(files):
        (folder / str(number // 100)).mkdir(parents=True, exist_ok=True)
        (folder / str(number // 100) / f"{number}.txt").write_text(f"{number}\n")
    script.write_text("run echo more >> 0/0.txt\n")

    def whole_run(out: Path) -> None:
        result = shell("", folder, agent=Agent(), approver=Unattended(yes=True), script=script, out=out)
        assert result.details["applied"], result

    starts, runs = [], []
    for repeat in range(REPEATS):
        started = time.perf_counter()
        with closing(Terminal(make_layer(folder, scratch / "start"))) as terminal:
            terminal.reset()
            starts.append(1000 * (time.perf_counter() - started))
            terminal.mask("wait for the search for key files")
        remove_tree(scratch / "start")
        runs.append(milliseconds(whole_run, scratch / f"out-{files}-{repeat}"))
    report(f"start to the first prompt, {files:,} files", starts)
    report(f"one edit, applied, {files:,} files", runs)


def main() -> None:
    print(probe_sandbox())
    scratch = Path(tempfile.mkdtemp(prefix="rci-speed-")).resolve()
    try:
        time_steps(scratch)
        for files in map(int, sys.argv[1:] or (100, 10_000, 100_000)):
            time_folder(scratch, files)
    finally:
        remove_tree(scratch)


if __name__ == "__main__":
    main()
