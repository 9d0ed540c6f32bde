"""The screenshots that are kept for a run's report."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from rci_agent.errors import SetupError
from rci_agent.storage import write_whole

Screenshots = Literal["failures", "all", "none"]


@dataclass(frozen=True)
class Album:
    which: Screenshots
    keep: Callable[[int, bytes], None]  # is given the number of steps before a picture, and its PNG


def screen_in(folder: Path, steps: int) -> Path:
    return folder / "screens" / f"{steps}.png"


def album_in(folder: Path, which: Screenshots) -> Album:
    if which not in get_args(Screenshots):
        raise SetupError(f"screenshots must be one of {', '.join(get_args(Screenshots))}, not {which!r}")

    def keep(steps: int, png: bytes) -> None:
        screen_in(folder, steps).parent.mkdir(exist_ok=True)
        write_whole(screen_in(folder, steps), png)

    return Album(which, keep)
