"""What goes from node to node: exact data, lists, written text, health figures and the final answer."""

import pytest
from ghostwriter import Ghostwriter
from graphs import column, each, graph, node, run, written
from scripted import ScriptedModel

from rci_agent.approval import Unattended
from rci_agent.errors import SetupError
from rci_agent.graph.nodes import nodes_from
from rci_agent.graph.wording import in_words
from rci_agent.runtime.secrets import Secrets
from rci_agent.tools import Tool, ToolError, toolbox

ECHO = Tool("echo", "Repeats.", "a", str)
DIRECT = {"method": "direct"}
ROWS = "".join(f"{n}\tOrder 12345\t1234  café \r\n" for n in range(3_000)) + "\n"
EXPORT = """<?xml version="1.0"?><HealthData><Me HKCharacteristicTypeIdentifierDateOfBirth="1961-02-03"/>
<Record type="HKQuantityTypeIdentifierStepCount" sourceName="Watch" unit="count" value="987"
 startDate="2026-03-01 09:00:00 +0000" endDate="2026-03-01 09:10:00 +0000"/></HealthData>"""


def test_printed_data_arrives_byte_for_byte(tmp_path):
    work = written(tmp_path / "work/b c.txt", "x").parent
    (work / "rows.tsv").write_bytes(ROWS.encode())
    scripts = {
        "show": ["run echo warning >&2; cat rows.tsv"],
        "list": ["run ls b* r*"],
        "save": [
            "run cp <file>-0 filed",
            "run printf '%s\\n' <resource>-0 > typed",
            "run echo <resource>-1 > names",
        ],
    }
    nodes = [
        node(number, "terminal", dir=work, script=written(tmp_path / name, *lines))
        for number, (name, lines) in enumerate(scripts.items())
    ]
    assert run(tmp_path, *nodes, secrets=Secrets({"PIN": "1234"})).solved
    assert (work / "filed").read_bytes() == (work / "typed").read_bytes() == ROWS.encode()
    assert (work / "names").read_text() == "b c.txt\nrows.tsv\n"
    stored = (path.read_text() for path in (tmp_path / "run").rglob("*") if path.is_file())
    assert not [text for text in stored if "1234  caf" in text]


def test_texts_are_saved_under_the_names_in_a_column_and_only_in_the_folder(tmp_path):
    work, long = written(tmp_path / "work/old.txt", "old").parent, "it's $HOME\\n " * 400
    table = written(
        tmp_path / "table.tsv", "new dir/-a.txt\t%s {{x}}", f"old.txt\t{long}", "/tmp/out\tx", "bare"
    )
    save = each(0, node(1, "terminal", dir=work, save="<item.1>", text="<item.2>"))
    result = run(tmp_path, node(0, "read-file", file=table), save)
    assert "line 3" in result.reason and "2 of 4 lines are done" in result.reason
    assert [(work / name).read_text() for name in ("new dir/-a.txt", "old.txt")] == [
        "%s {{x}}\n",
        f"{long}\n",
    ]


def test_a_masked_value_is_not_passed_on(tmp_path):
    work = written(tmp_path / "work/.env", "API_KEY=k3y-9f8e7d6c5b").parent
    show = node(0, "terminal", dir=work, script=written(tmp_path / "show.txt", "run cat .env"))
    result = run(tmp_path, show, node(1, "echo", text="<resource>-0"), tools=[ECHO])
    assert column(result, "status") == ["claimed", "failed"]
    assert "write it to a file" in result.reason and "k3y" not in str(result)


def test_a_long_page_is_passed_on_whole(tmp_path, site):
    rows = [f"{n}\t1{n}" for n in range(1_300)]
    site["/"] = "<table>" + "".join(f"<tr><td>{n}<td>1<b>{n}</b>" for n in range(1_300))
    read = node(0, "browser", url=site.url, script=written(tmp_path / "read.txt", "done"))
    assert run(tmp_path, read).answer.split("\n") == rows


def test_each_line_is_done_once_and_a_failed_one_is_named(tmp_path):
    calls, broken = [], {"b"}

    def shout(text):
        calls.append(text)
        if text in broken:
            raise ToolError("hoarse")
        return f"{text.upper()}\n!"

    names = written(tmp_path / "names.txt", "a", "", "b\r", "a", "<resource>-0")
    nodes = node(0, "echo", file=names), each(0, node(1, "shout", text="<item>"))
    tools = [ECHO, Tool("shout", "", "", shout)]
    assert (
        "line 2 (b): hoarse; 3 of 4 lines" in run(tmp_path, *nodes, tools=tools, model=ScriptedModel()).reason
    )
    broken.clear()
    names.write_text(names.read_text() + "c")
    assert run(tmp_path, *nodes, tools=tools).answer == "A !\nB !\nA !\n<RESOURCE>-0 !\nC !"
    assert calls == ["a", "b", "a", "<resource>-0", "b", "c"]


