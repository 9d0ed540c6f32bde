"""The `web` suite: chores on seeded sites, judged by what the server holds afterwards."""

from . import admin, tables, widgets
from .judging import task_of

# The applications go first, so that a missing extra is reported before any model is paid.
TASKS = [task_of(maker) for module in (admin, tables, widgets) for maker in module.MAKERS]
