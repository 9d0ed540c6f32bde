"""Sizes a step up before it is taken: its risk, the question about it, and its lasting form."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace

from rci_agent.approval import Question
from rci_agent.browser.chrome.devtools import DocumentGone
from rci_agent.browser.chrome.traffic import Sockets
from rci_agent.browser.page.elements import Element
from rci_agent.browser.page.reading import Page
from rci_agent.browser.policy.causes import Deed
from rci_agent.browser.policy.home import Home
from rci_agent.browser.policy.questions import Record, called, control_key, in_words, name_of, quoted
from rci_agent.browser.policy.risk import Circumstances, control_of, edits, risk_of
from rci_agent.browser.policy.sites import site_of
from rci_agent.browser.policy.uploads import Uploads
from rci_agent.instructions.parser import Instruction
from rci_agent.runtime.environment import Action


class Assessor:
    def __init__(self, page: Page, home: Home, uploads: Uploads, redact: Callable[[str], str]) -> None:
        self._page, self._home, self._uploads, self._redact = page, home, uploads, redact

    def on_page(
        self,
        action: Action,
        node: Element | None,
        onto: Element | None,
        before: Deed | None,
        sockets: Sockets,
    ) -> tuple[Action, Deed]:
        """`before` is the last step that acted."""
        step, addresses = action.instruction, self.addresses_around(node)
        control = node and control_of(node)
        name = name_of(node) or name_of(control) if node and control else ""
        risk = risk_of(step, node, Circumstances(name, self._only_opens(step, control), sockets))
        record = Record.around(self._page, node, self._redact)
        if step.target and record.words == step.target.value:  # a label, or a heading that says the same
            record = replace(record, words="")
        # A menu, or a dialog that only says "Are you sure?", is about the record whose button opened it.
        opener = before.about if before and record.in_layer else ""
        may_open = step.verb == "rightclick" or (
            record.is_item and step.facts.clicks and not edits(step, node)
        )
        is_field = control is not None and control["act"] in ("field", "list")
        about = opener or (f"{called(node)}{record}" if may_open and not is_field else "")
        where = (
            "" if step.verb in ("goto", "back") else f"{record}, after {opener}" if opener else str(record)
        )
        words = in_words(step, self._redact(step.text or ""), node, onto) + where
        action = replace(
            action,
            lasting=self._lasting(step),
            control=control_key(step, node, addresses[-1] or addresses[0]),
        )
        action, deed = self._asked_as(action, words, f"{called(node)}{record}", risk, addresses)
        deed.target = node and (self._page.snapshot.document, node.frame, node.id)
        deed.about, deed.edits, deed.in_frame = about, edits(step, node), bool(node and node.frame)
        deed.leaves = step.verb in ("goto", "back") or bool(step.facts.clicks and control and control["href"])
        return action, deed

    def in_dialog(
        self, action: Action, dialog: Mapping[str, str], before: Deed | None
    ) -> tuple[Action, Deed]:
        message = quoted(self._redact(dialog["message"]))
        words = f"Answer OK to {message}"
        words += f", after {before.about}" if before and before.about else ""
        risk = risk_of(action.instruction, None, Circumstances(dialog=dialog))
        return self._asked_as(action, words, message, risk, [dialog["url"]])

    def addresses_around(self, node: Element | None) -> list[str]:
        """The tab's, and that of the element's frame."""
        known = self._page.snapshot.addresses
        frame = () if node is None else (*node.frame, node.id) if node["frame"] else node.frame
        return [known[()], known.get(frame, "")]

    def _asked_as(
        self, action: Action, words: str, what: str, risk: str, addresses: list[str]
    ) -> tuple[Action, Deed]:
        step, site = action.instruction, site_of(addresses[-1]) or site_of(addresses[0])
        action = replace(
            action,
            touches=f"{what} at {site}",
            risk=risk,
            question=f"{words}?" if risk else "",
            takes_secrets=not step.facts.types or self._home.takes_secrets(step.text or "", addresses),
        )
        question = Question("risk", f"{words}?", f"The step is `{step}`.", action.control)
        return action, Deed(str(step), question, approved=bool(risk))

    def _only_opens(self, step: Instruction, control: Element | None) -> bool:
        with suppress(DocumentGone):
            if control and control["act"] != "field" and (step.facts.clicks or step.facts.at_focus):
                return bool(self._page.call(control.frame, "onlyOpens", control.id))
        return False

    def _lasting(self, step: Instruction) -> Instruction:
        """`page/identities.py` then gives it its lasting targets."""
        if step.verb == "goto":
            here = self._page.snapshot.addresses[()]
            return replace(step, text=self._home.lasting_address(step.text or "", here))
        return (
            replace(step, text=str(self._uploads.named(step.text or ""))) if step.verb == "upload" else step
        )
