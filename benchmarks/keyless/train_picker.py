"""Trains the picker: first the senses and uses of words, and then the choice among a page's parts.

PYTHONPATH=benchmarks python -m keyless.train_picker build/pages build/picker.safetensors
"""

import pickle
import sys
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from random import Random

import numpy as np
import safetensors.numpy
import torch
import torch.nn.functional as F
from goals.vocabulary import Filler, entries

from keyless.lexicon import meanings, meanings_of, rivals_of, uses
from keyless.questions import Asker, Question
from keyless.train_reader import TORCH
from rci_agent.models.likeness import embeddings
from rci_agent.models.stepwise.picker import USES, Alias, TargetPicker, compared, layered, plain_form, senses
from rci_agent.models.stepwise.spelling import overlap

QUESTIONS, RIVALS = 18_000, 5
# One meaning in so many is kept from the senses at first, so that the choice learns how far to trust them.
UNSEEN = 5
Weights = dict[str, torch.Tensor]


def blank(name: str, *widths: int) -> Weights:
    weights = {}
    for layer, (columns, rows) in enumerate(pairwise(widths)):
        weights[f"{name}.{layer}.weight"] = (
            torch.randn(rows, columns) * columns**-0.5 * (0.1 if layer == 2 else 1)
        )
        weights[f"{name}.{layer}.bias"] = torch.zeros(rows)
    return {name: each.requires_grad_() for name, each in weights.items()}


def fit(
    weights: Weights, steps: int, rate: float, loss_of: Callable[[], torch.Tensor]
) -> dict[str, np.ndarray]:
    optimiser = torch.optim.AdamW(weights.values(), rate, weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, total_steps=steps, pct_start=0.1)
    losses = []
    for _ in range(steps):
        (loss := loss_of()).backward()
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        losses.append(loss.item())
    print(f"{next(iter(weights)).partition('.')[0]}: loss {np.mean(losses[-100:]):.4f}", flush=True)
    return {name: each.detach().numpy() for name, each in weights.items()}


def embedded(texts: list[str]) -> dict[str, torch.Tensor]:
    plain = sorted(set(map(plain_form, texts)), key=lambda text: (len(text), text))
    vectors = np.concatenate([embeddings(plain[at : at + 64]) for at in range(0, len(plain), 64)])
    known = dict(zip(plain, torch.from_numpy(vectors), strict=True))
    return {text: known[plain_form(text)] for text in texts}


def train_senses(vectors: dict[str, torch.Tensor], taught: list, random: Random) -> dict[str, np.ndarray]:
    weights, allowed = blank("sense", 384, 384, 384, 384), set(taught)

    def loss_of() -> torch.Tensor:
        drawn = [
            m
            for each in random.sample(taught, 32)
            for m in [each, *random.sample(rivals_of(each), min(3, len(rivals_of(each))))]
        ]
        drawn = [meaning for meaning in dict.fromkeys(drawn) if meaning in allowed]
        pairs = [random.sample(meaning.wordings * (1 + (len(meaning.wordings) < 2)), 2) for meaning in drawn]
        plain = torch.stack([vectors[text] for pair in pairs for text in pair])
        moved = senses(weights, plain + torch.randn_like(plain) * 0.01, TORCH)
        is_twin = torch.tensor(
            [
                [m is not own and m in its for m in drawn]
                for own, (text, _) in zip(drawn, pairs, strict=True)
                for its in [meanings_of(text)]
            ]
        )
        scores = (moved[0::2] @ moved[1::2].T * 14).masked_fill(is_twin, -99)
        return F.cross_entropy(scores, torch.arange(len(drawn))) + 1.5 * (1 - (moved * plain).sum(-1)).mean()

    return fit(weights, 1500, 2e-3, loss_of)


def names() -> list[str]:
    """Names of people, and strings that mean nothing. One is never a synonym of another."""
    drawn = [Filler(Random(seed))._fresh(["<noise>"]) for seed in range(150)]
    return [name for name in (*entries("given"), *entries("family"), *drawn) if not meanings_of(name)]


