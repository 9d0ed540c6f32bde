"""The runner's bookkeeping, on a task that needs no browser."""

import json
import threading
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import pytest
from bench_tasks import agent, task
from scripted import ScriptedModel

from rci_agent.agent import Agent
from rci_agent.agent.methods.paper import Switches
from rci_agent.bench.runner import ERRORS_IN_A_ROW, Watcher, bench
from rci_agent.bench.scores import Prices
from rci_agent.bench.task import Task
from rci_agent.errors import Fault, LastingFault, SetupError
from rci_agent.models.base import Reply, Usage
from rci_agent.models.templates import Templates
from rci_agent.runtime.trace import read_trace

WIN = "type 1"


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def lines(out="run"):
    return [json.loads(line) for line in Path(out, "episodes.jsonl").read_text().splitlines()]


def test_strict_and_lenient_come_from_the_raw_reward():
    summary = bench(task(), agent(WIN, "type 0.1", "type -1", "fail no"), episodes=4, seed=7, out="run")

    assert (summary.success_rate, summary.success_rate_lenient) == (0.25, 0.5)
    assert summary.failures == {"wrong result": 1, "stopped short": 1, "partial credit": 1}
    assert [(line["goal"], line["status"], line["raw_reward"]) for line in lines()] == [
        ("Goal 7", "verified", 1),
        ("Goal 8", "failed", 0.1),
        ("Goal 9", "failed", -1),
        ("Goal 10", "failed", 0),
    ]
    stored = json.loads(Path("run/summary.json").read_text())
    assert (stored["episodes"], stored["model_calls"], stored["prompt_tokens"]) == (4, 4, 400)
    assert stored["tasks"]["pay"]["success_rate"] == 0.25
    assert Path("run").stat().st_mode & 0o077 == 0


def test_a_claim_that_nothing_checked_is_no_success():
    summary = bench(task(), agent("done"), out="run")
    assert (summary.success_rate, summary.success_rate_lenient) == (0, 0)


def test_a_fault_is_not_scored_and_only_it_is_played_again():
    first = bench(task(), agent(WIN, "type hm", Fault("503"), WIN), episodes=3, out="run")
    assert (first.episodes, first.errors, first.success_rate) == (2, 1, 1)

    again = agent(WIN)
    second = bench(task(), again, episodes=3, out="run")

    assert len(again.model.requests) == 1
    assert [(line["seed"], line["status"]) for line in lines()] == [(n, "verified") for n in range(3)]
    assert (second.errors, second.spent.prompt_tokens, second.unscored.prompt_tokens) == (0, 300, 100)
    assert [event["type"] for event in read_trace(Path("run/traces/pay/1.jsonl"))].count("start") == 1


def test_a_lasting_fault_stops_the_run():
    summary = bench(task(), agent(WIN, LastingFault("no credit")), episodes=5, out="run")
    assert (summary.episodes, summary.errors, summary.unfinished, summary.stopped) == (1, 1, 3, "no credit")


def test_many_errors_in_a_row_stop_the_run_but_do_not_block_the_rest():
    down = bench(task(), agent(Fault("503")), episodes=ERRORS_IN_A_ROW + 2, out="run")
    assert (down.errors, down.unfinished, down.success_rate) == (ERRORS_IN_A_ROW, 2, None)

    again = agent(WIN)
    assert bench(task(), again, episodes=ERRORS_IN_A_ROW + 2, out="run").errors == 0
    assert f"Goal {ERRORS_IN_A_ROW}" in again.model.requests[0].messages[-1]["content"]


def test_a_bug_in_one_task_is_an_error_and_its_folder_is_removed():
    folders = []

    @contextmanager
    def broken(place):
        folders.append(place.folder)
        yield 1 / 0

    summary = bench([Task("broken", 5, broken), task()], agent(WIN), out="run")

    assert (summary.errors, summary.success_rate) == (1, 1)
    assert "ZeroDivisionError" in read_trace(Path("run/traces/broken/0.jsonl"))[-1]["traceback"]
    assert not folders[0].exists()


@pytest.mark.parametrize(("lost_bytes", "replayed"), [(1, 0), (20, 1)])
def test_a_torn_last_line_costs_only_that_episode(lost_bytes, replayed):
    bench(task(), agent(WIN), episodes=3, out="run")
    log = Path("run/episodes.jsonl")
    log.write_bytes(log.read_bytes()[:-lost_bytes])

    again = agent(WIN)
    summary = bench(task(), again, episodes=4, out="run")

    assert len(again.model.requests) == replayed + 1
    assert [line["seed"] for line in lines()] == [0, 1, 2, 3]
    assert (summary.spent.model_calls, summary.unscored.model_calls) == (4, replayed)


