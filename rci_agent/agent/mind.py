"""An agent that is ready to work: its model is connected and its tools are loaded."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from rci_agent.agent.job import Job
from rci_agent.agent.methods.direct import direct
from rci_agent.agent.methods.rci import rci
from rci_agent.agent.pursuit import Pursuit
from rci_agent.errors import SetupError, Stop
from rci_agent.instructions.parser import Instruction
from rci_agent.instructions.scripts import ScriptLine
from rci_agent.models.base import Model
from rci_agent.runtime.budget import Budget
from rci_agent.runtime.operator import Operator, Step
from rci_agent.runtime.result import Result
from rci_agent.tools import Tool, toolbox

Method = Callable[[Pursuit], None]


@dataclass(frozen=True)
class Mind:
    method: Method
    model: Model | None
    tools: Mapping[str, Tool] = field(default_factory=lambda: toolbox(with_experts=False))
    # Given a line of a script that has failed, it may know the lines to go on with in place of the rest.
    way_round: Callable[[ScriptLine, Step], Sequence[ScriptLine]] = lambda line, step: ()

    def work_on(
        self,
        operator: Operator,
        job: Job | None = None,
        budget: Budget | None = None,
        notes: Sequence[str] = (),
    ) -> Result:
        """One episode. A script goes first, and from a line that fails the model takes over, if there is one.

        Without a job, the goal is the environment's own.
        """
        job = job or Job()
        operator.purpose = job.purpose

        def work() -> None:
            method, can_take_over = self.method, bool(job.goal and self.model)
            if job.script:
                reason = self._replay(operator, job.script, leaves_answer=can_take_over and job.is_question)
                if not can_take_over:
                    raise Stop("failed", reason)
                if reason:
                    text = f"The script stopped, so the agent takes over ({reason})."
                    operator.run.record("notice", text=text)
                else:
                    method = direct  # only the answer is left, and that needs no plan
            model = self.required_model()

            def converse(method: Callable[[Pursuit], None]) -> None:
                method(Pursuit(operator, model, self.tools, [*notes, *operator.notes()]))

            models = getattr(model, "stepwise", None)
            if method is rci and models and (page := operator.outline()):
                from rci_agent.agent.stepwise.method import stepwise  # it loads NumPy and ONNX Runtime

                stepwise(operator, page, models, converse)
            else:
                converse(method)

        return operator.attempt(work, job.goal, job.check, budget)

    def required_model(self) -> Model:
        if self.model is None:
            raise SetupError("this needs a model: name one with --model")
        return self.model

    def _replay(self, operator: Operator, script: Sequence[ScriptLine], *, leaves_answer: bool) -> str:
        """Returns only if it did not end the episode: with the reason, or "" if it left the answer."""
        end = ScriptLine(0, Instruction("done"))
        for line in [*script, end]:
            if leaves_answer and line.instruction == end.instruction:
                break
            if (step := operator.act(line.instruction, "script" if line.is_users else "caller")).ok:
                continue
            if rest := self.way_round(line, step):
                return self._replay(operator, rest, leaves_answer=leaves_answer)
            return step.report if line is end else f"line {line.number}, `{line.instruction}`: {step.report}"
        return ""
