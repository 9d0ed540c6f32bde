"""A whole chore in the terminal, applying it later and taking it back: `shell`, `apply` and `undo`."""

import os
import shlex
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from rci_agent.agent import Agent
from rci_agent.agent.job import Job
from rci_agent.approval import Approver
from rci_agent.each.recipe import Recipe
from rci_agent.each.sheet_run import SheetRun
from rci_agent.errors import SetupError
from rci_agent.instructions.placeholders import Values
from rci_agent.runtime.result import Result
from rci_agent.runtime.run import Run, new_run
from rci_agent.runtime.schema import SchemaSource
from rci_agent.runtime.secrets import Secrets
from rci_agent.runtime.trace import Listener
from rci_agent.storage import unused_name
from rci_agent.terminal.changes.apply import conflicts_in
from rci_agent.terminal.changes.file_tree import remove_tree
from rci_agent.terminal.changes.keeping import LIST, read_kept
from rci_agent.terminal.changes.move_plan import PLAN
from rci_agent.terminal.changes.offer import Applied, Offer
from rci_agent.terminal.changes.pending import CHANGED_MEANWHILE, Pending, flaws_in
from rci_agent.terminal.changes.undo import undo, was_undone
from rci_agent.terminal.masking import FileSecrets
from rci_agent.terminal.sandbox.limits import Limits
from rci_agent.terminal.session import ShellSession, checked_folder, checked_inputs

__all__ = ["apply", "shell", "undo"]


def shell(
    goal: str,
    folder: Path | str,
    *,
    agent: Agent,
    approver: Approver,
    script: Path | str | None = None,
    variables: Values | None = None,
    secrets: Secrets | Mapping[str, str] | None = None,
    check: str | None = None,
    schema: SchemaSource | None = None,
    each: Path | str | None = None,
    retry: bool = False,
    read: Sequence[Path | str] = (),
    network: bool = False,
    limits: Limits | None = None,
    git_setup: bool = False,
    out: Path | str | None = None,
    listener: Listener | None = None,
) -> Result:
    """Work on a goal, a script or both in a sandbox, and apply the changes if it is solved.

    This is `rci shell`.

    Args:
        goal: What to do, in words. It may be "" if there is a script.
        folder: The folder to work on.
        agent: The model and method. For a script alone, `Agent()` will do.
        approver: Is asked about the plan, before every step of the model's, and before the changes are
            applied.
        script: A file of instructions that is run first. From a line that fails, the agent takes over.
        variables: Values for `{{NAME}}` in the goal, the script and `check`.
        secrets: Values that are typed for `{{NAME}}`, and hidden everywhere.
        check: A command that exits 0 once the goal is reached. Without it, success is `claimed`.
        schema: A JSON Schema, or its file, that the answer must fit. The result's `data` is then its value.
        each: A CSV file. The job is done once for each row, whose columns fill the placeholders. The same
            call with the same `out` goes on with the rows that are left.
        retry: With `each`, also do again the unsolved rows that may have taken effect.
        read: More folders or files that the sandbox may read, at their own paths.
        network: Share the machine's network. Every command is then a risky step.
        limits: What the sandbox may use.
        git_setup: Also apply git hooks and git configuration.
        out: The run's folder, outside `folder`. By default it is a new one in your state folder.
        listener: Is called with each event of the trace.
    """
    agent.refuse_terminal_goal(goal)
    if agent.is_shipped:
        agent = replace(agent, model=None, adapter=None)  # so that no work is sent back to it either
    secrets = Secrets.of(secrets)
    folder, has_model = checked_folder(folder, out), agent.model is not None
    open_session = partial(
        ShellSession,
        worked_on=folder,
        network=network,
        limits=limits,
        git_setup=git_setup,
        inputs=checked_inputs(read),
    )
    if each is not None:
        recipe = Recipe.of("terminal", goal, script, variables, check, schema, str(folder))
        rows = SheetRun(recipe, each, secrets, has_model, retry)
        run = new_run("shell", approver, secrets, out, listener, resumable=True)
        if was_undone(run.folder):
            raise SetupError(f"the rows in {run.folder} were undone: choose another --out to do them again")
        return rows.work(run, agent, lambda run, _: open_session(run, folder=_fresh_place(run)))
    job = Job.of("terminal", goal, script, variables or {}, check, secrets, has_model).fitting(schema)
    job.refuse_unused()
    with agent.ready() as mind:
        session = open_session(new_run("shell", approver, secrets, out, listener))
        return session.complete_all(session.jobs_from(job, agent), mind)


def _fresh_place(run: Run) -> Path:
    """Rows that go on after a stop keep their diffs beside the earlier ones."""
    for layer in [run.folder / "layer", *run.folder.glob("resumed*/layer")]:
        remove_tree(layer)  # of a row that was cut off
    if not (run.folder / "changes.diff").exists():
        return run.folder
    (place := unused_name(run.folder / "resumed")).mkdir()
    return place


def apply(
    run_dir: Path | str,
    *,
    approver: Approver,
    secrets: Secrets | Mapping[str, str] | None = None,
    git_setup: bool = False,
    listener: Listener | None = None,
) -> Applied:
    """Show and apply the changes that a run kept. `undo` takes them back. This is `rci apply`.

    Args:
        run_dir: The `run_dir` of a `shell` run or of `open_shell`, or the folder of a task graph's node.
        approver: Is asked before the changes are applied.
        secrets: The run's secrets, if it wrote one into a file or a name. They were not kept.
        git_setup: Also apply git hooks and git configuration.
        listener: Is called with each event that is added to the run's trace.
    """
    place, home = Path(run_dir).resolve(), home_of(run_dir)
    if any(home.glob(f"undo/*/{PLAN}")):
        command = f"rci undo {shlex.quote(str(home))}"
        return Applied(
            "failed", f"an earlier apply or undo is not finished: run `{command}` first", half_done=True
        )
    if not (place / LIST).exists():
        if nodes := sorted(
            str(file.parent) for depth in ("*", "*/*") for file in place.glob(f"{depth}/{LIST}")
        ):
            raise SetupError(f"each node of a task graph keeps its own changes: give {' or '.join(nodes)}")
        return Applied("applied")
    run = new_run("apply", approver, secrets, home, listener, resumable=True)
    with tempfile.TemporaryDirectory(dir=home) as scratch:
        kept = read_kept(place, home, run.secrets, Path(scratch))
        if not kept.changes:
            return Applied("applied")
        mask = partial(FileSecrets([kept.folder.root]).mask, redact=run.secrets.redact)
        flaws = flaws_in(kept.changes, kept.folder, kept.files, mask, mask_was_shown=False) | kept.flaws
        flaws = dict.fromkeys(conflicts_in(kept.changes, kept.folder), CHANGED_MEANWHILE) | flaws
        pending = Pending(
            kept.changes,
            kept.folder,
            kept.files,
            mask,
            run.secrets.redact,
            git_setup,
            flaws,
            may_leave_folder=True,
        )
        doubt = kept.unfinished and f"the run did not end at rest ({kept.unfinished})"
        return Offer(run, pending, doubt=doubt, note=kept.doubt, kept_in=os.path.relpath(place, home)).make()


def home_of(run_dir: Path | str) -> Path:
    """The folder of the whole run, which has its trace and its undo data."""
    place = Path(run_dir).resolve()
    home = next((path for path in (place, *place.parents[:2]) if (path / "trace.jsonl").is_file()), None)
    if home is None or not (place == home or (place / LIST).exists()):
        raise SetupError(f"{run_dir} is not a run's folder: give the `run_dir` of a shell run")
    return home
