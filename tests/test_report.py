"""`rci report`, read in Chromium as a person would read it."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from bench_tasks import PayMe, agent, task
from mock_endpoint import MockEndpoint

from rci_agent.agent.job import Job
from rci_agent.approval import Unattended
from rci_agent.bench.report import write_report
from rci_agent.bench.runner import bench
from rci_agent.bench.scores import Prices
from rci_agent.browser.chrome.launch import Browser
from rci_agent.errors import Fault, SetupError
from rci_agent.runtime.operator import Operator
from rci_agent.runtime.result import Result, save_result
from rci_agent.runtime.run import new_run

MARKUP = '"><u class=leak>x</u></pre></dd><script>document.title="ran"</script><!--'


@pytest.fixture(scope="module")
def driver():
    """Its own browser: the shared one may be left with a guard that allows no file."""
    with Browser() as browser:
        yield browser.driver


def shown(driver, selector="main"):
    return driver.find_element("css selector", selector).text


def click(driver, selector):
    driver.find_element("css selector", selector).click()


def test_scores_chart_and_a_failure_step_by_step(driver, tmp_path):
    thinking = ["1. Click anything.", "Problem: the goal names one.", "1. Click ONE."]
    model = agent(*thinking, "Do: click //*[.='ONE']", *thinking, "Do: click //*[.='TWO']", method="rci")
    bench("click-test-2", model, episodes=2, out=tmp_path / "run", view="raw", prices=Prices(1000, 1000))
    alone = write_report(tmp_path / "run").path.rename(tmp_path / "moved.html")
    driver.get(alone.as_uri())

    assert shown(driver, "#strict").endswith("50%\n95% interval 9.5% to 90.5%")
    assert "$0.8800" in shown(driver)
    assert "raw body HTML" in shown(driver, ".banner")
    assert "click-test-2\n50% 50% 100% 99% 2 8 880" in shown(driver, "#tasks tbody")
    track, bar = (driver.find_element("css selector", f"#tasks td {part}") for part in (".track", ".strict"))
    assert bar.rect["width"] == pytest.approx(track.rect["width"] / 2, abs=1)
    assert "Wrong result" in shown(driver, "#failures")

    click(driver, "#unsolved")
    assert "seed 0" not in shown(driver, "#episodes")
    click(driver, ".episode:not(.solved) > summary")
    story = shown(driver, ".episode[open]")
    told = [
        "Page",
        "<button",
        "Plan",
        thinking[0],
        "Critique",
        thinking[1],
        "Revision",
        "Step 1",
        "reward -1",
    ]
    assert [story.index(part) for part in told] == sorted(story.index(part) for part in told)
    [picture] = driver.find_elements("tag name", "img")
    assert (
        driver.execute_script("await arguments[0].decode(); return arguments[0].naturalWidth", picture) == 160
    )
    assert driver.execute_script("return performance.getEntriesByType('resource').length") == 0


def test_text_from_pages_models_and_users_stays_text(driver, tmp_path):
    replies = agent(f"{MARKUP}\ud83d\nDo: type {json.dumps(MARKUP)}", Fault(MARKUP))
    name = '"><u class=leak>'
    bench(task(name, goal=MARKUP), replies, out=tmp_path, label=MARKUP)
    driver.get(write_report(tmp_path).path.as_uri())
    click(driver, ".episode > summary")

    assert not driver.find_elements("css selector", ".leak, script")
    assert MARKUP in shown(driver, ".goal")
    assert MARKUP in shown(driver, "dd.think")
    assert f"$ {MARKUP}" in shown(driver, ".story")
    assert MARKUP in shown(driver, "#failures")
    assert f"Played by {MARKUP}. This is not the agent's score." in shown(driver)
    assert "incomplete: 1 episode in error" in shown(driver)


def test_two_runs_are_compared_on_the_same_seeds(driver, tmp_path):
    tasks = [task("even"), task("hard")]
    bench(tasks, agent("type 1"), episodes=6, out=tmp_path / "a", prices=Prices(1000, 0))
    bench(
        tasks, agent("type 1", "type -1", max_steps=3), episodes=9, out=tmp_path / "b", prices=Prices(2000, 0)
    )

    rci = Path(sys.executable).with_name("rci")
    printed = subprocess.check_output([rci, "report", tmp_path / "a", tmp_path / "b"], text=True)
    driver.get((tmp_path / "a" / "report.html").as_uri())

    assert "p = 0.0312" in printed
    compared = shown(driver, "#comparison")
    for part in ("12 seeds", "won 6 and lost 0", "p = 0.0312", "max_steps null 3", "$1.20 $2.40", "hard won"):
        assert part in compared
    assert "even" not in compared
    click(driver, ".seeds a")
    assert "Other run: wrong result" in shown(driver, ".episode[open]")


def test_runs_that_cannot_be_read_or_paired_are_refused(tmp_path):
    for seed in (0, 1):
        bench(task(), agent("type 1"), seed=seed, out=tmp_path / str(seed))
    with pytest.raises(SetupError, match="no scored seed in common"):
        write_report(tmp_path / "0", tmp_path / "1")
    with pytest.raises(SetupError, match="not the folder of a benchmark run"):
        write_report(tmp_path / "0" / "traces")
    for text, message in [('{"format": 99}', "newer"), ("{", "damaged"), ('{"format": 1}', "not written by")]:
        (tmp_path / "0" / "run.json").write_text(text)
        with pytest.raises(SetupError, match=message):
            write_report(tmp_path / "0")


def test_a_single_run_shows_its_steps_even_if_it_was_killed(driver, tmp_path):
    run = new_run("shell", Unattended(), out=tmp_path)
    with agent("type hello", "type 1").ready() as mind:
        result = mind.work_on(Operator(PayMe(""), run), Job("Say hello"))
    driver.get(write_report(tmp_path).path.as_uri())
    assert shown(driver, "header").endswith("Say hello\nunfinished")
    save_result(result, tmp_path)
    driver.get(write_report(tmp_path).path.as_uri())
    assert "verified" in shown(driver, "header")
    assert 'Step 1\ntype "hello"' in shown(driver)


def test_a_task_graph_is_drawn_and_unknown_events_are_shown(driver, tmp_path):
    nodes = [
        {"id": 2, "task": "terminal", "dep": [0, 1], "status": "skipped", "output": None},
        {"id": 0, "task": "calculator", "dep": [-1], "status": "claimed", "output": "42"},
        {"id": 1, "task": "search", "dep": [0], "status": "failed", "output": MARKUP},
    ]
    run = new_run("do", Unattended(), out=tmp_path)
    run.trace.labelled(node=0).write("tool", name="calculator", input="6 * 7", output="42")
    save_result(Result("failed", goal="Work it out", details={"nodes": nodes}), tmp_path)
    driver.get(write_report(tmp_path).path.as_uri())

    boxes = sorted(driver.find_elements("css selector", ".graph a"), key=lambda box: box.rect["x"])
    assert [box.text.split("\n")[0] for box in boxes] == ["0 · calculator", "1 · search", "2 · terminal"]
    assert len(driver.find_elements("css selector", ".graph path")) == 3
    assert "Tool\nname: calculator\ninput: 6 * 7" in shown(driver, "[id='node:0']")
    assert not driver.find_elements("css selector", ".leak, script")


def test_any_number_of_runs_share_one_table_and_are_named_by_what_differs(driver, tmp_path):
    players = {
        "a": agent("type 1"),
        "b": agent("type 1", "type -1", max_steps=3),
        "c": agent("type -1", prompts={"direct.md": "Go."}),
        "d": agent("type 1"),
    }
    for name, player in players.items():
        bench(task(), player, episodes=6 + (name == "d"), out=tmp_path / name)
    driver.get(write_report(*(tmp_path / name for name in players)).path.as_uri())

    assert shown(driver, "h1") == "4 runs that differ in max steps and own prompts"
    rows = [row.text.split("\n") for row in driver.find_elements("css selector", ".lineup tbody tr")]
    assert [row[0] for row in rows] == [
        "1. direct (baseline) in a",
        "2. max steps 3",
        "3. own direct.md",
        "4. direct (baseline) in d",
    ]
    assert rows[2][-1].startswith("0% 0% 0 6 0.0312 6 660")
    widths = [bar.rect["width"] for bar in driver.find_elements("css selector", ".lineup .strict")]
    assert widths == pytest.approx([widths[0], widths[0] / 2, 0, widths[0]], abs=1)
    assert "leaves out 1 scored episode" in shown(driver, "#runs")


def test_one_command_plays_the_papers_ablations_within_one_cap(rci, tmp_path):
    def answer(request):
        return "1. click //button" if "plan" in request.last.split("\n")[-1] else "click //button"

    with MockEndpoint(answer) as endpoint:
        command = ["bench", "click-test", "--ablations", "--model", "mock", "--base-url", endpoint.url]
        capped = rci(*command, "--out", "all", "--max-tokens", 1, "--json")
        assert (list(capped.json), len(endpoint.requests)) == (["1-whole"], 1)
        done = rci(*command, "--out", "all")

    assert done.returncode == 0, done.stderr
    page = (tmp_path / "all" / "report.html").read_text()
    assert (
        "5 runs that differ in critique rounds, task grounding, state grounding and agent grounding" in page
    )
    assert "no state grounding" in done.stdout
    title = "<h1>mock · paper · no task grounding</h1>"
    assert title in write_report(tmp_path / "all" / "3-no-task-grounding").path.read_text()
