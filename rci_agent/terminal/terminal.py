"""The terminal as an environment. Its view is the latest command's output and exit status."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from rci_agent.errors import ActionError, SetupError
from rci_agent.instructions.parser import Instruction
from rci_agent.instructions.placeholders import fill_text
from rci_agent.instructions.verbs import verbs_of
from rci_agent.runtime.environment import Action, Environment, Verdict
from rci_agent.terminal import survey
from rci_agent.terminal.bash import Rest
from rci_agent.terminal.changes.file_tree import remove_tree
from rci_agent.terminal.changes.layer import Layer, file_clock
from rci_agent.terminal.checking import CheckRun, run_check
from rci_agent.terminal.editing import FileEditor
from rci_agent.terminal.effects import FileEffects
from rci_agent.terminal.keys import key_code
from rci_agent.terminal.lasting_shell import LastingShell, ShellCommand
from rci_agent.terminal.masking import FileSecrets
from rci_agent.terminal.sandbox.bubblewrap import SandboxSpec
from rci_agent.terminal.sandbox.git_settings import git_files
from rci_agent.terminal.sandbox.limits import Limits
from rci_agent.terminal.sandbox.user_tools import users_sight

FILE_VERBS = ("write", "edit")


class Terminal(Environment):
    """A sandboxed bash as a bare Gymnasium environment, with no approver, trace or applying.

    Args:
        layer: What `make_layer` gave.
        check: A command that must exit 0 for `done` to count as success.
        network: Share the machine's network.
        limits: What the sandbox may use.
        inputs: Files and folders from elsewhere, which the sandbox may read at their own paths.
    """

    place = "terminal"
    verbs = verbs_of("terminal")
    lost_premise = "a program has begun or ceased to wait for input, or the shell is a new one"

    def __init__(
        self,
        layer: Layer,
        *,
        check: str | None = None,
        network: bool = False,
        limits: Limits | None = None,
        inputs: Sequence[Path] = (),
    ) -> None:
        self._check, self._own_check = check, check
        self._first_check: CheckRun | None = None  # how it went before any work on the goal
        folder, self._inputs = layer.folder.root, [Path(path).absolute() for path in inputs]
        top, data = (layer.repository.top, layer.repository.data) if layer.repository else (folder, ())
        self._masked_places = [top, *(place / "config" for place in data), *self._inputs]
        file_secrets = FileSecrets(self._masked_places)
        sight = users_sight(folder, top, self._inputs, network)
        spec = SandboxSpec(folder, layer.mount, network, limits or Limits(), sight, git_files(folder))
        self._shell = LastingShell(spec, layer, file_secrets, self.mask)
        self._steps_seen: set[Instruction] = set()
        self._digests: list[str] = []
        self._digested_at = -1
        self.data_command: Instruction | None = None  # one whose output a program will read, not a person
        self._is_used = False

    # The shell's life

    @property
    def layer(self) -> Layer:
        return self._shell.layer

    @property
    def writes(self) -> int:
        return self._shell.writes

    @property
    def overfilled(self) -> bool:
        return self._shell.overfilled

    @property
    def saved_state(self) -> str:
        """What the next shell starts with."""
        return self._shell.saved_state

    @saved_state.setter
    def saved_state(self, state: str) -> None:
        self._shell.saved_state = state

    def begin(self, seed: int) -> str:
        """A new shell, on the folder as it is. What an earlier episode wrote to the layer is thrown away."""
        self.close()
        if self._is_used:
            layer = self.layer
            layer.close()
            remove_tree(layer.home)
            type(layer).__init__(layer, layer.folder.root, layer.home)  # in place, since the caller holds it
            self._steps_seen, self._digests, self.saved_state = set(), [], ""
            self._shell.command = ShellCommand()
            self.move_to(layer)
            return ""
        self.saved_state, self._shell.command = "", ShellCommand()
        self._shell.start()
        return ""

    def move_to(self, layer: Layer) -> None:
        """Start a shell in another layer over the same folder. None may be running."""
        earlier = self._shell
        file_secrets = FileSecrets(self._masked_places, earlier.file_secrets)
        self._shell = LastingShell(replace(earlier.spec, mount=layer.mount), layer, file_secrets, self.mask)
        self._shell.command = replace(earlier.command, effects=FileEffects())
        self.saved_state, self._digested_at = earlier.saved_state, -1
        self._shell.start()

    def suspend(self) -> None:
        """End every process. The next shell starts with this one's directory, variables and options."""
        self._shell.suspend()

    def close(self) -> None:
        self._shell.close()

    def unfinished(self) -> str:
        """Why the layer's files may be half written, or ""."""
        return self._shell.unfinished()

    @property
    def failed_after_writing(self) -> str:
        """What the last command did, if it changed files and then failed. Otherwise it is ""."""
        command = self._shell.command
        if not (command.failure and (effects := str(command.effects))):
            return ""
        name = " ".join(self.mask(command.text).split())[:100]
        return self.mask(f"`{name}` failed ({command.failure}) after it {effects}")

    # Looking

    def mask(self, text: str) -> str:
        return self._shell.file_secrets.mask(text, self.redact)

    @property
    def has_masked(self) -> bool:
        """Whether a value of a dotenv or key file has been shown masked."""
        return self._shell.file_secrets.has_masked

    def observe(self) -> str:
        shell, note = self._shell, ""
        shell.catch_up()
        if shell.inside_command:
            cursor = shell.screen.cursor_away()
            where = "; the cursor is at row {}, column {}".format(*cursor) if cursor else ""
            note = f"\n[waiting for input{where}]"
        text = shell.screen.text(self.view_limit - len(note))
        return text.replace("\n\n[exit status", "\n[exit status") + note

    def notes(self) -> list[str]:
        shell = self._shell
        notes = survey.about_the_sandbox(shell.spec, self._inputs)
        shell.catch_up()
        if not shell.inside_command:
            notes += survey.about_the_folder(shell.start(), shell.spec.folder, self.mask)
        if self._check and self._first_check:
            notes += survey.about_the_check(self.mask(self._check), self._first_check)
        return notes

    def printed(self) -> str:
        exact = self.printed_exactly()
        return super().printed() if exact is None else self.mask(exact)

    def printed_exactly(self) -> str | None:
        """With nothing masked, to be passed on as data and never shown. None if there was no command."""
        self._shell.catch_up()
        if self._shell.inside_command:
            raise ActionError("the last command still waits for input")
        command = self._shell.command
        if command.cut_short:
            raise ActionError(f"the last command did not reach its end: {command.failure}")
        if not command.printout:
            return None
        text = command.printout.text()  # which refuses what is too long, or is not UTF-8
        return text if command.data is None else command.data.decode(errors="replace")

    def output(self, view: str) -> str:
        """As `printed`, less the line feed at its end."""
        try:
            return self.printed().removesuffix("\n") if self._shell.command.printout else ""
        except ActionError as error:
            return f"[{error}]"

    def fingerprint(self, view: str) -> str:
        files = "".join(digest for digest in self._digests[-1:] if digest != self._digests[0])
        return f"{self._shell.command.text}\n{view}{files}"

    def premise(self, instruction: Instruction) -> str:
        """A command is meant for this shell's prompt, or else as an answer to the program that waits."""
        if instruction.verb not in ("run", *FILE_VERBS):
            return ""
        self._shell.catch_up()
        return f"{'a waiting program' if self._shell.inside_command else 'the prompt'} {self._shell.losses}"

    def unread(self, earlier: list[str], seen: str, output: str) -> list[str]:
        """A command's output does not replace that of the one before."""
        return [*earlier, output[: self.view_limit]] if output else earlier

    # Acting

    def resolve(self, instruction: Instruction) -> Action:
        if instruction.key:
            key_code(instruction.key)
        # Nothing else leaves the sandbox before the changes are applied.
        risky = self._shell.spec.network and instruction.facts.at_focus
        return replace(
            super().resolve(instruction), risk="the sandbox can reach the network" if risky else ""
        )

    def perform(self, instruction: Instruction) -> str:
        self._is_used = True
        try:
            return self.mask((self._edit if instruction.verb in FILE_VERBS else self._type)(instruction))
        except ActionError as error:
            raise ActionError(self.mask(str(error)), replay=error.replay) from error
        finally:
            self._note_progress(instruction)

    def _type(self, instruction: Instruction) -> str:
        shell = self._shell
        is_command, writes = shell.start().at_prompt, shell.writes
        rest, report = shell.send(instruction, as_data=is_command and instruction == self.data_command)
        if instruction.verb != "run" or not rest.status:
            return report
        text = self.redact(instruction.text or "")  # before it is quoted into a line
        if not is_command:
            raise ActionError(report, replay=str(Instruction("type", text=text + "\n")))
        if re.fullmatch(r"\s*(#.*)?", text):
            return ""  # the status is still that of the command before
        acted = shell.writes != writes or shell.spec.network or rest.state == "exited"
        may_have_acted = acted or re.search(r"[;&|\n=>]", text)
        raise ActionError(report, replay=_without_failing(text, rest) if may_have_acted else None)

    def _edit(self, instruction: Instruction) -> str:
        shell = self._shell
        shell.catch_up()
        if shell.inside_command:
            raise ActionError("a command still waits for input: answer it, or press ctrl+c")

        def would_hide(text: str) -> bool:
            return shell.file_secrets.mask(text) != text or shell.file_secrets.has_masked

        editor = FileEditor(shell.clear_screen(), instruction.file or "", would_hide)
        text, old = instruction.text or "", fill_text(instruction.old or "", self.secrets.values)
        return shell.edit(
            lambda: editor.write(text) if instruction.verb == "write" else editor.edit(old, text), instruction
        )

    def _note_progress(self, instruction: Instruction) -> None:
        """Only a step that is repeated can be a loop, so only then is the layer read for progress."""
        if instruction in self._steps_seen and self._digested_at != self._shell.writes:
            self._digests, self._digested_at = [*self._digests[:1], self.layer.digest()], self._shell.writes
        self._steps_seen.add(instruction)

    # Checking

    def expect(self, check: str) -> None:
        """The check is run now, since one that passes before any work proves nothing about the work."""
        self._check, self._first_check = check or self._own_check, None
        if self._check:
            self._shell.start()  # it shows what a sandbox has
            self._first_check = self._run_check(self._check)
            if self._first_check.unreachable:
                raise SetupError(self._first_check.unreachable)

    def check(self, answer: str) -> Verdict | None:
        bash = self._shell.bash
        if bash and bash.sandbox.breach:  # by a background job, since the last step
            self._shell.ending(Rest("exited"))
        if self._check is None:
            return None
        started = file_clock()
        verdict = self.judge(self._check)
        if not verdict.passed:
            return verdict
        if unfinished := self.unfinished():
            return Verdict(False, f"the check passed, but {unfinished}")
        if bash and bash.sandbox.has_jobs:
            self.suspend()
        if self.layer.written_since(started):  # by a background job, so the check saw something else
            verdict = self.judge(self._check)
        if verdict.passed and self._first_check and self._first_check.passed:
            return Verdict(True, f"{verdict.evidence}, but it did so before any work too", proven=False)
        return verdict

    def judge(self, command: str, layer: Layer | None = None) -> Verdict:
        """Run a command in a sandbox of its own: on `layer`, or else on a branch that is thrown away."""
        run = self._run_check(command, layer)
        return Verdict(run.passed, run.evidence)

    def _run_check(self, command: str, layer: Layer | None = None) -> CheckRun:
        shell = self._shell
        shell.catch_up()
        return run_check(command, shell.spec, layer or self.layer, self.mask, shell.has, branch=layer is None)


def _without_failing(command: str, rest: Rest) -> str:
    """A line that does again what a failed command did."""
    if rest.state == "exited":
        return str(Instruction("run", text=f"trap 'exit 0' EXIT\n{command}"))
    simple = not re.search(r"[#\n]|[;&]\s*$", command) and rest.status != 2  # 2 may be a syntax error
    return str(Instruction("run", text=f"{command} || true" if simple else f"{command}\ntrue"))
