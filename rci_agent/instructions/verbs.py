"""The one table of verbs. Parser, grammar, prompt, approval and operator all take their facts from it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from rci_agent.instructions.arguments import (
    ABOUT,
    AT,
    FIELD,
    FILE,
    KEY,
    NUMBER,
    OLD,
    ONTO,
    PASSAGE,
    POINTS,
    STRING,
    TARGET,
    TEXT,
    XPATH,
    Arg,
    maybe,
    point_after,
)

Place = Literal["browser", "terminal"]


@dataclass(frozen=True)
class Verb:
    name: str
    args: tuple[Arg, ...] = ()
    help: str = ""
    offered: bool = True  # Models are told of it.
    advanced: bool = False  # A small model, which is held to a grammar, is not offered it.
    same_as: str = ""  # It is only another spelling of this verb.
    ends: bool = False  # It ends the episode, touches nothing and counts as no step.
    aside: bool = False  # It touches nothing, so it needs no approval, and no script repeats it.
    informs: bool = False  # It is given for its result, so nothing can follow it in the same reply.
    types: bool = False  # Its text is typed, so secrets are filled into it.
    is_command: bool = False  # Its text is a shell command, so values are quoted for the shell.
    at_focus: bool = False  # Its keys go to whatever has the focus.
    clicks: bool = False  # It sets its target off, so its risk depends on what the target is.
    risk: str = ""  # It always needs approval, and this is what the question calls it.
    suits: str = ""  # A name is first looked for among controls of this kind.
    passive: bool = False  # It works on a disabled target too.
    quiet: bool = False  # It often works without a visible trace.
    stuck_after: int = 3  # So many repeats with the same result are a loop.
    answers_dialog: bool = False  # It needs an open dialog, which every other verb is stopped by.
    live_only: bool = False  # It reaches beyond the page, which a MiniWoB++ task does not allow.

    @cached_property
    def regex(self) -> re.Pattern[str]:
        args = "".join(rf"(?:\s+(?P<{a.field}>{a.pattern})){'?' * a.optional}" for a in self.args)
        return re.compile(self.name.replace(" ", r"\s+") + args, re.IGNORECASE)

    @property
    def usage(self) -> str:
        return " ".join([self.name, *(f"[{a.shown}]" if a.optional else a.shown for a in self.args)])


def _by_xpath(name: str, verb: Verb) -> Verb:
    """One of the paper's verbs. They need XPaths, which a compact view does not show."""
    return replace(verb, name=name, args=(XPATH,), offered=False, same_as=verb.name)


_THROUGH = replace(
    maybe(ONTO),
    shown="through TARGET",
    pattern=rf"through\s+(?:{ONTO.pattern})",
    read=lambda text: ONTO.read(text.split(maxsplit=1)[1]),
    write=lambda target: f"through {ONTO.write(target)}",
)
_CLICK = Verb("click", (TARGET, AT), "X,Y count from its top left", clicks=True)
_HOVER = Verb("hover", (TARGET, AT), passive=True, quiet=True)

