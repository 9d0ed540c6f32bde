"""The clauses in clauses/, each with its plan, and their split into training and development."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from goals.vocabulary import SLOT
from rci_agent.instructions.plans import KINDS, TAKE_A_KIND, Intent, parse_intent

BRACKETS = re.compile(r"\[([^\]]+)\]")
STEPLESS = ("opening", "aside", "closing")  # where in a goal a clause that gives no step may stand
USUAL = 3
FOLDERS = ("typed", "lessons")  # of whole goals, each of which is one source
_FORBIDS_SENDING = r"(?i)(n't|not|never|no need to|avoid|I'll) (submit|send|sav|click|press|hit)"
_BEFORE_A_VERB = r"(?i)(^|[,.;:] |\b(and|then|please|you) )$"
_KIND = "|".join(KINDS)
_CALLED = "labell?ed|called|named|titled|marked|saying|reading|(?:that|which) (?:says|reads)"


@dataclass(frozen=True)
class Wording:
    """A clause. Each argument of its steps is a slot's name, or the number of a bracketed part."""

    text: str
    steps: tuple[Intent, ...]
    place: str  # one of STEPLESS, or empty
    source: str
    is_usual: bool  # it is among the first under its plan, where the commonest ways to say it stand

    @property
    def has_slots(self) -> bool:
        return self.source not in ("concrete", "whole", *FOLDERS) and bool(SLOT.search(self.text))

    @property
    def _blanked(self) -> str:
        if not self.has_slots:
            return self.text
        # An ordinal, verb, key or address in a name's place makes another sentence, with another plan.
        return SLOT.sub(lambda slot: slot[1] if slot[1] in ("NTH", "ACT", "K", "URL") else "_", self.text)

    @property
    def key(self) -> str:
        """What is left without slots, case, punctuation and "please". No two wordings share it."""
        return _plain(self._blanked)

    @property
    def frame(self) -> str:
        """The key without the bracketed parts, unless they are all of it."""
        frame = _plain(BRACKETS.sub("_", self._blanked))
        return self.key if frame == "_" else frame

    @property
    def held_out(self) -> bool:
        """Whether it is kept for development: one in nine of the less usual, which makes a tenth of all."""
        # By frame, so that a concrete clause falls on the same side as its twin with slots.
        is_drawn = int(hashlib.sha256(self.frame.encode()).hexdigest(), 16) % 9 == 0
        return is_drawn and self.frame not in _usual_frames()


@cache
def _usual_frames() -> frozenset[str]:
    return frozenset(wording.frame for wording in wordings() if wording.is_usual)


def _plain(text: str) -> str:
    return re.sub(r"""(\b(please|pls|plz)\b|[\[\],.!?"' ])+""", " ", text.lower()).strip()


def _with_kind(step: Intent, text: str) -> Intent:
    """Keep the kind that stands beside the target's name: "the B link", "the link called B"."""
    if step.verb not in TAKE_A_KIND or not step.arguments:
        return step
    name = step.arguments[0]
    target = re.escape(f"[{BRACKETS.findall(text)[int(name) - 1]}]") if name.isdigit() else rf"\b{name}\b"
    follows = re.search(rf'{target}"? (?:menu (?=item|button))?({_KIND})\b', text)
    leads = re.search(rf'(?<![A-Z\]\d] )\b({_KIND}) (?:(?:{_CALLED}) )?"?{target}', text)
    found = follows or leads
    return replace(step, kind=found[1]) if found else step


def _with_flag(step: Intent, text: str) -> Intent:
    """ "Delete Bob" is to be carried through, while "click Delete for Bob" ends with the click."""
    if step.verb != "click" or step.flags or step.kind or not step.scopes:
        return step
    name = step.arguments[0]
    at = [found.start() for found in BRACKETS.finditer(text)][int(name) - 1] if name.isdigit() else 0
    is_a_verb = (
        name.isdigit()
        and re.search(_BEFORE_A_VERB, text[:at])
        and not re.match(r"[^\]]*\] (on|next to|for|in|beside) ", text[at:])
    )
    return replace(step, flags=("through",)) if is_a_verb else step


def _wording(text: str, plan: str, source: str, is_usual: bool) -> Wording:
    if plan in STEPLESS:
        steps = (Intent("refrain"),) if re.search(_FORBIDS_SENDING, text) else ()
        return Wording(text, steps, plan, source, is_usual)
    if plan.endswith(" *"):
        text, plan = f"[{text}]", plan.replace("*", "1")
    steps = [parse_intent(re.sub(r"\b([A-Z]+\d?|\d+)\b", r'"\1"', line.strip())) for line in plan.split(";")]
    known = {str(number + 1) for number in range(len(BRACKETS.findall(text)))}
    used = {span for step in steps for span in step.spans}
    if known - used:
        raise ValueError("The plan leaves out a bracketed part")
    if used - known - {"".join(slot) for slot in SLOT.findall(BRACKETS.sub("", text))}:
        raise ValueError("The plan names a part that the clause does not have")
    if source not in FOLDERS:  # whose plans have their own flags
        steps = [_with_flag(_with_kind(step, text), text) for step in steps]
    return Wording(text, tuple(_with_kind(step, text) for step in steps), "", source, is_usual)


def read(path: Path, source: str = "") -> Iterator[Wording]:
    shared, since = "", 0
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        if line.startswith("= "):
            shared, since = line[2:], number
        elif line and not line.startswith("# "):
            text, _, own = line.partition(" | ")
            is_usual = bool(shared) and number - since <= USUAL
            try:
                yield _wording(text.replace("\\n", "\n"), own or shared, source or path.stem, is_usual)
            except ValueError as error:
                raise ValueError(f"{path.name}:{number}: {error}") from error


@cache
def wordings() -> tuple[Wording, ...]:
    folder = Path(__file__).parent / "clauses"
    clauses = [wording for path in sorted(folder.glob("*.txt")) for wording in read(path)]
    goals = [w for name in FOLDERS for path in sorted(folder.glob(f"{name}/*.txt")) for w in read(path, name)]
    return (*clauses, *goals)


def unseen() -> Iterator[tuple[str, tuple[Intent, ...]]]:
    """Goals with their plans that no training draws on."""
    for wording in read(Path(__file__).parent / "unseen.txt", FOLDERS[0]):
        parts = {str(number): part for number, part in enumerate(BRACKETS.findall(wording.text), 1)}
        yield BRACKETS.sub(r"\1", wording.text), tuple(s.with_spans(parts.__getitem__) for s in wording.steps)
