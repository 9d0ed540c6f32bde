"""A model's graphs: critique, the person's review, what is allowed, replans, and the scorer."""

import io
from dataclasses import dataclass, field

import pytest
from graphs import column, graph, node, run, written
from mock_endpoint import MockEndpoint
from rich.console import Console
from scripted import ScriptedModel

from rci_agent.api import Agent, Review, do
from rci_agent.cli.graph_console import GraphApprover
from rci_agent.errors import Fault
from rci_agent.graph.nodes import read_plan
from rci_agent.graph.scope import Location, Scope
from rci_agent.tools import Tool

SUM = node(0, "calculator", text="6 * 7")
ECHO = Tool("echo", "Repeats.", "a", str)
FINE = "No problems."


@dataclass
class Person:
    agrees: bool = True
    questions: list = field(default_factory=list)

    def allow(self, question):
        self.questions.append(question)
        return self.agrees

    def review(self, plan):
        return Review(plan)


def last_prompt(model, stage):
    return [request for request in model.requests if request.stage == stage][-1].messages[-1]["content"]


def test_a_goal_through_the_command_and_again_from_its_saved_plan(rci, tmp_path):
    with MockEndpoint(f"Sure:\n```json\n{graph(SUM)}\n```", FINE, "It is 42.") as endpoint:
        command = ["do", "6 times 7?", "--model", "m", "--base-url", endpoint.url, "--out", "run", "--json"]
        done = rci(*command)
    assert (done.json["status"], done.json["answer"], done.json["model_calls"]) == ("claimed", "It is 42.", 3)
    assert '"output": "42"' in endpoint.requests[-1].last
    assert "again on fresh data, with no model: rci do --plan" in done.stderr
    assert do(plan=tmp_path / "run/plan.json", agent=Agent(), approver=Person()).answer == "42"


def test_the_critique_is_told_of_every_kind_of_fault(tmp_path):
    draft = graph(
        node(0, "calculator", 1, text="1"),
        node(1, "abacus", 0, text="1"),
        node(2, "calculator"),
        node(3, "calendar"),
        node(4, "calendar"),
        node(5, "browser", url="http://localhost:9/", goal="Look."),
    )
    model = ScriptedModel(draft, FINE, "I cannot write JSON", graph(SUM), "42")
    assert run(tmp_path, goal="6 times 7?", model=model).solved
    assert model.stages == ["graph_plan", "graph_critique", "graph_revise", "graph_revise", "graph_respond"]
    told = last_prompt(model, "graph_critique")
    for fault in ("a cycle", "unknown task", "missing argument", "duplicate of node 3", "did not name"):
        assert fault in told
    assert "no JSON list" in last_prompt(model, "graph_revise")


@pytest.mark.parametrize(
    ("replies", "status", "reason"),
    [
        (["no"] * 5, "failed", "no JSON list"),
        (["[] I cannot bake.", FINE], "failed", "I cannot bake."),
        ([Fault("the line is dead")], "error", "the line is dead"),
    ],
)
def test_without_a_graph_nothing_runs(tmp_path, replies, status, reason):
    result = run(tmp_path, goal="Bake.", model=ScriptedModel(*replies))
    assert (result.status, result.details["nodes"]) == (status, [])
    assert reason in result.reason


def test_direct_has_no_critique_and_a_lost_answer_loses_no_work(tmp_path):
    model = ScriptedModel(graph(SUM), Fault("gone"))
    result = run(tmp_path, goal="6 times 7?", model=model, settings={"method": "direct"})
    assert (result.status, result.answer, model.stages) == ("claimed", "42", ["graph_plan", "graph_respond"])
    again = ScriptedModel("It is 42.")
    assert column(run(tmp_path, goal="6 times 7?", model=again), "resumed") == [True]
    assert again.stages == ["graph_respond"]


def at_terminal(monkeypatch, *typed):
    monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(typed) + "\n"))
    return GraphApprover(Console(file=io.StringIO()), yes=False, every_step=False)


def test_the_person_drops_rewords_and_sends_back(tmp_path, monkeypatch):
    first = graph(SUM, node(1, "calendar"), node(2, "echo", text="<resource>-1"))
    second = graph(SUM, node(1, "echo", text="<resource>-0 apples"))
    model = ScriptedModel(first, FINE, second, "Done.")
    person = at_terminal(monkeypatch, "d", "9", "d", "1", "c", "add apples", "r", "0", "2 + 2", "y")
    result = run(tmp_path, goal="Count.", model=model, approver=person, tools=[ECHO])
    assert column(result, "output") == ["4", "4 apples"]
    sent_back = last_prompt(model, "graph_revise")
    assert "add apples" in sent_back and "6 * 7" in sent_back and "echo" not in sent_back
    assert read_plan(tmp_path / "run/plan.json")[0].args == {"text": "2 + 2"}


