"""Everything that a program imports. docs/python.md shows how the parts are used."""

from rci_agent.agent import Agent
from rci_agent.agent.methods.paper import Switches
from rci_agent.agent.pursuit import Pursuit
from rci_agent.approval import Approver, Question, Respondent, Review, Unattended
from rci_agent.bench.report import write_report
from rci_agent.bench.runner import Watcher, bench
from rci_agent.bench.scores import Prices, Summary
from rci_agent.bench.task import Task, Workplace
from rci_agent.browser.browse import browse, look
from rci_agent.browser.chrome.launch import Launch
from rci_agent.browser.session import BrowserSession, open_browser
from rci_agent.errors import ActionError, Fault, SetupError
from rci_agent.graph.do import do
from rci_agent.health.assistant import health
from rci_agent.health.overview import HealthOverview
from rci_agent.instructions.parser import Instruction
from rci_agent.instructions.verbs import verbs_of
from rci_agent.runtime.environment import Environment, Verdict
from rci_agent.runtime.operator import Step
from rci_agent.runtime.result import Result
from rci_agent.runtime.secrets import Secrets
from rci_agent.session import GoalGiver
from rci_agent.terminal.changes.offer import Applied
from rci_agent.terminal.changes.review import ChangeReviewer, Decision, Proposal, ProposedChange
from rci_agent.terminal.changes.undo import Undone
from rci_agent.terminal.chore import apply, shell, undo
from rci_agent.terminal.probe import make_layer
from rci_agent.terminal.sandbox.limits import Limits
from rci_agent.terminal.session import ShellSession, open_shell
from rci_agent.terminal.terminal import Terminal
from rci_agent.writing.write import write

__all__ = [
    "ActionError",
    "Agent",
    "Applied",
    "Approver",
    "BrowserSession",
    "ChangeReviewer",
    "Decision",
    "Environment",
    "Fault",
    "GoalGiver",
    "HealthOverview",
    "Instruction",
    "Launch",
    "Limits",
    "Prices",
    "Proposal",
    "ProposedChange",
    "Pursuit",
    "Question",
    "Respondent",
    "Result",
    "Review",
    "Secrets",
    "SetupError",
    "ShellSession",
    "Step",
    "Summary",
    "Switches",
    "Task",
    "Terminal",
    "Unattended",
    "Undone",
    "Verdict",
    "Watcher",
    "Workplace",
    "apply",
    "bench",
    "browse",
    "do",
    "health",
    "look",
    "make_layer",
    "open_browser",
    "open_shell",
    "shell",
    "undo",
    "verbs_of",
    "write",
    "write_report",
]
