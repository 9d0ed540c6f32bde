"""`--each` in the browser and the terminal, judged by what the server and the folder got."""

import csv
import json
import subprocess
import threading
from pathlib import Path
from urllib.parse import parse_qsl

import pytest
from conftest import RCI
from scripted import ScriptedModel

from rci_agent.api import Agent, Review, SetupError, Unattended, browse, shell, undo

pytestmark = pytest.mark.usefixtures("lent_browser")

FORM = """<h1>Add a guest to the list</h1><form method=post action=/save><label>Name <input name=name></label>
    <label>Code <input name=code></label><button>Submit</button></form>"""
ADD = 'Do: fill "Name" "{{NAME}}"\nDo: fill "Code" "{{CODE}}"\nDo: click "Submit"'
GOAL = "Add {{NAME}} with the code {{CODE}}."


class Person:
    def __init__(self, refuses=""):
        self.refuses, self.asked = refuses, []

    def allow(self, question):
        self.asked += [question] * (question.kind != "step")
        return question.kind != self.refuses

    def review(self, plan):
        return Review(plan)

    @property
    def kinds(self):
        return [question.kind for question in self.asked]


@pytest.fixture
def write(tmp_path):
    def written(name, text):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return written


def agent_saying(*replies):
    return Agent(model=ScriptedModel(*replies), method="direct")


def statuses(result):
    return [row["status"] for row in result.rows]


def names(site):
    return [post["name"] for post in site.posts if "name" in post]


def test_the_model_logs_in_and_solves_one_row_and_the_person_is_asked_once_for_the_rest(site, write):
    login = "<p>Sign in please<form method=post action=/in><input name=pw aria-label=Password><button>Submit"
    site["/"] = lambda page: page.reply(FORM if "Cookie" in page.headers else login)
    site["/in"] = lambda page: page.reply("", 303, Location="/", Set_Cookie="in=1")
    site["/save"] = lambda page: page.reply(f"Saved {dict(parse_qsl(page.body.decode()))['name']}")
    rows = write("guests.csv", "Name;Code;Status\nAl;007;new\n\n=Bo;Al;\nCy;3;\nCy;3;\n")
    agent = agent_saying('Do: fill "Password" "{{PW}}"\nDo: click "Submit"', ADD, "Do: done")
    result = browse(
        site.url, GOAL, agent=agent, approver=(person := Person()), each=rows,
        secrets={"PW": "hunter22"}, expect="Saved {{NAME}}",
    )  # fmt: skip
    guests = [("Al", "007"), ("=Bo", "Al"), ("Cy", "3"), ("Cy", "3")]
    assert site.posts == [{"pw": "hunter22"}, *({"name": name, "code": code} for name, code in guests)]
    assert (result.status, statuses(result), result.spent.model_calls) == ("verified", ["verified"] * 4, 3)
    assert person.kinds == ["risk", "risk", "rows"]
    assert person.asked[2].summary == "Do this for 3 more rows?"
    table = list(csv.DictReader(Path(result.run_dir, "results.csv").read_text().splitlines()))
    assert [(row["row"], row["Name"], row["Status (given)"]) for row in table][:2] == [
        ("1", "Al", "new"),
        ("2", "'=Bo", ""),
    ]
    assert "{{PW}}" in Path(result.run_dir, "script.txt").read_text()


def test_the_model_mends_the_script_and_without_approval_nothing_is_sent(site, write, tmp_path):
    site["/"] = lambda page: page.reply(FORM.replace("Submit", "Send") if len(site.posts) > 1 else FORM)
    options = {"each": write("guests.csv", "name,code\nAl,1\nBo,2\nCy,3\nDi,4\n"), "out": tmp_path / "run"}
    result = browse(site.url, GOAL, agent=agent_saying(ADD), approver=Unattended(), **options)
    assert (result.status, statuses(result), site.posts) == ("declined", ["declined", *["not_run"] * 3], [])

    agent = agent_saying(ADD, "Do: done", 'Do: click "Send"', "Do: done")
    result = browse(site.url, GOAL, agent=agent, approver=Unattended(yes=True), **options)
    assert (result.status, names(site)) == ("claimed", ["Al", "Bo", "Cy", "Di"])


