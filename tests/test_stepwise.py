"""The built-in agent on small pages, judged by what each page holds and has seen.

The picker is the real one. Where a test gives a plan, that stands in for the reader's.
"""

from contextlib import closing
from pathlib import Path

import pytest
from local_site import LocalSite

from rci_agent.agent.stepwise.errand import Errand
from rci_agent.api import Agent, Review, open_browser
from rci_agent.instructions.plans import parse_plan
from rci_agent.models.connect import connect
from rci_agent.models.stepwise.reader import GoalReading, ReadStep

SECRET = "Zq7-canary-Xw"
# `state()` gives what the page's handlers have noted, and each field that is no longer as it was.
WATCH = """<script>
const noted = [], note = (what) => void noted.push(what);
const values = () => [...document.querySelectorAll("[name]")].map(
    (e) => [e.getAttribute("name"), /checkbox|radio/.test(e.type) ? e.checked : e.value ?? e.textContent]);
const first = Object.fromEntries(values());
const state = () => [noted, Object.fromEntries(values().filter(([name, value]) => value !== first[name]))];
addEventListener("submit", (event) => event.preventDefault());
</script>"""
FORM = """<h1>Profile</h1><form onsubmit="note('saved'); out.textContent = 'Profile saved'">
<p><label>Name <input name=name value=Old></label><p><label>City <input name=city></label>
<p><label>Country <select name=country><option>Chile<option>Norway<option>Peru</select></label>
<p><label>Quantity <input name=quantity type=number value=2></label>
<p><label>Start date <input name=start type=date></label><p><label>Password <input name=password type=password></label>
<p><label>Notes <textarea name=notes>Ring twice.</textarea></label>
<p><label><input type=checkbox name=news> Newsletter</label> <label><input type=checkbox name=offers checked> Offers</label>
<fieldset><legend>Delivery</legend><label><input type=radio name=express> Express</label>
<label><input type=radio name=pickup> Pickup</label></fieldset><button>Save</button></form><p id=out>"""
STAFF = [("Ann Lee", "Oslo", 41), ("Bob Ray", "Lima", 9), ("Ann Wu", "Riga", 30)]
TABLE = (
    """<h1>Staff</h1><label>Search <input name=search></label><table><thead><tr><th>Person<th>Office
<th onclick="note('sorted'); rows.append(...[...rows.rows].sort((a, b) => way * (a.cells[2].innerText - b.cells[2].innerText))); way = -way">Age
<th>Active<th>Actions<tbody id=rows>"""
    + "".join(
        f"""<tr><td>{name}<td>{office}<td>{age}<td><input type=checkbox name="{name}">
        <td><button onclick="note('edit {name}')">Edit</button> <button onclick="note('delete {name}')">Delete</button>"""
        for name, office, age in STAFF
    )
    + "</table><script>let way = 1</script>"
)
FOLDED = """<div role=tablist><button role=tab aria-selected=true onclick=show(0)>General</button>
<button role=tab aria-selected=false onclick=show(1)>Privacy</button></div>
<div role=tabpanel><label>Name <input name=name></label></div>
<div role=tabpanel hidden><label><input type=checkbox name=tracking> Allow tracking</label></div>
<details><summary>Advanced</summary><label>Proxy <input name=proxy></label></details>
<button aria-haspopup=menu aria-expanded=false onclick="menu.hidden = !menu.hidden; ariaExpanded = !menu.hidden">Tools</button>
<div role=menu id=menu hidden><div role=menuitem onclick="note('purge')">Purge</div><div role=menuitem onclick="note('export')">Export</div></div>
<script>const show = (at) => document.querySelectorAll("[role=tab]").forEach((tab, n) => {
    tab.ariaSelected = n == at; document.querySelectorAll("[role=tabpanel]")[n].hidden = n != at})</script>"""
ASKING = """<ul><li>Report <button onclick="ask.showModal()">Delete</button></ul><dialog id=ask onclose="note(returnValue)">
<form onsubmit="ask.close(event.submitter.value)"><p>Delete the report?</p><button value=kept>Cancel</button><button value=deleted>Delete</button></form></dialog>"""
GESTURES = """<button onclick="note('click')">Ping</button> <button ondblclick="note('double')">Zoom</button>
<button oncontextmenu="note('right'); return false">Photo</button> <button onmouseenter="note('hover')">Help</button>
<script>addEventListener("keydown", (event) => note(event.key))</script>"""
ORDERS = """<h1>Orders</h1><table><tr><th>Order<th>Size<th>Actions
<tr><td>Order 1041<td>Small<td>Shipped
<tr><td>Order 1042<td><select name=size><option>Small<option>Large</select><td><button onclick="note('delete 1042')">Delete</button>
<tr><td>Order 1043<td>Small<td><button onclick="note('delete 1043')">Delete</button></table>"""
FILMS = "<table><tr><th>Film<th>Stars<tr><td>Alien<td>Rating " + "<button onclick=note('star')>☆</button>" * 5
UNTOUCHED = [[], {}]


