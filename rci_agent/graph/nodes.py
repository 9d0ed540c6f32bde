"""A task graph as data: HuggingGPT's JSON list, read from a file or from a model's reply."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

from rci_agent.errors import SetupError
from rci_agent.runtime.secrets import Secrets

MAX_NODES = 1_000
MAX_BYTES = 5_000_000
RESOURCE = re.compile(r"<resource>-([0-9]{1,9})")
ITEM = re.compile(r"<item(?:\.([1-9][0-9]?))?>")  # the line, or one of its columns

# Hugging Face's other names for the same things.
_TASK_NAMES = {
    "sentiment-analysis": "text-classification",
    "ner": "token-classification",
    "text-to-audio": "text-to-speech",
    "text2text-generation": "text-generation",
}
_ARG_NAMES = {
    ("zero-shot-classification", "candidate_labels"): "labels",
    ("question-answering", "context"): "text",
    ("text-generation", "prompt"): "text",
}


class GraphError(Exception):
    """The text is not a task graph. The message names the node and the fault."""


@dataclass(frozen=True)
class Node:
    id: int
    task: str
    dep: tuple[int, ...]  # also holds every node whose output an argument uses
    args: dict[str, str]
    each: int | None = None  # it runs once for each line of this node's output

    def __str__(self) -> str:
        return f"node {self.id} ({self.task})"

    def as_json(self) -> dict[str, Any]:
        each = {} if self.each is None else {"each": f"<resource>-{self.each}"}
        return {"id": self.id, "task": self.task, "dep": list(self.dep), **each, "args": self.args}

    @property
    def saves(self) -> bool:
        """Whether it is a terminal node that only writes its `text` to a file."""
        return self.task == "terminal" and "save" in self.args and not self.args.keys() & {"goal", "script"}

    def is_filled_in(self, text: str) -> bool:
        """Whether the text is known only once other nodes have run."""
        return bool(RESOURCE.search(text) or (self.each is not None and ITEM.search(text)))


def resources_in(*texts: str) -> set[int]:
    return {int(number) for text in texts for number in RESOURCE.findall(text)}


def redacted(node: Node, secrets: Secrets) -> Node:
    return replace(node, args={key: secrets.redact(value) for key, value in node.args.items()})


def to_json(nodes: Iterable[Node]) -> str:
    return "[" + ",\n ".join(json.dumps(node.as_json(), ensure_ascii=False) for node in nodes) + "]"


def read_plan(path: Path) -> list[Node]:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise GraphError(f"a plan has at most {MAX_BYTES:,} bytes")
        if nodes := nodes_from(load_json(data)):
            return nodes
        raise GraphError("the plan has no nodes")
    except OSError as error:
        raise SetupError(f"cannot read the plan {path}: {error.strerror}") from error
    except GraphError as error:
        raise SetupError(f"{path}: {error}") from error


def read_reply(reply: str) -> list[Node]:
    """The last list of nodes in a reply, whatever prose or fences stand around it."""
    if re.match(r"\s*(?:```\w*)?\s*\[\s*\]", reply):
        return []
    decoder, end, found = json.JSONDecoder(object_pairs_hook=_unique, strict=False), 0, None
    for start in re.finditer(r"\[\s*\{", reply):
        if start.start() >= end:
            try:
                found, end = decoder.raw_decode(reply, start.start())
            except (ValueError, RecursionError) as error:
                raise GraphError(f"the list is not valid JSON: {error}") from error
    if found is None and re.search(r"(?m)(?:^|\s)\[\s*\]\s*$", reply):  # the reason came first
        return []
    if found is None:
        raise GraphError("the reply holds no JSON list of nodes")
    return nodes_from(found)


def load_json(text: str | bytes) -> Any:
    try:
        return json.loads(text, object_pairs_hook=_unique)
    except UnicodeDecodeError as error:
        raise GraphError("it is not UTF-8 text: save it as UTF-8") from error
    except (ValueError, RecursionError) as error:
        raise GraphError(f"it is not valid JSON: {error}") from error


def nodes_from(data: Any) -> list[Node]:
    if not isinstance(data, list):
        raise GraphError('a plan is a JSON list of nodes, each with "id", "task", "dep" and "args"')
    if len(data) > MAX_NODES:
        raise GraphError(f"a plan has at most {MAX_NODES:,} nodes")
    return [_node(entry, position) for position, entry in enumerate(data, 1)]


def _node(entry: Any, position: int) -> Node:
    if not isinstance(entry, dict) or (number := _number(entry.get("id"))) is None or number < 0:
        raise GraphError(f'the node in place {position} needs an "id" that is a whole number, 0 or more')
    if not isinstance(task := entry.get("task"), str):
        raise GraphError(f'node {number} needs a "task"')
    if strange := entry.keys() - {"id", "task", "dep", "args", "each", "note", "description"}:
        raise GraphError(f"node {number} has the key {min(strange)!r}: use id, task, dep, each and args")
    listed = entry.get("dep")
    deps = [_number(dep) for dep in (listed if isinstance(listed, list) else [listed]) if dep is not None]
    if None in deps:
        raise GraphError(f'node {number}: "dep" is a list of ids')
    if not isinstance(given := entry.get("args") or {}, dict):
        raise GraphError(f'node {number}: "args" is an object, such as {{"text": "..."}}')
    each = _each(entry.get("each"), number)
    task = task.strip().lower()
    task = _TASK_NAMES.get(task, task)
    args: dict[str, str] = {
        _ARG_NAMES.get((task, key), str(key)): _text(value, f"node {number}: the argument {key!r}")
        for key, value in given.items()
        if value is not None
    }
    if found := re.fullmatch(r"translation_en_to_(\w+)", task):
        task, args = "translation", {"to": found[1], **args}
    needed = {dep for dep in deps if dep is not None and dep != -1} | resources_in(*args.values())
    return Node(number, task, tuple(sorted(needed if each is None else {*needed, each})), args, each)


def _each(value: Any, number: int) -> int | None:
    if value in (None, ""):
        return None
    if not (found := RESOURCE.fullmatch(str(value).strip())):
        raise GraphError(f'node {number}: "each" is the output that holds the list, such as "<resource>-0"')
    return int(found[1])


def _number(value: Any) -> int | None:
    found = re.fullmatch(r"\s*(-?[0-9]{1,9})(?:\.0)?\s*", str(value))
    return int(found[1]) if found else None


def _text(value: Any, what: str) -> str:
    parts = value if isinstance(value, list) else [value]
    if not all(type(part) in (str, int, float) for part in parts):
        raise GraphError(f"{what} must be text")
    text = ", ".join(map(str, parts))
    if re.search("[\0\ud800-\udfff]", text):
        raise GraphError(f"{what} holds a character that is not text")
    return text


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if twice := [key for key, count in Counter(key for key, _ in pairs).items() if count > 1]:
        raise GraphError(f"the key {twice[0]!r} is given twice in one object")
    return dict(pairs)


def shape_faults(nodes: Sequence[Node]) -> list[str]:
    """Why these nodes are not an acyclic graph, if they are not."""
    ids = Counter(node.id for node in nodes)
    faults = [f"node {number}: duplicate id, used {n} times" for number, n in ids.items() if n > 1]
    faults += [f"{n} depends on node {d}, which does not exist" for n in nodes for d in n.dep if d not in ids]
    try:
        TopologicalSorter({node.id: node.dep for node in nodes}).prepare()
    except CycleError as error:
        faults.append("a cycle: " + " -> ".join(f"node {number}" for number in error.args[1]))
    return faults


def in_order(nodes: Sequence[Node]) -> list[Node]:
    """Each node after those it depends on."""
    by_id = {node.id: node for node in nodes}
    return [by_id[number] for number in TopologicalSorter({n.id: n.dep for n in nodes}).static_order()]


def ancestors_of(node: Node, nodes: Sequence[Node]) -> set[int]:
    """All that must finish before it."""
    by_id, found, waiting = {each.id: each for each in nodes}, set(), list(node.dep)
    while waiting:
        if (number := waiting.pop()) not in found and number in by_id:
            found.add(number)
            waiting += by_id[number].dep
    return found


def ends(nodes: Sequence[Node]) -> list[Node]:
    """The nodes that no other depends on."""
    used = {dep for node in nodes for dep in node.dep}
    return [node for node in nodes if node.id not in used]
