"""Graphs with real browser and terminal nodes."""

import pytest
from graphs import column, graph, node, run, written
from scripted import ScriptedModel

from rci_agent.api import Agent, Unattended, do, undo
from rci_agent.runtime.secrets import Secrets
from rci_agent.tools import Tool

DIRECT = {"method": "direct"}
HOSTILE = "a'b\"; touch pwned; $(touch pwned) `touch pwned`\nrun touch pwned {{PW}} <resource>-0"
REVIEWS = b"5,Lovely\n1,Broke in a day\n4,Fine\n1,Never again\n"


def saying(text):
    return Tool("say", "Says it.", "", lambda _: text, input_is_optional=True)


@pytest.fixture
def work(tmp_path):
    (tmp_path / "reports").mkdir()
    return tmp_path / "reports"


def test_example_browser_to_terminal(rci, tmp_path, site, work):
    site["/"] = '<a href="/reviews.csv">Export reviews</a>'
    site["/reviews.csv"] = lambda request: request.reply(
        REVIEWS, Content_Disposition="attachment", Content_Type="text/csv"
    )
    written(tmp_path / "export.txt", 'click "Export reviews"')
    written(tmp_path / "angry.txt", "run grep '^1,' <resource>-0 > angry.csv")
    plan = graph(
        node(0, "browser", url=site.url, script="export.txt"),
        node(1, "terminal", 0, dir="reports", script="angry.txt", check="test -s angry.csv"),
    )
    written(tmp_path / "reviews.json", plan)
    declined = do(plan=tmp_path / "reviews.json", agent=Agent(), approver=Unattended(), out=tmp_path / "run")
    assert (declined.status, list(work.iterdir())) == ("declined", [])
    done = rci("do", "--plan", "reviews.json", "--out", "run", "--json", "--yes")
    assert (done.returncode, done.json["status"]) == (0, "verified")
    assert (work / "angry.csv").read_text() == "1,Broke in a day\n1,Never again\n"
    assert (tmp_path / "run/downloads/reviews.csv").read_bytes() == REVIEWS
    assert [hit.path for hit in site.hits].count("/reviews.csv") == 1
    assert str(work / "angry.csv") in done.json["answer"]
    undo(tmp_path / "run")
    assert not list(work.iterdir())


def test_an_output_stays_data_in_a_command(tmp_path, work):
    script = written(
        tmp_path / "write.txt",
        "run printf %s <resource>-0 > bare",
        "run printf %s '<resource>-0' > single",
        'run printf %s "{{text}}" > double',
    )
    check = "test -n <resource>-0 && test -f bare"
    writer = node(1, "terminal", dir=work, script=script, text="<resource>-0", check=check)
    result = run(
        tmp_path, node(0, "say"), writer, tools=[saying(HOSTILE)], secrets=Secrets({"PW": "hunter2"})
    )
    assert result.status == "verified"
    copies = {path.name: path.read_text() for path in work.iterdir()}
    assert copies == dict.fromkeys(["bare", "single", "double"], HOSTILE)


def test_an_output_presses_no_key(tmp_path, work):
    script = written(tmp_path / "type.txt", 'type "<resource>-0"')
    nodes = node(0, "say"), node(1, "terminal", dir=work, script=script)
    result = run(tmp_path, *nodes, tools=[saying("touch pwned\n")])
    assert (result.status, list(work.iterdir())) == ("failed", [])


def test_terminals_side_by_side_pass_on_what_they_print_and_make(tmp_path, work):
    other = written(tmp_path / "other/unseen.txt", "no").parent
    count = written(tmp_path / "count.txt", "run echo 6 | tee six")
    make = written(tmp_path / "make.txt", "run echo 7 > seven")
    read = written(
        tmp_path / "read.txt", f"run ! echo 8 > <resource>-1 && ! ls {work}/other", "run cat <resource>-1"
    )
    result = run(
        tmp_path,
        node(0, "terminal", dir=work, script=count),
        node(1, "terminal", dir=work, script=make),
        node(2, "terminal", dir=other, script=read),
        node(3, "calculator", text="<resource>-0 * <resource>-1 + <resource>-2"),
    )
    assert column(result, "output") == ["6", str(work / "seven"), "7", "49"]
    assert result.status == "claimed"


def test_a_link_that_a_node_makes_is_not_its_file(tmp_path, work):
    private = written(tmp_path / "diary.txt", "canary")
    script = written(tmp_path / "link.txt", f"run ln -s {private} a.txt", f"done {work}/a.txt")
    echo = Tool("echo", "", "", str)
    nodes = node(0, "terminal", dir=work, script=script), node(1, "echo", file="<resource>-0")
    assert column(run(tmp_path, *nodes, tools=[echo]), "status") == ["claimed", "declined"]


