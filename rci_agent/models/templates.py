"""The wording that a model is spoken to in. A tuned model has its own, and every other has `prompts/`."""

import hashlib
import math
import re
import tomllib
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import Any

import jinja2
from jinja2.sandbox import ImmutableSandboxedEnvironment

from rci_agent.errors import SetupError

EXAMPLES = "examples.toml"
EXAMPLES_SHOWN = 2
_PAGE_WEIGHT = 0.5


class Templates:
    """A template for each stage, and the example plans.

    `own` are those that a model was tuned on, so only a tuned model has any. They stand in for ours of the
    same name, and the user's stand in for both.
    """

    def __init__(self, own: Mapping[str, str] | None = None, users: Mapping[str, str] | None = None) -> None:
        self.own = dict(own or {})
        self.files = _ours() | self.own | dict(users or {})
        self._examples = tomllib.loads(self.files[EXAMPLES])
        # In a sandbox, since a template may have come with a stranger's adapter.
        self._jinja = ImmutableSandboxedEnvironment(
            loader=jinja2.DictLoader(self.files), undefined=jinja2.StrictUndefined, trim_blocks=True
        )

    @classmethod
    def read(cls, folder: Traversable, names: Iterable[str] | None = None) -> "Templates":
        """The named files of a folder, or else all of its templates."""
        return cls(_texts(folder, names))

    @property
    def digest(self) -> str:
        texts = "".join(f"{name}\0{text}\0" for name, text in sorted(self.files.items()))
        return hashlib.sha256(texts.encode()).hexdigest()[:16]

    def render(self, stage: str, /, **values: Any) -> str:
        try:
            return self._jinja.get_template(f"{stage}.md").render(values).strip()
        except jinja2.TemplateNotFound as error:
            raise SetupError(
                f"there is no template {error.name}: add it to the folder of --prompts"
            ) from error
        except jinja2.UndefinedError as error:
            given = ", ".join(sorted(values)) or "no variable"
            raise SetupError(f"in the template {stage}.md, {error}: it is given {given}") from error
        except Exception as error:  # a template is a program, and the user may have written it
            raise SetupError(f"the template {stage}.md cannot be used: {error}") from error

    def examples_like(self, goal: str, view: str, place: str) -> list[dict[str, Any]]:
        """The nearest examples, the nearest of all last."""
        examples = self._examples.get(place, [])
        by_goal = _likeness(goal, [example["goal"] for example in examples])
        by_page = _likeness(view, [example["page"] for example in examples])
        ranked = sorted(range(len(examples)), key=lambda i: by_goal[i] + _PAGE_WEIGHT * by_page[i])
        return [{"steps": [], **examples[i]} for i in ranked[-EXAMPLES_SHOWN:]]


@cache
def default_templates() -> Templates:
    return Templates()


def templates_of(model: object) -> Templates:
    """A model that was tuned on other templates than ours has them as its `templates`."""
    return getattr(model, "templates", None) or default_templates()


@cache
def _ours() -> dict[str, str]:
    return _texts(files("rci_agent.prompts"))


def _texts(folder: Traversable, names: Iterable[str] | None = None) -> dict[str, str]:
    if names is None:
        names = [file.name for file in folder.iterdir() if file.name.endswith((".md", ".toml"))]
    return {name: folder.joinpath(name).read_text(encoding="utf-8-sig") for name in sorted(names)}


def _likeness(text: str, others: list[str]) -> list[float]:
    """The cosine of word sets, with rare words weighing more."""
    words, *bags = (set(re.findall(r"[a-z]+", each.lower())) for each in [text, *others])
    counts = Counter(word for bag in bags for word in bag)

    def weight(some: set[str]) -> float:
        return math.fsum(math.log(1 + len(bags) / counts[word]) ** 2 for word in some if word in counts)

    return [weight(words & bag) / (math.sqrt(weight(words) * weight(bag)) or 1) for bag in bags]
