"""How the token budget is split between tasks."""

import json
from pathlib import Path

from rci_agent.bench.suites import suites
from rci_agent.errors import SetupError

JOINED = "joined"  # our own pages
JOINED_SHARE = 0.06
OTHERS_SHARE = 0.12

# Relative numbers of tokens. Least goes to what a few episodes teach, and most to what needs reading,
# counting or knowledge. Tasks of one family share their lessons, so each gets less than it would alone.
SCORED = {
    2: "click-button-sequence click-collapsible click-dialog click-tab click-test click-test-2 focus-text "
    "focus-text-2",
    5: "choose-list click-checkboxes-transfer click-color click-dialog-2 click-link click-option "
    "click-scroll-list enter-date enter-password enter-text enter-text-dynamic login-user use-spinner",
    9: "click-button click-checkboxes email-inbox-forward-nl guess-number identify-shape login-user-popup "
    "multi-orderings navigate-tree simple-arithmetic terminal",
    15: "click-menu click-tab-2 click-widget email-inbox-forward-nl-turk enter-time multi-layouts "
    "simple-algebra text-transform use-autocomplete",
    22: "click-checkboxes-large click-checkboxes-soft click-collapsible-2 click-tab-2-hard email-inbox "
    "grid-coordinate search-engine social-media",
    34: "click-shades click-shape count-shape email-inbox-nl-turk tic-tac-toe",
    50: "social-media-all social-media-some",
}
# Left out: near copies of these, tasks whose teachers are unreliable, and the airlines' slow, long pages.
OTHERS = {
    1: "choose-date-easy click-pie-nodelay click-tab-2-easy click-tab-2-medium click-test-transfer drag-box "
    "highlight-text resize-textarea scroll-text-2 unicode-test",
    2: "bisect-angle circle-center click-menu-2 copy-paste copy-paste-2 drag-circle drag-items enter-text-2 "
    "find-midpoint highlight-text-2 read-table right-angle scroll-text use-colorwheel use-colorwheel-2 "
    "use-slider",
    4: "drag-items-grid drag-shapes drag-sort-numbers find-word read-table-2 text-editor use-slider-2 "
    "visual-addition",
    10: "book-flight-nodelay choose-date-nodelay",
}
KEPT_WHEN_SOLVED = 0.7  # of its share, so that a task is not forgotten
FAILING_SHARE = 0.025  # what a task that always fails gains


def token_shares(summary: Path | None = None) -> dict[str, float]:
    """Each task's fraction of the budget. A bench summary shifts it to the tasks that fail there."""
    scored, others = _split(SCORED), _split(OTHERS)
    if summary:
        rates = _success_rates(summary)
        scored, others = _shifted(scored, rates), _shifted(others, rates)
    shares = _scaled(scored, 1 - JOINED_SHARE - OTHERS_SHARE) | _scaled(others, OTHERS_SHARE)
    return {JOINED: JOINED_SHARE} | shares


def is_drilled(task: str) -> bool:
    """The others have too few tokens to spare any."""
    return task not in _split(OTHERS)


def refuse_held_out(task: str) -> None:
    if task in suites()["miniwob-test"]:
        raise SetupError(f"{task} is in miniwob-test, which is kept out of training")


def _split(table: dict[int, str]) -> dict[str, float]:
    return _scaled({task: weight for weight, tasks in table.items() for task in tasks.split()}, 1)


def _scaled(weights: dict[str, float], total: float) -> dict[str, float]:
    return {task: total * weight / sum(weights.values()) for task, weight in weights.items()}


def _shifted(shares: dict[str, float], rates: dict[str, float]) -> dict[str, float]:
    return {
        task: share * KEPT_WHEN_SOLVED + (1 - rates[task]) * (share + FAILING_SHARE)
        if task in rates
        else share
        for task, share in shares.items()
    }


def _success_rates(summary: Path) -> dict[str, float]:
    try:
        tasks = json.loads(summary.read_text(encoding="utf-8-sig"))["tasks"]
        rates = {task: score["success_rate"] for task, score in tasks.items()}
        return {task: float(rate) for task, rate in rates.items() if rate is not None}
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise SetupError(f"cannot read {summary} as the summary.json of a bench run: {error}") from error
