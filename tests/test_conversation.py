"""A person at a real terminal: the plan, the agent's questions, allowed controls and the next goal."""

import os
import select
import subprocess
import time
from contextlib import contextmanager

from conftest import RCI
from mock_endpoint import MockEndpoint
from scripted import ScriptedModel

from rci_agent.api import Agent, Unattended, shell


@contextmanager
def at_a_terminal(*args):
    """Gives `say(prompt, answer)`, which waits for the prompt and returns all that was shown before it."""
    keyboard, tty = os.openpty()
    environment = os.environ | {"COLUMNS": "200", "NO_COLOR": "1"}
    process = subprocess.Popen([RCI, *map(str, args)], stdin=tty, stdout=tty, stderr=tty, env=environment)

    def say(prompt, answer):
        shown, deadline = b"", time.monotonic() + 120
        while prompt.encode() not in shown:
            assert time.monotonic() < deadline, shown
            if select.select([keyboard], [], [], 0.1)[0]:
                shown += os.read(keyboard, 65536)
            else:
                assert process.poll() is None, shown
        os.write(keyboard, f"{answer}\n".encode())
        return shown.decode()

    try:
        yield say
        assert process.wait(120) == 0
    finally:
        process.kill()
        os.close(keyboard)
        os.close(tty)


def test_a_second_goal_goes_on_in_the_same_shell_and_the_agent_can_ask(tmp_path):
    (folder := tmp_path / "folder").mkdir()
    first = ["1. Ask.", 'No problems.\nDo: ask "Which name?"', "Do: run N=ada; echo hi > $N\nDo: done"]
    second = ["1. Copy.", "No problems.\nDo: run cp $N copy\nDo: done"]
    with MockEndpoint(*first, *second) as endpoint:
        model = ["--model", "mock", "--base-url", endpoint.url]
        with at_a_terminal("shell", "Greet someone.", "--dir", folder, *model) as say:
            say("[e]dit", "y")
            assert "Which name?" in say("Your answer", "ada")
            say("[y]es", "y")
            say("Next goal", "Copy it.")
            assert [file.name for file in folder.iterdir()] == ["ada"]
            say("[e]dit", "y")
            say("[y]es", "y")
            say("Next goal", "")
    assert (folder / "copy").read_text() == "hi\n"
    assert all(part in endpoint.requests[3].text for part in ["Greet someone.", 'says: "ada"', "Copy it."])


def test_a_check_that_failed_also_judges_the_next_goal_and_the_bill_is_whole(tmp_path):
    class Retrying(Unattended):
        def next_goal(self, last):
            return "Try again." if last.goal == "Make right." else ""

    (folder := tmp_path / "folder").mkdir()
    model = ScriptedModel("fail no", "run touch wrong", *["done"] * 3)
    agent = Agent(model, method="direct")
    result = shell("Make right.", folder, agent=agent, approver=Retrying(yes=True), check="test -f right")
    assert (result.status, result.spent.model_calls, list(folder.iterdir())) == ("failed", 5, [])


def test_an_allowed_control_is_not_asked_about_again_but_another_is(site):
    post = "<button onclick=\"fetch('/{0}', {{method: 'POST'}}).then(() => o.append('{0} '))\">{0}</button>"
    site["/"] = post.format("Add") + post.format("Wipe") + "<p id=o>"
    steps = 'No problems.\nDo: click "Add"\nDo: click "Add"\nDo: click "Wipe"'
    with MockEndpoint("1. Click.", steps, "done") as endpoint:
        model = ["--model", "mock", "--base-url", endpoint.url]
        with at_a_terminal("browse", site.url, "Add two.", *model) as say:
            say("[e]dit", "y")
            assert 'Click "Add"' in say("[t]his control", "t")
            assert 'Click "Wipe"' in say("[t]his control", "y")
            say("Next goal", "")
    assert "Add Add Wipe" in endpoint.requests[-1].last
