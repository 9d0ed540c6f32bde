"""The `apps` suite: jobs in real applications, judged by each application's own data.

Every module in `applications/` is part of it. Each has an `APPLICATION` and a list of `JOBS`.
"""

import pkgutil
from importlib import import_module

from . import applications
from .assignments import AppTask

_MODULES = [
    import_module(f"{applications.__name__}.{found.name}")
    for found in pkgutil.iter_modules(applications.__path__)
]
TASKS = [AppTask.of(module.APPLICATION, job) for module in _MODULES for job in module.JOBS]
PARTS = {
    "apps-first": [task for task in TASKS if not task.application.held_out],
    "apps-held-out": [task for task in TASKS if task.application.held_out],
}