class GivenReader:
    def __init__(self, plan):
        self._steps = tuple(ReadStep(intent, (), 1) for intent in parse_plan(plan))

    def read(self, goal, on_page=None):
        return GoalReading(self._steps, (), 0)


class Desk:
    """One browser and one model for the whole file. It is the approver too."""

    def __init__(self, site, model, out):
        self.site, self.model, self.events, self.edit = site, model, [], None
        self._reader = model.stepwise.reader
        given = {"agent": Agent(model), "secrets": {"PIN7": "908172"}, "listener": self.events.append}
        self.session = open_browser(site.url, approver=self, out=out, **given)

    def allow(self, question):
        return True

    def review(self, plan):
        return Review(self.edit or plan)

    def pursue(self, page, goal="Go ahead.", *, plan=None, edit=None, **options):
        self.site["/"], self.edit = page + WATCH, edit
        self.model.stepwise.reader = GivenReader(plan) if plan else self._reader
        self.session.start_over(self.site.url)
        self.events.clear()
        return self.session.pursue(goal, **options)

    @property
    def state(self):
        return state_of(self.session)


def state_of(session):
    return session._env.driver.execute_script("return state()")


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    with LocalSite() as site, closing(connect("embedded", None, 60)) as model:
        desk = Desk(site, model, tmp_path_factory.mktemp("desk") / "run")
        with desk.session:
            yield desk


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch, still_page):
    """These pages change at once or not at all."""
    monkeypatch.setattr(Errand, "await_that", lambda errand, looking, seconds: looking())


def cases(*rows):
    """Each is named by its plan, which follows its page."""
    return [pytest.param(*row, id=row[1].replace("\n", "; ")[:70]) for row in rows]


# With the real reader


def test_a_goal_is_planned_critiqued_and_then_grounded_step_by_step(desk):
    result = desk.pursue(FORM, 'Set City to "Lima" and click Save.', expect="Profile saved")
    assert (result.status, desk.state) == ("verified", [["saved"], {"city": "Lima"}])
    told = [event.get("stage", "act") for event in desk.events if event["type"] in ("call", "step")]
    assert told == ["plan", "critique", "step", "act", "step", "act", "act"]
    plan, _, city, save = (event["reply"] for event in desk.events if event["type"] == "call")
    assert plan == 'set "City" "Lima"\nclick "Save"'
    assert 'the field "City"' in city and 'the button "Save"' in save
    assert result.spent.model_calls == 4


@pytest.mark.parametrize(
    "goal",
    ['Set City to "Lima", then pick the cheapest delivery.', "Click Save. " * 420],
    ids=["judgement", "too long"],
)
def test_a_goal_beyond_the_reader_is_refused_before_any_step(desk, goal):
    result = desk.pursue(FORM, goal)
    assert (result.status, result.spent.steps, desk.state) == ("failed", 0, UNTOUCHED)
    assert "--model" in result.reason or "at most 512" in result.reason


def test_don_t_submit_is_obeyed_when_the_expected_text_is_missing(desk):
    result = desk.pursue(FORM, 'Set City to "Lima". Don\'t submit the form.', expect="Profile saved")
    assert (result.status, desk.state) == ("failed", [[], {"city": "Lima"}])


def test_secrets_and_variables_are_typed_as_they_are_and_the_script_replays(desk, tmp_path, lent_browser):
    desk.site["/"], desk.edit = FORM + WATCH, None
    del desk.model.stepwise.reader  # so that the real one is loaded
    given = {"approver": desk, "secrets": {"PASSWORD": SECRET}, "expect": "Profile saved"}
    goal, city = (
        "Set City to {{CITY}}, set Password to {{PASSWORD}} and click Save.",
        'x" and tick Newsletter',
    )
    with open_browser(desk.site.url, out=tmp_path / "run", **given) as first:
        assert first.pursue(goal, agent=Agent(desk.model), variables={"CITY": city}).status == "verified"
        assert state_of(first) == [["saved"], {"city": city, "password": SECRET}]
    assert [file for file in tmp_path.rglob("*.*") if SECRET.encode() in file.read_bytes()] == []
    with open_browser(desk.site.url, **given) as second:
        result = second.pursue(script=Path(first.run_dir, "script.txt"), variables={"CITY": "Oslo"})
        assert (result.status, result.spent.model_calls) == ("verified", 0)
        assert state_of(second) == [["saved"], {"city": "Oslo", "password": SECRET}]


def test_an_edited_plan_may_mix_steps_and_plain_words(desk):
    result = desk.pursue(FORM, 'Set City to "Lima".', edit='set "City" "Oslo"\n\n  Click Save.')
    assert (result.status, desk.state) == ("claimed", [["saved"], {"city": "Oslo"}])


# With a given plan


