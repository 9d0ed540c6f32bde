"""The shipped model on real pages. This fails if a change to the prompts or the view has broken the adapter."""

from joined_tasks.pages import Joining, page

from rci_agent.api import Agent, bench
from rci_agent.models.adapters import SHIPPED
from rci_agent.runtime.trace import read_trace

DEVELOPMENT_SEED = 1000


def test_it_plans_critiques_and_solves_two_tasks_and_a_sum(tmp_path):
    tasks = ["click-checkboxes", "login-user", "simple-arithmetic"]
    summary = bench(tasks, Agent(adapter="shipped"), seed=DEVELOPMENT_SEED, episodes=1, out=tmp_path / "run")
    assert (summary.episodes, summary.errors, summary.success_rate) == (3, 0, 1)
    events = read_trace(tmp_path / "run" / "traces" / "simple-arithmetic" / f"{DEVELOPMENT_SEED}.jsonl")
    assert [event["stage"] for event in events if event["type"] == "call"][:2] == ["plan", "critique"]
    assert "tool" in [event["type"] for event in events]


def test_the_reasoner_does_the_sum_within_a_long_goal_and_nothing_else(tmp_path):
    tasks = ["click-option", "simple-algebra", "enter-text"]
    joining = Joining(tasks, [0, 1, 2], {"in-order": "{0}. Then {1}. Then {2}."})
    (path := tmp_path / "joined.html").write_text(page(joining, "in-order"), encoding="utf-8")
    summary = bench([path], Agent(), seed=DEVELOPMENT_SEED, episodes=1, out=tmp_path / "run")
    events = read_trace(tmp_path / "run" / "traces" / "joined" / f"{DEVELOPMENT_SEED}.jsonl")
    asked = [str(event["added"]) for event in events if event["type"] == "call" and not event.get("stepwise")]
    assert summary.success_rate == 1
    assert "x =" in asked[0] and not any("radio" in question for question in asked)


def test_it_is_small():
    assert sum(file.stat().st_size for file in SHIPPED.rglob("*") if file.is_file()) <= 15_000_000
