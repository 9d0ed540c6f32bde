"""Health figures go to a model on another machine only after the person has seen them and agreed."""

from rci_agent.approval import Question
from rci_agent.errors import Stop
from rci_agent.models.base import Message, Model, Reply, Request
from rci_agent.models.templates import templates_of
from rci_agent.runtime.run import Run


def require_consent(run: Run, model: Model, text: str) -> None:
    """Raises `Stop` unless the text stays on this machine, or the person agrees that it leaves."""
    # A model that does not say where it runs could run anywhere.
    if not (destination := getattr(model, "destination", "a model that may be on another machine")):
        return
    if not run.allows(Question("send", f"Send this health information to {destination}?", text)):
        raise Stop(
            "declined",
            f"it was not agreed to send health figures to {destination}. Agree at a terminal, which --yes "
            "cannot do for you, or use a model on this machine",
        )


class Discreet:
    """A model that asks before each call, and shows every message that was not agreed to before."""

    def __init__(self, model: Model, run: Run) -> None:
        self.templates = templates_of(model)
        self.stepwise = getattr(model, "stepwise", None)  # these run here, so they send nothing
        self._model, self._run = model, run
        self._agreed: list[Message] = []

    def complete(self, request: Request) -> Reply:
        if new := [message for message in request.messages if message not in self._agreed]:
            text = "\n\n".join(f"[{message['role']}]\n{message['content']}" for message in new)
            require_consent(self._run, self._model, text)
            self._agreed += new
        return self._model.complete(request)

    def close(self) -> None:
        """The model is its owner's to close."""
