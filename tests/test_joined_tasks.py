"""The joined MiniWoB++ pages. `python -m joined_tasks.proof` tries many more of them."""

import re

import pytest
from joined_tasks.pages import FORMS, Joining, page, plan, write
from joined_tasks.pool import RARE, TASKS
from joined_tasks.proof import TaughtPage

from rci_agent.bench.suites import suites, tasks_of

PLANS = [plan(1000, number) for number in range(420)]
THREE = ["click-option", "enter-text", "click-checkboxes"]  # each calls its button #subbtn


@pytest.fixture
def joined(browser, tmp_path):
    def start(tasks, frame="{0}.", seed=1000):
        path = tmp_path / "joined.html"
        joining = Joining(tasks, list(range(len(tasks))), {"in-order": frame})
        path.write_text(page(joining, "in-order"), encoding="utf-8")
        return TaughtPage(browser, path, seed)

    return start


def test_the_pool_is_from_rci54_and_not_from_the_test_set():
    assert set(TASKS) <= set(suites()["rci54"]) - set(suites()["miniwob-test"])


def test_pages_cover_the_pool_the_sizes_and_both_layouts():
    assert {task for each in PLANS for task in each.tasks} == set(TASKS)
    assert {len(each.tasks) for each in PLANS} == set(range(2, 9))
    assert 0.1 < sum(bool(set(RARE) & set(each.tasks)) for each in PLANS) / len(PLANS) < 0.23
    assert 0.15 < sum(each.places != sorted(each.places) for each in PLANS) / len(PLANS) < 0.35


def test_each_form_tells_every_task_once_and_only_one_form_in_order():
    for each in PLANS:
        forwards, backwards = ([int(at) for at in re.findall(r"\d", each.frames[form])] for form in FORMS)
        assert forwards == sorted(backwards) == list(range(len(each.tasks)))
        assert backwards != forwards


def test_both_forms_can_be_scored_in_one_run(tmp_path):
    paths = write(1000, 3, tmp_path)
    assert {path.parent.name for path in paths} == set(FORMS)
    assert len(tasks_of(paths)) == 6


def test_the_reward_comes_with_the_last_part_and_ended_parts_stay(joined):
    env = joined(THREE)
    rewards = []
    for number in range(3):
        env.solve(number)
        rewards.append(env.reward())
    assert rewards == [None, None, 1]
    assert env.observe().count(">Submit</button>") == 3


def test_a_part_done_out_of_turn_fails(joined):
    env = joined(THREE)
    env.solve(0)
    env.solve(2)
    assert env.reward() == -1


def test_a_part_done_wrongly_fails(joined):
    env = joined(THREE)
    env.solve(0)
    assert env.reward() is None
    env.step(f"click {re.findall(r'ref=([0-9]+)>Submit', env.observe())[1]}")
    assert env.reward() == -1


def test_the_goal_is_joined_and_the_page_gives_no_hint(joined):
    env = joined(["enter-text", "click-collapsible-2"], "before {1ing}, {0}.")
    assert re.fullmatch(
        r'Before expanding the sections below, to find and click on the link "\S+", '
        r'enter "\w+" into the text field and press Submit\.',
        env.goal,
    )
    assert not re.search("text field|sections below|frame|part[0-9]", env.first_view)


def test_a_widget_is_asked_for_only_if_no_other_part_has_its_kind(joined):
    goals = {joined(["click-widget", *THREE], seed=seed).goal for seed in range(1000, 1003)}
    assert goals == {'Click on a "textarea" widget.'}
