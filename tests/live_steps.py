"""Steps on a live page, through an operator and an approver, in the browser that the tests share."""

from contextlib import ExitStack, closing

import pytest

from rci_agent.approval import Review
from rci_agent.browser.live_env import LiveEnv
from rci_agent.errors import Stop
from rci_agent.instructions.parser import parse
from rci_agent.runtime.operator import Operator, Step
from rci_agent.runtime.run import new_run


class Steps:
    """It is its own approver, which gives `answer` to every question but those about ordinary steps."""

    def __init__(self, env, folder, answer, secrets):
        self.env, self.answer, self.questions = env, answer, []
        self.operator = Operator(env, new_run("browse", self, secrets, folder))
        self.operator.begin()

    def allow(self, question):
        self.questions += [] if question.kind == "step" else [question]
        return question.kind == "step" or (self.answer(question) if callable(self.answer) else self.answer)

    def review(self, plan):
        return Review(plan)

    @property
    def asked(self):
        return [question.summary for question in self.questions]

    @property
    def view(self):
        return self.operator.look().text

    def act(self, line, source="caller"):
        try:
            return self.operator.act(parse(line, self.operator.verbs), source)
        except Stop as stop:
            return Step(line, stop.status in ("claimed", "verified"), f"{stop.status}: {stop}", False, "")

    def do(self, *lines, source="caller"):
        for line in lines:
            step = self.act(line, source)
            assert step.ok, f"{line}: {step.report}\n{step.view}"
        return step.report

    def refused(self, line, source="caller"):
        step = self.act(line, source)
        assert not step.ok, f"{line} was accepted: {step.report}\n{step.view}"
        return step.report


@pytest.fixture
def steps_on(browser, site, tmp_path_factory):
    with ExitStack() as stack:

        def open_page(html, answer=True, secrets=None, **options):
            stack.close()
            site["/"], site.hits, folder = html, [], tmp_path_factory.mktemp("run")
            env = stack.enter_context(closing(LiveEnv(browser, site.url, folder / "downloads", **options)))
            env.target_wait_s = 0
            return Steps(env, folder, answer, secrets)

        yield open_page
