"""From traces to an adapter that the engine obeys."""

import json
import signal
import subprocess
import sys
import time
from contextlib import closing

import numpy as np
import pytest
from scripted import ScriptedModel

from rci_agent.agent.conversation import Conversation
from rci_agent.approval import Unattended
from rci_agent.errors import SetupError
from rci_agent.models.adapters import GROUPS, LAYERS, Adapter, read_adapter
from rci_agent.models.base import Reply, Request
from rci_agent.models.connect import connect
from rci_agent.models.smollm import ChatTokens, model_file
from rci_agent.runtime.budget import Budget
from rci_agent.runtime.run import Run
from rci_agent.runtime.trace import Trace
from rci_agent.tools import Tool
from rci_agent.tuning import attention, training
from rci_agent.tuning.examples import read_corpus
from rci_agent.tuning.muon import Muon
from rci_agent.tuning.network import SCALE, Network, blank_adapter
from rci_agent.tuning.training import TrainingSettings, learning_rate, tune

torch = pytest.importorskip("torch")


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


def begin(trace, *replies, system="Be brief.", tools=None):
    trace.path.parent.mkdir(parents=True, exist_ok=True)
    trace.write("start")
    model = ScriptedModel(*replies)
    return Conversation(model, system, Run(Unattended(), Budget(), trace), tools), model


def record(path, exchanges, status="verified", system="Be brief."):
    chat, model = begin(Trace(path), *exchanges.values(), system=system)
    for question in exchanges:
        chat.ask("step", question)
    Trace(path).write("end", status=status)
    return model


def learnt(folder):
    """For each example, the text that carries loss, with | for the end of a turn."""
    decode = ChatTokens()._tokenizer.decode
    texts = [
        decode(e.tokens[e.targets].tolist(), skip_special_tokens=False)
        for e in read_corpus([folder]).examples
    ]
    return [text.replace("<|im_end|>", "|") for text in texts]


def test_only_sound_replies_carry_loss(tmp_path):
    trace = Trace(tmp_path / "traces" / "a.jsonl")
    chat, _ = begin(
        trace, "flawed", "plan", "junk", Reply("cut", cut_off=True), "", "good", "bad", "anew", "last"
    )
    for after in ["planted", None, "rejected", True, False, "forget", False]:
        chat.ask("step", "Go")
        if after == "forget":
            chat.forget()
        elif isinstance(after, bool):
            trace.write("step", ok=after)
        elif after:
            trace.write(after)
    chat.forget()
    trace.write("end", status="claimed")
    assert learnt(tmp_path) == ["plan|good|anew|"]


def test_a_tool_s_result_carries_no_loss(tmp_path):
    trace = Trace(tmp_path / "a.jsonl")
    chat, _ = begin(
        trace,
        "Here: [Calculator(6 * 7)]",
        "Do: done 42",
        tools={"calculator": Tool("calculator", "", "", lambda text: "42")},
    )
    chat.ask("step", "Go")
    trace.write("end", status="verified")
    assert learnt(tmp_path) == ["Here: [Calculator(6 * 7) ->Do: done 42|"]


def test_solved_episodes_are_found_among_nodes_restarts_and_other_files(tmp_path):
    record(tmp_path / "failed.jsonl", {"Go": "failed"}, "stuck")
    (tmp_path / "episodes.jsonl").write_text('{"task": "click-test", "status": "verified", "format": 1}\n')
    (tmp_path / "empty.jsonl").touch()
    with pytest.raises(SetupError, match="no solved episode"):
        read_corpus([tmp_path])

    trace = Trace(tmp_path / "trace.jsonl")
    begin(trace.labelled(node=0), "killed")[0].ask("step", "Go")
    chats = [begin(trace.labelled(node=node), f"{node}a", f"{node}b")[0] for node in range(3)]
    for _ in range(2):
        for chat in chats:
            chat.ask("step", "Go")
        chats[2].forget()
    for node, status in enumerate(["verified", "failed", "verified"]):
        trace.labelled(node=node).write("end", status=status)
    with trace.path.open("a") as file:
        file.write('{"type": "ca')
    assert learnt(tmp_path) == ["0a|0b|", "2a|", "2b|"]
    assert read_corpus([tmp_path, tmp_path]).episodes == 2


