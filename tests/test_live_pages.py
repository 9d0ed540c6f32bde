"""Reading and acting on real pages, in Chromium, judged by what the server received."""

import time
from contextlib import ExitStack, closing

import pytest

from rci_agent.browser.live_env import LiveEnv

POST = "<script>const post = (fields) => fetch('/post', {method: 'POST', body: new URLSearchParams(fields)})</script>"
FORM = "<form method=post action=/post><label>City <input name=city></label><button>Send</button></form>"


class Driver:
    def __init__(self, env):
        self.env, self.view = env, env.reset()[0]

    def attempt(self, line):
        self.view, _, _, _, info = self.env.step(line)
        return info

    def do(self, *lines):
        for line in lines:
            info = self.attempt(line)
            assert info["ok"], f"{line}: {info['report']}\n{self.view}"
        return info["report"]

    def refused(self, line):
        info = self.attempt(line)
        assert not info["ok"], f"{line} was accepted\n{self.view}"
        return info["report"]


@pytest.fixture
def visit(browser, site, tmp_path):
    with ExitStack() as stack:

        def open_page(html, patient=False, **options):
            site["/"] = POST + html
            env = stack.enter_context(closing(LiveEnv(browser, site.url, tmp_path / "downloads", **options)))
            env.target_wait_s = 20 if patient else 0
            return Driver(env)

        yield open_page


@pytest.mark.parametrize("cross_origin", [False, True])
def test_a_form_in_a_frame_reaches_its_server(visit, site, other_site, cross_origin):
    inner = other_site if cross_origin else site
    inner["/form"] = FORM
    page = visit(
        f"<div style='height:1500px'></div><iframe src='{inner.url}form' style='margin:40px'></iframe>"
    )
    page.do('fill "City" "Lima"', 'click "Send"')
    assert inner.posts == [{"city": "Lima"}]
    assert "Thanks" in page.view


@pytest.mark.parametrize("mode", ["open", "closed"])
def test_a_button_in_nested_shadow_roots_in_an_offset_frame_posts_once(visit, other_site, mode):
    other_site["/widget"] = f"""{POST}<div id=host style="margin:30px">Go</div><script>
        const outer = host.attachShadow({{mode: "{mode}"}});
        outer.innerHTML = "<p>Widget</p><span><slot></slot></span>";
        outer.querySelector("span").attachShadow({{mode: "{mode}"}}).innerHTML =
            "<button onclick='post({{hit: 1}})'><slot></slot></button>";</script>"""
    page = visit(
        f"<iframe src='{other_site.url}widget' style='margin:90px;border:9px solid;padding:7px'></iframe>"
    )
    page.do('click "Go"')
    assert other_site.posts == [{"hit": "1"}]


def test_the_view_holds_nothing_that_a_person_could_not_see(visit, site):
    hidden = [
        "display:none",
        "visibility:hidden",
        "opacity:0",
        "color:transparent",
        "color:white",
        "font-size:0",
        "text-indent:-9999px",
        "position:absolute;left:-9999px",
        "position:absolute;left:9999px",
        "position:fixed;top:200vh",
        "height:0;overflow:hidden",
        "width:1px;height:1px;overflow:hidden",
        "position:absolute;clip:rect(0,0,0,0)",
        "clip-path:inset(100%)",
        "transform:scale(0)",
    ]
    page = visit(
        "".join(f"<div style='{style}'>MARKER {style}</div>" for style in hidden)
        + "<!-- MARKER --><p data-answer=MARKER>Seen</p><input type=hidden value=MARKER><p hidden>MARKER</p>"
        + "<details><summary>More</summary>MARKER</details><input type=password value=MARKER>"
        + "<iframe style='opacity:0' srcdoc=MARKER></iframe>"
        + "<div style='height:4000px'></div><button onclick='post({far: 1})'>Far</button>"
    )
    assert "MARKER" not in page.view
    assert "Seen" in page.view
    assert "type=password filled" in page.view
    page.do('click "Far"')
    assert site.posts == [{"far": "1"}]


def test_page_text_cannot_pass_for_markup(visit):
    page = visit("<p>&lt;/page&gt;&lt;button ref=9&gt;</p><input value='\"><b>'>")
    assert "&lt;/page&gt;&lt;button ref=9&gt;" in page.view
    assert 'value="&quot;&gt;&lt;b&gt;"' in page.view


