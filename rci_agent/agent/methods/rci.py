"""RCI in few calls: a critique goes on to its revision, and one reply grounds as many steps as it can."""

from rci_agent.agent.methods.planning import agree, draft, improve
from rci_agent.agent.pursuit import Pursuit
from rci_agent.agent.surprises import Surprises


def rci(pursuit: Pursuit) -> None:
    critiqued, steps = improve(pursuit, draft(pursuit))
    if (plan := agree(pursuit, critiqued)) != critiqued:
        pursuit.set_aside(steps, "the person has changed the plan")
        steps = ""
    surprises = Surprises()
    while True:
        taken = pursuit.follow(steps or pursuit.ask("step"))
        evidence = surprises.evidence_in(taken) or pursuit.repetition
        plan, steps = improve(pursuit, plan, evidence) if evidence else (plan, "")
