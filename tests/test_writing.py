"""`rci write`, with a stand-in for the model."""

import json
import os
import re
import signal
import subprocess
from collections import Counter
from pathlib import Path

import pytest
import writing as measures
from click.testing import CliRunner
from conftest import RCI
from ghostwriter import ENDING, Ghostwriter, prose
from hypothesis import given, settings
from hypothesis import strategies as st
from mock_endpoint import MockEndpoint

from rci_agent.api import Agent, Fault, Review, SetupError, Unattended, write
from rci_agent.models.base import Reply
from rci_agent.writing.editing import Mend, bearing_on, mended
from rci_agent.writing.prose import Unusable, cleaned, count_words, runs_of, sentences


@pytest.fixture
def story(tmp_path):
    return tmp_path / "story.md"


@pytest.fixture
def run(story, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: None)  # for speed

    def run(model, words=300, premise="A keeper of a light.", approver=None, out=None, **settings):
        agent = Agent(model, **settings)
        return write(premise, words=words, to=story, agent=agent, approver=approver or Unattended(), out=out)

    return run


class Person:
    def __init__(self, *reviews, allows=()):
        self.reviews, self.allows, self.shown = list(reviews), list(allows), []

    def allow(self, question):
        return self.allows.pop(0)

    def review(self, plan):
        self.shown.append(plan)
        return self.reviews.pop(0)(plan) if self.reviews else Review(plan)


HABITS = {
    "exact": lambda n: n,
    "a third": lambda n: n / 3,
    "threefold": lambda n: n * 3,
    "always 130": lambda n: 130,
    "always 900": lambda n: 900,
    "at most 250": lambda n: min(n, 250),
}


@pytest.mark.parametrize("habit", HABITS)
@pytest.mark.parametrize("words", [100, 320, 1300, 2500])
def test_the_length_is_met_whatever_the_model_s_habit(run, story, words, habit):
    model = Ghostwriter(HABITS[habit])
    result, text = run(model, words), story.read_text()
    assert result.solved and abs(len(text.split()) - words) <= words / 10
    assert text.endswith(f"{ENDING}\n") and text.count(ENDING) == 1
    covered = " ".join(re.findall("is to cover: .*", "\n".join(model.prompts("draft"))))
    assert set(re.findall(r"\d+p", covered)) == set(re.findall(r"\d+p", model.plan(model.asked[0][1])))


def test_no_prompt_grows_with_the_text(run, story):
    longest = []
    for words in (6000, 50_000):
        model = Ghostwriter(lambda n: 1.2 * n)
        assert run(model, words, approver=Unattended(yes=True)).solved
        longest.append(max(len(prompt) for _, prompt in model.asked))
    assert 45_000 <= len(story.read_text().split()) <= 55_000
    assert longest[1] < 1.15 * longest[0]


def test_a_text_without_spaces_is_counted_by_its_characters(run, story):
    assert run(Ghostwriter(lambda n: 400, chinese=True), 1000).solved
    assert 900 <= len(re.findall("[\u4e00-\u9fff]", story.read_text())) <= 1100


def test_a_length_that_cannot_be_met_is_a_failure_and_the_next_run_tries_again(run, story):
    one_sentence = {"draft": lambda prompt: f"<passage>{prose(200, prompt).replace('.', '')}.</passage>"}
    result = run(Ghostwriter(own=one_sentence), 100)
    assert (result.status, len(story.read_text().split())) == ("failed", 200)
    assert "not within 10% of 100" in result.reason
    assert run(Ghostwriter(), 100, approver=Unattended(yes=True)).solved


@pytest.mark.parametrize(
    "bad",
    [
        "I'm sorry, but I can't help with that.",
        f"<passage>I'm sorry, but I cannot write this story. {prose(300, 1)}</passage>",
        f"<passage>{prose(300, 1)} And then the</passage>",
        f"<passage>{prose(300, 1)}",
        f"<passage>{'It rained and rained. ' * 75}</passage>",
        Reply(f"<passage>{prose(300, 1)}</passage>", cut_off=True),
    ],
    ids=["refusal", "refusal in tags", "unfinished", "unclosed", "loop", "cut off"],
)
def test_a_bad_reply_never_reaches_the_file(run, story, bad):
    assert not run(Ghostwriter(own={"draft": lambda _: bad})).solved and not story.exists()
    first = iter([bad])
    assert run(Ghostwriter(own={"draft": lambda _: next(first, None)})).solved
    assert story.read_text().endswith(f"{ENDING}\n")


