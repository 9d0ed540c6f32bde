"""Finds out, by trying, which kind of layer works here, or why no sandbox does."""

import tempfile
from pathlib import Path

from rci_agent.errors import Fault, SetupError
from rci_agent.terminal.bash import Bash
from rci_agent.terminal.changes.file_tree import remove_tree
from rci_agent.terminal.changes.layer import Copy, Layer, Overlay
from rci_agent.terminal.sandbox.bubblewrap import Mount, SandboxSpec
from rci_agent.terminal.sandbox.limits import DiskMeter, Limits
from rci_agent.terminal.screen import Screen

FIX = (
    "bubblewrap needs user namespaces. On Ubuntu 24.04 and later, give it the AppArmor profile "
    "bwrap-userns-restrict from the apparmor-profiles package; elsewhere set the sysctl "
    "user.max_user_namespaces above 0; in Docker, add --security-opt seccomp=unconfined "
    "--security-opt apparmor=unconfined --security-opt systempaths=unconfined"
)


def make_layer(folder: Path | str, home: Path | str) -> Layer:
    """A private layer over a folder. Raises `SetupError` if there is no working sandbox.

    Args:
        folder: The absolute path of the folder.
        home: An absolute path that does not exist yet, where the layer keeps what is written to it.
    """
    folder, home = Path(folder), Path(home)
    if Overlay.suits(folder):
        overlay = Overlay(folder, home)
        # The kernel and both file systems have a say too.
        if not _failure(SandboxSpec(folder, overlay.mount), home):
            return overlay
        remove_tree(home)
    with tempfile.TemporaryDirectory() as empty:
        if failure := _failure(SandboxSpec(folder, Mount(["--bind", empty, str(folder)])), Path(empty)):
            raise SetupError(f"{failure}. {FIX}")
    return Copy(folder, home)


def probe_sandbox() -> str:
    """Describes the sandbox that works here, or raises `SetupError` with the fix."""
    scratch = Path(tempfile.mkdtemp(prefix="rci-probe-")).resolve()
    try:
        (scratch / "folder").mkdir()
        if isinstance(make_layer(scratch / "folder", scratch / "layer"), Overlay):
            return "bubblewrap, with an overlay"
        return "bubblewrap, on a copy of the folder (an overlay needs bubblewrap 0.11)"
    finally:
        remove_tree(scratch)


def _failure(spec: SandboxSpec, home: Path) -> str:
    try:
        Bash(spec, DiskMeter(home, Limits()), Screen(str)).sandbox.close()
    except Fault as fault:
        return str(fault)
    return ""
