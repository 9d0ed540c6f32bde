"""Which addresses count as the same site."""

import posixpath
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote, urlsplit

from rci_agent.errors import SetupError

_LOCAL = ("localhost", "127.0.0.1", "::1")


def full_address(address: str) -> str:
    """An address as people type one: with or without a scheme, or the path of a file."""
    address = address.strip()
    if "://" in address or address.startswith(("about:", "file:", "data:")):
        return address
    if Path(address).is_file():
        return Path(address).resolve().as_uri()
    return ("http://" if _host_and_port(f"//{address}")[0] in _LOCAL else "https://") + address


def site_of(url: str) -> str:
    """A host, less `www.`, and any port that is not the usual one. A file's site is its folder."""
    if url.startswith("file:"):
        return "file://" + posixpath.dirname(posixpath.normpath(unquote(urlsplit(url).path)))
    host, port = _host_and_port(url.removeprefix("blob:"))
    return f"{host}:{port}" if port else host


def _host_and_port(url: str) -> tuple[str, int | None]:
    try:
        # Browsers read a backslash as a slash.
        parts = urlsplit(url.replace("\\", "/"))
        host = (parts.hostname or "").encode("idna").decode().removeprefix("www.").rstrip(".")
        return host, None if parts.port in (80, 443) else parts.port
    except ValueError:
        return "", None


class Sites:
    """Full addresses allow their own site. A bare host allows any port, and `*.host` its subdomains too."""

    def __init__(self, addresses: Iterable[str] = ()) -> None:
        self._sites: set[str] = set()
        self._hosts: set[str] = set()
        self._files: set[str] = set()
        self.lent: Sites | None = None  # further sites, for a while
        for address in addresses:
            self.add(address)

    def add(self, address: str) -> None:
        bare = "://" not in address
        site = site_of(f"//{address}" if bare else address)
        if not site:
            raise SetupError(f"{address!r} is not a web address")
        (self._hosts if bare and ":" not in address else self._sites).add(site)

    def add_file(self, url: str) -> None:
        """This one file, without its folder."""
        self._files.add(unquote(url))

    def is_beside(self, host: str) -> bool:
        """Whether the host ends in the same two labels as an allowed one, and so may be the site's own."""
        ours = {_host_and_port(f"//{site}")[0] for site in (*self._sites, *self._hosts)}
        return any(host.split(".")[-2:] == each.split(".")[-2:] for each in ours)

    def allows(self, url: str) -> bool:
        if (self.lent and self.lent.allows(url)) or unquote(url) in self._files:
            return True
        site, host = site_of(url), _host_and_port(url)[0]
        if url.startswith("file:"):
            return any(f"{site}/".startswith(f"{s}/") for s in self._sites if s.startswith("file:"))
        wild = any(f".{host}".endswith(each[1:]) for each in self._hosts if each.startswith("*."))
        web = url.lower().startswith(("http:", "https:", "blob:"))
        return url == "about:blank" or (web and (site in self._sites or host in self._hosts or wild))