@pytest.mark.parametrize(
    ("count", "steps", "status"), [(0, None, "claimed"), (200, None, "claimed"), (9, 5, "over_budget")]
)
def test_a_list_widens_only_the_default_budget(tmp_path, count, steps, status):
    numbers = Tool("numbers", "", "", lambda _: "\n".join(str(-n) for n in range(count)))
    nodes = node(0, "numbers", text="x"), each(0, node(1, "calculator", text="<item>^2"))
    result = run(tmp_path, *nodes, tools=[numbers], settings={"max_steps": steps})
    assert result.status == status
    assert steps or column(result, "output")[1].split() == [str(n * n) for n in range(count)]
    assert ("its list was empty" in result.answer) == (count == 0)


def test_the_model_writes_from_data_or_says_that_it_cannot(tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_bytes("Café 1234".encode("utf-16"))
    nodes = node(0, "text-generation", text="Translate:", file=notes), node(1, "log", text="<resource>-0")
    calls, model = [], ScriptedModel("\n\tCafetería {{PIN}}\n\nAdiós\t\n")
    log = Tool("log", "", "", lambda text: calls.append(text) or "ok")
    assert run(tmp_path, *nodes, model=model, tools=[log], secrets=Secrets({"PIN": "1234"})).solved
    assert "<data>\nCafé {{PIN}}\n</data>" in model.everything_sent
    assert calls == ["\tCafetería 1234\n\nAdiós\t"]
    result = run(
        tmp_path, node(0, "text-generation", text="Her age?"), model=ScriptedModel("CANNOT: no age", "[]")
    )
    assert (result.status, result.reason) == ("failed", "node 0 (text-generation): no age")
    model = ScriptedModel("I'm sorry, but I can't help with that.", "[]")
    assert run(tmp_path, node(0, "text-generation", text="Her name?"), model=model).status == "failed"


def test_a_long_text_is_one_node(tmp_path):
    result = run(tmp_path, node(0, "write", text="A lighthouse.", words=600), model=Ghostwriter())
    assert result.solved and 540 <= len(result.answer.split()) <= 660


@pytest.mark.parametrize("agrees", [False, True])
def test_health_figures_reach_no_model_unless_the_person_agrees(tmp_path, monkeypatch, agrees):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    export, shown = written(tmp_path / "export.xml", EXPORT), []

    class Person(Unattended):
        def allow(self, question):
            shown.append(question.detail)
            return agrees

    plan = graph(
        node(0, "health", file=export),
        node(1, "echo", text="<resource>-0"),
        node(2, "text-generation", text="Cheer me on: <resource>-1"),
        node(3, "calendar"),
    )
    model = ScriptedModel(plan, *["Well done on 987!"] * agrees, "That is all.")
    result = run(
        tmp_path, goal=f"Cheer me on {export}", model=model, settings=DIRECT, approver=Person(), tools=[ECHO]
    )
    assert column(result, "status")[2] == ("claimed" if agrees else "declined")
    assert "987" in shown[0] and "987" in result.answer and "1961" not in model.everything_sent
    sent = [each.stage for each in model.requests if "987" in str(each.messages).replace(str(tmp_path), "")]
    assert sent == ["graph_generate"] * agrees


def test_health_figures_in_a_file_are_private_too(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    diary = written(tmp_path / "work/diary.txt", "empty")
    save = written(tmp_path / "save.txt", "run cp <file>-0 diary.txt")
    nodes = [
        node(0, "health", file=written(tmp_path / "export.xml", EXPORT)),
        node(1, "terminal", dir=diary.parent, script=save),
        node(2, "text-generation", text="Sum up:", file=diary),
        node(3, "terminal", dir=diary.parent, goal="Tidy up."),
        node(4, "calculator", text="1 / 0"),
    ]
    result = run(tmp_path, *nodes, model=(model := ScriptedModel("[]")), workers=1)
    assert column(result, "status") == ["claimed", "claimed", "declined", "declined", "failed"]
    assert "987" in diary.read_text() and "987" not in model.everything_sent.replace(str(tmp_path), "")
    hidden = written(tmp_path / "phone/x.xml", EXPORT).parent
    later = [
        node(0, "echo", text=diary),
        node(1, "text-generation", text="Sum up:", file="<resource>-0"),
        node(2, "terminal", dir=hidden, goal="Count the steps."),
    ]
    result = run(tmp_path / "later", *later, model=ScriptedModel(), tools=[ECHO], dirs=[diary.parent])
    assert column(result, "status") == ["claimed", "declined", "declined"]
    assert result.reason.count("health figures") == 1


def test_the_answer_fits_a_schema_or_the_run_fails(tmp_path):
    schema = {"type": "object", "required": ["total"]}
    assert run(tmp_path, node(0, "echo", text='{"total": 1}'), tools=[ECHO], schema=schema).details[
        "data"
    ] == {"total": 1}
    assert (
        "'total' is a required"
        in run(tmp_path, node(0, "echo", text="{}"), tools=[ECHO], schema=schema).reason
    )
    model = ScriptedModel('{"sum": 42}', '{"total": 42}')
    result = run(tmp_path, node(0, "calculator", text="6 * 7"), model=model, schema=schema)
    assert result.to_json()["data"] == {"total": 42}
    assert "'total' is a required" in model.requests[1].messages[-1]["content"]


def test_a_goal_that_the_results_do_not_reach_is_no_success(tmp_path):
    model = ScriptedModel(graph(node(0, "calendar")), "Not reached: no file was written.")
    assert run(tmp_path, goal="Save the date.", model=model, settings=DIRECT).status == "failed"


def test_the_planner_sees_heads_and_limits_but_no_key(tmp_path):
    (table := tmp_path / "sales.csv").write_bytes(b"caf\xe9;total\n" + b"1;2\n" * 99 + b"last;row\n")
    keys = written(tmp_path / ".env", "PLACE=canary")
    model = ScriptedModel(graph(node(0, "translation", text="Hello", to="es")), "[] I cannot.")
    result = run(tmp_path, goal="Translate.", files=[table, keys], model=model, settings=DIRECT)
    told = model.everything_sent
    assert (
        "101 lines. It starts:\ncafé;total\n1;2" in told and "last;row" not in told and "canary" not in told
    )
    assert "Limits: English into German, French or Romanian" in told and "not es: use text-generation" in told
    assert result.reason == "the goal cannot be reached, so nothing was done: I cannot."


def test_a_plan_in_plain_words():
    nodes = [
        node(0, "terminal", dir="shop", goal="List the towns", check="true"),
        node(1, "calendar"),
        each(0, node(2, "browser", 1, url="https://a.example", script="s.txt", town="<item>\n[3] x")),
    ]
    assert in_words(nodes_from(nodes)).split("\n") == [
        "[0] In the folder shop: List the towns. It counts as done when `true` succeeds.",
        "[1] Work out the date: today.",
        '[2] After [1], for each line from [0], on https://a.example, with town set to "<that line> [3] x", run the script s.txt.',
    ]


@pytest.mark.parametrize(
    ("bad", "fault"),
    [
        (each(0, node(1, "calendar")), "uses no <item>"),
        (node(1, "calendar") | {"each": "rows"}, "the output that holds the list"),
        (node(1, "text-generation", text="Hi"), "needs a model"),
        (node(1, "split", goal="Tidy"), "needs a model"),
    ],
)
def test_a_bad_loop_or_a_missing_model_is_refused_first(tmp_path, bad, fault):
    with pytest.raises(SetupError, match=fault):
        run(tmp_path, node(0, "calendar"), bad)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
def test_documents_are_read_as_people_save_them(tmp_path, encoding):
    page = "<style>p {}</style><p>Café refunds take 1<b>4</b> days</p><table><tr><td>5<td>€</table>"
    (tmp_path / "a.html").write_bytes(page.encode(encoding))
    (tmp_path / "b.txt").write_bytes("Zoë\u2019s shop\r\n\r\nOther words".encode(encoding))
    search = toolbox(tmp_path, with_experts=False)["search"].run
    assert [search(words) for words in ("café", "5", "shop")] == [
        "a.html: Café refunds take 14 days",
        "a.html: 5 €",
        "b.txt: Zoë\u2019s shop",
    ]
    (tmp_path / "c.txt").write_bytes(b"\0\1")
    assert search("5") == "a.html: 5 €\n(not read, as no text could be had: c.txt)"
