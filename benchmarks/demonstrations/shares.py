"""How the token budget is split between tasks."""

import json
from pathlib import Path

from rci_agent.bench.suites import suites
from rci_agent.errors import SetupError

JOINED = "joined"  # our own pages
JOINED_SHARE = 0.08
OTHERS_SHARE = 0.08

# Relative numbers of tokens. Least goes to what a few episodes teach, and most to what needs reading,
# counting or knowledge. Tasks of one family share their lessons, so each gets less than it would alone.
SCORED = {
    3: "click-test focus-text",
    5: "click-button-sequence click-dialog click-test-2",
    7: "click-collapsible click-tab enter-text focus-text-2",
    9: "click-dialog-2 enter-password enter-text-dynamic login-user",
    13: "choose-list click-button click-checkboxes-transfer click-option",
    16: "click-color click-link enter-date identify-shape simple-arithmetic use-spinner",
    21: "click-checkboxes click-scroll-list click-widget email-inbox-forward-nl login-user-popup "
    "multi-orderings text-transform",
    30: "click-collapsible-2 click-menu click-tab-2 email-inbox-forward-nl-turk enter-time navigate-tree "
    "use-autocomplete",
    36: "click-checkboxes-large click-tab-2-hard multi-layouts simple-algebra terminal tic-tac-toe",
    43: "click-shades email-inbox grid-coordinate guess-number social-media-all social-media-some",
    54: "click-checkboxes-soft click-shape count-shape email-inbox-nl-turk search-engine social-media",
}
OTHERS = {
    1: "click-pie-nodelay click-test-transfer highlight-text scroll-text-2 unicode-test",
    2: "choose-date-easy click-menu-2 copy-paste copy-paste-2 enter-text-2 find-word read-table-2 "
    "scroll-text use-slider",
    3: "read-table",
}
KEPT_WHEN_SOLVED = 0.3  # of its share, so that a task is not forgotten
FAILING_SHARE = 0.04  # what a task that always fails gains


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
