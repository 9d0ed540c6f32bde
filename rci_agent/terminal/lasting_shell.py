"""The shell as the agent knows it: one bash after another on a layer, and what came of each step in it."""

import os
import re
import signal
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from rci_agent.errors import ActionError, Stop
from rci_agent.instructions.parser import Instruction
from rci_agent.terminal.bash import Bash, Rest
from rci_agent.terminal.changes.file_tree import FileTree
from rci_agent.terminal.changes.layer import Layer
from rci_agent.terminal.effects import FileEffects, is_work
from rci_agent.terminal.keys import key_code
from rci_agent.terminal.masking import FileSecrets
from rci_agent.terminal.printout import MOST_CHARACTERS, Printout
from rci_agent.terminal.sandbox.bubblewrap import SandboxSpec
from rci_agent.terminal.sandbox.limits import HOME, DiskMeter
from rci_agent.terminal.sandbox.outside import Outside
from rci_agent.terminal.screen import Mask, Screen

WAIT_SECONDS = 5
INTERRUPT_SECONDS = 2
INTERRUPTED = "interrupted"
DATA = ".rci-data"
NEW_SHELL = "background jobs have ended, and the next command gets a new shell in the starting folder"


@dataclass
class ShellCommand:
    """One command, from the prompt to the next. With a program that asks questions, that is several steps."""

    text: str = ""
    printout: Printout | None = None
    effects: FileEffects = field(default_factory=FileEffects)
    failure: str = ""
    cut_short: bool = False  # by a limit or by the user
    data: bytes | None = None  # its standard output, if that was asked for


