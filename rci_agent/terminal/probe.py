"""Finds out, by trying, which kind of layer works here, or why no sandbox does."""

import os
import tempfile
from contextlib import closing, suppress
from pathlib import Path

from rci_agent.errors import Fault, SetupError
from rci_agent.terminal.bash import Bash
from rci_agent.terminal.changes.disk_layers import Copy, Overlay
from rci_agent.terminal.changes.file_tree import remove_tree
from rci_agent.terminal.changes.layer import Layer
from rci_agent.terminal.changes.union_layer import Union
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
    folder, home = Path(os.path.realpath(folder)), Path(os.path.realpath(home))
    if home.exists():
        raise SetupError(f"{home} is there already: a layer needs a new path for what is written to it")
    for kind in (Union, Overlay):
        # The kernel, its security modules and both file systems have a say.
        with suppress(OSError):
            if kind.suits(folder):
                layer = kind(folder, home)
                if not _failure(SandboxSpec(folder, layer.mount), home):
                    return layer
                layer.close()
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
        with closing(make_layer(scratch / "folder", scratch / "layer")) as layer:
            return f"bubblewrap, {layer.description}"
    finally:
        remove_tree(scratch)


def _failure(spec: SandboxSpec, home: Path) -> str:
    try:
        Bash(spec, DiskMeter(home, Limits()), Screen(str)).sandbox.close()
    except Fault as fault:
        return str(fault)
    return ""
