"""What the embedded model cannot do is refused before anything is downloaded or started."""

from pathlib import Path

from rci_agent.errors import SetupError
from rci_agent.models.base import Model

SHIPPED_NAME = "shipped"  # as an adapter: the shipped one alone, without the reader and the picker


def is_embedded(model: str | Model | None) -> bool:
    """By its name or as an object, with whatever adapter."""
    return model == "embedded" or hasattr(model, "has_shipped_adapter")


def is_shipped(model: str | Model | None, adapter: str | Path | None) -> bool:
    """Whether it is the embedded model with the shipped adapter, which has learnt only to operate pages."""
    if model == "embedded":
        return adapter in (None, SHIPPED_NAME)
    return getattr(model, "has_shipped_adapter", False)


def too_small_to(job: str) -> SetupError:
    return SetupError(f"the embedded model is too small to {job}: name a larger one with --model")
