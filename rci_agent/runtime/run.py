"""What all the work of one run shares: an approver, a budget, a trace and secrets, with their rules."""

import inspect
import tempfile
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import platformdirs

from rci_agent.approval import Approver, Question, Respondent, Review
from rci_agent.errors import SetupError, Stop
from rci_agent.runtime.budget import Budget
from rci_agent.runtime.consent import Consent
from rci_agent.runtime.secrets import Secrets
from rci_agent.runtime.trace import Listener, Trace

_WRITTEN = ("trace.jsonl", "result.json", "script.txt")


@dataclass(frozen=True)
class Run:
    approver: Approver
    budget: Budget
    trace: Trace
    secrets: Secrets = field(default_factory=Secrets)
    consent: Consent = field(default_factory=Consent)

    @property
    def folder(self) -> Path:
        return self.trace.path.parent

    def record(self, kind: str, /, **fields: Any) -> None:
        self.trace.write(kind, **self.secrets.redact_within(fields))

    def allows(self, question: Question) -> bool:
        texts = map(self.secrets.redact, (question.summary, question.detail, question.control))
        if self.consent.covers(question):
            return True
        with self.budget.paused():
            allowed = self.approver.allow(Question(question.kind, *texts))
        if allowed:
            self.consent.note_allowed(question)
        return allowed

    def review(self, plan: str) -> Review:
        """The plan as the person left it. Raises `Stop` if they decline it."""
        if self.consent.given:
            return Review(plan)
        shown = self.secrets.redact(plan)
        with self.budget.paused():
            review = self.approver.review(shown)
        if review is None or not review.plan.strip():
            raise Stop("declined", "the plan was declined")
        if review != Review(shown):
            self.record("review", plan=review.plan, comment=review.comment)
        return Review(plan, review.comment) if review.plan == shown else review

    @property
    def has_respondent(self) -> bool:
        return isinstance(self.approver, Respondent)

    def answer_to(self, question: str) -> str | None:
        if not isinstance(self.approver, Respondent):
            return None
        with self.budget.paused():
            return self.approver.answer(self.secrets.redact(question))

    def require_time(self) -> None:
        if self.budget.out_of_time:
            spent = f"used all {self.budget.max_seconds:g} seconds"
            if not self.allows(Question("time", f"The run has {spent}. Give it as long again?")):
                raise Stop("over_budget", spent)
            self.budget.restart_clock()

    def require_step(self) -> None:
        self.require_time()
        if self.budget.spent.steps >= self.budget.max_steps:
            raise Stop("over_budget", f"used all {self.budget.max_steps} steps")

    def require_call(self) -> None:
        if self.budget.spent.model_calls >= self.budget.max_calls:
            raise Stop("over_budget", f"used all {self.budget.max_calls} model calls")
        if self.budget.spent.completion_tokens >= self.budget.max_reply_tokens:
            raise Stop("over_budget", f"wrote all {self.budget.max_reply_tokens} tokens")


def new_run(
    command: str,
    approver: Approver,
    secrets: Secrets | Mapping[str, str] | None = None,
    out: Path | str | None = None,
    listener: Listener | None = None,
    *,
    resumable: bool = False,
) -> Run:
    """A run in a private folder of its own: `out`, or a new one that is named after the command."""
    if not isinstance(approver, Approver):
        raise SetupError("the approver needs the methods `allow` and `review`, as `Unattended()` has")
    if any(map(inspect.iscoroutinefunction, (approver.allow, approver.review))):
        raise SetupError(
            "the approver's methods cannot be async: they must wait for the answer and return it"
        )
    secrets = Secrets.of(secrets)
    if out is None:
        try:
            runs_home().mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise SetupError(f"cannot keep runs in {runs_home()} ({error.strerror}): give --out") from error
        out = tempfile.mkdtemp(prefix=f"{time.strftime('%Y%m%d-%H%M%S')}-{command}-", dir=runs_home())
    elif not resumable and (taken := [name for name in _WRITTEN if Path(out, name).exists()]):
        raise SetupError(f"{out} already holds {taken[0]}: choose another --out")
    return Run(approver, Budget(), Trace(private_folder(Path(out)) / "trace.jsonl", listener), secrets)


def private_folder(path: Path) -> Path:
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
        if path.stat().st_mode & 0o077:
            names = {entry.name for entry in path.iterdir()}
            if names and not names & {"trace.jsonl", "run.json"}:
                raise SetupError(f"{path} holds other files and is not private: give --out a new folder")
            path.chmod(0o700)
    except OSError as error:
        raise SetupError(f"cannot use {path} as the run's folder: {error.strerror}") from error
    return path.resolve()


def runs_home() -> Path:
    return platformdirs.user_state_path("rci-agent") / "runs"
