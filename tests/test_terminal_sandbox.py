"""What the sandbox keeps out, its limits, and its end. Root runs this file as an ordinary user too."""

import os
import re
import signal
import socket
import subprocess
import tarfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import RCI
from test_terminal_kit import eventually, processes_with, put_on_path, run

from rci_agent.errors import SetupError
from rci_agent.terminal.probe import probe_sandbox
from rci_agent.terminal.sandbox.limits import Limits

pytest_plugins = ["test_terminal_kit"]


def test_nothing_of_the_callers_is_in_sight(any_desk, monkeypatch):
    home = any_desk.base / "home"
    home.mkdir()
    (home / ".bashrc").write_text("echo CANARY")
    (any_desk.folder / "link").symlink_to(home / ".bashrc")
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("CALLERS", "CANARY")
    terminal = any_desk.open()
    assert type(terminal.layer).__name__.lower() == any_desk.kind
    view, _ = run(terminal, f"env; cat /proc/*/environ link {home}/.bashrc")
    assert "CANARY" not in view
    assert run(terminal, f"test ! -e /etc/shadow -a ! -e {home} -a ! -e /sys")[1]["ok"]


def test_only_the_folder_and_scratch_space_are_writable_and_no_capability_is_left(any_desk):
    terminal = any_desk.open()
    view, _ = run(terminal, "awk '$6 ~ /^rw/ {print $5}' /proc/self/mountinfo")
    writable = set(view.split("\n")[:-2])
    allowed = {str(any_desk.folder), "/tmp", "/var/tmp", "/sandbox/home", "/dev/shm", "/dev/pts"}
    allowed.add("/dev/console")  # its own terminal
    # An ordinary user does not own the devices, and so cannot alter them.
    devices = {path for path in writable if path.startswith("/dev/") and os.geteuid()}
    assert writable - (devices - allowed) == allowed
    view, _ = run(terminal, "grep -E 'Cap|NoNewPrivs' /proc/self/status")
    assert re.findall(r"Cap\w+:\s+(\w+)", view) == ["0" * 16] * 5
    assert re.search(r"NoNewPrivs:\s+1", view)


@pytest.mark.parametrize("network", [False, True])
def test_the_network_is_reached_only_when_asked_for(desk, network):
    with socket.create_server(("127.0.0.1", 0)) as server:
        _, info = run(desk.open(network=network), f"echo hi > /dev/tcp/127.0.0.1/{server.getsockname()[1]}")
    assert info["ok"] == network


def test_the_owners_private_files_are_usable(any_desk):
    any_desk.write({"private/key": "mine"})
    (any_desk.folder / "private/key").chmod(0o600)
    (any_desk.folder / "private").chmod(0o700)
    assert "minemore\n" in run(any_desk.open(), "echo more >> private/key; cat private/key")[0]


def test_anyones_archive_unpacks_and_a_new_one_names_the_user(any_desk):
    member = tarfile.TarInfo("theirs")
    member.uid = member.gid = 4242
    with tarfile.open(any_desk.folder / "a.tar", "w") as archive:
        archive.addfile(member)
    name = subprocess.run(["id", "-un"], capture_output=True, text=True).stdout.strip()
    name = "agent" if name.isdigit() else name
    line = "tar xf a.tar && install -o $USER -g $(id -gn) theirs mine && tar c mine | tar tv && id -u root"
    view, info = run(any_desk.open(), line)
    assert info["ok"], view
    assert f" {name}/" in view


def test_too_many_processes_end_in_a_message_and_a_new_shell(desk):
    terminal = desk.open(limits=Limits(processes=20))
    _, info = run(terminal, "for i in {1..60}; do sleep 77 & done; wait")
    assert "limit of 20 processes" in info["report"]
    assert not info["ok"]
    assert run(terminal, "true")[1]["ok"]


def test_memory_is_limited_for_one_process_and_for_all(desk):
    terminal = desk.open(limits=Limits(memory_mb=64))
    assert "MemoryError" in run(terminal, "python3 -c 'bytearray(10**8)'")[0]
    hog = "python3 -c 'import time; x = b\"x\" * 30_000_000; time.sleep(77)'"
    assert "memory limit of 64 MB" in run(terminal, f"{hog} | {hog} | {hog}")[1]["report"]


def test_a_full_layer_ends_the_run_and_is_not_kept(any_desk):
    fill = "for i in {1..8}; do head -c 3M /dev/zero > $i; sleep 0.1; done"
    result = any_desk.shell(fill, limits=Limits(disk_mb=8))
    assert result.status == "failed"
    assert "disk limit of 8 MB" in result.reason
    assert not list(any_desk.folder.iterdir())
    assert {path.name for path in any_desk.out.iterdir()} == {"trace.jsonl", "result.json"}


def test_one_file_cannot_pass_the_disk_limit(desk):
    assert "disk limit" in run(desk.open(limits=Limits(disk_mb=8)), "truncate -s 1G big")[1]["report"]


def test_grandchildren_and_new_sessions_end_with_the_run(any_desk):
    mark = f"900.{os.getpid()}"
    terminal = any_desk.open()
    assert run(terminal, f"sh -c 'sleep {mark} & setsid sleep {mark} &'")[1]["ok"]
    eventually(lambda: len(processes_with(mark)) == 2)
    terminal.close()
    assert not processes_with(mark)


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_nothing_outlives_a_killed_run(desk, ending):
    mark = f"901.{os.getpid()}"
    script = desk.script(f"touch made; setsid nohup sleep {mark} > /dev/null & sleep {mark}")
    with subprocess.Popen([RCI, "shell", "--dir", desk.folder, "--script", script, "--yes"]) as process:
        try:
            eventually(lambda: len(processes_with(mark)) == 2)
        finally:
            process.send_signal(ending)
    eventually(lambda: not processes_with(mark))
    assert not list(desk.folder.iterdir())


def test_a_sandbox_outlives_the_thread_that_opened_it(desk):
    with ThreadPoolExecutor(1) as pool:
        terminal = pool.submit(desk.open).result()
        pool.submit(run, terminal, "kept=yes").result()
    assert "yes\n" in run(terminal, "sleep 0.1; echo $kept")[0]


def test_without_a_working_sandbox_nothing_runs(desk, monkeypatch):
    assert probe_sandbox().startswith("bubblewrap")
    put_on_path(monkeypatch, desk.base, "#!/bin/sh\necho 'bwrap: uid map: Permission denied' >&2; exit 1")
    with pytest.raises(SetupError, match=r"uid map: Permission denied.*user namespaces"):
        desk.shell("touch made")
    with monkeypatch.context() as patched, pytest.raises(SetupError, match="apt install bubblewrap"):
        patched.setenv("PATH", str(desk.base))
        desk.shell("touch made")
    assert not list(desk.folder.iterdir())


def test_a_copy_is_used_where_the_kernel_refuses_an_overlay(desk, monkeypatch):
    monkeypatch.setattr("rci_agent.terminal.changes.union_layer.DEVICE", "/dev/null")  # mounting it fails
    refusing = '#!/bin/sh\ncase " $* " in *" --overlay "*) exit 1;; esac\nexec {real} "$@"'
    put_on_path(monkeypatch, desk.base, refusing)
    assert "copy" in probe_sandbox()
    assert desk.shell("touch made").details["changed_files"] == ["made"]