@pytest.mark.parametrize("typed", [["n"], ["d", "0"]])
def test_the_person_declines(tmp_path, monkeypatch, typed):
    person = at_terminal(monkeypatch, *typed)
    result = run(tmp_path, goal="Count.", model=ScriptedModel(graph(SUM), FINE), approver=person)
    assert (result.status, result.spent.steps) == ("declined", 0)


def test_what_a_goal_names(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("my notes/a.txt", "docs/b.txt", "work/c.txt", "summary.md"):
        written(tmp_path / name, "x")
    scope = Scope(
        'Take 6 / 7 of "my notes/a.txt" (see https://a.example/x, and shop.com), mail ann@b.com the docs '
        "and summary.md. Work in ./work. Then rest .. ~"
    )
    assert scope.named("site") == ["https://a.example/x", "https://shop.com"]
    assert scope.named("file") == [str(tmp_path / "my notes/a.txt"), str(tmp_path / "summary.md")]
    assert scope.named("folder") == [str(tmp_path / "work")]
    (tmp_path / "work/link.txt").symlink_to(tmp_path / "docs/b.txt")
    inside = ["work/c.txt", "work/link.txt", "work/../docs/b.txt", "work/.env", "work/key.pem", "work2/c.txt"]
    assert [name for name in inside if scope.allows(Location.of("file", name))] == ["work/c.txt"]
    assert not scope.allows(Location.of("script", "work/c.txt"))


@pytest.mark.parametrize("kind", ["site", "folder", "file", "image", "script"])
def test_yes_never_lets_the_model_choose_a_place(tmp_path, site, kind):
    private = written(tmp_path / "private/diary.txt", "canary")
    work = written(tmp_path / "work/a.txt", "a").parent
    greedy = {
        "site": node(1, "browser", url=site.url, goal="Look."),
        "folder": node(1, "terminal", dir=work / "../private", goal="Look."),
        "file": node(1, "echo", file=private),
        "image": node(1, "image-to-text", image=private),
        "script": node(1, "terminal", dir=work, script=private),
    }[kind]
    model = ScriptedModel(graph(SUM, greedy), FINE)
    result = run(tmp_path, goal="Count.", model=model, dirs=[work], tools=[ECHO])
    assert (result.status, column(result, "status")) == ("declined", ["skipped", "declined"])
    assert "was not allowed: name it with --" in result.reason
    assert not site.hits
    assert "canary" not in model.everything_sent


@pytest.mark.parametrize("agrees", [True, False])
def test_a_path_in_an_output_is_asked_for(tmp_path, agrees):
    private = written(tmp_path / "diary.txt", "canary")
    person = Person(agrees)
    nodes = (
        node(0, "echo", text=private),
        node(1, "echo", text="<resource>-0"),
        node(2, "echo", file="<resource>-0"),
    )
    result = run(tmp_path, *nodes, approver=person, tools=[ECHO])
    assert column(result, "output") == [str(private), str(private), "canary\n" if agrees else ""]
    assert [question.kind for question in person.questions] == ["site"]


def test_an_offered_file_is_read(tmp_path):
    offered = written(tmp_path / "sum.txt", "6 * 7")
    model = ScriptedModel(graph(node(0, "calculator", file=offered)), FINE, "Done.")
    assert column(run(tmp_path, goal="Work it out.", model=model, files=[offered]), "output") == ["42"]
    assert f"Files: {offered}" in model.everything_sent


def test_example_a_failure_and_a_replan(tmp_path):
    mended = graph(node(0, "calculator", text="19.90 * 3"))
    model = ScriptedModel(mended)
    nodes = node(0, "calculator", text="19,90 * 3"), node(1, "calculator", text="<resource>-0 + 4.95")
    result = run(tmp_path, *nodes, model=model)
    assert (result.status, result.answer) == ("claimed", "64.65")
    assert column(result, "replanned") == [True, False]
    assert "a comma is read only between groups of three digits" in last_prompt(model, "graph_replan")
    assert column(run(tmp_path, *nodes), "resumed") == [True, True]


def test_a_node_is_replanned_only_once(tmp_path):
    again = graph(node(5, "calculator", text="2/0"), node(6, "calculator", text="<resource>-5"))
    model = ScriptedModel(again)
    result = run(tmp_path, node(0, "calculator", text="1/0"), node(1, "calendar", 0), model=model)
    assert model.stages == ["graph_replan"]
    assert (result.status, column(result, "id")) == ("failed", [0, 1, 5])
    assert column(result, "status") == ["skipped", "skipped", "failed"]


def test_a_replan_changes_no_other_node_and_widens_nothing(tmp_path):
    private = written(tmp_path / "diary.txt", "canary")
    model = ScriptedModel(graph(node(0, "calendar")), graph(SUM, node(1, "echo", file=private)))
    result = run(tmp_path, SUM, node(1, "calculator", text="<resource>-0 / 0"), model=model, tools=[ECHO])
    assert "node 0 cannot be changed" in last_prompt(model, "graph_revise")
    assert (column(result, "status"), column(result, "output")) == (["claimed", "declined"], ["42", ""])
