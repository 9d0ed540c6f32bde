"""How a node ended."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from rci_agent.errors import SOLVED, Status
from rci_agent.runtime.secrets import Secrets

_GRAVEST_FIRST = ("error", "declined", "over_budget", "failed", "stuck", "skipped")


@dataclass(frozen=True)
class Outcome:
    """Its output has two forms: `data` is passed on to other nodes, and `output` is shown and stored."""

    status: Status | Literal["skipped"]
    output: str = ""
    reason: str = ""
    files: Sequence[str] = ()  # those that it made or changed
    ran_on: str = ""  # a site, a folder, a tool or a model
    replanned: bool = False
    resumed: bool = False
    evidence: str = ""  # of a failure, for the replan
    half_done: bool = False  # some of its work stands, which a replan would do again
    warning: str = ""  # why a solved node's result may still be wrong
    data: str = field(default="", repr=False)
    line_end: str = "\n"  # what follows the data when it is handed over as a file
    unusable: str = ""  # why there is no exact data to pass on, if there is none
    is_composed: bool = False  # a text or a list that the answer gives in full, and does not retell
    private: bool = False  # it holds a person's health figures, or was made from them
    stamp: str = ""  # equal for the same work on the same inputs
    script: str = ""  # the path of one that does an agent's work again, on other data too
    needs_model: str = ""  # why there is no such script

    @property
    def solved(self) -> bool:
        return self.status in SOLVED

    @property
    def is_files(self) -> bool:
        return bool(self.files) and self.data == "\n".join(self.files)

    def shown(self, secrets: Secrets) -> "Outcome":
        """With secrets hidden in all that is for people and models. Without data, its files are the data."""
        data = (self.data or ("" if self.unusable else "\n".join(self.files))) if self.solved else ""
        return replace(
            self,
            data=data,
            output=secrets.redact(self.output or data) if self.solved else "",
            reason=secrets.redact(self.reason),
            ran_on=secrets.redact(self.ran_on),
            warning=secrets.redact(self.warning),
            needs_model=secrets.redact(self.needs_model),
        )

    def warned(self, warning: str) -> "Outcome":
        return replace(self, warning="; ".join(filter(None, [self.warning, warning])))


def gravest(outcomes: Iterable[Outcome]) -> Outcome | None:
    """The failure that says most about a run, if there is one."""
    failures = [each for each in outcomes if not each.solved]
    return min(failures, key=lambda each: _GRAVEST_FIRST.index(each.status), default=None)


def joined(items: Sequence[str], outcomes: Sequence[Outcome]) -> Outcome:
    """The outcome of a node with `each`, from that of each of its lines. The output has a line for each."""
    if not items:
        return Outcome("claimed", warning="its list was empty, so it did nothing")
    files = list(dict.fromkeys(file for each in outcomes for file in each.files))
    if worst := gravest(outcomes):
        number, done = outcomes.index(worst), sum(each.solved for each in outcomes)
        why = (
            f"line {number + 1} ({items[number][:80]}): {worst.reason}; {done} of {len(items)} lines are done"
        )
        return replace(
            worst, reason=why, files=files, half_done=any(each.half_done or each.solved for each in outcomes)
        )

    needs_model = next((each.needs_model for each in outcomes if each.needs_model), "")

    def lines(texts: Iterable[str]) -> str:
        return "\n".join(re.sub(r"[\r\n]+", " ", text.strip("\r\n")) for text in texts)

    return Outcome(
        "verified" if all(each.status == "verified" for each in outcomes) else "claimed",
        lines(each.output or each.data for each in outcomes),
        f"all {len(items):,} lines are done",
        files,
        outcomes[0].ran_on,
        resumed=all(each.resumed for each in outcomes),
        warning=next((each.warning for each in outcomes if each.warning), ""),
        data=lines(each.data for each in outcomes),
        unusable=next((each.unusable for each in outcomes if each.unusable), ""),
        is_composed=any(each.data != "done" for each in outcomes),
        private=any(each.private for each in outcomes),
        script="" if needs_model else next((each.script for each in reversed(outcomes) if each.script), ""),
        needs_model=needs_model,
        stamp=hashlib.sha256("".join(each.stamp for each in outcomes).encode()).hexdigest(),
    )
