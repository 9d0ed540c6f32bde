"""The bubblewrap command line: what a sandbox sees, and what it may do."""

import os
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from rci_agent.errors import SetupError
from rci_agent.terminal.sandbox.limits import HOME, MEGABYTE, SCRATCH_FOLDERS, Limits
from rci_agent.terminal.sandbox.sight import SYSTEM_FOLDERS, Sight, is_within

# The rest of /etc can hold credentials: pip.conf, npmrc, ssl/private.
SYSTEM_SETTINGS = (
    *("alternatives", "ld.so.cache", "ld.so.conf", "ld.so.conf.d", "localtime", "os-release", "terminfo"),
    *("ssl/certs", "ssl/cert.pem", "ssl/openssl.cnf", "ca-certificates", "pki/tls/certs", "pki/ca-trust"),
    *("crypto-policies", "services", "protocols", "mime.types", "magic", "fonts", "java*", "python3*"),
    *("perl", "maven/m2.conf", "maven/logging"),
)
NETWORK_SETTINGS = ("resolv.conf", "hosts")
VARIABLES = {
    "PATH": "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
    "HOME": HOME,
    # Only one user exists in a sandbox, and root's tar would fail at giving files to another.
    "TAR_OPTIONS": "--no-same-owner",
    "SHELL": "/bin/bash",
    "LANG": "C.UTF-8",
    "TERM": "linux",  # the terminal that pyte emulates
    # These overrule a repository's own pager and editor, which may never return.
    "PAGER": "cat",
    "GIT_PAGER": "cat",
    "GIT_EDITOR": "true",
    "GIT_SEQUENCE_EDITOR": "true",
    "NO_COLOR": "1",  # output may become an answer, byte for byte
    # Looking at a project should not change it.
    "GIT_OPTIONAL_LOCKS": "0",
    "PYTHONDONTWRITEBYTECODE": "1",
}
# Root owns the machine's device files, and an owner needs no capability to change their modes.
READ_ONLY_DEVICES = (
    *("unshare", "--map-root-user", "--mount"),
    *("sh", "-c", 'mount -o remount,bind,ro /dev && exec "$@"', "sh"),
)


def find_bubblewrap() -> str:
    if path := shutil.which("bwrap"):
        return path
    raise SetupError(
        "the sandbox needs bubblewrap, on Linux: install it with `sudo apt install bubblewrap` "
        "or `sudo dnf install bubblewrap`"
    )


@cache
def system_bash() -> str:
    """The shell's signals depend on its version, so it is never one from the user's PATH."""
    return shutil.which("bash", path=VARIABLES["PATH"]) or "bash"


@cache
def _own_names() -> tuple[str, str]:
    """Of the user and their group, which archives record. A container's user may have none."""
    import grp  # here, so that the package imports on systems that have no sandbox
    import pwd

    user = group = "agent"
    with suppress(KeyError):
        user = pwd.getpwuid(os.geteuid()).pw_name
        group = grp.getgrgid(os.getegid()).gr_name
    return user, group


@cache
def options_of(bubblewrap: str) -> frozenset[str]:
    usage = subprocess.run([bubblewrap, "--help"], capture_output=True, text=True, check=False)
    return frozenset(usage.stdout.split())


@dataclass(frozen=True)
class Mount:
    """How a layer is put in its folder's place."""

    arguments: Sequence[str]  # bubblewrap's last
    enter: Sequence[str] = ()  # a command that runs bubblewrap where it can see the layer
    around: Sequence[str] = ()  # bubblewrap's arguments for what tools and inputs are mounted over


