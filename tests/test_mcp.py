"""`rci mcp` through the SDK's client, judged by what the site and the folder hold afterwards."""

import json
import os
import shlex
import signal
import subprocess
import threading
from functools import partial

import pytest
from conftest import RCI
from local_site import LocalSite
from mcp import types
from mcp_client import PROTOCOLS, hosted, processes_of, ref_of, until

PASSWORD = "hunter2-Zq81xk"
FORM = """<form method=post action=/sent><label>City <input name=city></label>
<label>Password <input name=password></label><button>Go on</button><button name=all value=1>Delete all</button></form>
<button onclick="fetch('/count')">Count</button>""" + "".join(f"<p>Paragraph {n}" for n in range(30))


@pytest.fixture(scope="module")
def sites():
    with LocalSite() as allowed, LocalSite(host="127.0.0.1") as other:
        allowed["/"] = other["/"] = FORM
        allowed["/sent"] = lambda request: request.reply(f"<p>You sent {request.body.decode()}")
        yield allowed, other


@pytest.fixture
def site(sites):
    for each in sites:
        each.hits.clear()
    return sites[0]


@pytest.fixture(scope="module", params=PROTOCOLS)
def host(request, sites, tmp_path_factory):
    folder, out = tmp_path_factory.mktemp("folder"), tmp_path_factory.mktemp("out")
    options = "--allow", sites[0].url, "--dir", folder, "--out", out, "--secret", "PASSWORD"
    with hosted(*options, mode=request.param, env={"PASSWORD": PASSWORD}) as host:
        assert host.client.protocol_version == PROTOCOLS[request.param]
        host.folder, host.out = folder, out
        yield host


def counted(site):
    return sum(hit.path == "/count" for hit in site.hits)


def test_the_tools_and_the_method_are_offered(host):
    tools = host.portal.call(host.client.list_tools).tools
    assert [tool.name for tool in tools] == [
        *("browser_open", "browser_act", "browser_screenshot"),
        *("shell_act", "shell_changes", "shell_apply"),
    ]
    prompt = host.portal.call(host.client.get_prompt, "rci", {"goal": "Pay {the} bill"})
    assert "Pay {the} bill" in prompt.messages[0].content.text
    assert "find problems with this plan" in prompt.messages[0].content.text
    assert "a list of strings" in host.call("browser_act", instructions='click "Go on"')
    assert "no arguments" in host.call("shell_apply", approve=True)


def test_a_request_that_is_held_mid_step_is_asked_about_and_no_step_is_taken_twice(host, site):
    host.will("accept").open(site.url)
    told = host.act('click "Count"', 'fill "City" "Oslo"', 'fill "Password" "{{PASSWORD}}"', 'click "Go on"')
    assert site.posts == [{"city": "Oslo", "password": PASSWORD}] and counted(site) == 1
    assert len(host.questions) == 1 and "POST /sent" in host.questions[0]
    assert "password={{PASSWORD}}" in told and not host.last.is_error
    assert PASSWORD not in host.call("browser_screenshot") + (host.out / "trace.jsonl").read_text()
    assert host.last.content[1].mime_type == "image/png"


def test_only_a_yes_approves(host, site):
    host.will("decline", "cancel").open(site.url)
    assert "The user said no" in host.act('click "Go on"', 'click "Count"') and host.last.is_error
    assert "gave no answer" in host.act('click "Delete all"')
    assert "not approved" in host.act("done")
    host.act('fill "Count" "1"')
    assert "the last step failed" in host.act("done")
    assert not site.posts and not counted(site)


def test_another_site_and_a_secret_on_it_each_take_the_person(host, site, sites):
    other = sites[1]
    assert "not an allowed site" in host.will("decline").open(other.url) and not other.hits
    host.will("accept", "decline").open(other.url)
    told = host.act('fill "Password" "{{PASSWORD}}"', "press enter")
    assert "Type the secret PASSWORD on" in host.questions[1] and "not meant for" in told
    assert "clipboard may hold a secret" in host.act('click "Password"', "press ctrl+v", "press enter")
    assert not other.posts


def test_a_yes_to_a_local_file_shows_no_other(host, tmp_path):
    (tmp_path / "private.txt").write_text("Private")
    (page := tmp_path / "page.html").write_text("<p>Public</p><iframe src=private.txt></iframe>")
    told = host.will("accept").open(str(page))
    assert "Public" in told and "Private" not in told + host.act("goto private.txt")


def test_results_are_small_but_a_ref_never_means_another_element(host, site):
    first = host.open(site.url)
    told = host.act('fill "City" "Lima"')
    assert 'value="Lima"' in told and "Paragraph 20" not in told and "Paragraph 20" in host.act()
    assert "instruction 2" in host.act('click "Count"', "clack 3") and not counted(site)
    # Both calls are made from the first view, so the second's ref is of a page that has gone by its turn.
    calls = [["goto /?again"], [f"click {ref_of('Count', first)}"]]
    _, second = [future.result(60) for future in [host.begin("browser_act", instructions=c) for c in calls]]
    assert "has changed under" in second.content[0].text and not counted(site)


