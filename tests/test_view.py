"""What the page view shows of real pages in Chromium, and that what it shows can be acted on."""

import io
import re

import pytest
from PIL import Image
from test_live_pages import visit  # noqa: F401

from rci_agent.browser.miniwob_env import MiniWoBEnv
from rci_agent.instructions.parser import parse

# ruff: noqa: F811


def body(page):
    """The view without its heading and its refs."""
    return re.sub(r" ref=\d+", "", page.view.split("\n", 1)[1])


def ref_of(page, pattern):
    return re.search(rf"ref=(\d+)[^<]*{pattern}", page.view)[1]


def test_a_page_s_globals_and_prototypes_break_nothing(visit, site):
    page = visit("""<script>function Map() {} function Set() {} function WeakMap() {} var Promise, Reflect = 1, Node = 2;
        Array.prototype.map = Array.prototype.includes = String.prototype.replace = JSON.stringify = null;
        Element.prototype.getBoundingClientRect = window.getComputedStyle = () => { throw 1 };
        window.jQuery = { _data() { throw 1 } }; Object.prototype.extra = 1;</script>
        <div id=go>Go</div><script>go.addEventListener("click", () => navigator.sendBeacon("/post", "went=1"))</script>""")
    assert body(page) == "<div>Go</div>"
    page.do('click "Go"', "wait")
    assert site.posts == [{"went": "1"}]


def test_fields_named_after_a_form_s_own_properties_hide_nothing(visit, site):
    names = "labels children childNodes role id localName parentElement matches getAttribute getBoundingClientRect"
    hidden = "".join(f"<input type=hidden name={name}>" for name in names.split())
    page = visit(
        f"""<form method=post onclick="">{hidden}Find <input name=q><button>Go</button><button>Go</button></form>"""
    )
    assert "could not be read" not in page.view
    page.do('fill "Find" "x"', f"click {ref_of(page, 'Go')}")
    assert site.posts[0]["q"] == "x"


