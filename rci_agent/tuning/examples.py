"""The conversations of solved episodes, as the tokens that the embedded model sees and should write."""

import hashlib
import json
import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rci_agent.errors import SOLVED, SetupError
from rci_agent.models.adapters import Adapter, templates_to_train
from rci_agent.models.smollm import END, WINDOW, ChatTokens
from rci_agent.models.templates import Templates
from rci_agent.runtime.trace import Event, is_stepwise, prompts_of, read_trace
from rci_agent.tuning.rewording import reworded


@dataclass(frozen=True, eq=False)
class Example:
    tokens: NDArray[np.int32]
    targets: NDArray[np.int32]  # the positions of the tokens to learn; the last token is always one
    system: int  # the length of the system message

    @property
    def cost(self) -> int:
        """The system message is computed once a batch, so it is not counted."""
        return len(self.tokens) - self.system


@dataclass(frozen=True)
class Corpus:
    examples: list[Example]
    episodes: int
    too_long: int  # replies left out because they lie beyond the model's window
    templates: Templates  # that the prompts are worded in
    notes: dict[str, Any] = field(default_factory=dict)  # for the adapter's record
    stepwise: int = 0  # episodes left out because the reader and the picker solved them

    @property
    def cost(self) -> int:
        return sum(example.cost for example in self.examples)

    @property
    def digest(self) -> str:
        digest = hashlib.sha256()
        for example in self.examples:
            digest.update(example.tokens.tobytes() + example.targets.tobytes())
        return digest.hexdigest()[:16]

    def batches(self, size: int, seed: str) -> list[list[Example]]:
        """One shuffled pass, in batches of about `size` tokens that each have one system message."""
        shuffler = random.Random(seed)
        groups: dict[bytes, list[Example]] = defaultdict(list)
        for example in shuffler.sample(self.examples, len(self.examples)):
            groups[example.tokens[: example.system].tobytes()].append(example)
        batches: list[list[Example]] = []
        for group in groups.values():
            # Examples of like length go in pairs, so that two workers end a batch together.
            group.sort(key=lambda example: example.cost)
            pairs = [group[at : at + 2] for at in range(0, len(group), 2)]
            batches.append([])
            for pair in shuffler.sample(pairs, len(pairs)):
                if batches[-1] and sum(other.cost for other in batches[-1]) + pair[0].cost > size:
                    batches.append([])
                batches[-1] += pair
        return shuffler.sample(batches, len(batches))


def read_corpus(
    folders: Sequence[Path], start: Adapter | None = None, revise: Callable[[list[Event]], list[Event]] = list
) -> Corpus:
    """In the templates of the adapter to `start` from. `revise` may then rewrite each episode's events."""
    templates = templates_to_train(start)
    for folder in folders:
        if not folder.is_dir():
            raise SetupError(f"{folder} is no folder: name the --out folder of a run")
    chat = ChatTokens()
    examples: list[Example] = []
    episodes = too_long = stepwise = 0
    for path in sorted({path.resolve() for folder in folders for path in folder.rglob("*.jsonl")}):
        try:
            for events in _solved_episodes(read_trace(path) if _is_trace(path) else []):
                spoken = [event for event in events if not is_stepwise(event)]
                found, left_out = examples_of(revise(reworded(spoken, templates)), chat)
                stepwise += len(spoken) < len(events) and not found
                examples += found
                episodes += bool(found)
                too_long += left_out
        except (OSError, KeyError, TypeError) as error:
            raise SetupError(f"cannot read the trace {path} ({error!r}): move it away") from error
    if stepwise and not (examples or too_long):
        raise SetupError(
            f"the solved episodes in {', '.join(map(str, folders))} were done by the reader and the picker, "
            "which leave no conversation to learn from: play them with a larger --model, or with "
            "--adapter shipped"
        )
    if not examples:
        fitting = f" within the model's {WINDOW:,} tokens" if too_long else ""
        raise SetupError(
            f"no solved episode with a model's replies{fitting} in {', '.join(map(str, folders))}"
        )
    return Corpus(examples, episodes, too_long, templates, stepwise=stepwise)


def _is_trace(path: Path) -> bool:
    """A run's folder also holds episodes.jsonl, and whatever the agent downloaded."""
    if not path.is_file() or path.parent.name == "downloads":
        return False
    with path.open("rb") as file:
        try:
            first = json.loads(file.readline())
        except ValueError:
            return False
    return isinstance(first, dict) and {"type", "format", "time"} <= first.keys()


def _solved_episodes(events: Iterable[Event]) -> Iterator[list[Event]]:
    # The nodes of a task graph write to one trace at the same time.
    running: dict[Any, list[Event]] = {}
    for event in events:
        node = event.get("node")
        if event["type"] == "start":
            running[node] = [event]
        elif event["type"] == "end":
            episode = running.pop(node, [])
            if event["status"] in SOLVED:
                yield episode
        elif node in running:
            running[node].append(event)


def lessons_of(events: Iterable[Event]) -> list[str]:
    """For each call, the part of its reply to learn: none, if what follows shows that it was wrong."""
    lessons: list[str] = []
    first_part = 0  # a reply that calls a tool goes on in further turns
    for event in events:
        match event:
            case {"type": "call"}:
                first_part = first_part if event["stage"] == "continue" else len(lessons)
                lessons.append("" if event["cut_off"] else event["reply"])
            case {"type": "tool", "output": str(output)} if lessons:
                # The tool wrote the result, not the model.
                lessons[-1] = "" if output.startswith("error:") else lessons[-1].removesuffix(f" {output}]")
            case {"type": "rejected" | "planted"} | {"type": "step", "ok": False}:
                lessons[first_part:] = [""] * len(lessons[first_part:])
    return lessons


def examples_of(events: list[Event], chat: ChatTokens) -> tuple[list[Example], int]:
    """One example for each conversation. A wrong reply stays in it as context, as it did in the run."""
    examples: list[Example] = []
    too_long = 0
    for (messages, call), lesson in zip(prompts_of(events), lessons_of(events), strict=True):
        if not lesson:
            continue
        prompt = chat.prompt(messages)
        reply = chat.reply(lesson)
        tokens = np.array(prompt + (reply if lesson == call["reply"] else reply[:-1]), np.int32)
        if len(tokens) > WINDOW:
            too_long += 1
            continue
        targets = np.arange(len(prompt), len(tokens), dtype=np.int32)
        if examples and np.array_equal(examples[-1].tokens, prompt[: len(examples[-1].tokens)]):
            targets = np.concatenate([examples.pop().targets, targets])
        examples.append(Example(tokens, targets, system=prompt.index(END) + 1))
    return examples, too_long
