"""What `rci health` reads, what it keeps, and what it shows."""

import json
import re
import resource
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from datetime import date
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from health_exports import export, record, steps, xml

from rci_agent.errors import SetupError
from rci_agent.health.assistant import health
from rci_agent.health.export import is_export

WALKS = [steps(1000 * day, f"{day} 10:00", f"{day} 11:00") for day in range(1, 6)]
LAUGHS = '<!ENTITY a0 "ha">' + "".join(f'<!ENTITY a{n + 1} "{f"&a{n};" * 10}">' for n in range(9))


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=4) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return path


def walked(person):
    return {int(day[-2:]): figures.get("steps") for day, figures in person.days.items()}


def kept(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_the_export_is_found_by_its_root_element_and_mended(tmp_path):
    text = xml(WALKS[0].replace("Ann", "A\x0bnn"), dtd="<!ATTLIST RightEye CDATA #IMPLIED <!ELEMENT x>>")
    archive = zipped(
        tmp_path / "export.zip",
        {
            "apple_health_export/export_cda.xml": "<ClinicalDocument><HealthData/></ClinicalDocument>",
            "__MACOSX/导出.xml": xml(WALKS[1]),
            "apple_health_export/导出.xml": "\ufeff" + text,
        },
    )
    with zipfile.ZipFile(archive) as opened:
        opened.extractall(tmp_path / "all")
    for path in (archive, tmp_path / "all", tmp_path / "all/apple_health_export"):
        assert is_export(path) and walked(health(path)) == {1: 1000}
    assert not is_export(tmp_path / "all/apple_health_export/export_cda.xml")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda _: xml(*WALKS)[:-14], "cut off"),
        (lambda _: xml(*WALKS)[:-90], "cut off"),
        (lambda path: zipped(path, {"export.xml": xml(*WALKS)}).read_bytes()[:-60], "cut off"),
        (lambda path: zipped(path, {"a.xml": "<html/>"}).read_bytes(), "not an Apple Health export"),
        (lambda path: zipped(path, {"a.xml": xml(*WALKS), "b.xml": xml()}).read_bytes(), "several exports"),
        (lambda _: "", "not an Apple Health export"),
        (lambda _: xml(), "no record"),
        (lambda _: xml(*WALKS, '<Record type="&a9;"/>', dtd=LAUGHS), "undefined entity"),
        (lambda _: xml(*WALKS, "<a>" * 50), "nested too deeply"),
        (lambda _: xml(*WALKS, '<a b="' + "x" * 11_000_000), "has no end"),
        (lambda path: zipped(path, {"a.xml": xml(*WALKS, " " * 70_000_000)}).read_bytes(), "would unpack"),
        (lambda _: xml(*WALKS, born="1970-05-05"), "another person's"),
        (lambda _: xml(steps(77, "1 10:00", "1 11:00")), "another person's"),
    ],
)
def test_a_bad_file_gets_a_clear_error_and_the_store_stays_whole(tmp_path, content, message):
    out, bad = tmp_path / "out", tmp_path / "bad"
    health(export(tmp_path / "good.xml", *WALKS[:2]), out=out, goals=["steps=5000"])
    before, written = kept(out), content(bad)
    bad.write_bytes(written if isinstance(written, bytes) else written.encode())
    with pytest.raises(SetupError, match=message):
        health(bad, out=out, log=["water=1L"])
    assert kept(out) == before


def test_a_full_disk_leaves_the_store_whole_and_the_command_then_works(tmp_path):
    out = health(export(tmp_path / "old.xml", *WALKS[:2]), out=tmp_path / "out").folder
    before, new = kept(out), export(tmp_path / "new.xml", *WALKS)
    command = [Path(sys.executable).with_name("rci"), "health", new, "--out", out, "--json"]
    full = subprocess.run(
        command,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)),
    )
    assert (full.returncode, kept(out)) == (3, before) and "unchanged" in full.stderr
    (out / ".import.partial").write_text("what a kill left")
    days = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["days"]
    assert (days["2031-03-05"]["steps"], days["2031-03-05"]["water_ml"]) == (5000, None)
    assert {path.stat().st_mode & 0o077 for path in (out, *out.iterdir())} == {0}