def test_more_tasks_extend_a_run_and_each_task_weighs_the_same():
    bench(task("a"), agent(WIN), episodes=3, out="run")
    summary = bench(task("b"), agent("type -1", model_timeout=5), workers=2, max_tokens=9999, out="run")
    assert (summary.episodes, summary.success_rate, list(summary.tasks)) == (4, 0.5, ["a", "b"])


@dataclass(frozen=True)
class LaterAgent(Agent):
    patience: float = 0.5


def with_other_weights():
    changed = agent(WIN)
    changed.model.identity = "retrained"
    return changed


@pytest.mark.parametrize(
    ("changed", "named"),
    [
        (agent(WIN, method="rci"), "method was 'direct', now 'rci'"),
        (agent(WIN, max_steps=3), "max_steps"),
        (agent(WIN, method="paper", switches=Switches(critique_rounds=2)), "critique_rounds"),
        (LaterAgent(ScriptedModel(), method="direct"), "patience"),
        (with_other_weights(), "weights"),
    ],
)
def test_a_setting_that_changes_results_is_refused_before_any_work(changed, named):
    bench(task(), agent(WIN), out="run")
    before = {path: path.read_bytes() for path in Path("run").rglob("*.json*")}

    with pytest.raises(SetupError, match=named):
        bench(task(), changed, episodes=2, out="run")

    assert not changed.model.requests
    assert before == {path: path.read_bytes() for path in Path("run").rglob("*.json*")}


def test_changed_prompts_view_or_task_are_refused(monkeypatch):
    bench(task(), agent(WIN), out="run")
    with pytest.raises(SetupError, match="pay's max_steps"):
        bench(replace(task(), max_steps=9), agent(WIN), out="run")
    with pytest.raises(SetupError, match="view was 'compact'"):
        bench(task(), agent(WIN), view="raw", out="run")
    monkeypatch.setattr(ScriptedModel, "templates", Templates({"direct.md": "Go."}), raising=False)
    with pytest.raises(SetupError, match="prompts"):
        bench(task(), agent(WIN), out="run")


def test_a_run_with_own_tools_resumes_until_their_file_is_edited():
    def with_tools():
        def shout(text: str) -> str:
            """Makes it loud."""
            return text.upper()

        return agent(WIN, tools=(shout, Path("mine.py")))

    Path("mine.py").write_text('def echo(text: str) -> str:\n    """Repeats."""\n    return text\n')
    first, second = with_tools(), with_tools()
    bench(task(), first, out="run")
    assert "Makes it loud" in first.model.everything_sent
    assert bench(task(), second, episodes=2, out="run").episodes == 2
    Path("mine.py").write_text(Path("mine.py").read_text().replace("return text", "return text * 2"))
    with pytest.raises(SetupError, match="tools"):
        bench(task(), second, out="run")


def test_settings_that_gave_only_errors_can_be_corrected():
    bench(task(), agent(LastingFault("no such model"), max_steps=2), out="run")
    assert bench(task(), agent(WIN), out="run").success_rate == 1


def test_two_runs_cannot_share_a_folder():
    refusals = []

    def start_another(request):
        with pytest.raises(SetupError, match="another run is writing") as refusal:
            bench(task(), agent(WIN), out="run")
        refusals.append(refusal)
        return WIN

    assert bench(task(), agent(start_another), out="run").success_rate == 1
    assert len(refusals) == 1


def test_somebody_elses_files_are_not_overwritten():
    Path("summary.json").write_text("mine")
    with pytest.raises(SetupError, match="another --out"):
        bench(task(), agent(WIN), out=".")
    assert Path("summary.json").read_text() == "mine"


def test_the_cap_covers_the_whole_run_and_fails_no_episode():
    two_calls = agent("type hm", WIN)
    capped = bench(task(), two_calls, episodes=3, max_tokens=300, out="run")
    assert (len(two_calls.model.requests), capped.episodes, capped.errors) == (3, 1, 0)
    assert (capped.success_rate, capped.unfinished) == (1, 2)
    assert "330 tokens" in capped.stopped

    bench(task(), two_calls, episodes=3, max_tokens=300, out="run")
    assert len(two_calls.model.requests) == 3

    raised = bench(task(), agent("type hm", WIN), episodes=3, max_tokens=770, out="run")
    assert (raised.episodes, raised.stopped, raised.unscored.model_calls) == (3, "", 1)


