"""An agent that is ready to work: its model is connected and its tools are loaded."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from rci_agent.agent.job import Job
from rci_agent.agent.pursuit import Pursuit
from rci_agent.errors import SetupError, Stop
from rci_agent.instructions.parser import Instruction
from rci_agent.instructions.scripts import ScriptLine
from rci_agent.models.base import Model
from rci_agent.runtime.budget import Budget
from rci_agent.runtime.operator import Operator
from rci_agent.runtime.result import Result
from rci_agent.tools import Tool, toolbox

Method = Callable[[Pursuit], None]


@dataclass(frozen=True)
class Mind:
    method: Method
    model: Model | None
    tools: Mapping[str, Tool] = field(default_factory=lambda: toolbox(with_experts=False))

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

        def work() -> None:
            if job.script:
                reason = _replay(operator, job.script)
                if not (job.goal and self.model):
                    raise Stop("failed", reason)
                operator.run.record("notice", text=f"The script stopped, so the agent takes over ({reason}).")
            self.method(Pursuit(operator, self.required_model(), self.tools, [*notes, *operator.notes()]))

        return operator.attempt(work, job.goal, job.check, budget)

    def required_model(self) -> Model:
        if self.model is None:
            raise SetupError("this needs a model: name one with --model")
        return self.model


def _replay(operator: Operator, lines: Sequence[ScriptLine]) -> str:
    """Returns only if the script did not end the episode, with the reason."""
    for line in lines:
        if not (step := operator.act(line.instruction, "script")).ok:
            return f"line {line.number}, `{line.instruction}`: {step.report}"
    return operator.act(Instruction("done"), "script").report
