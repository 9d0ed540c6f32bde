"""How the token budget is split between tasks."""

import json
from pathlib import Path

from rci_agent.bench.suites import suites
from rci_agent.errors import SetupError

JOINED = "joined"  # our own pages
JOINED_SHARE = 0.06
OTHERS_SHARE = 0.05

# Relative numbers of tokens. Least goes to what a few episodes teach, and most to what needs reading,
# counting or knowledge. Tasks of one family share their lessons, so each gets less than it would alone.
SCORED = {
    2: "click-button-sequence click-collapsible click-dialog click-tab click-test click-test-2 enter-text "
    "focus-text focus-text-2",
    4: "choose-list click-checkboxes-transfer click-color click-dialog-2 click-link click-option "
    "click-scroll-list enter-date enter-password enter-text-dynamic login-user multi-orderings use-spinner",
    8: "click-button click-checkboxes email-inbox-forward-nl enter-time identify-shape navigate-tree "
    "simple-arithmetic",
    14: "click-checkboxes-large click-menu click-widget email-inbox-forward-nl-turk login-user-popup "
    "multi-layouts simple-algebra terminal text-transform",
    22: "click-collapsible-2 click-tab-2 click-tab-2-hard email-inbox grid-coordinate guess-number "
    "search-engine social-media use-autocomplete",
    30: "click-shades click-shape count-shape email-inbox-nl-turk tic-tac-toe",
    40: "click-checkboxes-soft social-media-all social-media-some",
}
OTHERS = {
    1: "click-pie-nodelay click-test-transfer highlight-text scroll-text-2 unicode-test",
    2: "choose-date-easy click-menu-2 copy-paste copy-paste-2 enter-text-2 find-word read-table-2 "
    "scroll-text use-slider",
    3: "read-table",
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
