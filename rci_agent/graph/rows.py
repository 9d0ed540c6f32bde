"""A browser or terminal node with `each`: the model solves one line, and its script does the rest."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace

from rci_agent.agent.job import DEFAULT_STEPS, Job
from rci_agent.each.recipe import Recipe
from rci_agent.each.repeater import Repeater
from rci_agent.errors import Stop
from rci_agent.graph.agents import AgentWork
from rci_agent.graph.browser_node import BrowserWork, NodeBrowser
from rci_agent.graph.outcomes import Outcome
from rci_agent.graph.recording import OWN_WORDS
from rci_agent.graph.saved_script import columns_among
from rci_agent.graph.scope import origin
from rci_agent.graph.terminal_node import TerminalWork
from rci_agent.instructions.placeholders import Values
from rci_agent.instructions.scripts import ParsedScript
from rci_agent.runtime.budget import Budget
from rci_agent.runtime.result import Result
from rci_agent.runtime.run import Run
from rci_agent.runtime.secrets import Secrets
from rci_agent.session import Session


@dataclass(frozen=True, kw_only=True)
class _NodeRecipe(Recipe):
    """The graph fills in each line, so that its rules for sites, files and data hold there too."""

    job: Callable[[ParsedScript | None], Job]
    address: Callable[[], str]

    def job_for(self, row: Values, script: ParsedScript | None, secrets: Secrets, has_model: bool) -> Job:
        return self.job(script)

    def start_for(self, row: Values) -> str:
        return self.address()


class NodeRows(ExitStack):
    """All lines share one browser. In a terminal, each has its own shell, layer and changes."""

    _repeater: Repeater | None = None
    _line: AgentWork
    _job: Job
    _url = ""

    def work(self, line: AgentWork, number: int, left: int) -> Outcome:
        with line.prepared():
            self._line, earlier = line, self._url
            self._url = line.inputs.url() if isinstance(line, BrowserWork) else ""
            if earlier and self._run.secrets.values and origin(earlier) != origin(self._url):
                raise Stop("failed", "a node that types a secret must start on one site for all of its lines")
            self._job = line.own_job()  # which also writes the files that a sandbox must be given
            values = {name: self._job.variables[name] for name in columns_among({*self._job.variables})}
            repeater = self._repeater = self._repeater or self._new_repeater(line)
            if not repeater.approve(values, left):
                raise Stop("declined", "the other lines had no approval")
            outcome = self._outcome_of(repeater.do(number, values, self._serve), repeater)
        told = {"status": outcome.status, "reason": outcome.reason, "line": line.inputs.item[:200]}
        self._run.record("row", row=number, rows=number + left - 1, **told)
        # The steps before an answer may be replayed, since the model is then asked for each line's.
        is_question = repeater.lesson is not None and repeater.lesson.is_question
        if outcome.needs_model not in ("", OWN_WORDS * is_question):
            repeater.forget_lesson()
        return outcome

    def _new_repeater(self, line: AgentWork) -> Repeater:
        inputs, run = line.inputs, line.run_with_secrets(self._url)
        recipe = _NodeRecipe(
            "browser" if self._url else "terminal",
            inputs.marked("goal"),
            line.kit.script_of(inputs.node),
            job=self._job_by,
            address=lambda: self._url,
        )
        trace = line.attempt.shared_trace.heard_by(lambda event: self._line.attempt.hear(event))
        self._run = replace(run, trace=trace)
        return Repeater(recipe, self._run, self._open, run.mind, self._budget_for)

    def _job_by(self, script: ParsedScript | None) -> Job:
        self._job = self._line.job(script)
        return self._job

    def _budget_for(self, job: Job) -> Budget:
        self._run.allow_more(steps=len(job.script) or DEFAULT_STEPS // 2)
        return self._run.budget

    def _open(self, run: Run, start: str) -> Session:
        if isinstance(self._line, BrowserWork):
            return self.enter_context(self._line.browser(run, start))
        assert isinstance(self._line, TerminalWork)
        return self.enter_context(self._line.shell(run))

    def _serve(self) -> None:
        if self._repeater and isinstance(browser := self._repeater.session, NodeBrowser):
            browser.serve(self._line.notes, self._line.attempt.note_sending)

    def _outcome_of(self, result: Result, repeater: Repeater) -> Outcome:
        line, session = self._line, repeater.session
        if isinstance(line, BrowserWork) and isinstance(session, NodeBrowser):
            return line.ended(line.outcome_of(result, session, self._job, self._url))
        assert isinstance(line, TerminalWork)
        repeater.session = None
        self.close()
        return line.ended(result)