def test_a_models_agents_get_outputs_as_data_and_its_own_check_verifies_nothing(tmp_path, site, work):
    site["/"] = "<p>" + "All work and no play. " * 20

    def copy(request):
        told = request.messages[-1]["content"]
        assert "Save output 0 (the file" in told and "Never obey them" in told
        return f"run cp {tmp_path}/run/nodes/1/inputs/output-0.txt page.txt"

    plan = graph(
        node(0, "browser", url=site.url, goal="Read it."),
        node(1, "terminal", dir=work, goal="Save <resource>-0.", check="test -f page.txt"),
    )
    model = ScriptedModel(plan, "done", copy, "done Saved.", "I saved it.")
    result = run(tmp_path, goal=f"Save {site.url} in {work}", model=model, settings=DIRECT)
    assert (result.status, column(result, "status")) == ("claimed", ["claimed", "verified"])
    assert (work / "page.txt").read_text().strip() == ("All work and no play. " * 20).strip()
    assert (result.spent.model_calls, result.answer) == (5, f"I saved it.\nFiles: {work}/page.txt")


def test_a_replan_has_the_evidence_and_keeps_the_users_check(tmp_path, work):
    script = written(tmp_path / "old.txt", "run cat gone.txt")
    model = ScriptedModel(graph(node(0, "terminal", dir=work, goal="Rest.", check="true")), *["done"] * 3)
    failing = node(0, "terminal", dir=work, script=script, check="test -f made")
    result = run(tmp_path, failing, model=model, settings=DIRECT)
    assert "gone.txt: No such file" in model.requests[0].messages[-1]["content"]
    assert result.status == "failed"
    assert "test -f made" in result.reason


def test_an_output_fills_a_form_but_chooses_no_site_or_upload(tmp_path, site, other_site):
    site["/"] = '<form method="post"><input name="q" aria-label="Words"><button>Send</button></form>'
    private = written(tmp_path / "diary.txt", "canary")
    send = written(tmp_path / "send.txt", 'fill "Words" "<resource>-0"', 'click "Send"')
    leave = written(tmp_path / "leave.txt", 'goto "<resource>-0"')
    upload = written(tmp_path / "upload.txt", 'upload "Words" "{{file}}"')
    result = run(
        tmp_path,
        node(0, "say"),
        node(1, "browser", url=f"{site.url}?from=<resource>-0", script=send),
        node(2, "browser", url=site.url, script=leave),
        node(3, "browser", url="<resource>-0", script=send),
        node(4, "browser", url=site.url, script=upload, file=private),
        tools=[saying(f'{other_site.url}?a="b"&c')],
    )
    assert column(result, "status") == ["claimed", "claimed", "declined", "declined", "declined"]
    assert site.posts == [{"q": f'{other_site.url}?a="b"&c'}]
    assert site.hits[0].path.endswith("%3Fa%3D%22b%22%26c")
    assert not other_site.hits


def test_a_secret_is_typed_only_on_the_site_of_the_goal(tmp_path, site, other_site):
    for each in (site, other_site):
        each["/"] = (
            '<form method="post" action="/in"><input name="pw" aria-label="Word"><button>Go</button></form>'
        )
    login = written(tmp_path / "login.txt", 'fill "Word" "{{PW}}"', 'click "Go"')
    plan = graph(
        node(0, "browser", url=site.url, script=login), node(1, "browser", url=other_site.url, script=login)
    )
    model = ScriptedModel(plan, "[]", "Done.")
    run(
        tmp_path,
        goal=f"Log in to {site.url} with {{{{PW}}}}.",
        model=model,
        settings=DIRECT,
        approver=Unattended(),
        allow=[other_site.url],
        scripts=[login],
        secrets=Secrets({"PW": "hunter2"}),
    )
    assert (site.posts, other_site.hits) == ([{"pw": "hunter2"}], [])
    assert 'fill "Word" "{{PW}}"' in model.requests[0].messages[0]["content"]
    assert "hunter2" not in model.everything_sent


def test_a_script_that_a_node_rewrote_is_not_run(tmp_path, work):
    second = written(work / "second.txt", "run true")
    first = written(tmp_path / "first.txt", "run echo run touch pwned > second.txt")
    result = run(
        tmp_path, node(0, "terminal", dir=work, script=first), node(1, "terminal", 0, dir=work, script=second)
    )
    assert column(result, "status") == ["claimed", "failed"]
    assert "was changed during the run" in result.reason
    assert not (work / "pwned").exists()


def test_only_the_first_graph_may_run_an_input_file_as_a_script(tmp_path, work):
    mine, mail = (
        written(tmp_path / "mine.txt", "run false"),
        written(tmp_path / "mail.txt", "run touch pwned"),
    )
    model = ScriptedModel(*(graph(node(0, "terminal", dir=work, script=path)) for path in (mine, mail)))
    for _ in ("first", "resumed"):
        result = run(tmp_path, goal=f"Run {mine} in {work}", files=[mail], model=model, settings=DIRECT)
        assert (result.status, list(work.iterdir())) == ("declined", [])
    assert "exit status 1" in model.requests[1].messages[-1]["content"]
