"""Stands between ChromeDriver and the user's own Chrome, and shows the driver no tabs but ours.

The driver puts a script into every tab that it sees, and accepts their warnings of unsaved work.
"""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socket import socket

import websocket
from wsproto import ConnectionType, WSConnection, events
from wsproto.utilities import ProtocolError

from rci_agent.browser.chrome.devtools import DevTools, Params, connect, listing

_BROKEN = (OSError, websocket.WebSocketException, ProtocolError)


class Blinkers(ThreadingHTTPServer):
    def __init__(self, devtools: DevTools, chrome: str) -> None:
        super().__init__(("127.0.0.1", 0), _Driver)
        self._devtools, self._chrome = devtools, chrome
        self._seen: set[str] = set()
        self.address = f"127.0.0.1:{self.server_port}"
        self.taken = False  # by the driver, after which nobody else is served
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def close(self) -> None:
        self.shutdown()
        self.server_close()

    def page_at(self, path: str) -> object:
        if path == "/json/version":
            return listing(self._chrome, "version") | {"webSocketDebuggerUrl": f"ws://{self.address}/"}
        return [tab for tab in listing(self._chrome, "list") if tab["id"] in self._devtools.openers]

    def relay(self, driver: socket, speaker: WSConnection) -> None:
        chrome = connect(self._chrome)

        def pass_back() -> None:
            with suppress(*_BROKEN), driver:
                while text := chrome.recv():
                    driver.sendall(speaker.send(events.TextMessage(self._narrowed(str(text)))))

        threading.Thread(target=pass_back, daemon=True).start()
        parts: list[str] = []
        with suppress(*_BROKEN):
            while data := driver.recv(1 << 16):
                speaker.receive_data(data)
                for event in speaker.events():
                    if isinstance(event, events.TextMessage):
                        parts.append(event.data)
                        if event.message_finished:
                            chrome.send("".join(parts))
                            parts.clear()
        chrome.abort()
        chrome.shutdown()

    def _narrowed(self, text: str) -> str:
        message = json.loads(text)
        if (targets := message.get("result", {}).get("targetInfos")) is None:
            return text
        message["result"]["targetInfos"] = list(filter(self._is_ours, targets))
        return json.dumps(message)

    def _is_ours(self, target: Params) -> bool:
        """A tab's id is not its page's, so the first is known by its address and others by their opener."""
        ours = self._devtools.openers
        if target["url"] == self._devtools.first_address or target.get("openerId") in ours:
            self._seen.add(target["targetId"])
        return target["targetId"] in self._seen


class _Driver(BaseHTTPRequestHandler):
    server: Blinkers

    def do_GET(self) -> None:
        if self.server.taken or "Origin" in self.headers:  # like Chrome, it does not answer web pages
            self.send_error(403)
        elif "Upgrade" in self.headers:
            self.server.taken = True
            speaker = WSConnection(ConnectionType.SERVER)
            speaker.initiate_upgrade_connection(
                [(k.encode(), v.encode()) for k, v in self.headers.items()], "/"
            )
            self.wfile.write(speaker.send(events.AcceptConnection()))
            self.server.relay(self.connection, speaker)
        else:
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(self.server.page_at(self.path)).encode())

    def log_message(self, format: str, *args: object) -> None:
        pass
