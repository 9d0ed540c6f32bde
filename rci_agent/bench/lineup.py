"""Several runs side by side: on the seeds that all of them scored, and each named by what sets it apart."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from rci_agent.agent.methods.paper import Switches
from rci_agent.bench.conditions import Conditions
from rci_agent.bench.folder import RunFolder
from rci_agent.bench.scores import Comparison, compare
from rci_agent.bench.story import as_text
from rci_agent.bench.wording import counted
from rci_agent.errors import SetupError

_USUAL = {**asdict(Switches()), "view": "compact"}
# Each changes along with settings that a reader would rather see, so it names a run only where those do not.
_FOLLOWERS = {
    "prompts": ("own_prompts", "model", "adapter", "label"),
    "weights": ("model", "adapter", "label"),
    "base_url": ("model", "label"),
    "method_code": ("method",),
    "model": ("label",),
}


@dataclass(frozen=True)
class Entrant:
    """`against_first` has this run as its `first`, so that `won` and `lost` are this run's."""

    folder: RunFolder
    name: str
    against_first: Comparison
    left_out: int  # scored episodes that some other run lacks

    @property
    def cost(self) -> float | None:
        prices = self.folder.prices
        return prices.of(self.against_first.first.spent) if prices else None


@dataclass(frozen=True)
class Lineup:
    title: str
    entrants: list[Entrant]
    differing: list[str]  # the names of settings


def lineup_of(folders: Sequence[RunFolder]) -> Lineup:
    scored = [{key for key, episode in folder.episodes.items() if episode.scored} for folder in folders]
    if not (shared := set.intersection(*scored)):
        empty = [str(folder.path) for folder, keys in zip(folders, scored, strict=True) if not keys]
        fix = f"{empty[0]} has none yet" if empty else "run the same tasks with the same --seed"
        raise SetupError(f"the runs have no scored seed in common: {fix}")
    for task in sorted({task for task, _ in shared}):
        if len({folder.manifest.tasks[task].get("page") for folder in folders}) > 1:
            raise SetupError(f"the page of {task} was edited between the runs, so their seeds do not pair")
    settings = [folder.manifest.settings for folder in folders]
    differing = _differing(settings)
    telling = [name for name in differing if _tells_apart(name, settings)]
    first = {key: folders[0].episodes[key] for key in shared}
    entrants = [
        Entrant(folder, name, compare(folder.episodes, first), len(keys - shared))
        for folder, name, keys in zip(folders, _names(folders, telling), scored, strict=True)
    ]
    what = _listed(
        [_words(name) for name in telling if name != "label"] + ["who played"] * ("label" in telling)
    )
    how = f"that differ in {what}" if telling else "with the same settings"
    return Lineup(f"{counted(len(folders), 'run')} {how}", entrants, differing)


def title_of(settings: Conditions) -> str:
    """For a run by itself."""
    who = [settings["label"]] if settings["label"] else [settings["model"], settings["method"]]
    unusual = [
        name for name in (*_USUAL, "own_prompts") if settings.get(name) not in (None, _USUAL.get(name))
    ]
    return " · ".join([*who, *(_phrase(name, settings[name]) for name in unusual)])


def _differing(settings: Sequence[Conditions]) -> list[str]:
    names = dict.fromkeys(name for each in settings for name in each)
    return [name for name in names if any(each.get(name) != settings[0].get(name) for each in settings)]


def _tells_apart(name: str, settings: Sequence[Conditions]) -> bool:
    """Whether two runs differ in it, and in none of the settings that it follows."""
    return any(
        one.get(name) != other.get(name) and all(one.get(n) == other.get(n) for n in _FOLLOWERS.get(name, ()))
        for one in settings
        for other in settings
    )


def _names(folders: Sequence[RunFolder], telling: Sequence[str]) -> list[str]:
    names = []
    for folder in folders:
        settings = folder.manifest.settings
        unusual = [name for name in telling if settings.get(name) not in (None, "", _USUAL.get(name))]
        phrases = [_phrase(name, settings[name]) for name in unusual]
        names.append(", ".join(phrases) or (f"{settings['method']} (baseline)" if telling else ""))
    places = [folder.path.name for folder in folders]
    if len(set(places)) < len(places):
        places = [str(folder.path) for folder in folders]
    return [
        name if names.count(name) == 1 else f"{name} in {place}" if name else place
        for name, place in zip(names, places, strict=True)
    ]


def _phrase(name: str, value: Any) -> str:
    if name in ("model", "method", "label"):
        return str(value)
    if name == "own_prompts":
        return f"own {_listed(list(value))}"
    if name == "critique_rounds":
        return counted(value, "critique round") if value else "no critique"
    if isinstance(value, bool):
        return _words(name) if value else f"no {_words(name)}"
    return f"{_words(name)} {as_text(value)}"


def _words(name: str) -> str:
    return name.replace("_", " ")


def _listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
