"""What becomes of a step's requests and files, and of a page that is slow, broken or wants a login."""

import os
import signal
import threading
import time

import pytest
from test_terminal_kit import eventually

from rci_agent.api import Agent, Fault, Launch, Unattended, browse, open_browser
from rci_agent.browser.chrome.launch import Browser
from rci_agent.browser.policy import patience
from rci_agent.errors import SetupError

pytest_plugins = ["live_steps"]

YES = Unattended(yes=True)
COMMIT = """<form onsubmit="fetch('/commit', {method: 'POST', body: new FormData(this)}); return false">
    <input name=text aria-label=Text><button>Commit</button></form>"""
DRAFT = """<textarea id=t aria-label=Draft></textarea><a href=/help>Help</a><button onclick="confirm('Sure?')">Ask</button>
    <script>addEventListener("beforeunload", (event) => t.value && event.preventDefault())</script>"""
PDF = b"""%PDF-1.1
1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj
2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj
3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 100]/Contents 4 0 R/Resources<</Font<</F1<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj
4 0 obj<</Length 49>>stream
BT /F1 18 Tf 20 40 Td (Total <b> due 417) Tj ET
endstream endobj
trailer<</Root 1 0 R>>
%%EOF"""


def paths(site):
    return [hit.path for hit in site.hits]


def answers(status, **headers):
    return lambda request: request.reply("No", status, **headers)


def test_a_server_error_fails_the_step_and_the_done_after_it(steps_on, site):
    site["/commit"] = answers(500)
    page = steps_on(COMMIT)
    assert "POST /commit" in (report := page.refused('click "Commit"')) and "500" in report
    assert "500" in page.refused("done")
    site["/commit"] = "Fine"
    page.do('click "Commit"', "done")


def test_errors_of_telemetry_polls_and_probes_are_no_noise(steps_on, site, other_site):
    never = threading.Event()
    site["/beat"] = site["/telemetry"] = other_site["/c"] = answers(500)
    site["/probe"], site["/next"] = answers(404), lambda request: never.wait(60)
    page = steps_on(f"""<button onclick="fetch('/probe'); navigator.sendBeacon('/telemetry');
        navigator.sendBeacon('{other_site.url}c')">Go</button><script>
        setInterval(() => fetch('/beat', {{method: 'POST'}}), 100);
        setTimeout(() => fetch('/next', {{method: 'POST'}}), 1100)</script>""")
    eventually(lambda: "/next" in paths(site))
    assert page.do('click "Go"') == ""
    page.do("done")
    never.set()


@pytest.mark.parametrize("status", [200, 503])
def test_a_slow_write_is_pending_is_not_sent_again_and_is_told_when_it_ends(
    steps_on, site, monkeypatch, status
):
    monkeypatch.setattr(patience, "LAST_S", 0.1)
    monkeypatch.setattr(patience, "STEP_S", 0.1)
    answer = threading.Event()
    site["/commit"] = lambda request: (answer.wait(60), request.reply("", status))
    page = steps_on(COMMIT)
    page.do('click "Text"')
    assert "still pending" in page.do("press enter")
    assert "still pending" in page.refused("press enter")
    assert "not sent again" in page.refused('click "Commit"')
    assert "still pending" in page.refused("done")
    answer.set()
    step = page.act("wait")
    assert (step.ok, str(status) in step.report, paths(site).count("/commit")) == (status == 200, True, 1)
    assert page.act("done").ok == (status == 200)


def test_a_script_does_not_run_past_a_write_that_fails_late(steps_on, site, monkeypatch):
    monkeypatch.setattr(patience, "STEP_S", 0.1)
    answer = threading.Event()
    site["/commit"] = lambda request: (answer.wait(60), request.reply("", 500))
    page = steps_on(
        """<button onclick="navigator.sendBeacon('/commit')">Commit</button> <a href=/next>Next</a>"""
    )
    page.do('click "Commit"', source="script")
    threading.Timer(0.3, answer.set).start()
    assert "500" in page.refused('click "Next"', "script")
    assert "/next" not in paths(site)


def test_a_draft_that_is_turned_down_stops_no_step_but_is_not_done(steps_on, site):
    site["/draft"] = answers(400)
    page = steps_on("""<input aria-label=Title oninput="clearTimeout(window.due);
        window.due = setTimeout(() => fetch('/draft', {method: 'POST', body: this.value}), 250)">""")
    page.do('fill "Title" "Trams"', 'fill "Title" "Trains"')
    assert "400" in page.refused("done")


def test_a_failed_read_is_only_news_beside_a_write_that_worked(steps_on, site):
    site["/list"] = answers(500)
    page = steps_on("""<button onclick="fetch('/list')">Load</button>
        <button onclick="fetch('/add', {method: 'POST'}).then(() => fetch('/list'))">Add</button>""")
    assert "500" in page.refused('click "Load"')
    assert "500" in page.do('click "Add"')


