"""Text of any alphabet in shared memory, which Gymnasium's `AsyncVectorEnv` uses by default."""

import multiprocessing
from collections.abc import Sequence
from typing import Any

from gymnasium.vector.utils import create_shared_memory, read_from_shared_memory, write_to_shared_memory

from rci_agent.errors import SetupError
from rci_agent.runtime.environment import AnyText

MOST_BYTES = 2**20
_END = b"\xff"  # no text has it in UTF-8


class SharedText(AnyText):
    """Any string, in a single environment or in a vector of them."""


class _Texts(Sequence[str]):
    """What the memory holds now. The vector environment makes one, and gives out a copy at each step."""

    def __init__(self, slots: Sequence[Any]) -> None:
        self._slots = slots

    def __len__(self) -> int:
        return len(self._slots)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return tuple(self)[index]
        return self._slots[index].raw.partition(_END)[0].decode(errors="surrogatepass")

    def __deepcopy__(self, memo: object) -> tuple[str, ...]:
        return tuple(self)


@create_shared_memory.register(SharedText)
def _create(space: SharedText, n: int = 1, ctx: Any = multiprocessing) -> tuple[Any, ...]:
    return tuple(ctx.RawArray("c", MOST_BYTES) for _ in range(n))


@read_from_shared_memory.register(SharedText)
def _read(space: SharedText, shared_memory: Sequence[Any], n: int = 1) -> _Texts:
    return _Texts(shared_memory)


@write_to_shared_memory.register(SharedText)
def _write(space: SharedText, index: int, value: str, shared_memory: Sequence[Any]) -> None:
    data = value.encode(errors="surrogatepass") + _END
    if len(data) > MOST_BYTES:
        raise SetupError(f"a view of {len(data):,} bytes needs vector_kwargs={{'shared_memory': False}}")
    shared_memory[index][: len(data)] = data
