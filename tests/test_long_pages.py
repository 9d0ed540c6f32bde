"""Only a stretch of a long page is read, yet every line of it can be reached and every name is found."""

import re

import pytest
from test_live_pages import visit  # noqa: F401

from rci_agent.browser.page.reading import Page

# ruff: noqa: F811

ROW = "<tr><td>Order {0}<td>Customer {0}<td><button onclick='post({{row: {0}}})'>Open</button>"
LAYOUTS = {
    "table": "<table><thead><tr><th>Id<th>Who<th></thead>"
    + "".join(map(ROW.format, range(700)))
    + "</table>",
    "nested in a scroller": "<div style='height:300px;overflow:auto'>"
    + "".join(
        f"<section>Order {n}<div><p>and <b>some</b> more words</div><p hidden>No</section>"
        for n in range(700)
    ),
    "preformatted": "<p><i></i>" * 900 + "<pre>" + "".join(f"Order {n} {'.' * 30}\n" for n in range(700)),
}


def table(rows):
    return f"<table><tr><th>Id<th>Who<th>{''.join(map(ROW.format, range(rows)))}</table>"


def orders(page):
    return [int(number) for number in re.findall(r"Order (\d+)", page.view)]


@pytest.mark.parametrize("layout", [*LAYOUTS, "frame"])
def test_paging_shows_each_line_once_in_both_directions(visit, site, layout):
    site["/inner"] = LAYOUTS["table"]
    page = visit(LAYOUTS.get(layout, "<p>Before</p><iframe src=/inner></iframe><p>After"))
    seen = orders(page)
    while "more lines below" in page.view:
        page.do("scroll down")
        seen += orders(page)
    assert seen == list(range(700))
    seen = set(orders(page))
    while "more lines above" in page.view:
        page.do("scroll up")
        seen.update(orders(page))
    assert seen == set(range(700))


def test_what_is_read_does_not_grow_with_the_page(visit):
    short, long = (len(list(visit(table(rows)).env.page.snapshot.root.walk())) for rows in (1000, 4000))
    assert short == long


def test_names_refs_and_xpaths_reach_the_whole_page(visit, site):
    page = visit(f"""<button>Save</button><button onclick="post({{top: 1}})">Top</button>{table(1000)}<button>Save</button>
        <label for=c>City:</label> <input id=c onchange="post({{city: this.value}})">
        <button aria-label="Add row" onclick="post({{added: 1}})">+</button><div id=host></div>
        <script>host.attachShadow({{mode: "closed"}}).innerHTML = "<button onclick='post({{deep: 1}})'>Go <b>deep</b></button>"</script>""")
    assert "fits 2 or more" in page.refused('click "Save"')
    page.do('fill "City" "Oslo"', 'click "Add row"', 'click "Go deep"')
    assert "Go deep" in page.view
    page.do("click 2", "click //tr[td='Order 600']//button")
    assert site.posts == [{"city": "Oslo"}, {"added": "1"}, {"deep": "1"}, {"top": "1"}, {"row": "600"}]


def test_find_goes_from_match_to_match_and_keeps_the_columns_named(visit):
    page = visit(table(1000) + "<p hidden>Order 77</p><input value='order 77'>")
    reports = [page.do('find "order 77"') for _ in range(13)]
    assert [report.split(" |")[0] for report in reports[:2]] == [
        "match 1 of 12: Order 77",
        "match 2 of 12: Order 770",
    ]
    assert "<input" in reports[11]
    assert reports[12] == reports[0]
    assert "Id | Who" in page.view
    assert "not on this page" in page.refused('find "Order 1000"')
    assert page.do('find "Customer"').startswith("match 1 of many")


def test_the_view_keeps_its_place_when_the_page_draws_itself_anew(visit):
    page = visit(f"<div id=app onclick='app.innerHTML = app.innerHTML'>{table(1000)}</div>")
    page.do('find "Order 600"', 'click "Order 600"')
    assert 600 in orders(page)
    assert "Order 0 " not in page.view


def test_a_message_that_is_revealed_far_away_is_shown_once(visit):
    page = visit(
        f"<button onclick='note.hidden = false'>Go</button>{table(1000)}<p>Old</p><p id=note hidden>Refused"
    )
    page.do('click "Go"')
    assert page.view.endswith("[new, elsewhere on the page:]\nRefused")
    assert "Refused" not in page.env.observe()


def test_a_page_is_read_again_after_a_pause_only_if_it_has_changed(visit, browser, monkeypatch):
    page, reads, read = visit("<input id=a><p id=p>Text"), [], Page.read
    monkeypatch.setattr(Page, "read", lambda self: reads.append(1) or read(self))
    for script, expected in (("", 0), ("a.value = 'x'", 1), ("", 1), ("p.append('!')", 2)):
        browser.devtools.worlds.evaluate(page.env.tab, page.env.tab, script, main=True)
        page.env.refresh()
        assert len(reads) == expected


def test_a_link_to_a_part_of_the_page_takes_the_view_there(visit):
    page = visit(f"<a href=#terms>Read the terms</a>{table(1000)}<h2 id=terms>Terms</h2><p>No refunds")
    page.do('click "Read the terms"')
    assert page.view.endswith("<h2>Terms</h2>\nNo refunds")
