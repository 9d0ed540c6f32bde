"""What surrounds the embedded model: what it refuses, what it loads when, and which of its parts play."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from bench_tasks import task
from mock_endpoint import MockEndpoint

from rci_agent.api import Agent, Fault, SetupError, Unattended, bench, browse, do, open_shell, shell
from rci_agent.bench.story import story
from rci_agent.cli import doctor
from rci_agent.models import embedded
from rci_agent.models.adapters import SHIPPED
from rci_agent.models.base import Reply, Request
from rci_agent.models.connect import connect
from rci_agent.models.decoding import Decoding
from rci_agent.models.stepwise.shipped import StepwiseModels
from rci_agent.runtime.trace import prompts_of, read_trace

EXAMPLES = Path(__file__).parent.parent / "examples"
HELLO = Request([{"role": "user", "content": "Hi"}], "step", 2, None, print)
YES = Unattended(yes=True)


@pytest.fixture
def engines(monkeypatch):
    """Stands in for llama.cpp and its file, and lists the engines that were started."""
    started = []

    class SlowToStart:
        def __init__(self, *settings):
            time.sleep(0.05)
            self.closed = False
            started.append(self)

        def readable(self, request):
            return request.messages

        def generate(self, request, prompt):
            return Reply("type 1")

        def close(self):
            self.closed = True

    monkeypatch.setattr(embedded, "Engine", SlowToStart)
    monkeypatch.setattr(embedded, "cached_gguf", lambda adapter: None)
    return started


@pytest.mark.parametrize("command", ["shell", "do"])
def test_a_goal_is_refused_in_one_line_before_any_download(rci, tmp_path, command):
    with MockEndpoint() as hub:
        places = {"XDG_CACHE_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path), "HF_ENDPOINT": hub.url}
        done = rci(command, "Tidy up", "--model", "embedded", "--out", "run", env=places)
    (line,) = done.stderr.splitlines()
    assert done.returncode == 2 and "name a larger one with --model" in line
    assert (hub.fetched, list(tmp_path.iterdir())) == ([], [])


@pytest.mark.parametrize("way", ["by default", "by name", "as an object"])
def test_every_way_to_give_the_shipped_adapter_a_goal_is_refused(tmp_path, way):
    agent = {
        "by default": Agent("embedded"),
        "by name": Agent("embedded", adapter="shipped", method="direct"),
        "as an object": Agent(connect("embedded", None, 60)),
    }[way]
    given = {"agent": agent, "approver": YES, "out": tmp_path / "run"}
    (tmp_path / "work").mkdir()
    for name, args in {"terminal": {"goal": "Tidy up", "dir": "work"}, "split": {"goal": "Tidy up"}}.items():
        (tmp_path / f"{name}.json").write_text(json.dumps([{"id": 0, "task": name, "args": args}]))
    for attempt in (
        lambda: shell("Tidy up", tmp_path / "work", **given),
        lambda: shell("Greet {{NAME}}", tmp_path / "work", each=EXAMPLES / "contacts.csv", **given),
        lambda: do("Tidy up", **given),
        lambda: do(plan=tmp_path / "terminal.json", **given),
        lambda: do(plan=tmp_path / "split.json", **given),
    ):
        with pytest.raises(SetupError, match="too small"):
            attempt()
    assert not (tmp_path / "run").exists()


def test_scripts_and_a_user_s_own_adapter_still_run_in_a_shell(tmp_path, engines):
    (folder := tmp_path / "work").mkdir()
    (script := tmp_path / "script.txt").write_text("run touch made\n")
    assert shell("", folder, agent=Agent("embedded"), approver=YES, script=script).solved
    assert (folder / "made").exists() and not engines
    with open_shell(folder, agent=Agent("embedded"), approver=YES) as session:
        with pytest.raises(SetupError, match="too small"):
            session.pursue("Tidy up")
        own = Agent("embedded", adapter=SHIPPED, method="direct", max_calls=1)
        assert session.pursue("Tidy up", agent=own).spent.model_calls == 1


def test_the_first_request_starts_one_engine_and_its_wait_is_excused(engines):
    with closing(connect("embedded", None, 60)) as model:
        assert model.identity and model.templates and not engines
        with ThreadPoolExecutor(4) as pool:
            replies = list(pool.map(model.complete, [HELLO] * 4))
    assert [engine.closed for engine in engines] == [True]
    assert max(reply.waited for reply in replies) >= 0.05


def test_a_model_that_is_closed_unused_starts_nothing(engines):
    model = connect("embedded", None, 60)
    model.close()
    with pytest.raises(Fault, match="closed"):
        model.complete(HELLO)
    assert not engines


def test_wrong_settings_are_refused_before_any_request(tmp_path):
    with pytest.raises(SetupError, match="holds no adapter"):
        connect("embedded", None, 60, tmp_path)
    with pytest.raises(SetupError, match="cannot set `grammar`"):
        connect("embedded", None, 60, None, Decoding(extra_body={"grammar": ""}))


@pytest.mark.parametrize(
    ("settings", "in_use"),
    [
        ({}, True),
        ({"adapter": "shipped"}, False),
        ({"adapter": "none"}, False),
        ({"method": "direct"}, False),
        ({"prompts": {"plan.md": "Plan."}}, False),
    ],
)
def test_the_identity_covers_the_reader_and_the_picker_where_they_play(settings, in_use):
    with Agent("embedded", **settings).connected() as model:
        assert (bool(model.stepwise), StepwiseModels().digest in model.identity) == (in_use, in_use)


def test_a_benchmark_resumes_only_with_the_same_reader_and_picker(tmp_path, monkeypatch, engines):
    agent = Agent(max_calls=4)
    bench(task(), agent, out=tmp_path)
    assert bench(task(), agent, episodes=2, out=tmp_path).episodes == 2
    monkeypatch.setattr(StepwiseModels, "digest", "retrained")
    with pytest.raises(SetupError, match=r"weights was.*retrained"):
        bench(task(), agent, episodes=3, out=tmp_path)


def test_a_model_object_gets_no_expert_tools(monkeypatch):
    monkeypatch.setattr(Agent, "toolbox", lambda agent, with_experts: {"experts": with_experts})
    with Agent(connect("embedded", None, 60, "none")).ready() as mind:
        assert mind.tools == {"experts": False}


def test_the_doctor_checks_the_engine_and_the_reader_s_download(monkeypatch, engines):
    assert (doctor._model(Agent("embedded")), len(engines)) == ("embedded answers", 1)

    def offline(repo, revision, name):
        raise SetupError(f"cannot download {repo}")

    monkeypatch.setattr("rci_agent.models.stepwise.network.hub_file", offline)
    with pytest.raises(SetupError, match="cannot download"):
        doctor._model(Agent("embedded"))


def test_workers_play_step_by_step_with_no_engine_and_their_traces_can_be_read(tmp_path, engines):
    summary = bench("click-button", Agent(), episodes=2, seed=1000, workers=2, out=tmp_path)
    events = read_trace(tmp_path / "traces" / "click-button" / "1000.jsonl")
    (messages, call), *_ = prompts_of(events)
    assert call["stepwise"] and not engines
    assert summary.spent.model_calls >= 2 and not summary.errors
    assert (call["reply"], messages[0]["content"]) in [(row.text, row.aside) for row in story(events)]


def test_the_example_page_saves_edits_and_deletes_an_example_row(tmp_path, lent_browser):
    (script := tmp_path / "script.txt").write_text(
        'fill "Name" "Nobody"\nclick "Save"\nclick "Edit" in "Nobody"\n'
        'fill "Name" "{{NAME}}"\nfill "Email" "{{EMAIL}}"\nselect "Team" "{{TEAM}}"\ntick "Newsletter"\n'
        'click "Save"\nwait "Saved {{NAME}}"\nclick "Delete" in "{{EMAIL}}"\n'
    )
    page, *rows = str(EXAMPLES / "contacts.html"), *(EXAMPLES / "contacts.csv").read_text().splitlines()
    values = dict(zip(rows[0].upper().split(","), rows[1].split(","), strict=True))
    given = {"script": script, "variables": values, "expect": "Deleted {{NAME}}"}
    result = browse(page, "", agent=Agent(), approver=YES, **given)
    assert result.status == "verified", result.reason