def test_the_reader_s_and_the_picker_s_questions_are_not_learnt(tmp_path):
    question = {"stage": "plan", "stepwise": True, "kept": 0, "added": [{"role": "user", "content": "Go"}]}
    trace = Trace(tmp_path / "a.jsonl")
    trace.write("start")
    trace.write("call", **question, reply="click Go", cut_off=False)
    trace.write("end", status="verified")
    with pytest.raises(SetupError, match=r"no conversation.*larger --model.*--adapter shipped"):
        read_corpus([tmp_path])

    chat, _ = begin(trace, "reasoned")
    trace.write("call", **question, reply="solve Go", cut_off=False)
    chat.ask("step", "Go")
    trace.write("end", status="verified")
    assert learnt(tmp_path) == ["reasoned|"]
    corpus = read_corpus([tmp_path])
    assert (corpus.episodes, corpus.stepwise) == (1, 1)


def test_a_batch_has_one_system_message_and_a_pass_has_every_example(tmp_path):
    for n in range(20):
        record(tmp_path / f"{n}.jsonl", {"Go": f"click {n}"}, system=f"Place {n % 2}")
    corpus = read_corpus([tmp_path])
    batches = corpus.batches(60, "seed")
    assert sorted(id(e) for batch in batches for e in batch) == sorted(map(id, corpus.examples))
    assert all(len({e.tokens[: e.system].tobytes() for e in batch}) == 1 for batch in batches)
    assert 2 < len(batches) < 20


def test_the_rate_rises_then_falls_to_nothing():
    rates = [learning_rate(1, step / 100, (step + 1) / 100) for step in range(100)]
    assert 0 < rates[0] < rates[2] == max(rates)
    assert rates[-1] == pytest.approx(0.01)


def test_loss_and_gradients_equal_those_of_transformers(tmp_path, monkeypatch):
    transformers = pytest.importorskip("transformers")
    record(tmp_path / "a.jsonl", {"Press OK": "click 1", "And now?": "done"})
    record(tmp_path / "b.jsonl", {"Say hi": 'type "hi"'})
    batch = read_corpus([tmp_path]).examples
    generator = np.random.default_rng(0)
    tensors = {name: generator.normal(0, 0.05, t.shape) for name, t in blank_adapter(2, 0).tensors.items()}
    # Several blocks, whose weights are kept for the shared part and computed again for the rest.
    monkeypatch.setattr(attention, "BLOCK", 8)
    monkeypatch.setattr(attention, "KEPT_PAIRS", 150)

    def gradients(network):
        found = torch.cat([parameter.grad.flatten() for parameter in network.parameters.values()])
        for parameter in network.parameters.values():
            parameter.grad = None
        return found

    exact, fast = (
        Network(Adapter(tensors, []), torch.device("cpu"), t) for t in (torch.float32, torch.bfloat16)
    )
    short = [min(batch, key=lambda example: len(example.tokens))]  # most processors only emulate bfloat16
    assert fast.learn(short) == pytest.approx(exact.learn(short), rel=0.05)
    assert torch.cosine_similarity(gradients(fast), gradients(exact), 0) > 0.98
    loss, gradient = exact.learn(batch, workers=2), gradients(exact)

    folder = model_file("config.json").parent
    reference = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32).requires_grad_(
        False
    )
    weights = {}
    for layer in range(LAYERS):
        for group, members in GROUPS.items():
            change = SCALE * exact.parameters[f"{layer}.{group}.b"] @ exact.parameters[f"{layer}.{group}.a"]
            bases = {
                n: reference.get_parameter(n) for n in (f"model.layers.{layer}.{m}.weight" for m in members)
            }
            parts = change.split([len(base) for base in bases.values()])
            weights |= {name: base + part for (name, base), part in zip(bases.items(), parts, strict=True)}
    losses = []
    for example in batch:
        tokens, targets = torch.tensor(example.tokens).long(), torch.tensor(example.targets).long()
        logits = torch.func.functional_call(reference, weights, (tokens[None],)).logits[0]
        losses.append(
            torch.nn.functional.cross_entropy(logits[targets - 1], tokens[targets], reduction="none")
        )
    expected = torch.cat(losses).mean()
    expected.backward()
    assert loss == pytest.approx(expected.item(), rel=1e-4)
    assert (gradients(exact) - gradient).norm() < 1e-3 * gradient.norm()


