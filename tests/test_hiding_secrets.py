"""A secret is hidden in every form that would give it away, and hiding it changes nothing else."""

import io
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from rci_agent.runtime.secrets import Secrets

pytest_plugins = ["live_steps"]

seeded = settings(derandomize=True, max_examples=100, deadline=None, database=None)
TOKEN = "tok_9fK2mQx7Lp4Zr8Vb1Nc6Hs3"
CARD = "4111222233334444"


@pytest.mark.parametrize(
    ("secret", "text"),
    [
        ("admin", "Admin panel for the administrator and sysadmins"),
        ("summer", "Summer report"),
        ("1234", "Order 12345 of 91234"),
        ("1234", "1 | 2 | 3 | 4 | 5"),
        ("Summer2024", "Summer 2024"),
        ("1234", "12.34 at 12:34, 1,234 in all, 12 | 34, 11 12 34"),
        ("202401", "2024-01-15 for 2024.01"),
        ("101112", "9 10 11 12 13"),
        ("together", "to get her"),
        ("alice.smith", "Alice Smith"),
        ("4000000012000002", "40.00 | 0.00 | 0.12 | 0.00"),
        ("alice.smith@example.com", "bob@example.com at https://example.com"),
        ("correct horse battery", "the correct answer, and a battery"),
    ],
)
def test_what_only_resembles_a_secret_is_left_alone(secret, text):
    assert Secrets({"PW": secret}).redact(text) == text


@pytest.mark.parametrize(
    ("secret", "text", "shown"),
    [
        ("admin", "password: admin.", "password: {{PW}}."),
        ("admin", r"a%20admin b\nadmin", r"a%20{{PW}} b\n{{PW}}"),
        ("admin", "\x1b[31madmin", "\x1b[31m{{PW}}"),
        ("1234", "pin=1234&x", "pin={{PW}}&x"),
        ("481516", "Code 4 8 1 5 1 6 sent", "Code {{PW-1}} sent"),
        ("hunter2", "xhunter2x HUNTER2", "x{{PW}}x {{PW-1}}"),
        (TOKEN, f"Key {TOKEN[:15]} was added", "Key {{PW-1}} was added"),
        (TOKEN, f"{TOKEN[:6]}… and …{TOKEN[-9:]}", "{{PW-1}}… and …{{PW-2}}"),
        (TOKEN, "\n".join(TOKEN), "{{PW-1}}"),
        ("correct horse battery", "Hint: correct horse b", "Hint: {{PW-1}}"),
    ],
)
def test_a_secret_is_hidden_whole_in_part_and_box_by_box(secret, text, shown):
    assert Secrets({"PW": secret}).redact(text) == shown


@seeded
@given(st.data(), st.sampled_from(["admin", "PW", "1234", "Summer2024", TOKEN]))
def test_what_was_hidden_comes_back_exactly(data, secret):
    forms = [secret, secret.upper(), secret.title(), secret[:15], secret[3:], " ", "a", "1", "…", "\n"]
    text = "".join(data.draw(st.lists(st.sampled_from(forms), max_size=6)))
    secrets = Secrets({"PW": secret})
    hidden = secrets.redact(text)
    assert secrets.restore(hidden) == text
    assert len(secret) < 6 or secret.lower() not in hidden.lower()


def test_secrets_that_are_only_hidden_cannot_be_restored():
    secrets = Secrets({"PW": TOKEN}).hidden_only()
    hidden = secrets.redact(f"{TOKEN} {TOKEN.upper()}")
    assert secrets.restore(hidden) == hidden == "{{PW}} {{PW-1}}"


def test_a_screenshot_covers_a_plain_word_that_only_its_element_sets_apart(steps_on):
    page = steps_on("<p>Password</p><h1 style='color:red'>admin</h1><p>Next</p>", secrets={"PW": "admin"})
    colours = Image.open(io.BytesIO(page.env.screenshot())).convert("RGB").getcolors(10**6)
    assert (255, 0, 0) not in [colour for _, colour in colours]


