"""Causal attention as plain matrix products, a block of queries at a time.

PyTorch's fused CPU kernel makes poor use of bfloat16 instructions, and cannot skip masked work once the
keys begin with a shared prefix.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor

QUERIES_PER_KEY = 3  # query heads that share one key head
BLOCK = 128
# Above this many query-key pairs (540 bytes each), weights are computed again rather than kept.
KEPT_PAIRS = 4_000_000


@dataclass(frozen=True)
class Block:
    rows: slice
    keys: int  # how many keys its last query sees
    mask: Tensor  # for the last of those keys, which its earlier queries must not see

    def weights(self, queries: Tensor, keys: Tensor) -> Tensor:
        scores = queries[:, self.rows] @ keys[:, : self.keys].mT
        scores[:, :, self.keys - self.mask.shape[1] :] += self.mask
        return scores.softmax(-1)


def blocks_for(positions: Tensor, dtype: torch.dtype) -> list[Block]:
    """For queries at these rising positions."""
    # Blocks end at round positions: such products are faster, and all examples reuse their compiled kernels.
    starts = sorted({0, *range(-int(positions[0]) % BLOCK, len(positions), BLOCK)})
    blocks = []
    for start, end in pairwise([*starts, len(positions)]):
        rows = positions[start:end].repeat_interleave(QUERIES_PER_KEY)
        keys = int(rows[-1]) + 1
        hidden = torch.arange(int(rows[0]), keys, device=rows.device) > rows[:, None]
        first = start * QUERIES_PER_KEY
        blocks.append(
            Block(slice(first, first + len(rows)), keys, torch.where(hidden, -torch.inf, 0).to(dtype))
        )
    return blocks


class Attention(torch.autograd.Function):
    """Queries are scaled already, and shaped [key head, position and query head, feature]."""

    @staticmethod
    def forward(ctx: Any, queries: Tensor, keys: Tensor, values: Tensor, blocks: list[Block]) -> Tensor:
        keep = sum(len(block.mask) // QUERIES_PER_KEY * block.keys for block in blocks) <= KEPT_PAIRS
        output, kept = torch.empty_like(queries), []
        for block in blocks:
            weights = block.weights(queries, keys)
            output[:, block.rows] = weights @ values[:, : block.keys]
            if keep:
                kept.append(weights)
        ctx.blocks = blocks
        ctx.save_for_backward(queries, keys, values, *kept)
        return output

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, Tensor, None]:
        queries, keys, values, *kept = ctx.saved_tensors
        d_queries = torch.empty_like(queries)
        d_keys, d_values = (torch.zeros(keys.shape, device=keys.device) for _ in range(2))
        for index, block in enumerate(ctx.blocks):
            weights = kept[index] if kept else block.weights(queries, keys)
            d_output = gradients[0][:, block.rows].contiguous()
            d_values[:, : block.keys] += weights.mT @ d_output
            d_weights = d_output @ values[:, : block.keys].mT
            d_scores = torch.ops.aten._softmax_backward_data(d_weights, weights, -1, weights.dtype)
            d_queries[:, block.rows] = d_scores @ keys[:, : block.keys]
            d_keys[:, : block.keys] += d_scores.mT @ queries[:, block.rows]
        return d_queries, d_keys, d_values, None
