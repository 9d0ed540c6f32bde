"""What `verified` means in the browser. It follows the expected text from step to step, and then judges."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from rci_agent.browser.page.sentences import Mention, mentions, says_failure
from rci_agent.browser.page.wording import Appearance
from rci_agent.instructions.parser import Instruction
from rci_agent.runtime.environment import Verdict

AT_ONCE_MS = 300  # an error so shortly before a success is not one that the success has mended
_ONLY_LOOKS = (
    "wait",
    "wait gone",
    "scroll down",
    "scroll up",
    "find",
    "hover",
    "highlight",
    "screenshot",
    "collect",
)
_REPEATS_A_SEARCH = re.compile(
    r"\b(?:(?:results?|matches|search(?:ed|ing)?|looking) for|matching|you (?:typed|entered)|search:|query:)",
    re.IGNORECASE,
)
Moment = tuple[int, float]  # how many steps had acted, and the time within the last, where that is known


def acts(step: Instruction) -> bool:
    """Whether a step does something to the page, and does not only look at it."""
    return (step.facts.same_as or step.verb) not in _ONLY_LOOKS


@dataclass(frozen=True)
class _Sighting:
    moment: Moment
    echo: bool  # it only repeats what was typed


@dataclass(frozen=True)
class _Trouble:
    moment: Moment
    what: str
    certain: bool  # otherwise the words may have been about something else, and tell only against a toast


class Proof:
    """It reads no page itself. It is given what the page shows, at the start and after each step."""

    def __init__(self, text: str, at_start: Iterable[Mention], quoted: Callable[[str], str]) -> None:
        self.text, self._quoted = text, quoted
        self.from_start = any(not each.denied for each in at_start)
        self.typed: list[str] = []
        self._acts = 0
        self._waited = False
        self._only_typed = False  # in the last step that acted
        self._last_work = 0  # the last step that typed or sent something
        self._unsent = 0  # the last step that typed, if nothing has been sent since
        self._showing: Counter[str] = Counter()
        self._brought: dict[str, _Sighting] = {}  # by line, the latest time
        self._found: dict[
            str, int
        ] = {}  # the lines that a page already had when it was opened, with the step
        self._troubles: list[_Trouble] = []

    def begin_step(self, step: Instruction) -> None:
        if not acts(step):
            self._waited |= step.verb.startswith("wait")
            return
        self._acts += 1
        types = (step.facts.types or step.verb == "select") and not step.facts.answers_dialog
        self._only_typed = types and not (step.facts.at_focus and "\n" in (step.text or ""))
        if (types or step.facts.types) and (step.text or "").strip():
            self.typed.append((step.text or "").strip())
        self._unsent = self._acts if types else self._unsent
        if types or step.verb in ("upload", "drag") or step.key == "enter":
            self._last_work = self._acts

    def note_write(self) -> None:
        """The last step that acted has sent a request that can change data."""
        self._last_work, self._only_typed, self._unsent = self._acts, False, 0

    def note_failure(self, what: str, *, certain: bool) -> None:
        self._troubles.append(_Trouble((self._acts, float("inf")), what, certain))

    def note_appearances(self, came: Iterable[Appearance], lines_before: Callable[[], list[str]]) -> None:
        for each in came:
            found = list(mentions(self.text, each.text, names=self.typed))
            for mention in () if each.loaded else found:
                if not mention.denied:
                    self._bring(mention.line, each.at)
                    self._showing[mention.line] = max(self._showing[mention.line], 1)
            own = {mention.line for mention in found if not mention.denied}
            for line in each.text.splitlines():
                worded = says_failure(line, self.typed)
                if line in own or says_failure(self.text) or not (worded or (each.alarming and not own)):
                    continue
                # A banner that was there before the step may only have been drawn anew.
                if not any(line in before for before in lines_before()):
                    what, certain = (
                        f"the page said {self._quoted(line)}",
                        worded and each.notice and not each.loaded,
                    )
                    self._troubles.append(_Trouble((self._acts, each.at), what, certain))

    def note_page(self, shown: Iterable[Mention], *, arrived: bool = False) -> None:
        """`arrived` says that the step led to another document or address."""
        showing = Counter(each.line for each in shown if not each.denied)
        for line in showing if arrived else showing - self._showing:
            if arrived and self._last_work < self._acts and not self._is_typed():
                self._found.setdefault(line, self._acts)
            known = self._brought.get(line)
            self._bring(line, known.moment[1] if known and known.moment[0] == self._acts else 0)
        self._showing = showing

    def _is_typed(self) -> bool:
        """Whether the expected text is one that the agent has typed, or a part of one."""
        return any(self.text.casefold() in " ".join(each.casefold().split()) for each in self.typed)

    def _bring(self, line: str, at: float) -> None:
        if not (self._acts or self._waited):
            self.from_start = True  # the page was still filling in
        known = self._brought.get(line)
        # A preview that is drawn anew is still a preview, until something has been sent.
        still_echo = bool(known and known.echo and self._last_work <= known.moment[0] and self._showing[line])
        echo = self._is_typed() and (self._only_typed or still_echo or bool(_REPEATS_A_SEARCH.search(line)))
        self._brought[line] = _Sighting((self._acts, at), echo)

    def verdict(self, shown: list[Mention], *, covered: bool) -> Verdict:
        """`covered` says that the page has the text only under a layer."""
        self.note_page(shown)
        brief = [line for line, each in self._brought.items() if each.moment[0] == self._acts]
        # A line that has since turned into its own denial, or lies under a layer, was no toast.
        lines = list(self._showing) or ([] if shown or covered or self.from_start else brief)
        if not lines:
            near = f": it says {self._quoted(shown[0].line)}" if shown else ": a layer covers it" * covered
            return Verdict(False, f"the page does not show {self._quoted(self.text)}{near}")
        return max(map(self._judged, lines), key=lambda each: (each.passed, each.proven))

    def _judged(self, line: str) -> Verdict:
        sighting, showing = self._brought[line], line in self._showing
        shows = f"the page {'shows' if showing else 'showed'} {self._quoted(line)}"
        since = sighting.moment[0], sighting.moment[1] - AT_ONCE_MS
        troubles = [each for each in self._troubles if each.moment >= since and (each.certain or not showing)]
        if troubles and self._acts:
            # Later steps may have mended it, but the text is from before and cannot tell.
            mended = troubles[-1].moment[0] < self._acts
            return Verdict(mended, f"{shows}, but {troubles[-1].what}", proven=False)
        if self.from_start:
            return Verdict(True, f"the page showed {self._quoted(self.text)} from the start", proven=False)
        if sighting.echo:
            return Verdict(True, f"{shows}, which may only repeat what was typed", proven=False)
        if self._found.get(line, self._acts) < self._last_work:
            return Verdict(True, f"{shows}, as it did before the work was done", proven=False)
        if sighting.moment[0] < self._unsent:
            return Verdict(True, f"{shows}, as it did before the last edit, which sent nothing", proven=False)
        return Verdict(True, shows)
