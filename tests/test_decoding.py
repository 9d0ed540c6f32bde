"""--temperature, --reasoning-effort and --extra-body, from the command line to the request and the folder."""

import json
import shutil
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from bench_tasks import agent, task
from mock_endpoint import MockEndpoint, completion

from rci_agent.api import Agent, SetupError, bench, write_report
from rci_agent.cli import doctor
from rci_agent.cli.main import COMMANDS, Commands
from rci_agent.errors import Fault
from rci_agent.models.base import Request
from rci_agent.models.connect import connect
from rci_agent.models.decoding import Decoding
from rci_agent.models.embedded import cached_gguf
from rci_agent.models.pictures import UNSEEN

WIN = "type 1"
EXTRA = {"top_k": 20, "tier": "flex", "auth": {"user": "hunter"}, "sources": [{"at": "https://a.example/k9"}]}


def test_every_command_that_names_a_model_takes_them():
    commands = [Commands().get_command(None, name) for name in COMMANDS]
    names = [{option.name for option in command.params} for command in commands]
    with_model = [each for each in names if "model" in each]
    assert len(with_model) >= 6
    assert all({"temperature", "reasoning_effort", "extra_body"} <= each for each in with_model)


def test_they_go_from_the_command_line_to_the_endpoint(rci, tmp_path):
    options = ["--temperature", "0", "--reasoning-effort", "low", "--extra-body", json.dumps(EXTRA)]
    with MockEndpoint("Do: done") as endpoint:
        model = ["--model", "mock", "--base-url", endpoint.url, "--method", "direct"]
        (tmp_path / "project").mkdir()
        rci("shell", "Do nothing.", "--dir", "project", "--yes", *model, *options)
    assert endpoint.requests[0].body.items() >= {"temperature": 0, "reasoning_effort": "low", **EXTRA}.items()
    for bad in ('{"key": "hunter"', '["hunter"]'):
        done = rci("doctor", "--extra-body", bad)
        assert (done.returncode, "JSON object" in done.stderr, "hunter" in done.stderr) == (2, True, False)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        *(({"temperature": bad}, "from 0 to 2") for bad in (-1, 2.5, float("nan"), "0.5", True)),
        *(({"reasoning_effort": bad}, "a name such as") for bad in ("", "very high", 3)),
        ({"extra_body": '{"top_k": 1}'}, "a JSON object"),
        ({"extra_body": {"top_p": float("inf")}}, "JSON cannot express"),
        ({"extra_body": {"stream": True}}, "cannot set `stream`"),
        ({"extra_body": {"temperature": 1}, "temperature": 0}, "given twice"),
    ],
)
def test_a_bad_value_is_refused_with_its_cause(settings, words):
    with pytest.raises(SetupError, match=words):
        Agent(**settings)


def test_a_model_object_does_not_swallow_them(tmp_path):
    with pytest.raises(SetupError, match="by its name"):
        bench(task(), agent(WIN, temperature=0), out=tmp_path)


def test_they_are_a_benchmark_s_settings_and_no_key_is_stored(tmp_path):
    with MockEndpoint(WIN) as endpoint:
        served = Agent("mock", endpoint.url, method="direct", temperature=0.5, extra_body=EXTRA)
        bench(task(), served, out=tmp_path)
        for change in (
            {"temperature": None},
            {"reasoning_effort": "low"},
            {"extra_body": EXTRA | {"top_k": 21}},
            {"extra_body": EXTRA | {"sources": [{"at": "https://b.example/k9"}]}},
        ):
            with pytest.raises(SetupError, match=f"{next(iter(change))} was") as refusal:
                bench(task(), replace(served, **change), out=tmp_path)
            assert "hunter" not in str(refusal.value)
        new_key = replace(served, extra_body=EXTRA | {"auth": {"user": "rotated"}})
        assert bench(task(), new_key, episodes=2, out=tmp_path).episodes == 2
    write_report(tmp_path)
    stored = "".join(path.read_text() for path in tmp_path.rglob("*") if path.is_file()) + repr(served)
    assert [word in stored for word in ('"flex"', "hunter", "rotated", "/k9")] == [True, False, False, False]


def test_an_older_folder_s_served_model_ran_at_temperature_0(tmp_path):
    with MockEndpoint(WIN) as endpoint:
        served = Agent("mock", endpoint.url, method="direct")
        bench(task(), served, out=tmp_path)
        manifest = json.loads((tmp_path / "run.json").read_text())
        for name in ("temperature", "reasoning_effort", "extra_body"):
            del manifest["settings"][name]
        (tmp_path / "run.json").write_text(json.dumps(manifest))
        with pytest.raises(SetupError, match="temperature was 0"):
            bench(task(), served, episodes=2, out=tmp_path)
        assert bench(task(), replace(served, temperature=0.0), episodes=2, out=tmp_path).episodes == 2


def test_the_first_release_s_folder_compares_as_it_did(tmp_path):
    old = shutil.copytree(Path(__file__).with_name("stored") / "ab138ea/bench", tmp_path / "old")
    for path in (old, *old.rglob("*")):
        path.chmod(0o700)
    rival = write_report(old, shutil.copytree(old, tmp_path / "copy")).rival
    assert "temperature" not in rival.folder.manifest.settings


def test_the_doctor_gives_room_to_think_and_is_not_content_with_thought_alone():
    with MockEndpoint("OK", completion(None, "length")) as endpoint:
        assert doctor._model(Agent("mock", endpoint.url)) == "mock answers"
        with pytest.raises(Fault, match="--reasoning-effort"):
            doctor._model(Agent("mock", endpoint.url))
    assert endpoint.requests[0].room > 15_000


@pytest.mark.parametrize("as_file", [False, True])
def test_the_built_in_engine_samples_when_asked_and_sees_no_picture(as_file):
    name, notices = str(cached_gguf(None)) if as_file else "embedded", []

    def ask(model, text="Tell a story.", **picture):
        messages = [{"role": "user", "content": text, **picture}]
        return model.complete(Request(messages, "step", 6, None, notices.append))

    with closing(connect(name, None, 600, "none", Decoding(2, "none", {"min_p": 0}))) as model:
        assert len({ask(model).text for _ in range(4)}) > 1
        told = ask(model, f"Look\n{UNSEEN}").usage.prompt_tokens
        assert [ask(model, "Look", picture=b"PNG").usage.prompt_tokens for _ in range(2)] == [told, told]
    assert model.blind and len(notices) == 1
    with pytest.raises(SetupError, match="leave out --reasoning-effort"):
        connect(name, None, 600, "none", Decoding(reasoning_effort="high"))


@pytest.mark.parametrize("thinks", [False, True])
def test_a_file_is_decoded_greedily_unless_its_template_thinks(tmp_path, thinks):
    weights = cached_gguf(None).read_bytes()
    if thinks:  # the template keeps its length and its effect
        weights = weights.replace(b"{% if add_generation_prompt %}", b"{% if not thinking_left_out %}", 1)
    (tmp_path / "model.gguf").write_bytes(weights)
    request = Request([{"role": "user", "content": "Invent a name."}], "step", 16, None, print)
    with closing(connect(str(tmp_path / "model.gguf"), None, 600)) as model:
        model.complete(request)  # from here on, each reply starts from the same cache
        assert (len({model.complete(request).text for _ in range(5)}) > 1) == thinks
