"""How the `apps` suite hosts and judges. Python's own file server stands in for the applications."""

import os
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest
from apps_reference import instruction_of, solution_of
from rci_agent.envs.apps import TASKS
from rci_agent.envs.apps.assignments import AppTask, assign
from rci_agent.envs.apps.contents import paragraphs
from rci_agent.envs.apps.hosting import Application, Instance
from rci_agent.envs.web.apps import Change
from rci_agent.envs.web.judging import Stage
from scripted import ScriptedModel
from test_web_suite import is_listening

from rci_agent.agent import Agent
from rci_agent.bench.folder import RunFolder
from rci_agent.bench.runner import bench
from rci_agent.bench.suites import tasks_of
from rci_agent.errors import Fault, SetupError
from rci_agent.instructions.placeholders import names_in

FILES = Application(
    "files",
    ["http.server", "--bind", "127.0.0.1", "{port}"],
    lambda folder: {("notes", file.name): {"text": file.read_text()} for file in folder.glob("*.txt")},
)


@pytest.fixture(autouse=True)
def installed(tmp_path, monkeypatch):
    (folder := tmp_path / "installed" / "bin").mkdir(parents=True)
    (folder / "python").symlink_to(Path(sys.executable).resolve())
    (folder.parent / ".installed").touch()
    monkeypatch.setenv("RCI_APPS", str(folder.parent))


@pytest.fixture
def stage(tmp_path):
    with ExitStack() as cleanup:
        yield Stage(tmp_path, cleanup)


@pytest.mark.parametrize("task", TASKS, ids=lambda task: task.name)
def test_every_job_has_a_solution_and_a_near_miss(task):
    def parsed(lines):
        return [instruction_of(line, dict.fromkeys(names_in(line), "7")) for line in lines]

    steps, slipped = map(solution_of(task).lines, (False, True))
    assert 5 <= len(parsed(steps)) <= 25
    assert parsed(slipped) and slipped != steps


def test_missing_applications_name_the_fix_before_any_model_call(tmp_path, monkeypatch):
    monkeypatch.setenv("RCI_APPS", str(tmp_path / "nowhere"))
    with pytest.raises(SetupError, match="run make apps"):
        bench("apps", out=tmp_path / "run", model_for=lambda *_: (ScriptedModel(), None), label="nobody")


def test_changes_and_the_digest_follow_the_data_alone(stage):
    for name in ("kept", "edited", "deleted"):
        (stage.folder / f"{name}.txt").write_text(name)
    app = Instance(FILES, stage)
    digest = app.digest()
    (stage.folder / "bookkeeping.log").write_text("ping")
    assert (app.changes(), app.digest()) == ([], digest)

    (stage.folder / "deleted.txt").rename(stage.folder / "added.txt")
    (stage.folder / "edited.txt").write_text("new")
    assert app.digest() != digest
    assert app.changes() == [
        Change("notes", None, {"text": "deleted"}),
        Change("notes", "deleted.txt", None),
        Change("notes", "edited.txt", {"text": "new"}),
    ]
    stage.cleanup.close()
    assert not is_listening(app.url)


def test_an_application_gets_none_of_the_user_s_keys_and_its_crash_is_a_fault(stage, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "canary")
    crashing = Application("broken", ["timeit", "import os; raise ValueError(sorted(os.environ))"])
    with pytest.raises(Fault, match=r"broken server did not start: ValueError: \['HOME', 'LANG', 'PATH'\]"):
        Instance(crashing, stage)


OWNER = """
import contextlib, pathlib, sys
from test_apps_suite import FILES, Instance, Stage
stage = Stage(pathlib.Path(sys.argv[1]), contextlib.ExitStack())
print(Instance(FILES, stage).url, flush=True)
sys.stdin.read()
"""


def test_an_application_ends_when_the_suite_is_killed(tmp_path):
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(
        [sys.executable, "-c", OWNER, tmp_path], env=environment, text=True, **pipes
    ) as owner:
        url = owner.stdout.readline().strip()
        assert is_listening(url)
        owner.kill()
    deadline = time.monotonic() + 60
    while is_listening(url):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_false_verified_is_counted_beside_the_judge_s_verdict(tmp_path):
    def job(name, expect, wanted):
        def make(random, stage):
            (stage.folder / "index.html").write_text(
                "<button onclick=\"this.after(' Stored Oslo')\">Go</button>"
            )
            return assign(Instance(FILES, stage), "Keep {{CITY}}.", {"CITY": "Oslo"}, wanted, expect=expect)

        make.__name__ = name
        return AppTask.of(FILES, make)

    a_note = [Change("notes", None, {"text": "Oslo"})]
    tasks = [
        job("right", "Stored {{CITY}}", []),
        job("wrong", "Stored {{CITY}}", a_note),
        job("mute", "", a_note),
    ]
    players = {"model_for": lambda *_: (ScriptedModel('click "Go"', "done"), None), "label": "a script"}
    summary = bench(tasks, Agent(method="direct"), out=tmp_path / "run", **players)

    episodes = RunFolder.read(tmp_path / "run").episodes.values()
    assert {episode.task: (episode.goal, episode.status, episode.unjudged) for episode in episodes} == {
        "apps-files-right": ("Keep Oslo.", "verified", "verified"),
        "apps-files-wrong": ("Keep Oslo.", "failed", "verified"),
        "apps-files-mute": ("Keep Oslo.", "failed", "claimed"),
    }
    assert summary.to_json()["unjudged"] == {
        "claimed": {"solved": 0, "unsolved": 1},
        "verified": {"solved": 1, "unsolved": 1},
    }


@pytest.mark.parametrize(
    "html",
    [
        "<p>One <strong>bold</strong> line</p><p>Two</p><p><br></p>",
        "One <b>bold</b>&nbsp;line<div>Two</div>",
        '<p data-block-key="a">One <b>bold</b> line<br/>Two</p>',
    ],
)
def test_rich_text_reads_the_same_from_any_editor(html):
    assert paragraphs(html) == ["One **bold** line", "Two"]


def test_the_held_out_jobs_can_be_run_apart():
    first, held_out = tasks_of(["apps-first"]), tasks_of(["apps-held-out"])
    assert (len(first), len(held_out), len(tasks_of(["apps-first", "apps-held-out"]))) == (24, 12, len(TASKS))
    assert {task.application.name for task in held_out} == {"gradio", "marimo"}
