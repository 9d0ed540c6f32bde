"""Makes the git repositories that tasks start from, and asks what has become of them."""

import os
import shlex
import subprocess
from pathlib import Path

from rci_agent.errors import SetupError

from .judging import End, Files, write


def git(folder: Path, *arguments: str) -> str:
    """Only ever on a folder that no agent has touched. Nothing of the user's own set-up is read."""
    variables = {"PATH": os.defpath, "GIT_CONFIG_NOSYSTEM": "1"}
    for role in ("GIT_AUTHOR", "GIT_COMMITTER"):
        variables |= {f"{role}_NAME": "seed", f"{role}_EMAIL": "seed@localhost"}
        variables[f"{role}_DATE"] = "2024-03-02T10:00:00Z"
    try:
        return subprocess.check_output(["git", *arguments], cwd=folder, env=variables, text=True).strip()
    except FileNotFoundError as error:
        raise SetupError("the shell suite needs git: install it with `sudo apt install git`") from error


def commit(folder: Path, message: str, files: Files) -> str:
    if not (folder / ".git").exists():
        git(folder, "init", "-q", "--initial-branch=main", "--template=")
    write(folder, files)
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", message)
    return git(folder, "rev-parse", "HEAD")


def prints(end: End, outputs: dict[str, str]) -> bool:
    return end.passes(" && ".join(f'[ "$({line})" = {shlex.quote(text)} ]' for line, text in outputs.items()))
