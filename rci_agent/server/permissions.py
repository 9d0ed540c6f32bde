"""What the client's model may do. All of it comes from the command line or from the person's answers.

The model chooses the first address, so here no site is trusted for being the starting one.
"""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit

from rci_agent.approval import Question, Review, Unattended
from rci_agent.browser.policy.home import Home
from rci_agent.browser.policy.sites import Sites, full_address, site_of
from rci_agent.errors import ActionError, SetupError
from rci_agent.instructions.arguments import quote
from rci_agent.instructions.parser import Instruction
from rci_agent.instructions.placeholders import names_in
from rci_agent.runtime.secrets import Secrets
from rci_agent.server.calls import Answer

SHELL = "shell"  # as in --secret NAME@shell
LONGEST_QUESTION = 20_000
LONGEST_REMINDER = 100
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class _RealSites(Sites):
    """A link on disk does not lead out of an allowed folder."""

    def allows(self, url: str) -> bool:
        with suppress(ActionError):
            return super().allows(url) and (not url.startswith("file:") or super().allows(_openable(url)))
        return False


class Permissions:
    """The run's approver."""

    def __init__(
        self,
        ask: Callable[[str], Answer],
        allow: Iterable[str],
        secrets: Sequence[str],
        *,
        yes: bool,
        names_folder: bool,
        every_step: bool = False,
    ) -> None:
        self._ask, self.yes, self._every_step = ask, yes, every_step
        self._refusals: list[str] = []
        self.secrets = Secrets.from_environment(key.removesuffix(f"@{SHELL}") for key in secrets)
        allow = list(dict.fromkeys(map(_as_site, allow)))
        self.sites, self.named_sites = _RealSites(allow), list(allow)
        self.places: dict[str, list[str]] = {name: [] for name in self.secrets.values}  # where each is typed
        # A secret that names no place is meant for the only one that the command line has.
        only = allow or [SHELL] * names_folder
        for name, _, place in (key.partition("@") for key in secrets):
            if place or (len(only) == 1 and "*" not in only[0]):
                self.places[name].append(place or only[0])
            if place and place != SHELL:
                self.sites.add(place)

    def allow(self, question: Question) -> bool:
        is_step = self._every_step and question.kind in ("step", "risk")
        if not is_step and Unattended(self.yes).allow(question):
            return True
        site = site_of(question.detail) if question.kind == "site" else ""
        text = f"{question.summary}\n{question.detail}".strip()
        way = "removes `--step` from" if is_step else _adding(f"--allow {site}" if site else "--yes")
        if agrees := self._agrees(text, way):
            self.named_sites += filter(None, [site])
        return agrees

    def review(self, plan: str) -> Review | None:
        return None  # the client's model shows us no plan

    def take_refusals(self) -> list[str]:
        """What the model should know about each question that got no yes."""
        refusals, self._refusals = self._refusals, []
        return list(dict.fromkeys(refusals))

    def admit(self, address: str) -> str:
        """The address in full, once it may be opened."""
        url = _openable(address)
        if self.sites.allows(url):
            return url
        if url.startswith("file:"):
            path = unquote(urlsplit(url).path)
            if not self._agrees(
                f"Open the local file {path!r} and show it to the model?", _adding(f"--allow {path}")
            ):
                raise ActionError("that file is not allowed, so it was not opened")
            self.sites.add_file(url)
        elif self.allow(Question("site", f"Open {site_of(url)}?", url)):
            self.sites.add(url)
        else:
            raise ActionError(f"{site_of(url)} is not an allowed site, so it was not opened")
        return url

    def require_on_page(self, text: str, addresses: Iterable[str]) -> None:
        """Raises `ActionError` unless the text's secrets may be typed where all these addresses are."""
        for address in addresses:
            for name in self._secrets_in(text):
                if address == "about:srcdoc" or any(_covers(each, address) for each in self.places[name]):
                    continue
                place = _origin(address)
                question = f"Type the secret {name} on {place}? Say yes only if it belongs to that site."
                if not (place and self._agrees(question, _adding(f"--secret {name}@{place}"))):
                    raise ActionError(f"the secret {name} is not meant for {place or 'this frame'}")
                self.places[name].append(place)

    def require_in_shell(self, step: Instruction) -> None:
        """A command can print a secret in a form that is not hidden, so a yes covers only that command."""
        for name in self._secrets_in(f"{step.text or ''}\n{step.old or ''}") if step.facts.types else ():
            question = f"Give the secret {name} to this step in the shell? It could reveal it.\n{step}"
            if SHELL not in self.places[name] and not self._agrees(
                question, _adding(f"--secret {name}@{SHELL}")
            ):
                raise ActionError(f"the secret {name} is not meant for the shell")

    def _secrets_in(self, text: str) -> list[str]:
        """Those that it names, spells out or holds a part of, as `{{NAME-1}}` does."""
        used = names_in(self.secrets.redact(text)) & self.secrets.typable.keys()
        return sorted({name if name in self.places else name.rpartition("-")[0] for name in used})

    def _agrees(self, question: str, way: str) -> bool:
        """`way` is what a user whose client cannot ask does to the command line instead."""
        question = self.secrets.redact(question)
        if (more := len(question) - LONGEST_QUESTION) > 0:
            half = LONGEST_QUESTION // 2
            question = f"{question[:half]}\n[{more:,} characters are left out]\n{question[-half:]}"
        answer = self._ask(question)
        about = quote(question.partition("\n")[0][:LONGEST_REMINDER])
        told = {
            "no": f"The user said no to {about}. Do not look for another way to do it.",
            "unanswered": f"The user was asked {about}, and gave no answer.",
            "cannot ask": f"This client cannot ask the user {about}, and you cannot approve it. "
            f"To allow it, the user {way} `rci mcp` in the client's settings.",
        }
        self._refusals += [told[answer]] if answer != "yes" else []
        return answer == "yes"


