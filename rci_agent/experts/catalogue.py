"""Which models there are for each task, and how to run one."""

import threading
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from rci_agent.errors import SetupError
from rci_agent.experts.tasks import TASKS, ExpertError, language_named

FORMAT = 1
MAX_TEXT = 100_000
INSTALL_HINT = 'install the experts with `pip install ".[experts]"` in the project\'s folder'

# Loading a model is not safe across threads, and one model already keeps every core busy.
_one_at_a_time = threading.Lock()


def installed() -> bool:
    return all(find_spec(name) for name in ("torch", "transformers"))


@dataclass(frozen=True)
class Expert:
    task: str
    model: str  # a name on the Hugging Face hub, or a folder
    description: str
    revision: str | None = None
    voice: str = ""  # for text to speech: a Piper voice's file inside `model`
    into: str = (
        ""  # for translation: the languages that it writes, with commas between them, if that is known
    )

    @property
    def name(self) -> str:
        return Path(self.voice).stem or self.model

    def may_write(self, language: str) -> bool:
        known = [name.strip().title() for name in self.into.split(",")]
        return not (self.into and language.strip()) or language_named(language) in known

    def run(self, args: Mapping[str, str | Path]) -> str:
        """`image` and `audio` are local files. Text to speech also takes `into`, the file to write."""
        for key, value in args.items():
            if isinstance(value, str) and not 0 < len(value.strip()) <= MAX_TEXT:
                raise ExpertError(
                    f"`{key}` must have 1 to {MAX_TEXT:,} characters, not {len(value.strip()):,}"
                )
        module, function = TASKS[self.task].runner.split(".")
        with _one_at_a_time:
            try:
                return str(getattr(import_module(f"rci_agent.experts.{module}"), function)(self, **args))
            except ModuleNotFoundError as error:
                raise ExpertError(f"{error.name} is missing: {INSTALL_HINT}") from error
            except ExpertError:
                raise
            except Exception as error:  # hub, tokenizers, torch and ONNX share no narrower base class
                raise ExpertError(f"{self.name} failed: {' '.join(str(error).split())[:300]}") from error


class Catalogue:
    """The user's experts, and then the built-in ones."""

    def __init__(self, own: Iterable[Path] = ()) -> None:
        files = [*own, Path(__file__).with_name("catalogue.toml")]
        self.experts = [expert for path in files for expert in _read(path)]

    def candidates(self, task: str, language: str = "") -> list[Expert]:
        """Those that are known not to write the language are left out, unless all are."""
        named: dict[str, Expert] = {}
        for expert in self.experts:
            if expert.task == task:
                named.setdefault(expert.name, expert)
        return [expert for expert in named.values() if expert.may_write(language)] or list(named.values())

    def lack_of(self, language: str) -> str:
        """Why no expert can translate into this language, or ""."""
        translators = self.candidates("translation")
        if any(expert.may_write(language) for expert in translators):
            return ""
        known = ", ".join(dict.fromkeys(expert.into for expert in translators))
        return f"the translator writes only {known}, not {language}: use text-generation"


def _read(path: Path) -> list[Expert]:
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise SetupError(f"cannot read the catalogue {path}: {error}") from error
    if table.get("format", FORMAT) != FORMAT:
        raise SetupError(f"{path} is not in format {FORMAT}, which this rci-agent reads")
    entries = table.get("expert")
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise SetupError(f"{path} has no [[expert]] tables")
    return [_expert(entry, path, f"{path}, expert {number}") for number, entry in enumerate(entries, 1)]


def _expert(entry: dict[str, Any], path: Path, where: str) -> Expert:
    if (task := str(entry.get("task"))) not in TASKS:
        raise SetupError(f"{where}: `task` is one of {', '.join(TASKS)}")
    needed = {"task", "model", "description", *(["voice"] if task == "text-to-speech" else [])}
    if entry.keys() - {"revision", "into"} != needed or not all(
        isinstance(v, str) and v for v in entry.values()
    ):
        raise SetupError(f"{where}: give {', '.join(sorted(needed))} and perhaps revision, each as text")
    if (folder := path.parent / Path(entry["model"]).expanduser()).is_dir():
        entry["model"] = str(folder.resolve())
    return Expert(**entry)
