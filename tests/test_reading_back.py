"""`fill`, `type`, `select` and clicks leave the value that was meant, or fail. The server is the judge."""

import json

import pytest

from rci_agent.instructions.parser import parse

pytest_plugins = ["live_steps"]

SEND = "<script>const send = (v) => fetch('/got', {method: 'POST', body: JSON.stringify(v)})</script>"
CODE = 'if a:\n    b(["é", 東京])\n\n\tc(\nd'


@pytest.fixture
def sent(site):
    return lambda: [json.loads(hit.body) for hit in site.hits if hit.method == "POST"]


def masked(script, attributes=""):
    return f"""{SEND}<label>Field <input id=f {attributes}></label>
        <button onclick="send(f.value)">Send</button><script>const digits = () => f.value.replace(/\\D/g, "");
        {script}</script>"""


TILL = "f.oninput = () => f.value = (digits() / 100).toFixed(2)"
FINE_TILL = "f.oninput = () => f.value = (digits() / 1000).toFixed(3)"
GERMAN = r"""f.oninput = () => { const [whole, part] = f.value.replace(/[^\d,]/g, "").split(",");
    f.value = whole.replace(/\B(?=(\d{3})+$)/g, ".") + (part === undefined ? "" : "," + part) }"""
PHONE = r"""f.oninput = () => { const d = f.value.replace(/^\+1/, "").replace(/\D/g, "").slice(0, 10);
    f.value = "+1 (" + d.slice(0, 3) + (d.length > 3 ? ") " + d.slice(3) : "") }"""
DATE = r"f.oninput = () => f.value = digits().replace(/^(\d\d)(\d\d)(\d)/, '$1/$2/$3')"


@pytest.mark.parametrize(
    ("script", "cases"),
    [
        (TILL, {"1250": "1250.00", "12.5": "12.50", "-5": None}),
        (FINE_TILL, {"1250": "1250.000"}),
        (GERMAN, {"1250": "1.250", "125.5": "125,5"}),
        (PHONE, {"2025550143": "+1 (202) 5550143", "+1 303 555 0143": "+1 (303) 5550143"}),
        (DATE, {"2031-02-03": "03/02/2031"}),
    ],
)
def test_a_masked_field_gets_the_value_that_was_meant_or_the_step_fails(steps_on, sent, script, cases):
    page = steps_on(masked(script, "placeholder=dd/mm/yyyy" * (script == DATE)))
    for text, held in cases.items():
        if held is None:
            assert "did not take" in page.refused(f'fill "Field" "{text}"')
        else:
            page.do(f'fill "Field" "{text}"', 'click "Send"')
    assert sent() == list(filter(None, cases.values()))


def test_an_amount_that_changes_on_losing_the_focus_is_not_sent(steps_on, sent):
    page = steps_on(masked("f.onblur = () => f.value = parseInt(f.value).toFixed(2)"))
    page.do('fill "Field" "12.75"')
    assert '"12.00"' in page.refused('click "Send"')
    page.do('fill "Field" "12.75"')
    assert '"12.00"' in page.refused("press tab")
    page.do('fill "Field" "13"', 'click "Send"')
    assert sent() == ["13.00"]


def test_a_field_that_is_drawn_anew_as_it_is_typed_in_is_read_back(steps_on):
    page = steps_on(
        """<p id=p onkeyup=0 oninput="p.innerHTML = `<input name=city value=${event.target.value}>`">
        <input name=city>"""
    )
    assert 'it holds "Lim"' in page.refused('fill "city" "Lima"')


def test_a_date_picker_that_waits_for_a_key_gets_the_date(steps_on, sent):
    page = steps_on(f"""{SEND}<input aria-label=Day onfocus="days.hidden = false" onblur="days.hidden = true"
        onkeydown="event.key == 'Tab' && send(value)">
        <table id=days hidden style="position:absolute"><tr><td>24<td>25<td>26</table>""")
    page.do('fill "Day" "02/03/2031"')
    assert sent() == ["02/03/2031"]


OWN_TEXT = """<div id=e contenteditable aria-label=Text style="white-space: pre-wrap; min-height: 4em">old</div>
    <script>let text = "old";
    const add = (more) => { e.textContent = text = (getSelection().isCollapsed ? text : "") + more;
        getSelection().selectAllChildren(e); getSelection().collapseToEnd() };
    e.onpaste = (event) => { event.preventDefault(); add(event.clipboardData.getData("text/plain")) };
    e.onbeforeinput = (event) => { event.preventDefault(); add((event.data ?? "").replaceAll("\\n", "")) };
    const held = () => text</script>"""
