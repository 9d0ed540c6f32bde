"""A replay acts on the record that was meant, or on none. Each test is judged by what the page was sent."""

import random
import re
from contextlib import closing
from html import escape
from urllib.parse import unquote

import pytest

from rci_agent.agent.job import Job
from rci_agent.agent.mind import Mind
from rci_agent.approval import Unattended
from rci_agent.browser.live_env import LiveEnv
from rci_agent.instructions.parser import parse
from rci_agent.instructions.recording import record
from rci_agent.instructions.scripts import ParsedScript, UnkeptValue
from rci_agent.runtime.operator import Operator
from rci_agent.runtime.run import new_run
from rci_agent.runtime.secrets import Secrets

HEAD = "<script>const hit = (what) => { const r = new XMLHttpRequest(); r.open('GET', '/hit/' + encodeURIComponent(what), false); r.send() }</script>"
NAMES = [
    "Bob",
    "Bobby",
    "Bob Smith",
    "Mary Bob",
    "Bob - copy",
    "Carol",
    "Carol-Ann",
    "O'Carol",
    'Dan "D"',
    "Eve",
]
NUMBERS = ["7", "17", "7.5", "70", "007", "7-2", "1", "2", "3"]


class Desk:
    """Records on one page and replays on another, in the browser that the tests share."""

    def __init__(self, browser, site, folder):
        self.site, self._browser, self._folder = site, browser, folder
        self.recording = self.result = None

    def _work(self, html, job, secrets, work):
        self.site["/"], self.site.hits = HEAD + html, []
        with closing(LiveEnv(self._browser, self.site.url, self._folder / "downloads")) as env:
            env.target_wait_s = 0
            operator = Operator(env, new_run("browse", Unattended(yes=True), secrets))
            operator.purpose = job.purpose
            self.result = work(operator, env)
        return operator

    def record(self, html, goal, *lines, secrets=None, **values):
        """In a line, `#ID` is the ref of the element with that `id`, as a model would give it."""
        job = Job.of("browser", goal, None, values, None, Secrets(secrets), True)

        def steps(operator, env):
            for line in (*lines, "done"):
                refs = {node["id"]: node["ref"] for node in env.page.whole().root.walk() if node["id"]}
                step = operator.act(parse(re.sub(r"#([\w-]+)", lambda m: refs[m[1]], line)), "model")  # noqa: B023
                assert step.ok, step.report

        operator = self._work(html, job, secrets, lambda o, env: o.attempt(lambda: steps(o, env), job.goal))
        assert self.result.solved, self.result.reason
        self.recording = record(operator.events, values, operator.run.secrets.typable)
        return [line for line in self.recording.text.splitlines()[:-1] if not line.startswith("#")]

    def replay(self, html, script=None, secrets=None, **values):
        """What the page was sent."""
        parsed = ParsedScript.parse(script or self.recording.text, "browser")
        job = Job.of("browser", "", parsed, values, None, Secrets(secrets), False)
        self._work(html, job, secrets, lambda operator, _: Mind(print, None, {}).work_on(operator, job))
        return [unquote(hit.path[5:]) for hit in self.site.hits if hit.path.startswith("/hit/")]


@pytest.fixture
def desk(browser, site, tmp_path):
    return Desk(browser, site, tmp_path)


def delete(key, index, label="Delete"):
    return f'<button id=b{index} data-key="{escape(key)}" onclick="hit(this.dataset.key)">{label}</button>'


# Each takes the key of a record, another key that it mentions, and its button.
LAYOUTS = {
    "table": (
        "<table><tr><th>No.<th>Name<th>Boss<th>Notes<th>{}</table>",
        "<tr><td>{place}<td>{key}<td>{other}<td>ask {other}, {place} minutes ago<td>{button}",
    ),
    "bare table": ("<table>{}</table>", "<tr><td><a href='#'>{key}</a><td>{other}<td>{button}"),
    "grid": (
        "<style>[role=row]{{display:flex}} [role=row]>*{{width:150px}}</style><div role=grid><div role=row>"
        "<div role=columnheader>Boss</div><div role=columnheader>Name</div></div>{}</div>",
        "<div role=row><div role=gridcell>{other}</div><div role=gridcell>{key}</div><div role=gridcell>{button}</div></div>",
    ),
    "cards": (
        "<h1>People</h1><div>{}</div>",
        "<div class=box><h3>{key}</h3><p>Boss: <b>{other}</b></p><div>{place} posts {button}</div></div>",
    ),
    "list": ("<ul>{}</ul>", "<li><span>{key}</span> <small>with <i>{other}</i></small> {button}"),
}


