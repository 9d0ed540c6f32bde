"""A whole `do` run: plan, review, execute and respond."""

import time
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from rci_agent.agent import Agent
from rci_agent.approval import Approver
from rci_agent.browser.chrome.launch import Launch
from rci_agent.browser.policy.sites import Sites
from rci_agent.errors import SetupError
from rci_agent.experts import Catalogue
from rci_agent.graph.director import Director
from rci_agent.graph.execution import Workers, check_machine
from rci_agent.graph.graph_run import GraphRun
from rci_agent.graph.kit import Kit, anchored
from rci_agent.graph.nodes import Node, ends, read_plan, shape_faults
from rci_agent.graph.progress import Progress
from rci_agent.graph.rerun import keep_plan
from rci_agent.graph.response import result_of
from rci_agent.graph.scope import Scope, locations_of, named_in, real
from rci_agent.instructions.placeholders import names_in
from rci_agent.models.too_small import too_small_to
from rci_agent.runtime.result import Result, save_result
from rci_agent.runtime.run import new_run, runs_home
from rci_agent.runtime.schema import Schema, SchemaSource
from rci_agent.runtime.secrets import Secrets
from rci_agent.runtime.trace import Listener
from rci_agent.storage import sole_writer
from rci_agent.terminal.changes.file_tree import remove_tree
from rci_agent.terminal.session import checked_folder
from rci_agent.tools import toolbox
from rci_agent.writing.compose import refuse_small_model

GRAPH_STEPS = 120


def do(
    goal: str = "",
    *,
    agent: Agent,
    approver: Approver,
    plan: Path | None = None,
    files: Sequence[Path] = (),
    dirs: Sequence[Path] = (),
    allow: Sequence[str] = (),
    scripts: Sequence[Path] = (),
    catalogues: Iterable[Path] = (),
    secrets: Secrets | Mapping[str, str] | None = None,
    launch: Launch | None = None,
    workers: int = 4,
    schema: SchemaSource | None = None,
    again: Collection[int] = (),
    out: Path | None = None,
    listener: Listener | None = None,
) -> Result:
    """Split the goal into a task graph, or take the one in `plan`, and run it. This is `rci do`.

    Args:
        goal: What to do, in words. The graph may use the sites and paths that it names.
        agent: The model and method. A plan without goals needs no model.
        approver: Is asked about the graph, about any site or path that you did not name, and inside each
            node.
        plan: A JSON file with the graph to run, in place of one that the model plans.
        files: Input files that the graph may read.
        dirs: Folders that it may work on.
        allow: Sites that it may open.
        scripts: Saved scripts that it may run.
        catalogues: TOML files of more expert models.
        secrets: Values that are typed for `{{NAME}}`, and hidden everywhere.
        launch: Which browser to use.
        workers: How many nodes run at once.
        schema: A JSON Schema, or the path of one. The answer must fit it, and is the result's `data`.
        again: The ids of nodes that a resumed run is to run again, whatever they did before.
        out: The run's folder. The same call with the same folder resumes.
        listener: Is called with each event of the trace.
    """
    started, secrets = time.monotonic(), Secrets.of(secrets)
    if not goal.strip() and plan is None:
        raise SetupError("give a goal, or a task graph with --plan")
    if plan is None and agent.model is None:
        raise SetupError("a goal needs a model: name one with --model or RCI_MODEL")
    if goal.strip() and agent.is_shipped:
        raise too_small_to("split a goal into a task graph")
    if missing := names_in(goal) - secrets.values.keys():
        raise SetupError(f"the goal's {{{{{min(missing)}}}}} has no value: give it with --secret")
    if workers < 1:
        raise SetupError("a graph needs at least one worker")
    shape = None if schema is None else Schema(schema)
    scope = Scope(goal, allow=allow, dirs=dirs, files=files, scripts=scripts)
    box = agent.toolbox(with_experts=False)
    # The user's files of tools have now been run, and need not be run again for the agents.
    built_in = toolbox(agent.documents, with_experts=False)
    agent = replace(agent, tools=tuple(tool for name, tool in box.items() if name not in built_in))
    kit = Kit(scope, box, Catalogue(catalogues), secrets.values, agent.model is not None, launch or Launch())
    kit = replace(kit, documents=agent.documents and real(agent.documents))
    written = _users_plan(plan, kit) if plan else []
    progress = Progress.load(out, secrets.redact(goal.strip()), written, secrets)
    _refuse(plan or out, [secrets.redact(fault) for fault in kit.faults(progress.nodes, progress.finished)])
    if unknown := set(again) - {node.id for node in progress.nodes}:
        raise SetupError(f"--again names node {min(unknown)}, which the run in --out does not have")
    if shape and not (goal or agent.model) and len(ends(written)) > 1:
        raise SetupError(
            "with --schema and no model, the plan must end in one node, whose output is the answer"
        )
    for folder in dirs:
        checked_folder(folder, out)
    for node in filter(kit.needs_model, progress.unfinished):
        if node.task == "write" and agent.model:
            refuse_small_model(agent.model)
        elif node.task == "terminal":
            agent.refuse_terminal_goal(node.args.get("goal", ""))
        elif kit.is_split(node) and agent.is_shipped:
            raise too_small_to("split a goal into a task graph")
    check_machine(progress.unfinished, kit, out or runs_home())
    saved = filter(None, map(kit.script_of, progress.nodes))
    steps = GRAPH_STEPS + len(written) + sum(len(script.lines) for script in saved)
    with ExitStack() as stack:
        mind = stack.enter_context(agent.ready())
        shared = replace(
            new_run("do", approver, secrets, out, listener, resumable=True), budget=agent.budget(steps)
        )
        growing = tuple(limit for limit in ("max_steps", "max_calls") if getattr(agent, limit) is None)
        run = GraphRun(**vars(shared), mind=mind, growing=growing)
        stack.enter_context(sole_writer(run.folder / "lock"))
        progress.folder = run.folder
        progress.save()
        for name in ("inputs", "layer"):  # what a kill has left, which may be large or hold a secret
            for leftover in run.folder.glob(f"nodes/*/{name}"):
                remove_tree(leftover)
        (run.folder / "result.json").unlink(missing_ok=True)  # after a kill, it would pass for this attempt's
        stop = Director(Workers(run, kit, progress, workers, again), agent.method != "direct").direct()
        result = result_of(run, progress, written, stop, shape)
        if result.solved and not (plan and real(plan) == run.folder / "plan.json"):
            reasons = keep_plan(progress, kit).items()
            result.details["needs_model"] = [{"id": number, "reason": why} for number, why in reasons]
        result = replace(result, seconds=round(time.monotonic() - started, 3))
        run.trace.write("end", **result.to_json())
        return save_result(result, run.folder)


def _users_plan(path: Path, kit: Kit) -> list[Node]:
    """Whatever the user's own plan or its scripts name is allowed."""
    nodes = [anchored(node, path.parent) for node in read_plan(path)]
    for node in nodes:
        for location in named_in(node.args.get("goal", "")) if kit.is_split(node) else locations_of(node):
            try:
                Sites([location.name] if location.kind == "site" else [])
            except SetupError as error:
                _refuse(path, [f"{node}: {error}"])
            kit.scope.add([location])
    nodes = [kit.linked(node) for node in nodes]
    _refuse(path, shape_faults(nodes))
    return nodes


def _refuse(path: Path | None, faults: Sequence[str]) -> None:
    if faults:
        raise SetupError(f"{path}: {faults[0]}" + f" (and {len(faults) - 1} more)" * (len(faults) > 1))
