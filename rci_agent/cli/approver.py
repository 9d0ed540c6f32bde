"""Asks the person at the terminal."""

import sys
import threading

import click
from rich.console import Console
from rich.panel import Panel

from rci_agent.approval import Approver, Question, Review, Unattended
from rci_agent.cli.console import plain, show_outcome
from rci_agent.errors import SetupError
from rci_agent.runtime.result import Result


class TerminalApprover:
    def __init__(self, console: Console, *, yes: bool, every_step: bool) -> None:
        self.console = console
        self.yes = yes
        self.turn = threading.RLock()  # graph nodes run side by side, but ask one at a time
        self._granted = {"risk", "apply", "rows"} if yes else set()
        self._granted = self._granted - {"risk"} if every_step else self._granted | {"step"}
        self._controls_allowed: set[str] = set()
        self._just_allowed = ""

    def allow(self, question: Question) -> bool:
        with self.turn:
            if question.kind in self._granted or question.control in self._controls_allowed:
                return True
            # One step asks once, even if its risk shows only when it is taken.
            just_allowed, self._just_allowed = self._just_allowed, ""
            if question.kind == "risk" and question.control and question.control == just_allowed:
                return True
            self.console.print(plain(question.summary, "bold yellow"))
            if question.detail:
                self.console.print(plain(question.detail))
            if question.kind not in ("step", "risk"):
                return self.choose("[y]es or [n]o", "yn") == "y"
            if question.control:
                choices = "[y]es, [n]o, allow [t]his control for the rest of the run, or [a]llow everything"
                answer = self.choose(choices, "ynta")
            else:
                answer = self.choose("[y]es, [n]o, or [a]llow for the rest of this run", "yna")
            if answer != "n" and question.kind == "step":
                self._just_allowed = question.control
            if answer == "t":
                self._controls_allowed.add(question.control)
            if answer == "a":
                self._granted |= {"step", question.kind}
            return answer != "n"

    def review(self, plan: str) -> Review | None:
        with self.turn:
            while not self.yes:
                self.console.print(Panel(plain(plan), title="Plan", expand=False))
                answer = self.choose("[y]es, [e]dit, send back with a [c]omment, or [n]o", "yecn")
                if answer == "y":
                    break
                if answer == "n":
                    return None
                if answer == "c":
                    return Review(plan, self.read("Comment"))
                plan = (click.edit(plan) or "").strip() or plan
            return Review(plan)

    def answer(self, question: str) -> str | None:
        with self.turn:
            self.console.print(plain(f"The agent asks: {question}", "bold yellow"))
            self.console.print(plain("Your answer, or Enter once you have done it: "), end="")
            line = sys.stdin.readline()
            return (line.strip() or "Done.") if line else None

    def next_goal(self, last: Result) -> str:
        # A command that was told not to ask, or whose output a program reads, must end by itself.
        if self.yes or not sys.stdout.isatty():
            return ""
        show_outcome(self.console, last)
        self.console.print(plain("Next goal, or Enter to finish: "), end="")
        try:
            return sys.stdin.readline().strip()
        except KeyboardInterrupt:  # nothing is under way, so the last result stands
            return ""

    def choose(self, prompt: str, letters: str) -> str:
        while (answer := self.read(prompt)[0].lower()) not in letters:
            continue
        return answer

    def read(self, prompt: str) -> str:
        while True:
            self.console.print(plain(f"{prompt}: "), end="")
            line = sys.stdin.readline()
            if not line:
                raise click.Abort
            if line.strip():
                return line.strip()


def approver_for(console: Console, *, yes: bool, every_step: bool) -> Approver:
    if sys.stdin and sys.stdin.isatty():
        return TerminalApprover(console, yes=yes, every_step=every_step)
    if every_step:
        raise SetupError("--step needs a terminal to ask on")
    return Unattended(yes)
