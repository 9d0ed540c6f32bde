"""Everything that the model is asked about a graph: plan, critique, revise, split, replan and select."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from rci_agent import experts
from rci_agent.agent.conversation import Conversation
from rci_agent.agent.replies import finds_problem
from rci_agent.graph import offered
from rci_agent.graph.drafts import DEEPEST_SPLIT, Draft, Gap
from rci_agent.graph.graph_run import GraphRun
from rci_agent.graph.nodes import GraphError, Node, ends, read_reply, to_json
from rci_agent.graph.outcomes import Outcome
from rci_agent.graph.progress import Progress
from rci_agent.instructions.arguments import quote

MENDING_ROUNDS = 2
OUTPUT_SHOWN = 2_000
OUTPUTS_SHOWN = 12_000
NOTHING_TO_DO = "Nothing to do"

_GRAMMAR = r"""
root ::= "[" (node (",\n " node){0,11})? "]"
node ::= "{\"id\": " id ", \"task\": " task ", \"dep\": [" dep? "], " each? "\"args\": {" args "}}"
dep ::= id (", " id){0,5}
each ::= "\"each\": \"<resource>-" id "\", "
args ::= arg (", " arg){0,3}
arg ::= "\"" [A-Za-z_]{1,20} "\": \"" ([^"\\\x00-\x1f] | "\\" ["\\n]){0,400} "\""
id ::= [0-9] | [1-9] [0-9]
task ::= """


class Planner:
    def __init__(self, run: GraphRun, gap: Gap, goal: str) -> None:
        self.gap = gap
        self._run, self._kit, self._goal = run, gap.kit, goal
        self._grammar = _GRAMMAR + " | ".join(quote(quote(task)) for task in gap.kit.tasks)
        self._chat = conversation(run, self._system())

    def draft(self) -> Draft:
        return self._graph("graph_plan", goal=self._goal)

    def improve(self, draft: Draft) -> Draft:
        """The critique is told what the checks found. A sound graph with no criticism is left as it is."""
        found = [*draft.faults, *self._kit.doubts(draft.nodes)]
        critique = self._chat.ask("graph_critique", self._run.render("graph_critique", found=found))
        if not draft.faults and not finds_problem(critique):
            return draft
        revised = self.mend(self._graph("graph_revise", faults=[], comment=""))
        return draft if revised.faults and not draft.faults else revised

    def send_back(self, nodes: Sequence[Node], comment: str) -> Draft:
        return self.mend(self._graph("graph_revise", faults=[], comment=comment, graph=to_json(nodes)))

    def mend(self, draft: Draft) -> Draft:
        for _ in range(MENDING_ROUNDS):
            if draft.faults:
                draft = self._graph("graph_revise", faults=draft.faults, comment="")
        return draft

    def split(self, node: Node, nodes: Sequence[Node], given: Mapping[int, Outcome]) -> Draft:
        draft = self._graph(
            "graph_split",
            goal=self._goal,
            graph=to_json(nodes),
            results=results_told(nodes, given, private_too=True),  # the run then asks before it sends them
            node=node.id,
            work=node.args["goal"],
            free_id=self.gap.free_id,
            nothing=NOTHING_TO_DO,
        )
        return self.mend(draft)

    def replan(self, failed: Node, progress: Progress) -> Draft:
        nodes, outcomes = progress.nodes, progress.outcomes
        draft = self._graph(
            "graph_replan",
            goal=self._goal,
            graph=to_json(nodes),
            results=results_told(nodes, outcomes, outcomes[failed.id].private),
            failed=failed.id,
            evidence=as_data(outcomes[failed.id].evidence),
            free_id=progress.free_id,
        )
        return self.mend(draft)

    def _graph(self, stage: str, **values: Any) -> Draft:
        reply = self._chat.ask(stage, self._run.render(stage, **values), self._grammar)
        try:
            return self.gap.inspect(read_reply(reply), reply)
        except GraphError as error:
            return Draft([], [str(error)], reply)

    def _system(self) -> str:
        kit, scope, redact = self._kit, self._kit.scope, self._run.secrets.redact
        files = scope.named("file")
        is_discreet = any(
            map(kit.is_health, self.gap.others)
        )  # figures may have been written to a file by now
        shown = [] if is_discreet else files[: offered.FILES_SHOWN]
        system = self._run.render(
            "graph_system",
            tools=self._kit.tools.values(),
            own=[task for task in kit.own_tasks if task != "split" or self.gap.depth < DEEPEST_SPLIT],
            experts=experts.TASKS if kit.has_experts else {},
            limits={
                task: [each.description for each in kit.catalogue.candidates(task)] for task in experts.TASKS
            },
            contents={name: offered.names_in_folder(Path(name)) for name in scope.named("folder")},
            heads={name: offered.head_of(Path(name), redact) for name in shown},
            sites=[*scope.named("site"), *scope.also_allowed],
            folders=scope.named("folder"),
            files=files,
            scripts={name: offered.opening_of(Path(name), redact) for name in scope.named("script")},
            secrets=[f"{{{{{name}}}}}" for name in self._kit.secrets],
        )
        return self._run.secrets.redact(system)


def select(run: GraphRun, node: Node, candidates: Sequence[experts.Expert], goal: str) -> experts.Expert:
    """The model's choice. With one candidate, no model or no clear reply, the first."""
    if len(candidates) == 1 or run.mind.model is None:
        return candidates[0]
    args = json.dumps({key: value[:300] for key, value in node.args.items()}, ensure_ascii=False)
    prompt = run.render("graph_select", goal=goal, task=node.task, args=args, candidates=candidates)
    grammar = "root ::= " + " | ".join(quote(expert.name) for expert in candidates)
    reply = conversation(run, run.render("graph_helper")).ask("graph_select", prompt, grammar)
    named = [expert for expert in candidates if expert.name in reply]
    return min(named, key=lambda each: (reply.index(each.name), -len(each.name)), default=candidates[0])


def conversation(run: GraphRun, system: str) -> Conversation:
    return Conversation(run.mind.required_model(), system, run)


def results_told(
    nodes: Sequence[Node],
    outcomes: Mapping[int, Outcome],
    private_too: bool = False,
    parts: Sequence[Node] = (),
) -> list[str]:
    """A line for each node that has ended. The last nodes' outputs share `OUTPUTS_SHOWN`."""
    ended = [node for node in nodes if node.id in outcomes]
    last = {node.id for node in ends(ended)}

    def line(node: Node, outcome: Outcome) -> str:
        room = max(OUTPUTS_SHOWN // len(last), OUTPUT_SHOWN) if node.id in last else OUTPUT_SHOWN
        lines = outcome.output.count("\n") + 1
        cut = f" (only the start of its {lines:,} lines)" * (len(outcome.output) > room)
        facts = {
            "output" + cut: outcome.output[:room],
            "files": outcome.files[:20],
            "why": outcome.reason,
            "warning": outcome.warning,
        }
        if outcome.private and not private_too:
            facts = {"private": "the user is shown this result, and you are not"}
        told = as_data(json.dumps({key: value for key, value in facts.items() if value}, ensure_ascii=False))
        return (
            f"{node} on {outcome.ran_on or 'nothing'}: {'done' if outcome.solved else outcome.status} {told}"
        )

    return [line(node, outcomes[node.id]) for node in [*parts, *ended]]


def as_data(text: str) -> str:
    return text.replace("</results>", "<\\/results>")