INDENTS = """t.onkeydown = (event) => { if (event.key != "Enter") return; event.preventDefault();
    document.execCommand("insertText", false, "\\n" + /^ */.exec(t.value.split("\\n").pop())[0]) };
    const held = () => t.value"""
AREA = f"<textarea id=t aria-label=Text rows=6>old</textarea><script>{INDENTS}</script>"
DRAWN = f"""<div id=e style="min-height: 4em; font-family: monospace" onmousedown="t.focus(); return false">
    <div style="height: 0; overflow: hidden"><textarea id=t aria-label=Text>old</textarea></div>
    <pre id=v>old</pre></div><script>t.oninput = () => v.textContent = t.value; {INDENTS}</script>"""
PLAIN = """<div id=e contenteditable aria-label=Text>old</div><script>const held = () =>
    [...e.childNodes].map((line) => line.textContent).join("\\n").replaceAll("\\xa0", " ")</script>"""


@pytest.mark.parametrize("editor", [OWN_TEXT, AREA, DRAWN, PLAIN], ids=["own", "area", "drawn", "plain"])
def test_an_editor_gets_exact_text_by_fill_and_by_type(steps_on, sent, editor):
    page = steps_on(f"{SEND}{editor}<button onclick='send(held())'>Send</button>")
    target, yaml = "//*[@id='e']" if editor == DRAWN else '"Text"', "a:\n  b: 1\n  c: 2\nd: 3"
    page.do(f"fill {target} {json.dumps(CODE)}", 'click "Send"')
    page.do(f"click {target}", "press ctrl+a", f"type {json.dumps(yaml)}", 'click "Send"')
    assert sent() == [CODE, yaml]


def test_an_editor_that_loses_lines_or_adds_to_them_fails_the_step(steps_on):
    page = steps_on("""<textarea aria-label=Joins oninput="value = value.replace('\\n', ' ')"></textarea>
        <textarea aria-label=Adds onkeyup="event.key == '(' && setRangeText(')')"></textarea>""")
    assert "did not take" in page.refused(r'fill "Joins" "a\nb"')
    page.do('click "Adds"')
    assert "changed what was typed" in page.refused('type "f(x"')


PARTLY_DRAWN = """<div id=s style="height: 100px; overflow: auto"><div id=e contenteditable aria-label=Ledger
    style="font: 10px/20px monospace; white-space: pre"></div></div><script>
    let lines = Array.from({length: 60}, (_, n) => `entry ${n};`);
    const gap = (rows) => `<div contenteditable=false style="height: ${20 * Math.max(rows, 0)}px"></div>`;
    function draw() { const at = Math.floor(s.scrollTop / 20);
        e.innerHTML = gap(at) + lines.slice(at, at + 6).map((line) => `<div>${line}</div>`).join("") +
            gap(lines.length - at - 6) }
    e.oncopy = (event) => event.clipboardData.setData("text/plain", lines.join("\\n"));
    e.onpaste = (event) => { send(lines = event.clipboardData.getData("text/plain").split("\\n")); draw(); return false };
    s.onscroll = draw; s.style.overflowAnchor = "none"; draw()</script>"""


def test_lines_that_an_editor_does_not_draw_are_told_of_found_and_spared(steps_on, sent):
    page = steps_on(SEND + PARTLY_DRAWN)
    assert "holds more lines than are drawn" in page.view
    seen = "\\n".join(f"entry {number};" for number in range(7))
    assert "holds 60 lines" in page.refused(f'fill "Ledger" "{seen} more"')
    assert "entry 50;" in page.do('find "entry 50"')
    assert "not on this page" in page.refused('find "entry 99"')
    page.do('fill "Ledger" "all new"')
    assert sent() == [["all new"]]


def test_words_that_are_drawn_apart_stay_apart_and_a_label_leaves_out_its_options(steps_on):
    page = steps_on("""<style>i::before {content: "/"}</style><p><b style="margin-right: 5px">Shop</b>Bread
        <p>Books<i>Editor</i><p><label>Payee <span><input id=who><ul role=listbox><li>Ann</ul></span></label>""")
    assert "Shop Bread" in page.view
    assert "Books Editor" in page.view
    page.do('fill "Payee" "Bo"')


def test_fill_never_presses_enter_and_type_still_does(steps_on, sent):
    page = steps_on(f"""{SEND}<div contenteditable aria-label=Chat style="white-space: pre-wrap"
        onkeydown="if (event.key == 'Enter') {{ send(innerText); innerText = ''; return false }}">Hi</div>""")
    page.do(r'fill "Chat" "one\ntwo"')
    assert sent() == []
    page.do("press ctrl+a", r'type "three\n"')
    assert sent() == ["three"]


