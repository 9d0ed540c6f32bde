"""The rules of `rci mcp` that need no browser: sites, files, secrets, descriptions and the run's folder."""

import threading
from pathlib import Path

import pytest

from rci_agent.approval import Question
from rci_agent.errors import ActionError
from rci_agent.instructions.parser import parse
from rci_agent.instructions.verbs import VERBS
from rci_agent.server.calls import Asked, Switchboard, ToolCall, ToolReply
from rci_agent.server.manual import tool_sheets
from rci_agent.server.permissions import ClientHome, Permissions
from rci_agent.server.record import ServerRecord

KEY = "Zq81xk-77abc-P9qq"


@pytest.fixture(autouse=True)
def key_in_environment(monkeypatch):
    monkeypatch.setenv("KEY", KEY)


def given(allow=(), secrets=(), names_folder=False, answer="cannot ask"):
    """With --yes, which must widen none of this."""
    return Permissions(lambda question: answer, allow, secrets, yes=True, names_folder=names_folder)


def goes(check, *arguments):
    try:
        check(*arguments)
    except ActionError:
        return False
    return True


@pytest.mark.parametrize(
    "address",
    [
        *(
            "https://b.example",
            "https://a.example.b.example",
            "https://a.example@b.example",
            "https://*.example",
        ),
        *("data:text/html,hi", "javascript:alert(1)", "chrome://settings", "view-source:https://a.example"),
        *("about:blank", "blob:https://a.example/1", "", "http://[", "a\0b", __file__, f"FILE://{__file__}"),
    ],
)
def test_only_the_allowed_site_opens(address):
    permissions = given(["a.example"])
    assert permissions.admit("a.example/page") == "https://a.example/page"
    assert not goes(permissions.admit, address)


def test_an_allowed_folder_has_no_way_out_and_a_yes_covers_one_file(tmp_path):
    (pages := tmp_path / "pages").mkdir()
    (pages / "link.html").symlink_to(tmp_path / "private.html")
    permissions = given([f"{pages.as_uri()}/"])
    here = permissions.admit(str(pages / "a.html"))
    home = ClientHome(here, permissions)
    assert home.address("b.html", here) == (pages / "b.html").as_uri()
    for outside in ("../private.html", "link.html", "%2e%2e/private.html", f"file://{tmp_path}/private.html"):
        assert not goes(home.address, outside, here)
    assert not permissions.sites.allows((pages / "link.html").as_uri())
    permissions = given(answer="yes")
    assert permissions.sites.allows(permissions.admit(str(pages / "a.html")))
    assert not permissions.sites.allows((pages / "b.html").as_uri())


@pytest.mark.parametrize(
    ("allow", "secret", "names_folder", "places"),
    [
        (["a.example"], "KEY", True, ["https://a.example/"]),
        (["a.example", "b.example"], "KEY", False, []),
        (["*.example"], "KEY", False, []),
        (["a.example"], "KEY@b.example", False, ["https://b.example/"]),
        (["http://a.example"], "KEY", False, ["https://a.example/", "http://a.example/"]),
        (["a.example"], "KEY@shell", False, ["shell"]),
        ([], "KEY", True, ["shell"]),
        ([], "KEY", False, []),
    ],
)
def test_a_secret_goes_only_where_the_command_line_meant_it(allow, secret, names_folder, places):
    permissions = given(allow, [secret], names_folder)
    pages = ["https://a.example/", "http://a.example/", "https://b.example/", "https://shell/"]
    for text in ("{{KEY}}", "{{ KEY }}", KEY, permissions.secrets.redact(KEY[:13])):
        typed_on = [page for page in pages if goes(permissions.require_on_page, text, [page, page])]
        assert typed_on + ["shell"] * goes(permissions.require_in_shell, parse(f"run echo {text}")) == places
        assert not goes(permissions.require_on_page, text, ["https://a.example/", "https://frame.example/"])


def test_with_step_every_step_is_asked_about_even_under_yes():
    permissions = Permissions(lambda question: "no", [], [], yes=True, names_folder=False, every_step=True)
    assert not permissions.allow(Question("step", 'click "Take"')) and given().allow(Question("step", "back"))
    assert "Take" in permissions.take_refusals()[0]


def test_the_descriptions_teach_every_verb_and_stay_short():
    texts = [tool.description for tool in tool_sheets(Path("/project"), ["KEY"], []).values()]
    taught = {line.split()[0].rstrip(":") for text in texts for line in text.splitlines()}
    assert {verb.name.split()[0] for verb in VERBS if verb.offered} - taught == {"note", "ask", "fail"}
    assert max(map(len, texts)) < 2048 and sum(map(len, texts)) < 4200


def test_each_start_with_the_same_out_gets_a_folder_of_its_own(tmp_path):
    first, *later = (ServerRecord(given(), tmp_path / "out").run.folder for _ in range(3))
    assert first == tmp_path / "out" and len(set(later)) == 2 and {f.parent for f in later} == {first}


def test_a_question_that_the_page_raises_between_calls_comes_with_the_next():
    board, answers = Switchboard(), []
    page = threading.Thread(target=lambda: answers.append(board.ask("Send the draft?")))

    def after_first(reply):
        page.start()
        while not board._askers:
            page.join(0.001)
        board.submit(ToolCall("second", "", [], True, None, during_second))

    def during_second(event):
        event.answers.put("yes") if isinstance(event, Asked) else board.close()

    board.submit(ToolCall("first", "", [], True, None, after_first))
    board.serve(lambda call: ToolReply([]))
    page.join()
    assert answers == ["yes"]
