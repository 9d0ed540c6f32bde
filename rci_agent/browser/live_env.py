"""A live site as an environment: navigation that stays where it may, tabs, files, and a check by the page."""

import re
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from selenium.common import NoSuchWindowException, UnexpectedAlertPresentException

from rci_agent.approval import Question
from rci_agent.browser.browser_env import BrowserEnv
from rci_agent.browser.chrome.downloads import Downloads
from rci_agent.browser.chrome.launch import Browser
from rci_agent.browser.chrome.navigation import go_back, open_address
from rci_agent.browser.chrome.pdfs import PdfPages, is_pdf
from rci_agent.browser.chrome.tabs import Tabs
from rci_agent.browser.collecting.collector import Collector
from rci_agent.browser.collecting.files import read_part
from rci_agent.browser.page.elements import Element
from rci_agent.browser.page.following import Follower
from rci_agent.browser.page.identities import Identifier
from rci_agent.browser.page.screenshot import covered_screenshot
from rci_agent.browser.page.tags import short
from rci_agent.browser.policy.assessor import Assessor
from rci_agent.browser.policy.causes import Deed
from rci_agent.browser.policy.choosers import Choosers
from rci_agent.browser.policy.guard import Guard
from rci_agent.browser.policy.home import Home
from rci_agent.browser.policy.leaving import LeaveWarnings
from rci_agent.browser.policy.outcomes import answer_of
from rci_agent.browser.policy.patience import WAIT_S, Patience
from rci_agent.browser.policy.proceedings import Proceedings
from rci_agent.browser.policy.rejections import sent_back
from rci_agent.browser.policy.requests import Requests
from rci_agent.browser.policy.uploads import Uploads
from rci_agent.errors import ActionError, Fault, SetupError
from rci_agent.instructions.parser import Instruction
from rci_agent.runtime.environment import Action, Effect, Verdict

LONGEST_HEADING = 200
_ERROR_PAGE = "chrome-error:"
LAST_BEACON_S = 0.2
_PASTES = re.compile(r".*\b(ctrl|control|meta|cmd)\+(.*\+)?v")


