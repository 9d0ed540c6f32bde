"""Critique, revision and the person's review, shared by the methods that plan."""

from rci_agent.agent.pursuit import Pursuit
from rci_agent.agent.replies import read_critique


def draft(pursuit: Pursuit) -> str:
    plan = pursuit.ask("plan")
    pursuit.adopt(plan)
    return plan


def revise(pursuit: Pursuit, comment: str = "") -> str:
    plan = pursuit.ask("revise", comment=comment)
    pursuit.adopt(plan)
    return plan


def improve(pursuit: Pursuit, plan: str, evidence: str = "") -> tuple[str, str]:
    """The plan after its critique, and the part of that reply which goes on to the next steps, if any.

    A model that only objects is asked for its revision apart.
    """
    critique = read_critique(pursuit.ask("critique", evidence=evidence, goes_on=True))
    if critique.revision:
        pursuit.adopt(critique.revision)
        return critique.revision, critique.steps
    # In mid-run, a problem that the next step mends needs no new plan.
    if critique.objects and not (evidence and critique.steps):
        pursuit.set_aside(critique.steps, "the plan is to be revised first")
        return revise(pursuit), ""
    return plan, critique.steps


def agree(pursuit: Pursuit, plan: str) -> str:
    """The plan once the person has approved it, perhaps after edits or comments."""
    while (review := pursuit.review(plan)).comment:
        plan = revise(pursuit, review.comment)
    return review.plan