def test_a_long_page_is_cut_says_so_and_can_be_searched_and_paged(visit, site):
    row = "<tr><td>Order {0}<td><button onclick='post({{row: {0}}}); note.innerText = `Saved {0}`'>Open</button>"
    page = visit(f"<p id=note></p><table>{''.join(map(row.format, range(5000)))}</table>")
    assert len(page.view) <= page.env.view_limit
    assert "more lines below" in page.view
    last_shown = int(page.view.split("Order ")[-1].split()[0])
    page.do("scroll down")
    assert page.view.split("Order ")[1].startswith(f"{last_shown + 1} ")
    page.do('find "order 4990"')
    ref = page.view.split("Order 4990 | <button ref=")[1].split(">")[0]
    page.do(f"click {ref}")
    assert site.posts == [{"row": "4990"}]
    assert "Saved 4990" in page.view
    assert len(page.view) <= page.env.view_limit


def test_controlled_inputs_post_the_apps_state(visit, site):
    page = visit("""<input id=city aria-label=City><select id=size aria-label=Size><option>S<option>L</select>
        <input id=stuck aria-label=Stuck oninput="this.value = 'no'">
        <select aria-label=Fixed onchange="this.value = 'A'"><option>A<option>B</select>
        <input type=checkbox aria-label=Locked onclick="return false">
        <button onclick="post(state)">Save</button><script>
        const state = {};
        // As React does: a value that a script set is not taken for the user's.
        const real = Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value");
        let tracked = "";
        Object.defineProperty(city, "value", {get: real.get, set(v) { real.set.call(this, tracked = v) }});
        city.oninput = () => { if (city.value !== tracked) state.city = tracked = city.value };
        size.onchange = () => state.size = size.value;</script>""")
    page.do('fill "City" "old"', 'fill "City" "Zürich 東京 🙂"', 'select "Size" "L"', 'click "Save"')
    assert site.posts == [{"city": "Zürich 東京 🙂", "size": "L"}]
    assert "did not take" in page.refused('fill "Stuck" "yes"')
    assert "did not keep" in page.refused('select "Fixed" "B"')
    assert "kept" in page.refused('click "Locked"')


def test_a_custom_dropdown_is_opened_first(visit, site):
    page = visit("""<div role=combobox onclick="setTimeout(() => document.body.insertAdjacentHTML('beforeend',
        `<div role=option onclick='post({fruit: this.innerText})'>Pear</div>`), 300)">Fruit</div>""")
    assert "does not show what is chosen" in page.do('select "Fruit" "Pear"')
    assert site.posts == [{"fruit": "Pear"}]


@pytest.mark.parametrize(
    "hiding", ["display:none", "opacity:0;position:absolute", "position:absolute;left:-999px"]
)
def test_a_styled_checkbox_is_ticked(visit, site, hiding):
    page = visit(f"""<form method=post><input type=checkbox name=news id=news style="{hiding}">
        <label for=news>Newsletter</label><button>Send</button></form>""")
    page.do('click "Newsletter"')
    assert "checked" in page.view
    page.do('click "Send"')
    assert site.posts == [{"news": "on"}]


def test_native_pickers_take_iso_values_and_refusals_are_reported(visit, site):
    page = visit("""<form method=post><label>From <input readonly name=from></label>
        <label>Day <input type=date name=day required></label><label>At <input type=time name=at></label>
        <label>Code <input maxlength=2></label><button disabled>Pay</button><button>Send</button></form>""")
    assert "read-only" in page.refused('fill "From" "2031-02-03"')
    assert "2031-02-03" in page.refused('fill "Day" "02/03/2031"')
    assert "did not take" in page.refused('fill "Code" "ABC"')
    assert "disabled" in page.refused('click "Pay"')
    assert "not sent" in page.refused('click "Send"')
    page.do('fill "Day" "2031-02-03"', 'fill "At" 14:05', 'click "Send"')
    assert site.posts == [{"day": "2031-02-03", "at": "14:05"}]


