"""Starts the server, and ends it with its client."""

import asyncio
import os
import signal
import threading
from collections.abc import Callable, Sequence
from pathlib import Path

from rci_agent.browser.chrome.launch import Launch
from rci_agent.browser.policy.uploads import Uploads
from rci_agent.errors import SetupError
from rci_agent.server.calls import POKE, Switchboard
from rci_agent.server.lifeline import POLITE
from rci_agent.server.manual import tool_sheets
from rci_agent.server.permissions import Permissions
from rci_agent.server.protocol import McpFront
from rci_agent.server.workbench import ServerOptions, Workbench
from rci_agent.terminal.session import checked_inputs


def serve(
    lifeline: int,
    *,
    folder: Path | None,
    allow: Sequence[str],
    secrets: Sequence[str],
    yes: bool,
    step: bool,
    out: Path | None,
    launch: Launch,
    offer: Sequence[Path],
    read: Sequence[Path],
    network: bool,
) -> None:
    """Until standard input or the pipe `lifeline` ends, or a signal says to stop."""
    board, worked_on = Switchboard(), (folder or Path()).expanduser().absolute()
    if not worked_on.is_dir():
        raise SetupError(f"--dir names {worked_on}, which is not a folder")
    permissions = Permissions(
        board.ask, allow, secrets, yes=yes, names_folder=folder is not None, every_step=step
    )
    out = out and out.expanduser()  # a client's settings go through no shell
    options = ServerOptions(worked_on, out, launch, Uploads(offer).files, checked_inputs(read), network)
    front = McpFront(board, tool_sheets(worked_on, permissions.secrets.values, options.offer))

    def close_after(wait: Callable[[], object]) -> None:
        def wait_and_close() -> None:
            try:
                wait()
            finally:
                board.close()

        threading.Thread(target=wait_and_close, daemon=True).start()

    signal.signal(POKE, board.poked)
    for polite in POLITE:
        signal.signal(polite, lambda *_: close_after(lambda: None))
    close_after(lambda: os.read(lifeline, 1))
    close_after(lambda: asyncio.run(front.run()))
    workbench = Workbench(board, permissions, options)
    try:
        board.serve(workbench.work)
    finally:
        workbench.close()
