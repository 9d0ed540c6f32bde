"""An interactive bash in a sandbox: type, then wait until a command has ended or wants input."""

import os
import re
import shlex
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Literal

from rci_agent.errors import ActionError, LastingFault
from rci_agent.terminal.changes.file_tree import FileTree
from rci_agent.terminal.printout import Printout
from rci_agent.terminal.sandbox.bubblewrap import VARIABLES, SandboxSpec, system_bash
from rci_agent.terminal.sandbox.limits import HOME, DiskMeter
from rci_agent.terminal.sandbox.process import Sandbox
from rci_agent.terminal.sandbox.waiting import Wait, wait_for_keys
from rci_agent.terminal.screen import Screen

START_SECONDS = 30
SAVE_SECONDS = 5
ASIDE_SECONDS = 30
# A program may watch the keyboard during a short pause and then go on, as vim does when it quits.
SETTLE_SECONDS = {"endless": 0.04, "timed": 0.4}
# It is a .bashrc so that a nested bash reports exit statuses too. All is set again at every prompt.
BASHRC = r"""
__rci_home=${__rci_home:-$PWD}
export __rci_home
__rci_prompt() {
    local status=$?
    set +H +o history
    bind 'set enable-bracketed-paste on'
    __rci_place=${PWD#"$__rci_home"/}' '
    [[ $PWD != "$__rci_home" ]] || __rci_place=
    PS0='\e]777;busy\a' PS1='${__rci_place}$ ' PS2='\[\e]777;more\a\]> '
    printf '\e]777;%d\a' "$status" > /dev/tty
}
readonly PROMPT_COMMAND='{ __rci_prompt; } 2> /dev/null'
alias jq='jq --monochrome-output'  # before 1.7 it does not heed NO_COLOR
if [[ -f ~/.rci-earlier ]]; then . ~/.rci-earlier 2> /dev/null; fi
"""
# Prints the commands that set a new shell up like this one. The options go last, since one may be `errexit`.
# If its directory has gone by then, the new shell is in a deleted one too, and not in some other by surprise.
SAVE_STATE = r"""{
    echo 'command -p rm -f ~/.rci-earlier; unset -v $(compgen -e)'
    compgen -v | while IFS= read -r __rci_name; do
        case $__rci_name in
            BASH*|COMP_*|EPOCH*|FUNCNAME|LINENO|RANDOM|SRANDOM|SECONDS|PIPESTATUS|HISTCMD) ;;
            DIRSTACK|GROUPS|PWD|__rci_name|_) ;;
            *) declare -p "$__rci_name" ;;
        esac
    done
    shopt -p; declare -f; alias; umask -p
    printf 'builtin cd -- %q || { command -p mkdir /tmp/gone; builtin cd /tmp/gone; ' "$PWD"
    echo 'command -p rmdir /tmp/gone; }'
    dirs -l -p | command -p sed '1d' | command -p tac | while IFS= read -r __rci_name; do
        printf 'pushd -n %q > /dev/null\n' "$__rci_name"
    done
    printf 'export PWD OLDPWD=%q\n' "${OLDPWD-}"
    trap -p; set +o
}"""
PASTE_ON, PASTE_OFF = "\x1b[?2004h", "\x1b[?2004l"
SIGNAL = re.compile(r"(\x1b\]777;(?:\d{1,3}|busy|more)\x07|\x1b\[\?2004[hl])")
UNFINISHED_SIGNAL = re.compile(r"\x1b(?:\][0-9;a-z]{0,8}|\[\??\d{0,4})?\Z")
UNTYPABLE = re.compile("[\0\x03\x11\x13\x1a\x1c]")  # the terminal acts on these before bash can see them


@dataclass(frozen=True)
class Rest:
    """How things stand once the terminal has come to rest."""

    state: Literal["prompt", "waiting", "running", "exited"]
    status: int | None = None  # of the command that has just ended, or of the shell


