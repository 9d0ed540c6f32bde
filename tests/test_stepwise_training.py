"""The reader's training learns, and the network that it trains in PyTorch is the one that runs in NumPy."""

from itertools import islice
from random import Random

import numpy as np
import pytest
import safetensors.numpy
import torch
from goals.generator import samples
from keyless import train_reader
from keyless.train_reader import TORCH, blank_weights, example, loss_of, padded

from rci_agent.models.stepwise.network import TaggingNetwork, base_weights


@pytest.fixture(scope="module")
def examples():
    random = Random(0)
    return [example(sample, random) for sample in islice(samples(1, stretch=2), 200)]


@pytest.fixture(scope="module")
def batch(examples):
    """Three short goals of different lengths, so that some of it is padding."""
    by_length = {len(each["ids"]): each for each in examples if each and len(each["nodes"]) > 1}
    return [by_length[length] for length in sorted(by_length)[:3]]


@pytest.fixture(scope="module")
def base():
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield {name: torch.from_numpy(each) for name, each in base_weights().items()}
    torch.set_num_threads(threads)


def test_nearly_every_goal_can_be_taught(examples):
    assert sum(map(bool, examples)) > 0.9 * len(examples)


def test_a_few_steps_lower_the_loss(base, batch, tmp_path, monkeypatch):
    monkeypatch.setattr(train_reader, "batches", lambda seed, split, stretch: iter([batch] * 6))
    monkeypatch.setattr(train_reader, "STRETCHES", (6,))
    train_reader.train(tmp_path / "reader.safetensors", "training", seed=0)
    saved = safetensors.numpy.load_file(tmp_path / "reader.safetensors")
    trained = {name: torch.from_numpy(each).float() for name, each in saved.items()}
    torch.manual_seed(0)  # for the weights that it started from
    before, after = (loss_of(TaggingNetwork(base | w, TORCH), batch) for w in (blank_weights(base), trained))
    assert after < 0.95 * before


def test_pytorch_on_a_padded_batch_agrees_with_numpy_on_each_goal(base, batch):
    torch.manual_seed(0)
    # Noise, because many weights start at zero and would hide a difference.
    weights = base | {name: each + torch.randn(each.shape) / 50 for name, each in blank_weights(base).items()}
    taught, run = TaggingNetwork(weights, TORCH), TaggingNetwork({k: v.numpy() for k, v in weights.items()})
    ids = padded(batch, "ids", 0)
    states = taught.states(ids, padded(batch, "traits", 0), (ids == 0) * -1e9)
    tags, links = taught.tags(states), taught.links(states, padded(batch, "nodes", 0))
    for index, goal in enumerate(batch):
        tokens, nodes = len(goal["ids"]), len(goal["nodes"])
        alone = run.states(np.array([goal["ids"]]), np.array([goal["traits"]]), np.zeros((1, tokens), "f"))
        np.testing.assert_allclose(run.tags(alone)[0], tags[index, :tokens], atol=1e-3)
        linked = run.links(alone, np.array([goal["nodes"]]))[0]
        np.testing.assert_allclose(linked, links[index, :nodes, :nodes], atol=1e-3)
