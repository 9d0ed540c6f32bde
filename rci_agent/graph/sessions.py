"""The browser and the shell of a node: with exact outputs, and a word before any lasting effect."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from rci_agent.agent.job import Job
from rci_agent.agent.mind import Mind
from rci_agent.browser.page.view import plain_text
from rci_agent.browser.session import BrowserSession
from rci_agent.errors import ActionError
from rci_agent.graph.outcomes import Outcome
from rci_agent.instructions.placeholders import fill
from rci_agent.instructions.scripts import ScriptLine
from rci_agent.runtime.budget import Budget
from rci_agent.runtime.result import Result
from rci_agent.session import Session
from rci_agent.terminal.session import ShellSession

# It is null for a page whose text is partly in frames or components, where `innerText` does not reach.
_PAGE_TEXT = """(window.length || Array.from(document.querySelectorAll('*')).some((each) => each.shadowRoot))
    ? null : document.body?.innerText"""
MASKED = "it shows a value from a key or dotenv file: write it to a file instead"


class NodeSession(Session):
    def _write_script(self) -> None:
        """`recording.py` writes a node's."""


class NodeBrowser(NodeSession, BrowserSession):
    def tell_before_writes(self, listener: Callable[[], None]) -> None:
        self._env.requests.before_write = listener

    def page_text(self) -> str:
        """All of it and with nothing hidden, where a view has one screenful in our own layout."""
        env = self._env
        if env.dialog:
            return self.last_output
        with env.driving(), suppress(ActionError):
            reply = env.page.command("Runtime.evaluate", expression=_PAGE_TEXT, returnByValue=True)
            if isinstance(text := reply["result"].get("value"), str):
                return text.removesuffix("\n")
            return plain_text("\n".join(line.text for line in env.page.whole().lines))
        return self.last_output


class NodeShell(NodeSession, ShellSession):
    when_solved: Callable[[Result], None] = staticmethod(lambda result: None)  # before anything is applied

    def work_on(self, job: Job, mind: Mind, budget: Budget | None = None) -> Result:
        if (result := super().work_on(job, mind, budget)).solved:
            self.when_solved(result)
        return result

    def pipe_last_command(self, script: Sequence[ScriptLine]) -> None:
        steps = [line.instruction for line in script if not line.instruction.facts.ends]
        if steps and steps[-1].verb == "run":
            self._terminal.data_command = fill(steps[-1], self._run.secrets.typable)

    def printed(self) -> Outcome:
        """What the last command printed, less the line feed at its end."""
        try:
            exact = self._terminal.printed_exactly() or ""
        except ActionError as error:
            return Outcome("claimed", f"[{error}]", unusable=str(error))
        data = exact.removesuffix("\n")
        if (shown := self._terminal.mask(data)) != self._run.secrets.redact(data):
            return Outcome("claimed", shown, unusable=MASKED)
        return Outcome("claimed", shown, data=data, line_end=exact[len(data) :])