class LastingShell:
    def __init__(self, spec: SandboxSpec, layer: Layer, file_secrets: FileSecrets, mask: Mask) -> None:
        self.spec, self.layer, self.file_secrets = spec, layer, file_secrets
        self.screen, self.command = Screen(mask), ShellCommand()
        self.bash: Bash | None = None
        self.inside_command = False  # a program, or an unfinished line, waits for input
        self.saved_state = ""  # for the next bash
        self.overfilled = False
        self.losses = 0  # how often a bash has ended with its directory and variables
        self._torn: set[str] = set()  # the user's files that an interrupted command was the last to write
        self.writes = 0  # grows whenever a file is seen to have changed
        self._disk = DiskMeter(layer.home, spec.limits)

    def start(self) -> Bash:
        if self.bash is None:
            self.screen.clear()
            self.bash = Bash(self.spec, self._disk, self.screen, self.saved_state)
            self.saved_state = ""
        return self.bash

    def suspend(self) -> None:
        if self.bash and not self.inside_command:
            self.saved_state = self.bash.state()
        self.close()

    def close(self) -> None:
        if self.bash:
            self.bash.sandbox.close()
            self.effects()
        self.bash, self.inside_command = None, False

    def catch_up(self) -> None:
        """Take in what a background job or a waiting command has written since the last step."""
        if self.bash:
            self.bash.catch_up()
            self.effects()
            if self.inside_command and self.bash.at_prompt and self.bash.fresh:
                self.inside_command = False
                self.command.failure = f"exit status {self.bash.status}" if self.bash.status else ""

    def effects(self) -> FileEffects:
        """What has happened to the files since the last look. New secrets in them are masked from now on."""
        if not (news := self.layer.news()):
            return FileEffects()
        seen = None
        with suppress(OSError):  # the sandbox has ended
            seen = FileTree(Path(f"{self.bash.sandbox.root}{self.spec.folder}")) if self.bash else None
        effects = FileEffects.of(news, seen)
        self.writes += 1
        self._torn -= {*effects.written, *effects.deleted}
        self.file_secrets.learn(effects.written, self.layer.read)
        if self.inside_command:
            self.command.effects.add(effects)
        return effects

    def unfinished(self) -> str:
        self.catch_up()
        if self.bash and self.bash.sandbox.breach:
            return self.bash.sandbox.breach
        if self.inside_command:
            return "a command still waits for input"
        if self._torn:
            return f"an interrupted command may have left {min(self._torn)} half written: write it again"
        if self.command.failure == INTERRUPTED and (effects := str(self.command.effects)):
            return f"the last command was interrupted after it {effects}"
        # A new file that is cut short, such as a server's log, costs the user nothing. One of theirs does.
        folder = self.layer.folder.root
        for path in self.bash.sandbox.files_being_rewritten() if self.bash else ():
            if path.is_relative_to(folder) and self.layer.folder.stat(str(path.relative_to(folder))):
                return f"a background job is still writing {path.relative_to(folder)}"
        return ""

    def has(self, path: Path) -> bool:
        """False only if the sandbox is seen to have nothing at this path."""
        with suppress(OSError):  # it has ended
            return self.bash is None or os.path.lexists(f"{self.bash.sandbox.root}{path}")
        return True

    def clear_screen(self, prompt: bool = True) -> Bash:
        """A new command starts on an empty screen, under what background jobs have written since."""
        bash = self.start()
        if bash.fresh:
            line = self.screen.cursor_line
            self.screen.clear()
            self.catch_up()
            self.screen.add((f"{line} " if line.endswith("$") else "$ ") if prompt else "")
        else:
            self.catch_up()
        return bash

    def send(self, instruction: Instruction, *, as_data: bool = False) -> tuple[Rest, str]:
        """How things stand after a step of typing or waiting, and its report.

        A command `as_data` writes to a file, so that it makes no columns and its warnings stay out.
        """
        bash = self.start() if instruction.verb == "wait" else self.clear_screen(instruction.verb != "run")
        earlier, cwd = self.command, bash.sandbox.working_folder()
        if instruction.verb != "wait" and not self.inside_command:
            self.command = ShellCommand(instruction.text or "")
        if as_data:
            text = f"{{ {instruction.text}\n}} >| {HOME}/{DATA} && command -p cat {HOME}/{DATA}"
            instruction = replace(instruction, text=text)
        was_inside, self.inside_command = self.inside_command, True
        try:
            rest = _send(bash, instruction, self.spec.limits.command_seconds)
        except ActionError:  # nothing was typed
            self.command, self.inside_command = earlier, was_inside
            raise
        except KeyboardInterrupt:
            # If the caller goes on, the command must not run on unseen, or take the next one for its input.
            self.command.failure, self.command.cut_short = INTERRUPTED, True
            self.effects()
            self._interrupt(bash)
            self.command.effects.add(self.effects())
            touched = self.command.effects.changed | self.command.effects.emptied
            self._torn |= set(filter(is_work, touched))
            raise
        if instruction.verb == "wait" and not was_inside:  # so it is a background job that wrote
            self.inside_command = False
            return rest, _joined(self.ending(rest), str(self.effects()))
        self.command.printout = bash.printout
        if as_data and rest.status == 0:
            with suppress(OSError):  # the shell has ended
                self.command.data = FileTree(bash.sandbox.root / HOME.lstrip("/")).read(DATA, MOST_CHARACTERS)
        effects = self.effects()
        try:
            ending = self.ending(rest)
        except ActionError as error:
            self.command.failure, self.command.cut_short = str(error).partition(";")[0], True
            raise ActionError(_joined(str(error), str(effects))) from error
        self.command.failure = ending if rest.status else ""
        return rest, _joined(ending, str(effects), *self._advice(cwd, rest))

    def edit(self, change: Callable[[], str], instruction: Instruction) -> str:
        """Carry out a `write` or an `edit`."""
        sandbox = self.start().sandbox
        cwd, failure = sandbox.working_folder(), ""
        try:
            report = change()
        except ActionError as error:
            failure = report = str(error)
        effects = self.effects()
        if not failure or str(effects):  # one that did nothing does not make up for a failed command
            self.command = ShellCommand(str(instruction), None, effects, failure)
        if (status := sandbox.exit_status) is not None or self._disk.overuse():
            raise ActionError(self.ending(Rest("exited", status)))
        if failure:
            outside = Outside(self.spec, self.has, cwd, instruction.file or "", failure, failed=True)
            raise ActionError(_joined(failure, str(effects), *outside.advice()))
        return _joined(str(effects), report)

    def ending(self, rest: Rest) -> str:
        """Raises `ActionError` or `Stop` if a limit was passed."""
        bash = self.start()
        self.inside_command = rest.state == "waiting"
        if full := self._disk.overuse():
            self.close()
            self.overfilled = True
            raise Stop("failed", f"{full}, so its changes were dropped")
        if rest.state == "running":
            problem = (
                f"stopped at the time limit of {self.spec.limits.command_seconds:g} s (--command-timeout)"
            )
            lost = "" if self._interrupt(bash) else NEW_SHELL
            raise ActionError(_joined(problem, "end a command with & to leave it running", lost))
        if rest.state == "exited":
            self._lose()
            if bash.sandbox.breach:
                raise ActionError(f"{bash.sandbox.breach}; {NEW_SHELL}")
            return f"the shell exited with status {rest.status}; {NEW_SHELL}"
        if rest.status == 128 + signal.SIGXFSZ:
            return f"exit status {rest.status}: a file reached the disk limit (--max-disk)"
        if self.inside_command:
            return "waiting for input"
        return "" if rest.status is None else f"exit status {rest.status}"

    def _advice(self, cwd: Path, rest: Rest) -> list[str]:
        if rest.status is None or not (printout := self.command.printout):
            return []
        return Outside(self.spec, self.has, cwd, self.command.text, printout.tail, rest.status != 0).advice()

    def _interrupt(self, bash: Bash) -> bool:
        """Press ctrl+c, and end the bash if that brings no prompt. Returns whether it lives."""
        self.inside_command = False
        if bash.send("\x03", INTERRUPT_SECONDS).state != "prompt":
            self._lose()
        return self.bash is not None

    def _lose(self) -> None:
        self.close()
        self.losses += 1


def _send(bash: Bash, instruction: Instruction, seconds: float) -> Rest:
    text = instruction.text or ""
    if instruction.verb == "run":
        return bash.run(text.removesuffix("\n"), seconds)
    if instruction.verb == "type":
        return bash.send(re.sub("\r?\n", "\r", text), seconds)
    if instruction.verb == "press":
        return bash.send(key_code(instruction.key or "") * (instruction.number or 1), seconds)
    bash.catch_up(WAIT_SECONDS)
    return bash.send("", seconds)


def _joined(*parts: str) -> str:
    return "; ".join(filter(None, parts))