def page_of(layout, keys, others, locked=()):
    frame, row = LAYOUTS[layout]
    rows = (
        row.format(
            place=n + 1, key=escape(key), other=escape(other), button="" if key in locked else delete(key, n)
        )
        for n, (key, other) in enumerate(zip(keys, others, strict=False))
    )
    return frame.format("".join(rows))


def check_replays(desk, layout, seed, replays):
    chance = random.Random(f"{layout}{seed}")
    pool = NUMBERS[:6] if seed % 2 else NAMES

    def some():
        return chance.sample(pool, chance.choice([1, 2, 4, 6]))

    keys = some()
    was = chance.randrange(len(keys))
    others = chance.choices([key for key in pool if key != keys[was]], k=9)
    desk.record(page_of(layout, keys, others), "Delete {{WHO}}.", f"click #b{was}", WHO=keys[was])
    assert not desk.recording.warnings
    for _ in range(replays):
        keys = some()
        keys += chance.sample(keys, chance.choice([0, 0, 1]))
        who, locked = chance.choice(keys + pool[:2]), chance.sample(keys, chance.choice([0, 0, 1]))
        page = page_of(layout, keys, chance.choices([who, *pool], [5, *[1] * len(pool)], k=9), locked)
        wanted = [who] if keys.count(who) == 1 and who not in locked else []
        assert (desk.replay(page, WHO=who), desk.result.solved) == (wanted, bool(wanted)), (
            f"{desk.recording.text}{who}\n{page}\n{desk.result.reason}"
        )


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("seed", range(2))
def test_a_replay_touches_its_own_record_or_none(desk, layout, seed):
    check_replays(desk, layout, seed, replays=3)


def table(*names, cell="<button id=b{n} onclick='hit(`{name}`)'>Delete</button>"):
    rows = (f"<tr><td>{name}<td>{cell.format(n=n, name=name)}" for n, name in enumerate(names))
    return f"<table><tr><th>Name<th>{''.join(rows)}</table>"


def test_a_record_is_named_even_with_no_variable_and_no_other_row(desk):
    assert desk.record(table("Bob"), "Delete Bob.", "click #b0") == ['click "Delete" in "Bob" under "Name"']
    assert desk.replay(table("Bob Smith")) == []
    assert desk.replay(table("Ann", "Bob")) == ["Bob"]


def test_words_that_the_model_chose_give_way_to_the_goal_s(desk):
    page = table("Ann<td>a@x.org", "Bob<td>b@x.org").replace("<th>Name", "<th>Name<th>Mail")
    script = desk.record(page, "Delete {{WHO}}", 'click "Delete" in "b@x.org"', WHO="Bob")
    assert script == ['click "Delete" in "{{WHO}}" under "Name"']


def test_the_words_of_a_record_as_a_person_writes_them(desk):
    page = table("Ada Lovelace", "Bob", "Bob Smith", "Cy Smith", "Order 17")
    lines = ['click "Delete" in "Ada"', 'click "Delete" in "bob"', 'click "Delete" in "{{ID}}"']
    script = "\n".join([*lines, 'click "Delete" in "Smith"'])
    assert desk.replay(page, script, ID="17") == ["Ada Lovelace", "Bob", "Order 17"]
    assert "fits 2 elements" in desk.result.reason
    assert desk.replay(page, 'click "Delete" in "{{WHO}}" exactly', WHO="Ada") == []
    assert "Ada Lovelace" in desk.result.reason
    assert desk.replay(page, 'click "Delete" in "Bob"... under "Name"') == ["Bob"]


def test_a_stressed_part_of_a_name_and_the_words_that_were_searched_for_are_no_record(desk):
    page = "<h2>Bob</h2><input value=Bob>" + table("<mark>Bob</mark> Smith")
    assert desk.replay(page, 'click "Delete" in "{{WHO}}" exactly', WHO="Bob") == []
    assert desk.replay(page.replace("mark>Bob", "mark>Ann"), 'click "Delete" in "{{WHO}}"', WHO="Bob") == []
    assert desk.replay(page.replace("<h2>Bob</h2>", ""), 'click "{{WHO}}"', WHO="Bob") == []
    assert not desk.result.solved