def test_a_name_may_carry_its_login_hosts(monkeypatch):
    monkeypatch.setenv("PW", TOKEN)
    secrets = Secrets.from_environment(["PW@id.example", "PW@sso.example"])
    assert (secrets.values, secrets.hosts) == ({"PW": TOKEN}, {"PW": ["id.example", "sso.example"]})


def test_a_secret_that_was_hidden_piece_by_piece_is_joined_up():
    secrets = Secrets({"PW": TOKEN})
    assert secrets.redact(secrets.redact(TOKEN[:3]) + secrets.redact(TOKEN[3:])) == "{{PW}}"


@pytest.mark.parametrize(
    ("secret", "text", "shown"),
    [
        (CARD, "Card 4111 2222 3333 4444, ok", "Card {{PW-1}}, ok"),
        (CARD, "?c=4111+2222%203333&nbsp;4444&x", "?c={{PW-1}}&x"),
        (CARD, "4111-2222-3333-•••• is due", "{{PW-1}}-•••• is due"),
        (CARD, "4111 2222 3333 47 items", "{{PW-1}} 47 items"),
        ("4111 2222 3333 4444", "4111\u20112222\u20113333\u20114444", "{{PW-1}}"),
        ("de89370400440532013000", "İ IBAN DE89 3704 0044 0532 0130 00.", "İ IBAN {{PW-1}}."),
        ("078-05-1120", "078051120 or 078 05 1120", "{{PW-1}} or {{PW-2}}"),
        ("2025550123", "+1 (202) 555-0123", "+1 ({{PW-1}}"),
        ("481516", "481 516, 48-15-16 and 481,516", "{{PW-1}}, {{PW-2}} and {{PW-3}}"),
        ("4821", "PIN 48-21", "PIN {{PW-1}}"),
        ("WDJBMAHT", "Enter WDJB-MAHT", "Enter {{PW-1}}"),
        ("WDJBMJHT", "Enter wdjbmjht", "Enter {{PW-1}}"),
        ("hunter2zq9xw", "HUNT ER2Z Q9XW", "{{PW-1}}"),
        ("blue-tiger-42", "Blue Tiger 42", "{{PW-1}}"),
        ("481516", "<b ref=1>481</b> <b ref=2>516</b>", "<b ref=1>{{PW-1}}</b> <b ref=2>{{PW-2}}</b>"),
        ("481516", '<i value="481" x> <i value="516">', '<i value="{{PW-1}}" x> <i value="{{PW-2}}">'),
    ],
)
def test_a_secret_is_hidden_however_it_is_grouped(secret, text, shown):
    secrets = Secrets({"PW": secret})
    assert secrets.redact(text) == secrets.redact(shown) == shown
    assert secrets.restore(shown) == text


@seeded
@given(st.data(), st.sampled_from([CARD, TOKEN, "078-05-1120", "GB29 NWBK 6016 1331 9268 19"]))
def test_no_choice_of_separators_and_letter_case_shows_a_long_secret(data, secret):
    gaps = st.sampled_from(["", "", "", " ", "-", ".", "\xa0", " / ", "\n"])
    first, *rest = (data.draw(st.sampled_from([c.lower(), c.upper()])) for c in secret if c.isalnum())
    text = first + "".join(data.draw(gaps) + char for char in rest)
    assert re.fullmatch(r"It is \{\{PW(-\d+)?\}\}!", Secrets({"PW": secret}).redact(f"It is {text}!"))


def test_a_grouped_secret_is_in_neither_the_view_nor_the_screenshot(steps_on):
    boxes = "".join(f"<b style='margin: 9px'>{CARD[at : at + 4]}</b>" for at in range(0, 16, 4))
    page = steps_on(f"<h1 style='color:red'>4111 2222-3333 4444<br>{boxes}</h1>", secrets={"PW": CARD})
    assert "2222" not in page.view
    colours = Image.open(io.BytesIO(page.env.screenshot())).convert("RGB").getcolors(10**6)
    assert (255, 0, 0) not in [colour for _, colour in colours]
