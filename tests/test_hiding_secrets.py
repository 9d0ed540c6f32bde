"""A secret is hidden in every form that would give it away, and hiding it changes nothing else."""

import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from rci_agent.runtime.secrets import Secrets

pytest_plugins = ["live_steps"]

seeded = settings(derandomize=True, max_examples=100, deadline=None, database=None)
TOKEN = "tok_9fK2mQx7Lp4Zr8Vb1Nc6Hs3"


@pytest.mark.parametrize(
    ("secret", "text"),
    [
        ("admin", "Admin panel for the administrator and sysadmins"),
        ("summer", "Summer report"),
        ("1234", "Order 12345 of 91234"),
        ("1234", "1 | 2 | 3 | 4 | 5"),
        ("Summer2024", "Summer 2024"),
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