def test_a_fix_for_one_row_is_repeated_only_where_the_script_fails_alike(write, tmp_path):
    (folder := tmp_path / "work/in").mkdir(parents=True)
    for name in ("first", "third", "default"):
        (folder / name).write_text(name)
    agent = agent_saying("Do: run cp in/{{N}} {{N}}", "Do: done", "Do: run cp in/default {{N}}", "Do: done")
    rows = write("rows.csv", "n\nfirst\nsecond\nthird\nfourth\n")
    result = shell("Copy {{N}} up", folder.parent, agent=agent, approver=Unattended(yes=True), each=rows)
    copies = [(folder.parent / name).read_text() for name in ("first", "second", "third", "fourth")]
    assert (result.status, copies) == ("claimed", ["first", "default", "third", "default"])


def test_words_that_the_model_typed_over_a_value_reach_no_other_row(site, write):
    site["/"] = FORM
    site["/save"] = lambda page: page.reply(FORM, 409) if b"taken" in page.body else page.reply("Saved")
    again = 'Do: fill "Name" "Unknown"\nDo: fill "Code" "{{CODE}}"\nDo: click "Submit"'
    agent = agent_saying(ADD, "Do: done", again, "Do: done", 'Do: fail "it is taken"')
    rows = write("guests.csv", "name,code\nAl,1\ntaken,2\nCy,3\ntaken too,4\n")
    result = browse(site.url, GOAL, agent=agent, approver=Unattended(yes=True), each=rows)
    assert names(site) == ["Al", "taken", "Unknown", "Cy", "taken too"]
    assert statuses(result) == ["claimed"] * 3 + ["failed"]


def test_a_row_that_the_page_turns_down_fails_and_leaves_nothing_for_the_next(site, write, tmp_path):
    site["/"] = (
        FORM
        + """<script>onbeforeunload = e => window.sent || e.preventDefault();
        onsubmit = () => window.sent = document.forms[0].code.value != "bad"</script>"""
    )
    script = write("add.txt", ADD.replace("Do: ", "").replace('fill "Name"', 'click "Name"\ntype'))
    options = {
        "script": script,
        "each": write("guests.csv", "name,code\nAl,1\nBo,bad\nCy,3\n"),
        "agent": Agent(),
    }
    result = browse(f"{site.url}#/add", approver=(person := Person(refuses="rows")), **options)
    assert (result.status, site.hits) == ("declined", [])
    assert "3 rows?" in person.asked[0].summary
    assert 'NAME = "Al"' in person.asked[0].detail

    options["out"], steps = tmp_path / "run", script.read_text()
    script.write_text('fill "Name" "{{NAME}}"\nfill "Code" "{{CODE}}"\nfail "a slip"')
    assert statuses(browse(f"{site.url}#/add", approver=Unattended(), **options)) == ["failed"] * 3
    script.write_text(steps)  # rows that only filled fields are tried again
    result = browse(f"{site.url}#/add", approver=Unattended(), **options)
    assert (result.status, statuses(result)) == ("failed", ["claimed", "failed", "claimed"])
    assert names(site) == ["Al", "Cy"]
    assert "sent nothing" in result.rows[1]["reason"]
    assert "--retry" not in result.reason


def test_each_row_of_a_question_gets_its_own_answer_from_its_own_address(site, write):
    for item, price in (("a%2Fb", 3), ("c%20d", 4)):
        site[f"/item/{item}"] = f"<details><summary>Price</summary>{price} euros</details>"
    agent = agent_saying('Do: click "Price"', 'Do: done "3"', 'Do: done "four"', 'Do: done "4"')
    result = browse(
        site.url + "item/{{ID}}", "What does it cost?", agent=agent, approver=Unattended(),
        each=write("items.csv", "id\na/b\nc d\n"), schema={"type": "integer"},
    )  # fmt: skip
    assert [(row["answer"], row["data"]) for row in result.rows] == [("3", 3), ("4", 4)]
    assert "4 euros" in agent.model.requests[2].messages[-1]["content"]


