"""Finds what the user's own shell would run, so that the sandbox runs the same."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from rci_agent.errors import SetupError
from rci_agent.terminal.sandbox.installations import Installations
from rci_agent.terminal.sandbox.limits import SCRATCH_FOLDERS
from rci_agent.terminal.sandbox.python_envs import add_python
from rci_agent.terminal.sandbox.sight import KERNEL_FOLDERS, Sight, follow, is_within

SYSTEM_PATH = ("/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin")
# Under WSL. Its programs cannot run here, and all of its files look like programs.
WINDOWS_DRIVE = re.compile(r"/mnt/[a-z]/")
# The only variables that are passed on. These name an installation,
INSTALLATION_VARIABLES = (
    *(
        "VIRTUAL_ENV",
        "CONDA_PREFIX",
        "PYENV_ROOT",
        "RBENV_ROOT",
        "ASDF_DATA_DIR",
        "MISE_DATA_DIR",
        "VOLTA_HOME",
    ),
    *("JAVA_HOME", "GOROOT", "CUDA_HOME"),
)
# and these choose a version or an author.
PLAIN_VARIABLES = (
    *("PYENV_VERSION", "RBENV_VERSION", "RUSTUP_TOOLCHAIN", "CONDA_DEFAULT_ENV"),
    *("GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL"),
)
# Version managers look for these in every folder above the project too.
VERSION_FILES = (
    *(".python-version", ".tool-versions", ".node-version", ".nvmrc", ".ruby-version"),
    *("rust-toolchain", "rust-toolchain.toml"),
)
# With no network, a build has only what was fetched before. With one, it needs a cache that it can write to.
FETCHED = {
    "cargo": ("CARGO_HOME", ".cargo", ("registry", "git")),
    "go": ("GOPATH", "go", ("pkg/mod",)),
    "mvn": ("", ".m2", ("repository",)),
}
OFFLINE = {"CARGO_NET_OFFLINE": "true", "UV_OFFLINE": "1", "PIP_RETRIES": "0", "npm_config_offline": "true"}


def users_sight(folder: Path, top: Path, inputs: Sequence[Path], network: bool) -> Sight:
    """`top` is that of the folder's repository, or else the folder."""
    sight = Sight(folder)
    installations = Installations(sight)
    entries = [e for e in os.environ.get("PATH", "").split(":") if e and not WINDOWS_DRIVE.match(e)]
    entries = list(dict.fromkeys([*entries, *SYSTEM_PATH]))
    sight.variables["PATH"] = ":".join(entries)
    sight.variables |= {name: os.environ[name] for name in PLAIN_VARIABLES if name in os.environ}
    places = [Path(entry) for entry in entries if entry.startswith("/")]

    for place in places:
        installations.add_path_entry(place)
    for name in INSTALLATION_VARIABLES:
        if os.environ.get(name, "").startswith("/"):
            sight.variables[name] = os.environ[name]
            installations.add(Path(os.environ[name]))
    prefixes = [place.parent for place in places if place.name == "bin" and not sight.is_system(place)]
    prefixes += [above / ".venv" for above in folder.parents if above.is_relative_to(top)]
    add_python(folder, prefixes, sight, installations)
    for path in (above / name for above in folder.parents for name in VERSION_FILES):
        if os.path.isfile(path) and not path.is_symlink():  # noqa: PTH113
            sight.show(path)
    _add_stores(sight, installations, places, network)
    # Some tools are installed under /usr together with their settings.
    for settings in ("/usr/etc", "/usr/local", "/usr/local/etc", "/usr/local/cargo"):
        sight.cover_credentials(Path(settings), 1)
    _add_inputs(sight, inputs)
    return sight


def _add_stores(sight: Sight, installations: Installations, places: Sequence[Path], network: bool) -> None:
    """What programs keep far from themselves."""

    def has(program: str) -> bool:
        return any(os.access(place / program, os.X_OK) for place in places)

    def store(variable: str, usual: str) -> Path:
        named = os.environ.get(variable, "")
        return Path(named) if named.startswith("/") else sight.home / usual

    if has("rustup") or has("cargo"):
        rustup = store("RUSTUP_HOME", ".rustup")
        installations.add_all(rustup / "toolchains")
        sight.show(rustup / "settings.toml")
        sight.at_home |= {Path(".rustup", part): rustup / part for part in ("toolchains", "settings.toml")}
    if has("uv"):
        pythons = store(
            "UV_PYTHON_INSTALL_DIR", f"{os.environ.get('XDG_DATA_HOME') or '.local/share'}/uv/python"
        )
        installations.add_all(pythons)
        sight.at_home[Path(".local/share/uv/python")] = pythons
    if not network:
        sight.variables |= OFFLINE
        for program, (variable, usual, parts) in FETCHED.items():
            for part in parts if has(program) else ():
                if os.access(cache := store(variable, usual) / part, os.R_OK):
                    sight.show(cache)
                    sight.at_home[Path(usual, part)] = cache


def _add_inputs(sight: Sight, inputs: Sequence[Path]) -> None:
    """What the user names is shown whole, except that the home folder comes without its credentials."""
    for path in inputs:
        real = follow(path)[0]
        if is_within(real, KERNEL_FOLDERS) or any(is_within(Path(own), [real]) for own in SCRATCH_FOLDERS):
            raise SetupError(f"--read cannot take {path}, since the sandbox has its own: name less than that")
        sight.show(path)
        if is_within(sight.home, [real]):
            sight.cover_credentials(sight.home, 3)
    for real in (follow(path)[0] for path in inputs):
        if not is_within(sight.home, [real]):
            sight.covered = {
                p for p in sight.covered if not is_within(p, [real]) and not is_within(real, [p])
            }
