"""A POST that only reads does not fail a step that has worked, and a save that fails always does."""

import pytest

from rci_agent.approval import Question
from rci_agent.browser.chrome.traffic import Sent
from rci_agent.browser.policy.causes import Deed
from rci_agent.browser.policy.outcomes import Outcomes

pytest_plugins = ["live_steps"]


def fails(first, path, body, status=404, direct=False):
    outcomes, deed = Outcomes(), Deed("click", Question("risk", ""))
    if first:
        outcomes.watch(Sent(first, "http://a.test/x", "XHR", status=200), deed, writes=first != "GET")
    sent = Sent("POST", f"http://a.test{path}", "XHR", body, status=status, direct=direct)
    outcomes.watch(sent, deed, writes=True)
    return bool(outcomes.take()[0] or outcomes.failed_write)


def test_a_read_by_post_is_excused_after_the_steps_own_request():
    assert not fails("GET", "/shares/v1/list", "{}")
    assert not fails("PUT", "/api/getShares", "", 500)
    assert not fails("POST", "/search?page=2", "page_size=20")


@pytest.mark.parametrize(
    "exchange",
    [
        ("", "/list", "{}"),
        ("PUT", "/list", "{}", 404, True),
        ("PUT", "/publish", "{}"),
        ("PUT", "/items/3/list", "{}"),
        ("PUT", "/list", '{"title": "Trams"}'),
        ("PUT", "/list?title=Trams", "{}"),
        ("PUT", "/list", "Trams"),
        ("PUT", "/list", "[1]"),
        ("GET", "/list", ""),
        ("GET", "/list", "{}", 500),
    ],
)
def test_whatever_may_be_a_save_fails_the_step(exchange):
    assert fails(*exchange)


def test_the_report_tells_a_side_read_from_a_save_that_got_half_way(steps_on, site):
    site["/add"] = "Fine"
    site["/list"] = site["/publish"] = lambda request: request.reply("No", 404)
    page = steps_on("""<script>const post = (to) => fetch(to, {method: "POST", body: "{}"})</script>
        <button onclick="post('/add').then(() => post('/list'))">Add</button>
        <button onclick="post('/add').then(() => post('/publish'))">Both</button>""")
    assert "only reads" in page.do('click "Add"')
    assert "POST /add of the same step succeeded" in page.refused('click "Both"')
    assert "404" in page.refused("done")