@pytest.mark.parametrize(
    "box", ["<input maxlength=1 size=1>", "<input size=1 oninput='nextElementSibling?.focus()'>"]
)
def test_a_code_is_spread_over_its_boxes_and_stays_secret(steps_on, sent, box):
    page = steps_on(
        f"""{SEND}<p id=p>{box * 6}</p>
        <button onclick="send([...p.children].map((box) => box.value).join())">Send</button>""",
        secrets={"CODE": "907806"},
    )
    page.do('fill //input "{{CODE}}"', 'click "Send"')
    assert sent() == ["9,0,7,8,0,6"]
    assert "value=" not in page.view


def test_narrow_fields_in_a_row_are_not_taken_for_a_code(steps_on, sent):
    page = steps_on(f"""{SEND}<p id=p>{"<input size=3>" * 3}</p>
        <button onclick="send([...p.children].map((box) => box.value))">Send</button>""")
    page.do('fill //input "123"', 'click "Send"')
    assert sent() == [["123", "", ""]]


def test_a_date_in_parts(steps_on, sent):
    parts = "/".join(
        f"<span role=spinbutton contenteditable aria-label={name}>--</span>"
        for name in ("month", "day", "year")
    )
    page = steps_on(f"""{SEND}<p id=due>Due</p><div id=g role=group aria-labelledby=due>{parts}</div>
        <button onclick="send(g.innerText)">Send</button><script>let typed; g.addEventListener("focusin", () => typed = "");
        g.onbeforeinput = (event) => {{ event.preventDefault(); event.target.textContent = event.target.ariaValueNow = +(typed += event.data) }}
        </script>""")
    page.do('fill "Due" "2031-02-03"', 'click "Send"')
    assert sent() == ["2/3/2031"]


# It draws only the rows in view, gives them no role, and with `search` knows only those that fit.
LONG_LIST = """<div id=box style="border: 1px solid; width: 200px" onclick="pop.hidden = false; draw()">
    <span id=shown>Pick</span> CONTROL</div>
    <div id=pop hidden style="position: absolute; height: 100px; width: 200px; overflow: auto; background: #eee"></div>
    <script>const names = ["Guinea-Bissau", "Guinea", "Stuck", ...Array.from({length: 40}, (_, n) => "Item " + n)];
    function draw() {
        const fit = window.search ? names.filter((name) => search.value && name.includes(search.value)) : names;
        const first = Math.floor(pop.scrollTop / 20);
        pop.innerHTML = `<div style="height: ${20 * fit.length}px">` + fit.slice(first, first + 6).map((name, n) =>
            `<div style="position: absolute; top: ${20 * (first + n)}px"><b>${name[0]}</b>${name.slice(1)}</div>`).join("");
    }
    pop.onscroll = box.oninput = draw;
    onkeydown = (event) => { if (event.key == "Escape") pop.hidden = true };
    pop.onclick = (event) => {
        const name = event.target.closest("div").innerText;
        if (name != "Stuck") send(shown.innerText = name);
        pop.hidden = true;
        if (window.search) search.value = "";
    }</script>"""


@pytest.mark.parametrize(
    "control",
    [
        "<span role=combobox aria-label=Land tabindex=0>open</span>",
        "<input id=search role=combobox aria-label=Land size=6>",
    ],
    ids=["scrolled", "searched"],
)
def test_a_custom_list_is_opened_searched_and_read_back(steps_on, sent, control):
    page = steps_on(SEND + LONG_LIST.replace("CONTROL", control))
    page.do('select "Land" "Item 33"', 'select "Land" "Guinea"', 'select "Land" "Guinea"')
    assert "did not keep" in page.refused('select "Land" "Stuck"')
    assert sent() == ["Item 33", "Guinea"]


def test_a_list_is_the_same_list_whatever_has_been_chosen_from_it(steps_on):
    page = steps_on("""<button aria-haspopup=listbox onclick="innerText = 'Pear'">Pick</button>""")
    later = parse('select 1 "Plum"')
    before = page.env.premise(later)
    page.do("click 1")
    assert page.env.premise(later) == before != "nothing"


