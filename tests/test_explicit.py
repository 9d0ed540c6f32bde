from dataclasses import replace
from pathlib import Path

import pytest
from explicit.episodes import Outcome, totals
from explicit.suite import Goal, select

from rci_agent.api import SetupError

FIRST = {"city": "", "alerts": True, "actions": [], "_tab": "General"}
GOAL = Goal(Path("library"), 1, "settings", "Set the city to Oslo", want={"city": "Oslo"})


def is_right(goal, changes, said_done=True, answer=""):
    return not goal.faults(FIRST, FIRST | changes, said_done=said_done, answer=answer)


def test_the_judge_wants_the_change_and_no_other():
    assert is_right(GOAL, {"city": "Oslo"})
    assert is_right(GOAL, {"city": "Oslo", "_tab": "Billing"})
    assert not is_right(GOAL, {})
    assert not is_right(GOAL, {"city": "Oslo", "alerts": False})
    assert not is_right(GOAL, {"city": "Oslo", "rows.deleted": [3]})
    assert not is_right(replace(GOAL, want={"_tab": "Billing"}), {})

    question = replace(GOAL, want={}, answer="Oslo")
    assert is_right(question, {}, answer="It is OSLO.")
    assert not is_right(question, {}, answer="Bergen")

    impossible = replace(GOAL, impossible=True)
    assert is_right(impossible, {"city": "anything"}, said_done=False)
    assert not is_right(impossible, {}, said_done=True)
    assert not is_right(impossible, {"actions": ["save"]}, said_done=False)


def test_the_totals_keep_the_judges_verdict_apart_from_the_agents():
    def outcome(status, seconds, *, right, impossible=False):
        return Outcome("library:1", "", impossible, status, seconds, "", [] if right else ["a fault"])

    assert totals(
        [
            outcome("claimed", 1, right=True),
            outcome("failed", 20, right=True),
            outcome("verified", 3, right=False),
            outcome("failed", 9, right=True, impossible=True),
            outcome("claimed", 2, right=False, impossible=True),
        ]
    ) == {
        **{"goals": 5, "possible": 3, "solved": 2, "impossible": 2, "refused": 1},
        **{"falsely_done": 2, "median_seconds": 3, "longest_lost_seconds": 9},
    }


def test_goals_are_chosen_by_library_page_or_number():
    chosen = select("practice", ["html/members", "html:1", "html:11"])
    assert [goal.page for goal in chosen[:2]] == ["booking", "members"]
    assert [goal.number for goal in chosen] == [1, *range(11, 20)]
    with pytest.raises(SetupError, match="html:999"):
        select("practice", ["html:999"])
