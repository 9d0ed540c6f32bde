"""`open_browser`: steps and goals in one browser, judged by what the server received."""

import io
import json
import threading
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scripted import ScriptedModel
from test_browse import FORM, Person
from test_terminal_kit import eventually

from rci_agent.agent.job import Job
from rci_agent.agent.mind import Mind
from rci_agent.api import (
    ActionError,
    Agent,
    Fault,
    SetupError,
    Unattended,
    browse,
    open_browser,
    write_report,
)
from rci_agent.browser.page.locating import Locator
from rci_agent.runtime.trace import read_trace

pytestmark = pytest.mark.usefixtures("lent_browser")

YES = Unattended(yes=True)
SECRET = "Zq7-canary-Xw"


def direct(*replies, **settings):
    return Agent(ScriptedModel(*replies), method="direct", **settings)


def test_own_steps_and_several_goals_share_one_page_and_one_script(site, tmp_path):
    site["/"] = FORM
    site["/saved"] = lambda request: request.reply(f"<p>Saved {site.posts[-1]['city']}</p>{FORM}")
    with open_browser(site.url, approver=YES, out=tmp_path / "run", variables={"SIZE": "L"}) as browser:
        assert "City <input ref=1>" in browser.view()
        step = browser.act('fill "City" "Lima"')
        assert (bool(step), step.changed, 'value="Lima"' in step.view) == (True, True, True)
        first = browser.pursue(
            "Save it.", agent=direct('click "Save"', "done", max_steps=1), expect="Saved Lima"
        )
        assert browser.act('select "Size" "{{SIZE}}"').ok
        second = browser.pursue(
            "Oslo.", agent=direct('fill 1 "Oslo"', "click 3", 'done "ok"'), expect="Saved Oslo"
        )
    sent = [{"city": "Lima", "size": "S"}, {"city": "Oslo", "size": "L"}]
    assert (first.status, second.status, site.posts) == ("verified", "verified", sent)
    assert (first.spent.steps, second.spent.steps, first.answer, second.answer) == (1, 2, "", "ok")
    assert [hit.path for hit in site.hits].count("/") == 1
    assert json.loads((tmp_path / "run" / "result.json").read_text())["goal"] == "Oslo."
    kinds = [event["type"] for event in read_trace(tmp_path / "run" / "trace.jsonl")]
    assert [kind for kind in kinds if kind in ("start", "end")] == ["start", "end"] * 4
    report = write_report(tmp_path / "run").path.read_text()
    assert "Save it." in report and "Oslo." in report

    script = tmp_path / "run" / "script.txt"
    assert browse(site.url, agent=Agent(), approver=YES, script=script, variables={"SIZE": "S"}).solved
    assert site.posts[2:] == [sent[0], sent[1] | {"size": "S"}]


def test_what_an_earlier_goal_left_on_the_page_verifies_no_later_one(site):
    site["/"] = FORM
    with open_browser(site.url, approver=YES, expect="Thanks") as browser:
        assert browser.pursue("Save.", agent=direct('click "Save"', "done")).status == "verified"
        assert browser.pursue("Save again.", agent=direct("done")).status == "claimed"
        assert browser.pursue("More.", agent=direct("done", "fail no"), expect="More").status == "failed"


def test_a_bad_step_is_not_ok_and_the_work_goes_on(site, other_site):
    site["/"] = FORM + f"<a href={other_site.url}>Out</a><input type=file aria-label=File>"
    steps = {
        "clik 1": "not an instruction",
        "": "not an instruction",
        'click "Save"\nclick "Save"': "expected",
        "run ls": "not an instruction",
        "click 99": "no ref 99",
        r'fill "City" "Lima\n"': "holds one line",
        "press nokey": "not a key",
        'click "Out"': "not an allowed site",
        f"goto {other_site.url}": "not an allowed site",
        "goto file:///etc/passwd": "only http",
        'upload "File" "/etc/passwd"': "not a file that the user offered",
        'fail "no use"': "no use",
    }
    with open_browser(site.url, approver=YES) as browser:
        for line, why in steps.items():
            step = browser.act(line)
            assert (step.ok, bool(step), why in step.report, "City" in step.view) == (
                False,
                False,
                True,
                True,
            ), step
        assert all(browser.act('fill "City" "Lima"') for _ in range(5))  # a program's repeats are no loop
        assert browser.act('click "Save"').ok
    assert (len(site.posts), other_site.hits, browser.result.status) == (1, [], "claimed")


