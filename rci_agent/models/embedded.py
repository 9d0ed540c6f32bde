"""The built-in model: SmolLM2 with an adapter merged in, on llama.cpp."""

import os
import threading
import time
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import platformdirs
from filelock import FileLock

from rci_agent.errors import ContextOverflow, Fault, SetupError
from rci_agent.models.adapters import Adapter, choose_adapter
from rci_agent.models.base import Reply, Request
from rci_agent.models.decoding import Decoding
from rci_agent.models.llama import Engine, engine_fields
from rci_agent.models.smollm import WINDOW, ChatTokens
from rci_agent.models.stepwise.shipped import StepwiseModels
from rci_agent.models.stepwise.tokens import pieces_of
from rci_agent.models.templates import default_templates
from rci_agent.models.too_small import is_shipped
from rci_agent.storage import replacing

# Raise this when convert.py or the revision of the base weights gives a different file.
GGUF_FORMAT = 1
FILES_KEPT = 4
PROMPT_CACHE_MIB = 128  # about 5,800 tokens; finished episodes fill whatever room there is
_LOADING = threading.Lock()  # workers share one reader and one picker


class EmbeddedModel:
    """SmolLM2 is downloaded and started by the first request, since plain instructions never make one."""

    blind = True
    destination = ""

    def __init__(self, adapter: str | Path | None, timeout: float, decoding: Decoding) -> None:
        self._adapter = choose_adapter(adapter)
        self._timeout, self._decoding = timeout, decoding
        engine_fields(decoding)
        self.has_shipped_adapter = is_shipped("embedded", adapter)
        self.stepwise = StepwiseModels() if adapter is None else None
        self.templates = self._adapter.templates if self._adapter else default_templates()
        self._engine: Engine | None = None
        self._closed = False
        self._lock = threading.Lock()

    @cached_property
    def identity(self) -> str:
        """It changes with any of the weights, wherever they lie."""
        name = _gguf_name(self._adapter)
        return f"{name}+{self.stepwise.digest}" if self.stepwise else name

    @property
    def engine(self) -> Engine:
        if not (self._engine or self._closed):
            path = cached_gguf(self._adapter)  # under a lock of its own, so `close` waits for no download
            with self._lock:
                if not (self._engine or self._closed):
                    self._engine = Engine(path, WINDOW, PROMPT_CACHE_MIB, self._timeout, self._decoding)
        if self._engine is None:
            raise Fault("the model was closed")
        return self._engine

    def complete(self, request: Request) -> Reply:
        started = time.monotonic()
        engine, tokens = self.engine, self._tokens
        loading = time.monotonic() - started
        prompt = tokens.prompt(engine.readable(request))
        if len(prompt) >= WINDOW:
            raise ContextOverflow(
                f"the prompt has {len(prompt):,} tokens; the embedded model reads {WINDOW:,}"
            )
        reply = engine.generate(request, {"prompt": prompt})
        return replace(reply, waited=reply.waited + loading)

    def close(self) -> None:
        with self._lock:
            self._closed = True
        if self._engine:
            self._engine.close()

    @cached_property
    def _tokens(self) -> ChatTokens:
        return ChatTokens()


def load_stepwise(models: StepwiseModels) -> None:
    """Downloads and loads all that the reader and the picker need. A second call costs nothing."""
    with _LOADING:
        _ = models.reader
        pieces_of("save")
        models.picker.meanings(["save"])


def _gguf_name(adapter: Adapter | None) -> str:
    return f"smollm2-v{GGUF_FORMAT}-{adapter.digest if adapter else 'untuned'}"


def cached_gguf(adapter: Adapter | None) -> Path:
    folder = platformdirs.user_cache_path("rci-agent") / "models"
    path = folder / f"{_gguf_name(adapter)}.gguf"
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
