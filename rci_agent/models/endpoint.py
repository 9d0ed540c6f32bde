"""Where requests go, and which credentials may go with them."""

import os
from collections.abc import Iterable
from urllib.parse import parse_qsl, unquote, urlsplit

import httpx2
import openai

from rci_agent.errors import SetupError

OPENAI_URL = "https://api.openai.com/v1"
CONNECT_SECONDS = 5
# Shorter values are placeholders such as "x", and hiding them would garble a message.
SHORTEST_CREDENTIAL = 4
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
_CREDENTIALS = ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "RCI_API_KEY")
# The package reads the last of these back from the request.
_HARMLESS_HEADERS = ("host", "content-type", "content-length", "accept-encoding", "x-stainless-raw-response")


class Endpoint:
    def __init__(self, base_url: str | None) -> None:
        configured = os.environ.get("OPENAI_BASE_URL", "").strip() or OPENAI_URL
        given = (base_url or configured).strip()
        try:
            self._parts = urlsplit(given)
            self._origin = _origin(httpx2.URL(given))
            usable = (
                self._parts.scheme in ("http", "https") and self._parts.hostname and self._parts.port != 0
            )
        except (ValueError, httpx2.InvalidURL):
            usable = False
        if not usable:
            source = "--base-url" if base_url else "OPENAI_BASE_URL"
            raise SetupError(f"{source} must be an address such as http://localhost:11434/v1")

        self.is_here = self._origin[1] in _THIS_MACHINE
        is_openai = self._origin == _origin(httpx2.URL(OPENAI_URL))
        self._trusted = is_openai or given.rstrip("/") == configured.rstrip("/")
        self.key_variable = "OPENAI_API_KEY" if self._trusted else "RCI_API_KEY"
        self.key = os.environ.get(self.key_variable, "").strip()
        if not (self.key.isascii() and self.key.isprintable()):
            raise SetupError(f"{self.key_variable} holds characters that no key has: copy the key again")
        if is_openai and not self.key:
            raise SetupError(
                "set OPENAI_API_KEY, name another endpoint with --base-url, or use --model embedded"
            )
        path = self._parts.path.rstrip("/")
        self.names_responses = path.endswith("/responses")
        path = path.removesuffix("/chat/completions").removesuffix("/responses")
        self.url = f"{self._parts.scheme}://{self._parts.netloc.rpartition('@')[2]}{path}"

    def client(self, timeout: float) -> openai.OpenAI:
        http = httpx2.Client(
            follow_redirects=True,
            auth=(unquote(self._parts.username), unquote(self._parts.password or ""))
            if self._parts.username
            else None,
            event_hooks={"request": [self._guard]},
            mounts={f"all://{host}": None for host in ("localhost", "127.0.0.1", "[::1]")},  # never a proxy
        )
        return openai.OpenAI(
            base_url=self.url,
            api_key=self.key or "no-key",
            default_query=dict(parse_qsl(self._parts.query)),
            timeout=httpx2.Timeout(timeout, connect=min(timeout, CONNECT_SECONDS)),
            max_retries=0,
            http_client=http,
        )

    def scrub(self, text: str, others: Iterable[str]) -> str:
        """The text without any credential, for servers that echo them."""
        headers = os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()
        values = [
            *others,
            *(os.environ.get(name, "").strip() for name in _CREDENTIALS),
            *(word for line in headers for word in line.partition(":")[2].split()),
            *(value for _, value in parse_qsl(self._parts.query)),
            unquote(self._parts.password or ""),
        ]
        for value in sorted(values, key=len, reverse=True):
            if len(value) >= SHORTEST_CREDENTIAL:
                text = text.replace(value, "[hidden]")
        return text

    def _guard(self, request: httpx2.Request) -> None:
        """Runs before each hop. The package adds headers from OPENAI_* variables, whatever the address."""
        if self.is_here and request.url.host not in _THIS_MACHINE:
            # Whoever chose a server on this machine counts on the prompt staying here.
            raise httpx2.TooManyRedirects(f"it redirects to {request.url.host}, off this machine")
        at_home = _origin(request.url) == self._origin
        if at_home and self._trusted:
            return
        authorization = request.headers.get("authorization", "")
        for name in set(request.headers).difference(_HARMLESS_HEADERS):
            del request.headers[name]
        request.headers.update({"accept": "application/json", "user-agent": "rci-agent"})
        if at_home and self._parts.username:
            request.headers["authorization"] = authorization
        elif at_home and self.key:
            request.headers["authorization"] = f"Bearer {self.key}"


def _origin(url: httpx2.URL) -> tuple[str, str, int | None]:
    return url.scheme, url.host, url.port