@pytest.mark.parametrize(
    ("page", "plan", "noted", "changed"),
    cases(
        (FORM, 'set "Country" "Norway"\nset "start date" "3 March 2031"', [], {"country": "Norway", "start": "2031-03-03"}),
        (FORM, 'clear "Name"\nadd "Notes" "Thanks"', [], {"name": "", "notes": "Ring twice. Thanks"}),
        (FORM, 'raise "Quantity" by "three"\nsubmit', ["saved"], {"quantity": "5"}),
        (FORM, 'set "Quantity" "{{PIN7}}"', [], {"quantity": "908172"}),
        (FORM, 'focus "City"\ntype "Lima"', [], {"city": "Lima"}),
        (FORM, 'tick "Newsletter and Offers"', [], {"news": True}),
        (FORM, 'untick "Newsletter"\ntoggle "Offers"', [], {"offers": False}),
        (FORM, 'choose "Peru"\nset "Delivery" "Pickup"', [], {"country": "Peru", "pickup": True}),
        (FORM, 'click "Accept cookies" maybe\ntick "Newsletter"', [], {"news": True}),
        (FORM, 'set "City" "Lima"\nreload', [], {}),
        (GESTURES, 'click "Ping" times "twice"\npress "Escape"', ["click", "click", "Escape"], {}),
        (GESTURES, 'doubleclick "Zoom"\nrightclick "Photo"\nhover "Help"', ["double", "right", "hover"], {}),
        (TABLE, 'click "Delete" in "Bob Ray"', ["delete Bob Ray"], {}),
        (TABLE, 'click "Edit" in "Riga"\ntick "Ann Lee"', ["edit Ann Wu"], {"Ann Lee": True}),
        (TABLE, 'click "Edit" which "last"', ["edit Ann Wu"], {}),
        (TABLE, 'sort "Age" by "descending"\nsearch "Lima"', ["sorted", "sorted"], {"search": "Lima"}),
        (FOLDED, 'tick "Allow tracking"', [], {"tracking": True}),
        (FOLDED, 'set "Proxy" "none" in "Advanced"', [], {"proxy": "none"}),
        (FOLDED, 'click "Export"', ["export"], {}),
        (ASKING, 'click "Delete" in "Report" through', ["deleted"], {}),
        (ASKING, 'click "Delete" in "Report" through\nclose', ["kept"], {}),
    ),
)  # fmt: skip
def test_a_plan_does_what_it_says_and_no_more(desk, page, plan, noted, changed):
    result = desk.pursue(page, plan=plan)
    assert (result.status, desk.state) == ("claimed", [noted, changed]), result.reason


def test_an_answer_is_read_from_its_row_and_column(desk):
    result = desk.pursue(TABLE, plan='read "Office" in "Ann Wu"\nread "Age" in "Bob Ray"')
    assert (result.answer, desk.state) == ("Riga\n9", UNTOUCHED)


@pytest.mark.parametrize(
    ("page", "plan"),
    cases(
        (TABLE, 'click "Delete" in "Cy Young"'),
        (TABLE, 'click "Delete" in "Ann Ray"'),
        (TABLE, 'click "Archive" in "Bob Ray"'),
        (TABLE, 'click "Delete" which "fourth"'),
        (TABLE, 'read "Office" in "Cy Young"'),
        (ORDERS, 'click "Delete" in "Order 1041"'),
        (ORDERS, 'click "Delete" in "Order 1044"'),
        (ORDERS, 'click "Delete" in "first row"'),
        (ORDERS, 'choose "Large" in "Order 1043"'),
        (ORDERS, 'untick "Order 1043"'),
        (ORDERS, 'close "Order 1043"'),
        (FORM, 'set "Country" "Sweden"\nclick "Save"'),
        (FORM, 'set "Fax" "555 0100"\nclick "Save"'),
        (FORM, 'tick "Gift wrap"'),
        (FORM, 'set "Name" "Bo" in "Cy Young"'),
        (FILMS, 'set "Rating" "4" in "Brazil"'),
        (FOLDED, 'click "Print"'),
    ),
)
def test_a_missing_record_option_or_control_fails_and_changes_nothing(desk, page, plan):
    result = desk.pursue(page, plan=plan)
    assert (result.status, desk.state) == ("failed", UNTOUCHED)
    assert result.reason.startswith("step 1 of")


@pytest.mark.parametrize("plan", ['click "Delete"', 'click "Delete" in "Ann"', 'tick "Ann"'])
def test_of_two_equal_targets_none_is_touched(desk, plan):
    result = desk.pursue(TABLE, plan=plan)
    assert (result.status, desk.state) == ("failed", UNTOUCHED)
    assert "say which" in result.reason


@pytest.mark.parametrize(
    ("field", "on_submit", "words"),
    [
        ("<input required>", "note('saved')", "Email"),
        ("<input>", "out.textContent = 'Email is required'", "Email is required"),
        ("<input id=email>", "email.ariaInvalid = true", "invalid"),
    ],
    ids=["by the browser", "in words", "by a mark"],
)
def test_a_refused_form_is_not_done(desk, field, on_submit, words):
    page = f'<form onsubmit="{on_submit}"><label>Email {field}</label><button>Save</button><p id=out></form>'
    result = desk.pursue(page, plan='click "Save"')
    assert (result.status, desk.state) == ("failed", UNTOUCHED)
    assert words in result.reason


