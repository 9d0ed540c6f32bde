"""A resumed run says only what is still true, and repeats nothing."""

import pytest
from graphs import column, each, node, run, written
from scripted import ScriptedModel

from rci_agent.api import apply, undo
from rci_agent.approval import Unattended
from rci_agent.runtime.secrets import Secrets
from rci_agent.tools import Tool

ECHO = Tool("echo", "Repeats.", "a", str)


@pytest.fixture
def work(tmp_path):
    return written(tmp_path / "work/in.txt", "b", "a").parent


def terminal(number, work, command, *dep, **args):
    script = written(work.parent / f"script-{number}.txt", f"run {command}")
    return node(number, "terminal", *dep, dir=work, script=script, **args)


def dying_at(kind, text):
    def listen(event):
        if event["type"] == kind and text in str(event):
            raise KeyboardInterrupt

    return listen


def test_an_undo_or_a_new_input_has_the_work_done_again_but_never_on_top_of_itself(tmp_path, work):
    log = written(work / "log.txt", "old")
    nodes = (
        terminal(0, work, "sort in.txt >> log.txt"),
        terminal(1, work, "wc -l < log.txt >> count.txt", 0, check="test -s count.txt"),
    )

    def attempt():
        result = run(tmp_path, *nodes)
        return result.status, column(result, "resumed"), log.read_text(), (work / "count.txt").read_text()

    first = ("verified", [False, False], "old\na\nb\n", "3\n")
    assert attempt() == first
    (work / "in.txt").touch()
    assert attempt() == ("verified", [True, True], *first[2:])
    undo(tmp_path / "run")
    assert attempt() == first
    written(work / "in.txt", "c")
    assert attempt() == ("verified", [False, False], "old\nc\n", "2\n")
    (work / "count.txt").unlink()
    assert attempt() == ("verified", [True, False], "old\nc\n", "2\n")
    undo(tmp_path / "run")
    assert log.read_text() == "old\n"


def test_what_the_user_changed_since_is_not_verified_and_not_overwritten(tmp_path, work):
    sort = terminal(0, work, "sort in.txt > out.txt", check="grep -q a out.txt")
    assert run(tmp_path, sort).status == "verified"
    written(work / "other.txt", "a program may read this")
    result = run(tmp_path, sort)
    assert (result.status, column(result, "resumed")) == ("claimed", [True])
    assert "other.txt changed after it ran" in result.answer
    mine = written(work / "out.txt", "mine")
    assert "grep -q a out.txt` exited 1" in run(tmp_path, sort).reason
    written(work / "in.txt", "a", "c")
    result = run(tmp_path, sort, model=ScriptedModel())  # which is not asked for another way
    assert (result.status, mine.read_text()) == ("failed", "mine\n")
    assert "--again 0" in result.reason
    assert (run(tmp_path, sort, again=[0]).status, mine.read_text()) == ("verified", "a\nc\n")


@pytest.mark.parametrize("first", ["killed after applying", "killed before", "applied by hand"])
def test_a_change_is_applied_once(tmp_path, work, first):
    nodes = terminal(0, work, "echo once | tee -a log.txt"), node(1, "echo", text="<resource>-0")
    if first == "applied by hand":
        assert run(tmp_path, *nodes, tools=[ECHO], approver=Unattended()).status == "declined"
        assert apply(tmp_path / "run/nodes/0", approver=Unattended(yes=True))
    else:
        listener = dying_at("notice", "Applied") if "after" in first else dying_at("changes", "log.txt")
        with pytest.raises(KeyboardInterrupt):
            run(tmp_path, *nodes, tools=[ECHO], listener=listener)
    result = run(tmp_path, *nodes, tools=[ECHO])
    assert (column(result, "output"), (work / "log.txt").read_text()) == (["once", "once"], "once\n")
    assert column(result, "resumed") == [first != "killed before", False]


def test_a_form_that_was_sent_before_a_kill_is_sent_again_only_when_asked(tmp_path, site):
    site["/"] = (
        '<form method="post" action="/pay"><input name="to" aria-label="To"><button>Pay</button></form>'
    )
    site["/list"] = "<table><tr><th>Phone<tr><td>555 1<tr><td>+49 (30) 2</table>"
    pay = written(tmp_path / "pay.txt", 'fill "To" "<item>"', 'click "Pay"')
    nodes = (
        node(0, "browser", url=f"{site.url}list", script=written(tmp_path / "list.txt", 'collect "555 1"')),
        each(0, node(1, "browser", url=site.url, script=pay)),
    )

    def die_after_the_second(event):
        if event["type"] == "step" and len(site.posts) == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(tmp_path, *nodes, listener=die_after_the_second)
    result = run(tmp_path, *nodes)
    assert result.status == "declined" and "--again 1" in result.reason
    assert run(tmp_path, *nodes, again=[1]).solved
    assert [post["to"] for post in site.posts] == ["555 1", "+49 (30) 2", "+49 (30) 2"]


def test_only_what_a_changed_file_leads_to_runs_again(tmp_path):
    calls, numbers = [], written(tmp_path / "sum.txt", "6 * 7")
    log = Tool("log", "", "", lambda text: calls.append(text) or text)
    nodes = node(0, "calculator", file=numbers), node(1, "log", text="<resource>-0")
    for text in ("6 * 7", "7 * 6", "8 * 8"):
        written(numbers, text)
        result = run(tmp_path, *nodes, tools=[log])
    assert (result.answer, calls) == ("64", ["42", "64"])


@pytest.mark.parametrize(
    ("said", "given"), [("Order 12345, 1234", True), ("{{PIN}}", True), ("{{PIN}} 1234", False)]
)
def test_resumed_data_is_exact_or_refused_and_no_secret_is_stored(tmp_path, said, given):
    calls, secrets = [], Secrets({"PIN": "1234"})
    tools = [
        Tool("say", "", "", lambda _: said),
        Tool("log", "", "", lambda text: calls.append(text) or "ok"),
    ]
    run(tmp_path, node(0, "say", text="x"), tools=tools, secrets=secrets)
    result = run(
        tmp_path, node(0, "say", text="x"), node(1, "log", text="<resource>-0"), tools=tools, secrets=secrets
    )
    assert (result.solved, calls) == (given, [said] * given)
    assert ' 1234"' not in (tmp_path / "run/progress.jsonl").read_text()