class ClientHome(Home):
    """Puts the permissions in the place of a starting site's rights."""

    def __init__(self, url: str, permissions: Permissions) -> None:
        super().__init__(url, [])
        self.sites, self._permissions = permissions.sites, permissions

    def takes_secrets(self, text: str, addresses: Iterable[str]) -> bool:
        self._permissions.require_on_page(text, addresses)
        return True

    def address(self, text: str, here: str) -> str:
        try:
            return super().address(text, here)
        except ActionError:
            if text.strip().startswith("file:") or (here.startswith("file:") and ":" not in text):
                return self._permissions.admit(urljoin(here, text.strip()))
            raise


def _adding(option: str) -> str:
    return f"adds `{option}` to"


def _as_site(given: str) -> str:
    """What `--allow` names. A local file or folder stands for all of that folder."""
    if not given.startswith(("/", "./", "../", "~", "file:")) and given != ".":
        return given
    path = Path(unquote(urlsplit(given).path) if given.startswith("file:") else given).expanduser().resolve()
    if not path.exists():
        raise SetupError(f"--allow names {path}, which is not there")
    return (path / "index.html" if path.is_dir() else path).as_uri()


def _openable(address: str) -> str:
    """The address in full. A file goes by its real path."""
    try:
        address = address.strip()
        is_path = address.startswith(("/", "./", "../", "~"))
        url = Path(address).expanduser().absolute().as_uri() if is_path else full_address(address)
        parts = urlsplit(url)
        if parts.scheme == "file" and parts.netloc in ("", "localhost"):
            real = urlsplit(Path(os.path.realpath(unquote(parts.path))).as_uri())
            return real._replace(query=parts.query, fragment=parts.fragment).geturl()
        if parts.scheme in ("http", "https") and site_of(url) and not set(site_of(url)) & set("* "):
            return url
    except (ValueError, OSError, RuntimeError):
        pass
    raise ActionError("give a whole http or https address, or the path of a local file")


def _origin(address: str) -> str:
    if address.startswith("file:"):
        return urlsplit(address)._replace(query="", fragment="").geturl()
    parts = urlsplit(address.removeprefix("blob:"))
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}" if parts.scheme in ("http", "https") else ""


def _covers(place: str, address: str) -> bool:
    """A secret crosses the network in the clear only where the user has said `http://`."""
    if place == SHELL or address == "about:blank" or not Sites([place]).allows(address):
        return False
    parts = urlsplit(address.removeprefix("blob:"))
    return parts.scheme != "http" or place.startswith("http://") or parts.hostname in _LOOPBACK