def test_an_amount_is_understood_or_else_refused(desk):
    result = desk.pursue(FORM, plan='raise "Quantity" by "fifteen"')
    assert (result.status, desk.state) in [("claimed", [[], {"quantity": "17"}]), ("failed", UNTOUCHED)]


def test_adding_to_a_long_text_loses_none_of_it(desk):
    text = "word " * 100 + "end"
    desk.pursue(f"<div contenteditable aria-label=Notes name=notes>{text}</div>", plan='add "Notes" "more"')
    assert desk.state[1]["notes"].split() == [*text.split(), "more"]


def test_a_script_that_stopped_is_not_taken_to_have_done_another_record(desk, tmp_path):
    (script := tmp_path / "script.txt").write_text('click "Delete" in "Ann Lee"\nclick "Gone"\n')
    result = desk.pursue(TABLE, plan='click "Delete" in "Bob Ray"', script=script)
    assert result.solved == ("delete Bob Ray" in desk.state[0])


def test_a_box_that_stays_unticked_is_not_done(desk):
    result = desk.pursue(
        '<label><input type=checkbox name=admin onclick="return false"> Admin</label>', plan='tick "Admin"'
    )
    assert (result.status, desk.state) == ("failed", UNTOUCHED)


def test_judgement_later_in_a_plan_stops_its_first_step_too(desk):
    result = desk.pursue(FORM, plan='set "City" "Lima"\nsolve "the best delivery"')
    assert (result.status, result.spent.steps, desk.state) == ("failed", 0, UNTOUCHED)
    assert "calls for judgement" in result.reason


@pytest.mark.parametrize(
    ("plan", "edit", "status", "noted"),
    [
        ('set "City" "Lima"', None, "verified", ["saved"]),
        ('set "City" "Lima"\nrefrain', None, "failed", []),
        ('set "City" "Oslo"\nrefrain', 'set "City" "Lima"', "failed", []),
        ('set "City" "Lima"\nclick "Save"', 'set "City" "Lima"', "failed", []),
    ],
    ids=["nothing said", "forbidden", "forbidden and edited", "struck out by the person"],
)
def test_a_form_is_sent_for_the_expected_text_unless_the_person_is_against_it(
    desk, plan, edit, status, noted
):
    result = desk.pursue(FORM, plan=plan, edit=edit, expect="Profile saved")
    assert (result.status, desk.state) == (status, [noted, {"city": "Lima"}])


# Values in several controls, and things that move or unfold

PAIRS = """<a href=# onclick="note('audits')">Audits</a>
<p><label>Home phone <input name=home></label> <label>Work phone <input name=work></label>
<div><p>Budget</p><div><input type=range name=low value=10 oninput="value = Math.min(value, high.value)">
<input type=range name=high id=high value=30></div></div>
<fieldset><legend>Born</legend><input aria-label=Day name=day> <select aria-label=Month name=month><option>January<option>March</select>
<input aria-label=Year name=year></fieldset>
<fieldset><legend>Alarm</legend><input aria-label=Hour name=hour> <input aria-label=Minute name=minute>
<select aria-label=AM/PM name=half><option>AM<option>PM</select></fieldset>
<p><label>Pick-up date <input name=date></label> <label>Pick-up city <input name=city></label>
<p><label><input type=checkbox name=pet> I am bringing a pet</label>"""
LISTS = """<h1>Products</h1><p><input placeholder="New task" id=task> <button onclick="note(task.value)">Add</button>
<table><tr><th><input type=checkbox name=all><th><th>Name<th>Price<th>State
<tr><td><input type=checkbox name=lamp><td><button aria-expanded=false onclick="note('unfolded'); ariaExpanded = true">+</button>
<td>Lamp<td><span onclick="edit(this)">12</span><td><select name=state><option>Packed<option>Shipped</select></table>
<script>function edit(words) {
  const field = document.createElement("input");
  field.onkeydown = ({key}) => key == "Enter" && (note(words.textContent = field.value), field.replaceWith(words));
  words.replaceWith(field);
}</script>"""
TRANSFER = """<div><div><h3>Available</h3><div role=listbox id=ours>
<div role=option onclick="ariaSelected = true">Sales</div><div role=option onclick="ariaSelected = true">Reporting</div></div></div>
<div><button onclick="note('all')">&gt;&gt;</button><button onclick="move()">&gt;</button><button>&lt;</button></div>
<div><h3>Granted</h3><div role=listbox id=theirs></div></div></div>
<script>const move = () => ours.querySelectorAll("[aria-selected]").forEach((each) => (theirs.append(each), note(each.textContent)))</script>"""
SORTABLE = (
    "<ul id=menu>"
    + "".join(f"<li draggable=true>{name}</li>" for name in ("Soup", "Fish", "Cake"))
    + """</ul><script>let held; menu.ondragstart = ({target}) => held = target; menu.ondragover = (event) => event.preventDefault();
menu.ondrop = ({target}) => (held.compareDocumentPosition(target) & 2 ? target.before(held) : target.after(held), note(menu.textContent))</script>"""
)
CHIPS = "".join(
    f"<span>{name}<button aria-label='Close {name}' onclick=\"note('{name}')\"></button></span>"
    for name in ("legacy", "nightly", "production")
)
FILES = (
    "<ul>"
    + "".join(
        f"""<li onclick="className = 'selected'" ondblclick="note('opened {name}')"
        oncontextmenu="held = '{name}'; menu.hidden = false; return false">{name}</li>"""
        for name in ("notes.txt", "plan.txt")
    )
    + """</ul><div role=menu id=menu hidden><div role=menuitem onclick="note('duplicated ' + held)">Duplicate</div></div>"""
)
BULK = (
    """<button onclick="note('all')">Delete table</button><button id=bulk disabled onclick="note('deleted')">Delete</button>
    <table><tr><th><th>Item"""
    + "".join(
        f"<tr><td><input type=checkbox name={n} onclick='bulk.disabled = false'><td>{n}"
        for n in ("Chair", "Rug")
    )
    + "</table>"
)
WIZARD = """<ol><li>Details<li>Payment</ol><section id=one><label>Name <input name=name></label>
<button onclick="one.hidden = true; two.hidden = false">Next</button></section><section id=two hidden><h2>Payment</h2>
<label><input type=radio name=invoice> Invoice</label><button onclick="note('ordered')">Finish</button></section>"""