@pytest.mark.parametrize(
    "ask",
    [
        "confirm(`Delete ${who}?`) && hit(who)",
        "d.innerHTML = `<p>Really delete <b>${who}</b>?</p><button onclick='hit(&quot;${who}&quot;)'>Yes</button>`; d.showModal()",
        "m.innerHTML = `<h1>Editing ${who}</h1><p>Boss: Carol</p><button onclick='hit(&quot;${who}&quot;)'>Yes</button>`",
    ],
)
def test_a_dialog_or_a_page_about_another_record_is_not_answered(desk, ask):
    def page(suffix):
        rows = table(
            "Bob", "Carol", cell="<button id=b{n} onclick='ask(`{name}" + suffix + "`)'>Open</button>"
        )
        return f"<main id=m>{rows}</main><dialog id=d></dialog><script>function ask(who) {{ {ask} }}</script>"

    desk.record(
        page(""),
        "Delete {{WHO}}",
        "click #b0",
        "dialog accept" if "confirm" in ask else 'click "Yes"',
        WHO="Bob",
    )
    assert desk.replay(page(""), WHO="Carol") == ["Carol"]
    assert desk.replay(page(" Smith"), WHO="Carol") == []


def test_a_checkbox_ends_in_the_state_that_was_recorded(desk):
    box = "<input type=checkbox id=b{n} onchange='hit(`{name} ${{checked}}`)'"
    script = desk.record(table("Ann", "Bob", cell=box + ">"), "Pick {{WHO}}", "click #b1", WHO="Bob")
    assert script == ['tick the checkbox in "{{WHO}}" under "Name"']
    assert desk.replay(table("Bob", "Ann", cell=box + ">"), WHO="Ann") == ["Ann true"]
    assert (desk.replay(table("Bob", "Ann", cell=box + " checked>"), WHO="Ann"), desk.result.solved) == (
        [],
        True,
    )


def test_a_drag_goes_by_its_records_and_not_by_their_places(desk):
    def page(*names):
        item = "<li onmouseup='hit(`${{from}} to {1}`)'><button id=h{0} aria-label='Drag Item {0} of {2}' onmousedown='from = `{1}`'>=</button> {1}"
        return "<ul>" + "".join(item.format(n, name, len(names)) for n, name in enumerate(names, 1))

    (line,) = desk.record(
        page("News", "Arts", "Sport"), "Put {{WHAT}} before News", "drag #h3 #h1", WHAT="Sport"
    )
    assert not re.search(r"\d", line)
    assert desk.replay(page("Travel", "Arts", "News", "Sport"), WHAT="Arts") == ["Arts to News"]


def test_a_cell_goes_by_its_column_and_a_count_is_no_part_of_a_name(desk):
    def page(count, *goods):
        rows = "".join(
            f"<tr><td>{g}<td id={g} tabindex=0 onclick='hit(`{g}`)'>{count + n}.50"
            for n, g in enumerate(goods)
        )
        return f"<a id=p href=# onclick='hit(`pages`)'>{count} Pages</a><table><tr><th>Good<th>Price{rows}</table>"

    script = desk.record(page(5, "nail", "saw"), "Price of {{GOOD}}", "click #p", "click #saw", GOOD="saw")
    assert script == ['click "Pages"', 'click the cell under "Price" in "{{GOOD}}" under "Good"']
    assert desk.replay(page(6, "saw", "axe", "nail"), GOOD="nail") == ["pages", "nail"]


def test_a_record_far_down_a_long_page_or_not_yet_drawn_is_found(desk):
    names = [f"user{n}" for n in range(900)]
    desk.record(table(*names), "Delete {{WHO}}", "click #b800", WHO="user800")
    assert desk.replay(table(*names), WHO="user89") == ["user89"]
    assert desk.replay(table(*names, "user1"), WHO="user1") == []
    drawn = """<div id=s style="height:200px;overflow:auto"><div style="height:3000px"><table id=t style="position:relative"></table></div></div>
        <script>(s.onscroll = () => { const top = Math.floor(s.scrollTop / 30); t.style.top = `${top * 30}px`;
        t.innerHTML = '<tr><th>Name<th>' + Array.from({length: 6}, (_, n) =>
        `<tr><td>user${top + n}<td><button onclick="hit('user${top + n}')">Delete</button>`).join('') })()</script>"""
    assert desk.replay(drawn, WHO="user41") == ["user41"]


