"""The review of a shell's changes at the terminal: see each diff, leave files out, or send the work back."""

import shlex
from collections.abc import Iterable
from fnmatch import fnmatchcase

from rich.console import Console

from rci_agent.approval import Approver
from rci_agent.cli.approver import TerminalApprover, approver_for
from rci_agent.cli.console import Narrator, plain
from rci_agent.runtime.trace import Event
from rci_agent.terminal.changes import preview
from rci_agent.terminal.changes.review import Decision, Proposal, ProposedChange

DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}


class TerminalReviewer(TerminalApprover):
    _unwanted: frozenset[str] = frozenset()  # what the person has left out in the review that is going on

    def review_changes(self, proposal: Proposal) -> Decision:
        with self.turn:
            if not proposal.left_out:
                self._unwanted = frozenset()
                diffs = [change.diff() for change in proposal.changes if not change.is_folded]
                show_diff(self.console, preview.brief(diffs))
            self._summarize(proposal, preview.PATHS_SHOWN)
            while (decision := self._answer(proposal)) is None:
                continue
            return decision

    def _answer(self, proposal: Proposal) -> Decision | None:
        choices = {
            "yes": "[y]es" * (not proposal.obstacle),
            "no": "[n]o",
            "diff": "see a [d]iff",
            "leave": "[l]eave files out",
            "back": "put them [b]ack" * bool(proposal.left_out),
            "all": "list [a]ll" * (len(proposal.changes) > preview.PATHS_SHOWN),
            "comment": "send back with a [c]omment" * proposal.can_send_back,
        }
        word, _, rest = self.read(", ".join(filter(None, choices.values()))).partition(" ")
        # A sentence such as "you forgot the tests" must not pass for a yes.
        choice = next((name for name, text in choices.items() if text and name.startswith(word.lower())), "")
        if choice in ("yes", "no") and not rest:
            return Decision(apply=choice == "yes")
        if choice == "comment":
            return Decision(comment=rest.strip() or self.read("Comment"))
        if choice == "back":
            return Decision(leave_out=())
        if choice == "leave" and (chosen := self._chosen(proposal, rest)):
            self._unwanted |= {path for _, paths in chosen for path in paths}
            if not self._unwanted <= set(proposal.left_out):
                return Decision(leave_out=self._unwanted)
        if choice == "diff" and (chosen := self._chosen(proposal, rest)):
            for change, _ in chosen:
                show_diff(self.console, [*(change.diff() or [f"{change.line}: no content changes"]), ""])
        if choice in ("diff", "all"):
            self._summarize(proposal, len(proposal.changes) if choice == "all" else preview.PATHS_SHOWN)
        return None

    def _chosen(self, proposal: Proposal, typed: str) -> list[tuple[ProposedChange, list[str]]]:
        """The lines that the person names, each with those of its paths that are meant."""
        typed = typed.strip() or self.read(
            "Which? Give numbers such as 2 5-7, paths, or a pattern such as *.log"
        )
        is_path = any(typed in change.paths for change in proposal.changes) and not typed.isdigit()
        chosen = []
        for word in [typed] if is_path else typed.replace(",", " ").split():
            first, _, last = word.partition("-")
            if first.isdecimal() and (last or first).isdecimal():
                lines = proposal.changes[max(int(first) - 1, 0) : int(last or first)]
                found = [(change, list(change.paths)) for change in lines]
            else:
                found = [(c, paths) for c in proposal.changes if (paths := _matching(c.paths, word))]
            if not found:
                self.console.print(plain(f"No change is {word}.", "yellow"))
                return []
            chosen += found
        return chosen

    def _summarize(self, proposal: Proposal, most: int) -> None:
        width = len(str(len(proposal.changes)))
        for number, change in enumerate(proposal.changes[:most], 1):
            style = "dim" if change.is_folded else "red" if change.line.startswith("deleted") else ""
            self.console.print(plain(f"{number:>{width}}  {change.line}", style), soft_wrap=True)
        notes = [f"... and {len(proposal.changes) - most:,} more"] * (len(proposal.changes) > most)
        notes += [f"Left out: {preview.some_of(proposal.left_out)}"] * bool(proposal.left_out)
        notes += [f"Note that {warning}" for warning in proposal.warnings]
        for note in notes:
            self.console.print(plain(note, "yellow"), soft_wrap=True)
        obstacle = f"This cannot be applied as it is: {proposal.obstacle}." * bool(proposal.obstacle)
        self.console.print(plain(obstacle or proposal.question, "bold yellow"), soft_wrap=True)


def _matching(paths: Iterable[str], word: str) -> list[str]:
    name = word.removeprefix("./").rstrip("/")
    return [path for path in paths if f"{path}/".startswith(f"{name}/") or fnmatchcase(path, name)]


def reviewer_for(console: Console, *, yes: bool, every_step: bool = False) -> Approver:
    approver = approver_for(console, yes=yes, every_step=every_step)
    at_terminal = isinstance(approver, TerminalApprover)
    return TerminalReviewer(console, yes=yes, every_step=every_step) if at_terminal else approver


def show_diff(console: Console, lines: Iterable[str]) -> None:
    for line in lines:
        console.print(plain(line, DIFF_STYLES.get(line[:1], "")), soft_wrap=True)


def show_changes(event: Event, console: Console, approver: Approver) -> None:
    """Shows a `changes` event, unless a review is about to."""
    is_reviewed = isinstance(approver, TerminalReviewer) and not approver.yes
    if event["type"] == "changes" and not (event["asking"] and is_reviewed):
        Narrator(console).say("Changes", event["folder"], "bold")
        show_diff(console, event["preview"].split("\n"))


def show_way_back(console: Console, run_dir: str) -> None:
    console.print(plain(f"To take it back: rci undo {shlex.quote(run_dir)}"), soft_wrap=True)
