"""The tasks through Gymnasium, on a real browser and a real sandbox."""

import os
import re
import tempfile
from pathlib import Path

import gymnasium
import pytest
from bench_tasks import task
from gymnasium.utils.env_checker import check_env
from long_run import descendants, megabytes

import rci_agent.gym
from rci_agent.bench.suites import tasks_of

MANUAL = (Path(__file__).parents[1] / "docs" / "research.md").read_text()
PAY = rci_agent.gym.register(task())


@pytest.fixture(autouse=True)
def nothing_is_left(monkeypatch):
    before = set(descendants(os.getpid()))
    with tempfile.TemporaryDirectory() as short_enough_for_sockets:
        monkeypatch.setattr(tempfile, "tempdir", short_enough_for_sockets)
        yield
        assert not list(Path(short_enough_for_sockets).glob("rci-*"))
    assert not [pid for pid in set(descendants(os.getpid())) - before if megabytes(pid)]


def test_every_task_is_registered_with_its_limit_and_making_one_starts_nothing():
    for each in tasks_of(["miniwob", "web", "apps", "shell"]):
        assert gymnasium.spec(f"rci/{each.name}-v0").max_episode_steps == each.max_steps
    gymnasium.make("rci/flight.AA-v0")


def test_the_manuals_example(capsys):
    exec(re.search(r"```python\n(.*?)```", MANUAL, re.S)[1], {})
    assert capsys.readouterr().out == "1.0 True (210, 160, 3)\n"


@pytest.mark.filterwarnings("error")
def test_a_page_passes_gymnasiums_own_checks_and_starts_clean():
    with gymnasium.make("rci/enter-text-v0") as env:
        check_env(env.unwrapped, skip_render_check=True)
        first = env.reset(seed=1000)
        assert "typed" in env.step('fill //input "typed"')[0]
        assert env.reset(seed=1000) == first
        assert env.step('click "Submit"')[1:3] == (-1, True)


@pytest.mark.filterwarnings("error")
def test_a_terminal_passes_them_too_and_keeps_no_files():
    with gymnasium.make(f"rci/{tasks_of(['shell'])[0].name}-v0", render_mode="rgb_array") as env:
        env.reset(seed=1000)
        blank = env.render()
        assert "left.over" in env.step("run touch left.{over,too}; ls")[0]
        assert env.render().shape == blank.shape and env.render().sum() > blank.sum()
        env.reset(seed=1000)
        assert "left.over" not in env.step("run ls")[0]
        _, reward, terminated, _, info = env.step("done")
        assert (reward, terminated, info["success"], info["status"]) == (0, True, False, "failed")
    with gymnasium.make(PAY) as env:
        check_env(env.unwrapped)


def test_malformed_actions_are_observed_and_count_towards_the_limit():
    with gymnasium.make(PAY) as env:
        view, _ = env.reset(seed=0)
        outcomes = [env.step(action) for action in ("dance", "", None, "press", "type hm")]
        assert [each[:4] for each in outcomes[:4]] == [(view, 0, False, False)] * 4
        assert [each[4]["ok"] for each in outcomes] == [False] * 4 + [True]
        assert "not an instruction" in outcomes[0][4]["report"]
        assert outcomes[4][:4] == ("$ hm", 0, False, True)
        env.reset()
        assert env.step("type 0.5")[1:4] == (0.5, True, False)
        with pytest.raises(gymnasium.error.ResetNeeded):
            env.step("type 1")


@pytest.mark.parametrize("mode", ["sync", "async"])
def test_vector_environments_step_and_reset_each_by_itself(mode):
    envs = gymnasium.make_vec(PAY, 2, vectorization_mode=mode)
    try:
        first, info = envs.reset(seed=7)
        assert list(info["goal"]) == ["Goal 7", "Goal 8"]
        views, rewards, terminated, _, _ = envs.step(("type 1", "type Tromsø 東京"))
        assert (views, list(rewards), list(terminated)) == (("$ 1", "$ Tromsø 東京"), [1, 0], [True, False])
        assert envs.step(("type 1", "type x"))[0] == ("$ ", "$ x")
        assert first == ("$ ", "$ ")
    finally:
        envs.close()