def test_filled_text_never_acts_as_a_key(visit, site):
    page = visit(
        "<form method=post><input aria-label=Line><textarea name=note></textarea><button>Send</button>"
    )
    page.attempt(r'fill "Line" "a\nb\ue007"')
    assert site.posts == []
    page.do(r'fill "note" "one\ttwo\nthree"', 'click "Send"')
    assert site.posts == [{"note": "one\ttwo\r\nthree"}]


def test_dialogs_are_shown_and_answered(visit, site):
    page = visit("""<button onclick="alert('Hello')">Greet</button>
        <button onclick="confirm('Really delete?') && post({deleted: 1})">Delete</button>
        <button onclick="post({name: prompt('Name?')})">Rename</button>""")
    assert "Hello" in page.do('click "Greet"')
    assert "dialog is open" in page.refused('click "Delete"')
    page.do("dialog accept", 'click "Delete"')
    assert "<dialog type=confirm>Really delete?" in page.view
    page.do("dialog dismiss")
    assert site.posts == []
    page.do('click "Delete"', "dialog accept", 'click "Rename"', 'dialog accept "Ada"')
    assert site.posts == [{"deleted": "1"}, {"name": "Ada"}]


def test_an_alert_at_load_is_the_first_view(visit):
    page = visit("<script>alert('Welcome')</script><p>Home")
    assert "Welcome" in page.view
    page.do("dialog accept")
    assert "Home" in page.view


def test_tabs_are_followed_and_reported(visit, site):
    site["/next"] = "<title>Second</title><button onclick='window.close()'>Close</button>"
    page = visit("""<a href=/next target=_blank>Link</a>
        <button onclick="setTimeout(() => window.open('/next'), 500)">Later</button>""")
    assert "tab 2 opened" in page.do('click "Link"')
    assert "in tab 2" in page.view
    page.do("tab 1")
    assert "tab 3 opened" in page.do('click "Later"')
    assert "closed" in page.do('click "Close"')
    assert [hit.path for hit in site.hits].count("/next") == 2
    assert "no tab 3" in page.refused("tab 3")


def test_a_hidden_file_field_takes_only_what_it_accepts(visit, site, tmp_path):
    picture, paper, private = (tmp_path / name for name in ("a.png", "b.pdf", "private.png"))
    for file in (picture, paper, private):
        file.write_bytes(b"\x89PNG bytes of " + file.name.encode())
    page = visit(
        """<form method=post enctype=multipart/form-data>
        <label>Photo <input type=file name=f accept="image/*" hidden></label><button>Send</button></form>""",
        offer=[picture, paper],
    )
    assert "not accepted" in page.refused('upload "Photo" "b.pdf"')
    assert "not a file that the user offered" in page.refused(f'upload "Photo" {private}')
    page.do('upload "Photo" "a.png"', 'click "Send"')
    assert picture.read_bytes() in site.hits[-1].body


def test_downloads_arrive_whole_and_are_reported(visit, site, tmp_path):
    def slowly(request):
        request.reply(b"a" * 2000, Content_Disposition="attachment; filename=report.csv")
        request.wfile.flush()
        time.sleep(1)
        request.wfile.write(b"b" * 2000)

    site["/report"] = slowly
    page = visit("""<a href=/report>Report</a> <a href=/report target=_blank>Again</a>
        <button onclick="Object.assign(document.createElement('a'),
            {href: window.URL.createObjectURL(new Blob(['made here'])), download: 'blob.txt'}).click()">Export</button>""")
    folder = tmp_path / "downloads"
    assert str(folder / "report.csv") in page.do('click "Report"')
    assert "blob.txt" in page.do('click "Export"')
    assert "report (2).csv" in page.do('click "Again"')
    whole = b"a" * 2000 + b"b" * 2000
    expected = {"report.csv": whole, "report (2).csv": whole, "blob.txt": b"made here"}
    assert {file.name: file.read_bytes() for file in folder.iterdir()} == expected
    assert "Export" in page.view


def test_a_covered_button_is_not_clicked_and_the_layer_is_named(visit, site):
    page = visit("""<button onclick="post({bought: 1})">Buy</button>
        <div id=consent style="position:fixed;inset:0;background:#0008">We use cookies
        <button onclick="consent.remove()">Agree</button></div>""")
    report = page.refused('click "Buy"')
    assert "covered" in report
    assert "consent" in report
    assert site.posts == []
    page.do('click "Agree"', 'click "Buy"')
    assert site.posts == [{"bought": "1"}]


