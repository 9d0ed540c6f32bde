"""A researcher's own method and templates: used, checked, recorded and compared."""

import importlib
import json
import re
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
from bench_tasks import agent, task
from mock_endpoint import MockEndpoint
from scripted import ScriptedModel

from rci_agent.agent.own_method import MethodCode, load_method
from rci_agent.api import Agent, SetupError, bench
from rci_agent.errors import Stop
from rci_agent.models.templates import Templates, default_templates, templates_of

MANUAL = (Path(__file__).parents[1] / "docs" / "research.md").read_text()
WIN = "type 1"


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def folder_of(files, name="mine"):
    Path(name).mkdir(exist_ok=True)
    for file, text in files.items():
        Path(name, file).write_bytes(text if isinstance(text, bytes) else text.encode())
    return name


def settings(out="run"):
    return json.loads(Path(out, "run.json").read_text())["settings"]


def lines(out="run"):
    return [json.loads(line) for line in Path(out, "episodes.jsonl").read_text().splitlines()]


def test_the_manuals_method_runs_and_the_command_resumes_it(rci):
    def answer(request):
        if "Say in one sentence" in request.last or "short plan" in request.last:
            return "1. Fill it in and submit."
        if "Say in one sentence" not in request.text:
            return "Do: done"
        word = re.search(r'Your goal: Enter (".*?")', request.text)[1]
        return f'Do: fill //input {word}\nDo: click "Submit"'

    folder_of({"reflect.md": re.search(r"```jinja\n(.*?)```", MANUAL, re.S)[1]}, "my-prompts")
    Path("reflect.py").write_text(re.findall(r"```python\n(.*?)```", MANUAL, re.S)[1])
    with MockEndpoint(answer) as endpoint, pytest.MonkeyPatch.context() as patch:
        patch.setenv("OPENAI_BASE_URL", endpoint.url)
        assert subprocess.check_output([sys.executable, "reflect.py"], text=True) == "1.0\n"
        own = ["--method", "reflect.py:reflect", "--prompts", "my-prompts", "--model", "MODEL"]
        resumed = rci("bench", "enter-text", *own, "--out", "runs/reflect", "--json")

    assert sum("`done` failed. Say" in request.last for request in endpoint.requests) == 2
    assert (resumed.returncode, resumed.json["episodes"]) == (0, 2), resumed.stderr
    assert {(e["model"], e["method"], e["strict"]) for e in lines("runs/reflect")} == {
        ("MODEL", "reflect", True)
    }


def test_a_method_is_recorded_and_resumes_although_it_keeps_a_log():
    log, calls = [], 0

    def rci(pursuit, text):
        nonlocal calls
        calls += 1
        log.append((pursuit.goal, pursuit.view))
        pursuit.act(f"type {text}")

    assert bench(task(), agent(method=partial(rci, text="1")), out="run").success_rate == 1
    assert bench(task(), agent(method=partial(rci, text="1")), episodes=3, workers=2, out="run").episodes == 3
    assert (settings()["method"], log[0]) == ("rci(text=1)", ("Goal 0", "$ "))
    with pytest.raises(SetupError, match=r"method was 'rci\(text=1\)'"):
        bench(task(), agent(method=partial(rci, text="0")), out="run")
    assert Agent(method=partial(lambda pursuit: None)).method_name == "<lambda>"
    assert Agent(method=partial(partial(rci, 1))).method_name == "own rci"


SOURCE = """
LIMITS = {"rounds": 2}
EPISODES = 5
OPTIONS = __import__("argparse").Namespace(weights=__import__("numpy").array([0.25]))

class Style:
    def word(self):
        return "plan"

def helper(pursuit, stage="step"):
    return pursuit.ask(stage)

def method(pursuit):
    print(OPTIONS)
    for _ in range(LIMITS["rounds"]):
        pursuit.ask(Style().word())
    pursuit.follow(helper(pursuit))
"""


@pytest.mark.parametrize(
    ("old", "new", "counts"),
    [
        ('"rounds": 2', '"rounds": 3', True),
        ("0.25", "0.5", True),
        ('"plan"', '"critique"', True),
        ('"step"', '"direct"', True),
        ("pursuit.ask(stage)", "pursuit.ask(stage).lower()", True),
        ("pursuit.follow", "pursuit.act", True),
        ("EPISODES = 5", "# More of them.\n\nEPISODES = 50", False),
    ],
)
def test_an_edit_counts_if_the_method_reaches_it(old, new, counts):
    def code(source):
        Path("mine.py").write_text(source)
        return MethodCode(load_method("mine.py:method")).text

    assert (code(SOURCE) != code(SOURCE.replace(old, new))) == counts


def test_a_module_that_the_method_imports_late_counts_too(monkeypatch):
    def code(word):
        Path("late_part.py").write_text(f"def word():\n    return {word!r}")
        Path("mine.py").write_text(
            "def method(pursuit):\n    from late_part import word\n    pursuit.ask(word())"
        )
        monkeypatch.delitem(sys.modules, "late_part", raising=False)
        importlib.invalidate_caches()
        return MethodCode(load_method("mine.py:method")).text

    assert code("plan") != code("critique")


