import os
from datetime import date
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rci_agent.errors import SetupError
from rci_agent.tools import ToolError, toolbox
from rci_agent.tools.calculator import calculate
from rci_agent.tools.calendar import consult
from rci_agent.tools.functions import tool_from

quick = settings(derandomize=True, deadline=None, max_examples=200)


@pytest.mark.parametrize(
    ("text", "result"),
    [
        ("6 * 7", "42"),
        ("0.1 + 0.2", "0.3"),
        ("6x7 =", "42"),
        ("What is 6 \N{MULTIPLICATION SIGN} 7 \N{DIVISION SIGN} 4?", "10.5"),
        ("5 \N{MINUS SIGN} 7", "-2"),
        ("2^100", str(2**100)),
        ("2**3**2", "512"),
        ("-2^2", "-4"),
        ("2^-2", "0.25"),
        ("100 * 10", "1000"),
        ("1e-9", "0.000000001"),
        ("$1,234,567.50 * 2", "2469135"),
        ("007 + 1", "8"),
        ("15% of 80", "12"),
        ("80 + 10% of 80", "88"),
        ("17 % 5", "2"),
        ("17 // 5", "3"),
        ("1/3", "1/3 ≈ 0.333333333333"),
        ("(1/3 ≈ 0.333333333333) * 3", "1"),
        ("sqrt(2.25) + 8^(1/3)", "3.5"),
        ("sqrt(2)", "≈ 1.41421356237"),
        ("(≈ 1.5) * 2", "≈ 3"),
        ("round(2.345, 2) + round(-2.5)", "-0.65"),
        ("max(1, 234) + abs(-1,000)", "1234"),
    ],
)
def test_calculator(text, result):
    assert calculate(text) == result


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("__import__('os').getcwd()", "cannot read"),
        ("", "incomplete"),
        ("(1 + 2", "incomplete"),
        ("1 2", "cannot read '2'"),
        ("1/0", "by zero"),
        ("0^-1", "by zero"),
        ("1,5 + 1", "comma"),
        ("0,125", "comma"),
        ("1.234,56", "comma"),
        ("max(1,234)", "one number or two"),
        ("80 + 10%", "percentage of what"),
        ("9**9**9**9", "digits"),
        ("1e999999999", "digits"),
        ("10^999 * 10^999", "digits"),
        ("(" * 2000 + "1" + ")" * 2000, "nests"),
        ("1+" * 10**6, "at most"),
        ("sqrt(-1)", "negative"),
        ("sqrt(1, 2)", "cannot take"),
    ],
    ids=lambda value: value[:20],
)
def test_calculator_refuses(text, reason):
    with pytest.raises(ToolError, match=reason):
        calculate(text)


def _joined(left, sign, right):
    values = {"+": left[1] + right[1], "-": left[1] - right[1], "*": left[1] * right[1]}
    if sign == "/":
        return (f"({left[0]}) / ({right[0]})", left[1] / right[1]) if right[1] else left
    return f"({left[0]}) {sign} ({right[0]})", values[sign]


@quick
@given(
    st.recursive(
        st.decimals(-(10**6), 10**6, places=3).map(lambda d: (f"{d:,}", Fraction(d))),
        lambda inner: st.builds(_joined, inner, st.sampled_from("+-*/"), inner),
        max_leaves=8,
    )
)
def test_calculator_agrees_with_fractions(case):
    assert Fraction(calculate(case[0]).split(" ≈ ")[0]) == case[1]


@quick
@given(st.lists(st.sampled_from([*"0129.,()+-*/^%e ≈", "sqrt(", "round(", "min(", "999"])).map("".join))
def test_calculator_gives_a_result_that_it_can_read_again_or_a_reason(text):
    try:
        result = calculate(text)
    except ToolError as error:
        assert str(error)
    else:
        assert calculate(result).removeprefix("≈ ")[:8] == result.removeprefix("≈ ")[:8]


