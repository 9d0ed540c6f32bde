"""Agents' loops, nodes that are split when they are reached, and graphs that run again with no model."""

import pytest
from graphs import column, each, graph, node, run, written
from scripted import ScriptedModel

from rci_agent.api import Agent, SetupError, Unattended, do, undo
from rci_agent.tools import Tool

ECHO = Tool("echo", "Repeats.", "a", str)
DIRECT = {"method": "direct"}


def test_a_split_sees_its_inputs_and_is_made_again_only_when_they_change(tmp_path):
    job = written(tmp_path / "job.txt", "double 21")
    nodes = (
        node(0, "echo", file=job),
        node(1, "split", 0, goal="Do it."),
        node(2, "echo", text="<resource>-1!"),
    )
    model = ScriptedModel(
        graph(node(3, "calculator", text="20 + 1"), node(4, "calculator", text="<resource>-3 * 2"))
    )
    result = run(tmp_path, *nodes, model=model, tools=[ECHO])
    assert (result.answer, [row.get("part_of") for row in result.details["nodes"]]) == (
        "42!",
        [None] * 3 + [1, 1],
    )
    assert "double 21" in model.everything_sent
    assert column(run(tmp_path, *nodes, model=ScriptedModel(), tools=[ECHO]), "resumed") == [True] * 5
    edited = *nodes[:2], node(2, "echo", text="<resource>-1?")
    assert run(tmp_path, *edited, model=ScriptedModel(), tools=[ECHO]).answer == "42?"
    written(job, "rest")
    result = run(tmp_path, *nodes, model=ScriptedModel("[] Nothing to do"), tools=[ECHO])
    assert (result.answer, column(result, "id")) == ("Nothing to do!", [0, 1, 2])


def test_splitting_has_a_bounded_depth(tmp_path):
    deeper = [graph(node(n, "split", goal=f"Part {n}")) for n in (1, 2, 3, 3, 3)]
    result = run(tmp_path, node(0, "split", goal="All"), model=ScriptedModel(*deeper))
    assert (result.status, column(result, "id")) == ("failed", [0, 1, 2])
    assert "cannot be split any further" in result.reason


@pytest.mark.parametrize("repeat", [node(5, "calculator", text="6 * 7"), node(5, "split", goal="do  it")])
def test_a_part_that_repeats_a_node_is_sent_back(tmp_path, repeat):
    model = ScriptedModel(graph(repeat), graph(node(5, "calculator", text="<resource>-0 + 1")))
    result = run(
        tmp_path, node(0, "calculator", text="6 * 7"), node(1, "split", 0, goal="Do it."), model=model
    )
    assert "repeats node" in model.requests[1].messages[-1]["content"]
    assert result.answer == "43"


def test_a_part_cannot_wait_for_its_own_node_and_is_replanned(tmp_path):
    model = ScriptedModel(
        graph(node(2, "calendar", 1)),
        graph(node(2, "calculator", text="1 / 0")),
        graph(node(2, "echo", text="<resource>-1")),
        graph(node(2, "calculator", text="1 / 2")),
    )
    result = run(
        tmp_path,
        node(0, "split", goal="Do it."),
        node(1, "echo", text="<resource>-0"),
        model=model,
        tools=[ECHO],
    )
    assert (result.answer, model.stages) == (
        "0.5",
        ["graph_split", "graph_revise", "graph_replan", "graph_revise"],
    )


def test_a_browser_loop_is_solved_once_and_sends_no_line_twice(tmp_path, site):
    site["/"] = (
        '<form method="post" action="/in"><input name="who" aria-label="Name"><button>Add</button></form>'
    )
    names = written(tmp_path / "names.txt", "Ann", 'Bo "B" O\'Neil')
    nodes = node(0, "read-file", file=names), each(0, node(1, "browser", url=site.url, goal="Add <item>."))
    model = ScriptedModel('Do: fill "Name" "{{item}}"\nDo: click "Add"', "done")
    assert run(tmp_path, *nodes, model=model, settings=DIRECT, tools=[ECHO]).answer == "done\ndone"
    written(names, "007")
    again = do(plan=tmp_path / "run/plan.json", agent=Agent(tools=(ECHO,)), approver=Unattended())
    assert again.solved
    assert [post["who"] for post in site.posts] == ["Ann", 'Bo "B" O\'Neil', "007"]
    written(names, "Ann")
    result = run(tmp_path, *nodes, model=ScriptedModel(), tools=[ECHO])
    assert len(site.posts) == 3 and "1 of its lines stays" in result.answer