RISKY = """<form method=post><input name=q aria-label=Text><button>Go</button>
    <select aria-label=Sort onchange="form.submit()"><option>A<option>B</select>
    <select aria-label=Warn onchange="setTimeout(() => (alert('Sure'), form.submit()))"><option>A<option>B</select>
    <select aria-label=Ask onchange="setTimeout(() => (confirm('Keep?'), form.submit()))"><option>A<option>B</select>
    <div onclick="document.forms[0].submit()">Div</div></form>"""
WAYS_TO_SEND = [
    ['click "Go"'],
    ['CLICK "Go" at 3,3'],
    ['doubleclick "Go"'],
    ["clickxpath //button"],
    ["clickoption //button"],
    ['drag "Go" by 1,0'],
    ['draw "Go" 3,3 4,4'],
    ['click "Div"'],
    ['click "Text"', "press enter"],
    ['click "Text"', r'type "x\n"'],
    ['click "Text"', "press tab", "press space"],
    ['click "Text"', "press tab", 'type " "'],
    ['select "Sort" "B"'],
    ['fill "Sort" "B"'],
    ['select "Warn" "B"', "dialog accept"],
    ['select "Ask" "B"', "dialog dismiss"],
]


def by_act(browser, lines):
    return all(browser.act(line).ok for line in lines)


def by_goal(browser, lines):
    return browser.pursue("Send it.", agent=direct(*lines, "done")).solved


@pytest.mark.parametrize("drive", [by_act, by_goal])
def test_there_is_no_way_round_the_approver(site, drive):
    """Each way really sends the form once it is allowed, so a refusal is what stopped it."""
    site["/"] = RISKY
    person = Person(False)
    with open_browser(site.url, approver=person) as browser:
        for lines in WAYS_TO_SEND:
            for person.answer in (False, True):
                person.questions, site.hits = [], []
                assert browser.act("goto /").ok
                assert drive(browser, lines) == person.answer, lines
                assert bool(site.posts) == person.answer, lines
                assert [question.kind for question in person.questions] == ["risk"], lines


def test_a_script_s_leave_ends_with_the_script(site, tmp_path):
    site["/"] = RISKY
    (tmp_path / "script.txt").write_text('fill "Text" "x"\nclick 99\n')
    with open_browser(site.url, approver=Unattended()) as browser:
        taken_over = browser.pursue(
            "Send.", script=tmp_path / "script.txt", agent=direct('select "Sort" "B"')
        )
        assert (taken_over.status, browser.act('click "Go"').ok, site.posts) == ("declined", False, [])


def test_what_a_program_or_a_method_holds_has_no_other_door(site):
    def public(thing):
        return {name for name in dir(thing) if not name.startswith("_")}

    held = []
    with open_browser(site.url, approver=Unattended()) as browser:
        looking = {"view", "screenshot", "downloads", "result", "run_dir", "last_output"}
        for_rows = {
            "last_event",
            "can_take",
            "hurry",
            "writes",
            "acts_unseen",
            "totals",
            "start_over",
            "work_on_row",
        }
        assert public(browser) == looking | for_rows | {
            "act",
            "pursue",
            "close",
            "start",
            "work_on",
            "jobs_from",
        }
        browser.work_on(Job("Look."), Mind(held.append, ScriptedModel()))
    talking = {"goal", "repetition", "ask", "adopt", "review", "set_aside", "nearest", "record", "view"}
    assert public(held[0]) == talking | {"follow", "act"}
    with pytest.raises(TypeError, match="approver"):
        open_browser(site.url)

    class Async(Person):
        async def allow(self, question):
            return False

    for approver in (None, Async(False)):
        with pytest.raises(SetupError, match="approver"):
            open_browser(site.url, approver=approver)


