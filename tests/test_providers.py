"""The client against loopback servers that answer as today's providers do."""

import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mock_endpoint import Answer, MockEndpoint, completion, error, text_of

from rci_agent.errors import ContextOverflow, Fault, LastingFault
from rci_agent.models import remote
from rci_agent.models.base import Request, Usage
from rci_agent.models.completions import read_completion
from rci_agent.models.connect import connect
from rci_agent.models.decoding import Decoding
from rci_agent.models.pictures import UNSEEN

SYSTEM = {"role": "system", "content": "You operate a browser. " * 60}
OK = {"role": "assistant", "content": "ok"}
PNG = b"\x89PNG first"
RESPONSES_ONLY = error(404, "This model is only supported in v1/responses and not in v1/chat/completions.")


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(remote, "FIRST_WAIT", 0.0001)


class Client:
    def __init__(self, model, endpoint):
        self.model, self.requests, self.notices = model, endpoint.requests, []

    def ask(self, *messages):
        messages = [SYSTEM, *(messages or [user("Hello")])]
        return self.model.complete(Request(messages, "step", 1024, None, self.notices.append))


@contextmanager
def served(*answers, name="mock", path="", **decoding):
    with (
        MockEndpoint(*answers) as endpoint,
        closing(connect(name, endpoint.url + path, 30, None, Decoding(**decoding))) as model,
    ):
        yield Client(model, endpoint)


def user(text, picture=None):
    return {"role": "user", "content": text} | ({"picture": picture} if picture else {})


def counted(prompt, written=5, text="ok", finish="stop", **usage):
    return completion(text, finish, {"prompt_tokens": prompt, "completion_tokens": written, **usage})


def response(text, status="completed", **fields):
    thought = {"type": "reasoning", "content": [{"type": "reasoning_text", "text": "click 9"}]}
    aside = {"type": "message", "phase": "commentary", "content": [{"type": "output_text", "text": "Hm."}]}
    answer = {"type": "message", "content": [{"type": "output_text", "text": text}]}
    usage = {"input_tokens": 400, "output_tokens": 70, "input_tokens_details": {"cached_tokens": 256}}
    return Answer({"status": status, "output": [thought, aside, answer], "usage": usage, **fields})


def page(number, lines=150):
    words = random.Random(number).choices(["Order", "Save", "Invoice", "Cancel", "Oslo", "paid"], k=lines)
    return user("\n".join(f'[{number}{n}] button "{word} {n}"' for n, word in enumerate(words)))


def thinker(needs):
    def answer(request):
        if request.room and request.room < needs:
            return counted(400, request.room, None, "length")
        return counted(400, needs)

    return answer


def test_a_thinking_model_has_room_at_once_and_gets_more_if_it_needs_it():
    with served(thinker(12_000)) as client:
        assert client.ask().text == "ok"
    with served(thinker(25_000)) as client:
        assert [client.ask().cut_off for _ in range(3)] == [True, False, False]


def test_a_400_for_the_output_limit_is_a_cut_off_reply():
    said = "Could not finish the message because max_tokens or model output limit was reached."
    with served(error(400, said), "ok") as client:
        assert client.ask().cut_off and client.ask().text == "ok"
    assert client.requests[1].body["max_tokens"] > client.requests[0].body["max_tokens"]


