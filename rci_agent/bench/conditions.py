"""Everything that decides a run's results. A folder is resumed only while all of it stays the same."""

import hashlib
import os
from dataclasses import asdict, fields, is_dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from rci_agent.agent import Agent
from rci_agent.agent.own_method import MethodCode
from rci_agent.bench.suites import digest
from rci_agent.models.base import Model
from rci_agent.models.templates import default_templates, templates_of

Conditions = dict[str, Any]

# Any other field of `Agent`, and any that it gains, is taken to change results.
FREE_TO_CHANGE = ("model_timeout",)


def conditions_of(agent: Agent, model: Model | None, view: str, label: str) -> Conditions:
    settings: Conditions = {"label": label}
    for field in fields(agent):
        value = getattr(agent, field.name)
        if field.name == "model":
            settings["model"] = value if isinstance(value, str | None) else type(value).__name__
        elif field.name == "method":
            settings["method"] = agent.method_name
            if callable(value):
                settings["method_code"] = _digest_of(MethodCode(value).text)
        elif field.name == "prompts":
            if texts := agent.prompt_texts():
                settings["own_prompts"] = {name: _digest_of(text) for name, text in sorted(texts.items())}
        elif field.name == "extra_body":
            settings["extra_body"] = agent.decoding().storable_extra()
        elif is_dataclass(value) and not isinstance(value, type):
            settings |= asdict(value)
        elif field.name not in FREE_TO_CHANGE:
            settings[field.name] = _stable(value)
    # A model that runs here names its weights. One that is served is known by its name and address.
    weights = getattr(model, "identity", None)
    served = isinstance(agent.model, str) and agent.model != "embedded" and weights is None
    return settings | {
        "base_url": _address(agent.base_url or os.environ.get("OPENAI_BASE_URL")) if served else None,
        "weights": weights,
        "view": view,
        **code_versions(),
        "prompts": templates_of(model).digest,
    }


def as_stored_today(settings: Conditions) -> Conditions:
    """Before the temperature was a setting, every request to an endpoint asked for 0."""
    # A model object is known by the name of its class, and "embedded" is such a word too.
    named = not str(settings.get("model")).isidentifier() and not settings.get("weights")
    if "temperature" not in settings and (named or settings.get("base_url")):
        return settings | {"temperature": 0}
    return settings


def _stable(value: Any) -> Any:
    """As JSON that is the same in the next process. A function's `repr`, for one, holds its address."""
    if isinstance(value, tuple | list):
        return [_stable(item) for item in value] or None
    if isinstance(value, Path):
        return f"{value.name} ({digest(value)})" if value.is_file() else str(value.resolve())
    if isinstance(value, str | int | float | None):
        return value
    return getattr(value, "__name__", None) or getattr(value, "name", None) or str(value)


def _digest_of(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:12]


def code_versions() -> dict[str, str]:
    return {
        "prompts": default_templates().digest,
        "rci-agent": version("rci-agent"),
        "miniwob": version("miniwob"),
    }


def _address(url: str | None) -> str | None:
    """Without a password or a query, either of which may hold a key."""
    if not url:
        return None
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}"


def differences(old: Conditions, new: Conditions) -> dict[str, tuple[Any, Any]]:
    return {name: (old.get(name), new.get(name)) for name in old | new if old.get(name) != new.get(name)}
