"""A whole `health` run: import, note goals and entries, write the report, and answer."""

import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

from rci_agent.agent import Agent
from rci_agent.approval import Approver, Unattended
from rci_agent.errors import Fault, SetupError, Stop
from rci_agent.health.answering import Inquiry
from rci_agent.health.journal import HealthJournal, read_entry, read_goal
from rci_agent.health.overview import HealthOverview
from rci_agent.health.report import report_of
from rci_agent.health.store import locked, read_store, store_for, write_private
from rci_agent.models.base import Model
from rci_agent.runtime.result import Result, save_result
from rci_agent.runtime.run import Run, new_run
from rci_agent.runtime.trace import Listener

CHECKED = "its numbers were checked against the queries; this is not medical advice"
NEEDS_MODEL = "a question needs a model: name one with --model, or leave the question out to see the figures"


def health(
    export: Path | str,
    question: str = "",
    *,
    agent: Agent | None = None,
    approver: Approver | None = None,
    goals: Sequence[str] = (),
    log: Sequence[str] = (),
    on: date | None = None,
    unlog: Sequence[int] = (),
    out: Path | str | None = None,
    progress: Callable[[float], None] | None = None,
    listener: Listener | None = None,
) -> HealthOverview:
    """Import an Apple Health export, write its report, and answer a question on it. This is `rci health`.

    Args:
        export: The export's zip, folder or XML file, or the folder that it was imported into.
        question: What to ask the model. The figures and the report need no model.
        agent: The model that answers.
        approver: Is shown each message for a model that is not on this machine, as a question of the kind
            `send`. Without one, nothing is sent to such a model.
        goals: Daily goals to set, such as "steps=10000" and "water=2L", or to drop, as in "steps=none".
        log: Entries to add, such as "water=250ml".
        on: The day of those entries. By default it is today.
        unlog: The numbers of entries to take back.
        out: The folder for the data and the report. By default each person has one in the state folder.
        progress: Is called during an import with the share of the export that has been read.
        listener: Is called with each event of the question's trace.
    """
    agent, question = agent or Agent(), question.strip()
    if question and agent.model is None:
        raise SetupError(NEEDS_MODEL)
    if on and not log:
        raise SetupError("--on gives the day of the entries that --log adds, so it needs --log")
    new_goals, logged = dict(map(read_goal, goals)), list(map(read_entry, log))
    # A wrong setting of the model shows before anything is logged, so that the mended command logs once.
    with (agent if question else Agent()).connected() as model:
        folder, notes = store_for(Path(export), Path(out) if out else None, progress or (lambda share: None))
        with locked(folder):
            journal, imported = HealthJournal.read(folder), read_store(folder)
            if on and str(on) > max([str(date.today()), *imported.days]):
                raise SetupError(f"--on names {on}, which is still to come")
            if new_goals or logged or unlog:
                journal.change(folder, new_goals, logged, on or date.today(), unlog)
            person = HealthOverview(
                *(folder.resolve(), journal.added_to(imported.days), imported.workouts, journal.goals),
                *([entry.model_dump(mode="json") for entry in journal.entries], imported.sources),
                notes + imported.notes,
            )
            write_private(person.report, report_of(person))
        if model is None:
            return person
        (folder / "questions").mkdir(mode=0o700, exist_ok=True)
        place = tempfile.mkdtemp(prefix=time.strftime("%Y%m%d-%H%M%S-"), dir=folder / "questions")
        run = new_run("health", approver or Unattended(), out=place, listener=listener)
        return replace(
            person, result=_ask(Inquiry(person, question), replace(run, budget=agent.budget()), model)
        )


def consult(export: Path, question: str, *, run: Run, model: Model | None) -> str:
    """For a task graph: the answer, or with no question the last days and weeks. Raises `Stop` on failure."""
    if question.strip() and model is None:
        raise SetupError(NEEDS_MODEL)
    person = health(export)
    for note in person.notes:
        run.record("notice", text=note)
    if model and question.strip():
        return Inquiry(person, question).answer(run, model)
    tables = ("\n".join([f"{title}:", *map(" | ".join, rows)]) for title, rows in person.tables().items())
    return "\n\n".join([*tables, *person.goal_lines(), f"The report is {person.report}"])


def _ask(inquiry: Inquiry, run: Run, model: Model) -> Result:
    started = time.monotonic()
    run.record("start", goal=inquiry.question)
    try:
        result = Result("claimed", CHECKED, inquiry.answer(run, model))
    except Stop as stop:
        result = Result(stop.status, stop.reason)
    except Fault as fault:
        result = Result("error", str(fault))
    result = replace(
        result, goal=inquiry.question, spent=run.budget.spent, details={"queries": inquiry.results}
    )
    result = replace(result, seconds=round(time.monotonic() - started, 3))
    run.record("end", **result.to_json())
    return save_result(result, run.folder)
