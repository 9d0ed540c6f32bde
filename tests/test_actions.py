"""Instructions print and parse back, and a reply gives up only a complete final one."""

import pytest
from gbnf import admits
from hypothesis import given, settings
from hypothesis import strategies as st

from rci_agent.errors import ActionError
from rci_agent.instructions.arguments import ROLES, Clue, Target
from rci_agent.instructions.grammar import Control, grammar
from rci_agent.instructions.parser import Instruction, parse
from rci_agent.instructions.verbs import VERBS, help_text, verbs_of

seeded = settings(derandomize=True, max_examples=300, deadline=None, database=None)
points = st.tuples(st.integers(-9999, 9999), st.integers(-9999, 9999))
xpaths = st.sampled_from(
    ["//a", "//*[@id='a b']/td[2]", '(//button[contains(., "x] at 1,2")])[last()]', "//a | //b", ".//p"]
).map(lambda xpath: Target("xpath", xpath))
words = st.text(min_size=1)
dots = {"more_before": st.booleans(), "more_after": st.booleans()}
clues = st.builds(
    Clue, st.text(), st.sampled_from(["", "exactly", "as title", "as heading"]), **dots
) | st.builds(Clue, st.text(), st.just("under"), words, **dots)
records = st.lists(clues, max_size=2).map(tuple)
targets = st.one_of(
    st.builds(Target, st.just("name"), st.text(), st.sampled_from(["", *ROLES]), st.text(), records),
    st.builds(Target, st.just("role"), st.just(""), st.sampled_from(ROLES), st.text(), records),
    st.integers(0, 99999).map(lambda ref: Target("ref", str(ref))),
    st.builds(Target, st.just("name"), st.text()),
    xpaths,
)
VALUES = {
    "target": targets,
    "onto": targets,
    "about": clues,
    **dict.fromkeys(["at", "onto_at", "by"], points),
    "path": st.lists(points, min_size=2, max_size=5).map(tuple),
    "key": st.sampled_from(["enter", "ctrl+a", "shift+tab", "5", "+"]),
    "number": st.integers(0, 999),
    **dict.fromkeys(["text", "file", "old"], st.text()),
}


@st.composite
def instructions(draw):
    verb = draw(st.sampled_from(VERBS))
    given_args = [arg for arg in verb.args if not arg.optional or draw(st.booleans())]
    values = {arg.field: draw(xpaths if arg.shown == "XPATH" else VALUES[arg.field]) for arg in given_args}
    return Instruction(verb.name, **values)


@seeded
@given(instructions())
def test_an_instruction_prints_as_one_line_and_parses_back(instruction):
    assert len(str(instruction).splitlines()) == 1
    assert parse(str(instruction)) == instruction


@seeded
@given(st.sampled_from(VERBS), st.text(alphabet=" \"\\/[]()'a1,-at", max_size=30))
def test_any_line_parses_or_is_refused_with_a_reason(verb, rest):
    try:
        instruction = parse(f"{verb.name} {rest}")
    except ActionError as error:
        assert "expected" in str(error)
    else:
        assert parse(str(instruction)) == instruction


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ('  CLICK  "Save"', 'click "Save"'),
        ("fill 3 two words", 'fill 3 "two words"'),
        ("fill //input[@name = 'a b'] x y", "fill //input[@name = 'a b'] \"x y\""),
        ('run "./my tool" -v', r'run "\"./my tool\" -v"'),
        ("Press Ctrl+A", "press ctrl+a"),
        ("Dialog   Accept Ada", 'dialog accept "Ada"'),
    ],
)
def test_lines_as_people_type_them(line, expected):
    assert str(parse(line)) == expected


@pytest.mark.parametrize("line", ['type "cut of', "click", "click Save", "run ls", "", "scroll", "tab x"])
def test_bad_lines_are_refused(line):
    with pytest.raises(ActionError):
        parse(line, verbs_of("browser"))


def test_the_grammar_admits_only_what_is_on_the_page():
    controls = [
        Control("1", 'Say "hi"'),
        Control("2", kind="field"),
        Control("3", "Size", "list", ("S", "L")),
        Control("5", shared_name="Edit"),
    ]
    rules = "root ::= instruction\n" + grammar(verbs_of("browser"), controls)
    for line in [r'click "Say \"hi\""', 'fill 2 "x"', 'select "Size" "L"', "drag 1 by 5,-5", 'click "Edit"']:
        assert admits(rules, line)
        assert str(parse(line)) == line
    for line in ["click 4", 'click "Save"', 'fill 1 "x"', 'select 3 "XL"', 'run "ls"']:
        assert not admits(rules, line)


def test_help_comes_from_the_table():
    assert "run TEXT" in help_text(verbs_of("terminal"))
    assert "click" not in help_text(verbs_of("terminal"))
