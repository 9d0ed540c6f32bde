"""`collect` and `read` on live pages, judged by the file and by what the server was asked."""

import csv
import json
import time
from urllib.parse import parse_qs, urlsplit

import pytest
from live_steps import steps_on  # noqa: F401
from scripted import ScriptedModel

from rci_agent.api import Agent, Unattended, browse, open_browser
from rci_agent.browser.collecting import sweeping, turning


@pytest.fixture(autouse=True)
def short_rests(monkeypatch):
    """These pages announce all that they wait for, so nothing needs long to prove that it has ended."""
    for module, names in (
        (sweeping, ["FEEDING_S", "REDRAW_S"]),
        (turning, ["SAYS_NOTHING_S", "SAYS_MORE_S", "PAGER_RETURNS_S", "SHORT_PAGE_S"]),
    ):
        for name in names:
            monkeypatch.setattr(module, name, 0.1)


@pytest.fixture
def on(steps_on):  # noqa: F811
    return steps_on


def sheet(steps):
    with steps.env.collector.haul.path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def first_column(steps):
    return [row[0] for row in sheet(steps)[1:]]


def table(*names):
    return "<table><tr><th>Name<th>Kind" + "".join(f"<tr><td>{name}<td>x" for name in names) + "</table>"


def page_number(request):
    return int(parse_qs(urlsplit(request.path).query).get("page", ["1"])[0])


def test_spans_headers_footers_fields_and_nested_tables(on, site):
    steps = on("""<table><thead><tr><th rowspan=2>Town ▲<th colspan=2>Sales<tr><th>Q1<th>Q2</thead>
        <tr><td rowspan=2><a href=/oslo>Oslo</a><td>-5<td>=1+1<span hidden>no</span>
        <tr><td colspan=2>closed <tr><th colspan=3>South
        <tr><td><table><tr><td>a<td>b<tr><td>c</table><td><input value=007><td><img alt=Yes>
        <tr hidden><td>gone<td>1<td>2 <tfoot><tr><td>Total<td>9<td>9</table>""")
    assert "Total | 9 | 9" in steps.do('collect "Q2"')
    assert sheet(steps) == [
        ["Town", "Sales / Q1", "Sales / Q2", "Town link"],
        ["Oslo", "-5", "'=1+1", f"{site.url}oslo"],
        ["Oslo", "closed", "closed", f"{site.url}oslo"],
        ["South", "", "", ""],
        ["a b\nc", "007", "Yes", ""],
    ]


def test_a_control_that_jumps_to_the_last_page_is_no_whole_reading(on, site):
    def page(request):
        number = page_number(request)
        request.reply(f"{table(number)}<a aria-current=page href=#>{number}</a> <a href=/list?page=9>»</a>")

    site["/list"] = page
    steps = on("<a href=/list>List</a>")
    steps.do('click "List"')
    assert "from page 1 to page 9" in steps.act('collect "Name" through "»"').report


def test_a_second_table_adds_its_columns_and_none_is_read_twice(on):
    split = "<div><div><table><tr><th>Age<th>Who</table></div><div><table><tr><td>7<td>Cy</table></div></div>"
    shadow = (
        f"<div id=host></div><script>host.attachShadow({{mode: 'closed'}}).innerHTML = '{split}'</script>"
    )
    steps = on(f'<iframe srcdoc="{table("Al", "Al")}"></iframe>{shadow}')
    steps.do('collect "Kind"', 'collect "Age"')
    assert "added 0 rows" in steps.do('collect "Al"')
    assert sheet(steps) == [
        ["Name", "Kind", "Age", "Who"],
        ["Al", "x", "", ""],
        ["Al", "x", "", ""],
        ["", "", "7", "Cy"],
    ]


def test_cards_keep_each_field_in_its_column(on, site):
    def card(n):
        sale = "<em class=badge>Sale</em>" * (n == 2)
        tags = "<ul><li>new<li>red</ul>" * (n == 0)
        return (
            f"<div class=card>{sale}<h3><a href=/p{n}>Thing {n}</a></h3><p class=price>${n}</p>{tags}</div>"
        )

    steps = on(
        f"<h1>Shop</h1><main><div class=row>{card(0)}{card(1)}</div><div class=row>{card(2)}{card(3)}</div></main>"
    )
    steps.do('collect "Thing 1"')
    header, *rows = sheet(steps)
    records = [dict(zip(header, row, strict=True)) for row in rows]
    assert [(each["title"], each["price"], each["badge"], each["title link"]) for each in records] == [
        (f"Thing {n}", f"${n}", "Sale" * (n == 2), f"{site.url}p{n}") for n in range(4)
    ]
    assert steps.operator.events[-1]["replay"] == "collect //main"


