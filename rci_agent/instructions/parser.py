"""From a line of text to an instruction, and back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from rci_agent.errors import ActionError
from rci_agent.instructions.arguments import Clue, Point, Target, quote
from rci_agent.instructions.verbs import VERBS, Verb

MAX_LINE = 100_000


@dataclass(frozen=True)
class Origin:
    """How an instruction was written, before its variables were filled in."""

    written: "Instruction"
    values: Mapping[str, str]  # of the variables that it names
    in_script: bool = False


@dataclass(frozen=True)
class Instruction:
    """A parsed line, as an environment's `perform` gets it. Its verb says which of the other fields it has.

    Attributes:
        verb: Such as "click" or "dialog accept".
        target: What it acts on.
        at: A point within the target.
        onto: Where a drag ends.
        onto_at: A point within that.
        by: How far a drag goes, if it has no `onto`.
        path: The points of a drawing.
        key: The key to press.
        number: How often to press it, or which tab to go to.
        text: What to type, run, find, open or answer.
        file: The file to write or edit.
        old: The text that an edit replaces.
        about: What the dialog that it answers must say.
        origin: How it was written, if that was with variables or in a script.
    """

    verb: str
    target: Target | None = None
    at: Point | None = None
    onto: Target | None = None
    onto_at: Point | None = None
    by: Point | None = None
    path: tuple[Point, ...] | None = None
    key: str | None = None
    number: int | None = None
    text: str | None = None
    file: str | None = None
    old: str | None = None
    about: Clue | None = None
    origin: Origin | None = field(default=None, compare=False, repr=False)

    @property
    def facts(self) -> Verb:
        """Its row in the table of verbs."""
        given = self._given
        return next(
            verb
            for verb in VERBS
            if verb.name == self.verb
            and {a.field for a in verb.args if not a.optional} <= given <= {a.field for a in verb.args}
        )

    @property
    def _given(self) -> set[str]:
        return {name for name, value in vars(self).items() if value is not None} - {"verb", "origin"}

    def __str__(self) -> str:
        args = (arg for arg in self.facts.args if arg.field in self._given)
        return " ".join([self.verb, *(arg.write(getattr(self, arg.field)) for arg in args)])


def parse(line: str, verbs: Sequence[Verb] = VERBS) -> Instruction:
    """The instruction on this line, or an `ActionError` that shows the right form."""
    line = line.strip()
    if len(line) > MAX_LINE:
        raise ActionError(f"an instruction has at most {MAX_LINE:,} characters")
    word = "".join(line.split()[:1]).lower()
    candidates = [verb for verb in verbs if verb.name.split()[0] == word]
    if not candidates:
        known = ", ".join(dict.fromkeys(verb.name for verb in verbs if verb.offered))
        raise ActionError(f"{quote(word[:40])} is not an instruction here; use one of: {known}")
    for verb in candidates:
        if found := verb.regex.fullmatch(line):
            return Instruction(
                verb.name, **{a.field: a.read(found[a.field]) for a in verb.args if found[a.field]}
            )
    forms = " or ".join(f"`{verb.usage}`" for verb in candidates)
    raise ActionError(f"expected {forms}, with names and text as JSON strings in double quotes")
