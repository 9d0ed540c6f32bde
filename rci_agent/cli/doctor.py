"""`rci doctor`."""

import json
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from rci_agent.cli import options
from rci_agent.errors import Fault, SetupError

if TYPE_CHECKING:
    from rci_agent.agent import Agent


@click.command()
@options.model_options
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def command(*, model: str | None, as_json: bool, **settings: Any) -> int:
    """Check browser, sandbox and model, and name the fix for each fault."""
    from rci_agent.agent import Agent
    from rci_agent.terminal.probe import probe_sandbox

    checks: dict[str, Callable[[], str]] = {
        "browser": _browser,
        "sandbox": probe_sandbox,
        "model": partial(_model, Agent(model or "embedded", **settings)),
    }
    found = {}
    for part, check in checks.items():
        try:
            found[part] = {"ok": True, "detail": check()}
        except (SetupError, Fault) as fault:
            found[part] = {"ok": False, "detail": " ".join(str(fault).split())}
        if not as_json:
            mark = click.style("ok   ", fg="green") if found[part]["ok"] else click.style("FAULT", fg="red")
            click.echo(f"{mark} {part}: {found[part]['detail']}")
    if as_json:
        click.echo(json.dumps(found))
    return 0 if all(each["ok"] for each in found.values()) else 2


def _browser() -> str:
    from rci_agent.browser.chrome.launch import Browser
    from rci_agent.browser.miniwob_env import MiniWoBEnv, registered_tasks

    with Browser() as browser:
        MiniWoBEnv(browser, registered_tasks()[0]).reset(seed=0)
        return f"Chrome {browser.version} runs MiniWoB++"


def _model(agent: "Agent") -> str:
    from rci_agent.models.base import Request

    with agent.connected() as model:
        assert model
        agent.load_ahead(model)
        notify = partial(click.echo, err=True)
        reply = model.complete(Request([{"role": "user", "content": "Say OK."}], "doctor", 16, None, notify))
    if reply.cut_off and not reply.text:
        raise Fault(f"{agent.model} used all its room before it answered: try a lower --reasoning-effort")
    return f"{agent.model} answers"
