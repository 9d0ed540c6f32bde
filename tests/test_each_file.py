"""The file of `--each`, as people save it, and the record of which rows were done."""

import csv
import io
import random

import pytest

from rci_agent.each.ledger import CUT_OFF, Ledger, RowFate, keys_of
from rci_agent.each.reading import read_sheet
from rci_agent.errors import SetupError
from rci_agent.sheets import write_sheet

PEOPLE = [{"FULL_NAME": "José, Jr.", "code": "007"}, {"FULL_NAME": "Zoë", "code": "1e5"}]


def values(tmp_path, content, names=("FULL_NAME", "code")):
    (file := tmp_path / "rows.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    sheet = read_sheet(file, names)
    return [sheet.values_of(row) for row in sheet.rows]


@pytest.mark.parametrize(
    "content",
    [
        'Full name,Code\n"José, Jr.",007\nZoë,1e5',
        "FULL  NAME;CODE\r\nJosé, Jr.;007\r\n;\r\n\r\nZoë;1e5\r\n".encode("cp1252"),
        "code\tfull_name\tnote\r007\tJosé, Jr.\t\r1e5\tZoë\tx\r".encode("utf-16"),
        'sep=;\nStaff "2027, by code;;\n\n full name ; code;\nJosé, Jr. ;="007";\nZoë;1e5\n'.encode(
            "utf-8-sig"
        ),
        "| Full name | Code |\n|---|:-:|\n| José, Jr. | 007 |\n| Zoë | 1e5 |\n",
        'Full name, Code\n"José, Jr.", "007"\n\ufeffFull name, Code\nZoë, 1e5\n',
    ],
)
def test_every_way_of_saving_gives_the_same_rows(tmp_path, content):
    assert values(tmp_path, content) == PEOPLE


def test_a_list_has_no_separator_and_a_title_is_no_header(tmp_path):
    assert values(tmp_path, 'who\nSmith, J; Jr\n"a""b"\n', ["WHO"]) == [
        {"WHO": "Smith, J; Jr"},
        {"WHO": 'a"b'},
    ]
    assert values(tmp_path, "Who,\nwho,age\nAl,3\n", ["WHO"]) == [{"WHO": "Al"}]


def test_a_sheet_that_we_wrote_gives_its_values_back(tmp_path):
    cells = ["+47 22 33", "=A1", "-5", "'tis", "'", "@home"]
    write_sheet(tmp_path / "ours.csv", [["n", "who"], *(["1", cell] for cell in cells)])
    assert values(tmp_path, (tmp_path / "ours.csv").read_bytes(), ["WHO"]) == [{"WHO": c} for c in cells]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("full name,code\nA,1\n\nSmith, J,2\n", "line 4 has 3 cells"),
        ('full name,code\n"two\nlines",1\nB\n', "line 4 has 1 cells"),
        ('full name,code\nA,1\n"B,2\nC,3\n', "line 3: .*close each quote"),
        ("full name,code,Code\nA,1,2\n", "line 1: two columns"),
        ("Title\nname,code\nA,1\n", "no column for {{FULL_NAME}}: line 2 has name, code"),
        ("full name,code\n,\n", "no rows"),
        ("\n", "is empty"),
        (b"PK\x03\x04\x00\x00", "not a text file"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(tmp_path, content, message):
    with pytest.raises(SetupError, match=message):
        values(tmp_path, content)


@pytest.mark.parametrize("seed", range(30))
def test_what_a_csv_writer_wrote_comes_back(tmp_path, seed):
    chance = random.Random(seed)
    rows = [["x" + "".join(chance.choices('ab ,;|\t"\n0é=', k=6)) + "y" for _ in "12"] for _ in range(8)]
    quoting = chance.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL])
    csv.writer(text := io.StringIO(), delimiter=chance.choice(",;\t|"), quoting=quoting).writerows(
        [["Full name", "code"], *rows]
    )
    read = values(tmp_path, text.getvalue().encode(chance.choice(["utf-8", "utf-16", "cp1252"])))
    assert [[row["FULL_NAME"], row["code"]] for row in read] == rows


def test_a_torn_line_loses_no_row_and_a_damaged_one_is_refused(tmp_path):
    first, twin = keys_of([{"A": "1"}, {"A": "1"}])
    ledger = Ledger(tmp_path)
    ledger.begin(first)
    ledger.end(first, RowFate("claimed", answer="7"))
    ledger.begin(twin)
    with (file := tmp_path / "rows.jsonl").open("a") as torn:
        torn.write('{"type": "end", "fo')
    Ledger(tmp_path).open(job="j", keys=[])
    assert Ledger(tmp_path).fates == {first: RowFate("claimed", answer="7"), twin: CUT_OFF}
    file.write_text("x" + file.read_text())
    with pytest.raises(SetupError, match="line 1, is damaged"):
        Ledger(tmp_path)
