"""Whatever a goal holds, the reader gives spans of it or says why it cannot."""

from itertools import pairwise
from random import Random

import pytest

from rci_agent.instructions.plans import parse_plan, written
from rci_agent.models.stepwise.reader import MOST_PIECES
from rci_agent.models.stepwise.shipped import StepwiseModels
from rci_agent.models.stepwise.tokens import QUOTED_PIECES, TRAITS, pieces_of, quotations

WORDS = [
    "click",
    "Save",
    "set",
    "Name",
    "to",
    "in",
    "and then",
    "don't",
    "Ann's",
    "12.5",
    "{{CITY}}",
    "[SEP]",
]
ODD = [*"\"'`\u201c\u201d\u2019\\.,\n\t\0\u200b\u202e\u2028\u0301\ud800İßﬁ½한名😀", "x" * 120]


def goals(count):
    random = Random(0)
    for _ in range(count):
        bits = random.choices(WORDS * 4 + ODD, k=random.randint(1, 12))
        yield "".join(bit + random.choice([" ", " ", ""]) for bit in bits)


@pytest.fixture(scope="module")
def reader():
    return StepwiseModels().reader


def test_pieces_lie_in_the_goal_in_order_and_have_known_traits():
    for goal in goals(1000):
        pieces = pieces_of(goal, [(0, len(goal) // 2)])
        assert all(0 <= trait < TRAITS for piece in pieces for trait in piece.traits)
        assert all(0 <= piece.start < piece.end <= len(goal) for piece in pieces[1:-1]), repr(goal)
        assert all(one.start <= other.start for one, other in pairwise(pieces[1:-1])), repr(goal)


@pytest.mark.parametrize("marks", ['""', "''", "``", "\u201c\u201d", "\u2018\u2019"])
def test_a_quotation_of_any_length_is_a_few_pieces_that_cannot_be_cut(marks):
    for words in (1, QUOTED_PIECES, QUOTED_PIECES + 1, 1000):
        text = " ".join(["word"] * words)
        goal = f"Don't type {marks[0]}{text}{marks[1]} in Ann's box"
        ((start, end),) = quotations(goal)
        inside = [piece for piece in pieces_of(goal) if start <= piece.start < end]
        assert goal[inside[0].start : inside[-1].end] == text
        assert [piece.is_glued for piece in inside] == [False] + [True] * (min(words, QUOTED_PIECES) - 1)


def test_any_text_gives_a_plan_of_its_own_spans(reader):
    for number, goal in enumerate(["", " ", "\0", "😀", "x" * 5000, *goals(40)]):
        reading = reader.read(goal, [(0, len(goal) // 2)] if number % 2 else None)
        for step in reading.steps:
            assert step.intent.spans == tuple(goal[start:end] for start, end in step.extents)
            assert 0 <= step.sureness <= 1
        assert all(goal[start:end] for start, end in reading.unused)
        assert parse_plan(written(reading.plan)) == reading.plan, repr(goal)


def test_a_goal_that_is_too_long_is_refused_and_not_cut(reader):
    with pytest.raises(ValueError, match=f"at most {MOST_PIECES} can be read"):
        reader.read("Click Save. " * 420)


def test_a_long_quoted_value_is_kept_whole(reader):
    text = "Click Delete, then go home. " * 180 + "Bye"
    assert written(reader.read(f'Set Notes to "{text}".').plan) == f'set "Notes" "{text}"'