def test_a_control_that_is_marked_busy_is_not_clicked_again(steps_on, site):
    page = steps_on("""<button onclick="fetch('/clicked'); this.ariaBusy = true">Commit</button>""")
    assert "pending" in page.do('click "Commit"')
    assert "not done again" in page.refused('click "Commit"')
    assert paths(site).count("/clicked") == 1


def test_the_first_view_is_not_a_loading_screen(steps_on):
    for placeholder in ("<nav>Shop</nav><p>Loading…", "<div class=app-spinner style='height:40px'></div>"):
        page = steps_on(
            f"{placeholder}<script>setTimeout(() => document.body.innerHTML = 'Ready', 1200)</script>"
        )
        assert "Ready" in page.operator.observation.text


def test_a_screen_whose_code_is_fetched_on_demand_is_waited_for(steps_on, site):
    code = b"fetch('/text').then(() => document.body.append('The editor'))"
    site["/editor.js"] = lambda request: (
        time.sleep(0.4),
        request.reply(code, Content_Type="text/javascript"),
    )
    site["/text"] = lambda request: (time.sleep(0.4), request.reply(""))
    assert (
        "The editor"
        in steps_on("<button onclick=\"import('/editor.js')\">Edit</button>").act('click "Edit"').view
    )
    assert (
        "The editor"
        in steps_on("<nav>Books</nav><script>import('/editor.js')</script>").operator.observation.text
    )


def test_an_upload_goes_to_the_field_that_its_button_opens(steps_on, site, tmp_path):
    (tmp_path / "cv.txt").write_text("made-up CV")
    page = steps_on(
        """<script>const got = (field, file) => fetch(`/${field}/${file.name}`, {method: 'POST', body: file})</script>
        <label>Photo <input type=file onchange="got('photo', this.files[0])"></label>
        <button onclick="Object.assign(document.createElement('input'),
            {type: 'file', onchange() { got('cv', this.files[0]) }}).click()">Attach CV</button>
        <button onclick="showOpenFilePicker().then(async ([one]) => got('picked', await one.getFile()))">Pick</button>
        <button onclick="fetch('/applied', {method: 'POST'})">Apply</button>
        <div style="position:relative"><button>Browse</button><input type=file onchange="got('over', this.files[0])"
            style="position:absolute;inset:0;opacity:0"></div>""",
        offer=[tmp_path / "cv.txt"],
    )
    assert "use `upload`" in page.do('click "Attach CV"')
    page.do('upload "Attach CV" "cv.txt"', 'upload "Pick" "cv.txt"', 'upload "Browse" "cv.txt"')
    assert "opens no file chooser" in page.refused('upload "Apply" "cv.txt"')
    sent = [(hit.path, hit.body) for hit in site.hits if hit.method == "POST"]
    assert sent == [(f"/{field}/cv.txt", b"made-up CV") for field in ("cv", "picked", "over")]


def test_a_save_picker_becomes_a_download(steps_on):
    page = steps_on("""<button onclick="showSaveFilePicker({suggestedName: 'a.csv'}).then(async (file) => {
        const out = await file.createWritable(); await out.write('a,X'); await out.seek(2);
        await out.write(new TextEncoder().encode('b')); await out.close() })">Export</button>""")
    assert "a.csv" in page.do('click "Export"')
    assert [file.read_text() for file in page.env.downloads.saved] == ["a,b"]


def test_a_pdf_is_saved_and_its_text_is_read(steps_on, site):
    site["/invoice"] = lambda request: request.reply(PDF, Content_Type="application/pdf")
    site["/broken.pdf"] = lambda request: request.reply(b"no", Content_Type="application/pdf")
    page = steps_on(
        "<a href=/invoice>Open</a> <a href=/invoice download=copy.pdf>Get</a> <a href=/broken.pdf>Bad</a>"
    )
    assert "invoice.pdf" in page.do('click "Open"')
    assert "Total &lt;b&gt; due 417" in page.view
    assert "due 417" in page.do("back", 'click "Get"')
    page.do('goto "copy.pdf"')
    assert "due 417" in page.view
    assert [file.read_bytes() for file in page.env.downloads.saved] == [PDF, PDF]
    page.do("back", 'click "Bad"')
    assert "cannot be read" in page.view


@pytest.mark.parametrize("leave", ['click "Help"', "goto /help"])
def test_a_model_is_kept_on_a_page_with_unsaved_work_until_it_insists(steps_on, site, leave):
    page = steps_on(DRAFT)
    page.do('fill "Draft" "Dear Sam"')
    assert "unsaved work" in page.refused(leave, "model")
    assert ("Dear Sam" in page.view, "/help" in paths(site), page.asked) == (True, False, [])
    assert "Sure?" in page.do('click "Ask"')
    page.do("dialog dismiss")
    assert "was left" in page.do(leave, source="model")
    assert ("/help" in paths(site), len(page.asked)) == (True, 1)


