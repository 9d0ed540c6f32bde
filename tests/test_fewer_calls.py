"""Several instructions in a reply, critiques that go straight on, and long runs, on real pages and shells."""

import io
import re
import threading
import time
from pathlib import Path

import pytest
from PIL import Image
from scripted import ScriptedModel

from rci_agent.api import Agent, Review, Unattended, browse, open_browser, shell
from rci_agent.errors import ContextOverflow
from rci_agent.models.adapters import templates_to_train
from rci_agent.models.base import Reply, Usage
from rci_agent.runtime.trace import prompts_of, read_trace
from rci_agent.tuning.rewording import reworded

pytestmark = pytest.mark.usefixtures("lent_browser")

FORM = """<label>City <input id=c></label><button onclick="o.innerText = c.value ? 'Saved ' + c.value : 'No city'">
Save</button><button>Idle</button><button disabled>Off</button><a href=other.html>Other</a><p id=o></p>"""
SAVE = 'Do: fill "City" "Oslo"\nDo: click "Save"'


class Person:
    def __init__(self, *, plan=None, answer=None):
        self.plan, self.asked, self.heard = plan, [], []
        if answer:
            self.answer = lambda question: self.heard.append(question) or answer

    def allow(self, question):
        self.asked.append(question)
        return True

    def review(self, plan):
        self.asked.append(plan)
        return Review(self.plan or plan)


def told(model, index=-1):
    return model.requests[index].messages[-1]["content"]


def steps_of(result):
    return [e["instruction"] for e in read_trace(trace_of(result)) if e["type"] == "step"]


def trace_of(result):
    return Path(result.run_dir, "trace.jsonl")


@pytest.fixture
def on_page(tmp_path):
    def run(page, *replies, repeat=False, method="rci", approver=None, goal="Save Oslo.", **options):
        (tmp_path / "page.html").write_text(page)
        (tmp_path / "other.html").write_text(
            "<input><button onclick='this.innerText = `Wiped`'>Wipe</button>"
        )
        model = ScriptedModel(*replies, repeat=repeat)
        agent, approver = Agent(model, method=method), approver or Unattended(yes=True)
        return browse(str(tmp_path / "page.html"), goal, agent=agent, approver=approver, **options), model

    return run


@pytest.fixture
def in_shell(tmp_path):
    def run(*replies, repeat=False, method="direct", approver=None, **options):
        (folder := tmp_path / "folder").mkdir(exist_ok=True)
        (folder / "a.jpeg").write_text("one\ttab\n")
        model = ScriptedModel(*replies, repeat=repeat)
        agent, approver = Agent(model, method=method), approver or Unattended(yes=True)
        return shell("Tidy up.", folder, agent=agent, approver=approver, **options), model, folder

    return run


def test_a_sound_plan_takes_two_calls_and_each_step_is_approved_by_itself(on_page):
    person = Person()
    reply = f"No problems.\nNext: save\nHere: the form\n{SAVE}\nDo: done"
    result, model = on_page(FORM, "1. Save.", reply, expect="Saved Oslo", approver=person)
    assert (result.status, model.stages, result.spent.steps) == ("verified", ["plan", "critique"], 2)
    assert (person.asked[0], len(person.asked)) == ("1. Save.", 3)

    # A small model learns the same episode one job at a time.
    calls = list(prompts_of(reworded(read_trace(trace_of(result)), templates_to_train(None))))
    assert [call["reply"] for _, call in calls] == [
        "1. Save.",
        "No problems.",
        *(f"Next: save\nHere: the form\n{line}" for line in [*SAVE.split("\n"), "Do: done"]),
    ]
    assert [len(messages) for messages, _ in calls] == [2, 4, 6, 8, 10]
    assert "Saved Oslo" in calls[-1][0][-1]["content"]


def test_a_problem_goes_on_to_its_revision_and_the_person_sees_that_before_anything_runs(on_page):
    critique = 'Problem: no city.\nPlan:\n1. Fill.\n2. Save.\nDo: click "Save"'
    person = Person(plan="1. Do nothing.")
    result, model = on_page(FORM, "1. Save.", critique, "Do: done", approver=person)
    assert (person.asked, model.stages) == (["1. Fill.\n2. Save."], ["plan", "critique", "step"])
    assert steps_of(result) == ["done"]
    assert '`click "Save"` was not run: the person has changed the plan' in told(model)


