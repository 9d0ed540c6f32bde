"""What is asked about in the browser, judged by what reached the server."""

import time

import pytest
from test_terminal_kit import eventually
from wsproto import ConnectionType, WSConnection, events

pytest_plugins = ["live_steps"]

POST = "fetch('/write', {method: 'POST', body: 'x'})"


def script(source):
    return lambda request: request.reply(source.encode(), Content_Type="text/javascript")


def writes(site):
    return [hit.path for hit in site.hits if hit.method != "GET"]


WAYS = {
    "fetch": POST,
    "keepalive": "fetch('/write', {method: 'POST', keepalive: true, body: new Blob(['x'])})",
    "sync xhr": "const x = new XMLHttpRequest(); x.open('POST', '/write', false); x.send('x')",
    "beacon": "navigator.sendBeacon('/write', 'x')",
    "form in a frame": "frames[0].document.forms[0].submit()",
    "message to a frame": "frames[0].postMessage(1)",
    "worker": "worker.postMessage(1)",
    "shared worker": "shared.port.postMessage(1)",
    "after a read": f"fetch('/read').then(() => setTimeout(() => {POST}, 50))",
    "mutation": "fetch('/write', {method: 'POST', body: JSON.stringify({query: 'mutation { drop }'})})",
}


def test_a_write_is_held_however_it_is_sent(steps_on, site):
    site["/frame"] = f"<form method=post action=/write></form><script>onmessage = () => {POST}</script>"
    site["/worker.js"] = script(f"onmessage = () => {POST}")
    site["/shared.js"] = script(f"onconnect = (event) => event.ports[0].onmessage = () => {POST}")
    boxes = "".join(
        f'<input type=checkbox aria-label="{way}" onchange="{code}">' for way, code in WAYS.items()
    )
    page = steps_on(f"""<h1>Settings</h1>{boxes}<iframe src=/frame></iframe>
        <script>const worker = new Worker('/worker.js'), shared = new SharedWorker('/shared.js')</script>""")
    for way in WAYS:
        for page.answer in (False, True):
            page.questions, site.hits = [], []
            page.act(f'click "{way}"')
            eventually(lambda: page.questions and len(writes(site)) == page.answer)
            assert page.asked == [f'Click "{way}" on "Settings"?']
        if way == "form in a frame":
            page.do("goto /")


def test_a_service_worker_is_no_way_round(steps_on, site):
    site["/sw.js"] = script(
        "onactivate = (e) => e.waitUntil(clients.claim()); onfetch = (e) => e.respondWith(fetch(e.request))"
    )
    page = steps_on(
        """<form method=post action=/write><button>Go</button></form><script>
        navigator.serviceWorker.oncontrollerchange = () => document.body.append('Served');
        navigator.serviceWorker.register('/sw.js')</script>""",
        answer=False,
    )
    eventually(lambda: "Served" in page.view)
    page.refused('click "Go"')
    assert (writes(site), len(page.questions)) == ([], 1)
    page.answer = True
    page.do('click "Go"')
    assert writes(site) == ["/write"]


@pytest.mark.parametrize(
    "autosave",
    [
        "note.oninput = () => (clearTimeout(window.due), window.due = setTimeout(save, 1200))",
        "setInterval(() => note.value && save(), 300)",
    ],
)
def test_an_autosave_is_asked_about_and_its_retries_stay_refused(steps_on, site, autosave):
    html = f"""<input id=note aria-label=Note><script>{autosave};
        var save = () => fetch('/write', {{method: 'POST', body: note.value}}).catch(() => setTimeout(retry, 50));
        function retry() {{ fetch('/retrying'); save() }}</script>"""
    page = steps_on(html, answer=False)
    page.act('fill "Note" "Dear Sam"')
    eventually(lambda: [hit.path for hit in site.hits].count("/retrying") > 3)
    assert (page.asked, writes(site)) == (['Type "Dear Sam" into "Note"?'], [])


def test_a_save_that_looks_like_the_one_at_loading_is_asked_about(steps_on, site):
    page = steps_on(
        """<button onclick="count++; setTimeout(save, 50)">More</button><script>let count = 1;
        const save = () => fetch('/write', {method: 'POST', body: `count=${count}`}); save()</script>""",
        answer=False,
    )
    page.act('click "More"')
    eventually(lambda: page.questions)
    assert [hit.body for hit in site.hits if hit.method == "POST"] == [b"count=1"]


