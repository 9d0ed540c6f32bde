"""The templates of `--prompts`: read once, and checked before any model is paid."""

import difflib
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
from jinja2 import meta

from rci_agent.errors import SetupError
from rci_agent.models.base import Model, Reply, Request
from rci_agent.models.templates import EXAMPLES, Templates, default_templates

PromptSource = str | Path | Mapping[str, str]

# A template may use the variables that ours of its name uses. These are given besides, as in `Briefing`.
_TO_EVERY_STAGE = {"goal", "place", "again", "asked", "unrun", "recall", "goes_on"}
_STAGES = ("plan", "critique", "revise", "step", "direct", "free_step")
_GROUNDINGS = ("task_grounding", "state_grounding", "agent_grounding")
_ALSO_GIVEN = {f"{stage}.md": _TO_EVERY_STAGE for stage in (*_STAGES, *_GROUNDINGS, "opening")} | {
    "update.md": _TO_EVERY_STAGE | {"steps"},
    "system.md": {"tools"},
}
_PARSER = jinja2.Environment()


@dataclass(frozen=True)
class PromptedModel:
    """A model that is spoken to in the user's templates, and is otherwise the same."""

    model: Model
    templates: Templates
    stepwise = None  # the reader and the picker take no templates, so they stand aside

    def complete(self, request: Request) -> Reply:
        return self.model.complete(request)

    def close(self) -> None:
        self.model.close()

    def __getattr__(self, name: str) -> Any:
        return getattr(self.model, name)


def read_prompts(source: PromptSource) -> dict[str, str]:
    """The text of each template, by its file's name."""
    if isinstance(source, Mapping):
        return dict(source)
    try:
        files = [file for file in sorted(Path(source).iterdir()) if file.is_file() and file.name[0] != "."]
    except OSError as error:
        raise SetupError(f"--prompts needs a folder of templates: {source}: {error.strerror}") from error
    wanted = [file for file in files if file.suffix in (".md", ".toml") and file.name != "README.md"]
    passed_over = default_templates().files.keys() - {file.name for file in wanted}
    for file in files:
        for name in passed_over:
            if file not in wanted and file.name.casefold().partition(".")[0] == name.partition(".")[0]:
                raise SetupError(f"the template {file} would not be used: name it {name}")
    if not wanted:
        raise SetupError(f"{source} holds no template, such as plan.md or system.md")
    return {file.name: _text_of(file) for file in wanted}


def check_prompts(texts: Mapping[str, str], method_code: str | None) -> None:
    """A method of the user's own may ask for new stages and give new values, so less is refused with one."""
    ours = default_templates().files
    if EXAMPLES in texts:
        _check_examples(texts[EXAMPLES])
    trees = {name: _parsed(name, text) for name, text in texts.items() if name != EXAMPLES}
    included = {part for tree in trees.values() for part in meta.find_referenced_templates(tree) if part}
    if missing := sorted(included - texts.keys() - ours.keys()):
        raise SetupError(f"a template includes {missing[0]}, which is not among the prompts")
    for name, tree in trees.items():
        if name not in ours and name not in included:
            _check_new_name(name, method_code)
        elif name in ours and name not in included and method_code is None:
            known = meta.find_undeclared_variables(_parsed(name, ours[name])) | _ALSO_GIVEN.get(name, set())
            if unknown := sorted(meta.find_undeclared_variables(tree) - known):
                raise SetupError(
                    f"the template {name} uses the unknown variable {unknown[0]!r}: "
                    f"it is given {', '.join(sorted(known)) or 'none'}"
                )


def _check_new_name(name: str, method_code: str | None) -> None:
    ours = {each.partition(".")[0]: each for each in default_templates().files}
    stage = name.removesuffix(".md")
    near = difflib.get_close_matches(name.partition(".")[0].lower(), ours, 1, 0.75 if method_code else 0.6)
    if method_code is None or stage == name or (near and repr(stage) not in method_code):
        hint = f"did you mean {ours[near[0]]}?" if near else f"ours are {', '.join(ours.values())}"
        raise SetupError(f"the template {name} would not be used, as none has that name: {hint}")


def _check_examples(text: str) -> None:
    try:
        places = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise SetupError(f"{EXAMPLES} is not valid TOML: {error}") from error
    for place, examples in places.items():
        if place not in ("browser", "terminal") or not isinstance(examples, list):
            raise SetupError(f"each example in {EXAMPLES} starts with [[browser]] or [[terminal]]")
        for number, example in enumerate(examples, 1):
            for key in ("goal", "page", "plan"):
                if not (isinstance(example, dict) and isinstance(example.get(key), str)):
                    raise SetupError(f"{place} example {number} in {EXAMPLES} needs a text as its `{key}`")


def _parsed(name: str, text: str) -> jinja2.nodes.Template:
    try:
        _PARSER.compile(text)  # parsing alone does not find an unknown filter
    except jinja2.TemplateSyntaxError as error:
        raise SetupError(f"the template {name} is wrong at line {error.lineno}: {error.message}") from error
    return _PARSER.parse(text)


def _text_of(file: Path) -> str:
    try:
        text = file.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeDecodeError) as error:
        raise SetupError(f"cannot read the template {file} as UTF-8 text: {error}") from error
    if "\0" in text:
        raise SetupError(f"the template {file} is not UTF-8 text")
    return text