BROWSER_VERBS = (
    _CLICK,
    Verb(
        "click", (point_after("at"),), "a point of the screenshot, in its pixels", advanced=True, clicks=True
    ),
    Verb("doubleclick", (TARGET, AT), clicks=True),
    Verb("rightclick", (TARGET, AT)),
    _HOVER,
    Verb(
        "fill",
        (FIELD, TEXT),
        "replace its value; date and time inputs take ISO form",
        types=True,
        suits="field",
    ),
    Verb("select", (TARGET, TEXT), "choose, or in a multiple list add, an option", suits="list"),
    Verb("drag", (TARGET, AT, ONTO, replace(AT, field="onto_at")), risk="a drag"),
    Verb("drag", (PASSAGE, AT, point_after("by")), risk="a drag"),
    Verb("draw", (TARGET, POINTS), "hold the button down through these points of it", risk="a drag"),
    Verb("highlight", (PASSAGE, maybe(TEXT)), "select its text, or that part", passive=True),
    Verb("scroll down", (maybe(TARGET),)),
    Verb("scroll up", (maybe(TARGET),)),
    Verb("find", (TEXT,), "on a long page"),
    Verb("wait", (STRING,), "until the page shows this text", advanced=True, quiet=True),
    Verb("wait gone", (STRING,), "until it no longer does", advanced=True, quiet=True),
    Verb("screenshot", (), "see the page as a picture", advanced=True, aside=True, informs=True),
    Verb(
        "collect",
        (TARGET, _THROUGH),
        "save every row of the table, grid or list around TARGET (a header, or anything in it) in rows.csv, "
        "which the user gets, so never retype rows; `through` names its Next or Load more, to get all pages",
        advanced=True,
        live_only=True,
    ),
    Verb(
        "read",
        (FILE, maybe(NUMBER)),
        "the text of rows.csv or of a downloaded or offered file, or its Nth part",
        advanced=True,
        informs=True,
        live_only=True,
    ),
    Verb(
        "upload",
        (TARGET, TEXT),
        "attach a file that the user offered",
        risk="an upload",
        suits="file",
        live_only=True,
    ),
    Verb("goto", (TEXT,), "open an address", live_only=True),
    Verb("back", live_only=True),
    Verb("tab", (NUMBER,), "switch to a browser tab", live_only=True),
    # With `in "WORDS"`, a script makes sure which record its keys or its answer go to.
    Verb("type", (ABOUT, STRING), offered=False, types=True, at_focus=True),
    Verb("press", (KEY, maybe(NUMBER), ABOUT), offered=False, at_focus=True, quiet=True),
    Verb("dialog accept", (ABOUT, maybe(STRING)), offered=False, types=True, answers_dialog=True),
    Verb("dialog accept", (maybe(TEXT),), "for an alert, confirm or prompt", types=True, answers_dialog=True),
    Verb("dialog dismiss", answers_dialog=True),
    # How a script clicks a checkbox, which may be in the other state next time.
    Verb("tick", (TARGET,), offered=False, same_as="click", clicks=True),
    Verb("untick", (TARGET,), offered=False, same_as="click", clicks=True),
    _by_xpath("clickxpath", _CLICK),
    _by_xpath("clickoption", _CLICK),
    _by_xpath("movemouse", _HOVER),
)
TERMINAL_VERBS = (
    Verb(
        "run",
        (TEXT,),
        "type a command, press enter, and wait until it ends or wants input",
        types=True,
        is_command=True,
        at_focus=True,
    ),
    Verb("write", (FILE, STRING), "write a whole file", advanced=True, types=True),
    Verb(
        "edit",
        (FILE, OLD, replace(STRING, shown="NEW")),
        "replace text that occurs exactly once in a file",
        advanced=True,
        types=True,
    ),
    Verb("done with output", (), "the answer is all that the last command printed", advanced=True, ends=True),
)
COMMON_VERBS = (
    Verb("type", (TEXT,), "at the focus; \\n is enter", types=True, at_focus=True),
    Verb(
        "press",
        (KEY, maybe(NUMBER)),
        "enter, arrowdown, ctrl+a and so on, N times",
        at_focus=True,
        quiet=True,
    ),
    Verb("wait", quiet=True, stuck_after=8),
    Verb("note", (TEXT,), "keep a fact for later in the run", advanced=True, aside=True),
    Verb(
        "ask",
        (TEXT,),
        "ask the person, or hand over for a login or a CAPTCHA",
        advanced=True,
        aside=True,
        informs=True,
    ),
    Verb("done", (maybe(TEXT),), "with the answer, if one was asked for", ends=True),
    Verb("fail", (TEXT,), "give up, and say why", ends=True),
)
VERBS = BROWSER_VERBS + TERMINAL_VERBS + COMMON_VERBS


def verbs_of(place: Place) -> tuple[Verb, ...]:
    """The instructions that an environment can take.

    Args:
        place: "browser" or "terminal".
    """
    return (BROWSER_VERBS if place == "browser" else TERMINAL_VERBS) + COMMON_VERBS


def help_text(verbs: Iterable[Verb]) -> str:
    return "\n".join(f"{verb.usage}: {verb.help}".removesuffix(": ") for verb in verbs if verb.offered)