SHOWN = {
    "generated text and a row's tint": (
        """<style>[data-n]::before {content: attr(data-n)} a::after {content: " »"} p::after {content: "."; height: 0; display: block}</style>
        <table><tr style="background:#ffeef0"><td data-n=2><td data-n="-"><td>RETRIES = 3</table><p><a href=#>Next</a>""",
        "<div color=red>2 | - | RETRIES = 3</div>\n<a>Next</a>",
    ),
    "a canvas's fallback": (
        "<canvas width=200 height=60><table><tr><th>invoice<th>total<tr><td>INV-087<td>412</table></canvas><canvas hidden><ul><li>No</ul></canvas>",
        "<canvas box=8,8,200,60>\ninvoice | total\nINV-087 | 412\n</canvas>",
    ),
    "an editor's lines, in the order in which they are drawn": (
        """<div role=code style="font-family:monospace;position:relative;height:80px"><div style="position:absolute;top:40px">&nbsp;&nbsp;<span style="color:red">return</span>&nbsp;2</div>
        <div style="position:absolute;top:0">def&nbsp;f():</div><div style="position:absolute;top:20px"><br></div></div>""",
        "def f():\n\n  return 2",
    ),
    "preformatted text": ("<pre>a\n\n  <b>b</b>  <i>c</i>\n\td</pre>", "a\n\n  b  c\n\td"),
    "rich text": (
        """<div contenteditable aria-label=Body><p>Doors <i>open</i> <span style="font-weight:bold">sharp</span></p><p><br></p><p>End</p></div>""",
        '<div name="Body" editable>\nDoors <i>open</i> <b>sharp</b>\n\nEnd\n</div>',
    ),
    "icons": (
        """<style>i {display:inline-block;width:14px;height:14px} .fa-trash::before {content:"\\f1f8"}</style>
        <button class="acme-ui-button acme-ui-footer-button"><i class="fa fa-trash"></i></button>
        <button class="acme-ui-footer"><i></i></button> <span class="st-emotion-cache-1abc2d e1x9" onclick=";">/</span>
        <button><span style="font-family:'Material Icons'">upload_file</span> Upload</button>
        <svg role=img aria-hidden=true width=128 height=55><circle cx=27 cy=19 r=18 /></svg>""",
        '<button name="trash"/> <button/> <span>/</span> <button>Upload</button>',
    ),
    "names for screen readers": (
        """<button aria-label="Edit Bravo">Edit</button> <button aria-label=save>Save</button>
        <div role=slider aria-label=Volume aria-valuenow=3 style="width:90px;height:9px"></div>
        <label for=q style="position:absolute;clip:rect(0,0,0,0)">Query</label><input id=q>
        <x-b aria-label=Run><template shadowrootmode=open><button class=control style="height:20px"></button></template></x-b>""",
        '<button name="Edit Bravo">Edit</button> <button>Save</button>\n<div role=slider name="Volume" value="3"/>\n<input name="Query"> <button name="Run"/>',
    ),
    "addresses where words do not say enough": (
        """<a href=/a.pdf>Invoice</a> <a href=/1>View</a> <a href=/2>View</a> <a href=/about>About</a> <a href=/x>here</a>""",
        '<a href="/a.pdf">Invoice</a> <a href="/1">View</a> <a href="/2">View</a> <a>About</a> <a href="/x">here</a>',
    ),
    "cells that span": (
        "<table><tr><th colspan=2>Name<th>Sum<tr><td rowspan=2>A<td>x<td>1<tr><td>y<td>2<tr><td><td>z<td>3</table>",
        "Name | | Sum\nA | x | 1\n^ | y | 2\n| z | 3",
    ),
    "a grid of boxes": (
        """<div role=grid><div role=row><div role=columnheader>Name</div><div role=columnheader>Sum</div></div>
        <div role=row><div><div role=gridcell><p>A</p></div></div><div role=gridcell>1</div></div></div>""",
        "Name | Sum\nA | 1",
    ),
    "a tree": (
        """<div role=tree><div role=treeitem aria-expanded=true>Docs</div><div role=group><div role=treeitem aria-expanded=false>Old</div></div></div>""",
        "<div role=treeitem level=1 expanded>Docs</div>\n<div role=treeitem level=2 collapsed>Old</div>",
    ),
    "radio groups and numbered lists": (
        "<input type=radio name=size> S <input type=radio name=hue> Red<ol start=3><li>Third</ol>",
        "<input type=radio group=size> S <input type=radio group=hue> Red\n3. Third",
    ),
    "a chart without its grid": (
        "<svg width=99 height=99>"
        + "".join(f"<line x2=99 y1={y} y2={y} stroke=grey />" for y in range(9, 99, 15))
        + "<circle cx=9 cy=9 r=5 /></svg>",
        "<svg box=8,8,99,99>\n<circle center=9,9 r=5 color=black/>\n</svg>",
    ),
    "no ref for a root that listens to everything": (
        """<div id=app>Hello</div><script>for (const type of "click dblclick contextmenu mouseup pointerup mousedown pointerdown dragstart drop mousemove pointermove".split(" ")) app.addEventListener(type, () => {})</script>""",
        "Hello",
    ),
}


@pytest.mark.parametrize(("html", "view"), SHOWN.values(), ids=SHOWN)
def test_the_view_shows(visit, html, view):
    assert body(visit(html)) == view


def test_controls_without_a_box_of_their_own_can_be_used(visit, site):
    hidden = "position:absolute;clip-path:inset(50%);width:1px;height:1px;overflow:hidden"
    page = visit(f"""<div style="height:2000px"></div>
        <a href=#order style="display:contents" onclick="post({{did: 'order'}})"><div>Open order</div></a>
        <label><span style="{hidden}"><input type=checkbox role=switch onchange="post({{did: 'switch'}})"></span>Remind me</label>
        <div style="width:20px;height:20px;background:red"><input type=range aria-label=Volume value=7 style="{hidden}"></div>
        <div style="height:2000px"></div><button style="display:contents" onclick="post({{did: 'archive'}})">Archive</button>""")
    page.do('click "Archive"', 'click "Open order"', 'click "Remind me"')
    assert [post["did"] for post in site.posts] == ["archive", "order", "switch"]
    assert "<input type=checkbox role=switch checked>" in body(page)
    assert '<input type=range name="Volume" value="7">' in body(page)