def test_a_cap_that_cannot_be_measured_stops_the_run():
    summary = bench(task(), agent(Reply(WIN)), episodes=5, max_tokens=10**6, out="run")
    assert summary.episodes == 1
    assert "does not count tokens" in summary.stopped


def test_cache_writes_cost_more_than_other_prompt_tokens():
    reply = Reply(WIN, Usage(1_000_000, 0, cache_write_tokens=400_000))
    assert bench(task(), agent(reply), prices=Prices(2, 10), out="a").cost == pytest.approx(2.2)
    assert bench(task(), agent(reply), prices=Prices(2, 10, cache_write=4), out="b").cost == pytest.approx(
        2.8
    )


def test_cached_tokens_are_priced_apart_and_prices_are_remembered():
    reply = Reply(WIN, Usage(1_000_000, 100_000, cached_tokens=400_000))
    assert bench(task(), agent(reply), prices=Prices(2, 10, 0.5), out="run").cost == pytest.approx(2.4)
    assert bench(task(), agent(reply), episodes=2, out="run").cost == pytest.approx(4.8)


def test_workers_really_run_side_by_side():
    together = threading.Barrier(3, timeout=60)
    summary = bench(task(), agent(lambda _: (together.wait(), WIN)[1]), episodes=6, workers=3, out="run")
    assert summary.episodes == 6
    assert [line["goal"] for line in lines()] == [f"Goal {seed}" for seed in range(6)]


def test_an_episode_is_on_disk_before_the_next_starts():
    on_disk = []

    class Peek(Watcher):
        def event(self, key, event):
            if event["type"] == "start":
                on_disk.append(len(lines()))

    bench(task(), agent(WIN), episodes=3, out="run", watcher=Peek())
    assert on_disk == [0, 1, 2]


def test_default_folders_resume_the_unfinished_and_repeat_the_finished():
    with pytest.raises(KeyboardInterrupt):
        bench(task(), agent(WIN, KeyboardInterrupt()), episodes=3)
    [interrupted] = Path("runs").iterdir()
    assert json.loads((interrupted / "summary.json").read_text())["unfinished"] == 2

    other_settings = bench(task(), agent(WIN, max_steps=2), episodes=3)
    rest, repeat = agent(WIN), agent(WIN)
    resumed, repeated = bench(task(), rest, episodes=3), bench(task(), repeat, episodes=3)

    assert Path(resumed.run_dir) == interrupted.resolve()
    assert (len(rest.model.requests), len(repeat.model.requests)) == (2, 3)
    assert len({other_settings.run_dir, resumed.run_dir, repeated.run_dir}) == 3


def test_a_stand_in_hears_and_writes_its_own_trace_and_must_be_labelled():
    def model_for(name, seed, trace):
        heard = []

        def reply(request):
            trace.write("lesson", heard=heard[0]["goal"])
            return WIN

        return ScriptedModel(reply), heard.append

    with pytest.raises(SetupError, match="label"):
        bench(task(), model_for=model_for)
    summary = bench(
        task(), Agent(method="direct"), episodes=2, model_for=model_for, label="a teacher", out="run"
    )

    assert (summary.label, summary.success_rate) == ("a teacher", 1)
    assert [e["heard"] for e in read_trace(Path("run/traces/pay/1.jsonl")) if "heard" in e] == ["Goal 1"]


@pytest.mark.parametrize("options", [{"episodes": 10**9}, {"workers": 0}, {"seed": -1}, {"seed": 2**31}])
def test_impossible_sizes_are_refused(options):
    with pytest.raises(SetupError):
        bench(task(), agent(WIN), **options)
    assert not Path("runs").exists()


def test_tasks_that_cannot_start_never_stop_the_rest():
    broken = [Task(f"broken-{n}", 5, lambda place: 1 / 0) for n in range(ERRORS_IN_A_ROW + 1)]
    summary = bench([*broken, task()], agent(WIN), out="run")
    assert (summary.errors, summary.episodes, summary.stopped) == (len(broken), 1, "")


def test_a_set_up_fault_lets_the_episodes_in_flight_end():
    asked, threads = threading.Event(), []

    def missing(place):
        threads.append(threading.current_thread())
        assert asked.wait(60)
        raise SetupError("install it")

    def outlast(request):
        asked.set()
        while not threads:
            asked.wait()
        threads[0].join(60)
        return "type hm"

    with pytest.raises(SetupError, match="install it"):
        bench([task(), Task("missing", 5, missing)], agent(outlast, WIN), episodes=3, workers=2, out="run")
    assert [(line["task"], line["strict"]) for line in lines()] == [("pay", True)]
