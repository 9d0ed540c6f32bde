"""Runs `python -m ARGUMENTS` until its input ends, which it does when the suite ends, even by SIGKILL."""

import os
import runpy
import signal
import sys
import threading


def end_with_input():
    os.read(0, 1)
    os.killpg(os.getpid(), signal.SIGKILL)  # it leads a group of its own


if __name__ == "__main__":
    threading.Thread(target=end_with_input, daemon=True).start()
    del sys.argv[0]
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
