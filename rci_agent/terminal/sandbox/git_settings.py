"""The sandbox's git configuration: the user's name and habits, but nothing that signs in or runs."""

import os
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

OWN_SETTINGS = """\
[user]
name = rci-agent
email = rci-agent@localhost
[init]
defaultBranch = main
[safe]
directory = *
[core]
checkStat = minimal
trustCtime = false
[maintenance]
auto = false
[color]
ui = false
"""
IGNORES = "/etc/gitignore"
TAKEN = r"^(user\.(name|email)|init\.defaultbranch|core\.(autocrlf|excludesfile))$"


def git_files(folder: Path) -> dict[str, str]:
    """Each file's text, by its path in the sandbox."""
    settings = _users_settings(folder)
    # Without the user's own ignore rules, `git add -A` would commit what they never do.
    usual = Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config", "git/ignore")
    ignores = ""
    with suppress(OSError, RuntimeError):
        ignores = os.fsdecode(Path(settings.get("core.excludesfile", usual)).expanduser().read_bytes())
    text = OWN_SETTINGS
    for name, value in (settings | {"core.excludesfile": IGNORES}).items():
        quoted = value.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
        text += '[{}]\n{} = "{}"\n'.format(*name.split("."), quoted)
    return {"/etc/gitconfig": text, IGNORES: ignores}


def _users_settings(folder: Path) -> dict[str, str]:
    """Asked in the folder, since the name may depend on it. The repository's own settings are not taken."""
    # This runs outside the sandbox, so it must not be a `git` that the project has put on PATH.
    if not (git := shutil.which("git", path=f"{os.defpath}:/usr/local/bin")):
        return {}
    line = [git, "config", "--null", "--show-scope", "--get-regexp", TAKEN]
    with suppress(OSError, subprocess.TimeoutExpired):
        said = subprocess.run(line, cwd=folder, capture_output=True, check=False, timeout=5).stdout
        fields = os.fsdecode(said).split("\0")
        found = zip(fields[::2], (field.partition("\n") for field in fields[1::2]), strict=False)
        return {name: value for scope, (name, _, value) in found if scope in ("system", "global") and value}
    return {}
