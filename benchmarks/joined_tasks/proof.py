"""Has the scripted teachers solve joined pages, and shows that a wrong order fails. No score of the agent's.

A teacher is told its own task's goal and sees that part alone. Its steps are taken on the whole page.
"""

import argparse
import re
import sys
from pathlib import Path
from typing import Any

from teachers import LESSONS
from teachers.lesson import pending
from teachers.page import Page

from rci_agent.browser.chrome.launch import Browser
from rci_agent.browser.miniwob_env import MiniWoBEnv

MOST_STEPS_IN_A_PART = 25


class TaughtPage(MiniWoBEnv):
    leave_out = f"{MiniWoBEnv.leave_out}, [data-elsewhere]"

    def __init__(self, browser: Browser, path: Path, seed: int) -> None:
        super().__init__(browser, path)
        self.first_view, info = self.reset(seed=seed)
        self.goal, self.steps = info["goal"], 0
        self.parts = self.evaluate("joinedParts.map(({ task, goal }) => ({ task, goal }))")

    def evaluate(self, script: str) -> Any:
        return self._run(script)

    def reward(self) -> float | None:
        return verdict.reward if (verdict := self.ended()) else None

    def view_of(self, number: int) -> str:
        mark = "joinedParts.forEach((part, at) => part.root.toggleAttribute('data-elsewhere', {}))"
        self.evaluate(mark.format(f"at !== {number}"))
        view = self.observe()
        self.evaluate(mark.format("false"))
        self.observe()
        return view

    def solve(self, number: int) -> None:
        page = Page(self.view_of(number))
        lesson = LESSONS[self.parts[number]["task"]](self.parts[number]["goal"], page)
        for _ in range(MOST_STEPS_IN_A_PART):
            instruction = pending(lesson, page)[1].do
            # A name that is alone in its part may not be so on the page.
            named = re.fullmatch(r'(click|hover) "(.*)"', instruction)
            info = self.step(f"{named[1]} {page.one(named[2]).ref}" if named else instruction)[-1]
            self.steps += 1
            if info["verdict"] or self.evaluate(f"joinedParts[{number}].ended"):
                return
            page = page.then(instruction, info["ok"], self.view_of(number))
        raise RuntimeError(f"{self.parts[number]} did not end: {instruction}: {info['report']}\n{page.text}")


def prove(browser: Browser, path: Path, seed: int) -> bool:
    right = TaughtPage(browser, path, seed)
    for number in range(len(right.parts)):
        if right.reward() is None:
            right.solve(number)
    solved = right.reward()
    wrong = TaughtPage(browser, path, seed)
    wrong.solve(1)
    print(f"{path.stem}: {solved} in {right.steps} steps, {wrong.reward()} with the second task first")
    return (solved, wrong.reward()) == (1, -1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m joined_tasks.proof", description=__doc__)
    parser.add_argument("pages", nargs="+", type=Path)
    parser.add_argument("--seed", type=int, default=1000)
    arguments = parser.parse_args()
    with Browser() as shared:
        proven = [prove(shared, path, arguments.seed) for path in arguments.pages]
    sys.exit(not all(proven))
