"""Takes a graph from its plan through the person's review and permissions to its execution."""

from collections.abc import Sequence
from dataclasses import dataclass

from rci_agent.browser.policy.sites import Sites
from rci_agent.errors import Fault, Stop
from rci_agent.graph.drafts import Gap
from rci_agent.graph.execution import Workers, check_machine
from rci_agent.graph.nodes import Node
from rci_agent.graph.outcomes import Outcome
from rci_agent.graph.planner import Planner
from rci_agent.graph.reshaping import Reshaper
from rci_agent.graph.review import agree
from rci_agent.graph.schedule import Schedule
from rci_agent.graph.scope import locations_of, named_in, origin
from rci_agent.instructions.placeholders import names_in
from rci_agent.instructions.stand_ins import secret_behind


@dataclass(frozen=True)
class Director:
    workers: Workers
    criticizes: bool

    def direct(self) -> Stop | None:
        """Why the graph never started, if it did not."""
        run, kit, progress = self.workers.run, self.workers.kit, self.workers.progress
        home, reshaper = kit.scope.named("site") or kit.scope.also_allowed, Reshaper(run, kit, progress)
        try:
            is_new = not progress.nodes
            if progress.approved:
                kit.scope.settle_scripts(progress.scripts)
            progress.nodes = progress.nodes or self._plan()
            reshaper.show()
            self._permit()
            if is_new:
                check_machine(progress.nodes, kit, run.folder)
        except Stop as stop:
            return stop
        except Fault as fault:
            return Stop("error", str(fault))
        if not progress.approved:
            progress.approved, progress.secret_sites = True, self._secret_sites(home)
            progress.scripts = [p.name for n in progress.nodes for p in locations_of(n) if p.kind == "script"]
            kit.scope.settle_scripts(progress.scripts)
        progress.save()
        Schedule(self.workers, reshaper).run()
        return None

    def _plan(self) -> list[Node]:
        run = self.workers.run
        planner = Planner(run, Gap(self.workers.kit), self.workers.progress.goal)
        draft = planner.draft()
        draft = planner.improve(draft) if self.criticizes else planner.mend(draft)
        if draft.faults:
            raise Stop("failed", f"the model gave no graph that can run: {draft.objection[:500]}")
        if not draft.nodes:
            raise Stop("failed", f"the goal cannot be reached, so nothing was done: {draft.objection[:500]}")
        return agree(run, planner, draft.nodes)

    def _permit(self) -> None:
        """Ask for every location now, so that a refusal does not leave the work half done."""
        run, kit, progress = self.workers.run, self.workers.kit, self.workers.progress
        for node in progress.unfinished:
            try:
                for location in locations_of(node):
                    kit.scope.require(location, node, run)
            except Stop as stop:
                progress.outcomes[node.id] = Outcome(stop.status, reason=run.secrets.redact(stop.reason))
                raise Stop(stop.status, f"{node}: {stop.reason}") from stop
        # A script that was only now allowed has not been read yet.
        progress.nodes = [kit.linked(node) for node in progress.nodes]
        if faults := kit.faults(progress.nodes, progress.finished):
            raise Stop("failed", faults[0])

    def _secret_sites(self, home: Sequence[str]) -> list[str]:
        """Fixed before any page is read, so that no page can talk a replan into taking a secret elsewhere."""
        kit, urls = self.workers.kit, []
        for node in self.workers.progress.nodes:
            script = kit.script_of(node)
            names = names_in(" ".join(node.args.values())) | (script.names if script else set())
            if any(secret_behind(name, kit.secrets) for name in names):
                locations = named_in(node.args["goal"]) if kit.is_split(node) else locations_of(node)
                urls += [location.name for location in locations if location.kind == "site"]
        unencrypted = Sites(address for address in home if not address.startswith("https:"))
        return [origin(u) for u in urls if (Sites(home) if u.startswith("https:") else unencrypted).allows(u)]
