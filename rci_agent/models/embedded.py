"""The built-in model: SmolLM2 with an adapter merged in, on llama.cpp."""

import os
from pathlib import Path

import platformdirs
from filelock import FileLock

from rci_agent.errors import ContextOverflow, SetupError
from rci_agent.models.adapters import Adapter, choose_adapter
from rci_agent.models.base import Reply, Request
from rci_agent.models.decoding import Decoding
from rci_agent.models.llama import Engine
from rci_agent.models.smollm import WINDOW, ChatTokens
from rci_agent.models.stepwise.shipped import StepwiseModels
from rci_agent.models.templates import default_templates
from rci_agent.storage import replacing

# Raise this when convert.py or the revision of the base weights gives a different file.
GGUF_FORMAT = 1
FILES_KEPT = 4
PROMPT_CACHE_MIB = 128  # about 5,800 tokens; finished episodes fill whatever room there is


class EmbeddedModel:
    blind = True
    destination = ""

    def __init__(self, adapter: str | Path | None, timeout: float, decoding: Decoding) -> None:
        chosen = choose_adapter(adapter)
        path = cached_gguf(chosen)
        self.identity = path.stem  # changes with the adapter's weights, wherever they lie
        self.stepwise = StepwiseModels() if adapter is None else None
        self._tokens = ChatTokens()
        self.templates = chosen.templates if chosen else default_templates()
        self.engine = Engine(path, WINDOW, PROMPT_CACHE_MIB, timeout, decoding)

    def complete(self, request: Request) -> Reply:
        prompt = self._tokens.prompt(self.engine.readable(request))
        if len(prompt) >= WINDOW:
            raise ContextOverflow(
                f"the prompt has {len(prompt):,} tokens; the embedded model reads {WINDOW:,}"
            )
        return self.engine.generate(request, {"prompt": prompt})

    def close(self) -> None:
        self.engine.close()


def cached_gguf(adapter: Adapter | None) -> Path:
    folder = platformdirs.user_cache_path("rci-agent") / "models"
    path = folder / f"smollm2-v{GGUF_FORMAT}-{adapter.digest if adapter else 'untuned'}.gguf"
    if path.exists():
        return path
    from rci_agent.models.convert import write_gguf

    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "convert.lock"):
            if not path.exists():
                with replacing(path) as draft:
                    write_gguf(draft, adapter)
                # Every adapter that is tried leaves 145 MB, and takes only seconds to merge again.
                for old in sorted(folder.glob("smollm2-*.gguf"), key=os.path.getmtime)[:-FILES_KEPT]:
                    old.unlink()
    except OSError as error:
        raise SetupError(f"cannot write the model to {folder} ({error}): set XDG_CACHE_HOME") from error
    return path