@pytest.mark.parametrize(
    ("status", "said", "then"),
    [
        (400, "max_tokens is too large: {room}. This model supports at most 4096 completion tokens", 4096),
        (400, "max_tokens: {room} > 4096, which is the maximum allowed for mock-20240307", 4096),
        (400, "Invalid max_tokens value, the valid range of max_tokens is [1, 4096]", 4096),
        (400, "max_tokens is too large", 4096),
        (400, "{room} exceeds the model's maximum output tokens (4096)", 4096),
        (
            402,
            "Add credits, or fewer max_tokens. You requested {room} tokens, but can only afford 3000",
            3000,
        ),
        (400, "'max_tokens' is too large: {room}. This model's maximum context length is 4096 tokens", None),
        (400, "The maximum context length is 4096 tokens. However, you requested {total} tokens", None),
        (413, "Request too large for mock on tokens per minute (TPM): Limit 6000, Requested {total}", None),
        (429, "Request too large for mock on tokens per min (TPM): Limit 6000, Requested {total}", None),
    ],
)
def test_the_room_gives_way_once_to_a_server_s_limit(status, said, then):
    def server(request):
        room = request.room or 0
        return error(status, said.format(room=room, total=room + 400)) if room > 4096 else "ok"

    with served(server) as client:
        assert client.ask().text == "ok"
        tries = len(client.requests)
        client.ask()
    assert tries <= 3
    assert [request.room for request in client.requests[tries - 1 :]] == [then, then]
    assert client.notices == []


def test_a_prompt_above_the_minute_s_limit_is_not_sent_again_and_again():
    def server(request):
        total = 6500 + (request.room or 0)
        return error(429, f"Request too large on tokens per min (TPM): Limit 6000, Requested {total}.")

    with served(server) as client, pytest.raises(ContextOverflow, match="above your rate limit"):
        client.ask()
    assert len(client.requests) == 1


def test_unused_room_does_not_keep_a_token_rate_limit_shut():
    limited = error(429, "Requests have exceeded token rate limit of your current pricing tier.")
    with served(lambda request: limited if request.room > 10_000 else "ok") as client:
        assert client.ask().text == "ok"
    assert len(client.requests) == 2


def test_a_reply_that_fills_the_window_asks_for_a_shorter_prompt():
    with served(counted(3000, 1096, "Next:", "length")) as client, pytest.raises(ContextOverflow):
        client.ask()
    with served(counted(3000, 4096, "Next:", "length")) as client:  # the server's own cap on replies
        assert client.ask().cut_off


def test_the_user_s_own_limit_stands():
    with served("ok", extra_body={"max_completion_tokens": 500}) as client:
        client.ask()
    assert client.requests[0].body.keys() == {"model", "messages", "max_completion_tokens"}
    assert client.requests[0].room == 500


@pytest.mark.parametrize(
    ("setting", "answer", "named"),
    [
        (
            {"temperature": 0},
            error(400, "Only the default is supported", param="temperature"),
            "--temperature",
        ),
        ({"reasoning_effort": "low"}, error(400, '"mock" does not support thinking'), "--reasoning-effort"),
        ({"extra_body": {"seed": 1}}, Answer({"message": {"detail": [{"loc": ["seed"]}]}}, 422), "`seed` in"),
        ({"extra_body": {"top_k": 2}}, error(400, "Unknown parameter: 'top_k'."), "`top_k` in --extra-body"),
        ({"extra_body": {"max_tokens": 9}}, error(400, "max_tokens is not supported"), "`max_tokens` in"),
    ],
)
def test_a_refused_setting_stops_the_run_and_is_named(setting, answer, named):
    with served(answer, "ok", **setting) as client, pytest.raises(LastingFault, match=f"refused {named}"):
        client.ask()


def test_no_message_shows_a_key_from_the_extra_fields():
    echo = error(400, "Bad input: {'api_key': 'hunter', 'route': ['sk-0123456789'], 'tier': 'flex'}")
    extra = {"api_key": "hunter", "route": ["sk-0123456789"], "tier": "flex"}
    with served(echo, extra_body=extra) as client, pytest.raises(Fault) as fault:
        client.ask()
    assert "'api_key': '[hidden]', 'route': ['[hidden]'], 'tier': 'flex'" in str(fault.value)


