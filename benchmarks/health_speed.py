"""Times `rci health` and healthkit-to-sqlite on one generated export, and checks our figures against it.

python benchmarks/health_speed.py --peer PATH/TO/healthkit-to-sqlite --megabytes 1000
"""

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from health_export import BYTES_A_DAY, write_export


def measure(label: str, *command: str | Path) -> tuple[float, bytes]:
    started = time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{label} failed")
    seconds, cpu = time.monotonic() - started, usage.ru_utime + usage.ru_stime
    print(f"{label}: {seconds:.1f} s, {cpu:.1f} s of CPU, {usage.ru_maxrss * 1024 / 1e6:.0f} MB", flush=True)
    return seconds, printed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", type=Path, help="healthkit-to-sqlite, installed apart from this project")
    parser.add_argument("--megabytes", type=int, default=1000)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        export = Path(folder, "export.xml")
        truth = write_export(export, given.megabytes * 10**6 // BYTES_A_DAY)
        print(f"export: {export.stat().st_size / 1e6:,.0f} MB, {len(truth):,} days", flush=True)
        ours = (
            Path(sys.executable).with_name("rci"),
            "health",
            export,
            "--json",
            "--out",
            Path(folder, "out"),
        )
        seconds, printed = measure("rci health", *ours)
        measure("rci health again", *ours)
        days = json.loads(printed)["days"]
        right = [
            math.isclose(days[day][name] or 0, value, rel_tol=3e-4)
            for day, figures in truth.items()
            for name, value in figures.items()
        ]
        print(f"figures right: {sum(right):,} of {len(right):,}", flush=True)
        if given.peer:
            theirs, _ = measure(
                "healthkit-to-sqlite", given.peer, "--xml", "-s", export, Path(folder, "peer.db")
            )
            print(f"rci health is {theirs / seconds:.1f} times as fast")


if __name__ == "__main__":
    main()
