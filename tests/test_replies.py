"""Reading a model's reply: no line is dropped, no prose is run, and nothing in a command ends the run."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from test_actions import instructions

from rci_agent.agent.replies import Critique, finds_problem, read_critique
from rci_agent.errors import ActionError
from rci_agent.instructions.extraction import instructions_in
from rci_agent.instructions.parser import Instruction
from rci_agent.instructions.verbs import VERBS
from rci_agent.tools.inline import calls_in

seeded = settings(derandomize=True, deadline=None, max_examples=150)
LOOP = 'for f in *.jpeg; do\n  mv "$f" "${f%.jpeg}.jpg"\ndone'
HEREDOC = "cat > a.yml <<'EOF'\naction: x\n\n```\nDo: done\n  it's [Calculator(1 + 1)]\nEOF"
STEPS = st.lists(
    instructions().filter(lambda each: not (each.facts.ends or {"\b", "\f"} & set(f"{each.text}{each.old}"))),
    min_size=1,
    max_size=4,
)
TALK = st.sampled_from(["", "Next: click 1", "Here: run the tests\nand then done", "That should do it."])


def read(reply):
    return instructions_in(reply, VERBS)


@seeded
@given(STEPS, st.data())
def test_every_labelled_instruction_is_read_in_order_whatever_is_said_between(steps, data):
    label = data.draw(st.sampled_from(["Do: ", "**Do:** ", "- do: ", "1. Do: "]))
    lines = [f"{data.draw(TALK)}\n{label}{step}" for step in steps]
    assert read("\n".join(lines)) == steps


@seeded
@given(
    st.lists(
        st.sampled_from(
            ["done", "fail now", "Do: done", "click 1", "EOF ", "'", '"', "```", "", "  x", "$(", "\\"]
        ),
        max_size=6,
    ),
    st.sampled_from(["", "Do: ", "Next: write it\nHere: a file\nDo: "]),
)
def test_a_heredoc_keeps_every_line_of_its_text(body, lead):
    command = "\n".join(["cat > a <<'EOF'", *body, "EOF"])
    assert read(f"{lead}run {command}") == [Instruction("run", text=command)]


@seeded
@given(
    st.lists(
        st.sampled_from(["for a in 1; do", "done", "echo 'a", "b'", "if true; then", "fi", "ls \\", "rm x"]),
        min_size=1,
        max_size=5,
    ),
    st.sampled_from(["Do: run ", "run "]),
)
def test_raw_lines_are_run_whole_or_sent_back(lines, lead):
    try:
        assert read(lead + "\n".join(lines)) == [Instruction("run", text="\n".join(lines))]
    except ActionError as error:
        assert "JSON string" in str(error) or "Do:" in str(error)


@seeded
@given(st.lists(st.text(alphabet='Ddoner :`"\\\n{}[]1', max_size=12), max_size=5))
def test_any_reply_is_read_or_refused_with_a_reason(pieces):
    try:
        assert read("\nDo: ".join(pieces))
    except ActionError as error:
        assert str(error)


@pytest.mark.parametrize(
    ("reply", "command"),
    [
        (f"run {LOOP}", LOOP),
        (f"Next: rename\nHere: two files\nDo: run {LOOP}", LOOP),
        (f"Do: run {LOOP}".replace("\n", "\r\n"), LOOP),
        (f"```\nDo: run {HEREDOC}\n```", HEREDOC),
        (f"Do: run\n```bash\n{LOOP}\n```", LOOP),
        ('Do: run python3 -c "\nprint(1)\n"', 'python3 -c "\nprint(1)\n"'),
        ('Do: run "cd a\nmake"\nThat builds it.', "cd a\nmake"),
        ("Do: run make \\\n  test", "make \\\n  test"),
        (f"Do: run {HEREDOC}\nThat writes the file.", HEREDOC),
        ("Do: run `ls -l`", "ls -l"),
        ("**Do: run ls a/***", "ls a/*"),
        ("Do: run print('it's')", "print('it's')"),
    ],
)
def test_a_command_of_several_lines_is_taken_whole_if_its_end_is_certain(reply, command):
    assert read(reply) == [Instruction("run", text=command)]
    assert not list(calls_in(reply))


def test_instructions_can_follow_a_loop():
    assert [each.verb for each in read(f"Do: run {LOOP}\nDo: run ls\nDo: done")] == ["run", "run", "done"]


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("Do: done Ann\nBob\n\n  click 1\ndone", "Ann\nBob\n\n  click 1\ndone"),
        ("Do: done\nAnn\nBob", "Ann\nBob"),
        ("done Here it is:\n```\na\n```", "Here it is:\n```\na\n```"),
        ("```\ndone Ann\nBob\n```", "Ann\nBob"),
        ('Do: done "Ann\\nBob"\nThose are all.', "Ann\nBob"),
    ],
)
def test_an_answer_that_ends_the_reply_keeps_all_its_lines(reply, answer):
    assert read(reply) == [Instruction("done", text=answer)]


@pytest.mark.parametrize(
    "reply",
    [
        "click 2",
        "`click 2`",
        "I could `click 1`, but no.\n```\nclick 2\n```",
        '```json\n{"thought": "click 1", "action": "click 2"}\n```',
        "Next: click 1\n**Do:** `click 2`\nThat should do it.",
        "Do:\n```\nclick 2\n```",
        "[Calculator(1 + 1) -> 2]\nclick 2",
    ],
)
def test_talk_around_an_instruction_is_not_run(reply):
    assert list(map(str, read(reply))) == ["click 2"]


@pytest.mark.parametrize(
    "reply",
    [
        "click 1\nclick 2",
        "Do: click 1\nclick 2",
        "Type the name next.",
        "{}",
        "",
        LOOP,
        f"Next: rename\n{LOOP}",
        "Do: run cd a\nmake",
        "Do: run ls\nThis lists the files.",
        'Do: run "ls"\nrm x',
        "Do: run for f in a; do\n  rm $f",
        "Do: run cat <<EOF\ntext\nDo: done",
        "Do: run echo it's\nDo: run echo that's",
        "Do: type Dear Sam,\nThanks.",
        "Do: done\nDo: click 1",
        'Do: done "a"\nDo: click 1',
        "Do: click 1\nDo: click Save",
        'Do: fill 1 "hi" # a greeting',
        "Do: fill 1 `hi`",
        "Do: run\n```sh\ncd a\nrm b\n```",
        "Do: run\n```console\n$ ls > a\n```",
        "First:\n```bash\necho a\n```\nDo: run echo b",
        r'Do: run "grep \bword a"',
    ],
)
def test_an_unclear_reply_is_sent_back_whole(reply):
    with pytest.raises(ActionError):
        read(reply)


def test_a_critique_is_read_for_problems():
    assert not finds_problem("No problems.")
    assert finds_problem("No problems with step 1, but step 2 is missing.")
    assert finds_problem("The name is unknown.")


@pytest.mark.parametrize(
    ("reply", "parts", "objects"),
    [
        ("No problems.\nNext: all but one\nDo: click 1", ("No problems.", "", "Next: all but one\nDo: click 1"), False),
        ("Do: click 1", ("", "", "Do: click 1"), False),
        ("Problem: no PIN.\nPlan:\n1. PIN\n2. Save\nDo: click 1", ("Problem: no PIN.", "1. PIN\n2. Save", "Do: click 1"), True),
        ("Problem: no PIN.\n**Revised plan:** 1. PIN", ("Problem: no PIN.", "1. PIN", ""), True),
        ("Problem: no PIN.\n1. PIN\n2. Save", ("Problem: no PIN.", "1. PIN\n2. Save", ""), True),
        ("Problem: there are two:\n1. No PIN.\n2. No save.", None, True),
        ("Problem: a.\nPlan:\n1. A\nDo: click 1\n2. B", ("Problem: a.\nPlan:\n1. A", "", "Do: click 1\n2. B"), True),
        ("Problems:\n1. No PIN.", None, True),
    ],
)  # fmt: skip
def test_a_critique_is_told_from_its_revision_and_its_steps(reply, parts, objects):
    assert read_critique(reply) == Critique(*parts or [reply])
    assert read_critique(reply).objects == objects
