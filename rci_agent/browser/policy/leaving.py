"""A page's warning that leaving it would lose unsaved work."""

from dataclasses import replace
from functools import partial

from rci_agent.browser.chrome.devtools import Params
from rci_agent.browser.chrome.launch import Browser
from rci_agent.browser.chrome.turns import Turns
from rci_agent.browser.policy.causes import Causes, Deed

WARNING = "the page warned that unsaved work may be lost"


class LeaveWarnings:
    """A model is first kept on the page and told. To leave after all is a risky step."""

    def __init__(self, browser: Browser, causes: Causes, turns: Turns) -> None:
        self._browser, self._causes, self._turns = browser, causes, turns
        self._warned = ""  # the instruction that was last kept from leaving
        self._deed: Deed | None = None  # the one behind the warning that is open
        self._answers: list[bool] = []  # whether the page was left, for each warning since the last report
        browser.devtools.on_leave_warning = self._opened
        browser.devtools.handlers["Page.javascriptDialogClosed"] = self._closed

    def close(self) -> None:
        self._browser.devtools.on_leave_warning = None

    def take(self) -> tuple[list[str], list[str]]:
        """A problem if the page was not left, and news if it was."""
        answers, self._answers = self._answers, []
        if not answers:
            return [], []
        # The driver accepts such a warning whenever it comes to hear of it, which could hit a later dialog.
        self._browser.driver.window_handles  # noqa: B018
        if answers[-1]:
            return [], [f"{WARNING}, and was left all the same"]
        return [f"{WARNING}, so it was not left: save the work first, or repeat the step to leave anyway"], []

    def _opened(self, session: str) -> None:
        self._deed = self._causes.latest
        answer = partial(self._browser.devtools.send, "Page.handleJavaScriptDialog", session)
        self._turns.decide(self._leaves, lambda leaves: answer(accept=leaves))

    def _leaves(self) -> bool:
        deed = self._deed
        if deed is None or deed.source == "script":
            return True
        if deed.source == "model" and self._warned != deed.instruction:
            self._warned = deed.instruction
            return False
        self._warned = ""
        detail = f"The page warns that unsaved work may be lost. {deed.question.detail}"
        deed.approved = deed.approved or self._turns.ask(replace(deed.question, detail=detail))
        return deed.approved

    def _closed(self, event: Params, session: str) -> None:
        if self._deed:
            self._answers.append(event["result"])
            self._deed = None
