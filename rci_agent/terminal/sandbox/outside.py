"""Tells when a command has failed for want of something that the sandbox does not have."""

import os
import re
import shlex
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from rci_agent.terminal.sandbox.bubblewrap import SandboxSpec
from rci_agent.terminal.sandbox.installations import interpreter_of
from rci_agent.terminal.sandbox.limits import HOME
from rci_agent.terminal.sandbox.sight import CREDENTIAL, KERNEL_FOLDERS, follow, is_within

MISSING = re.compile(
    r"(?im)^.*(?:no such file|not found|does not exist|ENOENT|bad interpreter|(?:cannot|can't|could not) "
    r"(?:open|find|access|cd)|not a conda environment).*$"
)
NO_NETWORK = re.compile(
    r"(?i)failure in name resolution|could not resolve host|network is unreachable|EAI_AGAIN|ENOTCACHED"
    r"|name or service not known|network was disabled|offline mode|\(from versions: none\)"
)
QUOTED = re.compile(r"""'([^'\n]+)'|"([^"\n]+)"|\u2018([^\u2019\n]+)\u2019|: ([^:'"\u2018\n]+)(?=:)""")
WORD = re.compile(r"""[^\s'"`:;,|&<>()\[\]=\u2018\u2019]+""")
MOST_WORDS = 200
MOST_NAMED = 3

Has = Callable[[Path], bool]  # whether the sandbox has anything at a path


class Outside:
    """What one command, which ran in `cwd` and ended its output with `said`, could not reach."""

    def __init__(self, spec: SandboxSpec, has: Has, cwd: Path, command: str, said: str, failed: bool) -> None:
        self._spec, self._has, self._cwd, self._said, self._failed = spec, has, cwd, said, failed
        self._given = _words(command)
        self._missed = _words("\n".join(line[:1_000] for line in MISSING.findall(said)))

    def paths(self) -> list[Path]:
        return self._among([*self._missed, *(self._given if self._failed else ())])

    def paths_of_the_command(self) -> list[Path]:
        """Those that it names itself, and then says that it missed."""
        missed = self._among(self._missed)
        return [path for path in self._among(self._given) if path in missed]

    def advice(self) -> list[str]:
        advice = [advice_on(path) for path in self.paths()[:MOST_NAMED]]
        if self._failed and "Read-only file system" in self._said:
            advice.append("only the folder (--dir) and /tmp can be changed in the sandbox")
        if self._failed and not self._spec.network and NO_NETWORK.search(self._said):
            advice.append("the sandbox has no network unless the user gives --network")
        return advice

    def _among(self, words: list[str]) -> list[Path]:
        found = (path for word in words[:MOST_WORDS] for path in self._meant_by(word))
        return [path for path in dict.fromkeys(found) if self._is_outside(path)]

    def _meant_by(self, word: str) -> Iterator[Path]:
        """The real path that a word would be in the user's own shell, and its interpreter."""
        sight = self._spec.sight
        word = re.sub(rf"^(~|\$HOME|\$\{{HOME\}}|{HOME})(?=/)", lambda _: str(sight.home), word)
        programs = [Path(e, word) for e in sight.variables.get("PATH", "").split(":") if "/" not in word]
        for path in (Path(word), *programs):
            with suppress(OSError, ValueError):
                if (self._cwd / path).exists():
                    yield (real := follow(self._cwd / path)[0])
                    if real.is_file() and sight.sees(real) and (interpreter := interpreter_of(real)):
                        yield follow(interpreter)[0]

    def _is_outside(self, real: Path) -> bool:
        sight = self._spec.sight
        if sight.sees(real) or is_within(real, KERNEL_FOLDERS) or not os.access(real, os.F_OK):
            return False
        return is_within(real, sight.covered) or not self._has(real)


def advice_on(path: Path) -> str:
    if any(CREDENTIAL.fullmatch(name) for name in path.parts):
        return f"{path} lies outside the sandbox, since it may hold credentials (only --read could add it)"
    wanted = path.parent.parent if path.parent.name == "bin" and len(path.parts) > 4 else path
    if is_within(Path.home(), [wanted]) or wanted.name == ".local":
        wanted = path
    return f"{path} lies outside the sandbox: the user can add it with --read {shlex.quote(str(wanted))}"


def _words(text: str) -> list[str]:
    text = text[:20_000]
    quoted = [part for parts in QUOTED.findall(text) for part in parts if part]
    return list(dict.fromkeys([*WORD.findall(text), *quoted]))
