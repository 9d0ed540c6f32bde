"""What a graph can be made of, and what is wrong with one that cannot run."""

import difflib
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from rci_agent import experts
from rci_agent.browser.chrome.launch import Launch
from rci_agent.errors import SetupError
from rci_agent.graph.health_files import holds_health
from rci_agent.graph.nodes import ITEM, Node, shape_faults
from rci_agent.graph.saved_script import (
    SAVING,
    arguments_among,
    columns_among,
    marked,
    outputs_among,
    outputs_in,
    read_marked,
)
from rci_agent.graph.scope import AGENTS, Location, Scope, exists, location_args, locations_of, real
from rci_agent.health.export import is_export
from rci_agent.instructions.placeholders import names_in
from rci_agent.instructions.scripts import ParsedScript
from rci_agent.instructions.stand_ins import secret_behind
from rci_agent.instructions.verbs import Place
from rci_agent.tools import Tool
from rci_agent.writing.compose import WORDS

NEEDS_MODEL = "{} needs a model: name one with --model or RCI_MODEL"
AGENT_ARGS = {
    "browser": ("url", "goal", "script", "expect"),
    "terminal": ("dir", "goal", "script", "check"),
}
# The arguments that each of the graph's own tasks needs, and those that it may have.
OWN_TASKS = {
    "text-generation": (("text",), ()),
    "read-file": (("file",), ()),
    "split": (("goal",), ()),
    "write": (("text", "words"), ()),
    "health": (("file",), ("question",)),
}