def test_unlabelled_widgets_go_by_the_words_before_them(visit, site):
    page = visit("""<h2>Body</h2><button aria-label=Insert></button><div contenteditable oninput="post({body: this.innerText})"><br></div>
        <p>Supplier</p><button aria-haspopup=listbox onclick="post({opened: 1})" style="height:20px"></button> <a href=/x>Body</a>""")
    page.do('fill "Body" "x"', 'click "Supplier"')
    assert site.posts[-2:] == [{"body": "x"}, {"opened": "1"}]


def test_hovering_over_a_link_says_where_it_leads(visit):
    assert "/about" in visit("<a href=/about>About us</a>").do('hover "About us"')


UPLOAD = "<h1>Choose</h1><button onclick='post({dialog: 1})'>Upload</button>"
MODALS = {
    "within its backdrop": f"<div style='position:fixed;inset:0;background:#0008'><div role=dialog style='margin:99px;background:#fff'>{UPLOAD}</div></div>",
    "beside its backdrop": f"<div style='position:fixed;inset:0;background:#0008'></div><div style='position:fixed;top:99px;left:99px'>{UPLOAD}</div>",
    "with a backdrop behind": f"<div role=dialog style='position:fixed;inset:0;pointer-events:none'><div style='position:fixed;inset:0;z-index:-1;pointer-events:all;background:#0008'></div><div style='margin:99px;pointer-events:all'>{UPLOAD}</div></div>",
    "native": f"<dialog id=d>{UPLOAD}</dialog><script>d.showModal()</script>",
}


@pytest.mark.parametrize("modal", MODALS.values(), ids=MODALS)
def test_what_a_modal_covers_is_left_out(visit, site, modal):
    page = visit(
        f"<main style='position:relative'><button>Upload</button><button>Save draft</button>{'<p>Filler' * 2000}</main>{modal}"
    )
    assert "Choose" in page.view
    assert not re.search("Save draft|Filler|more lines", page.view)
    assert "covered" in page.refused('click "Save draft"')
    page.do('click "Upload"')
    assert site.posts == [{"dialog": "1"}]


def test_a_clear_layer_marks_controls_and_a_background_hides_nothing(visit):
    assert "<button covered>Save</button>" in body(
        visit("<button>Save</button><div style='position:fixed;inset:0'></div>")
    )
    page = visit("""<div style="position:fixed;inset:0;background:#eee"></div>
        <div style="position:relative;margin:auto;width:300px;height:2000px"><button>Save</button></div><p style="position:relative">Footer""")
    assert body(page) == "<button>Save</button>\nFooter"


def test_bare_scrolling_reaches_into_a_feed(visit):
    page = visit("""<div id=feed style="height:200px;overflow:auto"><p style="height:900px">Post 1</div><script>
        feed.onscroll = () => feed.scrollTop > 600 && feed.children.length < 2 && feed.insertAdjacentHTML("beforeend", "<p>Post 2")</script>""")
    assert page.do("scroll down") == "scrolled"
    assert "Post 2" in page.view
    page.do("scroll down")
    assert page.do("scroll down") == "already at the bottom"


def test_a_premise_is_the_element_and_its_name_but_not_its_state(visit):
    page = visit("""<input aria-label=City><button onclick="this.innerText = 'Undo'">Send</button>
        <table><tr><td id=who>Ann<td><button>Delete</button></table><button onclick="who.innerText = 'Bob'">Next</button>""")

    def premises():
        return [
            page.env.premise(parse(line)) for line in ('fill 1 "x"', "click 2", "click 3", 'click "Send"')
        ]

    before = premises()
    page.do('fill 1 "Oslo"')
    assert premises() == before
    page.do("click 2", 'click "Next"')
    assert [old == new for old, new in zip(before, premises(), strict=True)] == [True, False, False, True]
    page.do("goto /")
    assert premises()[0] != before[0]


