"""A model's work on one goal. This is all that a method holds, so it can act only through the operator."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from rci_agent.agent.admissible import nearest
from rci_agent.agent.briefing import Briefing, Opening
from rci_agent.agent.conversation import Conversation
from rci_agent.agent.memory import earlier_goals, kept_facts
from rci_agent.agent.replies import reply_grammars
from rci_agent.approval import Review
from rci_agent.errors import ActionError, ContextOverflow, SetupError, Stop
from rci_agent.instructions.extraction import instructions_in
from rci_agent.instructions.parser import Instruction, parse
from rci_agent.instructions.verbs import help_text
from rci_agent.models.base import Model
from rci_agent.models.templates import templates_of
from rci_agent.runtime.batch import Batch, take_in_turn
from rci_agent.runtime.loops import GrowthWatch
from rci_agent.runtime.operator import Operator, Step
from rci_agent.tools import Tool

GROUNDING_RETRIES = 3
SUGGESTIONS = 3
CONVERSATION_LIMIT = 120_000
# Some servers drop old messages in silence. Past this size, each message repeats the goal, plan and notes.
RECALL_FROM = 6_000


class Pursuit:
    """A model's work on one goal. A method is a function that is given one (docs/research.md).

    Args:
        operator: What takes the steps. A method is handed its pursuit, and never makes one.
        model: Who is asked.
        tools: What the model may call within a reply.
        notes: Facts from the user's side, which the model is told at the start.
    """

    def __init__(
        self, operator: Operator, model: Model, tools: Mapping[str, Tool], notes: Sequence[str] = ()
    ) -> None:
        self._operator, self._run, self._model = operator, operator.run, model
        self.goal = operator.goal
        self.repetition = ""  # what the last replies have repeated, when that starts to look like a loop
        unusable = {"ask": not self._run.has_respondent, "screenshot": self._is_blind}
        self._opening = Opening(
            verbs=help_text(verb for verb in operator.verbs if not verb.advanced),
            advanced_verbs=help_text(v for v in operator.verbs if v.advanced and not unusable.get(v.name)),
            tools=[
                {"name": t.name, "description": t.description, "example": t.example} for t in tools.values()
            ],
            useful_tools=[tool.name for tool in tools.values() if tool.may_help_with(self.goal)],
            notes=list(notes),
            secrets=list(self._run.secrets.values),
            variables=operator.variables,
            plan="",
            earlier=earlier_goals(operator),
        )
        templates = templates_of(model)
        self._briefing = Briefing(templates, self.goal, operator.place)
        self._chat = Conversation(model, self._briefing.system(self._opening), self._run, tools)
        # A command's output cannot be looked at again, and a tuned model has never met a dropped page.
        self._renews_pages = operator.place == "browser" and not templates.own
        self._growth = GrowthWatch()
        self._looked_again = False  # since the last step, so that the trace does not hold the view yet
        self._untold: list[Step] = []
        self._unrun = ""
        self._picture: bytes | None = None

    @property
    def view(self) -> str:
        """The page or the screen as it was last read."""
        return self._operator.observation.text

    @property
    def _is_blind(self) -> bool:
        """A model finds this out when its endpoint first refuses a picture."""
        return getattr(self._model, "blind", False)

    def ask(self, stage: str, /, **values: Any) -> str:
        """The model's reply to the template `<stage>.md`, after any news of the page.

        Args:
            stage: The name of one of our templates, or of one in the agent's `prompts`.
            values: More variables for that template.
        """
        operator = self._operator
        self._run.require_time()
        if self._renews_pages and not (self._untold or self._chat.is_new):
            # The page may have finished loading while the plan was written.
            self._looked_again |= operator.observation.text != operator.current().text
        told = (step[part] for step in operator.history for part in ("instruction", "report"))
        self._chat.tools.distrust(
            "\n".join([operator.observation.text, *told, *(s.view for s in self._untold)])
        )
        cost = self._briefing.cost_of_repeating(operator.observation.text) if self._renews_pages else 0
        if self._renews_pages and self._chat.drop_old_pages(cost):
            self._briefing.forget_view()
        if self._chat.size > CONVERSATION_LIMIT:
            self._start_afresh()
        while True:
            is_opening = self._chat.is_new
            try:
                reply = self._send(stage, values | ({"unrun": self._unrun} if self._unrun else {}))
            except ContextOverflow:
                if is_opening:
                    if not (self._picture or operator.shrink_view()):
                        raise
                    self._looked_again, self._picture = True, None
                self._start_afresh()
            else:
                self._looked_again, self._untold, self._unrun, self._picture = False, [], "", None
                return reply

    def _start_afresh(self) -> None:
        self._chat.forget()
        self.record("notice", text="The prompt outgrew the model's window; going on from a summary.")

    def _send(self, stage: str, values: dict[str, Any]) -> str:
        operator = self._operator
        view, facts = operator.observation.text, kept_facts(operator.events)
        opening: Opening | None = {**self._opening, "facts": facts} if self._chat.is_new else None
        if not opening and self._chat.size + len(view) > RECALL_FROM:
            values = values | {"recall": {"plan": self._opening["plan"], "facts": facts}}
        steps = operator.history
        for back, step in enumerate(reversed(self._untold), 1):
            steps[-back] = {**steps[-back], "view": step.view}
        prompt = replace(self._briefing.message(stage, values, view, steps, opening), picture=self._picture)
        made_from: dict[str, Any] = {"values": values}
        made_from |= ({"opening": opening} if opening else {}) | (
            {"view": view} if self._looked_again else {}
        )
        grammars = reply_grammars(stage, operator.verbs, operator.controls())
        return self._chat.ask(stage, prompt, *grammars, made_from, as_written=True)

    def adopt(self, plan: str) -> None:
        """Keep the plan for when the conversation has to start afresh.

        Args:
            plan: Its text.
        """
        self._opening["plan"] = plan

    def review(self, plan: str) -> Review:
        """Show a plan to the approver, who may edit it, comment on it or end the episode.

        Args:
            plan: Its text.
        """
        review = self._run.review(plan)
        if review.plan != plan:
            self.adopt(review.plan)
            self._chat.forget()  # so that the person's plan is the only one that the model sees
        return review

    def follow(self, reply: str, retries: int = GROUNDING_RETRIES) -> list[tuple[Instruction, Step]]:
        """Take the steps of a reply, as far as they can be taken. Raises `Stop` when the episode is over.

        This is agent grounding: a reply goes back, with the reason, until its first step can be taken.

        Args:
            reply: Text that holds one instruction, or a `Do:` line for each of several.
            retries: How often it may go back before the episode fails.
        """
        while True:
            before, batch = self._operator.state(), self._take(reply)
            self._looked_again = not batch.taken or bool(batch.left and batch.taken[-1][1].ok)
            self._picture = self._operator.observation.marked
            if self._looked_again:  # a name may have been waited for
                self._operator.look()
            if batch.taken:
                break
            self.record("rejected", reply=reply, reason=batch.reason)
            if retries == 0:
                raise Stop("failed", f"the model gave no usable instruction: {batch.reason}")
            retries -= 1
            reply = self.ask("agent_grounding", reason=batch.reason, near=self._suggestions(batch, reply))
        self._leave_unrun(batch.left, batch.reason)
        self._untold += (steps := [step for _, step in batch.taken])
        self.repetition = self._growth.note(
            [step.instruction for step in steps],
            "".join(step.report for step in steps),
            before,
            self._operator.state(),
        )
        return batch.taken

    def _take(self, reply: str) -> Batch:
        try:
            instructions = instructions_in(reply, self._operator.verbs)
            if self._is_blind and any(each.at and not each.target for each in instructions):
                raise ActionError("you have seen no picture to take that point from")
        except ActionError as error:
            return Batch([], (), str(error))
        return take_in_turn(self._operator, instructions, "model")

    def set_aside(self, reply: str, reason: str) -> None:
        """The instructions of this reply will not be taken, and the model is told so.

        Args:
            reply: What the model wrote.
            reason: What it is told.
        """
        with suppress(ActionError):
            self._leave_unrun(instructions_in(reply, self._operator.verbs), reason)

    def _leave_unrun(self, instructions: Sequence[Instruction], reason: str) -> None:
        if instructions:
            self.record("unrun", instructions=list(map(str, instructions)), reason=reason)
            rest = f", nor the {len(instructions) - 1} after it" if instructions[1:] else ""
            self._unrun = f"`{str(instructions[0])[:200]}` was not run{rest}: {reason}"

    def act(self, instruction: Instruction | str) -> Step:
        """Take one step, with no call to the model. Raises `Stop` when the episode is over.

        Args:
            instruction: Such as `click "Save"` or `done`. A malformed one raises `ActionError`.
        """
        if isinstance(instruction, str):
            instruction = parse(instruction, self._operator.verbs)
        self._untold.append(step := self._operator.act(instruction, "model"))
        self._picture = self._operator.observation.marked
        return step

    def nearest(self, words: str) -> list[tuple[float, Instruction]]:
        """What the page admits, the most like these words first.

        Args:
            words: A step in free words.
        """
        if self._operator.place != "browser":
            raise SetupError("a terminal admits any command, so --method translate is for the browser only")
        return nearest(words, self.goal, self._operator.controls())

    def record(self, kind: str, /, **fields: Any) -> None:
        """Add an event to the trace. The report shows it too.

        Args:
            kind: Its `type`.
            fields: What it holds, as values that JSON can store.
        """
        self._run.record(kind, **fields)

    def _suggestions(self, batch: Batch, reply: str) -> list[str]:
        """Only ever offered to the model. A guess is never acted on."""
        words = str(batch.left[0]) if batch.left[1:] else reply.split("\n")[-1]
        try:
            ranked = self.nearest(words) if self._operator.controls() else []
        except SetupError as error:  # a hint is not worth a run
            self.record("notice", text=str(error))
            return []
        return [str(instruction) for _, instruction in ranked[:SUGGESTIONS]]