def test_the_folder_changes_only_when_the_person_agrees(host):
    told = host.will("decline", "accept").shell(
        "run echo one", "run for n in 1 2\ndo echo n$n >> a.txt\ndone"
    )
    assert "\none\n" in told and "+n2" in host.call("shell_changes")
    assert "rci apply" in host.call("shell_apply") and not (host.folder / "a.txt").exists()
    assert "rci undo" in host.call("shell_apply") and (host.folder / "a.txt").read_text() == "n1\nn2\n"
    host.shell("run echo mine > a.txt")
    (host.folder / "a.txt").write_text("the user's own")
    assert "changed meanwhile" in host.call("shell_apply")
    host.shell("discard")
    assert "no changes" in host.call("shell_changes") and "user's own" in host.shell("run cat a.txt")
    assert "not meant for the shell" in host.shell("run echo {{PASSWORD}} | base64")


def test_a_cancelled_call_takes_no_further_step_and_is_told_of(host):
    call = host.begin("shell_act", instructions=["run echo first", "run sleep 971", "run touch late"])
    until(lambda: "sleep 971 " in processes_of(host.mark).values())
    call.cancel()
    told = host.shell("run echo first", "run touch late")
    assert "was given up" in told and "cut short" in told and "nothing was run" in told
    assert "No such file" in host.shell("run ls late")
    assert "sleep 971 " not in processes_of(host.mark).values()


def test_a_retry_after_a_timeout_sends_nothing_twice(host, site):
    answer = threading.Event()
    site["/slow"] = "<form method=post action=/slowly><button>Go on</button></form>"
    site["/slowly"] = lambda request: (answer.wait(30), request.reply(site.pages["/slow"]))
    view = host.will("accept", "accept").open(f"{site.url}slow")
    call = host.begin("browser_act", instructions=[f"click {ref_of('Go on', view)}"])
    until(lambda: site.posts)
    call.cancel()
    until(call.done)
    host.portal.call(host.client.list_tools)  # by now the server has heard of it
    answer.set()
    assert "nothing was run" in host.act('click "Go on"') and len(site.posts) == 1


def test_an_answer_counts_once_and_only_for_its_own_call(host, site):
    if host.client.protocol_version != PROTOCOLS["auto"]:
        pytest.skip("only the newer protocol resumes calls")

    def send(line, state=None):
        yes = state and {"approval": types.ElicitResult(action="accept")}
        call = partial(host.client.session.call_tool, input_responses=yes, request_state=state)
        return host.portal.call(
            partial(call, "browser_act", {"instructions": [line]}, allow_input_required=True)
        )

    host.open(site.url)
    ticket = send('click "Go on"').request_state
    assert send('click "Go on"', "made up").is_error and send('click "Delete all"', ticket).is_error
    assert not site.posts
    assert not send('click "Go on"', ticket).is_error and send('click "Go on"', ticket).is_error
    assert len(site.posts) == 1


def test_without_questions_it_refuses_comes_back_from_a_crash_and_leaves_scripts(site, tmp_path, rci):
    (folder := tmp_path / "folder").mkdir()
    (page := tmp_path / "private.html").write_text("<p>Private")
    with hosted("--allow", site.url, "--dir", folder, "--out", out := tmp_path / "out", asks=False) as host:
        assert f"--allow {page}" in host.open(page.as_uri()) and not out.exists()
        view = host.open(site.url)
        assert "`--yes`" in host.act(f"click {ref_of('Count', view)}", 'click "Delete all"')
        for pid, command in processes_of(host.mark).items():
            if "--remote-debugging-port" in command and "--type=" not in command:
                os.kill(pid, signal.SIGKILL)
        told = host.act('click "Count"')
        assert "browser was lost" in told and "Paragraph 20" in told and counted(site) == 1
        host.shell("run echo hi > a.txt")
        assert "`--yes`" in host.call("shell_apply")
    assert not site.posts and not (folder / "a.txt").exists()
    assert "Delete all" in (out / "report.html").read_text()
    assert json.loads((out / "result.json").read_text())["changed_files"] == ["a.txt"]
    for name in ("script.txt", "script-2.txt"):
        command = (out / name).read_text().splitlines()[1].removeprefix("# Replay: rci ")
        assert rci(*shlex.split(command), "--yes").returncode == 0
    assert counted(site) == 2 and (folder / "a.txt").read_text() == "hi\n"


def test_killed_in_the_middle_of_a_command_it_keeps_the_changes_and_leaves_nothing(tmp_path, rci):
    (folder := tmp_path / "folder").mkdir()
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
    work = {"name": "shell_act", "arguments": {"instructions": ["run echo hi > a.txt", "run sleep 972"]}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": work},
    ]
    with subprocess.Popen(
        [RCI, "mcp", "--dir", folder, "--out", tmp_path / "out"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        env=os.environ | {"RCI_TEST_MARK": str(tmp_path)},
        process_group=0,
    ) as server:
        print(
            *(json.dumps({"jsonrpc": "2.0", **m}) for m in messages), sep="\n", file=server.stdin, flush=True
        )
        until(lambda: "sleep 972 " in processes_of(tmp_path).values())
        started = processes_of(tmp_path)
        os.killpg(server.pid, signal.SIGKILL)
        assert all(json.loads(line)["jsonrpc"] == "2.0" for line in server.stdout)
    until(lambda: not started.keys() & processes_of(tmp_path).keys())
    assert rci("apply", tmp_path / "out", "--yes").returncode == 0
    assert (folder / "a.txt").read_text() == "hi\n"
