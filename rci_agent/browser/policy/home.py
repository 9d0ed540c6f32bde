"""The starting site: where a `goto` leads from it, and where a secret may be typed."""

from collections.abc import Callable, Iterable
from pathlib import Path
from urllib.parse import urljoin, urlsplit

from rci_agent.browser.policy.sites import Sites, site_of
from rci_agent.errors import ActionError
from rci_agent.instructions.arguments import quote
from rci_agent.runtime.secrets import Secrets


class Home:
    def __init__(self, url: str, allow: list[str]) -> None:
        self.url, self._allow = url, allow
        self.sites = Sites([url, *allow])
        self._lent: list[str] = []
        self._secrets = Secrets()
        self._front_door = ""  # the login site that the starting address led to
        self.documents: Callable[[], list[Path]] = list  # the downloaded files that can be opened

    def lend(self, sites: list[str]) -> None:
        """Also allow these, until the next call."""
        self._lent, self.sites.lent = sites, Sites(sites)

    def keep(self, secrets: Secrets) -> None:
        """A login host that the user named for a secret may be opened, too."""
        self._secrets = secrets
        for host in (host for hosts in secrets.hosts.values() for host in hosts):
            self.sites.add(host)

    def started_at(self, address: str) -> None:
        """No model has acted yet, so an allowed host that the user's address led to is its login."""
        if Sites(site for site in self._allow if "*" not in site).allows(address):
            self._front_door = site_of(address)

    def holds(self, address: str) -> bool:
        return address == "about:srcdoc" or (
            site_of(address) == site_of(self.url) and self._is_as_safe(address)
        )

    def takes_secrets(self, text: str, addresses: Iterable[str]) -> bool:
        """Whether the secrets in a text, named or spelled out, may be typed where all these addresses are."""
        values = self._secrets.values
        names = [name for name, value in values.items() if f"{{{{{name}}}}}" in text or value in text]
        hosts = [Sites(self._secrets.hosts.get(name, ())) for name in names]

        def is_login(address: str) -> bool:
            named = bool(hosts) and all(each.allows(address) for each in hosts) and address != "about:blank"
            led_there = bool(self._front_door) and site_of(address) == self._front_door
            return (named or led_there) and self._is_as_safe(address)

        return all(self.holds(address) or is_login(address) for address in addresses)

    def _is_as_safe(self, address: str) -> bool:
        return address.startswith("https:") or not self.url.startswith("https:")

    def address(self, text: str, here: str) -> str:
        """Where a `goto` leads. Only the user can name a file, and nobody a script."""
        text = text.strip()
        if document := self._document(text):
            self.sites.add_file(document.resolve().as_uri())
            return document.resolve().as_uri()
        try:
            bare_host = (
                "://" not in text
                and "." in text.split("/")[0].strip(".")
                and self.sites.allows(f"https://{text}")
            )
            url = f"{urlsplit(self.url).scheme}://{text}" if bare_host else urljoin(here, text)
        except ValueError as error:
            raise ActionError(f"{quote(text)} is not an address") from error
        if not url.lower().startswith(("http://", "https://")) and not (
            url.startswith("file:") and url in (self.url, *self._allow, *self._lent)
        ):
            raise ActionError("only http and https addresses can be opened")
        return url

    def lasting_address(self, text: str, here: str) -> str:
        """As a path where it can be, so that a script also runs on another copy of the site."""
        if document := self._document(text.strip()):
            return document.name
        address, root = self.address(text, here), urljoin(self.url, "/")
        on_site = self.holds(here) and root.startswith("http") and address.startswith(root)
        return "/" + address.removeprefix(root).lstrip("/") if on_site else address

    def _document(self, text: str) -> Path | None:
        return next((file for file in self.documents() if text in (file.name, str(file))), None)
