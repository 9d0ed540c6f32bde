"""What `verified` means on a live page, waiting for a text, and text that comes and goes."""

import pytest

pytest_plugins = ["live_steps"]

TOAST = """<script>function toast(text, ms = 150, after = 0) { setTimeout(() => {
    const box = Object.assign(document.createElement("div"), {role: "status", textContent: text});
    document.body.append(box); setTimeout(() => box.remove(), ms) }, after) }</script>"""
LAYER = "<div style='position:fixed;inset:0;background:#fff;{}'></div>"


@pytest.fixture
def judged(steps_on):
    def run(html, expect, *lines):
        page = steps_on(TOAST + html)
        page.operator.begin(check=expect)
        for line in lines:
            page.act(line)
        step = page.act("done")
        return step.report if step.ok else f"refused: {step.report}"

    return run


def shows(html):
    return f"<template id=t>{html}</template><button onclick='document.body.append(t.content)'>Go</button>"


@pytest.mark.parametrize(
    "html",
    [
        "<p>Not <b>Saved</b>",
        "<p style='display:flex'><span>Not</span><span>Saved</span>",
        "<p>Un<b>Saved</b>",
        "<p>Saved</p>" + LAYER.format(""),
        "<p style='margin-top:3000px'>Saved</p>" + LAYER.format("pointer-events:none"),
        "<iframe srcdoc=Saved></iframe>" + LAYER.format(""),
        "<p style='opacity:0'>Saved<p style='color:#fff'>Saved<p hidden>Saved<p style='position:fixed;top:200vh'>Saved"
        "<div style='height:0;overflow:hidden'>Saved</div><details><summary>More</summary>Saved</details>",
        "<ul role=listbox style='position:absolute'><li role=option>Saved</ul>",
        "<input value=Saved><textarea>Saved</textarea><div contenteditable>Saved</div><select><option>Saved",
    ],
)
def test_text_that_is_denied_hidden_covered_or_in_a_field_is_no_evidence(judged, html):
    assert judged(shows(html), "Saved", 'click "Go"').startswith("refused")


@pytest.mark.parametrize(
    "html",
    [
        "<p>Saved</p><div style='position:fixed;inset:0;background:#0008'></div>",
        "<p style='position:fixed;top:0;z-index:2;pointer-events:none'>Saved</p>" + LAYER.format(""),
        "<p style='margin-top:3000px'>Saved<span style='margin:9px'>3</span>",
        "<style>p::after {content: 'Saved'}</style><p>",
        "<iframe srcdoc=Saved></iframe>",
    ],
)
def test_text_that_a_person_can_read_is_evidence(judged, html):
    assert judged(shows(html), "Saved", 'click "Go"').startswith('verified: the page shows "Saved')


def test_text_that_was_there_before_the_work_is_only_claimed(judged, site):
    assert judged("<h1>Saved items</h1>" + shows("<p>More"), "Saved", 'click "Go"').startswith("claimed")
    site["/list"] = "<h1>Saved items</h1><a href=/>Home</a>"
    home = "<a href=/list>List</a><form method=post action=/list><button>Send</button></form>"
    assert judged(home, "Saved", 'click "List"').startswith("verified")
    assert judged(home, "Saved", 'click "Send"').startswith("verified")
    assert "before the work" in judged(home, "Saved", 'click "List"', 'click "Home"', 'click "Send"')


def test_what_was_typed_is_evidence_only_once_the_page_has_taken_it(judged):
    page = """<input id=i aria-label=Name oninput="p.innerText = WORDS + value"><p id=p></p>
        <button onclick="this.after(i.value)">Add</button>"""
    typed = 'fill "Name" "Bravo"'
    assert judged(page.replace("WORDS", "'No results for '"), "Bravo", typed).startswith("refused")
    assert judged(page.replace("WORDS", "'Preview: '"), "Bravo", typed).startswith("claimed")
    assert judged(page.replace("WORDS", "'Preview: '"), "Bravo", typed, 'click "Add"').startswith("verified")


@pytest.mark.parametrize(
    ("script", "more", "outcome"),
    [
        ("", [], 'verified: the page showed "Profile saved"'),
        ("setTimeout(() => location = '/next', 300)", [], "verified"),
        ("", ['click "Other"'], "refused"),
        ("toast('Something went wrong', 150, 200)", [], "refused"),
        ("setTimeout(() => document.body.innerHTML += '<p class=error>Hups', 200)", [], "refused"),
        ("fetch('/broken', {method: 'POST'})", [], "refused"),
    ],
)
def test_a_toast_counts_if_the_last_step_brought_it_and_no_error_followed(
    judged, site, script, more, outcome
):
    site["/broken"] = lambda request: request.reply("", 500)
    page = f"""<button onclick="toast('Profile saved'); {script}">Save</button><button>Other</button>"""
    assert judged(page, "Profile saved", 'click "Save"', 'wait gone "Profile saved"', *more).startswith(
        outcome
    )


def test_a_goal_is_seen_to_be_reached_without_done(steps_on):
    page = steps_on(shows("<p>Saved"))
    page.operator.begin(check="Saved")
    assert page.env.reached() is None
    page.do('click "Go"')
    assert page.env.reached().proven


def test_text_that_came_and_went_is_reported_but_clocks_and_spinners_are_not(steps_on):
    page = steps_on(f"""{TOAST}<p id=clock></p><script>setInterval(() => clock.innerText = `At ${{Date.now()}}`, 400)
        </script><button onclick="toast('Saving…'); toast('notes.txt'); toast('The name is taken', 300)">Save</button>""")
    reports = [page.do('click "Save"'), page.do('wait gone "is taken"')]
    assert " ".join(reports).count("for a moment") == 1
    assert 'for a moment: "The name is taken"' in " ".join(reports)
    assert not any(noise in " ".join(reports) for noise in ("Saving", "notes.txt", "At "))
    assert "for a moment" in page.do('wait "name is taken"')


def test_waiting_for_a_text_to_come_and_to_go(steps_on):
    page = steps_on(
        """<p id=p>Not ready</p><button onclick="setTimeout(() => p.innerText = 'Ready', 1300)">Go"""
    )
    page.do('click "Go"', 'wait "ready"')
    assert "Not ready" not in page.view
    page.do('wait gone "Not ready"')
    page.env.seconds_left = lambda: 0.2
    assert "all the time that the run had left" in page.refused('wait "Never"')
    assert "still shows" in page.refused('wait gone "Ready"')