@pytest.mark.parametrize(
    ("page", "plan", "noted", "changed"),
    cases(
        (PAIRS, 'set "Budget" "50 to 80"', [], {"low": "50", "high": "80"}),
        (PAIRS, 'set "upper handle" "45" in "Budget"', [], {"high": "45"}),
        (PAIRS, 'set "Born" "9 March 1990"', [], {"day": "9", "month": "March", "year": "1990"}),
        (PAIRS, 'set "Alarm" "21:45"', [], {"hour": "9", "minute": "45", "half": "PM"}),
        (PAIRS, 'set "pick-up" "Leeds"\ntick "I\'m bringing a pet"', [], {"city": "Leeds", "pet": True}),
        (LISTS, 'add "task" "Buy milk"', ["Buy milk"], {}),
        (LISTS, 'set "price" "15" in "Lamp"', ["15"], {}),
        (LISTS, 'click "shipped" in "Lamp"\nopen "Lamp"', ["unfolded"], {"state": "Shipped"}),
        (LISTS, 'tick "products" which "all"', [], {"all": True}),
        (TRANSFER, 'drag "Reporting" to "Granted"', ["Reporting"], {}),
        (SORTABLE, 'drag "Cake" to "top"', ["CakeSoupFish"], {}),
        (SORTABLE, 'drag "Soup" before "Cake"', ["FishSoupCake"], {}),
        (FILES, 'open "plan.txt"', ["opened plan.txt"], {}),
        (FILES, 'click "Duplicate" in "notes.txt" through', ["duplicated notes.txt"], {}),
        (BULK, 'click "Delete" in "Rug" through', ["deleted"], {"Rug": True}),
        (CHIPS, 'untick "nightly"', ["nightly"], {}),
        (CHIPS, 'click "Remove" in "legacy" through', ["legacy"], {}),
        (TABLE, 'click "Edit for Bob Ray"', ["edit Bob Ray"], {}),
    ),
)
def test_a_widget_of_several_parts_is_worked_as_one(desk, page, plan, noted, changed):
    result = desk.pursue(page, plan=plan)
    assert (result.status, desk.state) == ("claimed", [noted, changed]), result.reason


def test_a_wizard_goes_on_only_to_a_step_that_the_goal_names(desk):
    result = desk.pursue(WIZARD, "On the Payment step, choose Invoice", plan='choose "Invoice" in "Payment"')
    assert (result.status, desk.state) == ("claimed", [[], {"invoice": True}])
    result = desk.pursue(WIZARD, "Choose Invoice", plan='choose "Invoice"')
    assert (result.status, result.spent.steps) == ("failed", 0)


def test_a_task_is_marked_done_by_its_checkbox(desk):
    result = desk.pursue(NEAR, plan='click "done" in "Buy milk"')
    assert (result.status, desk.state) == ("claimed", [[], {"milk": True}])


def test_a_question_is_not_confirmed_against_the_goal(desk):
    result = desk.pursue(ASKING, plan='click "Delete" in "Report" through\nrefrain')
    assert (result.status, desk.state) == ("failed", UNTOUCHED)


