"""Holds requests before they leave: a navigation to another site, and a write that nobody has approved."""

import base64
import mimetypes
from collections.abc import Callable
from functools import partial
from pathlib import Path

from rci_agent.approval import Question
from rci_agent.browser.chrome.devtools import Params
from rci_agent.browser.chrome.launch import Browser
from rci_agent.browser.chrome.pdfs import PdfPages
from rci_agent.browser.chrome.traffic import Sent
from rci_agent.browser.chrome.turns import Turns
from rci_agent.browser.policy.sites import Sites, site_of
from rci_agent.browser.policy.writes import needs_a_look


class Guard:
    """Alone, it only keeps the tabs on their sites. A live page has `watch` called too."""

    def __init__(
        self,
        browser: Browser,
        sites: Sites,
        ask: Callable[[Question], bool],
        stand_in: Callable[[str], Path | None] | None = None,
    ) -> None:
        """`stand_in` gives a file to load in place of a local one that is missing."""
        self._stand_in = stand_in
        self._browser, self._devtools = browser, browser.devtools
        self.sites = sites
        self.turns = Turns(self._devtools, ask)
        self.let_through: dict[str, bool] = {}  # the last decision for each tab or frame
        self.stands_aside = False  # while a person uses the window
        self._admits: Callable[[Sent], bool] | None = None
        self._pdfs: PdfPages | None = None
        self._devtools.handlers["Fetch.requestPaused"] = self._paused
        patterns = [{"resourceType": "Document"}, *([{"urlPattern": "file:*"}] if stand_in else [])]
        self._devtools.call("Fetch.enable", patterns=patterns)

    def watch(self, admits: Callable[[Sent], bool], pdfs: PdfPages) -> None:
        """Also let `admits` decide on every request that may be a write, and show PDFs as text."""
        self._admits, self._pdfs = admits, pdfs
        patterns = [{"resourceType": kind} for kind in ("Document", "XHR", "Fetch", "Ping", "Other")]
        patterns.append({"resourceType": "Document", "requestStage": "Response"})
        self._devtools.handlers["Fetch.authRequired"] = self._asked_for_password
        self._devtools.call("Fetch.enable", patterns=patterns, handleAuthRequests=True)

    def site_refusal(self, url: str) -> str:
        if self.sites.allows(url) or self.stands_aside:
            return ""
        site = site_of(url)
        if url.startswith("http") and self.turns.ask(Question("site", f"Leave for {site}?", url)):
            self.sites.add(url)
            return ""
        return f"{site or url[:40]} is not an allowed site, so it was not opened (the user can give --allow)"

    def _paused(self, paused: Params, session: str) -> None:
        request, frame = paused["request"], paused.get("frameId", "")
        is_document, tab = paused["resourceType"] == "Document", self._devtools.tab_of(frame)
        if (
            self._browser.attached
            and not tab
            and not self.sites.allows(self._devtools.workers.get(frame, ""))
        ):
            self._release(paused, True)  # from one of the user's own tabs, or a worker of theirs
        elif "responseStatusCode" in paused or "responseErrorReason" in paused:
            if self._pdfs and self._pdfs.is_one(paused):
                show = partial(self._pdfs.show, paused)
                self.turns.decide(show, lambda shown: None if shown else self._release(paused, True))
            else:
                self._release(paused, True)
        elif not is_document and self._stand_in:
            self._supply(paused)
        elif self._admits and frame != tab and self._is_foreign_file(request["url"]):
            self._release(paused, False)  # a local page could show any of the user's files in a frame
        elif (is_document and frame == tab and not self.sites.allows(request["url"])) or (
            self._admits and needs_a_look(request["method"], request["url"])
        ):
            kind, body = paused["resourceType"], request.get("postData", "")
            sent = Sent(request["method"], request["url"], kind, body, tab, frame)
            self.turns.decide(partial(self._lets_go, sent), partial(self._release, paused))
        else:
            self._release(paused, True)

    def _is_foreign_file(self, url: str) -> bool:
        return url.startswith("file:") and not self.sites.allows(url)

    def _lets_go(self, sent: Sent) -> bool:
        if sent.kind == "Document" and sent.frame == sent.tab and (refusal := self.site_refusal(sent.url)):
            self.turns.refuse(refusal)
            return False
        return not (self._admits and needs_a_look(sent.method, sent.url)) or self._admits(sent)

    def _release(self, paused: Params, allowed: bool) -> None:
        if paused["resourceType"] == "Document":
            self.let_through[paused["frameId"]] = allowed
        if allowed:
            self._devtools.send("Fetch.continueRequest", requestId=paused["requestId"])
        elif paused["request"]["headers"].get("Accept", "").startswith("text/html") and (
            paused.get("frameId") in self._devtools.workers
        ):
            # A service worker's failure would replace the page, and its form, with an error page.
            self._devtools.send("Fetch.fulfillRequest", requestId=paused["requestId"], responseCode=204)
        else:
            self._devtools.send("Fetch.failRequest", requestId=paused["requestId"], errorReason="Aborted")

    def _asked_for_password(self, paused: Params, session: str) -> None:
        """With no window, Chrome's own prompt would hold the request for ever, and its 401 be lost."""
        response = "Default" if self._browser.has_window else "CancelAuth"
        self._devtools.send(
            "Fetch.continueWithAuth",
            requestId=paused["requestId"],
            authChallengeResponse={"response": response},
        )

    def _supply(self, paused: Params) -> None:
        file = self._stand_in(paused["request"]["url"]) if self._stand_in else None
        if file is None:
            self._release(paused, True)
            return
        self._devtools.send(
            "Fetch.fulfillRequest",
            requestId=paused["requestId"],
            responseCode=200,
            responseHeaders=[
                {"name": "Content-Type", "value": mimetypes.guess_type(file)[0] or "text/plain"}
            ],
            body=base64.b64encode(file.read_bytes()).decode(),
        )
