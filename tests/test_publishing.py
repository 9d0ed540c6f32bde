"""The table, chart and recording, made from a real run of the teachers."""

import csv
import json

import publish
import recording
import teach
from click.testing import CliRunner
from PIL import Image

from rci_agent.bench.suites import suites


def test_runs_become_a_table_a_chart_and_a_recording(tmp_path, monkeypatch):
    def run(command, *arguments):
        return CliRunner().invoke(command, list(map(str, arguments)))

    both, one = tmp_path / "both", tmp_path / "one"
    assert run(teach.main, "click-test", "enter-text", "--out", both).exit_code == 0
    assert run(teach.main, "click-test", "--seed", 1, "--out", one).exit_code == 0
    monkeypatch.setattr(publish, "suites", lambda: {**suites(), "rci54": ["click-test", "enter-text"]})
    assert run(publish.main, "--rci", both, "--rci", one, "--direct", both, "--out", tmp_path).exit_code == 0

    found = json.loads((tmp_path / "embedded.json").read_text())
    assert found.keys() == {"rci54 rci", "rci54 direct"}
    assert (found["rci54 rci"]["seeds"], found["rci54 rci"]["episodes"]) == ([0], 2)
    rows = {row["task"]: row for row in csv.DictReader((tmp_path / "embedded.csv").read_text().splitlines())}
    assert (rows["click-test"]["rci_strict"], rows["click-test"]["direct_episodes"]) == ("2", "1")
    assert (tmp_path / "embedded.svg").read_text().count("#1f6feb") == 2

    film = ["enter-text", 0, "--out", tmp_path / "episode.gif"]
    assert "--screenshots all" in run(recording.main, both, *film).output
    (both / "screens" / "enter-text").mkdir(parents=True)
    for step in range(3):
        Image.new("RGB", (160, 210), (step * 100, 0, 0)).save(
            both / "screens" / "enter-text" / f"0_{step}.png"
        )
    assert run(recording.main, both, *film).exit_code == 0
    with Image.open(tmp_path / "episode.gif") as gif:
        assert gif.n_frames == 8