def test_a_record_that_a_value_only_led_to_fixes_that_value(desk):
    page = "<input type=search id=q>" + table("Ann", "Bob")
    desk.record(page, "Delete whoever has {{MAIL}}", 'fill #q "{{MAIL}}"', "click #b1", MAIL="b@x.org")
    assert list(desk.recording.unkept) == ["MAIL"]
    with pytest.raises(UnkeptValue, match="MAIL"):
        desk.replay(page, MAIL="a@x.org")


def test_equal_rows_are_not_told_apart_by_their_position(desk):
    desk.record(table("Bob", "Bob"), "Delete the second Bob", "click #b1")
    assert "position" in desk.recording.warnings[0]
    assert desk.replay(table("Bob", "Bob")) == []


def test_detours_are_left_out_unless_they_sent_something(desk, site):
    site["/help"] = "<p>Help"
    page = f"""<a href=/help>Help</a> <button onclick="fetch('/w', {{method: 'POST'}})">Ping</button>
        <input id=n aria-label=Note>{table("Ann", "Bob", cell="<button id=b{n} onclick='confirm(1) && hit(`{name}`)'>Delete</button>")}"""
    steps = [
        'click "Help"',
        "back",
        'click "Delete" in "Ann"',
        "dialog dismiss",
        'click "Ping"',
        "press escape",
    ]
    script = desk.record(page, "Write b", *steps, 'fill #n "a"', 'fill #n "b"')
    assert script == ['click "Ping"', "press escape", 'fill "Note" "b"']


def test_a_part_of_a_secret_in_a_name_is_found_again(desk):
    page = "<button onclick='hit(`{0}`)'>Key {0}</button>"
    script = desk.record(
        page.format("K3Y-9F8E7D6C"), "Open it", "click 1", secrets={"PW": "k3y-9f8e7d6c5b4a"}
    )
    assert script == ['click "Key {{PW-upper-1to12}}"']
    assert desk.replay(page.format("K3Y-0A1B2C3D"), secrets={"PW": "k3y-0a1b2c3d4e5f"}) == ["K3Y-0A1B2C3D"]


def test_keys_that_count_their_way_to_a_suggestion_say_which_one_they_mean(desk):
    def page(*names):
        options = "".join(f"<li role=option id=o{n}>{name}" for n, name in enumerate(names))
        return f"""<input id=q role=combobox aria-label=To><ul role=listbox>{options}</ul><script>q.onkeydown = (e) => {{
            if (e.key == 'ArrowDown') q.ariaActiveDescendantElement = o0;
            if (e.key == 'Enter') hit(o0.textContent) }}</script>"""

    desk.record(
        page("Bob", "Bobby"), "Write to {{WHO}}", 'fill #q "Bob"', "press arrowdown", "press enter", WHO="Bob"
    )
    assert desk.replay(page("Carol", "Caroline"), WHO="Carol") == ["Carol"]
    assert desk.replay(page("Caroline", "Carol"), WHO="Carol") == []


def test_the_only_card_of_a_list_is_known_by_its_title_and_not_by_the_page_s(desk):
    def page(*orders):
        card = (
            "<div class=o><h3>Order #{0} - 7 items</h3><a id=a{0} href=# onclick='hit(`{0}`)'>Open</a></div>"
        )
        return "<h1>Order #7 - found</h1>" + "".join(map(card.format, orders))

    desk.record(page(8), "Open order {{ID}}", "click #a8", ID="8")
    assert desk.replay(page(17, 7), ID="7") == ["7"]
    assert desk.replay(page(17), ID="7") == []


def test_a_day_is_picked_only_in_its_own_month(desk):
    def page(month):
        days = "".join(f"<td id=d{n} tabindex=0 onclick='hit(`{n} {month}`)'>{n}" for n in range(11, 18))
        return f"<div><b>{month}</b><table><tr>{'<th>Day' * 7}<tr>{days}</table></div>"

    desk.record(page("March 2031"), "Book {{DAY}}", "click #d14", DAY="2031-03-14")
    assert desk.replay(page("May 2032"), DAY="2032-05-12") == ["12 May 2032"]
    assert desk.replay(page("March 2031"), DAY="2031-04-12") == []