def test_another_function_of_the_same_name_is_refused():
    def typing(text):
        return lambda pursuit: pursuit.act(text)

    bench(task(), agent(method=typing("type 1")), out="run")
    with pytest.raises(SetupError, match="method_code was"):
        bench(task(), agent(method=typing("type 0")), episodes=2, out="run")


def test_a_method_cannot_award_itself_the_score():
    def boast(pursuit):
        raise Stop("verified")

    with pytest.raises(SetupError, match="cannot declare success"):
        bench(task(), agent(method=boast), out="run")


async def later(pursuit):
    pass


@pytest.mark.parametrize(
    ("method", "message"),
    [(later, "plain function"), (lambda: None, "one argument"), ("no.py:f", "cannot load"), (3, "no method")],
)
def test_what_cannot_be_a_method_is_refused(method, message):
    with pytest.raises(SetupError, match=message):
        Agent(method=method)


def test_templates_are_read_once_and_an_edit_stops_a_resume():
    def edit(request):
        folder_of({"direct.md": "Edited."})
        return WIN

    first = agent(edit, prompts=folder_of({"direct.md": "\ufeffSolve {{ goal }}.\r\n", "README.md": "Notes"}))
    bench(task(), first, episodes=2, out="run")

    assert [r.messages[-1]["content"].split("\n")[-1] for r in first.model.requests] == [
        "Solve Goal 0.",
        "Solve Goal 1.",
    ]
    assert list(settings()["own_prompts"]) == ["direct.md"]
    with pytest.raises(SetupError, match=r"own_prompts was \{'direct.md'"):
        bench(task(), first, episodes=3, out="run")


def test_only_an_adapters_templates_mean_a_tuned_model():
    tuned = ScriptedModel()
    tuned.templates = Templates({"plan.md": "Learnt.", "direct.md": "Learnt."})
    for model, is_tuned in [(tuned, True), (ScriptedModel(), False)]:
        with Agent(model, prompts={"direct.md": "Mine."}).connected() as connected:
            templates = templates_of(connected)
        assert (templates.render("direct"), bool(templates.own)) == ("Mine.", is_tuned)
        assert (templates.render("plan") == "Learnt.") == is_tuned


def test_a_copy_of_all_our_templates_is_accepted_and_so_is_a_part_that_is_included():
    Agent(prompts=folder_of(default_templates().files))
    Agent(prompts={"plan.md": '{% include "tone.md" %}', "tone.md": "Be brief about {{ goal }}."})


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"critque.md": "x"}, "critque.md would not be used.*did you mean critique.md"),
        ({"plan.md": "x", "Step.txt": "x"}, "Step.txt would not be used: name it step.md"),
        ({"agent_grounding.md": "{{ raeson }}"}, "unknown variable 'raeson': it is given .*reason"),
        ({"plan.md": "x\n{% if %}"}, "plan.md is wrong at line 2"),
        ({"plan.md": "{{ goal | shout }}"}, "shout"),
        ({"plan.md": '{% include "tone.md" %}'}, "includes tone.md"),
        ({"plan.md": "Plan.".encode("utf-16")}, "UTF-8"),
        ({"examples.toml": "[[browser]]\ngoal = 'x'"}, "example 1 in examples.toml needs .*`page`"),
        ({}, "holds no template"),
    ],
)
def test_a_faulty_template_is_refused_before_any_work(files, message):
    with pytest.raises(SetupError, match=message):
        Agent(prompts=folder_of(files))


def test_with_an_own_method_faults_are_named_as_they_are_met():
    def asks(pursuit):
        pursuit.ask("plans", hint="x")

    with pytest.raises(SetupError, match=r"did you mean critique\.md"):
        Agent(method=asks, prompts={"critque.md": "x"})
    with pytest.raises(SetupError, match=r"there is no template plans\.md"):
        bench(task(), agent(WIN, method=asks), out="run")
    with pytest.raises(SetupError, match=r"plans\.md, 'hnit' is undefined: it is given .*hint"):
        bench(task(), agent(WIN, method=asks, prompts={"plans.md": "{{ hnit }}"}), out="run")


def test_lines_from_before_they_named_their_player_resume_and_gain_it():
    bench(task(), agent(WIN), out="run")
    old = {k: v for k, v in lines()[0].items() if k not in ("model", "method", "label", "strict", "lenient")}
    Path("run/episodes.jsonl").write_text(json.dumps(old) + "\n")
    bench(task(), agent("type 0.5"), episodes=2, out="run")

    assert [(e["model"], e["method"], e["strict"], e["lenient"]) for e in lines()] == [
        ("ScriptedModel", "direct", True, True),
        ("ScriptedModel", "direct", False, True),
    ]
    assert not {"method_code", "own_prompts"} & settings().keys()