def test_after_a_kill_no_row_is_sent_twice(site, write, rci, tmp_path):
    reached = threading.Event()
    site["/"] = FORM
    site["/save"] = lambda page: reached.set() if names(site)[-1] == "Bo" else page.reply("Saved")
    rows = write("guests.csv", "name,code\nAl,1\nBo,2\nCy,3\n")
    command = ["browse", site.url, "--script", write("add.txt", ADD.replace("Do: ", "")), "--each", rows]
    command += ["--out", tmp_path / "run", "--json"]
    with subprocess.Popen([RCI, *command], stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as first:
        assert reached.wait(60)
        first.kill()
    assert not (tmp_path / "run/result.json").exists()

    write("guests.csv", "name,code\nAl,9\nBo,2\nCy,3\n")
    assert "line 2 is new" in rci(*command).stderr
    write("guests.csv", "name,code\nDi,4\nCy,3\nBo,2\nAl,1\n")
    done = rci(*command)
    assert (done.returncode, names(site)) == (1, ["Al", "Bo", "Di", "Cy"])
    assert [row["status"] for row in done.json["rows"]] == ["claimed", "claimed", "cut_off", "claimed"]
    assert "cut off: row 3; a row that may have taken effect is sent again only" in done.json["reason"]
    assert "Row 2 of 4: claimed" in done.stderr
    assert json.loads((tmp_path / "run/result.json").read_text())["rows"] == done.json["rows"]


def test_a_shell_applies_each_solved_row_drops_a_failed_one_and_undoes_them_all(write, tmp_path):
    (folder := tmp_path / "work").mkdir()
    script = write(
        "make.txt", "run mkdir {{NAME}}\nrun cd {{NAME}}\nrun test {{NAME}} != bad\nrun echo {{N}} > n"
    )
    rows = write("rows.csv", "name,n\na b,1\nbad,2\n$(x);c,3\nd,\n")
    options = {"agent": Agent(), "script": script, "each": rows, "out": tmp_path / "run"}
    result = shell("", folder, approver=(person := Person()), **options)
    assert statuses(result) == ["claimed", "failed", "claimed", "claimed"]
    assert {path.parent.name: path.read_text() for path in folder.rglob("n")} == {
        "a b": "1\n",
        "$(x);c": "3\n",
        "d": "\n",
    }
    assert not (folder / "bad").exists()
    assert person.kinds == ["apply", "rows", "apply"]  # a row with an empty cell is reviewed by itself

    write("rows.csv", rows.read_text().replace("bad", "good"))
    assert shell("", folder, approver=Unattended(yes=True), **options).status == "claimed"
    assert (folder / "good/n").exists()
    with pytest.raises(SetupError, match="another job"):
        shell("Do more", folder, approver=Unattended(yes=True), **options)
    steps = script.read_text()
    script.write_text("run touch {{NAME}}{{N}}")
    with pytest.raises(SetupError, match="another script"):
        shell("", folder, approver=Unattended(yes=True), **options)
    script.write_text(steps)
    undo(tmp_path / "run")
    assert not list(folder.iterdir())
    with pytest.raises(SetupError, match="were undone"):
        shell("", folder, approver=Unattended(yes=True), **options)


def test_an_empty_cell_deletes_nothing_even_under_yes(write, tmp_path):
    for name in ("ab", "b"):
        (tmp_path / "work/logs" / name).mkdir(parents=True)
    options = {
        "script": write("rm.txt", "run find logs -name {{NAME}}b -delete"),
        "each": write("rows.csv", "name,n\na,1\n,2"),
    }
    result = shell("", tmp_path / "work", agent=Agent(), approver=Unattended(yes=True), **options)
    assert statuses(result) == ["claimed", "failed"]
    assert "NAME is empty" in result.rows[1]["reason"]
    assert [path.name for path in (tmp_path / "work/logs").iterdir()] == ["b"]


def test_failures_in_a_row_stop_the_run_and_the_same_call_goes_on(write, tmp_path):
    (folder := tmp_path / "work").mkdir()
    rows = write("rows.csv", "n\n" + "\n".join(map(str, range(12))))
    script = write("check.txt", "run test {{N}} = 11 && echo yes\ndone with output")
    result = shell("", folder, agent=Agent(), approver=Unattended(), script=script, each=rows)
    assert statuses(result) == ["failed"] * 10 + ["not_run"] * 2
    assert "stopped after 10 failures" in result.reason


@pytest.mark.parametrize(
    ("goal", "options", "message"),
    [
        ("Add them all", {}, "nothing uses a column"),
        ("Add {{NAME}} and {{AGE}}", {}, "no column for {{AGE}}"),
        (GOAL, {"script": "bob.txt"}, "does not use the goal's {{NAME}}"),
        (GOAL, {"variables": {"CODE": "1"}}, "CODE is a column"),
        (GOAL, {"variables": {"CITY": "1"}}, "nothing uses"),
        (GOAL, {"secrets": {"PW": "hunter22"}}, "line 3: the value of NAME holds"),
    ],
)
def test_a_job_that_does_not_fit_its_file_is_refused_before_any_work(site, write, goal, options, message):
    rows = write("guests.csv", "name,code\nAl,1\n{{PW}},2\n")
    if "script" in options:
        options = {"script": write(options["script"], 'fill "Name" "Bob"\nfill "Code" "{{CODE}}"')}
    with pytest.raises(SetupError, match=message):
        browse(site.url, goal, agent=agent_saying(), approver=Unattended(), each=rows, **options)
    assert not site.hits