def test_a_list_that_recycles_its_elements_keeps_equal_rows(on):
    steps = on("""<div id=box style="height:200px;overflow:auto"><div id=all style="height:1200px;position:relative"></div></div><script>
        all.innerHTML = '<p style="position:absolute;margin:0;height:20px"></p>'.repeat(11)
        function draw() { const first = Math.min(Math.floor(box.scrollTop / 20), 49);
          [...all.children].forEach((p, i) => { const n = first + i; p.style.top = n * 20 + 'px'; p.textContent = n > 9 && n < 45 ? 'same' : 'row ' + n }) }
        box.onscroll = draw; box.scrollTop = 1000; draw()</script>""")
    steps.do('collect "row 55"')
    assert first_column(steps) == ["same" if 9 < n < 45 else f"row {n}" for n in range(60)]


def test_a_feed_that_only_grows_longer_is_scrolled_on(on):
    steps = on("""<div id=box style="height:100px;overflow:auto"><div id=all style="height:200px;position:relative"></div></div><script>
        function draw() { const first = Math.floor(box.scrollTop / 20)
          all.innerHTML = [0, 1, 2, 3, 4].map((i) => `<p style="position:absolute;margin:0;height:20px;top:${(first + i) * 20}px">row ${first + i}`).join('')
          if (first == 5) setTimeout(() => all.style.height = '400px', 200) }
        box.onscroll = draw; draw()</script>""")
    steps.do('collect "row 1"')
    assert first_column(steps) == [f"row {n}" for n in range(20)]


def test_a_canvas_is_read_by_the_table_that_it_offers_late_to_screen_readers(on):
    steps = on("""<div style="position:relative;width:200px"><canvas id=c width=200 height=100></canvas>
        <div id=box style="position:absolute;inset:0;overflow:auto"><div style="height:240px;width:400px"></div></div></div><script>
        function draw() { const top = Math.floor(box.scrollTop / 20), left = Math.floor(box.scrollLeft / 100)
          const row = (n) => `<tr aria-rowindex=${n + 1}>` + [left, left + 1, left + 2].filter((c) => c < 4).map((c) =>
            n ? `<td aria-colindex=${c + 1}>${n}.${c}` : `<th aria-colindex=${c + 1}>${'ABCD'[c]}`).join('')
          c.innerHTML = '<table role=grid aria-rowcount=13>' + [0, ...[1, 2, 3, 4, 5, 6].map((n) => top + n)].filter((n) => n < 13).map(row).join('') }
        box.onscroll = () => setTimeout(draw, 60); draw()</script>""")
    steps.do('collect "A"')
    assert sheet(steps) == [list("ABCD"), *([f"{n}.{c}" for c in range(4)] for n in range(1, 13))]


FEED = """<ul id=list style="height:100px;overflow:auto"></ul><script>let page = 0, busy
    async function more() { if (busy) return; busy = true; const reply = await fetch('/more?page=' + ++page)
      if (!reply.ok) return; const rows = await reply.json(), height = list.scrollHeight
      list.insertAdjacentHTML(UP ? 'afterbegin' : 'beforeend', rows.map((row) => `<li>${row}`).join(''))
      if (UP) list.scrollTop = list.scrollHeight - height + 100 * (page == 1); busy = !rows.length }
    list.onscroll = () => (UP ? list.scrollTop < 5 : list.scrollTop + 105 > list.scrollHeight) && more(); more()</script>"""


@pytest.mark.parametrize(("up", "status"), [(False, 200), (True, 200), (False, 429)])
def test_a_feed_is_followed_either_way_and_its_failure_is_told(on, site, up, status):
    def more(request):
        page = page_number(request)
        rows = [f"post {page}.{n}" for n in range(10 * (page <= 3))]
        request.reply(json.dumps(rows).encode(), status if page == 3 else 200)

    site["/more"] = more
    steps = on(f"<script>const UP = {json.dumps(up)}</script>{FEED}")
    step = steps.act("collect //ul")
    pages = (1, 2) if status != 200 else (3, 2, 1) if up else (1, 2, 3)
    assert first_column(steps) == [f"post {page}.{n}" for page in pages for n in range(10)]
    assert step.ok == (status == 200) and ("429" in step.report) == (status != 200)


