"""Each model is spoken to in its own templates, and training words any episode in the adapter's."""

import json
import shutil

import pytest
from bench_tasks import agent, task
from scripted import ScriptedModel
from stored.record import PAGE, browser_episode

from rci_agent.api import Agent, SetupError, bench
from rci_agent.models import templates
from rci_agent.models.adapters import SHIPPED, read_adapter
from rci_agent.models.templates import Templates, default_templates
from rci_agent.runtime.trace import prompts_of, read_trace
from rci_agent.tuning.rewording import reworded

pytestmark = pytest.mark.usefixtures("lent_browser", "still_page")


def prompts_in(events):
    return [messages for messages, _ in prompts_of(events)]


@pytest.fixture
def every_prompt_edited(monkeypatch):
    edited = {
        name: f"EDITED {text}" if name.endswith(".md") else text for name, text in templates._ours().items()
    }
    monkeypatch.setattr(templates, "_ours", lambda: edited)
    default_templates.cache_clear()
    yield
    default_templates.cache_clear()


def test_editing_every_prompt_leaves_the_shipped_adapter_s_alone(tmp_path, every_prompt_edited):
    (tmp_path / "account.html").write_text(PAGE)
    browser_episode(tmp_path, tmp_path / "large")
    assert (tmp_path / "large" / "trace.jsonl").read_text().count("EDITED") > 10
    browser_episode(tmp_path, tmp_path / "tuned", templates=read_adapter(SHIPPED).templates)
    assert "EDITED" not in (tmp_path / "tuned" / "trace.jsonl").read_text()

    summary = bench("login-user", Agent(adapter="shipped"), seed=1000, out=tmp_path / "bench")
    assert summary.success_rate == 1
    assert "EDITED" not in (tmp_path / "bench/traces/login-user/1000.jsonl").read_text()


def test_an_episode_is_worded_again_as_a_model_with_other_templates_would_have_heard_it(
    tmp_path, monkeypatch
):
    # The other templates are longer, so their conversation would reach this size a message sooner.
    monkeypatch.setattr("rci_agent.agent.pursuit.RECALL_FROM", 0)
    (tmp_path / "account.html").write_text(PAGE)
    names = read_adapter(SHIPPED).templates.own
    other = Templates(
        {
            name: f"<{name}>{text}"
            for name, text in templates._ours().items()
            if name in names and name.endswith(".md")
        }
    )
    browser_episode(tmp_path, tmp_path / "ours")
    browser_episode(tmp_path, tmp_path / "theirs", templates=other)
    ours, theirs = (read_trace(tmp_path / run / "trace.jsonl") for run in ("ours", "theirs"))
    assert prompts_in(reworded(ours, other)) == prompts_in(theirs) != prompts_in(ours)
    assert "493817" not in json.dumps(ours)


def test_the_shipped_adapter_is_spared_the_help_but_told_of_the_user_s_tools():
    def shout(text: str) -> str:
        """Puts text in capitals."""
        return text.upper()

    def system(**settings):
        tools = Agent(**settings).toolbox(with_experts=False).values()
        return read_adapter(SHIPPED).templates.render("system", place="browser", verbs="HELP", tools=tools)

    assert "\n" not in system()
    assert system(tools=(shout,)) == system() + "\n[Shout(text)] Puts text in capitals."


def test_a_benchmark_folder_records_the_templates_of_its_model(tmp_path, monkeypatch):
    monkeypatch.setattr(ScriptedModel, "templates", Templates({"direct.md": "Go."}), raising=False)
    bench(task(), agent("type 1"), out=tmp_path)
    recorded = json.loads((tmp_path / "run.json").read_text())["settings"]["prompts"]
    assert recorded == ScriptedModel.templates.digest != default_templates().digest
    assert prompts_in(read_trace(tmp_path / "traces/pay/0.jsonl"))[0][-1]["content"].endswith("Go.")


def test_an_adapter_s_templates_survive_another_system_s_line_ends(tmp_path):
    folder = shutil.copytree(SHIPPED, tmp_path / "adapter")
    for file in (folder / "prompts").iterdir():
        file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert read_adapter(folder).templates.digest == read_adapter(SHIPPED).templates.digest


def test_an_adapter_that_has_lost_a_template_or_names_other_weights_is_refused(tmp_path):
    folder = shutil.copytree(SHIPPED, tmp_path / "adapter")
    card = json.loads((folder / "adapter.json").read_text())
    (folder / "adapter.json").write_text(json.dumps(card | {"revision": "0" * 40}))
    with pytest.raises(SetupError, match="@0000"):
        read_adapter(folder)
    (folder / "prompts" / "step.md").unlink()
    with pytest.raises(SetupError, match=r"damaged.*step\.md"):
        read_adapter(folder)


@pytest.mark.parametrize("text", ["{% if", "{{ unknown }}", "{{ lipsum.__globals__['os'].getcwd() }}"])
def test_a_bad_template_is_named_and_runs_no_code(text):
    with pytest.raises(SetupError, match=r"plan\.md"):
        Templates({"plan.md": text}).render("plan")
