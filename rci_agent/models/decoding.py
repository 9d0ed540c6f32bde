"""What the user asks of every reply: a temperature, a reasoning effort and any other fields."""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from rci_agent.errors import SetupError

_OURS = ("model", "messages", "input", "stream")
_CREDENTIAL_NAME = re.compile(r"key|token(?!s)|secret|pass|auth|credential|cookie|signature|header", re.I)
_PLAIN_WORD = re.compile(r"[A-Z]?[a-z_-]{0,15}")


@dataclass(frozen=True, repr=False)
class Decoding:
    """Whatever is None is left to the model."""

    temperature: float | None = None
    reasoning_effort: str | None = None
    extra_body: Mapping[str, Any] | None = None

    def __post_init__(self) -> None:
        heat, effort = self.temperature, self.reasoning_effort
        is_number = isinstance(heat, int | float) and not isinstance(heat, bool)
        if heat is not None and not (is_number and 0 <= heat <= 2):
            raise SetupError(f"--temperature must be a number from 0 to 2, not {heat!r}")
        # Which names there are is up to each provider, and they keep adding more.
        if effort is not None and not (isinstance(effort, str) and re.fullmatch(r"[A-Za-z][\w-]*", effort)):
            raise SetupError(f"--reasoning-effort must be a name such as none, low or high, not {effort!r}")
        if not isinstance(self.extra_body, Mapping | None):
            raise SetupError('--extra-body must be a JSON object, such as {"top_p": 0.9}')
        try:
            json.dumps(self.extra, allow_nan=False, sort_keys=True, ensure_ascii=False).encode()
        except (TypeError, ValueError, RecursionError) as error:
            raise SetupError(f"--extra-body holds something that JSON cannot express ({error})") from None
        if taken := [name for name in _OURS if name in self.extra]:
            raise SetupError(f"--extra-body cannot set `{taken[0]}`, which the agent decides: leave it out")
        for name, value in (("temperature", heat), ("reasoning_effort", effort)):
            if value is not None and name in self.extra:
                raise SetupError(f"`{name}` is given twice: leave it out of --extra-body")

    @property
    def extra(self) -> dict[str, Any]:
        return dict(self.extra_body or {})

    @property
    def fields(self) -> dict[str, Any]:
        """All that was set, as the Chat Completions API names it."""
        named = {"temperature": self.temperature, "reasoning_effort": self.reasoning_effort}
        return {name: value for name, value in named.items() if value is not None} | self.extra

    @property
    def options(self) -> list[str]:
        """Those that were given."""
        return [option_for(name) for name, value in vars(self).items() if value not in (None, {})]

    def private_texts(self) -> list[str]:
        """The strings in the extra fields that may be credentials."""
        return [text for path, text in _strings(self.extra) if _storable(text, path) != text]

    def storable_extra(self) -> Any:
        """The extra fields without those strings. Two that differ in more than a credential still differ."""
        return _storable(self.extra) or None


def option_for(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _storable(value: Any, path: str = "") -> Any:
    if isinstance(value, Mapping):
        return {str(name): _storable(inner, f"{path} {name}") for name, inner in sorted(value.items())}
    if isinstance(value, list | tuple):
        return [_storable(inner, path) for inner in value]
    if not isinstance(value, str):
        return value
    if _CREDENTIAL_NAME.search(path):
        return "[hidden]"
    if _PLAIN_WORD.fullmatch(value):
        return value
    return f"[hidden, SHA-256 {hashlib.sha256(value.encode()).hexdigest()[:12]}]"


def _strings(value: Any, path: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, Mapping):
        for name, inner in value.items():
            yield from _strings(inner, f"{path} {name}")
    elif isinstance(value, list | tuple):
        for inner in value:
            yield from _strings(inner, path)
