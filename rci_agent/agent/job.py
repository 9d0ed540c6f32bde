"""What the user asks for: a goal, a script or both, checked before any work."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from rci_agent.errors import ActionError, SetupError
from rci_agent.instructions.placeholders import Values, braced, fill_command, fill_text, names_in
from rci_agent.instructions.purpose import Purpose
from rci_agent.instructions.scripts import ParsedScript, ScriptLine
from rci_agent.instructions.verbs import Place
from rci_agent.runtime.schema import Schema, SchemaSource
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
    wording: str = ""  # the goal, before its variables were filled in
    fixed: Values = field(default_factory=dict)  # the values that its script is only good for
    unused: frozenset[str] = frozenset()  # the variables that neither the goal, the script nor the check uses
    beyond_script: frozenset[str] = frozenset()  # those of the goal, if a script may end the job without them

    @property
    def purpose(self) -> Purpose:
        return Purpose.of(self.wording or self.goal, self.variables, self.fixed)

    def refuse_unused(self, among: Iterable[str] | None = None) -> None:
        """Without this, a job could be done for the value that its script spells out, and count as solved."""
        names = set(self.variables if among is None else among)
        if ignored := sorted(names & self.beyond_script if not self.is_question else ()):
            raise SetupError(
                f"the script does not use the goal's {braced(ignored[0])}, so it would do the job for "
                "another value: put it into the script, or leave the script out"
            )
        refuse_variables(names & self.unused if self.script else set())

    @property
    def default_steps(self) -> int:
        return DEFAULT_STEPS + len(self.script)

    def fitting(self, schema: SchemaSource | Schema | None) -> "Job":
        """The same job, with an answer that must fit the schema, if there is one."""
        if schema is None:
            return self
        schema = schema if isinstance(schema, Schema) else Schema(schema)
        return replace(self, schema=schema, is_question=True)

    @classmethod
    def of(
        cls,
        place: Place,
        goal: str,
        script: ParsedScript | Path | str | None,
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
        if isinstance(script, Path | str):
            script = ParsedScript.read(Path(script), place)
        parsed = script or ParsedScript("", "", [], {}, {})
        in_goal = names_in(Purpose.of(goal, variables).wording) & variables.keys()
        # A script may only prepare the goal, if a check then hands over to the model.
        may_end_job = (
            script and (not check or parsed.goal) and parsed.goal != fill_text(goal.strip(), variables)
        )
        return cls(
            fill_text(goal.strip(), variables),
            parsed.filled(variables, secrets.values),
            variables,
            filled_check(place, check, variables),
            wording=goal.strip(),
            fixed=parsed.fixed,
            unused=frozenset(variables.keys() - in_goal - names_in(check or "") - parsed.names),
            beyond_script=frozenset(in_goal - parsed.names if may_end_job else ()),
        )


def refuse_beside_goal(goal: str, check: str | None, variables: Values) -> None:
    """For `--var` with no script. A program may also give variables only for the model to see."""
    refuse_variables(variables.keys() - names_in(f"{Purpose.of(goal, variables).wording} {check or ''}"))


def refuse_variables(unused: set[str]) -> None:
    if name := min(unused, default=""):
        raise SetupError(
            f"nothing uses the variable {name}: write {braced(name)} in the goal or the script, "
            "or leave the variable out"
        )


def filled_check(place: Place, check: str | None, variables: Values) -> str:
    if check is not None and not check.strip():
        raise SetupError("--expect needs some text" if place == "browser" else "--check needs a command")
    try:
        return (fill_text if place == "browser" else fill_command)(check or "", variables)
    except ActionError as error:
        raise SetupError(f"the check cannot take its value: {error}") from error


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