def test_a_grid_that_says_it_has_more_rows_is_not_whole(on):
    steps = on(table("Al", "Bo").replace("<table>", "<table role=grid aria-rowcount=51>"))
    assert "has 50 rows, and 2 could be read" in steps.refused('collect "Name"')
    assert "did not get all the rows" in steps.refused("done")


def test_a_server_error_leaves_the_job_undone_until_that_page_is_read(on, site):
    broken = {3}

    def listing(request):
        page = page_number(request)
        link = f"<a href=/?page={page + 1}>Next</a>" * (page < 4)
        body = f"{link}{table(f'{page}a', f'{page}b')}Page {page} of 4 {link}"
        request.reply("Oops", 500) if page in broken else request.reply(body)

    steps = on(listing)
    report = steps.refused('collect "Name" through "Next"')
    assert "INCOMPLETE" in report and "500" in report and "added 4 rows" in report
    steps.do('goto "/?page=4"', 'collect "Name"')
    assert "did not get all the rows" in steps.refused("done")
    broken.clear()
    steps.do('goto "/?page=1"', 'collect "Name" through "Next"', "done")
    assert first_column(steps) == ["1a", "1b", "2a", "2b", "4a", "4b", "3a", "3b"]


def paged(turn, pages='[["a", "a"], ["b", "a"], ["c"]]'):
    return f"""<table><thead><tr><th>Name<th>Kind<tbody id=rows></table><p id=note></p><button id=next>Next</button>
        <script>const pages = {pages}, html = (names) => names.map((name) => `<tr><td>${{name}}<td>x`).join('')
        let at = 0; const draw = () => rows.innerHTML = html(pages[at] ?? []); draw(); next.onclick = async () => {{ {turn} }}</script>"""


@pytest.mark.parametrize(
    "turn",
    [
        "at = (at + 1) % 3; draw()",
        "at = Math.min(at + 1, 2); draw()",
        "at++; draw()",
        "rows.insertAdjacentHTML('beforeend', html(pages[++at])); next.textContent = `More (${2 - at})`; next.hidden = at == 2",
        "next.disabled = true; rows.innerHTML = '<tr><td colspan=2>Loading…'; await fetch('/slow'); at++; draw(); next.disabled = at == 2",
    ],
    ids=["wraps", "stays enabled", "runs empty", "appends", "loads"],
)
def test_each_page_is_read_once_however_the_pager_ends(on, site, turn):
    site["/slow"] = lambda request: (time.sleep(0.3), request.reply("ok"))
    steps = on(paged(turn).replace(">Next<", ">More (3)<"))
    steps.do('collect "Name" through "More (3)"')
    assert first_column(steps) == ["a", "a", "b", "a", "c"]


@pytest.mark.parametrize(
    ("trouble", "reason"),
    [
        ("await fetch('/rows')", "403"),
        ("rows.innerHTML = '<tr><td colspan=2>Something went wrong'", "went wrong"),
        ("note.textContent = 'Could not load the page'", "Could not load"),
        ("document.body.innerHTML = 'Log in again'", "no longer on the page"),
    ],
)
def test_a_page_that_does_not_come_is_not_taken_for_the_end(on, site, trouble, reason):
    site["/rows"] = lambda request: request.reply("", 403)
    assert reason in on(paged(trouble)).refused('collect "Name" through "Next"')


def test_a_heading_names_the_list_below_it(on):
    steps = on("<h2>Fruit</h2><ul><li>Apple<li>Pear</ul><h2>Greens</h2><ul><li>Kale<li>Leek</ul>")
    steps.do('collect "Greens"')
    assert first_column(steps) == ["Kale", "Leek"]


def test_equal_pages_stay_where_the_page_numbers_them(on):
    turn = "at++; draw(); note.textContent = `Page ${at + 1} of 3`; next.disabled = at == 2"
    steps = on(paged(turn, '[["a"], ["a"], ["b"]]').replace("</p>", "Page 1 of 3</p>"))
    assert "NOT all the rows" in steps.do('collect "Name"')
    steps.do('collect "Name" through "Next"')
    assert first_column(steps) == ["a", "a", "b"]