def test_a_failed_step_stops_the_rest_and_its_critique_rides_with_the_next_step(on_page):
    replies = ["1. Save.", 'No problems.\nDo: click "Off"\nDo: click "Save"\nDo: click "Idle"']
    result, model = on_page(FORM, *replies, f"Problem: it is off.\n{SAVE}\nDo: done", expect="Saved")
    assert (result.status, model.stages) == ("verified", ["plan", "critique", "critique"])
    assert '`click "Save"` was not run, nor the 1 after it' in told(model)
    assert "failed. Find problems with this plan" in told(model)


def test_one_idle_click_is_no_surprise_but_two_are(on_page):
    replies = ["1. Save.", 'No problems.\nDo: click "Idle"', 'Do: click "Idle"', "Do: fail no"]
    assert on_page(FORM, *replies)[1].stages == ["plan", "critique", "step", "critique"]


def test_one_non_zero_exit_is_no_surprise_but_two_are(in_shell):
    replies = ["1. Look.", "No problems.\nDo: run grep x a.jpeg", "Do: run false", "Do: fail no"]
    assert in_shell(*replies, method="rci")[1].stages == ["plan", "critique", "step", "critique"]


def test_a_ref_is_not_used_on_another_document_but_a_name_is(on_page):
    result, model = on_page(FORM, 'Do: click "Other"\nDo: click 2', "done", method="direct")
    assert (steps_of(result), "`click 2` was not run" in told(model)) == (['click "Other"', "done"], True)
    _, model = on_page(FORM, 'Do: click "Other"\nDo: click "Wipe"', "done", method="direct")
    assert "Wiped" in told(model)


def test_success_is_not_claimed_before_the_result_is_seen(on_page):
    result, model = on_page(FORM, 'Do: click "Save"\nDo: done', "fail it wants a city", method="direct")
    assert (result.status, "No city" in told(model)) == ("failed", True)
    result, model = on_page(
        FORM, f'{SAVE}\nDo: done "Bergen"', 'done "Oslo"', method="direct", expect="Saved"
    )
    assert result.answer == "Oslo"


def test_a_loop_of_raw_lines_runs_and_a_silent_chore_ends_in_the_same_reply(in_shell):
    loop = 'run for f in *.jpeg; do\n  mv "$f" "${f%.jpeg}.jpg"\ndone'
    result, model, folder = in_shell("1. Rename.", f"No problems.\nDo: {loop}\nDo: done", method="rci")
    assert (result.status, len(model.requests)) == ("claimed", 2)
    assert [file.name for file in folder.iterdir()] == ["a.jpg"]


def test_the_output_of_each_command_is_shown_before_the_run_can_end(in_shell):
    result, model, _ = in_shell("Do: run echo $((40 + 2))\nDo: run echo $((50 + 3))\nDo: done", "done")
    assert re.search(r"\n42\n.*\n53\n", told(model), re.S)
    assert ("`done` was not run" in told(model), result.status) == (True, "claimed")


@pytest.mark.parametrize("reply", ['type "x"', 'Do: click "Log"\nDo: hover "Log"'])
def test_a_loop_whose_view_keeps_growing_is_stuck(on_page, reply):
    page = """<input autofocus><button onclick="o.append('tried at ' + new Date().toTimeString().slice(0, 8) + ' ')">
    Log</button><p id=o>"""
    result, model = on_page(page, reply, repeat=True, method="direct")
    assert (result.status, len(model.requests) < 11) == ("stuck", True)


def test_a_point_is_not_clicked_once_the_rows_under_it_have_moved(on_page):
    page = "<button style='display: block; height: 40px' onclick='this.remove()'>{}</button>"
    replies = ["Do: click at 20,20\nDo: click at 20,60", "done"]
    _, model = on_page("".join(map(page.format, ["Ann", "Bob", "Cy"])), *replies, method="direct")
    assert ("Cy" in told(model), "`click at 20,60` was not run" in told(model)) == (True, True)


def test_a_list_that_grows_by_new_rows_or_a_counted_repeat_is_no_loop(on_page):
    page = """<button onclick="o.append('item ' + ++n + ' ')">More</button><button onclick="o.append('*')">Star
    </button><p id=o></p><script>n = 0</script>"""
    replies = [*['click "More"'] * 10, 'Do: click "Star"\n' * 10, "Do: press shift\n" * 4, "done"]
    assert on_page(page, *replies, method="direct")[0].status == "claimed"