def test_what_changes_while_the_person_thinks_is_not_clicked(site):
    changed = threading.Event()
    site["/"] = """<button id=b onclick="fetch('/' + this.innerText, {method: 'POST'})">Keep</button>
        <script>fetch("/when").then(() => (b.innerText = "Delete", fetch("/changed")))</script>"""
    asked = threading.Event()
    site["/when"] = lambda request: (asked.wait(60), request.reply(""))
    site["/changed"] = lambda request: (changed.set(), request.reply(""))

    class Slow(Person):
        def allow(self, question):
            asked.set()
            changed.wait(60)
            time.sleep(0.1)
            return True

    with open_browser(site.url, approver=Slow(True)) as browser:
        step = browser.act("click 1")
    assert (step.ok, site.posts) == (False, [])
    assert 'is now "Delete"' in step.report


def test_a_name_means_what_the_page_shows_now_after_the_program_was_away(site):
    swap, swapped = threading.Event(), threading.Event()
    site[
        "/"
    ] = """<button id=a onclick="fetch('/a')">Ann</button> <button id=b onclick="fetch('/b')">Bo</button>
        <script>fetch("/when").then(() => ([a.innerText, b.innerText] = ["Bo", "Ann"], fetch("/swapped")))</script>"""
    site["/when"] = lambda request: (swap.wait(60), request.reply(""))
    site["/swapped"] = lambda request: (swapped.set(), request.reply(""))
    with open_browser(site.url, approver=YES) as browser:
        assert browser.act('hover "Ann"').ok
        swap.set()
        swapped.wait(60)
        time.sleep(0.1)
        assert browser.act('click "Ann"').ok
    assert site.hits[-1].path == "/b"


def test_a_target_is_found_once_for_grounding_approval_and_the_click(site, monkeypatch):
    site["/"] = FORM
    looked_for, find = [], Locator.find
    monkeypatch.setattr(
        Locator, "find", lambda self, target, suits: looked_for.append(target) or find(self, target, suits)
    )
    assert browse(site.url, "Save.", agent=direct('click "Save"', "done"), approver=YES).solved
    assert (len(looked_for), len(site.posts)) == (1, 1)


def test_a_secret_is_typed_at_home_only_and_never_comes_back(site, other_site, tmp_path):
    site["/"] = other_site["/"] = FORM
    site["/saved"] = lambda request: request.reply(f"<p>Hello {site.posts[-1]['city']}")
    person, heard = Person(True), []
    options = {
        "secrets": {"PW": SECRET},
        "allow": other_site.url,
        "out": tmp_path / "run",
        "listener": heard.append,
    }
    with open_browser(site.url, approver=person, **options) as browser:
        lines = ['fill "City" "{{PW}}"', 'click "Save"', f"typo {SECRET}", f"goto {other_site.url}"]
        lines += ['fill "City" "{{PW}}"', f'fill "City" "{SECRET}"', 'click "Save"']
        steps = [browser.act(line) for line in lines]
    assert [step.ok for step in steps] == [True, True, False, True, False, False, True]
    assert (site.posts[0]["city"], other_site.posts) == (SECRET, [{"size": "S"}])
    assert "Hello {{PW}}" in steps[1].view
    kept = [file.read_text() for file in (tmp_path / "run").iterdir()]
    assert SECRET not in repr([[vars(step) for step in steps], person.questions, heard, kept])


def reds_in(png):
    red, green, blue = (
        np.asarray(band, np.int16) for band in Image.open(io.BytesIO(png)).convert("RGB").split()
    )
    return np.count_nonzero((red > green + 60) & (red > blue + 60))


