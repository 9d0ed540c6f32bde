"""What the person approves once, for all the rows of a job: more of what they allowed in the first."""

from dataclasses import dataclass, field

from rci_agent.approval import Question


@dataclass
class Consent:
    given: bool = False
    replaying: bool = False  # the steps are the script's, and no model has taken over
    applies: bool = False  # changes to a folder need no review
    _controls: set[str] = field(default_factory=set)  # of the risky steps that were allowed

    def note_allowed(self, question: Question) -> None:
        if question.kind == "risk":
            self._controls.add(question.control)

    def covers(self, question: Question) -> bool:
        if question.kind == "apply":
            return self.applies
        if question.kind != "risk" or not (self.given and self._controls):
            return False
        return self.replaying or (bool(question.control) and question.control in self._controls)
