"""What an episode costs with an instant model: through rci-agent, the bare miniwob package and BrowserGym.

    python benchmarks/overhead.py [--episodes 10] [--browsergym VENV]

All three play the same pages, seeds and actions, one after another, and must solve every episode.
rci-agent is timed from one episode's end to the next, with its prompts, trace and records. The others are
timed only inside `reset` and `step`, with their default settings. Seed 0 warms each up and is not counted.
"""

import argparse
import json
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
import time
import venv
from pathlib import Path
from statistics import fmean
from types import SimpleNamespace

BROWSERGYM = "browsergym-miniwob==0.14.3"
TARGET = 10
SUBMIT = ("//*[@id='subbtn']", None)


def quoted(goal):
    return re.findall(r'"(.*?)"', goal)


def tick_boxes(goal):
    names = re.fullmatch(r"Select (.*) and click Submit\.", goal)[1].split(", ")
    return [(f"//label[normalize-space()='{name}']/input", None) for name in names if name != "nothing"]


# A step is an XPath, and the text to fill in there or None for a click.
SOLUTIONS = {
    "click-test": lambda goal: [SUBMIT],
    "click-button": lambda goal: [(f"//button[.='{quoted(goal)[0]}']", None)],
    "click-dialog": lambda goal: [("//button[@title='Close']", None)],
    "click-tab": lambda goal: [(f"//a[@href='#tabs-{goal[-2]}']", None)],
    "click-checkboxes": lambda goal: [*tick_boxes(goal), SUBMIT],
    "enter-text": lambda goal: [("//*[@id='tt']", quoted(goal)[0]), SUBMIT],
    "login-user": lambda goal: [
        ("//*[@id='username']", quoted(goal)[0]),
        ("//*[@id='password']", quoted(goal)[1]),
        SUBMIT,
    ],
}


class InstantModel:
    """Knows the answer as soon as it hears the goal."""

    def __init__(self, task):
        self.task, self.steps = task, []

    def hear(self, event):
        if event["type"] == "start":
            self.steps = SOLUTIONS[self.task](event["goal"])

    def complete(self, request):
        from rci_agent.models.base import Reply, Usage

        text = {"plan": "1. Do what the goal says.", "critique": "No problems."}.get(request.stage)
        if text is None:
            xpath, typed = self.steps.pop(0)
            text = f"Do: click {xpath}" if typed is None else f"Do: fill {xpath} {json.dumps(typed)}"
        return Reply(text, Usage(0, 0))


def instant_model_for(task, seed, trace):
    model = InstantModel(task)
    return model, model.hear


def through_rci_agent(seeds):
    from rci_agent.bench.runner import Watcher, bench

    rows = []

    class Stopwatch(Watcher):
        last = time.perf_counter()

        def finished(self, episode):
            now = time.perf_counter()
            rows.append([*episode.key, episode.goal, episode.strict, now - self.last])
            self.last = now

    with tempfile.TemporaryDirectory() as out:
        options = {"model_for": instant_model_for, "label": "an instant script", "watcher": Stopwatch()}
        bench(list(SOLUTIONS), episodes=seeds, out=out, **options)
    return rows


def through_gymnasium(make, goal_of, action_for, seeds):
    """Finding the element for an action is the model's job, so it is not on the clock."""
    rows = []
    for task, solve in SOLUTIONS.items():
        with make(task) as env:
            for seed in range(seeds):
                (observation, _), seconds = timed(env.reset, seed=seed)
                goal = goal_of(observation)
                for xpath, typed in solve(goal):
                    (_, reward, *_), taken = timed(env.step, action_for(env.unwrapped, xpath, typed))
                    seconds += taken
                rows.append([task, seed, goal, reward == 1, seconds])
    return rows


def timed(function, *args, **kwargs):
    started = time.perf_counter()
    return function(*args, **kwargs), time.perf_counter() - started


def through_miniwob(seeds, chromium):
    import gymnasium
    from miniwob.reward import get_raw_reward

    def action_for(env, xpath, typed):
        ref = int(env.instance.driver.find_element("xpath", xpath).get_attribute("data-wob_ref"))
        if typed is None:
            return env.create_action("CLICK_ELEMENT", ref=ref)
        return env.create_action("FOCUS_ELEMENT_AND_TYPE_TEXT", ref=ref, text=typed)

    def make(task):
        return gymnasium.make(f"miniwob/{task}-v1", reward_processor=get_raw_reward)

    os.environ.update(MINIWOB_CHROME_BINARY=chromium, MINIWOB_CHROMEDRIVER=shutil.which("chromedriver"))
    return through_gymnasium(make, lambda observation: observation["utterance"], action_for, seeds)


