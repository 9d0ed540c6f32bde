"""The `shell` suite: chores in seeded folders, judged by the folder's end state or by the answer."""

from . import data, files, projects
from .judging import task_of

TASKS = [task_of(maker) for module in (files, data, projects) for maker in module.MAKERS]