@pytest.mark.parametrize(
    ("text", "result"),
    [
        ("", "Wednesday, 2024-01-31"),
        ("What day is it today?", "Wednesday, 2024-01-31"),
        ("today's date", "Wednesday, 2024-01-31"),
        ("today + 1 month", "Thursday, 2024-02-29"),
        ("in 2 weeks", "Wednesday, 2024-02-14"),
        ("3 days ago", "Sunday, 2024-01-28"),
        ("2024-03-01 - 1 day", "Thursday, 2024-02-29"),
        ("Friday, 2024-03-01 + 1 year", "Saturday, 2025-03-01"),
        ("weekday of July 4th, 1976", "Sunday, 1976-07-04"),
        ("31.01.2024", "Wednesday, 2024-01-31"),
        ("1/31/2024", "Wednesday, 2024-01-31"),
        ("next wednesday", "Wednesday, 2024-02-07"),
        ("last monday", "Monday, 2024-01-29"),
        ("days between 2024-01-01 and 1 Mar 2024", "60"),
        ("How many days until 2024-02-02?", "2"),
    ],
)
def test_calendar(text, result):
    assert consult(text, date(2024, 1, 31)) == result


@pytest.mark.parametrize("text", ["01/02/2024", "2023-02-29", "today + 9999999 years", "soon", "x" * 999])
def test_calendar_does_not_guess(text):
    with pytest.raises(ToolError):
        consult(text)


def test_search_ranks_passages_and_sees_changes(tmp_path):
    (tmp_path / "shop.md").write_bytes(
        b"\xef\xbb\xbf# Refunds\r\n\r\nWithin 30 days.\r\n\r\nWe ship in 2 days."
    )
    search = toolbox(tmp_path)["search"].run
    assert search('refund "days" NOT (').splitlines() == [
        "shop.md: # Refunds Within 30 days.",
        "shop.md: We ship in 2 days.",
    ]
    (tmp_path / "new.html").write_text("<script>owls</script><p>Owls <b>hoot</b></p>")
    assert search("owl") == "new.html: Owls hoot"


def test_search_never_leaves_its_folder(tmp_path):
    inside, outside = tmp_path / "in", tmp_path / "out"
    for folder in (inside / ".git", outside):
        folder.mkdir(parents=True)
        (folder / "a.txt").write_text("canary")
    (inside / "link.txt").symlink_to(outside / "a.txt")
    (inside / "folder").symlink_to(outside)
    os.mkfifo(inside / "pipe.txt")
    with pytest.raises(ToolError, match="none of the 0 documents"):
        toolbox(inside)["search"].run("canary ../out/a.txt")


def test_a_typed_function_becomes_a_tool():
    def repeat(word: str, times: int = 2) -> list[str]:
        """Says a word again.

        Example: ho, 3
        """
        return [word] * (6 // (6 // times))

    tool = tool_from(repeat)
    assert (tool.name, tool.example) == ("repeat", "ho, 3")
    assert tool.description == "Says a word again. Input: word, times."
    assert tool.run('"a, b", 1') == '["a, b"]'
    assert tool.run("ho") == '["ho", "ho"]'
    for text, reason in [
        ("a, b", "times cannot be 'b'"),
        ("a, 1, 2", "takes word"),
        ("a, 0", "ZeroDivision"),
    ]:
        with pytest.raises(ToolError, match=reason):
            tool.run(text)


def test_tools_load_from_a_file(tmp_path):
    path = tmp_path / "mine.py"
    path.write_text(
        "from textwrap import dedent\ndef _no(): ...\n"
        'def total(v: list[int]) -> int:\n "Adds."\n return sum(v)'
    )
    tools = toolbox(own=[path], with_experts=False)
    assert list(tools) == ["calculator", "calendar", "total"]
    assert tools["total"].run("[1, 2]") == "3"


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("def f(x: int): ...", "docstring"),
        ("def f(x):\n 'Does.'", "with a type"),
        ("def calendar():\n 'Does.'", "two tools"),
        ("def f(:", "SyntaxError"),
        ("x = 1", "no public function"),
    ],
)
def test_a_bad_tool_file_is_refused(tmp_path, source, reason):
    (tmp_path / "mine.py").write_text(source)
    with pytest.raises(SetupError, match=reason):
        toolbox(own=[tmp_path / "mine.py"])
