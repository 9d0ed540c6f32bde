"""Trains the reader on generated goals. It resumes after a kill.

PYTHONPATH=benchmarks python -m keyless.train_reader build/reader.safetensors
"""

import argparse
import re
import time
from collections.abc import Iterator
from itertools import accumulate, islice, pairwise
from pathlib import Path
from random import Random

import numpy as np
import safetensors.numpy
import torch
import torch.nn.functional as F
from goals.generator import Sample, Split, samples
from goals.wordings import unseen

from rci_agent.models.stepwise import network
from rci_agent.models.stepwise.network import LAYERS, WIDTH, Operations, TaggingNetwork
from rci_agent.models.stepwise.reader import BEGINS, COLUMNS, CONTINUES, ROLES, TAGS, GoalReader
from rci_agent.models.stepwise.tokens import TRAITS, Extent, pieces_of
from rci_agent.storage import replacing
from rci_agent.tuning.muon import Muon

STRETCHES = (2400, 800, 800, 1600, 3400)  # the steps for each mix in goals/generator.py
# The share of the full rate at some steps, with straight lines between them.
RATES = {0: 0, 40: 1, 832: 1, 4000: 0.01, 4001: 0.0175, 4040: 0.7, 4915: 0.7, 5600: 0.564, 5601: 0.3, 9000: 0}
# In the last stretch the LoRA decays, since its noise hides what the base model knows of English.
DECAY, DECAYS_AFTER = 0.5, sum(STRETCHES[:-1])
RANK, INNER, COUNTERS = 32, 192, 24
BATCH_TOKENS, LONGEST = 640, 200
MUON_RATE, ADAM_RATE = 2.5e-3, 3e-3
IGNORED = -100
TORCH = Operations(
    linear=F.linear,
    norm=lambda x, weight, bias: F.layer_norm(x, weight.shape, weight, bias, 1e-12),
    gelu=lambda x: F.gelu(x, approximate="tanh"),
    softmax=lambda x: x.softmax(-1),
    tanh=torch.tanh,
)


def on_page(sample: Sample, random: Random) -> list[Extent]:
    """What a page might have of the goal: many of its names, a few of its values, and some other words."""
    values = {
        label.spans[len(step.arguments) - 1]
        for step, label in zip(sample.steps, sample.labels, strict=True)
        if step.verb in ("set", "add", "type", "search", "solve", "complete")
    }
    words = [word.span() for word in re.finditer(r"\w+", sample.goal)]
    share, found = random.choice([0.3, 0.7, 0.9, 1]), []
    for start, end in sample.named:
        if end - start < 60 and random.random() < share * (0.25 if (start, end) in values else 1):
            slip = random.random()
            if slip < 0.08:  # the label may begin with the goal's verb, or end with its kind
                start = max((first for first, _ in words if first < start), default=start)
            elif slip < 0.12:
                end = min((last for _, last in words if last > end), default=end)
            found.append((start, end))
    others = [word for word in words if word[1] - word[0] > 2 and random.random() < 0.05]
    return found + [word for word in others if not any(a < word[1] and word[0] < b for a, b in found)]