def test_only_the_prose_of_a_passage_is_kept():
    wrapped = "Here is the next passage:\n\n```text\n# One\n**The Light**\nChapter 2: Dusk\n\n{}\n\n---\n```\n(300 words)"
    text = '"I can\'t help with that," she said.\n\nChapter 2 was dull, so she slept.'
    assert cleaned(wrapped.format(text) + "\n\nLet me know if you want me to continue!") == text
    assert cleaned("La lumière\n\n« Viens. »") == "« Viens. »"
    guide = "Run this:\n\n```sh\n# first\n\n\nls\n```\n\n* * *\n\nThen read what it prints, line by line."
    assert cleaned(guide) == guide


def test_the_best_candidate_is_taken_and_one_with_chatter_never(run, story):
    rows = [(5, False), (2, True), (4, True)]
    ratings = [{"relevance": stars, "coherence": stars, "only_text": clean} for stars, clean in rows]
    model = Ghostwriter(own={"rank": lambda _: json.dumps({"ratings": ratings})})
    run(model)
    assert f'number="3">\n\n{story.read_text()}' in model.prompts("rank")[0]


def test_an_edit_must_be_small_and_a_fact_may_change(run, story):
    def draft(prompt):
        return "opening passage" in prompt and f"<passage>Her eyes were blue. {prose(496, prompt)}</passage>"

    def edit(prompt):
        new = "grey" if "changed too much" in prompt else prose(40, 1)
        edits, changed = (
            [{"against": "eyes", "old": "blue", "new": new}],
            [{"fact": 1, "now": "Ada is blind."}],
        )
        return "were blue" in prompt and model.edit(prompt, edits=edits, changed=changed)

    model = Ghostwriter(own={"draft": draft, "edit": edit})
    assert run(model, 1000).solved
    assert story.read_text().startswith("Her eyes were grey. W")
    assert "Ada is blind." in model.prompts("edit")[-1] and "grey eyes" not in model.prompts("edit")[-1]


@pytest.mark.parametrize(("old", "new"), [("absent", "x"), ("She", "He"), ("", "x"), ("slept.", "slept and")])
def test_an_edit_that_is_ambiguous_or_breaks_the_end_is_refused(old, new):
    with pytest.raises(Unusable):
        mended("She ate. She slept.", [Mend(against="", old=old, new=new)])


def test_an_old_fact_comes_back_when_the_text_touches_it():
    facts = [f"The clerk {n} is in the town." for n in range(900)]
    facts[400] = "Tobias has one arm."
    shown = bearing_on("Then Tobias went to the town.", facts)
    assert facts[400] in shown and len(shown) == 40


@pytest.mark.parametrize(
    ("fact", "point"), [("Leave is 27 days.", "Leave"), ("每年的年假是二十七天。", "介绍年假")]
)
def test_a_factual_text_is_given_the_excerpts_on_its_point(run, tmp_path, fact, point):
    (documents := tmp_path / "documents").mkdir()
    (documents / "rules.md").write_text("\n\n".join([*(prose(50, n) for n in range(200)), fact]))
    plan = f"<plan>Setting: Staff.\nFacts:\nOutline:\n1. {point}</plan>"
    model = Ghostwriter(
        own={"plan": lambda _: plan, "draft": lambda p: f"<passage>{prose(97, p)} It is 99999.</passage>"}
    )
    assert run(model, 100, documents=documents).solved
    assert fact in model.prompts("draft")[0] and fact in model.prompts("edit")[0]
    assert re.search("in no excerpt.*99999", model.prompts("edit")[0])
    assert max(len(prompt) for _, prompt in model.asked) < 20_000


def test_the_person_can_edit_the_plan_send_it_back_or_decline_it(run, story):
    assert run(Ghostwriter(), approver=Person(lambda _: None)).status == "declined"
    revised = "<plan>Setting: Mars.\nFacts:\nOutline:\n1. Dust.</plan>"
    model = Ghostwriter(own={"critique": lambda prompt: "On Mars" in prompt and revised})
    person = Person(
        lambda plan: Review(plan, "On Mars"),
        lambda plan: Review(plan.replace("Outline", "Outlime")),
        lambda plan: Review(plan.replace("Outlime", "Outline") + "\r\n2. A whale\r\n   arrives."),
    )
    assert run(model, approver=person).solved and "Outlime" in person.shown[2]
    assert "Dust. / A whale arrives." in model.prompts("draft")[0]


@pytest.mark.parametrize("calls", [1, 2, 6, 7, 9, 11])
def test_a_run_that_broke_resumes_and_pays_for_nothing_twice(run, story, tmp_path, calls):
    class Breaking(Ghostwriter):
        def reply(self, prompt):
            if len(self.asked) >= calls:
                raise Fault("gone")
            return super().reply(prompt)

    run(whole := Ghostwriter(), 1000)
    text, out = story.read_text(), tmp_path / "run"
    story.unlink()
    assert run(first := Breaking(), 1000, out=out).status == "error" and not story.exists()
    assert run(second := Ghostwriter(), 1000, out=out).solved and story.read_text() == text
    assert sorted(first.asked + second.asked) == sorted(whole.asked)
    run(other := Ghostwriter(), 1000, "Another premise.", Unattended(yes=True), out)
    assert len(other.asked) == len(whole.asked) and story.read_text() != text


