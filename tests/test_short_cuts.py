"""What is left out for the sake of speed must be something that nobody could notice."""

import pytest

pytest_plugins = ["live_steps"]

LATER = "requestAnimationFrame(() => (out.textContent = 'Heard ' + event.type))"


def test_a_field_that_no_script_hears_is_filled_within_its_limits_and_sent(steps_on, site):
    page = steps_on(
        """<form method=post><input name=city value=Old> <input name=code maxlength=3> <input name=gone value=x>
        <input name=count type=number> <textarea name=note></textarea> <button>Go</button></form>"""
    )
    assert 'it holds "abc"' in page.refused('fill "code" "abcd"')
    page.do('fill "city" "Łódź <b>"', 'fill "count" "12.5"', 'fill "count" "12"', 'fill "gone" ""')
    page.do(r'fill "note" "a\n\n  b"', 'click "Go"')
    assert site.posts == [{"city": "Łódź <b>", "code": "abc", "count": "12", "note": "a\r\n\r\n  b"}]


@pytest.mark.parametrize(
    ("script", "heard"),
    [
        (f"addEventListener('keyup', (event) => {LATER})", "keyup"),
        (f"b.parentNode.onclick = (event) => {LATER}", "click"),
        (f"document.addEventListener('input', (event) => {LATER})", "input"),
        (f"a.focus(); a.onblur = (event) => {LATER}", "blur"),
        (
            "(function look() { if (b.value) out.textContent = 'Heard it'; else requestAnimationFrame(look) })()",
            "it",
        ),
    ],
)
def test_a_script_that_listens_anywhere_on_the_way_gets_its_events_and_its_time(steps_on, script, heard):
    page = steps_on(f"<input id=a><p><input id=b></p><p id=out></p><script>{script}</script>")
    assert f"Heard {heard}" in page.act('fill "b" "Lima"').view


def test_a_click_follows_a_button_that_the_page_moves_a_frame_after_the_mouse_came(steps_on):
    page = steps_on(
        """<p onmouseover="requestAnimationFrame(() => (this.style.paddingTop = '80px'))">
        <button onclick="this.textContent = 'Hit'">Go</button>"""
    )
    assert "Hit" in page.act('click "Go"').view


def test_words_in_plain_wrappers_are_read_as_a_person_sees_them(steps_on):
    page = steps_on(
        """<style>.a {opacity: 0} .b {color: #fff} .c {margin-left: -9999px} .d::before {content: "New "}
        .e {color: red} .f {cursor: pointer} .g {width: 60px; overflow: hidden; white-space: nowrap}</style>
        <p>One <span class=a>faded</span><span class=b>white</span><code><span class=d>thing</span></code>
        <p><span class=c>away</span>
        <p><em class=e>Late</em> <span class=f>Open</span> <b>Heard</b>
        <p class=g>Some long words here <span>clipped</span></p>
        <script>document.querySelector("b").addEventListener("click", () => {})</script>"""
    )
    assert page.view.splitlines()[1:] == [
        "One New thing",
        "<em color=red>Late</em> <span ref=1>Open</span> <b ref=2>Heard</b>",
        "Some long words here",
    ]


def test_a_script_that_rewrites_each_key_gets_them_all(steps_on):
    page = steps_on(
        """<input aria-label=City onkeypress="this.setRangeText(event.key.toUpperCase(), this.selectionStart,
        this.selectionEnd, 'end'); return false">"""
    )
    assert 'value="LIMA"' in page.act('fill "City" "lima"').view


def test_a_field_that_uses_up_its_text_gets_it_once(steps_on):
    page = steps_on("""<input aria-label=Scan oninput="out.append(this.value); this.value = ''"><p id=out>""")
    assert page.act('fill "Scan" "parcel"').view.count("parcel") == 1


def test_text_that_came_without_keys_still_counts_as_unsaved_work(steps_on):
    page = steps_on(
        """<input aria-label=Note oninput="onbeforeunload = (event) => event.preventDefault()">"""
    )
    page.do('fill "Note" "draft"')
    assert "unsaved" in page.refused("goto /other", source="model")


def test_an_amount_that_changes_as_the_next_field_is_filled_stops_that_step(steps_on):
    page = steps_on("<input aria-label=Sum onchange='this.value /= 100'><input aria-label=Note>")
    page.do('fill "Sum" "1250"')
    assert 'changed to "12.5"' in page.refused('fill "Note" "rent"')


@pytest.mark.parametrize(("held", "text"), [("", ""), ("2031-02-03", "")])
def test_a_calendar_that_a_fill_opens_does_not_cover_the_next_step(steps_on, held, text):
    page = steps_on(
        f"""<input aria-label=Due value="{held}" onclick="days.hidden = false" onblur="days.hidden = true">
        <p><button>Save</button><div id=days class=calendar hidden
        style="position: absolute; top: 30px; width: 300px; height: 200px; background: #eee">24 25 26</div>"""
    )
    page.do(f'fill "Due" "{text}"', 'click "Save"')