def example(sample: Sample, random: Random) -> dict[str, list] | None:
    """None for a goal that is too long, or whose spans do not fall between its pieces."""
    pieces = pieces_of(sample.goal, on_page(sample, random) if random.random() < 0.6 else None)
    starts = {piece.start: at for at, piece in enumerate(pieces[:-1]) if at and not piece.is_glued}
    ends = {piece.end: at for at, piece in enumerate(pieces[:-1]) if not pieces[at + 1].is_glued}
    spans = {span for label in sample.labels for span in label.spans}
    anchors = [starts.get(label.anchor, 0) for label in sample.labels]
    is_aligned = all(start in starts and end in ends for start, end in spans)
    if len(pieces) > LONGEST or not is_aligned or not all(anchors) or len(set(anchors)) < len(anchors):
        return None
    tags = {name: [0 if name in ("span", "verb") else IGNORED] * len(pieces) for name in TAGS}
    for start, end in spans:
        tags["span"][starts[start] : ends[end] + 1] = [BEGINS] + [CONTINUES] * (ends[end] - starts[start])
    nodes = sorted({*anchors, *(starts[start] for start, _ in spans)})
    roles, swaps = ([[IGNORED] * len(nodes) for _ in nodes] for _ in range(2))
    for turn, (step, label, at) in enumerate(zip(sample.steps, sample.labels, anchors, strict=True)):
        for name, value in (("verb", step.verb), ("kind", step.kind), ("flag", "".join(step.flags[:1]))):
            tags[name][at] = TAGS[name].index(value)
        names = ["first", "second"][: len(step.arguments)]
        for word, _ in step.modifiers:
            names.append("outer" if word in names else word)
        own = {starts[start]: ROLES.index(name) for (start, _), name in zip(label.spans, names, strict=True)}
        roles[nodes.index(at)] = [own.get(node, 0) for node in nodes]
        for other_turn, other in enumerate(anchors):
            if other > at and "refrain" not in (step.verb, sample.steps[other_turn].verb):
                swaps[nodes.index(at)][nodes.index(other)] = int(other_turn < turn)
    ids, traits = [piece.id for piece in pieces], [piece.traits for piece in pieces]
    return {"ids": ids, "traits": traits, "nodes": nodes, "roles": roles, "swaps": swaps, **tags}


def batches(seed: int, split: Split, stretch: int) -> Iterator[list[dict[str, list]]]:
    """Goals of about the same length go together, so that little is padding."""
    random = Random(seed)
    examples = filter(None, (example(sample, random) for sample in samples(seed, split, stretch)))
    while True:
        made: list[list[dict[str, list]]] = [[]]
        for each in sorted(islice(examples, 1000), key=lambda each: len(each["ids"])):
            if (len(made[-1]) + 1) * len(each["ids"]) > BATCH_TOKENS:
                made.append([])
            made[-1].append(each)
        yield from random.sample(made, len(made))


def batches_after(done: int, seed: int, split: Split) -> Iterator[tuple[int, list[dict[str, list]]]]:
    for stretch, (start, end) in enumerate(pairwise(accumulate(STRETCHES, initial=0))):
        if done < end:
            numbered = enumerate(batches(seed + stretch, split, stretch), start + 1)
            yield from islice(numbered, max(done - start, 0), end - start)


def padded(batch: list[dict[str, list]], name: str, filler: int) -> torch.Tensor:
    rows = [torch.tensor(each[name]) for each in batch]
    whole = torch.full((len(rows), *map(max, zip(*(row.shape for row in rows), strict=True))), filler)
    for index, row in enumerate(rows):
        whole[(index, *map(slice, row.shape))] = row
    return whole


def loss_of(model: TaggingNetwork, batch: list[dict[str, list]]) -> torch.Tensor:
    ids = padded(batch, "ids", 0)
    states = model.states(ids, padded(batch, "traits", 0), (ids == 0) * -1e9)
    tags, links = model.tags(states), model.links(states, padded(batch, "nodes", 0))
    scores = {name: tags[..., columns] for name, columns in COLUMNS.items()}
    scores |= {"roles": links[..., :-1], "swaps": F.pad(links[..., -1:], (1, 0))}
    losses = (
        F.cross_entropy(each.flatten(0, -2), padded(batch, name, IGNORED).flatten(), reduction="sum")
        * (0.4 if name in ("kind", "swaps") else 1)
        for name, each in scores.items()
    )
    return sum(losses) / (ids != 0).sum()