def through_browsergym(seeds, chromium):
    """Runs in BrowserGym's own environment."""
    import gymnasium
    from browsergym.miniwob.base import AbstractMiniwobTask
    from playwright.sync_api import BrowserType

    # Its chat window takes no launch options, so the system's Chromium is named at the source.
    launch = BrowserType.launch
    BrowserType.launch = lambda self, **options: launch(self, executable_path=chromium, **options)

    # It would draw the page's seed at random from ours, and so play other episodes.
    start = AbstractMiniwobTask.__init__

    def start_with_seed(self, seed, **options):
        start(self, seed, **options)
        self.random = SimpleNamespace(randint=lambda *_: seed)

    AbstractMiniwobTask.__init__ = start_with_seed

    def action_for(env, xpath, typed):
        bid = env.page.locator(f"xpath={xpath}").first.get_attribute("bid")
        return f"click({bid!r})" if typed is None else f"fill({bid!r}, {typed!r})"

    def make(task):
        return gymnasium.make(f"browsergym/miniwob.{task}")

    return through_gymnasium(make, lambda observation: observation["goal"], action_for, seeds)


def in_browsergym_environment(folder, episodes):
    import miniwob

    python = folder / "bin" / "python"
    if not python.exists():
        venv.create(folder, with_pip=True)
    subprocess.run([python, "-m", "pip", "install", "-q", BROWSERGYM], check=True, stdout=sys.stderr)
    pages = {"MINIWOB_URL": (Path(miniwob.__file__).parent / "html" / "miniwob").as_uri() + "/"}
    command = [python, __file__, "--inside-browsergym", "--episodes", str(episodes)]
    return json.loads(subprocess.check_output(command, env=os.environ | pages))


def results(runs):
    goals = [sorted((task, seed, goal) for task, seed, goal, *_ in rows) for rows in runs.values()]
    if any(each != goals[0] for each in goals):
        sys.exit("The three did not play the same episodes, so their times cannot be compared.")
    for name, rows in runs.items():
        if unsolved := [row[:2] for row in rows if not row[3]]:
            sys.exit(f"{name} did not solve {unsolved}, so the times cannot be compared.")
    seconds = {
        task: {
            name: fmean(row[4] for row in rows if row[1] > 0 and task in (row[0], "all"))
            for name, rows in runs.items()
        }
        for task in [*SOLUTIONS, "all"]
    }
    return {"seconds": seconds, "times_faster": seconds["all"]["BrowserGym"] / seconds["all"]["rci-agent"]}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--episodes", type=int, default=10, help="timed episodes of each task")
    parser.add_argument("--browsergym", type=Path, help="its virtual environment, made if it is missing")
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--inside-browsergym", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    seeds, chromium = options.episodes + 1, shutil.which("chromium")
    if not (chromium and shutil.which("chromedriver")) or options.episodes < 1:
        parser.error("this needs chromium and chromedriver on PATH, and at least one episode")
    if options.inside_browsergym:
        return print(json.dumps(through_browsergym(seeds, chromium)))

    import platformdirs

    folder = options.browsergym or platformdirs.user_cache_path("rci-agent") / "browsergym"
    machine = f"{os.cpu_count()} cores, {platform.machine()}, load {os.getloadavg()[0]:.1f} at the start"
    runs = {
        "rci-agent": through_rci_agent(seeds),
        "miniwob": through_miniwob(seeds, chromium),
        "BrowserGym": in_browsergym_environment(folder, options.episodes),
    }
    measured = {**results(runs), "episodes_a_task": options.episodes, "machine": machine}
    if options.json:
        return print(json.dumps(measured, indent=2))
    print(f"| Seconds an episode | {' | '.join(runs)} |\n|---|---|---|---|")
    for task, row in measured["seconds"].items():
        print(f"| {task} | {' | '.join(f'{seconds:.3f}' for seconds in row.values())} |")
    return print(f"\n{measured['times_faster']:.1f} times as fast as BrowserGym (target {TARGET}); {machine}")


if __name__ == "__main__":
    main()
