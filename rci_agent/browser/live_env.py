"""A live site as an environment: navigation that stays where it may, tabs, files, and a check by the page."""

import re
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from selenium.common import NoSuchWindowException, UnexpectedAlertPresentException

from rci_agent.browser.browser_env import BrowserEnv
from rci_agent.browser.chrome.downloads import Downloads
from rci_agent.browser.chrome.launch import Browser
from rci_agent.browser.chrome.navigation import go_back, open_address
from rci_agent.browser.chrome.tabs import Tabs
from rci_agent.browser.page.elements import Element
from rci_agent.browser.page.screenshot import covered_screenshot
from rci_agent.browser.page.view import describe
from rci_agent.browser.policy.guard import Guard
from rci_agent.browser.policy.home import Home
from rci_agent.browser.policy.risk import risk_of
from rci_agent.browser.policy.sites import site_of
from rci_agent.browser.policy.uploads import Uploads, is_accepted
from rci_agent.errors import ActionError, Fault, SetupError
from rci_agent.instructions.arguments import Target, quote
from rci_agent.instructions.parser import Instruction
from rci_agent.runtime.environment import Action, Verdict

LONGEST_HEADING = 200
_ERROR_PAGE = "chrome-error:"


class LiveEnv(BrowserEnv):
    def __init__(
        self,
        browser: Browser,
        url: str,
        downloads: Path,
        *,
        allow: Iterable[str] = (),
        offer: Iterable[Path | str] = (),
    ) -> None:
        super().__init__(browser)
        self._home, self.expected = Home(url, list(allow)), ""
        self.uploads = Uploads(offer)
        self._guard = Guard(browser, self._home.sites, lambda question: self.ask(question))
        self._tabs = Tabs(browser, self._guard.let_through)
        self.downloads = Downloads(browser.devtools, downloads)
        self.expected_from_start = False
        self._news: list[str] = []  # for the next step's report
        self._tab_in_view = browser.tab

    @property
    def tab(self) -> str:
        return self._tabs.current

    @property
    def _here(self) -> str:
        return self.page.snapshot.addresses[()]

    def begin(self, seed: int) -> str:
        with self.driving():
            self._tabs.switch(1)
            self.clear_tab()
            try:
                open_address(self.browser, self._home.url)
                self.aftermath()
                self._just_read = True
            except ActionError as error:
                if self._guard.has_refused:
                    raise SetupError(f"{self._home.url} leads elsewhere: {error}") from error
                if not self._document or self.page.snapshot.addresses[()].startswith(_ERROR_PAGE):
                    raise Fault(f"cannot open {self._home.url}: {error}") from error
        self._guard.submit_approved = False
        return ""

    def close(self) -> None:
        """Leave the browser with its first tab alone."""
        with suppress(Fault):
            for tab in self._tabs.open:
                if tab != self.browser.tab or self.browser.attached:
                    self._tabs.close(tab)
            if self.tab != self.browser.tab and not self.browser.attached:
                with self.driving():
                    self.driver.switch_to.window(self.browser.tab)

    def lend(self, sites: Sequence[str] = (), files: Sequence[Path] = ()) -> None:
        """Also allow these, until the next call."""
        self._home.lend(list(sites))
        self.uploads.lent = list(files)

    def expect(self, check: str) -> None:
        self.expected = check
        self.expected_from_start = bool(check and self._document) and self._holds_expected()

    def output(self, view: str) -> str:
        return super().output(re.sub(r"\A\[.*\n?(?:\[in tab .*\n)?", "", view))  # less the heading

    def heading(self) -> str:
        def short(text: str) -> str:
            return " ".join(self.redact(text).split())[:LONGEST_HEADING].replace("<", "&lt;")

        snapshot = self.page.snapshot
        lines = [" ".join(filter(None, [f"[{short(snapshot.addresses[()])}]", short(snapshot.title)]))]
        if len(self._tabs.open) > 1:
            names = [f"{number} {short(title)[:40]}" for number, title in enumerate(self._tabs.titles(), 1)]
            lines.append(f"[in tab {self._tabs.open.index(self.tab) + 1} of: {' | '.join(names[:10])}]")
        if snapshot.layer and (layer := snapshot.node((), snapshot.layer)):
            lines.append(
                f"[a layer covers the page; deal with it first: {short(layer.text)[:100] or 'a backdrop'}]"
            )
        return "\n".join(lines) + "\n"

    def read_page(self) -> None:
        for _ in range(3):
            with suppress(NoSuchWindowException):
                if not self.dialog:
                    self._news += self._tabs.follow()
                return super().read_page()
        raise Fault("the page's tabs keep closing")

    def observe(self) -> str:
        view, self._tab_in_view = super().observe(), self.tab
        return view

    def resolve(self, instruction: Instruction) -> Action:
        if not instruction.facts.ends and self._tab_in_view not in self.browser.devtools.sessions:
            raise ActionError("the tab has closed itself, so nothing was done")
        return super().resolve(instruction)

    def saved_downloads(self) -> list[Path]:
        """With those that have arrived since the last step."""
        self._news += self.downloads.take_whole()
        return list(self.downloads.saved)

    def assess(self, action: Action, node: Element | None, onto: Element | None) -> Action:
        step = action.instruction
        if dialog := self.dialog:
            what, addresses = quote(self.redact(dialog["message"])[:LONGEST_HEADING]), [dialog["url"]]
        else:
            what, addresses = describe(node) if node else "the page", self._addresses_around(node)
        return replace(
            action,
            lasting=self._lasting(step, node, onto),
            touches=f"{what} on {site_of(addresses[-1]) or site_of(addresses[0])}",
            risk=risk_of(step, node, self.dialog),
            takes_secrets=all(map(self._home.holds, addresses)),
        )

    def _lasting(self, step: Instruction, node: Element | None, onto: Element | None) -> Instruction:
        def lasting_form(target: Target | None, element: Element | None) -> Target | None:
            # An XPath already says which element is meant, better than one of ours could.
            if target and element and target.by != "xpath":
                return self.page.lasting(element, step.facts.suits)
            return target

        lasting = replace(step, target=lasting_form(step.target, node), onto=lasting_form(step.onto, onto))
        if step.verb == "goto":
            lasting = replace(step, text=self._home.lasting_address(step.text or "", self._here))
        elif step.verb == "upload":
            lasting = replace(lasting, text=str(self.uploads.named(step.text or "")))
        return lasting

    def _addresses_around(self, node: Element | None) -> list[str]:
        known = self.page.snapshot.addresses
        frame = () if node is None else (*node.frame, node.id) if node["frame"] else node.frame
        return [known[()], known.get(frame, "")]

    def act(self, step: Instruction, node: Element | None, onto: Element | None) -> str:
        # What the page tried by itself in the meantime is no failure of this step.
        self._news += [f"before this step, {refusal}" for refusal in self._guard.take_refusals()]
        # A dialog only holds up the step before it, so a form that follows is approved if that step was.
        carried_over = step.facts.answers_dialog and self._guard.submit_approved
        self._guard.submit_approved = carried_over or bool(risk_of(step, node, self.dialog))
        if step.facts.types and not self.dialog and self.page.is_secret(step.text or ""):
            self._prepare_for_secret(self.page.focus() if step.facts.at_focus else node)
        match step.verb:
            case "goto":
                open_address(self.browser, self._home.address(step.text or "", self._here))
            case "back":
                go_back(self.browser)
            case "tab":
                self._tabs.switch(step.number or 0)
            case "upload" if node:
                return self._upload(node, self.uploads.named(step.text or ""))
            case _:
                return super().act(step, node, onto)
        return ""

    def _prepare_for_secret(self, field: Element | None) -> None:
        # Once more, because the page may have moved on by itself since the target was found.
        if (
            field is None
            or field["act"] != "field"
            or not all(map(self._home.holds, self._addresses_around(field)))
        ):
            raise ActionError("a secret is typed only into a field of the starting site")
        self.page.call(field.frame, "conceal", field.id)

    def aftermath(self) -> list[str]:
        before = self._document
        reports = super().aftermath()
        problems = self._guard.take_refusals()
        if self._guard.take_asked():  # the page went on only after the answer
            reports = super().aftermath()
        saved, failed = self.downloads.finish()
        news, self._news = self._news, []
        if not self.dialog and self._document != before:
            problems += self._arrival_problems()
        if problems or failed:
            raise ActionError("; ".join(dict.fromkeys([*problems, *failed, *news, *saved])))
        return [*news, *reports, *saved]

    def _arrival_problems(self) -> list[str]:
        snapshot = self.page.snapshot
        address = snapshot.addresses[()]
        if snapshot.status >= 400:
            return [f"the server answered {snapshot.status}"]
        if address.startswith(_ERROR_PAGE):
            return ["the page could not be loaded"]
        # The guard sees no request for a page that a service worker or the history supplies.
        if refusal := self._guard.site_refusal(address):
            self._tabs.close(self.tab) if len(self._tabs.open) > 1 else open_address(
                self.browser, self._home.url
            )
            self.read_page()
            return [refusal]
        return []

    def _upload(self, node: Element, file: Path) -> str:
        # The visible target is often a styled stand-in, with the real field beside it.
        for around in (node, *node.ancestors()):
            if fields := [each for each in around.walk() if each["act"] == "file"]:
                break
        if len(fields) != 1 or fields[0]["disabled"]:
            raise ActionError(f"{describe(node)} is not a file field that can be used")
        (field,) = fields
        if not is_accepted(file, field["accept"]):
            raise ActionError(f"{file.name} is not accepted: the field takes only {field['accept']}")
        self.page.call(field.frame, "awaitChange", 0)
        self.page.command_on(field, "DOM.setFileInputFiles", files=[str(file)])
        self.gestures.settle(field)
        return f"attached {file.name}"

    def check(self, answer: str) -> Verdict | None:
        if failed := self.downloads.finish()[1]:
            return Verdict(False, "; ".join(failed))
        if not self.expected:
            return None
        deadline = time.monotonic() + self.target_wait_s
        with self.driving():
            self.read_page()
            while not self._shows_expected():
                if time.monotonic() > deadline or self.dialog:
                    return Verdict(False, f"the page does not show {quote(self.expected)}")
                self._await_change(250)
                self.read_page()
        if self.expected_from_start:
            return Verdict(True, f"the page showed {quote(self.expected)} from the start", proven=False)
        return Verdict(True)

    def _shows_expected(self) -> bool:
        return not self.dialog and self._holds_expected()

    def _holds_expected(self) -> bool:
        """Behind a dialog, this goes by the page as it was last read."""
        return " ".join(self.redact(self.expected).split()) in self.page.snapshot.root.text

    def screenshot(self) -> bytes | None:
        with self.driving(), suppress(UnexpectedAlertPresentException):
            if not self.dialog:
                return covered_screenshot(self.page, self.secrets, self.read_page)
        return None