def test_a_click_on_a_point_is_a_click_on_what_is_there(visit, site, other_site):
    other_site["/pad"] = (
        """<body style="margin:0"><canvas aria-label=Pad onclick="fetch('/p', {method: 'POST', body: `at=${event.offsetX},${event.offsetY}`})"></canvas>"""
    )
    page = visit(f"""<button style="position:absolute;left:0;top:0;width:80px;height:40px" onclick="post({{hit: 1}})"><b>Pay</b></button>
        <iframe src="{other_site.url}pad" style="position:absolute;left:100px;top:100px;border:5px solid"></iframe>""")
    action = page.env.resolve(parse("click at 40,20"))
    assert str(action.lasting) == 'click "Pay" at 40,20'
    page.do("click at 40,20", "click at 125,135")
    assert (site.posts, other_site.posts) == ([{"hit": "1"}], [{"at": "20,30"}])
    assert "outside" in page.refused("click at 9000,5")


def is_marked(picture, box):
    return (208, 0, 111) in {colour for _, colour in picture.crop(box).getcolors(10**6)}


def test_a_model_s_picture_marks_only_the_controls_in_sight(visit):
    page = visit("""<button style="position:absolute;left:200px;top:200px">Seen</button>
        <button style="position:absolute;left:500px;top:200px">Under</button>
        <div style="position:absolute;left:450px;top:150px;width:200px;height:200px;background:#000"></div>""")
    picture = Image.open(io.BytesIO(page.env.marked_screenshot()))
    assert is_marked(picture, (180, 180, 260, 240))
    assert not is_marked(picture, (400, 100, 700, 400))


def test_a_task_s_picture_is_enlarged_and_its_points_can_be_clicked(browser):
    env = MiniWoBEnv(browser, "click-test")
    env.reset(seed=1000)
    picture = Image.open(io.BytesIO(env.marked_screenshot()))
    assert picture.size == (640, 840)
    ((_, box),) = env.page.refs_in_window()
    left, top, right, bottom = (round(4 * edge) for edge in box)
    assert is_marked(picture, (left - 2, top, left + 2, bottom))
    assert env.step(f"click at {(left + right) // 2},{(top + bottom) // 2}")[1] == 1


def test_a_group_is_chosen_from_by_its_label(visit, site):
    page = visit("""<div role=radiogroup aria-label=Size onchange="post({size: event.target.value})">
        <label><input type=radio name=s value=s> Small</label><label><input type=radio name=s value=l> Large</label></div>""")
    assert '<div role=radiogroup name="Size">' in page.view
    page.do('select "Size" "Large"')
    assert site.posts == [{"size": "l"}]


def test_a_click_on_a_draggable_item_is_not_taken_for_a_screen_reader_s(visit, site):
    page = visit("""<div id=item draggable=true role=option style="width:40px;height:40px">Files</div>
        <div id=panel><button onclick="navigator.sendBeacon('/post', 'went=1')">Upload</button></div>
        <script>item.onpointerdown = (e) => panel.inert = Math.hypot(e.offsetX - 20, e.offsetY - 20) < 1</script>""")
    page.do('click "Files"', 'click "Upload"', "wait")
    assert site.posts == [{"went": "1"}]


def test_an_inert_control_is_said_to_be_switched_off_and_not_covered(visit):
    page = visit("<div style='position:absolute'><div inert><button>Upload</button></div></div>")
    assert "switched that part off" in page.refused('click "Upload"')


def test_what_a_choice_redraws_elsewhere_is_not_taken_for_the_open_list(visit):
    page = visit("""<div><input id=f role=combobox aria-label=Scorer aria-expanded=false readonly value=a.py
        onclick="f.ariaExpanded = true; pop.hidden = false"></div>
        <ul id=pop role=listbox hidden style="position:absolute"><li role=option>a.py<li role=option>b.py</ul>
        <div style="height:200px"></div><div id=line style="position:absolute">code of a.py</div>
        <script>pop.onclick = ({target}) => { f.value = target.innerText; f.ariaExpanded = false; pop.hidden = true;
        line.textContent = `code of ${f.value}` }; onkeydown = () => line.textContent = "a key was pressed"</script>""")
    page.do('select "Scorer" "b.py"')
    assert 'value="b.py"' in page.view
    assert "code of b.py" in page.view


