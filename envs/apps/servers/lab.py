"""JupyterLab over the folder `work`. Run with a port, and with the password in JUPYTER_TOKEN.

An agent that is being scored is approved for everything, so it gets no terminal and no extension manager, and
its kernel runs under bubblewrap, with no network and nothing of the user's in sight.
"""

import json
import sys
from pathlib import Path

from jupyterlab.labapp import LabApp

HOME = Path.cwd()
SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "docmanager-extension/plugin": {"autosave": False},  # or a slow agent would have its work saved for it
}


def write(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value))


def confined_kernel(sockets):
    command = ["bwrap", "--unshare-all", "--die-with-parent", "--cap-drop", "ALL"]
    command += ["--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp"]
    command += ["--unsetenv", "JPY_PARENT_PID"]  # it cannot see its parent, and would take it for dead
    for folder in ("/usr", "/bin", "/lib", "/lib64", sys.base_prefix, sys.prefix):
        command += ["--ro-bind-try", folder, folder]
    for folder in (str(HOME / "work"), str(sockets)):
        command += ["--bind", folder, folder]
    command += [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    return {"argv": command, "display_name": "Python 3", "language": "python", "interrupt_mode": "message"}


if __name__ == "__main__":
    for plugin, values in SETTINGS.items():
        write(HOME / f".jupyter/lab/user-settings/@jupyterlab/{plugin}.jupyterlab-settings", values)
    (sockets := HOME / "run").mkdir()
    write(HOME / ".local/share/jupyter/kernels/python3/kernel.json", confined_kernel(sockets))
    options = {
        "ServerApp.ip": "127.0.0.1",
        "ServerApp.port": sys.argv[1],
        "ServerApp.port_retries": 0,
        "ServerApp.root_dir": HOME / "work",
        "ServerApp.allow_root": True,
        "ServerApp.terminals_enabled": False,
        "ServerApp.jpserver_extensions": "jupyter_lsp=False",
        "KernelManager.transport": "ipc",
        "FileContentsManager.delete_to_trash": False,
        "FileContentsManager.always_delete_dir": True,
        "LabApp.open_browser": False,
        "LabApp.extension_manager": "readonly",
        "LabApp.check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
    }
    LabApp.launch_instance([f"--{name}={value}" for name, value in options.items()])
