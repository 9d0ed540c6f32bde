"""Options that several commands share."""

import json
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

Command = Callable[..., Any]
POSITIVE = click.IntRange(min=1)
SECONDS = click.FloatRange(min=0, min_open=True)
PATH = click.Path(path_type=Path)


def together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _json_object(ctx: click.Context, param: click.Parameter, text: str | None) -> dict[str, Any] | None:
    if text is None:
        return None
    # The text is never quoted, as it may hold a key.
    wanted = """it must be a JSON object, such as '{"top_p": 0.9}'"""
    try:
        value = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise click.BadParameter(f"{wanted} ({error})") from None
    if not isinstance(value, dict):
        raise click.BadParameter(wanted)
    return value


MODEL_SETTINGS = (
    "model",
    "base_url",
    "adapter",
    "model_timeout",
    "temperature",
    "reasoning_effort",
    "extra_body",
    "prompts",
)
model_options = together(
    click.option(
        "--model", envvar="RCI_MODEL", help="`embedded`, a .gguf file, or a model that the endpoint serves."
    ),
    click.option("--base-url", help="An OpenAI-compatible endpoint, such as http://localhost:11434/v1."),
    click.option(
        "--adapter",
        help="For `embedded`: a folder from `rci tune`, `shipped` for the reasoner alone, or `none`.",
    ),
    click.option("--model-timeout", type=SECONDS, default=120, help="The longest wait for one reply."),
    click.option("--temperature", type=float, help="From 0 to 2. By default the endpoint decides."),
    click.option("--reasoning-effort", metavar="NAME", help="How long to think, such as none, low or high."),
    click.option("--extra-body", metavar="JSON", callback=_json_object, help="More fields for each request."),
    click.option("--prompts", type=PATH, metavar="DIR", help="A folder of templates that replace ours."),
)
output_options = together(
    click.option("--out", type=PATH, help="The run's folder."),
    click.option("--json", "as_json", is_flag=True, help="Print one JSON object, and progress on stderr."),
)
approval_options = together(
    click.option("--yes", is_flag=True, help="Approve risky steps and apply changes without asking."),
    click.option("--step", is_flag=True, help="Ask before every step."),
    click.option(
        "--secret", "secrets", multiple=True, metavar="NAME", help="Type $NAME for {{NAME}}, and hide it."
    ),
)


def _variables(ctx: click.Context, param: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    if not all("=" in pair[1:] for pair in pairs):
        raise click.BadParameter("write it as NAME=VALUE")
    return dict(pair.split("=", 1) for pair in pairs)


script_options = together(
    click.option("--script", type=PATH, help="Run these instructions, with no model."),
    click.option(
        "--var", "variables", multiple=True, callback=_variables, metavar="NAME=VALUE", help="Fill {{NAME}}."
    ),
    click.option("--each", type=PATH, metavar="FILE", help="Do the job for each row of a CSV file."),
    click.option("--retry", is_flag=True, help="With --each, also repeat failed rows that may have acted."),
)
schema_option = click.option(
    "--schema", type=PATH, metavar="FILE", help="A JSON Schema that the answer must fit."
)

_SETTINGS = (*MODEL_SETTINGS, "method", "max_steps", "max_calls", "max_seconds", "documents", "tools")
_SWITCHES = ("critique_rounds", "task_grounding", "state_grounding", "agent_grounding")


def agent_options(command: Command) -> Command:
    """Adds the model, method and budget options, and hands them to the command as one `agent`."""

    @model_options
    @click.option(
        "--method", default="rci", help="rci, paper, direct, translate, untranslated or FILE.py:NAME."
    )
    @click.option("--critique-rounds", type=click.IntRange(min=0), default=1, help="For `paper`.")
    @click.option("--task-grounding/--no-task-grounding", default=True, help="For `paper`.")
    @click.option("--state-grounding/--no-state-grounding", default=True, help="For `paper`.")
    @click.option("--agent-grounding/--no-agent-grounding", default=True, help="For `paper`.")
    @click.option("--max-steps", type=POSITIVE, help="The step budget of an episode.")
    @click.option("--max-calls", type=POSITIVE, help="Its budget of model calls.")
    @click.option("--max-seconds", type=SECONDS, default=1800, help="Its time budget.")
    @click.option("--documents", type=PATH, help="A folder of text documents for the search tool.")
    @click.option(
        "--tools", type=PATH, multiple=True, help="A Python file of typed functions to use as tools."
    )
    @wraps(command)
    def with_agent(**options: Any) -> Any:
        from rci_agent.agent import Agent
        from rci_agent.agent.methods.paper import Switches

        switches = Switches(**{name: options.pop(name) for name in _SWITCHES})
        agent = Agent(switches=switches, **{name: options.pop(name) for name in _SETTINGS})
        return command(agent=agent, **options)

    return with_agent


def browser_options(command: Command) -> Command:
    """Adds --allow, and hands the command one `launch` for the options that say which browser to use."""

    @click.option("--allow", multiple=True, metavar="SITE", help="Another site that may be opened.")
    @click.option("--headed", is_flag=True, help="Show the browser's window.")
    @click.option("--profile", type=PATH, help="A folder that keeps logins between runs.")
    @click.option("--attach", default="", metavar="HOST:PORT", help="Use a running Chrome's debugging port.")
    @wraps(command)
    def with_launch(*, headed: bool, profile: Path | None, attach: str, **options: Any) -> Any:
        from rci_agent.browser.chrome.launch import Launch

        return command(launch=Launch(headed, profile, attach), **options)

    return with_launch