@dataclass(frozen=True)
class SandboxSpec:
    folder: Path
    mount: Mount
    network: bool = False
    limits: Limits = field(default_factory=Limits)
    sight: Sight = field(default_factory=lambda: Sight(Path("/usr")))  # by default, only the system
    files: Mapping[str, str] = field(default_factory=dict)  # more texts, by their paths in the sandbox

    def command(
        self, program: Sequence[str], home_files: Mapping[str, str], info: int, closing: ExitStack
    ) -> tuple[list[str], list[int]]:
        """The command line, and the descriptors that it must inherit."""
        descriptors = [info]

        def holding(text: str) -> str:
            descriptors.append(descriptor := os.memfd_create("setting"))
            closing.callback(os.close, descriptor)
            os.pwrite(descriptor, os.fsencode(text), 0)
            return str(descriptor)

        bubblewrap = find_bubblewrap()
        known = options_of(bubblewrap)
        line = [*self.mount.enter, *(READ_ONLY_DEVICES if os.geteuid() == 0 else ())]
        line += [bubblewrap, "--info-fd", str(info)]
        line += ["--unshare-all", "--unshare-user", "--die-with-parent", "--new-session"]
        line += ["--cap-drop", "ALL", "--hostname", "sandbox", "--proc", "/proc", "--dev", "/dev"]
        line += ["--disable-userns"] if "--disable-userns" in known else []
        line += ["--share-net"] if self.network else []
        line += self._system()
        size = ["--size", str(min(self.limits.disk_mb, self.limits.memory_mb // 2) * MEGABYTE)]
        for scratch in SCRATCH_FOLDERS:
            line += [*(size if "--size" in known else []), "--tmpfs", scratch]
        for path, text in (self._settings() | {f"{HOME}/{n}": t for n, t in home_files.items()}).items():
            line += ["--file", holding(text), path]
        line += [*self.mount.around, *self._tools(home_files)]
        for cover in self.sight.covers():
            if cover.is_dir():
                line += ["--tmpfs", str(cover), "--remount-ro", str(cover)]
            elif cover.exists():
                line += ["--ro-bind-data", holding(""), str(cover)]
        line += [*self.mount.arguments, "--chdir", str(self.folder)]
        line += ["--remount-ro", "/proc", "--remount-ro", "/dev", "--remount-ro", "/"]
        # The user's PATH comes last, so that nothing on it can stand in for what sets the sandbox up.
        # A signal that the caller ignores would be ignored by every command.
        variables = [f"{n}={value}" for n, value in {"USER": _own_names()[0], **self.sight.variables}.items()]
        line += [*self.limits.prlimit(), "setsid", "--ctty", "env", "--default-signal", *variables]
        return [*line, *program], descriptors

    def _system(self) -> list[str]:
        line = []
        for path in SYSTEM_FOLDERS:
            if path.is_symlink():
                line += ["--symlink", str(path.readlink()), str(path)]
            elif path.is_dir():
                line += ["--ro-bind", str(path), str(path)]
        for path in self._system_settings():
            line += ["--ro-bind-try", str(path), str(path)]
        if self.sight.home_in_system and self.sight.home.is_dir():
            line += ["--tmpfs", str(self.sight.home)]
        return line

    def _system_settings(self) -> list[Path]:
        patterns = SYSTEM_SETTINGS + (NETWORK_SETTINGS if self.network else ())
        return [path for pattern in patterns for path in Path("/etc").glob(pattern)]

    def _tools(self, home_files: Mapping[str, str]) -> list[str]:
        line, there = [], self._system_settings()
        for link, target in self.sight.loose_links().items():
            line += [] if is_within(link, there) else ["--symlink", target, str(link)]
        for path in map(str, self.sight.roots()):
            line += ["--ro-bind-try", path, path]
        for name, real in self.sight.home_links().items():
            line += [] if str(name) in home_files else ["--symlink", str(real), f"{HOME}/{name}"]
        return line

    def _settings(self) -> dict[str, str]:
        user, group = _own_names()
        users = {65534: "nobody", 0: "root", os.geteuid(): user}
        groups = {65534: "nogroup", 0: "root", os.getegid(): group}
        settings = {
            "/etc/passwd": "".join(f"{n}:x:{i}:{os.getegid()}::{HOME}:/bin/bash\n" for i, n in users.items()),
            "/etc/group": "".join(f"{name}:x:{number}:\n" for number, name in groups.items()),
            **self.files,
        }
        return settings if self.network else settings | {"/etc/hosts": "127.0.0.1 localhost sandbox\n"}
