"""The small experts, for real. Their models are downloaded on the first run."""

import math
import shutil

import pytest
from graphs import column, graph, node, run, written
from PIL import Image, ImageDraw
from scripted import ScriptedModel

from rci_agent.errors import SetupError
from rci_agent.experts import TASKS, Catalogue, Expert, ExpertError
from rci_agent.tools import ToolError, toolbox

BRIDGE = (
    "The council voted to rebuild the old bridge. The work will take two years. A ferry will run from May."
)
T5 = "google-t5/t5-small"


def first(task):
    return Catalogue().candidates(task)[0]


def catalogue(tmp_path, task, model):
    lines = "[[expert]]", f'task = "{task}"', f'model = "{model}"', 'description = "Mine."'
    return written(tmp_path / "experts.toml", *lines)


def test_every_task_has_an_expert():
    assert len(TASKS) == 11
    assert {expert.task for expert in Catalogue().experts} == set(TASKS)


def test_sentiment_of_an_output_of_each_line_and_past_the_window(tmp_path):
    result = run(
        tmp_path,
        node(0, "calculator", text="6 * 7"),
        node(1, "text-classification", 0, text="I love <resource>-0"),
        node(2, "sentiment-analysis", text="Wonderful!\n\nUseless junk.", per="line"),
        node(3, "text-classification", text="I love it. " * 130 + "I hate this awful thing. " * 220),
    )
    _, loved, lines, long = column(result, "output")
    assert loved.startswith("POSITIVE (")
    assert lines == "POSITIVE\tWonderful!\nNEGATIVE\tUseless junk."
    assert long.startswith("NEGATIVE (")


def test_entities():
    found = first("token-classification").run({"text": "Ada Lovelace went to Berlin."})
    assert found == "Ada Lovelace (PER)\nBerlin (LOC)"


def test_answers_and_translation_as_tools(tmp_path):
    written(tmp_path / "news.txt", BRIDGE)
    tools = toolbox(tmp_path)
    assert tools["qa"].run("How long will the work take?") == "two years"
    assert tools["qa"].run("Who signed? | " + "It rained all day. " * 130 + "Ada signed.") == "Ada"
    with pytest.raises(ToolError, match="no clear answer"):
        tools["qa"].run("What is the refund period? | Orders ship within 5 days. Our office is in Bremen.")
    asked = node(0, "question-answering", text=BRIDGE, question="How long is the bridge?")
    german = node(
        1, "translation", text="Das Haus ist klein, aber der Garten dahinter ist sehr schön.", to="fr"
    )
    unsure, foreign = run(tmp_path, asked, german).details["warnings"]
    assert 'is taken from "The work will take two years."' in unsure and "reads English" in foreign
    assert first("question-answering").run({"text": f"When will the ferry run? {BRIDGE}"}).endswith("May")
    assert tools["translate"].run("German: The house is small.") == "Das Haus ist klein."
    with pytest.raises(ToolError, match="German, French, Romanian, not Japanese"):
        tools["translate"].run("Japanese: Hello.")


def test_the_model_chooses_among_the_experts_of_the_task(tmp_path):
    model = ScriptedModel(graph(node(0, "summarization", text=BRIDGE)), "No problems.", f"`{T5}`", "Done.")
    result = run(tmp_path, goal="Sum it up quickly.", model=model)
    assert column(result, "ran_on") == [T5]
    assert "two years" in column(result, "output")[0]
    assert len(column(result, "output")[0]) < len(BRIDGE)
    offered = model.requests[2].messages[-1]["content"]
    assert "bart-large-cnn" in offered and "whisper" not in offered


def test_example_audio_to_text_to_file(tmp_path):
    memo = tmp_path / "memo.wav"
    first("text-to-speech").run({"text": "Please order more paper for the office.", "into": memo})
    (notes := tmp_path / "notes").mkdir()
    save = written(tmp_path / "save.txt", "run echo <resource>-0 > memo.txt")
    result = run(
        tmp_path,
        node(0, "automatic-speech-recognition", audio=memo),
        node(1, "terminal", 0, dir=notes, script=save),
        catalogues=[catalogue(tmp_path, "automatic-speech-recognition", "openai/whisper-tiny")],
    )
    assert (result.status, column(result, "ran_on")[0]) == ("claimed", "openai/whisper-tiny")
    assert "order more paper" in (notes / "memo.txt").read_text().lower()


def test_a_picture_of_a_clock(tmp_path):
    picture = Image.new("RGBA", (400, 400))
    draw = ImageDraw.Draw(picture)
    draw.circle((200, 200), 130, "ivory", "black", 10)
    for hour in range(1, 13):
        place = 200 + 100 * math.sin(hour * math.pi / 6), 200 - 100 * math.cos(hour * math.pi / 6)
        draw.text(place, str(hour), "black", anchor="mm", font_size=26)
    draw.line([(150, 165), (200, 200), (270, 155)], "black", 7)
    picture.save(path := tmp_path / "clock.png")
    assert "clock" in first("image-classification").run({"image": path})
    assert first("object-detection").run({"image": path}).startswith("clock (")


def test_print_is_cut_into_lines():
    from rci_agent.experts.vision import _lines

    picture = Image.new("RGB", (400, 200), "navy")
    ImageDraw.Draw(picture).text((20, 20), "A long first line\nShort", "white", font_size=30, spacing=20)
    long, short = _lines(picture)
    assert long.width > 2 * short.width


@pytest.mark.parametrize(
    ("task", "key"), [("image-classification", "image"), ("automatic-speech-recognition", "audio")]
)
def test_a_file_of_another_kind_fails_its_node(tmp_path, task, key):
    result = run(tmp_path, node(0, task, **{key: written(tmp_path / "a.bin", "words")}))
    assert result.status == "failed"
    assert "cannot read a.bin as a" in result.reason


def test_no_pickle_no_remote_code_and_no_untrained_layer(tmp_path):
    from rci_agent.experts.loading import folder_of

    source = folder_of(first("text-classification"))
    pickled = shutil.copytree(source, tmp_path / "pickled", ignore=shutil.ignore_patterns("*.safetensors"))
    coded = shutil.copytree(pickled, tmp_path / "coded")
    written(pickled / "pytorch_model.bin", "not opened")
    (coded / "model.safetensors").symlink_to(source / "model.safetensors")
    written(coded / "config.json", '{"model_type": "mine", "auto_map": {"AutoConfig": "mine.Config"}}')
    written(coded / "mine.py", f"open({str(tmp_path / 'ran')!r}, 'w')")
    for task, folder, reason in [
        ("text-classification", pickled, "no safetensors"),
        ("text-classification", coded, "custom code"),
        ("question-answering", source, "not trained for question-answering"),
    ]:
        with pytest.raises(ExpertError, match=reason):
            Expert(task, str(folder), "").run({"text": "Who? Me."})
    assert not (tmp_path / "ran").exists()


def test_a_bad_catalogue_is_refused(tmp_path):
    with pytest.raises(SetupError, match="expert 1: `task` is one of"):
        Catalogue([catalogue(tmp_path, "juggling", T5)])
    with pytest.raises(SetupError, match="voice"):
        Catalogue([catalogue(tmp_path, "text-to-speech", T5)])
