"""The client against every fault that providers are known to have."""

import json
import os
import socket
import time
from contextlib import closing
from email.utils import formatdate

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mock_endpoint import Answer, MockEndpoint, completion, error

from rci_agent.errors import ContextOverflow, Fault, LastingFault, SetupError
from rci_agent.models import remote
from rci_agent.models.base import Request, Usage
from rci_agent.models.completions import read_completion, without_reasoning
from rci_agent.models.connect import connect
from rci_agent.models.refusals import read_refusal

CREDENTIALS = {
    "OPENAI_API_KEY": "sk-private-key",
    "OPENAI_ADMIN_KEY": "sk-private-admin",
    "OPENAI_ORG_ID": "org-private",
    "OPENAI_PROJECT_ID": "proj-private",
    "OPENAI_CUSTOM_HEADERS": "X-Gate: private-gate\nAuthorization: Bearer private-t\nAccept: private-a",
}


@pytest.fixture(autouse=True)
def clean_slate(monkeypatch):
    for name in [name for name in os.environ if name.startswith(("OPENAI_", "RCI_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setattr(remote, "FIRST_WAIT", 0.0001)


@pytest.fixture
def credentials(monkeypatch):
    for name, value in CREDENTIALS.items():
        monkeypatch.setenv(name, value)


def ask(url, text="Hello", *, notices=None, times=1, timeout=30, max_tokens=100):
    messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": text}]
    request = Request(
        messages, "step", max_tokens, 'root ::= "x"', ([] if notices is None else notices).append
    )
    with closing(connect("mock", url, timeout)) as model:
        return [model.complete(request) for _ in range(times)][-1]


def test_one_request_with_few_parameters_and_no_grammar():
    with MockEndpoint("click 1") as endpoint:
        reply = ask(endpoint.url, "half a pair \ud83d")
    (request,) = endpoint.requests
    assert request.path == "/v1/chat/completions"
    assert request.body.keys() == {"model", "messages", "max_tokens"}
    assert (reply.text, reply.cut_off, reply.waited) == ("click 1", False, 0)


def test_another_address_gets_no_openai_credential(credentials, monkeypatch):
    with MockEndpoint("ok") as endpoint:
        ask(endpoint.url)
        monkeypatch.setenv("RCI_API_KEY", "for-this-server\r\n")
        monkeypatch.setenv("OPENAI_BASE_URL", endpoint.url + "/elsewhere")
        ask(endpoint.url)
    assert "private" not in repr(endpoint.requests)
    assert [r.headers.get("authorization") for r in endpoint.requests] == [None, "Bearer for-this-server"]


@pytest.mark.parametrize("variable", ["OPENAI_BASE_URL", "RCI_API_KEY"])
def test_credentials_reach_their_own_server_and_stop_at_a_redirect(credentials, monkeypatch, variable):
    with MockEndpoint("ok") as far:
        moved = Answer(status=307, headers={"Location": f"{far.url}/chat/completions"})
        with MockEndpoint(moved) as near:
            monkeypatch.setenv(variable, near.url if variable == "OPENAI_BASE_URL" else "private-rci")
            assert ask(near.url + "/").text == "ok"
    assert "private" in near.requests[0].headers["authorization"]
    assert ("x-gate" in near.requests[0].headers) == (variable == "OPENAI_BASE_URL")
    assert "private" not in repr(far.requests)


@pytest.mark.parametrize("status", [200, 400, 401, 500])
def test_no_message_shows_a_credential(credentials, monkeypatch, status):
    notices = []
    echo = error(status, "\x1b[2J" + " ".join(CREDENTIALS.values()) + " private-pass private-query")
    with MockEndpoint(echo) as endpoint, pytest.raises(Fault) as fault:
        monkeypatch.setenv(
            "OPENAI_BASE_URL", endpoint.url.replace("//", "//me:private-pass@") + "?k=private-query"
        )
        ask(None, notices=notices)
    assert endpoint.requests[0].path == "/v1/chat/completions?k=private-query"
    assert "private" not in f"{fault.value} {notices}"
    assert str(fault.value).isprintable()


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (error(401, "Incorrect API key provided"), "set RCI_API_KEY"),
        (error(429, "No credit", type="insufficient_quota", code="credit_balance_exhausted"), "quota"),
        (error(200, "No credit", code="insufficient_quota"), "quota"),
        (error(402, "Pay"), "quota"),
        (error(404, "model 'mock' not found, try pulling it first"), "check --model"),
        (error(404, "model: mock", type="not_found_error"), "check --model"),
        (error(403, "Project p does not have access to model mock", code="model_not_found"), "check --model"),
        (error(403, "Your API key was reported as leaked"), "set RCI_API_KEY"),
        (error(403, "Country, region, or territory not supported"), r"territory not supported\): check that"),
        (Answer("<html>Blocked", 403), "country and network"),
        (error(429, "Rate limit exceeded: free-models-per-day"), "run again tomorrow"),
        (error(429, "Quota exceeded", details=[{"quotaId": "RequestsPerDayPerProject"}]), "tomorrow"),
        (error(429, "Later", headers={"Retry-After": "86400"}), "1440 minutes"),
    ],
)
def test_a_lasting_fault_is_not_retried(answer, words):
    with MockEndpoint(answer) as endpoint, pytest.raises(LastingFault, match=words):
        ask(endpoint.url)
    assert len(endpoint.requests) == 1


@pytest.mark.parametrize("answer", [Answer("<!doctype html><p>Welcome"), Answer("404 page not found", 404)])
def test_a_web_site_is_named_as_a_wrong_address(answer):
    with MockEndpoint(answer) as endpoint, pytest.raises(LastingFault, match="check --base-url"):
        ask(endpoint.url)


def test_an_unreachable_endpoint_is_not_waited_for():
    notices = []
    with socket.socket() as ours, pytest.raises(LastingFault, match="start the server"):
        ours.bind(("127.0.0.1", 0))
        ask(f"http://127.0.0.1:{ours.getsockname()[1]}/v1", notices=notices)
    assert not notices


@pytest.mark.parametrize(
    ("answer", "tries"),
    [
        (error(500, "Oops"), 4),
        (Answer("<html>Bad gateway", 502), 4),
        (error(200, "Upstream failed"), 4),
        (Answer('{"choices": [{"mess'), 4),
        (Answer({"choices": []}), 4),
        (Answer(hang_up=True), 4),
        (error(429, "Slow down", code="rate_limit_exceeded"), 10),
        (error(429, "Rate limit reached on requests per day (RPD). Please try again in 8.64s."), 10),
    ],
)
def test_a_passing_fault_is_retried_visibly_and_not_for_ever(answer, tries):
    notices = []
    with MockEndpoint(answer, "ok") as endpoint:
        assert ask(endpoint.url, notices=notices).text == "ok"
    assert len(notices) == 1
    with MockEndpoint(answer) as endpoint, pytest.raises(Fault) as fault:
        ask(endpoint.url)
    assert (type(fault.value), len(endpoint.requests)) == (Fault, tries)


def test_a_rate_limit_is_waited_out():
    notices = []
    with MockEndpoint(error(429, "Slow down", headers={"retry-after-ms": "300"}), "ok") as endpoint:
        assert ask(endpoint.url, notices=notices).waited >= 0.3
    assert notices[0].startswith("Waiting 0.3 s to retry: rate limit")
    in_an_hour = {"retry-after": formatdate(time.time() + 3600, usegmt=True)}
    assert 3000 < read_refusal(429, in_an_hour, "").retry_after <= 3600


@pytest.mark.parametrize("answer", [Answer(delay=600), Answer(trickle=True)])
def test_a_reply_that_never_ends_times_out(answer):
    with MockEndpoint(answer) as endpoint, pytest.raises(Fault, match="--model-timeout"):
        ask(endpoint.url, timeout=0.5)


def test_refused_parameters_are_dropped_or_renamed_once():
    def reasoning_model(request):
        if "max_tokens" in request.body:
            return error(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead.")
        if request.body["messages"][0]["role"] == "system":
            return error(400, "System role not supported")
        return "ok"

    notices = []
    with MockEndpoint(reasoning_model) as endpoint:
        ask(endpoint.url, notices=notices, times=2)
    assert (len(notices), len(endpoint.requests)) == (2, 4)
    messages = [{"role": "user", "content": "Be brief.\n\nHello"}]
    room = endpoint.requests[0].room
    assert endpoint.requests[-1].body == {
        "model": "mock",
        "messages": messages,
        "max_completion_tokens": room,
    }


@pytest.mark.parametrize(
    "answer",
    [
        error(400, "Too much", code="context_length_exceeded"),
        error(400, "Too much", type="exceed_context_size_error", code=400),
        error(400, "This model's maximum context length is 4096 tokens, and your request has 5000"),
        Answer({"error": "The number of tokens to keep is greater than the context length"}, 400),
        error(429, "Request too large for mock on tokens per min (TPM): Limit 30000, Requested 342389."),
        Answer("<html>Too large", 413),
    ],
)
def test_overflow_is_left_to_the_session(answer):
    with MockEndpoint(answer) as endpoint, pytest.raises(ContextOverflow):
        ask(endpoint.url)
    assert len(endpoint.requests) == 1


def test_the_forms_of_a_reply():
    usage = {"prompt_tokens": 9, "completion_tokens": 2, "prompt_tokens_details": {"cached_tokens": 5}}
    parts = [{"type": "thinking", "text": "back"}, {"type": "text", "text": "wait"}]
    reply = read_completion(completion(parts, usage=usage).body)
    assert (reply.text, reply.usage) == ("wait", Usage(9, 2, 5))
    reply = read_completion(completion(None, "length", reasoning_content="click 1").body)
    assert (reply.text, reply.usage, reply.cut_off) == ("", None, True)
    for blocked in (completion("click", "content_filter"), completion(None, refusal="No")):
        with pytest.raises(Fault, match=r"filter|refused"):
            read_completion(blocked.body)


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("<think>\nclick 1\n</think>\n\nclick 2", "click 2"),
        ("click 1\n</think>click 2", "click 2"),
        ("<think>click 1", ""),
        ("<think>a</think>run cat <<'E'\n<think>\nb\n</think>\nE", "run cat <<'E'\n<think>\nb\n</think>\nE"),
        ("run echo 'a </think> b'", "run echo 'a </think> b'"),
        ("So it's 1.</think>I'll go on.\nclick 1", "I'll go on.\nclick 1"),
        ('<think>a 5" disk</think>click "Go"', 'click "Go"'),
        ('<think>It says "</think>".\nclick 1</think>click 2', "click 2"),
        ("Next: go\n<think>click 1</think>\nDo: back", "Next: go\n\nDo: back"),
    ],
)
def test_reasoning_is_never_the_answer(text, answer):
    assert without_reasoning(text) == answer


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.sampled_from(["<think>", "</think>", '"', "\\", "\n", "a"])).map("".join))
def test_tags_inside_a_string_stay(text):
    instruction = f"type {json.dumps(text)}"
    assert (
        without_reasoning(instruction)
        == without_reasoning(f"<think>Hm.</think>\n{instruction}")
        == instruction
    )


@pytest.mark.parametrize(
    ("name", "url", "adapter", "words"),
    [
        ("gpt", None, None, "set OPENAI_API_KEY"),
        ("gpt", "localhost:11434", None, "--base-url must be"),
        ("gpt", "http://localhost:port", None, "--base-url must be"),
        ("gpt", None, "folder", "--adapter works only"),
        ("embedded", "http://localhost/v1", None, "--base-url needs --model"),
        ("missing.gguf", None, None, "cannot read the model"),
    ],
)
def test_wrong_set_up_is_refused_before_any_request(name, url, adapter, words):
    with pytest.raises(SetupError, match=words):
        connect(name, url, 5, adapter)