def test_a_newer_export_doubles_nothing_and_keeps_goals_and_entries(tmp_path):
    glass = record("DietaryWater", 200, "mL", "2 08:00")
    old = export(tmp_path / "old.xml", *WALKS[:3], glass, exported="4 08:00")
    health(old, goals=["steps=3,000", "water=0.7L"], log=["water=1glass", "water=250"], on=date(2031, 3, 2))
    # Its dates have the offset of the place where it was made, and it no longer has the first day.
    moved = [steps(1000 * day, f"{day} 11:00", f"{day} 12:00", offset="-0400") for day in range(2, 6)]
    new = health(export(tmp_path / "new.xml", *moved, glass))
    assert walked(new) == {day: 1000 * day for day in range(1, 6)} and not new.notes
    assert new.days["2031-03-02"]["water_ml"] == 700
    assert new.progress()["steps"] == {
        "goal": 3000,
        "day": "2031-03-05",
        "value": 5000,
        "days_met": 3,
        "days": 5,
        "streak": 3,
    }
    for older in (old, export(tmp_path / "copy.xml", *WALKS[:3], glass, exported="4 08:00")):
        again = health(older)
        assert again.days == new.days and "later export" in again.notes[0]
    last = health(new.folder, unlog=[1], goals=["steps=none"])
    assert (last.days["2031-03-02"]["water_ml"], last.goals) == (450, {"water_ml": 700})


@pytest.mark.parametrize("order", [1, -1])
def test_a_record_that_is_dated_back_costs_no_history_and_doubles_nothing(tmp_path, order):
    glass = record("DietaryWater", 200, "mL", "1 08:00")
    old = export(tmp_path / "old.xml", *WALKS[:4], glass, exported="5 08:00")
    new = export(tmp_path / "new.xml", glass, *WALKS[3:])
    _, both = map(health, [old, new][::order])
    assert walked(both) == {day: 1000 * day for day in range(1, 6)}
    assert both.days["2031-03-01"]["water_ml"] == 200


def test_figures_that_a_newer_export_lacks_are_not_lost_in_silence(tmp_path):
    health(export(tmp_path / "old.xml", *WALKS, exported="6 08:00"))
    new = health(export(tmp_path / "new.xml", WALKS[0], *WALKS[2:]))
    assert 2 not in walked(new) and "On 1 of its days" in new.notes[0]
    with closing(sqlite3.connect(new.folder / "before.sqlite")) as db:
        assert db.execute("SELECT count(*) FROM records").fetchone() == (5,)


@pytest.mark.parametrize("born", ["", "1990-01-01"])
def test_two_people_never_share_a_folder_even_with_one_birth_date(tmp_path, born):
    path = tmp_path / "export.xml"
    ann = health(export(path, *WALKS, born=born), goals=["sleep=8h"])
    bob = health(export(path, steps(12, "2 10:00", "2 11:00"), born=born))
    assert (walked(bob), bob.goals) == ({2: 12}, {}) and bob.folder != ann.folder
    assert health(export(path, *WALKS, born=born)).goals == {"sleep_hours": 8}


def test_an_export_is_imported_once(tmp_path):
    path, shares = export(tmp_path / "export.xml", *WALKS), []
    first = health(path, progress=shares.append)
    assert health(path, progress=shares.append) == first and shares == [1.0]


def test_a_newer_format_and_another_report_are_left_alone(tmp_path):
    path = export(tmp_path / "export.xml", *WALKS)
    with closing(sqlite3.connect(health(path).folder / "health.sqlite")) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(SetupError, match="newer rci-agent"):
        health(path)
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(SetupError, match="already holds"):
        health(path, out=tmp_path)


@pytest.mark.parametrize(
    "entry",
    [
        "water",
        "water=1.500",
        "weight=1500",
        "water=2",
        "water=1,500L",
        "water=1,5",
        "water=-1",
        "water=3kg",
        "joy=1",
    ],
)
def test_an_unclear_entry_is_refused(tmp_path, entry):
    with pytest.raises(SetupError, match=r"cannot read|add a unit|may mean|not an amount"):
        health(export(tmp_path / "export.xml", *WALKS), log=[entry])


def test_the_report_has_charts_fetches_nothing_and_keeps_names_as_text(tmp_path):
    name = '</table><img src="x" onerror="alert(1)">{{ 7 * 7 }}'
    path = export(
        tmp_path / "export.xml",
        *WALKS,
        record("BodyMass", 70, "kg", "1 08:00", source=name),
        record("BodyMass", 1, name, "1 08:00"),
    )
    page = BeautifulSoup(health(path, goals=["steps=4000"]).report.read_text(), "lxml")
    assert page.text.count(name) == 2 and not page.select("script, img, link, [src]")
    assert all(link["href"].startswith("#") for link in page.select("[href]"))
    assert not re.search(r"url\(|@import", str(page))
    bars = page.select("svg")[0].select("rect")
    assert [bar.title.text for bar in bars] == [f"2031-03-0{day}: {day},000" for day in range(1, 6)]
    assert [bar.has_attr("class") for bar in bars] == [False, False, False, True, True]
