"""An OpenAI-compatible server on loopback, whose answers the test decides.

with MockEndpoint(error(429, "slow down", headers={"Retry-After": "0"}), "click 1") as endpoint:
    run(["--model", "mock", "--base-url", endpoint.url])
    assert len(endpoint.requests) == 2
"""

import base64
import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Answer:
    body: object = ""  # a string is sent as it is, anything else as JSON
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0
    trickle: bool = False  # send a space now and then, and never finish
    hang_up: bool = False


@dataclass
class Received:
    path: str
    headers: dict  # names in lower case
    body: dict

    @property
    def messages(self):
        return self.body.get("messages") or self.body["input"]

    @property
    def room(self):
        names = ("max_tokens", "max_completion_tokens", "max_output_tokens")
        return next((self.body[name] for name in names if name in self.body), None)

    @property
    def text(self):
        return "\n".join(map(text_of, self.messages))

    @property
    def last(self):
        return text_of(self.messages[-1])

    @property
    def pictures(self):
        """As PNG bytes, oldest first."""
        parts = (part for message in self.messages for part in _parts(message) if "image_url" in part)
        urls = (p["image_url"] if p["type"] == "input_image" else p["image_url"]["url"] for p in parts)
        return [base64.b64decode(url.removeprefix("data:image/png;base64,")) for url in urls]


def text_of(message):
    return "".join(part.get("text", "") for part in _parts(message))


def _parts(message):
    return [{"text": message["content"]}] if isinstance(message["content"], str) else message["content"]


def completion(content, finish_reason="stop", usage=None, **message):
    choice = {"message": {"role": "assistant", "content": content, **message}, "finish_reason": finish_reason}
    return Answer({"object": "chat.completion", "choices": [choice], "usage": usage})


def error(status, message, headers=None, **fields):
    return Answer({"error": {"message": message, **fields}}, status, headers or {})


class MockEndpoint:
    """Each answer is a reply's text, an `Answer`, or a function from a `Received` to either.

    The last one is repeated. Plain text is counted as 10 tokens, after a prompt of 4 characters a token.
    """

    def __init__(self, *answers):
        self.answers = list(answers)
        self.requests = []
        self.fetched = []  # the paths of GET and HEAD requests, which all get a 404
        self.lock = threading.Lock()
        self.stopped = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.endpoint = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.stopped.set()
        self._server.shutdown()
        self._server.server_close()

    def answer(self, request):
        with self.lock:
            answer = self.answers[min(len(self.requests), len(self.answers) - 1)]
            self.requests.append(request)
        answer = answer(request) if callable(answer) else answer
        if isinstance(answer, Answer):
            return answer
        return completion(
            answer, usage={"prompt_tokens": len(request.text) // 4 + 1, "completion_tokens": 10}
        )


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.endpoint.fetched.append(self.path)
        self.send_error(404)

    def do_HEAD(self):
        self.do_GET()

    def do_POST(self):
        endpoint = self.server.endpoint
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        answer = endpoint.answer(Received(self.path, {k.lower(): v for k, v in self.headers.items()}, body))
        if endpoint.stopped.wait(answer.delay) or answer.hang_up:
            return
        with suppress(ConnectionError):
            self.send_response(answer.status)
            for name, value in {"Content-Type": "application/json", **answer.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            while answer.trickle and not endpoint.stopped.wait(0.02):
                self.wfile.write(b" ")
            self.wfile.write(
                (answer.body if isinstance(answer.body, str) else json.dumps(answer.body)).encode()
            )

    def log_message(self, *args):
        pass
