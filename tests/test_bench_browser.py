"""`rci bench` on real pages in Chromium, as a command and against an endpoint."""

import json
import os
import re
import signal
import subprocess
import sys
import threading
import time
from dataclasses import replace
from pathlib import Path

import pytest
from bench_tasks import agent
from mock_endpoint import MockEndpoint, error

from rci_agent.bench.runner import bench
from rci_agent.bench.suites import tasks_of
from rci_agent.browser.miniwob_env import HTML_DIR, MiniWoBEnv
from rci_agent.errors import SetupError

RCI = Path(sys.executable).with_name("rci")
EXAMPLE_PAGE = Path(__file__).parents[1] / "envs" / "double-it.html"
CLICK = "click //button"
PATIENCE = 180


def command(endpoint, out, *extra):
    model = ["--model", "mock", "--base-url", endpoint.url, "--method", "direct"]
    return [RCI, "bench", "click-test", *model, "--out", out, *extra]


def run(arguments, **options):
    return subprocess.run(arguments, capture_output=True, text=True, timeout=PATIENCE, **options)


def lines(out):
    return [json.loads(line) for line in (out / "episodes.jsonl").read_text().splitlines()]


def test_a_run_survives_ctrl_c_a_kill_and_a_torn_line(tmp_path):
    waiting = threading.Semaphore(0)

    def hang(request):
        waiting.release()
        endpoint.stopped.wait()
        return CLICK

    with MockEndpoint(CLICK, hang, CLICK, CLICK, hang, CLICK) as endpoint:
        arguments = command(endpoint, tmp_path, "--episodes", "5", "--json")
        for ending, code, kept in [(signal.SIGINT, 130, 1), (signal.SIGKILL, -9, 3)]:
            with subprocess.Popen(arguments, stderr=subprocess.DEVNULL) as process:
                reached = waiting.acquire(timeout=PATIENCE)
                process.send_signal(ending)
                assert reached
                assert (process.wait(PATIENCE), len(lines(tmp_path))) == (code, kept)
        with (tmp_path / "episodes.jsonl").open("a") as log:
            log.write('{"task": "click-test", "se')
        resumed = run([*arguments, "--workers", "2"])
        refused = run([*arguments, "--model", "another"])

    summary = json.loads(resumed.stdout)
    assert (resumed.returncode, summary["episodes"], summary["success_rate"]) == (0, 5, 1)
    assert (len(endpoint.requests), summary["model_calls"]) == (7, 5)
    assert summary["prompt_tokens"] == sum(line["prompt_tokens"] for line in lines(tmp_path))
    assert summary == json.loads((tmp_path / "summary.json").read_text())
    assert {"browser", "python", "miniwob"} <= json.loads((tmp_path / "run.json").read_text())[
        "versions"
    ].keys()
    assert (refused.returncode, refused.stdout, len(refused.stderr.splitlines())) == (2, "", 1)
    assert "model was 'mock', now 'another'" in refused.stderr


def test_a_rate_limit_is_shown_and_a_spent_quota_stops_the_run(tmp_path):
    limited = error(429, "slow down", headers={"Retry-After": "1"})
    with MockEndpoint(limited, CLICK, error(429, "pay up", type="insufficient_quota")) as endpoint:
        done = run(command(endpoint, tmp_path, "--episodes", "30", "--price-in", "1", "--price-out", "1"))

    assert (done.returncode, len(endpoint.requests)) == (3, 3)
    assert re.search(r"click-test, seed 0: .*rate", done.stderr, re.IGNORECASE)
    assert "the same command resumes" in done.stderr.splitlines()[-1]
    assert re.search(r"All +1 +1 +100% +100%", done.stdout)
    assert "cost $" in done.stdout
    assert "28 episodes not yet played" in done.stdout


def test_a_short_run_is_narrated(tmp_path):
    with MockEndpoint("1. Guess.", "Problem: vague.", "1. Press it.", f"Do: {CLICK}") as endpoint:
        done = run(command(endpoint, tmp_path, "--method", "rci"))
    told = r"Plan 1. Guess.*Critique Problem: vague.*Revised 1. Press it.*Do click //button.*Reward 1"
    assert re.search(told, done.stderr, re.DOTALL)


def test_a_missing_browser_is_one_line_before_any_model_call(tmp_path):
    with MockEndpoint(CLICK) as endpoint:
        done = run(command(endpoint, tmp_path), env=os.environ | {"RCI_CHROME": str(tmp_path / "none")})
    assert (done.returncode, len(done.stderr.splitlines()), endpoint.requests) == (2, 1, [])


