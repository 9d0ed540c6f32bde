"""An edit that the page drops, or has not yet sent, is never passed over in silence."""

import pytest

pytest_plugins = ["live_steps"]

SAVE = "<script>const save = (field) => fetch('/save', {method: 'POST', body: 'v=' + field.value})</script>"


@pytest.mark.parametrize("text", ["José", "東京", "ok 👍"])
def test_every_character_comes_with_a_key(steps_on, text):
    page = steps_on("<input aria-label=Name onkeyup='out.textContent = `[${this.value}]`'><p id=out>")
    assert f"[{text}]" in page.act(f'fill "Name" "{text}"').view


@pytest.mark.parametrize("text", ["12345", "Green"])
def test_a_field_that_empties_as_it_is_left_stops_the_click(steps_on, site, text):
    page = steps_on(
        """<form method=post><input name=v onblur="this.value = ''"><button>Save</button></form>"""
    )
    page.do(f'fill "v" "{text}"')
    assert f'filled with "{text}" changed to ""' in page.refused('click "Save"')
    assert site.posts == []


def test_text_that_becomes_tags_is_not_lost(steps_on):
    page = steps_on(
        """<div><span id=tags></span><input aria-label=Tags onblur="add(this)"
        onkeyup="event.key == ',' && add(this)"></div><button>Save</button>
        <script>const add = (field) => (tags.append(field.value.replace(",", " ")), (field.value = ""))</script>"""
    )
    assert "red blue" in page.do('fill "Tags" "red, blue,"')
    page.do('fill "Tags" "green"', 'click "Save"')


@pytest.mark.parametrize("key", ["escape", "enter"])
def test_a_date_that_a_key_takes_back_is_not_saved_as_if_it_stood(steps_on, key):
    page = steps_on(
        """<input aria-label=Due onkeydown="if (/Esc|Ent/.test(event.key)) this.value = '2030-01-01'">
        <button>Save</button>"""
    )
    page.do('fill "Due" "2020-03-01"', f"press {key}")
    assert 'changed to "2030-01-01"' in page.refused('click "Save"')


def test_a_link_waits_for_an_autosave(steps_on, site):
    page = steps_on(
        f"""{SAVE}<input aria-label=Note oninput="setTimeout(() => save(this), 1300)"><a href=/next>Next</a>"""
    )
    page.do('fill "Note" "draft"', 'click "Next"')
    assert site.posts == [{"v": "draft"}]


def test_done_ends_the_last_edit(steps_on, site):
    page = steps_on(f'{SAVE}<input aria-label=Note onchange="save(this)">')
    page.do('fill "Note" "draft"', "done")
    assert site.posts == [{"v": "draft"}]


def test_a_text_from_before_the_last_edit_verifies_nothing(steps_on):
    page = steps_on(
        f"""{SAVE}<input aria-label=Title oninput="save(this).then(() => out.append('All saved'))">
        <input aria-label=Body><p id=out>"""
    )
    page.env.expect("All saved")
    page.do('fill "Title" "first"', 'fill "Body" "second"')
    assert page.act("done").report.startswith("claimed")
