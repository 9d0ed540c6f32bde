"""Asks the model, and keeps each reply. A resumed run takes the same steps, and finds its replies here."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from rci_agent.agent.conversation import Conversation
from rci_agent.errors import Stop
from rci_agent.models.base import Model
from rci_agent.models.templates import templates_of
from rci_agent.runtime.run import Run
from rci_agent.storage import write_whole
from rci_agent.writing.prose import Unusable

TRIES = 3
CALLS_AT_ONCE = 4

Item = TypeVar("Item")
Read = TypeVar("Read")
Form = TypeVar("Form", bound=BaseModel)


class GaveUp(Stop):
    def __init__(self, reason: str) -> None:
        super().__init__("failed", reason)


@dataclass
class Scribe:
    run: Run
    model: Model
    folder: Path
    _unsettled: list[Path] = field(default_factory=list)

    def ask(self, stage: str, read: Callable[[str], Read], /, **values: Any) -> Read:
        """The reply as `read` makes it. One that it finds `Unusable` is asked for again, with the reason."""
        templates, objection = templates_of(self.model), ""
        system, task = templates.render("write_system"), templates.render(stage, **values)
        for attempt in range(1, TRIES + 1):
            again = templates.render("write_again", objection=objection, attempt=attempt) if objection else ""
            reply = self._reply(stage, system, f"{task}\n\n{again}".strip())
            try:
                return read(reply)
            except Unusable as error:
                objection = str(error)[:400]
                self.run.record("rejected", reply=reply, reason=objection)
        raise GaveUp(
            f"the model gave no usable reply to {stage} in {TRIES} tries: {objection}. "
            f"Its last reply began {reply[:150]!r}"
        )

    def side_by_side(self, work: Callable[[Item], Read], items: Iterable[Item]) -> list[Read]:
        # A call is counted once it is answered, so near the limit they go one at a time.
        calls_left = self.run.budget.max_calls - self.run.budget.spent.model_calls
        # Unlike an executor's threads, these do not keep Ctrl-C waiting for a slow reply.
        with ThreadPool(CALLS_AT_ONCE if calls_left > CALLS_AT_ONCE * TRIES else 1) as pool:
            return pool.map(work, items, chunksize=1)

    def settle(self) -> None:
        """The replies so far have led to something that stays."""
        self._unsettled.clear()

    def forget_unsettled(self) -> None:
        """They led to a failure, which the next run would only repeat if it found them."""
        for path in self._unsettled:
            path.unlink(missing_ok=True)

    def _reply(self, stage: str, system: str, prompt: str) -> str:
        path = self.folder / f"{digest(system, prompt)}.txt"
        self._unsettled.append(path)
        if not path.exists():
            self.run.require_time()
            write_whole(path, Conversation(self.model, system, self.run).ask(stage, prompt))
        return path.read_bytes().decode()


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:20]


def filled(form: type[Form], reply: str) -> Form:
    """The JSON object in a reply."""
    try:
        return form.model_validate_json(reply[reply.find("{") : reply.rfind("}") + 1])
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        raise Unusable(f"it was not the JSON object that was asked for ({where} {first['msg']})") from None