def test_a_seed_gives_the_same_goal_however_the_work_is_split(tmp_path):
    goals = []
    for workers in (1, 3):
        out = tmp_path / str(workers)
        bench("choose-date", agent("fail no"), episodes=3, workers=workers, out=out, screenshots="none")
        goals.append([line["goal"] for line in lines(out)])
        assert not (out / "screens").exists()
    assert goals[0] == goals[1]
    assert len(set(goals[0])) == 3


def test_a_browser_is_replaced_when_it_crashes_and_when_it_is_old(tmp_path, monkeypatch):
    monkeypatch.setattr("rci_agent.bench.workshop.EPISODES_A_BROWSER", 2)
    [task] = tasks_of(["click-test"])
    browsers = []

    def watched(place):
        browsers.append(place.browser())
        return task.open(place)

    def crash(request):
        os.killpg(os.getpgid(browsers[0].driver.service.process.pid), signal.SIGKILL)
        return CLICK

    summary = bench(replace(task, open=watched), agent(crash, CLICK, CLICK, CLICK), episodes=3, out=tmp_path)

    assert (summary.episodes, summary.errors, summary.success_rate) == (3, 0, 1)
    assert browsers[0] is not browsers[1] is browsers[2] is not browsers[3]
    assert not any(browser.alive for browser in browsers)


def test_partial_credit_counts_only_on_a_task_with_a_continuous_score(tmp_path):
    def nearly(task):
        def opened(place):
            driver = place.browser().driver
            pay = "addEventListener('keydown', () => core.endEpisode(0.95))"
            driver.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": pay})
            return task.open(place)

        return replace(task, open=opened)

    tasks = [nearly(task) for task in tasks_of(["find-midpoint", "click-checkboxes"])]
    summary = bench(tasks, agent("press enter"), out=tmp_path)

    assert summary.success_rate_lenient == 1
    assert summary.failures == {"partial credit": 1}
    assert [path.parent.name for path in tmp_path.glob("screens/*/*.png")] == ["click-checkboxes"]


def test_a_users_page_runs_by_its_path_and_an_edit_is_noticed(tmp_path):
    page, out = tmp_path / "my page.html", tmp_path / "run"
    page.write_text(EXAMPLE_PAGE.read_text())

    def fill(request):
        number = re.search(r"twice (\d+)", request.messages[-1]["content"])[1]
        return f'fill "Answer" "{2 * int(number)}"'

    solver = agent(fill, 'click "Submit"')
    summary = bench(str(page), solver, episodes=2, out=out, screenshots="all")

    assert summary.tasks["my page"].success_rate == 1
    assert len(list(out.glob("screens/my page/1_*.png"))) == 3
    page.write_text(page.read_text().replace("twice", "double"))
    with pytest.raises(SetupError, match="my page's page"):
        bench(page, solver, out=out)


def test_a_page_that_throws_is_an_error_for_that_task_alone(tmp_path):
    page = tmp_path / "broken.html"
    page.write_text(EXAMPLE_PAGE.read_text().replace("core.randi", "core.missing"))
    judges = {"typo": "core.noSuchEnd(", "nan": "core.endEpisode(NaN * 1, false, "}
    for name, call in judges.items():
        (tmp_path / f"{name}.html").write_text(EXAMPLE_PAGE.read_text().replace("core.endEpisode(", call))
    pages = [page, *(tmp_path / f"{name}.html" for name in judges)]
    summary = bench([*pages, "click-test"], agent(CLICK), episodes=2, out=tmp_path / "run")

    assert [summary.tasks[name].errors for name in judges] == [2, 2]
    assert (summary.tasks["broken"].errors, summary.tasks["click-test"].episodes) == (2, 2)
    assert "core.missing is not a function" in lines(tmp_path / "run")[0]["reason"]


def test_a_killed_run_leaves_no_temporary_folder(tmp_path):
    program = (
        "import os; from rci_agent.bench.workshop import scratch_folder\n"
        "with scratch_folder() as folder:\n"
        "    (folder / 'work').touch(); print(folder, flush=True); os.killpg(0, 9)"
    )
    killed = run(
        [sys.executable, "-c", program], env=os.environ | {"TMPDIR": tmp_path}, start_new_session=True
    )
    assert Path(killed.stdout.strip()).parent == tmp_path
    deadline = time.monotonic() + PATIENCE
    while any(tmp_path.iterdir()):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_served_page_reads_as_its_file_does(browser):
    served, file = (
        MiniWoBEnv(browser, page) for page in ("unicode-test", HTML_DIR / "miniwob/unicode-test.html")
    )
    view, info = served.reset(seed=1001)
    assert "确定" in view
    assert (view, info) == file.reset(seed=1001)
