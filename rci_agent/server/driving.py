"""The sessions as a client's model drives them: a list of instructions in, and a short account out."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field

from rci_agent.agent.briefing import as_page, changed_lines
from rci_agent.browser.session import BrowserSession
from rci_agent.errors import ActionError
from rci_agent.instructions.arguments import quote
from rci_agent.instructions.parser import Instruction, parse
from rci_agent.instructions.recording import script_of
from rci_agent.runtime.batch import take_in_turn
from rci_agent.runtime.operator import Step
from rci_agent.runtime.trace import Event
from rci_agent.server.calls import PageShown
from rci_agent.server.manual import client_verbs
from rci_agent.session import Session
from rci_agent.terminal.session import ShellSession

LONGEST_ECHO = 60

# Is entered around each step, and raises `ActionError` to prevent it.
Usher = Callable[[Instruction], AbstractContextManager[object]]


@dataclass
class CallReport:
    """What has come of a call so far. It outlasts a crash, so the model learns which steps were taken."""

    told: list[str] = field(default_factory=list)
    ok: bool = True
    picture: bytes | None = None
    taken: list[Instruction] = field(default_factory=list)  # those that may have had an effect
    wrote: bool = False  # to a site's data

    def fail(self, why: str) -> None:
        self.told.append(why)
        self.ok = False


class Driven(Session):
    """Several sessions may share the run's folder, so the workbench writes their scripts and result."""

    _saves_each_result = False

    def read(self, lines: Sequence[str]) -> list[Instruction]:
        """All of them, or an `ActionError` that names the first bad one."""
        instructions = []
        for number, line in enumerate(lines, 1):
            verb, _, rest = line.strip().partition(" ")
            if verb == "run" and "\n" in rest and not (rest.startswith('"') and rest.endswith('"')):
                line = f"run {quote(rest)}"  # the list has already said where the command ends
            try:
                instructions.append(parse(line, client_verbs(self._operator.place)))
            except ActionError as error:
                self._run.record("rejected", reply=line, reason=str(error))
                raise ActionError(f"nothing was run, because of instruction {number}: {error}") from error
        return instructions

    def take(self, instructions: Sequence[Instruction], usher: Usher, account: CallReport) -> None:
        def act(instruction: Instruction) -> Step:
            if instruction.facts.ends and (last := self._own_step) is not None and not last.ok:
                raise ActionError(f"the last step failed: {last.report}")
            with usher(instruction):
                try:
                    step = self.act(str(instruction))
                except BaseException:
                    account.taken.append(instruction)
                    account.fail(f"{self._echo(instruction)} -> cut short; it may have taken effect")
                    raise
            outcome = ": ".join(filter(None, ["ok" if step.ok else "FAILED", step.report]))
            account.told.append(f"{self._echo(instruction)} -> {outcome}")
            account.ok &= step.ok
            account.taken += [instruction] * step.ok
            self._after(instruction, step, account)
            return step

        self._make_ready()
        batch = take_in_turn(self._operator, instructions, "caller", act)
        if batch.left:
            self._run.record("unrun", instructions=list(map(str, batch.left)), reason=batch.reason)
            rest = f", nor the {len(batch.left) - 1} after it" if batch.left[1:] else ""
            account.fail(f"{self._echo(batch.left[0])} was not run{rest}: {batch.reason}")
            self._operator.look()  # a name may have been waited for

    def notes(self) -> list[str]:
        return self._operator.notes()

    def script(self, first: Sequence[Instruction] = ()) -> str:
        """The steps that took effect, after these, or "" if there are none."""
        if not any(event.get("replay") or event.get("stops") for event in self._operator.events):
            return ""
        before: list[Event] = [{"type": "step", "replay": self._run.secrets.redact(str(i))} for i in first]
        return script_of([*before, *self._operator.events], {}, self._run.secrets.typable)

    def _echo(self, instruction: Instruction) -> str:
        line = self._run.secrets.redact(str(instruction))
        return line if len(line) <= LONGEST_ECHO else f"{line[:LONGEST_ECHO]}…"

    def _after(self, instruction: Instruction, step: Step, account: CallReport) -> None:
        """Add what the step showed."""

    def _write_script(self) -> None:
        pass


class DrivenBrowser(Driven, BrowserSession):
    _last_shown: PageShown | None = None

    @property
    def address(self) -> str:
        return self._env.page.snapshot.addresses[()]

    def catch_up(self, instructions: Sequence[Instruction], seen: PageShown | None) -> None:
        """Raises `ActionError` if a ref or a point no longer means what it did in the view that was seen."""
        operator = self._operator
        premises = list(map(operator.premise, instructions))
        operator.catch_up()
        is_other = seen is None or seen.document != self._env.page.snapshot.document
        for instruction, premise in zip(instructions, premises, strict=True):
            if premise and not self._env.dialog and (is_other or operator.premise(instruction) != premise):
                operator.look()
                why = f"the page has changed under `{self._echo(instruction)}` since you saw it"
                raise ActionError(f"nothing was run, because {why}")

    def show(self, seen: PageShown | None) -> tuple[str, PageShown]:
        """Only the changed lines are given if the client has the view before, and they are much shorter."""
        now = PageShown(as_page(self.view()), self._env.page.snapshot.document)
        last, self._last_shown = self._last_shown, now
        if seen and seen is last and seen.document == now.document:
            if seen.view == now.view:
                return "The page is as you last saw it.", now
            if changes := changed_lines(seen.view, now.view):
                return f"Changed lines (- gone, + new):\n<page>\n{changes}\n</page>", now
        return f"<page>\n{now.view}\n</page>", now

    def _after(self, instruction: Instruction, step: Step, account: CallReport) -> None:
        account.picture = self._operator.observation.marked


class DrivenShell(Driven, ShellSession):
    def _after(self, instruction: Instruction, step: Step, account: CallReport) -> None:
        """Each command starts on an empty screen, so the last does not show what the others printed."""
        if (instruction.facts.at_focus or instruction.verb == "wait") and step.view.strip():
            account.told.append(f"<page>\n{as_page(step.view)}\n</page>")
