"""The reader and the picker that ship in the package."""

from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

import safetensors.numpy

from rci_agent.models.adapters import SHIPPED

if TYPE_CHECKING:
    from rci_agent.models.stepwise.picker import TargetPicker
    from rci_agent.models.stepwise.reader import GoalReader

READER, PICKER = "reader.safetensors", "picker.safetensors"


class StepwiseModels:
    """Each is loaded when it is first asked."""

    def __init__(self, folder: Path = SHIPPED) -> None:
        self._folder = folder

    @property
    def digest(self) -> str:
        weights = b"".join((self._folder / name).read_bytes() for name in (READER, PICKER))
        return sha256(weights).hexdigest()[:16]

    @cached_property
    def reader(self) -> "GoalReader":
        from rci_agent.models.stepwise.reader import GoalReader

        return GoalReader(safetensors.numpy.load_file(self._folder / READER))

    @cached_property
    def picker(self) -> "TargetPicker":
        from rci_agent.models.stepwise.picker import TargetPicker

        return TargetPicker(safetensors.numpy.load_file(self._folder / PICKER))
