"""The parts of `collect`, `read` and `note` that need no browser."""

import json
import re

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rci_agent.agent.memory import retold
from rci_agent.browser.collecting.files import PART, read_part
from rci_agent.browser.collecting.haul import Account, Haul
from rci_agent.browser.collecting.rows import DrawnRow, TablePage, position_in
from rci_agent.browser.collecting.stitching import Stitcher, new_part
from rci_agent.errors import ActionError
from rci_agent.instructions.parser import parse
from rci_agent.runtime.secrets import Secrets


def row(text, at=0, serial=0):
    return DrawnRow({"0": (text, ())}, 20 * at, 20 * at + 20, serial=serial)


def texts(rows):
    return [each.cells["0"][0] for each in rows]


@settings(max_examples=100, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from("aab"), min_size=1, max_size=60),
    st.integers(6, 12),
    st.integers(1, 3),
    st.booleans(),
)
def test_overlapping_stretches_join_into_the_list(data, size, overlap, recycles):
    stitcher = Stitcher()
    for start in range(0, len(data), size - overlap):
        stretch = list(enumerate(data))[start : start + size]
        assert stitcher.add([row(text, at, at - start * recycles) for at, text in stretch])
    assert texts(stitcher.rows) == data


def test_a_gap_between_stretches_is_noticed():
    stitcher = Stitcher()
    stitcher.add([row("a", at, at) for at in range(5)])
    assert not stitcher.add([row("a", at, at) for at in range(7, 12)])


@pytest.mark.parametrize(
    ("new", "serials", "added"),
    [
        ("abcc", "1234", "cc"),
        ("xyab", "3412", "xy"),
        ("bc", "23", "c"),
        ("bc", "12", "bc"),
        ("ax", "12", "ax"),
    ],
)
def test_only_the_rows_that_a_click_brought_are_new(new, serials, added):
    old = [row("a", serial=1), row("b", serial=2)]
    rows = [row(text, serial=int(serial)) for text, serial in zip(new, serials, strict=True)]
    assert "".join(texts(new_part(old, rows))) == added


@pytest.mark.parametrize(
    ("words", "found"),
    [
        ("Next Page 3 of 25", (3, 3, 25)),
        ("Showing 1,001 to 1,010 of 1,250 entries", (1001, 1010, 1250)),
        ("Rows per page: 10 11\u201320 of 57", (11, 20, 57)),
        ("10 of 57 shown", (1, 10, 57)),
        ("10 of 57 selected", None),
        ("Rated 4 of 5", None),
        ("10/12/2031", None),
    ],
)
def test_a_page_s_own_count_is_believed_only_where_it_fits(words, found):
    position = position_in([words], 10)
    assert (position and (position.first, position.last, position.total)) == found


def test_a_resumed_run_adds_to_the_file(tmp_path):
    for text in ("=1", "é"):
        haul = Haul(tmp_path / "rows.csv", str)
        haul.open(None)
        haul.add(TablePage({"0": "Name"}, [row(text)]), Account(), turned=False)
        haul.save()
    assert haul.path.read_text("utf-8-sig") == "Name\n'=1\né\n"


def test_through_is_a_second_target():
    line = 'collect "a through b" through //a[@rel="next"]'
    assert (parse(line).target.value, parse(line).onto.by, str(parse(line))) == ("a through b", "xpath", line)


def test_a_long_file_comes_in_parts_with_its_secrets_hidden(tmp_path):
    secret, file = "hunter2-Xy77", tmp_path / "long.txt"
    file.write_text(text := "x" * (PART - 5) + secret + "line\n" * 3000)
    parts = [read_part([file], "long.txt", n, Secrets({"PW": secret}).redact) for n in (1, 2, 3)]
    assert '`read "long.txt" 2` goes on' in parts[0] and "goes on" not in parts[2]
    assert "".join(json.loads(re.search(r'is ("[^"]*")', each)[1]) for each in parts) == text.replace(
        secret, "{{PW}}"
    )
    assert len(retold({"instruction": 'read "long.txt"', "ok": True, "report": parts[0]})) < PART / 4
    with pytest.raises(ActionError, match="parts 1 to 3"):
        read_part([file], "long.txt", 4, str)


def test_a_workbook_is_read_as_csv_and_other_bytes_are_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["a,b", -2])
    book.save(file := tmp_path / "book.xlsx")
    assert r"\"a,b\",-2" in read_part([file], "book.xlsx", 1, str)
    for name in ("bad.xlsx", "picture.png"):
        (file := tmp_path / name).write_bytes(b"\x89\0\1")
        with pytest.raises(ActionError, match=name):
            read_part([file], name, 1, str)
