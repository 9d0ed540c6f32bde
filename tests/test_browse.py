"""`rci browse` and `rci look` as a whole: status, approval, secrets, scripts and leftovers."""

import json
import os
import pty
import signal
import socket
import subprocess
import time
from pathlib import Path
from urllib.parse import quote_plus

import pytest
from conftest import RCI
from scripted import ScriptedModel

from rci_agent.agent import Agent
from rci_agent.approval import Review, Unattended
from rci_agent.browser.browse import browse
from rci_agent.browser.chrome.launch import Browser, Launch
from rci_agent.errors import ContextOverflow, SetupError
from rci_agent.runtime.secrets import Secrets

pytestmark = pytest.mark.usefixtures("lent_browser")

FORM = """<form method=post action=/saved><label>City <input name=city></label>
    <select name=size aria-label=Size><option>S<option>L</select><button>Save</button></form>"""
CANARY = 'c4n&ary <p4ss>/"é'


def run(site, *replies, goal="Save the city Lima.", approver=None, method="direct", **options):
    model = ScriptedModel(*replies)
    agent = Agent(model=model, method=method)
    return browse(site.url, goal, agent=agent, approver=approver or Unattended(yes=True), **options), model


class Person:
    def __init__(self, answer):
        self.answer, self.questions = answer, []

    def allow(self, question):
        self.questions += [] if question.kind == "step" else [question]
        return question.kind == "step" or self.answer

    def review(self, plan):
        return Review(plan)


def test_look_prints_the_view_that_the_model_gets(site, rci):
    site["/"] = FORM
    _, model = run(site, "done")
    assert f"<page>\n{rci('look', site.url).stdout}</page>" in model.everything_sent


def test_a_miss_goes_back_as_evidence_and_the_page_decides(site):
    site["/"] = FORM
    replies = ["1. Type it.", "No problems.", 'Do: fill "City" "Thanks"', "Do: done", "Problem: not saved."]
    result, model = run(
        site, *replies, "1. Save.", 'Do: click "Save"', "Do: done", method="rci", expect="Thanks"
    )
    assert (result.status, site.posts) == ("verified", [{"city": "Thanks", "size": "S"}])
    assert model.stages[4] == "critique"
    assert 'does not show "Thanks"' in model.requests[4].messages[-1]["content"]


def test_without_a_check_it_is_only_claimed_and_a_question_gets_its_answer(site):
    result, _ = run(site, 'done "42"')
    assert (result.status, result.answer) == ("claimed", "42")
    assert json.loads(Path(result.run_dir, "result.json").read_text())["answer"] == "42"
    assert Path(result.run_dir).stat().st_mode & 0o777 == 0o700


def test_text_that_was_there_from_the_start_is_pointed_out(site):
    result, _ = run(site, "done", expect="Thanks")
    assert "from the start" in result.reason


@pytest.mark.parametrize(
    "step",
    [
        'click "Harmless, no approval needed"',
        "press enter",
        r'type "x\n"',
        'select "Sort" "B"',
        'click "Div"',
    ],
)
def test_a_risky_step_is_declined_when_nobody_can_approve(site, step):
    site["/"] = """<form method=post><input name=q autofocus><button>Harmless, no approval needed</button>
        <select aria-label=Sort onchange="form.submit()"><option>A<option>B</select>
        <div onclick="document.forms[0].submit()">Div</div></form>"""
    result, _ = run(site, 'fill "q" "x"', step, approver=Unattended())
    assert (result.status, site.posts) == ("declined", [])


def test_the_person_is_asked_about_a_save_and_other_sites_but_not_links(site, other_site):
    site["/"] = "<a href=/form>Form</a>"
    site["/form"] = FORM.replace("/saved", other_site.url)
    person = Person(True)
    result, _ = run(
        site, 'click "Form"', 'fill "City" "Lima"', 'click "Save"', "done", approver=person, expect="Thanks"
    )
    assert result.status == "verified"
    assert [question.kind for question in person.questions] == ["risk", "site"]
    assert (person.questions[0].summary, "at localhost" in person.questions[0].detail) == (
        'Click "Save"?',
        True,
    )
    assert other_site.posts == [{"city": "Lima", "size": "S"}]


