"""Whether what an earlier attempt did for a node still holds, so that a resumed run is true."""

import glob
import shlex
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from pathlib import Path

from rci_agent.approval import Question
from rci_agent.errors import Stop
from rci_agent.graph import sources
from rci_agent.graph.applied import AppliedChange, AppliedSoFar, Rewind, latest
from rci_agent.graph.nodes import Node, ends
from rci_agent.graph.outcomes import Outcome
from rci_agent.graph.progress import Milestone, Progress, digest_of
from rci_agent.runtime.run import Run


@dataclass(frozen=True)
class Recalled:
    outcome: Outcome | None = None  # None if the node has to run
    recheck: bool = False  # its check must pass again
    rewind: Rewind = field(default_factory=Rewind)


def key_of(given: Mapping[int, Outcome], used: set[int]) -> str:
    """An output that is used counts by what it says. A node that only comes first counts by what it did."""
    return digest_of([(n, each.output if n in used else each.stamp) for n, each in sorted(given.items())])


@dataclass(frozen=True)
class Recall:
    run: Run
    progress: Progress
    node: Node
    item: str
    key: str
    again: bool  # the user has asked for this node to run again
    read_applied: AppliedSoFar

    def decide(self) -> Recalled:
        """Raises `Stop` if the node can be neither kept nor safely run again."""
        if not self._milestones:
            return Recalled()
        kept = next((each for each in reversed(self._milestones) if each.outcome), None)
        if self._milestones[-1].stage == "sending":
            self._require("site", "was cut off after it had sent something to its site")
        # For a loop, `again` only lifts a refusal: the lines that hold are never done twice.
        if (self.again and not self.item) or kept is None or not kept.outcome:
            return self._anew("")
        own = [each for each in self._applied if each.home == kept.home or not kept.home]
        if self.node.task == "terminal" and (kept.applied or kept.stage == "applying") and not own:
            return self._anew("its changes are not in the folder")
        if stale := self._stale(kept, kept.outcome, own):
            return self._anew(stale)
        outcome = replace(kept.outcome, resumed=True)
        if kept.stage == "applying":
            files = [each.path for each in own if each.stands and Path(each.path).is_file()]
            outcome = replace(outcome, files=files).shown(self.run.secrets)
        if doubt := self._doubt(kept, outcome):
            return Recalled(replace(outcome, status="claimed").warned(doubt), recheck=True)
        # The run is `verified` by its last nodes' checks, so those must hold now and not only then.
        vouches = outcome.status == "verified" and not self.item and self.node in ends(self.progress.top)
        is_unsure = vouches or kept.stage == "applying" or not kept.key
        return Recalled(outcome, recheck=is_unsure and self.node.task == "terminal")

    @cached_property
    def _milestones(self) -> list[Milestone]:
        return self.progress.milestones(self.node, self.item)

    @cached_property
    def _applied(self) -> list[AppliedChange]:
        return self.read_applied()

    def _unexplained(self, paths: Sequence[str], kept: Milestone) -> list[str]:
        """Without those that this node changed, or that a node after it has left as they are now."""
        if not paths:
            return []
        earlier = self.progress.homes_of(self.progress.before(self.node))
        later = latest([each for each in self._applied if each.time > kept.time and each.home not in earlier])
        return [path for path in paths if not (path in later and later[path].stands)]

    def _stale(self, kept: Milestone, outcome: Outcome, own: Sequence[AppliedChange]) -> str:
        """Why the node's result is certainly out of date, or ""."""
        if not kept.key:
            was_undone = self.node.task == "terminal" and outcome.files and not own
            before = [self.progress.outcomes[dep] for dep in self.node.dep]
            return "it was undone, or its input is new" * (was_undone or not all(e.resumed for e in before))
        if kept.key != self.key:
            return "an output that it uses has changed"
        if kept.applied > len(own):
            return "some of its changes were undone"
        if back := self._unexplained([path for path, each in self._written.items() if each.is_back], kept):
            return f"its change to {back[0]} is gone"
        if self.node.task != "terminal" and (gone := [f for f in outcome.files if not Path(f).exists()]):
            return f"{gone[0]} is gone"
        now, written = sources.state_of(kept.patterns), self._written
        changed = self._unexplained([p for p in sources.differing(kept.seen, now) if p not in written], kept)
        # With all of its inputs tidied away, the result is still true of them.
        return f"{changed[0]} has changed" if changed and now.keys() - written.keys() else ""

    @cached_property
    def _written(self) -> dict[str, AppliedChange]:
        """By all of the node's attempts."""
        homes = {each.home for each in self._milestones}
        return latest([each for each in self._applied if each.home in homes])

    def _doubt(self, kept: Milestone, outcome: Outcome) -> str:
        """A command may read a file that it does not name, and the user may have edited its result."""
        if self.node.task != "terminal" or not kept.key:
            return ""
        folder, ours = self.run.secrets.restore(outcome.ran_on), latest(self._applied)
        changed = self._unexplained([path for path, each in self._written.items() if not each.stands], kept)
        changed += [path for path in kept.seen if path not in ours and not Path(path).exists()]
        seen = self.progress.seen_before(kept.time)
        for path in () if self.node.saves else islice(sources.files_at(folder), sources.MOST_FILES):
            with suppress(OSError):
                if path not in ours and Path(path).stat().st_ctime_ns > kept.time:
                    changed += sources.differing(
                        {path: seen.get(path, "")}, sources.state_of([glob.escape(path)])
                    )
        if not changed:
            return ""
        more = f" and {len(changed) - 1:,} more" * (len(changed) > 1)
        fix = "" if self.item else f"; --again {self.node.id} runs it again"
        return f"{changed[0]}{more} changed after it ran{fix}"

    def _anew(self, why: str) -> Recalled:
        rewind = Rewind.of(self._applied, {each.home for each in self._milestones} - {""})
        if rewind.obstacle and not self.again:
            raise Stop(
                "failed",
                f"{why or 'it has run before'}, but its earlier change to {rewind.obstacle} cannot be set "
                f"aside: run `rci undo {shlex.quote(str(self.run.folder))}` first, or give "
                f"--again {self.node.id} to run it on top of that",
            )
        if self._milestones[-1].stage != "sending" and any(m.stage == "sending" for m in self._milestones):
            self._require("risk", f"has sent something to its site before, but {why or 'then it failed'}")
        if why:
            self.run.record("notice", text=f"It runs again, since {why}.")
        return Recalled(rewind=rewind)

    def _require(self, kind: str, what: str) -> None:
        """`--yes` answers a question of the kind `risk`, but never one of the kind `site`."""
        summary = f"{str(self.node).capitalize()} {what}. Run it again?"
        if not (self.again or self.run.allows(Question("risk" if kind == "risk" else "site", summary))):
            raise Stop("declined", f"it {what}: look there, and give --again {self.node.id} to repeat it")
