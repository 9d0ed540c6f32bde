"""A benchmark task as a Gymnasium environment. Each step goes through an operator, as a model's does."""

import io
from contextlib import ExitStack
from typing import Any, Literal

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from PIL import Image, ImageDraw, ImageFont

from rci_agent.approval import Unattended
from rci_agent.bench.gym_text import SharedText
from rci_agent.bench.suites import Selection, tasks_of
from rci_agent.bench.workshop import Workshop, scratch_folder
from rci_agent.errors import ActionError, SetupError, Stop
from rci_agent.instructions.parser import parse
from rci_agent.instructions.verbs import help_text
from rci_agent.runtime.budget import Budget
from rci_agent.runtime.operator import Operator
from rci_agent.runtime.run import Run
from rci_agent.runtime.trace import Trace

COLUMNS, ROWS = 120, 40
CELL = 6, 12  # pixels of a character in Pillow's own font

Info = dict[str, Any]


class TaskEnv(gymnasium.Env[str, str]):
    """An observation is the view that a model would get, and an action is one instruction.

    `gymnasium.make` adds the task's step limit.

    Args:
        task: A task's name, the path of your own page, or a `Task`.
        render_mode: "rgb_array" for a picture of the page or the screen, or "ansi" for the view.
        view: "raw" gives a MiniWoB++ page's HTML, as the paper did.
        headed: Show the browser's window.
    """

    metadata = {"render_modes": ["rgb_array", "ansi"], "render_fps": 2}  # noqa: RUF012

    def __init__(
        self,
        task: Selection,
        render_mode: str | None = None,
        view: Literal["compact", "raw"] = "compact",
        headed: bool = False,
    ) -> None:
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise SetupError('render_mode is "rgb_array" or "ansi"; to watch the browser, give headed=True')
        if view not in ("compact", "raw"):
            raise SetupError('view is "compact" or "raw"')
        self._task, *others = tasks_of([task], raw_view=view == "raw")
        if others:
            raise SetupError(f"{task} is a suite: name one of its tasks, such as {self._task.name}")
        self.render_mode = render_mode
        self.observation_space, self.action_space = SharedText(), SharedText()
        self._workshop, self._episode = Workshop(headed), ExitStack()
        self._operator: Operator | None = None
        self._is_over = False
        self._frame: Image.Image | None = None

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[str, Info]:
        """A seed gives the episode that it gives in `rci bench`."""
        super().reset(seed=seed)
        seed = int(self.np_random.integers(2**31)) if seed is None else seed
        self._end_episode()
        self._workshop.drop_dead_browser()
        with ExitStack() as episode:
            env = episode.enter_context(self._workshop.open(self._task))
            trace = Trace(episode.enter_context(scratch_folder()) / "trace.jsonl")
            operator = Operator(env, Run(Unattended(yes=True), Budget(), trace), seed=seed)
            operator.begin()
            self._operator, self._is_over, self._episode = operator, False, episode.pop_all()
        verbs = help_text(verb for verb in operator.verbs if not verb.aside)
        return operator.observation.text, {"goal": operator.goal, "seed": seed, "instructions": verbs}

    def step(self, action: str) -> tuple[str, float, bool, bool, Info]:
        """An action that is malformed or fails raises nothing. It has `ok` false, and a `report` of why."""
        operator = self._operator
        if operator is None or self._is_over:
            raise ResetNeeded("no episode is going on: call reset() first")
        reward, status = 0.0, ""
        try:
            if not isinstance(action, str):
                raise ActionError(f"an action is one instruction as a string, not {type(action).__name__}")
            instruction = parse(action, operator.verbs)
            operator.catch_up()
            step = operator.act(instruction, "caller")
            ok, report = step.ok, step.report
        except ActionError as malformed:
            ok, report = False, str(malformed)
            operator.current()
        except Stop as stop:
            self._is_over, last, result = True, operator.history[-1], operator.end(stop)
            ok, report = last["ok"], last["report"] or result.reason
            reward, status = float(result.raw_reward or 0), result.status
        info = {"goal": operator.goal, "ok": ok, "report": report, "status": status}
        return (
            operator.observation.text,
            reward,
            self._is_over,
            False,
            info | {"success": status == "verified"},
        )

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        if (operator := self._operator) is None:
            raise ResetNeeded("there is nothing to render: call reset() first")
        if self.render_mode == "ansi":
            return operator.observation.text
        if operator.place != "browser":
            return np.array(_drawn(operator.observation.text))
        # Chrome takes no picture while a dialog is open, and a video needs frames of one size.
        if png := operator.screenshot():
            self._frame = Image.open(io.BytesIO(png)).convert("RGB")
        return np.array(self._frame or _drawn(operator.observation.text))

    def close(self) -> None:
        try:
            self._end_episode()
        finally:
            self._workshop.close()

    def _end_episode(self) -> None:
        self._operator = self._frame = None
        self._episode.close()


def _drawn(text: str) -> Image.Image:
    """The last rows of a text, as a terminal would show them."""
    rows = [line[at : at + COLUMNS] for line in text.split("\n") for at in range(0, len(line) or 1, COLUMNS)]
    picture = Image.new("RGB", (COLUMNS * CELL[0], ROWS * CELL[1]))
    pen, font = ImageDraw.Draw(picture), ImageFont.load_default_imagefont()
    for number, row in enumerate(rows[-ROWS:]):
        pen.text((0, number * CELL[1]), row.encode("latin-1", "replace").decode("latin-1"), font=font)
    return picture