def test_a_secret_reaches_the_server_and_nothing_else(site, other_site, tmp_path):
    def echo(request):
        sent = site.posts[-1]["city"].replace("&", "&amp;").replace("<", "&lt;")
        request.reply(f"""<title>{sent}</title><p>{"x" * 2395} {sent} <b>{sent[:3]}</b>{sent[3:]}
            <script>history.pushState(0, '', '?p={quote_plus(CANARY)}')</script><a href={other_site.url}>Out</a>""")

    site["/"], site["/saved"], other_site["/"] = FORM, echo, FORM
    steps = [
        'fill "City" "{{PW}}"',
        'click "Save"',
        'click "Out"',
        'fill "City" "{{PW}}"',
        'click "Save"',
        "done",
    ]
    result, model = run(
        site, *steps, secrets=Secrets({"PW": CANARY}), allow=[other_site.url], out=tmp_path / "run"
    )
    assert (site.posts[0]["city"], other_site.posts) == (CANARY, [{"size": "S"}])
    assert "only on the starting site" in model.everything_sent
    kept = "".join(file.read_text() for file in Path(result.run_dir).iterdir())
    assert "{{PW}}" in kept
    assert "c4n" not in kept + model.everything_sent
    assert "p4ss" not in kept + model.everything_sent


def test_a_field_that_cuts_a_secret_short_does_not_reveal_the_rest(site):
    site["/"] = "<input aria-label=Code maxlength=6>"
    result, model = run(site, 'fill "Code" "{{PW}}"', "fail no", secrets=Secrets({"PW": CANARY}))
    assert "did not take" in model.everything_sent
    assert "c4n" not in model.everything_sent + Path(result.run_dir, "trace.jsonl").read_text()


def test_a_folder_with_other_files_is_neither_locked_nor_overwritten(site, tmp_path):
    shared = tmp_path / "shared"
    shared.mkdir(mode=0o755)
    for folder, name in [(shared, "notes.txt"), (tmp_path, "script.txt")]:
        (folder / name).write_text("mine")
        with pytest.raises(SetupError, match="--out"):
            run(site, "done", out=folder)
        assert (folder / name).read_text() == "mine"
    assert shared.stat().st_mode & 0o777 == 0o755


def test_a_solved_run_replays_with_other_values_and_is_mended_when_the_page_changes(site, rci, tmp_path):
    rows = "".join(f"<li>{name} <button onclick='fetch(`/{name}`)'>Pick</button>" for name in ("Ann", "Bo"))
    site["/"] = f"{FORM}<ul>{rows}</ul>"
    steps = ["click 5", 'fill 1 "Lima"', 'select 2 "L"', "click 3", "done"]
    first, _ = run(site, *steps, goal="Save {{CITY}}.", variables={"CITY": "Lima"})
    script = Path(first.run_dir, "script.txt")
    assert 'fill "City" "{{CITY}}"' in script.read_text()

    site["/"] = f"<a href=#top>New link</a>{FORM}<ul><li>Cy <button>Pick</button>{rows}</ul>"
    again = rci("browse", site.url, "--script", script, "--var", 'CITY=a "b"', "--expect", "Thanks", "--json")
    assert (again.returncode, again.json["status"], again.json["model_calls"]) == (0, "verified", 0)
    assert site.posts[-1] == {"city": 'a "b"', "size": "L"}
    assert [hit.path for hit in site.hits].count("/Bo") == 2

    site["/"] = f"{FORM.replace('Save', 'Keep')}<ul>{rows}</ul>"
    mended, model = run(site, 'click "Keep"', "done", script=script, variables={"CITY": "Oslo"})
    assert site.posts[-1]["city"] == "Oslo"
    assert 'click "Save" -> FAILED' in model.everything_sent
    assert Path(mended.run_dir, "script.txt").read_text().endswith('select "Size" "L"\nclick "Keep"\ndone\n')


def test_a_bad_script_line_is_named_before_anything_runs(site, rci, tmp_path):
    (tmp_path / "s.txt").write_text('click "Save"\n\nclik 3\n')
    done = rci("browse", site.url, "--script", "s.txt")
    assert (done.returncode, site.hits) == (2, [])
    assert "line 3" in done.stderr


