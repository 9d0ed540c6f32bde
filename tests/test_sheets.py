"""CSV files that are safe in a spreadsheet."""

import csv

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rci_agent.sheets import as_text, write_sheet


@pytest.mark.parametrize(
    "cell", ["=1+1", " =A1", "@SUM(A1)", "+cmd|x", "-2+3", "-A1", "+1-555-0100", "\t1", "\uff1d1", "-1 A1"]
)
def test_a_formula_stays_text(cell):
    assert as_text(cell) == f"'{cell}"


@pytest.mark.parametrize(
    "cell", ["-5", "-1,234.50", "-$3.00", "+3.2%", "-1 234,50 €", "-1e-3", "-.5", "-4 kg", "-", "007", "a=b"]
)
def test_an_ordinary_value_is_left_alone(cell):
    assert as_text(cell) == cell


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.lists(st.lists(st.text(), min_size=1, max_size=3), min_size=1, max_size=3))
def test_a_reader_gets_every_cell_back(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "sheet.csv"
    write_sheet(path, rows)
    with path.open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file)) == [[as_text(cell) for cell in row] for row in rows]
