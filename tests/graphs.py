"""Short ways to write and run task graphs."""

import json

from rci_agent.agent import Agent
from rci_agent.approval import Unattended
from rci_agent.graph.do import do


def node(id, task, *dep, **args):
    return {
        "id": id,
        "task": task,
        "dep": list(dep),
        "args": {key: str(value) for key, value in args.items()},
    }


def each(source, plain):
    return plain | {"each": f"<resource>-{source}"}


def graph(*nodes):
    return json.dumps(nodes)


def written(path, *lines):
    path.parent.mkdir(exist_ok=True)
    path.write_text("\n".join(lines) + "\n")
    return path


def run(tmp_path, *nodes, goal="", model=None, approver=None, tools=(), settings=None, **options):
    """With nodes, run them as the user's plan. The result also has its nodes' statuses and outputs."""
    plan = written(tmp_path / "plan.json", graph(*nodes)) if nodes else None
    agent = Agent(model, tools=tuple(tools), **settings or {})
    return do(
        goal,
        agent=agent,
        approver=approver or Unattended(yes=True),
        plan=plan,
        out=tmp_path / "run",
        **options,
    )


def column(result, key):
    return [row[key] for row in result.details["nodes"]]