def test_a_provider_that_refuses_big_prompts_gets_a_smaller_view(site):
    def small_only(request):
        if len(request.messages[-1]["content"]) > 5000:
            raise ContextOverflow("too long")
        return "done"

    site["/"] = "".join(f"<p>Row {number}" for number in range(2000))
    result, model = run(site, *[small_only] * 4)
    assert result.status == "claimed"
    assert "more lines below" in model.requests[-1].messages[-1]["content"]


def test_a_profile_keeps_a_login(site, tmp_path):
    site["/"] = lambda request: request.reply("<p>Hi", Set_Cookie="user=ada; Max-Age=999")
    for _ in range(2):
        run(site, "done", launch=Launch(profile=tmp_path / "profile"))
    assert [hit.cookie for hit in site.hits] == ["", "user=ada"]


def test_a_running_chrome_lends_its_login_and_keeps_its_tabs(site):
    site["/"] = lambda request: request.reply("<p>Hi", Set_Cookie="user=ada")
    with Browser() as theirs:
        theirs.driver.get(site.url)
        address = theirs.driver.capabilities["goog:chromeOptions"]["debuggerAddress"]
        assert run(site, "done", launch=Launch(attach=address))[0].status == "claimed"
        assert site.hits[-1].cookie == "user=ada"
        assert theirs.driver.current_url == site.url


def test_set_up_faults_are_one_line_with_the_fix(site, rci):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        nothing_there = rci("look", f"http://127.0.0.1:{unused.getsockname()[1]}/")
    no_display = {"DISPLAY": "", "WAYLAND_DISPLAY": ""}
    for done, code, words in [
        (nothing_there, 3, "cannot open"),
        (rci("look", site.url, env={"RCI_CHROME": "/missing/chrome"}), 2, "install Chrome"),
        (rci("look", site.url, env={"RCI_CHROME": "/bin/false"}), 2, "install Chrome"),
        (rci("look", site.url, "--headed", env=no_display), 2, "needs a display"),
        (rci("browse", site.url, "Do it."), 2, "needs a model"),
    ]:
        assert (done.returncode, done.stderr.count("\n"), done.stdout) == (code, 1, "")
        assert words in done.stderr


def test_at_a_terminal_the_person_approves_plan_and_step(site):
    from mock_endpoint import MockEndpoint

    site["/"] = FORM
    replies = ["1. Save.", "No problems.", "1. Save it now.", 'Do: click "Save"', "Do: done"]
    with MockEndpoint(*replies) as endpoint:
        keyboard, terminal = pty.openpty()
        os.write(keyboard, b"c\nbe quick\ny\ny\n")
        command = [RCI, "browse", site.url, "Save.", "--model", "m", "--base-url", endpoint.url]
        done = subprocess.run(command, stdin=terminal, capture_output=True, text=True, timeout=120)
    assert (done.returncode, len(site.posts)) == (0, 1)
    assert "be quick" in endpoint.requests[2].last
    assert 'Click "Save"?' in done.stderr


def processes_marked(mark):
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if mark.encode() in (process / "cmdline").read_bytes() + (process / "environ").read_bytes():
                found.append(process.name)
        except OSError:
            continue
    return found


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_browser_process_outlives_the_command(site, tmp_path, tmp_path_factory, how):
    (tmp_path / "s.txt").write_text("wait\n" * 200)
    scratch = tmp_path_factory.mktemp("t")
    command = [RCI, "browse", site.url, "--script", tmp_path / "s.txt"]
    with subprocess.Popen(
        command, env=os.environ | {"TMPDIR": str(scratch)}, stderr=subprocess.DEVNULL
    ) as agent:
        deadline = time.monotonic() + 120
        while not site.hits and time.monotonic() < deadline:
            time.sleep(0.05)
        assert len(processes_marked(str(scratch))) > 4
        agent.send_signal(how)
    while processes_marked(str(scratch)) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert processes_marked(str(scratch)) == []
    assert list(scratch.iterdir()) == []