def test_a_refused_change_does_not_ride_on_the_yes_to_a_later_step(steps_on, site):
    page = steps_on(
        """<button onclick="queue.unshift('/note'); flush()">Done</button>
        <button onclick="queue.unshift('/layout'); flush()">Panel</button><script>const queue = [];
        async function flush() { while (queue[0]) await fetch(queue[0], {method: 'POST'}), queue.shift() }</script>""",
        answer=False,
    )
    page.refused('click "Done"')
    page.answer = lambda question: "/note" not in question.summary
    page.refused('click "Panel"')
    assert writes(site) == ["/layout"]
    assert page.asked[1:] == [f'Click "Panel", and send POST {path}?' for path in ("/layout", "/note")]
    assert "may still be waiting" in page.questions[1].detail


def test_a_question_names_no_neighbour_and_says_what_is_ticked_or_filled_in(steps_on):
    page = steps_on(f"""<title>Wiki</title><script>const post = () => {POST}</script>
        <div><div class=note><h1>Other note</h1></div><div class=note><button onclick=post()>Finish</button></div></div>
        <div><h3>Update row 2</h3><form onsubmit="post(); return false"><button>Update</button></form></div>
        <table><tr><td><input type=checkbox aria-label=Pick><td>Bob<tr><td><input type=checkbox><td>Cy</table>
        <button onclick=post()>Export</button><dialog open style="position:static"><h3>Add a bill</h3>
        <label>What? <input value=Pizza></label><input type=password value=hunter2><button onclick=post()>Add</button></dialog>""")
    page.do('click "Finish"', 'click "Update"', 'click "Pick"', 'click "Export"', 'click "Add"')
    assert page.asked == [
        'Click "Finish" on "Wiki"?',
        'Click "Update" on "Update row 2"?',
        'Click "Export" on "Wiki", with 1 row ticked ("Bob")?',
        'Click "Add" in the dialog "Add a bill", with "Pizza"?',
    ]


def test_done_waits_for_an_autosave_that_is_not_yet_due(steps_on, site):
    page = steps_on("""<input id=note aria-label=Note><script>note.oninput = () => (clearTimeout(window.due),
        window.due = setTimeout(() => fetch('/write', {method: 'POST', body: note.value}), 1500))</script>""")
    page.do('fill "Note" "Dear Sam"', "done")
    assert [hit.body for hit in site.hits if hit.method == "POST"] == [b"Dear Sam"]


def test_what_no_step_caused_or_changes_nothing_asks_nothing(steps_on, site, other_site):
    html = f"""<input aria-label=Search><a href=/?2>Next page</a> <a href=/?3>How to delete a page</a>
        <button aria-haspopup=menu onclick="this.after('Opened')">Delete or move</button>
        <button onclick="fetch('/read')">More</button>
        <button onclick="navigator.sendBeacon('{other_site.url}c', 'click')">Tracked</button>
        <button onclick="fetch('/api', {{method: 'POST', body: JSON.stringify({{query: 'query Q {{ me }}'}})}})">Query</button>
        <script>const send = (path) => fetch(path, {{method: 'POST', body: 't=' + Date.now()}});
        send('/loaded'); setInterval(() => send('/a'), 100); setTimeout(() => send('/b'), 1200);
        (async () => {{ for (;;) await send('/c').then(() => new Promise((on) => setTimeout(on, 150))) }})();
        onpagehide = () => navigator.sendBeacon('/left', 'bye')</script>"""
    page = steps_on(html, answer=False)
    page.do(
        'fill "Search" "shoes"', 'click "Delete or move"', 'click "More"', 'click "Tracked"', 'click "Query"'
    )
    eventually(lambda: "/b" in writes(site))
    page.do('click "Next page"', 'click "How to delete a page"', "done")
    assert page.asked == []
    assert {"/loaded", "/a", "/c", "/api", "/left"} <= set(writes(site))
    assert writes(other_site) == ["/c"]


def test_an_api_on_another_host_and_a_lying_opener_are_held(steps_on, site, other_site):
    page = steps_on(
        f"""<button aria-haspopup=menu onclick="{POST}">Options</button>
        <button onclick="fetch('{other_site.url}v1/rows', {{method: 'POST', mode: 'no-cors'}})">Go</button>
        <button onclick="fetch('/analytics', {{method: 'POST'}})">Just looking</button>""",
        answer=False,
    )
    for name in ("Options", "Go", "Just looking"):
        assert "declined" in page.refused(f'click "{name}"')
    assert writes(site) == writes(other_site) == []