class Bash:
    def __init__(self, spec: SandboxSpec, disk: DiskMeter, screen: Screen, state: str = "") -> None:
        """`state` is what an earlier shell's `state()` gave."""
        self.at_prompt = False
        self.fresh = True  # nothing was typed since the last command ended
        self._screen, self.printout = screen, Printout()
        self._printing = False  # what comes is a command's own output
        self._held = ""
        self.status: int | None = None  # of a command that has ended since the last keys
        self._started = self._takes_paste = self._hiding_echo = False
        program = [system_bash(), "--noprofile", "-i"]
        self.sandbox = Sandbox(
            spec, program, disk, {".bashrc": BASHRC} | ({".rci-earlier": state} if state else {})
        )
        try:
            if self.send("", START_SECONDS).state != "prompt":
                said = self.sandbox.breach or " ".join(screen.text(500).split())
                raise LastingFault(f"the sandbox did not start: {said or 'no prompt was seen'}")
        except BaseException:
            self.sandbox.close()
            raise

    def run(self, line: str, seconds: float) -> Rest:
        """Type a line so that it arrives as written, and press enter."""
        if self.at_prompt and self._takes_paste:
            if found := UNTYPABLE.search(line):
                raise ActionError(
                    f"a command cannot hold this control character: write $'\\x{ord(found[0]):02x}'"
                )
            # The line editor's own echo is full of cursor movements. A whole command needs none, since the
            # step names it.
            if not self.fresh:
                self._screen.add(
                    re.sub(r"[\x00-\x08\x0b-\x1f]", "\ufffd", line).replace("\n", "\r\n") + "\r\n"
                )
            self._hiding_echo = True
            # Pasted, a tab completes nothing. Only ctrl+v gets a return or an escape through.
            pasted = re.sub("[\r\x1b]", "\x1b[201~\x16\\g<0>\x1b[200~", line)
            return self.send(f"\x1b[200~{pasted}\x1b[201~\r", seconds)
        if self.sandbox.reads_lines:
            # The terminal drops what is past 4,095 bytes of a line, unless ctrl+d hands it over in parts.
            line = re.sub(r"[^\r\n]{1000}(?=[^\r\n])", "\\g<0>\x04", line)
        return self.send(line.replace("\n", "\r") + "\r", seconds)

    def send(self, keys: str, seconds: float) -> Rest:
        """Type, then wait until the terminal is at rest or the time is up."""
        try:
            unsent = keys.encode(errors="surrogateescape")
        except UnicodeEncodeError as error:
            self._hiding_echo = False
            raise ActionError("the text holds half of a surrogate pair, which cannot be typed") from error
        self.status = None
        if self.fresh and keys:
            self.fresh, self.printout = False, Printout()
        started = time.monotonic()
        next_look, waiting_since = 0.0, None
        while (elapsed := time.monotonic() - started) < seconds:
            if sent := unsent and self.sandbox.write(unsent[:4096]):
                unsent = unsent[sent:]
            pause = 0.001 if self.at_prompt and elapsed < 1 else min(0.002 + elapsed / 10, 0.05)
            if self._take(0 if sent else pause) and elapsed < next_look:
                continue
            next_look = elapsed + 0.05
            if (status := self.sandbox.exit_status) is not None:
                self.catch_up()
                return Rest("exited", status)
            if unsent or not (wait := self._wait()):
                waiting_since = None
                continue
            self.catch_up()
            if self.at_prompt and self.fresh:
                return Rest("prompt", self.status)
            waiting_since = elapsed if waiting_since is None else waiting_since
            if elapsed - waiting_since >= SETTLE_SECONDS[wait]:
                return Rest("waiting")
        self._hiding_echo = False
        return Rest("running")

    def state(self) -> str:
        """Commands that give a new shell this one's directory, variables, functions and options.

        Ask at a fresh prompt.
        """
        with suppress(OSError), self._unseen() as home:  # unless the shell has ended
            self.run(f"{SAVE_STATE} >| {HOME}/.rci-state || true", SAVE_SECONDS)
            return os.fsdecode(home.read(".rci-state") or b"")
        return ""

    def aside(self, script: str, arguments: Sequence[str], data: bytes = b"") -> tuple[bool, bytes]:
        """Run a script of ours in the shell's current folder, with `data` as its input.

        Ask at a fresh prompt. Returns whether it worked, and then its output or else its errors. The screen
        shows none of it.
        """
        script = f"PATH={VARIABLES['PATH']}; set -- {shlex.join(arguments)}\n{script}"
        code, given, output, errors = names = (".rci-script", ".rci-input", ".rci-output", ".rci-errors")
        try:
            with self._unseen() as home:
                for name, content in ((code, os.fsencode(script)), (given, data)):
                    home.remove(name)
                    with (home.root / name).open("xb") as file:
                        file.write(content)
                # With `&&`, a failure does not end a shell that has `set -e`.
                line = f"/bin/sh {HOME}/{code} < {HOME}/{given} >| {HOME}/{output} 2>| {HOME}/{errors} && :"
                rest = self.run(line, ASIDE_SECONDS)
                if rest.state != "prompt":
                    self.send("\x03", SAVE_SECONDS)
                    return False, b"it did not end"
                said = home.read(errors if rest.status else output)
                for name in names:
                    home.remove(name)
                return not rest.status, said
        except (OSError, UnicodeEncodeError) as error:
            return False, str(getattr(error, "strerror", "the name is not text")).encode()

    @contextmanager
    def _unseen(self) -> Iterator[FileTree]:
        """Gives the home folder. That is a mount, which nothing in the sandbox can swap for a link."""
        shown = self._screen, self.printout
        self._screen = Screen(str)
        try:
            yield FileTree(self.sandbox.root / HOME.lstrip("/"))
        finally:
            self._screen, self.printout = shown

    def catch_up(self, seconds: float = 0) -> None:
        """Take in the output that is there, after waiting this long for some."""
        for _ in range(64):  # a background job may never stop writing
            if not self._take(seconds):
                break
            seconds = 0

    def _wait(self) -> Wait | None:
        with suppress(OSError):  # the sandbox is starting or ending
            return wait_for_keys(self.sandbox.root, self.sandbox.tty)
        return None

    def _take(self, seconds: float) -> bool:
        """Pass output on to the screen, and follow the shell's signals in it."""
        data = self.sandbox.read(seconds)
        text, self._held = self._held + data, ""
        if unfinished := UNFINISHED_SIGNAL.search(text, max(len(text) - 10, 0)):
            text, self._held = text[: unfinished.start()], unfinished[0]
        for index, part in enumerate(SIGNAL.split(text)):
            if index % 2:
                self._follow(part)
            elif not self._hiding_echo:
                self._screen.add(part)
                if self._printing:
                    self.printout.add(part)
        return bool(data)

    def _follow(self, signal: str) -> None:
        word = signal.partition(";")[2].rstrip("\a")
        if signal == PASTE_ON:
            self._takes_paste = True
        elif signal == PASTE_OFF or word == "busy":
            self.at_prompt = self.fresh = self._takes_paste = self._hiding_echo = False
            self._printing |= word == "busy"
        elif word == "more":
            self.at_prompt, self._printing = True, False
        else:
            self._printing = False
            self.at_prompt = self.fresh = True
            self.status, self._hiding_echo = int(word), False
            if self._started:
                self._screen.add(f"\r\n[exit status {word}]\r\n")
            self._started = True
