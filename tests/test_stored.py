"""What users stored with a released version still opens. `stored/record.py` wrote these folders with it."""

import json
import shutil
from contextlib import closing
from pathlib import Path

import pytest
from stored.record import HOME, browser_episode, terminal_episode, write_project

from rci_agent.api import Agent, SetupError, Unattended, apply, bench, browse, do, shell, undo, write_report
from rci_agent.experts import Catalogue
from rci_agent.models.adapters import read_adapter
from rci_agent.models.connect import connect
from rci_agent.runtime.trace import prompts_of, read_trace
from rci_agent.tuning.examples import read_corpus
from rci_agent.tuning.rewording import reworded

pytestmark = pytest.mark.usefixtures("lent_browser", "still_page")

RELEASE = Path(__file__).with_name("stored") / "ab138ea"


@pytest.fixture
def stored(tmp_path, monkeypatch):
    """A copy, as if it had been written here. Git keeps no permissions, so they are set again."""
    home = shutil.copytree(RELEASE, tmp_path / "stored", symlinks=True)
    for path in (home, *home.rglob("*")):
        if not path.is_symlink():
            path.chmod(0o755 if path.is_dir() else 0o644)
        if path.suffix in (".json", ".jsonl"):
            path.write_text(path.read_text().replace(str(HOME), str(home)))
    monkeypatch.chdir(home)
    return home


def files_in(folder):
    return {str(p.relative_to(folder)): p.read_text() for p in folder.rglob("*") if not p.is_dir()}


@pytest.mark.parametrize(
    ("run", "told"),
    [
        ("browse", ["verified", "Set my city to Oslo.", "Problem: no PIN.", "Save it too.", "with 6 digits"]),
        ("shell", ["claimed", "rm deleted.txt", "renamed   old -&gt; sub/new"]),
        ("kept", ["declined", "modified  sub/kept.txt", "+more"]),
        ("do", ["failed", "0 · note", "not ready"]),
        ("bench", ["click-test", "enter-text", "used all 2 steps", "Tula"]),
    ],
)
def test_a_run_s_folder_becomes_a_report(stored, run, told):
    page = write_report(run).path.read_text()
    assert [text for text in told if text not in page] == []


def test_a_benchmark_folder_gives_the_summary_that_it_holds(stored):
    def without_newer_counts(fields):
        assert fields.pop("cache_write_tokens", 0) == 0
        return fields

    summary = json.dumps(write_report("bench").summary.to_json())
    summary = json.loads(summary, object_hook=without_newer_counts)
    assert summary == json.loads(Path("bench/summary.json").read_text())


def test_a_browser_script_replays_with_other_values(stored):
    values = {"variables": {"CITY": "Lima"}, "secrets": {"PIN": "1234"}, "expect": "Saved Lima with 4 digits"}
    result = browse(
        "account.html", agent=Agent(), approver=Unattended(), script="browse/script.txt", **values
    )
    assert result.status == "verified"


def test_undo_data_restores_the_folder_and_the_script_changes_it_again(stored, tmp_path):
    write_project(tmp_path / "first")
    changed = files_in(stored / "project")
    assert undo("shell").left_alone == {}
    assert files_in(stored / "project") == files_in(tmp_path / "first") != changed
    assert shell(
        "", "project", agent=Agent(), approver=Unattended(yes=True), script="shell/script.txt"
    ).solved
    assert files_in(stored / "project") == changed


def test_kept_changes_are_applied_and_undone(stored):
    first = files_in(stored / "project")
    assert apply("kept", approver=Unattended(yes=True)).changed_files == ["sub/kept.txt"]
    assert files_in(stored / "project") == first | {"sub/kept.txt": "sub/kept.txt\nmore\n"}
    assert undo("kept").left_alone == {}
    assert files_in(stored / "project") == first


def test_a_half_finished_graph_resumes_and_repeats_nothing(stored):
    shutil.copy("tools.py.txt", "tools.py")
    Path("ready").touch()
    result = do(
        plan=Path("plan.json"), agent=Agent(tools=("tools.py",)), approver=Unattended(), out=Path("do")
    )
    assert (result.status, result.answer) == ("claimed", "after first")
    assert Path("notes.log").read_text().split("\n") == ["first", "after first", "after first", ""]


def test_an_expert_catalogue_is_read(stored):
    assert Catalogue([Path("experts.toml")]).candidates("translation")[0].model == "google-t5/t5-base"


def test_old_traces_give_the_training_tokens_that_they_gave_then():
    adapter = read_adapter(RELEASE / "adapter")
    assert read_corpus([RELEASE / "browse", RELEASE / "shell"], adapter).digest == adapter.rounds[0]["data"]


def test_a_format_1_adapter_is_told_what_it_was_trained_on(stored, tmp_path):
    """The same episodes are played again. Pages and screens may read otherwise now, but our wording may not."""
    templates = read_adapter(Path("adapter")).templates
    write_project(tmp_path / "project")
    browser_episode(stored, tmp_path / "browse", templates=templates)
    terminal_episode(tmp_path / "project", tmp_path / "shell", templates=templates)

    def wording(trace):
        calls = list(prompts_of(reworded(read_trace(trace), templates)))
        return {(messages[0]["content"], messages[-1]["content"].split("\n")[-1]) for messages, _ in calls}

    for run in ("browse", "shell"):
        sent = {
            (m[0]["content"], m[-1]["content"].split("\n")[-1])
            for m, _ in prompts_of(read_trace(tmp_path / run / "trace.jsonl"))
        }
        assert sent <= wording(RELEASE / run / "trace.jsonl")


def test_a_format_1_adapter_runs_and_is_saved_as_format_2(stored, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    agent = Agent("embedded", adapter="adapter", max_calls=1)
    bench("enter-text", agent, seed=1000, out="again")
    then, now = (
        next(prompts_of(read_trace(Path(run, "traces/enter-text/1000.jsonl"))))[1]
        for run in ("bench", "again")
    )
    assert now["prompt_tokens"] == then["prompt_tokens"]

    old = read_adapter(Path("adapter"))
    old.save(tmp_path)
    assert json.loads((tmp_path / "adapter.json").read_text())["format"] == 2
    with closing(connect("embedded", None, 60, tmp_path)) as model:
        settings = json.loads(Path("bench/run.json").read_text())["settings"]
        assert (model.identity, model.templates.own) == (settings["weights"], old.templates.own)


@pytest.mark.parametrize(
    ("file", "opening"),
    [
        ("browse/trace.jsonl", lambda: write_report("browse")),
        ("browse/result.json", lambda: write_report("browse")),
        ("bench/run.json", lambda: write_report("bench")),
        ("shell/undo/*/journal.json", lambda: undo("shell")),
        ("adapter/adapter.json", lambda: read_adapter(Path("adapter"))),
    ],
)
def test_a_newer_format_is_refused(stored, file, opening):
    (path,) = stored.glob(file)
    path.write_text(path.read_text().replace('"format": 1', '"format": 99'))
    with pytest.raises(SetupError, match="newer rci-agent"):
        opening()