@pytest.mark.parametrize(
    "refusal",
    [
        RESPONSES_ONLY,
        error(404, "This is not a chat model and thus not supported in the v1/chat/completions endpoint."),
        error(400, "The chatCompletion operation does not work with the specified model, mock."),
        error(400, "model mock is not accessible here", code="unsupported_api_for_model"),
    ],
)
def test_a_responses_only_model_is_found_out_from_the_answer(refusal):
    chosen = {"temperature": 1, "reasoning_effort": "low", "extra_body": {"reasoning": {"summary": "auto"}}}
    with served(refusal, response("click 1"), **chosen) as client:
        client.ask()
        reply = client.ask(user("Hello"), OK, user("Look", PNG))
    assert (reply.text, reply.usage, reply.cut_off) == ("click 1", Usage(400, 70, 256), False)
    assert [request.path for request in client.requests] == ["/v1/chat/completions", *["/v1/responses"] * 2]
    last = client.requests[-1]
    assert (last.pictures, last.last) == ([PNG], "Look")
    assert [message["role"] for message in last.body.pop("input")] == ["system", "user", "assistant", "user"]
    assert last.body == {
        "model": "mock",
        "store": False,
        "temperature": 1,
        "reasoning": {"summary": "auto", "effort": "low"},
        "max_output_tokens": 16_384,
    }
    assert len(client.notices) == 1


def test_the_endings_of_a_response():
    cut = response("cli", "incomplete", incomplete_details={"reason": "max_output_tokens"})
    failed = response("", "failed", error={"code": "server_error", "message": "Oops"})
    filtered = response("", "incomplete", incomplete_details={"reason": "content_filter"})
    declined = response("", output=[{"type": "message", "content": [{"type": "refusal", "refusal": "No"}]}])
    with served(failed, cut, filtered, declined, path="/responses") as client:
        assert client.ask().cut_off
        for words in ("content filter", "refused: No"):
            with pytest.raises(Fault, match=words):
                client.ask()
    assert {request.path for request in client.requests} == {"/v1/responses"}
    with served(RESPONSES_ONLY) as client, pytest.raises(LastingFault, match="check --model"):
        client.ask()


def test_threads_that_meet_the_same_refusals_all_get_through():
    def server(request):
        if "messages" in request.body:
            return RESPONSES_ONLY
        return error(400, "Image inputs are not supported") if request.pictures else response("ok")

    with served(server) as client, ThreadPoolExecutor(6) as pool:
        assert {r.text for r in pool.map(client.ask, [user("Look", PNG)] * 6)} == {"ok"}
    assert len(client.notices) == 2


ANTHROPIC = {"cache_read_input_tokens": 900, "cache_creation_input_tokens": 80}


@pytest.mark.parametrize(
    ("prompt", "more", "billed"),
    [
        (1000, {"total_tokens": 1705}, Usage(1000, 705)),
        (1000, {"completion_tokens": None, "total_tokens": 1700}, Usage(1000, 700)),
        (1000, {"total_tokens": 1005, "completion_tokens_details": {"reasoning_tokens": 3}}, Usage(1000, 5)),
        (1000, {"completion_tokens_details": {"reasoning_tokens": 700}}, Usage(1000, 705)),
        (1000, {"prompt_cache_hit_tokens": 900}, Usage(1000, 5, 900)),
        (1000, {"prompt_tokens_details": {"cache_write_tokens": 990}}, Usage(1000, 5, 0, 990)),
        (
            1000,
            {"prompt_tokens_details": {"cached_tokens": 9, "cache_write_tokens": 999}},
            Usage(1000, 5, 9, 991),
        ),
        (1000, {"prompt_tokens_details": {"cache_creation_input_tokens": 80}}, Usage(1000, 5, 0, 80)),
        (1000, ANTHROPIC, Usage(1000, 5, 900, 80)),
        (20, ANTHROPIC, Usage(1000, 5, 900, 80)),
        (920, ANTHROPIC | {"prompt_tokens_details": {"cached_tokens": 900}}, Usage(1000, 5, 900, 80)),
        (1000, ANTHROPIC | {"total_tokens": 1985}, Usage(1980, 5, 900, 80)),
        (0, {}, None),
    ],
)
def test_every_billed_token_is_counted_once(prompt, more, billed):
    assert read_completion(counted(prompt, **more).body).usage == billed


