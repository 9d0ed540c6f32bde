"""The same episodes on a real local Ray cluster."""

import json
import os
import signal
import socket
import tempfile
from functools import partial

import pytest
from long_run import descendants, megabytes
from mock_endpoint import MockEndpoint

from rci_agent.agent import Agent
from rci_agent.bench.runner import bench
from rci_agent.errors import SetupError
from rci_agent.runtime.trace import read_trace

ray = pytest.importorskip("ray")


@pytest.fixture
def cluster(monkeypatch, tmp_path):
    from ray.cluster_utils import Cluster

    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("HOME", str(tmp_path))  # Ray writes the cluster's token there
    head = {"num_cpus": 1, "include_dashboard": False, "object_store_memory": 100 * 2**20}
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as short_enough_for_sockets:
        monkeypatch.setenv("RAY_TMPDIR", short_enough_for_sockets)
        cluster = Cluster(initialize_head=True, head_node_args=head)
        yield cluster
        cluster.shutdown()


def workers():
    return [actor["Pid"] for actor in ray._private.state.actors(actor_state_name="ALIVE").values()]


def timeless(records):
    return [
        {name: value for name, value in each.items() if name not in ("time", "seconds")} for each in records
    ]


def contents(out):
    files = {path.relative_to(out): timeless(read_trace(path)) for path in out.glob("traces/*/*")}
    episodes = timeless(map(json.loads, (out / "episodes.jsonl").read_text().splitlines()))
    return files, episodes, sorted(path.relative_to(out) for path in out.glob("screens/*/*"))


def test_a_cluster_gives_the_same_files_although_a_worker_is_killed(cluster, tmp_path, monkeypatch, capsys):
    started = []

    def answer(request):
        return "click //button" if "Click the button." in request.text else "fail no"

    def note_processes(request):
        started.extend(pid for worker in workers() for pid in descendants(worker))
        return answer(request)

    def kill_workers(request):
        note_processes(request)
        for worker in workers():
            os.kill(worker, signal.SIGKILL)
        return answer(request)

    # In files that the nodes cannot import.
    (tmp_path / "stages.py").write_text("def stage():\n    return 'mine'\n")
    (tmp_path / "method.py").write_text(
        "import stages\ndef mine(pursuit):\n    while True:\n        pursuit.follow(pursuit.ask(stages.stage()))\n"
    )
    own_parts = {"method": f"{tmp_path}/method.py:mine", "prompts": {"mine.md": "Your move."}}
    monkeypatch.setenv("RCI_API_KEY", "set-after-the-cluster-started")
    with MockEndpoint(note_processes, kill_workers, answer) as endpoint:
        run = partial(bench, ["click-test", "enter-text"], Agent("mock", endpoint.url, **own_parts))
        capped = run(episodes=2, out=tmp_path / "ray", ray=cluster.address, max_tokens=1)
        summary = run(episodes=2, out=tmp_path / "ray", ray=cluster.address, workers=3)
        run(episodes=2, out=tmp_path / "here")

    assert (capped.errors, capped.unscored.model_calls) == (0, 1)
    assert (summary.episodes, summary.errors, summary.success_rate) == (4, 0, 0.5)
    assert len(list(tmp_path.glob("ray/discarded/*/*"))) == 2
    assert contents(tmp_path / "ray") == contents(tmp_path / "here")
    assert {r.headers["authorization"] for r in endpoint.requests} == {"Bearer set-after-the-cluster-started"}
    assert all(request.last.endswith("Your move.") for request in endpoint.requests)
    assert "raylet" not in capsys.readouterr().out
    assert started
    assert not [pid for pid in started if megabytes(pid)], "a browser outlived its worker"


def test_an_address_with_no_cluster_is_refused_at_once(tmp_path):
    with socket.socket() as unused, MockEndpoint("done") as endpoint:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(SetupError, match="no Ray cluster answers"):
            bench("click-test", Agent("mock", endpoint.url), out=tmp_path, ray=address)