def test_a_terminal_loop_applies_each_line_once_and_again_after_an_undo(tmp_path):
    work = written(tmp_path / "work/log", "start").parent
    names = written(tmp_path / "names.txt", "1\tx y", "2\t$(id)")
    logging = node(1, "terminal", dir=work, goal="Log <item.2>, and give the length of the log.")
    nodes = node(0, "read-file", file=names), each(0, logging)

    def attempt(**options):
        model = ScriptedModel("Do: run echo {{item-2}} >> log; wc -l < log\nDo: done with output")
        result = run(tmp_path, *nodes, model=model, settings=DIRECT, **options)
        assert not result.details["warnings"]
        return result.answer.split("\nFiles")[0]

    assert attempt() == "2\n3"
    written(names, "1\tx y", "3\tz", "2\t$(id)")
    assert (attempt(again=[1]), (work / "log").read_text()) == ("2\n4\n3", "start\nx y\n$(id)\nz\n")
    undo(tmp_path / "run")
    written(names, "3\tz")
    assert (attempt(), (work / "log").read_text()) == ("2", "start\nz\n")


def test_what_the_model_composed_for_one_line_is_not_replayed_for_the_next(tmp_path):
    work = written(tmp_path / "work/facts", "oslo Norway", "rome Italy").parent
    towns = node(0, "echo", text="oslo\nrome")
    noting = each(
        0, node(1, "terminal", dir=work, goal="Write the country of <item> to a file of that name.")
    )
    steps = ["run cat facts", "Do: run echo Norway > {{item}}\nDo: done"]
    model = ScriptedModel(*steps, *(step.replace("Norway", "Italy") for step in steps))
    assert run(tmp_path, towns, noting, model=model, settings=DIRECT, tools=[ECHO]).solved
    assert [(work / town).read_text() for town in ("oslo", "rome")] == ["Norway\n", "Italy\n"]


def solve_then_rerun(tmp_path, *steps):
    """A model counts a file's lines and logs that. Then the file changes, and there is no model."""
    work = written(tmp_path / "work/names.txt", "Ann", "Bob").parent
    plan = graph(
        node(0, "terminal", dir=work, goal="Count the lines of names.txt."),
        node(1, "calculator", text="<resource>-0 * 111"),
        node(2, "terminal", dir=work, goal="Write <resource>-1 to total.txt."),
    )
    model = ScriptedModel(plan, *steps, "Done.")
    assert run(tmp_path, goal=f"Bill {work}", model=model, settings=DIRECT).solved
    assert (work / "total.txt").read_text() == "222\n"
    written(work / "names.txt", "Ann", "Bob", "Cy")
    assert do(plan=tmp_path / "run/plan.json", agent=Agent(), approver=Unattended(yes=True)).solved
    return (work / "total.txt").read_text()


def test_a_solved_run_runs_again_on_fresh_data_with_no_model(tmp_path):
    steps = "run wc -l < names.txt", "done 2", "run echo 222 > total.txt", "done I wrote it."
    assert solve_then_rerun(tmp_path, *steps) == "333\n"


@pytest.mark.parametrize(
    "counting",
    [("run cat names.txt", "done 2"), ("run cat names.txt; true", "run echo 2", "done with output")],
)
def test_what_the_model_worked_out_in_its_head_is_never_replayed(tmp_path, counting):
    with pytest.raises(SetupError, match=r"node 0 .* needs a model"):
        solve_then_rerun(tmp_path, *counting, "run echo 222 > total.txt", "done")