NAMES = "choices message content output status type usage prompt_tokens total_tokens cached_tokens refusal"
LEAVES = st.none() | st.integers(-5, 50) | st.sampled_from(["completed", "message", "output_text", ""])
JSON = st.recursive(
    LEAVES,
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(NAMES.split()), inner),
    max_leaves=8,
)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(JSON, JSON)
def test_no_answer_crashes_the_reader(content, usage):
    for body in (
        {"choices": [{"message": {"content": content}}]},
        {"status": "completed", "output": [content, {"type": "message", "content": content}]},
    ):
        try:
            billed = read_completion(body | {"usage": usage}).usage or Usage(0, 0)
        except Fault:
            continue
        assert 0 <= billed.cached_tokens + billed.cache_write_tokens <= billed.prompt_tokens


def marked(request):
    return [index for index, message in enumerate(request.messages) if "cache_control" in str(message)]


def test_only_a_model_that_needs_cache_marks_gets_them():
    chat = (user("One"), OK, user("Two"), OK, user("Three"))
    with served("ok", name="anthropic/claude-sonnet") as client:
        client.ask(*chat)
    assert (marked(client.requests[0]), client.requests[0].last) == ([0, 4, 5], "Three")
    for behind, marks in (("claude-sonnet", [0, 4, 5]), ("qwen", [])):
        with served(Answer(completion("ok").body | {"model": behind}), name="alias") as client:
            client.ask(*chat), client.ask(*chat)
        assert list(map(marked, client.requests)) == [[], marks]
    strict = error(400, "Unknown parameter: 'messages[0].content[0].cache_control'.")
    with served(lambda request: strict if marked(request) else "ok", name="claude") as client:
        client.ask(), client.ask()
    assert (len(client.requests), len(client.notices)) == (3, 1)


def test_a_picture_is_sent_beside_its_text():
    with served("ok") as client:
        client.ask(user("Look", PNG))
    assert (client.requests[0].pictures, client.requests[0].last) == ([PNG], "Look")
    assert (client.model.blind, client.notices) == (False, [])


@pytest.mark.parametrize(
    "refusal",
    [
        error(400, "Invalid content type. image_url is only supported by certain models."),
        error(400, "messages[1]: unknown variant `image_url`, expected `text`"),
        error(400, "messages[1].content must be a string"),
        error(400, "mock is not a multimodal model"),
        error(404, "No endpoints found that support image input"),
        error(500, "image input is not supported - hint: you may need to provide the mmproj"),
        error(200, "Provider returned error", code=400),
        Answer({"detail": [{"type": "string_type", "msg": "Input should be a valid string"}]}, 422),
        Answer("<html>Request Entity Too Large", 413),
        Answer("Internal Server Error", 500),
    ],
)
def test_refused_pictures_are_told_once_and_left_out(refusal):
    with served(lambda request: refusal if request.pictures else "ok") as client:
        assert client.ask(user("Look", PNG)).text == "ok"
        tries = len(client.requests)
        client.ask(user("Look", PNG), OK, user("Again", PNG))
    assert client.model.blind and len(client.requests) == tries + 1
    assert client.requests[-1].text.count(UNSEEN) == 2
    assert sum("cannot see pictures" in notice for notice in client.notices) == 1


def test_another_fault_is_not_blamed_on_the_picture():
    with served(error(429, "Rate limit reached on input-images per min"), "ok") as client:
        client.ask(user("Look", PNG))
    assert client.requests[-1].pictures == [PNG]
    with served(error(400, "Invalid prompt")) as client, pytest.raises(Fault, match="Invalid prompt"):
        client.ask(user("Look", PNG))
    assert (client.model.blind, client.notices) == (False, [])


