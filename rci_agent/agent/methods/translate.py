"""The zero-shot planner (Huang et al., 2022): free words, each mapped to the nearest admitted instruction."""

from rci_agent.agent.pursuit import Pursuit
from rci_agent.errors import Stop
from rci_agent.instructions.parser import Instruction

NEAR_ENOUGH = 0.4


def translate(pursuit: Pursuit) -> None:
    while True:
        words = pursuit.ask("free_step")
        likeness, instruction = next(iter(pursuit.nearest(words)), (0.0, None))
        if instruction is None or likeness < NEAR_ENOUGH:
            pursuit.record("translation", words=words, instruction=None, likeness=likeness)
            raise Stop("failed", pursuit.act(Instruction("done")).report)
        pursuit.record("translation", words=words, instruction=str(instruction), likeness=likeness)
        pursuit.act(instruction)


def untranslated(pursuit: Pursuit) -> None:
    """Its control: the same free words, run as they are."""
    while True:
        pursuit.follow(pursuit.ask("free_step"), retries=0)
