"""Serves the templates in `pages/` on loopback, and records what is posted to them."""

import email.policy
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import jinja2

from .judging import Puzzle, Stage

Fields = dict[str, Any]  # a file is its name and its bytes
Post = tuple[str, Fields]


@cache
def _templates() -> jinja2.Environment:
    loader = jinja2.PackageLoader(__package__, "pages")
    return jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, extensions=["jinja2.ext.do"]
    )


class Site(ThreadingHTTPServer):
    """One template draws every address of a site. It is given `path`, `query`, `posts` and the `values`."""

    def __init__(self, stage: Stage, template: str, **values: object) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.template, self.values = _templates().get_template(f"{template}.html"), values
        self.url = f"http://127.0.0.1:{self.server_port}/"
        self.posts: list[Post] = []
        self.files: Mapping[str, bytes] = {}  # by path, sent as downloads
        self.delays: Mapping[str, float] = {}  # by path, in seconds
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        stage.cleanup.enter_context(self)
        stage.cleanup.callback(self.shutdown)

    def wanting(self, goal: str, *posts: Post) -> Puzzle:
        """Solved by these posts in any order, and no others."""
        return Puzzle(self.url, goal, lambda: sorted(self.posts, key=_order), sorted(posts, key=_order))


def _order(post: Post) -> str:
    return repr((post[0], sorted(post[1].items())))


class _Handler(BaseHTTPRequestHandler):
    server: Site

    def handle(self) -> None:
        with suppress(ConnectionError):  # the browser went elsewhere
            super().handle()

    def do_GET(self) -> None:
        site, address = self.server, urlsplit(self.path)
        time.sleep(site.delays.get(address.path, 0))
        if address.path in site.files:
            self._reply(200, site.files[address.path], {"Content-Disposition": "attachment"})
        elif address.path == "/favicon.ico":
            self._reply(204, b"", {})
        else:
            request = {"path": address.path, "query": dict(parse_qsl(address.query)), "posts": site.posts}
            page = site.template.render(**site.values, **request, port=site.server_port)
            self._reply(200, page.encode(), {"Content-Type": "text/html; charset=utf-8"})

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.posts.append((urlsplit(self.path).path, _fields(self.headers["Content-Type"], body)))
        self._reply(303, b"", {"Location": self.path})

    def _reply(self, status: int, body: bytes, headers: Mapping[str, str]) -> None:
        self.send_response(status)
        for name, value in {"Cache-Control": "no-store", "Content-Length": len(body), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """The trace is the record."""


def _fields(kind: str, body: bytes) -> Fields:
    if not kind.startswith("multipart/"):
        return {name: value.strip() for name, value in parse_qsl(body.decode())}
    form = email.message_from_bytes(f"Content-Type: {kind}\r\n\r\n".encode() + body, policy=email.policy.HTTP)
    fields: Fields = {}
    for part in form.iter_parts():
        name, file = str(part.get_param("name", header="Content-Disposition")), part.get_filename()
        fields[name] = (file, part.get_payload(decode=True)) if file else part.get_content().strip()
    return fields