def test_a_screenshot_covers_a_secret_wherever_it_shows_and_nothing_else(site, other_site):
    """All that holds the secret is red, so one red pixel is a leak."""
    other_site["/frame"] = f"<p style='margin:40px;color:red'>{SECRET}"
    places = [
        f"<p>Key: {SECRET}",
        f"<b>{SECRET[:4]}</b><i>{SECRET[4:]}</i>",
        f"<p style='width:20px;white-space:nowrap;text-transform:uppercase'>{SECRET}",
        f"<input value={SECRET}> <input placeholder={SECRET}> <textarea>{SECRET}</textarea>",
        "".join(f"<input size=1 value={letter}>" for letter in SECRET),
        f"<select><option>{SECRET}</select> <input type=button value={SECRET}> <img alt={SECRET} src=/none>",
        f"<style>p::after {{content: attr(title)}}</style><p title={SECRET}>",
        f"<svg><text y=20 fill=red>{SECRET}</text></svg>",
        f"<div id=h></div><script>h.attachShadow({{mode: 'closed'}}).innerHTML = '{SECRET}'</script>",
        f"<iframe src={other_site.url}frame style='margin:60px;border:9px solid grey'></iframe>",
        f"<p style='height:3000px'></p><p id=far>{SECRET}</p><script>far.scrollIntoView()</script>",
    ]
    style = "<style>*, ::placeholder {color: red; font-size: 20px}</style>"
    for number, html in enumerate(places):
        site[f"/{number}"] = style + html
    site["/"] = style + "<p>Nothing to hide"
    with (
        open_browser(site.url, approver=YES) as plain,
        open_browser(site.url, approver=YES, secrets={"PW": SECRET}) as careful,
    ):
        assert reds_in(careful.screenshot()) == reds_in(plain.screenshot()) > 0
        for number, html in enumerate(places):
            assert plain.act(f"goto /{number}") and careful.act(f"goto /{number}")
            covered = careful.screenshot()
            assert reds_in(plain.screenshot()) > reds_in(covered) == 0, html
            assert Image.open(io.BytesIO(covered)).getpixel((1200, 500)) == (255, 255, 255), html


def test_a_password_that_the_page_reveals_stays_covered_and_a_dialog_has_no_picture(site):
    site["/"] = """<input id=p type=password aria-label=Password style="color:red">
        <button onclick="p.type = 'text'">Show</button><button onclick="alert('Hi')">Hi</button>"""
    with open_browser(site.url, approver=YES) as browser:
        assert browser.act('fill "Password" "hunter2"') and browser.act('click "Show"')
        assert reds_in(browser.screenshot()) == 0
        browser.act('click "Hi"')
        with pytest.raises(ActionError, match="dialog"):
            browser.screenshot()


def test_a_listener_may_look_but_not_act_and_a_closed_browser_says_so(site):
    seen = []

    def listen(event):
        if event["type"] == "step":
            seen.append(browser.screenshot()[:4])
            with pytest.raises(SetupError, match="in the middle"):
                browser.act("wait")

    browser = open_browser(site.url, approver=YES, listener=listen)
    assert browser.act("scroll down").ok
    browser.close()
    browser.close()
    assert seen == [b"\x89PNG"]
    with pytest.raises(SetupError, match="closed"):
        browser.view()


def test_work_that_ends_badly_is_not_recorded_as_a_success(site):
    with open_browser(site.url, approver=YES) as ended_on_a_failure:
        ended_on_a_failure.act("click 99")
    with pytest.raises(ZeroDivisionError), open_browser(site.url, approver=YES) as crashed:
        crashed.act("scroll down")
        raise ZeroDivisionError
    with pytest.raises(KeyboardInterrupt), open_browser(site.url, approver=YES) as interrupted:
        assert interrupted.pursue("First.", agent=direct("done")).solved
        interrupted.pursue("Second.", agent=direct(KeyboardInterrupt()))
    for browser in (ended_on_a_failure, crashed, interrupted):
        assert json.loads(Path(browser.run_dir, "result.json").read_text())["status"] == "failed"
        assert Path(browser.run_dir, "script.txt").exists() == (browser is interrupted)


def test_a_page_that_cannot_be_opened_raises_and_leaves_the_folder_usable(site, tmp_path):
    with pytest.raises(Fault, match="cannot open"):
        open_browser((tmp_path / "missing.html").as_uri(), approver=YES, out=tmp_path / "run")
    open_browser(site.url, approver=YES, out=tmp_path / "run").close()


def test_data_stays_text_and_cannot_call_up_a_secret(site):
    site["/"] = FORM
    with open_browser(site.url, approver=YES, secrets={"PW": SECRET}) as browser:
        with pytest.raises(SetupError, match="typed as the secret"):
            browser.act('fill "City" "{{CITY}}"', {"CITY": "Hello {{PW}}"})
        assert browser.act('fill "City" "{{CITY}}"', {"CITY": 'a" {{b}} \\'}) and browser.act('click "Save"')
    assert site.posts == [{"city": 'a" {{b}} \\', "size": "S"}]


