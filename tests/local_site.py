"""A site on loopback. Tests judge by what it was sent, never by the agent's own words."""

import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl


@dataclass
class Hit:
    method: str
    path: str
    body: bytes
    cookie: str


class LocalSite:
    """`site[path] = html`, or a function of the request handler. Any other path says thanks."""

    def __init__(self, host="localhost"):
        self.pages, self.hits = {}, []
        site = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                if self.path != "/favicon.ico":
                    site.hits.append(Hit(self.command, self.path, self.body, self.headers.get("Cookie", "")))
                page = site.pages.get(self.path.split("?")[0], "<p>Thanks")
                page(self) if callable(page) else self.reply(page)

            do_POST = do_GET

            def reply(self, html, status=200, **headers):
                self.send_response(status)
                for name, value in ({"Content_Type": "text/html; charset=utf-8"} | headers).items():
                    self.send_header(name.replace("_", "-"), value)
                self.end_headers()
                self.wfile.write(f"<!doctype html>{html}".encode() if isinstance(html, str) else html)

            def log_message(self, *args):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.handle_error = lambda *args: None
        self.url = f"http://{host}:{self._server.server_port}/"

    def __setitem__(self, path, page):
        self.pages[path] = page

    @property
    def posts(self):
        return [dict(parse_qsl(hit.body.decode())) for hit in self.hits if hit.method == "POST"]

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._server.shutdown()
        self._server.server_close()