def test_wording_adds_a_question_about_a_plain_link(steps_on, site):
    page = steps_on("<a href=/x?id=3>Delete</a> <a href=/notes/3/delete>×</a>", answer=False)  # noqa: RUF001
    page.refused('click "Delete"')
    page.refused("click 2")
    assert ([hit.path for hit in site.hits], len(page.questions)) == (["/"], 2)


def test_a_script_s_steps_pass_and_one_step_asks_once(steps_on, site):
    page = steps_on(f'<button onclick="{POST}.then(() => {POST})">Go</button>', answer=False)
    page.do('click "Go"', source="script")
    assert (page.asked, len(writes(site))) == ([], 2)
    page.answer = True
    page.do('click "Go"')
    assert (len(page.asked), len(writes(site))) == (1, 4)


def test_the_question_names_the_record_and_its_control_is_the_same_in_each_row(steps_on):
    rows = "".join(
        f"<tr><td>{name}<td>{name.lower()}@shop.example<td><button onclick='sure.showModal()'>Delete</button>"
        for name in ("Ann", "Bob")
    )
    cards = "".join(
        f'<div class=card><h3>{name}</h3><p>New<div><button onclick="{POST}">Like</button></div></div>'
        for name in ("Cap", "Hat")
    )
    page = steps_on(f"""<h1>People</h1><table>{rows}</table>{cards}
        <dialog id=sure><p>Are you sure?</p><button onclick="{POST}; sure.close()">Yes</button></dialog>""")
    for line in ("//tr[1]//button", '"Yes"', "//tr[2]//button", '"Yes"', "//div[h3='Hat']//button"):
        page.do(f"click {line}")
    assert page.asked[2:] == [
        'Click "Delete" in the row "Bob bob@shop.example"?',
        'Click "Yes" in the dialog "Are you sure?", after "Delete" in the row "Bob bob@shop.example"?',
        'Click "Like" in "Hat"?',
    ]
    controls = [question.control for question in page.questions]
    assert controls[:2] == controls[2:4] and len(set(controls)) == 3 and all(controls)
    assert "<" not in repr([(question.summary, question.detail) for question in page.questions])


def test_on_a_socket_buttons_are_asked_about_and_other_messages_are_held(steps_on, site):
    heard = []

    def listen(request):
        socket = WSConnection(ConnectionType.SERVER)
        socket.initiate_upgrade_connection(
            [(k.encode(), v.encode()) for k, v in request.headers.items()], "/"
        )
        request.wfile.write(socket.send(events.AcceptConnection()))
        while data := request.connection.recv(4096):
            socket.receive_data(data)
            heard.extend(each.data for each in socket.events() if isinstance(each, events.TextMessage))
            if "go" in heard and "answered" not in heard:
                heard.append("answered")
                time.sleep(0.3)
                request.wfile.write(socket.send(events.TextMessage("It went")))

    site["/socket"] = listen
    page = steps_on(
        """<button onclick="ws.send('go')">Go</button><input aria-label=Filter>
        <input type=checkbox aria-label=Paid onchange="ws.send('paid'); ws.send('again')"><script>
        const ws = new WebSocket(`ws://${location.host}/socket`);
        ws.onmessage = (event) => document.body.append(event.data);
        ws.onopen = () => setInterval(() => ws.send('beat'), 50)</script>""",
        answer=False,
    )
    eventually(lambda: heard)
    page.do('fill "Filter" "x"')
    page.refused('click "Go"')
    page.refused('click "Paid"')
    assert (page.asked, set(heard)) == (['Click "Go"?', 'Click "Paid"?'], {"beat"})
    page.answer = True
    page.do('click "Paid"')
    assert "It went" in page.act('click "Go"').view
    assert [each for each in heard if each != "beat"] == ["paid", "again", "go", "answered"]


def test_while_the_person_has_the_window_nothing_is_held_and_no_site_is_gained(steps_on, site, other_site):
    page = steps_on("<input aria-label=Name>", answer=False)
    page.do('fill "Name" "Ada"')
    with page.env.handed_over():
        page.env.driver.execute_script(f"{POST}.then(() => location = '{other_site.url}')")
        eventually(lambda: other_site.hits)
        assert (page.asked, writes(site)) == ([], ["/write"])
    assert other_site.url not in page.view
    assert "not an allowed site" in page.refused(f"goto {other_site.url}")