@dataclass(frozen=True)
class Kit:
    scope: Scope
    tools: Mapping[str, Tool]
    catalogue: experts.Catalogue = field(default_factory=experts.Catalogue)
    secrets: Collection[str] = ()  # their names
    has_model: bool = True
    launch: Launch = field(default_factory=Launch)
    has_experts: bool = field(default_factory=experts.installed)
    documents: Path | None = None
    chosen: dict[int, experts.Expert] = field(default_factory=dict)  # by node
    holds_health: Callable[[Path], bool] = field(default_factory=lambda: cache(holds_health))
    _first_seen: dict[str, tuple[int, int]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if taken := self.tools.keys() & {*AGENTS, *experts.TASKS}:
            raise SetupError(f"a tool cannot be named {min(taken)}: rename yours")
        for path in self.scope.named("script"):
            self._is_unchanged(path)

    def _is_unchanged(self, script: str) -> bool:
        """A script's steps need no approval, so one that a node has rewritten must not run."""
        try:
            state = Path(script).stat()
        except OSError:
            return True  # reading it gives the reason
        now = state.st_ino, state.st_ctime_ns
        return self._first_seen.setdefault(script, now) == now

    @property
    def tasks(self) -> list[str]:
        return [*AGENTS, *self.tools, *self.own_tasks, *(experts.TASKS if self.has_experts else ())]

    @property
    def own_tasks(self) -> list[str]:
        """A user's tool of the same name comes first."""
        return [task for task in OWN_TASKS if task not in self.tools]

    def is_split(self, node: Node) -> bool:
        return node.task == "split" and node.task not in self.tools

    def is_health(self, node: Node) -> bool:
        return node.task == "health" and node.task not in self.tools

    def needs_model(self, node: Node) -> bool:
        if node.task in AGENTS:
            return not (node.saves or node.args.get("script", "").strip())
        if node.task not in self.own_tasks or node.task == "read-file":
            return False
        return node.task != "health" or "question" in node.args

    def users_files(self) -> list[Path]:
        """Those that an agent may read. What it reads goes to its model, so a health export is not one."""
        return [
            path for path in map(Path, self.scope.named("file")) if path.is_file() and not is_export(path)
        ]

    def outputs_used(self, node: Node, *, with_list: bool = True) -> set[int]:
        """The nodes whose outputs go into this one. Its other dependencies only come first."""
        used = outputs_in(" ".join(node.args.values()))
        with suppress(SetupError):  # `faults` tells of it
            used |= outputs_among(script.names) if (script := self.script_of(node)) else set()
        return used | ({node.each} if with_list and node.each is not None else set())

    def script_of(self, node: Node) -> ParsedScript | None:
        """None too for a script that is not allowed, which must not be opened: its faults would quote it."""
        if node.saves:
            return SAVING
        for location in locations_of(node):
            if location.kind == "script" and self.scope.allows(location):
                if not self._is_unchanged(location.name):
                    raise SetupError(f"the script {location.name} was changed during the run")
                place: Place = "browser" if node.task == "browser" else "terminal"
                return read_marked(Path(location.name), place, node.each is not None)
        return None

    def linked(self, node: Node) -> Node:
        """The node, depending also on every node whose output its script uses."""
        return replace(node, dep=tuple(sorted({*node.dep, *self.outputs_used(node)})))

    def faults(self, nodes: Sequence[Node], finished: Collection[int] = ()) -> list[str]:
        """Why the graph cannot run. What a finished node once used need not be there any more."""
        todo = [node for node in nodes if node.id not in finished]
        return shape_faults(nodes) + [f"{node}: {fault}" for node in todo for fault in self._faults(node)]

    def doubts(self, nodes: Sequence[Node]) -> list[str]:
        """What could run, but is likely a mistake."""
        doubts: list[str] = []
        seen: dict[object, int] = {}
        for node in nodes:
            work = (node.task, node.dep, node.each, *sorted(node.args.items()))
            if (first := seen.setdefault(work, node.id)) != node.id:
                doubts.append(f"{node} is a duplicate of node {first}")
            if node.each is None and any(map(ITEM.search, node.args.values())):
                doubts.append(f'{node} has <item>, but no "each" beside its "args"')
            unnamed = (location for location in locations_of(node) if not self.scope.allows(location))
            doubts += [
                f"{node} uses {location}, which the user did not name and may refuse" for location in unnamed
            ]
        return doubts

    def _faults(self, node: Node) -> Iterator[str]:
        if node.task in experts.TASKS and not self.has_experts:
            yield experts.INSTALL_HINT
        elif node.task == "search" and node.task not in self.tools:
            yield "name the folder to search with --documents"
        elif node.task not in self.tasks:
            near = difflib.get_close_matches(node.task[:100], self.tasks, 1)
            yield f"unknown task; {f'did you mean {near[0]}?' if near else 'use ' + ', '.join(self.tasks)}"
        else:
            yield from self._agent_faults(node) if node.task in AGENTS else self._argument_faults(node)
            yield from self._each_faults(node)
            for location in locations_of(node):
                may_be_made = bool(node.dep) or location.kind == "script"
                if (
                    location.kind != "site"
                    and not may_be_made
                    and self.scope.allows(location)
                    and not exists(location)
                ):
                    yield f"there is no {location.kind} at {location.name}"

    def _each_faults(self, node: Node) -> Iterator[str]:
        if node.each is None:
            return
        if self.is_split(node):
            yield "a split node cannot have `each`"
        elif node.task == "terminal" and ITEM.search(node.args.get("dir", "")):
            yield "all lines share one `dir`: name the folder that holds them all, and `cd <item>` in it"
        names = names_in(marked(" ".join(node.args.values()), each=True))
        with suppress(SetupError):
            script = self.script_of(node)
            is_unread = "script" in node.args and not script  # until it is allowed
            if not is_unread and not columns_among(names | (script.names if script else set())):
                yield "it has `each`, but uses no <item>, so it would do the same for every line"

    def _argument_faults(self, node: Node) -> Iterator[str]:
        task = experts.TASKS.get(node.task)
        needs, may_have = (task.needs, task.may_have) if task else (("text",), ())
        if node.task in self.own_tasks:
            needs, may_have = OWN_TASKS[node.task]
            if not self.has_model and self.needs_model(node):
                yield NEEDS_MODEL.format("it")
            if node.task == "write" and not node.is_filled_in(words := node.args.get("words", "")) and words:
                yield from filter(None, [length_fault(words)])
        if node.task == "translation" and not node.is_filled_in(to := node.args.get("to", "")):
            yield from filter(None, [self.catalogue.lack_of(to)])
        given = {key for key, value in node.args.items() if value.strip()}
        if "text" in needs:
            may_have = (*may_have, "file")
            if given >= {"text", "file"} and node.task not in self.own_tasks:
                yield "give `text` or `file`, not both"
            if "file" in given or (node.task in self.tools and self.tools[node.task].input_is_optional):
                given.add("text")
        yield from (f"missing argument `{key}`" for key in needs if key not in given)
        yield from _strange(node, (*needs, *may_have))
        if node.task in self.tools:
            return
        yield from (
            f"`{key}` is a local file, not an address"
            for key in location_args(node)
            if "://" in node.args[key]
        )

    def _agent_faults(self, node: Node) -> Iterator[str]:
        known = AGENT_ARGS[node.task]
        given = {key for key, value in node.args.items() if value.strip()}
        if known[0] not in given:
            yield f"missing argument `{known[0]}`"
        needed = arguments_among(names_in(node.args.get("goal", "")), node.each is not None)
        if missing := needed - {*self.secrets, *node.args}:
            yield f"the goal's {{{{{min(missing)}}}}} has no value: give --secret {min(missing)}"
        if node.saves:
            yield from (f"missing argument `{key}`" for key in ("save", "text") if key not in given)
            yield from _strange(node, ("dir", "save", "text", "check"))
        elif "script" not in given:
            if "goal" not in given:
                yield "missing argument `goal` or `script`"
            elif not self.has_model:
                yield NEEDS_MODEL.format("a goal")
            yield from _strange(node, known)
        elif node.is_filled_in(node.args["script"]):
            yield "a script is a file that the user wrote, never another node's output"
        else:
            try:
                script = self.script_of(node)
            except SetupError as error:
                yield str(error)
                return
            if script:
                names = arguments_among(script.names, node.each is not None)
                variables = sorted(name for name in names if not secret_behind(name, self.secrets))
                yield from (
                    f"missing argument `{v}`, for the script" for v in variables if v not in node.args
                )
                yield from _strange(node, (*known, *variables))


def length_fault(words: str) -> str:
    if words.strip().isdecimal() and int(words) in WORDS:
        return ""
    return f"`words` is a number from {WORDS[0]:,} to {WORDS[-1]:,}; for a shorter text, use text-generation"


def _strange(node: Node, known: Sequence[str]) -> Iterator[str]:
    return (f"unknown argument `{key}`; it takes {', '.join(known)}" for key in node.args if key not in known)


def anchored(node: Node, beside: Path | None = None) -> Node:
    """With whole paths, so that a saved plan runs from anywhere.

    A path is taken from the working folder, unless it is found only `beside` the plan's file.
    """
    args = dict(node.args)
    for key, kind in location_args(node).items():
        if kind != "site" and not node.is_filled_in(args[key]) and "://" not in args[key]:
            here, there = Location.of(kind, args[key]), Location.of(kind, real(beside or ".") / args[key])
            args[key] = (there if exists(there) and not exists(here) else here).name
    return replace(node, args=args)
