"""Runs a node on the browser agent."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from pathlib import Path

from rci_agent.agent.job import Job
from rci_agent.browser.page.view import plain_text
from rci_agent.browser.session import BrowserSession, checked_permissions
from rci_agent.errors import ActionError
from rci_agent.graph.agents import AgentWork, NodeSession
from rci_agent.graph.attempt import unhidden
from rci_agent.graph.outcomes import Outcome
from rci_agent.graph.recording import recorded
from rci_agent.instructions.placeholders import names_in
from rci_agent.runtime.result import Result
from rci_agent.runtime.run import Run
from rci_agent.storage import unused_name

# It is null for a page whose text is partly in frames or components, where `innerText` does not reach.
_PAGE_TEXT = """(window.length || Array.from(document.querySelectorAll('*')).some((each) => each.shadowRoot))
    ? null : document.body?.innerText"""

_moving_downloads = threading.Lock()
_using_profile = threading.Lock()  # one browser at a time can have the user's own


class NodeBrowser(NodeSession, BrowserSession):
    def serve(self, notes: Sequence[str], before_write: Callable[[], None]) -> None:
        self.notes, self._env.requests.before_write = notes, before_write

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


class BrowserWork(AgentWork):
    def work(self) -> Outcome:
        with self.prepared():
            url, job, notes = self.inputs.url(), self.own_job(), self.notes
            with self.browser(self.run_with_secrets(url), url) as browser:
                browser.serve(notes, self.attempt.note_sending)
                result = browser.work_on(job, self.inputs.run.mind)
                outcome = self.outcome_of(result, browser, job, url)
        return self.ended(outcome)  # only now, since closing waits for the last request

    @contextmanager
    def browser(self, run: Run, url: str) -> Iterator[NodeBrowser]:
        scope, launch = self.kit.scope, self.kit.launch
        permissions = checked_permissions(url, [*scope.named("site"), *scope.also_allowed], self.offered)
        with (
            _using_profile if launch.profile or launch.attach else nullcontext(),
            NodeBrowser(run, *permissions, launch, self.attempt.home) as browser,
        ):
            yield browser

    def outcome_of(self, result: Result, browser: NodeBrowser, job: Job, url: str) -> Outcome:
        """Its output is its downloads, or else its answer, the table that it collected or the page's text."""
        secrets, count = self.attempt.progress.secrets, len(result.details.get("downloads", ()))
        files = self._moved(browser.downloads[-count:] if count else [])
        outcome = Outcome(result.status, reason=result.reason, files=files, ran_on=url)
        if not result.solved:
            return outcome
        self.attempt.rests_on(self.files_used)
        has_answered = self.attempt.steps[-1].get("instruction", "").startswith("done ")
        table = result.details.get("collected")
        text = "" if files or (table and not has_answered) else browser.page_text()
        answer = unhidden(result.answer, text, secrets) if has_answered and not files else ""
        if table:
            outcome = replace(outcome, files=[*files, secrets.restore(table["file"])])
            outcome = outcome.warned(table["missing"] and f"the table is not whole: {table['missing']}")
            if names_in(Path(outcome.files[-1]).read_text(encoding="utf-8")) & secrets.typable.keys():
                outcome = outcome.warned("a cell that matches a secret holds its placeholder instead")
        is_asked = self.wanted or "answer" in job.wording.lower()
        if self.inputs.item and self.attempt.has_sent and not is_asked:
            text = "done"  # the whole page would make a poor line
        return recorded(self.attempt, job, replace(outcome, data=answer or text), bool(self.wanted), text)

    def ended(self, outcome: Outcome) -> Outcome:
        if outcome.solved:
            self.attempt.note("finished", outcome)
        elif self.attempt.has_sent and outcome.status in ("failed", "stuck"):
            self.attempt.note("failed")
        return outcome

    def _moved(self, downloads: Sequence[Path]) -> list[str]:
        """Every node's downloads end in the run's one `downloads/`."""
        run, files = self.attempt.run, []
        with _moving_downloads:
            for download in downloads:
                (home := run.folder / "downloads").mkdir(exist_ok=True)
                files.append(str(download.rename(unused_name(home / run.secrets.redact(download.name)))))
        return files