def test_the_pager_s_clicks_need_approval_and_stay_on_the_site(on, site, other_site):
    steps = on(paged("await fetch('/seen', {method: 'POST'}); at++; draw()"), answer=False)
    assert "declined" in steps.refused('collect "Name" through "Next"')
    assert not site.posts and first_column(steps) == ["a", "a"]

    steps = on(f"{table('Al')}<a href={other_site.url}>Next</a>", answer=False)
    assert "not an allowed site" in steps.refused('collect "Name" through "Next"')
    assert not other_site.hits


def test_secrets_stay_out_of_the_file(on):
    secret = "hunter2-Xy77"
    steps = on(
        table(f"<a href=/?key={secret}>{secret}</a>", "<input type=password value=other>"),
        secrets={"PW": secret},
    )
    steps.do('collect "Name"')
    assert first_column(steps) == ["{{PW}}", "•••"] and secret not in str(sheet(steps))


def test_the_model_sees_a_sample_and_the_script_gets_tomorrow_s_rows(site, tmp_path):
    site["/"] = paged(
        "at++; draw(); next.disabled = at == 2",
        json.dumps([[f"r{p}.{n}" for n in range(9)] for p in range(3)]),
    )
    model = ScriptedModel('Do: collect "r0.1" through "Next"', 'Do: done "Saved."')
    with open_browser(site.url, approver=Unattended(), out=tmp_path / "run") as browser:
        result = browser.pursue("Get all rows", agent=Agent(model, method="direct"))
        assert result.details["collected"] == {
            "file": str(tmp_path / "run/rows.csv"),
            "rows": 27,
            "whole": True,
            "missing": "",
        }
        assert "added 27 rows from 3 pages" in model.everything_sent and "r1.5" not in model.everything_sent
        script = tmp_path / "script.txt"
        script.write_text((tmp_path / "run/script.txt").read_text())

        browser._env.target_wait_s = 0
        site["/"] = table("only one page today")
        browser.act('goto "/"')
        result = browser.pursue(script=script)
        assert (result.status, result.answer) == ("claimed", f"28 rows in {tmp_path / 'run/rows.csv'}")

        site["/"] = table("Al") + "<a href=/2>Older</a>"
        browser.act('goto "/"')
        assert "is not on the page" in browser.pursue(script=script).reason


def test_each_row_of_a_sheet_gets_its_own_rows_once(site, tmp_path):
    answers = {"/a": table("same"), "/b": table("same", "more").replace("<table>", "<table aria-rowcount=9>")}
    site.pages |= {path: lambda request: request.reply(answers[request.path]) for path in answers}
    (each := tmp_path / "shops.csv").write_text("shop\na\nb\n")
    (script := tmp_path / "script.txt").write_text('collect "Name"')
    options = {"agent": Agent(), "approver": Unattended(yes=True), "script": script, "out": tmp_path / "run"}
    assert not browse(site.url + "{{SHOP}}", each=each, **options).solved
    answers["/b"] = table("same", "more", "last")
    result = browse(site.url + "{{SHOP}}", each=each, retry=True, **options)
    assert [row["answer"].split(" in ")[0] for row in result.details["rows"]] == ["1 row", "3 rows"]
    assert result.details["collected"]["rows"] == 4
    lines = (tmp_path / "run/rows.csv").read_text().split("\n")
    assert lines == ["for row,Name,Kind", "1,same,x", "2,same,x", "2,more,x", "2,last,x", ""]


def test_only_downloaded_and_offered_files_can_be_read(on, site, tmp_path):
    (offered := tmp_path / "orders.csv").write_bytes("name\nZoë\n".encode("cp1252"))
    (private := tmp_path / "private.txt").write_text("mine")
    site["/get"] = lambda request: request.reply(
        b"total: 7", Content_Disposition="attachment; filename=a.txt"
    )
    steps = on("<a href=/get>Get</a>", offer=[offered])
    steps.do('click "Get"')
    assert "total: 7" in steps.do("read a.txt") and "Zoë" in steps.do('read "orders.csv"')
    for name in (private, "../trace.jsonl", f"{offered}/../private.txt"):
        assert "name one file" in steps.refused(f'read "{name}"')
