"""The `shell` suite: work in seeded folders, judged by the folder's end state or by the answer."""

from . import data, files, projects, real_code, real_history
from .judging import task_of

CHORES = [task_of(maker) for module in (files, data, projects) for maker in module.MAKERS]
PROJECTS = [
    task_of(maker, "shell-project", start, 30)
    for maker, start in (real_code.MAKERS | real_history.MAKERS).items()
]
TASKS = CHORES + PROJECTS
PARTS = {"shell-chores": CHORES, "shell-projects": PROJECTS}
