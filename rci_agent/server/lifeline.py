"""Lets the server save its work even if it is killed outright, as some clients do when they quit."""

import os
import signal
from contextlib import suppress

POLITE = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def leave_a_stand_in() -> int:
    """Go on in a child, outside the process group. Returns a pipe that ends when the parent is told to end.

    The parent, which is the process that the client knows, only waits for the child.
    """
    lifeline, held = os.pipe()
    if not (child := os.fork()):
        os.close(held)
        os.setsid()
        return lifeline

    def let_go(*signal_and_frame: object) -> None:
        with suppress(OSError):
            os.close(held)

    for polite in POLITE:
        signal.signal(polite, let_go)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    os._exit(code if code >= 0 else 128 - code)
