"""Reference solutions for the `apps` suite: a module for each application, with a name for each job."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Solution:
    script: str  # instructions, one a line, with `{{NAME}}` for the job's values
    slip: tuple[str, str]  # with the first text replaced by the second, the script is a near miss
    worked_out: Callable = lambda job: {}  # more values, such as those that a person reads off the page

    def lines(self, slip=False, each="{{EACH}}"):
        """A line with `{{EACH}}` holds steps between semicolons, which are taken for every word of `each`."""
        assert self.slip[0] in self.script
        script = self.script.replace(*self.slip) if slip else self.script
        steps = []
        for line in script.splitlines():
            if "{{EACH}}" in line:
                steps += [step for word in each.split() for step in line.replace("{{EACH}}", word).split(";")]
            else:
                steps.append(line)
        return [step.strip() for step in steps if step.strip()]

    def values_for(self, job):
        return {**job.values, **{name: str(value) for name, value in self.worked_out(job).items()}}


def record(job, table, **values):
    """The first such record that the application started with."""
    rows = (row for (name, _), row in job.app.before.items() if name == table)
    return next(row for row in rows if values.items() <= row.items())