def test_a_model_that_sees_is_not_blinded_by_one_picture_or_by_too_many():
    def server(request):
        if len(request.pictures) > 1:
            return error(400, "At most 1 image(s) may be provided in one request.")
        return error(400, "The image is too large") if request.pictures == [b"huge"] else "ok"

    with served(server) as client:
        client.ask(user("Look", PNG), OK, user("Again", b"second"))
        assert client.requests[-1].pictures == [b"second"]
        client.ask(user("Look", b"huge"))
        assert UNSEEN in client.requests[-1].last
    assert not client.model.blind


@pytest.mark.parametrize(("capabilities", "blind"), [(["completion"], True), (["vision"], False)])
def test_ollama_is_asked_whether_its_model_looked(capabilities, blind):
    def server(request):
        return (
            Answer({"capabilities": capabilities}) if request.path == "/api/show" else ollama(4096)(request)
        )

    with served(server) as client:
        client.ask(user("Look", PNG)), client.ask(user("Look", PNG))
    assert (client.model.blind, UNSEEN in client.requests[-1].last) == (blind, blind)
    assert [request.path for request in client.requests].count("/api/show") == 1


def tokens(messages, size=3):
    return sum(int(len(text_of(message)) / size) + 4 for message in messages)


def ollama(window, size=3, fingerprint="fp_ollama"):
    """It drops the oldest messages but the system's, then cuts what is left to the window."""

    def answer(request):
        system, *kept = request.messages
        while len(kept) > 1 and tokens([system, *kept], size) > window:
            del kept[0]
        body = counted(min(tokens([system, *kept], size), window)).body
        return Answer(body | {"system_fingerprint": fingerprint})

    return answer


@pytest.mark.parametrize(("window", "size"), [(2048, 3), (4096, 3), (4096, 4), (5000, 2.5), (8192, 3.5)])
def test_the_first_call_that_loses_the_page_overflows(window, size):
    chat = [page(0)]
    with served(ollama(window, size, fingerprint=None)) as client:
        while tokens([SYSTEM, *chat], size) <= window:
            client.ask(*chat)
            chat += [OK, page(len(chat), lines=window // 150)]
        for _ in range(2):
            with pytest.raises(ContextOverflow, match="OLLAMA_CONTEXT_LENGTH"):
                client.ask(*chat)
        assert client.ask(page(0)).text == "ok"
    assert ["OLLAMA_CONTEXT_LENGTH" in notice for notice in client.notices] == [True]


@pytest.mark.parametrize(
    ("server", "lines"),
    [(ollama(4096), 480), (ollama(4096, fingerprint=None), 900), (counted(2050), 600), (counted(3000), 2000)],
)
def test_one_page_that_is_cut_overflows(server, lines):
    with served(server) as client, pytest.raises(ContextOverflow):
        client.ask(page(0, lines))


def without_the_cache(request):
    return tokens(request.messages[-2:])


@pytest.mark.parametrize(
    "count",
    [
        lambda request: completion("ok"),
        lambda request: counted(10),
        lambda request: counted(1500),
        lambda request: counted(len(request.text.split())),
        lambda request: counted(tokens(request.messages, 4.5)),
        lambda request: counted(tokens(request.messages) + 3000 * len(request.pictures)),
        lambda request: counted(tokens(request.messages) + 90 * (len(request.messages) % 4 // 2)),
        lambda request: counted(without_the_cache(request)),
        lambda request: counted(
            without_the_cache(request), cache_read_input_tokens=tokens(request.messages[:-2])
        ),
    ],
)
def test_no_way_of_counting_is_taken_for_a_cut(count):
    chat = [page(0)]
    with served(count) as client:
        for step in range(1, 12):
            client.ask(*chat)
            chat += [OK, user("Go on.") if step % 2 else page(step)]
            if step == 3:
                chat[-1]["picture"] = PNG
            if step == 6:
                chat = [{"role": m["role"], "content": m["content"]} for m in chat]
            if step == 8:
                chat[0] = user("(an old page)")
    assert client.notices == []
