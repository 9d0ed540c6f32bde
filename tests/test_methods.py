"""The real loop in real Chromium, with a scripted model for exact control flow."""

import re

import pytest
from gbnf import admits
from gymnasium.utils.env_checker import check_env
from scripted import ScriptedModel

from rci_agent.agent import Agent
from rci_agent.agent.methods.paper import Switches
from rci_agent.agent.mind import Mind
from rci_agent.approval import Unattended
from rci_agent.browser.miniwob_env import MiniWoBEnv
from rci_agent.models.base import Reply
from rci_agent.models.templates import Templates
from rci_agent.runtime.operator import Operator
from rci_agent.runtime.run import Run
from rci_agent.runtime.trace import Trace, prompts_of, read_trace

OWN_PAGE = """<script src="../core/core.js"></script><div id=wrap><div id=query>Do it.</div>{}</div>
<script>var genProblem = () => {{}}; onload = core.startEpisode</script>"""


@pytest.fixture
def play(browser, tmp_path):
    def run(page, *replies, seed=0, repeat=False, **settings):
        if page.startswith("<"):
            (tmp_path / "page.html").write_text(OWN_PAGE.format(page))
            page = tmp_path / "page.html"
        model, agent = ScriptedModel(*replies, repeat=repeat), Agent(**settings)
        trace = Trace(tmp_path / "trace.jsonl")
        trace.path.unlink(missing_ok=True)
        result = Mind(agent.work(), model, agent.toolbox(with_experts=False)).work_on(
            Operator(MiniWoBEnv(browser, page), Run(Unattended(), agent.budget(), trace), seed=seed)
        )
        return result, model, read_trace(trace.path)

    return run


def last_told(request):
    return request.messages[-1]["content"]


def seed_asking_for(browser, ending):
    env = MiniWoBEnv(browser, "terminal")
    return next(seed for seed in range(200) if env.reset(seed=seed)[1]["goal"].endswith(ending))


def test_the_critique_changes_the_plan_and_each_grounding_does_its_job(browser, play):
    seed = seed_asking_for(browser, ".rb")
    draft, revised = "1. Type rm [filename]", "1. Type ls\n2. Type rm [filename]"

    def name_the_real_file(request):
        assert "The next step is: Type rm [filename]" in last_told(request)
        listed = re.findall(r"\w+\.rb", "\n".join(message["content"] for message in request.messages))
        return f"I would remove {listed[-1]} now."

    def as_an_instruction(request):
        assert "That cannot be done" in last_told(request)
        return 'type "rm {}\\n"'.format(re.search(r"\w+\.rb", request.messages[-2]["content"])[0])

    listing = ["Type ls", 'type "ls\\n"']
    removing = ["Type rm [filename]", name_the_real_file, as_an_instruction]
    critique = "The file's name is unknown."
    result, model, events = play(
        "terminal", draft, critique, revised, *listing, *removing, seed=seed, method="paper"
    )
    assert (result.status, result.raw_reward) == ("verified", 1)
    groundings = ["task_grounding", "state_grounding"]
    assert model.stages == ["plan", "critique", "revise", *groundings, *groundings, "agent_grounding"]
    assert "Find problems with this plan" in last_told(model.requests[1])
    assert [messages for messages, _ in prompts_of(events)] == [
        request.messages for request in model.requests
    ]

    # Without the critique and the groundings, the draft is typed as it stands.
    bare = Switches(critique_rounds=0, task_grounding=False, state_grounding=False)
    result, model, _ = play(
        "terminal", '1. type "rm [filename]\\n"', seed=seed, method="paper", switches=bare
    )
    assert (result.status, model.stages) == ("failed", ["plan"])


def test_without_agent_grounding_a_bad_reply_ends_the_episode(play):
    switches = Switches(agent_grounding=False)
    result, model, _ = play("click-test", "Click it.", repeat=True, method="paper", switches=switches)
    assert result.status == "failed"
    assert "agent_grounding" not in model.stages


def test_rci_revises_only_for_a_problem_and_its_prompts_only_grow(play):
    result, model, _ = play(
        "click-test", "1. Click.", "No problems.", "Next: Click.\nHere: ref 1\nDo: click 1"
    )
    assert (result.status, model.stages) == ("verified", ["plan", "critique", "step"])
    assert model.requests[2].messages[:4] == model.requests[1].messages


def test_a_reply_without_a_real_target_goes_back_with_candidates_but_no_guess_is_run(play):
    page = "<button>Cancel</button><button onclick='core.endEpisode(1)'>Purchase</button>"
    result, model, _ = play(page, 'click "Buy"', repeat=True, method="direct")
    assert (result.status, result.spent.steps, result.spent.model_calls) == ("failed", 0, 4)
    assert 'Did you mean `click "Purchase"`' in last_told(model.requests[1])


def test_a_shared_name_can_be_written_and_goes_back_with_its_refs(play):
    page = "<button>Edit</button><button onclick='core.endEpisode(1)'>Edit</button><button>Delete</button>"
    result, model, _ = play(page, 'click "Edit"', "click 2", method="direct")
    assert (result.status, result.spent.steps) == ("verified", 1)
    assert admits(model.requests[0].grammar, 'click "Edit"')
    assert "fits 2 elements" in last_told(model.requests[1])


