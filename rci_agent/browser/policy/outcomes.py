"""What became of the requests that steps caused, in words for a step's report."""

import json
import re
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlsplit

from rci_agent.browser.chrome.traffic import Sent
from rci_agent.browser.policy.causes import Deed
from rci_agent.browser.policy.writes import identity, is_named_as_chatter, label

GIVE_UP_S = 120
SHORTEST_DEBOUNCE_S = 0.2
LOGIN_HINT = (
    "the site wants a login, or the last one has run out: use its login page if it has one, or else the user "
    "can log in with --headed and --profile, or lend a login with --attach"
)
_ASKS = re.compile(r"(get|fetch|list|search|query|find|lookup|count)(all)?|(get|fetch)[a-z]+")
_PAGING = re.compile(r"page|(page|per)(size|page|number)|size|limit|offset|skip|cursor|sort(by)?|orderby")
_VERSION = re.compile(r"/v\d+(?=/)")


def answer_of(status: int) -> str:
    return f"the server answered {status}" + (f" ({LOGIN_HINT})" if status == 401 else "")


@dataclass(frozen=True)
class Failure:
    deed: Deed | None
    text: str
    of_write: bool


@dataclass(eq=False)
class _Watched:
    sent: Sent
    deed: Deed | None
    writes: bool
    since: float = field(default_factory=time.monotonic)  # when it was let go
    told: bool = False  # it has been called pending
    follows: list["_Watched"] = field(default_factory=list)  # its step's that had succeeded when it left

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
    def is_early_draft(self) -> bool:
        """An autosave, or a check as one types, is often turned down until the rest of the form is filled."""
        by_the_way = self.sent.age >= SHORTEST_DEBOUNCE_S or (
            self.deed and self.deed.typed and "\n" not in self.deed.typed
        )
        return self.sent.status in (400, 422) and self.sent.kind != "Document" and bool(by_the_way)

    @property
    def is_side_read(self) -> bool:
        """What the step asked for was granted, and then the page probed by POST for something to show."""
        # A body that seems empty may be a file, which the browser does not show us.
        granted = any(each.writes or self.sent.body for each in self.follows)
        refused = self.sent.status in (403, 404, 405, 501) or any(each.writes for each in self.follows)
        return granted and refused and not self.sent.direct and _only_asks(self.sent)

    @property
    def succeeded(self) -> bool:
        return 0 < self.sent.status < 400

    @property
    def ending(self) -> str:
        """For one that has not failed. Only one that was called pending needs a word."""
        if self.told and self.sent.status:
            return f"{self.name} has now been answered with {self.sent.status}"
        return f"{self.name} got no answer, so check whether it took effect" * (self.told and self.writes)

    @property
    def name(self) -> str:
        return label(self.sent) + (f" (from `{self.deed.instruction}`)" if self.deed else "")


class Outcomes:
    def __init__(self) -> None:
        self._watched: list[_Watched] = []
        self._lock = threading.Lock()
        self._login_told = False
        self.shows_login: Callable[[], bool] = bool  # then the page's own 401 is no news
        self._fresh_since = 0.0
        self.failed_write = ""  # since the latest step that acted
        self.writes = 0  # how many the steps have caused
        self.failures: list[tuple[str, bool]] = []  # all so far, each with whether it was a write

    def watch(self, sent: Sent, deed: Deed | None, *, writes: bool) -> None:
        """Without a deed, or as telemetry, it matters only if it shows that a login is needed."""
        if is_named_as_chatter(sent) and not (writes and sent.direct and sent.kind != "Ping"):
            return
        with self._lock:
            follows = [each for each in self._watched if writes and each.deed is deed and each.succeeded]
            self._watched.append(_Watched(sent, deed, writes, follows=follows))
            self.writes += bool(deed and writes)

    def start_afresh(self) -> None:
        self.failed_write, self._fresh_since = "", time.monotonic()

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
        return any(each.told and each.deed is not deed for each in twins)

    def take(self, *, pending_too: bool = True) -> tuple[list[Failure], list[str]]:
        """The failures since the last call, and other news."""
        with self._lock:
            watched = self._watched
            waiting = [each for each in watched if each.pending]
            self._watched = list(waiting)
        ended = [each for each in watched if each not in waiting]
        for each in ended:
            if each.deed and each.writes and each.succeeded:
                each.deed.wrote = True
        failures, news = [], []
        for each in ended:
            if not each.failure:
                news.append(each.ending)
            elif not _was_sent_again(each, watched):
                failure = Failure(each.deed, f"{each.name} failed: {each.failure}", each.writes)
                if each.deed and each.is_side_read:
                    news.append(f"in the background, {failure.text}, but that request only reads")
                elif each.deed and each.is_early_draft:
                    news.append(f"in the background, {failure.text}")
                    if each.deed.began >= self._fresh_since:
                        self.failed_write = failure.text
                # If its write took effect, a step that is called failed would be repeated.
                elif each.deed and (each.writes or not each.deed.wrote):
                    failures.append(failure)
                    news.append(_partly_done(each, ended))
                    self.failures.append((failure.text, each.writes))
                    self.failed_write = failure.text if each.writes else self.failed_write
                elif each.deed or (
                    each.sent.status == 401 and not self._login_told and not self.shows_login()
                ):
                    self._login_told |= each.deed is None
                    news.append(f"in the background, {failure.text}")
        for each in waiting:
            if pending_too and each.deed and (each.writes or not each.told):
                each.told = True
                advice = ", so `wait` for it and do not send it again" if each.writes else ""
                news.append(f"{each.name} is still pending{advice}")
        return failures, list(dict.fromkeys(filter(None, news)))

    def _pending(self, reads_too: bool = False) -> list[_Watched]:
        with self._lock:
            return [
                each for each in self._watched if each.deed and each.pending and (each.writes or reads_too)
            ]


def _partly_done(failed: _Watched, ended: list[_Watched]) -> str:
    done = (label(each.sent) for each in ended if each.deed is failed.deed and each.writes and each.succeeded)
    name = next(done, "")
    return name and f"{name} of the same step succeeded, so check what took effect before you repeat it"


def _was_sent_again(failed: _Watched, watched: list[_Watched]) -> bool:
    """The page may do so by itself, as it does after it has renewed a token."""
    later = watched[watched.index(failed) + 1 :]
    return any(
        identity(each.sent) == identity(failed.sent) and (each.pending or each.succeeded) for each in later
    )


def _only_asks(sent: Sent) -> bool:
    """Its address ends in a word for reading and names no record, and it carries nothing to store."""
    address = urlsplit(sent.url)
    path = _VERSION.sub("", address.path).rstrip("/")
    if sent.method != "POST" or sent.kind not in ("XHR", "Fetch") or re.search(r"\d", path):
        return False
    try:
        fields = json.loads(sent.body or "{}")
    except (ValueError, RecursionError):
        fields = dict(parse_qsl(sent.body, keep_blank_values=True))
    return (
        isinstance(fields, dict)
        and bool(_ASKS.fullmatch(_letters(path.rpartition("/")[2])))
        and all(_PAGING.fullmatch(_letters(name)) for name in [*fields, *dict(parse_qsl(address.query))])
    )


def _letters(name: str) -> str:
    return re.sub(r"[-_]", "", name).lower()
