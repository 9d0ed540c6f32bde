"""What the model is told: the goal and page at first, and after that only what is new."""

import difflib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NotRequired, TypedDict

from rci_agent.agent.memory import EarlierGoal, retold
from rci_agent.instructions.arguments import quote
from rci_agent.instructions.dates import date_in
from rci_agent.instructions.placeholders import braced
from rci_agent.models.templates import Templates
from rci_agent.runtime.trace import Event

STEPS_SUMMARISED = 30
LONG_LINE = 200
VIEW_DROPPED = "(no longer shown)"


class Opening(TypedDict):
    """What a conversation starts from, besides the goal, the steps so far and the page.

    Stored adapters' templates use these fields, so they keep their meaning. Older traces lack the last five.
    """

    verbs: str  # the help for the instructions that every model is offered
    tools: list[dict[str, str]]  # the name, description and example of each
    notes: list[str]  # facts from the user's side, such as the files on offer
    secrets: list[str]  # their names
    plan: str
    advanced_verbs: NotRequired[str]
    useful_tools: NotRequired[list[str]]  # the names of those that may help with this goal
    earlier: NotRequired[list[EarlierGoal]]
    variables: NotRequired[dict[str, str]]
    facts: NotRequired[list[str]]  # the model's notes, and the person's answers


@dataclass(frozen=True)
class Prompt:
    text: str
    short: str = ""  # what stands for it once its page is out of date
    picture: bytes | None = None


class Briefing:
    """The trace holds all that it depends on, so training can word an episode again in other templates."""

    def __init__(self, templates: Templates, goal: str, place: str) -> None:
        self._templates, self._goal, self._place = templates, goal, place
        self._steps_told = 0
        self._view_told = ""
        self._stages_asked: set[str] = set()

    def system(self, opening: Opening) -> str:
        return self._templates.render(
            "system",
            place=self._place,
            verbs=opening["verbs"],
            advanced_verbs=opening.get("advanced_verbs", ""),
            tools=opening["tools"],
            useful_tools=[t for t in opening["tools"] if t["name"] in opening.get("useful_tools", ())],
        )

    def cost_of_repeating(self, view: str) -> int:
        """How many more characters the whole view takes than the news of it."""
        view = as_page(view)
        news = "" if view == self._view_told else changed_lines(self._view_told, view) or view
        return len(view) - len(news)

    def forget_view(self) -> None:
        self._view_told = ""

    def message(
        self,
        stage: str,
        values: Mapping[str, Any],
        view: str,
        steps: Sequence[Event],
        opening: Opening | None,
    ) -> Prompt:
        """With an opening, it is the first message of a conversation."""
        view, render = as_page(view), self._templates.render
        shared = {"goal": self._goal, "place": self._place, "unrun": "", "recall": None, "goes_on": False}
        if opening:
            self._stages_asked.clear()
            template, news = "opening", self._opening(stage, view, steps, opening)
        else:
            template, news = "update", self._update(view, steps[self._steps_told :])
        values = {
            **shared,
            "again": stage in self._stages_asked,
            "asked": sorted(self._stages_asked),
            **values,
        }
        request = render(stage, **values)
        self._steps_told, self._view_told = len(steps), view
        self._stages_asked.add(stage)
        without_view = {"view": VIEW_DROPPED, "changes": "", "recall": None}
        text, short = (render(template, **{**values, **news, **less}) for less in ({}, without_view))
        return Prompt(f"{text}\n\n{request}".strip(), f"{short}\n\n{request}".strip())

    def _opening(self, stage: str, view: str, steps: Sequence[Event], opening: Opening) -> dict[str, Any]:
        secrets = [self._templates.render("secret", name=name) for name in opening["secrets"]]
        dated = [name for name, value in opening.get("variables", {}).items() if date_in(value)]
        return {
            "examples": self._templates.examples_like(self._goal, view, self._place),
            "with_plans": stage != "direct",
            "notes": [*opening["notes"], *secrets],
            "variables": [
                f"{braced(name)} = {quote(value[:LONG_LINE])}" + "..." * (len(value) > LONG_LINE)
                for name, value in opening.get("variables", {}).items()
            ],
            "dates": [braced(f"{name}:{form}") for name in dated[:1] for form in ("DD/MM/YYYY", "D", "MMMM")],
            "plan": opening["plan"],
            "earlier": opening.get("earlier", []),
            "facts": opening.get("facts", []),
            "history": list(map(retold, steps[-STEPS_SUMMARISED:])),
            "view": view,
        }

    def _update(self, view: str, steps: Sequence[Event]) -> dict[str, Any]:
        def screen_after(number: int) -> str:
            """Each command starts on an empty screen, so the last does not show what the others printed."""
            screen, next_screen = (as_page(step.get("view", "")) for step in steps[number : number + 2])
            return screen if self._place == "terminal" and not next_screen.startswith(screen) else ""

        screens = [*map(screen_after, range(len(steps) - 1)), ""]
        return {
            "steps": list(map(retold, steps)),
            "results": [{**step, "screen": screen} for step, screen in zip(steps, screens, strict=False)],
            "view": view,
            "changed": view != self._view_told,
            "changes": changed_lines(self._view_told, view),
        }


def as_page(view: str) -> str:
    """No page or screen can close the tag that marks it as data."""
    return view.replace("</page>", "<\\/page>")


@lru_cache(maxsize=1)  # a message is first priced and then written
def changed_lines(before: str, after: str) -> str:
    """The changed lines, or "" where the whole view is about as short and so easier to read."""
    lines = list(difflib.unified_diff(_pieces(before), _pieces(after), n=1, lineterm=""))[3:]
    changes = "\n".join("..." if line.startswith("@@") else line for line in lines)
    return changes if len(changes) < 0.6 * len(after) else ""


def _pieces(view: str) -> list[str]:
    """Its lines. A long row of icons or swatches is split, so that one change does not repeat them all."""
    return [
        piece
        for line in view.split("\n")
        for piece in (re.split(r"(?<=/>) (?=<)", line) if len(line) > LONG_LINE else [line])
    ]