def train_uses(vectors: dict[str, torch.Tensor]) -> dict[str, np.ndarray]:
    listed = {use: set(map(plain_form, words)) for use, words in uses().items()}
    listed["name"] = set(map(plain_form, names()))
    texts = list(vectors)
    inputs = torch.stack([vectors[text] for text in texts])
    labels = torch.tensor([[plain_form(text) in listed[use] for use in USES] for text in texts]).float()
    special = torch.tensor(
        [at for at, text in enumerate(texts) if any(plain_form(text) in each for each in listed.values())]
    )
    weights = blank("use", 384, 256, 128, len(USES))

    def loss_of() -> torch.Tensor:
        rows = torch.cat([special[torch.randint(len(special), (96,))], torch.randint(len(texts), (128,))])
        noisy = (inputs[rows] + torch.randn(len(rows), 384) * 0.025) * 20
        return F.binary_cross_entropy_with_logits(
            layered(weights, "use", noisy, TORCH), labels[rows], pos_weight=torch.tensor(2.0)
        )

    return fit(weights, 3000, 4e-3, loss_of)


def nearest_wrong(question: Question) -> list[Alias]:
    """Those that share words come first, and then the rivals that were made for it, which stand last."""
    wrong = [alias for alias in dict.fromkeys(reversed(question.aliases)) if alias not in question.right]
    return sorted(wrong, key=lambda alias: -overlap(question.phrase, alias.text))[:RIVALS]


def train_choice(picker: TargetPicker, asker: Asker) -> dict[str, np.ndarray]:
    rows, marks = [], []
    while len(rows) < QUESTIONS:
        questions = [asker.question() for _ in range(500)]
        asked = [(each, aliases) for each in questions if (aliases := each.right + nearest_wrong(each))]
        picker.meanings(
            [text for each, aliases in asked for text in compared(each.phrase, aliases)]
        )  # in bulk
        for question, aliases in asked:
            traits = picker.traits(question.phrase, question.need, aliases)
            rows.append(np.pad(traits, ((0, RIVALS + 1 - len(aliases)), (0, 0))))
            marks.append((len(aliases), len(question.right)))
    inputs, (counts, is_here) = torch.from_numpy(np.stack(rows)), torch.tensor(marks).T
    weights = blank("pick", inputs.shape[2], 96, 64, 1)

    def loss_of() -> torch.Tensor:
        some = torch.randint(len(inputs), (128,))
        odds = layered(weights, "pick", inputs[some], TORCH)[..., 0]
        is_padding = torch.arange(RIVALS + 1) >= counts[some, None]
        choice = F.cross_entropy(F.pad(odds.masked_fill(is_padding, -99), (1, 0)), is_here[some])
        return choice + 0.002 * odds[~is_padding].square().mean()  # so that near odds mean a real tie

    return fit(weights, 5000, 8e-3, loss_of)


def main() -> None:
    pages, out = map(Path, sys.argv[1:])
    torch.manual_seed(0)
    torch.set_num_threads(1)
    random = Random(0)
    others = [
        Filler(random)._fresh(entries(name))
        for name in ("records", "people", "sections", "pages", "scraps", "things", "boxes", "columns")
        for _ in range(200)
    ]
    vectors = embedded(
        [
            *(w for m in meanings() for w in m.wordings),
            *(w for words in uses().values() for w in words),
            *others,
            *names(),
        ]
    )
    trained = train_uses(vectors)
    first_senses = train_senses(
        vectors, [m for at, m in enumerate(meanings()) if at % UNSEEN or m.source == "kinds"], random
    )
    outlines = [page for path in sorted(pages.glob("*.pickle")) for page in pickle.loads(path.read_bytes())]
    trained |= train_choice(TargetPicker(trained | first_senses), Asker(outlines, random))
    trained |= train_senses(vectors, meanings(), random)
    safetensors.numpy.save_file({name: each.astype(np.float16) for name, each in trained.items()}, out)


if __name__ == "__main__":
    main()
