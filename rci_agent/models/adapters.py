"""The adapter folder: a LoRA for the embedded model, readable without PyTorch (docs/models.md)."""

import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from rci_agent.errors import SetupError
from rci_agent.models.smollm import REPO, REVISION
from rci_agent.models.templates import Templates
from rci_agent.models.too_small import SHIPPED_NAME
from rci_agent.storage import refuse_newer, write_whole

FORMAT = 2
SHIPPED = Path(__file__).with_name("adapter")
CARD, WEIGHTS, PROMPTS = "adapter.json", "adapter.safetensors", "prompts"
# A folder of format 1 names neither, and every such adapter was trained on these. They must never change.
FORMAT_1_PROMPTS = Path(__file__).with_name("format1_prompts")
FORMAT_1_REVISION = "12fd25f77366fa6b3b4b768ec3050bf629380bac"
LAYERS = 30
# Projections that read the same input are adapted as one matrix, their rows stacked in this order.
GROUPS = {
    "qkv": ("self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"),
    "out": ("self_attn.o_proj",),
    "gate_up": ("mlp.gate_proj", "mlp.up_proj"),
    "down": ("mlp.down_proj",),
}
SHAPES = {"qkv": (960, 576), "out": (576, 576), "gate_up": (3072, 576), "down": (576, 1536)}


@dataclass(frozen=True)
class Adapter:
    """The weights of a group in a layer gain `tensors["LAYER.GROUP.b"] @ tensors["LAYER.GROUP.a"]`."""

    tensors: dict[str, NDArray[Any]]
    rounds: list[dict[str, Any]]  # what each round of training read and did
    templates: Templates = field(default_factory=lambda: templates_to_train(None))  # it was trained on these

    @property
    def rank(self) -> int:
        return len(self.tensors["0.qkv.a"])

    @property
    def digest(self) -> str:
        return hashlib.sha256(safetensors.numpy.save(self.tensors)).hexdigest()[:16]

    def change(self, layer: int, group: str) -> NDArray[np.float32]:
        a, b = (self.tensors[f"{layer}.{group}.{part}"].astype(np.float32) for part in "ab")
        return np.asarray(b @ a, np.float32)

    def save(self, folder: Path) -> None:
        halves = {name: tensor.astype(np.float16) for name, tensor in self.tensors.items()}
        write_whole(folder / WEIGHTS, safetensors.numpy.save(halves))
        (folder / PROMPTS).mkdir(exist_ok=True)
        for name, text in self.templates.own.items():
            write_whole(folder / PROMPTS / name, text)
        card = {"format": FORMAT, "base": REPO, "revision": REVISION, "rank": self.rank}
        card |= {"prompts": list(self.templates.own), "rounds": self.rounds}
        # The card goes last: a folder that has one is whole.
        write_whole(folder / CARD, json.dumps(card, indent=2) + "\n")


def templates_to_train(start: Adapter | None) -> Templates:
    """Those of the adapter to start from, and for a blank one those of the shipped adapter.

    These leave out the help and the example plans, which are most of a short episode's tokens.
    """
    return start.templates if start else Templates.read(SHIPPED / PROMPTS)


def tensor_shapes(rank: int) -> dict[str, tuple[int, int]]:
    return {
        f"{layer}.{group}.{part}": shape
        for layer in range(LAYERS)
        for group, (rows, columns) in SHAPES.items()
        for part, shape in (("a", (rank, columns)), ("b", (rows, rank)))
    }


def choose_adapter(choice: str | Path | None) -> Adapter | None:
    """None or "shipped" is the shipped adapter, "none" is no adapter, and anything else is a folder."""
    if choice is None or choice == SHIPPED_NAME:
        return read_adapter(SHIPPED)
    return None if choice == "none" else read_adapter(Path(choice).expanduser())


def read_adapter(folder: Path) -> Adapter:
    if not (folder / CARD).is_file():
        raise SetupError(f"{folder} holds no adapter: name the --out folder of a finished `rci tune`")
    try:
        card = json.loads((folder / CARD).read_bytes())
        refuse_newer(folder, card["format"], FORMAT)
        if card["format"] == 1:
            revision, templates = FORMAT_1_REVISION, Templates.read(FORMAT_1_PROMPTS)
        else:
            names = [Path(name).name for name in card["prompts"]]
            revision, templates = card["revision"], Templates.read(folder / PROMPTS, names)
        if (card["base"], revision) != (REPO, REVISION):
            raise SetupError(
                f"{folder} is an adapter for {card['base']}@{revision}, not for {REPO}@{REVISION}"
            )
        tensors = safetensors.numpy.load_file(folder / WEIGHTS)
        if {name: tensor.shape for name, tensor in tensors.items()} != tensor_shapes(card["rank"]):
            raise ValueError("its tensors do not fit the model")
        if not all(np.isfinite(tensor).all() for tensor in tensors.values()):
            raise ValueError("its weights are not finite")
        return Adapter(tensors, list(card["rounds"]), templates)
    except (OSError, ValueError, KeyError, TypeError, safetensors.SafetensorError) as error:
        raise SetupError(f"the adapter in {folder} is damaged ({error}): copy or train it again") from error
