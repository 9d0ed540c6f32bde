"""The control: no plan and no critique."""

from rci_agent.agent.pursuit import Pursuit


def direct(pursuit: Pursuit) -> None:
    while True:
        pursuit.follow(pursuit.ask("direct"))
