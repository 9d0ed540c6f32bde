"""The reader's training data: its language, its wordings, and the goals and labels made from them."""

import re
from collections import Counter
from itertools import islice, pairwise
from random import Random

import pytest
from goals.clause import SPAN, ClauseWriter
from goals.generator import GoalWriter, samples
from goals.vocabulary import SLOT
from goals.wordings import read, wordings

from rci_agent.instructions.plans import PLAN_VERBS, Intent, parse_plan, written


@pytest.fixture(scope="module")
def training():
    return [
        *islice(samples(1), 300),
        *islice(samples(1, stretch=2), 100),
        *islice(samples(1, stretch=4), 200),
    ]


@pytest.fixture(scope="module")
def development():
    return list(islice(samples(1, "development"), 200))


def test_a_plan_is_read_back_whatever_its_spans_hold():
    steps = (
        Intent("set", ("Size", '27" in "x" \\ é')),
        Intent("click", ("Edit",), "link", (("which", "last"), ("in", "Bob"), ("in", "Staff")), ("maybe",)),
        Intent("submit"),
    )
    assert parse_plan(written(steps)) == steps


@pytest.mark.parametrize(
    "line", ['fly "a"', 'set "a"', 'click ""', "click a", 'tick "a" link', 'click "a" in "b" which "c"']
)
def test_a_line_outside_the_language_is_refused(line):
    with pytest.raises(ValueError, match=r"step|argument|kind|order"):
        parse_plan(line)


@pytest.mark.parametrize("line", ["click B | click C", "[save] [it] | click 1", "click B"])
def test_a_wording_whose_plan_does_not_fit_is_refused_by_its_line(tmp_path, line):
    (tmp_path / "some.txt").write_text(f"# A comment\n{line}\n")
    with pytest.raises(ValueError, match=r"some\.txt:2"):
        list(read(tmp_path / "some.txt"))


def test_every_wording_gives_a_plan_of_its_own_spans():
    assert {step.verb for wording in wordings() for step in wording.steps} == set(PLAN_VERBS)
    random = Random(0)
    for wording in wordings():
        clause = ClauseWriter(random).clause(wording)
        spans = dict(SPAN.findall(clause.text))
        steps = tuple(step.with_spans(spans.__getitem__) for step in clause.steps)
        assert parse_plan(written(steps)) == steps
        assert not (wording.has_slots and SLOT.search(SPAN.sub("", clause.text))), wording.text


def test_no_wording_is_twice_in_one_file():
    texts = Counter((wording.source, wording.text) for wording in wordings())
    assert [text for text, count in texts.items() if count > 1] == []
    assert len({wording.frame for wording in wordings()}) >= 3000


def test_every_argument_is_a_span_of_its_goal(training, development):
    for sample in training + development:
        assert sample.steps
        assert parse_plan(sample.plan) == sample.steps
        assert [span for step in sample.steps for span in step.spans if span not in sample.goal] == []
        assert sample.goal.replace("\n", "").isprintable()  # no mark of a span is left


def test_a_tenth_of_the_wordings_is_kept_for_development(training, development):
    assert 0.08 < sum(wording.held_out for wording in wordings()) / len(wordings()) < 0.12
    trained, tried = ({w.frame for s in side for w in s.wordings} for side in (training, development))
    assert not trained & tried
    assert all(wording.held_out for sample in development for wording in sample.wordings)


def test_a_seed_gives_the_same_goals(training):
    assert list(islice(samples(1), 20)) == training[:20] != list(islice(samples(2), 20))


def test_a_goal_told_out_of_order_says_so_and_is_planned_in_order():
    tick, click = (next(w for w in wordings() if w.text == text) for text in ("tick C", "click B"))
    reversed_tellings = 0
    for seed in range(100):
        goal = GoalWriter(Random(seed), "all")
        told = goal.prose([goal.writer.clause(tick), goal.writer.clause(click)])
        assert [step.verb for step in told.steps] == ["tick", "click"]
        ticked, clicked = (told.text.index(step.arguments[0]) for step in told.steps)
        if clicked < ticked:
            reversed_tellings += 1
            assert re.search("(?i)after|before|first|once|prior|until|when|start by", told.text)
    assert 15 < reversed_tellings < 50


def test_each_label_points_at_its_step_s_spans(training, development):
    for sample in training + development:
        for step, label in zip(sample.steps, sample.labels, strict=True):
            assert tuple(sample.goal[start:end] for start, end in label.spans) == step.spans, sample.goal
            assert set(label.spans) <= set(sample.named)
            assert 0 <= label.anchor < len(sample.goal)
        assert all(end <= start for (_, end), (start, _) in pairwise(sample.named)), sample.goal


def test_no_two_steps_are_announced_at_one_place(training, development):
    anchors = {sample.goal: [label.anchor for label in sample.labels] for sample in training + development}
    assert [goal for goal, places in anchors.items() if len(set(places)) < len(places)] == []