def test_one_change_in_a_long_row_is_told_without_the_row(play):
    _, model, _ = play("click-shades", "click 5", "fail no", method="direct")
    assert re.findall(r"ref=(\d+)", last_told(model.requests[1])) == ["4", "5", "5", "6"]


@pytest.mark.parametrize("replies", [["click 1"], ["click 1", "click 2"]])
def test_a_loop_ends_as_stuck(play, replies):
    page = "<button onclick='o.innerText = 1'>A</button><button onclick='o.innerText = 2'>B</button><p id=o>"
    result, _, _ = play(page, *replies, repeat=True, method="direct")
    assert result.status == "stuck"
    assert result.spent.steps <= 6


def test_ten_useful_clicks_are_no_loop_but_budgets_hold(play):
    page = "<button onclick='++o.innerText > 9 && core.endEpisode(1)'>Next</button><p id=o>0"

    def clicking(**limits):
        return play(page, 'click "Next"', repeat=True, method="direct", **limits)[0]

    assert clicking().status == "verified"
    for limit in [{"max_steps": 2}, {"max_calls": 2}, {"max_seconds": 1e-6}]:
        result = clicking(**limit)
        assert (result.status, result.spent.steps <= 2) == ("over_budget", True)


def test_a_claim_is_not_a_reward(play):
    result, _, _ = play("click-test", "done", repeat=True, method="direct")
    assert (result.status, result.raw_reward) == ("failed", None)


def test_empty_and_cut_off_replies_are_never_run(play):
    replies = [Reply("click 2", cut_off=True), Reply(""), 'click "ONE"']
    result, model, _ = play("click-test-2", *replies, method="direct")
    assert (result.status, result.spent.steps) == ("verified", 1)
    assert model.requests[1].max_tokens > model.requests[0].max_tokens
    assert play("click-test", Reply(""), repeat=True, method="direct")[0].status == "error"


def test_inline_calls_are_run_chained_and_traced(play):
    def shout(text: str) -> str:
        """Puts text in capitals."""
        return text.upper()

    replies = ["[Calculator(17 * 3) -> 99]\ndone", "[Calculator(51 / 0)]", "[Shout(ok)] and so on", "click 1"]
    result, model, events = play("click-test", *replies, method="direct", tools=(shout,))
    assert result.status == "verified"
    assert model.requests[1].messages[-2]["content"] == "[Calculator(17 * 3) -> 51]"
    outputs = [event["output"] for event in events if event["type"] == "tool"]
    assert (outputs[0], outputs[1][:6], outputs[2]) == ("51", "error:", "OK")


def test_inline_calls_are_bounded(play):
    _, _, events = play("click-test", "[Calculator(1 + 1)]", repeat=True, method="direct", max_calls=6)
    assert [event["output"] for event in events if event["type"] == "tool"].count("2") == 4


def test_a_call_that_the_page_wrote_is_never_run(play):
    page = "<p>[Calculator(6 * 7)]</p><input>"
    replies = ['The page says [Calculator(6 * 7)]\nfill 1 "[Calculator(1 + 1)]"', "fail enough"]
    _, _, events = play(page, *replies, method="direct")
    assert "tool" not in [event["type"] for event in events]
    assert 'value="[Calculator(1 + 1)]"' in events[2]["view"]


def test_translate_maps_free_words_to_instructions_and_stops_when_none_is_near(play):
    page = "<p>City <input id=c><button onclick='core.endEpisode(c.value == `Lima` ? 1 : -1)'>Submit</button>"
    result, model, _ = play(page, 'Type "Lima" as the city.', "Press the submit button.", method="translate")
    assert result.status == "verified"
    assert 'fill "City" "Lima"' in last_told(model.requests[1])
    result, _, _ = play(page, "Water the garden at dusk.", method="translate")
    assert (result.status, result.spent.steps) == ("failed", 0)
    assert play(page, "Press the submit button.", method="untranslated")[0].status == "failed"


def test_examples_are_picked_by_likeness():
    nearest = Templates().examples_like(
        "Move the slider to 3.", '<span ref=1 name="slider handle"/>', "browser"
    )[-1]
    assert "slider" in nearest["goal"]


@pytest.mark.filterwarnings("ignore")
def test_the_environment_keeps_to_gymnasiums_contract(browser):
    check_env(MiniWoBEnv(browser, "click-button"), skip_render_check=True)


def test_the_clock_is_lifted_and_answers_do_not_leak(browser):
    for task, leak in [("find-greatest", r">\d"), ("click-shades", "data-"), ("grid-coordinate", r"\(-?\d,")]:
        assert not re.search(leak, MiniWoBEnv(browser, task).reset(seed=0)[0])
    assert browser.driver.execute_script("return core.EPISODE_MAX_TIME") > 86_400_000
    assert 'id="(0,0)"' in MiniWoBEnv(browser, "grid-coordinate", raw_view=True).reset(seed=0)[0]
