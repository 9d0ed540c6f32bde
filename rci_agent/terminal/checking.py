"""Runs a check in a sandbox of its own, which sees the layer's files and leaves no trace in them."""

import re
import tempfile
import time
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path

from rci_agent.terminal.changes.file_tree import remove_tree
from rci_agent.terminal.changes.layer import Layer
from rci_agent.terminal.sandbox.bubblewrap import SandboxSpec, system_bash
from rci_agent.terminal.sandbox.limits import DiskMeter
from rci_agent.terminal.sandbox.outside import Has, Outside, advice_on
from rci_agent.terminal.sandbox.process import Sandbox
from rci_agent.terminal.sandbox.sight import follow, is_within
from rci_agent.terminal.screen import Mask, Screen

EVIDENCE_LIMIT = 2_000
CANNOT_RUN = (126, 127)  # the shell's statuses for a program that it cannot start


@dataclass(frozen=True)
class CheckRun:
    passed: bool
    evidence: str
    unreachable: str  # why no work in the sandbox could make it run, or ""


def run_check(
    command: str, spec: SandboxSpec, layer: Layer, mask: Mask, has: Has, *, branch: bool = True
) -> CheckRun:
    """Without `branch`, the check writes to the layer itself."""
    screen = Screen(mask)
    with ExitStack() as cleanup:
        if branch:
            home = Path(tempfile.mkdtemp(prefix="check-", dir=layer.home.parent))
            cleanup.callback(remove_tree, home)
            layer = cleanup.enter_context(closing(layer.branch(home / "layer")))
        spec = replace(spec, mount=layer.mount)
        program = [system_bash(), "-c", 'exec "$BASH" -c "$0" bash < /dev/null', command]
        ending, status = _run_to_end(Sandbox(spec, program, DiskMeter(layer.home, spec.limits)), spec, screen)
    output, passed = screen.text(EVIDENCE_LIMIT), status == 0
    outside = Outside(spec, has, spec.folder, command, output, failed=not passed)
    evidence = "; ".join([f"the check `{command}` {ending}", *([] if passed else outside.advice())])
    paths = outside.paths() if status in CANNOT_RUN else outside.paths_of_the_command()
    obstacle = advice_on(paths[0]) if paths else _never_found(output, spec) if status in CANNOT_RUN else ""
    return CheckRun(
        passed,
        mask(evidence) + ("" if passed or not output else f":\n{output}"),
        obstacle and mask(f"the check `{command}` cannot run, since {obstacle}"),
    )


def _never_found(output: str, spec: SandboxSpec) -> str:
    """No work can put a program on PATH, unless part of that lies in the folder."""
    missing = re.search(r"(?m)^bash: line \d+: (\S+): command not found$", output)
    places = [follow(spec.folder / entry)[0] for entry in spec.sight.variables["PATH"].split(":")]
    if not missing or any(is_within(place, [spec.folder]) for place in places):
        return ""
    return f"there is no {missing[1]} on your PATH: give its path, or activate the environment that has it"


def _run_to_end(sandbox: Sandbox, spec: SandboxSpec, screen: Screen) -> tuple[str, int | None]:
    """How the program ended, and its status if it did so by itself."""
    deadline = time.monotonic() + spec.limits.command_seconds
    try:
        while time.monotonic() < deadline:
            status = sandbox.exit_status
            if text := sandbox.read(0.01 if status is None else 0):
                screen.add(text)
            elif status is not None:
                return (
                    (f"was stopped: {sandbox.breach}", None)
                    if sandbox.breach
                    else (f"exited {status}", status)
                )
        return f"did not end within {spec.limits.command_seconds:g} s (--command-timeout)", None
    finally:
        sandbox.close()
