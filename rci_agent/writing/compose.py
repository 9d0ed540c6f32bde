"""From a premise to a text of the wanted length: plan, then draft, rank and edit one passage at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rci_agent.errors import SetupError
from rci_agent.models.base import Model
from rci_agent.models.too_small import is_embedded, too_small_to
from rci_agent.runtime.run import Run
from rci_agent.writing.drafting import Drafter
from rci_agent.writing.editing import Edited, bearing_on, edit
from rci_agent.writing.planning import PASSAGE_WORDS, agreed_plan, broken_down
from rci_agent.writing.prose import count_words, last_words, sentences
from rci_agent.writing.scribe import TRIES, GaveUp, Scribe, digest
from rci_agent.writing.sources import Sources

FORMAT = 1
WORDS = range(20, 100_001)
CANDIDATES = 3
TOLERANCE = 0.1
AIM = 0.08  # which leaves room for the last edit
LONGEST_WANTED = 800  # words in a passage, however much the model likes to write
SHORTEST_ENDING = 100
TAIL_WORDS = 300
POINTS_AROUND = 3


@dataclass(frozen=True)
class Composition:
    text: str
    words: int
    shortfall: str  # why its length is not the wanted one, or ""


def refuse_small_model(model: str | Model | None) -> None:
    if model is None:
        raise SetupError("writing needs a model: name one with --model or RCI_MODEL")
    if is_embedded(model):
        raise too_small_to("write a text")


def check_request(premise: str, words: int, candidates: int) -> None:
    if not premise.strip():
        raise SetupError("the premise is empty: say what the text is to be about")
    if not isinstance(words, int) or words not in WORDS:
        raise SetupError(f"the number of words must be from {WORDS[0]} to {WORDS[-1]:,}, not {words!r}")
    if candidates < 1:
        raise SetupError("each passage needs at least one candidate")


def compose(
    premise: str,
    words: int,
    *,
    run: Run,
    model: Model,
    documents: Path | None = None,
    candidates: int = CANDIDATES,
) -> Composition:
    """The same request in the same run's folder goes on where it stopped. Raises `Stop` or `Fault`."""
    refuse_small_model(model)
    check_request(premise, words, candidates)
    premise, sources = run.secrets.redact(premise.strip()), Sources(documents)
    folder = run.folder / "writing" / digest(FORMAT, premise, words, sources.passages, run.trace.labels)
    folder.mkdir(parents=True, exist_ok=True)
    scribe = Scribe(run, model, folder)
    try:
        plan = agreed_plan(scribe, premise, words, sources)
        run.record("outline", plan=str(plan))
        points = broken_down(scribe, premise, words, plan, sources)
        author = Author(
            Drafter(scribe, candidates), sources, premise, words, plan.setting, points, plan.facts
        )
        text = author.write()
    except GaveUp:
        scribe.forget_unsettled()
        raise
    if abs((length := count_words(text)) - words) <= TOLERANCE * words:
        return Composition(text, length, "")
    scribe.forget_unsettled()
    return Composition(text, length, f"the text has {length:,} words, which is not within 10% of {words:,}")


@dataclass
class Author:
    drafter: Drafter
    sources: Sources
    premise: str
    words: int
    setting: str
    points: list[str]
    facts: list[str]
    summary: str = ""
    passages: list[str] = field(default_factory=list)
    written: int = 0  # words
    reached: int = 0  # the first point that is not finished
    begun: int = 0  # the passages that it has had

    def write(self) -> str:
        short_endings, must_wait = 0, False
        while self.reached < len(self.points):
            self.drafter.scribe.settle()
            left, slack = self.words - self.written, int(AIM * self.words)
            usual = min(PASSAGE_WORDS * self.drafter.yields, LONGEST_WANTED)
            to_come = max(round(left / usual), 1 + must_wait)
            target = max(left, min(slack, SHORTEST_ENDING)) / to_come
            fewest, most = (left - slack, left + slack) if to_come == 1 else (0, round(left - target / 2))
            finishes = self._points_to_finish(to_come)
            passage = self._passage(finishes, target, fewest, max(most, round(target)))
            # An ending that comes too soon is set aside, and another passage goes before the next one.
            total = self.written + count_words(passage.text)
            must_wait = to_come == 1 and total < (1 - TOLERANCE) * self.words and short_endings < TRIES
            short_endings += must_wait
            if not must_wait:
                self._keep(passage, finishes)
        return "\n\n".join(self.passages) + "\n"

    def _points_to_finish(self, to_come: int) -> int:
        """Spreads the points that are left over the passages, so that only the last passage ends the text."""
        left = len(self.points) - self.reached
        if self.begun + 1 < round((to_come + self.begun) / left):
            return 0
        return max(left // to_come, 1)

    def _passage(self, finishes: int, target: float, fewest: int, most: int) -> Edited:
        brief, failure = self._brief(finishes), GaveUp("")
        for draft in self.drafter.best_first(brief, target, fewest, most):
            excerpts = self.sources.about(*brief["now"], *sentences(draft))
            try:
                return edit(
                    self.drafter.scribe, draft, self.facts, self.summary, self._with_premise(excerpts)
                )
            except GaveUp as error:  # no small change mends this one, so the next best gets its turn
                failure = error
        raise failure

    def _brief(self, finishes: int) -> dict[str, Any]:
        """All that a prompt says of the text. Each part has a limit."""
        start, end = self.reached, self.reached + max(finishes, 1)
        now, tail = self.points[start:end], last_words("\n\n".join(self.passages[-2:]), TAIL_WORDS)
        return {
            "premise": self.premise,
            "setting": self.setting,
            "excerpts": self.sources.about(*now),
            "facts": bearing_on(" ".join([*now, tail]), self.facts),
            "before": self.points[:start][-POINTS_AROUND:],
            "now": now,
            "after": self.points[end:][:POINTS_AROUND],
            "summary": self.summary,
            "tail": tail,
            "is_begun": self.begun > 0,
            "finishes": finishes > 0,
        }

    def _with_premise(self, excerpts: Sequence[str]) -> list[str]:
        """What the user says in the premise counts as much as what the documents say."""
        return [f"the user's premise: {self.premise}", *excerpts] if excerpts else []

    def _keep(self, passage: Edited, finishes: int) -> None:
        self.passages.append(passage.text)
        self.drafter.note(passage.text)
        self.facts, self.summary = passage.facts, passage.summary
        self.written += count_words(passage.text)
        self.reached, self.begun = self.reached + finishes, 0 if finishes else self.begun + 1
        edits = [mend.model_dump() for mend in passage.mends]
        progress = {"number": len(self.passages), "words": self.written, "wanted": self.words}
        self.drafter.scribe.run.record("passage", **progress, text=passage.text, edits=edits)
