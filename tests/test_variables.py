"""A script keeps a variable where it was meant, and otherwise says so and refuses another value."""

import subprocess
from pathlib import Path

import pytest
from scripted import ScriptedModel

from rci_agent.agent.job import Job
from rci_agent.api import Agent, SetupError, Unattended, browse, shell
from rci_agent.errors import ActionError
from rci_agent.instructions.parser import parse
from rci_agent.instructions.placeholders import fill, fill_command
from rci_agent.instructions.purpose import Purpose
from rci_agent.instructions.recording import record
from rci_agent.instructions.scripts import ParsedScript, UnkeptValue
from rci_agent.runtime.environment import Action
from rci_agent.runtime.journal import Journal
from rci_agent.runtime.secrets import Secrets

YES = Unattended(yes=True)


def recorded(goal, *lines, **values):
    """A line may be a pair, with what the page or the screen showed after it."""
    journal = Journal(Purpose.of(goal, values))
    events = [{"type": "start", "goal": goal, **journal.of_start("")}]
    for line in lines:
        line, shown = (line, "") if isinstance(line, str) else line
        step = fill(parse(line), values)
        facts = journal.of_step(step, Action(step, str, step), shown)
        events.append({"type": "step", "replay": str(step), "changed": bool(shown), **facts})
    return record(events, values)


def steps_of(recording):
    return [line for line in recording.text.splitlines()[:-1] if not line.startswith("#")]


@pytest.mark.parametrize(
    ("goal", "values", "given", "kept"),
    [
        ("Move to {{C}}", {"C": "Oslo"}, 'fill "City" "Oslo"', 'fill "City" "{{C}}"'),
        ("Move to Oslo", {"C": "Oslo"}, 'type "Oslo\\n"', 'type "{{C}}\\n"'),
        (
            "Add {{A}} {{B}}",
            {"A": "Ada", "B": "King"},
            'fill "Name" "King, Ada"',
            'fill "Name" "{{B}}, {{A}}"',
        ),
        ('Say "Hi {{A}}!"', {"A": "Ada"}, 'fill "Text" "Hi Ada!"', 'fill "Text" "Hi {{A}}!"'),
        ("Call it {{A}}", {"A": "Title"}, 'fill "Title" "Title"', 'fill "Title" "{{A}}"'),
        ("Open order {{N}}", {"N": "7"}, 'click "Order 7"', 'click "Order {{N}}"'),
        ("Pay {{N}}", {"N": "12.50"}, 'fill "Sum" "12.5"', 'fill "Sum" "{{N}}"'),
        ("See {{A}}", {"A": "ada"}, 'goto "/users/ada?tab=1"', 'goto "/users/{{A}}?tab=1"'),
        ("On {{D}}", {"D": "2031-02-03"}, 'fill "Day" "03/02/2031"', 'fill "Day" "{{D:DD/MM/YYYY}}"'),
        ("Rename {{F}}", {"F": "a b.txt"}, "run mv 'a b.txt' old/", 'run "mv {{F}} old/"'),
        ("Count {{C}}", {"C": "oslo"}, "run wc -l data/oslo.csv", 'run "wc -l data/{{C}}.csv"'),
        ("Note {{A}}", {"A": "Ada King"}, "run echo Ada King >> notes", 'run "echo {{A}} >> notes"'),
    ],
)
def test_a_value_that_can_only_be_the_variable_is_kept(goal, values, given, kept):
    recording = recorded(goal, given, **values)
    assert (steps_of(recording), recording.unkept) == ([kept], {})


@pytest.mark.parametrize(
    ("goal", "values", "lines"),
    [
        ("From {{A}} to {{B}}", {"A": "Oslo", "B": "Oslo"}, ['fill "From" "Oslo"', 'fill "To" "Oslo"']),
        ("Order {{N}} for floor 1", {"N": "1"}, ['fill "Amount" "1"', 'fill "Floor" "1"']),
        ("Order {{N}}", {"N": "1"}, ['fill "Amount" "1"', 'fill "Floor" "1"']),
        ("Add {{C}}", {"C": "New York"}, ['fill "Name" "{{C}}"', 'fill "Slug" "new-york"']),
        ("Order {{N}}", {"N": "6"}, ['fill "Amount" "{{N}}"', 'fill "Sum" "72"']),
        ("Mail {{A}}", {"A": "Ada"}, [('click "Ada"', "ada@x.org"), 'fill "To" "ada@x.org"']),
        ("Count {{F}}", {"F": "a.txt"}, [("run wc -l {{F}}", "42 a.txt"), "run echo 42 > count"]),
        ("Set {{N}} in {{A}}", {"N": "5", "A": "total"}, ['fill "Code" "total = 5"']),
        ("Add {{A}}", {"A": "Ada King"}, ['fill "Title" "{{A}}"', 'fill "First name" "Ada"']),
        ("Add {{A}}", {"A": "Ada"}, ['fill "Name" "{{A}}"', 'click "Save"', 'fill "Name" "Unknown"']),
        ("News: {{ON}}", {"ON": "yes"}, ['click "Newsletter"']),
        ("Remove {{G}}", {"G": "*.txt"}, ["run rm *.txt"]),
        ("Use {{P}}", {"P": "sort"}, ["run sort a"]),
        ("On {{D}}", {"D": "2031-03-03"}, ['fill "Day" "03/03/2031"']),
    ],
)
def test_a_value_in_doubt_is_reported_and_another_is_refused(goal, values, lines):
    recording = recorded(goal, *lines, **values)
    assert recording.unkept.keys() == values.keys()
    script = ParsedScript.parse(recording.text, "terminal" if "run " in recording.text else "browser")
    assert script.filled(values)
    for name in values:
        with pytest.raises(UnkeptValue, match=name):
            script.filled(values | {name: "2032-04-05"})


