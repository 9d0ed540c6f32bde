"""What became of the requests that steps caused, in words for a step's report."""

import threading
import time
from dataclasses import dataclass, field

from rci_agent.browser.chrome.traffic import Sent
from rci_agent.browser.policy.causes import Deed
from rci_agent.browser.policy.writes import identity, is_named_as_chatter, label

GIVE_UP_S = 120
LOGIN_HINT = (
    "the site wants a login, or the last one has run out: use its login page if it has one, or else the user "
    "can log in with --headed and --profile, or lend a login with --attach"
)


def answer_of(status: int) -> str:
    return f"the server answered {status}" + (f" ({LOGIN_HINT})" if status == 401 else "")


@dataclass(eq=False)
class _Watched:
    sent: Sent
    deed: Deed | None
    writes: bool
    since: float = field(default_factory=time.monotonic)  # when it was let go
    told: bool = False  # it has been called pending

    @property
    def pending(self) -> bool:
        return self.sent.pending and time.monotonic() - self.since < GIVE_UP_S

    @property
    def failure(self) -> str:
        """Pages probe for what may not exist, so a read fails only by a server's fault or a login."""
        status = self.sent.status
        if status >= 500 or status == 401 or (status >= 400 and self.writes):
            return answer_of(status)
        return self.sent.error if self.writes else ""

    @property
    def name(self) -> str:
        return label(self.sent) + (f" (from `{self.deed.instruction}`)" if self.deed else "")


class Outcomes:
    def __init__(self) -> None:
        self._watched: list[_Watched] = []
        self._lock = threading.Lock()
        self._login_told = False
        self.failure = ""  # of a request since the latest step that acted
        self.failed_write = ""

    def watch(self, sent: Sent, deed: Deed | None, *, writes: bool) -> None:
        """Without a deed, or as telemetry, it matters only if it shows that a login is needed."""
        if is_named_as_chatter(sent) and not (writes and sent.direct and sent.kind != "Ping"):
            return
        with self._lock:
            self._watched.append(_Watched(sent, deed, writes))

    def start_afresh(self) -> None:
        self.failure = self.failed_write = ""

    def pending(
        self, *, reads_too: bool = False, younger_than: float = GIVE_UP_S, of: Deed | None = None
    ) -> list[str]:
        since = time.monotonic() - younger_than
        return [
            each.name for each in self._pending(reads_too) if each.since > since and of in (None, each.deed)
        ]

    def pending_from(self, target: object) -> str:
        """A write that is still unanswered, from a step on this element."""
        fitting = (each for each in self._pending() if each.deed and each.deed.target == target)
        return next((label(each.sent) for each in fitting), "")

    def pending_twin(self, sent: Sent, deed: Deed) -> bool:
        """Whether an earlier step has sent the very same, and waits for the answer."""
        twins = (each for each in self._pending() if identity(each.sent) == identity(sent))
        return any(each.deed is not deed for each in twins)

    def take(self, *, pending_too: bool = True) -> tuple[list[tuple[Deed, str]], list[str]]:
        """The failures since the last call with their steps, and other news."""
        with self._lock:
            watched = self._watched
            self._watched = waiting = [each for each in watched if each.pending]
            waiting = list(waiting)
        failures, news = [], []
        for index, each in enumerate(watched):
            if each in waiting:
                if pending_too and each.deed and (each.writes or not each.told):
                    each.told = True
                    advice = ", so `wait` for it and do not send it again" if each.writes else ""
                    news.append(f"{each.name} is still pending{advice}")
            elif each.failure and self._was_mended(each, watched[index + 1 :]):
                continue
            elif each.deed is None:
                if each.sent.status == 401 and not self._login_told:
                    self._login_told = True
                    news.append(f"the page's own request {each.name} failed: {each.failure}")
            elif each.failure:
                self.failure = f"{each.name} failed: {each.failure}"
                self.failed_write = self.failure if each.writes else self.failed_write
                failures.append((each.deed, self.failure))
            elif each.told and each.sent.status:
                news.append(f"{each.name} has now been answered with {each.sent.status}")
            elif each.told and each.writes:
                news.append(f"{each.name} got no answer, so check whether it took effect")
        return failures, list(dict.fromkeys(news))

    def _pending(self, reads_too: bool = False) -> list[_Watched]:
        with self._lock:
            return [
                each for each in self._watched if each.deed and each.pending and (each.writes or reads_too)
            ]

    @staticmethod
    def _was_mended(failed: _Watched, later: list[_Watched]) -> bool:
        """The page may send it again by itself, as it does after it has renewed a token."""
        return any(
            identity(each.sent) == identity(failed.sent) and (each.pending or 0 < each.sent.status < 400)
            for each in later
        )
