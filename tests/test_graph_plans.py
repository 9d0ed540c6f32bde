"""Plan files: reading, refusing, running and resuming."""

import json
import threading

import pytest
from graphs import column, graph, node, run, written
from hypothesis import given, settings
from hypothesis import strategies as st

from rci_agent.api import SetupError, write_report
from rci_agent.graph.drawing import draw, read_tree
from rci_agent.graph.nodes import GraphError, nodes_from, read_plan, read_reply, to_json
from rci_agent.runtime.secrets import Secrets
from rci_agent.tools import Tool, ToolError

quick = settings(derandomize=True, deadline=None, max_examples=40)


def noting(calls, broken=()):
    def note(text):
        calls.append(text)
        if text in broken:
            raise ToolError("out of order")
        return text

    return Tool("note", "Repeats.", "a", note)


def test_the_command_runs_a_plan_with_a_users_tool(rci, tmp_path):
    written(tmp_path / "mine.py", "def double(n: int) -> int:", ' "Doubles."', " return 2 * n")
    plan = graph(node(0, "calculator", -1, text="6 * 7"), node(1, "double", text="<resource>-0"))
    (tmp_path / "plan.json").write_bytes(b"\xef\xbb\xbf" + plan.replace(", ", ",\r\n").encode())
    done = rci("do", "--plan", "plan.json", "--tools", "mine.py", "--out", "run", "--json")
    assert (done.returncode, done.json["status"], done.json["answer"]) == (0, "claimed", "84")
    assert [(n["id"], n["dep"], n["output"]) for n in done.json["nodes"]] == [(0, [], "42"), (1, [0], "84")]
    assert json.loads((tmp_path / "run/result.json").read_text())["nodes"] == done.json["nodes"]
    assert "[1] Use the tool double on the result of [0]." in done.stderr
    write_report(tmp_path / "run")
    assert "double" in (tmp_path / "run/report.html").read_text()


@pytest.mark.parametrize(
    ("bad", "fault"),
    [
        ([node(1, "note", 2, text="a"), node(2, "note", 1, text="b")], "a cycle: node [12] -> node"),
        ([node(1, "note", text="<resource>-1")], "a cycle: node 1 -> node 1"),
        ([node(0, "note", text="b")], "node 0: duplicate id"),
        ([node(1, "note", 7, text="b")], "node 1 .* depends on node 7"),
        ([node(1, "note", text="<resource>-7")], "node 1 .* depends on node 7"),
        ([node(1, "calculater", text="1")], "node 1 .* unknown task; did you mean calculator"),
        ([node(1, "calculator")], "node 1 .* missing argument `text`"),
        ([node(1, "calculator", text="1", txt="2")], "node 1 .* unknown argument `txt`"),
        ([node(1, "search", text="a")], "node 1 .*--documents"),
        ([node(1, "browser", goal="look")], "node 1 .* missing argument `url`"),
        ([node(1, "terminal", dir=".")], "node 1 .* `goal` or `script`"),
        ([node(1, "terminal", dir=".", goal="tidy")], "node 1 .* needs a model"),
        ([node(1, "terminal", dir="nowhere", script="good.txt", name="a")], "node 1 .* no folder at"),
        ([node(1, "terminal", dir=".", script="good.txt")], "node 1 .* missing argument `name`"),
        ([node(1, "terminal", dir=".", script="bad.txt")], "node 1 .*bad.txt, line 2"),
        ([node(1, "terminal", dir=".", script="none.txt")], "node 1 .* cannot read the script"),
        ([node(1, "terminal", dir=".", script="<resource>-0")], "node 1 .* never another node's output"),
        ([node(1, "image-to-text", image="none.png")], "node 1 .* no file at"),
        ([node(1, "image-to-text", image="http://localhost/a.png")], "node 1 .* not an address"),
        ([{"id": 1, "task": "note", "deps": [0]}], "node 1 has the key 'deps'"),
        ([{"id": True, "task": "note"}], 'place 2 needs an "id"'),
        ([{"id": 1, "task": "note", "args": {"text": {}}}], "node 1: the argument 'text' must be text"),
        ([node(n, "note", text="a") for n in range(1, 1001)], "at most 1,000 nodes"),
    ],
)
def test_a_bad_plan_is_refused_before_any_work(tmp_path, monkeypatch, bad, fault):
    monkeypatch.chdir(tmp_path)
    written(tmp_path / "good.txt", "run echo {{name}}")
    written(tmp_path / "bad.txt", "run ls", "click 3")
    calls = []
    with pytest.raises(SetupError, match=fault):
        run(tmp_path, node(0, "note", text="first"), *bad, tools=[noting(calls)])
    assert not calls
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("data", "fault"),
    [
        (b"", "not valid JSON"),
        (b"[]", "no nodes"),
        (b"{}", "JSON list"),
        (b"[" * 100_000, "not valid JSON"),
        (b'[{"id": 0, "id": 1}]', "given twice"),
        (b'["caf\xe9"]', "UTF-8"),
    ],
    ids=range(6),
)
def test_a_file_that_is_no_plan(tmp_path, data, fault):
    (tmp_path / "plan.json").write_bytes(data)
    with pytest.raises(SetupError, match=fault):
        read_plan(tmp_path / "plan.json")