def test_a_401_says_what_to_do_in_the_background_too(steps_on, site):
    site["/private"] = answers(401, WWW_Authenticate='Basic realm="staff"')
    page = steps_on("<button onclick=\"fetch('/private')\">Load</button>")
    assert "wants a login" in page.refused('click "Load"')
    assert "wants a login" in page.refused("goto /private")
    assert "wants a login" in steps_on(site.pages["/private"]).view
    assert "wants a login" in " ".join(steps_on("<p>Hi<script>fetch('/private')</script>").operator.notes())


def test_a_secret_is_typed_on_a_login_host_that_was_named_for_it(steps_on, site, other_site):
    other_site["/"] = (
        "<form method=post><input type=password name=pw aria-label=Password><button>Enter</button>"
    )
    secrets = {"PW@127.0.0.1": "Zq7-canary", "PIN": "Xw9-canary"}
    page = steps_on(f"<a href={other_site.url}>Log in</a>", secrets=secrets)
    page.do('click "Log in"')
    assert "secret" in page.refused('fill "Password" "{{PIN}}"')
    page.do('fill "Password" "{{PW}}"', 'click "Enter"')
    page = steps_on(
        answers(302, Location=other_site.url), secrets={"PW": "Yv8-canary"}, allow=[other_site.url]
    )
    page.do('fill "Password" "{{PW}}"', 'click "Enter"')
    assert other_site.posts == [{"pw": "Zq7-canary"}, {"pw": "Yv8-canary"}]


def test_a_profile_keeps_a_login_that_would_end_with_the_browser(site, tmp_path):
    site["/"] = lambda request: request.reply("<p>Hi", Set_Cookie="user=ada; HttpOnly")
    for _ in range(2):
        open_browser(site.url, approver=YES, launch=Launch(profile=tmp_path / "profile")).close()
    assert [hit.cookie for hit in site.hits] == ["", "user=ada"]


def test_a_profile_s_cookies_stay_under_the_system_s_keyring(tmp_path):
    with Browser(profile=tmp_path) as chrome:
        chrome.driver.get("chrome://version")
        switches = chrome.driver.find_element("id", "command_line").text
    assert str(tmp_path) in switches
    assert not any(switch in switches for switch in ("--password-store", "--use-mock-keychain"))


def test_the_user_s_own_tabs_are_not_touched(site, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    site["/theirs"], site["/"] = DRAFT, "<input aria-label=Name><a href=/file?ours>Get</a>"
    site["/file"] = lambda request: request.reply(request.path.encode(), Content_Disposition="attachment")
    with Browser() as theirs:

        def in_their_tab(source):
            session = theirs.devtools.sessions[theirs.tab]
            theirs.devtools.send("Runtime.evaluate", session, expression=source, userGesture=True)

        theirs.driver.get(f"{site.url}theirs")
        warned = []
        theirs.devtools.on_leave_warning = warned.append  # and nobody answers, as while the user thinks
        address = theirs.driver.capabilities["goog:chromeOptions"]["debuggerAddress"]
        with open_browser(site.url, approver=Unattended(), launch=Launch(attach=address)) as ours:
            assert ours.act('fill "Name" "Ada"').ok
            in_their_tab("fetch('/saved', {method: 'POST', body: 'Ada'}); location = '/file?theirs'")
            eventually(lambda: {"/saved", "/file?theirs"} <= set(paths(site)))
            in_their_tab("t.value = 'Dear Sam'; location = '/help'")
            eventually(lambda: warned)
            assert ours.act('fill "Name" "Bo"').ok and ours.act('click "Get"').ok
            assert [file.read_text() for file in ours.downloads] == ["/file?ours"]
        assert "/help" not in paths(site)


def test_a_killed_renderer_is_a_fault_that_names_itself(site):
    with open_browser(site.url, approver=YES) as browser:
        processes = browser._env.browser.devtools.call("SystemInfo.getProcessInfo")["processInfo"]
        for process in processes:
            if process["type"] == "renderer":
                os.kill(process["id"], signal.SIGKILL)
        with pytest.raises(Fault, match="crashed"):
            browser.act("wait")


def test_an_endless_download_ends_with_the_time_budget(site, tmp_path):
    def endless(request):
        request.reply(b"", Content_Disposition="attachment; filename=all.csv", Content_Type="text/csv")
        while True:
            request.wfile.write(b"1," * 1000)
            time.sleep(0.05)

    site["/"], site["/all"] = "<a href=/all>All</a>", endless
    (tmp_path / "script.txt").write_text('click "All"\n')
    result = browse(site.url, agent=Agent(max_seconds=4), approver=YES, script=tmp_path / "script.txt")
    assert (result.solved, "time budget" in result.reason, result.details["downloads"]) == (False, True, [])


def test_a_secret_in_a_download_s_name_is_hidden(steps_on):
    page = steps_on("<a href='data:,x' download='key-Zx9kq7Lm42.txt'>Get</a>", secrets={"KEY": "Zx9kq7Lm42"})
    assert "key-{{KEY}}.txt" in page.do('click "Get"')


def test_attaching_to_what_is_no_chrome_says_that_its_default_profile_will_not_do(other_site):
    with pytest.raises(SetupError, match="Chrome 136 and later"):
        Browser(attach=other_site.url)