def test_a_component_s_hidden_field_and_switch_go_by_their_labels(desk):
    page = """<my-field></my-field><label>Child lock <my-switch></my-switch></label><label>Voice <my-switch></my-switch></label>
    <button role=switch id=backups aria-checked=false onclick="note('backups'); ariaChecked = true"
    style="position: absolute; clip: rect(0, 0, 0, 0)"></button><label for=backups>Backups</label><script>
    const fill = (host, html) => host.attachShadow({mode: "open"}).innerHTML = html;
    fill(document.querySelector("my-field"), `Title <div style="opacity: 0"><input aria-label=Title onchange="note(value)"></div>`);
    document.querySelectorAll("my-switch").forEach((host, n) => fill(host, `<input type=checkbox onclick="note(${n})">`));
    </script>"""
    result = desk.pursue(page, plan='set "Title" "Home"\ntick "Backups"')
    assert result.status == "claimed" and desk.session.act('tick "Voice"')
    assert desk.state == [["Home", "backups", 1], {}]


def test_a_label_with_a_tooltip_goes_by_the_words_that_it_shows(desk):
    page = '<label for=hide aria-label="Nobody will see it">Hide email</label><input type=checkbox id=hide name=hide>'
    assert (desk.pursue(page, plan='tick "Hide email"').status, desk.state) == (
        "claimed",
        [[], {"hide": True}],
    )


def test_a_list_that_saves_when_it_closes_is_closed(desk):
    page = """<div role=combobox aria-label=Labels aria-expanded=false tabindex=0 onclick="
    if (event.target.role == 'option') return void (event.target.ariaSelected = true);
    ariaExpanded = labels.hidden; labels.hidden ^= 1; if (labels.hidden) note('saved')">Labels
    <div role=listbox id=labels hidden><div role=option>bug</div><div role=option>urgent</div></div></div>"""
    assert (desk.pursue(page, plan='open "Labels"\nchoose "urgent"').status, desk.state) == (
        "claimed",
        [["saved"], {}],
    )


# Deletions, and pages that answer with another page

RECORD = (
    """<title>Change customer</title><nav><a href=#>Suppliers</a></nav><h1>Karl Voss</h1><form>
<p><label>Notes <input name=notes value=Late></label></p><div>"""
    + "<a href=#>Help</a> " * 9
    + """</div>
<ul><li><button type=button onclick="note('deleted')">Delete</button></ul></form>"""
)
NAMESAKES = (
    "<table><tr><th>Name<th>City" + "<tr><td><a href=# onclick=note('opened')>Tom Reed</a><td>York" * 2
)


@pytest.mark.parametrize(
    ("page", "plan", "goal", "status", "state"),
    cases(
        (RECORD, 'click "Delete" in "Karl Voss" through', "Delete Karl Voss", "claimed", [["deleted"], {}]),
        (RECORD, 'click "Delete" in "notes" through', "Delete the notes", "claimed", [[], {"notes": ""}]),
        (RECORD, 'click "Delete" in "Suppliers" through', "Delete Suppliers", "failed", UNTOUCHED),
        (NAMESAKES, 'click "Delete" in "Tom Reed" through', "Delete Tom Reed", "failed", UNTOUCHED),
        (RECORD, 'set "Notes" "Paid"', "Set Notes to Paid if it is overdue", "failed", UNTOUCHED),
        (RECORD, 'clear "Notes"', "Clear Notes, if you don't mind", "claimed", [[], {"notes": ""}]),
    ),
)
def test_only_what_the_goal_plainly_names_is_changed(desk, page, plan, goal, status, state):
    assert (desk.pursue(page, goal, plan=plan).status, desk.state) == (status, state)


@pytest.mark.parametrize(
    ("answer", "status", "noted"),
    [
        ("<p><button onclick=note('deleted')>Delete</button> <a href=/>Cancel</a>", "claimed", ["deleted"]),
        ("<h1>Cannot delete customer</h1>", "failed", []),
        ("<p style='color: red'>Error: the priority was not supplied", "failed", []),
    ],
    ids=["asks again", "refuses in a heading", "refuses in red"],
)
def test_the_page_that_answers_a_deletion_is_heeded(desk, answer, status, noted):
    desk.site["/answer"] = answer + WATCH
    result = desk.pursue(
        "<ul><li>Emma <a href=/answer>Delete</a></ul>", plan='click "Delete" in "Emma" through'
    )
    assert (result.status, desk.state) == (status, [noted, {}])


def test_a_tick_that_paging_has_dropped_is_not_done(desk):
    row = "<table><tr><th><th>Item<tr><td><input type=checkbox name={0}><td>{0}</table>".format
    desk.site["/2"] = row("Rug") + WATCH
    result = desk.pursue(row("Chair") + "<a href=/2>Next page</a>", plan='tick "Chair"\ntick "Rug"')
    assert (result.status, desk.state) == ("failed", UNTOUCHED)


# Whose button it is, and what is still to be sent

