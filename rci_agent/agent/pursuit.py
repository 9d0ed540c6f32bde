"""A model's work on one goal. This is all that a method holds, so it can act only through the operator."""

from collections.abc import Mapping, Sequence
from typing import Any

from rci_agent.agent.admissible import nearest
from rci_agent.agent.briefing import Briefing, Opening
from rci_agent.agent.conversation import Conversation
from rci_agent.agent.replies import read_instruction, reply_grammars
from rci_agent.approval import Review
from rci_agent.errors import ActionError, ContextOverflow, SetupError, Stop
from rci_agent.instructions.parser import Instruction
from rci_agent.instructions.verbs import help_text
from rci_agent.models.base import Model
from rci_agent.models.templates import templates_of
from rci_agent.runtime.operator import Operator, Step
from rci_agent.tools import Tool

GROUNDING_RETRIES = 3
SUGGESTIONS = 3
CONVERSATION_LIMIT = 120_000


class Pursuit:
    def __init__(
        self, operator: Operator, model: Model, tools: Mapping[str, Tool], notes: Sequence[str] = ()
    ) -> None:
        self._operator, self._run = operator, operator.run
        self.goal = operator.goal
        self._opening = Opening(
            verbs=help_text([v for v in operator.verbs if not (v.advanced and templates_of(model).own)]),
            tools=[
                {"name": t.name, "description": t.description, "example": t.example} for t in tools.values()
            ],
            notes=list(notes),
            secrets=list(self._run.secrets.values),
            plan="",
        )
        self._briefing = Briefing(templates_of(model), self.goal, operator.place)
        self._chat = Conversation(model, self._briefing.system(self._opening), self._run, tools)
        self._looked_again = False  # since the last step, so that the trace does not hold the view yet

    def ask(self, stage: str, /, **values: Any) -> str:
        """The model's reply to the template `<stage>.md`, after any news of the page."""
        operator = self._operator
        self._run.require_time()
        steps = operator.history
        told = (step[part] for step in steps for part in ("instruction", "report"))
        self._chat.tools.distrust("\n".join([operator.observation.text, *told]))
        if self._chat.size > CONVERSATION_LIMIT:
            self._chat.forget()
        while True:
            view, opening = operator.observation.text, self._opening if self._chat.is_new else None
            message = self._briefing.message(stage, values, view, steps, opening)
            grammars = reply_grammars(stage, operator.verbs, operator.controls())
            made_from: dict[str, Any] = {"values": values}
            made_from |= ({"opening": opening} if opening else {}) | (
                {"view": view} if self._looked_again else {}
            )
            try:
                reply = self._chat.ask(stage, message, *grammars, made_from)
            except ContextOverflow:
                if opening:
                    if not operator.shrink_view():
                        raise
                    self._looked_again = True
                self._chat.forget()
                self.record("notice", text="The prompt outgrew the model's window; going on from a summary.")
            else:
                self._looked_again = False
                return reply

    def adopt(self, plan: str) -> None:
        """Keep the plan for when the conversation has to start afresh."""
        self._opening["plan"] = plan

    def review(self, plan: str) -> Review:
        review = self._run.review(plan)
        if review.plan != plan:
            self.adopt(review.plan)
            self._chat.forget()  # so that the person's plan is the only one that the model sees
        return review

    def ground(self, reply: str, retries: int = GROUNDING_RETRIES) -> Instruction:
        """Agent grounding: a reply goes back, with the reason, until it is a usable instruction."""
        while True:
            try:
                instruction = read_instruction(reply, self._operator.verbs)
                self._operator.resolve(instruction)
            except ActionError as error:
                self.record("rejected", reply=reply, reason=str(error))
                if retries == 0:
                    raise Stop("failed", f"the model gave no usable instruction: {error}") from error
                retries -= 1
                self._operator.look()
                self._looked_again = True
                reply = self.ask("agent_grounding", reason=str(error), near=self._suggestions(reply))
            else:
                return instruction

    def act(self, instruction: Instruction) -> Step:
        """Raises `Stop` when the episode is over."""
        return self._operator.act(instruction, "model")

    def nearest(self, words: str) -> list[tuple[float, Instruction]]:
        """What the page admits, the most like these words first."""
        if self._operator.place != "browser":
            raise SetupError("a terminal admits any command, so --method translate is for the browser only")
        return nearest(words, self.goal, self._operator.controls())

    def record(self, kind: str, /, **fields: Any) -> None:
        self._run.record(kind, **fields)

    def _suggestions(self, reply: str) -> list[str]:
        """Only ever offered to the model. A guess is never acted on."""
        try:
            ranked = self.nearest(reply.split("\n")[-1]) if self._operator.controls() else []
        except SetupError as error:  # a hint is not worth a run
            self.record("notice", text=str(error))
            return []
        return [str(instruction) for _, instruction in ranked[:SUGGESTIONS]]
