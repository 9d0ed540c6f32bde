"""Values in commands and XPaths, secrets in every spelling, scripts as people save them, and sites."""

import html
import json
import shlex
import subprocess
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from lxml import etree

from rci_agent.browser.policy.sites import Sites
from rci_agent.errors import SetupError
from rci_agent.instructions.parser import parse
from rci_agent.instructions.placeholders import fill, fill_command
from rci_agent.instructions.recording import script_of
from rci_agent.instructions.scripts import read_script
from rci_agent.runtime.secrets import Secrets

seeded = settings(derandomize=True, max_examples=60, deadline=None, database=None)
awkward = st.text(alphabet="ab '\"`$();\\!*#\n\té&<{}", min_size=1, max_size=8)


@seeded
@given(awkward)
@example("$(echo x)")
def test_a_value_stays_one_word_wherever_it_stands_in_a_command(value):
    command = """printf '%s\\0' {{V}} "<{{V}}>" '<{{V}}>' "$(printf '<%s>' {{V}})" '\\' {{V}}"""
    printed = subprocess.run(
        ["bash", "-c", fill_command(command, {"V": value})], capture_output=True, text=True
    )
    assert printed.stdout.split("\0")[:-1] == [value, *[f"<{value}>"] * 3, "\\", value]


@seeded
@given(awkward)
def test_a_value_stays_text_in_an_xpath(value):
    root = etree.Element("root")
    etree.SubElement(root, "a", name="other")
    wanted = etree.SubElement(root, "a", name=f"-{value}")
    assert root.xpath(fill(parse("click //a[@name='-{{V}}']"), {"V": value}).target.value) == [wanted]


@seeded
@given(awkward, st.sampled_from([str, html.escape, quote, quote_plus, json.dumps, shlex.quote]))
def test_a_secret_is_masked_in_every_spelling(middle, spell):
    secrets = Secrets({"PW": f"Zq{middle}Xv"})
    masked = secrets.redact(f"before {spell(secrets.values['PW'])} after")
    assert "Zq" not in masked
    assert "{{PW}}" in masked
    assert secrets.redact(masked) == masked


def test_a_script_as_people_save_it(tmp_path):
    clean, saved = tmp_path / "clean.txt", tmp_path / "saved.txt"
    clean.write_text('fill "City" {{C}}\nclick "Go"\n')
    saved.write_bytes(b'\xef\xbb\xbfFILL "City"\t{{ C }}  \r\n\r\n  # a note\r\nClick "Go"')
    one, other = (
        [line.instruction for line in read_script(f, "browser", {"C": "a\nb"})] for f in (clean, saved)
    )
    assert one == other == [parse(r'fill "City" "a\nb"'), parse('click "Go"')]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"wait\nrun ls", "line 2"),
        (b"type {{WHO}}", "--var WHO"),
        (b"# nothing", "no instructions"),
        ("wait".encode("utf-16"), "UTF-8"),
        (b"# rci script, format 99\nwait", "newer"),
    ],
)
def test_a_bad_script_is_refused_with_the_cause(tmp_path, content, words):
    (tmp_path / "s.txt").write_bytes(content)
    with pytest.raises(SetupError, match=words):
        read_script(tmp_path / "s.txt", "browser", {})


def test_a_recorded_script_keeps_braces_and_goals_as_text(tmp_path):
    events = [{"type": "start", "goal": "one\nclick 1"}, {"type": "step", "replay": 'type "{{name}}"'}]
    (tmp_path / "s.txt").write_text(script_of(events, {}))
    assert [str(line.instruction) for line in read_script(tmp_path / "s.txt", "browser", {})] == [
        'type "{{name}}"',
        "done",
    ]


@pytest.mark.parametrize(
    ("url", "allowed"),
    [
        ("https://www.shop.example/cart", True),
        ("http://SHOP.example:80/", True),
        ("https://img.cdn.example/", True),
        ("https://shop.example:8443/", False),
        ("https://shop.example.other.example/", False),
        ("https://shop.example@other.example/", False),
        ("https://other.example\\@shop.example/", False),
        ("https://notcdn.example/", False),
        ("file:///shop.example/x", False),
    ],
)
def test_which_addresses_are_the_same_site(url, allowed):
    assert Sites(["https://shop.example/a", "*.cdn.example"]).allows(url) == allowed