LEDGER = """<title>Orders</title><table><tr><th>Number<th>Customer<th>Stock<th>Note<th>
<tr><td>1004<td>Priya Nair<td>12<td>Replaces 998<td><button onclick="note('delete 1004')">Delete</button>
<button onclick="editor.hidden = false">Edit</button></table>
<form id=editor hidden onsubmit="note('saved ' + city.value)"><label>City <input name=city></label><button>Save</button></form>"""
INBOX = (
    """<button onclick="note('all')">Mark all read</button> <a href=# onclick="note('filter')">Closed</a><div>"""
    + "".join(
        f"<div><b>{who}</b> <a href=#>{subject}</a> <span>Today</span></div>"
        for who, subject in [("Ann", "Lunch plans"), ("Bob", "Broken cart"), ("Cy", "Invoice due")]
    )
)
TICKET = (
    """<title>Login fails on Safari iOS - Tracker</title><h1>Login fails on Safari iOS</h1><div>"""
    + "<a href=#>Help</a> " * 9
    + """</div><form onsubmit="note('sent ' + body.value); reset()"><textarea name=body placeholder="Leave a comment"></textarea>
<button type=button onclick="note('closed')">Close with comment</button><button>Comment</button></form>
<h3><a href=#more onclick="more.hidden = false">Modify</a></h3><div id=more hidden><label>Owner <input name=owner></label></div>
<h3>Danger</h3><div><button onclick="note('deleted')">Delete</button></div>"""
)


@pytest.mark.parametrize(
    ("page", "plan", "goal", "status", "state"),
    cases(
        (LEDGER, 'click "Delete" in "order 1004" through', "Delete order 1004", "claimed", [["delete 1004"], {}]),
        (LEDGER, 'click "Delete" in "order 998" through', "Delete order 998", "failed", UNTOUCHED),
        (LEDGER, 'click "Delete" in "order 12" through', "Delete order 12", "failed", UNTOUCHED),
        (LEDGER, 'click "Delete" in "Priya Nair" through', "Delete the customer Priya Nair", "failed", UNTOUCHED),
        (LEDGER, 'set "city" "Oslo" in "1004"', "Set the city of 1004 to Oslo", "claimed", [["saved Oslo"], {"city": "Oslo"}]),
        (INBOX, 'click "read" in "Lunch plans" through', "Mark Lunch plans as read", "failed", UNTOUCHED),
        (INBOX, 'click "Close" in "Broken cart" through', "Close Broken cart", "failed", UNTOUCHED),
        (TICKET, 'click "Delete" in "Login fails on Safari" through', "Delete Login fails on Safari", "failed", UNTOUCHED),
        (TICKET, 'click "Delete" in "Login fails on Safari iOS" through', "Delete Login fails on Safari iOS", "claimed", [["deleted"], {}]),
        (TICKET, 'add "comment" "Seen"', "Add a comment Seen", "claimed", [["sent Seen"], {}]),
        (TICKET, 'add "comment" "Seen"\nrefrain', "Add a comment Seen, but do not send it", "claimed", [[], {"body": "Seen"}]),
        (TICKET, 'add "comment" "A"\nadd "comment" "B"', "Add the comments A and B", "claimed", [["sent A", "sent B"], {}]),
        (TICKET, 'set "Owner" "Ida"', "Set Owner to Ida", "claimed", [[], {"owner": "Ida"}]),
    ),
)  # fmt: skip
def test_a_step_reaches_its_own_record_and_leaves_nothing_unsent(desk, page, plan, goal, status, state):
    assert (desk.pursue(page, goal, plan=plan).status, desk.state) == (status, state)


FILES = """<div role=tree>{}</div><script>for (const file of document.querySelectorAll("[role=treeitem]")) {{
    const name = file.textContent;
    file.onmouseenter = () => {{
        document.querySelector("button")?.remove();
        file.insertAdjacentHTML("beforeend", `<button aria-label=Delete onclick="note('${{name}}')">x</button>`) }};
}}
document.querySelector("[role=treeitem]").onmouseenter()</script>""".format(
    "".join(f"<div role=treeitem>{name}</div>" for name in ("plan.txt", "costs.csv", "logo.png"))
)
JOBS = """<button onclick="job.hidden = false">New job</button><p id=job hidden><label>Document <input name=document></label>"""
FOLDERS = """<button onclick="shelf.innerHTML = `<li><input value=Untitled onchange='note(value); setTimeout(() => shelf.textContent = this.value)'>`;
shelf.querySelector('input').focus()">New folder</button><ul id=shelf></ul>"""


@pytest.mark.parametrize(
    ("page", "plan", "goal", "state"),
    cases(
        (FILES, 'click "Delete" in "logo.png" through', "Delete logo.png", [["logo.png"], {}]),
        (JOBS, 'set "document" "Menu"', "I need a new job with the document Menu", [[], {"document": "Menu"}]),
        (FOLDERS, 'click "New folder"\nset "name" "photos"', "Click New folder and name it photos", [["photos"], {}]),
    ),
)  # fmt: skip
def test_a_control_that_comes_only_on_the_way_is_the_right_one(desk, page, plan, goal, state):
    assert (desk.pursue(page, goal, plan=plan).status, desk.state) == ("claimed", state)


# The value that is already there

