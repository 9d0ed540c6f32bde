"""What the user asks for: a goal, a script or both, checked before any work."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rci_agent.errors import SetupError
from rci_agent.instructions.placeholders import Values, fill_command, fill_text, names_in
from rci_agent.instructions.scripts import ScriptLine, read_script
from rci_agent.instructions.verbs import Place
from rci_agent.runtime.schema import Schema
from rci_agent.runtime.secrets import Secrets

DEFAULT_STEPS = 40


@dataclass(frozen=True)
class Job:
    goal: str = ""
    script: Sequence[ScriptLine] = ()
    variables: Values = field(default_factory=dict)
    check: str = ""  # what success is judged by: the text that a page shows, or a command that exits 0
    schema: Schema | None = None  # what the answer must fit
    is_question: bool = False  # a script has no answer, so the model gives one after its steps

    @property
    def default_steps(self) -> int:
        return DEFAULT_STEPS + len(self.script)

    @classmethod
    def of(
        cls,
        place: Place,
        goal: str,
        script: Path | str | None,
        variables: Values,
        check: str | None,
        secrets: Secrets,
        has_model: bool,
    ) -> "Job":
        if not goal.strip() and script is None:
            raise SetupError("give a goal, or a file of instructions with --script")
        if script is None and not has_model:
            raise SetupError('a goal needs a model: name one with --model or RCI_MODEL, or as Agent("MODEL")')
        check_variables(variables, secrets)
        if missing := sorted(names_in(goal) - {*variables, *secrets.values}):
            raise SetupError(f"the goal's {{{{{missing[0]}}}}} has no value: give it with --var or --secret")
        lines = read_script(Path(script), place, variables, secrets.values) if script else ()
        return cls(
            fill_text(goal.strip(), variables), lines, variables, filled_check(place, check, variables)
        )


def filled_check(place: Place, check: str | None, variables: Values) -> str:
    if check is not None and not check.strip():
        raise SetupError("--expect needs some text" if place == "browser" else "--check needs a command")
    return (fill_text if place == "browser" else fill_command)(check or "", variables)


def check_variables(variables: Values, secrets: Secrets) -> None:
    if both := sorted(variables.keys() & secrets.values.keys()):
        raise SetupError(f"{both[0]} is given both as --var and as --secret")
    if other := [name for name, value in variables.items() if not isinstance(value, str)]:
        raise SetupError(f"the value of {other[0]} is not a string")
    # Secrets are filled in after variables, so data that spells a secret's placeholder would get the secret.
    for name, value in variables.items():
        if spelt := sorted(names_in(value) & secrets.values.keys()):
            raise SetupError(
                f"the value of {name} holds {{{{{spelt[0]}}}}}, which would be typed as the secret"
            )