def test_radio_groups_and_lists_of_several(steps_on, sent):
    page = steps_on(f"""{SEND}<fieldset onchange="send(event.target.value)"><legend>Size</legend>
        <label><input type=radio name=s value=s>Small</label><label><input type=radio name=s value=l>Large</label>
        <label><input type=radio name=s disabled>Huge</label></fieldset>
        <ul id=u role=listbox aria-label=Tags aria-multiselectable=true><li role=option aria-selected=true>Red
        <li role=option aria-selected=false>Blue</ul><script>u.onclick = (event) => {{
        for (const li of u.children) li.ariaSelected = li == event.target || (event.ctrlKey && li.ariaSelected == "true");
        send([...u.children].map((li) => li.ariaSelected)) }}</script>""")
    page.do('select "Size" "Large"', 'select "Tags" "Blue"', 'select "Tags" "Blue"')
    assert "disabled" in page.refused('select "Size" "Huge"')
    assert '"Small"' in page.refused('select "Size" "Smal"')
    assert sent() == ["l", ["true", "true"]]


def test_select_and_fill_set_off_no_action(steps_on, sent):
    page = steps_on(f"""{SEND}<button onclick="send('wiped')">Wipe</button><select><option>Delete</select>
        <button aria-haspopup=menu onclick="m.hidden = false">More</button>
        <div id=m role=menu hidden><div role=menuitem onclick="send('deleted')">Delete</div></div>""")
    page.refused('select "Wipe" "Delete"')
    page.refused('fill "Wipe" "x"')
    assert "menu of actions" in page.refused('select "More" "Delete"')
    assert sent() == []


def test_switches_and_sliders_are_read_back(steps_on, sent):
    page = steps_on(f"""{SEND}<button role=switch aria-checked=false>Stuck</button>
        <button role=switch aria-checked=false onclick="ariaChecked = true">Live</button>
        <div role=slider tabindex=0 aria-label=Level aria-valuenow=30 style="width: 99px; height: 20px" onkeydown=
        "ariaValueNow = +ariaValueNow + (event.key == 'ArrowRight' ? 5 : -5)" onblur="send(ariaValueNow)"></div>
        <input type=range aria-label=Step max=50 step=10 onkeyup="send(value)">""")
    assert "kept" in page.refused('click "Stuck"')
    page.do('fill "Level" "75"', 'click "Live"')
    page.do('fill "Step" "40"', 'fill "Step" "0"')
    assert sent() == ["75", "40", "0"]
    assert "does not stop" in page.refused('fill "Level" "12"')
    assert "did not take" in page.refused('fill "Step" "80"')
    assert "did not take" in page.refused('fill "Step" "5"')


def test_a_password_stays_hidden_when_another_field_takes_its_place(steps_on):
    page = steps_on("""<input id=p type=password value=Kept-by-the-browser>
        <button onclick="p.outerHTML = `<input value=${p.value}>`">Show</button>""")
    page.do('click "Show"')
    assert "Kept-by" not in page.view


def test_names_and_options_that_hold_a_secret_can_be_used(steps_on, sent):
    page = steps_on(
        f"""{SEND}<button onclick="send(1)">Admin panel</button><button onclick="send(2)">New admin</button>
        <select aria-label=Role onchange="send(value)"><option>administrator<option>admin</select>""",
        secrets={"PW": "admin"},
    )
    assert "administrator" in page.view
    page.do('click "Admin panel"', 'click "New admin"', 'click "New {{PW}}"', 'select "Role" "{{PW}}"')
    assert sent() == [1, 2, 2, "admin"]


def test_select_does_not_choose_between_options_that_read_alike(steps_on):
    page = steps_on(
        """<select aria-label=Payee><option>-<option value=7>Ann Lee<option value=9>Ann Lee</select>
        <div role=listbox aria-label=Owner><p role=option>Bo<p role=option>Bo</div>"""
    )
    assert '2 options read "Ann Lee"' in page.refused('select "Payee" "Ann Lee"')
    assert '2 options read "Bo"' in page.refused('select "Owner" "Bo"')
    page.do('select "Payee" "9"')
    assert page.env.driver.execute_script("return document.querySelector('select').value") == "9"


def test_select_does_not_take_an_editors_lines_for_its_options(steps_on):
    page = steps_on(
        """<span id=box class=select aria-label=Scorer role=combobox onclick="line.append('import re');
        setTimeout(() => (menu.hidden = false), 1001)">none</span>
        <div id=menu hidden style="position: absolute" onclick="box.innerText = event.target.innerText;
        this.hidden = true"><p>exact.py</p></div>
        <div class=monaco-editor style="margin-top: 90px; height: 40px"><p id=line style="position: absolute">
        </div>"""
    )
    page.do('select "Scorer" "exact.py"')
    assert ">exact.py<" in page.view
