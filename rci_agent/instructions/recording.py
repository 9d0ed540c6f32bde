"""Writes a script from the events of a solved run, and says which variables it could not keep."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from rci_agent.instructions.arguments import Target, quote
from rci_agent.instructions.binding import Binder
from rci_agent.instructions.dates import left_out_by
from rci_agent.instructions.detours import Taken, without_detours
from rci_agent.instructions.parser import Instruction, parse
from rci_agent.instructions.phrases import holds, is_common
from rci_agent.instructions.placeholders import PLACEHOLDER, Values, braced, fill, fill_text, names_in
from rci_agent.instructions.purpose import Purpose
from rci_agent.instructions.scripts import FIXED, FORMAT
from rci_agent.instructions.stand_ins import lasting_name

Events = Iterable[Mapping[str, Any]]
LONGEST_QUOTE = 70


@dataclass(frozen=True)
class Recording:
    text: str
    unkept: dict[str, str]  # the variables for which the script refuses another value, each with the reason
    warnings: list[str]  # about those, and about lines that a person should look at


def script_of(events: Events, variables: Values, secrets: Values | None = None) -> str:
    return record(events, variables, secrets).text


def record(events: Events, variables: Values, secrets: Values | None = None) -> Recording:
    """The steps that took effect. A recorded answer would go stale, unless it only points at the output.

    `secrets` has all that can be typed, with the stand-ins.
    """
    writer, ending = _Writer(variables, secrets or {}), "done"
    episodes: list[tuple[Mapping[str, Any], list[Taken]]] = []
    state = ""
    for event in events:
        ending = "done with output" if event.get("instruction") == "done with output" else "done"
        if event["type"] == "start" or not episodes:
            episodes.append((event if event["type"] == "start" else {}, []))
        if stops := event.get("stops"):
            halt = Instruction("fail", text=f"{stops}: edit the script")
            episodes[-1][1].append(Taken(halt, {"in_script": True}, state))
        if event["type"] == "step" and event["replay"]:
            episodes[-1][1].append(Taken(parse(event["replay"]), event, state))
        state = event.get("state", state)
    for start, steps in episodes:
        writer.add_episode(start, without_detours(steps))
    return writer.finish(ending)


@dataclass
class _Writer:
    variables: Values
    secrets: Values
    lines: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    unkept: dict[str, str] = field(default_factory=dict)
    fixed: dict[str, str] = field(default_factory=dict)

    def add_episode(self, start: Mapping[str, Any], steps: list[Taken]) -> None:
        purpose = Purpose.of(start.get("wording") or start.get("goal") or "", self.variables)
        self.lines += [f"# Goal: {quote(purpose.wording)}"] * bool(purpose.wording)
        for placeholder, value in start.get("fixed", {}).items():
            self._fix(placeholder, value, "the script that this one grew from was fixed to it")
        given = {
            n for taken in steps if not taken.event.get("in_script") for n in taken.event.get("values", ())
        }
        general = [self._general(taken, purpose, given) for taken in steps]
        for taken, step in zip(steps, general, strict=True):
            self._add(taken, step)
            if not taken.event.get("in_script"):
                self._check(taken, step, Binder(purpose, (), given))
        self._check_guesses(steps, general)
        self._check_overwritten(general)
        self._check_uses(purpose, general)

    def _general(self, taken: Taken, purpose: Purpose, given: set[str]) -> Instruction:
        values = taken.event.get("values", {})
        written = parse(taken.event["written"]) if values else None
        if written and not taken.event.get("ok", True):
            written = _within_its_repeat(written, values, taken.step)
        # One `--var` cannot stand for two values, so those of such a variable stay as they were typed.
        written = written and fill(written, {n: v for n, v in values.items() if n not in self.variables})
        if taken.event.get("in_script"):
            return written or taken.step
        step = Binder(purpose, values.keys() & self.variables.keys(), given).bound(taken.step, written)
        return (
            _without_numbers(step, purpose, taken.event.get("found_out", ()))
            if step.verb.startswith("wait")
            else step
        )

    def _add(self, taken: Taken, step: Instruction) -> None:
        literal = names_in(str(taken.step))  # braces that were typed as they stand

        def spelt(found: re.Match[str]) -> str:
            name = found[1]
            if name in self.variables and (name not in literal or name in taken.event.get("values", ())):
                return found[0]
            if name not in self.secrets:
                return "\\u007b" + found[0][1:]
            if (lasting := lasting_name(name, self.secrets)) is None:
                self.warnings.append(f"{_quoted(step)} names a form of a secret that a script cannot spell")
            return braced(lasting or name)

        self.lines.append(PLACEHOLDER.sub(spelt, str(step)))

    def _check(self, taken: Taken, step: Instruction, binder: Binder) -> None:
        event = taken.event
        if doubt := event.get("doubt"):
            self.warnings.append(f"{_quoted(step)} will stop a replay: {doubt}")
        if step.at and step.facts.clicks and not (step.target and step.target.by == "name"):
            self.warnings.append(f"{_quoted(step)} aims at a point, and will hit whatever is drawn there")
        for name, reason in event.get("ties", {}).items():
            self._give_up(name, f"{_quoted(step)} {reason}")
        if not step.verb.startswith("wait"):
            for name in sorted(binder.left_in(step)):
                self._give_up(name, f"its value stands in {_quoted(step)}, where it may mean something else")
        guessed = names_in(str(step)) - names_in(str(taken.step)) - event.get("values", {}).keys()
        name = step.target.value if step.target and not step.target.within else ""
        if guessed & names_in(name) and not PLACEHOLDER.fullmatch(name):
            self.warnings.append(
                f"{_quoted(step)} has a variable within a longer name: check that it belongs"
            )

    def _check_guesses(self, steps: list[Taken], general: list[Instruction]) -> None:
        """A small number that was typed twice may have been the variable only once."""
        guesses = Counter(
            found[0]
            for taken, step in zip(steps, general, strict=True)
            for found in PLACEHOLDER.finditer(step.text or "")
            if found[1] in self.variables and found[1] not in taken.event.get("values", ())
            if step.facts.types or step.verb == "select"
        )
        for placeholder, count in guesses.items():
            if count > 1 and is_common(fill_text(placeholder, self.variables)):
                self._give_up(
                    names_in(placeholder).pop(), f"its value was typed {count} times, perhaps by chance"
                )

    def _check_overwritten(self, general: list[Instruction]) -> None:
        """A field that got a variable and then other text was mended for this one value."""
        held: dict[Target | None, set[str]] = {}
        for step in general:
            if step.verb == "fill":
                names = names_in(step.text or "") & self.variables.keys()
                is_cleared_search = not step.text and re.search(r"(?i)search|filter", str(step.target))
                for name in sorted(held.get(step.target, ())) if not (names or is_cleared_search) else ():
                    self._give_up(name, f"{_quoted(step)} puts other text in its place")
                held[step.target] = names

    def _check_uses(self, purpose: Purpose, general: list[Instruction]) -> None:
        acting = [step for step in general if not step.verb.startswith(("wait", "find"))]
        used = [found for step in acting for found in PLACEHOLDER.finditer(str(step))]
        for name in sorted(names_in(purpose.wording) & self.variables.keys()):
            forms = [found[2] for found in used if found[1] == name]
            if not forms:
                self._give_up(name, "no step is known to stand for it")
            elif all(forms) and (missing := left_out_by(forms)):
                placeholder = braced(f"{name}:{missing}")
                self._fix(
                    placeholder, fill_text(placeholder, self.variables), "no step sets that part of the date"
                )

    def _give_up(self, name: str, reason: str) -> None:
        if name in self.variables:
            self._fix(braced(name), self.variables[name], reason)

    def _fix(self, placeholder: str, value: str, reason: str) -> None:
        self.fixed[placeholder] = value
        self.unkept.setdefault(names_in(placeholder).pop(), reason)

    def finish(self, ending: str) -> Recording:
        fixed = [
            f"{FIXED} {placeholder} = {quote(value)}  ({self.unkept[names_in(placeholder).pop()]})"
            for placeholder, value in self.fixed.items()
        ]
        refusals = [
            f"the script could not keep {placeholder}, "
            f"so it refuses all but {quote(value[:LONGEST_QUOTE])}: "
            + self.unkept[names_in(placeholder).pop()]
            for placeholder, value in self.fixed.items()
        ]
        text = "\n".join([f"# rci script, format {FORMAT}", *fixed, *self.lines, ending, ""])
        return Recording(text, self.unkept, refusals + self.warnings)


def _within_its_repeat(written: Instruction, values: Values, repeat: Instruction) -> Instruction | None:
    """A command that failed is repeated with something around it, so that it does not fail again."""
    given, text = fill(written, values).text or "", repeat.text or ""
    if written.verb != repeat.verb or given not in text:
        return None
    return replace(repeat, text=text.replace(given, written.text or "", 1))


def _without_numbers(step: Instruction, purpose: Purpose, found_out: Collection[str]) -> Instruction:
    """A count or a total that was waited for will differ next time, as will a code that a value led to."""

    def passes(word: str) -> bool:
        bare = PLACEHOLDER.sub("", word).strip(".,:;!?()#")
        is_own = not re.search(r"[^\W\d]", bare) or bare.casefold() in found_out
        return bool(re.search(r"\d", bare)) and is_own and not holds(purpose.fixed_words, bare)

    words = (step.text or "").split()
    passing = list(filter(passes, words))
    if not passing:
        return step
    runs = " ".join("\n" if word in passing else word for word in words).split("\n")
    longest = max(runs, key=len).strip()
    return replace(step, text=longest) if len(longest) > 3 else Instruction("wait")


def _quoted(step: Instruction) -> str:
    line = str(step)
    return f"`{line if len(line) <= LONGEST_QUOTE else line[: LONGEST_QUOTE - 3] + '...'}`"
