"""The reader's network: the first layers of MiniLM with a LoRA, and heads that tag a goal.

It is written in a few operations that NumPy and PyTorch both have, so that training runs this same code.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from safetensors import safe_open
from threadpoolctl import ThreadpoolController

from rci_agent.models.hub import hub_file

BASE = "sentence-transformers/all-MiniLM-L12-v2", "a50ef00143b4d5391434df20ae11632588ac25be"
LAYERS, WIDTH, HEADS = 8, 384, 12  # the layers above these know little about single words
NEAR_TOKENS, NEAR_NODES = 12, 6  # greater distances are not told apart
PROJECTIONS = {
    "query": "attention.self.query",
    "key": "attention.self.key",
    "value": "attention.self.value",
    "out": "attention.output.dense",
    "up": "intermediate.dense",
    "down": "output.dense",
}
Array = Any  # of NumPy or of PyTorch


@dataclass(frozen=True)
class Operations:
    linear: Callable[[Array, Array, Array], Array]
    norm: Callable[[Array, Array, Array], Array]
    gelu: Callable[[Array], Array]
    softmax: Callable[[Array], Array]
    tanh: Callable[[Array], Array]


def softmax(x: Array) -> Array:
    powers = np.exp(x - x.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def _norm(x: Array, weight: Array, bias: Array) -> Array:
    return (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-12) * weight + bias


NUMPY = Operations(
    linear=lambda x, weight, bias: (x.reshape(-1, x.shape[-1]) @ weight.T + bias).reshape(*x.shape[:-1], -1),
    norm=_norm,
    gelu=lambda x: 0.5 * x * (1 + np.tanh(0.7978846 * (x + 0.044715 * x * x * x))),
    softmax=softmax,
    tanh=np.tanh,
)


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


@contextmanager
def on_one_thread() -> Iterator[None]:
    """Beside a busy browser, NumPy's threads would spend nearly all their time waiting for each other."""
    with _thread_pools().limit(limits=1, user_api="blas"):
        yield


def base_weights() -> dict[str, Array]:
    with safe_open(hub_file(*BASE, "model.safetensors"), "numpy") as file:
        wanted = ("embeddings.", *(f"encoder.layer.{layer}." for layer in range(LAYERS)))
        names = [name for name in file.keys() if name.startswith(wanted)]  # noqa: SIM118 (it is no dict)
        return {name.removeprefix("encoder.layer."): file.get_tensor(name) for name in names}


def offsets(count: int, near: int) -> Array:
    """For each pair of places, how far the second lies after the first, counted from `-near`."""
    places = np.arange(count)
    return (places[None] - places[:, None]).clip(-near, near) + near


class TaggingNetwork:
    def __init__(self, weights: Mapping[str, Array], operations: Operations = NUMPY) -> None:
        self._weights, self._do = weights, operations

    def states(self, ids: Array, traits: Array, padding: Array) -> Array:
        """A vector for each token of each goal. `padding` is very negative where there is no token."""
        weights, (goals, tokens) = self._weights, ids.shape
        x = weights["embeddings.word_embeddings.weight"][ids] + weights["traits"][traits].sum(2)
        x = x + weights["embeddings.position_embeddings.weight"][:tokens]
        x = self._norm("embeddings", x + weights["embeddings.token_type_embeddings.weight"][0])
        for layer in range(LAYERS):
            query, key, value = (
                self._adapted(layer, part, x).reshape(goals, tokens, HEADS, -1).swapaxes(1, 2)
                for part in ("query", "key", "value")
            )
            nearness = weights["nearness"][layer][:, offsets(tokens, NEAR_TOKENS)]
            scores = query @ key.swapaxes(2, 3) * (WIDTH // HEADS) ** -0.5 + nearness + padding[:, None, None]
            mixed = (self._do.softmax(scores) @ value).swapaxes(1, 2).reshape(goals, tokens, WIDTH)
            x = self._norm(f"{layer}.attention.output", x + self._adapted(layer, "out", mixed))
            inner = self._do.gelu(self._adapted(layer, "up", x))
            x = self._norm(f"{layer}.output", x + self._adapted(layer, "down", inner))
        return x

    def tags(self, states: Array) -> Array:
        return self._linear("tags", self._do.gelu(self._linear("tagging", states)))

    def links(self, states: Array, nodes: Array) -> Array:
        """What each of the tokens at `nodes` is to each other one."""
        each_goal = np.arange(len(nodes))[:, None]
        at = states[each_goal, nodes]
        # These count such things as full stops and "after", so a difference says what lies between two nodes.
        counts = (self._do.tanh(self._linear("counters", states) - 2) / 2 + 0.5).cumsum(1)[each_goal, nodes]
        between = self._linear("between", self._do.tanh(counts[:, None] - counts[:, :, None]))
        first, second = self._linear("first", at)[:, :, None], self._linear("second", at)[:, None]
        apart = self._weights["apart"][offsets(nodes.shape[1], NEAR_NODES)]
        pair = self._do.gelu(first + second + first * second / 4 + between + apart)
        return self._linear("links", self._do.gelu(self._linear("linking", pair)))

    def _linear(self, name: str, x: Array) -> Array:
        return self._do.linear(x, self._weights[f"{name}.weight"], self._weights[f"{name}.bias"])

    def _norm(self, name: str, x: Array) -> Array:
        weights = self._weights
        return self._do.norm(x, weights[f"{name}.LayerNorm.weight"], weights[f"{name}.LayerNorm.bias"])

    def _adapted(self, layer: int, part: str, x: Array) -> Array:
        a, b = self._weights[f"{layer}.{part}.a"], self._weights[f"{layer}.{part}.b"]
        return self._linear(f"{layer}.{PROJECTIONS[part]}", x) + x @ a.T @ b.T