def test_what_the_model_wrote_settles_a_doubt():
    lines = ['fill "From" "{{A}}"', 'fill "To" "{{B}}"', 'fill "Seats" "{{N}}"', 'fill "Floor" "1"']
    recording = recorded("{{N}} from {{A}} to {{B}}", *lines, A="Oslo", B="Oslo", N="1")
    assert (steps_of(recording), recording.unkept) == (lines, {})


def test_the_words_of_a_program_are_not_taken_for_copied_data():
    lines = [("run cat {{F}}", "print\n[exit status 0]"), "run awk '{print; exit 1}' {{F}}"]
    assert not recorded("Check {{F}}", *lines, F="a.csv").unkept


def test_a_date_in_parts_is_kept_as_far_as_its_parts_were_set():
    parts = ['fill "Day" "3"', 'select "Month" "March"', 'fill "Year" "2031"']
    script = ParsedScript.parse(recorded("On {{D}}", *parts, D="2031-03-03").text, "browser")
    assert [line.instruction.text for line in script.filled({"D": "2040-11-25"})] == [
        "25",
        "November",
        "2040",
        None,
    ]
    with pytest.raises(SetupError, match="needs a date"):
        script.filled({"D": "25/11/2040"})

    picked = recorded("On {{D}}", 'click "Next month"', 'click "14"', D="2031-03-14")
    script = ParsedScript.parse(picked.text, "browser")
    assert list(picked.unkept) == ["D"]
    assert script.filled({"D": "2031-03-20"})[1].instruction == parse('click "20"')
    with pytest.raises(UnkeptValue, match="2031-03"):
        script.filled({"D": "2031-04-14"})


def test_idle_waits_and_counts_that_were_waited_for_are_left_out():
    lines = ["wait", ("wait", "loaded"), 'find "Bob"', 'click "Bob"', 'wait "4 pages were saved"']
    assert steps_of(recorded("Save", *lines)) == ["wait", 'click "Bob"', 'wait "pages were saved"']


@pytest.mark.parametrize("opening", ["EOF", "'EOF'"])
def test_a_value_stays_text_in_a_heredoc(opening):
    command, value = f"cat <<{opening}\nit's {{{{V}}}}\nEOF\necho {{{{V}}}}", "a 'b' $HOME `x` \\"
    printed = subprocess.run(
        ["bash", "-c", fill_command(command, {"V": value})], capture_output=True, text=True
    )
    assert printed.stdout == f"it's {value}\n{value}\n"
    with pytest.raises(ActionError, match="end the heredoc"):
        fill_command(command, {"V": "a\nEOF\nb"})


@pytest.mark.parametrize("command", ["rm -r logs/{{V}}", 'rm -r "{{V}}"/old', "rm {{V}}*"])
def test_an_empty_value_cannot_widen_a_path(command):
    with pytest.raises(ActionError, match="is empty"):
        fill_command(command, {"V": ""})


def test_a_variable_that_nothing_uses_is_refused_before_any_work(site, rci, tmp_path):
    done = rci(
        "browse", site.url, "Delete Bob", "--var", "WHO=Carol", "--model", "none", "--base-url", site.url
    )
    assert (done.returncode, "nothing uses the variable WHO" in done.stderr) == (2, True)
    (script := tmp_path / "script.txt").write_text('click "Delete" in "Bob"\n')
    with pytest.raises(SetupError, match="nothing uses the variable WHO"):
        browse(site.url, agent=Agent(), approver=YES, script=script, variables={"WHO": "Carol"})
    assert not site.hits
    assert not Job.of("browser", "", script, {"WHO": "Carol"}, "{{WHO}} is gone", Secrets(), False).unused


def test_the_model_writes_a_variable_and_the_result_names_one_that_was_not_kept(tmp_path):
    (folder := tmp_path / "work").mkdir()
    model = ScriptedModel("Do: run echo {{WHO}} > who\nDo: run echo five > n\nDo: done")
    values, events = {"WHO": "Ann O'Neil", "N": "5"}, []
    agent = Agent(model, method="direct")
    result = shell(
        "Note {{WHO}}, and {{N}} in words",
        folder,
        agent=agent,
        approver=YES,
        variables=values,
        listener=events.append,
    )
    assert '{{WHO}} = "Ann O\'Neil"' in model.everything_sent
    assert ((folder / "who").read_text(), list(result.details["unkept_variables"])) == ("Ann O'Neil\n", ["N"])
    assert any("could not keep {{N}}" in event.get("text", "") for event in events)

    again = {"agent": Agent(), "approver": YES, "script": Path(result.run_dir, "script.txt")}
    assert shell("", folder, variables=values | {"WHO": "$(id)"}, **again).solved
    assert (folder / "who").read_text() == "$(id)\n"
    with pytest.raises(SetupError, match="only good for"):
        shell("", folder, variables=values | {"N": "6"}, **again)