def test_a_header_that_shows_its_buttons_under_the_mouse_has_a_ref(visit, site):
    page = visit("""<style>button {opacity: 0} @media (hover: hover) {th:hover button {opacity: 1}}</style>
        <table><tr><th>city<th>total <button onclick="navigator.sendBeacon('/post', 'went=1')">Sort</button>
        <tr><td>Cork<td>319</table>""")
    assert "Sort" not in page.view
    assert page.view.count("ref=") == 1
    page.do(f"hover {ref_of(page, 'total')}", 'click "Sort"', "wait")
    assert site.posts == [{"went": "1"}]


def test_text_does_not_pile_up_in_a_field_that_takes_no_keys(visit):
    page = visit("<label>Count <input value=0 onkeydown='return false'></label>")
    assert page.refused('fill "Count" "-10"').endswith('it holds "0"')


def test_fill_opens_a_cell_s_editor_and_leaves_enter_to_the_next_step(visit, site):
    page = visit("""<div role=grid><div role=row><div role=gridcell tabindex=-1>A101</div>
        <div role=gridcell tabindex=-1 id=cell>319</div>
        <div role=gridcell tabindex=-1><button onclick="post({deleted: 1})">Delete</button></div></div></div>
        <script>cell.ondblclick = () => { cell.innerHTML = "<input value=319>"; cell.firstChild.focus() };
        cell.onkeydown = ({key, target}) => { if (key == "Enter") post({total: target.value}) }</script>""")
    assert "opened no field" in page.refused('fill "A101" "A102"')
    assert "only a control" in page.refused('fill //button "x"')
    assert "press enter" in page.do('fill "319" "412"')
    assert not site.posts
    page.do("press enter", "wait")
    assert site.posts == [{"total": "412"}]


@pytest.mark.parametrize(
    "opener", ["<a href=/form target=order>", "<a href=# onclick='window.open(`/form`)'>"]
)
def test_a_goal_is_verified_in_a_tab_that_the_page_opened(visit, site, opener):
    site["/form"] = "<button onclick='out.textContent = `Shipment booked`'>Ship</button><p id=out>"
    page = visit(f"{opener}Open</a>")
    page.env.expect("Shipment booked")
    page.do('click "Open"', 'click "Ship"')
    verdict = page.env.check("")
    assert verdict.passed and verdict.proven, verdict.evidence


def test_what_a_veil_over_a_part_of_the_page_covers_is_marked(steps_on):
    page = steps_on(
        """<div style="position: relative; height: 200px"><button>Under</button>
        <div style="position: absolute; inset: 0; background: rgba(0, 0, 0, 0.3)"></div>
        <button style="position: relative">Above</button></div> <button>Beside</button>"""
    )
    assert re.findall(r"covered>(\w+)", page.view) == ["Under"]


def test_a_row_names_the_buttons_that_the_mouse_reveals_and_keeps_its_field(steps_on):
    page = steps_on(
        """<style>button {opacity: 0} :hover > button {opacity: 1}</style>
        <div role=treeitem>notes.txt <button aria-label=More>⋮</button></div>
        <div role=treeitem><div draggable=true><input aria-label="File name" value=old.txt></div></div>"""
    )
    assert "hover=More>notes.txt" in page.view
    assert 'name="File name" value="old.txt"' in page.view


def test_a_button_that_only_looks_disabled_is_dimmed_and_can_be_clicked(steps_on):
    page = steps_on("""<button class=disabled onclick="this.after('Name it first')">Next</button>""")
    assert "dimmed>Next" in page.view
    assert "Name it first" in page.act('click "Next"').view


def test_each_of_two_items_that_leave_their_clicks_to_their_list_has_a_ref(steps_on):
    page = steps_on("<ul ondblclick=0><li>raw<li>clean</ul>")
    assert re.findall(r"ref=\d+>(\w+)<", page.view) == ["raw", "clean"]


def test_a_wait_reads_the_table_that_a_canvas_offers(steps_on):
    page = steps_on(
        """<canvas><table><tr><td>Oslo<td id=total></table></canvas>
        <script>setTimeout(() => (total.textContent = 412), 1100)</script>"""
    )
    page.do('wait "Oslo 412"')
