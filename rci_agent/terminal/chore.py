"""A whole chore in the terminal, and taking it back: `shell` and `undo`."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from rci_agent.agent import Agent
from rci_agent.agent.job import Job
from rci_agent.approval import Approver
from rci_agent.instructions.placeholders import Values
from rci_agent.runtime.result import Result
from rci_agent.runtime.run import new_run
from rci_agent.runtime.secrets import Secrets
from rci_agent.runtime.trace import Listener
from rci_agent.terminal.changes.apply import undo
from rci_agent.terminal.sandbox.limits import Limits
from rci_agent.terminal.session import ShellSession, checked_folder, checked_inputs

__all__ = ["shell", "undo"]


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
        read: More folders or files that the sandbox may read, at their own paths.
        network: Share the machine's network. Every command is then a risky step.
        limits: What the sandbox may use.
        git_setup: Also apply git hooks and git configuration.
        out: The run's folder, outside `folder`. By default it is a new one in your state folder.
        listener: Is called with each event of the trace.
    """
    secrets = Secrets.of(secrets)
    job = Job.of("terminal", goal, script, variables or {}, check, secrets, agent.model is not None)
    folder, inputs = checked_folder(folder, out), checked_inputs(read)
    with agent.ready() as mind:
        run = new_run("shell", approver, secrets, out, listener)
        session = ShellSession(
            run, folder, network=network, limits=limits, git_setup=git_setup, inputs=inputs
        )
        return session.complete(job, mind, agent.budget(job.default_steps))