def test_an_xpath_of_the_user_s_is_recorded_with_its_variable(site):
    def rows(*names):
        cells = "<tr><td>{0}<td><button onclick='fetch(`/{0}`)'>Delete</button>"
        return "<table>" + "".join(map(cells.format, names))

    site["/"] = rows("Ann", "Bo", "Bob")
    with open_browser(site.url, approver=YES) as browser:
        assert browser.act('click //tr[td="{{WHO}}"]//button', {"WHO": "Bo"})
    site["/"], script = rows("Bo", "Bob", "Cy"), Path(browser.run_dir, "script.txt")
    assert browse(site.url, agent=Agent(), approver=YES, script=script, variables={"WHO": "Cy"}).solved
    assert [hit.path for hit in site.hits] == ["/", "/Bo", "/", "/Cy"]


def test_text_behind_a_dialog_counts_as_there_from_the_start(site):
    site["/"] = "<p>Deleted</p><button onclick='confirm(`Sure?`)'>Delete</button>"
    with open_browser(site.url, approver=YES) as browser:
        browser.act('click "Delete"')
        result = browser.pursue("Delete.", agent=direct("dialog dismiss", "done"), expect="Deleted")
    assert result.status == "claimed"


def on_cue(site, script):
    """A page's script, and a function that lets it run while no step is under way."""
    cue = threading.Event()
    site["/cue"] = lambda request: request.reply("go" * cue.is_set())
    waiting = "const poll = setInterval(async () => (await (await fetch('/cue')).text()).endsWith('go')"
    return f"<script>{waiting} && (clearInterval(poll), {script}), 300)</script>", cue.set


def test_what_the_page_tried_during_a_pause_does_not_fail_the_next_step(site, other_site):
    script, go = on_cue(site, f"location = '{other_site.url}'")
    site["/"], person = FORM + script, Person(False)
    with open_browser(site.url, approver=person) as browser:
        go()
        eventually(lambda: person.questions)
        step = browser.act('fill "City" "Lima"')
    assert (step.ok, step.report.startswith("before this step"), other_site.hits) == (True, True, [])


def test_a_step_for_a_tab_that_has_closed_is_not_taken_in_another(site):
    script, go = on_cue(site, "window.close()")
    site["/"], site["/popup"] = FORM + "<button onclick='window.open(`/popup`)'>Open</button>", FORM + script
    with open_browser(site.url, approver=YES) as browser:
        assert "tab 2" in browser.act('click "Open"').report
        go()
        eventually(lambda: browser._env.tab not in browser._env.browser.devtools.sessions)
        assert (browser.act('click "Save"').ok, site.posts) == (False, [])
        assert browser.act('click "Save"').ok


def test_a_download_that_ends_during_a_pause_is_listed(site):
    script, go = on_cue(site, "location = '/file'")
    site["/"] = FORM + script
    site["/file"] = lambda request: request.reply(b"1,2", Content_Disposition="attachment; filename=a.csv")
    with open_browser(site.url, approver=YES) as browser:
        go()
        eventually(lambda: browser.downloads)
    assert [(file.name, file.read_text()) for file in browser.downloads] == [("a.csv", "1,2")]


def test_the_sites_that_a_script_names_are_allowed_for_its_goal_only(site, other_site, tmp_path):
    (tmp_path / "script.txt").write_text(f"goto {other_site.url}\nback\n")
    with open_browser(site.url, approver=YES) as browser:
        assert browser.pursue(script=tmp_path / "script.txt").solved
        assert not browser.act(f"goto {other_site.url}again")
    assert "/again" not in [hit.path for hit in other_site.hits]


def test_a_form_that_is_refused_while_the_model_thinks_ends_its_goal(site):
    script, go = on_cue(site, "document.forms[0].submit()")
    site["/"], person = FORM + script, Person(False)

    def think(request):
        go()
        eventually(lambda: person.questions)
        time.sleep(0.1)
        return "done"

    result = browse(site.url, "Pick L.", agent=direct('select "Size" "L"', think), approver=person)
    assert (result.status, site.posts) == ("declined", [])


def test_a_script_s_form_may_leave_while_its_next_line_waits(site, tmp_path):
    site["/"] = FORM.replace(
        "aria-label=Size", "aria-label=Size onchange='setTimeout(() => form.submit(), 1500)'"
    )
    (tmp_path / "script.txt").write_text('select "Size" "L"\nclick "Thanks"\n')
    assert browse(site.url, agent=Agent(), approver=Unattended(), script=tmp_path / "script.txt").solved
    assert len(site.posts) == 1
