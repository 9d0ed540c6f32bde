"""The starting site: where a `goto` leads from it, and where a secret may be typed."""

from urllib.parse import urljoin, urlsplit

from rci_agent.browser.policy.sites import Sites, site_of
from rci_agent.errors import ActionError
from rci_agent.instructions.arguments import quote


class Home:
    def __init__(self, url: str, allow: list[str]) -> None:
        self.url, self._allow = url, allow
        self.sites = Sites([url, *allow])
        self._lent: list[str] = []

    def lend(self, sites: list[str]) -> None:
        """Also allow these, until the next call."""
        self._lent, self.sites.lent = sites, Sites(sites)

    def holds(self, address: str) -> bool:
        downgraded = self.url.startswith("https:") and not address.startswith("https:")
        return address == "about:srcdoc" or (site_of(address) == site_of(self.url) and not downgraded)

    def address(self, text: str, here: str) -> str:
        """Where a `goto` leads. Only the user can name a file, and nobody a script."""
        text = text.strip()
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
        address, root = self.address(text, here), urljoin(self.url, "/")
        on_site = self.holds(here) and root.startswith("http") and address.startswith(root)
        return "/" + address.removeprefix(root).lstrip("/") if on_site else address
