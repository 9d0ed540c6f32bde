"""Which step, if any, caused a request. Where that is in doubt, the latest step did."""

import math
import re
import time
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from rci_agent.approval import Question
from rci_agent.browser.chrome.traffic import Sent
from rci_agent.browser.policy.writes import carries, carries_start_of, endpoint, is_named_as_chatter, shape
from rci_agent.runtime.environment import Source

DEEDS_KEPT = 100
SHORTEST_TRACE = 3
REPEATS_OF_A_HEARTBEAT = 3


@dataclass(eq=False)
class Deed:
    """A step that was taken on the page, and so may have caused requests."""

    instruction: str
    question: Question  # what the approver is asked if it turns out to matter
    target: object = None  # equal for two steps on one element
    approved: bool = False
    source: Source = "caller"
    about: str = ""  # the control and its row or card, for the question about a menu or dialog that it opens
    typed: str = ""
    edits: bool = False  # it changed a control's state
    leaves: bool = False  # it is meant to lead to another page
    in_frame: bool = False
    refused: bool = False
    spoke: bool = False  # it sent a message on a socket
    wrote: bool = False  # a write of its has been answered with success
    shown: set[tuple[str, str]] = field(default_factory=set)  # the requests that its questions named
    began: float = 0.0
    ended: float = math.inf
    repeats: Counter[int] = field(default_factory=Counter)  # of what its timers sent, by shape

    @property
    def running(self) -> bool:
        return self.ended == math.inf

    def end(self) -> None:
        self.ended = time.monotonic()

    @property
    def trace(self) -> str:
        """The longest word that it typed, by which a request that saves the text is known, or ""."""
        word = max(re.findall(r"\w+", self.typed), key=len, default="")
        return word if len(word) >= SHORTEST_TRACE else ""


class Causes:
    def __init__(self, arrivals: Mapping[str, float]) -> None:
        self._arrivals = arrivals
        self._deeds: list[Deed] = []
        # What the page has been seen to send of its own accord.
        self._own_shapes: Counter[int] = Counter()
        self._own_endpoints: set[str] = set()

    @property
    def latest(self) -> Deed | None:
        return self._deeds[-1] if self._deeds else None

    def forget(self) -> None:
        self._deeds = []

    def add(self, deed: Deed) -> None:
        deed.began = time.monotonic()
        self._deeds = [*self._deeds[-DEEDS_KEPT:], deed]  # a copy, for other threads' sake

    def behind(self, sent: Sent) -> Deed | None:
        """Ask once for each request, since it learns what the page sends by itself."""
        deed = self._behind(sent)
        if deed and sent.rounds >= 0 and not deed.refused:
            deed.repeats[shape(sent)] += 1
        if deed is None or deed.repeats[shape(sent)] >= REPEATS_OF_A_HEARTBEAT:
            self._own_shapes[shape(sent)] += 1
            self._own_endpoints.add(endpoint(sent))
        return deed

    def _behind(self, sent: Sent) -> Deed | None:
        deeds = [deed for deed in self._deeds if deed.began <= sent.at]
        if deeds and (sent.kind == "Document" or sent.direct):
            return deeds[-1]
        if not sent.leaving:  # what a page sends as it loads is its own doing
            arrived = self._arrivals.get(sent.tab) or max(self._arrivals.values(), default=0.0)
            deeds = [deed for deed in deeds if deed.began > arrived or arrived > sent.at]
        if not deeds:
            return None
        last_approved = max((index for index, deed in enumerate(deeds) if deed.approved), default=-1)
        unapproved = deeds[last_approved + 1 :]
        # What a page has sent only once may be a save of its state, which differs from the next by a number.
        is_prompt = any(deed.began <= sent.at - sent.age <= deed.ended for deed in unapproved)
        is_usual = self._own_shapes[shape(sent)] > (is_prompt and sent.method != "GET")
        for deed in reversed(unapproved):
            # A shape keeps its plain words, so a usual request had any such word before it was typed.
            if deed.trace and not (is_usual and deed.trace.isalpha()) and carries(sent, deed.trace):
                return deed
            if deed.running and not is_usual and carries_start_of(sent, deed.typed):
                return deed
        chatter = is_named_as_chatter(sent)
        if is_usual or (chatter and endpoint(sent) in self._own_endpoints):
            return None
        edit = next((deed for deed in reversed(unapproved) if deed.edits and not deed.trace), None)
        edit = edit if sent.body else None
        if sent.leaving:
            return None if chatter else edit
        starter = next((deed for deed in reversed(deeds) if deed.began <= sent.at - sent.age), None)
        if starter is deeds[-1]:
            return starter
        # It comes from a timer that is older than the latest step.
        if chatter or sent.method == "GET":
            return None
        if starter and (not starter.approved or not sent.rounds):
            return starter
        # A heartbeat beats from its first round on, while an autosave is silent until there is an edit.
        return edit or (deeds[-1] if sent.rounds or sent.method != "POST" else None)
