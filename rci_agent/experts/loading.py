"""Fetches and loads a model. Pickles and Python files are neither downloaded nor opened."""

from functools import lru_cache
from pathlib import Path
from typing import Any

import huggingface_hub
import transformers

from rci_agent.experts.catalogue import Expert
from rci_agent.experts.tasks import ExpertError

_DATA_FILES = ["model*.safetensors", "*.json", "*.txt", "*.model", "*.spm"]


@lru_cache
def folder_of(expert: Expert) -> Path:
    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    folder = Path(expert.model)
    if not folder.is_absolute():
        wanted = [expert.voice, f"{expert.voice}.json"] if expert.voice else _DATA_FILES
        folder = Path(
            huggingface_hub.snapshot_download(expert.model, revision=expert.revision, allow_patterns=wanted)
        )
    if not expert.voice and not any(folder.glob("model*.safetensors")):
        raise ExpertError(f"{expert.name} has no safetensors weights, and no other kind is loaded")
    return folder


def part(expert: Expert, kind: str) -> Any:
    """Its configuration, tokenizer or processor, by the name of the class that loads it."""
    return getattr(transformers, kind).from_pretrained(folder_of(expert), trust_remote_code=False)


def load_weights(expert: Expert, kind: str, **options: Any) -> Any:
    model, report = getattr(transformers, kind).from_pretrained(
        folder_of(expert), use_safetensors=True, trust_remote_code=False, output_loading_info=True, **options
    )
    # Transformers fills a missing layer at random, and the model then answers with confident noise.
    if missing := sorted(key for key in report["missing_keys"] if "pooler" not in key):
        raise ExpertError(f"{expert.name} is not trained for {expert.task}: it has no {missing[0]}")
    return model.requires_grad_(False)


@lru_cache(maxsize=2)
def weights(expert: Expert, kind: str) -> Any:
    return load_weights(expert, kind)


def pipeline(expert: Expert, model: Any, **parts: Any) -> Any:
    return transformers.pipeline(expert.task, model=model, **parts)  # type: ignore[call-overload]