def blank_weights(base: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
    weights = {
        "traits": torch.zeros(TRAITS, WIDTH),
        "nearness": torch.zeros(LAYERS, network.HEADS, 2 * network.NEAR_TOKENS + 1),
        "apart": torch.randn(2 * network.NEAR_NODES + 1, INNER) / 2,
    }
    for layer in range(LAYERS):
        for part, name in network.PROJECTIONS.items():
            rows, columns = base[f"{layer}.{name}.weight"].shape
            weights[f"{layer}.{part}.a"] = torch.randn(RANK, columns) * columns**-0.5
            weights[f"{layer}.{part}.b"] = torch.zeros(rows, RANK)
    heads = {
        "tagging": (WIDTH, WIDTH), "tags": (sum(map(len, TAGS.values())), WIDTH), "first": (INNER, WIDTH),
        "second": (INNER, WIDTH), "counters": (COUNTERS, WIDTH), "between": (INNER, COUNTERS),
        "linking": (INNER, INNER), "links": (len(ROLES) + 1, INNER),
    }  # fmt: skip
    for name, (rows, columns) in heads.items():
        weights |= {
            f"{name}.weight": torch.randn(rows, columns) * columns**-0.5,
            f"{name}.bias": torch.zeros(rows),
        }
    return weights


def train(out: Path, split: Split, seed: int) -> None:
    torch.manual_seed(seed)
    base = {name: torch.from_numpy(each) for name, each in network.base_weights().items()}
    checkpoint = out.with_suffix(".checkpoint")
    saved = torch.load(checkpoint) if checkpoint.exists() else {}
    weights = {
        name: each.requires_grad_() for name, each in saved.get("weights", blank_weights(base)).items()
    }
    matrices = {n: each for n, each in weights.items() if re.search(r"\.[ab]$|(ing|first|second)\.weight", n)}
    # A token's traits are added to small vectors, and a head's nearness to large scores.
    scales = {name: {"traits": 0.2, "nearness": 5}.get(name, 1) for name in weights if name not in matrices}
    muon = Muon(matrices.values())
    adam = torch.optim.Adam([{"params": [weights[name]], "scale": scale} for name, scale in scales.items()])
    if saved:
        muon.velocities = saved["muon"]
        adam.load_state_dict(saved["adam"])
    model, started, losses = TaggingNetwork(base | weights, TORCH), time.monotonic(), []
    for step, batch in batches_after(saved.get("step", 0), seed, split):
        loss = loss_of(model, batch)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
        rate = float(np.interp(step, list(RATES), list(RATES.values())))
        for group in adam.param_groups:
            group["lr"] = ADAM_RATE * rate * group["scale"]
        muon.step(MUON_RATE * rate)
        adam.step()
        for name, each in weights.items():
            each.grad = None
            if step > DECAYS_AFTER and name.endswith((".a", ".b")):
                each.data *= 1 - MUON_RATE * rate * DECAY
        losses.append(loss.item())
        if step % 100 == 0 or step == sum(STRETCHES):
            print(
                f"step {step}: loss {sum(losses) / len(losses):.4f}, {time.monotonic() - started:.0f} s",
                flush=True,
            )
            losses = []
            with replacing(checkpoint) as draft:
                torch.save(
                    {"weights": weights, "muon": muon.velocities, "adam": adam.state_dict(), "step": step},
                    draft,
                )
            halves = {name: each.detach().half().numpy() for name, each in weights.items()}
            with replacing(out) as draft:
                safetensors.numpy.save_file(halves, draft)


def report(out: Path) -> None:
    """How many plans are exactly right, with each miss."""
    reader, goals, right = GoalReader(safetensors.numpy.load_file(out)), list(unseen()), 0
    for goal, steps in goals:
        plans = (steps, reader.read(goal).plan)
        wanted, read = ([str(step) for step in plan if step.verb != "refrain"] for plan in plans)
        right += wanted == read
        if wanted != read:
            print(repr(goal), "; ".join(wanted), "; ".join(read), sep="\n  ")
    print(f"{right} of {len(goals)} plans are exactly right")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--split", choices=["training", "development", "all"], default="all")
    parser.add_argument("--seed", type=int, default=100_000)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--check", action="store_true", help="do not train, but read goals/unseen.txt")
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    options.out.parent.mkdir(parents=True, exist_ok=True)
    if options.check:
        report(options.out)
    else:
        train(options.out, options.split, options.seed)


if __name__ == "__main__":
    main()
