"""`--schema`: an answer that does not fit goes back to the model, and never counts as solved."""

import json

import pytest
from scripted import ScriptedModel

from rci_agent.api import ActionError, Agent, SetupError, Unattended, open_shell, shell
from rci_agent.runtime.schema import Schema

PRICE = {
    "type": "object",
    "properties": {"price": {"$ref": "#/$defs/amount"}, "day": {"type": "string", "format": "date"}},
    "required": ["price"],
    "$defs": {"amount": {"type": "number"}},
}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "work").mkdir()
    return tmp_path / "work"


def test_a_misfit_goes_back_with_its_reason(folder):
    model = ScriptedModel("Do: done", 'Do: done {"price": "4"}', 'Do: done {\n  "price": 4.5\n}')
    result = shell("Price?", folder, agent=Agent(model, method="direct"), approver=Unattended(), schema=PRICE)
    assert (result.status, result.data, result.to_json()["data"]) == ("claimed", *[{"price": 4.5}] * 2)
    assert json.dumps(PRICE) in model.everything_sent
    assert "at $.price, '4' is not of type 'number'" in model.requests[2].messages[-1]["content"]


def test_an_answer_that_never_fits_fails_and_the_next_goal_is_free_of_the_schema(folder):
    agent = Agent(ScriptedModel('Do: done "dear"', repeat=True), method="direct")
    with open_shell(folder, approver=Unattended(), agent=agent) as session:
        result = session.pursue("Price?", schema=PRICE)
        assert (result.status, result.data) == ("failed", None)
        assert session.pursue("Price?").answer == "dear"


def test_a_script_s_output_is_held_to_it_too(rci, folder, tmp_path):
    (tmp_path / "schema.json").write_text(json.dumps(PRICE), encoding="utf-16")
    (tmp_path / "ask.txt").write_text("run echo {{SAID}}\ndone with output")
    command = ["shell", "--dir", folder, "--script", "ask.txt", "--schema", "schema.json", "--json", "--var"]
    assert rci(*command, 'SAID={"price": 2}').json["data"] == {"price": 2}
    assert rci(*command, "SAID={}").returncode == 1


@pytest.mark.parametrize(
    "answer", ['{"price": NaN}', '{"price": 1e999}', '{"price": 1, "price": 2}', '{"price": 1, "day": "May"}']
)
def test_what_a_program_would_misread_does_not_fit(answer):
    with pytest.raises(ActionError):
        Schema(PRICE).data_of(answer)


def test_a_string_needs_no_quotes_and_a_fence_is_no_part_of_the_answer():
    assert [Schema({"type": "string"}).data_of(text) for text in ("Oslo", '"Oslo"', "42")] == [
        "Oslo",
        "Oslo",
        "42",
    ]
    assert Schema({"type": ["number", "string"]}).data_of(long := "12345678901234567890.10") == long
    assert Schema(PRICE).data_of('```json\n{"price": 1}\n```') == {"price": 1}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"type": "object",}', "not valid JSON.*line 1"),
        ('{"type": "text"}', r"at \$.type"),
        ('{"price": "number"}', "any answer would fit"),
        ('{"items": {"$ref": "other.json"}}', "refers to other.json"),
        ("[]", "not a JSON Schema"),
    ],
)
def test_a_bad_schema_is_refused(tmp_path, text, message):
    (tmp_path / "schema.json").write_text(text)
    with pytest.raises(SetupError, match=message):
        Schema(tmp_path / "schema.json")