PAGES = """<button onclick="show(++n)">Next</button><div id=o></div><script>n = 1; show = (n) => o.innerHTML =
Array.from({length: 120}, (_, i) => `<p>page${n} has row ${i * n} of many</p>`).join(''); show(n)</script>"""


def test_old_pages_are_dropped_and_the_goal_plan_and_notes_are_in_every_late_message(on_page):
    turning = ['Do: note "the code is 77"\nDo: click "Next"', *['Do: click "Next"'] * 7]
    replies = ["1. Turn every page.", "No problems.", *turning, ContextOverflow("full"), "done"]
    result, model = on_page(PAGES, *replies)
    sizes = [sum(len(m["content"]) for m in request.messages) for request in model.requests]
    assert max(sizes) < sizes[0] + 3 * 4_000
    for index in range(3, len(replies)):
        assert all(part in told(model, index) for part in ["Save Oslo.", "Turn every page", "the code is 77"])
    assert "page9 has row 9 " in told(model)
    recorded = [messages for messages, _ in prompts_of(read_trace(trace_of(result)))]
    assert recorded == [request.messages for request in model.requests[:-2] + model.requests[-1:]]
    assert "note" not in trace_of(result).with_name("script.txt").read_text()


def test_the_critique_sees_what_has_loaded_while_the_plan_was_written(site):
    planned = threading.Event()
    site["/"] = (
        "<h1>Shop</h1><script>setInterval(async () => o.innerText = await (await fetch('/n')).text(), 200)</script><p id=o>"
    )
    site["/n"] = lambda request: request.reply("Now open" if planned.is_set() else "Closed")

    def plan(request):
        planned.set()
        hits = len(site.hits)
        while len(site.hits) < hits + 3:
            time.sleep(0.05)
        return "1. Look."

    model = ScriptedModel(plan, "No problems.\nDo: done")
    browse(site.url, "Look.", agent=Agent(model), approver=Unattended())
    assert ("Now open" in told(model, 0), "Now open" in told(model, 1)) == (False, True)


def test_a_small_page_is_never_dropped_so_the_cache_holds(on_page):
    cached = [Reply(f'fill "City" "Town {n}"', Usage(900, 10, 800)) for n in range(6)]
    _, model = on_page(FORM, *cached, "done", method="direct")
    for before, after in zip(model.requests, model.requests[1:], strict=False):
        assert after.messages[: len(before.messages)] == before.messages


def test_tools_are_offered_only_where_they_may_help(on_page):
    def system(goal):
        return on_page(FORM, "done", method="direct", goal=goal)[1].requests[0].messages[0]["content"]

    assert "tool" not in system("Save Oslo on 2031-02-03.")
    assert re.findall(r"\[(\w+)\(", system("Enter 17 * 3.")) == ["Calculator"]


def test_a_screenshot_goes_with_the_next_prompt_and_not_into_the_trace(on_page):
    result, model = on_page(FORM, 'Do: screenshot\nDo: click "Save"', "done", method="direct")
    assert Image.open(io.BytesIO(model.requests[1].messages[-1]["picture"])).format == "PNG"
    assert (steps_of(result), result.spent.steps) == (["screenshot", "done"], 0)
    assert trace_of(result).stat().st_size < 20_000


def test_ask_needs_a_person_and_the_answer_is_kept(on_page):
    _, model = on_page(FORM, 'ask "Which city?"', "fail unclear", method="direct")
    assert "FAILED: there is nobody to ask" in told(model)
    assert "ask TEXT" not in model.everything_sent

    person, replies = Person(answer="Bergen"), ['ask "Which city?"', ContextOverflow("full"), "done"]
    _, model = on_page(FORM, *replies, method="direct", approver=person)
    assert (person.heard, person.asked) == (["Which city?"], [])
    assert 'Your notes:\nask "Which city?" -> the person says: "Bergen"' in told(model)


def test_a_later_goal_remembers_the_earlier_ones(tmp_path):
    (tmp_path / "page.html").write_text(FORM)
    model = ScriptedModel(f'Do: note "it was Bergen"\n{SAVE}', 'done "It is Oslo now"', "done")
    with open_browser(str(tmp_path / "page.html"), approver=Unattended(yes=True)) as browser:
        for goal in ("Set my city to Oslo.", "Change it back."):
            browser.pursue(goal, agent=Agent(model, method="direct"))
    assert all(part in told(model) for part in ["Set my city to Oslo.", "It is Oslo now", "it was Bergen"])
