"""Plan: a setting, people or facts, and an outline. The model critiques it, and the person may change it."""

import re
from dataclasses import dataclass
from functools import partial

from rci_agent.storage import write_whole
from rci_agent.writing.prose import Unusable, tagged
from rci_agent.writing.scribe import GaveUp, Scribe
from rci_agent.writing.sources import Sources

PASSAGE_WORDS = 500
FEWEST_POINTS, MOST_POINTS = 3, 12  # a longer text has each point broken down further
LONGEST_SETTING, LONGEST_LINE = 2000, 600  # in characters
_HEADING = re.compile(r"(?im)^[#* ]*(setting|facts|outline)[* ]*(?:[:\uff1a][* ]*|$)")
_BULLET = re.compile(r"(?m)^\s*(?:[-*•]\s|\d+[.)](?!\d)|\d+、)")


@dataclass(frozen=True)
class TextPlan:
    setting: str
    facts: list[str]
    points: list[str]

    @classmethod
    def read(cls, text: str) -> "TextPlan":
        before, *pieces = _HEADING.split(text)
        names = [name.lower() for name in pieces[::2]]
        if before.strip() or sorted(names) != ["facts", "outline", "setting"]:
            raise Unusable(
                "a plan has the parts `Setting:`, `Facts:` and `Outline:`, once each, and no other"
            )
        parts = dict(zip(names, pieces[1::2], strict=True))
        plan = cls(parts["setting"].strip(), _items(parts["facts"]), _items(parts["outline"]))
        if not plan.points:
            raise Unusable("the outline has no points")
        if len(plan.setting) > LONGEST_SETTING:
            raise Unusable(f"the setting is longer than {LONGEST_SETTING} characters")
        return plan

    def __str__(self) -> str:
        facts = [f"- {fact}" for fact in self.facts]
        points = [f"{number}. {point}" for number, point in enumerate(self.points, 1)]
        return "\n".join([f"Setting: {self.setting}", "", "Facts:", *facts, "", "Outline:", *points])


def agreed_plan(scribe: Scribe, premise: str, words: int, sources: Sources) -> TextPlan:
    kept = scribe.folder / "plan.txt"
    if kept.exists():
        scribe.run.record(
            "notice", text="Going on with the kept plan and replies. A new --out starts afresh."
        )
        return TextPlan.read(kept.read_text(encoding="utf-8"))
    points = min(max(round(words / PASSAGE_WORDS), FEWEST_POINTS), MOST_POINTS)
    ask = partial(scribe.ask, premise=premise, words=words, points=points)
    plan = ask("write_plan", _proposed, excerpts=sources.overview(premise))
    excerpts = sources.about(*plan.points, *plan.facts)
    plan = ask("write_critique", partial(_critiqued, plan), plan=plan, excerpts=excerpts, comment="")
    scribe.settle()
    shown, was_faulty = str(plan), False
    while True:
        review = scribe.run.review(shown)
        try:
            plan = TextPlan.read(review.plan)
        except Unusable as error:
            if was_faulty and review.plan == shown:
                raise GaveUp(f"the edited plan cannot be used: {error}") from None
            scribe.run.record("notice", text=f"That plan cannot be used: {error}.")
            shown, was_faulty = review.plan, True
            continue
        if not review.comment:
            write_whole(kept, str(plan))
            return plan
        plan = ask("write_critique", _proposed, plan=plan, excerpts=excerpts, comment=review.comment)
        shown = str(plan)


def broken_down(scribe: Scribe, premise: str, words: int, plan: TextPlan, sources: Sources) -> list[str]:
    """The outline with about one point for each passage."""
    parts = min(round(words / PASSAGE_WORDS / len(plan.points)), 2 * MOST_POINTS)

    def read(reply: str) -> list[str]:
        if not 0 < len(found := _items(tagged(reply, "outline"))) <= 2 * parts:
            raise Unusable(f"it had {len(found)} points in place of {parts}")
        return found

    def split(point: str) -> list[str]:
        values = {"premise": premise, "plan": plan, "point": point, "parts": parts}
        return scribe.ask("write_expand", read, excerpts=sources.about(point), **values)

    if parts < 2:
        return plan.points
    distinct = list(dict.fromkeys(plan.points))
    splits = dict(zip(distinct, scribe.side_by_side(split, distinct), strict=True))
    return [part for point in plan.points for part in splits[point]]


def _proposed(reply: str) -> TextPlan:
    plan = TextPlan.read(tagged(reply, "plan"))
    if len(plan.points) > 2 * MOST_POINTS or len(plan.facts) > 4 * MOST_POINTS:
        raise Unusable("it had far more points or facts than were asked for")
    return plan


def _critiqued(plan: TextPlan, reply: str) -> TextPlan:
    return plan if "NO PROBLEMS" in reply.upper() and "<plan>" not in reply else _proposed(reply)


def _items(text: str) -> list[str]:
    pieces = _BULLET.split(text) if _BULLET.search(text) else text.splitlines()
    items = [" ".join(piece.split()) for piece in pieces if piece.strip()]
    if long := next((item for item in items if len(item) > LONGEST_LINE), ""):
        raise Unusable(f"the line that starts {long[:40]!r} is longer than {LONGEST_LINE} characters")
    return items
