"""From a model's name to a model. Each engine is imported only when it is used."""

from pathlib import Path

from rci_agent.errors import SetupError
from rci_agent.models.base import Model
from rci_agent.models.decoding import Decoding


def connect(
    name: str,
    base_url: str | None,
    timeout: float,
    adapter: str | Path | None = None,
    decoding: Decoding | None = None,
) -> Model:
    """`adapter` is for `embedded`, as `Agent` describes it."""
    decoding = decoding or Decoding()
    if not name.strip():
        raise SetupError("the model's name is empty: give one with --model")
    if name != "embedded" and adapter not in (None, "none"):
        raise SetupError("--adapter works only with --model embedded")
    if name == "embedded":
        if base_url:
            raise SetupError("--base-url needs --model, with the name of a model that the endpoint serves")
        from rci_agent.models.embedded import EmbeddedModel

        return EmbeddedModel(adapter, timeout, decoding)
    # A llama.cpp server names its model after the file, so an explicit endpoint wins unless the file is here.
    if name.lower().endswith(".gguf") and (not base_url or Path(name).expanduser().is_file()):
        from rci_agent.models.gguf_file import GgufModel

        return GgufModel(Path(name).expanduser(), timeout, decoding)
    from rci_agent.models.endpoint import Endpoint
    from rci_agent.models.remote import RemoteModel

    return RemoteModel(name, Endpoint(base_url), timeout, decoding)
