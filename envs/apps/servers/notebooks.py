"""marimo's editor over the folder `work`. Run with a port, and with the password in MARIMO_PASSWORD.

An agent that is being scored is approved for everything, and the editor has a terminal, a file browser and a
package installer. So all of it runs under bubblewrap, with no network and nothing of the user's in sight.
"""

import os
import socket
import subprocess
import sys
from functools import partialmethod
from pathlib import Path

SETTINGS = '[save]\nautosave = "off"\n'  # or a slow agent would have its work saved for it


def confine(port):
    """The one way in is a socket that is bound out here. It takes no calls until the editor listens on it."""
    work, door = str(Path.cwd() / "work"), socket.socket()
    door.bind(("127.0.0.1", int(port)))
    command = ["bwrap", "--unshare-all", "--die-with-parent", "--cap-drop", "ALL"]
    command += ["--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp", "--tmpfs", "/home"]
    for folder in ("/usr", "/bin", "/lib", "/lib64", sys.base_prefix, sys.prefix, __file__):
        command += ["--ro-bind-try", folder, folder]
    command += ["--bind", work, "/notebooks", "--chdir", "/notebooks", "--setenv", "HOME", "/home"]
    command += [sys.executable, __file__, port, str(door.fileno())]
    return subprocess.call(command, stdin=subprocess.DEVNULL, pass_fds=[door.fileno()])


def serve(port, door):
    Path("/home/.marimo.toml").write_text(SETTINGS)
    import uvicorn
    from marimo._cli.cli import main

    uvicorn.Server.run = partialmethod(uvicorn.Server.run, sockets=[socket.socket(fileno=int(door))])
    options = ["--headless", "--skip-update-check", "--host=127.0.0.1", f"--port={port}"]
    main(["edit", *options, f"--token-password={os.environ['MARIMO_PASSWORD']}"])


if __name__ == "__main__":
    sys.exit(confine(sys.argv[1]) if len(sys.argv) == 2 else serve(*sys.argv[1:]))