def test_the_same_command_resumes_after_a_kill(rci, story):
    def answer(request):
        if len(model.asked) == 11 and process.poll() is None:
            process.send_signal(signal.SIGKILL)
            process.wait()
        return model.reply(request.last)

    model = Ghostwriter()
    with MockEndpoint(answer) as endpoint:
        command = [
            "write",
            "A light.",
            "--words",
            "1500",
            "--to",
            story,
            "--model",
            "m",
            "--base-url",
            endpoint.url,
        ]
        process = subprocess.Popen([RCI, *command], stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        assert process.wait() == -signal.SIGKILL and not story.exists()
        done = rci(*command)
    assert done.returncode == 0 and "3: 1,500 of 1,500 words" in done.stderr
    assert [stage for (stage, _), times in Counter(model.asked).items() if times > 1] == ["edit"]  # in flight


def test_a_file_is_never_replaced_unasked_and_the_text_is_not_lost(run, story):
    story.write_text("mine")
    assert run(model := Ghostwriter()).status == "declined" and not model.asked

    model = Ghostwriter(own={"edit": lambda _: story.write_text("mine, newer") and None})
    result = run(model, approver=Person(allows=[True, False]))
    assert (result.status, story.read_text()) == ("declined", "mine, newer")
    text = Path(result.details["file"]).read_text()

    result = run(model := Ghostwriter(), approver=Person(allows=[True]))
    assert story.read_text() == text and not model.asked
    assert Path(result.run_dir, "replaced.md").read_text() == "mine, newer"
    assert run(model, approver=Person()).solved  # the file is as it should be, so nothing is asked
    assert run(model, premise="Another.", out=Path(result.run_dir)).status == "declined" and not model.asked


def test_calls_side_by_side_keep_to_the_limit(run):
    assert run(model := Ghostwriter(), max_calls=3).status == "over_budget" and len(model.asked) == 3


def test_words_are_told_apart_in_other_scripts():
    assert count_words("“走吧。”她说——用iPhone。") == 6
    assert runs_of("वह बाज़ार से किताबें लाई।") == [("वह", "बाज़ार", "से", "किताबें", "लाई")]
    assert runs_of("วันนี้อากาศดีมาก") == []  # four words


def test_what_cannot_work_is_refused_at_once(run, story, tmp_path):
    for model, arguments, said in [
        ("embedded", {}, "too small"),
        (None, {}, "needs a model"),
        (Ghostwriter(), {"words": 0}, "number of words"),
        (Ghostwriter(), {"premise": " "}, "empty"),
        (Ghostwriter(), {"documents": tmp_path}, "holds no text"),
    ]:
        with pytest.raises(SetupError, match=said):
            run(model, **arguments)
    story.mkdir()
    with pytest.raises(SetupError, match="folder"):
        run(Ghostwriter())


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text('aB 1.!"\n。字」ก#*'))
def test_sentences_lose_nothing(text):
    assert "".join(sentences(text)) == text


def test_the_judge_of_contradictions_can_tell_a_mend_from_none():
    cases = measures.load_cases()
    planted = [case for case in cases if case["kind"] != "sound"]
    assert (len(planted), len(cases)) == (40, 80)
    for case in planted:
        assert sum(bool(re.search(case["wrong"], part)) for part in sentences(case["text"])) == 1, case
        fixed = re.sub(case["wrong"], case.get("right", "x").split("|")[0].replace("[ae]", "e"), case["text"])
        assert measures.is_mended(case, fixed), case
        assert not measures.is_mended(case, case["text"]) and not measures.is_mended(case, "All is new.")


def test_the_measures_run_from_end_to_end(tmp_path):
    def measure(command, model="writer"):
        arguments = [command, "--model", model, "--base-url", endpoint.url, "--out", str(tmp_path / "out")]
        return CliRunner().invoke(measures.main, arguments, catch_exceptions=False)

    model = Ghostwriter()
    with MockEndpoint(lambda request: model.reply(request.last)) as endpoint:
        assert json.loads(measure("re3").stdout)["words"] == json.loads(measure("rolling").stdout)["words"]
        assert "another model" in measure("judge").output
        assert json.loads(measure("judge", "other").stdout)["overall"] == {"re3": 5, "rolling": 0, "tie": 0}
        figures = json.loads(measure("contradictions").stdout)
    assert (figures["planted_mended"], figures["sound_changed"], figures["target_met"]) == (0, 0, False)
