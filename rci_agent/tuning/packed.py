"""The network for a GPU, whose time goes on starting kernels: a batch's examples all pass through at once."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

from rci_agent.models.adapters import LAYERS, Adapter
from rci_agent.tuning.examples import Example
from rci_agent.tuning.network import KEY_HEADS, QUERY_HEADS, Network

BYTES_A_TOKEN = 2_000_000  # what a token needs of the GPU's memory, with room for float32
MOST_PADDED = 3  # attention pads a sequence to at most this many times its length
# Not cuDNN's, which is compiled anew for each shape.
KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


class PackedNetwork(Network):
    def __init__(self, adapter: Adapter, device: torch.device, dtype: torch.dtype, memory: int) -> None:
        super().__init__(adapter, device, dtype)
        self._pass_tokens = memory // BYTES_A_TOKEN

    def learn(self, batch: Sequence[Example], workers: int = 1) -> float:
        self._merge()
        for parameter in self.parameters.values():
            parameter.grad = None
        count, loss = sum(len(example.targets) for example in batch), 0.0
        for examples in _passes(batch, self._pass_tokens):
            tokens = np.concatenate([example.tokens for example in examples])
            lengths = [len(example.tokens) for example in examples]
            starts = np.cumsum([0, *lengths[:-1]])
            targets = np.concatenate([e.targets + start for e, start in zip(examples, starts, strict=True)])
            answers = self._indices(tokens[targets])
            with sdpa_kernel(KERNELS):
                hidden = self._run_packed(self._indices(tokens), lengths, self._indices(targets - 1))
            total, gradient = self._loss(hidden.detach(), answers)
            torch.autograd.backward(hidden, gradient / count)
            loss += total / count
        return loss

    def _run_packed(self, tokens: Tensor, lengths: list[int], wanted: Tensor) -> Tensor:
        layout = _Layout(lengths, self._device)
        cos, sin = self._cos[layout.positions], self._sin[layout.positions]
        state = self._embed(tokens)
        for layer in range(LAYERS):
            state = self._absorb(
                layer, state, layout.attend(torch.cat(self._heads(layer, state, cos, sin), 1))
            )
        return self._norm("norm", state[wanted])


class _Layout:
    """Sequences that lie end to end, the longest first. For attention, those of like length are stacked."""

    def __init__(self, lengths: list[int], device: torch.device) -> None:
        self._stacks: list[list[int]] = []  # the rows and the width of each
        padded, real, start, padded_start = [], [], 0, 0
        for length in lengths:
            if not self._stacks or length * MOST_PADDED < self._stacks[-1][1]:
                self._stacks.append([0, length])
            self._stacks[-1][0] += 1
            width = self._stacks[-1][1]
            # Padding follows a sequence, which never looks ahead, so any tokens will do.
            padded.append(start + np.arange(width) % length)
            real.append(padded_start + np.arange(length))
            start, padded_start = start + length, padded_start + width
        self._padded, self._real, self.positions = (
            torch.from_numpy(np.concatenate(parts)).to(device)
            for parts in (padded, real, [np.arange(length) for length in lengths])
        )

    def attend(self, heads: Tensor) -> Tensor:
        parts = heads.index_select(0, self._padded).split_with_sizes([n * width for n, width in self._stacks])
        mixed = []
        for part, (rows, width) in zip(parts, self._stacks, strict=True):
            stacked = part.view(rows, width, *heads.shape[1:]).transpose(1, 2)
            queries, keys, values = stacked.split_with_sizes([QUERY_HEADS, KEY_HEADS, KEY_HEADS], 1)
            output = functional.scaled_dot_product_attention(
                queries, keys, values, is_causal=True, enable_gqa=True
            )
            mixed.append(output.transpose(1, 2).reshape(rows * width, -1))
        return torch.cat(mixed).index_select(0, self._real)


def _passes(batch: Sequence[Example], tokens: int) -> Iterator[list[Example]]:
    """The longest examples first, as many at a time as fit."""
    taken: list[Example] = []
    for example in sorted(batch, key=lambda example: -len(example.tokens)):
        if taken and sum(len(each.tokens) for each in [*taken, example]) > tokens:
            yield taken
            taken = []
        taken.append(example)
    yield taken