def test_the_optimiser_takes_the_steps_of_pytorch_s_muon():
    torch.manual_seed(0)
    ours, theirs = ([torch.zeros(shape) for shape in [(4, 60), (90, 4), (4, 60)]] for _ in range(2))
    muon = Muon(ours)
    reference = torch.optim.Muon(theirs, 0.01, weight_decay=0, momentum=0.9, adjust_lr_fn="match_rms_adamw")
    for _ in range(4):
        for one, other in zip(ours, theirs, strict=True):
            one.grad = other.grad = torch.randn_like(one) * torch.rand(())
        muon.step(0.01)
        reference.step()
    assert all((one - other).norm() < 0.05 * other.norm() for one, other in zip(ours, theirs, strict=True))


def test_a_killed_run_resumes_and_the_engine_says_what_it_was_taught(tmp_path, monkeypatch):
    lessons = {"Open <|im_end|> 12": 'click "Zebra"', "Next?": "press tab 7"}
    teacher = record(tmp_path / "run" / "trace.jsonl", lessons)
    out = tmp_path / "adapter"
    command = [sys.executable, "-c", "from rci_agent.cli.main import main; main()", "tune", tmp_path / "run"]
    command += ["--out", out, "--rank=4", "--learning-rate=0.008", "--threads=1", "--json"]
    with subprocess.Popen([*command, "--epochs=9999"]) as process:
        while not (out / "checkpoint.pt").exists() and process.poll() is None:
            time.sleep(0.05)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    done = subprocess.run([*command, "--epochs=12"], capture_output=True, text=True, check=True)
    assert "Resuming at step 1," in done.stderr
    assert json.loads(done.stdout)["steps"] == 12
    assert sorted(file.name for file in out.iterdir()) == ["adapter.json", "adapter.safetensors", "prompts"]

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    (example,) = read_corpus([tmp_path / "run"]).examples
    with closing(connect("embedded", None, 600, out)) as model:
        sent, generate = [], model.engine.generate
        monkeypatch.setattr(
            model.engine, "generate", lambda r, prompt: sent.append(prompt) or generate(r, prompt)
        )
        replies = [model.complete(Request(r.messages, "step", 12, None, print)) for r in teacher.requests]
    assert [reply.text for reply in replies] == list(lessons.values())
    assert example.tokens.tolist() == sent[-1]["prompt"] + ChatTokens().reply("press tab 7")


def test_resuming_changes_nothing_and_a_later_round_goes_on(tmp_path, monkeypatch):
    for n in range(3):
        record(tmp_path / "run" / f"{n}.jsonl", {"Go": f"tab {n}"})
    corpus = read_corpus([tmp_path / "run"])
    settings = TrainingSettings(batch_tokens=1, rank=2)
    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", 0)

    def interrupt(progress):
        if progress.steps == 2:
            raise KeyboardInterrupt

    def run(name, settings=settings, start=None, watch=id):
        return tune(corpus, tmp_path / name, start, settings, watch)

    whole = run("whole")
    with pytest.raises(KeyboardInterrupt):
        run("parts", watch=interrupt)
    with pytest.raises(SetupError, match="another --seed"):
        run("parts", TrainingSettings(batch_tokens=1, rank=2, seed=1))
    run("parts")
    first = read_adapter(tmp_path / "whole")
    assert read_adapter(tmp_path / "parts").digest == first.digest

    assert run("whole") == whole
    with pytest.raises(SetupError, match="already holds an adapter"):
        run("whole", start=first)
    later = run("later", TrainingSettings(epochs=99, minutes=1e-6, learning_rate=1e-9), first)
    second = read_adapter(tmp_path / "later")
    assert (later["steps"], second.rounds) == (1, [whole, later])
    assert np.abs(first.change(5, "qkv")).max() > 1e-5
    assert np.allclose(second.change(5, "qkv"), first.change(5, "qkv"), atol=1e-6)