@quick
@given(st.lists(st.tuples(st.sets(st.integers(0, 9)), st.text().filter(lambda t: "\0" not in t)), min_size=1))
def test_a_graph_survives_its_tree_and_its_json(parts):
    nodes = nodes_from([node(n, "t", *(d for d in dep if d < n), text=t) for n, (dep, t) in enumerate(parts)])
    assert sorted(read_tree(draw(nodes)), key=lambda each: each.id) == nodes
    assert read_reply(f"See [1]:\n```json\n{to_json(nodes)}\n```\nDone [].") == nodes


_ANY = st.recursive(st.none() | st.integers() | st.floats() | st.text(max_size=3), st.lists, max_leaves=3)


@quick
@given(
    st.fixed_dictionaries({"id": _ANY | st.just(1), "task": _ANY | st.just("t"), "dep": _ANY, "args": _ANY})
)
def test_any_json_gives_a_node_or_a_reason(entry):
    try:
        assert nodes_from([entry])[0].id >= 0
    except GraphError as error:
        assert "node" in str(error)


def test_outputs_are_put_in_once_and_whole(tmp_path):
    result = run(
        tmp_path,
        node(1, "calculator", text="2 - 5"),
        node(10, "calculator", text="<resource>-1 ^ 2 / 27"),
        node(2, "calculator", text="<resource>-10 * 3"),
        node(3, "spell", text="x"),
        node(4, "note", text="<resource>-3 and <resource>-2"),
        tools=[noting([]), Tool("spell", "", "", lambda text: "<resource>-1")],
    )
    assert column(result, "output") == [
        "-3",
        "1",
        "<resource>-1",
        "<resource>-1 and 1",
        "1/3 ≈ 0.333333333333",
    ]


def test_independent_nodes_run_side_by_side(tmp_path):
    barrier = threading.Barrier(3, timeout=60)
    meet = Tool("meet", "", "", lambda text: str(barrier.wait()))
    result = run(tmp_path, *(node(n, "meet", text="x") for n in range(3)), tools=[meet])
    assert sorted(column(result, "output")) == ["0", "1", "2"]


def test_nodes_share_one_budget(tmp_path):
    result = run(tmp_path, *(node(n, "calendar") for n in range(3)), settings={"max_steps": 2}, workers=1)
    assert result.status == "over_budget"
    assert column(result, "status") == ["claimed", "claimed", "over_budget"]


CHAIN = (
    node(0, "note", text="a"),
    node(1, "note", text="<resource>-0b"),
    node(2, "note", 1, text="c"),
    node(3, "note", 2, text="d"),
    node(4, "note", text="e"),
)


def test_a_failure_skips_only_its_dependants_and_the_run_resumes(tmp_path):
    result = run(tmp_path, *CHAIN, tools=[noting([], broken=["ab"])])
    assert (result.status, result.reason) == ("failed", "node 1 (note): out of order")
    assert column(result, "status") == ["claimed", "failed", "skipped", "skipped", "claimed"]
    assert "Node 1 (note) failed: out of order" in result.answer
    calls = []
    result = run(tmp_path, *CHAIN, tools=[noting(calls)])
    assert (result.status, calls) == ("claimed", ["ab", "c", "d"])
    assert column(result, "resumed") == [True, False, False, False, True]


def test_an_interrupt_keeps_what_was_finished(tmp_path):
    def note(text):
        if text == "c":
            raise KeyboardInterrupt
        return text

    with pytest.raises(KeyboardInterrupt):
        run(tmp_path, *CHAIN[:4], tools=[Tool("note", "", "", note)])
    calls = []
    assert run(tmp_path, *CHAIN[:4], tools=[noting(calls)]).solved
    assert calls == ["c", "d"]


def test_an_edited_plan_redoes_what_the_edit_touches(tmp_path):
    run(tmp_path, *CHAIN, tools=[noting([])])
    calls = []
    run(tmp_path, CHAIN[0], node(1, "note", text="<resource>-0!"), *CHAIN[2:], tools=[noting(calls)])
    assert calls == ["a!", "c", "d"]


def test_a_folder_is_not_shared_with_another_run(tmp_path):
    def nested(text):
        with pytest.raises(SetupError, match="another run is writing"):
            run(tmp_path, node(0, "nested", text="x"), tools=tools)
        return "refused"

    tools = [Tool("nested", "", "", nested)]
    assert run(tmp_path, node(0, "nested", text="x"), tools=tools).answer == "refused"
    with pytest.raises(SetupError, match="another goal"):
        run(tmp_path, node(0, "calendar"), goal="something else")
    (tmp_path / "run/progress.jsonl").unlink()
    with pytest.raises(SetupError, match="another kind of run"):
        run(tmp_path, node(0, "calendar"))


def test_no_file_of_the_run_holds_a_secret(tmp_path):
    notes = written(tmp_path / "notes.txt", "it is hunter2")
    nodes = node(0, "note", file=notes), node(1, "calculator", text="hunter2")
    calls = []
    result = run(tmp_path, *nodes, tools=[noting(calls)], secrets=Secrets({"PW": "hunter2"}))
    assert column(result, "status") == ["claimed", "failed"]
    assert calls == ["it is hunter2\n"]
    assert not [path for path in (tmp_path / "run").iterdir() if "hunter" in path.read_text()]
