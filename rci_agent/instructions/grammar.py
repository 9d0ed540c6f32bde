"""The decoding grammar that holds a small model to the instructions that a page admits."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from rci_agent.instructions.arguments import TARGET, quote
from rci_agent.instructions.verbs import Verb


@dataclass(frozen=True)
class Control:
    """Something in the current view that an instruction can name."""

    ref: str
    name: str = ""  # empty unless it names this control alone
    kind: Literal["plain", "field", "list"] = "plain"
    options: tuple[str, ...] = ()
    shared_name: str = ""  # its words, which others may have too


_FIXED_RULES = r"""
text ::= "\"" ([^"\\\x00-\x1f] | "\\" ["\\n]){0,200} "\""
key ::= ("ctrl+" [a-z]) | "enter" | "tab" | "escape" | "backspace" | "space" | "home" | "end" | move
move ::= "arrow" ("up" | "down" | "left" | "right") | "page" ("up" | "down")
number ::= [1-9] [0-9]{0,2}
point ::= "-"? [0-9]{1,4} "," "-"? [0-9]{1,4}
"""


def grammar(verbs: Sequence[Verb], controls: Sequence[Control]) -> str:
    """GBNF rules whose `instruction` admits only these verbs, aimed at these controls."""

    def any_of(texts: Iterable[str]) -> str:
        return " | ".join(quote(text) for text in texts)

    def naming(some: Iterable[Control]) -> str:
        # A shared name is refused later, with the refs to choose from. Without it, a model that has begun
        # to write that name would be forced into another.
        ways = ([c.ref, quote(name)] if (name := c.name or c.shared_name) else [c.ref] for c in some)
        return any_of(dict.fromkeys(way for each in ways for way in each))

    rules = {
        "target": naming(controls),
        "passage": "target | text" if controls else "text",
        "field": naming(c for c in controls if c.kind == "field"),
        "choice": " | ".join(
            f'({naming([c])}) " " ({any_of(map(quote, c.options))})' for c in controls if c.options
        ),
    }
    forms = []
    for verb in verbs:
        # An option belongs to its list, so the two are offered together.
        args = (replace(TARGET, rule="choice"),) if verb.name == "select" else verb.args
        possible = [a for a in args if rules.get(a.rule) != ""]
        if verb.offered and not verb.advanced and all(a.optional or a in possible for a in args):
            parts = [f'(" " {a.rule}){"?" * a.optional}' for a in possible]
            forms.append(" ".join([quote(verb.name), *parts]))
    rules["instruction"] = " | ".join(forms)
    return "\n".join(f"{name} ::= {rule}" for name, rule in rules.items() if rule) + _FIXED_RULES
