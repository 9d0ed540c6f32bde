"""The requests that `rci do` is scored on: every judge passes the right result and fails each wrong one."""

from contextlib import ExitStack

import planning
import pytest
from graphs import graph, node
from rci_agent.envs.planning import PRACTICE, SCORED, practice
from rci_agent.envs.planning.judging import Office, misses
from scripted import ScriptedModel

from rci_agent.agent import Agent
from rci_agent.errors import Fault
from rci_agent.graph.scope import Scope
from rci_agent.runtime.result import Result


@pytest.mark.parametrize("maker", [*SCORED, *PRACTICE])
def test_a_judge_tells_right_from_wrong(tmp_path, maker):
    with ExitStack() as cleanup:
        office = Office(tmp_path / maker.__name__, cleanup, speak=lambda text, path: path.write_text(text))
        errand = maker(office)
    before, status = office.contents(), "claimed" if errand.is_possible else "failed"
    scope = Scope(errand.goal)
    assert bool(scope.named("site")) >= bool(errand.posts) and bool(scope.named("folder")) >= bool(
        errand.files
    )

    def passes(status=status, spoilt=None, instead="", again=0):
        def text(wish):
            return instead if wish is spoilt else wish.right

        for name, wish in errand.files.items():
            office.write(name, text(wish))
        posts = [(path, {name: text(wish) for name, wish in form.items()}) for path, form in errand.posts]
        office.posts[:] = posts + posts[:again]
        answer = text(errand.answer) if errand.answer else ""
        return not list(misses(errand, office, before, Result(status, answer=answer)))

    assert list(misses(errand, office, before, Result("claimed")))  # for having done nothing
    wishes = [*errand.files.values(), *(w for _, form in errand.posts for w in form.values()), errand.answer]
    for wish in filter(None, wishes):
        assert not [wrong for wrong in ["", *wish.wrong] if passes(spoilt=wish, instead=wrong)]
    assert not any(passes(other) for other in ("error", "failed" if errand.is_possible else "claimed"))
    assert not (errand.posts and passes(again=1))
    assert passes()
    office.write("stray.txt", "x")
    assert not passes()


def test_the_scorer_runs_requests_and_goes_on_after_a_fault(tmp_path):
    assert len(set(SCORED) - set(PRACTICE)) == 20
    makers = [practice.practice_plants, practice.practice_italian]
    model = ScriptedModel("[] I have no hands.", Fault("gone"))
    summary = planning.measure(Agent(model, method="direct"), makers, tmp_path)
    assert (summary["solved"], summary["errors"]) == (1, 1)
    model = ScriptedModel(
        graph(node(0, "text-generation", text="Translate it.")), "Il museo.", "It is saved."
    )
    summary = planning.measure(Agent(model, method="direct"), makers, tmp_path)
    assert (summary["solved"], summary["errors"], summary["false_successes"]) == (1, 0, 1)
