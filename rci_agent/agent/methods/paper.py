"""RCI as published (Kim, Baldi and McAleer, 2023): every stage is its own call, and each can be left out."""

from dataclasses import dataclass
from itertools import count

from rci_agent.agent.methods.planning import agree, draft, revise
from rci_agent.agent.pursuit import GROUNDING_RETRIES, Pursuit
from rci_agent.agent.replies import plan_steps
from rci_agent.errors import Stop
from rci_agent.instructions.parser import Instruction


@dataclass(frozen=True)
class Switches:
    """The ablations of the method "paper".

    Attributes:
        critique_rounds: How often the plan is critiqued and revised.
        task_grounding: Ask what the plan calls for next. Without it, the plan's steps are taken in order.
        state_grounding: Ask what that step is on the page as it is now.
        agent_grounding: Send a reply that is no usable instruction back, with the reason.
    """

    critique_rounds: int = 1
    task_grounding: bool = True
    state_grounding: bool = True
    agent_grounding: bool = True


def paper(pursuit: Pursuit, switches: Switches) -> None:
    plan = draft(pursuit)
    for _ in range(switches.critique_rounds):
        pursuit.ask("critique", evidence="")
        plan = revise(pursuit)
    steps = plan_steps(agree(pursuit, plan))
    for index in count():
        if switches.task_grounding:
            step = pursuit.ask("task_grounding")
        elif index < len(steps):
            step = steps[index]
        else:
            raise Stop("failed", pursuit.act(Instruction("done")).report)
        if switches.state_grounding:
            step = pursuit.ask("state_grounding", step=step)
        pursuit.follow(step, GROUNDING_RETRIES if switches.agent_grounding else 0)