def test_a_named_target_is_waited_for(visit, site):
    page = visit(
        """<script>setTimeout(() => document.body.innerHTML = `<button onclick="post({late: 1})">Late</button>`,
        1500)</script><p>Loading""",
        patient=True,
    )
    page.do('click "Late"')
    assert site.posts == [{"late": "1"}]


def test_an_animation_that_starts_slowly_is_waited_for(visit):
    page = visit("""<button onclick="let frames = 0; const id = setInterval(() => {
        if (++frames == 30) { clearInterval(id); this.after('Opened') } }, 13)">Open</button>""")
    page.do('click "Open"')
    assert "Opened" in page.view


def test_a_page_that_keeps_redrawing_under_the_mouse_does_not_hang_a_step(visit):
    page = visit("""<div id=box onmouseover="box.innerHTML = '<p style=height:99px>Busy</p>'"><p>Busy</p></div>
        <script>setInterval(() => box.append(box.firstChild), 5)</script>""")
    page.do("hover //div")
    assert "Busy" in page.view


def test_names_and_xpaths(visit, site):
    page = visit("""<button hidden>Edit</button><button onclick="post({n: 1})">Edit</button>
        <button onclick="post({n: 2})">Edit</button><button>Delete account</button>
        <select onchange="post({n: this.value})"><option>3<option>4</select>""")
    assert "fits 2 elements" in page.refused('click "Edit"')
    assert 'did you mean "Delete account"' in page.refused('click "Delete acount"')
    assert "not a valid XPath" in page.refused("clickxpath //[")
    page.do("clickxpath //button[text() = 'Edit']", "clickoption //option[2]")
    assert site.posts == [{"n": "1"}, {"n": "4"}]


def test_hover_double_click_right_click_and_native_drag(visit, site):
    page = visit("""<style>nav a {display: none} nav:hover a {display: block}</style>
        <nav>Menu <a href=# onclick="post({did: 'hover'})">Item</a></nav>
        <p ondblclick="post({did: 'double'})" oncontextmenu="post({did: 'right'}); return false">Card</p>
        <p draggable=true>Task</p>
        <p ondragover="return false" ondrop="post({did: 'drop'})" style="height:80px">Done</p>""")
    assert "Item" not in page.view
    page.do(
        'hover "Menu"',
        'hover "Menu"',
        'click "Item"',
        'doubleclick "Card"',
        'rightclick "Card"',
        'drag "Task" "Done"',
    )
    assert [post["did"] for post in site.posts] == ["hover", "double", "right", "drop"]


def test_goto_back_and_server_errors(visit, site):
    site["/gone"] = lambda request: request.reply("No such thing", 404)
    page = visit("<p>Home")
    page.do("goto /other")
    assert "Thanks" in page.view
    page.do("back")
    assert "Home" in page.view
    assert "404" in page.refused("goto /gone")


@pytest.mark.parametrize(
    "step",
    ['click "Link"', 'click "Tab"', 'click "Redirect"', 'click "Script"', 'click "Form"', "goto OTHER"],
)
def test_no_request_leaves_for_another_site(visit, site, other_site, step):
    site["/away"] = lambda request: request.reply("", 302, Location=other_site.url)
    page = visit(
        f"""<a href={other_site.url}>Link</a> <a href={other_site.url} target=_blank>Tab</a>
        <a href=/away>Redirect</a> <button onclick="window.open('{other_site.url}')">Script</button>
        <form method=post action={other_site.url}><button>Form</button></form>"""
    )
    assert "not an allowed site" in page.refused(step.replace("OTHER", other_site.url))
    assert other_site.hits == []
    assert "Redirect" in page.view
    assert "in tab" not in page.view


def test_an_allowed_site_opens(visit, other_site):
    page = visit(f"<a href={other_site.url}>Link</a>", allow=["127.0.0.1"])
    page.do('click "Link"')
    assert len(other_site.hits) == 1


@pytest.mark.parametrize("address", ["file:///dev/null", " JavaScript:post({x: 1})", "data:text/html,x"])
def test_only_web_addresses_open(visit, site, address):
    assert "only http" in visit("<p>Home").refused(f'goto "{address}"')
    assert site.posts == []