class LiveEnv(BrowserEnv):
    # Whoever steps a bare environment has no approver, and their steps are their own.
    ask: Callable[[Question], bool] = staticmethod(lambda question: question.kind == "risk")

    def __init__(
        self,
        browser: Browser,
        url: str | Home,
        downloads: Path,
        *,
        allow: Iterable[str] = (),
        offer: Iterable[Path | str] = (),
    ) -> None:
        super().__init__(browser)
        self._home, self.expected = url if isinstance(url, Home) else Home(url, list(allow)), ""
        self.uploads = Uploads(offer)
        self._guard = Guard(browser, self._home.sites, lambda question: self.ask(question))
        self._tabs = Tabs(browser, self._guard.let_through)
        self._turns = self._guard.turns
        self.downloads = Downloads(browser, downloads, lambda: self.seconds_left())
        self._home.documents = lambda: list(filter(is_pdf, self.downloads.saved))
        self.requests = Requests(browser, self._home.sites, self._turns)
        self._guard.watch(self.requests.admits, PdfPages(browser.devtools, self.downloads))
        self._assessor = Assessor(self.page, self._home, self.uploads, self.redact)
        self._identifier = Identifier(self.page, self.locator, lambda: self.purpose)
        self._patience = Patience(self.page, self.requests, lambda: self.seconds_left())
        self._choosers = Choosers(browser.devtools, self.page, self.gestures)
        self._leave_warnings = LeaveWarnings(browser, self.requests.causes, self._turns)
        self._steps = Proceedings(
            self.requests, self._patience, self.downloads, self._leave_warnings, self.redact
        )
        self._follower = Follower(self.gestures.hand, self.wording, lambda: self.tab, self.requests.outcomes)
        self.requests.outcomes.shows_login = self._shows_login
        self.collector = Collector(
            self, self.requests.traffic, downloads.with_name("rows.csv"), self._take_part
        )
        self._tab_in_view = browser.tab

    @property
    def tab(self) -> str:
        return self._tabs.current

    @property
    def writes(self) -> int:
        return self.requests.outcomes.writes

    @property
    def _here(self) -> str:
        return self.page.snapshot.addresses[()]

    def begin(self, seed: int) -> str:
        self._home.keep(self.secrets)
        self.requests.causes.forget()
        with self.driving():
            self._tabs.switch(1)
            self.clear_tab()
            try:
                self._open(self._home.url)
                self._steps.news += self.aftermath()
                self._just_read = True
            except ActionError as error:
                if self._turns.has_refused:
                    raise SetupError(f"{self._home.url} leads elsewhere: {error}") from error
                if not self._document or self._here.startswith(_ERROR_PAGE):
                    raise Fault(f"cannot open {self._home.url}: {error}") from error
                self._steps.news.append(f"at the start, {error}")
        self._home.started_at(self._here if self._document else "")
        return ""

    def start_over(self, url: str) -> None:
        """Load a page afresh in the first tab, whatever the last one holds. Raises `ActionError`."""
        self.requests.causes.forget()  # so that no warning of unsaved work keeps the old page
        with self.driving():
            if others := self._tabs.open[1:]:
                for tab in others:
                    self._tabs.close(tab)
                self._tabs.switch(1)
            self.clear_tab()
            address, before = self._home.address(url, self._home.url), self._document
            if "#" in address:  # or else the document would stay
                self._open("about:blank")
            self._open(address)
            self._steps.news = self.aftermath()
            self._just_read = True
        if self._document == before:
            raise ActionError(f"{url} did not open as a page")

    def notes(self) -> list[str]:
        news, self._steps.news = self._steps.news, []
        return [f"Note: {each}." for each in news]

    def close(self) -> None:
        """Leave the browser with its first tab alone."""
        self._leave_warnings.close()
        with suppress(Fault):
            for tab in self._tabs.open:
                if tab != self.browser.tab:
                    self._tabs.close(tab)
            if self.tab != self.browser.tab and not self.browser.attached:
                with self.driving():
                    self.driver.switch_to.window(self.browser.tab)
        if self.browser.attached:
            # What a page sends as it is left would go unchecked once we have let go of the browser.
            with suppress(Fault, ActionError):
                open_address(self.browser.devtools, self.browser.tab, "about:blank")
                time.sleep(LAST_BEACON_S)
                self._turns.wait()
        self.requests.traffic.close()

    def let_finish(self) -> None:
        """Before the browser is closed, with no `done`."""
        with suppress(Fault), self.driving():
            self._patience.for_the_end(self.tab, briefly=True)

    @contextmanager
    def handed_over(self) -> Iterator[None]:
        theirs = Deed("ask", Question("risk", ""), approved=True, source="script")
        self.requests.causes.add(theirs)
        self._guard.stands_aside = True
        self.requests.traffic.catch_choosers(False)
        try:
            yield
        finally:
            self._guard.stands_aside = False
            theirs.end()
            self.requests.traffic.catch_choosers(True)
        with self.driving():
            self.read_page()
            self._steps.news += [] if self.dialog else self._arrival_problems()

    def lend(self, sites: Sequence[str] = (), files: Sequence[Path] = ()) -> None:
        """Also allow these, until the next call."""
        self._home.lend(list(sites))
        self.uploads.lent = list(files)

    def expect(self, check: str) -> None:
        self.expected = check
        self.collector.start_goal()
        with self.driving():
            self._follower.expect(check)

    @property
    def expected_from_start(self) -> bool:
        return bool(self._follower.proof and self._follower.proof.from_start)

    def output(self, view: str) -> str:
        return super().output(re.sub(r"\A\[.*\n?(?:\[in tab .*\n)?", "", view))  # less the heading

    def heading(self) -> str:
        def shown(text: str, limit: int = LONGEST_HEADING) -> str:
            return short(" ".join(self.redact(text).split()), limit).replace("<", "&lt;")

        snapshot = self.page.snapshot
        lines = [" ".join(filter(None, [f"[{shown(snapshot.addresses[()])}]", shown(snapshot.title)]))]
        if len(self._tabs.open) > 1:
            names = [f"{number} {shown(title, 40)}" for number, title in enumerate(self._tabs.titles(), 1)]
            lines.append(f"[in tab {self._tabs.open.index(self.tab) + 1} of: {' | '.join(names[:10])}]")
        if snapshot.status == 401:
            lines.append(f"[{answer_of(401)}]")
        if snapshot.layer:
            lines.append("[a layer covers the page; deal with it first]")
        return "\n".join(lines) + "\n"

    def read_page(self) -> None:
        for _ in range(3):
            with suppress(NoSuchWindowException):
                if not self.dialog:
                    self._steps.news += self._tabs.follow()
                return super().read_page()
        raise Fault("the page's tabs keep closing")

    def observe(self) -> str:
        view, self._tab_in_view = super().observe(), self.tab
        return view

    def resolve(self, instruction: Instruction) -> Action:
        if not instruction.facts.ends and self._tab_in_view not in self.browser.devtools.sessions:
            raise ActionError("the tab has closed itself, so nothing was done")
        if instruction.verb == "read":
            return Action(instruction, self._read_file, instruction)
        if instruction.verb != "collect":
            return super().resolve(instruction)
        with self.driving():
            action = self.collector.resolve(instruction)
        question = Question("risk", "Scroll through the table?", f"The step is `{instruction}`.")
        collect = partial(self._collect, action.perform)
        return replace(action, perform=partial(self._perform_as, Deed(str(instruction), question), collect))

    def _collect(self, collect: Callable[[Instruction], str], step: Instruction) -> str:
        self._patience.for_pending(WAIT_S, reads_too=True)  # the rows that are shown may be on their way out
        try:
            report = collect(step)
        finally:
            self._just_read = False
        return "; ".join([report, *self.aftermath()])

    def _take_part(self, step: Instruction) -> Effect:
        return self.take_part(step) if self.take_part else self.take(self.resolve(step), step)

    def _read_file(self, step: Instruction) -> str:
        collected = filter(Path.exists, [self.collector.haul.path])
        files = [*self.saved_downloads(), *self.uploads.files, *collected]
        return read_part(files, step.file or "", 1 if step.number is None else step.number, self.redact)

    def take(self, action: Action, typed: Instruction) -> Effect:
        effect = super().take(action, typed)
        return replace(effect, answer=effect.answer or self.collector.answer()) if effect.ends else effect

    def saved_downloads(self) -> list[Path]:
        """With those that have arrived since the last step."""
        self._steps.news += self.downloads.take_whole()
        return list(self.downloads.saved)

    def assess(self, action: Action, node: Element | None, onto: Element | None) -> Action:
        before = self.requests.causes.latest
        if dialog := self.dialog:
            action, deed = self._assessor.in_dialog(action, dialog, before)
            action = self._identifier.lasting_answer(action, self.redact(dialog["message"]))
        else:
            sockets = self.requests.traffic.sockets_of(self.tab)
            action, deed = self._assessor.on_page(action, node, onto, before, sockets)
            action = self._identifier.lasting(action, node, onto)
        remarks = replace(action.remarks, was_harmless=lambda: not (deed.wrote or deed.spoke))
        return replace(action, perform=partial(self._perform_as, deed, action.perform), remarks=remarks)

    def _perform_as(self, deed: Deed, perform: Callable[[Instruction], str], step: Instruction) -> str:
        with self.driving(), self._steps.taking(step, deed, self.acting_for):
            before, writes = self.wording.snapshot, self.writes
            report = self._follower.follow(step, perform)
            if before and self.writes > writes and (rejection := sent_back(before, self.page.snapshot)):
                self.requests.outcomes.failed_write = rejection
                raise ActionError("; ".join(filter(None, [rejection, report])))
            return report

    def act(self, step: Instruction, node: Element | None, onto: Element | None) -> str:
        if step.facts.types and not self.dialog and self.page.is_secret(step.text or ""):
            self._prepare_for_secret(step.text or "", self.page.focus() if step.facts.at_focus else node)
        if step.key and _PASTES.fullmatch(step.key):
            self._refuse_to_paste_a_secret()
        match step.verb:
            case "goto":
                self._open(self._home.address(step.text or "", self._here))
            case "back":
                go_back(self.browser.devtools, self.tab)
                self._await_change(0)
            case "tab":
                self._tabs.switch(step.number or 0)
            case "upload" if node and self._steps.deed:
                return self._choosers.attach(
                    self.tab, node, self.uploads.named(step.text or ""), self._steps.deed
                )
            case "wait" if not step.text and self._patience.for_pending(WAIT_S, reads_too=True):
                self._await_change(0)
            case _ if step.facts.clicks and node and self._steps.deed and not self._patience.is_busy(node):
                report = super().act(step, node, onto)
                self._steps.news += self._patience.after_click(self._steps.deed, node)
                return report
            case _:
                return super().act(step, node, onto)
        return ""

    def _open(self, url: str) -> None:
        open_address(self.browser.devtools, self.tab, url)

    def _prepare_for_secret(self, text: str, field: Element | None) -> None:
        # Once more, because the page may have moved on by itself since the target was found.
        if field is None or field["act"] != "field":
            raise ActionError("a secret is typed only into a field")
        if not self._home.takes_secrets(text, self._assessor.addresses_around(field)):
            raise ActionError("a secret is typed only on the starting site, or on a login host named for it")
        self.page.call(field.frame, "conceal", field.id)

    def _refuse_to_paste_a_secret(self) -> None:
        """The clipboard may hold one that was copied where it belongs."""
        addresses = self._assessor.addresses_around(self.page.focus())
        with suppress(ActionError):
            if all(self._home.takes_secrets(value, addresses) for value in self.secrets.values.values()):
                return
        raise ActionError("the clipboard may hold a secret that is not meant for this site: use `fill`")

    def aftermath(self) -> list[str]:
        before, deed = self._document, self._steps.deed
        began = deed.began if deed else time.monotonic()
        reports = super().aftermath()
        for stirred in self._patience.after(self.tab, deed, began, lambda: self._document != before):
            if stirred:
                self._await_change(0)
            reports = super().aftermath()
            if self.dialog:
                break
        self._steps.news += self._patience.take_news()
        problems = self._turns.take_refusals()
        if not self.dialog and self._document != before:
            problems += self._arrival_problems()
        return self._steps.report(problems, [*reports, *self._choosers.take_news()])

    def _shows_login(self) -> bool:
        return bool(self._document) and any(
            node["type"] == "password" for node in self.page.snapshot.root.walk()
        )

    def _arrival_problems(self) -> list[str]:
        snapshot = self.page.snapshot
        address = snapshot.addresses[()]
        if snapshot.status >= 400:
            return [answer_of(snapshot.status)]
        if address.startswith(_ERROR_PAGE):
            return ["the page could not be loaded"]
        if address == "data:,":  # a new tab stays empty if its first address is refused or is a download
            return []
        # The guard sees no request for a page that a service worker or the history supplies.
        if refusal := self._guard.site_refusal(address):
            self._tabs.close(self.tab) if len(self._tabs.open) > 1 else self._open(self._home.url)
            self.read_page()
            return [refusal]
        return []

    def unfinished(self) -> Verdict | None:
        """Why the work cannot be called done, whatever the page shows. It waits for what is under way."""
        with self.driving():
            self._patience.for_the_end(self.tab)
        reasons = self._steps.unfinished() + self.collector.unfinished()
        return Verdict(False, "; ".join(reasons)) if reasons else None

    def check(self, answer: str) -> Verdict | None:
        with self.driving():
            return self.unfinished() or self._follower.verdict(self.target_wait_s, self.read_page)

    def reached(self) -> Verdict | None:
        with self.driving():
            verdict = self._follower.verdict(0, self.read_page)
        unfinished = self._steps.unfinished() or self.collector.unfinished()
        return verdict if verdict and verdict.passed and not unfinished else None

    def screenshot(self) -> bytes | None:
        with self.driving(), suppress(UnexpectedAlertPresentException):
            if not self.dialog:
                return covered_screenshot(self.page, self.secrets, self.read_page)
        return None
