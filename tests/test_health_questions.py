"""Questions to `rci health`: what the model is sent, and which of its answers are shown."""

import json
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer

import httpx2
import pytest
from click.testing import CliRunner
from health_exports import export, sleep, steps
from mock_endpoint import MockEndpoint
from scripted import ScriptedModel

from rci_agent.agent import Agent
from rci_agent.approval import Unattended
from rci_agent.cli.health import command
from rci_agent.health.answering import unfounded_numbers
from rci_agent.health.assistant import health
from rci_agent.health.queries import run_query
from rci_agent.models.connect import connect
from rci_agent.models.endpoint import Endpoint
from rci_agent.models.templates import Templates

QUERY, ANSWER = "Query: steps 2031-03-01 2031-03-09", "You walked 8,123 steps a day."


@pytest.fixture
def path(tmp_path):
    walks = (steps(8000, "2 10:07", "2 11:00"), steps(8246, "3 10:07", "3 11:00"))
    return export(tmp_path / "export.xml", *walks, sleep("Asleep", "2 23:00", "3 06:30"))


class Person(Unattended):
    def __init__(self, *answers):
        self.__dict__.update(answers=list(answers), seen=[])

    def allow(self, question):
        self.seen.append(question)
        return self.answers.pop(0)


def local(*replies):
    model = ScriptedModel(*replies)
    model.destination = ""
    return model


def test_the_model_gets_totals_through_queries_and_no_record_or_name(path):
    model = local(QUERY, ANSWER)
    result = health(path, "How active am I?", agent=Agent(model)).result
    assert (result.status, result.answer) == ("claimed", ANSWER)
    assert "total 16,246" in model.everything_sent
    assert not [word for word in ("Ann", "10:07", "1990", "7.5") if word in model.everything_sent]


@pytest.mark.parametrize("bad", ["You walked 9,400 steps.", "Nine thousand steps.", "You have sleep apnea."])
def test_an_invented_number_or_a_diagnosis_goes_back_and_is_never_shown(path, bad):
    assert health(path, "Well?", agent=Agent(local(QUERY, bad, ANSWER))).result.answer == ANSWER
    result = health(path, "Well?", agent=Agent(local("Query: 9,400", bad, bad, bad))).result
    assert (result.status, result.answer) == ("failed", "")


@pytest.mark.parametrize(
    ("answer", "unfounded"),
    [
        ("About 8,100 or 8.1k steps and 7.5 h from 2031-03-01 to March 9th, 2031, in the last 7 days.", []),
        ("1. Walk 8123 steps.\nDay 2: rest, as on 3 March.", []),
        ("It was 8,124 steps, 10 days, 7.6 h and 2031 kcal.", ["8,124", "10", "7.6 h", "2031 kcal"]),
        ("On March 3 you slept 14 hours. In May 12,000 steps.", ["14 hours", "12,000"]),
    ],
)
def test_a_number_may_be_rounded_but_not_changed(answer, unfounded):
    assert unfounded_numbers(answer, "8,123 on 2031-03-09; 14 days; 7.48 h") == unfounded


@pytest.mark.parametrize(
    ("query", "result"),
    [
        ("steps 2031-03-01 2031-03-09", "the goal of 8,100 was met on 1 days and missed on 1"),
        ("sleep_hours 2031-03-03 2031-03-03 by day", "Mon 2031-03-03: 7.5 h (7 h 30 min)"),
        ("steps 2031-03-01 2031-03-09 by week", "week from 2031-03-03: mean 8,246 over 1 recorded days"),
        ("steps 2031-03-01 2031-03-09 by weekday", "Sundays: mean 8,000"),
        ("steps 2031-03-03 2031-03-03 versus 2031-03-02 2031-03-02", "246 (3.1%) higher"),
        ("steps 2031-03-02 2031-03-02 target +5%", "8,400 a day"),
        ("steps 2031-03-02 2031-03-02 target +50%", "error"),
        ("water_ml 2031-03-01 2031-03-09", "nothing was recorded"),
        ("steps monday friday", "error"),
        ("SELECT * FROM records", "error"),
    ],
)
def test_queries(path, query, result):
    assert result in run_query(health(path, goals=["steps=8100"]), query)


def test_a_model_that_is_tuned_to_operate_pages_is_not_believed(path):
    model = local("1. Count each day and click the number")
    model.templates = Templates({"step.md": "Next?"})
    result = health(path, "My steps?", agent=Agent(model)).result
    assert result.status == "failed" and "total 16,246" in str(result.details["queries"])


def test_each_message_for_another_machine_is_seen_before_it_is_sent(path):
    model, person = ScriptedModel(QUERY, "It was 1 million.", ANSWER), Person(True, True, False)
    result = health(path, "My steps?", agent=Agent(model), approver=person).result
    assert (result.status, len(model.requests)) == ("declined", 2)
    for number, request in enumerate(model.requests, 1):
        seen = "".join(question.detail for question in person.seen[:number])
        assert all(message["content"] in seen for message in request.messages)


def test_yes_and_a_model_in_the_environment_agree_to_nothing(path, monkeypatch):
    monkeypatch.setenv("RCI_MODEL", "big:120b-cloud")

    def run(*more):
        return CliRunner().invoke(
            command, [str(path), *more, "--base-url", endpoint.url, "--yes", "--json"], standalone_mode=False
        )

    with MockEndpoint(ANSWER) as endpoint:
        assert run().return_value == 0
        refused = run("My steps?")
        assert (refused.return_value, json.loads(refused.stdout)["status"]) == (1, "declined")
        assert "16,246" in refused.stderr and not endpoint.requests
        assert json.loads(run("My steps?", "--model", "small").stdout)["answer"] == ANSWER


def test_a_model_knows_whether_its_prompts_stay_on_this_machine():
    class Ollama(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(
                b'{"models": [{"name": "mine:latest"}, {"name": "alias:latest", "remote_host": "x"}]}'
            )

    def stays(name, url):
        with closing(connect(name, url, 30)) as model:
            return model.destination == ""

    with HTTPServer(("127.0.0.1", 0), Ollama) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/v1"
        assert [stays(name, url) for name in ("mine", "alias", "other:cloud")] == [True, False, False]
        server.shutdown()
    # Neither of these makes a request.
    assert not stays("mine", "http://localhost.example.invalid/v1")
    with pytest.raises(httpx2.TooManyRedirects, match="off this machine"):
        Endpoint(url)._guard(httpx2.Request("POST", "http://example.invalid/v1"))