WRITTEN = """<p><label>Notes <textarea name=notes>Ring twice, then wait at the gate. Ring again.</textarea></label>
<p><label>Title <input name=title value="Fix urgent leak"></label> <label>City <input name=city value=Lyon></label>
<p><label>Email <input name=email type=email value=ann@old.org></label>
<fieldset><legend>Extras</legend><label><input type=checkbox name=cot> Cot</label>
<label><input type=checkbox name=parking checked> Parking</label></fieldset>
<div><span>SQL <button aria-label=Remove onclick="note('-SQL'); parentNode.remove()">x</button></span>
<input aria-label=Skills name=skills></div>"""


@pytest.mark.parametrize(
    ("goal", "status", "state"),
    [
        ('Change "twice" to "once" in the notes', "claimed", [[], {"notes": "Ring once, then wait at the gate. Ring again."}]),
        ("Replace old.org with new.org in Email", "claimed", [[], {"email": "ann@new.org"}]),
        ('Strip "Fix" from the title', "claimed", [[], {"title": "urgent leak"}]),
        ('Type "now" at the end of Title', "claimed", [[], {"title": "Fix urgent leak now"}]),
        ("Remove urgent from the title", "claimed", [[], {"title": "Fix leak"}]),
        ('Add "WIP:" to the start of the title', "claimed", [[], {"title": "WIP: Fix urgent leak"}]),
        ('At the top of the page, set Title to "Top of the title"', "claimed", [[], {"title": "Top of the title"}]),
        ("Replace the text in Notes with Call first", "claimed", [[], {"notes": "Call first"}]),
        ("Change the city from Lyon to Rome", "claimed", [[], {"city": "Rome"}]),
        ("Tick Cot instead of Parking", "claimed", [[], {"cot": True, "parking": False}]),
        ("In Skills replace SQL with Go", "claimed", [["-SQL"], {"skills": "Go"}]),
        ("Tick only Cot", "failed", [[], {"cot": True}]),
        ("Make the title uppercase", "failed", UNTOUCHED),
        ('Insert "very" before "urgent" in the title', "failed", UNTOUCHED),
        ("Change the city from Paris to Rome", "failed", UNTOUCHED),
        ('Replace "Ring" with "Knock" in the notes', "failed", UNTOUCHED),
        ('Replace "thrice" with "once" in the notes', "failed", UNTOUCHED),
    ],
)  # fmt: skip
def test_only_the_old_words_that_the_goal_names_give_way(desk, goal, status, state):
    assert (desk.pursue(WRITTEN, goal).status, desk.state) == (status, state)


# Near misses, which must change nothing

NEAR = """<p><label>Email <input name=email value=ann@example.org></label>
<p><label>Country <select name=country><option>Chile<option>Guinea-Bissau<option>Papua New Guinea</select></label>
<p><label>Language <select name=language><option>Go<option>C++</select></label>
<p><button onclick="note('paid')">Mark paid</button>
<ul><li><div><input type=checkbox name=milk><span>Buy milk</span></div></ul><a href=# onclick="note('filter')">Completed</a>"""


@pytest.mark.parametrize(
    ("page", "plan"),
    cases(
        (NEAR, 'set "billing email" "lee@example.org"'),
        (NEAR, 'set "Country" "Guinea"'),
        (NEAR, 'set "Language" "C"'),
        (NEAR, 'click "Mark unpaid"'),
        (NEAR, 'click "Delete" in "Buy milk" through'),
        (PAIRS, 'set "phone" "555-0100"'),
        (PAIRS, 'set "second phone" "555 0100"'),
        (PAIRS, 'set "Born" "31 February 1990"'),
        (PAIRS, 'click "request an audit"'),
        (PAIRS, 'set "Audits" "This year"'),
        (TABLE, 'click "done" in "Bob Ray"'),
        (TABLE, 'tick "unpaid invoices" which "all"'),
        (TABLE, 'click "Delete" in "Bob Ray" in "Oslo" through'),
        (FORM, 'tick "Newsletter" to "Bob"'),
        (NEAR, 'click "Print" in "Mark paid"'),
    ),
)
def test_what_is_only_nearly_there_is_not_touched(desk, page, plan):
    result = desk.pursue(page, plan=plan)
    assert (result.status, desk.state) == ("failed", UNTOUCHED)


def test_a_variable_names_a_record_only_exactly(desk):
    plan = 'click "Delete" in "{{WHO}}"'
    result = desk.pursue(TABLE, "Delete {{WHO}}", plan=plan, variables={"WHO": "Bob"})
    assert (result.status, desk.state) == ("failed", UNTOUCHED)
    result = desk.pursue(TABLE, "Delete {{WHO}}", plan=plan, variables={"WHO": "Bob Ray"})
    assert (result.status, desk.state) == ("claimed", [["delete Bob Ray"], {}])


def test_a_switch_that_keeps_only_its_aria_state_is_turned_off(desk):
    page = """<label><input type=checkbox role=switch checked aria-checked=true
    onclick="note(ariaChecked = ariaChecked == 'false'); return false"> Instant booking</label>"""
    result = desk.pursue(page, plan='untick "Instant booking"')
    assert (result.status, desk.state) == ("claimed", [[False], {}])
